//! The standard normal distribution, accurate far into its tail.

use std::f64::consts::{SQRT_2, TAU};

pub fn log_density(z: f64) -> f64 {
    -z * z / 2.0 - libm::log(TAU) / 2.0
}

pub fn cdf(z: f64) -> f64 {
    libm::erfc(-z / SQRT_2) / 2.0
}

/// h(z) = φ(z) + zΦ(z): the expected improvement of a unit normal whose mean is z above the best value so far.
pub fn h(z: f64) -> f64 {
    libm::exp(log_density(z)) + z * cdf(z)
}

/// ln h(z) and its derivative.
pub fn log_unit_improvement(z: f64) -> (f64, f64) {
    if z > -5.0 {
        return (libm::log(h(z)), cdf(z) / h(z));
    }
    // Mills' ratio is 1/(k − z) with this continued fraction, so h is φ·k/(k − z), in which nothing cancels.
    let k = (1..=24).rev().fold(0.0, |k, term| f64::from(term) / (k - z));
    (log_density(z) + libm::log(k / (k - z)), 1.0 / k)
}

//! The game behind UBA. Steps with the rates η multiply the loss along a curvature λ by Π(1 − ηλ)², and an opponent
//! picks the worst λ from 1 to κ.

use std::f64::consts::PI;
use talweg_core::optim::bounded::Descent;
use talweg_core::scalar::{Scalar, arg_max, sorted_by, sum};

const BISECTIONS: usize = 34;
/// The search minimizes a soft maximum over the peaks, at each of these sharpnesses in turn.
const SHARPNESSES: [f64; 5] = [2.0, 8.0, 32.0, 256.0, 2048.0];

/// ln Π(1 − ηλ)², which is a sum because the product can leave the range of single precision.
pub fn log_factor<S: Scalar>(rates: &[S], lambda: S) -> S {
    let product = |chunk: &[S]| chunk.iter().fold(S::of(1.0), |product, &eta| product * (eta * lambda).complement());
    sum(rates.chunks(4).map(|chunk| product(chunk).abs().max(S::of(1e-30)).ln())).times(2.0)
}

/// Half the derivative of [`log_factor`] in λ.
fn log_factor_derivative(rates: &[f64], lambda: f64) -> f64 {
    rates.iter().map(|eta| eta / (eta * lambda - 1.0)).sum()
}

/// The curvatures 1/η, at which the factor is zero, as far as they lie between 1 and κ.
pub(super) fn zeros_in_range(rates: &[f64], kappa: f64) -> impl Iterator<Item = f64> {
    rates.iter().map(|eta| eta.recip()).filter(move |zero| (1.0..kappa).contains(zero))
}

/// The λ of the largest factor in each interval between two zeros or ends. The logarithm is concave on each, so none is
/// missed.
pub(super) fn peaks(rates: &[f64], kappa: f64) -> Vec<f64> {
    let edges: Vec<f64> = zeros_in_range(rates, kappa).chain([1.0, kappa]).collect();
    let peak = |interval: &[f64]| {
        let mut low = interval[0];
        let mut high = interval[1];
        for _ in 0..BISECTIONS {
            let middle = (low + high) / 2.0;
            if log_factor_derivative(rates, middle) > 0.0 {
                low = middle;
            } else {
                high = middle;
            }
        }
        if low == interval[0] { low } else { high }
    };
    sorted_by(&edges, |&edge| edge).windows(2).map(peak).collect()
}

/// The opponent's λ, and ln W, the logarithm of the factor there.
pub fn worst_case(rates: &[f64], kappa: f64) -> (f64, f64) {
    let mut worst = (1.0, f64::NEG_INFINITY);
    for lambda in peaks(rates, kappa) {
        let log_w = log_factor(rates, lambda);
        if log_w > worst.1 {
            worst = (lambda, log_w);
        }
    }
    worst
}

/// ln of 1/Tₙ((κ + 1)/(κ − 1))², below which no n rates can bring W.
pub fn log_bound(kappa: f64, n: usize) -> f64 {
    -2.0 * libm::log(libm::cosh(n as f64 * libm::acosh((kappa + 1.0) / (kappa - 1.0))))
}

/// The Chebyshev point number `index` of 0…n, from 1 to κ. The best n rates have their peaks at these.
pub(super) fn chebyshev_point<S: Scalar>(kappa: f64, index: S, n: usize) -> S {
    index.times(PI / n as f64).cos().times((1.0 - kappa) / 2.0).plus((kappa + 1.0) / 2.0)
}

/// The best n rates within the limits that a numerical search finds, the largest first.
pub fn solve(kappa: f64, n: usize, [eta_min, eta_max]: [f64; 2]) -> Vec<f64> {
    // In the zeros 1/η the problem is far better scaled, and none is of use outside the range of curvatures.
    let bounds = [1.0, kappa].map(|end: f64| end.min(eta_min.recip()).max(eta_max.recip()));
    let [low, high] = bounds;

    let fractions = (0..n).map(|index| (index as f64 + 0.5) / n as f64);
    let uniform: Vec<f64> = fractions.clone().map(|fraction| low + (high - low) * fraction).collect();
    let chebyshev: Vec<f64> = fractions.map(|fraction| chebyshev_point(kappa, fraction, 1).clamp(low, high)).collect();

    let candidates =
        [optimize_zeros(kappa, uniform, bounds), optimize_zeros(kappa, chebyshev.clone(), bounds), chebyshev]
            .map(|zeros| reciprocals(&sorted_by(&zeros, |&zero| zero)));
    let best = arg_max(candidates.iter().map(|rates| -worst_case(rates, kappa).1));
    candidates[best].clone()
}

fn reciprocals(values: &[f64]) -> Vec<f64> {
    values.iter().map(|value| value.recip()).collect()
}

/// A log-sum-exp of the peaks' heights in place of ln W, and its gradient in the zeros.
fn soft_worst_case(zeros: &[f64], kappa: f64, sharpness: f64) -> (f64, Vec<f64>) {
    let rates = reciprocals(zeros);
    let peaks = peaks(&rates, kappa);
    let heights: Vec<f64> = peaks.iter().map(|&lambda| log_factor(&rates, lambda)).collect();
    let highest = heights.iter().copied().fold(f64::NEG_INFINITY, f64::max);

    let mut total = 0.0;
    let mut gradient = vec![0.0; zeros.len()];
    for (lambda, height) in peaks.into_iter().zip(heights) {
        let weight = libm::exp(sharpness * (height - highest));
        if weight > 1e-12 {
            total += weight;
            for (g, zero) in gradient.iter_mut().zip(zeros) {
                *g += weight * 2.0 * lambda / (zero * (zero - lambda));
            }
        }
    }
    (highest + libm::log(total) / sharpness, gradient.iter().map(|g| g / total).collect())
}

fn optimize_zeros(kappa: f64, mut zeros: Vec<f64>, bounds: [f64; 2]) -> Vec<f64> {
    let bounds = vec![bounds; zeros.len()];
    for sharpness in SHARPNESSES {
        let descent = Descent { bounds: &bounds, steps: 150, tolerance: 1e-9 };
        (zeros, _) = descent.minimize(&zeros, &mut |zeros: &[f64]| soft_worst_case(zeros, kappa, sharpness));
    }
    zeros
}

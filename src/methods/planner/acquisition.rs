//! Acquisition functions for outcomes that are optimized, brought to a target or kept within limits.

use super::aim::Aim;
use crate::bayes::method::{Acquisition, Prediction};
use crate::mobo_osd::method::psi;
use talweg_core::normal;

/// Below this many standard deviations, the interval of an improvement is narrow enough for its density to be constant.
const NARROW: f64 = 1e-3;

/// ln Φ(z), far into its tail.
fn log_cdf(z: f64) -> f64 {
    if z.is_infinite() {
        return z.min(0.0);
    }
    // The derivative of ln h is Φ/h.
    let (log_h, derivative) = normal::log_unit_improvement(z);
    log_h + libm::log(derivative)
}

/// The logarithm of the probability that an outcome is within its limits, if it has any.
pub(super) fn log_probability_within(aim: Aim, Prediction { mean, sd }: Prediction) -> f64 {
    let Aim::Within(limits) = aim else { return 0.0 };
    let [low, high] = limits.map(|limit| (limit - mean) / sd);
    // The lower tail keeps its digits.
    let [low, high] = if low + high > 0.0 { [-high, -low] } else { [low, high] };
    log_cdf(high) + libm::log(-libm::expm1(log_cdf(low) - log_cdf(high)))
}

/// An objective's loss at the predicted outcome, with that outcome's standard deviation.
pub(super) fn predicted_loss(aim: Aim, Prediction { mean, sd }: Prediction) -> Prediction {
    Prediction { mean: aim.loss(mean), sd }
}

/// E max(`level` − loss, 0), for an objective whose outcome has this prediction.
pub(super) fn expected_improvement(aim: Aim, level: f64, prediction: Prediction) -> f64 {
    match aim {
        Aim::Target(_) if level <= 0.0 => 0.0,
        Aim::Target(_) => libm::exp(log_expected_improvement(aim, level, prediction)),
        _ => psi(level, predicted_loss(aim, prediction)),
    }
}

/// Its logarithm, far into its tail.
pub(super) fn log_expected_improvement(aim: Aim, level: f64, prediction: Prediction) -> f64 {
    let Prediction { mean: loss, sd } = predicted_loss(aim, prediction);
    if !matches!(aim, Aim::Target(_)) {
        return Acquisition::LogEi(-level).score(Prediction { mean: -loss, sd });
    }

    // For the distance from a target it is σ[h(z + c) − 2h(z) + h(z − c)], with z = −|μ − t|/σ and c = level/σ.
    let z = -loss / sd;
    let c = (level / sd).max(f64::MIN_POSITIVE);
    if c < NARROW {
        return libm::log(sd) + 2.0 * libm::log(c) + normal::log_density(z);
    }
    let [above, centre, below] = [z + c, z, z - c].map(|z| normal::log_unit_improvement(z).0);
    libm::log(sd) + above + libm::log1p(libm::exp(below - above) - 2.0 * libm::exp(centre - above))
}

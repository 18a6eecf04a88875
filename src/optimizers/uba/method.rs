//! The game behind UBA. Steps with the rates η multiply the loss along a curvature λ by Π(1 − ηλ)², and an opponent
//! picks the worst λ from 1 to κ.

use std::f64::consts::PI;
use talweg_core::optim::bounded::Descent;
use talweg_core::scalar::{Scalar, arg_max, sorted_by, sum};

const BISECTIONS: usize = 34;

/// ln Π(1 − ηλ)², which is a sum because the product can leave the range of single precision.
pub fn log_factor<S: Scalar>(rates: &[S], lambda: S) -> S {
    let product = |some: &[S]| some.iter().fold(S::of(1.0), |product, &eta| product * (eta * lambda).complement());
    sum(rates.chunks(4).map(|some| product(some).abs().max(S::of(1e-30)).ln())).times(2.0)
}

fn slope(rates: &[f64], lambda: f64) -> f64 {
    rates.iter().map(|eta| eta / (eta * lambda - 1.0)).sum()
}

/// The highest λ of each stretch between two zeros or ends. The logarithm is concave on each, so none is missed.
pub fn peaks(rates: &[f64], kappa: f64) -> Vec<f64> {
    let zeros = rates.iter().map(|eta| eta.recip()).filter(|zero| (1.0..kappa).contains(zero));
    let edges = sorted_by(&zeros.chain([1.0, kappa]).collect::<Vec<_>>(), |&edge| edge);
    let peak = |stretch: &[f64]| {
        let mut low = stretch[0];
        let mut high = stretch[1];
        for _ in 0..BISECTIONS {
            let middle = (low + high) / 2.0;
            *(if slope(rates, middle) > 0.0 { &mut low } else { &mut high }) = middle;
        }
        if low == stretch[0] { low } else { high }
    };
    edges.windows(2).map(peak).collect()
}

/// The opponent's λ, and ln W, the logarithm of the factor there.
pub fn worst_case(rates: &[f64], kappa: f64) -> (f64, f64) {
    let scored = peaks(rates, kappa).into_iter().map(|lambda| (lambda, log_factor(rates, lambda)));
    scored.fold((1.0, f64::NEG_INFINITY), |worst, next| if next.1 > worst.1 { next } else { worst })
}

/// ln of 1/Tₙ((κ + 1)/(κ − 1))², below which no n rates can bring W.
pub fn log_bound(kappa: f64, n: usize) -> f64 {
    -2.0 * libm::log(libm::cosh(n as f64 * libm::acosh((kappa + 1.0) / (kappa - 1.0))))
}

/// The curvature at which the best rates have their ripple number `index` of 0…n.
pub fn ripple<S: Scalar>(kappa: f64, index: S, n: usize) -> S {
    index.times(PI / n as f64).cos().times((1.0 - kappa) / 2.0).plus((kappa + 1.0) / 2.0)
}

/// The best n rates within `limits` that a numerical search finds, the largest first.
pub fn solve(kappa: f64, n: usize, limits: [f64; 2]) -> Vec<f64> {
    // In the zeros 1/η the problem is far better scaled, and none is of use outside the range of curvatures.
    let zeros = [1.0, kappa].map(|end: f64| end.min(limits[0].recip()).max(limits[1].recip()));
    let shares = (0..n).map(|index| (index as f64 + 0.5) / n as f64);
    let even: Vec<f64> = shares.clone().map(|share| zeros[0] + (zeros[1] - zeros[0]) * share).collect();
    let crowded: Vec<f64> = shares.map(|share| ripple(kappa, share, 1).clamp(zeros[0], zeros[1])).collect();
    let found = [polish(kappa, even, zeros), polish(kappa, crowded.clone(), zeros), crowded]
        .map(|x| rates(&sorted_by(&x, |&zero| zero)));
    found[arg_max(found.iter().map(|rates| -worst_case(rates, kappa).1))].clone()
}

fn rates(zeros: &[f64]) -> Vec<f64> {
    zeros.iter().map(|zero| zero.recip()).collect()
}

fn polish(kappa: f64, mut x: Vec<f64>, zeros: [f64; 2]) -> Vec<f64> {
    let n = x.len();
    // The maximum over the peaks is softened, less and less.
    for sharpness in [2.0, 8.0, 32.0, 256.0, 2048.0] {
        let soft_maximum = &mut |x: &[f64]| {
            let rates = rates(x);
            let mut gradient = vec![0.0; n];
            let mut total = 0.0;
            let peaks: Vec<(f64, f64)> =
                peaks(&rates, kappa).into_iter().map(|lambda| (lambda, log_factor(&rates, lambda))).collect();
            let highest = peaks.iter().map(|peak| peak.1).fold(f64::NEG_INFINITY, f64::max);
            for (lambda, weight) in peaks
                .iter()
                .map(|peak| (peak.0, libm::exp(sharpness * (peak.1 - highest))))
                .filter(|peak| peak.1 > 1e-12)
            {
                total += weight;
                gradient.iter_mut().zip(x).for_each(|(g, zero)| *g += weight * 2.0 * lambda / (zero * (zero - lambda)));
            }
            (highest + libm::log(total) / sharpness, gradient.iter().map(|g| g / total).collect())
        };
        x = Descent { bounds: &vec![zeros; n], steps: 150, tolerance: 1e-9 }.minimize(&x, soft_maximum).0;
    }
    x
}

//! The many-seed experiments of the `hessian-tradeoff` lab.

use serde_json::json;
use talweg_core::scalar::extent;
use talweg_core::spec::numbers_of;
use talweg_core::text::format_significant;
use talweg_lab::claims::percent;
use talweg_lab::studies::{Study, plain, target};

pub(super) fn studies() -> Vec<Study> {
    /// Gradients and Hessians at the default radii, from an independent prototype in NumPy.
    const PROTOTYPE: [[f64; 2]; 7] =
        [[7621., 1.], [5592., 3.], [2824., 11.], [1454., 31.], [677., 78.], [507., 313.], [1161., 1099.]];
    let valley = Study::single("hessian-tradeoff", "Rosenbrock", json!({"seeds": 9}), |result| {
        let miss = |(index, known): (usize, &[f64; 2])| {
            [0, 1].map(|kind| {
                result["sweep"][index][["gradients", "hessians"][kind]]
                    .as_f64()
                    .map_or(1.0, |count| (count / known[kind] - 1.0).abs())
            })
        };
        let worst = extent(PROTOTYPE.iter().enumerate().flat_map(miss))[1];
        let slopes = numbers_of(&result["slopes"]).unwrap_or(vec![f64::NAN]);
        let own = slopes[0];
        let [low, high] = extent(slopes.clone());
        let measured = format!(
            "{}, and from {} to {} over the moved starts.",
            format_significant(own, 2),
            format_significant(low, 2),
            format_significant(high, 2)
        );
        vec![
            target(
                "a prototype's counts at seven radii, within 2%.".into(),
                format!("The largest miss is {}.", percent(worst)),
                1,
                worst <= 0.02,
            ),
            target(
                "a log-log slope between −0.75 and −0.5.".into(),
                measured,
                slopes.len(),
                (-0.75..=-0.5).contains(&own),
            ),
        ]
    });
    vec![valley, plain("hessian-tradeoff", "Logistic regression", json!({"preset": "data", "seeds": 9}))]
}

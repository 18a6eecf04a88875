//! The many-seed experiments of the `fsnet` lab.

use serde_json::json;
use talweg_lab::claims::percent;
use talweg_lab::studies::Study;
use talweg_lab::studies::targets::{at_most, digits, method_values};

pub(super) fn studies() -> Vec<Study> {
    let shapes = ["convex", "non-convex", "non-smooth"];
    let study = |(shape, family): (&'static str, &'static str)| {
        let baselines = &["penalty", "repaired", "dc3", "undifferentiated"][..3 + usize::from(shape == "convex")];
        let spec = json!({"family": family, "shape": shape, "baselines": baselines, "seeds": 5});
        Study::single("fsnet", &format!("A {shape} {}", family.to_uppercase()), spec, move |result| {
            let limit = if family == "socp" { 0.04 } else { 0.005 };
            let gaps = method_values(result, "fsnet", "gap");
            let mut targets = vec![at_most(
                "a violation of at most 1e-5",
                &method_values(result, "fsnet", "violation"),
                1e-5,
                digits,
            )];
            targets.extend(
                (shape == "convex")
                    .then(|| at_most(&format!("a gap of at most {}%", 100.0 * limit), &gaps, limit, percent)),
            );
            targets
        })
    };
    shapes.into_iter().flat_map(|shape| ["qp", "qcqp", "socp"].map(|family| (shape, family))).map(study).collect()
}

//! The many-seed experiments of the `equality-constraints` lab.

use serde_json::json;
use talweg_lab::claims::{median, percent};
use talweg_lab::studies::targets::{at_most, digits, method_values, on_average};
use talweg_lab::studies::{Study, target, without_targets};

pub(super) fn studies() -> Vec<Study> {
    const LAB: &str = "equality-constraints";
    let adult = Study::single(LAB, "Adult, nested", json!({"sweep": [0], "seeds": 10}), |result| {
        vec![
            at_most(
                "a training violation of at most 0.002",
                &method_values(result, "multipliers", "violation"),
                2e-3,
                digits,
            ),
            on_average(
                "a test accuracy of at least 81%",
                &method_values(result, "multipliers", "accuracy"),
                0.81..,
                percent,
            ),
            on_average("a test gap of at most 0.09", &method_values(result, "multipliers", "gap"), ..=0.09, digits),
        ]
    });
    let classes =
        Study::single(LAB, "Digits, simultaneous", json!({"preset": "interpolation", "seeds": 10}), |result| {
            let unevenness = method_values(result, "multipliers", "unevenness");
            vec![on_average("the worst class's loss at most 2.7 times the best's", &unevenness, ..=2.7, digits)]
        });
    let wave = Study::single(LAB, "Convection, simultaneous", json!({"preset": "convection", "seeds": 10}), |result| {
        let error = median(&method_values(result, "multipliers", "error"));
        vec![target("a median error of at most 0.04.".into(), format!("{}.", digits(error)), 10, error <= 0.04)]
    });
    let others = [
        ("Adult, simultaneous", json!({"form": "simultaneous", "sweep": [], "seeds": 5})),
        ("Adult, augmented", json!({"form": "augmented", "sweep": [], "seeds": 5})),
        ("Adult, a prescribed rate, augmented", json!({"preset": "prescribed", "sweep": [], "seeds": 5})),
    ];
    [adult]
        .into_iter()
        .chain(others.map(|(title, spec)| without_targets(LAB, title, spec)))
        .chain([classes, wave])
        .collect()
}

//! The studies of learning with constraints and with chosen data.

use super::targets::{at_most, digits, lead, of, on_average, points};
use super::{Study, plain, target};
use crate::labs::claims::{median, percent};
use serde_json::json;

fn fsnet() -> Vec<Study> {
    let shapes = ["convex", "non-convex", "non-smooth"];
    let study = |(shape, family): (&'static str, &'static str)| {
        let baselines = &["penalty", "repaired", "dc3", "undifferentiated"][..3 + usize::from(shape == "convex")];
        let spec = json!({"family": family, "shape": shape, "baselines": baselines, "seeds": 5});
        Study::single("fsnet", &format!("A {shape} {}", family.to_uppercase()), spec, move |result| {
            let (limit, gaps) = (if family == "socp" { 0.04 } else { 0.005 }, of(result, "fsnet", "gap"));
            let mut targets =
                vec![at_most("a violation of at most 1e-5", &of(result, "fsnet", "violation"), 1e-5, digits)];
            targets.extend(
                (shape == "convex")
                    .then(|| at_most(&format!("a gap of at most {}%", 100.0 * limit), &gaps, limit, percent)),
            );
            targets
        })
    };
    shapes.into_iter().flat_map(|shape| ["qp", "qcqp", "socp"].map(|family| (shape, family))).map(study).collect()
}

fn equality() -> Vec<Study> {
    const LAB: &str = "equality-constraints";
    let adult = Study::single(LAB, "Adult, nested", json!({"sweep": [0], "seeds": 10}), |result| {
        vec![
            at_most("a training violation of at most 0.002", &of(result, "multipliers", "violation"), 2e-3, digits),
            on_average("a test accuracy of at least 81%", &of(result, "multipliers", "accuracy"), 0.81.., percent),
            on_average("a test gap of at most 0.09", &of(result, "multipliers", "gap"), ..=0.09, digits),
        ]
    });
    let classes =
        Study::single(LAB, "Digits, simultaneous", json!({"preset": "interpolation", "seeds": 10}), |result| {
            let unevenness = of(result, "multipliers", "unevenness");
            vec![on_average("the worst class's loss at most 2.7 times the best's", &unevenness, ..=2.7, digits)]
        });
    let wave = Study::single(LAB, "Convection, simultaneous", json!({"preset": "convection", "seeds": 10}), |result| {
        let error = median(&of(result, "multipliers", "error"));
        vec![target("a median error of at most 0.04.".into(), format!("{}.", digits(error)), 10, error <= 0.04)]
    });
    let others = [
        ("Adult, simultaneous", json!({"form": "simultaneous", "sweep": [], "seeds": 5})),
        ("Adult, augmented", json!({"form": "augmented", "sweep": [], "seeds": 5})),
        ("Adult, a prescribed rate, augmented", json!({"preset": "prescribed", "sweep": [], "seeds": 5})),
    ];
    [adult].into_iter().chain(others.map(|(title, spec)| plain(LAB, title, spec))).chain([classes, wave]).collect()
}

fn removal() -> Vec<Study> {
    const LAB: &str = "data-removal";
    let spurious = Study::single(LAB, "A spurious feature", json!({"seeds": 10}), |result| {
        let gains = lead(result, ["decoremoval", "certified"], "shifted");
        vec![
            on_average("at least 4 points over certified removal under the shift", &gains, 0.04.., points),
            on_average(
                "a relative error of at most 0.05 with 10% removed",
                &of(result, "decoremoval", "error"),
                ..=0.05,
                digits,
            ),
        ]
    });
    let exact = Study::single(LAB, "With the squared loss", json!({"loss": "squared", "seeds": 10}), |result| {
        vec![at_most("a step that is exact to 1e-9", &of(result, "decoremoval", "error"), 1e-9, digits)]
    });
    vec![spurious, exact, plain(LAB, "Digits", json!({"preset": "digits", "seeds": 10}))]
}

fn sdpgo() -> Vec<Study> {
    let noisy = Study::single("sdpgo", "30% wrong labels, one rate for all", json!({"seeds": 10}), |result| {
        vec![
            on_average(
                "at least 4 points over plain training",
                &lead(result, ["sdpgo", "plain"], "accuracy"),
                0.04..,
                points,
            ),
            on_average("no worse than DLB", &lead(result, ["sdpgo", "dlb"], "accuracy"), 0.0.., points),
        ]
    });
    let others = [("30% wrong labels, each method tuned", "tuned"), ("Clean labels, each method tuned", "clean")];
    [noisy]
        .into_iter()
        .chain(others.map(|(title, preset)| plain("sdpgo", title, json!({"preset": preset, "seeds": 10}))))
        .collect()
}

fn coido() -> Vec<Study> {
    let free = Study::single("coido", "Digits without quotas", json!({"seeds": 10}), |result| {
        vec![
            on_average("an accuracy of at least 87%", &of(result, "coido", "accuracy"), 0.87.., percent),
            on_average(
                "at least 15 points over importance only",
                &lead(result, ["coido", "importance"], "accuracy"),
                0.15..,
                points,
            ),
        ]
    });
    vec![
        free,
        plain("coido", "Digits with quotas", json!({"quotas": true, "seeds": 10})),
        plain("coido", "A pool full of copies", json!({"preset": "redundant", "seeds": 10})),
    ]
}

pub(super) fn studies() -> Vec<Study> {
    [fsnet(), equality(), removal(), sdpgo(), coido()].into_iter().flatten().collect()
}

//! SDPGO's weights and losses against their reference, and its lab.

use crate::assert_near;
use crate::assert_says;
use crate::indices;
use crate::items;
use crate::measured;
use crate::number;
use crate::reference;
use crate::report;
use crate::support::numbers;
use crate::transposed;
use serde_json::{Value, json};
use talweg_core::executor::OnCpu;
use talweg_core::input::samples;
use talweg_networks::sdpgo::method::{
    Distiller, EpochEnd, LastLayer, StepDiagnostics, TrainingConfig, proximal_weights,
};
use talweg_perceptron::Examples;

/// The loss, its gradient in h, W and b, and what the step found.
fn step(case: &Value, distiller: Distiller) -> (f64, Vec<f64>, StepDiagnostics) {
    let layer = |[h, head, bias]: [&str; 3]| LastLayer {
        features: numbers(&case[h]),
        head: transposed(&case[head]),
        bias: numbers(&case[bias]),
    };
    let previous = layer(["prev_h", "prev_W", "prev_b"]);
    let (loss, gradient, diagnostics) =
        distiller.loss(&layer(["h", "W", "b"]), &indices(&case["labels"]), Some(&previous));
    (loss, [gradient.features, gradient.head, gradient.bias].concat(), diagnostics)
}

#[test]
fn losses_and_gradients_match_the_reference() {
    for case in items(&reference("sdpgo")["cases"]) {
        let own = Distiller {
            alpha: number(&case["alpha"]),
            tau: number(&case["tau"]),
            lambda: Some(number(&case["lam"])),
            epsilon: 0.0,
        };
        for (expected, distiller) in [(&case["sdpgo"], own), (&case["dlb"], Distiller { lambda: None, ..own })] {
            let (loss, gradient, diagnostics) = step(case, distiller);
            assert_near(&[loss, diagnostics.kd], &[number(&expected["loss"]), number(&expected["kd"])], 1e-9);
            assert_near(
                &gradient,
                &[numbers(&expected["grad_h"]), transposed(&expected["grad_W"]), numbers(&expected["grad_b"])].concat(),
                1e-9,
            );
        }
        let (_, gradient, diagnostics) = step(case, own);
        let (ce, plain, _) = step(case, Distiller { alpha: 0.0, ..own });
        assert_near(&diagnostics.importances, &numbers(&case["importance"]), 1e-9);
        assert_near(&diagnostics.weights, &numbers(&case["weights"]), 1e-9);
        let smoothed = step(case, Distiller { alpha: 0.0, epsilon: 0.1, ..own }).0;
        assert_near(&[ce, smoothed], &[number(&case["ce"]), number(&case["label_smoothing_loss_eps_0_1"])], 1e-9);
        // Fresh rows and dropped features get nothing from the teacher.
        for entry in 0..36 {
            assert_eq!(
                (gradient[entry] - plain[entry]).abs() < 1e-15,
                entry < 18 || diagnostics.weights[entry % 6] == 0.0
            );
        }
    }
}

#[test]
fn the_weights_are_a_rescaled_soft_threshold() {
    for scale in [1.0, 70.0] {
        assert_near(&proximal_weights(&[0.2, 0.8, 2.0].map(|a| scale * a), 0.5), &[0.0, 0.5, 2.5], 1e-9);
    }
    let zeros = |lambda| proximal_weights(&[0.2, 0.8, 2.0], lambda).iter().filter(|&&weight| weight == 0.0).count();
    assert_eq!([0.0, 0.5, 1.0, 3.0].map(zeros), [0, 1, 2, 0]);
}

#[test]
fn a_network_that_stands_still_agrees_with_its_teacher() {
    let train = Examples::of(&samples::digits()).subset(&Vec::from_iter(0..100));
    let largest = |jitter| {
        let distiller = Distiller { alpha: 1.0, tau: 3.0, lambda: Some(0.5), epsilon: 0.0 };
        let mut largest = 0.0_f64;
        let observe = &mut |end: EpochEnd| largest = largest.max(end.diagnostics.kd.abs());
        OnCpu::finish(
            TrainingConfig { width: 16, epochs: 3, lr: 0.0, jitter }.train(&OnCpu, distiller, &train, 0, observe),
        )
        .expect("a run");
        largest
    };
    assert!(largest(0.0) < 1e-5 && largest(0.1) > 1e-3);
}

#[test]
fn a_high_threshold_is_dlb_and_no_distillation_is_plain_training() {
    let is_same = |key: &str, value: f64, other: &str| {
        let result = report(json!({"lab": "sdpgo", "preset": "quick", key: value}))["result"].take();
        ["accuracy", "memorised"].iter().all(|key| measured(&result, "sdpgo", key) == measured(&result, other, key))
    };
    assert!(is_same("lambda", 1000.0, "dlb") && is_same("alpha", 0.0, "plain") && !is_same("lambda", 0.0, "dlb"));
}

#[test]
fn a_diverged_run_is_reported_as_such() {
    let report = report(json!({"lab": "sdpgo", "preset": "quick", "lr": 100, "alpha": 1000, "baselines": ["dlb"]}));
    assert_eq!(report["result"]["methods"][0]["accuracy"], json!([null]));
    assert_says(&report["warnings"].to_string(), "“SDPGO” diverged");
}

#[test]
fn only_clean_labels_bear_on_the_papers_claim() {
    let scopes = |noise: f64| {
        let report = report(json!({"lab": "sdpgo", "preset": "quick", "noise": noise}));
        Vec::from_iter(items(&report["evidence"]).iter().map(|evidence| evidence["scope"].clone()))
    };
    assert_eq!(scopes(0.0), ["other_claim", "main_claim", "main_claim"]);
    assert_eq!(scopes(0.3), ["scenario"; 3]);
}

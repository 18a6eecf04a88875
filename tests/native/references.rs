//! The methods against vectors from independent implementations.

use crate::assert_near;
use crate::items;
use crate::matrix;
use crate::report;
use crate::support::{note, numbers, pytorch_cases, worst_miss};
use crate::walk;
use serde_json::{Value, json};
use talweg::Schedule;
use talweg_core::optim::linear::Spectrum;
use talweg_core::optim::{Optimizer, Oracle, StepInput};
use talweg_core::random::Distribution;
use talweg_core::scalar::dot;
use talweg_methods::rhgd::method::Flow;

fn rates(schedule: Value, peak: f64, steps: usize) -> Vec<f64> {
    Schedule::new(&schedule, steps).expect("a schedule").rates(peak, steps)
}

#[test]
fn all_pytorch_trajectories_are_reproduced() {
    let mut worst: f64 = 0.0;
    for (spec, case) in pytorch_cases() {
        let run = &report(spec.clone())["result"]["runs"][0];
        worst = worst.max(worst_miss(&run["path"], &case));
        // The README states 4e-15.
        assert!(worst < 1.5e-14, "{spec} misses by {worst}");
        assert_near(&numbers(&run["loss"])[numbers(&case["steps"])[0] as usize..], &numbers(&case["final_f"]), 1e-9);
        if case["lr"].is_array() {
            assert_near(&numbers(&run["lr"]), &numbers(&case["lr"]), 1e-12);
        }
    }
    note(&format!("worst miss of PyTorch's positions on the CPU: {worst:e}"));
}

#[test]
fn uba_and_its_baselines_match_their_vectors() {
    let reference: Value = serde_json::from_str(include_str!("../reference/uba.json")).expect("JSON");
    for case in items(&reference["schedules"]) {
        let schedule = json!({"kind": "uba", "phase_lengths": case["phase_lengths"], "phase_phi": case["phi"], "eta_min": case["eta_min"]});
        let expected = numbers(&case["lr"]);
        assert_near(&rates(schedule, numbers(&case["eta_max"])[0], expected.len()), &expected, 1e-12);
    }
    for case in items(&reference["chebyshev"]) {
        let lambda_min = numbers(&case["lambda_min"])[0];
        let lambda_max = numbers(&case["lambda_max"])[0];
        let expected = numbers(&case["lr"]);
        let schedule = json!({"kind": "uba", "phi": 2.0 * lambda_max / lambda_min, "eta_min": 1.0 / lambda_max});
        assert_near(&rates(schedule, 1.0 / lambda_min, expected.len()), &expected, 1e-12);
    }
    let steps = numbers(&reference["baselines"]["steps"])[0] as usize;
    for name in ["cosine", "linear", "step", "rex", "onecycle", "wsd"] {
        // The paper's "step" drops at a half and at three quarters.
        let kind = if name == "step" { "multistep" } else { name };
        assert_near(&rates(json!({"kind": kind}), 1.0, steps), &numbers(&reference["baselines"][name]), 1e-12);
    }
}

#[test]
fn uba_warms_up_and_splits_its_budget() {
    let decay = rates(json!({"kind": "uba", "phase_lengths": [3, 3, 4]}), 1.0, 10);
    assert_near(
        &rates(json!({"kind": "uba", "phases": 3, "warmup": 2}), 1.0, 12),
        &[&[0.5, 1.0], &decay[..]].concat(),
        1e-15,
    );
}

/// The problems of the RHGD vectors, with their random numbers.
struct Recorded<'a> {
    reference: &'a Value,
    l2: Option<f64>,
    draws: Vec<f64>,
}

impl Recorded<'_> {
    fn margins(&self, x: &[f64]) -> Vec<(f64, Vec<f64>)> {
        let signed = |(row, label): (Vec<f64>, f64)| row.iter().map(|feature| label * feature).collect::<Vec<_>>();
        let rows = matrix(&self.reference["features"]).into_iter().zip(numbers(&self.reference["labels"])).map(signed);
        rows.map(|row| (dot(&row, x), row)).collect()
    }
}

impl Oracle<f64> for Recorded<'_> {
    fn gradient(&mut self, x: &[f64]) -> Vec<f64> {
        let Some(l2) = self.l2 else { return matrix(&self.reference["A"]).iter().map(|row| dot(row, x)).collect() };
        let margins = self.margins(x);
        let mean = |i: usize| {
            margins.iter().map(|(margin, row)| -row[i] / (1.0 + margin.exp())).sum::<f64>() / margins.len() as f64
        };
        (0..x.len()).map(|i| mean(i) + l2 * x[i]).collect()
    }

    fn loss(&mut self, x: &[f64]) -> f64 {
        let Some(l2) = self.l2 else { return dot(x, &self.gradient(x)) / 2.0 };
        let margins = self.margins(x);
        margins.iter().map(|(margin, _)| (-margin).exp().ln_1p()).sum::<f64>() / margins.len() as f64
            + l2 / 2.0 * dot(x, x)
    }

    fn draw(&mut self, _: Distribution) -> f64 {
        self.draws.remove(0)
    }
}

#[test]
fn rhgd_and_its_baselines_match_the_authors_code() {
    let reference: Value = serde_json::from_str(include_str!("../reference/rhgd.json")).expect("JSON");
    let uniforms = numbers(&reference["uniforms"]);
    let waits = numbers(&reference["exponentials"]);
    for case in items(&reference["cases"]) {
        let mut run = json!({"optimizer": case["method"], "adaptive": case["adaptive"]});
        if case["method"] != "gd" {
            run["alpha_hat"] = case["alpha_hat"].clone();
        }
        let mut x = numbers(&reference["x0"]);
        let mut rule = Optimizer::new(&run, 60).expect("a run").rule(&x, &|_, value| value).expect("a rule");
        let at = numbers(&case["at"]);
        let mut path = Vec::new();
        for t in 0..at[at.len() - 1] as usize {
            let draws = if case["method"] == "cagd" {
                vec![(-waits[0]).exp(), (-waits[t + 1]).exp()]
            } else {
                vec![uniforms[t]]
            };
            let mut oracle = Recorded { reference: &reference, l2: case["l2"].as_f64(), draws };
            rule.step(&mut x, StepInput { t: t as f64, lr: numbers(&case["eta"])[0] }, &mut oracle);
            path.extend(x.iter().filter(|_| at.contains(&(t as f64 + 1.0))));
        }
        assert_near(&path, &numbers(&case["x"]), 1e-9);
    }
    for flow in items(&reference["flows"]) {
        let mut x = numbers(&reference["x0"]);
        for (time, expected) in numbers(&flow["times"]).into_iter().zip(matrix(&flow["x"])) {
            let exact = Flow::Exact {
                hessian: Spectrum::of(&matrix(&reference["A"])).expect("a matrix"),
                centre: vec![0.0; x.len()],
            };
            let mut y = vec![0.0; x.len()];
            let mut unused = Recorded { reference: &reference, l2: None, draws: vec![] };
            exact.advance(&mut x, &mut y, time, &mut unused);
            assert_near(&x, &expected, 1e-9);
        }
    }
}

/// The final loss, and how often the loss rose. The expected figures are those of a NumPy prototype.
fn descent(formula: &str, start: [f64; 2], steps: usize, run: Value) -> (f64, usize) {
    let loss = numbers(&walk(formula, &start, steps, run)["loss"]);
    (loss[steps], loss.windows(2).filter(|pair| pair[1] > pair[0] + 1e-15).count())
}

#[test]
fn scion_needs_clipping_to_settle() {
    let on_cosh = |run| descent("cosh(x) + cosh(2y) - 2", [4.9, 3.1], 100, run);
    for (norm, clipped, fixed, rises) in [("euclidean", 3.1e-10, 0.033, 38), ("sign", 6e-15, 0.025, 40)] {
        let (loss, rose) = on_cosh(json!({"optimizer": "clipped-scion", "norm": norm, "lr": 0.25, "rho": 2}));
        assert!((loss / clipped - 1.0).abs() < 0.1 && rose == 0, "{norm}: {loss}, {rose}");
        let (loss, rose) = on_cosh(json!({"optimizer": "scion", "norm": norm, "lr": 0.25}));
        assert!((loss - fixed).abs() < 5e-4 && rose == rises, "{norm}: {loss}, {rose}");
    }
}

#[test]
fn constrained_scion_approaches_the_box_optimum() {
    let in_box = |mut run: Value| {
        run["norm"] = json!("sign");
        run["constrained"] = json!(true);
        run["lr"] = json!(0.2);
        descent("((x-2)^2 + 4(y-0.3)^2)/2 - 0.5", [-0.8, -0.9], 300, run)
    };
    for (short_step, rho, expected) in [(true, 1, 0.0081), (false, 4, 0.051)] {
        let (gap, rose) = in_box(json!({"optimizer": "clipped-scion", "short_step": short_step, "rho": rho}));
        assert!((gap / expected - 1.0).abs() < 0.01 && rose == 0, "{gap}, {rose}");
    }
    assert_eq!(in_box(json!({"optimizer": "scion"})).1, 180);
}

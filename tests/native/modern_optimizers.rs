//! The optimizers of `tests/reference/modern-optimizers.json`, and the three that work on matrices.

use crate::free_methods;
use crate::support::{modern_cases, note, numbers, rows, with, worst_miss};
use crate::{assert_near, assert_says, items, number, oracle, refusal, report, walk};
use nalgebra::DMatrix;
use serde_json::{Value, json};
use talweg::Stepper;
use talweg_core::optim::{METHODS, Oracle};
use talweg_core::scalar::{norm, plus_scaled};

/// The gradient is the same everywhere: the matrix [[1, 2, 0], [−1, 0.5, 3]].
const LINEAR: &str = "x1 + 2x2 + 0x3 - x4 + x5/2 + 3x6";
const SLOPES: [f64; 6] = [1.0, 2.0, 0.0, -1.0, 0.5, 3.0];

#[test]
fn the_packages_paths_are_reproduced() {
    for (spec, case) in modern_cases() {
        let miss = worst_miss(&report(spec.clone())["result"]["runs"][0]["path"], &case);
        note(&format!("{}: {miss:e}", case["optimizer"]));
        // Both packages round to single precision, SOAP's in its QR and SAM's in a norm. The next test covers SAM.
        let tolerance = match case["optimizer"].as_str() {
            Some("soap") => 1e-5,
            Some("sam") => 1e-8,
            _ => 1e-9,
        };
        assert!(miss < tolerance, "{spec} misses by {miss}");
    }
}

#[test]
fn sam_differs_from_its_package_only_by_the_precision_of_a_norm() {
    for (spec, case) in modern_cases().into_iter().filter(|(_, case)| case["optimizer"] == "sam") {
        let [lr, rho] = ["lr", "rho"].map(|key| number(&case["hyper"][key]));
        let path = |scale: &dyn Fn(&[f64]) -> f64| {
            let mut path = vec![numbers(&case["start"])];
            let mut objective = oracle(case["formula"].as_str().expect("a formula"), &path[0]);
            for step in 0..60 {
                let g = objective.gradient(&path[step]);
                let uphill = plus_scaled(&path[step], scale(&g), &g);
                path.push(plus_scaled(&path[step], -lr, &objective.gradient(&uphill)));
            }
            json!(path)
        };

        let in_double = path(&|g| rho / (norm(g) + 1e-12));
        assert_near(&numbers(&report(spec)["result"]["runs"][0]["path"]), &numbers(&in_double), 1e-13);
        // PyTorch divides a number by a tensor through the reciprocal.
        let in_single = path(&|g| f64::from((norm(g) as f32).powi(2).sqrt().recip() * rho as f32));
        assert!(worst_miss(&in_single, &case) < 1e-13, "{}", worst_miss(&in_single, &case));
    }
}

/// The first step of `run` from the origin, negated.
fn first_step(run: Value) -> Vec<f64> {
    rows(&walk(LINEAR, &[0.0; 6], 1, with(run, json!({"lr": 1})))["path"])[1].iter().map(|x| -x).collect()
}

#[test]
fn a_first_step_of_shampoo_is_the_polar_factor_and_one_of_muon_is_near_it() {
    let svd = DMatrix::from_row_slice(2, 3, &SLOPES).svd(true, true);
    let polar = (svd.u.expect("U") * svd.v_t.expect("Vᵀ")).transpose();
    assert_near(&first_step(json!({"optimizer": "shampoo", "shapes": "2x3", "eps": 1e-12})), polar.as_slice(), 1e-9);

    let muon = DMatrix::from_row_slice(2, 3, &first_step(json!({"optimizer": "muon", "shapes": [[2, 3]]})));
    let stretch = &muon * &polar;
    assert_near(stretch.as_slice(), stretch.transpose().as_slice(), 1e-12);
    assert!(stretch.symmetric_eigenvalues().iter().all(|value| (0.68..1.21).contains(value)), "{stretch}");
}

#[test]
fn shampoo_on_a_vector_is_full_matrix_adagrad() {
    let formula = "(x - 1)^2 + 5(y - x)^2 + cos(z + x)";
    let mut x = vec![0.3, -0.8, 0.5];
    let path = rows(&walk(formula, &x, 20, json!({"optimizer": "shampoo", "lr": 0.2, "eps": 0.01}))["path"]);
    let mut objective = oracle(formula, &x);
    let mut sum = DMatrix::identity(3, 3) * 0.01;
    for found in &path[1..] {
        let g = DMatrix::from_vec(3, 1, objective.gradient(&x));
        sum += &g * g.transpose();
        // Denman and Beavers' iteration finds the square root without eigenvectors.
        let mut root = sum.clone();
        let mut inverse_root = DMatrix::identity(3, 3);
        for _ in 0..40 {
            let [a, b] = [&root, &inverse_root].map(|matrix| matrix.clone().try_inverse().expect("an inverse"));
            root = (root + b) / 2.0;
            inverse_root = (inverse_root + a) / 2.0;
        }
        x = plus_scaled(&x, -0.2, (inverse_root * g).as_slice());
        assert_near(found, &x, 1e-11);
    }
}

#[test]
fn the_closed_forms_of_soap_and_shampoo_follow_their_general_code() {
    for optimizer in ["soap", "shampoo"] {
        let path = |formula, start: &[f64]| {
            let path = rows(&walk(formula, start, 60, json!({"optimizer": optimizer, "lr": 0.05}))["path"]);
            Vec::from_iter(path.iter().flat_map(|point| [point[0], point[1]]))
        };
        // A third variable that stays at 0 makes the matrices too large for the closed forms.
        let general = path("(xy - 1)^2 + 0.02(x^2 + y^2) + z^2", &[-2.6, 1.6, 0.0]);
        assert_near(&path("(xy - 1)^2 + 0.02(x^2 + y^2)", &[-2.6, 1.6]), &general, 1e-9);
    }
}

#[test]
fn soap_and_shampoo_have_kernels_up_to_two_rows_and_columns() {
    let four = "(x1*x2 - 1)^2 + (x3*x4 - 0.5)^2 + sin(x1 + x3)/4 + (x2 - x4)^2/9";
    for (formula, start, shapes, has_kernel) in [
        ("x^4/4 - x", vec![0.4], "", true),
        ("(xy - 1)^2 + 0.02(x^2 + y^2)", vec![-2.6, 1.6], "", true),
        (four, vec![0.4, -0.6, 1.1, 0.2], "2x2", true),
        (four, vec![0.4, -0.6, 1.1, 0.2], "2x1, 1, 1", true),
        (four, vec![0.4, -0.6, 1.1, 0.2], "", false),
    ] {
        for optimizer in ["soap", "shampoo"] {
            let run =
                json!({"optimizer": optimizer, "shapes": shapes, "precondition_frequency": 3, "lr": 0.05, "eps": 0.01});
            let [x, y] = [("lr", 0.05), ("weight_decay", 0.0)]
                .map(|(param, from)| json!({"param": param, "range": [from, 0.1], "n": 2}));
            let map = report(json!({
                "lab": "sweep", "formula": formula, "start": start, "steps": 30, "run": run, "x": x, "y": y,
                "pictures": false, "outputs": ["end"],
            }));
            let on_gpu = report(with(map["spec"].clone(), json!({"backend": "gpu", "precision": "auto"})));
            assert_eq!(on_gpu["backend"] == "gpu", has_kernel, "{}", on_gpu["compute"]);
            let race = walk(formula, &start, 30, with(run, json!({"weight_decay": 0})));
            assert_near(&numbers(&map["result"]["end"][0][0]), &numbers(&race["path"][30]), 0.0);
        }
    }
}

#[test]
fn every_rule_has_a_stepper_that_follows_its_race() {
    const FORMULA: &str = "(x1*x2 - 1)^2 + (x3 - x4)^2 + x3^2";
    let start = [0.4, -0.6, 1.1, 0.2];
    let plain =
        METHODS.iter().filter(|method| !method.family.is_search()).map(|method| json!({"optimizer": method.id}));
    let shaped = ["muon", "soap", "shampoo"].map(|id| json!({"optimizer": id, "shapes": [[2, 2]]}));
    for run in plain.chain(shaped) {
        let run = with(run, json!({"lr": 0.02}));
        let mut stepper = Stepper::new(&run, &start, 25, 0).expect("a stepper");
        let mut objective = oracle(FORMULA, &start);
        while !stepper.is_done() {
            let point = stepper.ask().to_vec();
            stepper.tell(&objective.gradient(&point), Some(objective.loss(&point))).expect("a step");
        }
        assert_near(stepper.x(), &numbers(&walk(FORMULA, &start, 25, run)["path"][25]), 1e-12);
    }
}

#[test]
fn every_optimizer_explains_a_paused_step() {
    for method in free_methods() {
        let paused = report(json!({"steps": 12, "pause": 0, "runs": [{"optimizer": method.id}]}));
        assert!(items(&paused["figures"]).iter().any(|figure| figure["title"] == "Update t = 0"), "{}", method.id);
    }
}

#[test]
fn the_switches_belong_to_the_methods_that_they_suit() {
    assert_says(&refusal(json!({"runs": [{"optimizer": "sgd", "cautious": true}]})), "cautious");
    assert_says(&refusal(json!({"runs": [{"optimizer": "lion", "amsgrad": true}]})), "amsgrad");
    // The momentum carries x past 0, and then caution skips the step that would go further.
    let path = |cautious| {
        let run = json!({"optimizer": "momentum", "lr": 0.6, "momentum": 0.9, "cautious": cautious});
        numbers(&walk("x^2", &[1.0], 2, run)["path"])
    };
    assert_near(&path(false), &[1.0, -0.2, -1.04], 1e-12);
    assert_near(&path(true), &[1.0, -0.2, -0.2], 1e-12);
}

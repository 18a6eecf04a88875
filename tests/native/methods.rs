//! Properties of the methods that have no reference vectors.

use crate::assert_near;
use crate::assert_says;
use crate::free_methods;
use crate::report;
use crate::support::numbers;
use crate::walk;
use serde_json::{Value, json};
use talweg::Stepper;
use talweg::spec::{Control, Kind};
use talweg_core::optim::{METHODS, RateUnit};

const ROSENBROCK: &str = "(1-x)^2 + 100(y-x^2)^2";

fn end(run: &Value) -> Vec<f64> {
    numbers(run["path"].as_array().and_then(|path| path.last()).expect("a path"))
}

#[test]
fn lion_steps_by_its_rate_and_updates_its_momentum_afterwards() {
    // The third blend is 0.9·0.00595 − 0.1·0.3 < 0, so the point turns round.
    let path = walk("x^2", &[0.25], 3, json!({"optimizer": "lion", "lr": 0.2}))["path"].take();
    assert_near(&numbers(&path), &[0.25, 0.05, -0.15, 0.05], 1e-15);
    let path = walk("x^2", &[1.0], 1, json!({"optimizer": "lion", "lr": 0.1, "weight_decay": 0.5}))["path"].take();
    assert_near(&numbers(&path), &[1.0, 0.85], 1e-15);
}

#[test]
fn euclidean_clipped_scion_is_clipped_gradient_descent() {
    let clipped = walk("x^4 + 10y^2", &[-3.0, 2.0], 60, json!({"optimizer": "clipped-gd", "lr": 0.01, "rho": 20}));
    let scion = walk("x^4 + 10y^2", &[-3.0, 2.0], 60, json!({"optimizer": "clipped-scion", "lr": 0.2, "rho": 20}));
    let norms = numbers(&clipped["gradient_norm"]);
    assert!(norms[0] > 20.0 && norms[60] < 20.0);
    assert_near(&numbers(&clipped["path"]), &numbers(&scion["path"]), 1e-12);
}

#[test]
fn rhgd_pays_for_two_gradients_a_step() {
    assert_eq!(walk("x^2", &[1.0], 3, json!({"optimizer": "rhgd"}))["evaluations"], json!([0, 2, 4, 6]));
}

#[test]
fn searches_solve_rosenbrock_at_their_expected_cost() {
    for (optimizer, max_evaluations) in [("newton", 130.0), ("lbfgs", 70.0), ("nelder-mead", 300.0), ("cma-es", 1200.0)]
    {
        let run = walk(ROSENBROCK, &[-1.2, 1.0], 1000, json!({"optimizer": optimizer}));
        assert_near(&end(&run), &[1.0, 1.0], 1e-7);
        assert_eq!(run["stop"]["reason"], "converged", "{optimizer}");
        let solved = numbers(&run["loss"]).iter().position(|&loss| loss < 1e-10).expect("a solution");
        let cost = numbers(&run["evaluations"])[solved];
        assert!(cost <= max_evaluations, "{optimizer} took {cost}");
    }
}

#[test]
fn newton_solves_a_quadratic_at_once_and_its_safeguard_avoids_saddles() {
    assert_near(
        &end(&walk("x^2 + xy + 10y^2 + z^2", &[3.0, 1.0, 2.0], 1, json!({"optimizer": "newton"}))),
        &[0.0; 3],
        1e-12,
    );
    let saddle =
        |safeguard| walk("x^2 - y^2 + y^4/4", &[1.0, 0.1], 50, json!({"optimizer": "newton", "safeguard": safeguard}));
    assert_near(&end(&saddle(true)), &[0.0, 2.0_f64.sqrt()], 1e-7);
    assert_near(&end(&saddle(false)), &[0.0, 0.0], 1e-7);
    assert_says(saddle(false)["stop"]["message"].as_str().expect("text"), "curves down");
}

#[test]
fn every_method_takes_every_schedule_and_survives_hostile_formulas() {
    let controls = talweg::labs::prepare(&json!({})).expect("a spec").controls;
    let menu = Control::flatten(&controls).into_iter().find(|control| control.path == "runs.0.schedule.kind");
    let Kind::Choice { options } = &menu.expect("a control").kind else { panic!("the kind is a choice") };
    let kinds = Vec::from_iter(options.iter().map(|option| &option.value));
    assert!(kinds.len() >= 12);
    for method in free_methods() {
        for (kind, steps) in
            kinds.iter().filter(|_| method.rate_unit != RateUnit::None).flat_map(|kind| [(kind, 1), (kind, 12)])
        {
            let run = json!({"optimizer": method.id, "schedule": {"kind": kind}});
            let rates = numbers(&walk(ROSENBROCK, &[0.1, 0.2], steps, run)["lr"]);
            assert!(!rates.is_empty() && rates.iter().all(|rate| *rate >= 0.0), "{} with {kind}: {rates:?}", method.id);
        }
        for formula in ["0", "x", "-x^2-y^2", "log(x)+sqrt(y)", "exp(x^9)", "floor(x)+|y|", "1/(x-1)", "1e300x^2"] {
            let run = walk(formula, &[1.0, 0.5], 80, json!({"optimizer": method.id}));
            let loss = numbers(&run["loss"]);
            let failed = run["stop"]["reason"] == "diverged" || run["stop"]["reason"] == "undefined";
            assert!(
                loss[..loss.len() - usize::from(failed)].iter().all(|loss| loss.is_finite()),
                "{} on {formula}",
                method.id
            );
        }
    }
}

#[test]
fn a_sweeps_cell_is_the_run_that_it_opens() {
    for method in free_methods() {
        let axes = ["start.x", "start.y"].map(|param| json!({"param": param, "range": [-3, 1], "n": 2}));
        let run = json!({"optimizer": method.id});
        let shared = json!({"preset": "meander", "steps": 25, "noise": 0.1, "seed": 4});
        let with = |keys: Value| {
            report(shared.as_object().into_iter().chain(keys.as_object()).flat_map(Clone::clone).collect())
        };
        let sweep = with(json!({"lab": "sweep", "run": run, "x": axes[0], "y": axes[1], "outputs": ["end"]}));
        let single = with(json!({"start": [1, -3], "runs": [run]}));
        assert_near(&numbers(&sweep["result"]["end"][0][1]), &end(&single["result"]["runs"][0]), 1e-12);
    }
}

#[test]
fn steppers_follow_the_same_paths_as_the_lab() {
    let formula = talweg::Formula::parse(ROSENBROCK).expect("a formula");
    let first_order = METHODS.iter().filter(|method| !method.family.is_search());
    let runs = first_order.map(|method| json!({"optimizer": method.id, "lr": 0.001, "schedule": {"kind": "cosine"}}));
    for run in runs.chain([json!({"optimizer": "rhgd", "lr": 1, "adaptive": true})]) {
        let mut stepper = Stepper::new(&run, &[-1.0, 0.5], 40, 0).expect("a stepper");
        while !stepper.is_done() {
            let slope = formula.slope(stepper.ask(), &[]);
            stepper.tell(&slope.gradient, Some(slope.value)).expect("a step");
        }
        assert_near(stepper.x(), &end(&walk(ROSENBROCK, &[-1.0, 0.5], 40, run)), 0.0);
    }
}

#[test]
fn a_stepper_refuses_bad_gradients_and_carries_on() {
    let mut stepper = Stepper::new(&json!({"optimizer": "momentum", "lr": 0.5}), &[1.0], 1, 0).expect("a stepper");
    assert_says(&stepper.tell(&[1.0, 2.0], None).expect_err("too long").to_string(), "1 numbers, not 2");
    assert_says(&stepper.tell(&[f64::NAN], None).expect_err("not a number").to_string(), "NaN");
    assert!(stepper.tell(&[1.0], None).expect("a step"));
    assert_eq!(stepper.x(), [0.5]);
    assert_says(&stepper.tell(&[1.0], None).expect_err("over").to_string(), "used up");
}

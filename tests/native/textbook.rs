//! Line searches, conjugate gradients, BFGS, trust regions and differential evolution, against SciPy.

use crate::support::{difference, note, numbers, rows, with};
use crate::{assert_near, assert_says, items, number, reference, report, walk};
use serde_json::{Value, json};
use talweg_core::scalar::{dot, max_abs, plus_scaled};
use talweg_lab::claims::median;

fn walk_case(case: &Value, run: Value) -> Value {
    walk(case["formula"].as_str().expect("a formula"), &numbers(&case["start"]), 400, run)
}

#[test]
fn trust_regions_follow_scipys_paths() {
    let mut compared = 0;
    for case in items(&reference("textbook")["cases"]) {
        for subproblem in ["dogleg", "steihaug"].into_iter().filter(|name| case[name].is_array()) {
            let expected = numbers(&case[subproblem]);
            let path =
                numbers(&walk_case(case, json!({"optimizer": "trust-region", "subproblem": subproblem}))["path"]);
            note(&format!("{subproblem} misses SciPy's path by {:e}", difference(&path[..expected.len()], &expected)));
            assert_near(&path[..expected.len()], &expected, 1e-9);
            compared += 1;
        }
    }
    assert_eq!(compared, 7);
}

#[test]
fn bfgs_and_conjugate_gradients_reach_scipys_answers_in_about_as_many_evaluations() {
    for case in items(&reference("textbook")["cases"]) {
        let formula = talweg::Formula::parse(case["formula"].as_str().expect("a formula")).expect("a formula");
        for optimizer in ["bfgs", "nonlinear-cg"] {
            let run = walk_case(case, json!({"optimizer": optimizer}));
            assert_near(&numbers(&run["end"]), &numbers(&case[optimizer]["x"]), 1e-4);
            let step = rows(&run["path"]).iter().position(|x| max_abs(&formula.slope(x, &[]).gradient) <= 1e-5);
            let ratio =
                number(&run["evaluations"][step.expect("a small gradient")]) / number(&case[optimizer]["evaluations"]);
            note(&format!("{optimizer} takes {ratio:.2} times SciPy's evaluations"));
            assert!((0.5..2.0).contains(&ratio), "{optimizer} on {}: {ratio}", case["formula"]);
        }
    }
}

#[test]
fn differential_evolution_needs_about_as_many_evaluations_as_scipys() {
    for case in items(&reference("textbook")["cases"]) {
        let expected = &case["differential-evolution"];
        let evaluations = |seed: u64| {
            let runs = json!([{"optimizer": "differential-evolution"}]);
            let race =
                json!({"formula": case["formula"], "start": case["start"], "steps": 300, "seed": seed, "runs": runs});
            let run = report(race)["result"]["runs"][0].take();
            let step = numbers(&run["loss"]).iter().position(|&loss| loss < number(&expected["loss"]) + 1e-6);
            step.map_or(f64::INFINITY, |step| number(&run["evaluations"][step]))
        };
        let ratio = median(&Vec::from_iter((0..5).map(evaluations))) / median(&numbers(&expected["evaluations"]));
        note(&format!("differential evolution takes {ratio:.2} times SciPy's evaluations"));
        assert!((0.5..2.0).contains(&ratio), "{}: {ratio}", case["formula"]);
    }
}

#[test]
fn each_line_search_meets_its_conditions() {
    let formula = talweg::Formula::parse("(1 - x)^2 + 5(y - x^2)^2").expect("a formula");
    for (search, c2) in [("backtracking", f64::INFINITY), ("wolfe", 0.9), ("exact", 1e-6)] {
        let run = json!({"optimizer": "steepest-descent", "line_search": search});
        for pair in rows(&walk("(1 - x)^2 + 5(y - x^2)^2", &[-1.2, 1.0], 30, run)["path"]).windows(2) {
            let step = plus_scaled(&pair[1], -1.0, &pair[0]);
            let [from, to] = [0, 1].map(|end| formula.slope(&pair[end], &[]));
            assert!(to.value <= from.value + 1e-4 * dot(&from.gradient, &step), "{search}");
            assert!(dot(&to.gradient, &step).abs() <= c2 * dot(&from.gradient, &step).abs(), "{search}");
        }
    }
}

#[test]
fn exact_searches_end_a_quadratic_in_as_many_steps_as_it_has_variables() {
    for run in [
        json!({"optimizer": "bfgs"}),
        json!({"optimizer": "nonlinear-cg"}),
        json!({"optimizer": "nonlinear-cg", "beta": "fletcher-reeves"}),
    ] {
        let run = with(run, json!({"line_search": "exact"}));
        assert_near(&numbers(&walk("x^2 + 10y^2 + 3z^2 + xy", &[1.0, 2.0, -1.0], 3, run)["end"]), &[0.0; 3], 1e-6);
    }
}

#[test]
fn the_fitted_rates_and_orders_are_those_of_the_theory() {
    let fitted = |formula: &str, start: [f64; 2], run: Value| {
        report(json!({"formula": formula, "start": start, "measure": "distance", "runs": [run]}))
    };
    // From its worst start, steepest descent has the rate (κ − 1)/(κ + 1).
    let zigzag = fitted("x^2 + 10y^2", [10.0, 1.0], json!({"optimizer": "steepest-descent", "line_search": "exact"}));
    assert_near(&[number(&zigzag["result"]["runs"][0]["rate"])], &[9.0 / 11.0], 1e-4);
    assert_near(&[number(&zigzag["result"]["runs"][0]["to_minimum"][0])], &[101_f64.sqrt()], 1e-9);

    let newton = fitted("exp(x) - x + (y - 1)^2", [2.0, 0.0], json!({"optimizer": "newton"}));
    assert_near(&[number(&newton["result"]["runs"][0]["order"])], &[2.0], 0.15);
    let bfgs = fitted("(1 - x)^2 + 100(y - x^2)^2", [-1.6, 0.4], json!({"optimizer": "bfgs"}));
    assert!((1.1..2.0).contains(&number(&bfgs["result"]["runs"][0]["order"])));
    let flat = fitted("x^4 + y^2", [1.0, 0.0], json!({"optimizer": "sgd", "lr": 0.1}));
    // The power tends to 1/2.
    assert_says(&flat["figures"][1]["caption"].to_string(), "sublinear, as 1/t^0.48");
}

#[test]
fn a_paused_step_has_its_picture() {
    let paused = |optimizer: &str| {
        report(json!({"preset": "rosenbrock", "pause": 4, "runs": [{"optimizer": optimizer}]}))["figures"].to_string()
    };
    for optimizer in ["steepest-descent", "nonlinear-cg", "bfgs", "lbfgs"] {
        assert_says(&paused(optimizer), r#""id":"line-search""#);
    }
    assert_says(&paused("bfgs"), "contours of the quadratic model");
    assert_says(&paused("trust-region"), "The disc is the trust region");
}

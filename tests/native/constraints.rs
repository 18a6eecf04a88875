//! Constraints in races and maps.

use crate::free_methods;
use crate::support::{Dice, note, numbers, rows, with};
use crate::{assert_near, assert_says, items, number, reference, refusal, report};
use serde_json::{Value, json};
use talweg::labs::prepare;
use talweg_core::optim::constrained::quadratic::nearest;
use talweg_core::spec::Reader;
use talweg_lab::landscape::constraints::CONSTRAINTS;
use talweg_lab::landscape::{LandscapeOptions, LandscapeProblem};

const SOLVERS: [&str; 3] = ["sqp", "interior-point", "augmented-lagrangian"];
const BOWL: &str = "(x - 2)^2 + (y - 1)^2";

fn race(constraints: Value, runs: Value) -> Value {
    report(json!({"formula": BOWL, "constraints": constraints, "start": [-1, 0.5], "runs": runs}))
}

fn solvers() -> Value {
    SOLVERS.map(|optimizer| json!({"optimizer": optimizer})).into()
}

fn last(values: &Value) -> f64 {
    numbers(values).pop().expect("a number")
}

#[test]
fn the_three_solvers_reach_hock_and_schittkowskis_values() {
    let mut faults = Vec::new();
    for case in items(&reference("constraints")["cases"]) {
        let spec = json!({"formula": case["formula"], "constraints": case["constraints"], "start": case["start"], "runs": solvers()});
        let result = report(spec)["result"].take();
        // HS13 has no multipliers, so no solver converges fast. At its cusp, a violation of ε gains the cube root of ε.
        let tolerance = if case["name"] == "HS13" { 1e-2 } else { 1e-6 };
        for run in items(&result["runs"]) {
            let miss = (last(&run["loss"]) - number(&case["best"])).abs();
            let summary = format!(
                "{} {}: {miss:.1e}, violation {:.1e}, {}",
                case["name"],
                run["label"],
                last(&run["violation"]),
                run["stop"]
            );
            note(&summary);
            if !(miss < tolerance && last(&run["violation"]) < 1e-7 && run["stop"]["reason"] == "converged") {
                faults.push(summary);
            }
        }
        assert_near(&[number(&result["minima"][0]["loss"])], &[number(&case["best"])], tolerance);
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn multipliers_balance_the_gradient_with_their_signs() {
    // The solution is (1, 0), where −∇f = (2, 2).
    for (constraints, expected) in [
        (json!(["x + y <= 1", "y >= -3"]), vec![2.0, 0.0]),
        (json!("1 = x + y"), vec![-2.0]),
        (json!(["-5 <= x <= 1, 0 \\geq 2y"]), vec![0.0, 2.0, 1.0]),
    ] {
        for run in items(&race(constraints, solvers())["result"]["runs"]) {
            assert_near(&numbers(&run["end"]), &[1.0, 0.0], 1e-7);
            assert_near(&numbers(&run["multipliers"]), &expected, 1e-6);
            assert_eq!(run["stop"]["message"], "converged to a KKT point");
            assert_eq!(items(&run["violation"]).len(), items(&run["path"]).len());
        }
    }
}

#[test]
fn every_optimizer_keeps_to_the_constraints_and_says_how() {
    for method in free_methods() {
        for (constraints, of_rules) in
            [(json!(["x^2 + y^2 <= 1"]), "projected"), (json!(["x^2 + 2y^2 <= 1"]), "augmented-lagrangian")]
        {
            let run = race(constraints, json!([{"optimizer": method.id}]))["result"]["runs"][0].take();
            let of_searches = if SOLVERS.contains(&method.id) { "solver" } else { "augmented-lagrangian" };
            assert_eq!(
                run["handling"],
                if method.family.is_search() { of_searches } else { of_rules },
                "{}",
                method.id
            );
            if run["handling"] == "projected" {
                assert!(numbers(&run["violation"])[1..].iter().all(|&violation| violation < 1e-14), "{}", method.id);
                assert_says(&run["stop"]["message"].to_string(), ", projected");
            }
        }
    }

    let runs = json!([{"optimizer": "sqp"}, {}, {"optimizer": "momentum"}, {"optimizer": "lbfgs"}, {"optimizer": "nelder-mead"}]);
    let spec = json!({"formula": BOWL, "constraints": ["x^2 + 2y^2 <= 1"], "steps": 1500, "runs": runs});
    let result = report(spec)["result"].take();
    for run in items(&result["runs"]) {
        assert_near(&numbers(&run["end"]), &numbers(&result["minima"][0]["x"]), 1e-5);
    }
}

#[test]
fn each_closed_form_gives_the_nearest_point() {
    let mut dice = Dice::new(3);
    let options = LandscapeOptions { constraints: Some(CONSTRAINTS), ..LandscapeOptions::standard("meander", 1) };
    for (formula, constraints) in [
        ("x + y", "0 <= x <= 1; y >= 0.5"),
        ("x + y", "x + 2y <= 1; x - y <= 1; x >= -1; 2x + 4y <= 7; y >= -5"),
        ("x + y", "x + y = 1; x >= 0; y >= 0"),
        ("x1 + x4", "sum(x) = 1; x >= 0"),
        ("x1 + x4", "x1 - 2x3 + x4/2 <= -1; -1 <= x <= 2"),
        ("x1 + x3", "x1 - x2 >= 1"),
        ("x1 + x3", "x1 + x2 = 9; x3 = 1; x1 <= 0"),
    ] {
        let spec = json!({"formula": formula, "constraints": constraints});
        let landscape = LandscapeProblem::read(&mut Reader::new(&spec, None), 0, options).expect("a landscape");
        let set = landscape.constraints.as_ref().expect("constraints").set();
        for _ in 0..200 {
            let x = Vec::from_iter((0..landscape.dimension()).map(|_| dice.between(-4.0, 4.0)));
            let expected = nearest(&x, &set.linearized(&vec![0.0; x.len()])).expect("a point").p;
            assert_near(&set.project(&x), &expected, 1e-12);
        }
    }
    for ball in ["(x - 1)^2 + y^2 <= 0.25", "0.5 >= sqrt((x - 1)^2 + y^2)", "hypot(x - 1, y) = 0.5"] {
        let run = race(json!(ball), json!([{"lr": 0}]))["result"]["runs"][0].take();
        assert_near(&rows(&run["path"])[1], &[1.0 - 1.0 / 4.25_f64.sqrt(), 0.25 / 4.25_f64.sqrt()], 1e-12);
    }
}

#[test]
fn frank_wolfe_goes_to_vertices_and_needs_a_bounded_set() {
    let triangle = json!(["x >= 0", "y >= 0", "x + 2y <= 2"]);
    let result =
        race(triangle, json!([{"optimizer": "frank-wolfe"}, {"optimizer": "frank-wolfe", "step": "exact"}]))["result"]
            .take();
    assert_near(&rows(&result["runs"][0]["path"])[1..3].concat(), &[2.0, 0.0, 2.0 / 3.0, 2.0 / 3.0], 1e-12);
    assert_near(&numbers(&result["runs"][1]["end"]), &[1.6, 0.2], 1e-9);
    let on_ball = race(json!("x^2 + y^2 <= 1"), json!([{"optimizer": "frank-wolfe", "step": "exact"}]));
    assert_near(&numbers(&on_ball["result"]["runs"][0]["end"]), &[2.0, 1.0].map(|x| x / 5_f64.sqrt()), 1e-6);

    for constraints in [json!([]), json!(["x >= 0", "y >= 0"]), json!(["x^4 + y^2 <= 1"])] {
        let spec = json!({"formula": BOWL, "constraints": constraints, "runs": [{"optimizer": "frank-wolfe"}]});
        assert_says(&refusal(spec), "Frank-Wolfe needs");
    }
}

#[test]
fn an_empty_feasible_set_is_reported_as_that() {
    for (constraints, expected) in [
        (json!(["y <= 9", "x + y >= 3", "x <= 1", "y <= 1"]), "contradict each other: x + y >= 3; x <= 1; y <= 1."),
        (json!(["x^2 + y^2 <= 1", "x >= 2"]), "seems to be empty"),
        (json!(["x^2 + y^2 = -1"]), "seems to be empty"),
    ] {
        let race = race(constraints.clone(), solvers());
        assert_eq!((&race["result"]["feasible"], &race["result"]["minima"]), (&json!(false), &json!([])));
        assert_says(&race["warnings"].to_string(), expected);
        for run in items(&race["result"]["runs"]) {
            assert!(
                run["stop"]["reason"] != "converged" && run["stop"]["message"].to_string().contains("violation"),
                "{}",
                run["stop"]
            );
        }
        let map = report(json!({"lab": "sweep", "formula": BOWL, "constraints": constraints, "resolution": 2}));
        assert_says(&map["warnings"].to_string(), expected);
    }
}

#[test]
fn the_paused_conditions_hold_at_a_solution_but_not_at_the_cusp() {
    let conditions = |spec: Value| {
        let race = report(spec);
        let table =
            items(&race["figures"]).iter().find(|figure| figure["id"] == "kkt").expect("the conditions").clone();
        Vec::from_iter((0..4).map(|row| table["body"]["table"]["rows"][row]["cells"][0] == "holds"))
    };
    assert_eq!(conditions(json!({"preset": "disc", "pause": 60})), [true; 4]);
    assert_eq!(conditions(json!({"preset": "disc", "pause": 0, "focus": 1})), [true, false, true, false]);
    assert_eq!(conditions(json!({"preset": "disc", "pause": 0, "start": [-2, -1]})), [false, false, true, true]);
    assert_eq!(conditions(json!({"preset": "cusp", "start": [1, 0], "pause": 0})), [true, false, true, true]);
    // On the far side of the disc, the gradient is balanced by a multiplier of the wrong sign.
    let far_side = json!({"formula": "x + 0y", "constraints": "x^2 + y^2 <= 1", "start": [1, 0], "pause": 0});
    assert_eq!(conditions(far_side), [true, true, false, true]);
}

#[test]
fn a_constraints_constant_has_a_slider_and_can_be_swept() {
    let spec =
        json!({"formula": BOWL, "constraints": "x <= a", "constants": {"a": 0.5}, "start": [0, 0], "runs": solvers()});
    assert_near(&numbers(&report(spec.clone())["result"]["minima"][0]["x"]), &[0.5, 1.0], 1e-9);
    let patched = prepare(&spec).and_then(|spec| spec.patched(&json!({"constants.a": 1.5})));
    assert_near(&numbers(&report(patched.expect("a spec").spec)["result"]["runs"][0]["end"]), &[1.5, 1.0], 1e-9);

    for (optimizer, backend) in [("sgd", "gpu"), ("sqp", "cpu"), ("lbfgs", "cpu")] {
        let [x, y] = ["constants.a", "start.y"].map(|param| json!({"param": param, "range": [0, 1], "n": 2}));
        let map =
            json!({"lab": "sweep", "run": {"optimizer": optimizer}, "x": x, "y": y, "steps": 900, "backend": backend});
        let mut map = with(spec.clone(), map);
        map.as_object_mut().expect("a spec").remove("runs");
        assert_near(&numbers(&report(map)["result"]["loss"]), &[4.0, 1.0, 4.0, 1.0], 1e-5);
    }
}

#[test]
fn a_faulty_constraint_is_refused_with_its_cause() {
    for (constraints, expected) in [
        (json!("x + y"), "needs <=, >= or ="),
        (json!("x <="), "One side"),
        (json!("x != 1"), "cannot exclude"),
        (json!("1 <= 2"), "none of the variables"),
        (json!("x3 <= 1"), "“x3” is none of the variables"),
        (json!("x <= foo(y)"), "character 6"),
        (json!([1]), "a list of texts"),
        (json!(vec!["0 <= x <= 1"; 201]), "at most 400"),
    ] {
        assert_says(&refusal(json!({"formula": BOWL, "constraints": constraints})), expected);
    }
    let named = report(
        json!({"formula": "f(width, height) = -width*height", "constraints": "width + height = 4", "runs": solvers()}),
    );
    assert_near(&numbers(&named["result"]["minima"][0]["x"]), &[2.0, 2.0], 1e-7);
}

#[test]
fn a_run_that_leaves_typed_bounds_gets_a_hint() {
    let warnings = |more: Value| {
        report(with(json!({"formula": "x^2", "runs": [{"optimizer": "newton"}]}), more))["warnings"].take()
    };
    assert_says(&warnings(json!({"bounds": [[1, 4]]})).to_string(), "give constraints");
    assert_eq!(warnings(json!({"bounds": [[-1, 4]]})), json!([]));
    assert_eq!(warnings(json!({"bounds": [[1, 4]], "constraints": ["1 <= x <= 4"]})), json!([]));
}

#[test]
fn a_solver_that_gives_up_has_a_released_reason() {
    let result = race(json!(["x >= 1", "x <= 0"]), json!([{"optimizer": "sqp"}]))["result"].take();
    assert_eq!(result["runs"][0]["stop"]["reason"], "undefined");
    assert_says(&result["runs"][0]["stop"]["message"].to_string(), "found no feasible point");
}

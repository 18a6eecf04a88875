//! Typed rules that know layers, take Hessian-vector products, or stop.

use crate::support::{numbers, rows, with};
use crate::{assert_near, assert_says, number, refusal, report, walk};
use serde_json::{Value, json};
use talweg::Stepper;

const CONJUGATE_GRADIENTS: &str = "init old = 1
p = -g + dot(g, g)/old*p
old = dot(g, g)
x = x - dot(g, p)/dot(p, hvp(p))*p";

/// The value of `expression` where the gradient is the matrix [[1, 2], [−2, 4]] and the bias [3, −4].
fn value_of(expression: &str) -> Vec<f64> {
    let run = json!({"rule": format!("x = {expression} + 0*lr*layer_sum(g)"), "shapes": "2x2, 2", "lr": 0.25});
    numbers(&walk("x1 + 2x2 - 2x3 + 4x4 + 3x5 - 4x6", &[0.0; 6], 1, run)["path"][1])
}

#[test]
fn each_function_of_layers_has_its_value() {
    for (expression, expected) in [
        ("layer_norm(g)", [5.0; 6]),
        ("layer_maxabs(g - 1)", [3.0, 3.0, 3.0, 3.0, 5.0, 5.0]),
        ("layer_sum(g)", [5.0, 5.0, 5.0, 5.0, -1.0, -1.0]),
        ("layer_mean(g)", [1.25, 1.25, 1.25, 1.25, -0.5, -0.5]),
        ("row_mean(g)", [1.5, 1.5, 1.0, 1.0, -0.5, -0.5]),
        ("column_mean(g)", [-0.5, 3.0, -0.5, 3.0, 3.0, -4.0]),
        ("10*rows() + columns()", [22.0, 22.0, 22.0, 22.0, 12.0, 12.0]),
        ("hidden() + peak()", [1.25, 1.25, 1.25, 1.25, 0.25, 0.25]),
        ("norm(g)^2", [50.0; 6]),
    ] {
        assert_near(&value_of(expression), &expected, 1e-12);
    }
}

#[test]
fn shapes_are_read_as_people_write_them_and_must_fit() {
    let spec = |shapes: Value| json!({"formula": "x1^2 + x6^2", "steps": 1, "runs": [{"optimizer": "muon", "shapes": shapes}]});
    for shapes in [json!("2x2, 2"), json!(" 2 × 2; 2,"), json!("2*2,2"), json!([[2, 2], [2]])] {
        assert_eq!(report(spec(shapes))["spec"]["runs"][0]["shapes"], "2x2, 2");
    }
    assert_says(&refusal(spec(json!("2x2"))), "hold 4 numbers, but the point has 6");
    assert_says(&refusal(spec(json!("99999999999x99999999999x9"))), "but the point has 6");
    for shapes in [json!("0x6"), json!("two"), json!([6]), json!([[]]), json!([[-1, -6]])] {
        assert_says(&refusal(spec(shapes)), "Expected shapes such as");
    }
}

#[test]
fn the_new_functions_names_stay_free_for_numbers_and_state() {
    let run =
        json!({"rule": "stop = hidden*stop + g; rows = peak*stop; x = x - lr*rows*hvp", "lr": 0.1, "hidden": 0.5});
    let run = with(run, json!({"peak": 2, "hvp": 0.5}));
    assert_near(&numbers(&walk("x^2", &[1.0], 2, run)["path"]), &[1.0, 0.8, 0.54], 1e-12);
}

#[test]
fn a_hessian_product_is_exact_on_a_formula_and_costs_a_gradient() {
    let run = walk("x^3*y + exp(y)", &[2.0, 0.0], 1, json!({"rule": "x = hvp(x + lr)", "lr": 1}));
    // The Hessian is [[0, 12], [12, 1]], and the vector is (3, 1).
    assert_eq!(rows(&run["path"])[1], [12.0, 37.0]);
}

#[test]
fn conjugate_gradients_converge_in_as_many_steps_as_there_are_variables() {
    for (formula, start) in [("x^2 + y^2", vec![1.0, 2.0]), ("x^2 + 10y^2 + 3z^2 + xy", vec![1.0, 2.0, -1.0])] {
        let run = walk(formula, &start, 200, json!({"rule": CONJUGATE_GRADIENTS}));
        assert_eq!(run["stop"]["reason"], "converged", "{formula}");
        assert!(numbers(&run["loss"]).iter().take(start.len() + 1).any(|&loss| loss < 1e-25));
        assert!(numbers(&run["path"]).iter().all(|x| x.is_finite()));
    }
    // Far from a stationary point, a division by zero is still a failure.
    assert_eq!(walk("x + y", &[1.0, 2.0], 9, json!({"rule": CONJUGATE_GRADIENTS}))["stop"]["reason"], "diverged");
}

#[test]
fn a_rule_stops_alike_in_a_race_a_map_and_a_stepper() {
    let run = json!({"rule": "x = x - lr*g; stop if norm(x) < 0.1", "lr": 0.25});
    let race = walk("x^2", &[1.0], 50, run.clone());
    assert_eq!(numbers(&race["path"]), [1.0, 0.5, 0.25, 0.125, 0.0625]);
    assert_eq!((&race["stop"]["reason"], &race["stop"]["step"]), (&json!("converged"), &json!(4)));

    let [x, y] = [("start.x", [0.5, 1.0]), ("lr", [0.25, 0.3])]
        .map(|(param, range)| json!({"param": param, "range": range, "n": 2}));
    for backend in ["cpu", "gpu"] {
        let map = json!({"lab": "sweep", "formula": "x^2", "start": [1], "run": run, "x": x, "y": y, "outputs": ["end"], "backend": backend});
        assert!(numbers(&report(map)["result"]["end"][0]).iter().all(|&end| end == 0.0625), "{backend}");
    }

    let mut stepper = Stepper::new(&run, &[1.0], 50, 0).expect("a stepper");
    while !stepper.is_done() {
        stepper.tell(&[2.0 * stepper.ask()[0]], None).expect("a step");
    }
    assert_eq!((stepper.step(), stepper.x()), (4, &[0.0625][..]));
    assert_says(&stepper.tell(&[0.0], None).expect_err("a refusal").to_string(), "has stopped, after 4 steps");
}

fn train(runs: Value) -> Value {
    let spec = json!({"lab": "training", "data": "moons", "hidden": [6, 5], "steps": 30, "resolution": 0});
    report(with(spec, json!({"precision": "double", "activation": "tanh", "runs": runs})))["result"]["runs"].take()
}

#[test]
fn on_a_network_a_rule_sees_its_layers_and_can_stop() {
    let runs = train(json!([
        {"optimizer": "scion", "norm": "euclidean", "alpha": 1, "lr": 0.05},
        {"rule": "x = x - lr*g/norm(g)", "lr": 0.05},
        {"rule": "x = x - lr*g/layer_norm(g)", "lr": 0.05},
        {"rule": "x = x - lr*g; stop if t == 6"},
        {"rule": "x = x - dot(g, g)/abs(dot(g, hvp(g)))*g*lr", "lr": 0.3},
    ]));
    let losses = |index: usize| numbers(&runs[index]["train"]["loss"]);
    assert_ne!(losses(1), losses(2));
    assert_eq!((&runs[3]["stop"]["reason"], &runs[3]["stop"]["step"]), (&json!("converged"), &json!(7)));
    for index in [2, 4] {
        assert!(losses(index).last().is_some_and(|&last| last < number(&runs[index]["train"]["loss"][0]) * 0.7));
    }
}

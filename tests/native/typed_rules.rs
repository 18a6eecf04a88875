use crate::assert_near;
use crate::assert_says;
use crate::refusal;
use crate::report;
use crate::support::numbers;
use crate::walk;
use serde_json::{Value, json};
use talweg_core::optim::{Family, METHODS, Optimizer};

const HIMMELBLAU: &str = "(x^2 + y - 11)^2 + (x + y^2 - 7)^2";

fn assert_same_path(a: Value, b: Value) {
    let [a, b] = [a, b].map(|run| walk(HIMMELBLAU, &[-0.5, -0.9], 40, run));
    assert_near(&numbers(&a["path"]), &numbers(&b["path"]), 1e-12);
    assert_eq!(a["evaluations"], b["evaluations"]);
}

#[test]
fn a_typed_adam_is_the_built_in_one() {
    let rule =
        "k += 1; m = b1*m + (1-b1)*g; v = b2*v + (1-b2)*g**2\nx -= lr * m/(1-b1^k) / (sqrt(v/(1-b2^k)) + eps)  # Adam";
    assert_same_path(json!({"rule": rule, "lr": 0.1}), json!({"optimizer": "adam", "lr": 0.1}));
}

#[test]
fn the_equations_shown_for_every_rule_are_what_its_code_does() {
    let variations = [
        json!({}),
        json!({"weight_decay": 0.3}),
        json!({"momentum": 0.5}),
        json!({"alpha_hat": 2}),
        json!({"adaptive": true}),
        json!({"adaptive": true, "alpha_hat": 2}),
        json!({"norm": "sign", "alpha": 0.3, "radius": 2}),
        json!({"constrained": true, "radius": 2}),
        json!({"constrained": true, "short_step": true, "rho": 30}),
        json!({"constrained": true, "short_step": true, "norm": "sign", "rho": 30}),
    ];
    let mut compared = 0;
    for method in METHODS.iter().filter(|method| !method.family.is_search() && method.family != Family::Typed) {
        for mut run in variations.clone() {
            run["optimizer"] = json!(method.id);
            run["lr"] = json!(0.003);
            run["schedule"] = json!({"kind": "linear"});
            // The language has no eigenvectors.
            if let Ok(optimizer) = Optimizer::new(&run, 40)
                && !["soap", "shampoo"].contains(&method.id)
            {
                assert_same_path(optimizer.editable_copy().expect("a copy"), run);
                compared += 1;
            }
        }
    }
    assert!(compared >= 42);
}

#[test]
fn state_and_hyperparameters_are_inferred() {
    let spec = report(
        json!({"formula": "x^2", "start": [1], "steps": 2, "runs": [{"rule": "m = b*m + g; x = x - lr*c*m", "lr": 0.1, "c": 2}]}),
    );
    let run = &spec["spec"]["runs"][0];
    assert_eq!((&run["b"], &run["c"], run.get("m")), (&json!(0.9), &json!(2), None));
    assert_near(&numbers(&spec["result"]["runs"][0]["path"]), &[1.0, 0.6, 0.0], 1e-15);
}

#[test]
fn a_typed_schedule_gives_a_rate_or_a_multiplier() {
    for formula in [
        "lr*(1 - t/T)",
        "1 - t/T",
        "lr(T - t)/T",
        "1 - step/steps",
        "lambda t: 1 - t/T",
        "lr*(1 - t/T) if t > 0 else lr",
    ] {
        let run = json!({"lr": 0.4, "schedule": {"kind": "custom", "formula": formula}});
        assert_near(&numbers(&walk("x^2", &[1.0], 4, run)["lr"]), &[0.4, 0.3, 0.2, 0.1], 1e-15);
    }
    let run = walk("x^2", &[1.0], 4, json!({"schedule": {"kind": "custom", "formula": "lr/sqrt(t)"}}));
    assert_says(run["stop"]["message"].as_str().expect("text"), "not a finite number at t = 0");
}

#[test]
fn a_rule_has_conditionals_and_may_name_a_variable_root() {
    assert_same_path(
        json!({"rule": "root = sqrt(dot(g, g)); log_r = root(8, 3)/2; x -= lr*log_r*(g/root if root > 1 else g)"}),
        json!({"rule": "x -= lr*g/max(norm(g), 1)"}),
    );
    let schedule = json!({"kind": "custom", "formula": "lambda epoch: 0.9**epoch"});
    assert_says(&refusal(json!({"runs": [{"schedule": schedule}]})), "called t");
}

#[test]
fn bad_rules_are_explained() {
    for (rule, advice) in [
        ("m = g", "never moves"),
        ("x = x - lr g", "write *"),
        ("x - lr*g", "Expected “=”"),
        ("t = 1; x = x", "fixed meaning"),
        ("init m = g; x = x - m", "An init line"),
        ("x = x - schedule*g", "taken"),
        ("x = x - lr(g)", "lr*("),
        ("x = x - lr*grad", "called g"),
    ] {
        assert_says(&refusal(json!({"runs": [{"rule": rule}]})), advice);
    }
}

#[test]
fn a_rule_knows_the_budget_and_is_warned_of_likely_slips() {
    assert_same_path(
        json!({"rule": "x -= lr*(1 - t/T)*g", "lr": 0.005}),
        json!({"lr": 0.005, "schedule": {"kind": "linear"}}),
    );
    let warnings = report(json!({"runs": [{"rule": "x = x - eta*g"}]}))["warnings"].to_string();
    assert_says(&warnings, "“eta” has no value");
    assert_says(&warnings, "never uses lr");
}

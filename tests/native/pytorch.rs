//! What the exported Python says. `make test-pytorch` runs it.

use crate::cli::talweg;
use crate::{assert_says, report};
use serde_json::{Value, json};
use talweg::labs::prepare;
use talweg_pytorch::{Code, optimizers, script};

fn resolved(spec: Value) -> Value {
    prepare(&spec).expect("a spec").spec
}

fn exported(spec: Value) -> Code {
    script(&resolved(spec)).expect("a script")
}

#[test]
fn only_searches_are_left_out() {
    for method in talweg_perceptron::methods() {
        let runs = json!([{"optimizer": method.id}, {}]);
        for spec in [json!({"runs": runs}), json!({"lab": "training", "data": "moons", "hidden": [2], "runs": runs})] {
            let code = exported(spec);
            assert_eq!(code.omissions.len(), usize::from(method.family.is_search()), "{}", method.id);
            code.omissions.iter().for_each(|sentence| assert_says(&code.text, sentence));
        }
    }
}

#[test]
fn a_typed_rule_becomes_a_class_that_reads_like_it() {
    let run =
        json!({"rule": "m = b*m + (1 - b)*g; x = x - lr*sign(m)", "label": "Signum", "schedule": {"kind": "wsd"}});
    let spec = resolved(json!({"lab": "compare", "runs": [{"optimizer": "lion"}, run]}));
    let code = optimizers(&spec, Some("runs.1")).expect("a module").text;
    for expected in ["class Signum(TensorwiseOptimizer)", "b * m + (1 - b) * g", "torch.sign(m)", "class Wsd("] {
        assert_says(&code, expected);
    }
    assert!(!code.contains("Lion"));
    assert_says(&optimizers(&spec, Some("runs.2")).err().expect("a refusal").to_string(), "no run at “runs.2”");
}

#[test]
fn formulas_keep_their_functions() {
    for (formula, expected) in [
        ("erf(x) + erfc y", "torch.erf(x[0]) + torch.erfc(x[1])"),
        ("cot x", "1 / torch.tan(x[0])"),
        ("f(e) = e pi", "x[0] * math.pi"),
    ] {
        assert_says(&exported(json!({"formula": formula})).text, expected);
    }
}

#[test]
fn the_command_exports_tuned_rates_and_names_the_labs_that_have_no_runs() {
    let spec = json!({"lab": "training", "data": "moons", "hidden": [3], "steps": 9, "tune": true, "runs": [{}]});
    let lr = report(spec.clone())["result"]["runs"][0]["tuning"]["lr"].take();
    assert_says(&String::from_utf8_lossy(&talweg(&["python", "-"], &spec.to_string()).stdout), &format!("lr={lr}"));

    let refused = talweg(&["python", "-"], r#"{"lab": "covering"}"#);
    assert_eq!(refused.status.code(), Some(2));
    assert_says(&String::from_utf8_lossy(&refused.stderr), "no list of optimizers");
}

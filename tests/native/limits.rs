//! The limits of docs/limits.md.

use crate::assert_says;
use serde_json::{Value, json};
use talweg_core::spec::{from_bytes, link};

fn table(rows: usize, columns: usize) -> String {
    let line = |cell: &dyn Fn(usize) -> String| Vec::from_iter((0..columns).map(cell)).join(",") + "\n";
    let numbers = (0..rows).map(|row| line(&|column| format!("{}.5", (row * 7 + column * column) % 101)));
    line(&|column| format!("c{column}")) + &numbers.collect::<String>()
}

fn polygon(corners: usize) -> Value {
    let angles = (0..corners).map(|corner| corner as f64 * std::f64::consts::TAU / corners as f64);
    angles.map(|angle| json!([angle.cos(), angle.sin()])).collect()
}

#[test]
fn what_is_past_a_limit_is_refused_by_that_limit_before_it_runs() {
    let documented = include_str!("../../docs/limits.md").replace(',', "");
    let run = |rule: String| json!({"runs": [{"optimizer": "custom", "rule": rule}]});
    for (spec, limit) in [
        (json!({"formula": "x+".repeat(10_000) + "x"}), "20000"),
        (json!({"formula": "(".repeat(101) + "x" + &")".repeat(101)}), "100"),
        (json!({"formula": "x101"}), "100"),
        (run("x = x - g\n".repeat(101)), "100"),
        (json!({"steps": 50_001}), "50000"),
        (json!({"runs": vec![json!({}); 17]}), "16"),
        (json!({"lab": "sweep", "resolution": 1025}), "1024"),
        (json!({"lab": "covering", "n": 501}), "500"),
        (json!({"lab": "covering", "shape": polygon(20_001)}), "20000"),
        (json!({"lab": "bayes", "formula": "x21"}), "20"),
        (json!({"lab": "bayes", "evaluations": 501}), "500"),
        (json!({"lab": "bayes", "data": table(2001, 2)}), "2000"),
        (json!({"lab": "bayes", "data": table(9, 2), "batch": 101}), "100"),
        (json!({"lab": "mobo-osd", "objectives": vec!["x"; 7]}), "6"),
        (json!({"lab": "training", "data": table(20_001, 2)}), "20000"),
        (json!({"lab": "training", "data": table(9, 201)}), "200"),
        (json!({"lab": "training", "data": "1,2\n".repeat(2_100_000)}), "8 MB"),
        (json!({"lab": "training", "hidden": [129]}), "128"),
        (json!({"lab": "training", "hidden": vec![4; 7]}), "6"),
        (json!({"lab": "redit", "seeds": 201}), "200"),
        (json!({"lab": "tyr-pruner", "data": "a\n".repeat(250_001)}), "500000"),
        (json!({"lab": "learning-to-watermark", "text": "a".repeat(20_001)}), "20000"),
        (json!({"lab": "learning-to-watermark", "prompt": "a".repeat(1001)}), "1000"),
    ] {
        assert_says(&crate::refusal(spec).replace(',', ""), limit);
        assert_says(&documented, limit);
    }
    assert_says(&from_bytes(&vec![b' '; (24 << 20) + 1]).expect_err("too large").to_string(), "24 MB");
    assert_says(&link::decode(&"v".repeat((32 << 20) + 1)).expect_err("too long").to_string(), "32 MB");
    assert_says(&from_bytes("[".repeat(100_000).as_bytes()).expect_err("too deep").to_string(), "recursion limit");
}

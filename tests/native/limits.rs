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
        (json!({"lab": "sweep", "formula": "x13", "resolution": 1024}), "16777216"),
        (json!({"lab": "covering", "n": 501}), "500"),
        (json!({"lab": "covering", "shape": polygon(1_000_001)}), "1000000"),
        (json!({"lab": "covering", "walls": [polygon(3002)]}), "3000"),
        (json!({"lab": "covering", "candidates": polygon(10_001)}), "10000"),
        (json!({"lab": "bayes", "formula": "x21"}), "20"),
        (json!({"lab": "bayes", "evaluations": 501}), "500"),
        (
            json!({"lab": "bayes", "data": "x,y\n".to_string() + &String::from_iter((0..2001).map(|x| format!("{x}.5,1\n")))}),
            "2000",
        ),
        (json!({"lab": "bayes", "data": table(20_001, 2)}), "20000"),
        (json!({"lab": "bayes", "preset": "table", "levels": {"minutes": Vec::from_iter(0..1001)}}), "1000"),
        (
            json!({"lab": "bayes", "preset": "table", "levels": {"minutes": Vec::from_iter((0..501).map(|name| name.to_string()))}}),
            "500",
        ),
        (json!({"lab": "bayes", "preset": "table", "constraints": vec!["minutes > 0"; 101]}), "100"),
        (json!({"lab": "bayes", "preset": "table", "predict": vec![[60, 60, 1]; 10_001]}), "10000"),
        (json!({"lab": "bayes", "data": table(9, 2), "batch": 101}), "100"),
        (json!({"lab": "mobo-osd", "objectives": vec!["x"; 7]}), "6"),
        (json!({"lab": "training", "data": table(100_001, 2)}), "100000"),
        (json!({"lab": "training", "data": table(101_000, 2)}), "100000"),
        (json!({"lab": "training", "data": table(25_001, 200)}), "5000000"),
        (json!({"lab": "sdpgo", "data": table(20_001, 2)}), "20000"),
        (json!({"lab": "training", "data": table(9, 201)}), "200"),
        (json!({"lab": "training", "data": "1,2\n".repeat(8 << 20) + "1"}), "32 MB"),
        (json!({"lab": "training", "hidden": [513]}), "512"),
        (json!({"lab": "training", "hidden": [512, 512, 512]}), "400000"),
        (json!({"lab": "training", "hidden": [512, 512], "measure": "sharpness"}), "100000"),
        (json!({"lab": "training-map", "hidden": [512, 512, 512]}), "400000"),
        (json!({"lab": "training-map", "resolution": 1025}), "1024"),
        (json!({"lab": "training", "hidden": vec![4; 7]}), "6"),
        (json!({"lab": "redit", "seeds": 201}), "200"),
        (json!({"lab": "tyr-pruner", "data": "a\n".repeat(250_001)}), "500000"),
        (json!({"lab": "learning-to-watermark", "text": "a".repeat(20_001)}), "20000"),
        (json!({"lab": "learning-to-watermark", "prompt": "a".repeat(1001)}), "1000"),
    ] {
        assert_says(&crate::refusal(spec).replace(',', ""), limit);
        assert_says(&documented, limit);
    }
    assert_says(&from_bytes(&vec![b' '; (72 << 20) + 1]).expect_err("too large").to_string(), "72 MB");
    assert_says(&link::decode(&"v".repeat((96 << 20) + 1)).expect_err("too long").to_string(), "96 MB");
    assert_says(&from_bytes("[".repeat(100_000).as_bytes()).expect_err("too deep").to_string(), "recursion limit");
}

#[test]
fn a_table_at_its_limit_is_taken_whole() {
    let titled = format!("Results of 3 March\n\n{}\n\n", table(100_000, 3));
    let spec =
        json!({"lab": "training", "preset": "quick", "backend": "cpu", "data": titled, "steps": 2, "resolution": 3});
    let report = talweg::run(&spec).expect("a report");
    assert_eq!(report.result["rows"], json!({"train": 80_000, "test": 20_000}));
    assert_says(&report.figure("slice").expect("a slice").caption, "a random 16,000 training rows");

    let refusal = crate::refusal(json!({"lab": "training", "data": table(100_001, 2)}));
    assert_says(&refusal, "at most 100,000 rows below its header, but this one has 100,001");
    let classes = "a,b\n".to_string() + &"0.5,yes\n1.5,no\n".repeat(10_000);
    talweg::labs::prepare(&json!({"lab": "sdpgo", "data": classes})).expect("a spec");
}

#[test]
fn too_many_features_are_refused_only_if_the_spec_names_their_columns() {
    for (rows, columns, features, limit) in [(200, 9, 400, "at most 400 features"), (50_001, 8, 350, "20,000,000")] {
        let names = Vec::from_iter((0..columns).map(|column| format!("c{column}")));
        let line = |row: usize| format!("{}{}.5\n", format!("k{},", row % 50).repeat(columns), row % 7);
        let data = format!("{},y\n{}", names.join(","), String::from_iter((0..rows).map(line)));

        let prepared = talweg::labs::prepare(&json!({"lab": "training", "data": data})).expect("a spec");
        assert_eq!(50 * crate::items(&prepared.spec["inputs"]).len(), features);
        assert_says(&prepared.warnings.concat(), &format!("not used: c{} (too many features in all)", columns - 1));
        assert_says(&crate::refusal(json!({"lab": "training", "data": data, "inputs": names})), limit);
    }
}

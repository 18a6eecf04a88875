use crate::assert_says;
use serde_json::{Value, json};
use std::io::Write;
use std::process::{Command, Output, Stdio};

fn talweg(arguments: &[&str], input: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_talweg"));
    let mut child = command
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("the program");
    child.stdin.take().expect("a pipe").write_all(input.as_bytes()).expect("input");
    child.wait_with_output().expect("output")
}

fn printed(arguments: &[&str], input: &str) -> Value {
    let output = talweg(arguments, input);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).expect("JSON")
}

#[test]
fn eval_prints_value_derivatives_and_reading() {
    let expected = json!({"value": 86.0, "gradient": [4.0, 60.0], "hessian": [[-2.0, 0.0], [0.0, 20.0]], "read_as": "-x^2 + a*y^2"});
    assert_eq!(printed(&["eval", "-x^2+ay^2", "--at", "-2,3", "--constants", "a=10"], ""), expected);
    let undefined = printed(&["eval", "log(x)", "--at", "-1"], "");
    assert!(undefined["value"].is_null() && undefined["reason"].is_string());
}

#[test]
fn every_listed_lab_runs_with_its_defaults() {
    let labs = printed(&["labs"], "");
    assert_eq!(labs.as_array().map(Vec::len), Some(talweg::labs::LABS.len()));
    for lab in labs.as_array().expect("labs") {
        assert!(
            lab["parameters"].as_array().expect("parameters").iter().any(|parameter| parameter["name"] == "formula")
        );
        let report = printed(&["run", "-"], &json!({"lab": lab["id"]}).to_string());
        assert_eq!(report["spec"]["lab"], lab["id"]);
        assert!(["result", "figures", "claims", "warnings", "backend"].iter().all(|key| !report[key].is_null()));
    }
}

#[test]
fn run_takes_a_link_and_writes_figures_and_tables() {
    let folder = tempfile::tempdir().expect("a folder");
    let link = format!(
        "http://localhost/#{}",
        talweg::spec::link::encode(&json!({"lab": "sweep", "preset": "quick", "backend": "gpu"}))
    );
    assert_eq!(printed(&["run", &link, "--out", &folder.path().to_string_lossy()], "")["backend"], "gpu");
    let read = |name| std::fs::read_to_string(folder.path().join(name)).expect(name);
    assert_says(&read("map.svg"), "data:image/png;base64,iVBOR");
    assert_eq!(read("map.csv").lines().count(), 1 + 32 * 32);
}

#[test]
fn bad_input_exits_with_2_and_says_why() {
    for (arguments, input, expected) in [
        (&["eval", "x +* y", "--at", "1,2"][..], "", "x +* y\n       ^"),
        (&["eval", "x + y", "--at", "1"], "", "each of x, y"),
        (&["eval", "x", "--at", "nan"], "", "finite number"),
        (&["run", "-"], "{\"lab\": ", "not valid JSON"),
        (&["run", "-"], "{\"formla\": \"x\"}", "“formula”"),
        (&["run", "no-such-file.json"], "", "Cannot read no-such-file.json"),
    ] {
        let output = talweg(arguments, input);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{arguments:?}");
        assert_says(&String::from_utf8_lossy(&output.stderr), expected);
    }
}

use crate::assert_says;
use serde_json::{Value, json};
use std::io::Write;
use std::process::{Command, Output, Stdio};

pub fn talweg(arguments: &[&str], input: &str) -> Output {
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

pub fn printed(arguments: &[&str], input: &str) -> Value {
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
fn every_listed_lab_runs_its_quick_preset() {
    let labs = printed(&["labs"], "");
    assert_eq!(labs.as_array().map(Vec::len), Some(talweg::labs::CATALOGUE.labs().count()));
    for lab in labs.as_array().expect("labs") {
        assert!(
            lab["parameters"].as_array().expect("parameters").iter().any(|parameter| parameter["name"] == "preset")
        );
        let report = printed(&["run", "-"], &json!({"lab": lab["id"], "preset": "quick"}).to_string());
        assert_eq!(report["spec"]["lab"], lab["id"]);
        assert!(["result", "figures", "claims", "warnings", "backend"].iter().all(|key| !report[key].is_null()));
        let claims = report["claims"].as_array().expect("claims");
        assert_eq!(claims.is_empty(), report["fidelity"].is_null());
        assert!(claims.iter().all(|claim| claim["seeds"] == 1));
        // The trade-off's other claims are exact counts, which need no seeds.
        let random = if lab["id"] == "hessian-tradeoff" { 1 } else { claims.len() };
        assert!(claims[..random].iter().all(|claim| claim["verdict"] == "inconclusive"));
    }
}

#[test]
fn pictures_take_a_size_and_a_font_size() {
    let folder = tempfile::tempdir().expect("a folder");
    let out = folder.path().to_string_lossy();
    for (font_size, layout_width) in [("11", 1280), ("22", 640)] {
        printed(&["run", "-", "--out", &out, "--size", "1280x720", "--font-size", font_size], r#"{"preset": "quick"}"#);
        let svg = std::fs::read_to_string(folder.path().join("convergence.svg")).expect("a figure");
        assert_eq!(roxmltree::Document::parse(&svg).expect("SVG").root_element().attribute("height"), Some("720"));
        let png = resvg::tiny_skia::Pixmap::load_png(folder.path().join("convergence.png")).expect("a PNG");
        assert_eq!([png.width(), png.height()], [1280, 720]);
        assert_says(&svg, &format!("viewBox=\"0 0 {layout_width} "));
        // The lowest rows hold only the axis's label.
        assert!(png.pixels()[1280 * 685..].iter().filter(|pixel| pixel.red() < 200).count() > 30);
    }
    let refused = talweg(&["run", "-", "--out", &out, "--size", "400x300", "--font-size", "40"], "{}");
    assert_says(&String::from_utf8_lossy(&refused.stderr), "the font size is at most 13");
}

#[test]
fn data_is_a_table_or_a_shape_and_every_figure_becomes_a_file() {
    let folder = tempfile::tempdir().expect("a folder");
    let path = |name: &str| folder.path().join(name).to_string_lossy().into_owned();
    std::fs::write(path("runs.csv"), b"T \xb0C;<y>\r\n1,5;3\r\n2;1\r\n2,5;0,5\r\n4;2\r\n5;6\r\n").expect("a file");
    std::fs::write(path("plan.txt"), "x\ty\n0\t0\n4\t0\n4\t3\n0\t3").expect("a file");
    let report =
        printed(&["run", "-", "--data", &path("runs.csv"), "--out", &path("out")], r#"{"lab": "bayes", "batch": 2}"#);
    assert_eq!(report["result"]["best"], json!({"x": [2.5], "value": 0.5}));
    let next = std::fs::read_to_string(path("out/suggestions.csv")).expect("the batch");
    assert!(next.starts_with("\u{feff}T °C,predicted <y>,") && next.lines().count() == 3, "{next}");

    let spec = r#"{"lab": "covering", "centres": [[2, 1.5]], "steps": 0}"#;
    assert_eq!(
        printed(&["run", "-", "--data", &path("plan.txt"), "--out", &path("out")], spec)["result"]["radius"],
        2.5
    );
    assert_eq!(
        std::fs::read_to_string(path("out/centres.csv")).expect("the centres"),
        "x,y,radius\n2.000000,1.500000,2.500002\n"
    );
    for name in ["out/cover.svg", "out/posterior.svg"] {
        roxmltree::Document::parse(&std::fs::read_to_string(path(name)).expect("a figure")).expect("well-formed SVG");
    }
}

#[test]
fn run_takes_a_link_and_writes_figures_and_tables() {
    let folder = tempfile::tempdir().expect("a folder");
    let link = format!(
        "http://localhost/#{}",
        talweg_core::spec::link::encode(&json!({"lab": "sweep", "preset": "quick", "backend": "gpu"}))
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

fn refused(arguments: &[&str], input: &str) -> String {
    let output = talweg(arguments, input);
    assert_eq!(output.status.code(), Some(2), "{arguments:?}");
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn no_input_is_overwritten_under_any_name() {
    const TABLE: &str = "x,y\n1,2\n2,1\n3,4\n";
    let folder = tempfile::tempdir().expect("a folder");
    let path = |name: &str| folder.path().join(name).to_string_lossy().into_owned();
    std::fs::create_dir(path("next")).expect("a folder");
    std::fs::write(path("next/suggestions.csv"), TABLE).expect("a file");
    std::fs::hard_link(path("next/suggestions.csv"), path("linked.csv")).expect("a link");
    let bayes = r#"{"lab": "bayes"}"#;
    for data in ["next/suggestions.csv", "next/../next/suggestions.csv", "linked.csv"] {
        assert_says(&refused(&["run", "-", "--data", &path(data), "--out", &path("next")], bayes), "is an input");
    }
    assert_eq!(std::fs::read_to_string(path("next/suggestions.csv")).expect("the table"), TABLE);
    assert_eq!(std::fs::read_dir(path("next")).expect("the folder").count(), 1);

    std::fs::write(path("next/mine.csv"), TABLE).expect("a file");
    printed(&["run", "-", "--data", &path("next/mine.csv"), "--out", &path("next")], bayes);
}

#[test]
fn a_workbook_gives_what_its_sheet_gives_as_text() {
    const WORKBOOK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/files/runs.xlsx");
    let text = "heat °C,dose,grip\n20,0.5,1\n40,2,4.5\n60,0.125,3\n80,8,2\n50,1.234,5\n";
    let mut spec =
        json!({"lab": "bayes", "inputs": ["heat °C", "dose"], "outcomes": ["grip"], "bounds": [[0, 99], [0, 9]]});

    let output = talweg(&["run", "-", "--data", WORKBOOK], &spec.to_string());
    let warnings = String::from_utf8_lossy(&output.stderr);
    assert_says(&warnings, "Of the sheets “Read me”, “Runs”, the largest is read: “Runs”");
    assert_says(&warnings, "Row 10, column “grip”: “#DIV/0!” is not a number");
    let report: Value = serde_json::from_slice(&output.stdout).expect("JSON");
    assert_says(report["spec"]["data"].as_str().expect("text"), "2026-03-07,30,1e-7,");
    assert_says(&refused(&["run", "-", "--data", WORKBOOK, "--sheet", "hidden"], &spec.to_string()), "no such sheet");
    spec["data"] = text.into();
    assert_eq!(report["result"]["suggestions"], printed(&["run", "-"], &spec.to_string())["result"]["suggestions"]);

    let bytes = std::fs::read(WORKBOOK).expect("the workbook");
    let error = talweg_workbook::sheets(&bytes[..bytes.len() / 2]).err().expect("a refusal");
    assert_says(&error.to_string(), "no workbook that can be read");
}

/// `script` gives the command a terminal.
#[cfg(target_os = "linux")]
#[test]
fn progress_shows_on_a_terminal_and_not_in_a_pipe() {
    let spec = json!({"lab": "sweep", "backend": "cpu", "resolution": 128, "pictures": false});
    let link = talweg_core::spec::link::encode(&spec);
    let command = format!("stty cols 100; '{}' run {link} > /dev/null", env!("CARGO_BIN_EXE_talweg"));
    let mut script = Command::new("script");
    let output = script.env("TERM", "xterm").args(["-qec", &command, "/dev/null"]).output().expect("script");
    assert_says(&String::from_utf8_lossy(&output.stdout), "% ");
    assert!(talweg(&["run", &link], "").stderr.is_empty());
}

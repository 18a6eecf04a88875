//! `talweg mark` and `talweg detect`, and the saved selector.

use crate::cli::{printed, talweg};
use crate::transformers::tiny_folder;
use crate::{assert_near, assert_says, number};
use serde_json::{Value, json};

fn saved_selector(spec: &Value) -> String {
    let report = talweg::run(spec).expect("a report");
    String::from_utf8(report.files[0].1.clone()).expect("text")
}

#[test]
fn a_saved_selector_writes_and_detects_what_the_trained_one_does() {
    let mut spec = json!({"lab": "learning-to-watermark", "preset": "quick", "prompts": 0, "steps": 40, "gamma": 0.3});
    let trained = talweg::run(&spec).expect("a report").to_json()["result"].take();
    let selector = saved_selector(&spec);
    assert!(!selector.contains("15485863"));

    spec = json!({"lab": "learning-to-watermark", "preset": "quick", "prompts": 0, "selector": selector});
    let saved = talweg::run(&spec).expect("a report").to_json()["result"].take();
    assert!(number(&saved["paragraph"]["selected"]) < 55.0);
    assert_eq!([&saved["paragraph"], &saved["detector"]], [&trained["paragraph"], &trained["detector"]]);
    assert_eq!((&saved["training"]["alpha"], saved_selector(&spec)), (&json!([]), selector));
}

#[test]
fn a_selector_that_does_not_fit_is_refused_with_its_fault() {
    let spec = json!({"lab": "learning-to-watermark", "preset": "quick", "prompts": 0, "steps": 1});
    let selector: Value = serde_json::from_str(&saved_selector(&spec)).expect("JSON");
    let refusal = |text: String| {
        let mut spec = spec.clone();
        spec["selector"] = text.into();
        talweg::run(&spec).expect_err("a refusal").to_string()
    };
    for (pointer, value, expected) in [
        ("/format", json!("other"), "no saved selector"),
        ("/version", json!(2), "a later Talweg"),
        ("/vocabulary", json!(9), "trained for “moby-dick”, with 9 tokens"),
        ("/gamma", json!(1), "out of range"),
        ("/layers", json!([]), "do not fit together"),
        ("/layers/2/0", json!([1]), "do not fit together"),
        ("/layers/0/0/0", json!(1e20), "out of range"),
        ("/layers/0/0/0", json!("one"), "damaged"),
    ] {
        let mut spoilt = selector.clone();
        *spoilt.pointer_mut(pointer).expect("a value") = value;
        assert_says(&refusal(spoilt.to_string()), expected);
    }
    assert_says(&refusal(selector.to_string()[..999].into()), "cut off");
}

#[test]
fn one_command_marks_and_the_other_detects_with_the_key_alone() {
    let llama = tiny_folder("llama");
    for checkpoint in ["moby-dick", llama.to_str().expect("a name")] {
        let folder = tempfile::tempdir().expect("a folder");
        let file = folder.path().join("selector.json");
        let selector = ["--selector", file.to_str().expect("a name")];
        let mark = |more: &[&str]| {
            talweg(&[&["mark", "The sea", "--key", "7", "--delta", "5"][..], &selector, more].concat(), "")
        };
        assert_says(&String::from_utf8_lossy(&mark(&[]).stderr), "Name a model with --checkpoint");

        let first = mark(&["--checkpoint", checkpoint]);
        let again = mark(&[]);
        assert_says(&String::from_utf8_lossy(&first.stderr), "Training a selector");
        assert!(!String::from_utf8_lossy(&again.stderr).contains("Training") && again.stdout == first.stdout);
        let text = String::from_utf8(first.stdout).expect("text");
        assert!(text.starts_with("The sea") && !text.contains("<|im_end|>"));
        // A model with random weights writes bytes that are no text.
        if checkpoint != "moby-dick" {
            let moved = std::fs::read_to_string(&file).expect("a selector").replace(checkpoint, "elsewhere");
            std::fs::write(&file, moved).expect("a selector");
            assert_says(&String::from_utf8_lossy(&mark(&[]).stderr), "Name that model with --checkpoint");
            continue;
        }

        let detect = |text: &str, more: &[&str]| printed(&[&["detect", "-"][..], &selector, more].concat(), text);
        let with_prompt = detect(&text, &["--key", "7", "--prompt", "The sea"]);
        assert_says(&String::from_utf8_lossy(&first.stderr), &format!("z = {:.1}", number(&with_prompt["z"])));
        let [unix, windows, mac] =
            ["\n", "\r\n", "\r"].map(|ending| detect(&format!("Title\n{text}").replace('\n', ending), &["--key", "7"]));
        assert!(unix["flagged"] == true && windows == unix && mac == unix);
        assert_near(&[number(&detect(&text, &["--key", "8"])["z"])], &[0.0], 3.0);
        assert_eq!(detect("Nobody marked this sentence, which is about the sea.", &["--key", "7"])["flagged"], false);
        let only_prompt =
            talweg(&[&["detect", "-", "--key", "7", "--prompt", "The sea"][..], &selector].concat(), "The sea\n");
        assert_says(&String::from_utf8_lossy(&only_prompt.stderr), "nothing but the prompt");
    }
}

//! `make test-pretrained`: the command on downloaded models, held to `transformers`.

#[path = "../support/transformers.rs"]
mod transformers;

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;
use talweg_language::checkpoint::SHIPPED;
use transformers::{Reference, TINY, open, tiny_folder};

const MODELS: [&str; 2] = ["distilbert/distilgpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"];
const LOGIT_TOLERANCE: f32 = 1e-3;

fn cache() -> PathBuf {
    std::env::var("TALWEG_CACHE").expect("the cache that make test-pretrained names").into()
}

fn stdout(command: &mut Command) -> String {
    let output = command.output().expect("a program");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).expect("text")
}

/// Runs the command in a `folder`.
fn talweg(folder: &Path, arguments: &[&str]) -> String {
    stdout(Command::new(env!("CARGO_BIN_EXE_talweg")).current_dir(folder).args(arguments))
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).expect("JSON")
}

fn number(value: &Value) -> f64 {
    value.as_f64().expect("a number")
}

fn reference(model: &Path, text: Option<&Path>) -> Reference {
    let folder = tempfile::tempdir().expect("a folder");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/pretrained/reference.py");
    stdout(Command::new(cache().join("peers/bin/python")).arg(script).arg(model).arg(folder.path()).args(text));
    Reference::read(folder.path())
}

/// A folder with two stretches of Moby-Dick, `calibration.txt` and `validation.txt`.
fn folder_with_texts(validation_windows: usize) -> tempfile::TempDir {
    let folder = tempfile::tempdir().expect("a folder");
    let shipped = open(&Path::new(env!("CARGO_MANIFEST_DIR")).join("data").join(SHIPPED));
    let sample = shipped.sample.expect("a sample");
    for (name, windows) in
        [("calibration", &sample.training[..]), ("validation", &sample.validation[..validation_windows])]
    {
        let text = shipped.tokenizer.decode(&windows.concat()) + "\n";
        std::fs::write(folder.path().join(name).with_extension("txt"), text).expect("a file");
    }
    folder
}

#[test]
fn tokens_and_logits_are_those_of_transformers() {
    for name in MODELS {
        println!("{name}: {}", talweg(&cache(), &["bench", "--checkpoint", name]).trim());
        let folder = cache().join("models").join(name);
        let error = reference(&folder, None).error_of(&open(&folder));
        println!("{name}: logits within {error:e}");
        assert!(error < LOGIT_TOLERANCE, "{name}");
    }
}

/// The search is brief. With much less calibration the refit is so ill-conditioned that the two attentions of
/// `transformers` disagree by more than the tolerance.
fn check_pruning(model: &str, validation_windows: usize) {
    let folder = folder_with_texts(validation_windows);
    let folder = folder.path();
    let texts = ["--text", "calibration.txt", "--validate", "validation.txt"];
    let budget = ["--calibration-tokens", "4096", "--iterations", "1", "--generations", "1"];
    let summary = json(&talweg(folder, &[&["prune", model, "--out", "pruned"][..], &texts, &budget].concat()));

    let out = folder.join("pruned");
    let expected = reference(&out, Some(&folder.join("validation.txt")));
    let errors = [out.join("compact"), out].map(|form| expected.error_of(&open(&form)));
    let ratio = number(&summary["perplexity"][1]["validation"]) / number(&expected.json["perplexity"]);
    println!("{model}, pruned: logits within {errors:?}, and {ratio} times the perplexity");
    assert!(errors.iter().all(|&error| error < LOGIT_TOLERANCE) && (ratio - 1.0).abs() < 1e-4, "{model}");
    assert!(number(&summary["models"]["compact"]["bytes"]) < number(&summary["models"]["dense"]["bytes"]));
}

#[test]
fn a_pruned_model_of_each_kind_loads_in_transformers() {
    for name in TINY {
        check_pruning(tiny_folder(name).to_str().expect("a name"), 3);
    }
}

#[test]
fn the_pruned_pretrained_models_load_in_transformers() {
    for name in MODELS {
        check_pruning(name, 10);
    }
}

#[test]
fn a_llama_that_talweg_trains_loads_in_transformers() {
    let folder = folder_with_texts(1);
    let sizes = ["--family", "llama", "--key-value-heads", "2", "--steps", "20"];
    talweg(folder.path(), &[&["train", "calibration.txt", "--out", "model"][..], &sizes].concat());
    let model = folder.path().join("model");
    assert!(reference(&model, None).error_of(&open(&model)) < LOGIT_TOLERANCE);
}

#[test]
fn the_watermark_is_selective_and_only_its_key_finds_it() {
    const PROMPT: &str = "The history of lighthouses begins";
    for name in MODELS {
        let folder = folder_with_texts(10);
        let run = |arguments: &[&str]| talweg(folder.path(), &[arguments, &["--selector", "selector.json"]].concat());
        let text = run(&["mark", PROMPT, "--checkpoint", name, "--key", "7", "--tokens", "200"]);
        std::fs::write(folder.path().join("marked.txt"), &text).expect("a file");

        let found = json(&run(&["detect", "marked.txt", "--key", "7", "--prompt", PROMPT]));
        println!("{name}: z = {}: {text}", found["z"]);
        assert_eq!(found["flagged"], true, "{name}");

        // The share in one text follows its entropy, so this is the mean of many.
        let selector = std::fs::read_to_string(folder.path().join("selector.json")).expect("a selector");
        let spec = serde_json::json!({
            "lab": "learning-to-watermark", "checkpoint": name, "selector": selector, "prompts": 16, "passages": 1,
            "baselines": [], "deltas": [],
        });
        std::fs::write(folder.path().join("spec.json"), spec.to_string()).expect("a file");
        let share = number(&json(&talweg(folder.path(), &["run", "spec.json"]))["result"]["methods"][0]["marked"][0]);
        println!("{name}: {share:.2} of the tokens are marked");
        assert!((0.5..0.8).contains(&share), "{name}");
        for (file, key, is_marked) in
            [("marked.txt", "7", true), ("marked.txt", "8", false), ("validation.txt", "7", false)]
        {
            assert_eq!(json(&run(&["detect", file, "--key", key]))["flagged"], is_marked, "{name}, {file}, {key}");
        }
    }
}

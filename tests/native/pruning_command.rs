//! `talweg prune` on tiny models. `make test-pretrained` loads what it saves in `transformers`.

use crate::cli::{printed, talweg};
use crate::language::shipped;
use crate::transformers::{largest_difference, open, tiny_folder};
use crate::{assert_near, assert_says, items, number};
use serde_json::{Value, json};
use std::path::Path;
use talweg_core::executor::OnCpu;

fn name(path: &Path) -> &str {
    path.to_str().expect("a name")
}

/// A folder with `own.txt`, which is from Moby-Dick, and `other.txt`, which is not.
fn folder_with_texts() -> tempfile::TempDir {
    let folder = tempfile::tempdir().expect("a folder");
    let shipped = shipped();
    let own = shipped.tokenizer.decode(&shipped.sample.expect("a sample").training[..12].concat());
    std::fs::write(folder.path().join("own.txt"), own).expect("a file");
    std::fs::write(folder.path().join("other.txt"), "0 1 2 3 4 5 6 7 8 9\r\n".repeat(12)).expect("a file");
    folder
}

fn prune(folder: &Path, more: &[&str]) -> std::process::Output {
    let [model, out, own, other] =
        [tiny_folder("mistral"), folder.join("out"), folder.join("own.txt"), folder.join("other.txt")];
    let files = ["prune", name(&model), "--out", name(&out), "--text", name(&own), "--validate", name(&other)];
    talweg(&[&files[..], &["--iterations", "2", "--generations", "2"], more].concat(), "")
}

fn summary(output: &std::process::Output) -> Value {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).expect("JSON")
}

#[test]
fn both_saved_forms_have_the_perplexities_that_are_printed_for_the_two_texts() {
    let folder = folder_with_texts();
    let folder = folder.path();
    let summary = summary(&prune(folder, &[]));
    let methods = Vec::from_iter(items(&summary["perplexity"]).iter().map(|row| row["method"].clone()));
    assert_eq!(methods, ["dense", "tyr", "magnitude", "refit", "uniform", "surgeon"]);

    let [padded, compact] = ["out", "out/compact"].map(|form| open(&folder.join(form)));
    let windows = |file: &str, skipped: fn(usize) -> usize| {
        let text = std::fs::read_to_string(folder.join(file)).expect("a text").replace('\r', "");
        let tokens = compact.tokenizer.encode(&text).expect("tokens");
        compact.windows(&tokens[skipped(tokens.len())..])
    };
    // A window is <s> and 19 tokens of text.
    let held_out = windows("own.txt", |length| length - length / 19 / 10 * 19);
    for (key, windows) in [("validation", windows("other.txt", |_| 0)), ("held_out", held_out)] {
        let loss = OnCpu::finish(compact.model.evaluate(&OnCpu, &windows)).expect("a loss").loss;
        assert_near(&[loss], &[number(&summary["perplexity"][1][key]).ln()], 1e-9);
        let [zeros, without] = [&padded, &compact].map(|form| form.model.logits(&form.model.forward(&windows[0])));
        assert!(largest_difference(&zeros, &without) < 1e-5);
    }

    let [dense, compact] = ["dense", "compact"].map(|form| &summary["models"][form]);
    assert_eq!(compact["bytes"], folder.join("out/compact/model.safetensors").metadata().expect("a file").len());
    assert!(["weights", "bytes"].iter().all(|key| number(&compact[key]) < number(&dense[key])));
    assert!(number(&compact["tokens_per_second"]["writing"]) > 0.0);
    assert!(folder.join("out/figures/supernet.svg").exists() && !folder.join("out/progress").exists());
    assert_says(&String::from_utf8_lossy(&prune(folder, &[]).stderr), "holds a model already");

    let stale = ["sample.safetensors", "compact/sample.safetensors", "model-00001-of-00002.safetensors"];
    let stale = stale.map(|name| folder.join("out").join(name));
    for file in &stale {
        std::fs::write(file, "Of another model.").expect("a file");
    }
    assert_eq!(self::summary(&prune(folder, &["--force"]))["perplexity"], summary["perplexity"]);
    assert!(!stale.iter().any(|file| file.exists()));
}

#[test]
fn a_failed_run_resumes_to_the_same_model_but_not_with_other_settings() {
    let [whole, broken] = [(); 2].map(|()| folder_with_texts());
    let expected = summary(&prune(whole.path(), &[]))["perplexity"].clone();

    // A file in the way of the figures ends the run at its last step.
    let out = broken.path().join("out");
    std::fs::create_dir(&out).expect("a folder");
    std::fs::write(out.join("figures"), "").expect("a file");
    let stderr = |more: &[&str]| String::from_utf8_lossy(&prune(broken.path(), more).stderr).into_owned();
    assert_says(&stderr(&[]), "Cannot write");
    assert!(!stderr(&["--seed", "1"]).contains("Resuming"));

    std::fs::remove_file(out.join("figures")).expect("a file");
    let entries = out.join("progress").read_dir().expect("entries").map(|entry| entry.expect("an entry").path());
    for trial in entries.filter(|path| name(path).contains("trial-")) {
        let mut damaged = std::fs::read(&trial).expect("an entry");
        let last_weight = damaged.len() - 40;
        damaged[last_weight] ^= 1;
        std::fs::write(trial, damaged).expect("an entry");
    }
    let resumed = prune(broken.path(), &[]);
    assert_says(&String::from_utf8_lossy(&resumed.stderr), "Resuming from");
    assert_eq!(summary(&resumed)["perplexity"], expected);
    let weights = |folder: &Path| std::fs::read(folder.join("out/model.safetensors")).expect("weights");
    assert!(weights(whole.path()) == weights(broken.path()));
}

#[test]
fn too_little_calibration_is_warned_of_once_with_what_mends_it() {
    let folder = folder_with_texts();
    let stderr = String::from_utf8(prune(folder.path(), &["--calibration-tokens", "40"]).stderr).expect("text");
    assert_eq!(stderr.matches("only 40 tokens for projections of 24 inputs").count(), 1, "{stderr}");

    let warnings = |windows: usize| {
        let spec = json!({"lab": "tyr-pruner", "preset": "quick", "iterations": 1, "baselines": [], "windows": 20, "calibration_windows": windows});
        printed(&["run", "-"], &spec.to_string())["warnings"].to_string()
    };
    assert_says(&warnings(19), "2,560 tokens, which are 20 windows");
    assert_eq!(warnings(20), "[]");
}

#[test]
fn bad_arguments_are_refused_before_any_work() {
    let folder = folder_with_texts();
    let refusal = |more: &[&str]| String::from_utf8(prune(folder.path(), more).stderr).expect("text");
    assert_says(&refusal(&["--sparsity", "50"]), "sparsity");
    assert_says(&refusal(&["--calibration-tokens", "0"]), "from 1 to 20480");
    std::fs::write(folder.path().join("own.txt"), "Too short.").expect("a file");
    assert_says(&refusal(&[]), "--text: The text has 12 tokens, but calibration needs at least 38");

    // A folder of that name is no sign of an unfinished run.
    std::fs::create_dir(folder.path().join("out/progress")).expect("a folder");
    std::fs::write(folder.path().join("out/config.json"), "{}").expect("a file");
    assert_says(&refusal(&[]), "Add --force");

    let model = tiny_folder("llama");
    let onto_itself = talweg(&["prune", name(&model), "--out", name(&model), "--force"], "");
    assert_says(&String::from_utf8_lossy(&onto_itself.stderr), "would replace the checkpoint that it is made from");
}

//! Holds a checkpoint to what `tests/pretrained/reference.py` wrote for it.

use serde_json::Value;
use std::path::{Path, PathBuf};
use talweg_core::executor::OnCpu;
use talweg_language::checkpoint;
use talweg_language::model::{Checkpoint, Precision, Sequences};

/// The folders in `tests/reference/checkpoints`.
pub const TINY: [&str; 5] = ["gpt2", "llama", "llama3", "mistral", "qwen2"];

pub fn tiny_folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reference/checkpoints").join(name)
}

pub fn open(folder: &Path) -> Checkpoint {
    let opened = OnCpu::finish(checkpoint::read(&OnCpu, &folder.to_path_buf()));
    let checkpoint = opened.unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    Checkpoint { model: checkpoint.model.with_threads(2), ..checkpoint }
}

pub fn largest_difference(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).expect("numbers")
}

pub struct Reference {
    pub json: Value,
    pub ids: Vec<usize>,
    pub logits: Vec<f32>,
}

impl Reference {
    pub fn read(folder: &Path) -> Self {
        let read = |name: &str| std::fs::read(folder.join(name)).expect(name);
        let json: Value = serde_json::from_slice(&read("reference.json")).expect("JSON");
        let mut logits = vec![];
        Precision::F32.decode(&read("logits.f32"), &mut logits);
        Self { ids: serde_json::from_value(json["ids"].clone()).expect("ids"), json, logits }
    }

    /// Asserts equal tokens, and returns the largest error of a logit: over a whole text, or through the cache.
    pub fn error_of(&self, Checkpoint { model, tokenizer, .. }: &Checkpoint) -> f32 {
        for case in self.json["texts"].as_array().expect("texts") {
            let text = case["text"].as_str().expect("a text");
            assert_eq!(
                Value::from(tokenizer.with_prefix(&tokenizer.encode(text).expect("tokens"))),
                case["ids"],
                "{text}"
            );
        }
        let ids = &self.ids;
        let at_once = model.logits(&model.forward(ids));
        let mut sequences = Sequences::new(model, &[&ids[..1]]);
        let (singly, rest) = ids[1..].split_at(5);
        let chunks = singly.chunks(1).chain(rest.chunks(17));
        let cached = Vec::from_iter(chunks.flat_map(|chunk| model.logits(&sequences.extend(&[chunk])[0])));
        let errors = [
            largest_difference(&at_once, &self.logits),
            largest_difference(&cached, &self.logits[model.vocabulary()..]),
        ];
        errors.into_iter().max_by(f32::total_cmp).expect("errors")
    }
}

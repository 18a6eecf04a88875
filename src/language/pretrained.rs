//! The pretrained models on which the papers' claims are recorded, beside the shipped one.

use serde_json::Value;
use talweg_lab::studies::Record;

/// Each one's name on the Hugging Face Hub, and its short name.
const MODELS: [(&str, &str); 2] =
    [("distilbert/distilgpt2", "distilgpt2"), ("HuggingFaceTB/SmolLM2-135M-Instruct", "SmolLM2")];

/// For each model, its short name and the `spec` on it.
pub(crate) fn specs(spec: &Value) -> impl Iterator<Item = (&'static str, Value)> {
    MODELS.into_iter().map(|(checkpoint, name)| {
        let mut spec = spec.clone();
        spec["checkpoint"] = checkpoint.into();
        (name, spec)
    })
}

/// The model of a recorded study, for a sentence.
pub(crate) fn model_of(record: &Record) -> &'static str {
    let model = MODELS.into_iter().find(|(checkpoint, _)| record.spec["checkpoint"] == *checkpoint);
    model.map_or("our small model", |(_, name)| name)
}

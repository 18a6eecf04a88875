//! `selector.json`: a trained selector, with what it was trained for.

use super::GAMMA;
use super::method::Selector;
use crate::model::Model;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use talweg_core::error::{Error, Result};

pub const FILE: &str = "selector.json";
const FORMAT: &str = "talweg-selector";
const VERSION: u64 = 1;
/// The widest model's selector takes about 14 MB.
pub const MAX_BYTES: usize = 32 << 20;
const MAX_WEIGHT: f32 = 1e6;

#[derive(Serialize, Deserialize)]
pub struct SavedSelector {
    format: String,
    version: u64,
    /// The model, as the spec named it.
    pub checkpoint: String,
    vocabulary: usize,
    pub gamma: f64,
    /// Each has a row for each output, which ends in its bias.
    layers: Vec<Vec<Vec<f32>>>,
}

impl SavedSelector {
    pub(super) fn new(selector: &Selector, model: &Model, checkpoint: &str, gamma: f64) -> Self {
        let to_f32 = |row: &[f64]| row.iter().map(|&weight| weight as f32).collect();
        let layers = selector
            .layers
            .iter()
            .map(|layer| selector.weights[layer.range()].chunks(layer.columns).map(to_f32).collect());
        Self {
            format: FORMAT.into(),
            version: VERSION,
            checkpoint: checkpoint.into(),
            vocabulary: model.vocabulary(),
            gamma,
            layers: layers.collect(),
        }
    }

    pub(super) fn to_json(&self) -> String {
        serde_json::to_string(self).expect("plain data") + "\n"
    }

    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > MAX_BYTES {
            return Err(Error::input(format!("A saved selector has at most {} MB.", MAX_BYTES >> 20)));
        }
        let json: Value = serde_json::from_str(text)
            .map_err(|error| Error::input(format!("This is cut off, or no saved selector: {error}.")))?;
        if json["format"] != FORMAT {
            return Err(Error::input(format!("This is no saved selector, whose “format” is “{FORMAT}”.")));
        }
        if json["version"].as_u64() > Some(VERSION) {
            return Err(Error::input("This selector was saved by a later Talweg. Update this one."));
        }
        let saved =
            Self::deserialize(json).map_err(|error| Error::input(format!("This selector is damaged: {error}.")))?;
        if saved.selector().is_none() || !GAMMA.contains(saved.gamma) {
            return Err(Error::input(
                "This selector is damaged: its layers do not fit together, or a number is out of range.",
            ));
        }
        Ok(saved)
    }

    /// Of the embeddings that it reads.
    fn width(&self) -> Option<usize> {
        self.layers.first()?.first()?.len().checked_sub(1)
    }

    fn selector(&self) -> Option<Selector> {
        let layers = Selector::layout(self.width()?, self.layers[0].len());
        let fits = self.layers.len() == layers.len()
            && self
                .layers
                .iter()
                .zip(layers)
                .all(|(rows, layer)| rows.len() == layer.rows && rows.iter().all(|row| row.len() == layer.columns));
        let weights = self.layers.iter().flatten().flatten();
        let is_sound = fits && weights.clone().all(|weight| weight.abs() <= MAX_WEIGHT);
        is_sound.then(|| Selector { layers, weights: weights.copied().map(f64::from).collect() })
    }

    pub(super) fn selector_for(&self, model: &Model) -> Result<Selector> {
        let fits = self.width() == Some(model.width()) && self.vocabulary == model.vocabulary();
        self.selector().filter(|_| fits).ok_or_else(|| {
            Error::input(format!(
                "This selector was trained for “{:.200}”, with {} tokens and a width of {}. This model has {} and {}.",
                self.checkpoint,
                self.vocabulary,
                self.width().unwrap_or_default(),
                model.vocabulary(),
                model.width()
            ))
        })
    }
}

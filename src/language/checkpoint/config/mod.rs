//! `config.json`. A pruned model adds the heads and the neurons of each block, which only Talweg reads.

mod gpt2;
mod llama;

use crate::model::{Architecture, Family, Units};
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::spec::expected;

/// In a browser GPT-2 medium fits, and takes 1.6 GB of a tab's 4.
const MAX_WEIGHTS: u64 = if cfg!(target_arch = "wasm32") { 400_000_000 } else { 2_000_000_000 };
const MAX_LAYERS: usize = 96;
const MAX_WIDTH: usize = 1 << 14;
const MAX_HEADS: usize = 1 << 10;
const MAX_SIZE: usize = 1 << 20;

fn count(value: &Value, key: &str, min: usize, max: usize) -> Result<usize> {
    let count = value.as_u64().filter(|count| (min as u64..=max as u64).contains(count));
    count
        .map(|count| count as usize)
        .ok_or_else(|| expected(&format!("a whole number from {min} to {max} at “{key}”"), value))
}

/// `transformers` may leave out a key that has its default.
fn count_or(config: &Value, key: &str, default: usize, min: usize, max: usize) -> Result<usize> {
    if config[key].is_null() { Ok(default) } else { count(&config[key], key, min, max) }
}

fn positive_or(config: &Value, key: &str, default: f32) -> Result<f32> {
    if config[key].is_null() {
        return Ok(default);
    }
    let number = config[key].as_f64().filter(|number| (1e-30..1e30).contains(number));
    number.map(|number| number as f32).ok_or_else(|| expected(&format!("a number above 0 at “{key}”"), &config[key]))
}

fn flag_or(config: &Value, key: &str, default: bool) -> Result<bool> {
    match &config[key] {
        Value::Null => Ok(default),
        value => value.as_bool().ok_or_else(|| expected(&format!("true or false at “{key}”"), value)),
    }
}

/// Refuses other values of `settings` that would change the forward pass. Each key has a list of those that do not.
fn check_settings(config: &Value, settings: &[(&str, Value)]) -> Result<()> {
    for (key, allowed) in settings {
        let value = &config[key];
        if !value.is_null() && !allowed.as_array().is_some_and(|allowed| allowed.contains(value)) {
            return Err(expected(&format!("{} at “{key}”, the only setting that Talweg runs", allowed[0]), value));
        }
    }
    Ok(())
}

/// Prunes one kind of the `sublayers` as the list at `key` says, if there is one. `kept` reads the ids of a block's units.
fn read_pruning(
    config: &Value,
    key: &str,
    sublayers: &mut [Units],
    kind: usize,
    kept: &dyn Fn(&Value, usize) -> Result<Vec<usize>>,
) -> Result<()> {
    if config[key].is_null() {
        return Ok(());
    }
    let entries = config[key].as_array().filter(|entries| 2 * entries.len() == sublayers.len());
    let entries = entries.ok_or_else(|| expected(&format!("an entry for each layer at “{key}”"), &config[key]))?;
    for (units, entry) in sublayers.iter_mut().skip(kind).step_by(2).zip(entries) {
        *units = units.with_ids(&kept(entry, units.count())?);
    }
    Ok(())
}

/// [`read_pruning`] for a list of numbers of units.
fn read_counts(config: &Value, key: &str, sublayers: &mut [Units], kind: usize) -> Result<()> {
    read_pruning(config, key, sublayers, kind, &|entry, all| Ok((0..count(entry, key, 0, all)?).collect()))
}

fn unsupported(config: &Value) -> Error {
    let class = config["architectures"][0].as_str().map_or(String::new(), |class| format!(" ({class:.60})"));
    Error::input(format!(
        "This model's architecture is {:.60}{class}, which Talweg does not run. It runs gpt2, llama, mistral and qwen2.",
        config["model_type"].to_string()
    ))
}

pub fn read(config: &Value) -> Result<Architecture> {
    if !config["quantization_config"].is_null() {
        return Err(Error::input("This model is quantized. Talweg reads weights in F32, F16 or BF16."));
    }
    let architecture = match &config["model_type"] {
        Value::Null => gpt2::read(config)?,
        name if name == "gpt2" => gpt2::read(config)?,
        name if name == "llama" || name == "mistral" || name == "qwen2" => llama::read(config)?,
        _ => return Err(unsupported(config)),
    };
    let weights = architecture.weights();
    if weights > MAX_WEIGHTS {
        let place = if cfg!(target_arch = "wasm32") { " in a browser" } else { "" };
        return Err(Error::input(format!(
            "The model has {} million weights, and the most that Talweg loads{place} is {} million.",
            weights / 1_000_000,
            MAX_WEIGHTS / 1_000_000
        )));
    }
    Ok(architecture)
}

/// For a model that [`Shape::architecture`](crate::model::Shape::architecture) describes.
pub fn new_config(architecture: &Architecture) -> Value {
    let mut config = match architecture.family {
        Family::Gpt2 => gpt2::new_config(architecture),
        Family::Llama => llama::new_config(architecture),
    };
    config["vocab_size"] = architecture.vocabulary.into();
    config["bos_token_id"] = Value::Null;
    config["eos_token_id"] = Value::Null;
    config
}

/// A `config` with the heads and neurons of `architecture` in place of its own.
pub fn resized(config: &Value, architecture: &Architecture) -> Value {
    let of_kind = |kind: usize| architecture.sublayers.iter().skip(kind).step_by(2);
    let counts = |kind: usize| json!(Vec::from_iter(of_kind(kind).map(Units::count)));
    let (neurons_key, per_layer) = match architecture.family {
        Family::Gpt2 => (gpt2::NEURONS, [(gpt2::HEADS_PER_LAYER, counts(0)), (gpt2::NEURONS_PER_LAYER, counts(1))]),
        Family::Llama => {
            let slots = json!(Vec::from_iter(of_kind(0).map(Units::ids)));
            (llama::NEURONS, [(llama::HEADS_PER_LAYER, slots), (llama::NEURONS_PER_LAYER, counts(1))])
        }
    };
    let neurons = architecture.most_neurons();
    let has_all = |kind: usize, count: usize| of_kind(kind).all(|units| units.count() == count);
    let is_uniform = has_all(0, architecture.heads) && has_all(1, neurons);

    let mut config = config.as_object().cloned().unwrap_or_default();
    config.insert(neurons_key.into(), neurons.into());
    for (key, entries) in per_layer {
        if is_uniform {
            config.remove(key);
        } else {
            config.insert(key.into(), entries);
        }
    }
    config.into()
}

//! `config.json`. A pruned model adds the numbers of heads and neurons in each block.

use crate::model::Architecture;
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::spec::expected;

/// GPT-2 medium fits, and takes 1.4 GB of a tab's 4.
const MAX_WEIGHTS: u64 = 400_000_000;
const MAX_LAYERS: usize = 96;
const MAX_SIZE: usize = 1 << 20;
const PER_LAYER: [&str; 2] = ["n_head_per_layer", "n_inner_per_layer"];

fn count(value: &Value, key: &str, min: usize, max: usize) -> Result<usize> {
    let count = value.as_u64().filter(|count| (min as u64..=max as u64).contains(count));
    count
        .map(|count| count as usize)
        .ok_or_else(|| expected(&format!("a whole number from {min} to {max} at “{key}”"), value))
}

/// Refuses the settings that would change the forward pass.
fn check_settings(config: &Value) -> Result<()> {
    let settings = [
        ("model_type", json!(["gpt2"])),
        ("activation_function", json!(["gelu_new", "gelu_pytorch_tanh", "gelu_fast"])),
        ("layer_norm_epsilon", json!([1e-5])),
        ("scale_attn_weights", json!([true])),
        ("scale_attn_by_inverse_layer_idx", json!([false])),
        ("add_cross_attention", json!([false])),
        ("tie_word_embeddings", json!([true])),
        ("pruned_heads", json!([{}])),
        ("quantization_config", json!([null])),
    ];
    for (key, allowed) in settings {
        if !config[key].is_null() && !allowed.as_array().is_some_and(|allowed| allowed.contains(&config[key])) {
            return Err(expected(
                &format!("GPT-2, the only architecture that Talweg runs, whose “{key}” is {}", allowed[0]),
                &config[key],
            ));
        }
    }
    Ok(())
}

pub fn read(config: &Value) -> Result<Architecture> {
    check_settings(config)?;
    // `transformers` leaves out what is as in GPT-2 small.
    let size = |key: &str, default: usize, min, max| match &config[key] {
        Value::Null => Ok(default),
        value => count(value, key, min, max),
    };
    let width = size("n_embd", 768, 1, 1 << 14)?;
    let heads = size("n_head", 12, 1, 1 << 14)?;
    if width % heads != 0 {
        return Err(Error::input(format!("A width of {width} cannot be divided among {heads} heads.")));
    }
    let neurons = size("n_inner", 4 * width, 1, MAX_SIZE)?;
    let layers = size("n_layer", 12, 1, MAX_LAYERS)?;

    let dense_block = [heads, neurons];
    let mut blocks = vec![dense_block; layers];
    for (kind, key) in PER_LAYER.into_iter().enumerate().filter(|(_, key)| !config[key].is_null()) {
        let counts = config[key].as_array().filter(|counts| counts.len() == blocks.len());
        let counts = counts.ok_or_else(|| expected(&format!("a number for each layer at “{key}”"), &config[key]))?;
        for (block, value) in blocks.iter_mut().zip(counts) {
            block[kind] = count(value, key, 0, dense_block[kind])?;
        }
    }

    let vocabulary = size("vocab_size", 50_257, 4, MAX_SIZE)?;
    let positions = size("n_positions", 1024, 4, MAX_SIZE)?;
    let architecture = Architecture { width, head_size: width / heads, vocabulary, positions, blocks };
    let weights = architecture.weights();
    if weights > MAX_WEIGHTS {
        return Err(Error::input(format!(
            "The model has {} million weights, and the most that Talweg loads is {} million.",
            weights / 1_000_000,
            MAX_WEIGHTS / 1_000_000
        )));
    }
    Ok(architecture)
}

pub fn write(Architecture { width, head_size, vocabulary, positions, blocks }: &Architecture) -> Value {
    let heads = width / head_size;
    let neurons = blocks.iter().map(|&[_, neurons]| neurons).fold(1, usize::max);
    let mut config = json!({
        "model_type": "gpt2",
        "architectures": ["GPT2LMHeadModel"],
        "activation_function": "gelu_new",
        "layer_norm_epsilon": 1e-5,
        "n_embd": width,
        "n_head": heads,
        "n_inner": neurons,
        "n_layer": blocks.len(),
        "n_positions": positions,
        "vocab_size": vocabulary,
        "bos_token_id": null,
        "eos_token_id": null,
    });
    if blocks.iter().any(|&block| block != [heads, neurons]) {
        for (kind, key) in PER_LAYER.into_iter().enumerate() {
            config[key] = blocks.iter().map(|block| block[kind]).collect();
        }
    }
    config
}

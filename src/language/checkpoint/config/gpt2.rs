//! The configuration of GPT-2. The defaults are those of GPT-2 small.

use super::{MAX_HEADS, MAX_LAYERS, MAX_SIZE, MAX_WIDTH, check_settings, count_or, flag_or, positive_or, read_counts};
use crate::model::{Architecture, Shape};
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};

pub const NEURONS: &str = "n_inner";
pub const HEADS_PER_LAYER: &str = "n_head_per_layer";
pub const NEURONS_PER_LAYER: &str = "n_inner_per_layer";

pub fn read(config: &Value) -> Result<Architecture> {
    let settings = [
        ("activation_function", json!(["gelu_new", "gelu_pytorch_tanh", "gelu_fast"])),
        ("scale_attn_weights", json!([true])),
        ("scale_attn_by_inverse_layer_idx", json!([false])),
        ("add_cross_attention", json!([false])),
        ("pruned_heads", json!([{}])),
    ];
    check_settings(config, &settings)?;
    let width = count_or(config, "n_embd", 768, 1, MAX_WIDTH)?;
    let heads = count_or(config, "n_head", 12, 1, MAX_HEADS)?;
    if width % heads != 0 {
        return Err(Error::input(format!("A width of {width} cannot be divided among {heads} heads.")));
    }
    let neurons = count_or(config, NEURONS, 4 * width, 1, MAX_SIZE)?;
    let layers = count_or(config, "n_layer", 12, 1, MAX_LAYERS)?;
    let vocabulary = count_or(config, "vocab_size", 50_257, 4, MAX_SIZE)?;
    let positions = count_or(config, "n_positions", 1024, 4, MAX_SIZE)?;

    let mut architecture = Shape { neurons, ..Shape::gpt2(layers, width, heads, vocabulary, positions) }.architecture();
    architecture.epsilon = positive_or(config, "layer_norm_epsilon", 1e-5)?;
    architecture.is_tied = flag_or(config, "tie_word_embeddings", true)?;
    read_counts(config, HEADS_PER_LAYER, &mut architecture.sublayers, 0)?;
    read_counts(config, NEURONS_PER_LAYER, &mut architecture.sublayers, 1)?;
    Ok(architecture)
}

pub fn new_config(architecture: &Architecture) -> Value {
    json!({
        "model_type": "gpt2",
        "architectures": ["GPT2LMHeadModel"],
        "activation_function": "gelu_new",
        "layer_norm_epsilon": 1e-5,
        "n_embd": architecture.width,
        "n_head": architecture.heads,
        "n_layer": architecture.sublayers.len() / 2,
        "n_positions": architecture.positions,
    })
}

//! The configuration of Llama, and of Mistral and Qwen2, which have the same blocks.

use super::{MAX_HEADS, MAX_LAYERS, MAX_SIZE, MAX_WIDTH};
use super::{check_settings, count, count_or, flag_or, positive_or, read_counts, read_pruning};
use crate::model::{Architecture, Biases, Family, Shape, Units, rotary_frequencies};
use serde_json::{Value, json};
use std::f32::consts::TAU;
use talweg_core::error::{Error, Result};
use talweg_core::spec::expected;

pub const NEURONS: &str = "intermediate_size";
/// For each block, the slots of its query heads, from which their keys and values follow.
pub const HEADS_PER_LAYER: &str = "attention_heads_per_layer";
pub const NEURONS_PER_LAYER: &str = "intermediate_size_per_layer";

/// Llama 3 divides the low frequencies by a factor, keeps the high ones, and interpolates between them.
fn scale_as_llama3(frequencies: &mut [f32], rope: &Value) -> Result<()> {
    let factor = positive_or(rope, "factor", 8.0)?;
    let low = positive_or(rope, "low_freq_factor", 1.0)?;
    let high = positive_or(rope, "high_freq_factor", 4.0)?;
    let context = positive_or(rope, "original_max_position_embeddings", 8192.0)?;
    for frequency in frequencies {
        let turns = context * *frequency / TAU;
        let share_kept = if turns >= high { 1.0 } else { ((turns - low) / (high - low)).clamp(0.0, 1.0) };
        *frequency *= share_kept + (1.0 - share_kept) / factor;
    }
    Ok(())
}

fn read_frequencies(config: &Value, head_size: usize) -> Result<Vec<f32>> {
    // Since version 5, `transformers` keeps all of these under one key.
    let rope = if config["rope_scaling"].is_null() { &config["rope_parameters"] } else { &config["rope_scaling"] };
    for settings in [config, rope] {
        check_settings(settings, &[("partial_rotary_factor", json!([1, 1.0]))])?;
    }
    let theta = positive_or(rope, "rope_theta", positive_or(config, "rope_theta", Shape::DEFAULT_THETA)?)?;
    let mut frequencies = rotary_frequencies(head_size, theta);

    let kind = if rope["rope_type"].is_null() { &rope["type"] } else { &rope["rope_type"] };
    if kind == "llama3" {
        scale_as_llama3(&mut frequencies, rope)?;
    } else if kind == "linear" {
        let factor = positive_or(rope, "factor", 1.0)?;
        frequencies.iter_mut().for_each(|frequency| *frequency /= factor);
    } else if !kind.is_null() && kind != "default" {
        return Err(expected("rotary positions of the type default, linear or llama3", kind));
    }
    if frequencies.iter().any(|frequency| frequency.is_nan() || *frequency > 1e6) {
        return Err(Error::input("Its rotary positions turn too fast to compute with."));
    }
    Ok(frequencies)
}

fn read_shape(config: &Value) -> Result<Shape> {
    let size = |key: &str, min, max| count(&config[key], key, min, max);
    let heads = size("num_attention_heads", 1, MAX_HEADS)?;
    let key_value_heads = count_or(config, "num_key_value_heads", heads, 1, heads)?;
    if heads % key_value_heads != 0 {
        return Err(Error::input(format!("{heads} heads cannot share {key_value_heads} heads of keys and values.")));
    }
    let mut positions = count_or(config, "max_position_embeddings", 2048, 4, MAX_SIZE)?;
    if config["model_type"] == "mistral" {
        // A context that fits the sliding window is read exactly.
        positions = positions.min(count_or(config, "sliding_window", positions, 4, MAX_SIZE)?);
    }
    Ok(Shape {
        family: Family::Llama,
        layers: size("num_hidden_layers", 1, MAX_LAYERS)?,
        width: size("hidden_size", 1, MAX_WIDTH)?,
        heads,
        key_value_heads,
        neurons: size(NEURONS, 1, MAX_SIZE)?,
        vocabulary: size("vocab_size", 4, MAX_SIZE)?,
        positions,
    })
}

fn read_biases(config: &Value) -> Result<Biases> {
    if config["model_type"] != "llama" {
        return Ok(Biases { qkv: config["model_type"] == "qwen2", attention_output: false, mlp: false });
    }
    let attention = flag_or(config, "attention_bias", false)?;
    Ok(Biases { qkv: attention, attention_output: attention, mlp: flag_or(config, "mlp_bias", false)? })
}

fn read_slots(entry: &Value, heads: usize) -> Result<Vec<usize>> {
    let refusal = || expected(&format!("rising lists of heads at “{HEADS_PER_LAYER}”"), entry);
    let slots = entry.as_array().ok_or_else(refusal)?.iter().map(|slot| count(slot, HEADS_PER_LAYER, 0, heads - 1));
    let slots: Vec<usize> = slots.collect::<Result<_>>()?;
    if slots.is_sorted_by(|a, b| a < b) { Ok(slots) } else { Err(refusal()) }
}

pub fn read(config: &Value) -> Result<Architecture> {
    let settings = [
        ("hidden_act", json!(["silu", "swish"])),
        ("use_sliding_window", json!([false])),
        ("rope_interleaved", json!([false])),
    ];
    check_settings(config, &settings)?;
    let shape = read_shape(config)?;
    let head_size = count_or(config, "head_dim", shape.width / shape.heads, 2, MAX_HEADS)?;
    if head_size == 0 || head_size % 2 != 0 {
        return Err(Error::input(format!("Rotary positions need heads of an even size, not {head_size}.")));
    }
    let frequencies = read_frequencies(config, head_size)?;

    let mut architecture = shape.architecture();
    for units in &mut architecture.sublayers {
        if let Units::Heads(heads) = units {
            heads.size = head_size;
            heads.frequencies.clone_from(&frequencies);
        }
    }
    architecture.epsilon = positive_or(config, "rms_norm_eps", 1e-6)?;
    architecture.biases = read_biases(config)?;
    architecture.is_tied = flag_or(config, "tie_word_embeddings", false)?;
    read_pruning(config, HEADS_PER_LAYER, &mut architecture.sublayers, 0, &read_slots)?;
    read_counts(config, NEURONS_PER_LAYER, &mut architecture.sublayers, 1)?;
    Ok(architecture)
}

pub fn new_config(architecture: &Architecture) -> Value {
    let group_size = if let Units::Heads(heads) = &architecture.sublayers[0] { heads.group_size } else { 1 };
    json!({
        "model_type": "llama",
        "architectures": ["LlamaForCausalLM"],
        "hidden_act": "silu",
        "rms_norm_eps": 1e-5,
        "rope_theta": Shape::DEFAULT_THETA,
        "tie_word_embeddings": true,
        "hidden_size": architecture.width,
        "num_attention_heads": architecture.heads,
        "num_key_value_heads": architecture.heads / group_size,
        "num_hidden_layers": architecture.sublayers.len() / 2,
        "max_position_embeddings": architecture.positions,
    })
}

//! The tensors in which `transformers` stores each parameter.

use crate::model::{Architecture, Family, Parameter, Role};
use std::ops::Range;

/// The name of the output's embeddings, which alone has no prefix.
pub const OUTPUT: &str = "lm_head.weight";

/// Some columns of a parameter.
pub struct StoredTensor {
    /// Without the [`prefix`].
    pub name: String,
    pub shape: Vec<usize>,
    pub columns: Range<usize>,
    /// Whether it has a row for each output.
    pub is_transposed: bool,
}

/// The modules of a sublayer. Each part of the up-projection may have its own.
struct Modules {
    norm: &'static str,
    up: &'static [&'static str],
    down: &'static str,
}

const GPT2: [Modules; 2] = [
    Modules { norm: "ln_1", up: &["attn.c_attn"], down: "attn.c_proj" },
    Modules { norm: "ln_2", up: &["mlp.c_fc"], down: "mlp.c_proj" },
];
const LLAMA: [Modules; 2] = [
    Modules {
        norm: "input_layernorm",
        up: &["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
        down: "self_attn.o_proj",
    },
    Modules { norm: "post_attention_layernorm", up: &["mlp.gate_proj", "mlp.up_proj"], down: "mlp.down_proj" },
];

/// What a model with a head puts before the names. A file of the model alone has none.
pub fn prefix(family: Family) -> &'static str {
    if family == Family::Gpt2 { "transformer." } else { "model." }
}

/// The modules that hold a parameter.
fn modules(family: Family, parameter: &Parameter) -> Vec<String> {
    let is_gpt2 = family == Family::Gpt2;
    let Some(sublayer) = parameter.sublayer else {
        let module = match (parameter.role, is_gpt2) {
            (Role::Output, _) => "lm_head",
            (Role::Positions, _) => "wpe",
            (Role::Tokens, true) => "wte",
            (Role::Tokens, false) => "embed_tokens",
            (_, true) => "ln_f",
            (_, false) => "norm",
        };
        return vec![module.into()];
    };
    let (blocks, Modules { norm, up, down }) =
        if is_gpt2 { ("h", &GPT2[sublayer % 2]) } else { ("layers", &LLAMA[sublayer % 2]) };
    let modules = match parameter.role {
        Role::Gain | Role::Shift => &[*norm],
        Role::Down | Role::DownBias => &[*down],
        _ => *up,
    };
    modules.iter().map(|module| format!("{blocks}.{}.{module}", sublayer / 2)).collect()
}

/// The first tensor of the block after the last.
pub fn beyond_last_block(architecture: &Architecture) -> String {
    let gain = Parameter { role: Role::Gain, sublayer: Some(architecture.sublayers.len()), rows: 1, columns: 1 };
    format!("{}.weight", modules(architecture.family, &gain)[0])
}

/// None for a parameter that the architecture lacks.
pub fn stored_tensors(architecture: &Architecture, parameter: &Parameter) -> Vec<StoredTensor> {
    let &Parameter { role, sublayer, rows, columns } = parameter;
    // A sublayer without units still has its down-projection.
    if rows == 0 && role != Role::Down {
        return vec![];
    }
    let is_bias = matches!(role, Role::Shift | Role::UpBias | Role::DownBias);
    let is_transposed = architecture.family == Family::Llama && matches!(role, Role::Qkv | Role::MlpUp | Role::Down);
    let modules = modules(architecture.family, parameter);
    let widths = match sublayer {
        Some(sublayer) if modules.len() > 1 => architecture.sublayers[sublayer].part_widths(),
        _ => vec![columns],
    };

    let mut tensors: Vec<StoredTensor> = vec![];
    for (module, width) in modules.iter().zip(widths) {
        let name = format!("{module}.{}", if is_bias { "bias" } else { "weight" });
        let shape = if is_bias || role == Role::Gain {
            vec![width]
        } else if is_transposed {
            vec![width, rows]
        } else {
            vec![rows, width]
        };
        let first = tensors.last().map_or(0, |last| last.columns.end);
        tensors.push(StoredTensor { name, shape, columns: first..first + width, is_transposed });
    }
    tensors
}

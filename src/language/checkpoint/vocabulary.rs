//! `tokenizer.json`, which spells each byte as a printable character.

use crate::model::Tokenizer;
use serde_json::{Value, json};
use std::collections::HashMap;
use talweg_core::error::{Error, Result};
use talweg_core::spec::expected;

/// Printable bytes stand for themselves, and the others for the characters from 256 on.
fn symbols() -> Vec<char> {
    let mut spare = '\u{100}'..;
    let symbol = |byte: u8| if matches!(byte, 33..=126 | 161..=172 | 174..) { Some(byte.into()) } else { spare.next() };
    (0..=255).filter_map(symbol).collect()
}

/// `size` is the number of tokens that the model has.
pub fn read(json: &Value, size: usize) -> Result<Tokenizer> {
    let model = &json["model"];
    let pre_tokenizer = &json["pre_tokenizer"];
    let is_byte_level =
        pre_tokenizer["type"] == "ByteLevel" && pre_tokenizer["use_regex"] != false && json["normalizer"].is_null();
    let (Some(vocabulary), Some(merges), true) =
        (model["vocab"].as_object(), model["merges"].as_array(), is_byte_level)
    else {
        return Err(Error::input("It is not a byte-level BPE tokenizer with GPT-2's way of splitting a text."));
    };
    let id = |value: &Value| match value.as_u64() {
        Some(id) if id < size as u64 => Ok(id as usize),
        Some(id) => Err(Error::input(format!(
            "It has a token {id}, but the model has only {size}. They do not belong together."
        ))),
        None => Err(expected("a token's number", value)),
    };

    let bytes: HashMap<char, u8> = symbols().into_iter().zip(0..=255).collect();
    let mut tokens = vec![vec![]; size];
    for (spelling, value) in vocabulary {
        let spelt: Option<Vec<u8>> = spelling.chars().map(|symbol| bytes.get(&symbol).copied()).collect();
        tokens[id(value)?] = spelt.unwrap_or_else(|| spelling.clone().into_bytes());
    }
    let mut added = vec![];
    for token in json["added_tokens"].as_array().into_iter().flatten() {
        let content = token["content"].as_str().ok_or_else(|| expected("an added token", token))?;
        tokens[id(&token["id"])?] = content.into();
        added.push((content.to_string(), id(&token["id"])?));
    }

    // Vocabularies are padded to a round size, but not by this much.
    let known = tokens.iter().filter(|bytes| !bytes.is_empty()).count();
    if known + 128.max(size / 16) <= size || known == 0 {
        return Err(Error::input(format!(
            "It has {known} tokens, but the model has {size}. They do not belong together."
        )));
    }

    let pair = |merge: &Value| {
        // Older files write a merge as one string.
        let halves = match merge.as_str() {
            Some(both) => both.split_once(' '),
            None => merge[0].as_str().zip(merge[1].as_str()),
        };
        let ids = halves.and_then(|(left, right)| vocabulary.get(left).zip(vocabulary.get(right)));
        let (left, right) = ids.ok_or_else(|| expected("a merge of two tokens", merge))?;
        Ok([id(left)?, id(right)?])
    };
    let merges = merges.iter().map(pair).collect::<Result<_>>()?;
    Tokenizer::new(tokens, merges, added, pre_tokenizer["add_prefix_space"] == true)
        .ok_or_else(|| Error::input("One of its merges gives a token that is not in its vocabulary."))
}

pub fn write(tokenizer: &Tokenizer) -> Value {
    let symbols = symbols();
    let spell = |id: usize| match tokenizer.added.iter().find(|added| added.1 == id) {
        Some((content, _)) => content.clone(),
        None => tokenizer.tokens[id].iter().map(|&byte| symbols[usize::from(byte)]).collect(),
    };
    let used = (0..tokenizer.tokens.len()).filter(|&id| !tokenizer.tokens[id].is_empty());
    let added = |(content, id): &(String, usize)| {
        json!({
            "id": id, "content": content, "special": true, "single_word": false, "lstrip": false, "rstrip": false,
            "normalized": false,
        })
    };
    let byte_level =
        json!({"type": "ByteLevel", "add_prefix_space": tokenizer.adds_space, "trim_offsets": true, "use_regex": true});
    json!({
        "version": "1.0",
        "added_tokens": Value::from_iter(tokenizer.added.iter().map(added)),
        "normalizer": null,
        "pre_tokenizer": byte_level,
        "decoder": byte_level,
        "model": {
            "type": "BPE",
            "vocab": Value::from_iter(used.map(|id| (spell(id), id))),
            "merges": Value::from_iter(tokenizer.merges.iter().map(|pair| json!(pair.map(spell)))),
        },
    })
}

//! Checkpoints in the layout of the `transformers` library.

mod config;
mod finding;
mod names;
mod tensors;
mod weights;

pub use config::new_config;
pub use finding::require_weights;

use crate::model::{Architecture, Checkpoint, Model, Sample, Tokenizer};
use finding::{FileEntry, find, require};
use serde_json::Value;
use talweg_core::encoding::decode;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Executor;
use talweg_core::files::Files;
use tensors::Tensors;
use weights::Weights;

pub const CONFIG: &str = "config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const WEIGHTS: &str = "model.safetensors";
/// Lists the files of weights that are saved in shards.
pub const SHARD_INDEX: &str = "model.safetensors.index.json";
/// Talweg's own addition, which is optional.
pub const SAMPLE: &str = "sample.safetensors";
/// Files that only other programs read. They are passed on to a pruned model.
pub const OTHER_FILES: [&str; 4] =
    ["generation_config.json", "tokenizer_config.json", "special_tokens_map.json", "chat_template.jinja"];
pub const MAX_JSON_BYTES: u64 = 32 << 20;

/// The name of the model that comes with Talweg.
pub const SHIPPED: &str = "moby-dick";

/// The shipped model, or the folder of that name.
#[cfg(not(target_arch = "wasm32"))]
pub fn stored(name: &str) -> Result<Box<dyn Files>> {
    let folder = std::path::PathBuf::from(name);
    if name == SHIPPED {
        Ok(Box::new(vec![
            (CONFIG, &include_bytes!("../../../data/moby-dick/config.json")[..]),
            (TOKENIZER, include_bytes!("../../../data/moby-dick/tokenizer.json")),
            (WEIGHTS, include_bytes!("../../../data/moby-dick/model.safetensors")),
            (SAMPLE, include_bytes!("../../../data/moby-dick/sample.safetensors")),
        ]))
    } else if folder.is_dir() {
        Ok(Box::new(folder))
    } else {
        Err(Error::input(format!(
            "There is no folder “{name}”. A checkpoint is “{SHIPPED}”, a folder with {CONFIG}, {TOKENIZER} and {WEIGHTS}, \
             or for the command a name such as owner/model on the Hugging Face Hub."
        )))
    }
}

/// A browser stores none. Its host is handed the files with each run.
#[cfg(target_arch = "wasm32")]
pub fn stored(name: &str) -> Result<Box<dyn Files>> {
    let advice = if is_hub_name(name) {
        "Download its files from the Hugging Face Hub and open them, or give this link to `talweg run`."
    } else {
        "Open its files again, or choose another."
    };
    Err(Error::input(format!("A link does not hold a model, and “{name}” has not been opened here. {advice}")))
}

/// Whether it has the form `owner/model` of a name on the Hugging Face Hub.
pub fn is_hub_name(name: &str) -> bool {
    let is_part = |part: &str| {
        let is_allowed = |character: char| character.is_ascii_alphanumeric() || "-_.".contains(character);
        part.starts_with(|first: char| first.is_ascii_alphanumeric()) && part.chars().all(is_allowed)
    };
    name.split_once('/').is_some_and(|(owner, model)| is_part(owner) && is_part(model))
}

/// Says which file an error is about.
fn in_file<T>(name: &str, outcome: Result<T>) -> Result<T> {
    outcome.map_err(|error| {
        if let Error::Input(input) = error { Error::input(format!("{name}: {}", input.message)) } else { error }
    })
}

async fn read_small_file(files: &dyn Files, (name, size): &FileEntry) -> Result<Vec<u8>> {
    if *size > MAX_JSON_BYTES {
        return Err(Error::input(format!("It has more than {} MB.", MAX_JSON_BYTES >> 20)));
    }
    files.read(name, 0..*size).await
}

/// The file's text, and the object in it.
async fn read_json(files: &dyn Files, file: &FileEntry) -> Result<(String, Value)> {
    let text = decode(&read_small_file(files, file).await?)?;
    let json: Value = serde_json::from_str(&text)
        .map_err(|error| Error::input(format!("It is cut off, or not valid JSON: {error}.")))?;
    if json.is_object() { Ok((text, json)) } else { Err(Error::input("It should hold an object in braces.")) }
}

async fn read_tokenizer(files: &dyn Files, file: &FileEntry, architecture: &Architecture) -> Result<Tokenizer> {
    let (text, json) = read_json(files, file).await?;
    let size = architecture.vocabulary;
    let refuse = |fault: String| Err(Error::input(format!("{fault}. They do not belong together.")));
    // This comes first, because the library makes room for every id up to the highest.
    let listed = json["model"]["vocab"].as_object().into_iter().flat_map(|vocabulary| vocabulary.values());
    let added = json["added_tokens"].as_array().into_iter().flatten().map(|token| &token["id"]);
    if let Some(id) = listed.chain(added).filter_map(Value::as_u64).find(|&id| id >= size as u64) {
        return refuse(format!("It has a token {id}, but the model has only {size}"));
    }

    let tokenizer = Tokenizer::new(text)?;
    let ids = tokenizer.ids();
    if let Some(id) = ids.iter().chain(&tokenizer.prefix).find(|&&id| id >= size) {
        return refuse(format!("It has a token {id}, but the model has only {size}"));
    }
    // Vocabularies are padded to a round size, but not by this much.
    if ids.len() + 128.max(size / 16) <= size || ids.is_empty() {
        return refuse(format!("It has {} tokens, but the model has {size}", ids.len()));
    }
    if tokenizer.prefix.len() > 2 {
        return Err(Error::input("It puts more than two tokens before every text."));
    }
    Ok(tokenizer)
}

async fn read_sample(files: &dyn Files, file: FileEntry, model: &Model) -> Result<Sample> {
    let tensors = Tensors::open(files, file).await?;
    let windows = async |part| tensors.windows(part, model.window(), model.vocabulary()).await;
    Ok(Sample { training: windows("training").await?, validation: windows("validation").await? })
}

/// `config.json`, and what it describes.
pub async fn read_config(files: &dyn Files) -> Result<(Value, Architecture)> {
    let (_, json) = in_file(CONFIG, read_json(files, &require(files, CONFIG)?).await)?;
    let architecture = in_file(CONFIG, config::read(&json))?;
    Ok((json, architecture))
}

/// All that is cheap to check comes before the weights.
pub async fn read(executor: &dyn Executor, files: &dyn Files) -> Result<Checkpoint> {
    let (config, architecture) = read_config(files).await?;
    let tokenizer_file = require(files, TOKENIZER)?;
    let mut weights = Weights { shards: vec![], architecture: &architecture };
    for file in require_weights(files)? {
        weights.shards.push(in_file(&file.0, Tensors::open(files, file.clone()).await)?);
    }
    let precision = weights.check()?;
    let tokenizer = in_file(TOKENIZER, read_tokenizer(files, &tokenizer_file, &architecture).await)?;
    let mut other_files = vec![];
    for name in OTHER_FILES {
        if let Some(file) = find(files, name) {
            other_files.push((name, in_file(name, read_small_file(files, &file).await)?));
        }
    }

    let mut model = Model::new(&architecture, weights.read(executor).await?);
    model.precision = precision;
    let sample = match find(files, SAMPLE) {
        Some(file) => Some(in_file(SAMPLE, read_sample(files, file, &model).await)?),
        None => None,
    };
    Ok(Checkpoint { model, tokenizer, sample, config, other_files })
}

/// The files of a checkpoint that has `model` in place of its own.
pub fn write(checkpoint: &Checkpoint, model: &Model) -> Vec<(&'static str, Vec<u8>)> {
    let config = config::resized(&checkpoint.config, &model.architecture());
    let mut files = vec![
        (CONFIG, format!("{config:#}\n").into_bytes()),
        (TOKENIZER, checkpoint.tokenizer.json.clone().into_bytes()),
        (WEIGHTS, weights::write(model)),
    ];
    files.extend(checkpoint.sample.as_ref().map(|sample| (SAMPLE, tensors::write_sample(sample))));
    files.extend(checkpoint.other_files.iter().cloned());
    files
}

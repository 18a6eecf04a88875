//! GPT-2 checkpoints in the layout of the `transformers` library.

mod config;
mod tensors;
mod vocabulary;

use crate::model::{Architecture, Checkpoint, Model, Sample};
use serde_json::Value;
use talweg_core::encoding::decode;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Executor;
use talweg_core::files::Files;
use tensors::Tensors;

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";
/// Talweg's own addition, which is optional.
const SAMPLE: &str = "sample.safetensors";
const MAX_JSON_BYTES: u64 = 32 << 20;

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
            "There is no folder “{name}”. A checkpoint is “{SHIPPED}”, or a folder with {CONFIG}, {TOKENIZER} and {WEIGHTS}."
        )))
    }
}

/// A browser stores none. Its host is handed the files with each run.
#[cfg(target_arch = "wasm32")]
pub fn stored(name: &str) -> Result<Box<dyn Files>> {
    Err(Error::input(format!(
        "A link does not hold a model, and “{name}” has not been opened here. Open its files again, or choose another."
    )))
}

/// A file's name and size.
type FileEntry = (String, u64);

/// Whether a browser may have renamed `name` to `candidate`, as in `config (1).json`.
fn is_renamed_copy(candidate: &str, name: &str) -> bool {
    let Some((stem, extension)) = name.split_once('.') else { return false };
    let added = candidate.strip_prefix(stem).and_then(|rest| rest.strip_suffix(extension)?.strip_suffix('.'));
    added.is_some_and(|added| added.chars().all(|character| " ()-".contains(character) || character.is_ascii_digit()))
}

/// The file called `name`, or else a renamed copy. The weights may have any name, if there is only one file of them.
fn find(files: &dyn Files, name: &str) -> Option<FileEntry> {
    let entries = files.list();
    let exact = entries.iter().find(|(candidate, _)| candidate.eq_ignore_ascii_case(name));
    let copy = entries.iter().find(|(candidate, _)| is_renamed_copy(&candidate.to_ascii_lowercase(), name));
    if let Some(entry) = exact.or(copy) {
        return Some(entry.clone());
    }

    let is_weights =
        |(candidate, _): &&FileEntry| candidate.ends_with(".safetensors") && !candidate.starts_with("sample");
    match Vec::from_iter(entries.iter().filter(is_weights))[..] {
        [only] if name == WEIGHTS => Some(only.clone()),
        _ => None,
    }
}

fn missing_files_error(files: &dyn Files) -> Error {
    let absent = Vec::from_iter([CONFIG, TOKENIZER, WEIGHTS].into_iter().filter(|name| find(files, name).is_none()));
    let has = |ending: &str| files.list().iter().any(|(name, _)| name.ends_with(ending));
    let advice = if !absent.contains(&WEIGHTS) {
        ""
    } else if has(".safetensors") {
        " Weights in several shards cannot be read."
    } else if [".bin", ".pt", ".onnx", ".gguf", ".h5"].into_iter().any(has) {
        " Weights must be saved as safetensors."
    } else {
        ""
    };
    Error::input(format!(
        "A checkpoint is {CONFIG}, {TOKENIZER} and {WEIGHTS} together, and this lacks {}.{advice}",
        absent.join(" and ")
    ))
}

/// Says which file an error is about.
fn in_file<T>(name: &str, outcome: Result<T>) -> Result<T> {
    outcome.map_err(|error| {
        if let Error::Input(input) = error { Error::input(format!("{name}: {}", input.message)) } else { error }
    })
}

async fn read_json(files: &dyn Files, (name, size): &FileEntry) -> Result<Value> {
    if *size > MAX_JSON_BYTES {
        return Err(Error::input(format!("It has more than {} MB.", MAX_JSON_BYTES >> 20)));
    }
    let bytes = files.read(name, 0..*size).await?;
    let json: Value = serde_json::from_str(&decode(&bytes)?)
        .map_err(|error| Error::input(format!("It is cut off, or not valid JSON: {error}.")))?;
    if json.is_object() { Ok(json) } else { Err(Error::input("It should hold an object in braces.")) }
}

async fn read_sample(files: &dyn Files, file: FileEntry, model: &Model) -> Result<Sample> {
    let tensors = Tensors::open(files, file).await?;
    let windows = async |part| tensors.windows(part, model.window(), model.vocabulary()).await;
    Ok(Sample { training: windows("training").await?, validation: windows("validation").await? })
}

pub(crate) async fn read_architecture(files: &dyn Files) -> Result<Architecture> {
    let file = find(files, CONFIG).ok_or_else(|| missing_files_error(files))?;
    in_file(CONFIG, read_json(files, &file).await.and_then(|json| config::read(&json)))
}

pub async fn read(executor: &dyn Executor, files: &dyn Files) -> Result<Checkpoint> {
    let architecture = read_architecture(files).await?;
    read_with_architecture(executor, files, &architecture).await
}

/// The rest of a checkpoint whose `architecture` has been read. All that is cheap to check comes before the weights.
pub(crate) async fn read_with_architecture(
    executor: &dyn Executor,
    files: &dyn Files,
    architecture: &Architecture,
) -> Result<Checkpoint> {
    let tokenizer_file = find(files, TOKENIZER).ok_or_else(|| missing_files_error(files))?;
    let weights_file = find(files, WEIGHTS).ok_or_else(|| missing_files_error(files))?;
    let tensors = in_file(WEIGHTS, Tensors::open(files, weights_file).await)?;
    in_file(WEIGHTS, tensors.check(architecture))?;
    let json = in_file(TOKENIZER, read_json(files, &tokenizer_file).await)?;
    let tokenizer = in_file(TOKENIZER, vocabulary::read(&json, architecture.vocabulary))?;

    let mut weights = vec![];
    for (name, _) in architecture.tensors() {
        weights.push(in_file(WEIGHTS, tensors.weights(executor, &name).await)?);
    }
    let model = Model::new(architecture, weights);
    let sample = match find(files, SAMPLE) {
        Some(file) => Some(in_file(SAMPLE, read_sample(files, file, &model).await)?),
        None => None,
    };
    Ok(Checkpoint { model, tokenizer, sample })
}

/// The files of a checkpoint that has `model` in place of its own.
pub fn write(Checkpoint { tokenizer, sample, .. }: &Checkpoint, model: &Model) -> Vec<(&'static str, Vec<u8>)> {
    let mut files = vec![
        (CONFIG, format!("{:#}\n", config::write(&model.architecture())).into_bytes()),
        (TOKENIZER, format!("{}\n", vocabulary::write(tokenizer)).into_bytes()),
        (WEIGHTS, tensors::write_weights(model)),
    ];
    if let Some(sample) = sample {
        files.push((SAMPLE, tensors::write_sample(sample)));
    }
    files
}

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
/// Ours, and optional.
const SAMPLE: &str = "sample.safetensors";
const LARGEST_JSON: u64 = 32 << 20;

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

/// The file that is called `name`, or else what a browser or a user may have renamed it to: `config (1).json`.
fn find(files: &dyn Files, name: &str) -> Option<(String, u64)> {
    let all = files.list();
    let (stem, extension) = name.split_once('.')?;
    let is_copy = |own: &str| {
        let added = own.strip_prefix(stem).and_then(|rest| rest.strip_suffix(extension)?.strip_suffix('.'));
        added.is_some_and(|added| {
            added.chars().all(|character| " ()-".contains(character) || character.is_ascii_digit())
        })
    };
    let only_weights = || {
        let others = all.iter().filter(|(own, _)| own.ends_with(".safetensors") && !own.starts_with("sample"));
        Some(Vec::from_iter(others)).filter(|others| name == WEIGHTS && others.len() == 1).map(|others| others[0])
    };
    let named = |matches: &dyn Fn(&str) -> bool| all.iter().find(|(own, _)| matches(&own.to_ascii_lowercase()));
    named(&|own| own == name).or_else(|| named(&is_copy)).or_else(only_weights).cloned()
}

fn missing(files: &dyn Files) -> Error {
    let absent = Vec::from_iter([CONFIG, TOKENIZER, WEIGHTS].into_iter().filter(|name| find(files, name).is_none()));
    let has = |ending: &str| files.list().iter().any(|(name, _)| name.ends_with(ending));
    let advice = match () {
        () if !absent.contains(&WEIGHTS) => "",
        () if has(".safetensors") => " Weights in several shards cannot be read.",
        () if [".bin", ".pt", ".onnx", ".gguf", ".h5"].into_iter().any(has) => " Weights must be saved as safetensors.",
        () => "",
    };
    Error::input(format!(
        "A checkpoint is {CONFIG}, {TOKENIZER} and {WEIGHTS} together, and this lacks {}.{advice}",
        absent.join(" and ")
    ))
}

/// Says which file an error is about.
fn within<T>(name: &str, outcome: Result<T>) -> Result<T> {
    outcome.map_err(|error| {
        if let Error::Input(input) = error { Error::input(format!("{name}: {}", input.message)) } else { error }
    })
}

async fn read_json(files: &dyn Files, (name, size): &(String, u64)) -> Result<Value> {
    if *size > LARGEST_JSON {
        return Err(Error::input(format!("It has more than {} MB.", LARGEST_JSON >> 20)));
    }
    let json: Value = serde_json::from_str(&decode(&files.read(name, 0..*size).await?)?)
        .map_err(|error| Error::input(format!("It is cut off, or not valid JSON: {error}.")))?;
    if json.is_object() { Ok(json) } else { Err(Error::input("It should hold an object in braces.")) }
}

async fn read_sample(files: &dyn Files, file: (String, u64), model: &Model) -> Result<Sample> {
    let tensors = Tensors::open(files, file).await?;
    let windows = async |part| tensors.windows(part, model.window(), model.vocabulary()).await;
    Ok(Sample { training: windows("training").await?, validation: windows("validation").await? })
}

pub async fn architecture(files: &dyn Files) -> Result<Architecture> {
    let file = find(files, CONFIG).ok_or_else(|| missing(files))?;
    within(CONFIG, read_json(files, &file).await.and_then(|json| config::read(&json)))
}

pub async fn read(executor: &dyn Executor, files: &dyn Files) -> Result<Checkpoint> {
    let file = |name| find(files, name).ok_or_else(|| missing(files));
    let architecture = architecture(files).await?;
    let tokenizer = file(TOKENIZER)?;
    let weights = file(WEIGHTS)?;
    let tensors = within(WEIGHTS, Tensors::open(files, weights).await)?;
    within(WEIGHTS, tensors.check(&architecture))?;
    let tokenizer =
        read_json(files, &tokenizer).await.and_then(|json| vocabulary::read(&json, architecture.vocabulary));
    let tokenizer = within(TOKENIZER, tokenizer)?;
    let mut weights = vec![];
    for (name, _) in architecture.tensors() {
        weights.push(within(WEIGHTS, tensors.weights(executor, &name).await)?);
    }
    let model = Model::new(&architecture, weights);
    let sample = match find(files, SAMPLE) {
        Some(file) => Some(within(SAMPLE, read_sample(files, file, &model).await)?),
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
    files.extend(sample.iter().map(|sample| (SAMPLE, tensors::write_sample(sample))));
    files
}

//! Models that are named on the Hugging Face Hub. Each is downloaded once, into the user's cache.

use crate::command::files::make_folder;
use crate::command::progress;
use crate::labs::Blocking;
use crate::{Error, Host, Result};
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;
use talweg_core::files::Files;
use talweg_language::checkpoint::{self, CONFIG, MAX_JSON_BYTES, OTHER_FILES, SHARD_INDEX, TOKENIZER, WEIGHTS};
use talweg_language::model::Architecture;
use ureq::tls::{RootCerts, TlsConfig};

const HUB: &str = "https://huggingface.co";
/// Twice what the largest model that can be loaded takes in single precision.
const MAX_WEIGHT_BYTES: u64 = 16 << 30;
const CHUNK_BYTES: u64 = 1 << 20;
const TIMEOUT: Duration = Duration::from_secs(300);

/// Refuses a model that a command cannot use.
pub type Check = fn(&Architecture) -> Result<()>;

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn cache() -> Result<PathBuf> {
    let of_user =
        || variable("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let cache = variable("TALWEG_CACHE").map(PathBuf::from).or_else(|| Some(of_user()?.join("talweg")));
    cache.ok_or_else(|| Error::input("There is no home folder to keep the model in. Set TALWEG_CACHE."))
}

/// One model's files on their way into a folder.
struct Download<'a> {
    agent: ureq::Agent,
    model: &'a str,
    folder: PathBuf,
    /// May cancel it.
    host: &'a dyn Host,
}

impl<'a> Download<'a> {
    #[expect(deprecated, reason = "the other provider takes minutes to compile, and ring only lacks post-quantum keys")]
    fn new(model: &'a str, folder: PathBuf, host: &'a dyn Host) -> Self {
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
        let config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .timeout_connect(Some(TIMEOUT))
            .timeout_recv_response(Some(TIMEOUT));
        Self { agent: config.build().into(), model, folder, host }
    }

    fn failure(&self, name: &str, cause: impl std::fmt::Display) -> Error {
        Error::input(format!("There is no folder “{}”, and its {name} cannot be downloaded: {cause}.", self.model))
    }

    fn copy_until_cancelled(&self, reader: &mut impl Read, mut file: File) -> std::io::Result<u64> {
        let mut total = 0;
        loop {
            let copied = std::io::copy(&mut reader.take(CHUNK_BYTES), &mut file)?;
            total += copied;
            if copied == 0 || self.host.is_cancelled() {
                return Ok(total);
            }
        }
    }

    /// `false` if the model has no such file. One that an earlier attempt finished is kept.
    fn fetch(&self, name: &str, max_bytes: u64) -> Result<bool> {
        let path = self.folder.join(name);
        if path.exists() {
            return Ok(true);
        }
        let hub = variable("HF_ENDPOINT").unwrap_or(HUB.into());
        let mut request = self.agent.get(format!("{}/{}/resolve/main/{name}", hub.trim_end_matches('/'), self.model));
        if let Some(token) = variable("HF_TOKEN") {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        let body = match request.call() {
            Ok(response) => response.into_body(),
            Err(ureq::Error::StatusCode(404)) => return Ok(false),
            Err(ureq::Error::StatusCode(401 | 403)) => {
                return Err(
                    self.failure(name, "the Hub has no such model, or lets only those with an HF_TOKEN read it")
                );
            }
            Err(error) => return Err(self.failure(name, error)),
        };

        make_folder(&self.folder)?;
        let bar = progress::bar(body.content_length().unwrap_or(0)).with_message(name.to_string());
        let mut reader = bar.wrap_read(body.into_reader().take(max_bytes + 1));
        let partial = path.with_extension("part");
        let copied = File::create(&partial).and_then(|file| self.copy_until_cancelled(&mut reader, file));
        if self.host.is_cancelled() {
            return Err(Error::Cancelled);
        }
        if copied.map_err(|error| self.failure(name, error))? > max_bytes {
            return Err(self.failure(name, format!("it has more than {} MB", max_bytes >> 20)));
        }
        std::fs::rename(partial, path).map_err(|error| self.failure(name, error))?;
        Ok(true)
    }

    fn require(&self, name: &str, max_bytes: u64) -> Result<()> {
        if self.fetch(name, max_bytes)? { Ok(()) } else { Err(self.failure(name, "the Hub has no such file")) }
    }

    fn shards(&self) -> Result<BTreeSet<String>> {
        let bytes = std::fs::read(self.folder.join(SHARD_INDEX)).map_err(|error| self.failure(SHARD_INDEX, error))?;
        let index: Value = serde_json::from_slice(&bytes).map_err(|error| self.failure(SHARD_INDEX, error))?;
        let names = index["weight_map"].as_object().into_iter().flat_map(|map| map.values());
        // A name must not lead out of the folder.
        let is_plain = |name: &&str| name.ends_with(".safetensors") && checkpoint::is_hub_name(&format!("a/{name}"));
        let names = names.map(|name| name.as_str().filter(is_plain).map(String::from));
        names.collect::<Option<_>>().ok_or_else(|| self.failure("shards", "their index lists other files"))
    }

    /// The configuration comes first, so that a model which would be refused is not downloaded.
    fn fetch_all(&self, check: Check) -> Result<()> {
        self.require(CONFIG, MAX_JSON_BYTES)?;
        check(&architecture(&self.folder)?)?;
        eprintln!("Downloading {} from the Hugging Face Hub.", self.model);
        self.require(TOKENIZER, MAX_JSON_BYTES)?;
        for name in OTHER_FILES {
            self.fetch(name, MAX_JSON_BYTES)?;
        }
        if self.fetch(WEIGHTS, MAX_WEIGHT_BYTES)? {
            return Ok(());
        }
        if !self.fetch(SHARD_INDEX, MAX_JSON_BYTES)? {
            return Err(self.failure("weights", "they are not saved as safetensors"));
        }
        self.shards()?.iter().try_for_each(|shard| self.require(shard, MAX_WEIGHT_BYTES))
    }
}

pub fn architecture(files: &dyn Files) -> Result<Architecture> {
    Ok(pollster::block_on(checkpoint::read_config(files))?.1)
}

/// The cached folder of a `name` on the Hub, or `None` for any other name. A path into a folder that exists is no name.
pub fn folder(name: &str, check: Check, host: &dyn Host) -> Result<Option<PathBuf>> {
    let is_path = name.split_once('/').is_some_and(|(first, _)| Path::new(first).is_dir());
    if is_path || !checkpoint::is_hub_name(name) {
        return Ok(None);
    }
    let folder = cache()?.join("models").join(name);
    if !folder.is_dir() {
        let download = Download::new(name, cache()?.join("downloads").join(name), host);
        download.fetch_all(check)?;
        make_folder(folder.parent().unwrap_or(&folder))?;
        std::fs::rename(&download.folder, &folder).map_err(|error| download.failure("files", error))?;
    }
    Ok(Some(folder))
}

/// The files of the shipped model, of a folder, or of a model on the Hub.
pub fn files(name: &str, check: Check) -> Result<Box<dyn Files>> {
    match folder(name, check, &Blocking)? {
        Some(folder) => Ok(Box::new(folder)),
        None => checkpoint::stored(name),
    }
}

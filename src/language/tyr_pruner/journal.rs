//! What a long run leaves with its host, so that it can resume after an interruption.

use crate::loading::LoadedModel;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::hash::{DefaultHasher, Hash, Hasher};
use talweg_core::error::{Error, Result};
use talweg_lab::{Host, Journal};

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn serialized(value: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_allocvec(value).map_err(|error| Error::Internal(format!("Progress cannot be saved: {error}.")))
}

/// The entries of one piece of work. Their names have a hash of its whole input, so no other work finds them.
pub(super) struct Entries<'a> {
    journal: Option<&'a dyn Journal>,
    input_hash: u64,
}

impl<'a> Entries<'a> {
    /// `input` is all that the work depends on, besides the model.
    pub fn new(host: &'a dyn Host, loaded: &LoadedModel, input: &impl Serialize) -> Result<Self> {
        let journal = host.journal();
        let input_hash = match journal {
            Some(_) => hash((env!("CARGO_PKG_VERSION"), loaded.model_hash(), serialized(input)?)),
            None => 0,
        };
        Ok(Self { journal, input_hash })
    }

    fn entry_name(&self, name: &str) -> String {
        format!("{name}-{:016x}", self.input_hash)
    }

    /// `None` if it is absent or damaged.
    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let entry = self.journal?.read(&self.entry_name(name))?;
        let (bytes, checksum) = entry.split_last_chunk()?;
        if hash(bytes).to_le_bytes() == *checksum { postcard::from_bytes(bytes).ok() } else { None }
    }

    pub fn write(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let Some(journal) = self.journal else { return Ok(()) };
        let mut entry = serialized(value)?;
        entry.extend(hash(&entry[..]).to_le_bytes());
        journal.write(&self.entry_name(name), &entry)
    }
}

//! The entries of a lab's list of methods.

use crate::error::{Error, Result};
use crate::spec::{Choice, Kind, Param, Reader};
use serde::{Serialize, Serializer};

/// A method with its name in a spec, and the title and colour that it has in every figure.
#[derive(Clone, Copy, Debug)]
pub struct Entry<M> {
    pub id: &'static str,
    pub title: &'static str,
    pub colour: usize,
    pub method: M,
}

/// As its id, which determines the rest.
impl<M> Serialize for Entry<M> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id)
    }
}

impl<M: Copy> Entry<M> {
    fn options(entries: &[Self]) -> Vec<Choice> {
        entries.iter().map(|entry| Choice::new(entry.id, entry.title)).collect()
    }

    /// Reads `method`. If `default` is not among the entries, the first is the default.
    pub fn read(reader: &mut Reader, entries: &[Self], default: &str) -> Result<Self> {
        let find = |id: &str| entries.iter().find(|entry| entry.id == id);
        let Some(default) = find(default).or(entries.first()) else {
            return Err(Error::Internal("The lab lists no methods.".into()));
        };

        let param = Param::new("method", "Method", "What chooses the next points.").main();
        let id = reader.choice(param, Self::options(entries), default.id)?;
        find(&id).copied().ok_or_else(|| Error::Internal(format!("The lab does not list the method “{id}”.")))
    }

    /// Reads `baselines`, without the `method` that they are compared with.
    pub fn read_baselines(reader: &mut Reader, entries: &[Self], default: &[&str], method: &str) -> Result<Vec<Self>> {
        let param = Param::new("baselines", "Compare with", "Each gets the same seeds and budget.").main();
        let ids = reader.choices(param, Self::options(entries), default)?;
        let options = Self::options(entries).into_iter().filter(|option| option.value != method).collect();
        reader.offer_as("baselines", Kind::Choices { options });
        Ok(entries.iter().filter(|entry| entry.id != method && ids.iter().any(|id| id == entry.id)).copied().collect())
    }
}

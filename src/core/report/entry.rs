//! Methods as a lab lists them.

use crate::error::Result;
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

    /// `method`. The default is `usual` if that is among the entries, and otherwise the first.
    pub fn read(reader: &mut Reader, entries: &[Self], usual: &str) -> Result<Self> {
        let named = |id: &str| *entries.iter().find(|entry| entry.id == id).unwrap_or(&entries[0]);
        let param = Param::new("method", "Method", "What chooses the next points.").main();
        Ok(named(&reader.choice(param, Self::options(entries), named(usual).id)?))
    }

    /// `baselines`, without the `method` that they are compared with.
    pub fn read_baselines(reader: &mut Reader, entries: &[Self], default: &[&str], method: &str) -> Result<Vec<Self>> {
        let param = Param::new("baselines", "Compare with", "Each gets the same seeds and budget.").main();
        let ids = reader.choices(param, Self::options(entries), default)?;
        let options = Self::options(entries).into_iter().filter(|option| option.value != method).collect();
        reader.offer_as("baselines", Kind::Choices { options });
        Ok(entries.iter().filter(|entry| entry.id != method && ids.iter().any(|id| id == entry.id)).copied().collect())
    }
}

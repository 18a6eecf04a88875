//! Labs, and the lists of them that a program is built from.

use crate::Runner;
use crate::paper::Paper;
use serde::Serialize;
use serde_json::Value;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::report::Report;
use talweg_core::spec::{Choice, Reader, chosen};

/// Declares a crate's labs. Each name is a folder whose module has a `LAB` and a `listing`.
///
/// The two are listed apart, so that a wasm module, which takes only `LABS`, does not link the studies.
#[macro_export]
macro_rules! labs {
    ($($folder:ident,)+) => {
        $(pub mod $folder;)+

        pub const LABS: &[$crate::Lab] = &[$($folder::LAB),+];

        pub fn listings() -> Vec<$crate::listing::Listing> {
            vec![$($folder::listing()),+]
        }
    };
}

#[derive(Clone, Copy, Serialize)]
pub struct Lab {
    pub id: &'static str,
    pub title: &'static str,
    pub summary: &'static str,
    /// Whether it takes long enough to need a Stop button.
    pub long: bool,
    /// Reads the lab's own parameters, given the spec's seed.
    #[serde(skip)]
    pub read: fn(&mut Reader, u64) -> Result<Box<dyn Experiment>>,
}

/// A lab with its parameters read.
pub trait Experiment {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>>;

    /// For a path that a figure's gestures write to but the spec lacks: the path and the value to set instead.
    fn translate_gesture(&self, _path: &str, _value: &Value) -> Option<(String, Value)> {
        None
    }

    fn paper(&self) -> Option<Paper> {
        None
    }
}

/// The labs that a program has, as a list for each crate. A spec without `lab` gets the first.
#[derive(Clone, Copy)]
pub struct Catalogue(pub &'static [&'static [Lab]]);

impl Catalogue {
    pub fn labs(self) -> impl Iterator<Item = &'static Lab> {
        self.0.iter().copied().flatten()
    }

    pub(crate) fn choices(self) -> Vec<Choice> {
        self.labs().map(|lab| Choice::new(lab.id, lab.title)).collect()
    }

    /// The lab that a spec's `lab` names.
    pub fn named(self, name: &Value) -> Result<&'static Lab> {
        let id = chosen(&self.choices(), name)?;
        self.labs().find(|lab| lab.id == id).ok_or_else(|| Error::Internal(format!("The lab “{id}” is missing.")))
    }
}

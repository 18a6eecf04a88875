//! Labs: each reads its parameters from a spec, runs the methods and returns a report.

mod compute;
mod landscape;
mod session;
mod sweep;
mod terrain;

pub use session::{Blocking, Devices, Host, Session};
pub use terrain::presets::{PRESETS, Preset};

use crate::error::{Error, Result};
use crate::report::Report;
use crate::spec::{Choice, Control, Kind, Param, Range, Reader, Shortcut, set_path};
use compute::Preference;
use serde::Serialize;
use serde_json::{Value, json};
use session::Context;
use std::pin::Pin;

pub type Task<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;

/// True in the page's first module. Work that [`Prepared::module`] sends elsewhere is dead code there, and the
/// linker drops it along with wgpu.
const IS_CORE_MODULE: bool = cfg!(all(target_arch = "wasm32", feature = "web-core"));

fn wrong_module<T>() -> Result<T> {
    Err(Error::input("This needs the full module."))
}

/// Work that only the full module does. Unboxed, it would stay in its caller's state machine even where it is dead.
fn in_full_module<'a, T: 'a>(work: impl Future<Output = Result<T>> + 'a) -> Task<'a, Result<T>> {
    if IS_CORE_MODULE { Box::pin(async { wrong_module() }) } else { Box::pin(work) }
}

pub const LABS: &[Lab] = &[landscape::LAB, sweep::LAB];

#[derive(Clone, Copy, Serialize)]
pub struct Lab {
    pub id: &'static str,
    pub title: &'static str,
    pub summary: &'static str,
    /// Whether it takes long enough to need a Stop button.
    pub long: bool,
    #[serde(skip)]
    read: fn(&mut Reader, u64) -> Result<Box<dyn Experiment>>,
}

/// A lab with its parameters read.
trait Experiment {
    fn run<'a>(&'a self, context: &'a Context) -> Task<'a, Result<Report>>;

    /// Whether it runs many optimizers at once.
    fn runs_ensembles(&self) -> bool;

    /// A script that reproduces the experiment in PyTorch.
    fn python(&self) -> Result<String>;
}

/// A spec that has been checked and completed, with the controls for it.
#[derive(Serialize)]
pub struct Prepared {
    pub lab: Lab,
    /// The smallest wasm module that can run it.
    pub module: &'static str,
    pub spec: Value,
    pub controls: Vec<Control>,
    pub shortcuts: Vec<Shortcut>,
    pub warnings: Vec<String>,
    #[serde(skip)]
    preference: Preference,
    #[serde(skip)]
    experiment: Box<dyn Experiment>,
}

impl Prepared {
    pub fn new(spec: &Value) -> Result<Self> {
        Self::read(spec, None)
    }

    fn read(spec: &Value, patched: Option<&[String]>) -> Result<Self> {
        let mut reader = Reader::new(spec, patched);
        reader.expect_object()?;
        if reader.peek("version").and_then(Value::as_f64).is_some_and(|version| version > 1.0) {
            return Err(reader.error("version", "This spec was made by a newer Talweg, which is needed to open it."));
        }
        reader.number(
            Param::new("version", "Version", "The version of the spec format.")
                .hidden()
                .number(1.0, Range::whole(1, 1)),
        )?;
        let labs = LABS.iter().map(|lab| Choice::new(lab.id, lab.title)).collect();
        let id = reader.choice(Param::new("lab", "Lab", "The experiment.").hidden(), labs, LABS[0].id)?;
        let lab = *LABS.iter().find(|lab| lab.id == id).unwrap_or(&LABS[0]);
        let seeds = Range { whole: true, ..Range::closed(0.0, 9_007_199_254_740_991.0) };
        let seed = reader.number(Param::new("seed", "Seed", "All randomness comes from this.").number(0.0, seeds))?;
        reader.offer_as(Kind::Seed);
        let preference = Preference::read(&mut reader)?;
        let experiment = (lab.read)(&mut reader, seed as u64)?;
        reader.resets_later_keys("lab", &["seed", "backend"]);
        let reading = reader.finish()?;
        let (spec, controls, shortcuts) = (reading.spec.into(), reading.controls, reading.shortcuts);
        let module = if experiment.runs_ensembles() || preference == Preference::Gpu { "full" } else { "core" };
        Ok(Self { lab, module, spec, controls, shortcuts, warnings: reading.warnings, preference, experiment })
    }

    /// The experiment after `patch`, an object from dotted paths to values, in which `null` removes.
    ///
    /// What the patch outdates goes back to its default: a new optimizer drops the old one's parameters.
    pub fn patched(&self, patch: &Value) -> Result<Self> {
        let patch =
            patch.as_object().ok_or_else(|| Error::input("A patch is an object, such as {\"runs.0.lr\": 0.1}."))?;
        let mut spec = self.spec.clone();
        for (path, value) in patch {
            let outdated = |control: &&Control| {
                format!("{path}.").starts_with(&format!("{}.", control.path)) && control.value != *value
            };
            for reset in
                Control::flatten(&self.controls).into_iter().filter(outdated).flat_map(|control| &control.resets)
            {
                // An earlier reset may have taken its parent away already.
                set_path(&mut spec, reset, Value::Null).ok();
            }
        }
        for (path, value) in patch {
            set_path(&mut spec, path, value.clone())?;
        }
        Self::read(&spec, Some(&patch.keys().cloned().collect::<Vec<_>>()))
    }

    pub fn python(&self) -> Result<String> {
        self.experiment.python()
    }
}

/// Each lab with the parameters that its default experiment declares.
pub fn catalogue() -> Result<Value> {
    let entry = |lab: &Lab| {
        let parameters = Prepared::new(&json!({"lab": lab.id}))?.controls;
        Ok(json!({"id": lab.id, "title": lab.title, "summary": lab.summary, "parameters": parameters}))
    };
    LABS.iter().map(entry).collect()
}

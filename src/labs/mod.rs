//! Labs: each reads its parameters from a spec, runs the methods and returns a report.

mod bayes;
mod box_problem;
mod charts;
pub mod claims;
mod compute;
mod covering;
#[cfg_attr(not(feature = "learning"), expect(dead_code, reason = "only networks have groups and many classes"))]
mod dataset;
mod devices;
mod equivariance;
mod experiments;
mod fronts;
mod landscape;
mod lens;
mod mobo;
mod networks;
mod offload;
mod pace;
mod paper;
mod rhgd;
mod roster;
mod session;
#[cfg(not(target_arch = "wasm32"))]
pub mod studies;
mod sweep;
mod terrain;
mod tradeoff;

pub use devices::Devices;
pub use session::{Blocking, Compiled, Host, Session};
pub use terrain::presets::{PRESETS, Preset};

use crate::error::{Error, Result};
use crate::module::{HAS_GPU, Module};
use crate::report::Report;
use crate::spec::{Choice, Control, Kind, Param, Range, Reader, Shortcut, chosen, set_path};
use compute::Preference;
use paper::Paper;
use serde::Serialize;
use serde_json::{Value, json};
use session::Context;

pub use crate::gpu::Task;

fn wrong_module<T>() -> Result<T> {
    Err(Error::input("This needs another of Talweg's modules."))
}

/// Work that is dead code unless `HERE`. Unboxed, it would stay in its caller's state machine even then.
fn only_if<'a, const HERE: bool, T: 'a>(work: impl Future<Output = Result<T>> + 'a) -> Task<'a, Result<T>> {
    if HERE { Box::pin(work) } else { Box::pin(async { wrong_module() }) }
}

/// Work that the core leaves out, so that the linker drops it along with wgpu.
fn beyond_core<'a, T: 'a>(work: impl Future<Output = Result<T>> + 'a) -> Task<'a, Result<T>> {
    only_if::<HAS_GPU, T>(work)
}

/// A lab's `read`, unless this module is not its home.
macro_rules! read_in {
    ($home:expr, $read:expr) => {
        |reader, seed| {
            if const { $home.is_here() } { Ok(Box::new($read(reader, seed)?)) } else { $crate::labs::wrong_module() }
        }
    };
}
use read_in;

pub const LABS: &[Lab] = &[
    landscape::LAB,
    sweep::LAB,
    networks::TRAINING,
    equivariance::LAB,
    networks::UBA,
    networks::CLIPPED_SCION,
    rhgd::LAB,
    tradeoff::LAB,
    covering::LAB,
    bayes::LAB,
    bayes::INFINITY_GP,
    mobo::LAB,
    networks::FSNET,
    networks::EQUALITY,
    networks::DATA_REMOVAL,
    networks::SDPGO,
    networks::COIDO,
    networks::REDIT,
    networks::REPO,
    networks::ROBUST_ALIGNMENT,
    networks::FOARL,
    networks::TYR,
    networks::WATERMARK,
];

#[derive(Clone, Copy, Serialize)]
pub struct Lab {
    pub id: &'static str,
    pub title: &'static str,
    pub summary: &'static str,
    /// Whether it takes long enough to need a Stop button.
    pub long: bool,
    /// The wasm module that reads its specs and draws its figures.
    pub home: Module,
    #[serde(skip)]
    read: fn(&mut Reader, u64) -> Result<Box<dyn Experiment>>,
}

impl Lab {
    fn choices() -> Vec<Choice> {
        LABS.iter().map(|lab| Choice::new(lab.id, lab.title)).collect()
    }

    /// The lab that a spec's `lab` names.
    pub fn named(name: &Value) -> Result<Self> {
        let id = chosen(&Self::choices(), name)?;
        Ok(*LABS.iter().find(|lab| lab.id == id).unwrap_or(&LABS[0]))
    }
}

/// A lab with its parameters read.
trait Experiment {
    fn run<'a>(&'a self, context: &'a Context) -> Task<'a, Result<Report>>;

    /// Whether it runs many optimizers at once.
    fn runs_ensembles(&self) -> bool {
        false
    }

    /// A script that reproduces the experiment in PyTorch.
    fn python(&self) -> Result<String> {
        Err(Error::input("Python reproduces the runs of a landscape, and this lab has none."))
    }

    fn paper(&self) -> Option<Paper> {
        None
    }
}

/// A spec that has been checked and completed, with the controls for it.
#[derive(Serialize)]
pub struct Prepared {
    pub lab: Lab,
    /// The smallest wasm module that can run it.
    pub module: Module,
    pub spec: Value,
    pub controls: Vec<Control>,
    pub shortcuts: Vec<Shortcut>,
    pub warnings: Vec<String>,
    pub paper: Option<Paper>,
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
        let id = reader.choice(Param::new("lab", "Lab", "The experiment.").hidden(), Lab::choices(), LABS[0].id)?;
        let lab = Lab::named(&id.into())?;

        let seed =
            reader.number(Param::new("seed", "Seed", "All randomness comes from this.").number(0.0, Range::SEED))?;
        reader.offer_as("seed", Kind::Seed);
        let preference = Preference::read(&mut reader)?;
        let experiment = (lab.read)(&mut reader, seed as u64)?;
        reader.resets_later_keys("lab", &["seed", "backend"]);
        let reading = reader.finish()?;
        let (spec, controls, shortcuts) = (reading.spec.into(), reading.controls, reading.shortcuts);
        let needs_kernels = experiment.runs_ensembles() || preference == Preference::Gpu;
        let module = if lab.home == Module::Core && needs_kernels { Module::Full } else { lab.home };
        let paper = experiment.paper();
        Ok(Self { lab, module, spec, controls, shortcuts, warnings: reading.warnings, paper, preference, experiment })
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
        let mut parameters = Prepared::new(&json!({"lab": lab.id}))?.controls;
        parameters.retain(|control| !matches!(control.kind, Kind::Panel { .. }));
        Ok(json!({"id": lab.id, "title": lab.title, "summary": lab.summary, "parameters": parameters}))
    };
    LABS.iter().filter(|lab| lab.home.is_here()).map(entry).collect()
}

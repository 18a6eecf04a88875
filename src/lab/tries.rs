//! A paper's suggested experiments. Each starts from its own settings.
//!
//! Where that replaces what the user typed or brought, the try puts the user's experiment into the key `set_aside`, and
//! a button leads back to it.

use crate::paper::Paper;
use crate::{Experiment, Runner};
use serde::Serialize;
use serde_json::{Value, json};
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::report::Report;
use talweg_core::spec::{Control, Kind, Object, Param, Reader, Shortcut, expected};

const SET_ASIDE: &str = "set_aside";
/// These belong to the program and the machine, and not to the experiment.
const KEPT_KEYS: [&str; 3] = ["version", "lab", "backend"];

#[derive(Clone, Debug, Serialize)]
pub struct Try {
    pub label: &'static str,
    /// The id of the figure that shows the point.
    pub figure: &'static str,
    /// What to look for there.
    pub look_for: &'static str,
    /// Its settings. [`guard_tries`] adds a `null` for every other key of the spec.
    pub patch: Value,
}

impl Try {
    pub fn new(label: &'static str, figure: &'static str, look_for: &'static str, settings: Value) -> Self {
        Self { label, figure, look_for, patch: settings }
    }
}

/// The keys that can hold a user's own input, and what the button calls it.
const INPUTS: [(&str, &str); 18] = [
    ("data", "table"),
    ("formula", "formula"),
    ("objectives", "objectives"),
    ("shape", "shape"),
    ("sketch", "drawing"),
    ("walls", "walls"),
    ("instance", "instance"),
    ("answer", "answer"),
    ("teacher", "teacher"),
    ("prompt", "prompt"),
    ("text", "text"),
    ("checkpoint", "model"),
    ("observations", "points"),
    ("centres", "centres"),
    ("rows", "rows"),
    ("rates", "rates"),
    ("yours", "shares"),
    ("held", "shares"),
];

/// Whether the value is neither the default nor one from a menu.
fn is_own(control: &Control) -> bool {
    let is_listed = match &control.kind {
        Kind::Choice { options } | Kind::File { options, .. } | Kind::Checkpoint { options } => {
            options.iter().any(|option| control.value == option.value.as_str())
        }
        _ => false,
    };
    control.value != control.default && !is_listed
}

/// The key of an input that is the user's own, and did not come from one of the `tries`.
fn own_input(controls: &[Control], tries: &[Try]) -> Option<&'static str> {
    let is_from_try =
        |control: &Control| tries.iter().any(|suggestion| suggestion.patch[&control.name] == control.value);
    let holds_own =
        |key: &&str| controls.iter().any(|control| control.name == *key && is_own(control) && !is_from_try(control));
    INPUTS.into_iter().map(|(key, _)| key).find(holds_own)
}

/// Reads `set_aside`, which only a spec that has it declares, and offers the way back.
fn read_set_aside(reader: &mut Reader) -> Result<()> {
    if reader.peek(SET_ASIDE).is_none() {
        return Ok(());
    }
    let param = Param::new(SET_ASIDE, "Set aside", "Your own experiment, while a try shows another.").hidden();
    let back = reader.value(param, Kind::Json, Value::Null, &|value| {
        let input = INPUTS.into_iter().find(|(key, _)| value["input"] == *key);
        let (Some((_, noun)), Some(spec)) = (input, value["spec"].as_object()) else {
            return Err(expected("{\"input\": a key such as \"formula\", \"spec\": {…}}", value));
        };
        // An experiment that was set aside earlier is part of this one's spec, and returns with it.
        let mut patch = spec.clone();
        patch.entry(SET_ASIDE).or_insert(Value::Null);
        Ok((Shortcut::new(format!("Back to your {noun}"), patch.into()), value.clone()))
    })?;
    reader.shortcuts.push(back);
    Ok(())
}

/// The patch that takes every key back to its default, and sets the user's own input aside.
fn reset(reader: &Reader, tries: &[Try]) -> Object {
    let mut spec = reader.resolved().clone();
    spec.retain(|key, _| !KEPT_KEYS.contains(&key.as_str()));

    let keys = spec.keys().filter(|key| *key != SET_ASIDE);
    let mut patch: Object = keys.map(|key| (key.clone(), Value::Null)).collect();
    if let Some(input) = own_input(reader.controls(), tries) {
        patch.insert(SET_ASIDE.into(), json!({"input": input, "spec": spec}));
    }
    patch
}

struct Guarded {
    experiment: Box<dyn Experiment>,
    paper: Option<Paper>,
}

impl Experiment for Guarded {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        self.experiment.run(runner)
    }

    fn paper(&self) -> Option<Paper> {
        self.paper.clone()
    }
}

/// The experiment that `read` gives, with tries that do not stack and that discard nothing.
pub fn guard_tries(
    reader: &mut Reader,
    read: impl FnOnce(&mut Reader) -> Result<Box<dyn Experiment>>,
) -> Result<Box<dyn Experiment>> {
    let experiment = read(reader)?;
    read_set_aside(reader)?;

    let mut paper = experiment.paper();
    let tries = paper.as_mut().map_or(&mut [][..], |paper| &mut paper.tries);
    let reset = reset(reader, tries);
    for suggestion in tries {
        let settings = suggestion.patch.as_object().cloned().unwrap_or_default();
        suggestion.patch = reset.clone().into_iter().chain(settings).collect();
    }
    Ok(Box::new(Guarded { experiment, paper }))
}

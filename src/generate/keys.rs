//! Collects the keys of labs, optimizers and schedules, by preparing specs that declare them.

use crate::Result;
use serde_json::{Value, json};
use talweg::labs::prepare;
use talweg_core::spec::{Choice, Control, Kind};
use talweg_lab::listing::Listing;

/// The types of top-level keys that mean the same in every lab, and take more than their controls offer.
const SHARED_KEY_TYPES: [(&str, &str); 13] = [
    ("data", "string | (string | number | null)[][]"),
    ("inputs", "string[]"),
    ("outcomes", "string[]"),
    ("ignored", "string[]"),
    ("levels", "Record<string, (number | string)[]>"),
    ("predict", "string | ((number | string)[] | Record<string, number | string>)[]"),
    ("log", "string[]"),
    ("whole", "string[]"),
    ("target", "string"),
    ("across", "string"),
    ("up", "string"),
    ("show", "string"),
    ("landscape", "string"),
];

/// The keys whose options differ between a lab's experiments, and are merged. Any other key keeps its first options.
const MERGED_KEYS: [&str; 2] = ["method", "baselines"];

/// The optimizers that have other keys on a network than on a formula.
const NETWORK_OPTIMIZERS: [&str; 3] = ["scion", "clipped-scion", "muon"];

pub struct Keys<'a> {
    pub labs: Vec<LabKeys<'a>>,
    pub optimizers: Vec<ChoiceKeys>,
    pub network_optimizers: Vec<ChoiceKeys>,
    pub schedules: Vec<ChoiceKeys>,
}

pub struct LabKeys<'a> {
    pub listing: &'a Listing,
    /// Those of the default experiment, then those that the variants add.
    pub controls: Vec<Control>,
}

/// An optimizer or a schedule, with the keys that it has.
pub struct ChoiceKeys {
    pub choice: Choice,
    pub controls: Vec<Control>,
}

impl<'a> Keys<'a> {
    pub fn collect(listings: &'a [Listing]) -> Result<Self> {
        let formula = json!({"formula": "x^2 + y^2"});
        let network = json!({"lab": "training"});

        Ok(Self {
            labs: listings.iter().map(LabKeys::collect).collect::<Result<_>>()?,
            optimizers: optimizers(&formula, |_| true)?,
            network_optimizers: optimizers(&network, |id| NETWORK_OPTIMIZERS.contains(&id))?,
            schedules: schedules(&formula)?,
        })
    }
}

impl<'a> LabKeys<'a> {
    fn collect(listing: &'a Listing) -> Result<Self> {
        let mut controls = lab_controls(listing, &json!({}))?;
        for variant in &listing.interface.variants {
            for control in lab_controls(listing, variant)? {
                match controls.iter_mut().find(|known| known.name == control.name) {
                    Some(known) if MERGED_KEYS.contains(&known.name.as_str()) => merge_options(known, &control),
                    Some(_) => {}
                    None => controls.push(control),
                }
            }
        }

        for (key, _) in listing.interface.key_types {
            if !controls.iter().any(|control| control.name == *key) {
                return Err(
                    format!("The listing of “{}” gives a type to an unknown key, “{key}”.", listing.lab.id).into()
                );
            }
        }
        Ok(Self { listing, controls })
    }

    /// The TypeScript type of a top-level key, if its control does not decide it.
    pub fn key_type(&self, control: &Control) -> Option<&'static str> {
        let mut key_types = self.listing.interface.key_types.iter().chain(&SHARED_KEY_TYPES);
        key_types.find(|(key, _)| *key == control.path).map(|(_, key_type)| *key_type)
    }
}

/// `spec` with the key `lab` added.
pub fn spec_for(listing: &Listing, spec: &Value) -> Value {
    let mut spec = spec.clone();
    spec["lab"] = listing.lab.id.into();
    spec
}

/// The controls that stand for keys.
pub fn lab_controls(listing: &Listing, spec: &Value) -> Result<Vec<Control>> {
    let spec = spec_for(listing, spec);
    let mut controls =
        prepare(&spec).map_err(|error| format!("A listing's spec is refused: {spec}\n{error}"))?.controls;
    controls.retain(|control| !matches!(control.kind, Kind::Panel { .. }));
    Ok(controls)
}

pub fn options(control: &Control) -> &[Choice] {
    match &control.kind {
        Kind::Choice { options } | Kind::Choices { options } | Kind::Checkpoint { options } => options,
        Kind::File { options, .. } => options,
        _ => &[],
    }
}

fn merge_options(known: &mut Control, other: &Control) {
    let (Kind::Choice { options: merged } | Kind::Choices { options: merged }) = &mut known.kind else { return };
    for option in options(other) {
        if !merged.iter().any(|listed| listed.value == option.value) {
            merged.push(option.clone());
        }
    }
}

fn named<'a>(controls: &'a [Control], name: &str) -> Result<&'a Control> {
    let control = controls.iter().find(|control| control.name == name);
    Ok(control.ok_or_else(|| format!("No control is named “{name}”."))?)
}

/// The controls of `run`, as the only run of `spec`.
fn run_controls(spec: &Value, run: Value) -> Result<Vec<Control>> {
    let mut spec = spec.clone();
    spec["runs"] = json!([run]);
    let prepared = prepare(&spec)?;
    let first_run = named(&prepared.controls, "runs")?.children().first().ok_or("The run has no controls.")?;
    Ok(first_run.children().to_vec())
}

/// The optimizers that `spec` offers and whose ids are wanted.
fn optimizers(spec: &Value, is_wanted: fn(&str) -> bool) -> Result<Vec<ChoiceKeys>> {
    let default_run = run_controls(spec, json!({}))?;
    let mut optimizers = Vec::new();
    for choice in options(named(&default_run, "optimizer")?) {
        if !is_wanted(&choice.value) {
            continue;
        }
        let mut run = json!({"optimizer": choice.value});
        // Clipped Scion declares one more key once it is constrained.
        if choice.value == "clipped-scion" {
            run["constrained"] = true.into();
        }
        let mut spec = spec.clone();
        if choice.value == "frank-wolfe" {
            spec["constraints"] = "x^2 + y^2 <= 1".into();
        }
        optimizers.push(ChoiceKeys { choice: choice.clone(), controls: run_controls(&spec, run)? });
    }
    Ok(optimizers)
}

fn schedule_controls(spec: &Value, kind: &str) -> Result<Vec<Control>> {
    let run = run_controls(spec, json!({"schedule": {"kind": kind}}))?;
    Ok(named(&run, "schedule")?.children().to_vec())
}

fn schedules(spec: &Value) -> Result<Vec<ChoiceKeys>> {
    let constant = schedule_controls(spec, "constant")?;
    let mut schedules = Vec::new();
    for choice in options(named(&constant, "kind")?) {
        schedules.push(ChoiceKeys { choice: choice.clone(), controls: schedule_controls(spec, &choice.value)? });
    }
    Ok(schedules)
}

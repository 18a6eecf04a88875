//! The TypeScript types of specs, and the map from a lab's id to its types.

use crate::keys::{ChoiceKeys, Keys, LabKeys, options};
use std::collections::HashSet;
use talweg::labs::CATALOGUE;
use talweg_core::spec::{Control, Kind};
use talweg_lab::listing::Listing;

/// The type of a key at any depth, if it has a name of its own or is open-ended.
pub fn type_by_name(control: &Control) -> Option<&'static str> {
    match control.name.as_str() {
        "runs" => Some("RunSpec[]"),
        "run" => Some("RunSpec"),
        "schedule" => Some("ScheduleSpec"),
        "constants" => Some("Record<string, number>"),
        "param" | "preset" => Some("string"),
        _ => None,
    }
}

fn union_of_options(control: &Control) -> String {
    let literals: Vec<String> = options(control).iter().map(|option| format!("{:?}", option.value)).collect();
    literals.join(" | ")
}

fn type_of(control: &Control) -> String {
    if let Some(name) = type_by_name(control) {
        return name.into();
    }
    match &control.kind {
        Kind::Number(_) | Kind::Seed => "number".into(),
        Kind::Flag | Kind::Action => "boolean".into(),
        Kind::Numbers(_) => "number[]".into(),
        Kind::Bounds => "number[][]".into(),
        Kind::Choice { .. } if control.default.is_number() => "number".into(),
        Kind::Choice { .. } => union_of_options(control),
        Kind::Choices { .. } => format!("({})[]", union_of_options(control)),
        Kind::Group { controls, .. } => {
            let fields: String = controls.iter().map(|control| field(control, &type_of(control))).collect();
            format!("{{\n{fields}}}").replace('\n', "\n  ")
        }
        _ => "string".into(),
    }
}

fn field(control: &Control, field_type: &str) -> String {
    format!("  /** {} */\n  {}?: {field_type};\n", control.help, control.name)
}

/// One interface for all of `choices`. Where several have a key, the first describes it.
fn merged_interface<'a>(name: &str, choices: impl IntoIterator<Item = &'a ChoiceKeys>) -> String {
    let mut text = format!("export interface {name} {{\n");
    let mut declared = HashSet::new();
    for control in choices.into_iter().flat_map(|choice| &choice.controls) {
        if declared.insert(&control.name) {
            text += &field(control, &type_of(control));
        }
    }
    text + "  /** The hyperparameters of a typed rule or formula. */\n  [name: string]: unknown;\n}\n"
}

/// `MoboOsdSpec` for `mobo-osd`.
fn spec_name(id: &str) -> String {
    let mut name = String::new();
    for word in id.split('-') {
        let mut letters = word.chars();
        name.extend(letters.next().map(|initial| initial.to_ascii_uppercase()));
        name.extend(letters);
    }
    name + "Spec"
}

fn lab_interface(lab: &LabKeys) -> String {
    let id = lab.listing.lab.id;
    let is_default_lab = CATALOGUE.labs().next().is_some_and(|first| first.id == id);
    let optional = if is_default_lab { "?" } else { "" };

    let mut text = format!("export interface {} {{\n  lab{optional}: \"{id}\";\n", spec_name(id));
    for control in lab.controls.iter().filter(|control| control.name != "lab") {
        let field_type = lab.key_type(control).map_or_else(|| type_of(control), String::from);
        text += &field(control, &field_type);
    }
    text + "}\n"
}

pub fn spec_types(keys: &Keys) -> String {
    let mut interfaces = vec![
        merged_interface("ScheduleSpec", &keys.schedules),
        merged_interface("RunSpec", &keys.optimizers),
        merged_interface("NetworkRunSpec", keys.network_optimizers.iter().chain(&keys.optimizers)),
    ];
    interfaces.extend(keys.labs.iter().map(lab_interface));
    interfaces.join("\n")
}

pub fn lab_types(listings: &[Listing]) -> String {
    let mut entries = String::new();
    let mut union = String::new();
    for Listing { lab, interface, .. } in listings {
        let spec = format!("specs.{}", spec_name(lab.id));
        let resolved = if interface.resolves_every_key { format!("Required<{spec}>") } else { spec.clone() };
        entries += &format!("  \"{}\": {{ spec: {resolved}; result: results.{} }};\n", lab.id, interface.result.name);
        union += &format!("\n  | {spec}");
    }

    format!(
        "import type * as results from \"./results.js\";
import type * as specs from \"./specs.js\";

/** Each lab's resolved spec and its result. Some keys of a paper's lab exist only in some of its experiments. */
export interface Labs {{
{entries}}}

export type Spec ={union};
"
    )
}

//! The numbers of the spec that a sweep can vary.

use talweg_core::spec::{Control, Range};
use talweg_lab::axes::{Sweepable, add_numbers, add_numbers_of_run};
use talweg_lab::landscape::LandscapeProblem;

pub(super) const HELP: &str = "A coordinate of the start, or any number of the run, its schedule or the formula.";

fn start_coordinate(landscape: &LandscapeProblem, index: usize) -> Sweepable {
    let variable = landscape.problem.formula.variable(index);
    let letter = ["x", "y", "z"].get(index).copied().unwrap_or(&variable);
    let aliases = [&variable, letter, &format!("x{}", index + 1), &index.to_string()];
    // In `f(a, x)`, x is not the first coordinate.
    let variables: Vec<String> =
        (0..landscape.dimension()).map(|other| landscape.problem.formula.variable(other)).collect();
    let is_own = |alias: &&&str| **alias == variable || variables.iter().all(|other| other != **alias);
    let [low, high] = landscape.bounds[index];
    Sweepable {
        names: aliases.iter().filter(is_own).map(|alias| format!("start.{alias}")).collect(),
        label: format!("start {variable}"),
        section: "Start",
        path: format!("start.{index}"),
        range: Range::ANY.slider(low, high),
        coordinate: Some(index),
    }
}

/// The start's coordinates, then every number that `controls` declare for the run, the formula and the noise.
pub(super) fn sweepable(landscape: &LandscapeProblem, controls: &[Control]) -> Vec<Sweepable> {
    let mut controls = Control::flatten(controls);
    let mut all: Vec<Sweepable> = (0..landscape.dimension()).map(|index| start_coordinate(landscape, index)).collect();
    add_numbers_of_run(&mut all, &controls);

    // A count changes the formula itself.
    let counts = landscape.problem.formula.counts();
    controls.retain(|control| !counts.iter().any(|(name, _)| control.path.strip_prefix("constants.") == Some(name)));
    let first_constant = all.len();
    add_numbers(&mut all, &controls, "constants.", "Landscape");
    for constant in &mut all[first_constant..] {
        // A resolved spec names a constant by its whole path.
        constant.names.reverse();
    }

    // Of the spec's own keys, only the noise can be swept.
    controls.retain(|control| control.name == "noise");
    add_numbers(&mut all, &controls, "", "Landscape");
    all
}

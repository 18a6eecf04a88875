//! The typed objectives, with their goals, their names and their reference point.

use super::method::{MAX_OBJECTIVES, pareto_front, reference_beyond};
use crate::box_problem::{BoxProblem, MAX_MAGNITUDE};
use crate::planner::Goal;
use crate::planner::config::read_reference;
use crate::planner::goal::{goals_to_json, negate_maximized, read_goals};
use serde::Serialize;
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::formula::Formula;
use talweg_core::optim::bounded::Descent;
use talweg_core::random::sobol;
use talweg_core::scalar::arg_max;
use talweg_core::spec::{Kind, PanelRow, Param, Reader, Shortcut, Widget, expected};
use talweg_core::text::round_to;
use talweg_lab::landscape::declarations::declared;

/// The Sobol points that the default reference is found from.
const REFERENCE_SAMPLES: usize = 256;

#[derive(Serialize)]
pub(super) struct Objectives {
    pub problem: BoxProblem,
    pub goals: Vec<Goal>,
    /// In the objectives' own units.
    pub reference: Vec<f64>,
    /// Only the figures read these, so no run repeats when they change.
    #[serde(skip)]
    pub labels: Vec<String>,
}

pub(super) fn is_defined(values: &[f64]) -> bool {
    values.iter().all(|value| value.is_finite())
}

/// The points at which every objective is defined.
pub(super) fn defined(points: &[Vec<f64>]) -> Vec<Vec<f64>> {
    points.iter().filter(|values| is_defined(values)).cloned().collect()
}

/// A list of texts, or the lines of one.
fn lines_of(value: &Value) -> Option<Vec<&str>> {
    match value.as_str() {
        Some(text) => Some(text.lines().filter(|line| !line.trim().is_empty()).collect()),
        None => value.as_array()?.iter().map(Value::as_str).collect(),
    }
}

fn read_formulas(reader: &mut Reader) -> Result<Vec<Formula>> {
    let help = "Two to six formulas in x1, x2, …, each on a line of its own.";
    let param = Param::new("objectives", "Objectives", help).main();
    let kind = Kind::Math { multiline: true, reading: vec![] };
    let declared = declared(reader, "objectives", &["bounds"], Some(talweg_core::formula::SUMS));
    reader.value(param, kind, json!(["x^2 + y^2", "(x - 1)^2 + y^2"]), &|value| {
        let lines = lines_of(value).ok_or_else(|| expected("a list of formulas", value))?;
        if !(2..=MAX_OBJECTIVES).contains(&lines.len()) {
            return Err(Error::input(format!("There are 2 to {MAX_OBJECTIVES} objectives, not {}.", lines.len())));
        }
        Ok((declared.parse_all(&lines)?, json!(lines)))
    })
}

fn read_labels(reader: &mut Reader, count: usize) -> Result<Vec<String>> {
    let param = Param::new("labels", "Labels", "The objectives' names in the figures.").hidden();
    let default: Vec<String> = (1..=count).map(|m| format!("f{m}")).collect();
    reader.value(param, Kind::Json, json!(default), &|value| match serde_json::from_value::<Vec<String>>(value.clone())
    {
        Ok(labels) if labels.len() == count => Ok((labels, value.clone())),
        _ => Err(expected(&format!("a list of {count} names"), value)),
    })
}

/// A menu for each objective's goal.
fn goal_panel(labels: &[String], goals: &[Goal]) -> Vec<PanelRow> {
    let mut rows = Vec::new();
    for (m, label) in labels.iter().enumerate() {
        let option = |title: &str, goal: Goal| {
            let mut changed = goals.to_vec();
            changed[m] = goal;
            Shortcut::new(title, json!({"goal": goals_to_json(&changed), "reference": null}))
        };
        let options = vec![option("Minimize", Goal::Min), option("Maximize", Goal::Max)];
        let menu = Widget::Menu { options, chosen: usize::from(goals[m] == Goal::Max) };
        rows.push(PanelRow { label: label.clone(), widgets: vec![menu] });
    }
    rows
}

/// A little beyond the front of a fixed sample and of each objective's own optimum, so that every method and seed is
/// measured from the same point.
fn default_reference(problem: &BoxProblem, goals: &[Goal]) -> Vec<f64> {
    let dimension = problem.space.dimension();
    let losses_at = |x: &[f64]| negate_maximized(goals, &problem.values(x));
    let sample: Vec<Vec<f64>> = (0..REFERENCE_SAMPLES).map(|index| sobol(0, index, dimension)).collect();
    let sample_losses: Vec<Vec<f64>> = sample.iter().map(|x| losses_at(x)).collect();

    let bounds = vec![[0.0, 1.0]; dimension];
    let descent = Descent { bounds: &bounds, steps: 30, tolerance: 0.0 };
    let mut losses = Vec::new();
    for (m, goal) in goals.iter().enumerate() {
        let start = &sample[arg_max(sample_losses.iter().map(|losses| -losses[m]))];
        let (optimum, _) = descent.minimize(start, &mut |x| {
            let gradient = problem.gradient(m, x).iter().map(|entry| goal.loss_sign() * entry).collect();
            (losses_at(x)[m], gradient)
        });
        losses.push(losses_at(&optimum));
    }
    losses.extend(sample_losses);

    let losses = defined(&losses);
    let front = pareto_front(&losses);
    let beyond = reference_beyond(if front.len() > 1 { &front } else { &losses }, goals.len());
    let reference = negate_maximized(goals, &beyond);
    reference.into_iter().map(|value| round_to(value, 6).clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE)).collect()
}

impl Objectives {
    pub fn read(reader: &mut Reader) -> Result<Self> {
        let formulas = read_formulas(reader)?;
        let count = formulas.len();
        let problem = BoxProblem::read(reader, "objectives", formulas)?;
        let goals = read_goals(reader, count)?;
        let labels = read_labels(reader, count)?;
        reader.panel(Param::new("goals", "Goals", ""), goal_panel(&labels, &goals));

        // A preset's reference is for minimizing.
        if goals.contains(&Goal::Max) {
            reader.preset["reference"] = Value::Null;
        }
        let reference = read_reference(reader, count, &default_reference(&problem, &goals))?;
        Ok(Self { problem, goals, reference, labels })
    }

    pub fn count(&self) -> usize {
        self.goals.len()
    }

    /// Whether `values` are at least as good as the reference in every objective.
    pub fn is_within_reference(&self, values: &[f64]) -> bool {
        (0..self.count()).all(|m| self.goals[m].loss_sign() * (self.reference[m] - values[m]) >= 0.0)
    }
}

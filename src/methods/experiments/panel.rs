//! The panel in which each column gets its role.

use super::columns::{Columns, column_names, default_bounds};
use crate::bayes::method::{Input, Rounding};
use crate::planner::Goal;
use crate::planner::goal::goals_to_json;
use serde_json::{Value, json};
use talweg_core::input::Table;
use talweg_core::spec::{PanelRow, Shortcut, Widget};

enum Role {
    Input(Input),
    Outcome(Goal),
    Ignored,
}

/// Sets the entry of `column`, which keeps its place or else goes last. `None` removes it.
fn set_entry<T>(entries: &mut Vec<(usize, T)>, column: usize, value: Option<T>) {
    let position = entries.iter().position(|(other, _)| *other == column);
    match (position, value) {
        (Some(index), Some(value)) => entries[index].1 = value,
        (None, Some(value)) => entries.push((column, value)),
        (_, None) => entries.retain(|(other, _)| *other != column),
    }
}

/// The patch that gives `column` a `role`, and leaves the other columns as they are.
fn role_patch(table: &Table, columns: &Columns, column: usize, role: Role) -> Value {
    let (input, goal) = match role {
        Role::Input(input) => (Some(input), None),
        Role::Outcome(goal) => (None, Some(goal)),
        Role::Ignored => (None, None),
    };
    let mut inputs = columns.inputs.iter().copied().zip(columns.space.inputs.clone()).collect();
    set_entry(&mut inputs, column, input);
    let inputs: Vec<Input> = inputs.into_iter().map(|(_, input)| input).collect();

    let mut outcomes = columns.outcomes.iter().copied().zip(columns.goals.clone()).collect();
    set_entry(&mut outcomes, column, goal);
    let (outcomes, goals): (Vec<usize>, Vec<Goal>) = outcomes.into_iter().unzip();

    let names_where = |condition: fn(&Input) -> bool| -> Vec<&String> {
        inputs.iter().filter(|input| condition(input)).map(|input| &input.name).collect()
    };
    let bounds: Vec<[f64; 2]> = inputs.iter().map(|input| input.bounds).collect();
    let mut patch = json!({
        "inputs": names_where(|_| true),
        "bounds": bounds,
        "log": names_where(|input| input.log),
        "whole": names_where(|input| input.rounding == Rounding::Whole),
        "outcomes": column_names(table, &outcomes),
        "goal": goals_to_json(&goals),
    });
    // Only several outcomes have a reference, and it does not carry over to other goals.
    if goals != columns.goals && goals.len() > 1 && columns.goals.len() > 1 {
        patch["reference"] = json!([]);
    }
    patch
}

fn current_role(columns: &Columns, column: usize) -> Role {
    if let Some(index) = columns.input_index(column) {
        Role::Input(columns.space.inputs[index].clone())
    } else if let Some(index) = columns.outcomes.iter().position(|&outcome| outcome == column) {
        Role::Outcome(columns.goals[index])
    } else {
        Role::Ignored
    }
}

fn role_menu(table: &Table, columns: &Columns, column: usize, current: Role) -> Widget {
    let chosen = match current {
        Role::Input(_) => 0,
        Role::Outcome(Goal::Max) => 1,
        Role::Outcome(Goal::Min) => 2,
        Role::Ignored => 3,
    };
    let input = match current {
        Role::Input(input) => input,
        _ => Input {
            name: table.names[column].clone(),
            bounds: default_bounds(table, column),
            log: false,
            rounding: Rounding::FewDigits,
        },
    };
    let option = |label: &str, role: Role| Shortcut::new(label, role_patch(table, columns, column, role));
    let options = vec![
        option("Input", Role::Input(input)),
        option("Raise", Role::Outcome(Goal::Max)),
        option("Lower", Role::Outcome(Goal::Min)),
        option("Ignore", Role::Ignored),
    ];
    Widget::Menu { options, chosen }
}

/// The bounds of the input at `index`, and its toggles.
fn input_widgets(table: &Table, columns: &Columns, index: usize) -> [Widget; 3] {
    let input = &columns.space.inputs[index];
    let toggle = |label: &str, on: bool, flipped: Input| {
        let patch = role_patch(table, columns, columns.inputs[index], Role::Input(flipped));
        Widget::Toggle { flip: Shortcut::new(label, patch), on }
    };
    let is_whole = input.rounding == Rounding::Whole;
    let flipped_rounding = if is_whole { Rounding::FewDigits } else { Rounding::Whole };
    [
        Widget::Interval { path: format!("bounds.{index}"), value: input.bounds },
        toggle("log", input.log, Input { log: !input.log, ..input.clone() }),
        toggle("whole", is_whole, Input { rounding: flipped_rounding, ..input.clone() }),
    ]
}

pub(super) fn panel_rows(table: &Table, columns: &Columns) -> Vec<PanelRow> {
    let mut rows = Vec::new();
    for (column, name) in table.names.iter().enumerate() {
        let role = current_role(columns, column);
        if matches!(role, Role::Ignored) && !table.is_numeric(column) {
            rows.push(PanelRow { label: format!("{name} is text, so it is not used"), widgets: vec![] });
            continue;
        }
        let mut widgets = vec![role_menu(table, columns, column, role)];
        if let Some(index) = columns.input_index(column) {
            widgets.extend(input_widgets(table, columns, index));
        }
        rows.push(PanelRow { label: name.clone(), widgets });
    }
    rows
}

//! The panel in which each column gets its role.

use super::bookkeeping::holds_numbers;
use super::columns::Columns;
use crate::planner::Goal;
use crate::planner::aim::{Aim, Outcome, Outcomes};
use crate::planner::keys::{Declaration, Seen, declarations_to_json};
use crate::planner::space::{Domain, Input};
use serde_json::{Value, json};
use talweg_core::input::Table;
use talweg_core::spec::{EntryKind, PanelRow, Shortcut, Widget, number_value};
use talweg_core::text::{format_exact, round_to};
use talweg_lab::claims::median;

/// An input that has had more values starts with the ends and the middle of its range as its levels.
const MAX_OFFERED_LEVELS: usize = 30;

enum Role {
    Input(Declaration),
    Outcome(Aim),
    Ignored,
}

/// Sets the entry at `position`, or adds one at the end. `None` removes it.
fn set_entry<T>(entries: &mut Vec<T>, position: Option<usize>, value: Option<T>) {
    match (position, value) {
        (Some(index), Some(value)) => entries[index] = value,
        (None, Some(value)) => entries.push(value),
        (Some(index), None) => drop(entries.remove(index)),
        (None, None) => {}
    }
}

/// A list as it is typed. Semicolons separate it if an item has a comma.
fn list_text(items: &[String]) -> String {
    match items {
        [only] if only.contains(',') => format!("{only};"),
        _ if items.iter().any(|item| item.contains(',')) => items.join("; "),
        _ => items.join(", "),
    }
}

fn menu(options: Vec<Shortcut>, chosen: &str) -> Widget {
    Widget::Menu { chosen: options.iter().position(|option| option.label == chosen).unwrap_or(0), options }
}

pub(super) struct Panel<'a> {
    pub table: &'a Table,
    /// The rows that say which values the columns have.
    pub experiments: &'a [usize],
    pub columns: &'a Columns,
    pub declarations: &'a [Declaration],
    pub inputs: &'a [Input],
    pub outcomes: &'a Outcomes,
}

/// The widgets of one column.
struct ColumnWidgets<'a> {
    panel: &'a Panel<'a>,
    name: &'a String,
    seen: Seen,
    /// Its index among the inputs, and among the outcomes.
    input: Option<usize>,
    outcome: Option<usize>,
}

impl ColumnWidgets<'_> {
    /// The patch that gives the column a `role`, and leaves the others as they are.
    fn patch(&self, role: Role) -> Value {
        let (declaration, aim) = match role {
            Role::Input(declaration) => (Some(declaration), None),
            Role::Outcome(aim) => (None, Some(aim)),
            Role::Ignored => (None, None),
        };
        let mut declarations = self.panel.declarations.to_vec();
        set_entry(&mut declarations, self.input, declaration);
        let mut outcomes = self.panel.outcomes.clone();
        set_entry(&mut outcomes.0, self.outcome, aim.map(|aim| Outcome { name: self.name.clone(), aim }));

        let mut patch = Value::from(declarations_to_json(&declarations));
        patch["inputs"] = declarations.iter().map(|input| input.name.as_str()).collect();
        patch["outcomes"] = outcomes.0.iter().map(|outcome| outcome.name.as_str()).collect();
        patch["goal"] = outcomes.aims().map(Aim::to_json).collect();
        // Only several objectives have a reference, and it does not carry over to other goals.
        let had_reference = self.panel.outcomes.objectives().len() > 1;
        if had_reference && outcomes.objectives().len() > 1 && !outcomes.aims().eq(self.panel.outcomes.aims()) {
            patch["reference"] = json!([]);
        }
        patch
    }

    fn option(&self, label: &str, role: Role) -> Shortcut {
        Shortcut::new(label, self.patch(role))
    }

    /// A round number among the column's own.
    fn typical_value(&self) -> f64 {
        if self.seen.numbers.is_empty() { 0.0 } else { round_to(median(&self.seen.numbers), 2) }
    }

    /// The column as an input that takes its values from the table.
    fn undeclared(&self) -> Declaration {
        Declaration { name: self.name.clone(), ..Declaration::default() }
    }

    fn role_menu(&self, holds_numbers: bool) -> Widget {
        let declaration = self.input.map_or_else(|| self.undeclared(), |input| self.panel.declarations[input].clone());
        let mut options = vec![self.option("Input", Role::Input(declaration))];
        if holds_numbers || self.outcome.is_some() {
            options.extend([
                self.option("Raise", Role::Outcome(Aim::Optimize(Goal::Max))),
                self.option("Lower", Role::Outcome(Aim::Optimize(Goal::Min))),
                self.option("Hit a target", Role::Outcome(Aim::Target(self.typical_value()))),
                self.option("Keep in limits", Role::Outcome(Aim::Within([f64::NEG_INFINITY, self.typical_value()]))),
            ]);
        }
        options.push(self.option("Ignore", Role::Ignored));

        let chosen = match self.outcome.map(|outcome| self.panel.outcomes.0[outcome].aim) {
            Some(Aim::Optimize(Goal::Max)) => "Raise",
            Some(Aim::Optimize(Goal::Min)) => "Lower",
            Some(Aim::Target(_)) => "Hit a target",
            Some(Aim::Within(_)) => "Keep in limits",
            None if self.input.is_some() => "Input",
            None => "Ignore",
        };
        menu(options, chosen)
    }

    /// The menu of the kinds of input that a column of numbers can be.
    fn kind_menu(&self, declaration: &Declaration, input: &Input) -> Widget {
        let [low, high] = declaration.bounds.unwrap_or_else(|| self.seen.range());
        let mut numbers = self.seen.distinct_numbers();
        if !(2..=MAX_OFFERED_LEVELS).contains(&numbers.len()) {
            numbers = vec![low, round_to((low + high) / 2.0, 6), high];
        }
        let names = if self.seen.texts.is_empty() { vec!["A".into(), "B".into()] } else { self.seen.texts.clone() };
        let latest = self.seen.numbers.last().copied().unwrap_or(low);

        let with_levels = |levels: Vec<Value>| Role::Input(Declaration { levels: Some(levels), ..self.undeclared() });
        let options = vec![
            self.option("range", Role::Input(Declaration { bounds: Some([low, high]), ..self.undeclared() })),
            self.option("levels", with_levels(numbers.into_iter().map(number_value).collect())),
            self.option("names", with_levels(names.into_iter().map(Value::from).collect())),
            self.option("held", with_levels(vec![number_value(latest)])),
        ];
        let chosen = match input.domain {
            Domain::Category { .. } => "names",
            _ if declaration.bounds.is_some() => "range",
            _ if input.is_held() => "held",
            _ => "levels",
        };
        menu(options, chosen)
    }

    fn range_widgets(&self, index: usize, declaration: &Declaration, bounds: [f64; 2]) -> Vec<Widget> {
        let toggle =
            |label: &str, on: bool, flipped| Widget::Toggle { flip: self.option(label, Role::Input(flipped)), on };
        vec![
            Widget::Interval { path: format!("bounds.{index}"), value: bounds },
            self.entry("step", declaration.step.map_or(String::new(), format_exact), EntryKind::Number, "steps"),
            toggle("log", declaration.log, Declaration { log: !declaration.log, ..declaration.clone() }),
            toggle("whole", declaration.whole, Declaration { whole: !declaration.whole, ..declaration.clone() }),
        ]
    }

    /// For this input's entry in the object at `key`.
    fn entry(&self, label: &'static str, text: String, holds: EntryKind, key: &str) -> Widget {
        let patch = json!({key: declarations_to_json(self.panel.declarations)[key]});
        Widget::Entry { label, text, holds, patch, at: vec![key.into(), self.name.clone()] }
    }

    fn input_widgets(&self, index: usize) -> Vec<Widget> {
        let declaration = &self.panel.declarations[index];
        let input = &self.panel.inputs[index];
        let mut widgets = Vec::new();
        if self.seen.is_numeric || input.names().is_none() {
            widgets.push(self.kind_menu(declaration, input));
        }
        if let Some(bounds) = declaration.bounds {
            widgets.extend(self.range_widgets(index, declaration, bounds));
            return widgets;
        }

        let levels = Vec::from_iter((0..input.count().unwrap_or(0)).map(|level| input.text(input.value(level))));
        let (label, holds) =
            if input.names().is_some() { ("names", EntryKind::Names) } else { ("values", EntryKind::Numbers) };
        widgets.push(self.entry(label, list_text(&levels), holds, "levels"));
        if input.names().is_none() && !input.is_held() {
            let flipped = Declaration { log: !declaration.log, ..declaration.clone() };
            widgets.push(Widget::Toggle { flip: self.option("log", Role::Input(flipped)), on: declaration.log });
        }
        widgets
    }

    fn outcome_widgets(&self, index: usize) -> Vec<Widget> {
        let aim = self.panel.outcomes.0[index].aim;
        let entry = |label: &'static str, key: &str, value: f64| Widget::Entry {
            label,
            text: if value.is_finite() { format_exact(value) } else { String::new() },
            holds: EntryKind::Number,
            patch: self.patch(Role::Outcome(aim)),
            at: vec!["goal".into(), index.to_string(), key.into()],
        };
        match aim {
            Aim::Optimize(_) => vec![],
            Aim::Target(target) => vec![entry("target", "target", target)],
            Aim::Within([low, high]) => vec![entry("at least", "at_least", low), entry("at most", "at_most", high)],
        }
    }
}

impl Panel<'_> {
    pub fn rows(&self) -> Vec<PanelRow> {
        let mut rows = Vec::new();
        for (column, name) in self.table.names.iter().enumerate() {
            let position = |columns: &[usize]| columns.iter().position(|&other| other == column);
            let seen = Seen::of(name, &[(self.table, self.experiments)]);
            let input = position(&self.columns.inputs);
            let outcome = position(&self.columns.outcomes);
            let of_column = ColumnWidgets { panel: self, name, seen, input, outcome };

            let mut widgets = vec![of_column.role_menu(holds_numbers(self.table, column))];
            widgets.extend(input.into_iter().flat_map(|index| of_column.input_widgets(index)));
            widgets.extend(outcome.into_iter().flat_map(|index| of_column.outcome_widgets(index)));
            rows.push(PanelRow { label: name.clone(), widgets });
        }
        rows
    }
}

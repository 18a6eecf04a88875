//! A table's search space, and what is guessed about it from the rows.

use super::columns::{Columns, column_names};
use super::mixtures::find_mixtures;
use super::rows::{ExperimentRow, Progress};
use crate::planner::MAX_PENDING;
use crate::planner::keys::{Declaration, SpaceReader, read_candidates, with_constraints};
use crate::planner::space::{Candidates, Constraint, Domain, Input, PointSet, SearchSpace};
use serde_json::json;
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::input::{Table, listed};
use talweg_core::spec::{Reader, Shortcut};

/// What was guessed along with the bounds.
fn guess_warnings(reader: &Reader, table: &Table, space: &SearchSpace, declarations: &[Declaration]) -> Vec<String> {
    let names_where = |condition: fn(&Declaration) -> bool| {
        Vec::from_iter(declarations.iter().filter(|input| condition(input)).map(|input| input.name.as_str())).join(", ")
    };
    let mut warnings = Vec::new();
    let is_free_range =
        |(index, input): (usize, &Declaration)| input.bounds.is_some() && !space.is_set_by_candidates(index);
    if declarations.iter().enumerate().any(is_free_range) {
        let range = if table.rows.is_empty() { "the range from 0 to 1" } else { "its range in the table" };
        let mut warning = format!("Set the inputs' bounds. Until then each keeps to {range}.");
        for (key, kind, names) in [
            ("whole", "Whole numbers", names_where(|input| input.whole)),
            ("log", "A log scale", names_where(|input| input.log)),
        ] {
            if reader.is_guessed(key) && !names.is_empty() {
                warning += &format!(" {kind}, going by the values: {names}.");
            }
        }
        warnings.push(warning);
    }
    for (input, declaration) in space.inputs.iter().zip(declarations) {
        if input.is_held() && declaration.levels.is_none() && declaration.bounds.is_none() {
            warnings.push(format!(
                "“{}” is {} in every row, so it is held there.",
                input.name,
                input.text(input.value(0))
            ));
        }
    }
    warnings
}

/// Whether a name is a number with a unit after it, such as `25 °C`.
fn is_quantity(name: &str) -> bool {
    let unit = name.trim_start_matches(|letter: char| letter.is_ascii_digit() || ".,-".contains(letter));
    unit.len() < name.len()
        && (1..=6).contains(&unit.trim().chars().count())
        && !unit.contains(|letter: char| letter.is_ascii_digit())
}

fn category_warning(input: &Input, declaration: &Declaration) -> Option<String> {
    let Domain::Category { names, offered } = &input.domain else { return None };
    let name = &input.name;
    if *offered < names.len() {
        let others = listed(names[*offered..].iter().map(String::as_str));
        return Some(format!(
            "The levels of “{name}” do not include {others}. No such run is suggested, but its results count."
        ));
    }
    (declaration.levels.is_none() && names.len() > 1 && names.iter().all(|name| is_quantity(name))).then(|| {
        format!("“{name}” has units in its cells, such as “{}”, so those count as names. For new values, put the unit in the header.", names[0])
    })
}

/// The space without its constraints, and each input as it was declared. `experiments` are the rows to go by.
pub(super) fn read_inputs(
    reader: &mut Reader,
    table: &Table,
    columns: &Columns,
    experiments: &[usize],
) -> Result<(SearchSpace, Vec<Declaration>)> {
    let names = column_names(table, &columns.inputs);
    let candidates = read_candidates(reader, &names)?;
    let space_reader =
        SpaceReader { names: &names, results: Some((table, experiments)), candidates: candidates.as_ref() };
    let (space, declarations) = space_reader.read(reader)?;
    if reader.is_guessed("bounds") {
        let warnings = guess_warnings(reader, table, &space, &declarations);
        reader.warnings.extend(warnings);
    }
    for (index, declaration) in declarations.iter().enumerate() {
        let is_empty = experiments.iter().all(|&row| table.rows[row][columns.inputs[index]].is_empty());
        if declaration.bounds == Some([0.0, 1.0])
            && is_empty
            && !reader.is_guessed("bounds")
            && !space.is_set_by_candidates(index)
        {
            reader.warnings.push(format!(
                "“{}” keeps to the range from 0 to 1. Set its bounds, if those are not yours.",
                declaration.name
            ));
        }
        reader.warnings.extend(category_warning(&space.inputs[index], declaration));
    }
    Ok((space, declarations))
}

/// Some programs list every possible experiment with a pending result. So many rows become the space's candidates.
pub(super) fn adopt_listed_scope(reader: &mut Reader, space: &mut SearchSpace, rows: &mut Vec<ExperimentRow>) {
    let is_pending = |row: &ExperimentRow| matches!(row.progress, Progress::UnderWay);
    let count = rows.iter().filter(|row| is_pending(row)).count();
    let mut known = PointSet::default();
    let is_allowed = |row: &&ExperimentRow| space.inputs.iter().zip(&row.x).all(|(input, &value)| input.allows(value));
    if count <= MAX_PENDING || space.candidates.is_some() || !rows.iter().any(|row| is_allowed(&row)) {
        return;
    }
    let points = rows.iter().filter(is_allowed).filter(|row| known.insert(&row.x)).map(|row| row.x.clone()).collect();
    space.candidates = Some(Arc::new(Candidates { inputs: (0..space.inputs.len()).collect(), rows: points }));
    rows.retain(|row| !is_pending(row));
    reader.warnings.push(format!(
        "{count} rows have no result. That is more than can be under way ({MAX_PENDING}), so they are the candidates."
    ));
}

/// Reads `constraints`. By default they are the mixtures that the `rows` show, and else those are offered.
pub(super) fn read_constraints(
    reader: &mut Reader,
    table: &Table,
    space: SearchSpace,
    rows: &[ExperimentRow],
) -> Result<SearchSpace> {
    let mut mixtures = find_mixtures(&space, &Vec::from_iter(rows.iter().map(|row| &row.x[..])));
    for mixture in &mixtures {
        let slips = Vec::from_iter(
            rows.iter()
                .filter(|row| !mixture.holds_roughly(&row.x))
                .map(|row| table.row_numbers[row.index].to_string()),
        );
        if !slips.is_empty() {
            let noun = if slips.len() == 1 { "row" } else { "rows" };
            let list = listed(slips.iter().map(String::as_str));
            reader.warnings.push(format!("Check {noun} {list}: all others have {}.", mixture.text));
        }
    }
    let is_feasible = |text: &str| {
        let constrained = |constraint| SearchSpace { constraints: vec![Arc::new(constraint)], ..space.clone() };
        Constraint::parse(text, &space.inputs).and_then(|constraint| constrained(constraint).check_feasible()).is_ok()
    };
    let is_guessed = reader.is_guessed("constraints");
    let adopted: Vec<_> = mixtures.extract_if(.., |mixture| is_guessed && is_feasible(&mixture.text)).collect();
    let space = with_constraints(reader, space, &Vec::from_iter(adopted.iter().map(|mixture| mixture.text.as_str())))?;

    for mixture in adopted {
        let text = mixture.text;
        reader
            .warnings
            .push(format!("The rows are a mixture, in which {text}. That is now a constraint, which you can remove."));
    }
    for mixture in mixtures {
        if !space.constraints.iter().any(|constraint| constraint.equates(&mixture.inputs)) {
            let text = mixture.text;
            reader
                .warnings
                .push(format!("The rows are a mixture, in which {text}, but no constraint keeps suggestions to it."));
            reader.shortcuts.push(Shortcut::new("Keep to the mixture", json!({"constraints.-": text})));
        }
    }
    Ok(space)
}

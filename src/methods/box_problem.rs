//! What the labs of Bayesian optimization share: typed formulas on a box, and a budget of evaluations.

use crate::bayes::method::{MAX_INPUTS, Space, Variable};
use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::formula::Formula;
use talweg_core::spec::{PanelRow, Param, Range, Reader, Widget};
use talweg_lab::landscape::declarations::is_outdated;
use talweg_lab::landscape::read_constants;

const MAX_EVALUATIONS: usize = 500;
/// A value of a larger size counts as undefined.
pub(crate) const MAX_MAGNITUDE: f64 = 1e100;

pub(crate) fn read_evaluations(reader: &mut Reader, default: usize) -> Result<usize> {
    let param = Param::new("evaluations", "Evaluations", "The budget, including the initial points.").main();
    reader.count(param.number(default as f64, Range::whole(1, MAX_EVALUATIONS).slider(1.0, 120.0)))
}

/// The size of the initial design. The default is cut to leave the model half of a small budget.
pub(crate) fn read_initial(reader: &mut Reader, help: &str, default: usize, evaluations: usize) -> Result<usize> {
    let param = Param::new("initial", "Initial points", help);
    let default = default.min(evaluations.div_ceil(2));
    let initial = reader.count(param.number(default as f64, Range::whole(1, MAX_EVALUATIONS).slider(1.0, 40.0)))?;
    if initial > evaluations {
        reader.warnings.push(format!(
            "There are {initial} initial points but {evaluations} evaluations, so the method chooses none."
        ));
    }
    Ok(initial.min(evaluations))
}

/// For each formula, the values of its constants. Formulas that use the same letter share its value.
fn read_formula_constants(reader: &mut Reader, formulas: &[Formula]) -> Result<Vec<Vec<f64>>> {
    let mut letters: Vec<String> = Vec::new();
    let mut index_of = |letter: &String| {
        letters.iter().position(|known| known == letter).unwrap_or_else(|| {
            letters.push(letter.clone());
            letters.len() - 1
        })
    };
    let indices: Vec<Vec<usize>> =
        formulas.iter().map(|formula| formula.constants().iter().map(&mut index_of).collect()).collect();

    let mut counts = Vec::from_iter(formulas.iter().flat_map(Formula::counts).cloned());
    counts.sort_by(|a, b| a.0.cmp(&b.0));
    counts.dedup_by(|a, b| a.0 == b.0);
    let values = read_constants(reader, &letters, &[], &counts)?;
    Ok(indices.iter().map(|indices| indices.iter().map(|&index| values[index]).collect()).collect())
}

/// `bounds`, for the variables of the `widest` formula, which was read from `key`.
fn read_space(reader: &mut Reader, key: &str, widest: &Formula) -> Result<Space> {
    let given = reader.peek("bounds").filter(|_| !is_outdated(reader, "bounds", key));
    let given_count = given.and_then(|bounds| bounds.as_array()).map(Vec::len);
    let dimension = widest.dimension().max(given_count.unwrap_or(0));
    if dimension > MAX_INPUTS {
        return Err(reader.error(key, format!("There are at most {MAX_INPUTS} variables, not {dimension}.")));
    }
    if let Some(count) = given_count.filter(|&count| count < dimension) {
        let warning = format!("There are {dimension} variables but bounds for {count}, so the rest run from −5 to 5.");
        reader.warnings.push(warning);
    }

    let param = Param::new("bounds", "Bounds", "The interval searched, for each variable.").hidden();
    let all_bounds = reader.bounds(param, &vec![[-5.0, 5.0]; dimension])?;
    let mut variables = Vec::new();
    let mut rows = Vec::new();
    for (index, bounds) in all_bounds.into_iter().enumerate() {
        let name = widest.variable(index);
        let widget = Widget::Interval { path: format!("bounds.{index}"), value: bounds };
        rows.push(PanelRow { label: name.clone(), widgets: vec![widget] });
        variables.push(Variable { name, bounds });
    }

    let panel = Param::new("ranges", "Bounds", "");
    reader.panel(if dimension <= 3 { panel.main() } else { panel }, rows);
    Ok(Space { variables })
}

#[derive(Serialize)]
pub(crate) struct BoxProblem {
    formulas: Vec<Formula>,
    /// For each formula, the values of its constants.
    constants: Vec<Vec<f64>>,
    pub space: Space,
}

impl BoxProblem {
    /// Reads the constants and bounds of `formulas`, which were read from `key`.
    pub fn read(reader: &mut Reader, key: &str, formulas: Vec<Formula>) -> Result<Self> {
        let constants = read_formula_constants(reader, &formulas)?;
        let Some(widest) = formulas.iter().max_by_key(|formula| formula.dimension()) else {
            return Err(reader.error(key, "There is no formula."));
        };
        let space = read_space(reader, key, widest)?;
        Ok(Self { formulas, constants, space })
    }

    /// Each formula at a point of the unit cube; NaN where it is undefined or huge.
    pub fn values(&self, unit: &[f64]) -> Vec<f64> {
        let x = self.space.to_native(unit);
        let mut values = Vec::new();
        for (formula, constants) in self.formulas.iter().zip(&self.constants) {
            let (value, undefined) = formula.value(&x, constants);
            let is_usable = undefined == 0.0 && value.abs() <= MAX_MAGNITUDE;
            values.push(if is_usable { value } else { f64::NAN });
        }
        values
    }

    /// One formula's gradient in the unit cube.
    pub fn gradient(&self, formula: usize, unit: &[f64]) -> Vec<f64> {
        let x = self.space.to_native(unit);
        let gradient = self.formulas[formula].slope(&x, &self.constants[formula]).gradient;
        let widths = self.space.variables.iter().map(|variable| variable.bounds[1] - variable.bounds[0]);
        gradient.iter().zip(widths).map(|(entry, width)| entry * width).collect()
    }
}

//! What the labs of Bayesian optimization share: typed formulas on a box.

use crate::bayes::method::{Grain, Input, MOST_INPUTS, Space};
use talweg_core::error::{Error, Result};
use talweg_core::formula::Formula;
use talweg_core::spec::{PanelRow, Param, Range, Reader, Widget};
use talweg_lab::landscape::read_constants;

pub const MOST_EVALUATIONS: usize = 500;

/// The size of the initial design, which by default leaves a model at least half of a small budget.
pub fn read_initial(reader: &mut Reader, param: Param, usual: usize, evaluations: usize) -> Result<usize> {
    let default = usual.min(evaluations.div_ceil(2)) as f64;
    let initial = reader.count(param.number(default, Range::whole(1, MOST_EVALUATIONS).slider(1.0, 40.0)))?;
    if initial > evaluations {
        reader.warnings.push(format!(
            "There are {initial} initial points but {evaluations} evaluations, so the method chooses none."
        ));
    }
    Ok(initial.min(evaluations))
}

pub struct BoxProblem {
    pub formulas: Vec<Formula>,
    /// For each formula, the values of its own letters.
    constants: Vec<Vec<f64>>,
    pub space: Space,
}

impl BoxProblem {
    /// The constants and bounds of `formulas`, which were read from `key`.
    pub fn read(reader: &mut Reader, key: &str, formulas: Vec<Formula>) -> Result<Self> {
        let mut letters: Vec<String> = Vec::new();
        for letter in formulas.iter().flat_map(Formula::constants) {
            letters.extend((!letters.contains(letter)).then(|| letter.clone()));
        }
        let values = read_constants(reader, &letters, &[])?;
        let value_of = |letter: &String| values[letters.iter().position(|known| known == letter).unwrap_or(0)];
        let constants = formulas.iter().map(|formula| formula.constants().iter().map(value_of).collect()).collect();

        let Some(widest) = formulas.iter().max_by_key(|formula| formula.dimension()) else {
            return Err(reader.error(key, "There is no formula."));
        };
        let given =
            reader.peek("bounds").filter(|_| !reader.is_leftover("bounds")).and_then(|bounds| bounds.as_array());
        let dimension = widest.dimension().max(given.map_or(0, Vec::len));
        if dimension > MOST_INPUTS {
            return Err(Error::input(format!("There are at most {MOST_INPUTS} variables, not {dimension}.")).at(key));
        } else if let Some(given) = given.filter(|given| given.len() < dimension) {
            reader.warnings.push(format!(
                "There are {dimension} variables but bounds for {}, so the rest run from −5 to 5.",
                given.len()
            ));
        }
        let param = Param::new("bounds", "Bounds", "The interval searched, for each variable.").hidden();
        let bounds = reader.bounds(param, &vec![[-5.0, 5.0]; dimension])?;
        let input = |(index, &bounds): (usize, &[f64; 2])| Input {
            name: widest.variable(index),
            bounds,
            log: false,
            grain: Grain::Any,
        };
        let space = Space(bounds.iter().enumerate().map(input).collect());
        let row = |(index, input): (usize, &Input)| PanelRow {
            label: input.name.clone(),
            widgets: vec![Widget::Interval { path: format!("bounds.{index}"), value: input.bounds }],
        };
        let panel = Param::new("ranges", "Bounds", "");
        reader.panel(if dimension <= 3 { panel.main() } else { panel }, space.0.iter().enumerate().map(row).collect());
        Ok(Self { formulas, constants, space })
    }

    /// Each formula at a point of the unit cube; NaN where it is undefined or huge.
    pub fn values(&self, unit: &[f64]) -> Vec<f64> {
        let x = self.space.to_native(unit);
        let value = |(formula, constants): (&Formula, &Vec<f64>)| match formula.value(&x, constants) {
            (value, 0.0) if value.abs() <= 1e100 => value,
            _ => f64::NAN,
        };
        self.formulas.iter().zip(&self.constants).map(value).collect()
    }

    /// One formula's gradient in the unit cube.
    pub fn gradient(&self, formula: usize, unit: &[f64]) -> Vec<f64> {
        let gradient = self.formulas[formula].slope(&self.space.to_native(unit), &self.constants[formula]).gradient;
        gradient.iter().zip(&self.space.0).map(|(g, Input { bounds: [low, high], .. })| g * (high - low)).collect()
    }
}

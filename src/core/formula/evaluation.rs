//! A formula's value, gradient and Hessian at a point, with the input checked.

use super::{Declared, Formula, SUMS, Slope};
use crate::error::{Error, Result};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    pub value: f64,
    pub gradient: Vec<f64>,
    pub hessian: Vec<Vec<f64>>,
    pub read_as: String,
    /// Why some of the numbers are not finite, if that is so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'static str>,
}

impl Formula {
    /// The value and derivatives at `x`. Every free letter needs a value in `constants`.
    ///
    /// If these do not fit the formula as it was read, it is read again with them: a constant named `rate` is then one
    /// name, and with two coordinates `x[2]` is the second.
    pub fn evaluate(&self, x: &[f64], constants: &[(String, f64)]) -> Result<Evaluation> {
        let fits = x.len() >= self.dimension() && constants.iter().all(|(name, _)| self.constants.contains(name));
        if fits && self.counts().is_empty() {
            self.evaluate_as_read(x, constants)
        } else {
            Self::evaluate_text(&self.source, x, constants)
        }
    }

    /// Reads `text` with the constants' names and the number of coordinates, and evaluates it.
    #[doc(hidden)]
    pub fn evaluate_text(text: &str, x: &[f64], constants: &[(String, f64)]) -> Result<Evaluation> {
        let names = constants.iter().map(|(name, _)| name.as_str()).collect();
        let values = constants.iter().map(|(name, value)| (name.as_str(), *value)).collect();
        let declared =
            Declared { constants: names, values, coordinates: Some(x.len()), sums: Some(SUMS), ..Declared::default() };
        declared.parse(text)?.evaluate_as_read(x, constants)
    }

    fn evaluate_as_read(&self, x: &[f64], constants: &[(String, f64)]) -> Result<Evaluation> {
        let count = x.len();
        if !(self.dimension()..=super::MAX_VARIABLES).contains(&count) {
            let names = self.variables.join(", ");
            return Err(Error::input(format!("Expected a coordinate for each of {names}, but the point has {count}.")));
        }
        let constants = self.constant_values(constants)?;

        let Slope { value, undefined, gradient } = self.slope(x, &constants);
        let read_as = self.read_as();
        if undefined != 0.0 {
            let gradient = vec![f64::NAN; count];
            let hessian = vec![gradient.clone(); count];
            let reason = Some("The formula is undefined at this point.");
            return Ok(Evaluation { value: f64::NAN, gradient, hessian, read_as, reason });
        }

        let hessian = self.hessian(x, &constants);
        let all_finite = |numbers: &Vec<f64>| numbers.iter().all(|number| number.is_finite());
        let is_finite = value.is_finite() && all_finite(&gradient) && hessian.iter().all(all_finite);
        let reason = if is_finite { None } else { Some("A number overflows at this point.") };
        Ok(Evaluation { value, gradient, hessian, read_as, reason })
    }

    /// The `given` values, in the order of the formula's constants.
    fn constant_values(&self, given: &[(String, f64)]) -> Result<Vec<f64>> {
        let is_known =
            |name: &String| self.constants.contains(name) || self.counts().iter().any(|(count, _)| count == name);
        if let Some((name, _)) = given.iter().find(|(name, _)| !is_known(name)) {
            return Err(Error::input(format!("The formula, read as {}, has no constant “{name}”.", self.read_as())));
        }

        let mut values = Vec::new();
        for name in &self.constants {
            let Some((_, value)) = given.iter().find(|(given, _)| given == name) else {
                let formula = self.read_as();
                let message = format!("“{name}” has no value in {formula}. Give it one, as in the constants {name}=1.");
                return Err(Error::input(message));
            };
            values.push(*value);
        }
        Ok(values)
    }
}

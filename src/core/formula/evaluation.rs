//! Everything about a formula at one point, with the input checked.

use super::Formula;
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
    pub fn evaluate(&self, x: &[f64], constants: &[(String, f64)]) -> Result<Evaluation> {
        if !(self.dimension()..=super::MOST_VARIABLES).contains(&x.len()) {
            let names = self.variables.join(", ");
            return Err(Error::input(format!(
                "Expected a coordinate for each of {names}, but the point has {}.",
                x.len()
            )));
        }
        if let Some((name, _)) = constants.iter().find(|(name, _)| !self.constants.contains(name)) {
            return Err(Error::input(format!("The formula, read as {}, has no constant “{name}”.", self.read_as())));
        }
        let value_of = |name: &String| {
            let missing = || {
                Error::input(format!(
                    "“{name}” has no value in {}. Give it one, as in the constants {name}=1.",
                    self.read_as()
                ))
            };
            constants.iter().find(|(given, _)| given == name).map(|(_, value)| *value).ok_or_else(missing)
        };
        let constants = self.constants.iter().map(value_of).collect::<Result<Vec<f64>>>()?;
        let slope = self.slope(x, &constants);
        let hessian = self.hessian(x, &constants);
        let read_as = self.read_as();
        if slope.undefined != 0.0 {
            let gradient = vec![f64::NAN; x.len()];
            let reason = Some("The formula is undefined at this point.");
            return Ok(Evaluation {
                value: f64::NAN,
                hessian: vec![gradient.clone(); x.len()],
                gradient,
                read_as,
                reason,
            });
        }
        let overflows =
            hessian.iter().flatten().chain(&slope.gradient).chain([&slope.value]).any(|number| !number.is_finite());
        let reason = overflows.then_some("A number overflows at this point.");
        Ok(Evaluation { value: slope.value, gradient: slope.gradient, hessian, read_as, reason })
    }
}

//! What is wanted of each outcome, and the key `goal` of a table or a planner.

use super::Goal;
use crate::box_problem::MAX_MAGNITUDE;
use crate::mobo_osd::method::pareto_indices;
use serde::Serialize;
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::spec::{Kind, Object, Param, Reader, expected, number_value};
use talweg_core::text::format_significant;

const SHAPES: &str = r#""min", "max", {"target": 7}, or limits such as {"at_least": 1, "at_most": 2}"#;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) enum Aim {
    Optimize(Goal),
    Target(f64),
    /// One end may be infinite.
    Within([f64; 2]),
}

impl Aim {
    fn parse(value: &Value) -> Result<Self> {
        let Some(object) = value.as_object() else {
            return if value.is_string() {
                Goal::parse(value).map(Self::Optimize)
            } else {
                Err(expected(SHAPES, value))
            };
        };
        let number = |key: &str| match &value[key] {
            Value::Null => Ok(None),
            given => match given.as_f64().filter(|number| number.abs() <= MAX_MAGNITUDE) {
                None => Err(expected("a number", given)),
                number => Ok(number),
            },
        };
        if object.keys().any(|key| !["target", "at_least", "at_most"].contains(&key.as_str())) {
            return Err(expected(SHAPES, value));
        }
        match (number("target")?, number("at_least")?, number("at_most")?) {
            (Some(target), None, None) => Ok(Self::Target(target)),
            (None, None, None) => Err(Error::input("A target or a limit needs a number.")),
            (None, Some(low), Some(high)) if low >= high => Err(Error::input(format!(
                "The lower limit must be below the upper one, but they are {low} and {high}."
            ))),
            (None, low, high) => Ok(Self::Within([low.unwrap_or(f64::NEG_INFINITY), high.unwrap_or(f64::INFINITY)])),
            _ => Err(Error::input("An outcome has a target or limits, not both.")),
        }
    }

    pub fn to_json(self) -> Value {
        match self {
            Self::Optimize(goal) => json!(goal),
            Self::Target(target) => json!({"target": number_value(target)}),
            Self::Within(limits) => {
                let ends = ["at_least", "at_most"].into_iter().zip(limits).filter(|(_, end)| end.is_finite());
                Object::from_iter(ends.map(|(key, end)| (key.into(), number_value(end)))).into()
            }
        }
    }

    /// The goal of its objective. For a target that is the distance from it, and limits have none.
    pub fn goal(self) -> Option<Goal> {
        match self {
            Self::Optimize(goal) => Some(goal),
            Self::Target(_) => Some(Goal::Min),
            Self::Within(_) => None,
        }
    }

    /// The value of its objective, for an outcome `y`.
    pub fn objective(self, y: f64) -> f64 {
        if let Self::Target(target) = self { (y - target).abs() } else { y }
    }

    /// How far `y` is outside its limits.
    pub fn violation(self, y: f64) -> f64 {
        if let Self::Within([low, high]) = self { (low - y).max(y - high).max(0.0) } else { 0.0 }
    }

    /// Lower is better. For limits it is the violation.
    pub fn loss(self, y: f64) -> f64 {
        self.goal().map_or_else(|| self.violation(y), |goal| goal.loss_sign() * self.objective(y))
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Outcome {
    pub name: String,
    pub aim: Aim,
}

impl Outcome {
    /// Completes “to …”.
    pub fn describe(&self) -> String {
        let name = &self.name;
        let number = |value: f64| format_significant(value, 12);
        match self.aim {
            Aim::Optimize(Goal::Max) => format!("raise {name}"),
            Aim::Optimize(Goal::Min) => format!("lower {name}"),
            Aim::Target(target) => format!("bring {name} to {}", number(target)),
            Aim::Within([low, f64::INFINITY]) => format!("keep {name} at {} or more", number(low)),
            Aim::Within([f64::NEG_INFINITY, high]) => format!("keep {name} at {} or less", number(high)),
            Aim::Within([low, high]) => format!("keep {name} from {} to {}", number(low), number(high)),
        }
    }

    pub fn objective_name(&self) -> String {
        match self.aim {
            Aim::Target(target) => format!("distance of {} from {}", self.name, format_significant(target, 12)),
            _ => self.name.clone(),
        }
    }
}

/// Those that are not only kept within limits are the objectives.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Outcomes(pub Vec<Outcome>);

impl Outcomes {
    /// Reads `goal`, which is one for all outcomes or a list with one for each.
    pub fn read(reader: &mut Reader, names: Vec<String>) -> Result<Self> {
        let help =
            r#""min", "max", {"target": 7} or {"at_least": 1, "at_most": 2}, or a list with one for each outcome."#;
        let count = names.len();
        let aims = reader.value(Param::new("goal", "Goal", help).hidden(), Kind::Json, "min".into(), &|value| {
            let aims = match value.as_array() {
                None => vec![Aim::parse(value)?; count],
                Some(items) if items.len() == count => items.iter().map(Aim::parse).collect::<Result<_>>()?,
                Some(_) => return Err(expected(&format!("one goal for all outcomes, or a list of {count}"), value)),
            };
            let all_agree = aims.windows(2).all(|pair| pair[0] == pair[1]);
            let stored = if all_agree { aims[0].to_json() } else { aims.iter().map(|aim| aim.to_json()).collect() };
            Ok((aims, stored))
        })?;
        Ok(Self(names.into_iter().zip(aims).map(|(name, aim)| Outcome { name, aim }).collect()))
    }

    pub fn aims(&self) -> impl Iterator<Item = Aim> {
        self.0.iter().map(|outcome| outcome.aim)
    }

    /// The index of each outcome that is an objective.
    pub fn objectives(&self) -> Vec<usize> {
        (0..self.0.len()).filter(|&index| self.0[index].aim.goal().is_some()).collect()
    }

    /// Of each objective.
    pub fn goals(&self) -> Vec<Goal> {
        self.aims().filter_map(Aim::goal).collect()
    }

    /// The value of each objective, given all outcomes.
    pub fn objective_values(&self, y: &[f64]) -> Vec<f64> {
        self.aims().zip(y).filter(|(aim, _)| aim.goal().is_some()).map(|(aim, &y)| aim.objective(y)).collect()
    }

    /// The loss of each objective, given all outcomes.
    pub fn losses(&self, y: &[f64]) -> Vec<f64> {
        self.aims().zip(y).filter(|(aim, _)| aim.goal().is_some()).map(|(aim, &y)| aim.loss(y)).collect()
    }

    pub fn has_limits(&self) -> bool {
        self.aims().any(|aim| aim.goal().is_none())
    }

    pub fn are_within_limits(&self, y: &[f64]) -> bool {
        self.aims().zip(y).all(|(aim, &y)| aim.violation(y) == 0.0)
    }

    /// The indices of the `results` that are within the limits, and that no other of those beats in every objective.
    pub fn front(&self, results: &[&[f64]]) -> Vec<usize> {
        let within: Vec<usize> = (0..results.len()).filter(|&index| self.are_within_limits(results[index])).collect();
        let losses: Vec<Vec<f64>> = within.iter().map(|&index| self.losses(results[index])).collect();
        pareto_indices(&losses).into_iter().map(|position| within[position]).collect()
    }
}

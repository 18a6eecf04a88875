//! Whether an outcome is minimized or maximized, and the key `goal`.

use serde::Serialize;
use serde_json::{Value, json};
use talweg_core::error::Result;
use talweg_core::spec::{Choice, Kind, Param, Reader, chosen, expected};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Goal {
    Min,
    Max,
}

impl Goal {
    /// The factor that makes an outcome a loss, which is minimized.
    pub(crate) fn loss_sign(self) -> f64 {
        match self {
            Self::Min => 1.0,
            Self::Max => -1.0,
        }
    }

    /// The factor that makes an outcome a reward, which is maximized.
    pub(crate) fn reward_sign(self) -> f64 {
        -self.loss_sign()
    }

    pub(crate) fn parse(value: &Value) -> Result<Self> {
        let name = chosen(&Choice::list(&[("min", ""), ("max", "")]), value)?;
        Ok(if name == "max" { Self::Max } else { Self::Min })
    }
}

/// Turns outcomes into losses. It is its own inverse.
pub(crate) fn negate_maximized(goals: &[Goal], outcomes: &[f64]) -> Vec<f64> {
    outcomes.iter().zip(goals).map(|(outcome, goal)| goal.loss_sign() * outcome).collect()
}

/// `goal` as a spec stores it: one name if all goals agree, and else a list.
pub(crate) fn goals_to_json(goals: &[Goal]) -> Value {
    let all_agree = goals.windows(2).all(|pair| pair[0] == pair[1]);
    if all_agree { json!(goals.first()) } else { json!(goals) }
}

/// One goal for all of `count` outcomes, or one for each.
pub(crate) fn read_goals(reader: &mut Reader, count: usize) -> Result<Vec<Goal>> {
    let param = Param::new("goal", "Goal", "\"min\" or \"max\", or a list with one of them for each outcome.").hidden();
    reader.value(param, Kind::Json, "min".into(), &|value| {
        let goals = match value.as_array() {
            None => vec![Goal::parse(value)?; count],
            Some(items) if items.len() == count => items.iter().map(Goal::parse).collect::<Result<_>>()?,
            Some(_) => return Err(expected(&format!("\"min\", \"max\" or a list of {count} of them"), value)),
        };
        let stored = goals_to_json(&goals);
        Ok((goals, stored))
    })
}

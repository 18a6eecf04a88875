//! Schedules that users type, such as `lr*(1 - t/T)^2`.

use super::{Rate, SCHEDULE_PATH, ScheduleConfig};
use crate::error::Result;
use crate::formula::{Expr, parse_schedule, typeset};
use crate::scalar::Scalar;
use crate::spec::{Kind, Lift, Liftable, Param, Range, Reader};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct TypedSchedule {
    pub formula: Arc<Expr>,
    pub letters: Vec<(String, Liftable)>,
}

pub(super) fn read(reader: &mut Reader, _: usize) -> Result<ScheduleConfig> {
    let help = "The rate at step t = 0…T−1. Without lr in it, the formula multiplies lr. Other letters become sliders.";
    let param = Param::new("formula", "Rate at step t", help).main();
    let (formula, names) = reader.text(param, "lr*(1 - t/T)^2", &parse_schedule)?;
    reader.offer_as("formula", Kind::Math { multiline: false, reading: vec![typeset::mathml_terms(&formula)] });

    let mut letters = Vec::new();
    for name in &names {
        let param = Param::new(name, name, "A letter of the schedule.").main();
        let value = reader.constant(param.number(1.0, Range::ANY.slider(0.0, 5.0)))?;
        letters.push((name.clone(), Liftable::new(SCHEDULE_PATH, name, value)));
    }
    Ok(ScheduleConfig::Typed(TypedSchedule { formula: Arc::new(formula), letters }))
}

impl TypedSchedule {
    pub(super) fn rate<'a, S: Scalar + Send + Sync + 'a>(&self, lift: Lift<S>, budget: S) -> Rate<'a, S> {
        let formula = Arc::clone(&self.formula);
        let letters: Vec<(String, S)> =
            self.letters.iter().map(|(name, number)| (name.clone(), number.lift(lift))).collect();
        let is_multiplier = formula.names().iter().all(|(name, _)| *name != "lr");
        Box::new(move |lr, t| {
            let value = formula.evaluate_with(&|name| match name {
                "t" | "step" => t,
                "T" | "steps" => budget,
                "lr" => lr,
                _ => letters.iter().find(|(letter, _)| letter == name).map_or(S::of(f64::NAN), |(_, value)| *value),
            });
            if is_multiplier { lr * value } else { value }
        })
    }
}

//! Learning-rate schedules: the rate of update t = 0…T−1, given the peak rate.

mod classic;
mod uba;

use crate::error::Result;
use crate::formula::{Dialect, Expr, free_names, parse_expression, typeset};
use crate::scalar::Scalar;
use crate::spec::{Choice, Kind, Lift, Number, Object, Param, Range, Reader, Settings};
use serde_json::Value;
use std::sync::Arc;

/// The rate as a function of the peak rate and the step.
pub type Rate<'a, S> = Box<dyn Fn(S, S) -> S + Send + Sync + 'a>;

const KINDS: &[(&str, &str)] = &[
    ("constant", "Constant"),
    ("cosine", "Cosine"),
    ("linear", "Linear"),
    ("step", "Step"),
    ("multistep", "Multi-step"),
    ("exponential", "Exponential"),
    ("warmup_cosine", "Warm-up, then cosine"),
    ("onecycle", "One-cycle"),
    ("rex", "REX"),
    ("wsd", "Warm-up, stable, decay"),
    ("uba", "UBA"),
    ("custom", "Your own formula"),
];

const ETA_MIN: Number = Param::new("eta_min", "Lowest rate", "The rate that the decay approaches.")
    .number(0.0, Range::NOT_NEGATIVE.log_slider(1e-6, 1.0));

#[derive(Clone, Debug)]
pub struct Schedule {
    pub kind: String,
    /// The resolved keys.
    pub values: Object,
    formula: Option<Arc<Expr>>,
}

fn read_warmup(reader: &mut Reader, default: usize, steps: usize) -> Result<usize> {
    let range = Range::whole(0, 1_000_000_000).slider(0.0, steps.max(1) as f64);
    let warmup = reader.count(
        Param::new("warmup", "Warm-up steps", "Steps in which the rate rises linearly.").number(default as f64, range),
    )?;
    if warmup >= steps && steps > 0 {
        let outcome = if warmup > steps { "never reaches its peak" } else { "never decays" };
        reader.warnings.push(format!(
            "A warm-up of {warmup} steps fills the budget of {steps}, so the rate only rises and {outcome}."
        ));
    }
    Ok(warmup)
}

fn read_formula(reader: &mut Reader) -> Result<Arc<Expr>> {
    let help = "The rate at step t = 0…T−1. Without lr in it, the formula multiplies lr. Other letters become sliders.";
    let (expr, letters) =
        reader.text(Param::new("formula", "Rate at step t", help).main(), "lr*(1 - t/T)^2", &|text| {
            let (expr, _) = parse_expression(text, Dialect::Schedule)?;
            let letters = free_names(&expr, &["t", "step", "T", "steps", "lr"]).map_err(|error| error.in_text(text))?;
            Ok((expr, letters))
        })?;
    reader.offer_as("formula", Kind::Math { multiline: false, reading: vec![typeset::mathml_terms(&expr)] });
    for letter in &letters {
        reader.letter(
            Param::new(letter, letter, "A letter of the schedule.").main().number(1.0, Range::ANY.slider(0.0, 5.0)),
        )?;
    }
    Ok(Arc::new(expr))
}

impl Schedule {
    pub fn read(reader: &mut Reader, steps: usize) -> Result<Self> {
        let param = Param::new("kind", "Schedule", "How the rate changes over the budget.").main();
        let kind = reader.choice(param, Choice::list(KINDS), "constant")?;
        let mut formula = None;
        match kind.as_str() {
            "uba" => uba::declare(reader, steps)?,
            "custom" => formula = Some(read_formula(reader)?),
            kind => classic::declare(kind, reader, steps)?,
        }
        reader.resets_later_keys("kind", &[]);
        Ok(Self { kind, values: reader.resolved().clone(), formula })
    }

    /// A schedule from its object in a spec, for a budget of `steps`.
    ///
    /// ```
    /// let schedule = talweg::Schedule::new(&serde_json::json!({"kind": "linear"}), 4)?;
    /// assert_eq!(schedule.rates(0.5, 4), [0.5, 0.375, 0.25, 0.125]);
    /// # Ok::<(), talweg::Error>(())
    /// ```
    pub fn new(spec: &Value, steps: usize) -> Result<Self> {
        let mut reader = Reader::new(spec, None);
        reader.expect_object()?;
        let schedule = Self::read(&mut reader, steps)?;
        reader.finish().map(|_| schedule)
    }

    pub fn rates(&self, peak: f64, steps: usize) -> Vec<f64> {
        let rate = self.rate(steps, &|_, value| value);
        (0..steps).map(|t| rate(peak, t as f64)).collect()
    }

    pub fn title(&self) -> &'static str {
        KINDS.iter().find(|(kind, _)| *kind == self.kind).map_or("", |(_, title)| title)
    }

    pub fn rate<'a, S: Scalar + Send + Sync + 'a>(&self, steps: usize, lift: Lift<S>) -> Rate<'a, S> {
        let settings = Settings { values: &self.values, path: "run.schedule", lift };
        let budget = lift("steps", steps.max(1) as f64);
        match &self.formula {
            Some(formula) => typed_rate(Arc::clone(formula), &settings, budget),
            None if self.kind == "uba" => uba::rate(&settings, budget),
            None => classic::rate(&self.kind, &settings, budget),
        }
    }
}

fn typed_rate<'a, S: Scalar + Send + Sync + 'a>(formula: Arc<Expr>, settings: &Settings<S>, budget: S) -> Rate<'a, S> {
    let letters: Vec<(String, S)> = settings.values.keys().map(|name| (name.clone(), settings.number(name))).collect();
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

/// floor(a/b) for whole a and b. The half keeps a GPU's inexact division off the boundary.
fn quotient<S: Scalar>(a: S, b: S) -> S {
    (a.plus(0.5) / b).floor()
}

//! One entry of a race: a method, its parameters and its schedule.

use super::method::{CUSTOM, Family, METHODS, Method, RateUnit};
use super::rules::Rule;
use super::typed::{Interpreter, TypedRule};
use crate::error::{Error, Result};
use crate::scalar::Scalar;
use crate::schedule::Schedule;
use crate::spec::{Choice, Kind, Lift, Number, Object, Param, Range, Reader, Settings, Shortcut};
use crate::text::round_to;
use serde::Serialize;
use serde_json::{Value, json};
use std::sync::Arc;

/// Rates that suit a landscape; each method's default is a multiple of one.
#[derive(Clone, Copy, Debug)]
pub struct TypicalRates {
    /// For gradient descent.
    pub gradient: f64,
    /// For Adam.
    pub length: f64,
}

impl Default for TypicalRates {
    fn default() -> Self {
        Self { gradient: 0.01, length: 0.1 }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Optimizer {
    #[serde(skip)]
    pub method: &'static Method,
    #[serde(skip)]
    pub schedule: Schedule,
    /// The name that the user gave it, or nothing.
    #[serde(skip)]
    pub label: String,
    /// The resolved keys, from which the skipped fields follow.
    pub values: Object,
    pub(super) steps: usize,
    #[serde(skip)]
    typed: Option<Arc<TypedRule>>,
}

/// Guesses from its name what a hyperparameter of a typed rule is for.
fn typed_hyperparameter(name: &str) -> Number<'_> {
    let param = Param::new(name, name, "A hyperparameter of the rule.").main();
    let decay = Range::ANY.slider(0.0, 1.0);
    match name {
        "eps" | "epsilon" => param.number(1e-8, Range::ANY.log_slider(1e-12, 1.0)),
        "wd" | "weight_decay" | "lambda" => param.number(0.01, decay),
        "b2" | "beta2" => param.number(0.999, decay),
        "b" | "b1" | "beta" | "beta1" | "mu" | "momentum" | "alpha" | "gamma" => param.number(0.9, decay),
        _ => param.number(1.0, Range::ANY.slider(0.0, 2.0)),
    }
}

fn read_rule(reader: &mut Reader) -> Result<Arc<TypedRule>> {
    let help = "Assignments to the point x, from the gradient g, the rate lr and the step t = 0, 1, …";
    let rule = reader.text(
        Param::new("rule", "Update rule", help).main(),
        "m = b*m + g\nx = x - lr*sign(m)",
        &TypedRule::parse,
    )?;
    reader.offer_as("rule", Kind::Math { multiline: true, reading: rule.mathml() });
    for name in &rule.hyperparameters {
        reader.letter(typed_hyperparameter(name))?;
    }
    if !rule.reads("lr") {
        reader.warnings.push("A typed rule never uses lr, so its rate and schedule have no effect.".into());
    }
    Ok(Arc::new(rule))
}

fn read_label(text: &str) -> Result<String> {
    if text.chars().count() > 60 || text.chars().any(char::is_control) {
        return Err(Error::input("A label is one line of at most 60 characters."));
    }
    Ok(text.trim().into())
}

impl Optimizer {
    pub fn read(reader: &mut Reader, steps: usize, typical: TypicalRates) -> Result<Self> {
        Self::read_among(reader, steps, typical, &METHODS.iter().collect::<Vec<_>>())
    }

    pub fn read_among(
        reader: &mut Reader,
        steps: usize,
        typical: TypicalRates,
        methods: &[&'static Method],
    ) -> Result<Self> {
        let option =
            |method: &&Method| Choice { section: method.family.title().into(), ..Choice::new(method.id, method.title) };
        let default = if reader.peek("rule").is_some() { CUSTOM.id } else { "sgd" };
        let param = Param::new("optimizer", "Optimizer", "The update rule.").main();
        let id = reader.choice(param, methods.iter().map(option).collect(), default)?;
        let method = *methods.iter().find(|method| method.id == id).unwrap_or(&methods[0]);

        let lr = match method.rate_unit {
            RateUnit::Gradient(factor) => Some(factor * typical.gradient),
            RateUnit::Length(factor) => Some(factor * typical.length),
            RateUnit::Unit => Some(1.0),
            RateUnit::None => None,
        };
        if let Some(lr) = lr {
            let param = Param::new("lr", "Rate", "The learning rate; under a schedule, its peak.").main();
            reader.number(param.number(round_to(lr, 3), Range::NOT_NEGATIVE.log_slider(1e-5, 10.0)))?;
        }
        let typed = if method.family == Family::Typed { Some(read_rule(reader)?) } else { None };
        (method.declare)(reader)?;
        let schedule = match lr {
            Some(_) => {
                let param = Param::new("schedule", "Schedule", "How the rate changes over the budget.");
                reader.group(param, json!({}), &mut |reader| Schedule::read(reader, steps))?
            }
            None => Schedule::new(&json!({}), steps)?,
        };
        let label = reader.text(Param::new("label", "Label", "Its name in the figures."), "", &read_label)?;
        reader.resets_later_keys("optimizer", &["schedule"]);
        Ok(Self { method, schedule, label, values: reader.resolved().clone(), steps, typed })
    }

    /// An optimizer from its object in a spec, such as `{"optimizer": "adam", "lr": 0.1}`, for a budget of `steps`.
    pub fn new(spec: &Value, steps: usize) -> Result<Self> {
        Self::among(spec, steps, &METHODS.iter().collect::<Vec<_>>())
    }

    pub fn among(spec: &Value, steps: usize, methods: &[&'static Method]) -> Result<Self> {
        let mut reader = Reader::new(spec, None);
        reader.expect_object()?;
        let optimizer = Self::read_among(&mut reader, steps, TypicalRates::default(), methods)?;
        reader.finish().map(|_| optimizer)
    }

    /// The peak rate, if the method has one.
    pub fn lr(&self) -> Option<f64> {
        self.number("lr")
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.values.get(name)?.as_f64()
    }

    pub fn settings<'a, S>(&'a self, lift: Lift<'a, S>) -> Settings<'a, S> {
        Settings { values: &self.values, path: "run", lift }
    }

    /// The update rule in its first state; `None` for the methods that only the CPU runs.
    pub fn rule<'a, S: Scalar + Send + Sync + 'a>(
        &self,
        start: &[S],
        lift: Lift<S>,
    ) -> Option<Box<dyn Rule<S> + Send + Sync + 'a>> {
        match &self.typed {
            Some(rule) => Some(Box::new(Interpreter::new(Arc::clone(rule), &self.settings(lift), start, self.steps))),
            None => self.method.rule(&self.settings(lift), start),
        }
    }

    /// The step in the typed-rule language; `None` for the methods that only the CPU runs.
    pub fn equations(&self) -> Option<String> {
        Some((self.method.equations)(&self.values)).filter(|text| !text.is_empty())
    }

    /// Whether its steps depend on differences between losses, which single precision loses near a minimum.
    pub fn compares_losses(&self) -> bool {
        self.equations().is_some_and(|text| text.replace(' ', "").contains("loss("))
    }

    /// The spec of a typed rule that does what this built-in one does.
    pub fn editable_copy(&self) -> Option<Value> {
        let text = self.equations().filter(|_| self.typed.is_none())?;
        let mut copy = json!({"optimizer": CUSTOM.id, "rule": text, "label": format!("My {}", self.method.title)});
        for name in TypedRule::parse(&text).ok()?.hyperparameters.iter().map(String::as_str).chain(["lr", "schedule"]) {
            copy[name] = self.values.get(name)?.clone();
        }
        Some(copy)
    }

    /// The button that puts an editable copy at `path`.
    pub fn copy_shortcut(&self, path: &str) -> Option<Shortcut> {
        self.editable_copy().map(|copy| Shortcut { label: "Edit a copy".into(), patch: json!({path: copy}) })
    }
}

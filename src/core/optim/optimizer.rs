//! One entry of a race: a method, its parameters and its schedule.

use super::algorithm::{Algorithm, RUN_PATH, RunSetup};
use super::constrained::Constraints;
use super::layout::{Layout, Tensor};
use super::method::{Family, METHODS, Method, RateUnit};
use super::rules::BoxedRule;
use super::run::Driver;
use super::typed::{CUSTOM_ID, TypedRule};
use crate::error::{Error, Result};
use crate::formula::Function;
use crate::graph::Traced;
use crate::schedule::{RateFaults, Schedule};
use crate::spec::{Choice, Lift, Liftable, Object, Param, Range, Reader, Shortcut, number_value};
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
    pub algorithm: Arc<Algorithm>,
    #[serde(skip)]
    pub schedule: Schedule,
    /// The name that the user gave it, or nothing.
    #[serde(skip)]
    pub label: String,
    #[serde(skip)]
    lr: Option<f64>,
    /// The layers of a point that is no network's weights. Without any, it is one row.
    #[serde(skip)]
    pub shapes: Vec<Tensor>,
    pub constraints: Option<Arc<Constraints>>,
    /// The resolved keys, from which the skipped fields follow.
    pub values: Object,
    pub(super) steps: usize,
}

impl RateUnit {
    /// `None` for a method without a rate.
    pub fn default_rate(self, typical: TypicalRates) -> Option<f64> {
        match self {
            Self::Gradient(factor) => Some(round_to(factor * typical.gradient, 3)),
            Self::Length(factor) => Some(round_to(factor * typical.length, 3)),
            Self::Unit => Some(1.0),
            Self::None => None,
        }
    }
}

fn read_method(reader: &mut Reader, methods: &[&'static Method]) -> Result<&'static Method> {
    let option =
        |method: &&Method| Choice { section: method.family.title().into(), ..Choice::new(method.id, method.title) };
    let missing = || Error::Internal("An optimizer is missing from its list.".into());
    let first = methods.first().ok_or_else(missing)?;
    let default = if reader.peek("rule").is_some() { CUSTOM_ID } else { first.id };

    let param = Param::new("optimizer", "Optimizer", "The update rule.").main();
    let id = reader.choice(param, methods.iter().map(option).collect(), default)?;
    methods.iter().copied().find(|method| method.id == id).ok_or_else(missing)
}

fn read_lr(reader: &mut Reader, unit: RateUnit, typical: TypicalRates) -> Result<Option<f64>> {
    let Some(default) = unit.default_rate(typical) else { return Ok(None) };
    let param = Param::new("lr", "Rate", "The learning rate; under a schedule, its peak.").main();
    reader.number(param.number(default, Range::NOT_NEGATIVE.log_slider(1e-5, 10.0))).map(Some)
}

fn parse_label(text: &str) -> Result<String> {
    if text.chars().count() > 60 || text.chars().any(char::is_control) {
        return Err(Error::input("A label is one line of at most 60 characters."));
    }
    Ok(text.trim().into())
}

impl Optimizer {
    pub fn read(reader: &mut Reader, steps: usize, typical: TypicalRates) -> Result<Self> {
        Self::read_among(reader, steps, typical, &Vec::from_iter(METHODS))
    }

    /// The first of `methods` is the default.
    pub fn read_among(
        reader: &mut Reader,
        steps: usize,
        typical: TypicalRates,
        methods: &[&'static Method],
    ) -> Result<Self> {
        let method = read_method(reader, methods)?;
        let lr = read_lr(reader, method.rate_unit, typical)?;
        let algorithm = Arc::new((method.constructor.read)(reader)?);
        let schedule = if lr.is_some() {
            let param = Param::new("schedule", "Schedule", "How the rate changes over the budget.");
            reader.group(param, json!({}), &mut |reader| Schedule::read(reader, steps))?
        } else {
            Schedule::new(&json!({}), steps)?
        };
        let label = reader.text(Param::new("label", "Label", "Its name in the figures."), "", &parse_label)?;

        reader.resets_later_keys("optimizer", &["schedule"]);
        let values = reader.resolved().clone();
        let optimizer =
            Self { method, algorithm, schedule, label, lr, shapes: vec![], constraints: None, values, steps };
        reader.warnings.extend(optimizer.rate_warning(&|_, value| value));
        Ok(optimizer)
    }

    /// Reads the key `shapes` too, if the method knows layers. The point has `dimension` coordinates.
    pub fn with_shapes(mut self, reader: &mut Reader, dimension: usize) -> Result<Self> {
        if let Some(read) = self.algorithm.read_shapes {
            self.shapes = read(reader, dimension)?;
            self.values = reader.resolved().clone();
        }
        Ok(self)
    }

    pub fn knows_layers(&self) -> bool {
        self.algorithm.read_shapes.is_some()
    }

    /// [`new`](Self::new), for a run that may have `shapes`.
    pub fn on_vector(spec: &Value, steps: usize, dimension: usize) -> Result<Self> {
        let mut reader = Reader::new(spec, None);
        reader.expect_object()?;
        let optimizer = Self::read(&mut reader, steps, TypicalRates::default())?.with_shapes(&mut reader, dimension)?;
        reader.finish()?;
        Ok(optimizer)
    }

    /// An optimizer from its object in a spec, such as `{"optimizer": "adam", "lr": 0.1}`, for a budget of `steps`.
    pub fn new(spec: &Value, steps: usize) -> Result<Self> {
        Self::among(spec, steps, &Vec::from_iter(METHODS))
    }

    pub fn among(spec: &Value, steps: usize, methods: &[&'static Method]) -> Result<Self> {
        let mut reader = Reader::new(spec, None);
        reader.expect_object()?;
        let optimizer = Self::read_among(&mut reader, steps, TypicalRates::default(), methods)?;
        reader.finish()?;
        Ok(optimizer)
    }

    /// The nearest run among `methods` to one from another lab. Keys that do not apply are dropped, and values that do
    /// not fit give way to their defaults.
    pub fn adapted(spec: &Value, steps: usize, methods: &[&'static Method]) -> Result<Self> {
        Self::read_among(&mut Reader::new(spec, Some(&[])), steps, TypicalRates::default(), methods)
    }

    /// The peak rate, if the method has one.
    pub fn lr(&self) -> Option<f64> {
        self.lr
    }

    /// Changes the peak rate, if the method has one.
    pub fn set_lr(&mut self, lr: f64) {
        if self.lr.is_some() {
            self.lr = Some(lr);
            self.values.insert("lr".into(), number_value(lr));
        }
    }

    /// A method without a rate ignores this.
    pub(super) fn peak_lr(&self) -> f64 {
        self.lr.unwrap_or(0.0)
    }

    /// The peak rate in one run.
    pub(super) fn lifted_lr<S>(&self, lift: Lift<S>) -> S {
        Liftable::new(RUN_PATH, "lr", self.peak_lr()).lift(lift)
    }

    /// The faults of the scheduled rate in the first `updates` steps.
    pub fn rate_faults(&self, updates: usize, lift: Lift<f64>) -> RateFaults {
        self.schedule.faults(self.lifted_lr(lift), self.steps, updates.min(self.steps), lift)
    }

    /// A sentence that names the first step at which the scheduled rate is negative or not finite, if there is one.
    pub fn rate_warning(&self, lift: Lift<f64>) -> Option<String> {
        let name = if self.label.is_empty() { self.method.title } else { &self.label };
        let faults = self.rate_faults(self.steps, lift).describe()?;
        Some(format!("The scheduled rate of {name} {faults}."))
    }

    /// The number at a key that is only known at run time.
    pub fn number(&self, key: &str) -> Option<f64> {
        self.values.get(key)?.as_f64()
    }

    /// The budget that its schedule spans.
    pub fn steps(&self) -> usize {
        self.steps
    }

    fn setup<'a, S>(&'a self, start: &'a [S], lift: Lift<'a, S>, network: Option<&'a Layout<S>>) -> RunSetup<'a, S> {
        let constraints = self.constraints.as_ref();
        RunSetup {
            start,
            steps: self.steps,
            peak_lr: self.lifted_lr(lift),
            lift,
            network,
            shapes: &self.shapes,
            constraints,
        }
    }

    /// The optimizer in its first state.
    pub fn driver(&self, start: &[f64], lift: Lift<f64>, network: Option<&Layout<f64>>) -> Driver {
        (self.algorithm.driver)(&self.setup(start, lift, network))
    }

    /// The update rule in its first state; `None` for a search.
    pub fn rule(&self, start: &[f64], lift: Lift<f64>) -> Option<BoxedRule<'static, f64>> {
        match self.driver(start, lift, None) {
            Driver::Rule(rule) => Some(rule),
            Driver::Search(_) => None,
        }
    }

    /// The update rule that records itself in a graph; `None` for the methods that only the CPU runs.
    pub(super) fn traced_rule<'g>(
        &self,
        start: &[Traced<'g>],
        lift: Lift<Traced<'g>>,
    ) -> Option<BoxedRule<'g, Traced<'g>>> {
        let kernel = self.algorithm.kernel.as_ref()?;
        kernel(&self.setup(start, lift, None))
    }

    pub(super) fn has_kernel(&self) -> bool {
        self.algorithm.kernel.is_some()
    }

    /// The step in the typed-rule language, if it can be written in it.
    pub fn equations(&self) -> Option<&str> {
        self.algorithm.equations.as_deref()
    }

    pub fn parsed_equations(&self) -> Option<TypedRule> {
        TypedRule::parse(self.equations()?).ok()
    }

    /// Whether its steps depend on its rate, which those of a typed rule need not.
    pub fn uses_rate(&self) -> bool {
        self.lr.is_some() && self.parsed_equations().is_none_or(|rule| rule.reads("lr"))
    }

    /// Whether it draws random numbers.
    pub fn is_random(&self) -> bool {
        let draws = |rule: TypedRule| rule.calls(Function::Rand) + rule.calls(Function::Randn) > 0;
        ["cma-es", "differential-evolution"].contains(&self.method.id) || self.parsed_equations().is_some_and(draws)
    }

    /// Whether its steps depend on differences between losses, which single precision loses near a minimum.
    pub fn compares_losses(&self) -> bool {
        self.equations().is_some_and(|text| text.replace(' ', "").contains("loss("))
    }

    /// The spec of a typed rule that does what this built-in one does.
    pub fn editable_copy(&self) -> Option<Value> {
        if self.method.family == Family::Typed {
            return None;
        }
        let text = self.equations()?;
        let hyperparameters = TypedRule::parse(text).ok()?.hyperparameters;

        let mut copy = json!({"optimizer": CUSTOM_ID, "rule": text, "label": format!("My {}", self.method.title)});
        for key in hyperparameters.iter().map(String::as_str).chain(["lr", "schedule"]) {
            copy[key] = self.values.get(key)?.clone();
        }
        if let Some(shapes) = self.values.get("shapes") {
            copy["shapes"] = shapes.clone();
        }
        Some(copy)
    }

    /// The button that puts an editable copy at `path`.
    pub fn copy_shortcut(&self, path: &str) -> Option<Shortcut> {
        self.editable_copy().map(|copy| Shortcut::new("Edit a copy", json!({path: copy})))
    }
}

//! Update rules that users type, such as `m = b*m + g; x = x - lr*sign(m)`.
//!
//! `x` is the point, `g` the gradient where the step begins, `lr` the scheduled rate and `t` the step,
//! from 0 to `T` − 1.
//! A name that is read before it is assigned is state, which starts at 0 unless an `init` line says otherwise.
//! A name that is never assigned is a hyperparameter.

mod analysis;
mod interpreter;

pub use analysis::TypedRule;
pub(super) use interpreter::Interpreter;

use super::algorithm::{RUN_PATH, RuleConfig, RunSetup};
use super::method::{Family, Method, RateUnit, rule_constructor};
use super::rules::BoxedRule;
use crate::error::Result;
use crate::scalar::Scalar;
use crate::spec::{Kind, Liftable, Number, Param, Range, Reader};
use std::sync::Arc;

/// Apart from [`CUSTOM`], so that naming the method does not link its interpreter.
pub(super) const CUSTOM_ID: &str = "custom";

pub(super) const CUSTOM: Method = Method {
    id: CUSTOM_ID,
    title: "Your rule",
    family: Family::Typed,
    colour: 9,
    rate_unit: RateUnit::Length(0.2),
    constructor: rule_constructor!(TypedConfig::read),
};

/// Guesses from its name what a hyperparameter of a typed rule is for.
fn hyperparameter(name: &str) -> Number<'_> {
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

#[derive(Clone)]
struct TypedConfig {
    text: String,
    rule: Arc<TypedRule>,
    /// In the order of the rule's names for them.
    hyperparameters: Vec<Liftable>,
}

impl TypedConfig {
    fn read(reader: &mut Reader) -> Result<Self> {
        let help = "Assignments to the point x, from the gradient g, the rate lr and the step t = 0, 1, …";
        let param = Param::new("rule", "Update rule", help).main();
        let parse = |text: &str| Ok((text.to_string(), TypedRule::parse(text)?));
        let (text, rule) = reader.text(param, "m = b*m + g\nx = x - lr*sign(m)", &parse)?;
        reader.offer_as("rule", Kind::Math { multiline: true, reading: rule.mathml() });

        let mut hyperparameters = Vec::new();
        for name in &rule.hyperparameters {
            let value = reader.constant(hyperparameter(name))?;
            hyperparameters.push(Liftable::new(RUN_PATH, name, value));
        }
        if !rule.reads("lr") {
            reader.warnings.push("A typed rule never uses lr, so its rate and schedule have no effect.".into());
        }
        Ok(Self { text, rule: Arc::new(rule), hyperparameters })
    }
}

impl RuleConfig for TypedConfig {
    fn rule<'a, S: Scalar + Send + Sync + 'a>(&self, setup: &RunSetup<S>) -> BoxedRule<'a, S> {
        let hyperparameters: Vec<S> = self.hyperparameters.iter().map(|number| setup.value(number)).collect();
        let budget = (setup.lift)("steps", setup.steps as f64);
        Box::new(Interpreter::new(Arc::clone(&self.rule), &hyperparameters, setup.start, budget))
    }

    fn equations(&self) -> String {
        self.text.clone()
    }
}

//! Update rules that users type, such as `m = b*m + g; x = x - lr*sign(m)`.
//!
//! `x` is the point, `g` the gradient where the step begins, `lr` the scheduled rate and `t` the step,
//! from 0 to `T` − 1.
//! A name that is read before it is assigned is state, which starts at 0 unless an `init` line says otherwise.
//! A name that is never assigned is a hyperparameter.

mod analysis;
mod evaluation;
mod interpreter;

pub use analysis::TypedRule;
pub(super) use interpreter::{Constants, Interpreter};

use super::algorithm::{Algorithm, RUN_PATH, RuleConfig, RunSetup};
use super::method::{Constructor, Family, Method, RateUnit};
use super::rules::BoxedRule;
use crate::error::{Error, Result};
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
    constructor: Constructor::new(read),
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
    /// The rule's hyperparameters are keys that `reader` has read.
    fn algorithm(text: String, rule: TypedRule, reader: &Reader) -> Result<Algorithm> {
        let mut hyperparameters = Vec::new();
        for name in &rule.hyperparameters {
            let value = reader.resolved().get(name).and_then(|value| value.as_f64());
            let value = value.ok_or_else(|| Error::Internal(format!("A rule's number “{name}” is not declared.")))?;
            hyperparameters.push(Liftable::new(RUN_PATH, name, value));
        }
        let knows_layers = rule.knows_layers();
        let algorithm = Algorithm::rule(Self { text, rule: Arc::new(rule), hyperparameters });
        Ok(if knows_layers { algorithm.knowing_layers() } else { algorithm })
    }
}

fn read(reader: &mut Reader) -> Result<Algorithm> {
    let help = "Assignments to the point x, from the gradient g, the rate lr and the step t = 0, 1, … Try norm(g), \
                layer_norm(g), orthogonalize(g), grad(y), hvp(v) or “stop if”.";
    let param = Param::new("rule", "Update rule", help).main();
    let parse = |text: &str| Ok((text.to_string(), TypedRule::parse(text)?));
    let (text, rule) = reader.text(param, "m = b*m + g\nx = x - lr*sign(m)", &parse)?;
    reader.offer_as("rule", Kind::Math { multiline: true, reading: rule.mathml() });

    for name in &rule.hyperparameters {
        if name == "shapes" && rule.knows_layers() {
            return Err(
                reader.error("rule", "In a rule that knows layers, the name “shapes” is taken. Choose another.")
            );
        }
        reader.constant(hyperparameter(name))?;
    }
    if !rule.reads("lr") {
        reader.warnings.push("A typed rule never uses lr, so its rate and schedule have no effect.".into());
    }
    TypedConfig::algorithm(text, rule, reader)
}

/// A built-in rule that is no more than its `equations`. Their hyperparameters are `numbers`, or keys read earlier.
pub(super) fn built_in(reader: &mut Reader, numbers: &[Number], equations: &str) -> Result<Algorithm> {
    for &number in numbers {
        reader.number(number)?;
    }
    TypedConfig::algorithm(equations.into(), TypedRule::parse(equations)?, reader)
}

impl RuleConfig for TypedConfig {
    fn rule<'a, S: Scalar + Send + Sync + 'a>(&self, setup: &RunSetup<S>) -> BoxedRule<'a, S> {
        let hyperparameters: Vec<S> = self.hyperparameters.iter().map(|number| setup.value(number)).collect();
        let budget = (setup.lift)("steps", setup.steps as f64);
        let constants = Constants { hyperparameters: &hyperparameters, budget, peak: setup.peak_lr };
        Box::new(Interpreter::new(Arc::clone(&self.rule), &constants, setup.start, setup.layout()))
    }

    fn equations(&self) -> String {
        self.text.clone()
    }
}

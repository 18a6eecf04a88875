//! The class that makes a run's optimizer: PyTorch's own, one of the library's, or one written from its equations.

use crate::expression::number;
use crate::module::{Call, Module, quoted};
use crate::rule::RuleClass;
use serde_json::Value;
use talweg_core::error::Result;
use talweg_core::optim::{METHODS, Optimizer};

/// The keys of a run that are no arguments of its class.
const OTHER_KEYS: [&str; 5] = ["optimizer", "schedule", "label", "shapes", "norm"];

fn literal(value: &Value) -> String {
    match value {
        Value::Bool(flag) => if *flag { "True" } else { "False" }.into(),
        Value::String(text) => quoted(text),
        _ => number(value.as_f64().unwrap_or(f64::NAN)),
    }
}

/// The run's keys as arguments, the rate first, without those `left_out` and the switches that are off.
fn arguments(optimizer: &Optimizer, left_out: &[&str]) -> Vec<String> {
    let is_argument = |(key, value): &(&String, &Value)| {
        **value != false && !OTHER_KEYS.contains(&key.as_str()) && !left_out.contains(&key.as_str())
    };
    let mut keys = Vec::from_iter(optimizer.values.iter().filter(is_argument));
    keys.sort_by_key(|(key, _)| *key != "lr");
    keys.iter().map(|(key, value)| format!("{key}={}", literal(value))).collect()
}

fn pytorch_class(optimizer: &Optimizer) -> Option<Call> {
    let class = match optimizer.method.id {
        _ if optimizer.values.get("cautious").is_some_and(|is_on| is_on == true) => return None,
        "sgd" | "momentum" | "nesterov" => "SGD",
        "adagrad" => "Adagrad",
        "rmsprop" => "RMSprop",
        "adam" => "Adam",
        "adamw" => "AdamW",
        "nadam" => "NAdam",
        "radam" => "RAdam",
        "adadelta" => "Adadelta",
        _ => return None,
    };
    let mut arguments = arguments(optimizer, &["beta1", "beta2"]);
    if let Some((beta1, beta2)) = optimizer.number("beta1").zip(optimizer.number("beta2")) {
        arguments.push(format!("betas=({beta1:?}, {beta2:?})"));
    }
    // PyTorch refuses Nesterov without momentum, which is plain SGD.
    if optimizer.method.id == "nesterov" && optimizer.number("momentum") != Some(0.0) {
        arguments.push("nesterov=True".into());
    }
    Some(Call::new(&format!("optim.{class}"), arguments))
}

fn library_class(optimizer: &Optimizer) -> Option<Call> {
    let class = match optimizer.method.id {
        "soap" => "Soap",
        "shampoo" => "Shampoo",
        "scion" | "clipped-scion" if optimizer.values.contains_key("output_norm") => "LayeredScion",
        _ => return None,
    };
    Some(Call::new(class, arguments(optimizer, &[])))
}

/// A class that stands in the file itself. `None` for a search, which `module` then names as left out.
pub fn own_class(
    module: &mut Module,
    optimizer: &Optimizer,
    name: &str,
    has_output_layer: bool,
) -> Result<Option<Call>> {
    if optimizer.method.family.is_search() {
        module.leave_out(name, "it searches, and has no update rule");
        return Ok(None);
    }
    module.count_run();
    if let Some(call) = library_class(optimizer) {
        return Ok(Some(call));
    }

    // A network's Scion with one norm over all weights is that of a formula.
    let flat = || Optimizer::adapted(&optimizer.values.clone().into(), optimizer.steps(), &Vec::from_iter(METHODS));
    let Some(rule) = optimizer.parsed_equations().or(flat()?.parsed_equations()) else { return Ok(None) };
    let class = RuleClass::new(&rule);
    let title = if optimizer.label.is_empty() { optimizer.method.title } else { &optimizer.label };
    let arguments = class.arguments(optimizer, has_output_layer);
    let function = module.define(title, class.definition(title, &arguments));
    Ok(Some(Call::new(&function, arguments.iter().map(|(name, value)| format!("{name}={value}")))))
}

/// [`own_class`], unless PyTorch has the optimizer.
pub fn any_class(
    module: &mut Module,
    optimizer: &Optimizer,
    name: &str,
    has_output_layer: bool,
) -> Result<Option<Call>> {
    let Some(call) = pytorch_class(optimizer) else { return own_class(module, optimizer, name, has_output_layer) };
    module.count_run();
    Ok(Some(call))
}

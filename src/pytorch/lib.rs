//! Writes optimizers, schedules and whole runs as PyTorch code. Each function takes a resolved spec.
//!
//! Users' text appears in the code only in string literals, in comments of one line, and as names made safe.

mod expression;
mod module;
mod names;
mod optimizer;
mod race;
mod rule;
mod schedule;
mod training;

use module::Module;
use serde_json::Value;
use talweg_core::error::{Error, Result};
use talweg_core::optim::{METHODS, Optimizer};
use talweg_lab::roster;

pub struct Code {
    pub text: String,
    /// A sentence for each run that the code leaves out.
    pub omissions: Vec<String>,
}

/// For `landscape` and `training`, a script that reproduces the runs. For any other lab, its [`optimizers`].
pub fn script(spec: &Value) -> Result<Code> {
    match spec["lab"].as_str() {
        Some("landscape") if has_constraints(spec) => {
            Err(Error::input("PyTorch code has no constraints. Remove them, or save a run's class alone."))
        }
        Some("landscape") => race::script(spec),
        Some("training") => training::script(spec),
        _ => optimizers(spec, None),
    }
}

fn has_constraints(spec: &Value) -> bool {
    spec["constraints"][0].is_string()
}

/// The spec's `runs`, or its one `run`, with their names and their paths in it.
fn read_runs(spec: &Value) -> Result<Vec<(Optimizer, String, String)>> {
    let given: Vec<(&Value, String)> = match (&spec["runs"], &spec["run"]) {
        (Value::Array(runs), _) => runs.iter().zip((0..).map(|index| format!("runs.{index}"))).collect(),
        (_, run @ Value::Object(_)) => vec![(run, "run".into())],
        _ => return Err(Error::input("This lab has no list of optimizers to write in Python.")),
    };
    let steps = spec["steps"].as_u64().or(spec["budget"].as_u64()).unwrap_or(0) as usize;
    let read = |run: &Value| match spec["start"].as_array().filter(|_| !has_constraints(spec)) {
        Some(start) => Optimizer::on_vector(run, steps, start.len()),
        None if run["optimizer"] == "svrg" => Err(Error::input("SVRG needs a table's rows, so it has no class.")),
        None if spec.get("start").is_some() => Optimizer::adapted(run, steps, &Vec::from_iter(METHODS)),
        None => Optimizer::adapted(run, steps, &talweg_perceptron::methods()),
    };
    let optimizers: Vec<Optimizer> = given.iter().map(|(run, _)| read(run)).collect::<Result<_>>()?;
    let names = roster::names(&optimizers);
    Ok(optimizers
        .into_iter()
        .zip(names)
        .zip(given)
        .map(|((optimizer, name), (_, path))| (optimizer, name, path))
        .collect())
}

/// A module with a class for each run's rule, and its schedule. `only` is the path of one run, such as `runs.0`.
pub fn optimizers(spec: &Value, only: Option<&str>) -> Result<Code> {
    let mut runs = read_runs(spec)?;
    runs.retain(|(.., path)| only.is_none_or(|only| only == path));
    if runs.is_empty() {
        return Err(Error::input(format!("The spec has no run at “{}”.", only.unwrap_or("runs").escape_debug())));
    }

    let mut module = Module::default();
    let mut usage = String::new();
    for (optimizer, name, _) in &runs {
        let Some(call) = optimizer::own_class(&mut module, optimizer, name, true)? else { continue };
        usage += &format!("\n    optimizer = {}\n", call.with("model.parameters()"));
        if let Some(schedule) = schedule::call(&mut module, optimizer, &optimizer.steps().to_string())? {
            usage += &format!("    schedule = {}\n", schedule.with("optimizer"));
        }
    }
    if spec["lab"] == "compare" {
        usage += "\nThese rates are not tuned: the comparison finds one for each problem.\n";
    }
    module.finish(&format!("Optimizers from Talweg. Use them like PyTorch's own:\n{usage}"), "")
}

//! A race as a script.

use crate::expression::{Context, Writer, number};
use crate::module::{Module, quoted};
use crate::{Code, optimizer, read_runs, schedule};
use serde_json::{Value, json};
use talweg_core::error::Result;
use talweg_core::formula::Formula;
use talweg_core::optim::{Role, Tensor};
use talweg_core::spec::Reader;
use talweg_lab::landscape::constraints::NO_CONSTRAINTS;
use talweg_lab::landscape::{LandscapeOptions, LandscapeProblem};

/// The point is the vector `x`, and the constants are in the dictionary `c`.
struct FormulaNames<'a>(&'a Formula);

impl Context for FormulaNames<'_> {
    fn name(&self, name: &str) -> Option<String> {
        let Self(formula) = self;
        match (0..formula.dimension()).find(|&index| formula.variable(index) == name) {
            Some(index) => Some(format!("x[{index}]")),
            None => formula.constants().iter().any(|constant| constant == name).then(|| format!("c[{}]", quoted(name))),
        }
    }

    fn is_differentiated(&self) -> bool {
        true
    }
}

fn shape(Tensor { block, role }: &Tensor) -> Value {
    if *role == Role::Bias { json!([block.columns]) } else { json!(block.shape()) }
}

/// A call of the library's `function` for each run that has a rule, whose result goes into the dictionary `results`.
pub fn run_calls(module: &mut Module, spec: &Value, function: &str, results: &str) -> Result<String> {
    let mut calls = format!("{results} = {{}}\n");
    for (optimizer, name, _) in read_runs(spec)? {
        let Some(class) = optimizer::any_class(module, &optimizer, &name, spec["lab"] == "training")? else { continue };
        let name = quoted(&name);
        let mut arguments = vec![name.clone(), "problem".into(), class.lambda("params")];
        arguments.extend(schedule::call(module, &optimizer, "T")?.map(|schedule| schedule.lambda("optimizer")));
        if !optimizer.shapes.is_empty() {
            arguments.push(format!("shapes={}", Value::from_iter(optimizer.shapes.iter().map(shape))));
        }
        calls += &format!("{results}[{name}] = {function}(\n    {},\n)\n", arguments.join(",\n    "));
    }
    Ok(calls)
}

pub fn script(spec: &Value) -> Result<Code> {
    let seed = spec["seed"].as_u64().unwrap_or(0);
    let options = LandscapeOptions { constraints: Some(NO_CONSTRAINTS), ..LandscapeOptions::standard("meander", 1) };
    let problem = LandscapeProblem::read(&mut Reader::new(spec, None), seed, options)?.problem;
    let constants = problem.formula.constants().iter().zip(&problem.constants);
    let constants =
        Vec::from_iter(constants.map(|(name, &value)| format!("{}: scalar({})", quoted(name), number(value))));

    let mut module = Module::default();
    let calls = run_calls(&mut module, spec, "race", "paths")?;
    let body = format!(
        "torch.set_default_dtype(torch.float64)
START, T = {:?}, {}
c = {{{}}}


def f(x):
    return {}


problem = Landscape(f, START, T, noise={}, seed={seed})
{calls}",
        problem.start,
        problem.steps,
        constants.join(", "),
        Writer(&FormulaNames(&problem.formula)).tensor(problem.formula.expr()),
        number(problem.noise.unwrap_or(0.0)),
    );
    module.finish("A race from Talweg, in PyTorch. Each run's points end up in `paths`.", &body)
}

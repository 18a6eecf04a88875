//! A race as a PyTorch script. Users' names and labels appear in it only as string literals.

use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::formula::python;
use talweg_core::optim::{Optimizer, Problem};
use talweg_core::schedule::Schedule;

const TEMPLATE: &str = include_str!("script.py.in");

fn constructor(optimizer: &Optimizer) -> Option<String> {
    let (class, keys, extra): (_, &[&str], _) = match optimizer.method.id {
        "sgd" | "momentum" => ("SGD", &["momentum"], String::new()),
        // PyTorch refuses Nesterov without momentum, which is plain SGD.
        "nesterov" => {
            ("SGD", &["momentum"], if optimizer.values["momentum"] == 0 { "" } else { ", nesterov=True" }.into())
        }
        "adagrad" => ("Adagrad", &["eps"], String::new()),
        "rmsprop" => ("RMSprop", &["alpha", "eps"], String::new()),
        id @ ("adam" | "adamw") => {
            let betas = format!(", betas=({:?}, {:?})", optimizer.number("beta1")?, optimizer.number("beta2")?);
            (if id == "adam" { "Adam" } else { "AdamW" }, &["eps"], betas)
        }
        _ => return None,
    };
    let arguments = ["lr"]
        .iter()
        .chain(keys)
        .chain(&["weight_decay"])
        .filter_map(|key| Some(format!(", {key}={:?}", optimizer.number(key)?)));
    Some(format!("optim.{class}([x]{}{extra})", arguments.collect::<String>()))
}

fn scheduler(schedule: &Schedule, lr: f64, steps: usize) -> Option<String> {
    let v = |key: &str| &schedule.values[key];
    let factor = |body: String| format!("sched.LambdaLR(opt, lambda t: {body})");
    Some(match schedule.kind.as_str() {
        _ if lr == 0.0 && schedule.values.get("eta_min").is_some_and(|least| *least != 0) && schedule.kind == "uba" => {
            return None;
        }
        "constant" => factor("1".into()),
        "cosine" => format!("sched.CosineAnnealingLR(opt, T, eta_min={})", v("eta_min")),
        "linear" => format!("sched.LinearLR(opt, 1, {}, total_iters=T)", v("end_factor")),
        "step" => format!("sched.StepLR(opt, {}, gamma={})", v("step_size"), v("gamma")),
        "multistep" => format!("sched.MultiStepLR(opt, {}, gamma={})", v("milestones"), v("gamma")),
        "exponential" => format!("sched.ExponentialLR(opt, gamma={})", v("gamma")),
        "onecycle" => format!(
            "sched.OneCycleLR(opt, {lr:?}, total_steps=T, pct_start={:?}, div_factor={}, final_div_factor={}, cycle_momentum=False)",
            v("pct_start").as_f64()?,
            v("div_factor"),
            v("final_div_factor")
        ),
        "warmup_cosine" => factor(format!(
            "{s} + (1 - {s}) * t / {w} if t < {w} else (1 + math.cos(math.pi * (t - {w}) / (T - {w}))) / 2",
            s = v("start_factor"),
            w = v("warmup")
        )),
        "rex" => factor("(T - t) / (T - t / 2)".into()),
        "wsd" => factor(format!(
            "min(1, (t + 1) / max(1, {} * T), (T - t) / max(1, {} * T))",
            v("warmup_fraction"),
            v("decay_fraction")
        )),
        "uba" => {
            let phases = v("phases").as_u64()?;
            let decaying = (steps as u64).saturating_sub(v("warmup").as_u64()?);
            let or_else = |key: &str, each: &dyn Fn(u64) -> Value| {
                if *v(key) == json!([]) { (0..phases).map(each).collect() } else { v(key).clone() }
            };
            let lengths = or_else("phase_lengths", &|k| json!((k + 1) * decaying / phases - k * decaying / phases));
            let floor = if lr > 0.0 { v("eta_min").as_f64()? / lr } else { 0.0 };
            factor(format!(
                "uba(t, {}, {lengths}, {}, {floor:?})",
                v("warmup"),
                or_else("phase_phi", &|_| v("phi").clone())
            ))
        }
        _ => return None,
    })
}

/// Keeps the part of the template between `# if NAME` and `# end` if it is `wanted`.
fn section(template: &str, name: &str, wanted: bool) -> String {
    let Some((before, rest)) = template.split_once(&format!("# if {name}\n")) else { return template.into() };
    let (inside, after) = rest.split_once("# end\n").unwrap_or((rest, ""));
    section(&[before, if wanted { inside } else { "" }, after].concat(), name, wanted)
}

pub(super) fn script(problem: &Problem, optimizers: &[Optimizer], names: &[String]) -> Result<String> {
    let mut calls = String::new();
    let mut exported = Vec::new();
    for (optimizer, name) in optimizers.iter().zip(names) {
        let schedule = optimizer.lr().and_then(|lr| scheduler(&optimizer.schedule, lr, problem.steps));
        calls += &match constructor(optimizer).zip(schedule) {
            Some((optimizer_code, schedule_code)) => {
                exported.push(optimizer);
                format!(
                    "run(\n    {},\n    lambda x: {optimizer_code},\n    lambda opt: {schedule_code},\n)\n",
                    json!(name)
                )
            }
            None => format!("print({}, \"is left out: PyTorch lacks its optimizer or schedule\")\n", json!(name)),
        };
    }
    if exported.is_empty() {
        return Err(Error::input(
            "PyTorch has none of these runs. It has SGD, momentum, Nesterov, Adagrad, RMSprop, Adam and AdamW, under any built-in schedule.",
        ));
    }
    let template = section(TEMPLATE, "noise", problem.noise.is_some());
    let template = section(&template, "uba", exported.iter().any(|optimizer| optimizer.schedule.kind == "uba"));
    let constants: Value = problem
        .formula
        .constants()
        .iter()
        .zip(&problem.constants)
        .map(|(name, value)| (name.clone(), json!(value)))
        .collect();
    // Users' text goes in last, so that none of it is taken for a placeholder.
    let script = template
        .replace("<start>", &json!(problem.start).to_string())
        .replace("<steps>", &problem.steps.to_string())
        .replace("<noise>", &format!("{:?}, {}", problem.noise.unwrap_or(0.0), problem.seed))
        .replace("<formula>", &python::expression(&problem.formula))
        .replace("<constants>", &constants.to_string());
    Ok(script + &calls)
}

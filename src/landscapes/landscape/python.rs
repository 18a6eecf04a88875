//! A race as a PyTorch script. Users' names and labels appear in it only as string literals.

use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::formula::python;
use talweg_core::optim::{Optimizer, Problem, TorchOptimizer};
use talweg_core::schedule::{ScheduleConfig, Uba};
use talweg_core::spec::{Liftable, number_value};

const TEMPLATE: &str = include_str!("script.py.in");

fn constructor(torch: &TorchOptimizer, lr: f64) -> String {
    let mut arguments = format!("[x], lr={lr:?}");
    for (name, value) in &torch.numbers {
        arguments += &format!(", {name}={value:?}");
    }
    if let Some([beta1, beta2]) = torch.betas {
        arguments += &format!(", betas=({beta1:?}, {beta2:?})");
    }
    if torch.nesterov {
        arguments += ", nesterov=True";
    }
    format!("optim.{}({arguments})", torch.class)
}

/// A number as JSON writes it, which Python reads too.
fn literal(number: &Liftable) -> Value {
    number_value(number.value)
}

fn list(numbers: &[Liftable]) -> Value {
    numbers.iter().map(literal).collect()
}

/// The scheduler that multiplies the peak rate by `factor`, an expression in `t`.
fn lambda_lr(factor: &str) -> String {
    format!("sched.LambdaLR(opt, lambda t: {factor})")
}

/// `None` if the rate is no multiple of the peak rate, because that is 0.
fn uba_factor(uba: &Uba, lr: f64, steps: usize) -> Option<String> {
    if lr == 0.0 && uba.eta_min.value != 0.0 {
        return None;
    }
    let floor = if lr > 0.0 { uba.eta_min.value / lr } else { 0.0 };
    let phases = uba.phases.value as usize;
    let decaying = steps.saturating_sub(uba.warmup.value as usize);

    let lengths = if uba.phase_lengths.is_empty() {
        (0..phases).map(|k| (k + 1) * decaying / phases - k * decaying / phases).collect()
    } else {
        list(&uba.phase_lengths)
    };
    let phis = if uba.phase_phi.is_empty() { vec![literal(&uba.phi); phases].into() } else { list(&uba.phase_phi) };
    Some(format!("uba(t, {}, {lengths}, {phis}, {floor:?})", literal(&uba.warmup)))
}

fn scheduler(schedule: &ScheduleConfig, lr: f64, steps: usize) -> Option<String> {
    use ScheduleConfig::*;

    Some(match schedule {
        Constant => lambda_lr("1"),
        Cosine { eta_min } => format!("sched.CosineAnnealingLR(opt, T, eta_min={})", literal(eta_min)),
        Linear { end_factor } => format!("sched.LinearLR(opt, 1, {}, total_iters=T)", literal(end_factor)),
        Step { step_size, gamma } => format!("sched.StepLR(opt, {}, gamma={})", literal(step_size), literal(gamma)),
        MultiStep { milestones, gamma } => {
            format!("sched.MultiStepLR(opt, {}, gamma={})", list(milestones), literal(gamma))
        }
        Exponential { gamma } => format!("sched.ExponentialLR(opt, gamma={})", literal(gamma)),
        OneCycle { pct_start, div_factor, final_div_factor } => format!(
            "sched.OneCycleLR(opt, {lr:?}, total_steps=T, pct_start={:?}, div_factor={}, final_div_factor={}, cycle_momentum=False)",
            pct_start.value,
            literal(div_factor),
            literal(final_div_factor)
        ),
        WarmupCosine { warmup, start_factor } => lambda_lr(&format!(
            "{s} + (1 - {s}) * t / {w} if t < {w} else (1 + math.cos(math.pi * (t - {w}) / (T - {w}))) / 2",
            s = literal(start_factor),
            w = literal(warmup)
        )),
        Rex => lambda_lr("(T - t) / (T - t / 2)"),
        Wsd { warmup_fraction, decay_fraction } => lambda_lr(&format!(
            "min(1, (t + 1) / max(1, {} * T), (T - t) / max(1, {} * T))",
            literal(warmup_fraction),
            literal(decay_fraction)
        )),
        Uba(uba) => lambda_lr(&uba_factor(uba, lr, steps)?),
        Typed(_) => return None,
    })
}

/// The code that makes the run's optimizer and the code that makes its scheduler, if PyTorch has both.
fn translate(optimizer: &Optimizer, steps: usize) -> Option<(String, String)> {
    let lr = optimizer.lr()?;
    let torch = optimizer.algorithm.pytorch.as_ref()?;
    Some((constructor(torch, lr), scheduler(optimizer.schedule.config(), lr, steps)?))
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
        let name = json!(name);
        let Some((constructor, scheduler)) = translate(optimizer, problem.steps) else {
            calls += &format!("print({name}, \"is left out: PyTorch lacks its optimizer or schedule\")\n");
            continue;
        };
        calls += &format!("run(\n    {name},\n    lambda x: {constructor},\n    lambda opt: {scheduler},\n)\n");
        exported.push(optimizer);
    }
    if exported.is_empty() {
        return Err(Error::input(
            "PyTorch has none of these runs. It has SGD, momentum, Nesterov, Adagrad, RMSprop, Adam and AdamW, under any built-in schedule.",
        ));
    }

    let has_uba = exported.iter().any(|optimizer| matches!(optimizer.schedule.config(), ScheduleConfig::Uba(_)));
    let template = section(TEMPLATE, "noise", problem.noise.is_some());
    let template = section(&template, "uba", has_uba);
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

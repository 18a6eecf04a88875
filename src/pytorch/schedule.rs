//! A run's schedule as a scheduler: PyTorch's own, or a class written from its formula.

use crate::expression::{Context, Writer, number};
use crate::module::{Call, Module};
use crate::names::variable;
use crate::rule::{indented, scalars_line};
use talweg_core::error::Result;
use talweg_core::formula::{Expr, builtin_constant, parse_assignments};
use talweg_core::optim::Optimizer;
use talweg_core::scalar::Binary;
use talweg_core::schedule::{ScheduleConfig, TypedSchedule, Uba};
use talweg_core::spec::Liftable;

// The schedules that PyTorch lacks, in the language of typed rules.
const WARMUP_COSINE: &str = "rising = start_factor + (1 - start_factor)*t/max(warmup, 1)
falling = (1 + cos(pi*(t - warmup)/max(T - warmup, 1)))/2
lr = lr*if(t < warmup, rising, falling)";
const REX: &str = "lr = lr*(T - t)/(T - t/2)";
const WSD: &str = "rising = (t + 1)/max(warmup_fraction*T, 1)
falling = (T - t)/max(decay_fraction*T, 1)
lr = lr*min(min(rising, falling), 1)";
/// PyTorch's OneCycleLR divides by the length of its rise, which may be 0.
const ONE_CYCLE_WITHOUT_RISE: &str = "last = 1/div_factor/final_div_factor
lr = lr*(last + (1 - last)*(1 + cos(pi*t/max(T - 1, 1)))/2)";

struct ScheduleNames;

impl Context for ScheduleNames {
    fn name(&self, name: &str) -> Option<String> {
        match name {
            "t" | "step" => Some("t".into()),
            "T" | "steps" => Some("T".into()),
            _ => builtin_constant(name).is_none().then(|| variable(name)),
        }
    }
}

/// A class whose `lines` assign the rate to `lr`, and the call that makes it for so many `steps`.
fn class(module: &mut Module, title: &str, lines: &[(&str, &Expr)], numbers: &[(&str, f64)], steps: &str) -> Call {
    let names = Vec::from_iter(numbers.iter().map(|(name, _)| variable(name)));
    let mut body = Vec::from_iter((!names.is_empty()).then(|| scalars_line(&names, "self.numbers")));
    for (target, value) in lines {
        let value = Writer(&ScheduleNames).write(value);
        body.push(if *target == "lr" { format!("return {value}") } else { format!("{target} = {value}") });
    }

    let function =
        module.define(title, format!("(BudgetSchedule):\n    def rate(self, lr, t, T):\n{}", indented(&body)));
    let arguments = names.iter().zip(numbers).map(|(name, (_, value))| format!("{name}={}", number(*value)));
    Call::new(&function, [steps.to_string()].into_iter().chain(arguments))
}

fn built_in(module: &mut Module, title: &str, formula: &str, numbers: &[(&str, f64)], steps: &str) -> Result<Call> {
    let assignments = parse_assignments(formula)?;
    let lines = Vec::from_iter(assignments.iter().map(|line| (line.target.as_str(), &line.value)));
    Ok(class(module, title, &lines, numbers, steps))
}

fn typed(module: &mut Module, TypedSchedule { formula, letters }: &TypedSchedule, steps: &str) -> Call {
    let mut rate = Expr::clone(formula);
    if formula.names().iter().all(|(name, _)| *name != "lr") {
        rate = Expr::Chain(Box::new(Expr::Name("lr".into(), 0..0)), vec![(Binary::Mul, rate)]);
    }
    let numbers = Vec::from_iter(letters.iter().map(|(name, letter)| (name.as_str(), letter.value)));
    class(module, "Your schedule", &[("lr", &rate)], &numbers, steps)
}

fn literal(liftable: &Liftable) -> String {
    number(liftable.value)
}

fn list(numbers: &[Liftable]) -> String {
    format!("[{}]", Vec::from_iter(numbers.iter().map(literal)).join(", "))
}

fn uba(uba: &Uba, steps: &str) -> Call {
    let one_phi = vec![uba.phi.clone(); uba.phases.value as usize];
    let mut arguments = vec![
        steps.to_string(),
        format!("phi={}", list(if uba.phase_phi.is_empty() { &one_phi } else { &uba.phase_phi })),
        format!("eta_min={}", literal(&uba.eta_min)),
        format!("warmup={}", literal(&uba.warmup)),
    ];
    if !uba.phase_lengths.is_empty() {
        arguments.push(format!("phase_lengths={}", list(&uba.phase_lengths)));
    }
    Call::new("Uba", arguments)
}

/// `None` for a constant rate. `steps` is the code of the budget.
pub fn call(module: &mut Module, optimizer: &Optimizer, steps: &str) -> Result<Option<Call>> {
    use ScheduleConfig::*;

    let pytorch = |class: &str, arguments: String| Call::new(&format!("sched.{class}"), [arguments]);
    Ok(Some(match optimizer.schedule.config() {
        Constant => return Ok(None),
        Cosine { eta_min } => pytorch("CosineAnnealingLR", format!("{steps}, eta_min={}", literal(eta_min))),
        Linear { end_factor } => pytorch("LinearLR", format!("1, {}, total_iters={steps}", literal(end_factor))),
        Step { step_size, gamma } => pytorch("StepLR", format!("{}, gamma={}", literal(step_size), literal(gamma))),
        MultiStep { milestones, gamma } => {
            pytorch("MultiStepLR", format!("{}, gamma={}", list(milestones), literal(gamma)))
        }
        Exponential { gamma } => pytorch("ExponentialLR", format!("gamma={}", literal(gamma))),
        OneCycle { pct_start, div_factor, final_div_factor } if pct_start.value * optimizer.steps() as f64 == 1.0 => {
            let numbers = [("div_factor", div_factor.value), ("final_div_factor", final_div_factor.value)];
            built_in(module, "One cycle", ONE_CYCLE_WITHOUT_RISE, &numbers, steps)?
        }
        OneCycle { pct_start, div_factor, final_div_factor } => {
            let arguments = format!(
                "{}, total_steps={steps}, pct_start={:?}, div_factor={}, final_div_factor={}, cycle_momentum=False",
                number(optimizer.lr().unwrap_or(0.0)),
                pct_start.value,
                literal(div_factor),
                literal(final_div_factor)
            );
            pytorch("OneCycleLR", arguments)
        }
        WarmupCosine { warmup, start_factor } => {
            let numbers = [("warmup", warmup.value), ("start_factor", start_factor.value)];
            built_in(module, "Warmup cosine", WARMUP_COSINE, &numbers, steps)?
        }
        Rex => built_in(module, "Rex", REX, &[], steps)?,
        Wsd { warmup_fraction, decay_fraction } => {
            let numbers = [("warmup_fraction", warmup_fraction.value), ("decay_fraction", decay_fraction.value)];
            built_in(module, "Wsd", WSD, &numbers, steps)?
        }
        Uba(config) => uba(config, steps),
        Typed(schedule) => typed(module, schedule, steps),
    }))
}

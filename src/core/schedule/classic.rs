//! PyTorch's schedules, REX (Chen, Wolfe and Kyrillidis, 2022) and WSD (Hu et al., 2024).
//!
//! Each is written as lr times a function of t, so that a sweep over lr looks that function up in a table.

use super::{ETA_MIN, Rate, quotient, read_warmup};
use crate::error::Result;
use crate::scalar::{Scalar, sum};
use crate::spec::{Param, Range, Reader, Settings};
use std::f64::consts::PI;

pub(super) fn declare(kind: &str, reader: &mut Reader, steps: usize) -> Result<()> {
    let fraction = |name, label, help, default| Param::new(name, label, help).number(default, Range::FRACTION);
    let divisor = |name, label, help, default| {
        Param::new(name, label, help).number(default, Range::POSITIVE.log_slider(1.0, 1e5))
    };
    let gamma = |default, least| {
        Param::new("gamma", "Factor γ", "What each decay multiplies the rate by.")
            .number(default, Range::POSITIVE.slider(least, 1.0))
    };
    let numbers = match kind {
        "cosine" => vec![ETA_MIN],
        "linear" => vec![fraction("end_factor", "End factor", "The share of the rate left at step T.", 0.0)],
        "step" => {
            let range = Range::whole(1, 1_000_000_000).slider(1.0, steps.max(2) as f64);
            let size = Param::new("step_size", "Steps between drops", "The rate drops at each multiple of this.");
            vec![size.number(steps.div_ceil(3).max(1) as f64, range), gamma(0.1, 0.01)]
        }
        "multistep" => {
            let param = Param::new("milestones", "Milestones", "The steps at which the rate drops.");
            let default = [steps.div_ceil(2) as f64, (3 * steps).div_ceil(4) as f64];
            reader.numbers(param, Range::whole(0, 1_000_000_000).slider(0.0, steps.max(1) as f64), &default, &Ok)?;
            vec![gamma(0.1, 0.01)]
        }
        "exponential" => vec![gamma(0.99, 0.9)],
        "warmup_cosine" => {
            read_warmup(reader, steps / 10, steps)?;
            vec![fraction("start_factor", "Start factor", "The share of the rate at step 0.", 0.1)]
        }
        "onecycle" => vec![
            fraction("pct_start", "Rising share", "The share of the budget in which the rate rises.", 0.3),
            divisor("div_factor", "Start divisor", "The first rate is lr over this.", 25.0),
            divisor("final_div_factor", "End divisor", "The last rate is the first over this.", 1e4),
        ],
        "wsd" => vec![
            fraction("warmup_fraction", "Rising share", "The share of the budget in which the rate rises.", 0.1),
            fraction("decay_fraction", "Falling share", "The share of the budget in which the rate falls.", 0.2),
        ],
        _ => vec![],
    };
    numbers.into_iter().try_for_each(|number| reader.number(number).map(drop))
}

/// Half a cosine wave: `from` at progress 0, `to` at 1.
fn anneal<S: Scalar>(from: S, to: S, progress: S) -> S {
    to + (from - to) * progress.times(PI).cos().plus(1.0).times(0.5)
}

pub(super) fn rate<'a, S: Scalar + Send + Sync + 'a>(kind: &str, settings: &Settings<S>, budget: S) -> Rate<'a, S> {
    let zero = S::of(0.0);
    let one = S::of(1.0);
    let number = |name| settings.number(name);
    match kind {
        "cosine" => {
            let eta_min = number("eta_min");
            Box::new(move |lr, t| anneal(lr, eta_min, t / budget))
        }
        "linear" => {
            let end_factor = number("end_factor");
            Box::new(move |lr, t| lr * (one + (end_factor - one) * t / budget))
        }
        "step" => {
            let gamma = number("gamma");
            let step_size = number("step_size");
            Box::new(move |lr, t| lr * gamma.pow(quotient(t, step_size)))
        }
        "multistep" => {
            let gamma = number("gamma");
            let milestones = settings.list("milestones");
            Box::new(move |lr, t| lr * gamma.pow(sum(milestones.iter().map(|milestone| milestone.at_most(t)))))
        }
        "exponential" => {
            let gamma = number("gamma");
            Box::new(move |lr, t| lr * gamma.pow(t))
        }
        "warmup_cosine" => {
            let warmup = number("warmup");
            let start_factor = number("start_factor");
            Box::new(move |lr, t| {
                let rising = start_factor + start_factor.complement() * t / warmup.max(one);
                let falling = anneal(one, zero, (t - warmup) / (budget - warmup).max(one));
                lr * t.less(warmup).select(rising, falling)
            })
        }
        "onecycle" => {
            let peak_step = number("pct_start") * budget - one;
            let first = one / number("div_factor");
            let last = first / number("final_div_factor");
            Box::new(move |lr, t| {
                // A rise of no length is already at its peak.
                let rising = anneal(first, one, zero.less(peak_step).select(t / peak_step, one));
                let falling = anneal(one, last, (t - peak_step) * (budget - one - peak_step).recip_or_zero());
                lr * t.at_most(peak_step).select(rising, falling)
            })
        }
        "rex" => Box::new(move |lr, t| lr * ((budget - t) / (budget - t.times(0.5)))),
        "wsd" => {
            let warmup = number("warmup_fraction") * budget;
            let decay = number("decay_fraction") * budget;
            Box::new(move |lr, t| lr * (t.plus(1.0) / warmup.max(one)).min((budget - t) / decay.max(one)).min(one))
        }
        _ => Box::new(|lr, _| lr),
    }
}

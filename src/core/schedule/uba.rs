//! The Unified Budget-Aware schedule (Tang, Dong, Zeng, Zhou and Lin, 2025; arXiv 2505.24452).
//!
//! At step j = 1…n of phase k = 1, 2, …, with θ = (2j − 1)π/(2n) + (k − 1)π and c = cos θ:
//!
//! ```text
//! η = η_min + (η_max − η_min) · 2(1 + c) / (2φ + (2 − φ)(1 + c))
//! ```
//!
//! The half-step angle and the phase term are a reconstruction. They are supported by an identity that the
//! tests check: with φ = 2κ these are the Chebyshev steps.

use super::{ETA_MIN, Rate, quotient, read_warmup};
use crate::error::{Error, Result};
use crate::scalar::Scalar;
use crate::spec::{Param, Range, Reader, Settings};
use std::f64::consts::FRAC_PI_2;

const MOST_PHASES: usize = 32;

pub(super) fn declare(reader: &mut Reader, steps: usize) -> Result<()> {
    let phi = Param::new("phi", "Shape φ", "2 is cosine. Less holds the rate high and drops late; more drops early.");
    reader.number(phi.main().number(0.5, Range::POSITIVE.log_slider(0.01, 100.0)))?;
    reader.number(ETA_MIN)?;
    let decaying = steps.saturating_sub(read_warmup(reader, 0, steps)?);

    let listed = |name| reader.peek(name).and_then(|list| list.as_array()).map_or(0, Vec::len);
    let implied = listed("phase_lengths").max(listed("phase_phi")).clamp(1, MOST_PHASES);
    let phases = Param::new("phases", "Phases", "Odd phases fall and even ones rise.");
    let phases = reader.count(phases.number(implied as f64, Range::whole(1, MOST_PHASES).slider(1.0, 9.0)))?;
    let one_per_phase = |list: Vec<f64>| match list.len() {
        length if length == 0 || length == phases => Ok(list),
        length => Err(Error::input(format!("Expected one number for each of the {phases} phases, not {length}."))),
    };
    let lengths = Param::new("phase_lengths", "Phase lengths", "The steps of each phase; empty for equal phases.");
    reader.numbers(lengths, Range::whole(1, 1_000_000_000), &[], &|list| match list.iter().sum::<f64>() {
        total if list.is_empty() || total == decaying as f64 => one_per_phase(list),
        total => Err(Error::input(format!("These add up to {total}, but {decaying} steps follow the warm-up."))),
    })?;
    let shapes = Param::new("phase_phi", "φ of each phase", "Empty to use one φ throughout.");
    reader.numbers(shapes, Range::POSITIVE.log_slider(0.01, 100.0), &[], &one_per_phase).map(drop)
}

pub(super) fn rate<'a, S: Scalar + Send + Sync + 'a>(settings: &Settings<S>, budget: S) -> Rate<'a, S> {
    let one = S::of(1.0);
    let [phi, eta_min, warmup, phases] = ["phi", "eta_min", "warmup", "phases"].map(|name| settings.number(name));
    let lengths = settings.list("phase_lengths");
    let shapes = settings.list("phase_phi");
    let decaying = (budget - warmup).max(one);
    Box::new(move |eta_max, t| {
        let done = (t - warmup).max(S::of(0.0));
        // The phase, from 0, with its first step and its length n.
        let mut k = quotient(done.plus(1.0) * phases - one, decaying);
        let mut first = quotient(k * decaying, phases);
        let mut n = quotient(k.plus(1.0) * decaying, phases) - first;
        let mut end = S::of(0.0);
        for (index, &length) in lengths.iter().enumerate() {
            let begun = if index == 0 { one } else { end.at_most(done) };
            (k, first, n) = (begun.select(S::of(index as f64), k), begun.select(end, first), begun.select(length, n));
            end = end + length;
        }
        let phi = (0..).zip(&shapes).fold(phi, |phi, (index, &shape)| k.equals(S::of(index.into())).select(shape, phi));

        // In half angles the fraction has no cancellation.
        let half_theta = ((done - first).plus(0.5) / n + k).times(FRAC_PI_2);
        let high = half_theta.cos().squared();
        let low = half_theta.sin().squared();
        let fraction = high / (high + phi.times(0.5) * low);
        t.less(warmup).select(eta_max * (t.plus(1.0) / warmup.max(one)), eta_min + (eta_max - eta_min) * fraction)
    })
}

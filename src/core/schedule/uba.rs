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

use super::{ETA_MIN, Rate, ScheduleConfig, lift_all, liftable_list, quotient, read_number, read_warmup};
use crate::error::{Error, Result};
use crate::scalar::Scalar;
use crate::spec::{Lift, Liftable, Param, Range, Reader};
use std::f64::consts::FRAC_PI_2;

const MAX_PHASES: usize = 32;
const PHI_RANGE: Range = Range::POSITIVE.log_slider(0.01, 100.0);
const PHASE_LENGTHS: Param =
    Param::new("phase_lengths", "Phase lengths", "The steps of each phase; empty for equal phases.");
const PHASE_PHI: Param = Param::new("phase_phi", "φ of each phase", "Empty to use one φ throughout.");

#[derive(Clone, Debug)]
pub struct Uba {
    pub phi: Liftable,
    pub eta_min: Liftable,
    pub warmup: Liftable,
    pub phases: Liftable,
    /// Empty for equal phases.
    pub phase_lengths: Vec<Liftable>,
    /// Empty for `phi` throughout.
    pub phase_phi: Vec<Liftable>,
}

pub(super) fn read(reader: &mut Reader, steps: usize) -> Result<ScheduleConfig> {
    let param = Param::new("phi", "Shape φ", "2 is cosine. Less holds the rate high and drops late; more drops early.");
    let phi = read_number(reader, param.main().number(0.5, PHI_RANGE))?;
    let eta_min = read_number(reader, ETA_MIN)?;
    let warmup = read_warmup(reader, 0, steps)?;

    let given_length = |param: Param| reader.peek(param.name).and_then(|list| list.as_array()).map_or(0, Vec::len);
    let implied = given_length(PHASE_LENGTHS).max(given_length(PHASE_PHI)).clamp(1, MAX_PHASES);
    let param = Param::new("phases", "Phases", "Odd phases fall and even ones rise.");
    let phases = read_number(reader, param.number(implied as f64, Range::whole(1, MAX_PHASES).slider(1.0, 9.0)))?;

    let count = phases.value as usize;
    let one_per_phase = |list: Vec<f64>| {
        if list.is_empty() || list.len() == count {
            return Ok(list);
        }
        Err(Error::input(format!("Expected one number for each of the {count} phases, not {}.", list.len())))
    };
    let decaying = steps.saturating_sub(warmup.value as usize);
    let fills_budget = |list: Vec<f64>| {
        let total: f64 = list.iter().sum();
        if list.is_empty() || total == decaying as f64 {
            return one_per_phase(list);
        }
        Err(Error::input(format!("These add up to {total}, but {decaying} steps follow the warm-up.")))
    };
    let lengths = reader.numbers(PHASE_LENGTHS, Range::whole(1, 1_000_000_000), &[], &fills_budget)?;
    let shapes = reader.numbers(PHASE_PHI, PHI_RANGE, &[], &one_per_phase)?;

    let phase_lengths = liftable_list(PHASE_LENGTHS, &lengths);
    let phase_phi = liftable_list(PHASE_PHI, &shapes);
    Ok(ScheduleConfig::Uba(Uba { phi, eta_min, warmup, phases, phase_lengths, phase_phi }))
}

impl Uba {
    pub(super) fn rate<'a, S: Scalar + Send + Sync + 'a>(&self, lift: Lift<S>, budget: S) -> Rate<'a, S> {
        let one = S::of(1.0);
        let phi = self.phi.lift(lift);
        let eta_min = self.eta_min.lift(lift);
        let warmup = self.warmup.lift(lift);
        let phases = self.phases.lift(lift);
        let lengths = lift_all(&self.phase_lengths, lift);
        let shapes = lift_all(&self.phase_phi, lift);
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
                k = begun.select(S::of(index as f64), k);
                first = begun.select(end, first);
                n = begun.select(length, n);
                end = end + length;
            }
            let mut phi = phi;
            for (index, &shape) in shapes.iter().enumerate() {
                phi = k.equals(S::of(index as f64)).select(shape, phi);
            }

            // In half angles the fraction has no cancellation.
            let half_theta = ((done - first).plus(0.5) / n + k).times(FRAC_PI_2);
            let high = half_theta.cos().squared();
            let low = half_theta.sin().squared();
            let fraction = high / (high + phi.times(0.5) * low);
            let rising = eta_max * (t.plus(1.0) / warmup.max(one));
            t.less(warmup).select(rising, eta_min + (eta_max - eta_min) * fraction)
        })
    }
}

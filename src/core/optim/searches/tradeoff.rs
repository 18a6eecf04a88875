//! Trading gradient queries for Hessian queries (Adil, Bullins, Sidford and Zhang, 2025; arXiv 2510.20786).
//!
//! A Hessian that was computed at an anchor stays accurate to δ = L₂R within the distance R. As a preconditioner it
//! removes all curvature above δ, and momentum deals with the rest. This is a practical variant, reconstructed.

use super::newton::NEWTON;
use super::{FullOracle, Search, Term};
use crate::error::Result;
use crate::optim::linear::Spectrum;
use crate::optim::{Algorithm, Constructor, Method, RateUnit, read_number};
use crate::random::{Distribution, draw};
use crate::scalar::{distance, dot, max_abs, norm, plus_scaled, zeros};
use crate::spec::{Number, Param, Range, Reader};
use serde::{Deserialize, Serialize};
use std::ops::ControlFlow::{self, Break, Continue};

pub const RADIUS: Number =
    Param::new("radius", "Radius R", "How far a Hessian is trusted. Less means more Hessians and fewer gradients.")
        .main()
        .number(0.1, Range::closed(1e-12, 1e12).log_slider(0.003, 30.0));
pub const EPSILON: Number = Param::new("epsilon", "Target ε", "A run ends once the gradient's norm is this small.")
    .number(1e-4, Range::closed(1e-30, 1e30).log_slider(1e-8, 0.1));
/// The b of the playground's restart threshold.
pub const DEFAULT_PATIENCE: f64 = 30.0;

pub const TRADEOFF: Method = Method {
    id: "hessian-tradeoff",
    title: "Hessian trade-off",
    colour: 3,
    rate_unit: RateUnit::None,
    constructor: Constructor::new(read),
    ..NEWTON
};

fn read(reader: &mut Reader) -> Result<Algorithm> {
    let radius = read_number(reader, RADIUS)?;
    let epsilon = read_number(reader, EPSILON)?;
    let help = "How fast the Hessian changes. At 0 it is estimated near the start, which costs 8 Hessians.";
    let param = Param::new("l2", "Bound L₂", help);
    let l2 = read_number(reader, param.number(0.0, Range::closed(0.0, 1e30).log_slider(1e-3, 1e4)))?;

    Ok(Algorithm::search(move |setup| {
        let constants = Constants {
            epsilon: setup.value(&epsilon),
            radius: setup.value(&radius),
            // The playground's constants use L₁ only to cap δ.
            l1: f64::INFINITY,
            l2: setup.value(&l2),
            patience: Some(DEFAULT_PATIENCE),
        };
        TradeoffSearch { constants, method: None, is_over: false }
    }))
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Constants {
    pub epsilon: f64,
    pub radius: f64,
    /// Bounds on the Hessian's norm, and on how fast it changes.
    pub l1: f64,
    pub l2: f64,
    /// The b of the playground's restart threshold; `None` for the paper's constants.
    pub patience: Option<f64>,
}

impl Constants {
    /// P, the number of octaves from δ to L₁.
    fn octaves(&self, delta: f64) -> f64 {
        libm::log2(self.l1 / delta).ceil().max(1.0)
    }

    /// The eigenvalue of the metric M where the Hessian's is λ.
    pub fn phi(&self, delta: f64, lambda: f64) -> f64 {
        if self.patience.is_some() {
            return delta + lambda.abs();
        }
        (32.0 * delta + lambda.abs()) * self.octaves(delta) / libm::log2(lambda.abs().max(2.0 * delta) / delta).ceil()
    }
}

/// One `end` of a `pair` of points in a box.
fn random_point(bounds: &[[f64; 2]], end: u64, pair: u64) -> Vec<f64> {
    let coordinate =
        |(axis, [low, high]): (u64, &[f64; 2])| low + (high - low) * draw(Distribution::Uniform, end, pair, axis);
    (0..).zip(bounds).map(coordinate).collect()
}

/// L₁ and L₂, as far as the Hessians at some `pairs` of points of a box show them.
pub fn estimate_bounds(oracle: &mut dyn FullOracle, bounds: &[[f64; 2]], pairs: u64) -> [f64; 2] {
    let spectral_norm = |matrix: &[Vec<f64>]| Spectrum::of(matrix).map_or(0.0, |spectrum| max_abs(&spectrum.values));
    let mut l1 = 0.0_f64;
    let mut l2 = 0.0_f64;
    for pair in 0..pairs {
        let a = random_point(bounds, 0, pair);
        let b = random_point(bounds, 1, pair);
        let at_a = oracle.hessian(&a);
        let at_b = oracle.hessian(&b);
        let change: Vec<Vec<f64>> = at_a.iter().zip(&at_b).map(|(a, b)| plus_scaled(a, -1.0, b)).collect();
        l1 = l1.max(spectral_norm(&at_a)).max(spectral_norm(&at_b));
        l2 = l2.max(spectral_norm(&change) / distance(&a, &b));
    }
    // A quadratic has L₂ = 0 and a plane L₁ = 0 too, but the method divides by both.
    let l1 = if l1 > 0.0 { l1.clamp(1e-20, 1e20) } else { 1.0 };
    [l1, l2.clamp(1e-3 * l1, 1e20)]
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Anchor {
    pub x: Vec<f64>,
    pub metric: Spectrum,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Done,
    Curvature,
    Progress,
    Average,
    /// The gradient or the Hessian is not finite.
    Failed,
}

/// Accelerated steps in the norm of M, since the last restart.
struct Round {
    k: usize,
    s: Vec<f64>,
    /// S, the sum of sᵀMs.
    travelled: f64,
    /// The sum of the points y from the middle of the round on.
    late_sum: Vec<f64>,
    /// The least sᵀMs of the last quarter, and the mean of those points up to that step.
    shortest_step: f64,
    average: Vec<f64>,
}

impl Round {
    fn new(x: &[f64]) -> Self {
        let n = x.len();
        Self {
            k: 0,
            s: zeros(n),
            travelled: 0.0,
            late_sum: zeros(n),
            shortest_step: f64::INFINITY,
            average: x.to_vec(),
        }
    }

    /// Counts the step from `y`, whose sᵀMs is `step_size`, in a round of `length` steps.
    fn record(&mut self, y: &[f64], step_size: f64, length: usize) {
        if self.k >= length / 2 {
            self.late_sum = plus_scaled(&self.late_sum, 1.0, y);
        }
        if self.k >= 3 * length / 4 && step_size < self.shortest_step {
            let count = (self.k + 1 - length / 2) as f64;
            self.shortest_step = step_size;
            self.average = self.late_sum.iter().map(|sum| sum / count).collect();
        }
        self.k += 1;
    }
}

pub struct Tradeoff {
    constants: Constants,
    delta: f64,
    pub anchor: Option<Anchor>,
    pub hessians: usize,
    round: Option<Round>,
}

impl Tradeoff {
    pub fn new(constants: Constants) -> Self {
        let delta = (constants.l2 * constants.radius).min(2.0 * constants.l1);
        Self { constants, delta, anchor: None, hessians: 0, round: None }
    }

    /// Restarted AGD (Li and Lin, 2022): the same rounds with M = L₁·I, no cap and no Hessians.
    pub fn without_hessians(constants: Constants, start: &[f64]) -> Self {
        let axes = 0..start.len();
        let vectors = axes.clone().map(|i| axes.clone().map(|j| f64::from(i == j)).collect()).collect();
        let anchor =
            Anchor { x: start.to_vec(), metric: Spectrum { values: vec![constants.l1; start.len()], vectors } };
        Self {
            delta: constants.l1,
            anchor: Some(anchor),
            ..Self::new(Constants { radius: f64::INFINITY, ..constants })
        }
    }

    /// Queries a Hessian if `x` has left the anchor's ball, and follows any strongly negative curvature in it.
    /// It breaks if that took the step's gradient, with the round's end if it has one.
    fn refresh(&mut self, x: &mut [f64], oracle: &mut dyn FullOracle) -> ControlFlow<Option<End>> {
        let Constants { radius, epsilon, .. } = self.constants;
        if self.anchor.as_ref().is_some_and(|anchor| distance(x, &anchor.x) < radius * (1.0 - 1e-9)) {
            return Continue(());
        }

        self.hessians += 1;
        let Some(mut metric) = Spectrum::of(&oracle.hessian(x)) else { return Break(Some(End::Failed)) };
        let lambda = metric.values[metric.lowest()];
        let v = metric.vectors[metric.lowest()].clone();
        for value in &mut metric.values {
            *value = self.constants.phi(self.delta, *value);
        }
        self.anchor = Some(Anchor { x: x.to_vec(), metric });
        if lambda >= -3.0 * self.delta {
            return Continue(());
        }

        let g = oracle.gradient(x);
        if norm(&g) <= epsilon {
            return Break(Some(End::Done));
        }
        let trial = plus_scaled(x, if dot(&v, &g) > 0.0 { -radius } else { radius }, &v);
        if oracle.loss(&trial) < oracle.known_loss(x) {
            x.copy_from_slice(&trial);
            return Break(Some(End::Curvature));
        }
        Break(None)
    }

    /// Queries one gradient, and says how the round ended if it did.
    pub fn advance(&mut self, x: &mut [f64], oracle: &mut dyn FullOracle) -> Option<End> {
        if self.round.is_none()
            && let Break(end) = self.refresh(x, oracle)
        {
            return end;
        }

        let Constants { epsilon, radius, l2, patience, .. } = self.constants;
        let delta = self.delta;
        let length = (delta.sqrt() / (epsilon * l2).sqrt().sqrt()).ceil().clamp(4.0, 1e9) as usize;
        let (eta, factor) = match patience {
            Some(b) => (1.0, b * b),
            None => (0.25, 4.0 / 3.0 * self.constants.octaves(delta)),
        };
        let Some(Anchor { metric, .. }) = &self.anchor else { return Some(End::Failed) };
        let mut round = self.round.take().unwrap_or_else(|| Round::new(x));

        let y = plus_scaled(x, 1.0 - 1.0 / length as f64, &round.s);
        let g = oracle.gradient(&y);
        if !norm(&g).is_finite() {
            return Some(End::Failed);
        } else if norm(&g) <= epsilon {
            x.copy_from_slice(&y);
            return Some(End::Done);
        }

        let target = plus_scaled(&y, -eta, &metric.apply(&f64::recip, &g));
        let s = plus_scaled(&target, -1.0, x);
        let shrink = (radius / norm(&s)).min(1.0);
        round.s = s.iter().map(|s| shrink * s).collect();
        x.copy_from_slice(&plus_scaled(x, 1.0, &round.s));

        let m = dot(&round.s, &metric.apply(&|phi| phi, &round.s));
        round.travelled += m;
        if shrink < 1.0 || (round.k + 1) as f64 * round.travelled > factor * delta * epsilon / l2 {
            return Some(End::Progress);
        }

        round.record(&y, m, length);
        if round.k == length {
            x.copy_from_slice(&round.average);
            return Some(End::Average);
        }
        self.round = Some(round);
        None
    }
}

/// The method as one of a race's optimizers, with a step for each gradient.
struct TradeoffSearch {
    constants: Constants,
    method: Option<Tradeoff>,
    is_over: bool,
}

impl Search for TradeoffSearch {
    fn step(&mut self, x: &mut [f64], _: f64, oracle: &mut dyn FullOracle) -> Option<f64> {
        if self.is_over {
            return None;
        }
        let mut constants = self.constants;
        let method = self.method.get_or_insert_with(|| {
            if constants.l2 == 0.0 {
                let margin = |x: f64| 0.25 * x.abs().max(1.0);
                let around: Vec<[f64; 2]> = x.iter().map(|&x| [x - margin(x), x + margin(x)]).collect();
                constants.l2 = estimate_bounds(oracle, &around, 4)[1];
            }
            Tradeoff::new(constants)
        });
        self.is_over = matches!(method.advance(x, oracle), Some(End::Done | End::Failed));
        Some(0.0)
    }

    fn terms(&self) -> Vec<Term> {
        let Some(method) = &self.method else { return vec![] };
        vec![
            Term::Number("δ", "the curvature that is left to momentum", method.delta),
            Term::Number("n", "the anchors so far", method.hessians as f64),
            Term::Points("the anchor", method.anchor.iter().map(|anchor| anchor.x.clone()).collect()),
        ]
    }
}

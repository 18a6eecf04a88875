//! The paper's claims, tested on the runs.

use super::trial::{Runs, Trial, is_lagrangian};
use super::{LAGRANGIAN, REPO};
use talweg_core::report::{Claim, Point};
use talweg_core::scalar::sorted_by;
use talweg_lab::claims;

/// Linear interpolation at `x`. NaN outside the points.
fn interpolate(points: &[Point], x: f64) -> f64 {
    for pair in sorted_by(points, |point| point[0]).windows(2) {
        let [x0, y0] = pair[0];
        let [x1, y1] = pair[1];
        if x0 <= x && x < x1 {
            return y0 + (y1 - y0) * (x - x0) / (x1 - x0);
        }
    }
    f64::NAN
}

/// For each seed, the Lagrangian's reward at RePO's unsafe share, between its two nearest runs. NaN outside them.
pub(super) fn equally_safe_rewards(methods: &[Runs]) -> Vec<f64> {
    let Some(repo) = methods.get(REPO) else { return vec![] };
    let mut rewards = Vec::new();
    for (repeat, own) in repo.trials.iter().enumerate() {
        let frontier: Vec<Point> = methods
            .iter()
            .filter(|runs| is_lagrangian(runs))
            .filter_map(|runs| runs.trials.get(repeat))
            .map(|trial| [trial.unsafe_share(), trial.reward()])
            .collect();
        rewards.push(interpolate(&frontier, own.unsafe_share()));
    }
    rewards
}

pub(super) fn claims(methods: &[Runs]) -> Vec<Claim> {
    let safer = claims::better(
        "RePO is unsafe less often than PPO-Lagrangian.",
        "The unsafe share",
        [&methods[REPO].values(Trial::unsafe_share), &methods[LAGRANGIAN].values(Trial::unsafe_share)],
        -1.0,
        0.01,
    );

    let lagrangian_rewards = equally_safe_rewards(methods);
    let mut earns_more = claims::better(
        "It earns more than a Lagrangian that is as safe.",
        "The reward, interpolated along the sweep",
        [&methods[REPO].values(Trial::reward), &lagrangian_rewards],
        1.0,
        0.01,
    );
    if lagrangian_rewards.iter().any(|reward| reward.is_nan()) {
        earns_more.measured = "The Lagrangian's runs do not lie on both sides of RePO's unsafe share. \
                               Unless the budget leaves no choice, other thresholds may."
            .into();
    }
    vec![safer, earns_more]
}

//! The paper's claims, judged over the seeds.

use super::method::detector::ActionVerdict;
use super::relaxation::Trial;
use talweg_core::report::{Claim, Verdict};
use talweg_lab::claims::verdict;

const TIE_MARGIN: f64 = 0.01;

fn constraint_hurts(trials: &[Trial]) -> Claim {
    let constrained = trials.iter().filter(|trial| trial.constrained_fails).count();
    let unconstrained = trials.iter().filter(|trial| trial.unconstrained_fails).count();
    let advantage = |trial: &Trial| f64::from(trial.constrained_fails) - f64::from(trial.unconstrained_fails);
    let advantages: Vec<f64> = trials.iter().map(advantage).collect();
    Claim {
        claim: "The constraint can keep a network from a teacher that it would learn without it.".into(),
        measured: format!(
            "From random starts, {constrained} constrained runs fail, and {unconstrained} unconstrained ones."
        ),
        seeds: trials.len(),
        verdict: verdict(&advantages, TIE_MARGIN),
    }
}

fn relaxing_escapes(trials: &[Trial]) -> Claim {
    let seeds = trials.len();
    let escapes = trials.iter().filter(|trial| trial.escape.is_some()).count();
    let advantages: Vec<f64> = trials.iter().map(|trial| f64::from(trial.escape.is_some()) - 0.5).collect();
    Claim {
        claim: "Relaxing the constraint mostly escapes this trap.".into(),
        measured: format!("{escapes} of {seeds} nudged runs learn the teacher."),
        seeds,
        verdict: verdict(&advantages, TIE_MARGIN),
    }
}

fn escape_changes_action(trials: &[Trial]) -> Claim {
    use ActionVerdict::{DifferentType, Relabelled, Same};

    let escapes: Vec<ActionVerdict> = trials.iter().filter_map(|trial| trial.escape).collect();
    let counts = [Relabelled, DifferentType, Same].map(|kind| {
        let count = escapes.iter().filter(|&&escape| escape == kind).count();
        format!("{} {count}", kind.name())
    });
    let advantage = |escape: &ActionVerdict| f64::from(matches!(escape, Relabelled | DifferentType)) - 0.5;
    let advantages: Vec<f64> = escapes.iter().map(advantage).collect();
    Claim {
        claim: "A run that escapes ends equivariant again, under another action on its neurons.".into(),
        measured: format!("Of {} escapes: {}.", escapes.len(), counts.join(", ")),
        seeds: trials.len(),
        verdict: if escapes.is_empty() { Verdict::Inconclusive } else { verdict(&advantages, TIE_MARGIN) },
    }
}

/// Those about escaping are made only if the shown run `is_trapped`.
pub fn claims(trials: &[Trial], is_trapped: bool) -> Vec<Claim> {
    let mut claims = vec![constraint_hurts(trials)];
    if is_trapped {
        claims.push(relaxing_escapes(trials));
        claims.push(escape_changes_action(trials));
    }
    claims
}

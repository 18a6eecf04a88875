//! The paper's claims, against the comparison.

use super::comparison::Runs;
use super::{KGW, Selection, Watermark};
use talweg_core::report::Claim;
use talweg_lab::claims::{better, lower, mean};

/// For each seed, a method's perplexity at that seed's z-score, if all its curves reach them.
fn perplexities_at(runs: &Runs, z_scores: &[f64]) -> Option<Vec<f64>> {
    runs.trials.iter().zip(z_scores).map(|(trial, &z)| trial.perplexity_at(z)).collect()
}

impl Watermark {
    pub(super) fn claims(&self, methods: &[Runs]) -> Vec<Claim> {
        let Some((ltw, baselines)) = methods.split_first() else { return vec![] };
        let strength = self.delta_index();
        let perplexities = |runs: &Runs| runs.values(|trial| trial.marked[strength].perplexity);
        let detected = |runs: &Runs| runs.values(|trial| trial.detected_at_two_percent(strength));
        let lower_perplexity =
            |claim: &str, other: &[f64]| lower(claim, "Perplexity", [&perplexities(ltw), other], true);
        let z_scores = ltw.values(|trial| trial.marked[strength].mean_z());
        let mut claims = vec![];

        if let Some(kgw) = baselines.iter().find(|runs| runs.id == KGW.id) {
            claims.push(lower_perplexity("LTW-1 writes better text than KGW at the same δ.", &perplexities(kgw)));
            let claim = "It is detected at least as often, so a tie bears it out.";
            claims.push(better(claim, "Detected at 2% false positives", [&detected(ltw), &detected(kgw)], 1.0, 0.02));
            if let Some(matched) = perplexities_at(kgw, &z_scores) {
                claims.push(lower_perplexity("It writes better text than KGW at the same z.", &matched));
            }
        }

        let mut matched_sweets = vec![];
        let mut caveats = String::new();
        for sweet in baselines.iter().filter(|runs| matches!(runs.method.selection, Selection::Entropy(_))) {
            match perplexities_at(sweet, &z_scores) {
                Some(matched) => matched_sweets.push((&sweet.title, matched)),
                None => caveats += &format!(" {} does not always reach that z.", sweet.title),
            }
        }
        if let Some((title, matched)) = matched_sweets.iter().min_by(|(_, a), (_, b)| mean(a).total_cmp(&mean(b))) {
            let claim = format!("It writes better text than {title}, the best SWEET that gets there, at the same z.");
            let mut claim = lower_perplexity(&claim, matched);
            claim.measured += &caveats;
            claims.push(claim);
        }
        claims
    }
}

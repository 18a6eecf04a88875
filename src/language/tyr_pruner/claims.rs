//! The paper's claims, against the measured perplexities.

use super::method::Accumulation;
use super::stages::Trial;
use super::{Method, NO_ACCUMULATION, SURGEON, Tyr, UNIFORM};
use talweg_core::report::Claim;
use talweg_lab::MethodRuns;
use talweg_lab::claims::{lower, mean};

type Runs = MethodRuns<Method, Trial>;

pub(super) fn perplexities(runs: &Runs) -> Vec<f64> {
    runs.values(|trial| trial.perplexity)
}

fn lower_perplexity(claim: &str, runs: &Runs, baseline: &Runs) -> Claim {
    lower(claim, "Perplexity", [&perplexities(runs), &perplexities(baseline)], true)
}

impl Tyr {
    pub(super) fn claims(&self, methods: &[Runs]) -> Vec<Claim> {
        let tyr = &methods[0];
        let find = |id: &str| methods.iter().find(|runs| runs.id == id);
        let mut claims = vec![];

        let uniform = methods.iter().filter(|runs| matches!(runs.method, Method::Uniform(_)));
        if let Some(best) = uniform.min_by(|a, b| mean(&perplexities(a)).total_cmp(&mean(&perplexities(b)))) {
            let claim = format!("Týr beats equal sparsity in every layer, whose best is “{}”.", best.title);
            claims.push(lower_perplexity(&claim, tyr, best));
        }
        if let Some(both_orders) = find(UNIFORM.id)
            && let Some(second_order) = find(SURGEON.id)
        {
            claims.push(lower_perplexity("The first-order term improves local pruning.", both_orders, second_order));
        }
        if let Some(ablation) = find(NO_ACCUMULATION.id)
            && self.search.accumulation != Accumulation::None
        {
            claims.push(lower_perplexity("Accumulating errors in the supernet helps.", tyr, ablation));
        }
        claims
    }
}

//! FOARL's reward: a term for feasibility, and one for optimality that only a feasible answer earns.

use super::{Judgement, Problem, Solved};
use serde::Serialize;

/// The authors' weight for an answer that can be read.
const FORMAT_WEIGHT: f64 = 0.2;

#[derive(Clone, Debug, Serialize)]
pub struct RewardWeights {
    /// For an answer that can be read, and then for each constraint.
    pub feasibility: Vec<f64>,
    pub optimality: f64,
}

impl Problem {
    /// The authors' weights.
    pub fn default_rewards(self) -> RewardWeights {
        let mut feasibility = vec![FORMAT_WEIGHT];
        feasibility.extend(self.constraints().iter().map(|constraint| constraint.weight));
        let optimality = match self {
            Self::Orienteering => 2.0,
            Self::JobShop => 3.0,
            _ => 1.0,
        };
        RewardWeights { feasibility, optimality }
    }
}

impl RewardWeights {
    /// R_f and R_o.
    pub fn terms(&self, problem: Problem, judgement: &Judgement, optimum: f64) -> [f64; 2] {
        let constraints = judgement.satisfied.iter().zip(&self.feasibility[1..]);
        let earned: f64 = constraints.filter(|&(&is_satisfied, _)| is_satisfied).map(|(_, weight)| weight).sum();
        let r_f = self.feasibility[0] + earned;
        match judgement.objective {
            Some(f) if problem.maximizes() => [r_f, self.optimality * f / optimum],
            Some(f) => [r_f, self.optimality * optimum / f],
            None if judgement.satisfied.is_empty() || problem == Problem::VertexCover => [0.0; 2],
            None => [r_f, 0.0],
        }
    }

    /// R = R_f + R_o.
    pub fn reward(&self, solved: &Solved, tokens: &[usize]) -> f64 {
        let [r_f, r_o] = self.terms(solved.instance.problem, &solved.judge_tokens(tokens), solved.optimum);
        r_f + r_o
    }
}

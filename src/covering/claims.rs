//! The method's radii against the best known one, and against the baselines'.

use super::method::baselines::Baseline;
use super::report::Solution;
use super::search::Trial;
use talweg_lab::claims::{Better, Measure, Scope, Test};

/// A cover this near the best known one counts as optimal, because a search only approaches a minimum.
const NEAR_OPTIMAL: f64 = 0.02;
/// Radii this near to each other tie.
const TIE_MARGIN: f64 = 0.01;

fn near_optimal(radii: &[f64], best_known: f64) -> Test {
    let excesses: Vec<f64> = radii.iter().map(|radius| radius / best_known - 1.0).collect();
    let claim = "Smoothed descent with restarts finds an optimal cover, which we take to mean within 2% of the best known radius.";
    let measure = Measure::share("excess over the best known radius", Better::Lower, 0.0);
    measure.reaches(claim, "a limit of 2%", &excesses, NEAR_OPTIMAL)
}

/// The abstract compares with no other method, so this is a scenario of ours.
fn beats_baseline(baseline: Baseline, radii: [&[f64]; 2]) -> Test {
    let name = match baseline {
        Baseline::MinimaxLloyd => "minimax Lloyd",
        Baseline::Lloyd => "Lloyd's algorithm",
        Baseline::FarthestPoint => "farthest-point insertion",
    };
    let claim = format!("For the same work, smoothed descent needs a smaller radius than {name}.");
    Measure::size("radius", Better::Lower, TIE_MARGIN).compare(claim, name, radii).in_scope(Scope::Scenario)
}

impl Solution<'_> {
    /// Over the seeds on which every baseline has run.
    pub fn tests(&self, trials: &[Trial]) -> Vec<Test> {
        let baselines = &self.lab.baselines;
        let complete: Vec<&Trial> = trials.iter().filter(|trial| trial.baselines.len() == baselines.len()).collect();
        if complete.is_empty() {
            return vec![];
        }

        let scale = self.lab.shape.scale;
        let radii: Vec<f64> = complete.iter().map(|trial| scale * trial.smoothed.history.best.radius).collect();
        let mut tests = Vec::from_iter(self.best_known().map(|best_known| near_optimal(&radii, best_known)));
        for (index, entry) in baselines.iter().enumerate() {
            let other: Vec<f64> = complete.iter().map(|trial| scale * trial.baselines[index].best.radius).collect();
            tests.push(beats_baseline(entry.method, [&radii, &other]));
        }
        tests
    }
}

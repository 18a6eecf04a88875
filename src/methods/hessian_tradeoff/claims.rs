//! The paper's rate of exchange between Hessians and gradients, and the costs against the baselines.

use super::comparison::Comparison;
use super::runs::RunCost;
use talweg_core::scalar::arg_max;
use talweg_lab::claims::{Better, Measure, Scope, Test, fitted_line};

/// The least-squares slope of log gradients against log Hessians; NaN if there is none.
///
/// Only runs count in which Hessians are renewed, but not yet needed at every step.
pub fn log_log_slope(sweep: &[RunCost]) -> f64 {
    let counts = |cost: &&RunCost| cost.is_at_minimum() && cost.hessians >= 2 && cost.gradients >= 3 * cost.hessians;
    let x: Vec<f64> = sweep.iter().filter(counts).map(|cost| libm::log(cost.hessians as f64)).collect();
    let y: Vec<f64> = sweep.iter().filter(counts).map(|cost| libm::log(cost.gradients as f64)).collect();
    if x.windows(2).all(|pair| pair[0] == pair[1]) { f64::NAN } else { fitted_line(&x, &y).0 }
}

impl Comparison<'_> {
    /// Over the starts that have a slope.
    fn slope_test(&self) -> Test {
        let claim = "On this function, with n Hessians, the gradients that the trade-off method needs fall at least as \
                     fast as 1/√n.";
        let slopes = self.sweeps.iter().map(|sweep| log_log_slope(sweep));
        let slopes: Vec<f64> = slopes.filter(|slope| slope.is_finite()).collect();
        let measure = Measure::number("log-log slope of gradients against Hessians", Better::Lower, 0.0);
        let mut test = measure.reaches(claim, "the bound's −½", &slopes, -0.5);

        let starts = self.sweeps.len();
        if slopes.is_empty() {
            test.seeds = starts;
            test.measured = "There is no slope: it takes two radii at which a Hessian is renewed, yet serves three \
                             gradients or more."
                .into();
        } else if slopes.len() < starts {
            test.measured += &format!(" Of {starts} starts, {} gave no slope.", starts - slopes.len());
        }
        test
    }

    /// The cheapest radius against the baseline with this index. The paper claims no speed in practice.
    fn cost_test(&self, claim: &str, baseline: usize) -> Test {
        let price = self.lab.price;
        let (entry, tuned) = &self.baselines[baseline];
        let own = self.cheapest_radius().map_or(f64::INFINITY, |(_, cost)| cost.total(price));
        let measure = Measure::cost("cost in gradients").random_if(false);
        measure.compare(claim, entry.title, [&[own], &[tuned.run.cost.total(price)]]).in_scope(Scope::Scenario)
    }

    pub fn tests(&self) -> [Test; 3] {
        let cheapest = arg_max(self.baselines.iter().map(|(_, tuned)| -tuned.run.cost.total(self.lab.price)));
        let (entry, _) = &self.baselines[cheapest];
        let beats = |baseline: &str| format!("At its best radius, the trade-off method costs less than {baseline}.");
        [
            self.slope_test(),
            self.cost_test(&beats("gradient descent"), 0),
            self.cost_test(&beats(&format!("the cheapest baseline, {}", entry.title)), cheapest),
        ]
    }
}

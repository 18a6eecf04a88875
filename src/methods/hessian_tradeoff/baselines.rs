//! The baselines, and the search for each one's best setting.

use super::method::SolverConfig;
use super::runs::{RecordedRun, SolverRunner};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;
use talweg_core::error::Result;
use talweg_core::optim::tradeoff::Constants;
use talweg_core::report::Entry;
use talweg_lab::{Runner, Stage};

const LAZY_PERIOD: usize = 10;

#[derive(Clone, Copy, Serialize)]
pub enum Baseline {
    GradientDescent,
    RestartedAgd,
    GradientRestart,
    CubicNewton { period: usize },
}

/// Gradient descent is the first.
pub const BASELINES: [Entry<Baseline>; 5] = [
    Entry { id: "gd", title: "GD", colour: 0, method: Baseline::GradientDescent },
    Entry { id: "restarted-agd", title: "Restarted AGD", colour: 7, method: Baseline::RestartedAgd },
    Entry { id: "gradient-restart-agd", title: "Gradient-restart AGD", colour: 5, method: Baseline::GradientRestart },
    Entry { id: "cubic-newton", title: "Cubic Newton", colour: 2, method: Baseline::CubicNewton { period: 1 } },
    Entry {
        id: "lazy-cubic-newton",
        title: "Lazy cubic Newton",
        colour: 1,
        method: Baseline::CubicNewton { period: LAZY_PERIOD },
    },
];

impl Baseline {
    /// The powers of two by which its main setting may differ from what the bounds L₁ and L₂ suggest.
    fn octaves(self) -> RangeInclusive<i32> {
        match self {
            Self::GradientDescent | Self::GradientRestart => -3..=8,
            Self::RestartedAgd => -2..=7,
            Self::CubicNewton { .. } => -10..=3,
        }
    }

    fn configs(self, solvers: &SolverRunner, factor: f64) -> Vec<SolverConfig> {
        match self {
            Self::GradientDescent => vec![SolverConfig::GradientDescent { eta: factor / solvers.l1 }],
            Self::GradientRestart => vec![SolverConfig::GradientRestart { eta: factor / solvers.l1 }],
            Self::CubicNewton { period } => vec![SolverConfig::LazyCubic { c: factor * solvers.l2, period }],
            Self::RestartedAgd => {
                let with_patience = |patience: f64| {
                    let constants = solvers.constants(f64::INFINITY, Some(patience));
                    SolverConfig::RestartedAgd(Constants { l1: solvers.l1 / factor, ..constants })
                };
                [30.0, 300.0, 3000.0].map(with_patience).into()
            }
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct TunedBaseline {
    pub config: SolverConfig,
    pub run: RecordedRun,
}

/// Tunes a baseline, and records its best run.
///
/// Not `Runner::tune`, which would run every candidate to its end: here they all stop when the first converges.
#[derive(Serialize)]
pub struct BaselineStage<'a> {
    pub solvers: &'a SolverRunner,
    pub baseline: Baseline,
}

impl BaselineStage<'_> {
    /// The candidates at these numbers of quarter octaves, and each one's number.
    fn grid(&self, quarter_octaves: impl Iterator<Item = i32>) -> (Vec<SolverConfig>, Vec<i32>) {
        let mut configs = Vec::new();
        let mut quarters = Vec::new();
        for quarter in quarter_octaves {
            let factor = libm::exp2(f64::from(quarter) / 4.0);
            for config in self.baseline.configs(self.solvers, factor) {
                configs.push(config);
                quarters.push(quarter);
            }
        }
        (configs, quarters)
    }

    /// The best setting over whole octaves, and then over quarter octaves around that.
    async fn tune(&self, runner: &Runner<'_>) -> Result<SolverConfig> {
        let start = self.solvers.objective.start();
        let (coarse, quarters) = self.grid(self.baseline.octaves().map(|octave| 4 * octave));
        let (best, cost) = self.solvers.race(runner, &coarse, &start).await?;
        if !cost.converged {
            return Ok(coarse[best]);
        }

        let (fine, _) = self.grid(quarters[best] - 3..=quarters[best] + 3);
        let (best, _) = self.solvers.race(runner, &fine, &start).await?;
        Ok(fine[best])
    }
}

impl Stage for BaselineStage<'_> {
    type Output = TunedBaseline;

    async fn compute(&self, runner: &Runner<'_>) -> Result<TunedBaseline> {
        let config = self.tune(runner).await?;
        let run = self.solvers.record(runner, config).await?;
        Ok(TunedBaseline { config, run })
    }
}

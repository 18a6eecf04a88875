//! The runs of the trade-off: the one on the map, the sweep over R, and the baselines at their best settings.

use super::method::{Quest, Recipe};
use super::{Balance, Ground};
use std::ops::RangeInclusive;
use talweg_core::error::Result;
use talweg_core::logistic::Logistic;
use talweg_core::optim::FullOracle;
use talweg_core::optim::linear::Spectrum;
use talweg_core::optim::tradeoff::{Anchor, Constants};
use talweg_core::random::Stream;
use talweg_core::scalar::{arg_max, zeros};
use talweg_core::text::format_significant;
use talweg_lab::Runner;

/// The penalties on the logistic loss: the ridge keeps the minimum near, and the bump makes the problem non-convex.
const PENALTIES: [f64; 2] = [1e-4, 1e-3];
/// How far each coordinate of a further seed's start may move.
const JITTER: f64 = 0.2;
const LAZY_PERIOD: usize = 10;

pub struct Arena<'a> {
    runner: &'a Runner<'a>,
    oracle: Box<dyn FullOracle>,
    start: Vec<f64>,
    epsilon: f64,
    l2: f64,
    budget: usize,
}

/// What a run cost, and where it ended.
#[derive(Clone, Debug)]
pub struct Bill {
    pub gradients: usize,
    pub hessians: usize,
    pub arrived: bool,
    /// Whether the curvature there is below −√(εL₂), the usual test of a saddle.
    pub on_saddle: bool,
    pub x: Vec<f64>,
    pub loss: f64,
}

impl Bill {
    pub fn is_at_minimum(&self) -> bool {
        self.arrived && !self.on_saddle
    }

    /// Infinite for a run that did not arrive at a minimum.
    pub fn cost(&self, price: f64) -> f64 {
        if self.is_at_minimum() { self.gradients as f64 + price * self.hessians as f64 } else { f64::INFINITY }
    }
}

/// A run with the place and the loss after each gradient, and each anchor with the gradient at which it was set.
pub struct Journey {
    pub places: Vec<[f64; 2]>,
    pub losses: Vec<f64>,
    pub anchors: Vec<(usize, Anchor)>,
    pub bill: Bill,
}

/// A baseline whose one main setting is a power of two times what the bounds suggest.
#[derive(Clone, Copy)]
pub struct Baseline {
    pub id: &'static str,
    pub title: &'static str,
    pub colour: usize,
    octaves: [i32; 2],
    recipes: fn(Constants, f64) -> Vec<Recipe>,
}

pub const BASELINES: [Baseline; 5] = [
    Baseline {
        id: "gd",
        title: "GD",
        colour: 0,
        octaves: [-3, 8],
        recipes: |given, factor| vec![Recipe::Descent { eta: factor / given.l1 }],
    },
    Baseline {
        id: "restarted-agd",
        title: "Restarted AGD",
        colour: 7,
        octaves: [-2, 7],
        recipes: |given, factor| {
            [30.0, 300.0, 3000.0]
                .map(|b| Recipe::RestartedAgd(Constants { l1: given.l1 / factor, patience: Some(b), ..given }))
                .into()
        },
    },
    Baseline {
        id: "gradient-restart-agd",
        title: "Gradient-restart AGD",
        colour: 5,
        octaves: [-3, 8],
        recipes: |given, factor| vec![Recipe::GradientRestart { eta: factor / given.l1 }],
    },
    Baseline {
        id: "cubic-newton",
        title: "Cubic Newton",
        colour: 2,
        octaves: [-10, 3],
        recipes: |given, factor| vec![Recipe::LazyCubic { c: factor * given.l2, period: 1 }],
    },
    Baseline {
        id: "lazy-cubic-newton",
        title: "Lazy cubic Newton",
        colour: 1,
        octaves: [-10, 3],
        recipes: |given, factor| vec![Recipe::LazyCubic { c: factor * given.l2, period: LAZY_PERIOD }],
    },
];

pub fn setting(recipe: Recipe) -> String {
    match recipe {
        Recipe::Tradeoff(constants) => format!("R = {}", format_significant(constants.radius, 3)),
        Recipe::RestartedAgd(Constants { l1, patience, .. }) => {
            format!("L₁ = {}, b = {}", format_significant(l1, 3), patience.unwrap_or(0.0))
        }
        Recipe::Descent { eta } | Recipe::GradientRestart { eta } => format!("step {}", format_significant(eta, 3)),
        Recipe::LazyCubic { c, period: 1 } => format!("C = {}", format_significant(c, 3)),
        Recipe::LazyCubic { c, period } => format!("C = {}, m = {period}", format_significant(c, 3)),
    }
}

impl<'a> Arena<'a> {
    pub fn new(runner: &'a Runner<'a>, balance: &Balance) -> Self {
        let (start, oracle): (_, Box<dyn FullOracle>) = match &balance.ground {
            Ground::Landscape(terrain) => (terrain.problem.start.clone(), Box::new(terrain.problem.oracle())),
            Ground::Data(source) => {
                let loss = Logistic::new(&source.load(|_| true), PENALTIES[0], PENALTIES[1]);
                (zeros(loss.dimension()), Box::new(loss))
            }
        };
        Self {
            runner,
            oracle,
            start,
            epsilon: balance.constants.epsilon,
            l2: balance.constants.l2,
            budget: balance.budget,
        }
    }

    fn bill(&mut self, quest: &Quest) -> Bill {
        let arrived = quest.arrived == Some(true);
        let loss = self.oracle.loss(&quest.x);
        let hessian = arrived.then(|| Spectrum::of(&self.oracle.hessian(&quest.x))).flatten();
        let on_saddle =
            hessian.is_some_and(|hessian| hessian.values[hessian.lowest()] < -(self.epsilon * self.l2).sqrt());
        Bill { gradients: quest.gradients, hessians: quest.hessians, arrived, on_saddle, x: quest.x.clone(), loss }
    }

    /// Runs all of `recipes` in step, and gives the first to arrive. If none does, it gives the one that is lowest.
    async fn first_home(&mut self, recipes: &[Recipe], start: &[f64]) -> Result<(usize, Bill)> {
        let mut quests: Vec<Quest> = recipes.iter().map(|&recipe| Quest::new(recipe, start, self.epsilon)).collect();
        for round in 0..self.budget {
            if round % 8 == 0 {
                self.runner.checkpoint().await?;
            }
            quests
                .iter_mut()
                .filter(|quest| quest.arrived.is_none())
                .for_each(|quest| quest.advance(&mut *self.oracle));
            if quests.iter().any(|quest| quest.arrived == Some(true))
                || quests.iter().all(|quest| quest.arrived.is_some())
            {
                break;
            }
        }
        let mut bills: Vec<Bill> = quests.iter().map(|quest| self.bill(quest)).collect();
        let any_arrived = bills.iter().any(|bill| bill.arrived);
        let best = arg_max(bills.iter().map(|bill| if bill.arrived == any_arrived { -bill.loss } else { f64::NAN }));
        Ok((best, bills.swap_remove(best)))
    }

    /// The best setting over whole octaves, and then over quarter octaves around that.
    pub async fn tuned(&mut self, baseline: Baseline, constants: Constants) -> Result<(Recipe, Bill)> {
        let grid = |quarters: RangeInclusive<i32>, stride: usize| -> (Vec<i32>, Vec<Recipe>) {
            let recipes = |quarter: i32| (baseline.recipes)(constants, libm::exp2(f64::from(quarter) / 4.0));
            quarters
                .step_by(stride)
                .flat_map(|quarter| recipes(quarter).into_iter().map(move |recipe| (quarter, recipe)))
                .unzip()
        };
        let start = self.start.clone();
        let (quarters, coarse) = grid(4 * baseline.octaves[0]..=4 * baseline.octaves[1], 4);
        let (best, bill) = self.first_home(&coarse, &start).await?;
        if !bill.arrived {
            return Ok((coarse[best], bill));
        }
        let fine = grid(quarters[best] - 3..=quarters[best] + 3, 1).1;
        self.first_home(&fine, &start).await.map(|(best, bill)| (fine[best], bill))
    }

    /// A run at each radius, from the start as `seed` moves it.
    pub async fn sweep(&mut self, constants: Constants, radii: &[f64], seed: Option<u64>) -> Result<Vec<Bill>> {
        let mut start = self.start.clone();
        let mut bills = Vec::new();
        if let Some(mut stream) = seed.map(|seed| Stream::new(seed, "start", &[])) {
            start.iter_mut().for_each(|x| *x += JITTER * (2.0 * stream.uniform() - 1.0));
        }
        for &radius in radii {
            bills.push(self.first_home(&[Recipe::Tradeoff(Constants { radius, ..constants })], &start).await?.1);
        }
        Ok(bills)
    }

    pub async fn journey(&mut self, recipe: Recipe) -> Result<Journey> {
        let mut quest = Quest::new(recipe, &self.start, self.epsilon);
        let mut places = Vec::new();
        let mut losses = Vec::new();
        let mut anchors = Vec::new();
        loop {
            self.runner.checkpoint().await?;
            places.push([quest.x[0], quest.x[1]]);
            losses.push(self.oracle.loss(&quest.x));
            if quest.arrived.is_some() || quest.gradients == self.budget {
                return Ok(Journey { places, losses, anchors, bill: self.bill(&quest) });
            }
            quest.advance(&mut *self.oracle);
            if let Some(anchor) = quest
                .tradeoff()
                .filter(|method| method.hessians > anchors.len())
                .and_then(|method| method.anchor.as_ref())
            {
                // A picture needs only the plane of the first two coordinates.
                let mut anchor = anchor.clone();
                anchor.metric.vectors.iter_mut().for_each(|vector| vector.truncate(2));
                anchors.push((quest.gradients, anchor));
            }
        }
    }
}

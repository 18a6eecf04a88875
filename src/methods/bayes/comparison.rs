//! The methods' regrets over seeds, and the claims that rest on them.

use super::Bayes;
use super::result::BayesMethodResult;
use talweg_core::report::{Arrays, Axis, Body, Claim, Figure};
use talweg_core::text::format_significant;
use talweg_lab::charts::{Repeated, counted, log_axis_around, plot, quartile_caption, quartile_layers, row, table};
use talweg_lab::claims::{interval_text, mean, median, quantile, verdict};

/// Regrets within this factor of each other tie.
const TIE: f64 = 1.5;

pub struct Comparison<'a> {
    lab: &'a Bayes,
    /// The best reward known.
    top: f64,
    /// For each method and seed, the true reward of each recommendation.
    rewards: Vec<Vec<Vec<f64>>>,
}

impl<'a> Comparison<'a> {
    pub fn new(lab: &'a Bayes, optimum: f64) -> Self {
        Self { lab, top: lab.objective.sign * optimum, rewards: vec![vec![]; lab.methods.len()] }
    }

    pub fn add(&mut self, method: usize, values: &[f64]) {
        let rewards: Vec<f64> = values.iter().map(|value| self.lab.objective.sign * value).collect();
        self.top = rewards.iter().copied().fold(self.top, f64::max);
        self.rewards[method].push(rewards);
    }

    pub fn optimum(&self) -> f64 {
        self.lab.objective.sign * self.top
    }

    /// The regret below which differences are rounding, and which a logarithm needs.
    fn floor(&self) -> f64 {
        let first = self.rewards[0].iter().map(|curve| self.top - curve[0]).fold(0.0, f64::max);
        (1e-9 * first.max(self.top.abs())).max(1e-100)
    }

    fn regrets(&self, floor: f64) -> Vec<Repeated> {
        // A run that has met no defined value yet is infinitely far off.
        let regret = |reward: &f64| if reward.is_nan() { f64::INFINITY } else { (self.top - reward).max(floor) };
        let curves = |seeds: &Vec<Vec<f64>>| seeds.iter().map(|curve| curve.iter().map(regret).collect()).collect();
        let methods = self.lab.methods.iter().zip(&self.rewards).filter(|(_, seeds)| !seeds.is_empty());
        methods
            .map(|(entry, seeds)| Repeated { title: entry.title, colour: entry.colour, curves: curves(seeds) })
            .collect()
    }

    pub fn result(&self) -> Vec<BayesMethodResult> {
        let entry = |(method, regrets): (&talweg_core::report::Entry<_>, Repeated)| BayesMethodResult {
            method: method.id.into(),
            regret: regrets.finals(),
            median_regret: median(&regrets.finals()),
        };
        self.lab.methods.iter().zip(self.regrets(0.0)).map(entry).collect()
    }

    pub fn figures(&self, arrays: &mut Arrays) -> Vec<Figure> {
        let regrets = self.regrets(self.floor());
        let budget = self.lab.budget;
        let seeds = counted(regrets[0].curves.len(), "seed");
        let counts: Vec<f64> = (budget.initial..=budget.evaluations).map(|count| count as f64).collect();
        let (layers, values) = quartile_layers(arrays, &counts, &regrets);
        let axes =
            [Axis::new("evaluations", [counts[0], counts[counts.len() - 1]], false), log_axis_around("regret", values)];
        let caption = format!(
            "How far the true value of the recommended point is from the optimum, {}. {}",
            format_significant(self.optimum(), 6),
            quartile_caption(regrets[0].curves.len())
        );
        let cells = |method: &Repeated| {
            let [low, middle, high] =
                [0.25, 0.5, 0.75].map(|share| format_significant(quantile(&method.finals(), share), 2));
            row(Some(method.colour), vec![method.title.into(), middle, low, high])
        };
        let columns = ["method", "median", "lower quartile", "upper"];
        let summary = table(
            "summary",
            "Final regret",
            format!("Over {seeds}."),
            &columns,
            self.regrets(0.0).iter().map(cells).collect(),
        );
        // A line's posterior and acquisition fill the wide column.
        let aside = self.lab.objective.problem.space.dimension() == 1;
        let body = Body::Plot(plot(axes, if aside { 1.4 } else { 1.9 }, layers));
        let curves = (counts.len() > 1).then(|| Figure { aside, ..Figure::new("regret", "Regret", caption, body) });
        curves.into_iter().chain([summary.aside()]).collect()
    }

    pub fn claims(&self) -> Vec<Claim> {
        let regrets = self.regrets(self.floor());
        let claim = |baseline: &Repeated| {
            let theirs = baseline.finals();
            let mut own = regrets[0].finals();
            own.truncate(theirs.len());
            let leads: Vec<f64> = own.iter().zip(&theirs).map(|(own, theirs)| libm::log(theirs / own)).collect();
            let factor = |lead: f64| format_significant(libm::exp(lead), 2);
            Claim {
                claim: format!(
                    "{}, {} ends with less regret than {}.",
                    self.lab.objective.circumstance(),
                    regrets[0].title,
                    baseline.title
                ),
                measured: format!(
                    "Median {} against {}. Seed by seed, the ratio of theirs to its own averages {}{}.",
                    format_significant(median(&own), 2),
                    format_significant(median(&theirs), 2),
                    factor(mean(&leads)),
                    interval_text(&leads, &factor)
                ),
                seeds: leads.len(),
                verdict: verdict(&leads, libm::log(TIE)),
            }
        };
        regrets[1..].iter().map(claim).collect()
    }
}

//! A fair comparison: each contender is tuned on a grid with seeds of its own, and then measured on fresh ones.

use serde_json::{Value, json};
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::optim::{Optimizer, OptimizerRun, Problem, Trace};
use talweg_core::report::{Arrays, Body, Claim, Figure, Point, Row};
use talweg_core::scalar::{arg_max, extent};
use talweg_core::spec::Swatch;
use talweg_core::text::{format_significant, round_to};
use talweg_lab::charts::{curve, falling_axis, log_axis_around, plot, steps_axis, table};
use talweg_lab::claims::{self, mean, median};
use talweg_lab::offload::Offload;
use talweg_perceptron::{Plan, TrainingTask};

/// Tuning takes its seeds from here upwards, beyond any that a spec can name.
const FIRST_TUNING_SEED: u64 = 1 << 60;
const STRETCHES: usize = 25;

pub enum Ground<'a> {
    Network(&'a TrainingTask, Plan),
    /// With the loss that gaps are measured from.
    Landscape(&'a Problem, f64),
}

#[derive(Clone)]
pub struct Contender {
    pub id: String,
    pub title: String,
    pub swatch: Swatch,
    /// A run, without the keys of `grid`.
    pub run: Value,
    pub grid: Vec<(&'static str, Vec<f64>)>,
}

pub struct Trial {
    pub loss: f64,
    pub accuracy: f64,
    /// Steps and losses.
    curve: Vec<Point>,
}

pub struct Standing {
    pub contender: Contender,
    /// At its best setting.
    pub optimizer: Optimizer,
    pub trials: Vec<Arc<Trial>>,
}

pub struct Contest<'a> {
    pub offload: &'a Offload<'a>,
    pub ground: Ground<'a>,
    /// All that the ground depends on.
    pub key: String,
    pub tuning_seeds: u64,
    pub seeds: &'a [u64],
}

/// `count` values from `first`, each `ratio` times the last.
pub fn ladder(first: f64, ratio: f64, count: usize) -> Vec<f64> {
    (0..count).map(|rung| round_to(first * libm::pow(ratio, rung as f64), 3)).collect()
}

/// `base` with the keys of `more`.
pub fn merged(base: &Value, more: Value) -> Value {
    base.as_object()
        .into_iter()
        .flatten()
        .map(|(key, value)| (key.clone(), value.clone()))
        .chain(more.as_object().cloned().unwrap_or_default())
        .collect()
}

impl Contender {
    fn settings(&self) -> Vec<Value> {
        self.grid.iter().fold(vec![self.run.clone()], |runs, (key, values)| {
            runs.iter().flat_map(|run| values.iter().map(|value| merged(run, json!({*key: value})))).collect()
        })
    }
}

impl Contest<'_> {
    pub fn steps(&self) -> usize {
        match self.ground {
            Ground::Network(_, plan) => plan.steps,
            Ground::Landscape(problem, _) => problem.steps,
        }
    }

    fn measure(&self) -> &'static str {
        if matches!(self.ground, Ground::Network(..)) { "training loss" } else { "loss − f*" }
    }

    async fn trial(&self, optimizer: &Optimizer, seed: u64, score_intervals: usize) -> Result<Trial> {
        match self.ground {
            Ground::Network(task, plan) => {
                let history = task.train(self.offload, optimizer, Plan { score_intervals, ..plan }, seed).await?;
                let curve =
                    history.steps.iter().zip(&history.train).map(|(&step, score)| [step as f64, score.loss]).collect();
                Ok(Trial { loss: history.outcome().loss, accuracy: history.outcome().accuracy, curve })
            }
            Ground::Landscape(problem, floor) => {
                let trace = self.trace(&Problem { seed, ..problem.clone() }, optimizer).await?;
                let gap = |step: usize| (trace.loss[step] - floor).max(1e-300);
                let steps = (0..trace.steps()).step_by(problem.steps / (4 * STRETCHES) + 1).chain([trace.steps()]);
                let loss = if trace.reason.is_failure() { f64::INFINITY } else { gap(trace.steps()) };
                Ok(Trial { loss, accuracy: f64::NAN, curve: steps.map(|step| [step as f64, gap(step)]).collect() })
            }
        }
    }

    pub async fn trace(&self, problem: &Problem, optimizer: &Optimizer) -> Result<Trace> {
        let mut walk = OptimizerRun::new(problem, optimizer);
        let mut trace = Trace::empty(problem.start.len());
        while !trace.follow(&mut walk, 256) {
            self.offload.runner.checkpoint().await?;
        }
        self.offload.runner.checkpoint().await.map(|()| trace)
    }

    /// `progress` is told the share of this contender's runs that is done.
    pub async fn enter(&self, contender: Contender, progress: &dyn Fn(f64)) -> Result<Standing> {
        let runner = self.offload.runner;
        let settings = contender.settings();
        let runs = (settings.len() * self.tuning_seeds as usize + self.seeds.len()) as f64;
        let tune = async {
            let mut merits = Vec::new();
            for setting in &settings {
                let optimizer = talweg_perceptron::optimizer(setting, self.steps())?;
                let mut merit = 0.0;
                for seed in 0..self.tuning_seeds {
                    merit -= self.trial(&optimizer, FIRST_TUNING_SEED + self.seeds[0] + seed, 0).await?.loss;
                }
                merits.push(merit);
                progress((merits.len() as u64 * self.tuning_seeds) as f64 / runs);
            }
            talweg_perceptron::optimizer(&settings[arg_max(merits)], self.steps())
        };
        let key = format!("{}{}", self.key, json!(settings));
        let optimizer = Optimizer::clone(&*runner.stage_by_key(&contender.id, key.clone(), tune).await?);
        let mut trials = Vec::new();
        for (index, &seed) in self.seeds.iter().enumerate() {
            trials.push(
                runner
                    .stage_by_key(
                        &format!("{} {index}", contender.id),
                        key.clone(),
                        self.trial(&optimizer, seed, STRETCHES),
                    )
                    .await?,
            );
            progress(1.0 - (self.seeds.len() - trials.len()) as f64 / runs);
        }
        Ok(Standing { contender, optimizer, trials })
    }

    pub fn curves_figure(&self, arrays: &mut Arrays, standings: &[Standing]) -> Figure {
        let medians: Vec<Vec<Point>> = standings.iter().map(Standing::median_curve).collect();
        let first = medians.first().and_then(|curve| curve.first()).map_or(1.0, |point| point[1]);
        let up = falling_axis(self.measure(), first, medians.iter().flatten().map(|point| point[1].min(2.0 * first)));
        let line = |(standing, points): (&Standing, &Vec<Point>)| {
            curve(arrays, &standing.contender.title, Some(standing.contender.swatch), points)
        };
        let picture = plot(
            [steps_axis("step", self.steps()), up],
            1.55,
            standings.iter().zip(&medians).rev().map(line).collect(),
        );
        Figure::new("loss", "Loss", "Medians over the seeds, each method at its best setting.", Body::Plot(picture))
    }

    pub fn finals_figure(&self, arrays: &mut Arrays, standings: &[Standing]) -> Figure {
        let best = extent(standings.iter().map(|standing| median(&standing.losses())))[0];
        let shown = standings.iter().flat_map(Standing::losses).filter(|&loss| loss < 1e4 * best);
        let across = log_axis_around(&format!("final {}", self.measure()), shown);
        let rows: Vec<_> = standings
            .iter()
            .map(|standing| (standing.contender.title.as_str(), standing.contender.swatch.colour, standing.losses()))
            .collect();
        let picture = talweg_lab::comparison_charts::strips(arrays, across, &rows);
        Figure::new(
            "finals",
            "Where each seed ends",
            "A dot for each seed, and a bar at the median.",
            Body::Plot(picture),
        )
        .aside()
    }

    pub fn table(&self, standings: &[Standing], credit: &str) -> Figure {
        let classifies = matches!(self.ground, Ground::Network(task, _) if task.network.classifies);
        let row = |standing: &Standing| {
            let losses = standing.losses();
            let [low, high] = extent(standing.losses());
            let diverged = losses.iter().filter(|loss| !loss.is_finite()).count();
            let range = if diverged > 0 {
                format!("{diverged} diverged")
            } else {
                format!("{} to {}", format_significant(low, 2), format_significant(high, 2))
            };
            let mut cells =
                vec![standing.contender.title.clone(), standing.setting(), claims::figure(median(&losses)), range];
            cells.extend(
                classifies
                    .then(|| if diverged > 0 { "–".into() } else { format!("{:.1}%", 100.0 * standing.accuracy()) }),
            );
            Row { swatch: Some(standing.contender.swatch), cells, ..Row::default() }
        };
        let columns = ["Method", "Best setting", "Final loss", "Range", "Test accuracy"];
        let settings = standings.first().map_or(0, |standing| standing.contender.settings().len());
        let caption = format!(
            "Each method gets {settings} settings, chosen by the mean final loss on {} other seeds. The loss is the median.{credit}",
            self.tuning_seeds
        );
        table(
            "summary",
            "Results",
            caption,
            &columns[..4 + usize::from(classifies)],
            standings.iter().map(row).collect(),
        )
    }

    pub fn beats(&self, claim: impl Into<String>, own: &Standing, other: &Standing) -> Claim {
        let is_random = !matches!(self.ground, Ground::Landscape(problem, _) if problem.noise.is_none());
        claims::lower(claim, &format!("The final {}", self.measure()), [&own.losses(), &other.losses()], is_random)
    }
}

impl Standing {
    pub fn losses(&self) -> Vec<f64> {
        self.trials.iter().map(|trial| trial.loss).collect()
    }

    fn accuracies(&self) -> Vec<f64> {
        self.trials.iter().map(|trial| trial.accuracy).collect()
    }

    fn accuracy(&self) -> f64 {
        mean(&self.accuracies())
    }

    fn median_curve(&self) -> Vec<Point> {
        let longest = self.trials.iter().map(|trial| &trial.curve).max_by_key(|curve| curve.len());
        let at = |index: usize| {
            self.trials
                .iter()
                .map(|trial| trial.curve.get(index).map_or(f64::INFINITY, |point| point[1]))
                .collect::<Vec<_>>()
        };
        longest.into_iter().flatten().enumerate().map(|(index, point)| [point[0], median(&at(index))]).collect()
    }

    fn setting(&self) -> String {
        let describe = |(key, values): &(&str, Vec<f64>)| {
            let value = self.optimizer.number(key).unwrap_or(f64::NAN);
            let is_at_end = values.len() > 3 && extent(values.iter().copied()).contains(&value);
            let name = [("lr", "rate"), ("rho", "ρ"), ("adam_lr", "Adam")]
                .iter()
                .find(|name| name.0 == *key)
                .map_or(*key, |name| name.1);
            format!("{name} {}{}", format_significant(value, 3), if is_at_end { " (the grid's end)" } else { "" })
        };
        self.contender.grid.iter().map(describe).collect::<Vec<_>>().join(", ")
    }

    pub fn result(&self) -> Value {
        json!({"method": self.contender.id, "run": self.optimizer.values, "loss": self.losses(), "accuracy": self.accuracies()})
    }
}

//! Clipped Scion on a network: one run in detail, a map of its two settings, and a tuned comparison.

mod figures;

use super::result::{ScionMap, ScionNetworkRun, ScionResult};
use super::{CLIPPED_COLOUR, CONSTRAINED, RHO, UNCLIPPED_COLOUR};
use crate::comparison::figures::{final_loss_strips, loss_curves, summary_table};
use crate::comparison::{
    Benchmark, MethodConfig, Metric, SearchGrid, TunedComparison, TunedRuns, geometric_grid, merged, method_result,
};
use serde_json::{Value, json};
use std::f64::consts::SQRT_2;
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::optim::Optimizer;
use talweg_core::report::{Axis, Entry, Report};
use talweg_core::spec::{Param, Range, Reader};
use talweg_lab::claims::{Scope, Test, add_tests};
use talweg_lab::{Experiment, Runner, paper};
use talweg_perceptron::setup::{Setup, TrainingRun};
use talweg_perceptron::{History, Layers, Network};

const CLIPPED_SCION: Entry<()> =
    Entry { id: "clipped-scion", title: "Clipped Scion", colour: CLIPPED_COLOUR, method: () };
const SCION: Entry<()> = Entry { id: "scion", title: "Scion", colour: UNCLIPPED_COLOUR, method: () };
const BASELINES: [Entry<Baseline>; 3] = [
    Entry { id: "muon", title: "Muon", colour: 7, method: Baseline::Muon },
    Entry { id: "adamw", title: "AdamW", colour: 2, method: Baseline::AdamW },
    Entry { id: "clipped-gd", title: "clipped SGD", colour: 4, method: Baseline::ClippedGd },
];
/// The ranges of the map and of the sliders.
const LR_RANGE: [f64; 2] = [0.004, 0.5];
const RHO_RANGE: [f64; 2] = [0.1, 25.0];

#[derive(Clone, Copy)]
enum Baseline {
    Muon,
    AdamW,
    ClippedGd,
}

impl Baseline {
    fn run(self) -> Value {
        match self {
            Self::Muon => json!({"optimizer": "muon"}),
            Self::AdamW => json!({"optimizer": "adamw", "weight_decay": 0}),
            Self::ClippedGd => json!({"optimizer": "clipped-scion", "norm": "euclidean"}),
        }
    }

    /// Twelve settings, as for Scion.
    fn grid(self) -> SearchGrid {
        match self {
            Self::Muon => vec![("lr", geometric_grid(1.0 / 256.0, 2.0, 6)), ("adam_lr", geometric_grid(0.008, 2.0, 2))],
            Self::AdamW => vec![("lr", geometric_grid(1.0 / 512.0, SQRT_2, 12))],
            Self::ClippedGd => vec![("lr", geometric_grid(0.125, 2.0, 4)), ("rho", geometric_grid(0.125, 4.0, 3))],
        }
    }
}

/// Twelve settings each for Clipped Scion and for Scion.
fn scion_grids(is_constrained: bool) -> [SearchGrid; 2] {
    // The constrained ball is three times as large, so it takes smaller rates and a larger S.
    let rate_scale = if is_constrained { 0.5 } else { 1.0 };
    let rho_ratio = if is_constrained { 4.0 } else { 2.0 };
    [
        vec![("lr", geometric_grid(rate_scale / 32.0, 2.0, 4)), ("rho", geometric_grid(1.0, rho_ratio, 3))],
        vec![("lr", geometric_grid(rate_scale / 256.0, SQRT_2, 12))],
    ]
}

fn method_config<M>(entry: &Entry<M>, run: &Value, grid: SearchGrid, decays: bool) -> MethodConfig {
    let schedule = json!({"kind": if decays { "linear" } else { "constant" }});
    let run = merged(run, json!({"schedule": schedule}));
    MethodConfig { id: entry.id.into(), title: entry.title.into(), colour: entry.colour, run, grid }
}

fn map_axes() -> [Axis; 2] {
    [Axis::new("learning rate γρ", LR_RANGE, true), Axis::new("threshold ρ", RHO_RANGE, true)]
}

pub struct NetworkExperiment {
    setup: Setup,
    /// Clipped Scion, Scion and the baselines.
    methods: Vec<MethodConfig>,
    lr: f64,
    rho: f64,
    decays: bool,
    resolution: usize,
    seeds: Vec<u64>,
}

/// What has been computed so far.
struct Outputs<'a> {
    network: &'a Network,
    /// The run at the spec's own rate and threshold.
    history: &'a History,
    methods: &'a [TunedRuns],
    /// The final losses, row by row.
    map: &'a [f64],
}

impl NetworkExperiment {
    pub fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        let setup = Setup::read(reader, |param| param)?;
        let mut ball = Layers::read_norms(reader, Param::main)?;

        let param = Param::new("decay", "Linear decay", "Whether every method's rate falls to 0 over the budget.");
        let decays = reader.flag(param.main(), false)?;

        let is_constrained = reader.flag(CONSTRAINED, false)?;
        let mut clipped = json!({"optimizer": "clipped-scion"});
        if is_constrained {
            let help = "Divides S by the squared distance to the Frank-Wolfe vertex. Off is the paper's Variant 2.";
            clipped["short_step"] = reader.flag(Param::new("short_step", "Variant 1", help), false)?.into();
            ball = merged(&ball, json!({"constrained": true, "radius": 3, "bias_radius": 3, "output_radius": 30}));
        }

        let positive = Range::closed(1e-12, 1e12);
        let param =
            Param::new("lr", "Learning rate γρ", "The length of a clipped step, in the single run that shows S.")
                .main();
        let lr = reader.number(param.number(0.0625, positive.log_slider(LR_RANGE[0], LR_RANGE[1])))?;
        let rho = reader.number(RHO.number(2.0, positive.log_slider(RHO_RANGE[0], RHO_RANGE[1])))?;
        let baselines = Entry::read_baselines(reader, &BASELINES, &["muon", "adamw"], "")?;

        let help = "The number of rates in the map of rates and thresholds; 0 for no map.";
        let param = Param::new("resolution", "Resolution", help);
        let resolution = reader.count(param.number(7.0, Range::whole(0, 40).slider(0.0, 16.0)))?;
        let seeds = paper::read_seeds(reader, seed, 5)?;

        let [clipped_grid, unclipped_grid] = scion_grids(is_constrained);
        let mut methods = vec![
            method_config(&CLIPPED_SCION, &merged(&ball, clipped), clipped_grid, decays),
            method_config(&SCION, &merged(&ball, json!({"optimizer": "scion"})), unclipped_grid, decays),
        ];
        for entry in &baselines {
            methods.push(method_config(entry, &entry.method.run(), entry.method.grid(), decays));
        }
        Ok(Self { setup, methods, lr, rho, decays, resolution, seeds })
    }

    fn clipped_scion(&self, lr: f64, rho: f64) -> Result<Optimizer> {
        let run = merged(&self.methods[0].run, json!({"lr": lr, "rho": rho}));
        talweg_perceptron::optimizer(&run, self.setup.plan.steps)
    }

    /// The rate of each column of the map, and the threshold of each row.
    fn map_centres(&self) -> [Vec<f64>; 2] {
        let centres =
            |axis: Axis, count: usize| (0..count).map(|cell| axis.value((cell as f64 + 0.5) / count as f64)).collect();
        let [lr_axis, rho_axis] = map_axes();
        [centres(lr_axis, self.resolution), centres(rho_axis, (2 * self.resolution).div_ceil(3))]
    }

    /// An optimizer for each cell of the map, row by row.
    fn map_optimizers(&self) -> Result<Vec<Optimizer>> {
        let [rates, thresholds] = self.map_centres();
        thresholds.iter().flat_map(|&rho| rates.iter().map(move |&lr| self.clipped_scion(lr, rho))).collect()
    }

    fn tests(&self, comparison: &TunedComparison, methods: &[TunedRuns]) -> Vec<Test> {
        let [clipped, unclipped, baselines @ ..] = methods else { return vec![] };
        // The paper finds a gain at a constant rate, and similar results once the rate decays.
        let against_scion = if self.decays {
            let claim = "With a decaying rate, Clipped Scion reaches as low a training loss as Scion.";
            comparison.test(claim.into(), clipped, unclipped).counting_ties()
        } else {
            let claim = "At a constant rate, Clipped Scion reaches a lower training loss than Scion.";
            comparison.test(claim.into(), clipped, unclipped)
        };

        let mut tests = vec![against_scion.in_scope(Scope::OtherClaim)];
        for baseline in baselines {
            let claim = format!("Clipped Scion reaches a lower training loss than {}.", baseline.title);
            // Of these baselines, the paper has only Adam.
            let scope = if baseline.id == "adamw" { Scope::OtherClaim } else { Scope::Scenario };
            tests.push(comparison.test(claim, clipped, baseline).in_scope(scope));
        }
        tests
    }

    fn result(&self, outputs: &Outputs) -> ScionResult {
        let outcome = outputs.history.outcome();
        let gaps = outputs.history.gaps.clone();
        let [lr, rho] = self.map_centres();
        let loss = outputs.map.chunks(self.resolution.max(1)).map(<[f64]>::to_vec).collect();
        ScionResult {
            run: Some(ScionNetworkRun { loss: outcome.loss, accuracy: outcome.accuracy, gaps }),
            methods: Some(outputs.methods.iter().map(method_result).collect()),
            map: Some(ScionMap { lr, rho, loss }),
            ..ScionResult::default()
        }
    }

    fn summary(&self, runner: &Runner<'_>, comparison: &TunedComparison, outputs: &Outputs) -> Report {
        let &Outputs { network, history, methods, map } = outputs;
        let mut report = runner.report();
        add_tests(&mut report, self.tests(comparison, methods));
        report.set_result(&self.result(outputs));

        let Report { arrays, figures, .. } = &mut report;
        let has_methods = !methods.is_empty();
        if has_methods {
            figures.push(loss_curves(arrays, comparison.benchmark, methods));
            figures.push(final_loss_strips(arrays, comparison.benchmark, methods));
        }
        figures.push(self.run_figure(arrays, history, has_methods));
        figures.extend(figures::singular_values(arrays, network, history));
        if has_methods {
            figures.push(summary_table(comparison, methods, self.setup.source.credit()));
        }
        if !map.is_empty() {
            figures.push(self.map_figure(arrays, map));
        }
        report
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let loaded = &self.setup.task(runner).await?;
        let plan = self.setup.plan;
        let benchmark = Benchmark::Network { loaded, plan };
        let comparison = TunedComparison {
            benchmark,
            metric: Metric::Loss,
            methods: &self.methods,
            tuning_seeds: 2,
            seeds: &self.seeds,
        };
        let map_optimizers = self.map_optimizers()?;
        runner.expect_runs(1 + comparison.run_count() + map_optimizers.len());

        let optimizer = &self.clipped_scion(self.lr, self.rho)?;
        let history = &runner.run("run", TrainingRun { loaded, optimizer, plan, seed: self.seeds[0] }).await?;
        let summary = |methods: &[TunedRuns], map: &[f64]| {
            self.summary(runner, &comparison, &Outputs { network: &loaded.task.network, history, methods, map })
        };

        let methods = comparison.run(runner, &|finished| summary(finished, &[])).await?;
        let preview = || summary(&methods, &[]);
        let map = comparison.grid_search(runner, "map", &map_optimizers, &self.seeds[..1], &preview).await?;
        Ok(summary(&methods, &map.losses))
    }
}

impl Experiment for NetworkExperiment {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }
}

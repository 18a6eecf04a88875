//! Replay: the planner runs its campaign on a finished table, whose outcomes it sees only as it chooses the rows.

mod campaign;
mod figures;

use super::Experiments;
use super::report::Findings;
use super::rows::ExperimentRow;
use crate::planner::check_size;
use crate::planner::space::PointSet;
use campaign::{Campaign, Chance, LoadCampaign, Trial};
use serde::Serialize;
use talweg_core::error::{Error, Result};
use talweg_core::report::Report;
use talweg_core::spec::{Param, Prominence, Range, Reader};
use talweg_lab::claims::mean;
use talweg_lab::paper::read_seeds;
use talweg_lab::{Runner, Staged};
use ts_rs::TS;

const MIN_DESIGNS: usize = 10;
const MAX_EXPERIMENTS: usize = 500;
const DEFAULT_EXPERIMENTS: usize = 50;
const DEFAULT_SEEDS: usize = 20;

pub(super) struct ReplayConfig {
    /// In each campaign.
    experiments: usize,
    seeds: Vec<u64>,
}

impl ReplayConfig {
    /// Reads `replay`, `evaluations` and `seeds`. Without a replay the last two are allowed, but not used.
    pub fn read(reader: &mut Reader, rows: &[ExperimentRow], seed: u64) -> Result<Option<Self>> {
        let mut known = PointSet::default();
        let results = rows.iter().filter(|row| row.outcomes().is_some());
        let designs = results.clone().filter(|row| known.insert(&row.x)).count();
        let fits_model = check_size(results.count(), designs).map_err(|error| error.at("data"));
        // If the page refused such a table, its replay could not be reached.
        let is_imported = reader.is_leftover("replay") && !reader.is_leftover("data");
        if let (Err(Error::Input(error)), true) = (&fits_model, is_imported) {
            reader.warnings.push(format!("{} So the table can only be replayed.", error.message));
            reader.forget_leftovers(&["replay", "evaluations", "seeds"]);
        }

        let help = "Hides the outcomes of a finished table, and shows how soon the planner finds its best rows.";
        let is_on = reader.flag(
            Param::new("replay", "Replay the table against chance", help).main(),
            is_imported && fits_model.is_err(),
        )?;
        reader.resets("replay", &["evaluations", "seeds"]);
        if !is_on {
            for name in ["evaluations", "seeds"] {
                let param = Param::new(name, name, "Used only by a replay.").hidden();
                reader.count(param.number(1.0, Range::whole(0, 1_000_000)))?;
            }
            return fits_model.map(|()| None);
        }

        if designs < MIN_DESIGNS {
            let message =
                format!("A replay needs results for {MIN_DESIGNS} different conditions, but there are {designs}.");
            return Err(reader.error("replay", message));
        }
        let param = Param::new("evaluations", "Experiments", "The length of each campaign.").main();
        let range = Range::whole(1, MAX_EXPERIMENTS).slider(1.0, designs.min(150) as f64);
        let experiments = reader.count(param.number(DEFAULT_EXPERIMENTS.min(designs / 2) as f64, range))?;
        if experiments > designs {
            reader.warnings.push(format!("The table has {designs} different conditions, so each campaign ends there."));
        }
        let seeds = read_seeds(reader, seed, DEFAULT_SEEDS)?;
        reader.set_prominence("seeds", Prominence::Main);
        Ok(Some(Self { experiments: experiments.min(designs), seeds }))
    }
}

/// Each list has an entry for each number of experiments, from 1.
#[derive(Serialize, TS)]
pub struct Replay {
    /// What is followed: the best result so far, the hypervolume of several objectives, or the results within limits.
    pub measure: String,
    /// That measure in each seed's campaign.
    pub seeds: Vec<Vec<f64>>,
    /// Its mean over the seeds.
    pub mean: Vec<f64>,
    /// Its mean when the rows are chosen at random.
    pub chance: Vec<f64>,
    /// Its value for the whole table.
    pub optimum: f64,
    /// The number of top designs: the best 5%, the front of several objectives, or those within limits.
    pub top_count: usize,
    /// The mean share of the top designs that has been found.
    pub top_share: Vec<f64>,
}

/// The mean at each step of some `curves`, of which there is at least one.
fn mean_curve(curves: &[Vec<f64>]) -> Vec<f64> {
    (0..curves[0].len()).map(|step| mean(&Vec::from_iter(curves.iter().map(|curve| curve[step])))).collect()
}

impl Replay {
    /// `orders` has the designs that each campaign chose.
    fn new(campaign: &Campaign, chance: &[f64], orders: &[Staged<Vec<usize>>]) -> Result<Self> {
        let seeds: Vec<Vec<f64>> = orders.iter().map(|order| campaign.progress(order)).collect::<Result<_>>()?;
        Ok(Self {
            measure: campaign.measure_name(),
            mean: mean_curve(&seeds),
            seeds,
            chance: chance.to_vec(),
            optimum: campaign.optimum,
            top_count: campaign.top_count(),
            top_share: mean_curve(&Vec::from_iter(orders.iter().map(|order| campaign.top_shares(order)))),
        })
    }
}

impl Experiments {
    pub(super) async fn replay_report(&self, runner: &Runner<'_>, config: &ReplayConfig) -> Result<Report> {
        let experiments = config.experiments;
        runner.expect_runs(config.seeds.len());
        let campaign = runner.stage("campaign", LoadCampaign { config: &self.config, rows: &self.rows }).await?;
        let chance = runner.stage("chance", Chance { campaign: campaign.clone(), experiments }).await?;

        let report_of = |orders: &[Staged<Vec<usize>>]| -> Result<Report> {
            let replay = Replay::new(&campaign, &chance, orders)?;
            let mut report = runner.report();
            figures::add_replay(&mut report, &campaign, &replay, self.batch);
            report.figures.push(self.sheet_figure());
            self.set_result(&mut report, vec![], Findings { replay: Some(replay), ..Findings::default() })?;
            Ok(report)
        };
        let trial = |&seed: &u64| {
            (format!("replay {seed}"), Trial { campaign: campaign.clone(), batch: self.batch, experiments, seed })
        };
        let preview = |orders: &[Staged<Vec<usize>>]| {
            if !orders.is_empty() {
                runner.preview(&|| report_of(orders).unwrap_or_else(|_| runner.report()));
            }
        };
        report_of(&runner.run_all_with_preview(config.seeds.iter().map(trial).collect(), preview).await?)
    }
}

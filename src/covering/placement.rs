//! Runs the search for sites, and reports a placement.

use crate::Covering;
use crate::count::{SLACK, too_many_balls};
use crate::export::add_files;
use crate::figures::format_share;
use crate::method::{MAX_BALLS, Point};
use crate::question::Question;
use crate::requirements::is_among;
use crate::result::CoveringResult;
use crate::siting::{Assessment, Control, Placement, Samples, Siting, fewest_sites, shortest_range};
use serde::Serialize;
use std::f64::consts::PI;
use talweg_core::error::Result;
use talweg_core::report::Report;
use talweg_core::scalar::{arg_max, distance};
use talweg_lab::{Runner, Stage};

#[derive(Clone, Copy, Serialize)]
enum Aim {
    Fewest { radius: f64 },
    Shortest { new_sensors: usize },
}

#[derive(Serialize)]
struct SitesStage<'a> {
    siting: &'a Siting<'a>,
    aim: Aim,
    effort: f64,
    seed: u64,
    /// They follow from `siting`.
    #[serde(skip)]
    samples: &'a Samples,
    #[serde(skip)]
    on_better: &'a dyn Fn(&Placement),
}

impl Stage for SitesStage<'_> {
    type Output = Option<Placement>;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Self::Output> {
        let Self { siting, samples, effort, seed, on_better, .. } = *self;
        let control = Control { effort, seed, on_progress: &|share| runner.report_progress(share), on_better };
        match self.aim {
            Aim::Fewest { radius } => fewest_sites(runner, siting, samples, radius, control).await,
            Aim::Shortest { new_sensors } => {
                shortest_range(runner, siting, samples, new_sensors, control).await.map(Some)
            }
        }
    }
}

/// Sensors, the fixed ones first, with what they achieve.
pub struct SitePlan<'a> {
    pub lab: &'a Covering,
    pub siting: &'a Siting<'a>,
    pub centres: Vec<Point>,
    pub assessment: Assessment,
}

impl SitePlan<'_> {
    pub fn covered_share(&self) -> f64 {
        self.assessment.curve.shares[self.centres.len()]
    }

    pub fn is_enough(&self) -> bool {
        self.assessment.needed <= self.assessment.radius * (1.0 + SLACK)
    }

    fn result(&self) -> CoveringResult {
        let shape = &self.lab.shape;
        let requirements = self.siting.requirements;
        let radius = Some(self.assessment.needed * shape.scale).filter(|radius| radius.is_finite());
        let reason = "With no radius do these sensors reach all that they must.";
        CoveringResult {
            radius,
            centres: shape.native_centres(self.centres.as_flattened()),
            n: Some(self.centres.len()),
            worst: Some(shape.native_centres(&self.assessment.worst).concat()),
            reason: radius.is_none().then(|| reason.into()),
            crs: Some(shape.coordinates.crs().to_string()),
            fixed: Some(requirements.fixed.len()),
            share: Some(self.covered_share()),
            spacing: Some(requirements.spacing * shape.scale),
            coverage: Some(self.assessment.curve.shares[1..].to_vec()),
            ..CoveringResult::default()
        }
    }

    fn report(&self, runner: &Runner) -> Report {
        let mut report = runner.report();
        report.set_result(&self.result());
        report.figures = self.figures(&mut report.arrays);
        add_files(&mut report, &self.lab.shape, Some(self.siting.requirements), &self.centres, self.assessment.radius);
        report
    }
}

impl Covering {
    fn plan<'a>(&'a self, siting: &'a Siting<'a>, samples: &Samples, centres: Vec<Point>) -> SitePlan<'a> {
        let assessment = Assessment::new(siting, samples, &centres, self.allowed_radius);
        SitePlan { lab: self, siting, centres, assessment }
    }

    /// The new sensors are listed in the order in which they add most.
    fn report_placement(&self, runner: &Runner, siting: &Siting, samples: &Samples, placement: &Placement) -> Report {
        let mut plan = self.plan(siting, samples, placement.centres.clone());
        plan.centres = plan.assessment.curve.order.iter().map(|&sensor| placement.centres[sensor]).collect();
        let mut report = plan.report(runner);
        if let Some(share) = placement.attainable_share {
            let times = siting.requirements.how_often();
            let share = format_share(share.min(0.9999));
            report.warnings.push(format!(
                "Even with every allowed site, only {share} of the area can be covered{times}. These sensors do all that can be done."
            ));
        }
        report
    }

    /// Given centres may include the fixed sites, as those of a result do. The others move to the nearest allowed place.
    fn with_fixed_sites(&self, siting: &Siting, centres: &[f64]) -> Vec<Point> {
        let fixed = &siting.requirements.fixed;
        let new = centres.as_chunks().0.iter().filter(|centre| !is_among(fixed, centre));
        let candidates = &siting.requirements.candidates;
        let placed = new.map(|&centre| match candidates[..] {
            [] if self.confined => siting.exact.project(centre),
            [] => centre,
            _ => candidates[arg_max(candidates.iter().map(|site| -distance(site, &centre)))],
        });
        fixed.iter().copied().chain(placed).collect()
    }

    pub(crate) async fn place_sensors(&self, runner: &Runner<'_>, siting: &Siting<'_>) -> Result<Report> {
        let requirements = siting.requirements;
        let samples =
            &Samples::new(siting.region, requirements.spacing, (requirements.share == 1.0).then_some(siting.exact));
        let aim = match self.question {
            Question::Radius { centres: Some(ref centres), .. } => {
                return Ok(self.plan(siting, samples, self.with_fixed_sites(siting, centres)).report(runner));
            }
            Question::Radius { balls, .. } => Aim::Shortest { new_sensors: balls - requirements.fixed.len() },
            Question::Count { radius } => {
                let area =
                    requirements.share * requirements.times as f64 * siting.region.area() / self.shape.parts as f64;
                if requirements.candidates.is_empty() && area > MAX_BALLS as f64 * PI * radius * radius {
                    return Err(too_many_balls(&self.shape, radius));
                }
                Aim::Fewest { radius }
            }
        };

        let report = |placement: &Placement| self.report_placement(runner, siting, samples, placement);
        let on_better = &|placement: &Placement| runner.preview(&|| report(placement));
        runner.expect_runs(1);
        let stage =
            SitesStage { siting, aim, effort: self.effort.unwrap_or(1.0), seed: self.seeds[0], samples, on_better };
        let placement = runner.run("sites", stage).await?;
        let too_many = || too_many_balls(&self.shape, self.allowed_radius.unwrap_or(0.0));
        Ok(report(placement.as_ref().ok_or_else(too_many)?))
    }
}

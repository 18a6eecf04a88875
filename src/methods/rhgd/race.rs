//! RHGD against gradient descent, Nesterov's method and its continuized form.

use super::course::{Course, LARGEST_CURVATURE, Lap};
use serde_json::{Value, json};
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::logistic::Logistic;
use talweg_core::report::{Arrays, Axis, Body, Claim, Figure, Form, Layer, Point, Report, Row, Tint};
use talweg_core::spec::{Choice, Param, Prominence, Range, Reader, Swatch};
use talweg_core::text::format_significant;
use talweg_lab::charts::{band, curve, log_axis_around, plot, table};
use talweg_lab::claims::{self, figure, interval_text, mean, median, quantile};
use talweg_lab::dataset::{DATA_KEYS, Source};
use talweg_lab::paper;
use talweg_lab::{Experiment, Runner};

const COURSE_KEYS: &[&str] = &["kappa", "flat", "dimension", "h2l", "penalty", "tolerance", "steps", "seed"];
const MISJUDGEMENTS: [f64; 7] = [0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0];
/// Beyond this the chart against α̂ would take minutes.
const LARGEST_CHARTED_KAPPA: f64 = 1e5;
const CHARTED_SEEDS: usize = 5;

#[derive(Clone, Copy)]
struct Entrant {
    id: &'static str,
    title: &'static str,
    swatch: Swatch,
    gradients_per_step: f64,
    is_random: bool,
    /// The share of α̂ that it is given.
    trust: f64,
}

const fn entrant(id: &'static str, title: &'static str, colour: usize, is_random: bool) -> Entrant {
    Entrant { id, title, swatch: Swatch { colour, dash: 0 }, gradients_per_step: 1.0, is_random, trust: 1.0 }
}

const RHGD: Entrant = Entrant { gradients_per_step: 2.0, ..entrant("rhgd", "RHGD", 8, true) };
const AGD: Entrant = entrant("agd", "AGD", 5, false);
const ENTRANTS: [Entrant; 5] = [
    RHGD,
    AGD,
    entrant("cagd", "CAGD", 7, true),
    entrant("gd", "GD", 0, false),
    // AGD sheds velocity at the rate 2√α̂ and RHGD at √α̂, so this is the even match.
    Entrant { title: "AGD with α̂/4", swatch: Swatch { colour: 5, dash: 1 }, trust: 0.25, ..AGD },
];

enum Problem {
    Quadratic { kappa: Option<f64>, dimension: usize, h2l: f64 },
    Data { source: Source, penalty: f64 },
}

pub struct Race {
    problem: Problem,
    misjudgement: f64,
    tolerance: f64,
    budget: usize,
    per_gradient: bool,
    seeds: Vec<u64>,
}

/// An entrant with a lap for each seed, or only one if it is not random.
type Standing = (Entrant, Arc<Vec<Lap>>);

fn settled(laps: &[Lap]) -> Vec<f64> {
    laps.iter().map(|lap| lap.settled.map_or(f64::INFINITY, |count| count as f64)).collect()
}

/// The median, with the 10% and 90% quantiles if there are several.
fn spread(values: &[f64]) -> String {
    match [0.5, 0.1, 0.9].map(|share| quantile(values, share)) {
        [middle, ..] if !middle.is_finite() => "–".into(),
        [middle, _, high] if values.len() == 1 || !high.is_finite() => figure(middle),
        [middle, low, high] => format!("{} [{} to {}]", figure(middle), figure(low), figure(high)),
    }
}

impl Race {
    pub fn on_quadratic(reader: &mut Reader, seed: u64) -> Result<Self> {
        let param = Param::new(
            "flat",
            "A flat direction",
            "The least curvature and α̂ are 0, which selects the rules for weak convexity.",
        );
        let is_flat = reader.flag(param, false)?;
        let param = Param::new("kappa", "Condition κ", "The largest curvature, 500, over the least.").main();
        let kappa = reader.number(param.number(1e4, Range::closed(1.0, 1e9).log_slider(100.0, 1e5)))?;
        let param = Param::new(
            "h2l",
            "Step h²L",
            "Every method's step size, times the largest curvature. Above 1, RHGD is unstable.",
        );
        let h2l = reader.number(param.main().number(1.0, Range::closed(1e-6, 4.0).slider(0.01, 1.4)))?;
        let param = Param::new("dimension", "Dimension", "The number of curvatures, which are evenly spaced.");
        let dimension = reader.count(param.number(100.0, Range::whole(2, 1000).log_slider(2.0, 300.0)))?;
        let race = Self::read(
            reader,
            seed,
            Problem::Quadratic { kappa: (!is_flat).then_some(kappa), dimension, h2l },
            (1e-12, 1e6),
        )?;
        ["kappa", "misjudgement"].iter().filter(|_| is_flat).for_each(|key| reader.hide(key));
        Ok(race)
    }

    pub fn on_data(reader: &mut Reader, seed: u64) -> Result<Self> {
        let source = Source::read_binary(reader)?;
        let param = Param::new("penalty", "Penalty", "The weight of |x|²/2, which is also the least curvature.").main();
        let penalty = reader.number(param.number(1e-4, Range::closed(1e-9, 1e3).log_slider(1e-6, 1.0)))?;
        Self::read(reader, seed, Problem::Data { source, penalty }, (1e-10, 1e4))
    }

    fn read(reader: &mut Reader, seed: u64, problem: Problem, (tolerance, budget): (f64, f64)) -> Result<Self> {
        let param =
            Param::new("misjudgement", "Estimate α̂/α", "The estimate of the least curvature, over the true one.")
                .main();
        let misjudgement = reader.number(param.number(1.0, Range::closed(1e-6, 1e9).log_slider(0.1, 100.0)))?;
        let param =
            Param::new("tolerance", "Target", "The gap to stay below; on the quadratic, as a share of the first.");
        let tolerance = reader.number(param.number(tolerance, Range::closed(1e-100, 0.1).log_slider(1e-14, 1e-2)))?;
        let param = Param::new("steps", "Steps", "The budget of every run.");
        let budget = reader.count(param.number(budget, Range::whole(2, 10_000_000).log_slider(100.0, 1e6)))?;
        let clocks = Choice::list(&[("iterations", "by iteration"), ("gradients", "by gradient")]);
        let param = Param::new("against", "Against", "What counts as time. RHGD takes two gradients in an iteration.");
        let per_gradient = reader.choice(param.shown(Prominence::Figure), clocks, "iterations")? == "gradients";
        Ok(Self { problem, misjudgement, tolerance, budget, per_gradient, seeds: paper::read_seeds(reader, seed, 10)? })
    }

    fn kappa(&self) -> Option<f64> {
        if let Problem::Quadratic { kappa, .. } = self.problem { kappa } else { None }
    }

    /// The course, with the quadratic's condition number divided by `easing`.
    async fn course(&self, runner: &Runner<'_>, misjudgement: f64, easing: f64) -> Result<Course> {
        match &self.problem {
            &Problem::Quadratic { kappa, dimension, h2l } => {
                let least = kappa.map_or(0.0, |kappa| LARGEST_CURVATURE * easing / kappa);
                Ok(Course::quadratic(dimension, least, misjudgement * least, h2l, self.tolerance, self.budget))
            }
            Problem::Data { source, penalty } => {
                let loss = Logistic::new(&source.load(|_| true), *penalty, 0.0);
                Course::data(runner, loss, misjudgement * penalty, self.tolerance, self.budget).await
            }
        }
    }

    async fn standing(
        &self,
        runner: &Runner<'_>,
        stage: &str,
        course: &Course,
        entrant: Entrant,
        seeds: &[u64],
    ) -> Result<Standing> {
        let mut course = course.clone();
        let seeds = if entrant.is_random { seeds } else { &seeds[..1] };
        course.alpha_hat *= if entrant.id == "gd" { 0.0 } else { entrant.trust };
        let key = format!("{}{}{} {seeds:?}", runner.key(COURSE_KEYS), runner.key(DATA_KEYS), course.alpha_hat);
        let laps = async {
            let mut laps = Vec::new();
            for &seed in seeds {
                laps.push(course.lap(runner, entrant.id, seed).await?);
            }
            Ok(laps)
        };
        Ok((entrant, runner.stage_by_key(&format!("{stage} {}", entrant.title), key, laps).await?))
    }

    fn unit(&self) -> &'static str {
        if self.per_gradient { "gradients" } else { "iterations" }
    }

    fn cost_of_step(&self, entrant: &Entrant) -> f64 {
        if self.per_gradient { entrant.gradients_per_step } else { 1.0 }
    }

    fn race_figure(&self, arrays: &mut Arrays, course: &Course, standings: &[Standing]) -> Figure {
        let finish = |(entrant, laps): &Standing| {
            let diverged = laps[0].last_gap.is_infinite();
            self.cost_of_step(entrant) * if diverged { 0.0 } else { 1.15 * quantile(&settled(laps), 0.8) }
        };
        let horizon = standings.iter().take(3).map(finish).map(|end| if end.is_nan() { f64::INFINITY } else { end });
        let across = Axis::new(self.unit(), [0.0, horizon.fold(100.0, f64::max).min(self.budget as f64)], false);
        let x = across.samples(401);
        let mut bands = Vec::new();
        let mut lines = Vec::new();
        let mut lowest = course.first_gap;
        for (entrant, laps) in standings.iter().rev() {
            let gaps = |x: &f64| {
                let gap = |lap: &Lap| lap.gap_at(x / self.cost_of_step(entrant)).clamp(course.target / 10.0, 1e300);
                [0.1, 0.5, 0.9].map(|share| quantile(&laps.iter().map(gap).collect::<Vec<_>>(), share))
            };
            let gaps: Vec<[f64; 3]> = x.iter().map(gaps).collect();
            let ends: Vec<[f64; 2]> = gaps.iter().map(|gaps| [gaps[0], gaps[2]]).collect();
            bands.push(band(arrays, &x, &ends, Tint::Colour(entrant.swatch.colour)).into());
            let mut middle: Vec<Point> = x.iter().zip(&gaps).map(|(&x, gaps)| [x, gaps[1]]).collect();
            middle
                .truncate(middle.iter().rposition(|point| point[1] > course.target / 10.0).map_or(1, |last| last + 2));
            lowest = middle.iter().fold(lowest, |lowest, point| point[1].min(lowest));
            lines.push(curve(arrays, entrant.title, Some(entrant.swatch), &middle));
        }
        let goal = arrays.shapes(&across.range.map(|x| [x, course.target]), Form::Dashes(1.0), Tint::Ink).faint(0.5);
        let up = Axis::new(
            "loss − f*",
            [lowest.min(course.first_gap / 10.0), 3.0 * course.first_gap].map(|end| end.max(1e-200)),
            true,
        );
        let (title, what) = match &self.problem {
            Problem::Quadratic { kappa: Some(kappa), .. } => {
                (format!("A quadratic with κ = {}", figure(*kappa)), String::new())
            }
            Problem::Quadratic { .. } => ("A quadratic with a flat direction".into(), String::new()),
            Problem::Data { source, .. } => (
                "Logistic regression".into(),
                format!(" Steps are adaptive, and f* = {}.{}", format_significant(course.floor, 9), source.credit()),
            ),
        };
        let caption = format!(
            "Medians over the seeds, shaded from 10% to 90%. {}{what}",
            if lowest <= course.target { "The dashed level is the target." } else { "The target is below the axis." }
        );
        let layers: Vec<Layer> = [bands, vec![goal.into()], lines].concat();
        Figure::new("race", title, caption, Body::Plot(plot([across, up], 1.5, layers))).with_toolbar(&["against"])
    }

    fn table(standings: &[Standing]) -> Figure {
        let gaps = |laps: &[Lap]| laps.iter().map(|lap| lap.last_gap).collect::<Vec<_>>();
        if standings.iter().all(|(_, laps)| !median(&settled(laps)).is_finite()) {
            let end =
                |laps: &[Lap]| if median(&gaps(laps)).is_finite() { spread(&gaps(laps)) } else { "diverged".into() };
            let row = |(entrant, laps): &Standing| Row {
                swatch: Some(entrant.swatch),
                cells: vec![entrant.title.into(), end(laps)],
                ..Row::default()
            };
            let caption = "Medians, with the 10% and 90% quantiles.";
            return table(
                "summary",
                "Where the budget ends",
                caption,
                &["Method", "Last gap"],
                standings.iter().map(row).collect(),
            );
        }
        let row = |(entrant, laps): &Standing| {
            let gradients: Vec<f64> = settled(laps).iter().map(|count| count * entrant.gradients_per_step).collect();
            let first: Vec<f64> =
                laps.iter().map(|lap| lap.first.map_or(f64::INFINITY, |count| count as f64)).collect();
            let end = match median(&gaps(laps)) {
                _ if median(&settled(laps)).is_finite() => "below the target".into(),
                gap if gap.is_finite() => format_significant(gap, 2),
                _ => "diverged".into(),
            };
            let cells = vec![entrant.title.into(), spread(&settled(laps)), spread(&gradients), spread(&first), end];
            Row { swatch: Some(entrant.swatch), cells, ..Row::default() }
        };
        let columns = ["Method", "Iterations until it stays", "Gradients", "First crossing", "Last gap"];
        let caption = "Medians, with the 10% and 90% quantiles. RHGD's loss swings, so its first crossing flatters it.";
        table("summary", "The cost of reaching the target", caption, &columns, standings.iter().map(row).collect())
    }

    /// The median cost of RHGD, AGD and CAGD at each of [`MISJUDGEMENTS`].
    async fn costs(&self, runner: &Runner<'_>) -> Result<Vec<[f64; 3]>> {
        let mut costs = Vec::new();
        for misjudgement in MISJUDGEMENTS {
            let course = self.course(runner, misjudgement, 1.0).await?;
            let mut medians = [0.0; 3];
            for (cost, entrant) in medians.iter_mut().zip(ENTRANTS) {
                let stage = misjudgement.to_string();
                let seeds = &self.seeds[..self.seeds.len().min(CHARTED_SEEDS)];
                *cost = self.cost_of_step(&entrant)
                    * median(&settled(&self.standing(runner, &stage, &course, entrant, seeds).await?.1));
            }
            costs.push(medians);
            runner.host.progress(0.3 + 0.7 * costs.len() as f64 / MISJUDGEMENTS.len() as f64);
        }
        Ok(costs)
    }

    fn misjudgement_figure(&self, arrays: &mut Arrays, costs: &[[f64; 3]]) -> Figure {
        let up = log_axis_around(self.unit(), costs.as_flattened().iter().copied());
        let here = arrays.shapes(&up.range.map(|y| [self.misjudgement, y]), Form::Dashes(1.0), Tint::Ink).faint(0.5);
        let line = |index: usize| {
            let points: Vec<Point> = MISJUDGEMENTS.iter().zip(costs).map(|(&x, costs)| [x, costs[index]]).collect();
            curve(arrays, ENTRANTS[index].title, Some(ENTRANTS[index].swatch), &points)
        };
        let layers = std::iter::once(here.into()).chain([2, 1, 0].map(line)).collect();
        let mut picture = plot([log_axis_around("α̂/α", MISJUDGEMENTS), up], 1.35, layers);
        picture.click = Some(json!({"misjudgement": "$x"}).to_string());
        let caption = "RHGD sheds velocity at the rate √α̂ and AGD at 2√α̂. So it loses when α̂ is right or too small, and takes half \
                       the iterations when α̂ is far too large. Per gradient, the two are then level. Click to choose α̂.";
        Figure::new("misjudgement", "The cost of a wrong estimate", caption, Body::Plot(picture)).aside()
    }

    /// By iteration and by gradient: on the time to the target, or on the last gap unless all get there.
    fn comparisons(&self, own: &[Lap], other: &[Lap]) -> [Claim; 2] {
        let arrives = own.iter().chain(other).all(|lap| lap.settled.is_some());
        let budget = self.budget as f64;
        let compare = |claim: &str, unit: &str, cost: f64| {
            let measure = |laps: &[Lap], cost: f64| -> Vec<f64> {
                match arrives {
                    true => settled(laps).iter().map(|count| cost * count).collect(),
                    false => laps.iter().map(|lap| lap.gap_at(budget / cost)).collect(),
                }
            };
            let what = if arrives {
                format!("The {unit} to the target")
            } else {
                format!("The gap after {} {unit}", figure(budget))
            };
            claims::lower(claim, &what, [&measure(own, cost), &measure(other, 1.0)], true)
        };
        [
            compare("RHGD is at least as fast as AGD, iteration for iteration.", "iterations", 1.0),
            compare(
                "Beyond the paper's claims: it is as fast when gradients are counted.",
                "gradients",
                RHGD.gradients_per_step,
            ),
        ]
    }

    /// The exponent of κ in RHGD's count, from a second race with a hundredth of it.
    async fn growth(&self, runner: &Runner<'_>, own: &[Lap]) -> Result<Option<Claim>> {
        if self.kappa().is_none_or(|kappa| kappa < 1e3) || own.iter().any(|lap| lap.settled.is_none()) {
            return Ok(None);
        }
        let eased = self
            .standing(runner, "eased", &self.course(runner, self.misjudgement, 100.0).await?, RHGD, &self.seeds)
            .await?
            .1;
        let exponents: Vec<f64> =
            settled(own).iter().zip(settled(&eased)).map(|(hard, easy)| libm::log10(hard / easy) / 2.0).collect();
        let measured = format!(
            "From a hundredth of this κ, the count grows with the power {}{}. It holds if that is nearer to ½ than to 1.",
            format_significant(mean(&exponents), 2),
            interval_text(&exponents, &|end| format_significant(end, 2))
        );
        let verdict = claims::verdict(&exponents.iter().map(|exponent| 0.75 - exponent).collect::<Vec<_>>(), 0.0);
        let claim = "RHGD is accelerated: its iterations grow like √κ, where gradient descent's grow like κ.".into();
        Ok(Some(Claim { claim, measured, seeds: own.len(), verdict }))
    }

    fn summary(&self, runner: &Runner, course: &Course, standings: &[Standing]) -> Report {
        let mut report = runner.report_with(&[]);
        let method = |(entrant, laps): &Standing| {
            let gradients: Vec<f64> = settled(laps).iter().map(|count| count * entrant.gradients_per_step).collect();
            let (first, gap): (Vec<_>, Vec<_>) = laps.iter().map(|lap| (lap.first, lap.last_gap)).unzip();
            json!({"method": entrant.id, "label": entrant.title, "iterations": settled(laps), "gradients": gradients, "first_crossing": first, "gap": gap})
        };
        const SHORT: &str = "The run did not settle below the target within its budget.";
        report.nulls =
            json!({"iterations": SHORT, "gradients": SHORT, "first_crossing": SHORT, "gap": "The run diverged."});
        report.result = json!({"minimum": course.floor, "target": course.target, "methods": standings.iter().map(method).collect::<Value>()});
        report.figures = vec![self.race_figure(&mut report.arrays, course, standings), Self::table(standings)];
        report
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let course = self.course(runner, self.misjudgement, 1.0).await?;
        let mut standings = Vec::new();
        let count = if self.misjudgement >= 4.0 && course.alpha_hat > 0.0 { 5 } else { 4 };
        for entrant in &ENTRANTS[..count] {
            standings.push(self.standing(runner, "race", &course, *entrant, &self.seeds).await?);
            runner.host.preview(&|| self.summary(runner, &course, &standings));
            runner.host.progress(0.3 * standings.len() as f64 / count as f64);
        }
        let mut report = self.summary(runner, &course, &standings);
        report.claims.extend(self.growth(runner, &standings[0].1).await?);
        report.claims.extend(self.comparisons(&standings[0].1, &standings[1].1));
        if self.kappa().is_some_and(|kappa| kappa <= LARGEST_CHARTED_KAPPA) && standings[1].1[0].settled.is_some() {
            let chart = self.misjudgement_figure(&mut report.arrays, &self.costs(runner).await?);
            report.figures.insert(1, chart);
        }
        Ok(report)
    }
}

impl Experiment for Race {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }
}

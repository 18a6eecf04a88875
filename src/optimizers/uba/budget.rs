//! UBA against the usual schedules on a fixed budget, each with its own best peak rate.

use super::{BASELINES, COLOUR};
use crate::contest::{Contender, Contest, Ground, Standing, ladder, merged};
use serde_json::{Value, json};
use std::f64::consts::SQRT_2;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::report::{Arrays, Axis, Body, Entry, Figure, Form, Point, Report, Tint};
use talweg_core::scalar::sorted_by;
use talweg_core::spec::{Choice, Param, Range, Reader, Swatch};
use talweg_core::text::{format_significant, round_to};
use talweg_lab::charts::{axis_around, band, curve, log_axis_around, plot, steps_axis, swatch};
use talweg_lab::claims::quantile;
use talweg_lab::landscape::map::{Map, path, place};
use talweg_lab::landscape::{LandscapeOptions, LandscapeProblem, PROBLEM_KEYS};
use talweg_lab::offload::Offload;
use talweg_lab::{Experiment, Runner};
use talweg_perceptron::setup::{Setup, read_seeds_if};

const RATES: usize = 9;
const MOST_SHAPES: usize = 12;

enum Problem {
    Network(Setup),
    Landscape(LandscapeProblem),
}

pub struct Budget {
    problem: Problem,
    /// UBA with the chosen φ, the baselines, and UBA with each other φ.
    contenders: Vec<Contender>,
    baselines: usize,
    seeds: Vec<u64>,
}

fn shape_of(standing: &Standing) -> f64 {
    standing.optimizer.schedule.values["phi"].as_f64().unwrap_or(f64::NAN)
}

impl Budget {
    pub fn read(reader: &mut Reader, seed: u64, trains: bool) -> Result<Self> {
        let problem = match trains {
            true => Problem::Network(Setup::read(reader, |param| param)?),
            false => Problem::Landscape(LandscapeProblem::read_mapped(
                reader,
                seed,
                LandscapeOptions::of_paper("noisy", &[]),
            )?),
        };
        let optimizers = Choice::list(&[("adamw", "AdamW"), ("sgd", "SGD")]);
        let param = Param::new(
            "optimizer",
            "Optimizer",
            "On a network, SGD has a momentum of 0.9 and a weight decay of 0.0005.",
        );
        let is_adam = reader.choice(param.main(), optimizers, if trains { "adamw" } else { "sgd" })? == "adamw";
        let (steps, run, lowest) = match (&problem, is_adam) {
            (Problem::Network(setup), true) => (setup.plan.steps, json!({"optimizer": "adamw"}), 0.01),
            (Problem::Network(setup), false) => {
                (setup.plan.steps, json!({"optimizer": "momentum", "weight_decay": 5e-4}), 0.0707)
            }
            (Problem::Landscape(terrain), true) => {
                (terrain.problem.steps, json!({"optimizer": "adamw"}), terrain.preset.rates.length / 32.0)
            }
            (Problem::Landscape(terrain), false) => {
                (terrain.problem.steps, json!({"optimizer": "sgd"}), terrain.preset.rates.gradient / 32.0)
            }
        };
        let shapes = Range::closed(1e-3, 1e5).log_slider(0.05, 50.0);
        let param =
            Param::new("phi", "Shape φ", "2 is cosine. Less holds the rate high and drops late; more drops early.");
        let phi = reader.number(param.main().number(if is_adam { 0.5 } else { 5.0 }, shapes))?;
        let param = Param::new("phases", "Phases", "Odd phases fall and even ones rise.");
        let phases = reader.count(param.number(1.0, Range::whole(1, 32).slider(1.0, 9.0)))?;
        let param = Param::new(
            "warmup",
            "Warm-up",
            "The share of the budget in which the rates of UBA and of cosine first rise.",
        );
        let warmup =
            (reader.number(param.number(0.0, Range::closed(0.0, 0.9).slider(0.0, 0.5)))? * steps as f64).floor();
        let param = Param::new(
            "lowest_lr",
            "Lowest peak rate",
            "Each schedule is tried at nine peak rates from here: √2 apart on a network, and 2 on a landscape.",
        );
        let rates = ladder(
            reader.number(param.number(round_to(lowest, 3), Range::closed(1e-12, 1e6).log_slider(1e-4, 1.0)))?,
            if trains { SQRT_2 } else { 2.0 },
            RATES,
        );
        let baselines = Entry::read_baselines(reader, &BASELINES, &BASELINES.map(|entry| entry.id), "")?;
        let param = Param::new("shapes", "Other φ", "The further values of φ in the chart of the final loss.");
        let others = reader.numbers(param, shapes, &[0.1, 0.5, 2.0, 5.0, 20.0], &|shapes| match shapes.len() {
            ..=MOST_SHAPES => Ok(shapes),
            _ => Err(Error::input(format!("The chart has at most {MOST_SHAPES} values of φ."))),
        })?;
        let is_random = !matches!(&problem, Problem::Landscape(terrain) if terrain.problem.noise.is_none());
        let seeds = read_seeds_if(reader, is_random, seed, if trains { 10 } else { 100 })?;
        reader.resets("optimizer", &["phi", "lowest_lr"]);
        reader
            .resets_later_keys("landscape", &["optimizer", "phi", "phases", "warmup", "baselines", "shapes", "seeds"]);

        let contender = |id: String, title: String, colour, schedule: Value| {
            let run = merged(&run, json!({"schedule": schedule}));
            let grid = vec![("lr", rates.clone())];
            Contender { id, title, swatch: Swatch { colour, dash: 0 }, run, grid }
        };
        let uba = |id: String, phi: f64| {
            let schedule = json!({"kind": "uba", "phi": phi, "phases": phases, "warmup": warmup});
            contender(id, format!("UBA, φ = {}", format_significant(phi, 3)), COLOUR, schedule)
        };
        let baseline = |entry: &Entry<&str>| {
            let warmed = json!({"kind": "warmup_cosine", "warmup": warmup, "start_factor": 1.0 / warmup.max(1.0)});
            let schedule = if entry.id == "cosine" && warmup > 0.0 { warmed } else { json!({"kind": entry.method}) };
            contender(entry.id.into(), entry.title.into(), entry.colour, schedule)
        };
        let mut contenders = vec![uba("uba".into(), phi)];
        contenders.extend(baselines.iter().map(baseline));
        contenders.extend(
            others
                .iter()
                .enumerate()
                .filter(|other| *other.1 != phi)
                .map(|(index, &phi)| uba(format!("shape {index}"), phi)),
        );
        Ok(Self { problem, contenders, baselines: baselines.len(), seeds })
    }

    fn rates_figure(arrays: &mut Arrays, standings: &[Standing], steps: usize) -> Figure {
        let rates =
            |standing: &Standing| standing.optimizer.schedule.rates(standing.optimizer.lr().unwrap_or(0.0), steps);
        let up = axis_around("rate", standings.iter().flat_map(rates).chain([0.0]), 0.04);
        let line = |standing: &Standing| {
            let points: Vec<Point> = (0..).zip(rates(standing)).map(|(step, rate)| [f64::from(step), rate]).collect();
            curve(arrays, &standing.contender.title, Some(standing.contender.swatch), &points)
        };
        let picture = plot([steps_axis("step", steps), up], 2.4, standings.iter().rev().map(line).collect());
        Figure::new("rates", "Rate", "Each schedule at its own best peak.", Body::Plot(picture))
    }

    fn shapes_figure(arrays: &mut Arrays, ubas: &[&Standing], baselines: &[Standing]) -> Figure {
        let ubas = sorted_by(ubas, |standing| shape_of(standing));
        let shapes: Vec<f64> = ubas.iter().map(|standing| shape_of(standing)).collect();
        let at = |share: f64| ubas.iter().map(move |standing| quantile(&standing.losses(), share));
        let across = log_axis_around("φ", shapes.clone());
        let ends = at(0.25).zip(at(0.75)).map(Into::into).collect::<Vec<[f64; 2]>>();
        let middle: Vec<Point> = shapes.iter().copied().zip(at(0.5)).map(Into::into).collect();
        let mut layers = vec![band(arrays, &shapes, &ends, Tint::Colour(COLOUR)).into()];
        let mut values = ends.concat();
        for standing in baselines.iter().filter(|standing| standing.contender.id == "cosine") {
            let level = quantile(&standing.losses(), 0.5);
            layers.push(curve(
                arrays,
                "cosine",
                Some(Swatch { colour: 0, dash: 1 }),
                &across.range.map(|x| [x, level]),
            ));
            values.push(level);
        }
        layers.extend([
            curve(arrays, "UBA", swatch(COLOUR), &middle),
            arrays.shapes(&middle, Form::Dots(3.0), Tint::Colour(COLOUR)).into(),
        ]);
        let axes: [Axis; 2] = [across, log_axis_around("final loss", values)];
        let caption = "The median and the quartiles, with the peak rate tuned afresh for each φ.";
        Figure::new("shapes", "The final loss against φ", caption, Body::Plot(plot(axes, 1.7, layers))).aside()
    }

    fn summary(&self, contest: &Contest, standings: &[Standing]) -> Report {
        let mut report = contest.offload.report();
        let (racing, others) = standings.split_at(standings.len().min(1 + self.baselines));
        let shape = |standing: &Standing| json!({"phi": shape_of(standing), "loss": standing.losses()});
        let ubas: Vec<&Standing> = racing[..1].iter().chain(others).collect();
        report.nulls = json!({"accuracy": "Only a classifier has one.", "loss": "The run diverged."});
        report.result = json!({
            "methods": racing.iter().map(Standing::result).collect::<Value>(),
            "shapes": ubas.iter().map(|standing| shape(standing)).collect::<Value>(),
        });
        let claim = |other: &Standing| {
            contest.beats(format!("On the same budget, UBA ends below {}.", other.contender.title), &racing[0], other)
        };
        report.claims = racing[1..].iter().map(claim).collect();
        let arrays = &mut report.arrays;
        let credit = if let Problem::Network(setup) = &self.problem { setup.source.credit() } else { "" };
        let mut figures = vec![
            Self::rates_figure(arrays, racing, contest.steps()),
            contest.curves_figure(arrays, racing),
            contest.finals_figure(arrays, racing),
        ];
        figures.extend((ubas.len() > 1).then(|| Self::shapes_figure(arrays, &ubas, racing)));
        figures.push(contest.table(racing, credit));
        report.figures = figures;
        report
    }

    async fn hold(&self, contest: &Contest<'_>) -> Result<(Vec<Standing>, Report)> {
        let host = contest.offload.runner.host;
        let mut standings = Vec::new();
        for contender in &self.contenders {
            let done = standings.len() as f64;
            let began = host.now();
            standings.push(
                contest
                    .enter(contender.clone(), &|share| host.progress((done + share) / self.contenders.len() as f64))
                    .await?,
            );
            if host.now() - began > 200.0 {
                host.preview(&|| self.summary(contest, &standings));
            }
        }
        let report = self.summary(contest, &standings);
        Ok((standings, report))
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let offload = &Offload::new(runner);
        let seeds = &self.seeds[..];
        let terrain = match &self.problem {
            Problem::Landscape(terrain) => terrain,
            Problem::Network(setup) => {
                let loaded = setup.task(runner).await?;
                let contest = Contest {
                    offload,
                    ground: Ground::Network(&loaded.1, setup.plan),
                    key: Setup::key(runner),
                    tuning_seeds: 3,
                    seeds,
                };
                return Ok(self.hold(&contest).await?.1);
            }
        };
        let map = Map::of(runner, terrain).await?;
        let problem = &terrain.problem;
        let lost = || {
            Error::input("Schedules are compared by their gap to a minimum, and none was found in view.").at("formula")
        };
        let floor = map.lowest().ok_or_else(lost)?;
        offload.note(map.usage());
        let key = format!("{}{floor}", runner.key(PROBLEM_KEYS));
        let tuning_seeds = if problem.noise.is_some() { 40 } else { 1 };
        let contest = Contest { offload, ground: Ground::Landscape(problem, floor), key, tuning_seeds, seeds };
        let (standings, mut report) = self.hold(&contest).await?;
        let mut ground = map.plot(&mut report.arrays);
        for standing in standings[..=self.baselines]
            .iter()
            .filter(|standing| ["uba", "cosine", "constant"].contains(&&*standing.contender.id))
            .rev()
        {
            let trace = contest.trace(problem, &standing.optimizer).await?;
            let places: Vec<Point> = trace.path.chunks(trace.dimension).map(place).collect();
            ground.layers.push(path(
                &mut report.arrays,
                &standing.contender.title,
                Some(standing.contender.swatch),
                &places,
                &trace.loss,
            ));
        }
        let caption = format!("The first seed. All schedules meet the same noise.{}", map.remark());
        report.figures[0].aside = true;
        report.figures.insert(0, Figure::new("map", "Landscape", caption, Body::Plot(ground)));
        report.timeline = Some(problem.steps);
        Ok(report)
    }
}

impl Experiment for Budget {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }
}

//! The ball on a landscape: its path, its stops and its energy.

use super::method::{Ball, Flights, Flow};
use serde_json::{Value, json};
use std::f64::consts::PI;
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::optim::linear::Spectrum;
use talweg_core::optim::{FullOracle, Optimizer, OptimizerRun, Oracle, Problem};
use talweg_core::random::Stream;
use talweg_core::report::{Arrays, Axis, Body, Entry, Figure, Form, Plot, Point, Report, Tint};
use talweg_core::scalar::{distance, dot, extent, max_abs, norm, plus_scaled};
use talweg_core::spec::{Choice, Param, Prominence, Range, Reader};
use talweg_core::text::{format_significant, round_to};
use talweg_lab::charts::{animated, band, falling_axis, plot, steps_axis, swatch, timed, with_layers};
use talweg_lab::claims;
use talweg_lab::landscape::map::{Map, path, place};
use talweg_lab::landscape::presets::{ORIGIN, PLAIN, Preset};
use talweg_lab::landscape::{LandscapeOptions, LandscapeProblem};
use talweg_lab::paper;
use talweg_lab::{Experiment, Runner};

const LOST: &str = "The ball has diverged, or left the formula's domain.";
const RESONANT: Preset = Preset {
    id: "resonant",
    title: "A bowl with periods of 2π and π",
    formula: "(x^2 + 4y^2)/2",
    bounds: &[[-3.2, 3.2], [-2.0, 2.0]],
    start: &[-2.4, 1.3],
    steps: 150,
    minima: ORIGIN,
    ..PLAIN
};
const VALLEY: Preset = Preset {
    id: "trough",
    title: "A long trough",
    formula: "x^2/20 + y^2",
    bounds: &[[-5.6, 2.4], [-2.8, 2.8]],
    start: &[-5.0, 2.2],
    ..RESONANT
};
const PROBES: usize = 48;

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Fixed,
    Random,
    Discrete,
}

const METHODS: [Entry<Method>; 3] = [
    Entry { id: "hf-opt", title: "HF-opt", colour: 4, method: Method::Fixed },
    Entry { id: "rhf", title: "RHF", colour: 2, method: Method::Random },
    Entry { id: "rhgd", title: "RHGD", colour: 8, method: Method::Discrete },
];

pub struct Rolling {
    terrain: LandscapeProblem,
    flow: Flow,
    /// The time of one step.
    h: f64,
    duration: f64,
    alpha_hat: f64,
    focus: usize,
    seeds: Vec<u64>,
}

#[derive(Default)]
struct Roll {
    places: Vec<Point>,
    losses: Vec<f64>,
    kinetic: Vec<f64>,
    /// The step by which each stop has happened, and its place.
    stops: Vec<(usize, Point)>,
}

/// The largest curvature that was found no higher than the start, and the exact flow if the formula is a convex quadratic.
fn survey(terrain: &LandscapeProblem) -> (f64, Option<Flow>) {
    let problem = &terrain.problem;
    let mut oracle = terrain.problem.oracle();
    let start = &problem.start;
    let mut stream = Stream::new(0, "probes", &[]);
    let reach = max_abs(start).max(1.0);
    let mut probe = || start.iter().map(|x| x + reach * (4.0 * stream.uniform() - 2.0)).collect::<Vec<f64>>();
    let probes: Vec<Vec<f64>> = (0..PROBES).map(|_| probe()).collect();
    let reachable = probes.iter().filter(|x| problem.loss(x) <= problem.loss(start)).chain([start]);
    let sizes = reachable.filter_map(|x| Spectrum::of(&oracle.hessian(x))).map(|hessian| max_abs(&hessian.values));
    let largest = Some(sizes.fold(0.0, f64::max)).filter(|size| (1e-30..1e30).contains(size)).unwrap_or(1.0);

    let convex =
        Spectrum::of(&oracle.hessian(start)).filter(|hessian| hessian.values[hessian.lowest()] > 1e-9 * largest);
    let exact = convex.and_then(|hessian| {
        let centre = plus_scaled(start, -1.0, &hessian.apply(&f64::recip, &oracle.gradient(start)));
        let is_linear = |x: &Vec<f64>| {
            let expected = hessian.apply(&|lambda| lambda, &plus_scaled(x, -1.0, &centre));
            distance(&oracle.gradient(x), &expected) <= 1e-10 * norm(&expected)
        };
        probes.iter().all(is_linear).then_some(Flow::Exact { hessian, centre })
    });
    (largest, exact)
}

impl Rolling {
    pub fn read(reader: &mut Reader, seed: u64, resonates: bool) -> Result<Self> {
        let offer = LandscapeOptions::of_paper(if resonates { RESONANT.id } else { VALLEY.id }, &[VALLEY, RESONANT]);
        let terrain = LandscapeProblem::read_mapped(reader, seed, LandscapeOptions { has_noise: false, ..offer })?;
        let (largest, exact) = survey(&terrain);
        let param =
            Param::new("duration", "Fixed flight", "How long each flight of HF-opt lasts. Its theorem asks for 1/√L.");
        let usual = if terrain.preset.id == RESONANT.id { PI } else { round_to(largest.sqrt().recip(), 3) };
        let duration =
            reader.number(param.main().number(usual, Range::POSITIVE.log_slider(usual / 10.0, usual * 30.0)))?;
        let param = Param::new(
            "alpha_hat",
            "Convexity α̂",
            "The estimate of the least curvature. Less means longer flights; at 0 they grow with time.",
        );
        let usual = if let Some(Flow::Exact { hessian, .. }) = &exact {
            round_to(hessian.values[hessian.lowest()], 6)
        } else {
            0.0
        };
        let alpha_hat = reader.number(param.main().number(usual, Range::closed(0.0, 1e30).log_slider(1e-3, 100.0)))?;
        let param = Param::new(
            "h2l",
            "Step h²L",
            "The square of the time step, times the largest curvature. Above 1, RHGD is unstable.",
        );
        let h = (reader.number(param.number(0.1, Range::closed(1e-6, 4.0).slider(0.01, 1.4)))? / largest).sqrt();
        let options = METHODS.iter().map(|entry| Choice::new(entry.id, entry.title)).collect();
        let param = Param::new("focus", "Ball", "The ball whose stops and energy are shown.").shown(Prominence::Figure);
        let focus = reader.choice(param, options, if resonates { "hf-opt" } else { "rhf" })?;
        let seeds = paper::read_seeds(reader, seed, 20)?;
        ["formula", "constants", "goal"].iter().for_each(|key| reader.resets(key, &["duration", "alpha_hat"]));
        reader.resets_later_keys("landscape", &["h2l", "focus", "seeds"]);
        let flow = exact.unwrap_or(Flow::Leapfrog(0.1 / largest.sqrt()));
        let focus = METHODS.iter().position(|entry| entry.id == focus);
        // Flights far shorter than a step would take for ever, and show nothing new.
        let duration = duration.max(h / 20.0);
        let alpha_hat = alpha_hat.min(100.0 / (h * h));
        Ok(Self { terrain, flow, h, duration, alpha_hat, focus: focus.unwrap_or(0), seeds })
    }

    async fn roll(&self, runner: &Runner<'_>, method: Method, seed: u64) -> Result<Roll> {
        let problem = Problem { seed, ..self.terrain.problem.clone() };
        let run = json!({"optimizer": "rhgd", "lr": self.h * self.h, "alpha_hat": self.alpha_hat});
        let mut walk = OptimizerRun::new(&problem, &Optimizer::new(&run, problem.steps)?);
        let mut oracle = problem.oracle();
        let flights = match method {
            Method::Fixed => Flights::Fixed(self.duration),
            _ => Flights::Random { alpha_hat: self.alpha_hat, stream: Stream::new(seed, "flights", &[]) },
        };
        let mut ball = Ball::released(&problem.start, flights);
        let mut roll = Roll::default();
        for step in 0..=problem.steps {
            runner.checkpoint().await?;
            if method != Method::Discrete {
                ball.roll_until(step as f64 * self.h, &self.flow, &mut oracle);
                roll.stops.extend(ball.stops.drain(..).map(|stop| (step, place(&stop.x))));
            } else if step > 0 && walk.advance().is_some() {
                (ball.x, ball.y) = (walk.x.clone(), walk.driver.state("y"));
                roll.stops.extend((norm(&ball.y) == 0.0).then(|| (step, place(&ball.x))));
            } else if step > 0 {
                break;
            }
            let loss = problem.loss(&ball.x);
            roll.places.push(place(&ball.x));
            roll.losses.push(loss);
            roll.kinetic.push(dot(&ball.y, &ball.y) / 2.0);
            if !loss.is_finite() {
                break;
            }
        }
        Ok(roll)
    }

    fn map_figure(&self, arrays: &mut Arrays, map: &Map, rolls: &[Roll]) -> Figure {
        let mut ground = map.plot(arrays);
        let order = (0..rolls.len()).filter(|&index| index != self.focus).chain([self.focus]);
        ground.layers.extend(order.map(|index| {
            let entry = METHODS[index];
            let roll = &rolls[index];
            path(arrays, entry.title, swatch(entry.colour), &roll.places, &roll.losses)
        }));
        let flow = if matches!(self.flow, Flow::Exact { .. }) { "exact" } else { "a leapfrog simulation" };
        let caption = format!(
            "HF-opt stops the ball at fixed times and RHF at random ones; their flow is {flow}. RHGD is the algorithm in steps. \
             A dot is {} units of time.{}",
            format_significant(self.h, 2),
            map.remark()
        );
        let entry = METHODS[self.focus];
        let stops = &rolls[self.focus].stops;
        let picture = &mut |step: usize| {
            let made: Vec<Point> = stops.iter().take_while(|stop| stop.0 <= step).map(|stop| stop.1).collect();
            let rings = arrays.shapes(&made[..made.len().min(300)], Form::Rings(5.5), Tint::Colour(entry.colour));
            let title = format!("Three balls, and where {} is stopped", entry.title);
            (title, with_layers(&ground, [rings.named("a stop").into()]))
        };
        animated("map", caption, self.terrain.problem.steps, picture).with_toolbar(&["focus"])
    }

    fn energy_figure(&self, arrays: &mut Arrays, roll: &Roll, floor: f64) -> Figure {
        let entry = METHODS[self.focus];
        let potential: Vec<f64> =
            roll.losses.iter().map(|loss| loss - floor).take_while(|gap| gap.is_finite()).collect();
        let total: Vec<f64> =
            potential.iter().zip(&roll.kinetic).map(|(potential, kinetic)| potential + kinetic).collect();
        let first = total.first().copied().unwrap_or(1.0).max(1e-12);
        // On a linear axis, nothing more can be seen once the energy is gone.
        let last =
            total.iter().rposition(|&energy| energy > 0.004 * first).map_or(total.len(), |step| step + step / 4 + 2);
        let steps: Vec<f64> = (0..total.len()).map(|step| step as f64).collect();
        let mut stack = |low: &[f64], high: &[f64], tint, opacity, label| {
            let ends: Vec<[f64; 2]> = low.iter().zip(high).map(|(&low, &high)| [low, high]).collect();
            band(arrays, &steps, &ends, tint).faint(opacity).named(label).into()
        };
        let mut layers = vec![
            stack(&vec![0.0; total.len()], &potential, Tint::Terrain, 0.4, "potential, f − f*"),
            stack(&potential, &total, Tint::Colour(entry.colour), 0.35, "kinetic, |y|²/2"),
        ];
        let top = 1.08 * extent(total.iter().copied())[1].clamp(first, 3.0 * first);
        layers.push(timed(arrays, "total", swatch(entry.colour), total));
        let axes = [steps_axis("step", last.min(self.terrain.problem.steps)), Axis::new("energy", [0.0, top], false)];
        let caption = "In flight, one kind of energy turns into the other. Each stop throws the kinetic part away.";
        Figure::new("energy", format!("The energy of {}", entry.title), caption, Body::Plot(plot(axes, 1.9, layers)))
            .aside()
    }

    fn gap_figure(&self, arrays: &mut Arrays, rolls: &[Roll], floor: f64) -> Figure {
        let gaps = |roll: &Roll| roll.losses.iter().map(|loss| loss - floor).collect::<Vec<f64>>();
        let up = falling_axis("loss − f*", rolls[0].losses[0] - floor, rolls.iter().flat_map(gaps));
        let layers =
            METHODS.iter().zip(rolls).map(|(entry, roll)| timed(arrays, entry.title, swatch(entry.colour), gaps(roll)));
        let picture: Plot = plot([steps_axis("step", self.terrain.problem.steps), up], 1.9, layers.collect());
        Figure::new("convergence", "Convergence", "The gap to the lowest loss that was found.", Body::Plot(picture))
            .aside()
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let map = Map::of(runner, &self.terrain).await?;
        let mut rolls = Vec::new();
        for entry in METHODS {
            rolls.push(self.roll(runner, entry.method, self.seeds[0]).await?);
        }
        let end = |roll: &Roll| roll.losses[roll.losses.len() - 1];
        let mut ends = Vec::new();
        for &seed in &self.seeds {
            ends.push(end(&self.roll(runner, Method::Random, seed).await?));
        }
        let floor = map.floor(rolls.iter().flat_map(|roll| roll.losses.clone()).chain(ends.clone()));
        // Below this, gaps are rounding.
        let gap = |loss: f64| loss - floor + 1e-15 * (rolls[0].losses[0] - floor + floor.abs());

        let mut report = runner.report_with(&[&map.usage()]);
        let claim = "In the same time, flights of random length descend further than flights of a fixed one.";
        let gaps: Vec<f64> = ends.into_iter().map(gap).collect();
        report.claims =
            vec![claims::lower(claim, "The last gap of RHF and of HF-opt", [&gaps, &[gap(end(&rolls[0]))]], true)];
        let result = |(entry, roll): (&Entry<Method>, &Roll)| {
            let stops: Vec<usize> = roll.stops.iter().map(|stop| stop.0).collect();
            json!({"method": entry.id, "path": roll.places, "loss": roll.losses, "kinetic": roll.kinetic, "stops": stops})
        };
        let balls: Value = METHODS.iter().zip(&rolls).map(result).collect();
        report.nulls = json!({"path": LOST, "loss": LOST, "kinetic": LOST});
        report.result = json!({"h": self.h, "exact": matches!(self.flow, Flow::Exact { .. }), "balls": balls});
        report.timeline = Some(self.terrain.problem.steps);
        report.figures = vec![
            self.map_figure(&mut report.arrays, &map, &rolls),
            self.energy_figure(&mut report.arrays, &rolls[self.focus], floor),
            self.gap_figure(&mut report.arrays, &rolls, floor),
        ];
        Ok(report)
    }
}

impl Experiment for Rolling {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }
}

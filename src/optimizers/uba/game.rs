//! The min-max game, with rates to drag.

use super::method::{log_bound, log_factor, peaks, ripple, solve, worst_case};
use super::{BASELINES, COLOUR};
use serde_json::{Value, json};
use std::f64::consts::LN_10;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::graph::Traced;
use talweg_core::kernel::{Grid, Input, Tracer};
use talweg_core::report::{
    Arrays, Axis, Body, Claim, Field, Figure, Form, Handle, Layer, Marks, Plot, Point, Report, Symbol, Tint, Tone,
    Usage, Verdict, reference,
};
use talweg_core::scalar::{Scalar, arg_max, distance, extent, sorted_by};
use talweg_core::schedule::Schedule;
use talweg_core::spec::{Param, Range, Reader, Shortcut};
use talweg_core::text::{format_significant, round_to};
use talweg_lab::backend::GridKernel;
use talweg_lab::charts::{curve, log_axis_around, plot, row, steps_axis, swatch, table};
use talweg_lab::claims;
use talweg_lab::{Experiment, Runner};
use talweg_perceptron::setup::read_seeds_if;

const MOST_STEPS: usize = 32;
const SHAPES: [f64; 2] = [0.05, 2000.0];
const MAP_SIZE: [usize; 2] = [97, 61];
/// The curvatures that the map tries for each ripple of the best rates.
const SAMPLES_PER_RIPPLE: usize = 6;
const SOLVED: usize = 2;

pub struct Game {
    kappa: f64,
    n: usize,
    phi: f64,
    limits: [f64; 2],
    rates: Vec<f64>,
    is_dragged: bool,
}

fn uba(phi: f64, n: usize, [low, high]: [f64; 2]) -> Result<Vec<f64>> {
    Ok(Schedule::new(&json!({"kind": "uba", "phi": phi, "eta_min": low}), n)?.rates(high, n))
}

fn w_text(log: f64) -> String {
    format_significant(libm::exp(log), 4)
}

impl Game {
    pub fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        let param = Param::new("kappa", "Condition κ", "The curvature lies between 1 and κ.").main();
        let kappa = reader.number(param.number(20.0, Range::closed(1.5, 500.0).log_slider(2.0, 200.0)))?;
        let param = Param::new("n", "Steps n", "The budget of the game.").main();
        let n = reader.count(param.number(16.0, Range::whole(1, MOST_STEPS)))?;
        let param =
            Param::new("phi", "Shape φ", "2 is cosine. Less holds the rate high and drops late; more drops early.")
                .main();
        let phi = reader.number(param.number(24.0, Range::closed(1e-3, 1e5).log_slider(SHAPES[0], SHAPES[1])))?;
        let param = Param::new(
            "eta_max",
            "Highest rate",
            "The top of the curve, and the cap on the rates that are solved for.",
        )
        .main();
        let high = reader.number(param.number(0.6, Range::closed(1e-3, 10.0).log_slider(0.01, 2.0)))?;
        let param = Param::new("eta_min", "Lowest rate", "The bottom of the curve.");
        let low = reader.number(param.number(kappa.recip(), Range::closed(0.0, 10.0).slider(0.0, 0.2)))?.min(high);
        let param =
            Param::new("rates", "Rates", "A rate for each step of the game, in place of the curve's; empty for none.");
        let dragged = reader.numbers(param.hidden(), Range::closed(0.0, 100.0), &[], &|rates| match rates.len() {
            length if length == 0 || length == n => Ok(rates),
            length => Err(Error::input(format!("Expected a rate for each of the {n} steps, not {length}."))),
        })?;
        read_seeds_if(reader, false, seed, 1)?;
        ["n", "phi", "eta_max", "eta_min"].iter().for_each(|key| reader.resets(key, &["rates"]));
        reader.resets("kappa", &["eta_min"]);
        let is_dragged = !dragged.is_empty();
        let limits = [low, high];
        Ok(Self { kappa, n, phi, limits, rates: if is_dragged { dragged } else { uba(phi, n, limits)? }, is_dragged })
    }

    /// ln W over φ and the highest rate.
    async fn map(&self, runner: &Runner<'_>) -> Result<(Vec<f64>, Usage)> {
        let tracer = Tracer::default();
        let schedule = Schedule::new(&json!({"kind": "uba"}), self.n)?;
        let rate = schedule.rate(self.n, &|path, value| match path {
            "run.schedule.phi" => tracer.input(Input::Column),
            "run.schedule.eta_min" => tracer.fixed(self.limits[0]),
            _ => Traced::of(value),
        });
        let rates: Vec<Traced> = (0..self.n).map(|t| rate(tracer.input(Input::Row), Traced::of(t as f64))).collect();
        let steps = SAMPLES_PER_RIPPLE * self.n;
        let mut worst = tracer.carry(Traced::of(-1e30)).per_cell();
        worst.next = worst.current.max(log_factor(&rates, ripple(self.kappa, tracer.input(Input::Step), steps)));
        let program = tracer.finish(&[worst], Traced::of(0.0), &[worst.next]);
        let [columns, rows] = [0, 1].map(|axis| self.map_axes()[axis].samples(MAP_SIZE[axis]));
        let grid = Grid { columns, rows, steps, seed: 0 };
        let mut kernel = GridKernel::new(runner, "map of W", program, &grid).await?;
        Ok((kernel.run_all().await?, kernel.usage))
    }

    fn map_axes(&self) -> [Axis; 2] {
        [Axis::new("φ", SHAPES, true), Axis::new("highest rate", [self.kappa.recip(), 2.0], true)]
    }

    /// Each baseline's least ln W, with the two end rates that give it.
    async fn baselines(&self, runner: &Runner<'_>) -> Result<Vec<(f64, [f64; 2])>> {
        let highs = Axis::new("", [self.kappa.recip(), 1.0], true).samples(96);
        let lows = Axis::new("", [0.0, 2.0 / self.kappa], false).samples(61);
        let mut found = Vec::new();
        for baseline in BASELINES {
            let shape = Schedule::new(&json!({"kind": baseline.method}), self.n)?.rates(1.0, self.n);
            let mut best = (f64::INFINITY, [0.0; 2]);
            for &high in &highs {
                runner.checkpoint().await?;
                for &low in lows.iter().filter(|&&low| low <= high) {
                    let rates: Vec<f64> = shape.iter().map(|share| low + (high - low) * share).collect();
                    // The two ends alone rule out most.
                    if [1.0, self.kappa].iter().all(|&end| log_factor(&rates, end) < best.0) {
                        best = Some((worst_case(&rates, self.kappa).1, [low, high]))
                            .filter(|next| next.0 < best.0)
                            .unwrap_or(best);
                    }
                }
            }
            found.push(best);
        }
        Ok(found)
    }

    /// The φ whose curve is nearest to `rates`.
    fn nearest_shape(&self, rates: &[f64]) -> Result<f64> {
        let shapes = Axis::new("", SHAPES, true).samples(200);
        let misses = shapes
            .iter()
            .map(|&phi| Ok(-distance(&uba(phi, self.n, self.limits)?, rates)))
            .collect::<Result<Vec<f64>>>()?;
        Ok(round_to(shapes[arg_max(misses)], 2))
    }

    fn rates_figure(&self, arrays: &mut Arrays, exact: &[f64], solved: &[f64]) -> Result<Figure> {
        let points =
            |rates: &[f64]| (1..).zip(rates).map(|(step, &rate)| [f64::from(step), rate]).collect::<Vec<Point>>();
        let layers = vec![
            arrays.shapes(&points(exact), Form::Dashes(1.2), Tint::Ink).faint(0.55).named("the best of all").into(),
            arrays
                .shapes(&points(solved), Form::Lines(1.4), Tint::Colour(SOLVED))
                .faint(0.8)
                .named("the best under the cap")
                .into(),
            curve(arrays, "", swatch(COLOUR), &points(&self.rates)),
            arrays.shapes(&points(&self.rates), Form::Lines(1.7), Tint::Colour(COLOUR)).named("your rates").into(),
        ];
        let handle = |(index, at): (usize, Point)| Handle {
            label: format!("rate {}", index + 1),
            at,
            paths: [None, Some(format!("rates.{index}"))],
        };
        let [least, most] = extent(self.rates.iter().copied().filter(|&rate| rate > 0.0));
        let up = Axis::new("rate η", [(0.6 / self.kappa).min(0.9 * least).max(1e-4), 1.3_f64.max(1.1 * most)], true);
        let picture = Plot {
            handles: points(&self.rates).into_iter().enumerate().map(handle).collect(),
            grab: Some(json!({"rates": self.rates}).to_string()),
            ..plot([Axis::new("step", [0.4, self.n as f64 + 0.6], false), up], 2.3, layers)
        };
        let at_cap = solved.iter().filter(|&&rate| rate > 0.999 * self.limits[1]).count();
        let caption = format!(
            "Drag any rate up or down. Under the cap of {}, the solution keeps {at_cap} of {} steps at the cap, and the nearest φ is {}.",
            format_significant(self.limits[1], 3),
            self.n,
            format_significant(self.nearest_shape(solved)?, 2)
        );
        let mut shortcuts = vec![
            Shortcut::new("φ = 2κ", json!({"phi": 2.0 * self.kappa, "eta_max": 1, "eta_min": null, "rates": null})),
            Shortcut::new("Solve under the cap", json!({"rates": solved})),
        ];
        shortcuts.extend(self.is_dragged.then(|| Shortcut::new("Back to the curve", json!({"rates": null}))));
        Ok(Figure { shortcuts, ..Figure::new("rates", "Your move: the rates", caption, Body::Plot(picture)) })
    }

    fn ripples_figure(&self, arrays: &mut Arrays, exact: &[f64]) -> Figure {
        let (lambda, worst) = worst_case(&self.rates, self.kappa);
        let bound = log_bound(self.kappa, self.n);
        let low = bound - 3.5 * LN_10;
        let high = (worst + 0.8 * LN_10).clamp(0.5 * LN_10, 600.0);
        let line = |rates: &[f64]| -> Vec<Point> {
            let zeros = rates.iter().map(|eta| eta.recip()).filter(|zero| (1.0..self.kappa).contains(zero));
            let places: Vec<f64> = (0..=600)
                .map(|index| ripple(self.kappa, f64::from(index), 600))
                .chain(zeros)
                .chain(peaks(rates, self.kappa))
                .collect();
            let point = |&lambda: &f64| [lambda, libm::exp(log_factor(rates, lambda).clamp(low, 650.0))];
            sorted_by(&places, |&place| place).iter().map(point).collect()
        };
        let level = [1.0, self.kappa].map(|end| [end, libm::exp(bound)]);
        let layers = vec![
            arrays.shapes(&line(exact), Form::Lines(1.0), Tint::Ink).faint(0.22).into(),
            arrays
                .shapes(&level, Form::Dashes(1.2), Tint::Ink)
                .faint(0.55)
                .named(format!("the least possible, {}", w_text(bound)))
                .into(),
            curve(arrays, "", swatch(COLOUR), &line(&self.rates)),
            arrays
                .shapes(&[[lambda, libm::exp(worst)]], Form::Rings(6.0), Tint::Alarm)
                .named("the opponent's choice")
                .into(),
        ];
        let margin = 0.015 * (self.kappa - 1.0);
        let axes = [
            Axis::new("curvature λ", [1.0 - margin, self.kappa + margin], false),
            Axis::new("Π(1 − ηλ)²", [low, high].map(libm::exp), true),
        ];
        let title = match worst - bound {
            excess if excess < 1e-3 => format!("All ripples are equally high: W = {}", w_text(worst)),
            excess => format!(
                "The worst case is W = {}, {} times the least",
                w_text(worst),
                claims::figure(libm::exp(excess))
            ),
        };
        let caption =
            "What the steps leave of the loss along each curvature. Each rate pins the curve to zero at λ = 1/η.";
        Figure::new("ripples", title, caption, Body::Plot(plot(axes, 2.3, layers)))
    }

    fn map_figure(&self, arrays: &mut Arrays, logs: &[f64]) -> Figure {
        let axes = self.map_axes();
        let values = logs.iter().map(|log| log.min(0.0) / LN_10).collect::<Vec<f64>>();
        let low = log_bound(self.kappa, self.n) / LN_10;
        let field = Field::new(
            arrays.put(&[MAP_SIZE[0]], values),
            axes.each_ref().map(|axis| axis.range),
            Tone { low, high: 0.0, softness: -1e3 * low },
        );
        let star = Layer::Marks(Marks { points: vec![[2.0 * self.kappa, 1.0]], symbol: Symbol::Star, swatch: None });
        let handles = vec![Handle {
            label: "UBA".into(),
            at: [self.phi, self.limits[1]],
            paths: ["phi", "eta_max"].map(|key| Some(key.into())),
        }];
        let picture = Plot {
            handles,
            ..plot(axes, 1.5, vec![Layer::Field(Field { label: "log₁₀ W, at most 0,".into(), ..field }), star])
        };
        let caption = "A stronger colour is better; where it is blank, the loss can grow. The star is φ = 2κ with a highest rate of 1.";
        Figure::new("map", "W for every curve", caption, Body::Plot(picture)).aside()
    }

    /// Gradient descent on a quadratic with curvatures all over the range, in its eigenbasis, where rounding does no harm.
    fn run_figure(&self, arrays: &mut Arrays, exact: &[f64]) -> Figure {
        let curvatures = Axis::new("", [1.0, self.kappa], false).samples(64);
        let loss =
            |rates: &[f64]| curvatures.iter().map(|&lambda| lambda * libm::exp(log_factor(rates, lambda))).sum::<f64>();
        let run = |rates: &[f64]| {
            (0..=self.n).map(|step| [step as f64, loss(&rates[..step]) / loss(&[])]).collect::<Vec<Point>>()
        };
        let runs = [
            ("best constant", swatch(9), run(&vec![2.0 / (1.0 + self.kappa); self.n])),
            ("φ = 2κ", None, run(exact)),
            ("yours", swatch(COLOUR), run(&self.rates)),
        ];
        let up = log_axis_around("loss", runs.iter().flat_map(|run| &run.2).map(|point| point[1].max(1e-40)));
        let layers = runs.iter().map(|(label, swatch, points)| curve(arrays, label, *swatch, points)).collect();
        let caption = "Only the end counts. With the largest rates first, the loss explodes before it falls.";
        Figure::new(
            "run",
            "The same rates on a quadratic",
            caption,
            Body::Plot(plot([steps_axis("step", self.n), up], 1.7, layers)),
        )
        .aside()
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let kappa = self.kappa;
        let n = self.n;
        let size = runner.key(&["kappa", "n"]);
        let map = runner
            .stage_by_key("map", format!("{size}{}{}", self.limits[0], runner.key(&["backend"])), self.map(runner))
            .await?;
        let baselines = runner.stage_by_key("baselines", size.clone(), self.baselines(runner)).await?;
        let solved = runner
            .stage_by_key("solved", format!("{size}{:?}", self.limits), async { Ok(solve(kappa, n, self.limits)) })
            .await?;
        let searched = runner
            .stage_by_key("searched", size, async { Ok(worst_case(&solve(kappa, n, [0.0, 10.0]), kappa).1) })
            .await?;
        let exact = uba(2.0 * kappa, n, [kappa.recip(), 1.0])?;
        let [own, reached, capped] = [&self.rates, &exact, &solved].map(|rates| worst_case(rates, kappa).1);
        let bound = log_bound(kappa, n);

        let mut report = runner.report_with(&[&map.1]);
        let measured = format!(
            "W = {}. Chebyshev's bound is {}, and a numerical search over all rates ends at {}.",
            w_text(reached),
            w_text(bound),
            w_text(*searched)
        );
        let verdict =
            if (reached - bound).abs() < 1e-6 && *searched > reached - 1e-6 { Verdict::Holds } else { Verdict::Fails };
        let best = arg_max(baselines.iter().map(|found| -found.0));
        let what = format!("W for UBA and for {}, the best of them", BASELINES[best].title);
        let ws = [reached, baselines[best].0].map(libm::exp);
        report.claims = vec![
            Claim {
                claim: "With φ = 2κ and rates from 1/κ to 1, UBA's curve solves the game.".into(),
                measured,
                seeds: 1,
                verdict,
            },
            claims::lower(
                "No usual schedule comes near it, however its two ends are set.",
                &what,
                [&ws[..1], &ws[1..]],
                false,
            ),
        ];
        let [phi, eta_max] = [0, 1].map(|axis| self.map_axes()[axis].samples(MAP_SIZE[axis]));
        let logs = report.arrays.put(&[MAP_SIZE[0]], map.0.iter().map(|log| log / LN_10).collect());
        let named = || BASELINES.iter().zip(baselines.iter());
        report.result = json!({
            "rates": self.rates,
            "worst_case": libm::exp(own),
            "chebyshev": {"rates": exact, "worst_case": ws[0], "bound": libm::exp(bound)},
            "map": {"phi": phi, "eta_max": eta_max, "log10": reference(&logs)},
            "capped": {"rates": *solved, "worst_case": libm::exp(capped)},
            "baselines": named().map(|(entry, found)| json!({"method": entry.id, "worst_case": libm::exp(found.0), "ends": found.1})).collect::<Value>(),
        });
        let line = |colour, name: &str, log: f64, [low, high]: [f64; 2]| {
            row(
                colour,
                vec![
                    name.into(),
                    w_text(log),
                    format!("{} to {}", format_significant(high, 2), format_significant(low, 2)),
                ],
            )
        };
        let mut rows = vec![
            line(
                Some(COLOUR),
                if self.rates.iter().any(|&rate| rate > 1.001 * self.limits[1]) {
                    "Yours, above the cap"
                } else {
                    "Yours"
                },
                own,
                extent(self.rates.iter().copied()),
            ),
            line(Some(SOLVED), "Solved under the cap", capped, extent(solved.iter().copied())),
            line(None, "UBA with φ = 2κ", reached, extent(exact.iter().copied())),
        ];
        rows.extend(named().map(|(entry, found)| {
            line(None, entry.title, found.0, if entry.id == "constant" { [found.1[1]; 2] } else { found.1 })
        }));
        let arrays = &mut report.arrays;
        report.figures = vec![
            self.rates_figure(arrays, &exact, &solved)?,
            self.ripples_figure(arrays, &exact),
            self.map_figure(arrays, &map.0),
            self.run_figure(arrays, &exact),
            table(
                "summary",
                "The league table",
                "Both end rates of each usual schedule are tuned on a grid.",
                &["Schedule", "W", "Rates"],
                rows,
            ),
        ];
        Ok(report)
    }
}

impl Experiment for Game {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }
}

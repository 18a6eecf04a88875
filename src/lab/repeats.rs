//! Runs that are repeated over seeds: their problems, their gaps to the minimum, and who wins.

use crate::charts::{curve, log_axis_around, plot, steps_axis, table};
use crate::claims::{MIN_SEEDS, Measure, Test, interval, mean, median};
use crate::comparison_charts::tint;
use serde::Serialize;
use talweg_core::optim::Problem;
use talweg_core::random::Stream;
use talweg_core::report::{Arrays, Body, Figure, Form, Layer, Point, Row, Verdict};
use talweg_core::spec::{Number, Param, Range, Swatch};
use talweg_core::text::{format_significant, round_to};
use ts_rs::TS;

/// Tuning takes the seeds from this many after the spec's, which no comparison reaches.
pub const TUNING_OFFSET: u64 = 1000;

pub const SCATTER: Number =
    Param::new("scatter", "Scatter", "Each further seed moves every coordinate of the start by up to this.")
        .number(0.0, Range::closed(0.0, 1e9).slider(0.0, 2.0));

/// A gap below this share of the first one counts as closed.
const SOLVED_SHARE: f64 = 1e-12;
/// Gaps are rounded to so many digits, so that rounding decides no verdict.
const GAP_DIGITS: usize = 6;

/// `problem` on the seed that is `offset` after its own. Its own seed keeps the start.
pub fn repeated(problem: &Problem, offset: u64, scatter: f64) -> Problem {
    let seed = problem.seed + offset;
    let mut stream = Stream::new(seed, "scatter", &[]);
    let moved = |&x: &f64| if offset == 0 { x } else { x + scatter * (2.0 * stream.uniform() - 1.0) };
    Problem { start: problem.start.iter().map(moved).collect(), seed, ..problem.clone() }
}

/// What a loss's gap is measured from. Ratios of losses would depend on a constant added to the formula.
#[derive(Clone, Copy)]
pub struct Floor {
    pub loss: f64,
    resolution: f64,
}

impl Floor {
    /// For losses that are never negative, and begin near 1.
    pub const ZERO: Self = Self { loss: 0.0, resolution: SOLVED_SHARE };

    /// The lowest `minimum` found, unless the `lowest` loss of a run is below it. Then it is 0 for positive losses, and
    /// else a hundredth of the way from the `first` loss below the lowest.
    pub fn new(minimum: Option<f64>, first: f64, lowest: f64) -> Self {
        let first = if first.is_finite() { first } else { 1.0 };
        let at = |loss: f64| {
            let resolution = (SOLVED_SHARE * (first - loss).abs()).max(1e-13 * loss.abs()).max(1e-280);
            Self { loss, resolution }
        };
        match minimum.map(at) {
            Some(floor) if lowest >= floor.loss - floor.resolution => floor,
            _ if lowest >= 0.0 => at(0.0),
            _ => at(lowest - 0.01 * (first - lowest).abs()),
        }
    }

    /// NaN for a run that failed.
    pub fn gap(self, loss: f64) -> f64 {
        if loss.is_finite() { round_to((loss - self.loss).max(self.resolution), GAP_DIGITS) } else { f64::NAN }
    }

    pub fn gaps(self, losses: &[f64]) -> Vec<f64> {
        losses.iter().map(|&loss| self.gap(loss)).collect()
    }

    pub fn is_reached(self, gap: f64) -> bool {
        gap <= 1.001 * self.resolution
    }
}

/// The final gaps of one optimizer.
pub struct Summary {
    /// Their geometric mean, or NaN if a run failed.
    pub mean: f64,
    /// At 95%. There is none with too few seeds, or if they all agree.
    pub interval: Option<[f64; 2]>,
    pub failures: usize,
}

impl Summary {
    pub fn of(gaps: &[f64]) -> Self {
        let logs = Vec::from_iter(gaps.iter().map(|&gap| libm::log(gap)));
        let failures = gaps.iter().filter(|gap| gap.is_nan()).count();
        let is_spread = failures == 0 && gaps.iter().any(|&gap| gap != gaps[0]);
        let interval = interval(&logs).filter(|_| is_spread).map(|ends| ends.map(libm::exp));
        Self { mean: libm::exp(mean(&logs)), interval, failures }
    }
}

/// How one optimizer fares against another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "CompareStanding")]
pub enum Standing {
    Win,
    Tie,
    Loss,
    Undecided,
}

impl Standing {
    pub fn word(self) -> &'static str {
        ["win", "tie", "loss", "undecided"][self as usize]
    }

    fn of(test: &Test) -> Self {
        match test.verdict {
            Verdict::Holds => Self::Win,
            Verdict::Ties => Self::Tie,
            Verdict::Fails => Self::Loss,
            Verdict::Inconclusive => Self::Undecided,
        }
    }

    /// By the rule of the papers' verdicts, on two optimizers' gaps for the same seeds.
    pub fn between(own: &[f64], other: &[f64], is_random: bool) -> Self {
        Self::of(&Measure::cost("gap").random_if(is_random).compare("", "", [own, other]))
    }
}

/// One optimizer's gap at some steps, for each seed. It is NaN from where a run has failed.
pub struct Repeats<'a> {
    pub name: &'a str,
    pub swatch: Swatch,
    pub steps: Vec<f64>,
    pub gaps: Vec<Vec<f64>>,
    pub is_random: bool,
}

impl Repeats<'_> {
    fn finals(&self) -> Vec<f64> {
        self.gaps.iter().filter_map(|curve| curve.last().copied()).collect()
    }

    fn points(&self, gaps: impl Iterator<Item = f64>) -> Vec<Point> {
        self.steps.iter().zip(gaps).map(|(&step, gap)| [step, gap]).collect()
    }

    fn medians(&self) -> Vec<Point> {
        let at = |index: usize| Vec::from_iter(self.gaps.iter().map(|curve| curve[index].min(f64::INFINITY)));
        self.points((0..self.steps.len()).map(|index| median(&at(index))))
    }
}

fn curves_figure(arrays: &mut Arrays, runs: &[Repeats], measure: &str) -> Figure {
    let all = || runs.iter().flat_map(|run| run.gaps.iter().flatten().copied()).filter(|gap| gap.is_finite());
    let ceiling = 1e3 * all().next().unwrap_or(1.0);
    let last_step = runs.iter().filter_map(|run| run.steps.last().copied()).fold(0.0, f64::max);
    let axes = [steps_axis("step", last_step as usize), log_axis_around(measure, all().map(|gap| gap.min(ceiling)))];

    let mut layers: Vec<Layer> = Vec::new();
    for run in runs {
        let lines = Vec::from_iter(run.gaps.iter().map(|curve| run.points(curve.iter().copied())));
        layers.push(arrays.pieces(&lines, Form::Lines(0.8), tint(run.swatch.colour)).faint(0.3).into());
    }
    layers.extend(runs.iter().map(|run| curve(arrays, run.name, Some(run.swatch), &run.medians())));
    let caption = "A thin line for each seed, and a thick one for their median. The other figures show the first seed.";
    Figure::new("seeds", "Every seed", caption, Body::Plot(plot(axes, 1.55, layers))).aside()
}

fn verdict_row(run: &Repeats, focus: &Repeats, is_focus: bool) -> Row {
    let finals = run.finals();
    let Summary { mean, interval, failures } = Summary::of(&finals);
    let mean =
        if failures > 0 { format!("{failures} of {} failed", finals.len()) } else { format_significant(mean, 3) };
    let interval = interval.map_or("–".into(), |ends| ends.map(|end| format_significant(end, 2)).join(" to "));
    let standing = Standing::between(&focus.finals(), &finals, run.is_random || focus.is_random);
    let cells = vec![run.name.into(), mean, interval, if is_focus { "–" } else { standing.word() }.into()];
    Row { swatch: Some(run.swatch), cells, ..Row::default() }
}

/// Every seed's curves, and the table of their ends, in which the run in `focus` meets each of the others.
pub fn figures(arrays: &mut Arrays, runs: &[Repeats], focus: usize, measure: &str) -> Vec<Figure> {
    let Some(own) = runs.get(focus) else { return vec![] };
    let rows = runs.iter().enumerate().map(|(index, run)| verdict_row(run, own, index == focus)).collect();
    let columns = ["Run".into(), format!("Final {measure}"), "95% interval".into(), format!("For {}", own.name)];
    let mut caption =
        format!("Geometric means over {} seeds. Wins and losses go by the paired interval.", own.gaps.len());
    if own.gaps.len() < MIN_SEEDS {
        caption += &format!(" That needs {MIN_SEEDS} seeds.");
    }
    vec![curves_figure(arrays, runs, measure), table("verdict", "Over the seeds", caption, &columns, rows)]
}

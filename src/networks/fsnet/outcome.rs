//! From the methods' answers to gaps, violations, times and claims.

use super::plane::View;
use super::{Answers, Method, OWN};
use serde_json::json;
use talweg_core::report::{Arrays, Body, Claim, Figure, Form, Layer, Point, Report};
use talweg_core::text::format_significant;
use talweg_lab::charts::{axis_around, counted, log_axis_around, plot, row, steps_axis, swatch, table, timed};
use talweg_lab::claims::{self, mean, median, percent};
use talweg_lab::comparison_charts::tint;
use talweg_lab::trials::MethodRuns;

/// An answer is feasible if it misses no constraint by more.
const FEASIBLE: f64 = 1e-4;
/// Smaller violations are drawn here.
const FLOOR: f64 = 1e-9;

type Results = MethodRuns<Method, Answers>;

/// A method's measures for each seed, on the instances that the solver made feasible.
struct Standing<'a> {
    runs: &'a Results,
    /// For each seed and instance: the violation, and f − f_solver over the mean |f_solver|.
    instances: Vec<Vec<Point>>,
}

impl<'a> Standing<'a> {
    fn of(runs: &'a Results, solver: &Results) -> Self {
        let compare = |(own, solved): (&std::sync::Arc<Answers>, &std::sync::Arc<Answers>)| {
            let usable = || (0..solved.violations.len()).filter(|&index| solved.violations[index] <= FEASIBLE);
            let unit = mean(&usable().map(|index| solved.objectives[index].abs()).collect::<Vec<_>>());
            usable()
                .map(|index| [own.violations[index], (own.objectives[index] - solved.objectives[index]) / unit])
                .collect()
        };
        Self { runs, instances: runs.trials.iter().zip(&solver.trials).map(compare).collect() }
    }

    fn per_seed(&self, measure: impl Fn(&Point) -> f64, summary: fn(&[f64]) -> f64) -> Vec<f64> {
        self.instances.iter().map(|instances| summary(&instances.iter().map(&measure).collect::<Vec<_>>())).collect()
    }

    fn gaps(&self) -> Vec<f64> {
        self.per_seed(|point| point[1], mean)
    }

    fn violations(&self) -> Vec<f64> {
        self.per_seed(|point| point[0], |values| claims::quantile(values, 1.0))
    }

    fn feasible(&self) -> Vec<f64> {
        self.per_seed(|point| f64::from(point[0] <= FEASIBLE), mean)
    }

    fn times(&self) -> Vec<f64> {
        self.runs.values(|answers| answers.milliseconds)
    }
}

/// The solver, which runs first, stands last.
fn standings(methods: &[Results]) -> Vec<Standing<'_>> {
    methods.iter().skip(1).chain(methods.first()).map(|runs| Standing::of(runs, &methods[0])).collect()
}

pub fn claims(methods: &[Results]) -> Vec<Claim> {
    let standings = standings(methods);
    let own = &standings[0];
    let gap = |claim: &str, other: &Standing| {
        claims::better(claim, "The mean gap", [&own.gaps(), &other.gaps()], -1.0, 0.002)
    };
    let violation = |claim: &str, other: &Standing| {
        let [own, other] =
            [own, other].map(|standing| standing.violations().iter().map(|worst| worst.max(FLOOR)).collect::<Vec<_>>());
        claims::lower(claim, "The worst violation", [&own, &other], true)
    };
    let against = |other: &Standing| match other.runs.id.as_str() {
        "solver" => vec![claims::lower(
            "FSNet answers faster than the solver.",
            "Milliseconds",
            [&own.times(), &other.times()],
            true,
        )],
        "penalty" => vec![violation("FSNet is nearer to feasible than a penalty network.", other)],
        "repaired" => vec![gap("Training through the step beats adding it afterwards.", other)],
        "dc3" => vec![
            violation("FSNet is nearer to feasible than DC3.", other),
            gap("FSNet has a smaller gap than DC3.", other),
        ],
        _ => vec![gap("Differentiating the step lowers the gap.", other)],
    };
    standings[1..].iter().flat_map(against).collect()
}

fn scatter(arrays: &mut Arrays, standings: &[Standing]) -> Figure {
    let dots = |standing: &Standing| -> Vec<Point> {
        standing.instances[0].iter().map(|&[violation, gap]| [violation.max(FLOOR), 100.0 * gap]).collect()
    };
    let all: Vec<Point> = standings.iter().flat_map(dots).collect();
    let across = log_axis_around("violation", all.iter().map(|dot| dot[0]).chain([FLOOR, 1.0]));
    let up = axis_around("gap, %", all.iter().map(|dot| dot[1]).chain([0.0]), 0.06);
    let limit = up.range.map(|end| [FEASIBLE, end]);
    let mut layers: Vec<Layer> = vec![arrays.shapes(&limit, Form::Dashes(1.0), tint(9)).faint(0.4).into()];
    for standing in standings.iter().rev() {
        let shapes = arrays.shapes(&dots(standing), Form::Dots(2.2), tint(standing.runs.colour));
        layers.push(shapes.faint(0.7).named(&standing.runs.title).into());
    }
    let caption = "A dot for each test instance of the first seed. Right of the dashes an answer is not feasible, so a negative gap \
                   there is no gain. Violations below 10⁻⁹ stand at the left edge.";
    Figure::new("gaps", "Gap against violation", caption, Body::Plot(plot([across, up], 2.0, layers)))
}

fn descent(arrays: &mut Arrays, view: &View, others: &[Vec<f64>]) -> Figure {
    let floored = |misses: &[f64]| misses.iter().map(|phi| phi.max(1e-16)).collect::<Vec<f64>>();
    let all = || others.iter().chain([&view.trail.misses]);
    // A rare curve creeps along the tolerance, and would squeeze the rest.
    let usual = claims::quantile(&all().map(|misses| misses.len() as f64).collect::<Vec<_>>(), 0.8);
    let longest = ((1.3 * usual) as usize).max(view.trail.misses.len());
    let up = log_axis_around("φ", all().flat_map(|misses| floored(misses)).chain([1.0, 1e-8]));
    let grey = |misses: &Vec<f64>| (0..).map(f64::from).zip(floored(misses)).map(Point::from).collect::<Vec<_>>();
    let lines: Vec<Vec<Point>> = others.iter().map(grey).collect();
    let mut layers: Vec<Layer> = vec![arrays.pieces(&lines, Form::Lines(1.0), tint(9)).faint(0.25).into()];
    layers.push(timed(arrays, "in the plane", swatch(OWN.colour), floored(&view.trail.misses)));
    let caption =
        "L-BFGS on the squared violation. The grey curves start from FSNet's predictions for the large program.";
    Figure::new(
        "descent",
        "The feasibility step",
        caption,
        Body::Plot(plot([steps_axis("iteration", longest - 1), up], 1.3, layers)),
    )
    .aside()
}

fn results(standings: &[Standing]) -> Figure {
    let cells = |standing: &Standing| {
        let gap = mean(&standing.gaps());
        let worst = claims::quantile(&standing.violations(), 1.0);
        let cells = vec![
            standing.runs.title.clone(),
            if gap.is_finite() { percent(gap) } else { "–".into() },
            format_significant(worst, 2),
            format!("{}%", format_significant(100.0 * mean(&standing.feasible()), 3)),
            format!("{}\u{a0}ms", format_significant(median(&standing.times()), 2)),
        ];
        row(Some(standing.runs.colour), cells)
    };
    let caption = format!(
        "Over {}, each with a program of its own. The gap is the mean of f − f* over the mean |f*|, for the solver's f*. Feasible \
         means within 10⁻⁴. Times are this run's, for one instance, without the training.",
        counted(standings[0].instances.len(), "seed")
    );
    table(
        "summary",
        "Results",
        caption,
        &["Method", "Gap", "Worst violation", "Feasible", "Time"],
        standings.iter().map(cells).collect(),
    )
}

pub fn summary(mut report: Report, view: &View, methods: &[Results]) -> Report {
    let standings = standings(methods);
    let result = |standing: &Standing| {
        json!({
            "method": standing.runs.id, "gap": standing.gaps(), "violation": standing.violations(),
            "feasible": standing.feasible(), "milliseconds": standing.times(),
        })
    };
    let unsolved = methods.iter().take(1).flat_map(|solver| &solver.trials).flat_map(|answers| &answers.violations);
    let unsolved = unsolved.filter(|&&violation| violation > FEASIBLE).count();
    report.result =
        json!({"plane": view.result(), "methods": Vec::from_iter(standings.iter().map(result)), "unsolved": unsolved});
    report.nulls = ["gap", "violation"].map(|key| (key, "The method's answers overflowed.")).into_iter().collect();
    if unsolved > 0 {
        report.warnings.push(format!(
            "The solver found no feasible point for {}, which the figures leave out.",
            counted(unsolved, "test instance")
        ));
    }
    let diverged = methods.iter().filter(|runs| runs.trials.iter().any(|answers| answers.has_diverged));
    report.warnings.extend(diverged.map(MethodRuns::divergence));
    report.timeline = Some(view.trail.points.len() - 1);
    let arrays = &mut report.arrays;
    let trails = methods.get(1).map_or(&[][..], |own| &own.trials[0].misses);
    report.figures = vec![view.figure(arrays), descent(arrays, view, trails)];
    if standings.len() > 1 {
        report.figures.extend([scatter(arrays, &standings), results(&standings).aside()]);
    }
    report
}

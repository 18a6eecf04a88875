//! The figures of a replay, and its verdict.

use super::Replay;
use super::campaign::Campaign;
use crate::planner::Goal;
use talweg_core::report::{Arrays, Axis, Body, Figure, Form, Layer, Point, Report, Tint, Verdict};
use talweg_core::spec::Swatch;
use talweg_core::text::format_significant;
use talweg_lab::charts::{axis_around, band, counted, curve, plot, row, swatch, table};
use talweg_lab::claims::{Better, Measure, Scope, Test, add_tests, quantile};

const CHANCE: Option<Swatch> = Some(Swatch { colour: 6, dash: 1 });
/// The numbers of experiments at which the summary has a row, besides the last.
const MILESTONES: [usize; 7] = [10, 20, 30, 50, 100, 200, 300];

fn numbered(values: &[f64]) -> Vec<Point> {
    (1..).map(f64::from).zip(values).map(|(number, &value)| [number, value]).collect()
}

fn experiments_axis(replay: &Replay) -> Axis {
    Axis::new("experiments", [0.0, replay.mean.len() as f64], false)
}

/// The test that the campaigns end better than chance.
fn test(campaign: &Campaign, replay: &Replay) -> Test {
    let last = replay.mean.len() - 1;
    let finals = Vec::from_iter(replay.seeds.iter().map(|curve| curve[last]));
    let better = if campaign.goal() == Goal::Max { Better::Higher } else { Better::Lower };
    let claim = format!("After {}, the planner is ahead of chance.", counted(last + 1, "experiment"));
    Measure::number(&replay.measure, better, 0.0)
        .compare(claim, "chance", [&finals, &[replay.chance[last]]])
        .in_scope(Scope::Scenario)
}

fn progress_figure(arrays: &mut Arrays, campaign: &Campaign, replay: &Replay, test: &Test, batch: usize) -> Figure {
    let quartiles_at = |step: usize| {
        let values = Vec::from_iter(replay.seeds.iter().map(|curve| curve[step]));
        [0.25, 0.75].map(|q| quantile(&values, q))
    };
    let quartiles = Vec::from_iter((0..replay.mean.len()).map(quartiles_at));
    let means = numbered(&replay.mean);
    let x_axis = experiments_axis(replay);
    let optimum = x_axis.range.map(|x| [x, replay.optimum]);
    let layers: Vec<Layer> = vec![
        band(arrays, &Vec::from_iter(means.iter().map(|point| point[0])), &quartiles, Tint::Colour(0)).into(),
        arrays.shapes(&optimum, Form::Dashes(1.0), Tint::Ink).faint(0.6).named("the whole table").into(),
        curve(arrays, "chance", CHANCE, &numbered(&replay.chance)),
        curve(arrays, "planner", swatch(0), &means),
    ];
    let y_axis =
        axis_around(&replay.measure, replay.mean.iter().chain(&replay.chance).copied().chain([replay.optimum]), 0.05);

    let title = match test.verdict {
        Verdict::Holds => "The planner beats chance on this table",
        Verdict::Fails => "The planner is behind chance on this table",
        _ => "The planner is not clearly ahead of chance on this table",
    };
    let caption = format!(
        "Each campaign starts without results, and chooses batches of {batch} among the table's {} designs. A design \
         gives the mean of its rows. The line is the mean of {}, with the quartiles shaded. {}",
        campaign.design_count(),
        counted(replay.seeds.len(), "campaign"),
        test.measured,
    );
    Figure::new("replay", title, caption, Body::Plot(plot([x_axis, y_axis], 1.7, layers)))
}

fn found_figure(arrays: &mut Arrays, campaign: &Campaign, replay: &Replay) -> Figure {
    let percentages = Vec::from_iter(replay.top_share.iter().map(|share| 100.0 * share));
    let by_chance =
        Vec::from_iter((1..=percentages.len()).map(|count| 100.0 * count as f64 / campaign.design_count() as f64));
    let layers = vec![
        curve(arrays, "chance", CHANCE, &numbered(&by_chance)),
        curve(arrays, "planner", swatch(0), &numbered(&percentages)),
    ];
    let axes = [experiments_axis(replay), Axis::new("found, %", [0.0, 100.0], false)];
    Figure::new("found", format!("Finding {}", campaign.top_name()), "", Body::Plot(plot(axes, 1.5, layers))).aside()
}

fn summary(replay: &Replay) -> Figure {
    let total = replay.mean.len();
    let milestone_row = |count: usize| {
        let [planner, chance] = [&replay.mean, &replay.chance].map(|curve| format_significant(curve[count - 1], 4));
        row(None, vec![count.to_string(), planner, chance, format!("{:.0}%", 100.0 * replay.top_share[count - 1])])
    };
    let rows = MILESTONES.into_iter().filter(|&count| count < total).chain([total]).map(milestone_row).collect();
    let caption = format!(
        "Running every design would reach {}, with replicates averaged.",
        format_significant(replay.optimum, 4)
    );
    table("summary", &format!("Mean {}", replay.measure), caption, &["experiments", "planner", "chance", "found"], rows)
        .aside()
}

pub(super) fn add_replay(report: &mut Report, campaign: &Campaign, replay: &Replay, batch: usize) {
    let test = test(campaign, replay);
    let arrays = &mut report.arrays;
    report.figures = vec![
        progress_figure(arrays, campaign, replay, &test, batch),
        found_figure(arrays, campaign, replay),
        summary(replay),
    ];
    add_tests(report, [test]);
}

//! How the search went: the radius against work, each restart, and the numbers of balls tried.

use super::fewest::Count;
use super::outcome::Outcome;
use super::search::Trial;
use talweg_core::report::{Arrays, Axis, Body, Figure, Form, Frame, Layer, Point, Tint};
use talweg_core::scalar::sorted_by;
use talweg_core::text::format_exact;
use talweg_lab::charts::{axis_around, counted, curve, log_axis_around, plot, swatch};

impl Outcome<'_> {
    pub(super) fn convergence(&self, arrays: &mut Arrays) -> Figure {
        let records = self.records();
        let scale = self.job.shape.scale;
        let ends = records.iter().map(|(.., record)| record.evaluations as f64);
        let across = log_axis_around("evaluations of the radius", ends.chain([100.0]));
        let mut layers: Vec<Layer> = Vec::new();
        if let Some(known) = self.known() {
            layers.push(
                arrays
                    .shapes(&across.range.map(|x| [x, known]), Form::Dashes(1.0), Tint::Ink)
                    .faint(0.6)
                    .named("best known")
                    .into(),
            );
        }
        for (title, colour, record) in records.iter().rev() {
            let untils = record.curve.iter().skip(1).map(|point| point[0]).chain([record.evaluations as f64]);
            let stairs: Vec<Point> = record
                .curve
                .iter()
                .zip(untils)
                .flat_map(|(&[x, radius], until)| [[x, radius * scale], [until, radius * scale]])
                .collect();
            // Best effort begins where the paper's method ends.
            let from = if *title == "Best effort" { self.trials[0].smoothed.record.evaluations as f64 } else { 0.0 };
            let own = stairs.iter().position(|point| point[0] >= from).unwrap_or(0);
            layers.push(curve(
                arrays,
                title,
                swatch(*colour),
                &stairs[own.saturating_sub(1)..].iter().map(|&[x, y]| [x.max(from), y]).collect::<Vec<_>>(),
            ));
        }
        let finals = records.iter().map(|(.., record)| record.best.radius * scale).chain(self.known());
        let up = axis_around("radius", finals.chain([1.2 * self.measure.upper * scale]), 0.12);
        let caption = "The best radius so far. Each baseline restarts until it has had about the same work.";
        Figure::new("convergence", "Radius against work", caption, Body::Plot(plot([across, up], 1.35, layers))).aside()
    }

    pub(super) fn restarts(&self, arrays: &mut Arrays, trial: &Trial) -> Figure {
        let traces = &trial.smoothed.traces;
        let scale = self.job.shape.scale;
        let lines: Vec<Vec<Point>> = traces
            .iter()
            .map(|trace| trace.iter().map(|(step, cover)| [*step as f64, cover.radius * scale]).collect())
            .collect();
        let winner = &lines[trial.smoothed.winner];
        let layers = vec![
            arrays.pieces(&lines, Form::Lines(0.8), Tint::Ink).faint(0.16).into(),
            curve(arrays, "best restart", swatch(0), winner),
        ];
        let late = lines.iter().flat_map(|line| &line[line.len() / 6..]).map(|point| point[1]);
        let axes = [Axis::new("step", [0.0, self.job.steps as f64], false), axis_around("radius", late, 0.06)];
        let is_flat = self.job.shape.body.dimension() == 2;
        let whole = plot(axes, if is_flat { 3.0 } else { 1.9 }, layers);
        let frame = |&point: &Point| {
            let mut marked = whole.clone();
            marked.layers.push(arrays.shapes(&[point], Form::Dots(3.5), Tint::Colour(0)).into());
            Frame { has_handles: false, from: point[0] as usize, title: "Restarts".into(), body: Body::Plot(marked) }
        };
        let caption = format!(
            "{}, each from wide smoothing to narrow. {}",
            counted(traces.len(), "restart"),
            if is_flat {
                "They can end in different local minima."
            } else {
                "These radii are on a cloud of points, and so a little too small."
            }
        );
        Figure {
            frames: winner.iter().map(frame).collect(),
            aside: !is_flat,
            ..Figure::new("restarts", "Restarts", caption, Body::Plot(whole.clone()))
        }
    }

    pub(super) fn attempts(&self, arrays: &mut Arrays, count: &Count, radius: f64) -> Figure {
        let scale = self.job.shape.scale;
        let tried: Vec<Point> = sorted_by(&count.tried, |attempt| attempt.0 as f64)
            .iter()
            .map(|&(balls, reached)| [balls as f64, reached * scale])
            .collect();
        let mut across = axis_around("balls", tried.iter().flat_map(|point| [point[0] - 0.6, point[0] + 0.6]), 0.0);
        across.ticks = Some(tried.iter().map(|point| (point[0], format_exact(point[0]))).collect());
        let up = axis_around("radius reached", tried.iter().map(|point| point[1]).chain([radius * scale]), 0.2);
        let layers = vec![
            arrays
                .shapes(&across.range.map(|x| [x, radius * scale]), Form::Dashes(1.0), Tint::Ink)
                .faint(0.6)
                .named("radius allowed")
                .into(),
            arrays.shapes(&tried, Form::Dots(4.0), Tint::Colour(0)).named("best cover found").into(),
        ];
        let caption = match count.at_least {
            least if least == self.balls() => "Fewer balls are provably too few.".into(),
            least => format!(
                "The search found no cover with {}. Fewer than {least} is provably impossible.",
                self.balls() - 1
            ),
        };
        Figure::new("attempts", "Numbers tried", caption, Body::Plot(plot([across, up], 1.7, layers))).aside()
    }
}

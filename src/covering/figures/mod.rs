//! The picture of a cover, its tables, and the order of the figures.

mod centres;
mod curves;
mod footprints;
mod plane;
mod sketch;
mod solid;
mod wall_sketch;

pub(super) use centres::format_share;
pub(super) use sketch::sketch_figure;
pub(super) use wall_sketch::wall_sketch_figure;

use super::count::SLACK;
use super::method::smoothed::Snapshot;
use super::method::{self, Region, Solid};
use super::report::{Origin, Solution};
use super::siting::{CoverageCurve, Samples, Walls};
use centres::{centres_table, coverage_figure};
use plane::PlaneView;
use solid::SolidView;
use talweg_core::report::{Arrays, Body, Figure, Frame};
use talweg_core::text::{format_significant, round_to};
use talweg_lab::charts::{counted, row, table};
use talweg_lab::claims::percent;

/// About so many points give the curve of coverage.
const COVERAGE_SAMPLES: f64 = 20_000.0;

fn restart_frame(step: usize, radius: &str, body: Body) -> Frame {
    let title = format!("The best restart at step {step}: radius {radius}");
    Frame { has_handles: false, from: step, title, body }
}

impl Solution<'_> {
    fn title(&self) -> String {
        let balls = counted(self.balls(), "ball");
        let lower = self.format_length(self.radius.lower);
        let upper = self.format_length(self.radius.upper);
        match self.lab.allowed_radius {
            Some(allowed) if self.radius.upper <= allowed * (1.0 + SLACK) => {
                let verb = if self.balls() == 1 { "covers" } else { "cover" };
                format!("{balls} of radius {} {verb} the shape", self.format_length(allowed))
            }
            Some(allowed) => format!("These {balls} need a radius of {upper}, not {}", self.format_length(allowed)),
            None if lower == upper => format!("A cover by {balls} of radius {upper}"),
            None => format!("A cover by {balls}, with a radius between {lower} and {upper}"),
        }
    }

    fn shrunk(&self, radius: f64) -> f64 {
        (1.0 - self.lab.shrink) * radius
    }

    fn drawn_radius(&self) -> f64 {
        self.shrunk(self.lab.allowed_radius.unwrap_or(self.radius.upper))
    }

    /// The snapshots of the winning restart, if there was a search.
    fn snapshots(&self) -> &[Snapshot] {
        self.first_trial().map_or(&[], |trial| &trial.smoothed.traces[trial.smoothed.winner])
    }

    fn cover_figure(&self, caption: &str, body: Body, frames: Vec<Frame>) -> Figure {
        Figure { frames, ..Figure::new("cover", self.title(), caption, body) }.with_toolbar(&["shrink"])
    }

    fn plane_figure(&self, arrays: &mut Arrays, region: &Region) -> Figure {
        let shape = &self.lab.shape;
        let view = PlaneView::new(arrays, shape, region);

        let mut frames = Vec::new();
        for Snapshot { step, cover } in self.snapshots() {
            let worst = shape.body.measure(&cover.centres).worst;
            let plot = view.plot(arrays, &cover.centres, self.shrunk(cover.radius), &worst);
            frames.push(restart_frame(*step, &self.format_length(cover.radius), Body::Plot(plot)));
        }

        let mut plot = view.plot(arrays, &self.centres, self.drawn_radius(), &self.radius.worst);
        plane::add_handles(&mut plot, shape, &self.centres, [0, 1]);
        let caption = "The radius is the exact distance from the worst covered point to its nearest centre. Drag a \
                       centre to change it. The balls reach across holes.";
        self.cover_figure(caption, Body::Plot(plot), frames)
    }

    /// The solid in space, from above, and from the front.
    fn solid_figures(&self, arrays: &mut Arrays, solid: &Solid) -> Vec<Figure> {
        let shape = &self.lab.shape;
        let view = SolidView::new(shape, solid, &self.centres);

        let mut frames = Vec::new();
        for Snapshot { step, cover } in self.snapshots().iter().step_by(3) {
            let plot = view.plot(arrays, &cover.centres, self.shrunk(cover.radius), &[]);
            let estimate = format!("about {}", format_significant(cover.radius * shape.scale, 3));
            frames.push(restart_frame(*step, &estimate, Body::Space(plot)));
        }

        let mut side_view = |id: &str, title: &str, coordinates: [usize; 2]| {
            let plot = view.side_view(arrays, &self.centres, self.drawn_radius(), coordinates);
            Figure { tile: true, ..Figure::new(id, title, "Drag a centre.", Body::Plot(plot)) }
        };
        let above = side_view("above", "The cover from above", [0, 1]);
        let front = side_view("front", "The cover from the front", [0, 2]);

        let plot = view.plot(arrays, &self.centres, self.drawn_radius(), &self.radius.worst);
        let caption = "Each patch has the colour of its nearest centre, which may lie inside. Branch and bound \
                       proves the bounds on the radius. Drag to turn the solid.";
        vec![self.cover_figure(caption, Body::Space(plot), frames), above, front]
    }

    fn radii_table(&self) -> Figure {
        let histories = self.histories();
        let mut entries: Vec<(Option<usize>, &str, f64)> =
            histories.iter().map(|method| (Some(method.colour), method.title, method.history.best.radius)).collect();
        if entries.is_empty() {
            entries.push((Some(0), "These centres", self.radius.upper));
        }
        let mut best = entries.iter().map(|&(.., radius)| radius).fold(f64::MAX, f64::min);
        if let Some(best_known) = self.best_known() {
            best = best_known / self.lab.shape.scale;
            entries.push((None, "Best known", best));
        }

        let has_comparison = entries.len() > 1;
        let mut columns = vec!["method", "radius"];
        if has_comparison {
            columns.push("above the best");
        }
        let mut rows = Vec::new();
        for (colour, title, radius) in entries {
            let mut cells = vec![title.into(), format_significant(radius * self.lab.shape.scale, 6)];
            if has_comparison {
                cells.push(percent(radius / best - 1.0));
            }
            rows.push(row(colour, cells));
        }

        let caption = match self.first_trial() {
            Some(trial) if trial.polished.is_some() => "Smoothed is the paper's method; best effort goes beyond it.",
            Some(_) => "Smoothed is the paper's method.",
            None => "",
        };
        table("summary", "The radius needed", caption, &columns, rows).aside()
    }

    fn coverage_figure(&self, arrays: &mut Arrays, region: &Region, radius: f64) -> Figure {
        let shape = &self.lab.shape;
        let spacing = round_to(shape.scale * Samples::spacing_for(region, COVERAGE_SAMPLES), 1) / shape.scale;
        let samples = Samples::new(region, spacing, None);
        let curve = CoverageCurve::new(&samples, &Walls::none(), self.centres.as_chunks().0, 0, radius, 1);
        coverage_figure(arrays, &curve.shares, &shape.format_length(spacing, 1))
    }

    pub fn figures(&self, arrays: &mut Arrays) -> Vec<Figure> {
        let mut figures = match &self.lab.shape.body {
            method::Body::Flat(region) => vec![self.plane_figure(arrays, region)],
            method::Body::Solid(solid) => self.solid_figures(arrays, solid),
        };
        match self.origin {
            Origin::Measured => figures.push(self.radii_table()),
            Origin::Compared(trials) => {
                figures.push(self.convergence_figure(arrays));
                figures.push(self.radii_table());
                figures.push(self.restarts_figure(arrays, &trials[0].smoothed));
            }
            Origin::Counted { count, allowed_radius } => {
                figures.push(self.attempts_figure(arrays, count, allowed_radius));
                figures.push(self.radii_table());
            }
        }
        if let (method::Body::Flat(region), Some(radius)) = (&self.lab.shape.body, self.lab.allowed_radius) {
            figures.push(self.coverage_figure(arrays, region, radius));
        }
        figures.push(centres_table(&self.lab.shape, &self.centres, None, self.radius.upper));
        figures
    }
}

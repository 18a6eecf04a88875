//! A cover as a report: its result, figures and claims.

use super::fewest::{Count, SLACK};
use super::known::known_radius;
use super::plan::{self, Plan};
use super::search::Trial;
use super::solid::Model;
use super::{Job, Question};
use crate::covering::{self, Measure, Record};
use crate::labs::charts::{axis_around, counted, curve, log_axis_around, plot, row, swatch, table};
use crate::labs::claims::{interval_text, mean, median, percent, verdict};
use crate::labs::offload::Offload;
use crate::report::{Arrays, Axis, Body, Claim, Figure, Form, Frame, Layer, Point, Report, Tint};
use crate::scalar::sorted_by;
use crate::text::{exact, shown};
use serde_json::json;

/// A cover this near the best known one counts as near-optimal.
const NEAR_OPTIMAL: f64 = 0.02;
/// Radii this near to each other tie.
const TIE: f64 = 0.01;

pub(super) struct Outcome<'a> {
    job: &'a Job,
    centres: &'a [f64],
    measure: Measure,
    trials: &'a [Trial],
    count: Option<&'a Count>,
}

impl<'a> Outcome<'a> {
    pub fn of(job: &'a Job, centres: &'a [f64]) -> Self {
        Self { job, centres, measure: job.shape.body.measure(centres), trials: &[], count: None }
    }

    pub fn compared(job: &'a Job, trials: &'a [Trial]) -> Self {
        Self { trials, ..Self::of(job, &trials[0].best().centres) }
    }

    pub fn counted(job: &'a Job, count: &'a Count) -> Self {
        Self { count: Some(count), ..Self::of(job, &count.cover.centres) }
    }

    fn balls(&self) -> usize {
        self.centres.len() / self.job.shape.body.dimension()
    }

    fn known(&self) -> Option<f64> {
        known_radius(&self.job.shape.name, self.balls())
    }

    /// A length of the body in the user's units, to six digits.
    fn length(&self, length: f64) -> String {
        shown(length * self.job.shape.scale, 6)
    }

    /// The first seed's records, each with its name and colour.
    fn records(&self) -> Vec<(&'static str, usize, &Record)> {
        let Some(trial) = self.trials.first() else { return vec![] };
        let polished = trial.polished.iter().map(|record| ("Best effort", 6, &***record));
        let baselines = self
            .job
            .baselines
            .iter()
            .zip(&trial.baselines)
            .map(|(entry, record)| (entry.title, entry.colour, &***record));
        polished.chain([("Smoothed", 0, &trial.smoothed.record)]).chain(baselines).collect()
    }

    fn headline(&self) -> String {
        let (Measure { lower, upper, .. }, balls) = (&self.measure, counted(self.balls(), "ball"));
        match self.job.allowed {
            Some(radius) if *upper <= radius * (1.0 + SLACK) => {
                format!("{balls} of radius {} will do", self.length(radius))
            }
            Some(radius) => {
                format!("These {balls} need a radius of {}, not {}", self.length(*upper), self.length(radius))
            }
            _ if self.length(*lower) == self.length(*upper) => format!("{balls} of radius {}", self.length(*upper)),
            _ => format!("{balls}, with a radius between {} and {}", self.length(*lower), self.length(*upper)),
        }
    }

    /// The main picture with the winning restart as its frames, and a solid's side views.
    fn pictures(&self, arrays: &mut Arrays) -> Vec<Figure> {
        let (shape, shrunk) = (&self.job.shape, 1.0 - self.job.shrink);
        let radius = shrunk * self.job.allowed.unwrap_or(self.measure.upper);
        let trace = self.trials.first().map_or(&[][..], |trial| &trial.smoothed.traces[trial.smoothed.winner]);
        let title = |step: usize, radius: String| format!("The best restart at step {step}: radius {radius}");
        let (body, frames, caption, views) = match &shape.body {
            covering::Body::Flat(region) => {
                let plan = Plan::new(arrays, shape, region);
                let frame = |(step, cover): &(usize, covering::Cover)| {
                    let picture = plan.plot(
                        arrays,
                        &cover.centres,
                        shrunk * cover.radius,
                        &shape.body.measure(&cover.centres).worst,
                    );
                    Frame { from: *step, title: title(*step, self.length(cover.radius)), body: Body::Plot(picture) }
                };
                let frames = trace.iter().map(frame).collect();
                let mut picture = plan.plot(arrays, self.centres, radius, &self.measure.worst);
                plan::add_handles(&mut picture, &shape.native_centres(self.centres), [0, 1]);
                (
                    Body::Plot(picture),
                    frames,
                    "The radius is exact. Drag a centre, and it follows. Walls block nothing.",
                    vec![],
                )
            }
            covering::Body::Solid(solid) => {
                let model = Model::new(shape, solid, self.centres);
                let frame = |(step, cover): &(usize, covering::Cover)| {
                    let picture = model.plot(arrays, &cover.centres, shrunk * cover.radius, &[]);
                    let estimate = format!("about {}", shown(cover.radius * shape.scale, 3));
                    Frame { from: *step, title: title(*step, estimate), body: Body::Space(picture) }
                };
                let frames = trace.iter().step_by(3).map(frame).collect();
                let views = [("above", "From above", [0, 1]), ("front", "From the front", [0, 2])].map(
                    |(id, title, coordinates)| {
                        let view = Body::Plot(model.side_view(arrays, self.centres, radius, coordinates));
                        Figure { tile: true, ..Figure::new(id, title, "Drag a centre.", view) }
                    },
                );
                let caption = "Each patch has the colour of its nearest centre, which may lie inside. The interval is \
                               certified by branch and bound. Drag to turn the solid.";
                (
                    Body::Space(model.plot(arrays, self.centres, radius, &self.measure.worst)),
                    frames,
                    caption,
                    views.to_vec(),
                )
            }
        };
        let cover = Figure { frames, ..Figure::new("cover", self.headline(), caption, body) };
        [vec![cover.with_toolbar(&["shrink"])], views].concat()
    }

    fn convergence(&self, arrays: &mut Arrays) -> Figure {
        let (records, scale) = (self.records(), self.job.shape.scale);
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

    fn restarts(&self, arrays: &mut Arrays, trial: &Trial) -> Figure {
        let (traces, scale) = (&trial.smoothed.traces, self.job.shape.scale);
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
            Frame { from: point[0] as usize, title: "Restarts".into(), body: Body::Plot(marked) }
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

    fn attempts(&self, arrays: &mut Arrays, count: &Count, radius: f64) -> Figure {
        let scale = self.job.shape.scale;
        let tried: Vec<Point> = sorted_by(&count.tried, |attempt| attempt.0 as f64)
            .iter()
            .map(|&(balls, reached)| [balls as f64, reached * scale])
            .collect();
        let mut across = axis_around("balls", tried.iter().flat_map(|point| [point[0] - 0.6, point[0] + 0.6]), 0.0);
        across.ticks = Some(tried.iter().map(|point| (point[0], exact(point[0]))).collect());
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

    fn summary(&self) -> Figure {
        let mut entries: Vec<(Option<usize>, &str, f64)> =
            self.records().iter().map(|(title, colour, record)| (Some(*colour), *title, record.best.radius)).collect();
        if entries.is_empty() {
            entries.push((None, "These centres", self.measure.upper));
        }
        entries.extend(self.known().map(|known| (None, "Best known (recorded)", known)));
        let width = 2 + usize::from(entries.len() > 1);
        let least = self.known().unwrap_or(entries.iter().fold(f64::MAX, |least, entry| least.min(entry.2)));
        let rows = entries.iter().map(|&(colour, title, radius)| {
            row(colour, [title.into(), self.length(radius), percent(radius / least - 1.0)][..width].to_vec())
        });
        let caption = if self.trials.iter().any(|trial| trial.polished.is_some()) {
            "Smoothed is the paper's method; best effort goes beyond it."
        } else {
            ""
        };
        table("summary", "Radii", caption, &["cover", "radius needed", "above the best"][..width], rows.collect())
            .aside()
    }

    fn centres_table(&self) -> Figure {
        let (shape, dimension) = (&self.job.shape, self.job.shape.body.dimension());
        let decimals = (6.0 - libm::log10(shape.scale).floor()).clamp(0.0, 60.0) as usize;
        // Rounding the centres must not open a gap, so the radius is rounded up by more than that can cost.
        let radius = self.measure.upper * shape.scale + 1.5 * libm::exp10(-(decimals as f64));
        let cells = |centre: &Vec<f64>| centre.iter().chain([&radius]).map(|x| format!("{x:.decimals$}")).collect();
        let rows = shape.native_centres(self.centres).iter().map(|centre| row(None, cells(centre))).collect();
        table(
            "centres",
            "Centres",
            "The radius is rounded up, to allow for the rounding of the centres.",
            &[&["x", "y", "z"][..dimension], &["radius"]].concat(),
            rows,
        )
        .aside()
    }

    fn claims(&self) -> Vec<Claim> {
        let whole: Vec<&Trial> =
            self.trials.iter().filter(|trial| trial.baselines.len() == self.job.baselines.len()).collect();
        let (seeds, own): (usize, Vec<f64>) =
            (whole.len(), whole.iter().map(|trial| trial.smoothed.record.best.radius).collect());
        let near_optimal = self.known().map(|known| {
            let above: Vec<f64> = own.iter().map(|radius| radius / known - 1.0).collect();
            Claim {
                claim: "Smoothing with restarts finds a near-optimal cover, which we take to mean within 2% of the best known.".into(),
                measured: format!("{} above it on average{}.", percent(mean(&above)), interval_text(&above, &percent)),
                seeds,
                verdict: verdict(&above.iter().map(|above| NEAR_OPTIMAL - above).collect::<Vec<_>>(), 0.0),
            }
        });
        let against = self.job.baselines.iter().enumerate().map(|(index, baseline)| {
            let theirs: Vec<f64> = whole.iter().map(|trial| trial.baselines[index].best.radius).collect();
            let leads: Vec<f64> = own.iter().zip(&theirs).map(|(own, theirs)| 1.0 - own / theirs).collect();
            let [own, theirs] = [&own, &theirs].map(|radii| self.length(median(radii)));
            Claim {
                claim: format!("For the same work, it needs a smaller radius than {}.", baseline.title),
                measured: format!(
                    "Median {own} against {theirs}: the lead averages {}{}.",
                    percent(mean(&leads)),
                    interval_text(&leads, &percent)
                ),
                seeds,
                verdict: verdict(&leads, TIE),
            }
        });
        near_optimal.into_iter().chain(against).filter(|_| seeds > 0).collect()
    }

    pub fn report(&self, offload: &Offload) -> Report {
        let (mut report, shape) = (offload.report(), &self.job.shape);
        let arrays = &mut report.arrays;
        report.figures = self.pictures(arrays);
        if let Some(trial) = self.trials.first() {
            report.figures.extend([self.convergence(arrays), self.summary(), self.restarts(arrays, trial)]);
            report.timeline = Some(self.job.steps);
        } else if let (Some(count), Question::Count(radius)) = (self.count, &self.job.question) {
            report.figures.extend([self.attempts(arrays, count, *radius), self.summary()]);
        } else {
            report.figures.push(self.summary());
        }
        report.figures.push(self.centres_table());
        report.claims = self.claims();
        let method = |(title, _, record): &(&str, usize, &Record)| json!({"method": title, "radius": record.best.radius * shape.scale, "evaluations": record.evaluations, "starts": record.starts});
        report.result = json!({
            "radius": self.measure.upper * shape.scale,
            "interval": [self.measure.lower * shape.scale, self.measure.upper * shape.scale],
            "n": self.balls(),
            "centres": shape.native_centres(self.centres),
            "worst": shape.native_centres(&self.measure.worst)[0],
            "methods": self.records().iter().map(method).collect::<Vec<_>>(),
        });
        if let Some(known) = self.known() {
            report.result["best_known"] = known.into();
        }
        if let Some(count) = self.count {
            report.result["at_least"] = count.at_least.into();
        }
        report
    }
}

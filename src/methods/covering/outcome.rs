//! A cover as a report: its result, figures and claims.

use super::fewest::{Count, SLACK};
use super::known::known_radius;
use super::method::{self, Measure, Record};
use super::plan::{self, Plan};
use super::search::Trial;
use super::solid::Model;
use super::{Job, Question};
use serde_json::json;
use talweg_core::report::{Arrays, Body, Claim, Figure, Frame, Report};
use talweg_core::text::format_significant;
use talweg_lab::charts::{counted, row, table};
use talweg_lab::claims::{interval_text, mean, median, percent, verdict};
use talweg_lab::offload::Offload;

/// A cover this near the best known one counts as near-optimal.
const NEAR_OPTIMAL: f64 = 0.02;
/// Radii this near to each other tie.
const TIE: f64 = 0.01;

pub(super) struct Outcome<'a> {
    pub job: &'a Job,
    centres: &'a [f64],
    pub measure: Measure,
    pub trials: &'a [Trial],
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

    pub fn balls(&self) -> usize {
        self.centres.len() / self.job.shape.body.dimension()
    }

    pub fn known(&self) -> Option<f64> {
        known_radius(&self.job.shape.name, self.balls())
    }

    /// A length of the body in the user's units, to six digits.
    fn length(&self, length: f64) -> String {
        format_significant(length * self.job.shape.scale, 6)
    }

    /// The first seed's records, each with its name and colour.
    pub fn records(&self) -> Vec<(&'static str, usize, &Record)> {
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
        let Measure { lower, upper, .. } = &self.measure;
        let balls = counted(self.balls(), "ball");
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
        let shape = &self.job.shape;
        let shrunk = 1.0 - self.job.shrink;
        let radius = shrunk * self.job.allowed.unwrap_or(self.measure.upper);
        let trace = self.trials.first().map_or(&[][..], |trial| &trial.smoothed.traces[trial.smoothed.winner]);
        let title = |step: usize, radius: String| format!("The best restart at step {step}: radius {radius}");
        let (body, frames, caption, views) = match &shape.body {
            method::Body::Flat(region) => {
                let plan = Plan::new(arrays, shape, region);
                let frame = |(step, cover): &(usize, method::Cover)| {
                    let picture = plan.plot(
                        arrays,
                        &cover.centres,
                        shrunk * cover.radius,
                        &shape.body.measure(&cover.centres).worst,
                    );
                    Frame {
                        has_handles: false,
                        from: *step,
                        title: title(*step, self.length(cover.radius)),
                        body: Body::Plot(picture),
                    }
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
            method::Body::Solid(solid) => {
                let model = Model::new(shape, solid, self.centres);
                let frame = |(step, cover): &(usize, method::Cover)| {
                    let picture = model.plot(arrays, &cover.centres, shrunk * cover.radius, &[]);
                    let estimate = format!("about {}", format_significant(cover.radius * shape.scale, 3));
                    Frame { has_handles: false, from: *step, title: title(*step, estimate), body: Body::Space(picture) }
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
        let shape = &self.job.shape;
        let dimension = self.job.shape.body.dimension();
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
        let mut report = offload.report();
        let shape = &self.job.shape;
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

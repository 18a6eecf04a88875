//! What the method believes and where it looks next: on a line, on a map, or in slices.

use super::campaign::{Campaign, Moment, Trial};
use super::method::{Acquisition, Rule, Strategy};
use super::slicer::Lens;
use super::surfaces::{self, SURFACE_COLOURS};
use super::{Bayes, input_axis};
use serde_json::{Value, json};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::report::{Arrays, Body, Figure, Form, Frame, Handle, Layer, Plot, Point, Tint};
use talweg_lab::charts::{axis_around, band, counted, curve, plot, swatch};

pub const LINE_POINTS: usize = 240;
/// The side of a map at the timeline's end, and before it.
const MAP_SIZES: [usize; 2] = [88, 44];
const NEXT: Tint = Tint::Colour(1);

/// The earlier frames of the posterior, the acquisition and the uncertainty.
#[derive(Default)]
pub struct Film {
    frames: [Vec<Frame>; 3],
    arrays: Arrays,
}

pub struct Pictures<'a> {
    pub lab: &'a Bayes,
    pub executor: &'a dyn Executor,
}

impl Pictures<'_> {
    fn lens<'a>(&'a self, moment: &Moment, through: &'a [f64]) -> Lens<'a> {
        let objective = &self.lab.objective;
        let standard = moment.belief.standard.times(objective.sign);
        Lens { executor: self.executor, space: &objective.problem.space, outcome: "value", standard, through }
    }

    fn acquisition_caption(&self) -> &'static str {
        match self.lab.methods[0].method {
            Strategy::LogEi => "The next point is where the expected improvement is largest.",
            Strategy::Ucb => "The next point is where the mean, given the benefit of two deviations, is best.",
            Strategy::Random => "Random search prefers no point to another.",
            _ => "A function drawn from the posterior. The next point is where it is best.",
        }
    }

    /// The acquisition in the formula's units, its name, and whether higher is wanted.
    async fn acquisition(
        &self,
        lens: &Lens<'_>,
        moment: &Moment,
        points: &[Vec<f64>],
    ) -> Result<(Vec<f64>, &'static str, bool)> {
        let scores = moment.acquisition.scores(self.executor, points).await?.into_iter();
        let standard = lens.standard;
        let log_unit = libm::log(standard.unit.abs());
        Ok(match moment.acquisition {
            Acquisition::Scored(_, Rule::LogEi(_)) if lens.space.dimension() == 1 => {
                (scores.map(|score| libm::exp(score + log_unit)).collect(), "improvement", true)
            }
            // Over most of a map the improvement is too small for any but a logarithmic scale.
            Acquisition::Scored(_, Rule::LogEi(_)) => {
                (scores.map(|score| -score - log_unit).collect(), "−LogEI", false)
            }
            _ => (scores.map(|score| standard.centre + standard.unit * score).collect(), "value", standard.unit > 0.0),
        })
    }

    /// The evaluations in their surfaces' colours, and a ring around the best.
    fn dots(
        &self,
        arrays: &mut Arrays,
        trials: &[Trial],
        moment: &Moment,
        place: &dyn Fn(&Trial) -> Point,
    ) -> Vec<Layer> {
        let belief = &moment.belief;
        let mut layers = Vec::new();
        for (rank, surface) in surfaces::by_size(belief).into_iter().enumerate() {
            let members: Vec<Point> = trials
                .iter()
                .zip(&belief.labels)
                .filter(|(_, label)| **label == surface)
                .map(|(trial, _)| place(trial))
                .collect();
            let (tint, label) = match belief.surfaces.len() {
                1 => (Tint::Ink, "evaluations".into()),
                _ => (Tint::Colour(SURFACE_COLOURS[rank]), format!("surface {}", rank + 1)),
            };
            layers.push(arrays.shapes(&members, Form::Dots(3.2), tint).named(label).into());
        }
        layers.push(
            arrays
                .shapes(&[place(&trials[belief.recommended])], Form::Rings(7.0), Tint::Ink)
                .named("recommended")
                .into(),
        );
        layers
    }

    /// The posterior above the acquisition. `all` trials set the scale, which so holds still along the timeline.
    async fn on_line(&self, arrays: &mut Arrays, lens: &Lens<'_>, all: &[Trial], moment: &Moment) -> Result<Vec<Plot>> {
        let input = &lens.space.0[0];
        let points = lens.line(0, LINE_POINTS);
        let x: Vec<f64> = points.iter().map(|point| input.between(point[0])).collect();
        let truth: Vec<Point> = x.iter().zip(&points).map(|(&x, point)| [x, self.lab.objective.truth(point)]).collect();
        let up = axis_around(
            "value",
            truth.iter().map(|point| point[1]).chain(all.iter().map(|trial| trial.measured)),
            0.22,
        );
        let mut layers = surfaces::profiles(arrays, lens, &moment.belief, 0).await?;
        layers
            .push(arrays.shapes(&truth, Form::Dashes(1.0), Tint::Ink).faint(0.55).named("the formula, unseen").into());
        layers.extend(
            self.dots(arrays, &all[..moment.count], moment, &|trial| [input.between(trial.x[0]), trial.measured]),
        );
        let next = input.between(moment.next[0]);
        layers
            .push(arrays.shapes(&up.range.map(|y| [next, y]), Form::Lines(1.0), NEXT).faint(0.7).named("next").into());

        let (scores, name, rising) = self.acquisition(lens, moment, &points).await?;
        let below = axis_around(name, scores.clone(), 0.08);
        let base = below.range[usize::from(!rising)];
        let wish = vec![
            band(arrays, &x, &scores.iter().map(|&score| [base, score]).collect::<Vec<_>>(), NEXT).into(),
            curve(arrays, "", swatch(1), &x.iter().zip(&scores).map(|(&x, &score)| [x, score]).collect::<Vec<_>>()),
            arrays.shapes(&below.range.map(|y| [next, y]), Form::Lines(1.0), NEXT).faint(0.7).into(),
        ];
        Ok(vec![plot([input_axis(input), up], 1.75, layers), plot([input_axis(input), below], 4.2, wish)])
    }

    /// The posterior mean, the acquisition and the posterior's deviation.
    async fn on_map(
        &self,
        arrays: &mut Arrays,
        lens: &Lens<'_>,
        all: &[Trial],
        moment: &Moment,
        size: usize,
    ) -> Result<Vec<Plot>> {
        let plane = self.lab.plane;
        let trials = &all[..moment.count];
        let grid = lens.grid(plane, size);
        let (means, sds) = lens
            .forecasts(moment.belief.main(), &grid)
            .await?
            .iter()
            .map(|forecast| (forecast.mean, forecast.sd))
            .unzip();
        let (scores, name, rising) = self.acquisition(lens, moment, &grid).await?;
        let mut plots = vec![
            lens.map(arrays, plane, means, ("mean", Tint::Terrain, lens.standard.unit > 0.0)),
            lens.map(arrays, plane, scores, (name, NEXT, rising)),
            lens.map(arrays, plane, sds, ("deviation", Tint::Colour(6), true)),
        ];
        let next = arrays.shapes(&[lens.place(plane, &moment.next)], Form::Crosses, NEXT).named("next");
        let seen: Vec<Point> = trials.iter().map(|trial| lens.place(plane, &trial.x)).collect();
        let seen = arrays.shapes(&seen, Form::Dots(1.8), Tint::Ink).faint(0.7);
        plots[0].layers.extend(self.dots(arrays, trials, moment, &|trial| lens.place(plane, &trial.x)));
        plots[0].layers.push(next.clone().into());
        plots[1].layers.extend([seen.clone(), next.again(Form::Crosses, Tint::Ink)].map(Layer::from));
        plots[2].layers.push(seen.into());
        Ok(plots)
    }

    async fn plots(
        &self,
        arrays: &mut Arrays,
        lens: &Lens<'_>,
        all: &[Trial],
        moment: &Moment,
        size: usize,
    ) -> Result<Vec<Plot>> {
        if lens.space.dimension() == 1 {
            self.on_line(arrays, lens, all, moment).await
        } else {
            self.on_map(arrays, lens, all, moment, size).await
        }
    }

    fn titles(moment: &Moment) -> [String; 3] {
        [
            format!("The model after {}", counted(moment.count, "evaluation")),
            "Where to look next".into(),
            "Uncertainty".into(),
        ]
    }

    /// Beyond two variables, each frame's plane passes through the point recommended then.
    pub async fn film(&self, campaign: &Campaign) -> Result<Film> {
        let mut film = Film::default();
        for moment in &campaign.moments {
            let plots = self
                .plots(
                    &mut film.arrays,
                    &self.lens(moment, &campaign.trials[moment.belief.recommended].x),
                    &campaign.trials,
                    moment,
                    MAP_SIZES[1],
                )
                .await?;
            for ((frames, plot), title) in film.frames.iter_mut().zip(plots).zip(Self::titles(moment)) {
                frames.push(Frame {
                    has_handles: false,
                    from: moment.count - self.lab.budget.initial,
                    title,
                    body: Body::Plot(plot),
                });
            }
        }
        Ok(film)
    }

    /// The patch that a click on the posterior sends.
    fn click(&self, lens: &Lens) -> Value {
        let mut point = json!({"x": lens.space.to_native(lens.through)});
        point["x"][self.lab.plane[1]] = "$y".into();
        point["x"][self.lab.plane[0]] = "$x".into();
        match (self.lab.clicks_outliers, lens.space.dimension()) {
            (true, 1) => point["y"] = "$y".into(),
            (true, _) => point["crash"] = true.into(),
            _ => {}
        }
        json!({"observations.-": point})
    }

    pub async fn figures(&self, campaign: &Campaign, moment: &Moment, film: &Film) -> Result<(Vec<Figure>, Arrays)> {
        let through = self.lab.probe.as_ref().unwrap_or(&campaign.trials[moment.belief.recommended].x);
        let lens = self.lens(moment, through);
        let mut arrays = film.arrays.clone();
        let plane = self.lab.plane;
        let dimension = through.len();
        let is_mixture = moment.belief.surfaces.len() > 1;
        let mut plots = self.plots(&mut arrays, &lens, &campaign.trials, moment, MAP_SIZES[0]).await?;
        plots[0].click = Some(self.click(&lens).to_string());
        if is_mixture || dimension > 2 {
            let mut at = lens.place(plane, through);
            let mut paths = plane.map(|axis| Some(format!("probe.{axis}")));
            if dimension == 1 {
                (at[1], paths[1]) = (plots[0].axes[1].value(0.05), None);
            }
            plots[0].handles.push(Handle { label: "probe".into(), at, paths });
            plots[0].grab = Some(json!({"probe": lens.space.to_native(through)}).to_string());
        }
        let mixture = match is_mixture {
            true => surfaces::figures(&mut arrays, &lens, campaign, (self.lab.kernel, plane[0]), &mut plots[0]).await?,
            false => vec![],
        };

        let main = if is_mixture { "largest surface's" } else { "posterior" };
        let captions = [
            match dimension {
                1 => format!("The {main} mean, in a band that holds 95%."),
                2 => format!("The {main} mean; better is stronger in colour."),
                _ => format!(
                    "The {main} mean on a plane through the probe, with all evaluations projected onto it. The slices pass through the probe too."
                ),
            },
            self.acquisition_caption().into(),
            "The posterior's standard deviation, which is least near the evaluations.".into(),
        ];
        let titles = Self::titles(moment);
        let figure = |(index, plot): (usize, Plot)| {
            let id = ["posterior", "acquisition", "uncertainty"][index];
            let figure = Figure::new(id, &titles[index], &captions[index], Body::Plot(plot));
            Figure { frames: film.frames[index].clone(), aside: dimension > 1 && index > 0, ..figure }
        };
        // A mixture has figures of its own in place of the uncertainty.
        let mut figures: Vec<Figure> =
            plots.into_iter().enumerate().take(if is_mixture { 2 } else { 3 }).map(figure).collect();
        figures[0].toolbar = vec!["across", "up", "click"];
        figures.extend(mixture);
        if dimension > 2 {
            figures.extend(lens.slices(&mut arrays, moment.belief.main()).await?);
        }
        Ok((figures, arrays))
    }
}

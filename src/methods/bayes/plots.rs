//! The plots of one snapshot: the posterior and the acquisition, on a line or on a map.

use super::method::{Acquisition, FittedModel, Prediction, Scorer};
use super::objective::Objective;
use super::slicer::{MapStyle, ModelSlicer, Profile, input_axis};
use super::stages::{Evaluation, Snapshot};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::report::{Arrays, Form, Layer, Numbers, Plot, Point, Tint};
use talweg_core::scalar::ranking;
use talweg_lab::charts::{axis_around, band, curve, plot, swatch};

pub(super) const LINE_POINTS: usize = 240;
/// From the largest surface to the smallest.
pub(super) const SURFACE_COLOURS: [usize; 4] = [0, 3, 2, 4];
/// Of the next point and the acquisition.
const NEXT_COLOUR: usize = 1;
const NEXT: Tint = Tint::Colour(NEXT_COLOUR);

/// The indices of the surfaces, largest first.
pub(super) fn surfaces_by_size(model: &FittedModel) -> Vec<usize> {
    let keys: Vec<f64> = model.surfaces.iter().map(|surface| -(surface.count() as f64)).collect();
    ranking(&keys)
}

/// Those of [`surfaces_by_size`] that have members.
fn occupied_surfaces(model: &FittedModel) -> Vec<usize> {
    surfaces_by_size(model).into_iter().filter(|&surface| model.surfaces[surface].count() > 0).collect()
}

pub(super) struct SnapshotPlots<'a> {
    objective: &'a Objective,
    /// Also those after the snapshot, so that the scale holds still along the timeline.
    evaluations: &'a [Evaluation],
    snapshot: &'a Snapshot,
    pub slicer: ModelSlicer<'a>,
}

impl<'a> SnapshotPlots<'a> {
    /// Lines and planes pass through the `probe`, or else through the recommended point.
    pub fn new(
        executor: &'a dyn Executor,
        objective: &'a Objective,
        evaluations: &'a [Evaluation],
        snapshot: &'a Snapshot,
        plane: [usize; 2],
        probe: Option<&'a [f64]>,
    ) -> Self {
        let slicer = ModelSlicer {
            executor,
            space: objective.space(),
            outcome: "value",
            standardizer: snapshot.model.standardizer.times(objective.goal.reward_sign()),
            anchor: probe.unwrap_or(&evaluations[snapshot.model.recommended].x),
            plane,
        };
        Self { objective, evaluations, snapshot, slicer }
    }

    /// The posterior, the acquisition, and with several inputs the uncertainty. A map has `map_size` points a side.
    pub async fn plots(&self, arrays: &mut Arrays, map_size: usize) -> Result<Vec<Plot>> {
        if self.slicer.space.dimension() == 1 {
            Ok(vec![self.posterior_on_line(arrays).await?, self.acquisition_on_line(arrays).await?])
        } else {
            self.maps(arrays, map_size).await
        }
    }

    /// Each surface's mean along one input. Only the two largest have bands, since the rest would fill the figure.
    pub async fn surface_profiles(&self, arrays: &mut Arrays, axis: usize) -> Result<Vec<Layer>> {
        let model = &self.snapshot.model;
        let mut layers = Vec::new();
        for (rank, surface) in occupied_surfaces(model).into_iter().enumerate().rev() {
            let profile = self.slicer.profile(&model.surfaces[surface], axis, LINE_POINTS).await?;
            let colour = SURFACE_COLOURS[rank];
            if rank == 0 {
                let label = if model.is_mixture() { "main surface" } else { "mean" };
                layers.extend(profile.layers(arrays, label, colour));
            } else {
                layers.push(arrays.shapes(&profile.means(), Form::Lines(1.2), Tint::Colour(colour)).faint(0.75).into());
            }
            if rank == 1 {
                layers.push(band(arrays, &profile.x, &profile.intervals(), Tint::Colour(colour)).faint(0.06).into());
            }
        }
        Ok(layers)
    }

    /// The numbers of [`surface_profiles`](Self::surface_profiles), and of a single GP's profile beside them.
    pub async fn surface_numbers(&self, axis: usize, single_gp: &Profile) -> Result<Numbers> {
        let model = &self.snapshot.model;
        let input = self.slicer.space.variables[axis].name.as_str();
        let mut numbers = Numbers::new(&["model", input, "mean", "band, low", "band, high"]);
        let mut add = |name: &str, profile: &Profile| {
            for ([x, mean], [low, high]) in profile.means().into_iter().zip(profile.intervals()) {
                numbers.push(&[name], &[x, mean, low, high]);
            }
        };
        for (rank, surface) in occupied_surfaces(model).into_iter().enumerate() {
            add(
                &format!("surface {}", rank + 1),
                &self.slicer.profile(&model.surfaces[surface], axis, LINE_POINTS).await?,
            );
        }
        add("single GP", single_gp);
        Ok(numbers)
    }

    fn evaluated_so_far(&self) -> &[Evaluation] {
        &self.evaluations[..self.snapshot.evaluations]
    }

    /// The evaluations in their surfaces' colours, and a ring around the recommended one.
    fn evaluation_layers(&self, arrays: &mut Arrays, position: &dyn Fn(&Evaluation) -> Point) -> Vec<Layer> {
        let model = &self.snapshot.model;
        let positions: Vec<Point> = self.evaluated_so_far().iter().map(position).collect();

        let mut layers = Vec::new();
        for (rank, surface) in occupied_surfaces(model).into_iter().enumerate() {
            let members = (0..positions.len()).filter(|&index| model.labels[index] == surface);
            let members: Vec<Point> = members.map(|index| positions[index]).collect();
            let (tint, label) = if model.is_mixture() {
                (Tint::Colour(SURFACE_COLOURS[rank]), format!("surface {}", rank + 1))
            } else {
                (Tint::Ink, "evaluations".into())
            };
            layers.push(arrays.shapes(&members, Form::Dots(3.2), tint).named(label).into());
        }
        let ring = arrays.shapes(&[positions[model.recommended]], Form::Rings(7.0), Tint::Ink);
        layers.push(ring.named("recommended").into());
        layers
    }

    /// The acquisition's `scores` in the formula's units, with its name and whether higher is better.
    fn restore_scores(&self, scores: Vec<f64>) -> (Vec<f64>, MapStyle<'static>) {
        let scorer = &self.snapshot.scorer;
        let scores = scores.into_iter();
        let standardizer = self.slicer.standardizer;
        let log_scale = libm::log(standardizer.scale.abs());
        let style = |label, rising| MapStyle { label, tint: NEXT, rising };

        if !matches!(scorer, Scorer::Analytic(_, Acquisition::LogEi(_))) {
            (scores.map(|score| standardizer.restore(score)).collect(), style("value", standardizer.scale > 0.0))
        } else if self.slicer.space.dimension() == 1 {
            (scores.map(|score| libm::exp(score + log_scale)).collect(), style("improvement", true))
        } else {
            // Over most of a map the improvement is too small for any but a logarithmic scale.
            (scores.map(|score| -score - log_scale).collect(), style("−LogEI", false))
        }
    }

    /// The upright line at the next point, for one input.
    fn next_line(&self, y_range: [f64; 2]) -> [Point; 2] {
        let x = self.slicer.space.variables[0].interpolate(self.snapshot.next[0]);
        y_range.map(|y| [x, y])
    }

    async fn posterior_on_line(&self, arrays: &mut Arrays) -> Result<Plot> {
        let input = &self.slicer.space.variables[0];
        let points = self.slicer.line(0, LINE_POINTS);
        let truth: Vec<Point> =
            points.iter().map(|x| [input.interpolate(x[0]), self.objective.true_value(x)]).collect();
        let measured = self.evaluations.iter().map(|evaluation| evaluation.measured);
        let y_axis = axis_around("value", truth.iter().map(|point| point[1]).chain(measured), 0.22);

        let mut layers = self.surface_profiles(arrays, 0).await?;
        let truth = arrays.shapes(&truth, Form::Dashes(1.0), Tint::Ink);
        layers.push(truth.faint(0.55).named("true function").into());
        let position = |evaluation: &Evaluation| [input.interpolate(evaluation.x[0]), evaluation.measured];
        layers.extend(self.evaluation_layers(arrays, &position));
        let next = arrays.shapes(&self.next_line(y_axis.range), Form::Lines(1.0), NEXT);
        layers.push(next.faint(0.7).named("next point").into());
        Ok(plot([input_axis(input), y_axis], 1.75, layers))
    }

    async fn acquisition_on_line(&self, arrays: &mut Arrays) -> Result<Plot> {
        let input = &self.slicer.space.variables[0];
        let points = self.slicer.line(0, LINE_POINTS);
        let x: Vec<f64> = points.iter().map(|point| input.interpolate(point[0])).collect();
        let (scores, style) = self.restore_scores(self.snapshot.scorer.scores(self.slicer.executor, &points).await?);

        let y_axis = axis_around(style.label, scores.iter().copied(), 0.08);
        let worst = if style.rising { y_axis.range[0] } else { y_axis.range[1] };
        let filled: Vec<[f64; 2]> = scores.iter().map(|&score| [worst, score]).collect();
        let line: Vec<Point> = x.iter().zip(&scores).map(|(&x, &score)| [x, score]).collect();
        let mut numbers = Numbers::new(&[&input.name, style.label]);
        for point in &line {
            numbers.push(&[], point);
        }
        let layers = vec![
            numbers.layer(arrays),
            band(arrays, &x, &filled, NEXT).into(),
            curve(arrays, "", swatch(NEXT_COLOUR), &line),
            arrays.shapes(&self.next_line(y_axis.range), Form::Lines(1.0), NEXT).faint(0.7).into(),
        ];
        Ok(plot([input_axis(input), y_axis], 4.2, layers))
    }

    /// The main surface's predictions in the formula's units, and the acquisition's scores.
    async fn predict_and_score(&self, points: &[Vec<f64>]) -> Result<(Vec<Prediction>, Vec<f64>)> {
        let Snapshot { model, scorer, .. } = self.snapshot;
        let Scorer::Analytic(gp, acquisition) = scorer else {
            let predictions = self.slicer.predict(model.main_surface(), points).await?;
            return Ok((predictions, scorer.scores(self.slicer.executor, points).await?));
        };
        // No point is pending in a lab's search, so this GP is the main surface.
        let scored = gp.predict_and_score(self.slicer.executor, "posterior fields", *acquisition, points).await?;
        let restore = |(prediction, score)| (self.slicer.standardizer.restore_prediction(prediction), score);
        Ok(scored.into_iter().map(restore).unzip())
    }

    async fn maps(&self, arrays: &mut Arrays, size: usize) -> Result<Vec<Plot>> {
        let slicer = &self.slicer;
        let grid = slicer.grid(size);
        let (predictions, scores) = self.predict_and_score(&grid).await?;
        let (means, sds) = predictions.iter().map(|prediction| (prediction.mean, prediction.sd)).unzip();
        let (scores, acquisition_style) = self.restore_scores(scores);

        let mean_style = MapStyle { label: "mean", tint: Tint::Terrain, rising: slicer.standardizer.scale > 0.0 };
        let sd_style = MapStyle { label: "standard deviation", tint: Tint::Colour(6), rising: true };
        let mut posterior = slicer.map(arrays, means, mean_style);
        let mut acquisition = slicer.map(arrays, scores, acquisition_style);
        let mut uncertainty = slicer.map(arrays, sds, sd_style);

        let position = |evaluation: &Evaluation| slicer.project(&evaluation.x);
        let next = arrays.shapes(&[slicer.project(&self.snapshot.next)], Form::Crosses, NEXT).named("next point");
        let evaluated: Vec<Point> = self.evaluated_so_far().iter().map(position).collect();
        let evaluated = arrays.shapes(&evaluated, Form::Dots(1.8), Tint::Ink).faint(0.7);

        posterior.layers.extend(self.evaluation_layers(arrays, &position));
        posterior.layers.push(next.clone().into());
        acquisition.layers.push(evaluated.clone().into());
        acquisition.layers.push(next.again(Form::Crosses, Tint::Ink).into());
        uncertainty.layers.push(evaluated.into());
        Ok(vec![posterior, acquisition, uncertainty])
    }
}

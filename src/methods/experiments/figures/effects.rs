//! The effect of one input or of two, with the others at the best result.

use super::{NEXT, PlanFigures};
use crate::bayes::method::Prediction;
use crate::bayes::slicer::Profile;
use crate::planner::Goal;
use crate::planner::aim::{Aim, Outcome};
use crate::planner::model::Model;
use crate::planner::space::{Input, SearchSpace};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::report::{Arrays, Axis, Body, Field, Figure, Form, Layer, Numbers, Plot, Point, Tint, Tone};
use talweg_core::scalar::{arg_max, ranking};
use talweg_lab::charts::{axis_around, plot};
use talweg_lab::comparison_charts::named_axis;

const SLICE_POINTS: usize = 64;
/// A longer name of the outcome does not fit beside a tile.
const MAX_TILE_LABEL: usize = 16;
const MAP_SIZE: usize = 48;
/// A figure of a category's effect lists this many of its names, the best first.
const MAX_LISTED_NAMES: usize = 16;
/// The samples for each name along a map's axis, which keep the edges between names sharp.
const SAMPLES_PER_NAME: usize = 8;
const MAX_MAP_SIZE: usize = 160;

/// The offered names of a category.
fn offered_names(input: &Input) -> Option<&[String]> {
    Some(&input.names()?[..input.count()? as usize])
}

fn input_axis(input: &Input) -> Axis {
    match offered_names(input) {
        Some(names) => Axis { range: [-0.5, names.len() as f64 - 0.5], ..named_axis(&input.name, names) },
        None => Axis::new(&input.name, input.scale().range, input.log),
    }
}

/// The values at which a map samples an input, evenly along its axis.
fn map_values(input: &Input) -> Vec<f64> {
    match offered_names(input) {
        Some(names) => {
            let count = (SAMPLES_PER_NAME * names.len()).clamp(MAP_SIZE, MAX_MAP_SIZE.max(names.len()));
            input_axis(input).samples(count).into_iter().map(|place| input.nearest(place)).collect()
        }
        None => input_axis(input).samples(MAP_SIZE),
    }
}

pub(super) struct Effects<'a> {
    figures: &'a PlanFigures<'a>,
    model: &'a Model,
    executor: &'a dyn Executor,
    space: &'a SearchSpace,
    outcome: &'a Outcome,
    /// The point that lines and planes pass through.
    anchor: Vec<f64>,
}

impl<'a> Effects<'a> {
    pub fn new(figures: &'a PlanFigures<'a>, model: &'a Model, executor: &'a dyn Executor) -> Self {
        let lab = figures.lab;
        let space = &lab.config.space;
        let outcome = &lab.config.outcomes.0[lab.shown_outcome];
        let mut results = Vec::from_iter(lab.results());
        if !lab.front.is_empty() {
            results.retain(|(_, y)| lab.config.outcomes.are_within_limits(y));
        }
        let best = &results[arg_max(results.iter().map(|(_, y)| -outcome.aim.loss(y[lab.shown_outcome])))].0.x;
        let suggested = || figures.plan.suggestions.first().map(|next| next.x.clone());
        let anchor = space.repair(best).or_else(suggested).unwrap_or_else(|| best.clone());
        Self { figures, model, executor, space, outcome, anchor }
    }

    pub fn varying_inputs(&self) -> Vec<usize> {
        (0..self.space.inputs.len()).filter(|&input| !self.space.inputs[input].is_held()).collect()
    }

    /// The prediction for each of some `settings` of the `inputs`. There is none where the constraints cannot hold.
    async fn predict(&self, inputs: &[usize], settings: &[Vec<f64>]) -> Result<Vec<Option<Prediction>>> {
        let features_at = |values: &Vec<f64>| {
            let mut x = self.anchor.clone();
            for (&input, &value) in inputs.iter().zip(values) {
                x[input] = value;
            }
            self.space.adjusted(&x, inputs).map(|x| self.model.encoder.encode(&x))
        };
        let features: Vec<Option<Vec<f64>>> = settings.iter().map(features_at).collect();
        let feasible: Vec<Vec<f64>> = features.iter().flatten().cloned().collect();

        let outcome = &self.model.outcomes[self.figures.lab.shown_outcome];
        let mut predictions =
            outcome.surrogate.gp.predict_all(self.executor, "posterior fields", &feasible).await?.into_iter();
        let result = |features: &Option<Vec<f64>>| {
            Some(outcome.result_of(features.as_ref().and_then(|_| predictions.next())?, 1))
        };
        Ok(features.iter().map(result).collect())
    }

    /// Along one input, where the constraints can hold. A category has a point for each name.
    async fn profile(&self, index: usize) -> Result<Profile> {
        let input = &self.space.inputs[index];
        let values = match offered_names(input) {
            Some(names) => (0..names.len()).map(|name| name as f64).collect(),
            None => input_axis(input).samples(SLICE_POINTS),
        };
        let predictions = self.predict(&[index], &Vec::from_iter(values.iter().map(|&value| vec![value]))).await?;
        let (x, predictions) =
            values.into_iter().zip(predictions).filter_map(|(x, prediction)| Some((x, prediction?))).unzip();
        Ok(Profile { x, predictions })
    }

    /// A row for each of a category's best names, with its prediction and interval along the outcome's `axis`.
    fn name_plot(&self, arrays: &mut Arrays, input: &Input, profile: &Profile, axis: Axis) -> Plot {
        let means = profile.means();
        let intervals = profile.intervals();
        let order = ranking(&Vec::from_iter(means.iter().map(|&[_, mean]| self.outcome.aim.loss(mean))));
        let mut numbers = Numbers::new(&[input.name.as_str(), &self.outcome.name, "low", "high"]);
        for &index in &order {
            let [value, mean] = means[index];
            numbers.push(&[&input.text(value)], &[mean, intervals[index][0], intervals[index][1]]);
        }

        let mut names = Vec::new();
        let mut dots: Vec<Point> = Vec::new();
        let mut lines: Vec<[Point; 2]> = Vec::new();
        for (place, &index) in order.iter().take(MAX_LISTED_NAMES).rev().enumerate() {
            let [value, mean] = means[index];
            names.push(input.text(value));
            dots.push([mean, place as f64]);
            lines.push(intervals[index].map(|end| [end, place as f64]));
        }
        let layers = vec![
            arrays.pieces(&lines, Form::Lines(5.0), Tint::Colour(0)).faint(0.2).into(),
            arrays.shapes(&dots, Form::Dots(3.0), Tint::Colour(0)).into(),
            numbers.layer(arrays),
        ];
        plot([axis, named_axis("", &names)], 13.0 / (names.len() as f64 + 1.0), layers)
    }

    fn profile_plot(&self, arrays: &mut Arrays, input: &Input, profile: &Profile, axis: Axis, dots: &[Point]) -> Plot {
        if input.names().is_some() {
            return self.name_plot(arrays, input, profile, axis);
        }
        let mut layers = profile.layers(arrays, "", 0);
        if !dots.is_empty() {
            layers.push(arrays.shapes(dots, Form::Dots(3.2), Tint::Ink).into());
        }
        plot([input_axis(input), axis], 1.5, layers)
    }

    /// One small figure for each input that is not held, all on one scale.
    pub async fn slices(&self, arrays: &mut Arrays) -> Result<Vec<Figure>> {
        let mut profiles = Vec::new();
        for index in self.varying_inputs() {
            profiles.push((index, self.profile(index).await?));
        }
        let name = &self.outcome.name;
        let label = if name.chars().count() > MAX_TILE_LABEL { "predicted" } else { name };
        let axis = axis_around(label, profiles.iter().flat_map(|(_, profile)| profile.intervals()).flatten(), 0.04);
        let at_anchor = self.model.predict(&self.anchor)[self.figures.lab.shown_outcome].mean;

        let mut figures = Vec::new();
        for (index, profile) in profiles {
            let input = &self.space.inputs[index];
            let plot = self.profile_plot(arrays, input, &profile, axis.clone(), &[[self.anchor[index], at_anchor]]);
            let is_cut = input.names().is_some() && profile.x.len() > MAX_LISTED_NAMES;
            let caption =
                if is_cut { format!("The best {MAX_LISTED_NAMES} of {}.", profile.x.len()) } else { String::new() };
            let figure = Figure::new(
                format!("slice-{}", index + 1),
                format!("Effect of {}", input.name),
                caption,
                Body::Plot(plot),
            );
            // A tile may be too small for a category's names.
            figures.push(Figure { tile: input.names().is_none(), aside: input.names().is_some(), ..figure });
        }
        Ok(figures)
    }

    /// The results and the suggestions, each at the `position` of its inputs and outcomes.
    fn marks(&self, arrays: &mut Arrays, position: &dyn Fn(&[f64], &[f64]) -> Point) -> [Layer; 2] {
        let results: Vec<Point> = self.figures.lab.results().map(|(row, y)| position(&row.x, y)).collect();
        let next: Vec<Point> =
            self.figures.plan.suggestions.iter().map(|next| position(&next.x, &next.predicted)).collect();
        [
            arrays.shapes(&results, Form::Dots(2.8), Tint::Ink).named("results").into(),
            arrays.shapes(&next, Form::Crosses, NEXT).named("next").into(),
        ]
    }

    async fn line(&self, arrays: &mut Arrays, index: usize) -> Result<(Plot, String)> {
        let shown = self.figures.lab.shown_outcome;
        let input = &self.space.inputs[index];
        let profile = self.profile(index).await?;
        let values = profile.intervals().into_iter().flatten().chain(self.figures.lab.results().map(|(_, y)| y[shown]));
        let mut plot = self.profile_plot(arrays, input, &profile, axis_around(&self.outcome.name, values, 0.06), &[]);
        if input.names().is_none() {
            plot.layers.extend(self.marks(arrays, &|x, y| [x[index], y[shown]]));
        }
        Ok((plot, "About 95% of new results should fall in the shaded range.".into()))
    }

    async fn map(&self, arrays: &mut Arrays, plane: [usize; 2]) -> Result<(Plot, String)> {
        let inputs = plane.map(|index| &self.space.inputs[index]);
        let [across, up] = inputs.map(map_values);
        let grid = Vec::from_iter(up.iter().flat_map(|&y| across.iter().map(move |&x| vec![x, y])));
        let predictions = self.predict(&plane, &grid).await?;
        let means: Vec<f64> =
            predictions.iter().map(|prediction| prediction.map_or(f64::NAN, |prediction| prediction.mean)).collect();

        let mut caption = String::new();
        if self.varying_inputs().len() > 2 {
            caption += &format!("Other inputs are as in the result with the best {}", self.outcome.name);
            caption += if self.space.constraints.is_empty() { "" } else { ", or as near as the constraints allow" };
            caption += ", here and in the effects of single inputs. ";
        }
        if predictions.iter().any(Option::is_none) {
            caption += "Hatched conditions break a constraint.";
        }

        let axes = inputs.map(input_axis);
        let [low, high] = axis_around("", means.iter().copied(), 0.0).range;
        let tone = Tone { low, high, softness: 1e6 * (high - low) };
        let field = Field::new(arrays.put(&[across.len()], means), axes.each_ref().map(|axis| axis.range), tone);
        let rising = self.outcome.aim != Aim::Optimize(Goal::Min);
        let mut layers =
            vec![Layer::Field(Field { label: self.outcome.name.clone(), rising, ..field }), Layer::COLOUR_BAR];
        layers.extend(self.marks(arrays, &|x, _| plane.map(|index| x[index])));
        Ok((plot(axes, 1.25, layers), caption.trim().into()))
    }

    /// The predictions on a map or a line, with the results and the suggestions.
    pub async fn posterior(&self, arrays: &mut Arrays) -> Result<Option<Figure>> {
        let mut shown = self.figures.lab.plane.to_vec();
        shown.retain(|&index| !self.space.inputs[index].is_held());
        shown.dedup();
        let (plot, caption) = match (&shown[..], self.varying_inputs().first()) {
            (&[across, up], _) => self.map(arrays, [across, up]).await?,
            (&[index], _) | (_, Some(&index)) => self.line(arrays, index).await?,
            _ => return Ok(None),
        };
        let figure = Figure::new("posterior", format!("Predicted {}", self.outcome.name), caption, Body::Plot(plot));
        Ok(Some(figure.aside().with_toolbar(&["show", "across", "up"])))
    }
}

//! Slices of a model along one input or across two, in the user's units.

use super::method::{Gp, Prediction, Space, Standardizer, Variable};
use talweg_core::error::{Error, Result};
use talweg_core::executor::Executor;
use talweg_core::report::{Arrays, Axis, Body, Field, Figure, Form, Layer, Plot, Point, Tint, Tone};
use talweg_core::spec::{Choice, Param, Prominence, Reader};
use talweg_lab::charts::{axis_around, band, curve, plot, swatch};

/// A band reaches this many standard deviations to each side, which holds 95%.
const BAND_DEVIATIONS: f64 = 1.96;
const SLICE_POINTS: usize = 64;

pub(crate) fn input_axis(variable: &Variable) -> Axis {
    Axis::new(variable.name.clone(), variable.bounds, false)
}

/// The index of the input that the key `name` chooses, which is not the one `taken`. The default is the first.
fn read_axis(reader: &mut Reader, names: &[&str], name: &str, label: &str, taken: Option<usize>) -> Result<usize> {
    let free: Vec<usize> = (0..names.len()).filter(|&index| Some(index) != taken).collect();
    let name_of = |index: usize| names[index];
    let options = free.iter().map(|&index| Choice::new(name_of(index), name_of(index))).collect();

    let param = Param::new(name, label, "An input that the map shows, where there are more than two.");
    let chosen = reader.choice(param.with_prominence(Prominence::Figure), options, name_of(free[0]))?;
    let index = free.into_iter().find(|&index| name_of(index) == chosen);
    index.ok_or_else(|| Error::Internal(format!("The input “{chosen}” is missing.")))
}

/// `across` and `up`: the two of the inputs' `names` that a map shows. With one input, both are that.
pub(crate) fn read_plane(reader: &mut Reader, names: &[&str]) -> Result<[usize; 2]> {
    if names.len() <= 2 {
        return Ok([0, names.len() - 1]);
    }
    let across = read_axis(reader, names, "across", "Across", None)?;
    let up = read_axis(reader, names, "up", "Up", Some(across))?;
    Ok([across, up])
}

/// Predictions along one input.
pub(crate) struct Profile {
    pub x: Vec<f64>,
    pub predictions: Vec<Prediction>,
}

impl Profile {
    pub fn means(&self) -> Vec<Point> {
        self.x.iter().zip(&self.predictions).map(|(&x, prediction)| [x, prediction.mean]).collect()
    }

    /// The 95% interval at each point.
    pub fn intervals(&self) -> Vec<[f64; 2]> {
        let interval =
            |Prediction { mean, sd }: &Prediction| [mean - BAND_DEVIATIONS * sd, mean + BAND_DEVIATIONS * sd];
        self.predictions.iter().map(interval).collect()
    }

    /// The band and the mean.
    pub fn layers(&self, arrays: &mut Arrays, label: &str, colour: usize) -> Vec<Layer> {
        vec![
            band(arrays, &self.x, &self.intervals(), Tint::Colour(colour)).into(),
            curve(arrays, label, swatch(colour), &self.means()),
        ]
    }
}

/// How a map's values are named and coloured.
pub(crate) struct MapStyle<'a> {
    pub label: &'a str,
    pub tint: Tint,
    /// Whether the high values have the strong colour.
    pub rising: bool,
}

/// `count` points of the unit cube, on the line through `anchor` along one axis.
fn line_through(anchor: &[f64], axis: usize, count: usize) -> Vec<Vec<f64>> {
    let mut points = vec![anchor.to_vec(); count];
    for (index, point) in points.iter_mut().enumerate() {
        point[axis] = index as f64 / (count - 1) as f64;
    }
    points
}

pub(crate) struct ModelSlicer<'a> {
    pub executor: &'a dyn Executor,
    pub space: &'a Space,
    /// The name of what the model predicts.
    pub outcome: &'a str,
    /// From the model's targets to the outcome.
    pub standardizer: Standardizer,
    /// The point of the unit cube that lines and planes pass through.
    pub anchor: &'a [f64],
    /// The two inputs that a map shows.
    pub plane: [usize; 2],
}

impl ModelSlicer<'_> {
    pub fn line(&self, axis: usize, count: usize) -> Vec<Vec<f64>> {
        line_through(self.anchor, axis, count)
    }

    /// `size` × `size` points of the plane, row by row.
    pub fn grid(&self, size: usize) -> Vec<Vec<f64>> {
        let [across, up] = self.plane;
        self.line(up, size).iter().flat_map(|row_anchor| line_through(row_anchor, across, size)).collect()
    }

    pub async fn predict(&self, gp: &Gp, points: &[Vec<f64>]) -> Result<Vec<Prediction>> {
        let predictions = gp.predict_all(self.executor, "posterior fields", points).await?;
        Ok(predictions.into_iter().map(|prediction| self.standardizer.restore_prediction(prediction)).collect())
    }

    pub async fn profile(&self, gp: &Gp, axis: usize, count: usize) -> Result<Profile> {
        let points = self.line(axis, count);
        let x = points.iter().map(|point| self.space.variables[axis].interpolate(point[axis])).collect();
        Ok(Profile { x, predictions: self.predict(gp, &points).await? })
    }

    /// Where a point of the unit cube lies on the map.
    pub fn project(&self, unit: &[f64]) -> Point {
        self.plane.map(|axis| self.space.variables[axis].interpolate(unit[axis]))
    }

    /// The contours of `values` on a [`grid`](Self::grid).
    pub fn map(&self, arrays: &mut Arrays, values: Vec<f64>, MapStyle { label, tint, rising }: MapStyle) -> Plot {
        let inputs = self.plane.map(|axis| &self.space.variables[axis]);
        let tone = Tone::fit(&values, if rising { 0.0 } else { 0.45 });
        let size = values.len().isqrt();
        let field = Field::new(arrays.put(&[size], values), inputs.map(|input| input.bounds), tone);
        let field = Field { label: label.into(), tint, rising, ..field };
        plot(inputs.map(input_axis), 1.25, vec![Layer::Field(field)])
    }

    /// One small figure for each input, all on one scale.
    pub async fn slices(&self, arrays: &mut Arrays, gp: &Gp) -> Result<Vec<Figure>> {
        let mut profiles = Vec::new();
        for axis in 0..self.space.dimension() {
            profiles.push(self.profile(gp, axis, SLICE_POINTS).await?);
        }
        let y_axis = axis_around(self.outcome, profiles.iter().flat_map(Profile::intervals).flatten(), 0.04);
        let mean_at_anchor = self.standardizer.restore(gp.predict(self.anchor).mean);

        let mut figures = Vec::new();
        for (axis, profile) in profiles.iter().enumerate() {
            let input = &self.space.variables[axis];
            let anchor = [input.interpolate(self.anchor[axis]), mean_at_anchor];
            let mut layers = profile.layers(arrays, "", 0);
            layers.push(arrays.shapes(&[anchor], Form::Dots(3.2), Tint::Ink).into());

            let body = Body::Plot(plot([input_axis(input), y_axis.clone()], 1.5, layers));
            let figure = Figure::new(format!("slice-{}", axis + 1), format!("Along {}", input.name), "", body);
            figures.push(Figure { tile: true, ..figure });
        }
        Ok(figures)
    }
}

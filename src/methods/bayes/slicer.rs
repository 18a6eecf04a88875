//! Looks at a model along one input or across two, in the user's units.

use super::input_axis;
use super::method::{Forecast, Gp, Space, Standard};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::report::{Arrays, Body, Field, Figure, Form, Layer, Plot, Point, Tint, Tone};
use talweg_core::spec::{Choice, Param, Prominence, Reader};
use talweg_lab::charts::{axis_around, band, curve, plot, swatch};

pub const FIELDS: &str = "posterior fields";
/// A band reaches this many deviations to each side, which holds 95%.
const REACH: f64 = 1.96;

/// `across` and `up`: the two inputs that a map shows.
pub fn read_plane(reader: &mut Reader, space: &Space) -> Result<[usize; 2]> {
    if space.dimension() <= 2 {
        return Ok([0, space.dimension() - 1]);
    }
    let mut read = |name, label, default: usize, taken: Option<usize>| -> Result<usize> {
        let free = space.0.iter().enumerate().filter(|(index, _)| Some(*index) != taken);
        let options = free.map(|(_, input)| Choice::new(&input.name, &input.name)).collect();
        let param = Param::new(name, label, "An input that the map shows, where there are more than two.");
        let chosen = reader.choice(param.shown(Prominence::Figure), options, &space.0[default].name)?;
        Ok(space.0.iter().position(|input| input.name == chosen).unwrap_or(default))
    };
    let across = read("across", "Across", 0, None)?;
    Ok([across, read("up", "Up", usize::from(across == 0), Some(across))?])
}

pub struct Lens<'a> {
    pub executor: &'a dyn Executor,
    pub space: &'a Space,
    pub outcome: &'a str,
    /// From a model's targets to the outcome.
    pub standard: Standard,
    /// The point of the unit cube that lines and planes pass through.
    pub through: &'a [f64],
}

/// Forecasts along one input.
pub struct Profile {
    pub x: Vec<f64>,
    forecasts: Vec<Forecast>,
}

impl Profile {
    pub fn means(&self) -> Vec<Point> {
        self.x.iter().zip(&self.forecasts).map(|(&x, forecast)| [x, forecast.mean]).collect()
    }

    pub fn ends(&self) -> Vec<[f64; 2]> {
        self.forecasts.iter().map(|Forecast { mean, sd }| [mean - REACH * sd, mean + REACH * sd]).collect()
    }

    /// The band and the mean.
    pub fn layers(&self, arrays: &mut Arrays, label: &str, colour: usize) -> [Layer; 2] {
        [
            band(arrays, &self.x, &self.ends(), Tint::Colour(colour)).into(),
            curve(arrays, label, swatch(colour), &self.means()),
        ]
    }
}

impl Lens<'_> {
    pub fn line(&self, axis: usize, count: usize) -> Vec<Vec<f64>> {
        let at = |index: usize| {
            let mut point = self.through.to_vec();
            point[axis] = index as f64 / (count - 1) as f64;
            point
        };
        (0..count).map(at).collect()
    }

    /// `size` × `size` points, row by row.
    pub fn grid(&self, [across, up]: [usize; 2], size: usize) -> Vec<Vec<f64>> {
        self.line(up, size).iter().flat_map(|through| Lens { through, ..*self }.line(across, size)).collect()
    }

    pub async fn forecasts(&self, gp: &Gp, points: &[Vec<f64>]) -> Result<Vec<Forecast>> {
        Ok(gp
            .forecasts(self.executor, FIELDS, points)
            .await?
            .into_iter()
            .map(|forecast| self.standard.undo(forecast))
            .collect())
    }

    pub async fn profile(&self, gp: &Gp, axis: usize, count: usize) -> Result<Profile> {
        let points = self.line(axis, count);
        let x = points.iter().map(|point| self.space.0[axis].between(point[axis])).collect();
        Ok(Profile { x, forecasts: self.forecasts(gp, &points).await? })
    }

    /// A point of the unit cube as the map shows it.
    pub fn place(&self, plane: [usize; 2], unit: &[f64]) -> Point {
        plane.map(|axis| self.space.0[axis].between(unit[axis]))
    }

    /// A [`grid`](Self::grid)'s values as contours. With `rising`, the high ones have the strong colour.
    pub fn map(
        &self,
        arrays: &mut Arrays,
        plane: [usize; 2],
        values: Vec<f64>,
        (label, tint, rising): (&str, Tint, bool),
    ) -> Plot {
        let tone = Tone::fit(&values, if rising { 0.0 } else { 0.45 });
        let size = values.len().isqrt();
        let field = Field::new(arrays.put(&[size], values), plane.map(|axis| self.space.0[axis].bounds), tone);
        let layers = vec![Layer::Field(Field { label: label.into(), tint, rising, ..field })];
        plot(plane.map(|axis| input_axis(&self.space.0[axis])), 1.25, layers)
    }

    /// One small figure for each input, all on one scale.
    pub async fn slices(&self, arrays: &mut Arrays, gp: &Gp) -> Result<Vec<Figure>> {
        let mut profiles = Vec::new();
        for axis in 0..self.space.dimension() {
            profiles.push(self.profile(gp, axis, 64).await?);
        }
        let up = axis_around(self.outcome, profiles.iter().flat_map(Profile::ends).flatten(), 0.04);
        let here = self.standard.undo(gp.predict(self.through)).mean;
        let slice = |(axis, profile): (usize, &Profile)| {
            let input = &self.space.0[axis];
            let mut layers = profile.layers(arrays, "", 0).to_vec();
            layers.push(arrays.shapes(&[[input.between(self.through[axis]), here]], Form::Dots(3.2), Tint::Ink).into());
            let body = Body::Plot(plot([input_axis(input), up.clone()], 1.5, layers));
            Figure {
                tile: true,
                ..Figure::new(format!("slice-{}", axis + 1), format!("Along {}", input.name), "", body)
            }
        };
        Ok(profiles.iter().enumerate().map(slice).collect())
    }
}

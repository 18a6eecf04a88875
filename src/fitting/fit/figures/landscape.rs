//! The cost over two parameters, with each optimizer's path.

use super::{SWATCH, Scene};
use crate::fit::Problem;
use crate::fit::data::Data;
use crate::fit::method::objective::{Loss, Objective};
use crate::fit::method::starts::sample;
use serde::Serialize;
use serde_json::{Map, json};
use talweg_core::error::Result;
use talweg_core::report::{Arrays, Axis, Body, Field, Figure, Handle, Layer, Marks, Plot, Series, Symbol, Tone};
use talweg_core::spec::{Shortcut, Swatch};
use talweg_core::text::round_to;
use talweg_lab::charts::axis_around;
use talweg_lab::landscape::constraints::boundaries;
use talweg_lab::landscape::field::Plane;
use talweg_lab::{Runner, Stage};

const SAMPLES: [usize; 2] = [91, 71];
const MAX_ROWS: usize = 500;
/// Rows × operations of the model, for one cell. A larger model gets fewer rows.
const MAX_WORK: usize = 12_000;

#[derive(Serialize)]
struct SampleCost<'a> {
    #[serde(skip)]
    problem: &'a Problem,
    /// What the cost depends on, so that dragging the start does not sample it again.
    key: (&'a Data, Loss),
    scale: f64,
    plane: Plane,
    view: [[f64; 2]; 2],
}

fn row_count(problem: &Problem) -> usize {
    (MAX_WORK / problem.data.model.cost()).clamp(64, MAX_ROWS).min(problem.data.rows.count())
}

impl Stage for SampleCost<'_> {
    type Output = Vec<f64>;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Vec<f64>> {
        let all = self.problem.objective(self.scale);
        let rows = &all.rows.chosen(&sample(all.rows.count(), row_count(self.problem)));
        let objective = Objective { rows, ..all };
        let factor = all.rows.count() as f64 / rows.count() as f64;
        let [columns, lines] = [0, 1].map(|axis| Axis::new("", self.view[axis], false).samples(SAMPLES[axis]));
        let mut costs = Vec::new();
        for y in lines {
            runner.checkpoint().await?;
            let cost = |&x: &f64| factor * objective.cost(&self.plane.point([x, y]));
            costs.extend(columns.iter().map(cost).map(|cost| if cost > 1e200 { 1e200 } else { cost }));
        }
        Ok(costs)
    }
}

/// It holds the start, the fit and three of its standard errors.
fn fitted_view(scene: &Scene) -> [[f64; 2]; 2] {
    let estimate = scene.estimate;
    scene.fit.plane.map(|index| {
        let value = estimate.parameters[index];
        let reach = (3.0 * estimate.uncertainty.error(index)).min(10.0 * value.abs()).max(1e-3 * value.abs());
        let [low, high] = axis_around("", [value - reach, value + reach, estimate.start[index]], 0.35).range;
        // Rounded, so that the last digits of the fit do not move it.
        let unit = libm::exp10(libm::log10(high - low).floor() - 1.0);
        [(low / unit).floor(), (high / unit).ceil()].map(|units| round_to(units * unit, 12))
    })
}

fn path(
    arrays: &mut Arrays,
    plane: &Plane,
    points: &[Vec<f64>],
    (label, swatch): (&str, Swatch),
    failed: bool,
) -> Layer {
    let [x, y] = plane.coordinates.map(|index| arrays.put(&[], points.iter().map(|point| point[index]).collect()));
    Layer::Series(Series {
        x: Some(x),
        y,
        label: label.into(),
        swatch: Some(swatch),
        is_path: true,
        failed,
        ..Series::default()
    })
}

/// `None` for a model of one parameter.
pub(super) async fn figure(runner: &Runner<'_>, arrays: &mut Arrays, scene: &Scene<'_>) -> Result<Option<Figure>> {
    let problem = &scene.fit.problem;
    let names = &problem.data.parameters;
    if names.len() < 2 {
        return Ok(None);
    }
    let estimate = scene.estimate;
    let through = estimate.parameters.iter().map(|&value| round_to(value, 7)).collect();
    let plane = Plane { coordinates: scene.fit.plane, through }.canonical();
    let view = scene.fit.view.unwrap_or_else(|| fitted_view(scene));
    let stage = SampleCost {
        problem,
        key: (&problem.data, problem.loss),
        scale: round_to(estimate.scale, 4),
        plane: plane.clone(),
        view,
    };
    let costs = runner.stage("landscape", stage).await?;

    let field = Field::new(arrays.put(&[SAMPLES[0]], costs.to_vec()), view, Tone::fit(&costs, 0.6));
    let mut layers = vec![Layer::Field(Field { label: "cost".into(), ..field })];
    if let Some(constraints) = &problem.constraints {
        let traced = boundaries(runner, constraints, &plane, view).await?;
        let is_active =
            Vec::from_iter((0..constraints.relations.len()).map(|index| estimate.uncertainty.active.contains(&index)));
        layers.extend(traced.shading(arrays));
        layers.extend(traced.lines(arrays, &is_active));
    }
    layers.push(Layer::Marks(Marks {
        points: vec![plane.project(&estimate.parameters)],
        symbol: Symbol::Star,
        swatch: None,
    }));
    layers.extend(
        scene.runs().map(|(trace, name, swatch)| path(arrays, &plane, &trace.points, (name, swatch), trace.has_failed)),
    );
    layers.push(path(arrays, &plane, &estimate.path.points, (problem.method_title(), SWATCH), false));

    let axes = [0, 1].map(|axis| Axis {
        path: scene.fit.view.map(|_| format!("view.{axis}")),
        home: scene.fit.view.map(|_| fitted_view(scene)[axis]),
        ..Axis::new(&names[plane.coordinates[axis]], view[axis], false)
    });
    let start = Map::from_iter(names.iter().cloned().zip(estimate.start.iter().map(|&value| json!(value))));
    let paths = plane.coordinates.map(|index| Some(format!("start.{}", names[index])));
    let handles = vec![Handle { label: "start".into(), at: plane.project(&estimate.start), paths }];
    // A drag keeps the view, which would otherwise follow the start.
    let grab = Some(json!({"start": start, "view": view}).to_string());
    let plot = Plot { axes, aspect: 1.2, layers, handles, grab, ..Plot::default() };

    let mut caption = String::from("Contours of the cost. Drag the start, and its curve follows.");
    if names.len() > 2 {
        caption += " The other parameters are held at the fit, and the paths are projected.";
    }
    if row_count(problem) < problem.data.rows.count() {
        caption += &format!(" The contours come from a random {} rows.", row_count(problem));
    }
    let mut figure =
        Figure::new("landscape", "Landscape", caption, Body::Plot(plot)).aside().with_toolbar(&["across", "up"]);
    if problem.start.contains(&None) {
        figure.shortcuts.push(Shortcut::new("Edit this start", json!({"start": start})));
    }
    Ok(Some(figure))
}

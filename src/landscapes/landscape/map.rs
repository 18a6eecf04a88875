//! The race on the landscape: as contours and as a surface, or on the curve of a single variable.

use super::Run;
use talweg_core::optim::Inspection;
use talweg_core::optim::scion::VectorBall;
use talweg_core::report::{
    Arrays, Arrows, Axis, Body, Figure, Handle, Layer, Marks, Plot, Point, Series, Symbol, equal_aspect,
};
use talweg_core::text::format_vector;
use talweg_lab::landscape::LandscapeProblem;
use talweg_lab::landscape::field::{Plane, Samples};
use talweg_lab::landscape::minima::{self, Minimum};

pub(super) struct Scene<'a> {
    pub terrain: &'a LandscapeProblem,
    pub plane: &'a Plane,
    pub samples: &'a Samples,
    pub minima: &'a [Minimum],
    pub runs: &'a [Run<'a>],
}

/// The ball that a constrained Scion run stays in.
fn constraint(run: &Run) -> Option<Layer> {
    let radius = run
        .optimizer
        .number("radius")
        .filter(|_| run.optimizer.values.get("constrained").is_some_and(|on| *on == true))?;
    let points = VectorBall { radius, sign_norm: run.optimizer.values["norm"] == "sign" }.outline();
    Some(Layer::Marks(Marks { points, symbol: Symbol::Outline, swatch: Some(run.swatch) }))
}

impl Scene<'_> {
    fn is_curve(&self) -> bool {
        self.terrain.dimension() == 1
    }

    fn place(&self, x: &[f64]) -> Point {
        if self.is_curve() { [x[0], self.terrain.problem.loss(x)] } else { self.plane.project(x) }
    }

    fn path(&self, run: &Run, arrays: &mut Arrays) -> Layer {
        let mut coordinate = |axis: usize| {
            arrays.add(run.array(["x", "y"][axis]), &[], run.trace.coordinate(self.plane.coordinates[axis]))
        };
        let x = coordinate(0);
        let y = if self.is_curve() { run.array("loss") } else { coordinate(1) };
        let label = run.name.into();
        let swatch = Some(run.swatch);
        let failed = run.trace.reason.is_failure();
        Layer::Series(Series {
            x: Some(x),
            y,
            z: Some(run.array("loss")),
            label,
            swatch,
            timed: true,
            is_path: true,
            failed,
            stride: None,
        })
    }

    fn annotations(&self, run: &Run, inspection: &Inspection) -> [Layer; 3] {
        let from = self.place(&inspection.from);
        let swatch = Some(run.swatch);
        let terms = inspection.arrows.iter().map(|(name, vector)| (name.clone(), self.plane.project(vector))).collect();
        let points = inspection
            .points
            .iter()
            .map(|x| self.place(x))
            .filter(|point| point.iter().all(|x| x.is_finite()))
            .collect();
        let drawable = |vectors: Vec<(String, Point)>| -> Vec<_> {
            vectors.into_iter().filter(|(_, vector)| vector.iter().all(|entry| entry.is_finite())).collect()
        };
        [
            Layer::Marks(Marks { points, symbol: Symbol::Ring, swatch }),
            Layer::Arrows(Arrows { from, vectors: drawable(terms), swatch: None }),
            Layer::Arrows(Arrows {
                from,
                vectors: drawable(vec![("step".into(), self.plane.project(&inspection.step))]),
                swatch,
            }),
        ]
    }

    fn ground(&self, arrays: &mut Arrays) -> Plot {
        let [across, up] = self.plane.coordinates;
        if !self.is_curve() {
            let axes = [self.terrain.axis(across), self.terrain.axis(up)];
            let layers = vec![Layer::Field(self.samples.layer(arrays))];
            return Plot { aspect: equal_aspect(&axes), axes, layers, ..Plot::default() };
        }
        let low = self.samples.tone.low;
        let high = self.samples.tone.high;
        let margin = 0.08 * (high - low);
        let x = Some(arrays.add("curve.x", &[], self.samples.grid.columns.clone()));
        let curve = Series { x, y: arrays.add("curve.loss", &[], self.samples.values.clone()), ..Series::default() };
        let axes = [self.terrain.axis(0), Axis::new("loss", [low - margin, high + margin], false)];
        Plot { axes, aspect: 1.6, layers: vec![Layer::Series(curve)], ..Plot::default() }
    }

    fn caption(&self) -> String {
        let what = match self.terrain.dimension() {
            1 => "The loss, and each run's steps along it.".into(),
            2 => "Contours of the loss, with a dot for each step.".into(),
            _ => format!(
                "The loss on a plane through {}. Paths leave the plane, and are projected onto it.",
                format_vector(&self.plane.through, 3)
            ),
        };
        let in_view = |minimum: &Minimum| {
            let within = |index: &usize| {
                minimum
                    .x
                    .get(*index)
                    .is_none_or(|x| (self.terrain.bounds[*index][0]..=self.terrain.bounds[*index][1]).contains(x))
            };
            minimum.lowest && self.plane.coordinates.iter().all(within)
        };
        let stars = match self.minima.first() {
            Some(_) if self.minima.iter().any(in_view) => " A star marks the lowest minimum found.".into(),
            Some(lowest) => {
                format!(" The lowest minimum found is at {}; reset the view to see it.", format_vector(&lowest.x, 3))
            }
            None => String::new(),
        };
        let hatching = if self.samples.values.iter().any(|value| value.is_nan()) && !self.is_curve() {
            " Hatched parts are undefined."
        } else {
            ""
        };
        format!("{what}{stars}{hatching}")
    }

    /// The map, and the surface if there is one.
    pub fn figures(&self, arrays: &mut Arrays, paused: Option<(&Run, &Inspection)>) -> [Option<Figure>; 2] {
        let mut plot = self.ground(arrays);
        let home = self.terrain.home(self.plane.coordinates, self.minima.first().map(|minimum| &minimum.x[..]));
        plot.axes.iter_mut().zip(home).for_each(|(axis, home)| axis.home = Some(home));
        let paths: Vec<Layer> = self.runs.iter().map(|run| self.path(run, arrays)).collect();
        let surface = Plot { layers: [plot.layers.clone(), paths.clone()].concat(), aspect: 1.45, ..plot.clone() };
        let caption = "Heights follow the contour levels, which are closer together near the floor. Drag to turn it.";
        let surface = Figure::new("surface", "Surface", caption, Body::Surface(surface)).aside();

        plot.layers.extend(minima::marks(self.minima, &|minimum| self.place(&minimum.x)));
        plot.layers.extend(self.runs.iter().filter(|_| !self.is_curve()).filter_map(constraint).chain(paths));
        plot.layers.extend(paused.into_iter().flat_map(|(run, inspection)| self.annotations(run, inspection)));
        let paths =
            self.plane.coordinates.map(|index| (index < self.terrain.dimension()).then(|| format!("start.{index}")));
        let at = self
            .place(&self.terrain.problem.start)
            .map(|value| if value.is_finite() { value } else { plot.axes[1].range[0] });
        plot.handles.push(Handle { label: "start".into(), at, paths });
        let map = Figure::new("map", "Landscape", self.caption(), Body::Plot(plot)).with_toolbar(&["plane", "through"]);
        [Some(map), (!self.is_curve()).then_some(surface)]
    }
}

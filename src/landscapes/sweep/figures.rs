//! The figures of a sweep: its heat map, the landscape, and the legend.

use super::Colouring;
use super::cells::{CellView, loss, steps_to_converge};
use serde_json::{Value, json};
use talweg_core::optim::constrained::Handling;
use talweg_core::report::{
    Arrays, Axis, Body, Figure, Handle, Heatmap, Layer, Opens, Paint, Plot, Report, Tone, equal_aspect,
};
use talweg_lab::axes::legend;
use talweg_lab::landscape::PROBLEM_KEYS;
use talweg_lab::landscape::constraints::Boundaries;
use talweg_lab::landscape::field::{Plane, Samples};
use talweg_lab::landscape::minima;

impl Colouring {
    /// Completes "A run's colour is …".
    fn meaning(self) -> &'static str {
        match self {
            Self::Basin => "the minimum that it reaches, paler if it takes longer",
            Self::Steps => "the steps until its gradient stays small",
            Self::Loss => "its final loss",
        }
    }
}

impl CellView<'_> {
    fn sweeps_starts(&self) -> bool {
        self.sweep.axes.iter().all(|axis| axis.number.coordinate.is_some())
    }

    fn colouring(&self) -> Colouring {
        if let Some(colouring) = self.sweep.colouring {
            colouring
        } else if self.sweeps_starts() && self.minima.len() > 1 {
            Colouring::Basin
        } else if self.sweeps_starts() && self.cells().any(|cell| steps_to_converge(cell) > 0.0) {
            Colouring::Steps
        } else {
            Colouring::Loss
        }
    }

    /// At the lowest minimum.
    fn active_constraints(&self) -> Vec<bool> {
        let lowest = self.sweep.landscape.constraints.as_ref().zip(self.minima.first());
        lowest.map_or(vec![], |(constraints, minimum)| constraints.set().active_at(&minimum.x))
    }

    fn heatmap(&self, arrays: &mut Arrays, colouring: Colouring) -> Heatmap {
        let (mut values, label, median_level) = match colouring {
            Colouring::Basin | Colouring::Steps => (self.map(steps_to_converge), "steps to converge", 0.4),
            Colouring::Loss => (self.map(loss), "final loss", 0.55),
        };
        let (keys, classes) = self.classes(colouring);

        // Only the runs that are shaded set the scale. A run that rose still has its loss to read out.
        let paints = classes.iter().map(|&class| keys[class as usize].paint);
        let mut shaded = Vec::new();
        for (value, paint) in values.iter_mut().zip(paints) {
            match paint {
                Paint::Ramp | Paint::Hue(_) => shaded.push(*value),
                Paint::Neutral => *value = f64::NAN,
                Paint::Failed | Paint::Hatched => {}
            }
        }
        let tone = Tone::fit(if shaded.is_empty() { &values } else { &shaded }, median_level);
        let values = arrays.add("shade", &[self.columns], values);
        let classes = arrays.add("class", &[self.columns], classes);
        Heatmap { values, classes, centres: ["x".into(), "y".into()], label: label.into(), tone, keys }
    }

    /// The `landscape` spec of one pixel's run.
    fn opens(&self, spec: &Value, plane: &Plane) -> Opens {
        let mut opened = json!({"lab": "landscape", "runs": [spec["run"]], "bounds": self.sweep.landscape.bounds});
        // The run opens on the automatic backend, which keeps its path exact.
        for &key in PROBLEM_KEYS.iter().filter(|&&key| key != "backend").chain(&["preset"]) {
            opened[key] = spec[key].clone();
        }
        if self.sweep.landscape.dimension() > 2 {
            opened["plane"] = json!(plane.coordinates.map(|index| index + 1));
        }
        Opens {
            spec: opened.to_string(),
            paths: self.sweep.axes.each_ref().map(|axis| axis.number.path.replacen("run.", "runs.0.", 1)),
        }
    }

    /// An axis of the contours. That of a swept coordinate pans the map too.
    fn landscape_axis(&self, index: usize, home: [f64; 2]) -> Axis {
        let axis = self.sweep.landscape.axis(index);
        match self.sweep.axes.iter().find(|swept| swept.number.coordinate == Some(index) && swept.values.len() > 1) {
            Some(swept) => Axis { path: Some(swept.range_path()), home: Some(swept.home(self.sweep.rates)), ..axis },
            None => Axis { home: Some(home), ..axis },
        }
    }

    fn landscape(
        &self,
        arrays: &mut Arrays,
        plane: &Plane,
        samples: &Samples,
        boundaries: Option<&Boundaries>,
    ) -> Option<Figure> {
        let landscape = &self.sweep.landscape;
        if landscape.dimension() == 1 {
            return None;
        }
        let home = landscape.home(plane.coordinates, self.minima.first().map(|minimum| &minimum.x[..]));
        let axes = [0, 1].map(|axis| self.landscape_axis(plane.coordinates[axis], home[axis]));
        let mut plot = Plot {
            aspect: equal_aspect(&axes),
            axes,
            layers: vec![Layer::Field(samples.layer(arrays))],
            ..Plot::default()
        };
        if let Some(boundaries) = boundaries {
            plot.layers.extend(boundaries.shading(arrays));
            plot.layers.extend(boundaries.lines(arrays, &self.active_constraints()));
        }
        plot.layers.extend(minima::marks(arrays, self.minima, &|x| plane.project(x)));

        let constants = self.sweep.constants_shown().map_or(String::new(), |constants| format!(" for {constants}"));
        let mut caption = format!("Contours of the loss{constants}, with its minima.");
        if boundaries.is_some() {
            caption += " Grey ground is infeasible, and heavy lines are active at the star.";
        }
        if self.sweep.axes.iter().all(|axis| axis.number.coordinate.is_none()) {
            let paths = plane.coordinates.map(|index| Some(format!("start.{index}")));
            plot.handles.push(Handle { label: "start".into(), at: plane.project(&landscape.problem.start), paths });
            caption += " Every pixel's run begins at the start, which can be dragged.";
        }
        Some(Figure::new("landscape", "Landscape", caption, Body::Plot(plot)).aside())
    }

    pub fn add_figures(&self, report: &mut Report, plane: &Plane, samples: &Samples, boundaries: Option<&Boundaries>) {
        let colouring = self.colouring();
        let heatmap = self.heatmap(&mut report.arrays, colouring);
        let legend = legend(&heatmap, &report.arrays);

        let axes = self.sweep.axes.each_ref().map(|axis| axis.framed(self.sweep.rates));
        let aspect = if self.sweeps_starts() { equal_aspect(&axes) } else { 4.0 / 3.0 };
        let mut plot = Plot {
            axes,
            aspect,
            layers: vec![Layer::Heatmap(heatmap)],
            opens: Some(self.opens(&report.spec, plane)),
            ..Plot::default()
        };
        if self.sweeps_starts() {
            plot.layers.extend(
                boundaries.map_or(vec![], |traced| traced.lines(&mut report.arrays, &self.active_constraints())),
            );
            plot.layers.extend(minima::marks(&mut report.arrays, self.minima, &|x| plane.project(x)));
        }

        let meaning = colouring.meaning();
        let caption = format!(
            "{} × {} runs of {}{}, {} steps each. A run's colour is {meaning}. Click one to open it.",
            self.columns,
            self.cells().len() / self.columns,
            self.sweep.optimizer.method.title,
            self.sweep.optimizer.handling().map_or("", Handling::remark),
            self.sweep.landscape.problem.steps
        );
        let map = Figure::new("map", "One run per pixel", caption, Body::Plot(plot)).with_toolbar(&["colour"]);
        report.figures.push(map);
        report.figures.extend(self.landscape(&mut report.arrays, plane, samples, boundaries));
        report.figures.push(legend);
    }
}

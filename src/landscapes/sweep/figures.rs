//! The figures of a sweep: its heat map, the landscape, and the legend.

use super::Colouring;
use super::cells::{CellView, loss, reason, steps_to_converge};
use serde_json::{Value, json};
use talweg_core::report::{
    Arrays, Axis, Body, Figure, Handle, Heatmap, Key, Layer, Opens, Paint, Plot, Report, Row, Table, Tone, equal_aspect,
};
use talweg_core::text::{format_significant, format_vector};
use talweg_lab::landscape::PROBLEM_KEYS;
use talweg_lab::landscape::field::{Plane, Samples};
use talweg_lab::landscape::minima::{self, Minimum};

const MAX_BASINS_IN_LEGEND: usize = 10;

fn key(label: &str, paint: Paint) -> Key {
    Key { label: label.into(), paint }
}

fn basin_key((index, minimum): (usize, &Minimum)) -> Key {
    let label = format!("reaches {}, loss {}", format_vector(&minimum.x, 3), minima::shown_loss(minimum.loss, 3));
    key(&label, Paint::Hue(index))
}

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
        } else if self.sweeps_starts() && self.cells.iter().any(|cell| steps_to_converge(cell) > 0.0) {
            Colouring::Steps
        } else {
            Colouring::Loss
        }
    }

    /// The keys of the runs that have a value, and each run's index among them, or NaN.
    fn classes(&self, colouring: Colouring) -> (Vec<Key>, Vec<f64>) {
        match colouring {
            Colouring::Basin => (self.minima.iter().enumerate().map(basin_key).collect(), self.basins()),
            Colouring::Steps => {
                let class = |cell: &[f64]| if steps_to_converge(cell).is_nan() { f64::NAN } else { 0.0 };
                (vec![key("converges", Paint::Ramp)], self.map(class))
            }
            Colouring::Loss => (vec![key("finishes", Paint::Ramp)], vec![0.0; self.cells.len()]),
        }
    }

    fn heatmap(&self, arrays: &mut Arrays, colouring: Colouring) -> Heatmap {
        let (mut values, label, median_level) = match colouring {
            Colouring::Basin | Colouring::Steps => (self.map(steps_to_converge), "steps to converge", 0.4),
            Colouring::Loss => (self.map(loss), "final loss", 0.55),
        };
        let (mut keys, mut classes) = self.classes(colouring);

        // These three follow the codes of the reasons to stop.
        let unclassified = keys.len() as f64;
        let elsewhere =
            if colouring == Colouring::Basin { "ends near none of the minima found" } else { "has not converged" };
        keys.push(key(elsewhere, Paint::Neutral));
        keys.push(key("diverges", Paint::Failed));
        keys.push(key("leaves the formula's domain", Paint::Hatched));
        for ((class, value), cell) in classes.iter_mut().zip(&mut values).zip(&self.cells) {
            if reason(cell).is_failure() {
                *class = unclassified + reason(cell).code();
                *value = f64::NAN;
            } else if class.is_nan() {
                *class = unclassified;
                *value = f64::NAN;
            }
        }

        let tone = Tone::fit(&values, median_level);
        let values = arrays.add("shade", &[self.columns], values);
        let classes = arrays.add("class", &[self.columns], classes);
        Heatmap { values, classes, centres: ["x".into(), "y".into()], label: label.into(), tone, keys }
    }

    /// The `landscape` spec of one pixel's run.
    fn opens(&self, spec: &Value) -> Opens {
        let mut opened = json!({"lab": "landscape", "runs": [spec["run"]], "bounds": self.sweep.landscape.bounds});
        // The run opens on the automatic backend, which keeps its path exact.
        for &key in PROBLEM_KEYS.iter().filter(|&&key| key != "backend").chain(&["preset"]) {
            opened[key] = spec[key].clone();
        }
        Opens {
            spec: opened.to_string(),
            paths: self.sweep.axes.each_ref().map(|axis| axis.number.path.replacen("run.", "runs.0.", 1)),
        }
    }

    fn landscape(&self, arrays: &mut Arrays, plane: &Plane, samples: &Samples) -> Option<Figure> {
        let landscape = &self.sweep.landscape;
        if landscape.dimension() == 1 {
            return None;
        }
        let axes = plane.coordinates.map(|index| Axis { path: None, ..landscape.axis(index) });
        let mut plot = Plot {
            aspect: equal_aspect(&axes),
            axes,
            layers: vec![Layer::Field(samples.layer(arrays))],
            ..Plot::default()
        };
        plot.layers.extend(minima::marks(self.minima, &|minimum| plane.project(&minimum.x)));

        let mut caption = "Contours of the loss, with its minima.";
        if self.sweep.axes.iter().all(|axis| axis.number.coordinate.is_none()) {
            let paths = plane.coordinates.map(|index| Some(format!("start.{index}")));
            plot.handles.push(Handle { label: "start".into(), at: plane.project(&landscape.problem.start), paths });
            caption = "Contours of the loss. Every pixel's run begins at the start, which can be dragged.";
        }
        Some(Figure::new("landscape", "Landscape", caption, Body::Plot(plot)).aside())
    }

    pub fn add_figures(&self, report: &mut Report, plane: &Plane, samples: &Samples) {
        let colouring = self.colouring();
        let heatmap = self.heatmap(&mut report.arrays, colouring);
        let legend = legend(&heatmap, &report.arrays);

        let axes = self.sweep.axes.each_ref().map(|axis| axis.framed());
        let aspect = if self.sweeps_starts() { equal_aspect(&axes) } else { 4.0 / 3.0 };
        let mut plot = Plot {
            axes,
            aspect,
            layers: vec![Layer::Heatmap(heatmap)],
            opens: Some(self.opens(&report.spec)),
            ..Plot::default()
        };
        if self.sweeps_starts() {
            plot.layers.extend(minima::marks(self.minima, &|minimum| plane.project(&minimum.x)));
        }

        let meaning = colouring.meaning();
        let caption = format!(
            "{} × {} runs of {}, {} steps each. A run's colour is {meaning}. Click one to open it.",
            self.columns,
            self.cells.len() / self.columns,
            self.sweep.optimizer.method.title,
            self.sweep.landscape.problem.steps
        );
        let map = Figure::new("map", "One run per pixel", caption, Body::Plot(plot)).with_toolbar(&["colour"]);
        report.figures.push(map);
        report.figures.extend(self.landscape(&mut report.arrays, plane, samples));
        report.figures.push(legend);
    }
}

/// The legend, with the share of runs in each class.
fn legend(heatmap: &Heatmap, arrays: &Arrays) -> Figure {
    let classes = arrays.get(&heatmap.classes);
    let mut counts = vec![0_usize; heatmap.keys.len()];
    for &class in classes {
        counts[class as usize] += 1;
    }
    let row = |label: &str, paint, count: usize| {
        let percent = format_significant(100.0 * count as f64 / classes.len() as f64, 3);
        Row { paint, cells: vec![label.into(), format!("{percent}%")], ..Row::default() }
    };
    let key_row = |(key, count): &(&Key, usize)| row(&key.label, Some(key.paint), *count);

    let present = heatmap.keys.iter().zip(counts).filter(|(_, count)| *count > 0);
    let (basins, others): (Vec<_>, Vec<_>) = present.partition(|(key, _)| matches!(key.paint, Paint::Hue(_)));
    let (listed, unlisted) = basins.split_at(basins.len().min(MAX_BASINS_IN_LEGEND));
    let mut rows: Vec<Row> = listed.iter().map(key_row).collect();
    if !unlisted.is_empty() {
        let count = unlisted.iter().map(|(_, count)| count).sum();
        rows.push(row(&format!("reaches one of {} more minima", unlisted.len()), None, count));
    }
    rows.extend(others.iter().map(key_row));

    let columns = vec!["The run".into(), "Share".into()];
    Figure::new("summary", "Outcomes", "", Body::Table(Table { columns, rows })).aside()
}

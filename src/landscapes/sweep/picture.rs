//! From the cells of a sweep to its result and figures.

use super::{Cells, Sweep};
use serde_json::{Value, json};
use talweg_core::optim::{Reason, output};
use talweg_core::report::{
    Arrays, Body, Figure, Handle, Heatmap, Key, Layer, Opens, Paint, Plot, Report, Row, Table, Tone, equal_aspect,
    named_reference, reference,
};
use talweg_core::scalar::distance;
use talweg_core::text::{format_significant, format_vector};
use talweg_lab::landscape::PROBLEM_KEYS;
use talweg_lab::landscape::field::{Plane, Samples};
use talweg_lab::landscape::minima::{self, Minimum};

/// A run that ends further than this share of the view from every minimum has reached none.
const CAPTURE_SHARE: f64 = 0.05;
const MOST_LEGEND_ROWS: usize = 10;

pub(super) struct Picture<'a> {
    sweep: &'a Sweep,
    stride: usize,
    columns: usize,
    /// The outputs of the cells that have run, row by row.
    cells: Vec<&'a [f64]>,
    minima: &'a [Minimum],
}

fn reason(cell: &[f64]) -> Reason {
    Reason::from_code(cell[output::STOP])
}

fn loss(cell: &[f64]) -> f64 {
    if reason(cell).is_failure() { f64::NAN } else { cell[output::LOSS] }
}

fn steps_to_converge(cell: &[f64]) -> f64 {
    if !reason(cell).is_failure() && cell[output::SETTLED] <= cell[output::STEP] {
        cell[output::SETTLED]
    } else {
        f64::NAN
    }
}

impl<'a> Picture<'a> {
    pub fn new(sweep: &'a Sweep, cells: &'a Cells, minima: &'a [Minimum]) -> Self {
        let stride = cells.stride;
        let width = sweep.ensemble().width();
        let columns = sweep.axes[0].values.len();
        let rows = cells.outputs.chunks(columns * width).step_by(stride);
        let cells = rows.flat_map(|row| row.chunks(width).step_by(stride)).collect();
        Self { sweep, stride, columns: columns.div_ceil(stride), cells, minima }
    }

    fn map(&self, value: impl Fn(&[f64]) -> f64) -> Vec<f64> {
        self.cells.iter().map(|cell| value(cell)).collect()
    }

    fn sweeps_starts(&self) -> bool {
        self.sweep.axes.iter().all(|axis| axis.number.coordinate.is_some())
    }

    /// The index of the minimum that each run reached, or NaN.
    fn basins(&self) -> Vec<f64> {
        let view = self.sweep.terrain.bounds.iter().map(|[low, high]| high - low).fold(0.0, f64::max);
        // Each minimum's own radius, so that a zoomed view keeps its basins and no two overlap.
        let radius = |minimum: &Minimum| {
            let gaps = self.minima.iter().map(|other| distance(&minimum.x, &other.x)).filter(|&gap| gap > 0.0);
            let half_gap = gaps.fold(f64::INFINITY, f64::min) / 2.0;
            (CAPTURE_SHARE * view).max(if half_gap.is_finite() { 0.2 * half_gap } else { 0.0 }).min(half_gap)
        };
        let radii: Vec<f64> = self.minima.iter().map(radius).collect();
        let last = std::cell::Cell::new(0);
        self.map(|cell| {
            let captures = |&index: &usize| {
                index < radii.len() && distance(&self.minima[index].x, &cell[output::END..]) < radii[index]
            };
            // Neighbouring pixels mostly agree, so the last answer is tried first.
            let found =
                std::iter::once(last.get()).chain(0..radii.len()).find(captures).filter(|_| !reason(cell).is_failure());
            found.inspect(|&index| last.set(index)).map_or(f64::NAN, |index| index as f64)
        })
    }

    fn result(&self, arrays: &mut Arrays) -> Value {
        let count = |wanted: Reason| self.cells.iter().filter(|cell| reason(cell) == wanted).count();
        let mut centres = |axis: usize| {
            let values = self.sweep.axes[axis].values.iter().step_by(self.stride).copied().collect();
            reference(&arrays.add(["x", "y"][axis], &[], values))
        };
        let mut result = json!({
            "x": centres(0),
            "y": centres(1),
            "complete": self.stride == 1,
            "diverged": count(Reason::Diverged),
            "undefined": count(Reason::Undefined),
            "null_means": "The run diverged or left the formula's domain; in steps and basin, also that it reached no minimum.",
        });
        if self.sweep.needs(&["basin"]) {
            result["minima"] = json!(self.minima);
        }
        let row = [self.columns];
        let n = self.sweep.terrain.dimension();
        for name in self.sweep.outputs.iter().map(String::as_str).filter(|&name| name != "loss").chain(["loss"]) {
            let ends = || self.cells.iter().flat_map(|cell| &cell[output::END..]).copied().collect();
            result[name] = match name {
                "end" => reference(&arrays.add(name, &[self.columns, n], ends())),
                "steps" => reference(&arrays.add(name, &row, self.map(steps_to_converge))),
                "stop" => named_reference(&arrays.add(name, &row, self.map(|cell| cell[output::STOP])), &Reason::NAMES),
                "basin" => reference(&arrays.add(name, &row, self.basins())),
                _ => reference(&arrays.add(name, &row, self.map(loss))),
            };
        }
        result
    }

    /// The heat map, and what its colours mean.
    fn heatmap(&self, arrays: &mut Arrays) -> (Heatmap, &'static str) {
        let key = |label: &str, paint| Key { label: label.into(), paint };
        let colour = match self.sweep.colour.as_str() {
            "auto" if self.sweeps_starts() && self.minima.len() > 1 => "basin",
            "auto" if self.sweeps_starts() && self.cells.iter().any(|cell| steps_to_converge(cell) > 0.0) => "steps",
            colour => colour,
        };
        let mut values = self.map(if matches!(colour, "basin" | "steps") { steps_to_converge } else { loss });
        let (mut keys, mut classes, label, meaning) = match colour {
            "basin" => {
                let name = |minimum: &Minimum| {
                    format!("reaches {}, loss {}", format_vector(&minimum.x, 3), minima::shown_loss(minimum.loss, 3))
                };
                let keys = self
                    .minima
                    .iter()
                    .enumerate()
                    .map(|(index, minimum)| key(&name(minimum), Paint::Hue(index)))
                    .collect();
                (keys, self.basins(), "steps to converge", "the minimum that it reaches, paler if it takes longer")
            }
            "steps" => (
                vec![key("converges", Paint::Ramp)],
                values.iter().map(|steps| steps * 0.0).collect(),
                "steps to converge",
                "the steps until its gradient stays small",
            ),
            _ => (vec![key("finishes", Paint::Ramp)], vec![0.0; values.len()], "final loss", "its final loss"),
        };
        let first_extra = keys.len() as f64;
        let elsewhere = if colour == "basin" { "ends near none of the minima found" } else { "has not converged" };
        keys.extend([
            key(elsewhere, Paint::Neutral),
            key("diverges", Paint::Failed),
            key("leaves the formula's domain", Paint::Hatched),
        ]);
        for ((class, value), cell) in classes.iter_mut().zip(&mut values).zip(&self.cells) {
            if reason(cell).is_failure() || class.is_nan() {
                (*class, *value) =
                    (first_extra + if reason(cell).is_failure() { cell[output::STOP] } else { 0.0 }, f64::NAN);
            }
        }
        let tone = Tone::fit(&values, if label == "final loss" { 0.55 } else { 0.4 });
        let values = arrays.add("shade", &[self.columns], values);
        let classes = arrays.add("class", &[self.columns], classes);
        (Heatmap { values, classes, centres: ["x".into(), "y".into()], label: label.into(), tone, keys }, meaning)
    }

    /// The `landscape` spec of one pixel's run.
    fn opens(&self, spec: &Value) -> Opens {
        let mut opened = json!({"lab": "landscape", "runs": [spec["run"]], "bounds": self.sweep.terrain.bounds});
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
        let terrain = Some(&self.sweep.terrain).filter(|terrain| terrain.dimension() > 1)?;
        let axes = plane.coordinates.map(|index| talweg_core::report::Axis { path: None, ..terrain.axis(index) });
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
            plot.handles.push(Handle { label: "start".into(), at: plane.project(&terrain.problem.start), paths });
            caption = "Contours of the loss. Every pixel's run begins at the start, which can be dragged.";
        }
        Some(Figure::new("landscape", "Landscape", caption, Body::Plot(plot)).aside())
    }

    pub fn report(&self, mut report: Report) -> Report {
        report.result = self.result(&mut report.arrays);
        report
    }

    pub fn with_figures(&self, mut report: Report, plane: &Plane, samples: &Samples) -> Report {
        let (heatmap, meaning) = self.heatmap(&mut report.arrays);
        let shares = shares(&heatmap, &report.arrays);
        let axes = self.sweep.axes.each_ref().map(|axis| axis.framed());
        let aspect = if self.sweeps_starts() { equal_aspect(&axes) } else { 4.0 / 3.0 };
        let mut plot = Plot {
            axes,
            aspect,
            layers: vec![Layer::Heatmap(heatmap)],
            handles: vec![],
            opens: Some(self.opens(&report.spec)),
            ..Plot::default()
        };
        if self.sweeps_starts() {
            plot.layers.extend(minima::marks(self.minima, &|minimum| plane.project(&minimum.x)));
        }
        let caption = format!(
            "{} × {} runs of {}, {} steps each. A run's colour is {meaning}. Click one to open it.",
            self.columns,
            self.cells.len() / self.columns,
            self.sweep.optimizer.method.title,
            self.sweep.terrain.problem.steps
        );
        let map = Figure::new("map", "One run per pixel", caption, Body::Plot(plot)).with_toolbar(&["colour"]);
        report.figures = [Some(map), self.landscape(&mut report.arrays, plane, samples), Some(shares)]
            .into_iter()
            .flatten()
            .collect();
        report
    }
}

/// The legend, with the share of runs in each class.
fn shares(heatmap: &Heatmap, arrays: &Arrays) -> Figure {
    let classes = arrays.get(&heatmap.classes);
    let mut counts = vec![0_usize; heatmap.keys.len()];
    classes.iter().for_each(|&class| counts[class as usize] += 1);
    let row = |label: &str, paint, count: usize| Row {
        paint,
        cells: vec![label.into(), format!("{}%", format_significant(100.0 * count as f64 / classes.len() as f64, 3))],
        ..Row::default()
    };
    let present = heatmap.keys.iter().zip(counts).filter(|(_, count)| *count > 0);
    let (basins, others): (Vec<_>, Vec<_>) = present.partition(|(key, _)| matches!(key.paint, Paint::Hue(_)));
    let (listed, rest) = basins.split_at(basins.len().min(MOST_LEGEND_ROWS));
    let keyed = |(key, count): &(&Key, usize)| row(&key.label, Some(key.paint), *count);
    let rest = (!rest.is_empty()).then(|| {
        row(&format!("reaches one of {} more minima", rest.len()), None, rest.iter().map(|entry| entry.1).sum())
    });
    let rows = listed.iter().map(keyed).chain(rest).chain(others.iter().map(keyed)).collect();
    Figure::new("summary", "Outcomes", "", Body::Table(Table { columns: vec!["The run".into(), "Share".into()], rows }))
        .aside()
}

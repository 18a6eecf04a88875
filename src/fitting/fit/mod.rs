//! The `fit` lab: a typed model on a table, by least squares, with any optimizer racing beside it.

mod data;
mod estimate;
mod figures;
mod listing;
mod method;
mod race;
mod report;
pub mod result;
mod samples;
mod svrg;

pub(crate) use listing::listing;

use data::Data;
use method::least_squares::Method;
use method::objective::{Loss, Objective};
use race::Race;
use serde::Serialize;
use serde_json::{Value, json};
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::formula::{Declared, Formula};
use talweg_core::optim::constrained::Constraints;
use talweg_core::report::Report;
use talweg_core::spec::{Choice, Kind, Param, Prominence, Range, Reader, Shortcut};
use talweg_lab::choice::{self, Variant};
use talweg_lab::landscape::constraints;
use talweg_lab::{Experiment, Lab, Runner, paper};

pub const LAB: Lab = Lab {
    id: "fit",
    title: "Fit a curve",
    summary: "Fit your own model to a table, with standard errors, and race optimizers on its minibatches.",
    long: false,
    read: |reader, seed| Ok(Box::new(Fit::read(reader, seed)?)),
};

const METHODS: &[Variant<Method>] = &[
    (Method::LevenbergMarquardt, "levenberg-marquardt", "Levenberg-Marquardt"),
    (Method::GaussNewton, "gauss-newton", "Gauss-Newton"),
];
const LOSSES: &[Variant<Loss>] = &[
    (Loss::Squares, "squares", "Least squares"),
    (Loss::Huber, "huber", "Huber"),
    (Loss::SoftL1, "soft-l1", "Soft ℓ₁"),
    (Loss::Cauchy, "cauchy", "Cauchy"),
];

/// What the estimate depends on.
#[derive(Serialize)]
struct Problem {
    data: Data,
    /// For each parameter.
    start: Vec<Option<f64>>,
    constraints: Option<Arc<Constraints>>,
    method: Method,
    loss: Loss,
    /// 0 to estimate it.
    scale: f64,
    has_absolute_weights: bool,
    seed: u64,
}

impl Problem {
    fn objective(&self, scale: f64) -> Objective<'_> {
        Objective { model: &self.data.model, rows: &self.data.rows, loss: self.loss, scale }
    }

    fn method_title(&self) -> &'static str {
        METHODS[self.method as usize].2
    }
}

struct Fit {
    problem: Problem,
    race: Race,
    /// The parameters that the landscape varies.
    plane: [usize; 2],
    /// `None` to fit it to the paths.
    view: Option<[[f64; 2]; 2]>,
    pictures: bool,
}

/// Only the parameters that the spec names are keys of `start`.
fn read_start(reader: &mut Reader, names: &[String]) -> Result<Vec<Option<f64>>> {
    let param =
        Param::new("start", "Start", "First values of the parameters. For those that have none, many are tried.");
    let default =
        reader.preset.get("start").filter(|_| reader.peek("model").is_none() && reader.peek("data").is_none());
    let start = reader.group(param.main(), default.cloned().unwrap_or(json!({})), &mut |reader| {
        let read = |name: &String| {
            let Some(given) = reader.peek(name) else { return Ok(None) };
            // The slider keeps its decade while it is dragged.
            let reach =
                libm::exp10(libm::log10(given.as_f64().unwrap_or(1.0).abs().clamp(1e-30, 1e300) * 0.999).ceil());
            let range = Range::closed(-1e100, 1e100).slider(-reach, reach);
            reader
                .number(Param::new(name, &format!("start {name}"), "Its first value.").main().number(1.0, range))
                .map(Some)
        };
        let start = names.iter().map(read).collect::<Result<Vec<_>>>()?;
        match reader.unread_key() {
            Some(key) => {
                Err(reader.error(key, format!("The model has no such parameter. It has {}.", names.join(", "))))
            }
            None => Ok(start),
        }
    })?;
    if start.iter().any(Option::is_some) {
        reader.shortcuts.push(Shortcut::new("Find a start for me", json!({"start": {}, "view": []})));
    }
    Ok(start)
}

/// Constraints on a parameter that a new model lacks would keep that model from being entered.
fn forget_outdated_constraints(reader: &mut Reader, model: &Formula) {
    let lines = reader.peek("constraints").filter(|_| reader.is_leftover("constraints")).and_then(Value::as_array);
    let lines = Vec::from_iter(lines.into_iter().flatten().filter_map(Value::as_str));
    if lines.iter().any(|line| Declared::default().parse_relations(line, model, false).is_err()) {
        let warning =
            format!("These constraints are removed, because the model lacks a name in them: {}.", lines.join("; "));
        reader.warnings.push(warning);
        reader.forget_leftovers(&["constraints"]);
    }
}

fn read_plane(reader: &mut Reader, names: &[String]) -> Result<[usize; 2]> {
    let prominence = if names.len() > 2 { Prominence::Figure } else { Prominence::Hidden };
    let mut read = |key, label, offered: Vec<&String>| {
        let param = Param::new(key, label, "A parameter that the landscape varies.").with_prominence(prominence);
        let name = reader.choice(param, offered.iter().map(|name| Choice::new(name, name)).collect(), offered[0])?;
        Ok(names.iter().position(|known| *known == name).unwrap_or(0))
    };
    let across: Result<usize> = read("across", "Across", names.iter().collect());
    let across = across?;
    let others = names.iter().filter(|name| names.len() == 1 || **name != names[across]);
    Ok([across, read("up", "Up", others.collect())?])
}

fn read_view(reader: &mut Reader) -> Result<Option<[[f64; 2]; 2]>> {
    let param = Param::new(
        "view",
        "View",
        "The intervals that the landscape shows. Without them, it holds the start and the fit.",
    )
    .hidden();
    if reader.peek("view").is_none_or(|view| *view == json!([])) {
        return reader.value(param, Kind::Bounds, json!([]), &|_| Ok((None, json!([]))));
    }
    let view = reader.bounds(param, &[[-1.0, 1.0]; 2])?;
    Ok(Some([view[0], view[1]]))
}

impl Fit {
    fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        let is_own = reader.peek("data").and_then(|data| data.as_str()).is_none_or(|data| data.contains(['\n', '\r']));
        let is_own = is_own && reader.peek("data").is_some();
        if is_own {
            reader.forget_leftovers(&["preset"]);
        }
        paper::read_preset(reader, samples::presets(), if is_own { "custom" } else { "enzyme" })?;
        let data = Data::read(reader)?;
        let has_absolute_weights = reader.flag(
            Param::new(
                "absolute_weights",
                "Weights are 1/variance",
                "The errors then come from the weights, not from the residuals.",
            ),
            false,
        )?;
        let start = read_start(reader, &data.parameters)?;

        forget_outdated_constraints(reader, &data.model);
        let relations = constraints::read_relations(reader, &[], &Declared::default(), &data.model, false)?;
        let constraints = constraints::bind(reader, relations, start.len());
        let loss = choice::read(
            reader,
            Param::new("loss", "Loss", "The robust ones give outliers less weight.").main(),
            LOSSES,
        )?;
        let param = Param::new(
            "scale",
            "Outliers from (0: estimated)",
            "The residual at which a robust loss turns. With 0 it is estimated.",
        );
        let scale = reader.number(param.number(0.0, Range::closed(0.0, 1e100).slider(0.0, 10.0)))?;
        let method = choice::read(reader, Param::new("method", "Method", "What finds the fit."), METHODS)?;

        let race = Race::read(reader, &data, constraints.as_ref())?;
        let plane = read_plane(reader, &data.parameters)?;
        let view = read_view(reader)?;
        let param = Param::new("pictures", "Pictures", "Without them, the report has only the result.");
        let pictures = reader.flag(param.hidden(), true)?;
        reader.resets_later_keys("preset", &[]);
        reader.resets("data", &["start", "weights", "constraints", "view", "tune"]);
        for key in ["model", "across", "up"] {
            reader.resets(key, &["view"]);
        }
        for key in ["model", "weights", "start", "constraints", "loss", "scale", "runs", "batch", "epochs"] {
            reader.resets(key, &["tune"]);
        }
        let problem = Problem { data, start, constraints, method, loss, scale, has_absolute_weights, seed };
        Ok(Self { problem, race, plane, view, pictures })
    }
}

impl Experiment for Fit {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(report::build(runner, self))
    }
}

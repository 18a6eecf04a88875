//! What a lab returns: plain data, which nothing here draws.

mod axis;
mod check;
mod claim;
mod entry;
mod figure;
mod layer;
mod numbers;
mod result;
mod shapes;
mod tone;

pub use axis::{Axis, equal_aspect};
pub use claim::{Better, Claim, Effect, Evidence, Scope, Unit, Verdict};
pub use entry::Entry;
pub use figure::*;
pub use layer::*;
#[doc(hidden)]
pub use numbers::Numbers;
pub use result::{ArrayRef, Measured};
pub use shapes::{Form, Shapes, Tint};
pub use tone::Tone;

use crate::spec::number_value;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// Numbers in row-major order.
#[derive(Clone, Debug, Default)]
pub struct Array {
    pub shape: Vec<usize>,
    pub data: Vec<f64>,
}

/// The bulk of a report. Figures and results refer to these by name, so that they can travel as flat buffers.
#[derive(Clone, Debug, Default)]
pub struct Arrays(pub BTreeMap<String, Array>);

impl Arrays {
    /// Stores `data` and returns its name. The first dimension is implied; `inner` lists the others.
    pub fn add(&mut self, name: impl Into<String>, inner: &[usize], data: Vec<f64>) -> String {
        let name = name.into();
        let rows = data.len() / inner.iter().product::<usize>().max(1);
        let shape = [&[rows], inner].concat();
        self.0.insert(name.clone(), Array { shape, data });
        name
    }

    /// An unknown name gives an empty array. A session refuses a report whose figures or result use such a name.
    pub fn get(&self, name: &str) -> &[f64] {
        self.0.get(name).map_or(&[], |array| &array.data)
    }

    /// The columns and rows of a two-dimensional array.
    pub fn size(&self, name: &str) -> [usize; 2] {
        match self.0.get(name).map(|array| (&array.shape[..], array.data.len())) {
            Some((&[rows, columns], length)) if rows * columns == length => [columns, rows],
            _ => [0, 0],
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Backend {
    #[default]
    Cpu,
    Gpu,
}

/// Where one part of the work ran, and why there.
#[derive(Clone, Debug, Serialize)]
pub struct Usage {
    pub task: &'static str,
    pub backend: Backend,
    /// The adapter's name, or the reason for the CPU.
    pub detail: String,
    /// Whether the reader expected otherwise, and must be warned.
    #[serde(skip)]
    pub surprising: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The spec with every default filled in.
    pub spec: Value,
    /// `Gpu` if any part of the work ran there; `compute` has the details.
    pub backend: Backend,
    pub compute: Vec<Usage>,
    /// Holds references to `arrays`, which [`Report::to_json`] writes out.
    pub result: Value,
    pub figures: Vec<Figure>,
    /// The last step of the timeline that the figures share, if they move.
    pub timeline: Option<usize>,
    /// The step from which the page plays when a change of the spec has only extended the timeline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resume: Option<usize>,
    pub claims: Vec<Claim>,
    /// One for each of `claims`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Evidence>,
    /// For a paper's method: what is a reconstruction, and how the scale differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fidelity: Option<&'static str>,
    pub warnings: Vec<String>,
    /// By key of the result: what a `null` there means, where no warning or stop reason says so.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub nulls: Value,
    #[serde(skip)]
    pub arrays: Arrays,
    /// What the run has made besides figures, such as a pruned model: names and contents.
    #[serde(skip)]
    pub files: Vec<(&'static str, Vec<u8>)>,
    /// A table whose cells open experiments, as the page takes it.
    #[doc(hidden)]
    #[serde(skip)]
    pub linked_table: Value,
}

/// Row-major `data` as nested lists.
fn nested(data: &[f64], shape: &[usize], entry: &dyn Fn(f64) -> Value) -> Value {
    match shape {
        [rows, inner @ ..] if !inner.is_empty() => {
            let row_length = (data.len() / rows.max(&1)).max(1);
            data.chunks(row_length).map(|row| nested(row, inner, entry)).collect()
        }
        _ => data.iter().map(|&number| entry(number)).collect(),
    }
}

impl Report {
    fn inline_arrays(&self, value: &Value) -> Value {
        if let Some(array) = value["$array"].as_str().and_then(|name| self.arrays.0.get(name)) {
            let entry = |number: f64| {
                value.get("names").map_or_else(|| number_value(number), |names| names[number as usize].clone())
            };
            return nested(&array.data, &array.shape, &entry);
        }
        match value {
            Value::Array(items) => items.iter().map(|item| self.inline_arrays(item)).collect(),
            Value::Object(object) => object.iter().map(|(key, item)| (key.clone(), self.inline_arrays(item))).collect(),
            _ => value.clone(),
        }
    }

    /// The report with the arrays of its result nested in place. Numbers that are not finite are `null`.
    pub fn to_json(&self) -> Value {
        let mut json = json!(self);
        json["result"] = self.inline_arrays(&self.result);
        json
    }

    /// All arrays by name, including those that only the figures use.
    pub fn arrays_to_json(&self) -> Value {
        self.arrays.0.keys().map(|name| (name.clone(), self.inline_arrays(&json!(ArrayRef::new(name))))).collect()
    }

    pub fn figure(&self, id: &str) -> Option<&Figure> {
        self.figures.iter().find(|figure| figure.id == id)
    }
}

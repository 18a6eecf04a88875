//! A report as JavaScript gets it: the `PackedReport` of host.rs.

use crate::json;
use js_sys::{Array, Float64Array, Uint8Array};
use serde_json::json;
use talweg_core::error::{Error, Result};
use talweg_core::report::Report;
use wasm_bindgen::JsValue;

/// The bodies of the figures and their frames, by id. Only wasm reads them, and postcard's reader is far smaller than JSON's.
fn bodies(report: &Report) -> Result<Uint8Array> {
    let mut bodies = Vec::new();
    for figure in &report.figures {
        bodies.push((figure.id.clone(), &figure.body));
        bodies.extend(figure.frames.iter().map(|frame| (format!("{}@{}", figure.id, frame.from), &frame.body)));
    }
    let bytes = postcard::to_allocvec(&bodies).map_err(|_| Error::Internal("The figures cannot be packed.".into()))?;
    Ok(Uint8Array::from(&bytes[..]))
}

pub fn pack(report: &Report) -> Result<JsValue> {
    let arrays = Array::new();
    for (name, array) in &report.arrays.0 {
        let shape: Array = array.shape.iter().map(|&size| JsValue::from(size)).collect();
        arrays.push(&Array::of3(&name.into(), &shape, &Float64Array::from(&array.data[..])));
    }
    let files = Array::new();
    for (name, bytes) in &report.files {
        files.push(&Array::of2(&(*name).into(), &Uint8Array::from(&bytes[..])));
    }
    let text = json::to_text(&json!(report));
    Ok(Array::of4(&text.into(), &arrays, &bodies(report)?.into(), &files).into())
}

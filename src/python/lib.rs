//! `talweg._native`, which `_native.pyi` describes. Specs and results cross as JSON, and arrays as bytes.

mod convert;
mod error;
mod job;
mod planner;
mod report;
mod split;
mod stepper;

use convert::parse;
use error::Result;
use pyo3::prelude::*;
use serde_json::json;
use std::cell::RefCell;
use std::ffi::OsString;
use std::path::PathBuf;
use talweg::command::files;
use talweg::labs::prepare;
use talweg_core::spec::link;

#[pyfunction]
fn run(py: Python<'_>, spec: &str, threads: Option<u16>, listener: &Bound<'_, PyAny>) -> PyResult<report::Packed> {
    let spec = parse(spec)?;
    job::run(py, threads, Some(listener), move |host| report::pack(host.run(&talweg::Session::default(), &spec)?))
}

/// The spec with every default filled in.
#[pyfunction]
fn resolve(py: Python<'_>, spec: &str) -> Result<String> {
    py.detach(|| Ok(prepare(&parse(spec)?)?.spec.to_string()))
}

#[pyfunction]
fn patch(py: Python<'_>, spec: &str, patch: &str) -> Result<String> {
    py.detach(|| Ok(prepare(&parse(spec)?)?.patched(&parse(patch)?)?.spec.to_string()))
}

#[pyfunction]
fn encode_link(spec: &str) -> Result<String> {
    Ok(link::encode(&prepare(&parse(spec)?)?.spec))
}

#[pyfunction]
fn decode_link(link: &str) -> Result<String> {
    Ok(link::decode(link)?.to_string())
}

#[pyfunction]
fn read_spec(path: PathBuf) -> Result<String> {
    Ok(talweg::command::run::read_spec(&path)?.to_string())
}

/// The text, and a warning if a workbook's sheet was guessed.
#[pyfunction]
fn read_table(path: PathBuf) -> Result<(String, Option<String>)> {
    let warning = RefCell::new(None);
    let text = files::read_table(&path, None, &|text| *warning.borrow_mut() = Some(text))?;
    Ok((text, warning.into_inner()))
}

#[pyfunction]
fn evaluate(formula: &str, at: Vec<f64>, constants: Vec<(String, f64)>) -> Result<String> {
    Ok(json!(talweg::Formula::evaluate_text(formula, &at, &constants)?).to_string())
}

#[pyfunction]
fn labs() -> Result<String> {
    Ok(talweg::labs::catalogue()?.to_string())
}

#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| talweg::command::main(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::planner::Planner;
    #[pymodule_export]
    use super::report::Figures;
    #[pymodule_export]
    use super::split::{Split, compute_piece};
    #[pymodule_export]
    use super::stepper::{Stepper, rates};
    #[pymodule_export]
    use super::{command, decode_link, encode_link, evaluate, labs, patch, read_spec, read_table, resolve, run};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

//! A comparison in pieces, as bytes that any executor can carry.

use crate::convert::{decode, encode, parse};
use crate::error::Result;
use crate::{job, report};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use std::sync::Arc;
use talweg::Host;
use talweg::labs::{CATALOGUE, Devices, prepare};
use talweg_lab::{Runner, Session};
use talweg_networks::compare::split::{self, Outcome, Piece};

fn with_runner<T>(
    spec: &str,
    host: &dyn Host,
    work: impl AsyncFnOnce(&split::Split, &Runner<'_>) -> talweg::Result<T>,
) -> Result<T> {
    let prepared = prepare(&parse(spec)?)?;
    let session = Session::new(CATALOGUE, Arc::new(Devices::default()));
    Ok(pollster::block_on(work(&split::Split::new(&prepared)?, &session.runner(&prepared, host)))?)
}

fn decode_all(outcomes: &[PyBackedBytes]) -> Result<Vec<Outcome>> {
    outcomes.iter().map(|outcome| decode(outcome)).collect()
}

/// The executor runs pieces side by side, so each takes one thread.
#[pyfunction]
pub fn compute_piece(py: Python<'_>, spec: String, piece: &[u8]) -> PyResult<Vec<u8>> {
    let piece: Piece = decode(piece)?;
    job::run(py, Some(1), None, move |host| {
        encode(&with_runner(&spec, host, async |split, runner| split.compute(runner, &piece).await)?)
    })
}

#[pyclass(frozen)]
pub struct Split {
    spec: String,
    /// One for each problem.
    #[pyo3(get)]
    specs: Vec<String>,
    /// The first pieces of every problem.
    #[pyo3(get)]
    tuning_pieces: Vec<Vec<u8>>,
    #[pyo3(get)]
    seeds: usize,
}

#[pymethods]
impl Split {
    #[new]
    fn new(spec: String) -> Result<Self> {
        let split = split::Split::new(&prepare(&parse(&spec)?)?)?;
        Ok(Self {
            spec,
            specs: split.specs().iter().map(ToString::to_string).collect(),
            tuning_pieces: split.tuning_pieces().iter().map(encode).collect::<Result<_>>()?,
            seeds: split.seeds(),
        })
    }

    fn seed_pieces(&self, tunings: Vec<PyBackedBytes>) -> Result<Vec<Vec<u8>>> {
        split::seed_pieces(&decode_all(&tunings)?, self.seeds).iter().map(encode).collect()
    }

    fn report(&self, py: Python<'_>, outcomes: Vec<Vec<PyBackedBytes>>) -> PyResult<report::Packed> {
        let outcomes: Vec<Vec<Outcome>> =
            outcomes.iter().map(|outcomes| decode_all(outcomes)).collect::<Result<_>>()?;
        let spec = self.spec.clone();
        job::run(py, None, None, move |host| {
            report::pack(with_runner(&spec, host, async |split, runner| split.report(runner, &outcomes).await)?)
        })
    }
}

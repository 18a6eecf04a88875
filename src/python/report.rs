//! A report as plain values, so that Python can pickle it, and its figures as files.

use crate::convert::{decode, encode, parse, to_bytes, to_numbers};
use crate::error::Result;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::PathBuf;
use talweg::command::pictures::{PictureOptions, Subject};
use talweg::command::run::{prepare_folder, write_report};
use talweg::{Error, Report};
use talweg_core::report::{Array, Arrays, Body};

/// The report's JSON, its arrays with their shapes, its files, and its figures' ids, titles and bodies.
pub type Packed = (String, BTreeMap<String, (Vec<usize>, Vec<u8>)>, BTreeMap<&'static str, Vec<u8>>, Vec<u8>);

pub fn pack(report: Report) -> Result<Packed> {
    let json = json!(report).to_string();
    let bodies =
        encode(&Vec::from_iter(report.figures.iter().map(|figure| (&figure.id, &figure.title, &figure.body))))?;
    let arrays = report.arrays.0.into_iter().map(|(name, array)| (name, (array.shape, to_bytes(&array.data))));
    Ok((json, arrays.collect(), report.files.into_iter().collect(), bodies))
}

#[pyclass(frozen)]
pub struct Figures {
    spec: Value,
    bodies: Vec<(String, String, Body)>,
    arrays: Arrays,
}

impl Figures {
    fn subjects(&self) -> impl Iterator<Item = Subject<'_>> {
        self.bodies.iter().map(|(id, title, body)| Subject { id, title, body, arrays: &self.arrays, spec: &self.spec })
    }

    fn subject(&self, id: &str) -> Result<Subject<'_>> {
        Ok(self.subjects().find(|subject| subject.id == id).ok_or_else(|| {
            let ids = Vec::from_iter(self.subjects().map(|subject| subject.id)).join(", ");
            Error::input(format!("There is no figure “{id}”. This report has {ids}.")).at("figure")
        })?)
    }
}

#[pymethods]
impl Figures {
    #[new]
    fn new(spec: &str, bodies: &[u8], arrays: BTreeMap<String, (Vec<usize>, PyBackedBytes)>) -> Result<Self> {
        let arrays = arrays.into_iter().map(|(name, (shape, bytes))| (name, Array { shape, data: to_numbers(&bytes) }));
        let figures = Self { spec: parse(spec)?, bodies: decode(bodies)?, arrays: Arrays(arrays.collect()) };
        // Python may have changed the arrays.
        figures.bodies.iter().try_for_each(|(.., body)| figures.arrays.check_body(body))?;
        Ok(figures)
    }

    fn svg(&self, id: &str, size: Option<[f64; 2]>, font_size: Option<f64>) -> Result<String> {
        let svg = PictureOptions::new(size, font_size)?.svg(&self.subject(id)?);
        Ok(svg.ok_or_else(|| Error::input(format!("“{id}” is a table, which has no picture.")).at("figure"))?)
    }

    fn png(&self, py: Python<'_>, id: &str, size: Option<[f64; 2]>, font_size: Option<f64>) -> Result<Vec<u8>> {
        py.detach(|| Ok(PictureOptions::new(size, font_size)?.png(&self.svg(id, size, font_size)?)?))
    }

    fn csv(&self, id: &str) -> Result<String> {
        Ok(talweg_view::export::csv(self.subject(id)?.body, &self.arrays))
    }

    fn save(
        &self,
        folder: PathBuf,
        files: Vec<(String, Vec<u8>)>,
        inputs: Vec<PathBuf>,
        size: Option<[f64; 2]>,
        font_size: Option<f64>,
    ) -> Result<()> {
        let options = PictureOptions::new(size, font_size)?;
        prepare_folder(&self.spec, &folder)?;
        let mut figures = Vec::new();
        for subject in self.subjects() {
            figures.extend(options.files_of(&subject)?);
        }
        Ok(write_report(&folder, &self.spec, &figures, &files, &Vec::from_iter(inputs.iter().map(PathBuf::as_path)))?)
    }
}

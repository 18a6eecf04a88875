//! Reading a spec: the keys that every lab has, then the lab's own.

use crate::backend::Preference;
use crate::paper::Paper;
use crate::{Catalogue, Experiment, Lab};
use serde::Serialize;
use serde_json::Value;
use talweg_core::error::{Error, Result};
use talweg_core::spec::{Control, Kind, Param, Range, Reader, Sheet, Shortcut, set_path};

/// A spec that has been checked and completed, with the controls for it.
#[derive(Serialize)]
pub struct Prepared {
    pub lab: &'static Lab,
    pub spec: Value,
    pub controls: Vec<Control>,
    pub shortcuts: Vec<Shortcut>,
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub paper: Option<Paper>,
    #[serde(skip)]
    catalogue: Catalogue,
    #[serde(skip)]
    pub(crate) preference: Preference,
    #[serde(skip)]
    pub(crate) experiment: Box<dyn Experiment>,
}

fn read_version(reader: &mut Reader) -> Result<()> {
    if reader.peek("version").and_then(Value::as_f64).is_some_and(|version| version > 1.0) {
        return Err(reader.error("version", "This spec was made by a newer Talweg, which is needed to open it."));
    }
    let param = Param::new("version", "Version", "The version of the spec format.").hidden();
    reader.number(param.number(1.0, Range::whole(1, 1))).map(drop)
}

fn read_lab(reader: &mut Reader, catalogue: Catalogue) -> Result<&'static Lab> {
    let param = Param::new("lab", "Lab", "The experiment.").hidden();
    let first = catalogue.labs().next().map_or("", |lab| lab.id);
    let id = reader.choice(param, catalogue.choices(), first)?;
    catalogue.named(&id.into())
}

fn read_seed(reader: &mut Reader) -> Result<u64> {
    let param = Param::new("seed", "Seed", "All randomness comes from this.");
    let seed = reader.number(param.number(0.0, Range::SEED))?;
    reader.offer_as("seed", Kind::Seed);
    Ok(seed as u64)
}

/// The sheet's rows, and below them those of `added`.
fn with_rows_appended(sheet: &Sheet, added: &Value) -> Result<Value> {
    let misfit = || Error::input("The new rows do not have the table's columns.");
    let header = sheet.rows.first().ok_or_else(misfit)?;
    let mut rows: Vec<Value> = sheet.rows.iter().map(|cells| cells.as_slice().into()).collect();
    for row in added.as_array().ok_or_else(misfit)? {
        if !row.as_object().is_some_and(|cells| cells.keys().all(|name| header.contains(name))) {
            return Err(misfit());
        }
        rows.push(header.iter().map(|name| row[name].clone()).collect());
    }
    Ok(rows.into())
}

impl Prepared {
    pub fn new(catalogue: Catalogue, spec: &Value) -> Result<Self> {
        Self::read(catalogue, spec, None)
    }

    fn read(catalogue: Catalogue, spec: &Value, patched: Option<&[String]>) -> Result<Self> {
        let mut reader = Reader::new(spec, patched);
        reader.expect_object()?;
        read_version(&mut reader)?;
        let lab = read_lab(&mut reader, catalogue)?;
        let seed = read_seed(&mut reader)?;
        let preference = Preference::read(&mut reader)?;
        let experiment = (lab.read)(&mut reader, seed)?;
        reader.resets_later_keys("lab", &["seed", "backend"]);
        let reading = reader.finish()?;
        Ok(Self {
            lab,
            spec: reading.spec.into(),
            controls: reading.controls,
            shortcuts: reading.shortcuts,
            warnings: reading.warnings,
            paper: experiment.paper(),
            catalogue,
            preference,
            experiment,
        })
    }

    fn sheet(&self, path: &str) -> Option<&Sheet> {
        match &self.controls.iter().find(|control| control.path == path)?.kind {
            Kind::File { sheet, .. } => sheet.as_ref(),
            _ => None,
        }
    }

    /// The experiment after `patch`, an object from dotted paths to values, in which `null` removes. The path
    /// `data.-` appends rows to a table of experiments, each an object from columns' names to cells.
    ///
    /// What the patch outdates goes back to its default: a new optimizer drops the old one's parameters.
    pub fn patched(&self, patch: &Value) -> Result<Self> {
        let patch =
            patch.as_object().ok_or_else(|| Error::input("A patch is an object, such as {\"runs.0.lr\": 0.1}."))?;
        let translate = |(path, value): (&String, &Value)| {
            self.experiment.translate_gesture(path, value).unwrap_or_else(|| (path.clone(), value.clone()))
        };
        let patch: Vec<(String, Value)> = patch.iter().map(translate).collect();

        let mut spec = self.spec.clone();
        for (path, value) in &patch {
            let outdated = |control: &&Control| {
                format!("{path}.").starts_with(&format!("{}.", control.path)) && control.value != *value
            };
            for reset in
                Control::flatten(&self.controls).into_iter().filter(outdated).flat_map(|control| &control.resets)
            {
                // An earlier reset may have taken its parent away already.
                set_path(&mut spec, reset, Value::Null).ok();
            }
        }
        let mut paths = Vec::new();
        for (path, value) in patch {
            match path.strip_suffix(".-").and_then(|table| Some((table, self.sheet(table)?))) {
                Some((table, sheet)) => set_path(&mut spec, table, with_rows_appended(sheet, &value)?)?,
                None => set_path(&mut spec, &path, value)?,
            }
            paths.push(path);
        }
        Self::read(self.catalogue, &spec, Some(&paths))
    }
}

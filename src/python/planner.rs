//! Ask and tell.

use crate::convert::parse;
use crate::error::{Raised, Result};
use crate::job;
use pyo3::prelude::*;
use serde::Serialize;
use serde_json::json;

#[pyclass]
pub struct Planner {
    planner: talweg::Planner,
    /// Whether the model has all results, so that a prediction is quick.
    is_fitted: bool,
}

impl Planner {
    /// Works on a copy, so that Ctrl-C leaves the planner as it was.
    fn interruptibly<T: Serialize>(
        &mut self,
        py: Python<'_>,
        work: impl FnOnce(&mut talweg::Planner) -> talweg::Result<T> + Send + 'static,
    ) -> PyResult<String> {
        let mut copy = self.planner.clone();
        let (json, changed) = job::run(py, None, None, move |_| Ok((json!(work(&mut copy)?).to_string(), copy)))?;
        self.planner = changed;
        Ok(json)
    }

    fn point(&self, conditions: &str) -> Result<Vec<f64>> {
        Ok(self.planner.point(&parse(conditions)?).map_err(|error| error.at("x"))?)
    }
}

#[pymethods]
impl Planner {
    #[new]
    fn new(options: &str) -> Result<Self> {
        Ok(Self { planner: talweg::Planner::new(&parse(options)?)?, is_fitted: false })
    }

    fn ask(&mut self, py: Python<'_>, count: usize) -> PyResult<String> {
        self.interruptibly(py, move |planner| planner.ask(count))
    }

    fn tell(&mut self, x: &str, outcomes: Vec<f64>) -> Result<()> {
        self.is_fitted = false;
        Ok(self.planner.tell(&self.point(x)?, &outcomes).map_err(|error| error.at("outcomes"))?)
    }

    fn cancel(&mut self, x: &str) -> Result<()> {
        Ok(self.planner.cancel(&self.point(x)?)?)
    }

    fn fail(&mut self, x: &str) -> Result<()> {
        Ok(self.planner.fail(&self.point(x)?)?)
    }

    fn predict(&mut self, py: Python<'_>, x: &str) -> PyResult<String> {
        let x = self.point(x)?;
        if self.is_fitted {
            return Ok(json!(self.planner.predict(&x).map_err(Raised::from)?).to_string());
        }
        let json = self.interruptibly(py, move |planner| planner.predict(&x))?;
        self.is_fitted = true;
        Ok(json)
    }

    fn validate(&mut self, py: Python<'_>) -> PyResult<String> {
        self.interruptibly(py, talweg::Planner::validate)
    }

    fn importance(&mut self, py: Python<'_>) -> PyResult<String> {
        self.interruptibly(py, talweg::Planner::importance)
    }

    fn is_used_up(&self) -> bool {
        self.planner.is_used_up()
    }

    fn observations(&self) -> String {
        json!(self.planner.observations()).to_string()
    }

    fn best(&self) -> String {
        json!(self.planner.best()).to_string()
    }
}

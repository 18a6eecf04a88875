//! Optimizers and schedules for a program's own loop.

use crate::convert::{parse, to_bytes, to_numbers};
use crate::error::Result;
use pyo3::prelude::*;

#[pyfunction]
pub fn rates(schedule: &str, peak: f64, steps: usize) -> Result<Vec<u8>> {
    Ok(to_bytes(&talweg::Schedule::new(&parse(schedule)?, steps)?.rates(peak, steps)))
}

#[pyclass]
pub struct Stepper(talweg::Stepper);

#[pymethods]
impl Stepper {
    #[new]
    fn new(run: &str, start: &[u8], steps: usize, seed: u64) -> Result<Self> {
        Ok(Self(talweg::Stepper::new(&parse(run)?, &to_numbers(start), steps, seed)?))
    }

    fn ask(&self) -> Vec<u8> {
        to_bytes(self.0.ask())
    }

    fn tell(&mut self, gradient: &[u8], loss: Option<f64>) -> Result<bool> {
        Ok(self.0.tell(&to_numbers(gradient), loss).map_err(|error| error.at("gradient"))?)
    }

    fn x(&self) -> Vec<u8> {
        to_bytes(self.0.x())
    }

    fn step(&self) -> usize {
        self.0.step()
    }

    fn lr(&self) -> f64 {
        self.0.lr()
    }

    fn is_done(&self) -> bool {
        self.0.is_done()
    }

    fn warning(&self) -> Option<&str> {
        self.0.warning()
    }
}

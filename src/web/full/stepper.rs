//! Formulas, schedules and optimizers for a program's own loop.

use serde_json::json;
use talweg_core::error::Error;
use talweg_core::formula::Formula;
use talweg_core::optim;
use talweg_core::schedule::Schedule;
use talweg_web::Result;
use talweg_web::json::parse;
use wasm_bindgen::prelude::*;

/// `constants` is a list of pairs of name and value.
#[wasm_bindgen]
pub fn evaluate(formula: &str, at: &[f64], constants: &str) -> Result<String> {
    let pairs: Vec<(String, f64)> = serde_json::from_str(constants)
        .map_err(|_| Error::input("Expected a number for each name.").at("constants"))?;
    Ok(json!(Formula::evaluate_text(formula, at, &pairs)?).to_string())
}

#[wasm_bindgen]
pub fn rates(schedule: &str, peak: f64, steps: usize) -> Result<Vec<f64>> {
    Ok(Schedule::new(&parse(schedule)?, steps)?.rates(peak, steps))
}

#[wasm_bindgen]
pub struct Stepper(optim::Stepper);

#[wasm_bindgen]
impl Stepper {
    #[wasm_bindgen(constructor)]
    pub fn new(run: &str, start: &[f64], steps: usize, seed: f64) -> Result<Self> {
        Ok(Self(optim::Stepper::new(&parse(run)?, start, steps, seed as u64)?))
    }

    pub fn ask(&self) -> Vec<f64> {
        self.0.ask().to_vec()
    }

    pub fn tell(&mut self, gradient: &[f64], loss: Option<f64>) -> Result<bool> {
        Ok(self.0.tell(gradient, loss)?)
    }

    pub fn x(&self) -> Vec<f64> {
        self.0.x().to_vec()
    }

    pub fn step(&self) -> usize {
        self.0.step()
    }

    #[wasm_bindgen(js_name = isDone)]
    pub fn is_done(&self) -> bool {
        self.0.is_done()
    }

    pub fn warning(&self) -> Option<String> {
        self.0.warning().map(String::from)
    }

    pub fn lr(&self) -> f64 {
        self.0.lr()
    }
}

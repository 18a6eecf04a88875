//! Ask and tell, for JavaScript.

use serde_json::json;
use talweg_methods::planner;
use talweg_web::Result;
use talweg_web::json::parse;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Planner(planner::Planner);

#[wasm_bindgen]
impl Planner {
    #[wasm_bindgen(constructor)]
    pub fn new(options: &str) -> Result<Self> {
        Ok(Self(planner::Planner::new(&parse(options)?)?))
    }

    pub fn ask(&mut self, count: usize) -> Result<String> {
        Ok(json!(self.0.ask(count)?).to_string())
    }

    /// The numbers that the other methods take, for `conditions` as JSON.
    pub fn point(&self, conditions: &str) -> Result<Vec<f64>> {
        Ok(self.0.point(&parse(conditions)?)?)
    }

    pub fn tell(&mut self, x: &[f64], outcomes: &[f64]) -> Result<()> {
        Ok(self.0.tell(x, outcomes)?)
    }

    pub fn cancel(&mut self, x: &[f64]) -> Result<()> {
        Ok(self.0.cancel(x)?)
    }

    pub fn fail(&mut self, x: &[f64]) -> Result<()> {
        Ok(self.0.fail(x)?)
    }

    pub fn predict(&mut self, x: &[f64]) -> Result<String> {
        Ok(json!(self.0.predict(x)?).to_string())
    }

    pub fn validate(&mut self) -> Result<String> {
        Ok(json!(self.0.validate()?).to_string())
    }

    pub fn importance(&mut self) -> Result<String> {
        Ok(json!(self.0.importance()?).to_string())
    }

    #[wasm_bindgen(js_name = isUsedUp)]
    pub fn is_used_up(&self) -> bool {
        self.0.is_used_up()
    }

    pub fn observations(&self) -> String {
        json!(self.0.observations()).to_string()
    }

    pub fn best(&self) -> String {
        json!(self.0.best()).to_string()
    }
}

//! The wasm module that writes PyTorch code.

use talweg_core::parse;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(getter_with_clone)]
pub struct Code {
    pub text: String,
    pub omissions: Vec<String>,
}

/// For a resolved `spec`: the class of the run at the path `run`, or else all that the lab has.
#[wasm_bindgen]
pub fn code(spec: &str, run: Option<String>) -> Result<Code, JsError> {
    let spec = parse::json(spec).ok_or_else(|| JsError::new("The spec is not JSON."))?;
    let code =
        if run.is_some() { talweg_pytorch::optimizers(&spec, run.as_deref()) } else { talweg_pytorch::script(&spec) };
    let talweg_pytorch::Code { text, omissions } = code?;
    Ok(Code { text, omissions })
}

//! Sweeps.

use super::timing::{row, timed};
use serde_json::json;
use talweg::Result;
use talweg::labs::{Blocking, Session};

const FORMULAS: [&str; 2] = ["(1 - x)^2 + 100(y - x^2)^2", "sin(3x) exp(-y^2) + (x^2 + y^2)/4"];

fn sweep(formula: &str, side: usize, steps: usize) -> Result<String> {
    let session = Session::default();
    let [cpu, gpu] = ["cpu", "gpu"].map(|backend| {
        timed(&mut |round| {
            // A new seed keeps the session from answering out of its cache.
            let spec = json!({
                "lab": "sweep", "formula": formula, "bounds": [[-2, 2], [-2, 2]], "resolution": side, "steps": steps,
                "run": {"optimizer": "adam", "lr": 0.02}, "backend": backend, "seed": round,
            });
            Ok(pollster::block_on(session.run(&spec, &Blocking))?.arrays.get("loss").to_vec())
        })
    });
    Ok(row(&format!("Adam on `{formula}`, {side}² × {steps}"), [cpu?, gpu?]))
}

pub fn rows() -> Result<String> {
    Ok([sweep(FORMULAS[0], 256, 100)?, sweep(FORMULAS[1], 256, 100)?, sweep(FORMULAS[0], 256, 1000)?].concat())
}

//! Sweeps.

use super::timing::{row, timed};
use crate::labs::{Blocking, Session};
use crate::{Error, Host, Result};
use serde_json::json;
use std::io::Write;

const FORMULAS: [&str; 2] = ["(1 - x)^2 + 100(y - x^2)^2", "sin(3x) exp(-y^2) + (x^2 + y^2)/4"];

struct OneThread;

impl Host for OneThread {
    fn now(&self) -> f64 {
        Blocking.now()
    }

    fn wants_previews(&self) -> bool {
        false
    }
}

fn sweep(formula: &str, side: usize, steps: usize) -> Result<String> {
    let session = Session::default();
    let [cpu, gpu] = ["cpu", "gpu"].map(|backend| {
        timed(&mut |round| {
            // A new seed keeps the session from answering out of its cache.
            let spec = json!({
                "lab": "sweep", "formula": formula, "bounds": [[-2, 2], [-2, 2]], "resolution": side, "steps": steps,
                "run": {"optimizer": "adam", "lr": 0.02}, "backend": backend, "seed": round,
                "precision": "single", "pictures": false,
            });
            Ok(pollster::block_on(session.run(&spec, &OneThread))?.arrays.get("loss").to_vec())
        })
    });
    Ok(row(&format!("Adam on `{formula}`, {side}² × {steps}, in single precision"), [cpu?, gpu?]))
}

pub fn rows() -> Result<String> {
    Ok([sweep(FORMULAS[0], 256, 100)?, sweep(FORMULAS[1], 256, 100)?, sweep(FORMULAS[0], 256, 1000)?].concat())
}

/// Answers each line at once, so that `benches/beside_jax.py` can take turns with it.
pub fn time_specs() -> Result<String> {
    let session = Session::default();
    for line in std::io::stdin().lines().map_while(std::io::Result::ok) {
        let spec =
            serde_json::from_str(&line).map_err(|error| Error::input(format!("A line is not JSON: {error}.")))?;
        let started = Blocking.now();
        pollster::block_on(session.run(&spec, &Blocking))?;
        if writeln!(std::io::stdout(), "{:.3}", Blocking.now() - started).is_err() {
            break;
        }
    }
    Ok(String::new())
}

//! The small `landscape` lab of the page's first module, against the full one.

use crate::free_methods;
use serde_json::{Value, json};
use std::sync::Arc;
use talweg::Error;
use talweg_core::device::NoDevice;
use talweg_core::optim::{Family, METHODS};
use talweg_lab::{Blocking, Catalogue, Prepared, Session};
use talweg_landscapes::landscape::{BASIC_LAB, LAB};

const BASIC: Catalogue = Catalogue(&[&[BASIC_LAB]]);
const FULL: Catalogue = Catalogue(&[&[LAB]]);

/// The controls, the report and its arrays.
fn everything(catalogue: Catalogue, spec: &Value) -> Value {
    let prepared = Prepared::new(catalogue, spec).expect("a spec");
    let session = Session::new(catalogue, Arc::new(NoDevice));
    let report = pollster::block_on(session.run(spec, &Blocking)).expect("a report");
    json!([prepared, report.to_json(), report.arrays_to_json()])
}

#[test]
fn the_basic_lab_gives_what_the_full_one_does() {
    let classic = METHODS.iter().filter(|method| method.family == Family::Classic);
    let classic: Vec<Value> = classic.map(|method| json!({"optimizer": method.id})).collect();
    let typed_schedule = json!({"kind": "custom", "formula": "lr/(1 + a t)"});
    for spec in [
        json!({}),
        json!({"runs": classic, "backend": "cpu"}),
        json!({"runs": []}),
        json!({"preset": "noisy", "seed": 3}),
        json!({"preset": "double-well", "measure": "gradient"}),
        json!({"formula": "|x - 0.3| + |y|", "runs": [{"schedule": typed_schedule}]}),
        json!({"formula": "log(x) + y^2", "runs": [{"lr": 2}]}),
        json!({"formula": "x^2 + 10y^2 + (z - 1)^2", "through": "minimum", "runs": [{"lr": 0.11}]}),
    ] {
        assert!(everything(BASIC, &spec) == everything(FULL, &spec), "{spec}");
    }
}

#[test]
fn what_the_basic_lab_lacks_is_unavailable() {
    let others = free_methods().into_iter().filter(|method| method.family != Family::Classic);
    let mut specs: Vec<Value> = others.map(|method| json!({"runs": [{"optimizer": method.id}]})).collect();
    specs.extend([
        json!({"runs": [{"rule": "x = x - lr*g"}]}),
        json!({"preset": "rastrigin"}),
        json!({"tune": true}),
        json!({"pause": 0}),
        json!({"backend": "gpu"}),
        json!({"formula": "x1^2 + x9^2"}),
    ]);
    for spec in specs {
        assert!(matches!(Prepared::new(BASIC, &spec), Err(Error::Unavailable)), "{spec}");
        assert!(Prepared::new(FULL, &spec).is_ok(), "{spec}");
    }

    let prepared = Prepared::new(BASIC, &json!({})).expect("a spec");
    for patch in [
        json!({"runs.0.optimizer": "newton"}),
        json!({"preset": "rastrigin"}),
        json!({"tune": true}),
        json!({"pause": 3}),
        json!({"backend": "gpu"}),
    ] {
        assert!(matches!(prepared.patched(&patch), Err(Error::Unavailable)), "{patch}");
    }
}

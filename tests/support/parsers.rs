//! What must hold for any input of each parser. The fuzz targets and the regular tests share it.

use serde_json::{Value, json};
use talweg::labs::prepare;
use talweg::{Formula, Result};
use talweg_core::encoding;
use talweg_core::input::Table;
use talweg_core::spec::link;
use talweg_covering::input::read_shape;

/// A refusal must be fit to print.
fn accepted<T>(outcome: Result<T>) -> Option<T> {
    outcome.inspect_err(|error| assert!(error.to_string().len() > 10)).ok()
}

pub fn formula(bytes: &[u8]) {
    let Some(formula) = accepted(Formula::parse(&String::from_utf8_lossy(bytes))) else { return };
    let point = vec![0.7; formula.dimension()];
    let constants = vec![1.5; formula.constants().len()];
    formula.slope(&point, &constants);
    assert!(!formula.mathml().is_empty() && !formula.read_as().is_empty());
}

pub fn rule(bytes: &[u8]) {
    let run = json!({"optimizer": "custom", "rule": String::from_utf8_lossy(bytes)});
    let Some(mut stepper) = accepted(talweg::Stepper::new(&run, &[1.0, -2.0], 2, 0)) else { return };
    for _ in 0..4 {
        accepted(stepper.tell(&[0.5, 0.25], Some(1.0)));
    }
}

pub fn link(bytes: &[u8]) {
    accepted(link::decode(&String::from_utf8_lossy(bytes)));
    // No mutation gets past the checksum, so the bytes also stand for a payload.
    if let Ok(spec) = serde_json::from_slice::<Value>(bytes) {
        assert_eq!(link::decode(&link::encode(&spec)).expect("its own link"), spec);
    }
}

pub fn spec(bytes: &[u8]) {
    if let Some(prepared) = accepted(talweg_core::spec::from_bytes(bytes).and_then(|spec| prepare(&spec))) {
        prepare(&prepared.spec).map_err(|error| error.to_string()).expect("a resolved spec that opens again");
        accepted(talweg_pytorch::script(&prepared.spec));
    }
}

pub fn shape(bytes: &[u8]) {
    accepted(encoding::decode(bytes).and_then(|text| read_shape(&text.into())));
}

pub fn table(bytes: &[u8]) {
    if let Some(text) = accepted(encoding::decode(bytes)) {
        accepted(Table::parse(&text, &[]));
        accepted(prepare(&json!({"lab": "bayes", "data": text})));
    }
}

//! Parts of the structs that labs return as their `result`. The TypeScript types are generated from those structs.

use serde::Serialize;
use ts_rs::TS;

/// `null` stands for a number that is not finite.
//
// Only a name for TypeScript. A field of `f64` that may be NaN or infinite says `#[ts(as = "Measured")]`.
#[derive(TS)]
pub struct Measured(pub Option<f64>);

/// Stands for one of the report's arrays, which is written out in its place as nested lists.
///
/// A field of this type says what those lists are, as in `#[ts(as = "Vec<Vec<Measured>>")]`.
#[derive(Clone, Debug, Serialize)]
pub struct ArrayRef {
    #[serde(rename = "$array")]
    name: String,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    names: &'static [&'static str],
}

impl ArrayRef {
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), names: &[] }
    }

    /// For an array of codes, each of which is written as one of `names`.
    pub fn of_codes(name: impl Into<String>, names: &'static [&'static str]) -> Self {
        Self { name: name.into(), names }
    }
}

impl super::Report {
    #[doc(hidden)]
    pub fn set_result(&mut self, result: &(impl Serialize + TS)) {
        self.result = serde_json::json!(result);
    }
}

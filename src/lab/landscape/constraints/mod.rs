//! The key `constraints`, and what the labs on a landscape show of it.

mod emptiness;
mod layers;
mod minima;

pub use emptiness::why_empty;
pub use layers::{Boundaries, boundaries};
pub use minima::find as find_minima;

use serde_json::{Value, json};
use std::sync::Arc;
use talweg_core::error::{Error, Result};
use talweg_core::formula::{Declared, Formula, Relation, typeset};
use talweg_core::optim::constrained::{Constraints, MAX_CONSTRAINTS};
use talweg_core::spec::{Kind, Param, Reader, expected};

const KEY: &str = "constraints";
const HELP: &str = "One to a line, with <=, >= or =.";

type ReadRelations = fn(&mut Reader, &[&str], &Declared, &Formula) -> Result<Vec<Relation>>;
type Bind = fn(&Reader, Vec<Relation>, usize) -> Option<Arc<Constraints>>;

/// How a lab reads constraints. As pointers, these stay out of the page's first wasm module.
#[derive(Clone, Copy)]
pub struct ConstraintReader {
    pub(super) relations: ReadRelations,
    pub(super) bind: Bind,
}

pub const CONSTRAINTS: ConstraintReader = ConstraintReader {
    relations: |reader, default, declared, objective| read_relations(reader, default, declared, objective, true),
    bind,
};

/// It declares the key, and is [`Error::Unavailable`] unless that is empty.
pub const NO_CONSTRAINTS: ConstraintReader = ConstraintReader {
    relations: |reader, default, _, _| {
        if read_lines(reader, HELP, default)?.is_empty() { Ok(vec![]) } else { Err(Error::Unavailable) }
    },
    bind: |_, _, _| None,
};

/// The key `constraints`, as lines that are not parsed yet.
pub fn read_lines(reader: &mut Reader, help: &str, default: &[&str]) -> Result<Vec<String>> {
    let param = Param::new(KEY, "Constraints", help).main();
    reader.value(param, Kind::Math { multiline: true, reading: vec![] }, json!(default), &|value| {
        let mut lines = Vec::new();
        for text in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            let text = text.as_str().ok_or_else(|| expected("a list of texts", value))?;
            lines.extend(text.lines().filter(|line| !line.trim().is_empty()).map(String::from));
        }
        let stored = Value::from(lines.clone());
        Ok((lines, stored))
    })
}

/// Constraints that no longer fit a new formula are an error, and are not dropped as other keys would be.
pub fn read_relations(
    reader: &mut Reader,
    default: &[&str],
    declared: &Declared,
    objective: &Formula,
    may_add_variables: bool,
) -> Result<Vec<Relation>> {
    let mut relations = Vec::new();
    for line in read_lines(reader, HELP, default)? {
        relations.extend(declared.parse_relations(&line, objective, may_add_variables).map_err(|error| error.at(KEY))?);
        if relations.len() > MAX_CONSTRAINTS {
            return Err(reader.error(KEY, format!("There are at most {MAX_CONSTRAINTS} constraints.")));
        }
    }
    Ok(relations)
}

/// The `relations` with the constants that have been read, for points of this `dimension`.
pub fn bind(reader: &Reader, relations: Vec<Relation>, dimension: usize) -> Option<Arc<Constraints>> {
    let value_of =
        |name: &str| reader.resolved().get("constants").and_then(|all| all[name].as_f64()).unwrap_or(f64::NAN);
    (!relations.is_empty()).then(|| Arc::new(Constraints::new(relations, dimension, &value_of)))
}

/// Each constraint as it was read. A chain gives one for each sign.
pub fn readings(constraints: &Constraints) -> Vec<String> {
    constraints.relations.iter().map(|relation| typeset::plain(&relation.expr).replace("==", "=")).collect()
}

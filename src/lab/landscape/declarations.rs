//! What a spec declares about its formula: the names of its constants, and the number of coordinates.

use serde_json::Value;
use talweg_core::formula::{Declared, SumReader};
use talweg_core::spec::Reader;

/// Whether `key` is a leftover of the formula that a patch to `formula_key` replaces.
pub fn is_outdated(reader: &Reader, key: &str, formula_key: &str) -> bool {
    reader.is_leftover(key) && !reader.is_leftover(formula_key)
}

/// The declarations for the formula at `formula_key`. The first of `lists` that is given has an entry for each coordinate.
pub fn declared<'a>(reader: &Reader<'a>, formula_key: &str, lists: &[&str], sums: Option<SumReader>) -> Declared<'a> {
    let mut current_lists = lists.iter().filter(|key| !is_outdated(reader, key, formula_key));
    let coordinates = current_lists.find_map(|key| reader.peek(key)?.as_array()).map(Vec::len);

    let mut declared = Declared { coordinates, sums, ..Declared::default() };
    for (name, value) in reader.peek("constants").and_then(Value::as_object).into_iter().flatten() {
        declared.values.extend(value.as_f64().map(|value| (name.as_str(), value)));
        if is_outdated(reader, &format!("constants.{name}"), formula_key) {
            declared.previous_constants.push(name);
        } else {
            declared.constants.push(name);
        }
    }
    declared
}

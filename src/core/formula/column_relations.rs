//! Constraints over the columns of a table, such as `resin + filler <= 80`.

use super::declared::{Parsed, Reading};
use super::model::ModelReader;
use super::names::is_word_character;
use super::relations::{NO_SIGN, chains, check_side, difference, renamed};
use super::{Comparison, Expr, Formula, builtin_constant, typeset};
use crate::error::{Error, Result};
use std::ops::Range;

/// c(x) compared with 0.
#[derive(Debug)]
pub struct ColumnRelation {
    /// Its variables are all the columns, in order.
    pub c: Formula,
    /// `Less`, `AtMost` or `Equal`.
    pub sign: Comparison,
    /// Those that it names.
    pub columns: Vec<usize>,
}

/// One side, in which each column has its exact identifier. It adds those columns to `columns`.
fn side(reader: &ModelReader, span: &Range<usize>, columns: &mut Vec<usize>) -> Result<Expr> {
    check_side(&reader.text, span)?;
    let expr = reader.parse(span.clone())?;
    let column_of = |name: &str| {
        let is_constant = builtin_constant(name).is_some() && !reader.identifiers.iter().any(|known| known == name);
        reader.column_of(name).filter(|_| !is_constant)
    };
    for (name, span) in expr.names() {
        match column_of(name) {
            Some(column) => columns.push(column),
            None if builtin_constant(name).is_some() => {}
            None => {
                let known = reader.identifiers.join(", ");
                return Err(Error::spanning(span, format!("“{name}” is none of the inputs, which are {known}.")));
            }
        }
    }
    Ok(renamed(&expr, &|name| column_of(name).map_or(name, |column| &reader.identifiers[column]).into()))
}

fn relations(reader: &ModelReader) -> Result<Vec<ColumnRelation>> {
    let mut relations = Vec::new();
    for chain in chains(&reader.text)? {
        if let [(span, _)] = &chain[..] {
            let around = reader.text.get(span.start.saturating_sub(2)..=span.start).unwrap_or_default();
            let is_decimal = matches!(around, ['0'..='9', ',', '0'..='9']);
            let message = if is_decimal { "In a constraint, write decimals with a point, as in 2.5." } else { NO_SIGN };
            return Err(Error::spanning(span.clone(), message));
        }
        for pair in chain.windows(2) {
            let [(left_span, Some(sign)), (right_span, _)] = pair else { continue };
            let mut columns = Vec::new();
            let left = side(reader, left_span, &mut columns)?;
            let right = side(reader, right_span, &mut columns)?;
            if columns.is_empty() {
                let span = left_span.start..right_span.end;
                return Err(Error::spanning(span, "This constraint has none of the inputs."));
            }

            let (expr, sign) = match sign {
                Comparison::Greater => (difference(right, left), Comparison::Less),
                Comparison::AtLeast => (difference(right, left), Comparison::AtMost),
                _ => (difference(left, right), *sign),
            };
            let source = typeset::plain(&expr);
            let variables = reader.identifiers.clone();
            let parsed = Parsed { expr, variables, constants: vec![], reading: Reading::default() };
            relations.push(ColumnRelation { c: Formula::compile(source, parsed), sign, columns });
        }
    }
    Ok(relations)
}

impl ColumnRelation {
    /// The relations in `text`, over the `columns` of a header. A chain gives one for each sign.
    pub fn parse(text: &str, columns: &[String]) -> Result<Vec<Self>> {
        let has_signs = |name: &str| name.contains(char::is_alphabetic) && !name.chars().all(is_word_character);
        let reader = ModelReader::with_bare_names(text, columns, has_signs);
        reader.and_then(|reader| relations(&reader)).map_err(|error| error.in_text(text))
    }
}

//! A model of a table, such as `rate = vmax*dose/(km + dose)`: its columns are constants, and its other names variables.

use super::declared::{Parsed, Reading};
use super::lexer::Dialect;
use super::markup::without_markup;
use super::parser::parse_body;
use super::words::Vocabulary;
use super::{Expr, Formula, builtin_constant, names};
use crate::error::{Error, Result};
use std::ops::Range;

const MAX_PARAMETERS: usize = 40;
const KEYWORDS: &str = "else and or not np numpy math scipy special torch";

/// A formula whose [constants](Formula::constants) are columns.
pub struct OverColumns {
    pub formula: Formula,
    /// The table's column for each of them.
    pub columns: Vec<usize>,
}

pub struct Model {
    /// The left side, which has no variables.
    pub response: OverColumns,
    /// The right side, whose variables are the parameters.
    pub prediction: OverColumns,
}

/// The words of a column's name before its unit, joined by `_`: `Dose rate (mg/l)` is `Dose_rate`.
fn identifier(name: &str) -> String {
    let without_unit = name.split(['(', '[', '/']).find(|part| part.contains(char::is_alphabetic)).unwrap_or(name);
    let words = without_unit.split(|letter| !names::is_word_character(letter)).filter(|word| !word.is_empty());
    let joined = Vec::from_iter(words).join("_");
    if joined.starts_with(char::is_alphabetic) { joined } else { format!("column_{joined}") }
}

/// The name by which a model refers to each of the `columns`.
pub fn column_identifiers(columns: &[String]) -> Vec<String> {
    let mut all: Vec<String> = Vec::new();
    for name in columns {
        let stem = identifier(name);
        let mut candidates = (1..).map(|copy| if copy == 1 { stem.clone() } else { format!("{stem}_{copy}") });
        all.extend(candidates.find(|candidate| !all.contains(candidate)));
    }
    all
}

/// Each word of `text` that is not called as a function, or as a command of LaTeX.
fn words(text: &[char]) -> Vec<String> {
    let mut words = Vec::new();
    let mut start = 0;
    while start < text.len() {
        let length = text[start..].iter().take_while(|&&letter| names::is_word_character(letter)).count();
        let is_called = matches!(super::markup::first_visible(&text[start + length..]), Some('(' | '[' | '{'));
        if text[start].is_alphabetic() && !is_called && (start == 0 || text[start - 1] != '\\') {
            words.push(String::from_iter(&text[start..start + length]));
        }
        start += length.max(1);
    }
    words
}

pub(super) struct ModelReader<'a> {
    pub text: Vec<char>,
    columns: &'a [String],
    pub identifiers: Vec<String>,
}

impl<'a> ModelReader<'a> {
    /// In a model, `a-b` may be two parameters, so only a name with a space is read whole without backticks.
    fn new(typed: &str, columns: &'a [String]) -> Result<Self> {
        Self::with_bare_names(typed, columns, |name| name.contains(' ') && name.starts_with(char::is_alphabetic))
    }

    /// A column's full name may stand for its identifier: between backticks, or without them if it `may_be_bare`.
    pub fn with_bare_names(typed: &str, columns: &'a [String], may_be_bare: fn(&str) -> bool) -> Result<Self> {
        let identifiers = column_identifiers(columns);
        let mut typed = typed.to_string();
        let mut order = Vec::from_iter(columns.iter().zip(&identifiers));
        order.sort_by_key(|(name, _)| usize::MAX - name.len());
        for (name, identifier) in order {
            let padded = |length: usize| format!("{identifier:length$}");
            for quoted in [format!("`{name}`"), format!("\"{name}\"")] {
                typed = typed.replace(&quoted, &padded(quoted.chars().count()));
            }
            if may_be_bare(name) {
                typed = typed.replace(name, &padded(name.chars().count()));
            }
        }
        Ok(Self { text: without_markup(&typed)?, columns, identifiers })
    }

    /// Letter case counts only if it must: `T` may be a column beside a parameter `t`.
    pub fn column_of(&self, name: &str) -> Option<usize> {
        let exact = self.identifiers.iter().position(|known| known == name);
        let is_typed = |known: &String| words(&self.text).contains(known);
        let is_same = |known: &String| known.to_lowercase() == name.to_lowercase() && !is_typed(known);
        exact.or_else(|| self.identifiers.iter().position(is_same))
    }

    pub fn parse(&self, span: Range<usize>) -> Result<Expr> {
        let words = words(&self.text);
        let is_name = |word: &&String| {
            let is_reserved = builtin_constant(word).is_some() || names::is_listed(KEYWORDS, word);
            let is_function = names::function_named(word, false).is_some() && !["min", "max"].contains(&word.as_str());
            self.identifiers.contains(word) || !(is_reserved || is_function || names::canonical(word) == "pi")
        };
        let declared = words.iter().filter(is_name).map(String::as_str).collect();
        let vocabulary = Vocabulary { declared, has_whole_words: true, ..Vocabulary::default() };
        let body = (0..span.end).map(|index| if span.contains(&index) { self.text[index] } else { ' ' });
        parse_body(body.collect(), Dialect::Formula, &vocabulary)
    }

    fn over_columns(&self, span: Range<usize>, has_parameters: bool) -> Result<OverColumns> {
        let source = String::from_iter(&self.text[span.clone()]);
        let expr = self.parse(span)?;
        let mut variables: Vec<String> = Vec::new();
        let mut constants: Vec<String> = Vec::new();
        for (name, span) in expr.names() {
            let is_column = self.identifiers.iter().any(|known| known == name)
                || (builtin_constant(name).is_none() && self.column_of(name).is_some());
            if !is_column && builtin_constant(name).is_some() {
                continue;
            } else if !is_column && !has_parameters {
                let message = format!("There is no column “{name}”. The columns are {}.", self.identifiers.join(", "));
                return Err(Error::spanning(span, message));
            }
            let list = if is_column { &mut constants } else { &mut variables };
            if !list.iter().any(|known| known == name) {
                list.push(name.into());
            }
            if variables.len() > MAX_PARAMETERS {
                return Err(Error::spanning(span, format!("A model has at most {MAX_PARAMETERS} parameters.")));
            }
        }
        let columns = constants.iter().filter_map(|name| self.column_of(name)).collect();
        let reading = Reading { has_whole_words: true, ..Reading::default() };
        Ok(OverColumns { formula: Formula::compile(source, Parsed { expr, variables, constants, reading }), columns })
    }

    fn model(&self) -> Result<Model> {
        let is_sign = |&index: &usize| {
            let is_comparison =
                self.text.get(index + 1) == Some(&'=') || (index > 0 && "<>!=".contains(self.text[index - 1]));
            self.text[index] == '~' || (self.text[index] == '=' && !is_comparison)
        };
        let Some(sign) = (0..self.text.len()).find(is_sign).filter(|&sign| sign > 0) else {
            let [first, last] =
                [self.identifiers.first(), self.identifiers.last()].map(|name| name.map_or("x", String::as_str));
            return Err(Error::input(format!("Begin with the column to predict, as in {last} = a + b*{first}.")));
        };
        let response = self.over_columns(0..sign, false)?;
        let prediction = self.over_columns(sign + 1..self.text.len(), true)?;
        if response.columns.is_empty() {
            return Err(Error::spanning(
                0..sign,
                format!("The left side needs a column, such as {}.", self.columns[0]),
            ));
        } else if prediction.formula.dimension() == 0 {
            return Err(Error::input("The model has no parameters. Any name that is no column is one."));
        }
        Ok(Model { response, prediction })
    }
}

impl Model {
    /// `columns` are the names in a table's header.
    pub fn parse(text: &str, columns: &[String]) -> Result<Self> {
        ModelReader::new(text, columns).and_then(|reader| reader.model()).map_err(|error| error.in_text(text))
    }
}

impl OverColumns {
    /// A formula of columns alone, such as `1/sd^2`.
    pub fn parse(text: &str, columns: &[String]) -> Result<Self> {
        let parse = |reader: ModelReader| reader.over_columns(0..reader.text.len(), false);
        ModelReader::new(text, columns).and_then(parse).map_err(|error| error.in_text(text))
    }
}

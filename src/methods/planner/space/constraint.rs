//! One line of `constraints`: `a + b <= 10`, `solvent != water`, or `if solvent = THF then heat <= 66`.

use super::Input;
use super::input::position_of;
use serde::Serialize;
use std::ops::Range;
use talweg_core::error::{Error, Result};
use talweg_core::formula::{ColumnRelation, Comparison};
use talweg_core::input::listed;

const MAX_CHARACTERS: usize = 4000;
/// A relation holds if it is off by no more than this share of its terms, which covers the rounding of their sum.
const TOLERANCE: f64 = 1e-12;
/// The signs between a category and its names, each with whether it means equality. Longer spellings come first.
const NAME_SIGNS: [(&str, bool); 7] =
    [(" is not ", false), (" is ", true), ("!=", false), ("<>", false), ("≠", false), ("==", true), ("=", true)];

#[derive(Debug)]
enum Clause {
    /// Whether a category has one of some `values`, or else none of them.
    Names {
        input: usize,
        values: Vec<f64>,
        is_among: bool,
    },
    Relation(Box<ColumnRelation>),
}

/// A relation's value and gradient at a point.
pub(super) struct Linearization {
    /// 0 if it is only rounding.
    pub value: f64,
    pub gradient: Vec<f64>,
    pub sign: Comparison,
}

impl Linearization {
    fn of(relation: &ColumnRelation, x: &[f64]) -> Self {
        let slope = relation.c.slope(x, &[]);
        let size: f64 = slope.gradient.iter().zip(x).map(|(entry, x)| (entry * x).abs()).sum();
        let value = if slope.undefined != 0.0 {
            f64::NAN
        } else if size.is_finite() && slope.value.abs() <= TOLERANCE * size {
            0.0
        } else {
            slope.value
        };
        Self { value, gradient: slope.gradient, sign: relation.sign }
    }

    pub fn holds(&self) -> bool {
        match self.sign {
            Comparison::Equal => self.value == 0.0,
            Comparison::Less => self.value < 0.0,
            _ => self.value <= 0.0,
        }
    }
}

impl Clause {
    fn holds(&self, x: &[f64]) -> bool {
        match self {
            Self::Names { input, values, is_among } => values.contains(&x[*input]) == *is_among,
            Self::Relation(relation) => Linearization::of(relation, x).holds(),
        }
    }

    fn relation(&self) -> Option<&ColumnRelation> {
        if let Self::Relation(relation) = self { Some(relation) } else { None }
    }
}

fn unquoted(text: &str) -> &str {
    text.trim().trim_matches(['"', '\'', '`', '“', '”', '‘', '’']).trim()
}

/// The byte ranges of the parts of `span` that lie between its `separator`s, in whatever case.
fn split(line: &str, span: Range<usize>, separator: &str) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut start = span.start;
    for (offset, _) in line[span.clone()].to_ascii_lowercase().match_indices(separator) {
        parts.push(start..span.start + offset);
        start = span.start + offset + separator.len();
    }
    parts.push(start..span.end);
    parts
}

struct LineReader<'a> {
    line: &'a str,
    inputs: &'a [Input],
    input_names: Vec<String>,
}

impl LineReader<'_> {
    /// The clause in `span`, if it compares a category with names.
    fn name_clause(&self, span: Range<usize>) -> Option<Result<Clause>> {
        NAME_SIGNS.iter().find_map(|&(sign, is_among)| {
            let [left, right] = &split(self.line, span.clone(), sign)[..] else { return None };
            let input = position_of(unquoted(&self.line[left.clone()]), &self.input_names)?;
            self.inputs[input].names()?;

            // A name may itself have the word “or” or a prime.
            let value_in = |span: Range<usize>| {
                let name = self.line[span].trim();
                self.inputs[input].value_named(name).or_else(|_| self.inputs[input].value_named(unquoted(name)))
            };
            let whole = value_in(right.clone()).map(|value| vec![value]);
            let values = whole.or_else(|_| split(self.line, right.clone(), " or ").into_iter().map(value_in).collect());
            Some(values.map(|values| Clause::Names { input, values, is_among }))
        })
    }

    fn relations(&self, span: Range<usize>) -> Result<Vec<ColumnRelation>> {
        if split(self.line, span.clone(), " or ").len() > 1 {
            return Err(Error::input("“or” joins only names. For a = 0 or b = 0, write: if a > 0 then b = 0."));
        }
        // What comes before is blanked, so that an error points at the line as it was typed.
        let text = " ".repeat(self.line[..span.start].chars().count()) + &self.line[span];
        let relations = ColumnRelation::parse(&text, &self.input_names).map_err(|error| error.in_text(self.line))?;
        for &column in relations.iter().flat_map(|relation| &relation.columns) {
            let Input { name, .. } = &self.inputs[column];
            if let Some(names) = self.inputs[column].names() {
                let all = listed(names.iter().map(String::as_str));
                let example = format!("{name} != {}", names[0]);
                return Err(Error::input(format!("“{name}” is a category of {all}. Compare it as in {example}.")));
            }
        }
        Ok(relations)
    }

    fn clauses(&self, span: Range<usize>) -> Result<Vec<Clause>> {
        if let Some(Ok(clause)) = self.name_clause(span.clone()) {
            return Ok(vec![clause]);
        }
        let mut clauses = Vec::new();
        for part in split(self.line, span, " and ") {
            match self.name_clause(part.clone()) {
                Some(clause) => clauses.push(clause?),
                None => clauses.extend(self.relations(part)?.into_iter().map(Box::new).map(Clause::Relation)),
            }
        }
        if clauses.is_empty() {
            Err(Error::input(format!("A part of “{}” is missing.", self.line)))
        } else {
            Ok(clauses)
        }
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Constraint {
    /// As it was typed.
    pub text: String,
    /// It applies where all of these hold.
    #[serde(skip)]
    premises: Vec<Clause>,
    #[serde(skip)]
    demands: Vec<Clause>,
}

impl Constraint {
    pub fn parse(line: &str, inputs: &[Input]) -> Result<Self> {
        let line = line.trim();
        if line.chars().count() > MAX_CHARACTERS {
            return Err(Error::input(format!("A constraint has at most {MAX_CHARACTERS} characters.")));
        }
        let reader = LineReader { line, inputs, input_names: inputs.iter().map(|input| input.name.clone()).collect() };
        let has_premise = line.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("if "));
        let (premises, demands) = match &split(line, 0..line.len(), " then ")[..] {
            [premise, demand] if has_premise => {
                (reader.clauses(premise.end.min(3)..premise.end)?, reader.clauses(demand.clone())?)
            }
            _ if has_premise => {
                return Err(Error::input("Write a condition as in “if solvent = THF then heat <= 66”."));
            }
            _ => (vec![], reader.clauses(0..line.len())?),
        };
        Ok(Self { text: line.into(), premises, demands })
    }

    fn applies(&self, x: &[f64]) -> bool {
        self.premises.iter().all(|premise| premise.holds(x))
    }

    pub fn holds(&self, x: &[f64]) -> bool {
        !self.applies(x) || self.demands.iter().all(|demand| demand.holds(x))
    }

    fn relations(&self) -> impl Iterator<Item = &ColumnRelation> {
        self.demands.iter().filter_map(Clause::relation)
    }

    /// Whether moving this numeric input can help to satisfy it.
    pub fn involves(&self, input: usize) -> bool {
        self.relations().any(|relation| relation.columns.contains(&input))
    }

    /// Whether it has an equation of all these inputs.
    pub fn equates(&self, inputs: &[usize]) -> bool {
        let has_all = |relation: &ColumnRelation| inputs.iter().all(|input| relation.columns.contains(input));
        self.relations().any(|relation| relation.sign == Comparison::Equal && has_all(relation))
    }

    /// Its relations that apply at `x`.
    pub(super) fn linearized(&self, x: &[f64]) -> Vec<Linearization> {
        if self.applies(x) { self.relations().map(|relation| Linearization::of(relation, x)).collect() } else { vec![] }
    }
}

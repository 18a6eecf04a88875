//! Guesses which columns are inputs and which are outcomes, and says why the others are neither.

use super::bookkeeping::{Bookkeeping, holds_numbers, is_listed};
use super::status::is_awaited;
use crate::bayes::method::MAX_INPUTS;
use talweg_core::input::{Table, words};

/// The tuners of machine learning begin the names of their inputs so.
const INPUT_PREFIXES: [&str; 3] = ["params_", "param_", "config/"];
const OUTCOME_NAMES: &str = "accuracy conversion error loss objective result score selectivity value y yield yld";
const RAISED_WORDS: &str = "accuracy activity conductivity conversion efficiency purity recovery score selectivity strength toughness yield yld";

/// A name's only word, not counting its unit or a number.
fn stem(name: &str) -> Option<String> {
    let mut words = words(name.split(['(', '[']).next()?);
    words.retain(|word| word.parse::<u32>().is_err());
    <[String; 1]>::try_from(words).ok().map(|[word]| word)
}

/// Whether higher is better for most outcomes of this name.
pub(super) fn is_usually_raised(name: &str) -> bool {
    let words = words(name);
    words.iter().any(|word| is_listed(RAISED_WORDS, word)) && !words.iter().any(|word| is_listed("error loss", word))
}

pub(super) struct RoleGuess<'a> {
    table: &'a Table,
    /// For each column.
    pub bookkeeping: Vec<Option<Bookkeeping>>,
}

impl<'a> RoleGuess<'a> {
    pub fn new(table: &'a Table) -> Self {
        Self { table, bookkeeping: (0..table.names.len()).map(|column| Bookkeeping::of(table, column)).collect() }
    }

    /// The columns that may have a role.
    fn eligible(&self) -> impl Iterator<Item = usize> {
        (0..self.table.names.len()).filter(|&column| self.bookkeeping[column].is_none())
    }

    fn has_input_prefix(&self, column: usize) -> bool {
        INPUT_PREFIXES.iter().any(|prefix| self.table.names[column].starts_with(prefix))
    }

    /// `y` is an outcome only at the end, for it may also be a coordinate.
    fn is_named_as_outcome(&self, column: usize) -> bool {
        let name = &self.table.names[column];
        let is_last = self.eligible().last() == Some(column);
        let is_outcome = |stem: String| is_listed(OUTCOME_NAMES, &stem) && (stem != "y" || is_last);
        holds_numbers(self.table, column) && stem(name).is_some_and(is_outcome)
    }

    /// Up to `count` columns of numbers, beside the `given_inputs`: those named as outcomes, and then the last ones.
    pub fn outcomes(&self, given_inputs: &[usize], count: usize) -> Vec<usize> {
        let is_free = |&column: &usize| {
            holds_numbers(self.table, column) && !given_inputs.contains(&column) && !self.has_input_prefix(column)
        };
        let (mut free, named): (Vec<usize>, Vec<usize>) =
            self.eligible().filter(is_free).partition(|&column| !self.is_named_as_outcome(column));
        free.extend(named);

        let kept_for_input = usize::from(given_inputs.is_empty() && free.len() == self.eligible().count());
        let count = count.min(free.len().saturating_sub(kept_for_input));
        let chosen = &free[free.len() - count..];
        self.eligible().filter(|column| chosen.contains(column)).collect()
    }

    /// Why a column that is not among the `outcomes` is no input either.
    fn reason(&self, column: usize, outcomes: &[usize]) -> Option<&'static str> {
        let table = self.table;
        let precedes = |other: usize| self.is_named_as_outcome(other) && self.eligible().next() != Some(other);
        if let Some(bookkeeping) = self.bookkeeping[column] {
            Some(bookkeeping.noun())
        } else if !table.rows.is_empty() && table.rows.iter().all(|cells| is_awaited(&cells[column])) {
            Some("empty")
        } else if self.eligible().any(|other| self.has_input_prefix(other)) {
            (!self.has_input_prefix(column)).then_some("no parameter")
        } else if self.is_named_as_outcome(column) && self.eligible().next() != Some(column) {
            Some("it may be another outcome")
        } else if holds_numbers(table, column) && outcomes.iter().any(|&outcome| outcome < column && precedes(outcome))
        {
            Some("it follows the outcome, and may be another")
        } else {
            None
        }
    }

    /// The inputs, and each other column that is not among the `outcomes` with the reason for that.
    pub fn inputs(&self, outcomes: &[usize]) -> (Vec<usize>, Vec<(usize, String)>) {
        let mut inputs = Vec::new();
        let mut omissions = Vec::new();
        for column in (0..self.table.names.len()).filter(|column| !outcomes.contains(column)) {
            match self.reason(column, outcomes) {
                Some(reason) => omissions.push((column, reason.into())),
                None if inputs.len() == MAX_INPUTS => {
                    omissions.push((column, format!("past the limit of {MAX_INPUTS} inputs")))
                }
                None => inputs.push(column),
            }
        }
        (inputs, omissions)
    }
}

//! The lexer's reading of words: functions, declared names, indices, and letters that multiply.

use super::Function;
use super::lexer::{Dialect, Lexer, Token};
use super::markup::first_visible;
use super::names::{self, is_listed};
use crate::error::{Error, Result, nearest};

const LIBRARIES: &str = "np numpy jnp math Math torch tf F sympy sp scipy special";
const KEYWORDS: [&str; 4] = ["else", "and", "or", "not"];

/// What decides how a word is read.
#[derive(Default)]
pub(super) struct Vocabulary<'a> {
    /// Each of these is one name, whatever its letters could spell.
    pub declared: Vec<&'a str>,
    /// Whether any other word is one name too, unless each of its letters is declared.
    pub has_whole_words: bool,
    /// Whether words such as `cot`, `mod` and `else` are products of letters.
    pub multiplies_letters: bool,
    /// A name besides `x` that takes an index, as in `lambda w: w[0]`.
    pub vector: Option<&'a str>,
    /// Whether `x[1]` is `x1`, rather than `x2`.
    pub counts_from_one: bool,
}

impl Vocabulary<'_> {
    pub fn declares(&self, name: &str) -> bool {
        self.declared.contains(&name)
    }

    fn declares_letters(&self, word: &str) -> bool {
        word.chars().all(|letter| self.declares(&letter.to_string()))
    }
}

impl Lexer<'_> {
    pub(super) fn word(&mut self) -> Result<()> {
        let start = self.position;
        let word = self.take_while(names::is_word_character);
        if word.is_empty() {
            return Err(self.error(start, "Expected a name."));
        }
        if is_listed(LIBRARIES, &word) && self.peek(1).is_some_and(char::is_alphabetic) && self.eat('.') {
            // JavaScript's Math.E.
            if self.peek(0) == Some('E') && !self.peek(1).is_some_and(char::is_alphanumeric) {
                self.text[self.position] = 'e';
            }
            return Ok(());
        }

        let vocabulary = self.vocabulary;
        let in_rule = self.dialect == Dialect::Rule;
        let called = first_visible(&self.text[self.position..]) == Some('(');
        let canonical = names::canonical(&word);
        let is_declared = vocabulary.declares(&word) || vocabulary.declares(&canonical);
        // In a rule, `mean` and `root` are free to be variables.
        let is_free = if in_rule { !called } else { vocabulary.multiplies_letters };
        let function = names::function_named(&canonical, in_rule && called)
            .filter(|_| !is_free || names::is_reserved(&canonical))
            .filter(|_| called || !is_declared);
        let keyword = KEYWORDS.into_iter().find(|keyword| *keyword == word);

        if let Some(function) = function {
            self.push(Token::Function(function), start);
        } else if is_declared {
            self.name(start, self.position)?;
        } else if word.starts_with("log_") && (!in_rule || called || word == "log_") {
            self.position = start + "log_".len();
            self.logarithm_base(start)?;
        } else if let Some(keyword) = keyword.filter(|_| !vocabulary.multiplies_letters) {
            self.push(Token::Keyword(keyword), start);
        } else if in_rule && called {
            return Err(self.unknown_function(&word, start));
        } else if in_rule {
            self.push(Token::Name(names::spelled_out(&word)), start);
        } else {
            self.undeclared_word(&word, start, called)?;
        }
        Ok(())
    }

    /// Splits the word just read, which begins at `start`, into the names that it multiplies.
    fn undeclared_word(&mut self, word: &str, start: usize, called: bool) -> Result<()> {
        let vocabulary = self.vocabulary;
        let end = self.position;
        // In a schedule, gamma is the usual name of a factor.
        let is_applied = called && self.dialect == Dialect::Formula;
        if !vocabulary.multiplies_letters && names::is_missing_function(word, is_applied) {
            return Err(self.unknown_function(word, start));
        }
        if vocabulary.has_whole_words && !vocabulary.declares_letters(word) {
            return if called { Err(self.unknown_function(word, start)) } else { self.name(start, end) };
        }

        let mut from = start;
        // The digits of `sin3x` are a number, which is read afresh.
        while from < end && !self.text[from].is_ascii_digit() {
            if !self.text[from].is_alphabetic() {
                return Err(Error::spanning(from..end, "A subscript belongs to a letter, as in x_1."));
            }
            self.position = from + names::first_name_length(&self.text[from..end], vocabulary);
            if called && self.position < end {
                self.position = end;
                return Err(self.unknown_function(word, start));
            }
            self.name(from, end)?;
            from = self.position;
        }
        Ok(())
    }

    /// Pushes the name just read, which begins at `start`, with the `_{1}` or `[0]` after a word that ends at `end`.
    fn name(&mut self, start: usize, end: usize) -> Result<()> {
        let mut name = String::from_iter(&self.text[start..self.position]);
        if name.ends_with('_') && !self.vocabulary.declares(&name) {
            name.pop();
            self.position -= 1;
            name += &self.subscript();
            if self.position < end {
                return Err(Error::spanning(end - 1..end, "Expected a number after _, as in x_1."));
            }
        }
        if !self.vocabulary.declares(&name) {
            name = names::canonical(&name);
        }
        let is_declared = self.vocabulary.declares(&name);
        if !is_declared && let Some(function) = names::function_named(&name, false) {
            self.push(Token::Function(function), start);
            return Ok(());
        }

        if self.position >= end {
            let is_vector = name == "x" || self.vocabulary.vector == Some(&name);
            if is_vector && let Some(index) = self.index() {
                name = format!("x{}", u64::from(index) + u64::from(!self.vocabulary.counts_from_one));
            }
            self.refuse_index(&name, start)?;
        }
        self.push(Token::Name(name), start);
        Ok(())
    }

    /// The number of the `[0]` that comes next.
    fn index(&mut self) -> Option<u32> {
        let start = self.position;
        if self.eat('[')
            && let Ok(index) = self.take_while(|c| c.is_ascii_digit() || c == ' ').trim().parse()
            && self.eat(']')
        {
            return Some(index);
        }
        self.position = start;
        None
    }

    /// `w[0]` and MATLAB's `x(1)` would otherwise be read as products.
    fn refuse_index(&mut self, name: &str, start: usize) -> Result<()> {
        let after_name = self.position;
        let close = if self.eat('[') {
            ']'
        } else if name == "x" && self.eat('(') {
            ')'
        } else {
            return Ok(());
        };
        if !self.take_while(|c| c.is_ascii_digit() || c == '-').is_empty() && self.eat(close) {
            return Err(self.error(start, "Write the coordinates as x[0], x[1], … or x1, x2, …. To multiply, write *."));
        }
        self.position = after_name;
        Ok(())
    }

    pub(super) fn unknown_function(&self, word: &str, start: usize) -> Error {
        let known = || Function::all(self.dialect == Dialect::Rule).map(|(name, _)| name);
        let ending =
            known().filter(|name| word.len() > name.len() && word.ends_with(name)).max_by_key(|name| name.len());
        let advice = match (ending, nearest(word, known())) {
            _ if names::is_missing_function(word, true) => "If its letters are factors, write * after each.".into(),
            (_, Some(name)) if name.replace('_', "") == word => format!("Did you mean {name}?"),
            (Some(name), _) => format!("To multiply, write {}*{name}(…).", &word[..word.len() - name.len()]),
            (_, Some(name)) if strsim::jaro_winkler(&word.to_ascii_lowercase(), name) > 0.8 => {
                format!("Did you mean {name}?")
            }
            _ => format!("To multiply, write {word}*(…)."),
        };
        self.error(start, format!("There is no function “{word}”. {advice}"))
    }
}

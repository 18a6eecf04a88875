//! Which of a formula's names are variables and which are constants, given what its heading and its spec declare.

use super::heading::Heading;
use super::lexer::Dialect;
use super::markup::without_markup;
use super::parser::parse_body;
use super::words::Vocabulary;
use super::{Expr, Formula, LETTERS, MAX_VARIABLES, SumReader, free_names, names};
use crate::error::{Error, Result};

/// What is known about a formula besides its text.
#[derive(Clone, Default)]
pub struct Declared<'a> {
    /// The names that are given a value. Each is one constant, even if a heading has it.
    pub constants: Vec<&'a str>,
    /// The constants of the formula that this one replaces. They only keep a word such as `rate` whole.
    pub previous_constants: Vec<&'a str>,
    /// The number of coordinates, if a point or bounds give it.
    pub coordinates: Option<usize>,
    /// Of both kinds of constants. A sum's limit needs them.
    pub values: Vec<(&'a str, f64)>,
    /// Without it, a sum is an error.
    pub sums: Option<SumReader>,
}

/// How a formula's text was read. Its constraints are read alike.
#[derive(Debug, Default)]
pub(super) struct Reading {
    pub counts_from_one: bool,
    pub has_whole_words: bool,
    pub counts: Vec<(String, f64)>,
    /// With its long sums abbreviated. Empty if it has no sums.
    pub mathml: Vec<String>,
}

/// A formula that is not compiled yet.
pub(super) struct Parsed {
    pub expr: Expr,
    pub variables: Vec<String>,
    pub constants: Vec<String>,
    pub reading: Reading,
}

/// The choices that a text can leave open. They are made alike for all formulas of a problem.
#[derive(Clone, Copy, Default)]
pub(super) struct Convention {
    pub counts_from_one: bool,
    pub multiplies_letters: bool,
}

type NameUse<'a> = (&'a str, std::ops::Range<usize>);

fn variable_number(name: &str) -> Option<usize> {
    let digits =
        name.strip_prefix('x').filter(|digits| !digits.is_empty() && digits.chars().all(|c| c.is_ascii_digit()))?;
    Some(digits.parse().unwrap_or(usize::MAX))
}

pub(super) fn is_default_name(name: &str) -> bool {
    LETTERS.contains(&name) || variable_number(name).is_some_and(|number| number > 0)
}

fn has(names: &[String], name: &str) -> bool {
    names.iter().any(|known| known == name)
}

fn too_many_variables() -> String {
    format!("A formula has at most {MAX_VARIABLES} variables.")
}

/// The variables that a formula without a heading uses: `x`, `y`, `z` or `x1`…`xn`, up to the last one named.
fn infer_variables(uses: &[NameUse]) -> Result<Vec<String>> {
    let mut letter_count = 0;
    // The last use of the highest of `x1`, `x2`, …, and the first use of a name such as `x0`.
    let mut highest = None;
    let mut numbered_count = 0;
    let mut leading_zero = None;
    for (name, span) in uses {
        if let Some(index) = LETTERS.iter().position(|letter| letter == name) {
            letter_count = Ord::max(letter_count, index + 1);
        }
        let Some(number) = variable_number(name) else { continue };
        if leading_zero.is_none() && name.starts_with("x0") {
            leading_zero = Some(span.clone());
        }
        if number > 0 && number >= numbered_count {
            numbered_count = number;
            highest = Some((name, span.clone()));
        }
    }

    let Some((name, span)) = highest else {
        return Ok(LETTERS[..Ord::max(letter_count, 1)].iter().map(|&letter| letter.into()).collect());
    };
    if letter_count > 0 {
        let digits = &name[1..];
        let message = format!("Name the variables x, y, z or x1, x2, …, not both ways. For a power, write x^{digits}.");
        return Err(Error::spanning(span, message));
    }
    if numbered_count > MAX_VARIABLES {
        return Err(Error::spanning(span, too_many_variables()));
    }
    if let Some(span) = leading_zero {
        return Err(Error::spanning(span, "Variables are numbered from x1. To count from zero, write x[0]."));
    }
    Ok((1..=numbered_count).map(|number| format!("x{number}")).collect())
}

fn dimension(formulas: &[Parsed]) -> usize {
    formulas.iter().map(|formula| formula.variables.len()).max().unwrap_or(0)
}

impl Declared<'_> {
    pub fn parse(&self, text: &str) -> Result<Formula> {
        Ok(self.parse_all(&[text])?.remove(0))
    }

    /// Formulas of the same variables, such as the objectives of one problem.
    pub fn parse_all(&self, texts: &[&str]) -> Result<Vec<Formula>> {
        let mut parsed = self.read_counted(texts, false);
        // With the constants c, o and t, and no other use of them, `cot x` is their product.
        if !self.constants.is_empty() && !self.has_these_constants(&parsed) {
            let as_letters = self.read_counted(texts, true);
            if self.has_these_constants(&as_letters) {
                parsed = as_letters;
            }
        }
        Ok(texts.iter().zip(parsed?).map(|(&text, parsed)| Formula::compile(text.into(), parsed)).collect())
    }

    fn has_these_constants(&self, formulas: &Result<Vec<Parsed>>) -> bool {
        let Ok(formulas) = formulas else { return false };
        let is_count = |formula: &Parsed, name: &str| formula.reading.counts.iter().any(|(count, _)| count == name);
        let is_used =
            |name: &&str| formulas.iter().any(|formula| has(&formula.constants, name) || is_count(formula, name));
        let is_given = |formula: &Parsed| formula.constants.iter().all(|name| self.constants.contains(&name.as_str()));
        self.constants.iter().all(is_used) && formulas.iter().all(is_given)
    }

    /// Counts indices from 1 if none is 0, unless there are enough coordinates to count from 0.
    fn read_counted(&self, texts: &[&str], multiplies_letters: bool) -> Result<Vec<Parsed>> {
        let from_zero = self.read(texts, Convention { counts_from_one: false, multiplies_letters });
        let needed = from_zero.as_deref().map_or(usize::MAX, dimension);
        if self.coordinates.is_some_and(|count| count >= needed) || !texts.iter().any(|text| text.contains('[')) {
            return from_zero;
        }
        let has_zero = |formula: &Parsed| formula.expr.names().iter().any(|(name, _)| *name == "x0");
        match self.read(texts, Convention { counts_from_one: true, multiplies_letters }) {
            Ok(from_one) if dimension(&from_one) < needed && !from_one.iter().any(has_zero) => Ok(from_one),
            _ => from_zero,
        }
    }

    pub(super) fn read(&self, texts: &[&str], convention: Convention) -> Result<Vec<Parsed>> {
        let mut bodies = Vec::new();
        let mut widest = Vec::new();
        for text in texts {
            let (heading, body) = self.split(text, convention).map_err(|error| error.in_text(text))?;
            if heading.variables.len() > widest.len() {
                widest.clone_from(&heading.variables);
            }
            bodies.push((heading, body));
        }

        let mut formulas = Vec::new();
        for (text, (mut heading, body)) in texts.iter().zip(bodies) {
            // A name is the same coordinate in every formula.
            if heading.variables.iter().all(|name| has(&widest, name)) {
                heading.variables.clone_from(&widest);
            }
            formulas.push(self.read_body(heading, body, convention).map_err(|error| error.in_text(text))?);
        }
        Ok(formulas)
    }

    /// The heading, and the text that is left without it.
    fn split(&self, text: &str, convention: Convention) -> Result<(Heading, Vec<char>)> {
        let mut body = without_markup(text)?;
        if !convention.multiplies_letters {
            body.iter_mut().for_each(|letter| *letter = names::plain_letter(*letter));
        }
        let mut heading = Heading::take(&mut body)?;
        heading.variables.retain(|name| !convention.multiplies_letters && !self.constants.contains(&name.as_str()));

        let variables = &heading.variables;
        if variables.len() > MAX_VARIABLES {
            return Err(Error::spanning(0..1, too_many_variables()));
        }
        if let Some(index) = (0..variables.len()).find(|&index| has(&variables[..index], &variables[index])) {
            return Err(Error::spanning(0..1, format!("The heading has “{}” twice.", variables[index])));
        }
        Ok((heading, body))
    }

    /// A text that can be read without sums is, so that `\|x\|` alone stays an absolute value.
    pub(super) fn read_body(&self, heading: Heading, body: Vec<char>, convention: Convention) -> Result<Parsed> {
        match (self.read_plain(&heading, &body, convention), self.sums) {
            (Err(refusal), Some(SumReader(read))) => read(self, heading, &body, convention, refusal),
            (parsed, _) => parsed,
        }
    }

    pub(super) fn read_plain(&self, heading: &Heading, body: &[char], convention: Convention) -> Result<Parsed> {
        let mut constants = self.constants.clone();
        constants.extend(heading.constants.iter().map(String::as_str));
        let mut declared = constants.clone();
        declared.extend(heading.variables.iter().map(String::as_str));
        declared.extend(self.previous_constants.iter().filter(|name| names::is_plain_word(name)));
        let vocabulary = Vocabulary {
            declared,
            has_whole_words: heading.is_python,
            multiplies_letters: convention.multiplies_letters,
            vector: heading.variables.first().filter(|_| heading.variables.len() == 1).map(String::as_str),
            counts_from_one: convention.counts_from_one,
        };
        let expr = parse_body(body.to_vec(), Dialect::Formula, &vocabulary)?;

        let mut uses = expr.names();
        uses.retain(|(name, _)| !constants.contains(name));
        let variables = self.variables(&heading.variables, &uses)?;
        let constants = free_names(&expr, &variables, &constants)?;
        let Convention { counts_from_one, .. } = convention;
        let reading = Reading { counts_from_one, has_whole_words: heading.is_python, ..Reading::default() };
        Ok(Parsed { expr, variables, constants, reading })
    }

    /// The heading's variables. It gives way to the default names if the formula uses none of its others, and it lacks
    /// one, as in `f(x) = x1 + x2`, or does not fit the number of coordinates.
    fn variables(&self, heading: &[String], uses: &[NameUse]) -> Result<Vec<String>> {
        let is_used = |accepts: &dyn Fn(&str) -> bool| uses.iter().any(|(name, _)| accepts(name));
        if is_used(&|name| has(heading, name) && !is_default_name(name)) {
            return Ok(heading.to_vec());
        }
        let inferred = infer_variables(uses);
        if heading.is_empty() || is_used(&|name| is_default_name(name) && !has(heading, name)) {
            return inferred;
        }
        match (inferred, self.coordinates) {
            (Ok(inferred), Some(count)) if count != heading.len() && count >= inferred.len() => Ok(inferred),
            _ => Ok(heading.to_vec()),
        }
    }
}

//! Typed formulas, with exact derivatives.
//!
//! ```
//! let formula = talweg::Formula::parse("x^2 + a y^2")?;
//! assert_eq!(formula.constants(), ["a"]);
//! let slope = formula.slope(&[-2.0, 3.0], &[10.0]);
//! assert_eq!((slope.value, slope.gradient), (94.0, vec![-4.0, 60.0]));
//! # Ok::<(), talweg::Error>(())
//! ```

mod evaluation;
mod expr;
mod function;
mod lexer;
mod names;
mod parser;
pub mod python;
pub mod typeset;

pub use evaluation::Evaluation;
pub use expr::{Comparison, Expr, Scope, builtin_constant};
pub use function::Function;
pub use lexer::Dialect;
pub use parser::{Assignment, parse_assignments, parse_expression};

use crate::error::{Error, Result};
use crate::graph::{Graph, Tape, Traced};
use crate::scalar::Scalar;
use serde::{Serialize, Serializer};
use std::sync::OnceLock;

pub const MAX_VARIABLES: usize = 100;
const MAX_CONSTANTS: usize = 32;
const LETTERS: [&str; 3] = ["x", "y", "z"];

/// A function of some variables and constants.
///
/// Its methods take a point with at least [`Formula::dimension`] coordinates and a value for each of
/// [`Formula::constants`]; missing numbers count as NaN.
#[derive(Debug)]
pub struct Formula {
    /// The text that it was parsed from, after a minus sign for each negation.
    source: String,
    expr: Expr,
    variables: Vec<String>,
    constants: Vec<String>,
    /// Each tape reads the variables and then the constants.
    value: Tape,
    /// Gives the value, whether it is undefined, and the gradient.
    slope: Tape,
    hessian: OnceLock<Tape>,
}

/// As its text, for the cache keys of stages.
#[doc(hidden)]
impl Serialize for Formula {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.source)
    }
}

/// A formula's value and gradient at a point.
#[derive(Clone, Debug)]
pub struct Slope<S> {
    pub value: S,
    /// 1 outside the formula's domain, where the other fields mean nothing; else 0.
    pub undefined: S,
    pub gradient: Vec<S>,
}

fn variable_number(name: &str) -> Option<usize> {
    let digits =
        name.strip_prefix('x').filter(|digits| !digits.is_empty() && digits.chars().all(|c| c.is_ascii_digit()))?;
    Some(digits.parse().unwrap_or(usize::MAX))
}

/// The variables that a formula without a heading uses: `x`, `y`, `z` or `x1`…`xn`, up to the last one named.
fn infer_variables(expr: &Expr) -> Result<Vec<String>> {
    let mut letter_count = 0;
    // The last use of the highest of `x1`, `x2`, …, and the first use of a name such as `x0`.
    let mut highest = None;
    let mut numbered_count = 0;
    let mut leading_zero = None;
    for (name, span) in expr.names() {
        if let Some(index) = LETTERS.iter().position(|letter| *letter == name) {
            letter_count = Ord::max(letter_count, index + 1);
        }
        let Some(number) = variable_number(name) else { continue };
        if leading_zero.is_none() && name.starts_with("x0") {
            leading_zero = Some(span.clone());
        }
        if number > 0 && number >= numbered_count {
            numbered_count = number;
            highest = Some((name, span));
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
        return Err(Error::spanning(span, format!("A formula has at most {MAX_VARIABLES} variables.")));
    }
    if let Some(span) = leading_zero {
        return Err(Error::spanning(span, "Variables are numbered from x1. To count from zero, write x[0]."));
    }
    Ok((1..=numbered_count).map(|number| format!("x{number}")).collect())
}

/// The names in `expr` that are neither `bound` nor built in, in order of first use.
pub fn free_names(expr: &Expr, bound: &[impl AsRef<str>]) -> Result<Vec<String>> {
    let mut free: Vec<String> = Vec::new();
    for (name, span) in expr.names() {
        let known = builtin_constant(name).is_some() || bound.iter().any(|bound| bound.as_ref() == name);
        if !known && !free.iter().any(|seen| seen == name) {
            if free.len() == MAX_CONSTANTS {
                return Err(Error::spanning(span, format!("A formula has at most {MAX_CONSTANTS} free letters.")));
            }
            free.push(name.into());
        }
    }
    Ok(free)
}

fn graph_inputs(graph: &Graph, count: usize) -> Vec<Traced<'_>> {
    (0..count).map(|index| graph.input(index)).collect()
}

impl Formula {
    pub fn parse(text: &str) -> Result<Self> {
        let (expr, heading) = parse_expression(text, Dialect::Formula)?;
        // A heading names the variables only where the default names are absent, as in f(u, v) = u² + v².
        let is_default_name = |name: &str| LETTERS.contains(&name) || variable_number(name).is_some();
        let renames =
            (1..=MAX_VARIABLES).contains(&heading.len()) && !expr.names().iter().any(|(name, _)| is_default_name(name));
        let variables = if renames { heading } else { infer_variables(&expr).map_err(|error| error.in_text(text))? };
        let constants = free_names(&expr, &variables).map_err(|error| error.in_text(text))?;

        Ok(Self::compile(text.into(), expr, variables, constants))
    }

    pub fn negated(self) -> Self {
        Self::compile(format!("-({})", self.source), Expr::Negate(Box::new(self.expr)), self.variables, self.constants)
    }

    pub fn has_variables(&self) -> bool {
        self.expr.names().iter().any(|(name, _)| self.variables.iter().any(|variable| variable == name))
    }

    fn compile(source: String, expr: Expr, variables: Vec<String>, constants: Vec<String>) -> Self {
        let graph = Graph::default();
        let inputs = graph_inputs(&graph, variables.len() + constants.len());
        // Every name is a variable or a constant. Any other would make the formula undefined.
        let input_named = |name: &str| match variables.iter().chain(&constants).position(|known| known == name) {
            Some(index) => inputs[index],
            None => Traced::of(f64::NAN),
        };
        let output = expr.evaluate_with(&input_named);

        let tape = graph.tape(&[output]);
        let gradient = tape.derivatives(&inputs, variables.len()).concat();
        let undefined = tape.undefined(&inputs)[0];

        let slope = graph.tape(&[vec![output, undefined], gradient].concat());
        let value = graph.tape(&[output, undefined]);
        Self { source, expr, variables, constants, value, slope, hessian: OnceLock::new() }
    }

    pub fn dimension(&self) -> usize {
        self.variables.len()
    }

    /// The name of a coordinate, which may lie beyond those that the formula uses.
    pub fn variable(&self, index: usize) -> String {
        match (self.variables.get(index), LETTERS.get(index)) {
            (Some(name), _) => name.clone(),
            (_, Some(&letter)) if self.variables[0] == "x" => letter.into(),
            _ => format!("x{}", index + 1),
        }
    }

    /// The free letters, in order of first use.
    pub fn constants(&self) -> &[String] {
        &self.constants
    }

    /// The formula with every product and grouping explicit.
    pub fn read_as(&self) -> String {
        typeset::plain(&self.expr)
    }

    /// The contents of one `<math>` element per term.
    pub fn mathml(&self) -> Vec<String> {
        typeset::mathml_terms(&self.expr)
    }

    /// The number of operations in one gradient.
    pub fn cost(&self) -> usize {
        self.slope.size()
    }

    fn inputs<S: Scalar>(&self, x: &[S], constants: &[S]) -> Vec<S> {
        let padded = |values: &[S], index: usize| values.get(index).copied().unwrap_or(S::of(f64::NAN));
        let variables = (0..self.variables.len()).map(|index| padded(x, index));
        variables.chain((0..self.constants.len()).map(|index| padded(constants, index))).collect()
    }

    /// The value, and 1 if it is undefined.
    pub fn value<S: Scalar>(&self, x: &[S], constants: &[S]) -> (S, S) {
        let outputs = self.value.evaluate(&self.inputs(x, constants));
        (outputs[0], outputs[1])
    }

    /// At a kink the derivatives of `abs`, `sqrt` and `relu` are 0, and a tie in `min` or `max` is split evenly.
    pub fn slope<S: Scalar>(&self, x: &[S], constants: &[S]) -> Slope<S> {
        let outputs = self.slope.evaluate(&self.inputs(x, constants));
        let mut gradient = outputs[2..].to_vec();
        gradient.resize(x.len(), S::of(0.0));
        Slope { value: outputs[0], undefined: outputs[1], gradient }
    }

    pub fn hessian(&self, x: &[f64], constants: &[f64]) -> Vec<Vec<f64>> {
        let n = self.dimension();
        let tape = self.hessian.get_or_init(|| self.hessian_tape());
        let entries = tape.evaluate(&self.inputs(x, constants));

        let entry = |row: usize, column: usize| if row < n && column < n { entries[row * n + column] } else { 0.0 };
        (0..x.len()).map(|row| (0..x.len()).map(|column| entry(row, column)).collect()).collect()
    }

    /// Gives the Hessian row by row. Both triangles use the upper one's nodes, so it is exactly symmetric.
    fn hessian_tape(&self) -> Tape {
        let n = self.dimension();
        let graph = Graph::default();
        let inputs = graph_inputs(&graph, n + self.constants.len());
        let derivatives = self.slope.derivatives(&inputs, n);

        let mut entries = Vec::with_capacity(n * n);
        for index in 0..n * n {
            let row = Ord::min(index / n, index % n);
            let column = Ord::max(index / n, index % n);
            // The gradient follows the value and the flag.
            entries.push(derivatives[row][2 + column]);
        }
        graph.tape(&entries)
    }
}

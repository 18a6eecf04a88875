//! Typed formulas, with exact derivatives.
//!
//! ```
//! let formula = talweg::Formula::parse("x^2 + a y^2")?;
//! assert_eq!(formula.constants(), ["a"]);
//! let slope = formula.slope(&[-2.0, 3.0], &[10.0]);
//! assert_eq!((slope.value, slope.gradient), (94.0, vec![-4.0, 60.0]));
//! # Ok::<(), talweg::Error>(())
//! ```

mod calls;
mod column_relations;
mod conditions;
mod declared;
mod erf;
mod evaluation;
mod expr;
mod function;
mod heading;
mod latex;
mod lexer;
mod markup;
mod model;
mod names;
mod parser;
mod relations;
mod sums;
pub mod typeset;
mod words;

pub use column_relations::ColumnRelation;
pub use declared::Declared;
pub use evaluation::Evaluation;
pub use expr::{Comparison, Expr, builtin_constant};
pub use function::Function;
pub use model::{Model, OverColumns, column_identifiers};
pub use parser::{Assignment, parse_assignments, parse_schedule};
pub use relations::Relation;
pub use sums::{SUMS, SumReader, may_have_sums};

use crate::error::{Error, Result};
use crate::graph::{Graph, Tape, Traced};
use crate::scalar::Scalar;
use declared::{Convention, Parsed, Reading};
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
    reading: Reading,
    /// Each tape reads the variables and then the constants.
    value: Tape,
    /// Gives the value, whether it is undefined, and the gradient.
    slope: Tape,
    hessian: OnceLock<Tape>,
    /// It reads a direction after the constants.
    hessian_product: OnceLock<Tape>,
}

/// As its text and its names, which depend on what was declared. It is for the cache keys of stages.
#[doc(hidden)]
impl Serialize for Formula {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let variables = self.variables.join(",");
        let constants = self.constants.join(",");
        (format!("({variables};{constants}){}", self.source), &self.reading.counts).serialize(serializer)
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

/// The names in `expr` that are not `bound`, in order of first use. `pi` and `e` count only if they are `declared`.
fn free_names(expr: &Expr, bound: &[impl AsRef<str>], declared: &[&str]) -> Result<Vec<String>> {
    let mut free: Vec<String> = Vec::new();
    for (name, span) in expr.names() {
        let is_builtin = builtin_constant(name).is_some() && !declared.contains(&name);
        let known = is_builtin || bound.iter().any(|bound| bound.as_ref() == name);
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
    /// Reads a formula, in which `x[0]` is the first coordinate.
    pub fn parse(text: &str) -> Result<Self> {
        let mut parsed = Declared { sums: Some(SUMS), ..Declared::default() }.read(&[text], Convention::default())?;
        Ok(Self::compile(text.into(), parsed.remove(0)))
    }

    pub fn negated(self) -> Self {
        let expr = Expr::Negate(Box::new(self.expr));
        let parsed = Parsed { expr, variables: self.variables, constants: self.constants, reading: self.reading };
        Self::compile(format!("-({})", self.source), parsed)
    }

    pub fn has_variables(&self) -> bool {
        self.expr.names().iter().any(|(name, _)| self.variables.iter().any(|variable| variable == name))
    }

    fn compile(source: String, Parsed { expr, variables, constants, reading }: Parsed) -> Self {
        let graph = Graph::default();
        let inputs = graph_inputs(&graph, variables.len() + constants.len());
        // Every name is a variable, a constant or built in. Any other would make the formula undefined.
        let input_named = |name: &str| match variables.iter().chain(&constants).position(|known| known == name) {
            Some(index) => inputs[index],
            None => Traced::of(builtin_constant(name).unwrap_or(f64::NAN)),
        };
        let output = expr.evaluate_names(&input_named);

        let tape = graph.tape(&[output]);
        let gradient = tape.derivatives(&inputs, variables.len()).concat();
        let undefined = tape.undefined(&inputs)[0];

        let slope = graph.tape(&[vec![output, undefined], gradient].concat());
        let value = graph.tape(&[output, undefined]);
        Self {
            source,
            expr,
            variables,
            constants,
            reading,
            value,
            slope,
            hessian: OnceLock::new(),
            hessian_product: OnceLock::new(),
        }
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
        if self.reading.mathml.is_empty() { typeset::mathml_terms(&self.expr) } else { self.reading.mathml.clone() }
    }

    /// The letters that count the terms of its sums, with the values that it was read with.
    #[doc(hidden)]
    pub fn counts(&self) -> &[(String, f64)] {
        &self.reading.counts
    }

    #[doc(hidden)]
    pub fn expr(&self) -> &Expr {
        &self.expr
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

    /// The Hessian times `direction`, at the cost of a few gradients.
    pub(crate) fn hessian_product<S: Scalar>(&self, x: &[S], constants: &[S], direction: &[S]) -> Vec<S> {
        let tape = self.hessian_product.get_or_init(|| {
            let graph = Graph::default();
            let count = self.dimension() + self.constants.len();
            let inputs = graph_inputs(&graph, count + self.dimension());
            graph.tape(&self.slope.derivatives_along(&inputs, &|index| inputs.get(count + index).copied())[2..])
        });
        let mut inputs = self.inputs(x, constants);
        inputs.extend(direction);
        let mut product = tape.evaluate(&inputs);
        product.resize(x.len(), S::of(0.0));
        product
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

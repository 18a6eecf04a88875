//! Parses a typed rule, and infers which of its names are state, hyperparameters and vectors.

use crate::error::{Error, Result};
use crate::formula::{Assignment, Expr, Function, builtin_constant, parse_assignments, typeset};

const MAX_LINES: usize = 100;
const MAX_HYPERPARAMETERS: usize = 32;
/// The other keys of a run, which a hyperparameter would collide with.
const KEYS_OF_A_RUN: &[&str] = &["optimizer", "rule", "label", "schedule"];

#[derive(Debug)]
pub struct TypedRule {
    pub(super) lines: Vec<Assignment>,
    pub hyperparameters: Vec<String>,
    pub(super) state: Vec<String>,
    /// The names that have one number per coordinate.
    pub(super) vectors: Vec<String>,
    /// Whether the gradient at `x` is needed; a rule that only calls `grad` is not charged for it.
    pub(super) reads_g: bool,
}

fn calls_oracle(expr: &Expr) -> bool {
    matches!(expr, Expr::Call(Function::Grad | Function::Loss | Function::Rand | Function::Randn, _))
        || expr.children().into_iter().any(calls_oracle)
}

/// Whether it calls a function that combines the coordinates into one number.
fn combines_coordinates(expr: &Expr) -> bool {
    use Function::{Dot, Loss, MaxAbs, Mean, Norm, Sum};
    matches!(expr, Expr::Call(Loss | Norm | MaxAbs | Sum | Mean | Dot, _))
        || expr.children().into_iter().any(combines_coordinates)
}

fn is_vector(expr: &Expr, vectors: &[String]) -> bool {
    match expr {
        Expr::Name(name, _) => vectors.contains(name),
        Expr::Call(function, _) if !function.is_elementwise() => matches!(function, Function::Grad | Function::Randn),
        _ => expr.children().into_iter().any(|child| is_vector(child, vectors)),
    }
}

fn check_line(line: &Assignment, lines: &[Assignment], index: usize) -> Result<()> {
    let refuse = |message: &str| Err(Error::spanning(line.span.clone(), message));
    if line.target == "t" || line.target == "T" || builtin_constant(&line.target).is_some() {
        return refuse("This name has a fixed meaning. Choose another.");
    }
    if !line.initial {
        return Ok(());
    }

    let is_set = |name: &str| lines[..index].iter().any(|earlier| earlier.initial && earlier.target == name);
    let changes = |name: &str| ["g", "t", "lr"].contains(&name) || lines.iter().any(|line| line.target == name);
    let reads_too_early = line.value.names().iter().any(|(name, _)| *name != "x" && changes(name) && !is_set(name));
    let sets_input = ["x", "g", "lr"].contains(&line.target.as_str());
    if sets_input || reads_too_early || calls_oracle(&line.value) {
        return refuse("An init line gives state its first value, from x, numbers and hyperparameters only.");
    }
    Ok(())
}

/// `x`, `g`, and every name that some line gives a vector.
fn vector_names(lines: &[Assignment]) -> Vec<String> {
    let mut vectors = vec!["x".to_string(), "g".to_string()];
    while let Some(line) = lines.iter().find(|line| !vectors.contains(&line.target) && is_vector(&line.value, &vectors))
    {
        vectors.push(line.target.clone());
    }
    vectors
}

fn add_once(names: &mut Vec<String>, name: &str) {
    if !names.iter().any(|known| known == name) {
        names.push(name.into());
    }
}

impl TypedRule {
    pub fn parse(text: &str) -> Result<Self> {
        Self::infer(parse_assignments(text)?).map_err(|error| error.in_text(text))
    }

    fn infer(lines: Vec<Assignment>) -> Result<Self> {
        if !lines.iter().any(|line| line.target == "x") {
            return Err(Error::input("The rule never moves the point. End it with a line such as x = x - lr*g."));
        }
        if lines.len() > MAX_LINES {
            return Err(Error::input(format!("A rule has at most {MAX_LINES} lines.")));
        }

        let mut hyperparameters = Vec::<String>::new();
        let mut state = Vec::<String>::new();
        let mut reads_g = false;
        let mut assigned = vec!["x", "lr", "t", "T"];
        for (index, line) in lines.iter().enumerate() {
            check_line(line, &lines, index)?;
            let initialized = line.initial.then(|| (line.target.as_str(), line.span.clone()));
            for (name, span) in line.value.names().into_iter().chain(initialized) {
                // An init line runs before any step, when only the start and the budget are known.
                let has_value = if line.initial { name == "x" || name == "T" } else { assigned.contains(&name) };
                if has_value || builtin_constant(name).is_some() {
                    continue;
                }
                if name == "g" {
                    reads_g = true;
                } else if lines.iter().any(|line| line.target == name) {
                    add_once(&mut state, name);
                } else if ["grad", "gradient", "dx"].contains(&name) {
                    return Err(Error::spanning(span, "The gradient is called g; at another point it is grad(p)."));
                } else if KEYS_OF_A_RUN.contains(&name) {
                    return Err(Error::spanning(span, "This name is taken. Choose another."));
                } else {
                    add_once(&mut hyperparameters, name);
                }
            }
            if !line.initial {
                assigned.push(&line.target);
            }
        }

        if hyperparameters.len() > MAX_HYPERPARAMETERS {
            return Err(Error::input(format!("A rule has at most {MAX_HYPERPARAMETERS} hyperparameters.")));
        }
        let vectors = vector_names(&lines);
        Ok(Self { lines, hyperparameters, state, vectors, reads_g })
    }

    /// The lines of one step.
    pub fn step_lines(&self) -> impl Iterator<Item = &Assignment> {
        self.lines.iter().filter(|line| !line.initial)
    }

    pub fn line_mathml(line: &Assignment) -> Vec<String> {
        let arrow = if line.initial { "<mtext>&#160;starts at&#160;</mtext>" } else { "<mo form=\"infix\">←</mo>" };
        [vec![typeset::name_mathml(&line.target) + arrow], typeset::mathml_terms(&line.value)].concat()
    }

    pub fn mathml(&self) -> Vec<Vec<String>> {
        self.lines.iter().map(Self::line_mathml).collect()
    }

    pub fn reads(&self, name: &str) -> bool {
        self.lines.iter().any(|line| line.value.names().iter().any(|(used, _)| *used == name))
    }

    pub fn is_elementwise(&self) -> bool {
        !self.lines.iter().any(|line| combines_coordinates(&line.value))
    }

    pub fn reads_g(&self) -> bool {
        self.reads_g
    }
}

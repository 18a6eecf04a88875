//! Parses a typed rule, and infers which of its names are state, hyperparameters and vectors.

use crate::error::{Error, Result};
use crate::formula::{Assignment, Expr, Function, builtin_constant, parse_assignments, typeset};
use crate::scalar::Binary;

const MAX_LINES: usize = 100;
const MAX_HYPERPARAMETERS: usize = 32;
/// The other keys of a run, which a hyperparameter would collide with.
const KEYS_OF_A_RUN: &[&str] = &["optimizer", "rule", "label", "schedule"];

#[derive(Debug)]
pub struct TypedRule {
    pub lines: Vec<Assignment>,
    pub hyperparameters: Vec<String>,
    /// The names that it remembers between steps.
    pub state: Vec<String>,
    /// The names that have one number per coordinate.
    pub(super) vectors: Vec<String>,
    /// Whether the gradient at `x` is needed; a rule that only calls `grad` is not charged for it.
    pub(super) reads_g: bool,
}

fn calls_in(expr: &Expr, test: &dyn Fn(Function) -> bool) -> usize {
    expr.count(&|part| matches!(part, Expr::Call(function, _) if test(*function)))
}

fn is_vector(expr: &Expr, vectors: &[String]) -> bool {
    match expr {
        Expr::Name(name, _) => vectors.contains(name),
        Expr::Call(function, _) if !function.is_elementwise() => {
            function.knows_layers() || matches!(function, Function::Grad | Function::Hvp | Function::Randn)
        }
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
    if sets_input || reads_too_early || line.is_stop() || calls_in(&line.value, &Function::asks_oracle) > 0 {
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
        if let Some(line) = lines.iter().find(|line| line.is_stop() && is_vector(&line.value, &vectors)) {
            return Err(Error::spanning(line.span.clone(), "A stop needs one condition, such as norm(g) < 1e-8."));
        }
        Ok(Self { lines, hyperparameters, state, vectors, reads_g })
    }

    /// The lines of one step.
    pub fn step_lines(&self) -> impl Iterator<Item = &Assignment> {
        self.lines.iter().filter(|line| !line.initial)
    }

    pub fn line_mathml(line: &Assignment) -> Vec<String> {
        let arrow = if line.initial { "<mtext>&#160;starts at&#160;</mtext>" } else { "<mo form=\"infix\">←</mo>" };
        let head = if line.is_stop() {
            "<mtext>stop if&#160;</mtext>".into()
        } else {
            typeset::name_mathml(&line.target) + arrow
        };
        [vec![head], typeset::mathml_terms(&line.value)].concat()
    }

    pub fn mathml(&self) -> Vec<Vec<String>> {
        self.lines.iter().map(Self::line_mathml).collect()
    }

    pub fn reads(&self, name: &str) -> bool {
        self.lines.iter().any(|line| line.value.names().iter().any(|(used, _)| *used == name))
    }

    /// Whether `expr` has one number for each coordinate.
    pub fn is_vector(&self, expr: &Expr) -> bool {
        is_vector(expr, &self.vectors)
    }

    pub fn has_vector(&self, name: &str) -> bool {
        self.vectors.iter().any(|vector| vector == name)
    }

    /// The number of calls of the functions that pass the `test`.
    pub fn calls_where(&self, test: &dyn Fn(Function) -> bool) -> usize {
        self.lines.iter().map(|line| calls_in(&line.value, test)).sum()
    }

    pub fn calls(&self, function: Function) -> usize {
        self.calls_where(&|called| called == function)
    }

    /// The gradients, losses and Hessian-vector products of one step.
    pub fn evaluations(&self) -> usize {
        usize::from(self.reads_g) + self.calls(Function::Grad) + self.calls(Function::Loss) + self.calls(Function::Hvp)
    }

    pub fn knows_layers(&self) -> bool {
        self.calls_where(&Function::knows_layers) > 0
    }

    /// Whether it may divide by a norm or a dot product, which are 0 at a minimum.
    pub fn may_break_down(&self) -> bool {
        let divides =
            |part: &Expr| matches!(part, Expr::Chain(_, rest) if rest.iter().any(|(op, _)| *op == Binary::Div));
        self.calls_where(&Function::reduces) > 0 && self.lines.iter().any(|line| line.value.count(&divides) > 0)
    }

    pub fn may_stop(&self) -> bool {
        self.may_break_down() || self.lines.iter().any(Assignment::is_stop)
    }

    /// Whether each coordinate needs only its own gradients and state.
    pub fn is_elementwise(&self) -> bool {
        let combines = |function: Function| function.reduces() || function.knows_layers() || function == Function::Hvp;
        self.calls_where(&combines) == 0 && !self.may_stop()
    }

    pub fn reads_g(&self) -> bool {
        self.reads_g
    }
}

//! Update rules that users type, such as `m = b*m + g; x = x - lr*sign(m)`.
//!
//! `x` is the point, `g` the gradient where the step begins, `lr` the scheduled rate and `t` the step,
//! from 0 to `T` − 1.
//! A name that is read before it is assigned is state, which starts at 0 unless an `init` line says otherwise.
//! A name that is never assigned is a hyperparameter.

use super::rules::{Oracle, Rule, State, StepInput};
use crate::error::{Error, Result};
use crate::formula::{Assignment, Expr, Function, Scope, builtin_constant, parse_assignments, typeset};
use crate::random::Distribution;
use crate::scalar::{Scalar, dot, max_abs, norm, sum, zeros};
use crate::spec::Settings;
use std::sync::Arc;

const MOST_LINES: usize = 100;
const MOST_HYPERPARAMETERS: usize = 32;
/// The other keys of a run, which a hyperparameter would collide with.
const KEYS_OF_A_RUN: &[&str] = &["optimizer", "rule", "label", "schedule"];

#[derive(Debug)]
pub struct TypedRule {
    lines: Vec<Assignment>,
    pub hyperparameters: Vec<String>,
    state: Vec<String>,
    /// The names that have one number per coordinate.
    vectors: Vec<String>,
    /// Whether the gradient at `x` is needed; a rule that only calls `grad` is not charged for it.
    reads_g: bool,
}

fn calls_the_run(expr: &Expr) -> bool {
    matches!(expr, Expr::Call(Function::Grad | Function::Loss | Function::Rand | Function::Randn, _))
        || expr.children().into_iter().any(calls_the_run)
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
    let is_set = |name: &str| lines[..index].iter().any(|earlier| earlier.initial && earlier.target == name);
    let changes = |name: &str| ["g", "t", "lr"].contains(&name) || lines.iter().any(|line| line.target == name);
    let too_early = line.value.names().iter().any(|(name, _)| *name != "x" && changes(name) && !is_set(name));
    if line.initial && (["x", "g", "lr"].contains(&line.target.as_str()) || too_early || calls_the_run(&line.value)) {
        return refuse("An init line gives state its first value, from x, numbers and hyperparameters only.");
    }
    Ok(())
}

impl TypedRule {
    pub fn parse(text: &str) -> Result<Self> {
        Self::infer(parse_assignments(text)?).map_err(|error| error.in_text(text))
    }

    fn infer(lines: Vec<Assignment>) -> Result<Self> {
        if !lines.iter().any(|line| line.target == "x") {
            return Err(Error::input("The rule never moves the point. End it with a line such as x = x - lr*g."));
        } else if lines.len() > MOST_LINES {
            return Err(Error::input(format!("A rule has at most {MOST_LINES} lines.")));
        }
        let mut hyperparameters = Vec::<String>::new();
        let mut state = Vec::<String>::new();
        let mut reads_g = false;
        let mut assigned = vec!["x", "lr", "t", "T"];
        for (index, line) in lines.iter().enumerate() {
            check_line(line, &lines, index)?;
            let initialized = line.initial.then(|| (line.target.as_str(), line.span.clone()));
            for (name, span) in line.value.names().into_iter().chain(initialized) {
                let list = match name {
                    _ if builtin_constant(name).is_some()
                        || (assigned.contains(&name) && (!line.initial || name == "x" || name == "T")) =>
                    {
                        continue;
                    }
                    "g" => {
                        reads_g = true;
                        continue;
                    }
                    _ if lines.iter().any(|line| line.target == name) => &mut state,
                    "grad" | "gradient" | "dx" => {
                        return Err(Error::spanning(span, "The gradient is called g; at another point it is grad(p)."));
                    }
                    _ if KEYS_OF_A_RUN.contains(&name) => {
                        return Err(Error::spanning(span, "This name is taken. Choose another."));
                    }
                    _ => &mut hyperparameters,
                };
                if !list.iter().any(|known| known == name) {
                    list.push(name.into());
                }
            }
            if !line.initial {
                assigned.push(&line.target);
            }
        }
        if hyperparameters.len() > MOST_HYPERPARAMETERS {
            return Err(Error::input(format!("A rule has at most {MOST_HYPERPARAMETERS} hyperparameters.")));
        }
        let mut vectors = vec!["x".to_string(), "g".to_string()];
        while let Some(line) =
            lines.iter().find(|line| !vectors.contains(&line.target) && is_vector(&line.value, &vectors))
        {
            vectors.push(line.target.clone());
        }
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

    pub fn reads_g(&self) -> bool {
        self.reads_g
    }
}

/// A typed rule at work.
pub struct Interpreter<S> {
    rule: Arc<TypedRule>,
    n: usize,
    values: Vec<(String, Vec<S>)>,
    /// From the last step: `g` if it was read, then the value of each line.
    pub history: Vec<Vec<S>>,
}

struct Environment<'a, 'o, S> {
    values: &'a [(String, Vec<S>)],
    n: usize,
    oracle: Option<&'a mut (dyn Oracle<S> + 'o)>,
}

fn look_up<S: Scalar>(values: &[(String, Vec<S>)], name: &str) -> Vec<S> {
    let found = values.iter().find(|(known, _)| known == name);
    found.map_or_else(|| vec![S::of(builtin_constant(name).unwrap_or(0.0))], |(_, value)| value.clone())
}

fn spread<S: Scalar>(value: &[S], length: usize) -> Vec<S> {
    value.iter().copied().cycle().take(length).collect()
}

impl<S: Scalar> Scope<S> for Environment<'_, '_, S> {
    fn value(&mut self, name: &str) -> Vec<S> {
        look_up(self.values, name)
    }

    fn call(&mut self, function: Function, arguments: &[Vec<S>]) -> Vec<S> {
        let n = self.n;
        let point = |index: usize| spread(&arguments[index], n);
        let number = match (function, &mut self.oracle) {
            (Function::Grad, Some(oracle)) => return oracle.gradient(&point(0)),
            (Function::Randn, Some(oracle)) => return (0..n).map(|_| oracle.draw(Distribution::Normal)).collect(),
            (Function::Loss, Some(oracle)) => oracle.loss(&point(0)),
            (Function::Rand, Some(oracle)) => oracle.draw(Distribution::Uniform),
            (Function::Norm, _) => norm(&arguments[0]),
            (Function::MaxAbs, _) => max_abs(&arguments[0]),
            (Function::Sum, _) => sum(point(0)),
            (Function::Mean, _) => sum(point(0)) / S::of(n as f64),
            (Function::Dot, _) => dot(&point(0), &point(1)),
            _ => S::of(f64::NAN),
        };
        vec![number]
    }
}

impl<S: Scalar> Interpreter<S> {
    pub fn new(rule: Arc<TypedRule>, settings: &Settings<S>, start: &[S], budget: usize) -> Self {
        let mut this = Self { rule: Arc::clone(&rule), n: start.len(), values: vec![], history: vec![] };
        rule.hyperparameters.iter().for_each(|name| this.assign(name, &[settings.number(name)]));
        rule.state.iter().for_each(|name| this.assign(name, &zeros(1)));
        this.assign("x", start);
        this.assign("T", &[(settings.lift)("steps", budget as f64)]);
        rule.lines.iter().filter(|line| line.initial).for_each(|line| this.execute(line, None));
        this
    }

    fn assign(&mut self, name: &str, value: &[S]) {
        let value = spread(value, if self.rule.vectors.iter().any(|vector| vector == name) { self.n } else { 1 });
        match self.values.iter_mut().find(|(known, _)| known == name) {
            Some((_, slot)) => *slot = value,
            None => self.values.push((name.into(), value)),
        }
    }

    fn execute(&mut self, line: &Assignment, oracle: Option<&mut dyn Oracle<S>>) {
        let value = line.value.evaluate(&mut Environment { values: &self.values, n: self.n, oracle });
        self.assign(&line.target, &value);
        self.history.push(value);
    }
}

impl<S: Scalar> Rule<S> for Interpreter<S> {
    fn step(&mut self, x: &mut [S], StepInput { t, lr }: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        self.history.clear();
        for (name, value) in [("x", &*x), ("t", &[t]), ("lr", &[lr])] {
            self.assign(name, value);
        }
        if self.rule.reads_g {
            let g = oracle.gradient(x);
            self.assign("g", &g);
            self.history.push(g);
        }
        for line in Arc::clone(&self.rule).step_lines() {
            self.execute(line, Some(oracle));
        }
        x.copy_from_slice(&look_up(&self.values, "x"));
        look_up(&self.values, "lr")[0]
    }

    fn state(&mut self) -> State<'_, S> {
        let remembered = self.values.iter_mut().filter(|(name, _)| self.rule.state.contains(name));
        remembered.map(|(name, value)| (name.as_str(), &mut value[..])).collect()
    }
}

//! Runs a typed rule, over any scalar.

use super::TypedRule;
use crate::formula::{Assignment, Function, Scope, builtin_constant};
use crate::optim::rules::{Oracle, Rule, State, StepInput};
use crate::random::Distribution;
use crate::scalar::{Scalar, dot, max_abs, norm, sum};
use std::sync::Arc;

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

fn broadcast<S: Scalar>(value: &[S], length: usize) -> Vec<S> {
    value.iter().copied().cycle().take(length).collect()
}

impl<S: Scalar> Scope<S> for Environment<'_, '_, S> {
    fn value(&mut self, name: &str) -> Vec<S> {
        look_up(self.values, name)
    }

    fn call(&mut self, function: Function, arguments: &[Vec<S>]) -> Vec<S> {
        let n = self.n;
        let point = |index: usize| broadcast(&arguments[index], n);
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
    /// `hyperparameters` are in the order of the rule's names for them.
    pub fn new(rule: Arc<TypedRule>, hyperparameters: &[S], start: &[S], budget: S) -> Self {
        let mut interpreter = Self { rule: Arc::clone(&rule), n: start.len(), values: vec![], history: vec![] };
        for (name, &value) in rule.hyperparameters.iter().zip(hyperparameters) {
            interpreter.assign(name, &[value]);
        }
        for name in &rule.state {
            interpreter.assign(name, &[S::of(0.0)]);
        }
        interpreter.assign("x", start);
        interpreter.assign("T", &[budget]);

        for line in rule.lines.iter().filter(|line| line.initial) {
            interpreter.execute(line, None);
        }
        interpreter
    }

    fn assign(&mut self, name: &str, value: &[S]) {
        let value = broadcast(value, if self.rule.vectors.iter().any(|vector| vector == name) { self.n } else { 1 });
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

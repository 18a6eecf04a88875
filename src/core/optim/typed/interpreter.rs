//! Runs a typed rule, over any scalar.

use super::TypedRule;
use super::evaluation::{Environment, broadcast, look_up};
use crate::formula::Assignment;
use crate::optim::Layout;
use crate::optim::rules::{Oracle, Rule, State, StepInput};
use crate::random::Distribution;
use crate::scalar::{Scalar, norm};
use std::borrow::Cow;
use std::slice::from_mut;
use std::sync::Arc;

/// A gradient has vanished once its norm is at most this share of the first one's.
const VANISHED: f64 = 1e-8;

/// What a rule may read, and no step changes.
pub struct Constants<'a, S> {
    /// In the order of the rule's names for them.
    pub hyperparameters: &'a [S],
    pub budget: S,
    pub peak: S,
}

/// A typed rule at work.
pub struct Interpreter<S> {
    rule: Arc<TypedRule>,
    layout: Layout<S>,
    peak: S,
    values: Vec<(String, Vec<S>)>,
    /// For a rule that may stop: 1 once it has.
    has_stopped: Option<S>,
    /// For a rule that may break down: the norm of its first gradient.
    first_slope: Option<S>,
    /// If it is recording, from the last step: `g` if it was read, then the value of each line.
    pub history: Option<Vec<Vec<S>>>,
}

/// Passes every question on, and keeps the norm of the first gradient if that is wanted.
struct SlopeWatcher<'a, 'o, S> {
    oracle: &'a mut (dyn Oracle<S> + 'o),
    is_wanted: bool,
    slope: Option<S>,
}

impl<S: Scalar> Oracle<S> for SlopeWatcher<'_, '_, S> {
    fn gradient(&mut self, x: &[S]) -> Vec<S> {
        let gradient = self.oracle.gradient(x);
        if self.is_wanted {
            self.slope.get_or_insert_with(|| norm(&gradient));
        }
        gradient
    }

    fn loss(&mut self, x: &[S]) -> S {
        self.oracle.loss(x)
    }

    fn draw(&mut self, distribution: Distribution) -> S {
        self.oracle.draw(distribution)
    }

    fn hessian_product(&mut self, x: &[S], direction: &[S]) -> Vec<S> {
        self.oracle.hessian_product(x, direction)
    }
}

/// x ← `other` where the `condition` holds.
fn replace_if<S: Scalar>(condition: S, x: &mut [S], other: &[S]) {
    for (x, &other) in x.iter_mut().zip(other) {
        *x = condition.select(other, *x);
    }
}

impl<S: Scalar> Interpreter<S> {
    pub fn new(rule: Arc<TypedRule>, constants: &Constants<S>, start: &[S], layout: Layout<S>) -> Self {
        let mut interpreter = Self {
            has_stopped: rule.may_stop().then_some(S::of(0.0)),
            first_slope: rule.may_break_down().then_some(S::of(0.0)),
            rule: Arc::clone(&rule),
            layout,
            peak: constants.peak,
            values: vec![("x".into(), start.to_vec()), ("T".into(), vec![constants.budget])],
            history: None,
        };
        for (name, &value) in rule.hyperparameters.iter().zip(constants.hyperparameters) {
            interpreter.assign(name, vec![value]);
        }
        for name in &rule.state {
            interpreter.assign(name, vec![S::of(0.0)]);
        }
        for line in rule.lines.iter().filter(|line| line.initial) {
            interpreter.execute(line, start, None);
        }
        interpreter
    }

    pub fn recording(self) -> Self {
        Self { history: Some(vec![]), ..self }
    }

    fn assign(&mut self, name: &str, value: Vec<S>) {
        let length = if self.rule.has_vector(name) { self.values[0].1.len() } else { 1 };
        let value = broadcast(Cow::Owned(value), length).into_owned();
        match self.values.iter_mut().find(|(known, _)| known == name) {
            Some((_, slot)) => *slot = value,
            None => self.values.push((name.into(), value)),
        }
    }

    fn record_and_assign(&mut self, name: &str, value: Vec<S>) {
        if let Some(history) = &mut self.history {
            history.push(value.clone());
        }
        self.assign(name, value);
    }

    fn execute(&mut self, line: &Assignment, start: &[S], oracle: Option<&mut dyn Oracle<S>>) {
        let mut environment =
            Environment { values: &self.values, layout: &self.layout, peak: self.peak, start, oracle };
        let value = environment.evaluate(&line.value).into_owned();
        self.record_and_assign(&line.target, value);
    }

    /// The point after the lines of a step from `start`, and 1 if one of them has stopped the run.
    fn run_lines(&mut self, start: &[S], oracle: &mut dyn Oracle<S>) -> (Vec<S>, S) {
        // A kernel cannot skip the lines below a stop, so the point at each stop is kept.
        let mut stops = Vec::new();
        for line in Arc::clone(&self.rule).step_lines() {
            self.execute(line, start, Some(oracle));
            if line.is_stop() {
                let condition = look_up(&self.values, Assignment::STOP)[0];
                stops.push((condition, look_up(&self.values, "x").into_owned()));
                if condition.known().is_some_and(|condition| condition != 0.0) {
                    break;
                }
            }
        }

        let mut x = look_up(&self.values, "x").into_owned();
        let mut has_stopped = S::of(0.0);
        for (condition, point) in stops.into_iter().rev() {
            replace_if(condition, &mut x, &point);
            has_stopped = condition.select(S::of(1.0), has_stopped);
        }
        (x, has_stopped)
    }
}

impl<S: Scalar> Rule<S> for Interpreter<S> {
    fn step(&mut self, x: &mut [S], StepInput { t, lr }: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        self.history.iter_mut().for_each(Vec::clear);
        for (name, value) in [("x", &*x), ("t", &[t]), ("lr", &[lr])] {
            self.assign(name, value.to_vec());
        }
        let mut oracle = SlopeWatcher { oracle, is_wanted: self.first_slope.is_some(), slope: None };
        if self.rule.reads_g {
            self.record_and_assign("g", oracle.gradient(x));
        }
        let (mut next, mut has_stopped) = self.run_lines(x, &mut oracle);

        // Conjugate gradients and their like divide 0 by 0 once they have arrived. That is no divergence.
        if let Some((first_slope, slope)) = self.first_slope.as_mut().zip(oracle.slope) {
            *first_slope = t.select(*first_slope, slope);
            let is_finite = next.iter().fold(S::of(1.0), |all, x| all * x.finite());
            let has_broken_down = is_finite.complement() * slope.at_most(first_slope.times(VANISHED));
            replace_if(has_broken_down, &mut next, x);
            has_stopped = has_stopped.max(has_broken_down);
        }
        self.has_stopped = self.has_stopped.map(|_| has_stopped);
        x.copy_from_slice(&next);
        look_up(&self.values, "lr")[0]
    }

    fn state(&mut self) -> State<'_, S> {
        let remembered = self.values.iter_mut().filter(|(name, _)| self.rule.state.contains(name));
        let mut state: State<S> = remembered.map(|(name, value)| (name.as_str(), &mut value[..])).collect();
        state.extend(self.has_stopped.as_mut().map(|flag| ("has stopped", from_mut(flag))));
        state.extend(self.first_slope.as_mut().map(|slope| ("first slope", from_mut(slope))));
        state
    }

    fn has_stopped(&self) -> Option<S> {
        self.has_stopped
    }
}

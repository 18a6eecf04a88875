//! Ask and tell: an optimizer driven from outside, with the caller's own gradients.

use super::Optimizer;
use super::rules::{BoxedRule, Oracle, StepInput};
use crate::error::{Error, Result};
use crate::random::{Distribution, draw};
use crate::schedule::Rate;
use serde_json::Value;

/// Any first-order optimizer with any schedule.
///
/// Evaluate the gradient at [`ask`](Self::ask) and hand it to [`tell`](Self::tell). Most methods then step;
/// some, like RHGD, first ask about another point.
///
/// ```
/// use serde_json::json;
///
/// let mut adam = talweg::Stepper::new(&json!({"optimizer": "adam", "lr": 0.1}), &[1.0], 3, 0)?;
/// while !adam.is_done() {
///     let gradient = [2.0 * adam.ask()[0]];
///     adam.tell(&gradient, None)?;
/// }
/// assert!((adam.x()[0] - 0.701586).abs() < 1e-6);
/// # Ok::<(), talweg::Error>(())
/// ```
pub struct Stepper {
    rule: BoxedRule<'static, f64>,
    rate: Rate<'static, f64>,
    lr: f64,
    x: Vec<f64>,
    t: usize,
    steps: usize,
    seed: u64,
    /// What has been told during this step.
    answers: Vec<Answer>,
    question: Question,
    warning: Option<String>,
}

struct Answer {
    point: Vec<f64>,
    gradient: Vec<f64>,
    loss: Option<f64>,
}

#[derive(Default)]
struct Question {
    point: Vec<f64>,
    needs_loss: bool,
}

/// Answers a rule from what was told, and notes the first thing that was not.
struct Replay<'a> {
    answers: &'a [Answer],
    unanswered: Option<Question>,
    seed: u64,
    step: u64,
    /// The random numbers taken so far.
    draws: u64,
}

impl Replay<'_> {
    fn recall(&mut self, point: &[f64], needs_loss: bool) -> Option<&Answer> {
        // By bits, so that a point with a NaN in it is still recognized.
        let same = |known: &[f64]| known.iter().zip(point).all(|(a, b)| a.to_bits() == b.to_bits());
        let answer = self.answers.iter().find(|answer| same(&answer.point) && (!needs_loss || answer.loss.is_some()));
        if answer.is_none() {
            self.unanswered.get_or_insert_with(|| Question { point: point.to_vec(), needs_loss });
        }
        answer
    }
}

impl Oracle<f64> for Replay<'_> {
    fn gradient(&mut self, x: &[f64]) -> Vec<f64> {
        self.recall(x, false).map_or_else(|| vec![0.0; x.len()], |answer| answer.gradient.clone())
    }

    fn loss(&mut self, x: &[f64]) -> f64 {
        self.recall(x, true).and_then(|answer| answer.loss).unwrap_or(0.0)
    }

    fn draw(&mut self, distribution: Distribution) -> f64 {
        self.draws += 1;
        draw(distribution, self.seed, self.step, self.draws - 1)
    }
}

impl Stepper {
    /// `run` is an entry of a spec's `runs`, and `steps` is the budget that its schedule spans.
    pub fn new(run: &Value, start: &[f64], steps: usize, seed: u64) -> Result<Self> {
        if start.is_empty() || start.iter().any(|x| !x.is_finite()) {
            return Err(Error::input("Expected one or more finite numbers.").at("start"));
        }
        let optimizer = Optimizer::on_vector(run, steps, start.len())?;
        let not_first_order =
            || Error::input(format!("{} is not a first-order rule, so it has no stepper.", optimizer.method.title));
        let mut stepper = Self {
            rule: optimizer.rule(start, &|_, value| value).ok_or_else(not_first_order)?,
            rate: optimizer.schedule.rate(steps, &|_, value| value),
            lr: optimizer.peak_lr(),
            x: start.to_vec(),
            t: 0,
            steps,
            seed,
            answers: vec![],
            question: Question::default(),
            warning: optimizer.rate_warning(&|_, value| value),
        };
        stepper.attempt(false);
        Ok(stepper)
    }

    /// Tries the step on what is known. If something is missing, the state is put back and that is asked next.
    fn attempt(&mut self, commit: bool) -> bool {
        let saved: Vec<Vec<f64>> = self.rule.state().into_iter().map(|(_, slots)| slots.to_vec()).collect();
        let mut replay =
            Replay { answers: &self.answers, unanswered: None, seed: self.seed, step: self.t as u64, draws: 0 };
        let mut x = self.x.clone();
        let input = StepInput { t: self.t as f64, lr: self.lr() };
        self.rule.step(&mut x, input, &mut replay);
        if replay.unanswered.is_none() && commit {
            self.x = x;
            self.t += 1;
            return true;
        }

        self.question = replay.unanswered.unwrap_or_else(|| Question { point: self.x.clone(), needs_loss: false });
        for ((_, slots), saved) in self.rule.state().into_iter().zip(saved) {
            slots.copy_from_slice(&saved);
        }
        false
    }

    /// The point whose gradient is wanted.
    pub fn ask(&self) -> &[f64] {
        &self.question.point
    }

    /// Gives the gradient at [`ask`](Self::ask), and says whether that completed a step. Only adaptive steps and
    /// typed rules that call `loss` need the `loss`. After an error nothing has changed.
    pub fn tell(&mut self, gradient: &[f64], loss: Option<f64>) -> Result<bool> {
        if self.has_stopped() {
            return Err(Error::input(format!("The rule has stopped, after {} steps.", self.t)));
        }
        if self.is_done() {
            return Err(Error::input(format!("The budget of {} steps is used up.", self.steps)));
        }
        if gradient.len() != self.x.len() {
            return Err(Error::input(format!(
                "Expected a gradient of {} numbers, not {}.",
                self.x.len(),
                gradient.len()
            )));
        }
        if let Some(index) = gradient.iter().position(|entry| !entry.is_finite()) {
            return Err(Error::input(format!("Entry {index} of the gradient is {}.", gradient[index])));
        }
        if !self.lr().is_finite() {
            return Err(Error::input(format!("The schedule's rate is not a finite number at t = {}.", self.t)));
        }
        if self.question.needs_loss && loss.is_none() {
            return Err(Error::input("This method compares losses, so tell it the loss along with the gradient."));
        }

        self.answers.push(Answer { point: self.question.point.clone(), gradient: gradient.to_vec(), loss });
        let stepped = self.attempt(true);
        if stepped {
            self.answers.clear();
            self.attempt(false);
        }
        Ok(stepped)
    }

    /// The current iterate.
    pub fn x(&self) -> &[f64] {
        &self.x
    }

    /// The number of steps taken.
    pub fn step(&self) -> usize {
        self.t
    }

    /// The scheduled rate of the next step.
    pub fn lr(&self) -> f64 {
        (self.rate)(self.lr, self.t as f64)
    }

    /// Names the first step at which the scheduled rate is negative or not finite, if there is one.
    pub fn warning(&self) -> Option<&str> {
        self.warning.as_deref()
    }

    fn has_stopped(&self) -> bool {
        self.rule.has_stopped() == Some(1.0)
    }

    /// Whether the budget is used up, or a typed rule has stopped.
    pub fn is_done(&self) -> bool {
        self.t >= self.steps || self.has_stopped()
    }
}

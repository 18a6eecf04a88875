//! One step taken apart, for a reader who pauses on it.

use super::rules::{Oracle, Rule, StepInput};
use super::run::{Driver, OptimizerRun};
use super::searches::Term;
use super::typed::{Constants, Interpreter, TypedRule};
use super::{Layout, LineSearch, Optimizer, QuadraticModel};
use crate::formula::typeset::name_mathml;
use crate::random::Distribution;
use crate::scalar::plus_scaled;
use crate::text::escape_markup;
use std::sync::Arc;

#[derive(Default)]
pub struct Inspection {
    pub from: Vec<f64>,
    pub step: Vec<f64>,
    /// Lines of MathML terms, each with the value that it took.
    pub lines: Vec<(Vec<String>, Vec<f64>)>,
    /// Named directions, turned to point downhill.
    pub arrows: Vec<(String, Vec<f64>)>,
    /// Points that a search tried.
    pub points: Vec<Vec<f64>>,
    /// The corners of the way to the step's end.
    pub way: Vec<Vec<f64>>,
    pub line: Option<LineSearch>,
    pub model: Option<QuadraticModel>,
}

/// A loss with this slope in every coordinate.
struct LinearLoss(f64);

impl Oracle<f64> for LinearLoss {
    fn gradient(&mut self, x: &[f64]) -> Vec<f64> {
        vec![self.0; x.len()]
    }
    fn loss(&mut self, x: &[f64]) -> f64 {
        self.0 * x.iter().sum::<f64>()
    }
    fn draw(&mut self, _: Distribution) -> f64 {
        0.999
    }
}

/// For each term: 1 if it is a direction along the gradient, −1 if against it, and 0 if it is no direction.
/// A direction turns around when the slope does; points and mean squares do not.
fn orientations(fresh: &dyn Fn(&[f64]) -> Interpreter<f64>) -> Vec<f64> {
    let terms_at = |slope: f64| {
        let mut x = [1e-2; 2];
        let mut rule = fresh(&x);
        rule.step(&mut x, StepInput { t: 0.0, lr: 1e-18 }, &mut LinearLoss(slope));
        rule.history.unwrap_or_default()
    };
    let uphill = terms_at(1e3);
    let downhill = terms_at(-1e3);
    let orientation =
        |(a, b): (&Vec<f64>, &Vec<f64>)| if a.len() > 1 && a[0] * b[0] < 0.0 { a[0].signum() } else { 0.0 };
    uphill.iter().zip(&downhill).map(orientation).collect()
}

/// Copies those parts of the state that have the same name and size in both rules.
fn copy_state(from: &mut dyn Rule<f64>, to: &mut dyn Rule<f64>) {
    let reached = from.state();
    for (name, slots) in to.state() {
        if let Some((_, values)) = reached.iter().find(|(known, values)| *known == name && values.len() == slots.len())
        {
            slots.copy_from_slice(values);
        }
    }
}

/// g = ∇f(x).
fn gradient_mathml() -> String {
    format!(
        "{}<mo>=</mo><mi mathvariant=\"normal\">∇</mi><mi>f</mi><mo stretchy=\"false\">(</mo><mi>x</mi><mo stretchy=\"false\">)</mo>",
        name_mathml("g")
    )
}

impl Inspection {
    /// Takes the next step of `run` apart. `None` if the run is over.
    pub fn of(mut run: OptimizerRun, optimizer: &Optimizer) -> Option<Self> {
        if run.stop.is_some() {
            return None;
        }
        let mut inspection = Self { from: run.x.clone(), ..Self::default() };
        // The equations know nothing of constraints.
        match optimizer.parsed_equations().filter(|_| optimizer.constraints.is_none()) {
            Some(equations) => inspection.replay(&mut run, Arc::new(equations), optimizer)?,
            None => {
                run.advance()?;
                for term in run.driver.terms() {
                    inspection.describe(term);
                }
                inspection.lines.push((vec!["<mi>x</mi><mtext>, after the step</mtext>".into()], run.x.clone()));
            }
        }
        inspection.step = plus_scaled(&run.x, -1.0, &inspection.from);
        Some(inspection)
    }

    /// Runs the rule's equations for one step, from the state that its code has reached.
    fn replay(&mut self, run: &mut OptimizerRun, equations: Arc<TypedRule>, optimizer: &Optimizer) -> Option<()> {
        let hyperparameters: Vec<f64> =
            equations.hyperparameters.iter().map(|name| optimizer.number(name)).collect::<Option<_>>()?;
        let constants =
            Constants { hyperparameters: &hyperparameters, budget: optimizer.steps as f64, peak: optimizer.peak_lr() };
        let with_shapes = |start: &[f64], shapes| {
            Interpreter::new(Arc::clone(&equations), &constants, start, Layout::of_vector(shapes, start.len()))
                .recording()
        };
        let fresh = |start: &[f64]| with_shapes(start, &[]);
        let mut typed = with_shapes(&run.x, &optimizer.shapes);
        let input = run.begin_step();
        if let Driver::Rule(rule) = &mut run.driver {
            copy_state(&mut **rule, &mut typed);
        }
        typed.step(&mut run.x, input, &mut run.objective);

        let mut lines = Vec::new();
        if equations.reads_g() {
            lines.push(("g", vec![gradient_mathml()]));
        }
        lines.extend(equations.step_lines().map(|line| (line.target.as_str(), TypedRule::line_mathml(line))));

        self.lines.push((vec![name_mathml("lr")], vec![input.lr]));
        // The trial steps that find the orientations may meet a stop.
        let orientations = orientations(&fresh).into_iter().chain(std::iter::repeat(0.0));
        for (((name, mathml), value), orientation) in lines.into_iter().zip(typed.history?).zip(orientations) {
            let sign = if orientation > 0.0 { "−" } else { "" };
            let label = format!("{sign}{}", name.replace("_hat", "\u{302}"));
            if orientation != 0.0 && self.arrows.iter().all(|(drawn, _)| *drawn != label) {
                self.arrows.push((label, value.iter().map(|entry| -orientation * entry).collect()));
            }
            self.lines.push((mathml, value));
        }
        Some(())
    }

    fn describe(&mut self, term: Term) {
        let text = |name: &str, meaning: &str| {
            vec![format!("<mi>{name}</mi>"), format!("<mtext>, {}</mtext>", escape_markup(meaning))]
        };
        match term {
            Term::Number(name, meaning, value) => self.lines.push((text(name, meaning), vec![value])),
            Term::Direction(name, meaning, value) => {
                self.lines.push((text(name, meaning), value.clone()));
                self.arrows.push((name.into(), value));
            }
            Term::Points(meaning, points) => {
                self.lines.push((text("∘", meaning), vec![]));
                self.points = points;
            }
            Term::Way(corners) => self.way = corners,
            Term::Line(search) => {
                self.lines
                    .push((text("α", "the share of the direction that the line search took"), vec![search.length]));
                self.line = Some(search);
            }
            Term::Model(model) => self.model = Some(model),
        }
    }
}

//! The `equality-constraints` lab: multipliers against fixed weights, in three applications.

mod classes;
mod convection;
mod fairness;
mod listing;
pub mod method;
pub mod result;
mod studies;

pub(crate) use listing::listing;

use method::{Course, Form};
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::report::{Arrays, Body, Figure, Layer, Series};
use talweg_core::spec::{Choice, Param, Range, Reader, Shortcut};
use talweg_lab::Experiment;
use talweg_lab::Lab;
use talweg_lab::charts::{axis_around, plot, steps_axis, swatch};
use talweg_lab::paper::{Paper, Part, Preset};
use talweg_lab::trials::MethodRuns;

pub const LAB: Lab = Lab {
    id: "equality-constraints",
    title: "Constraints instead of weights",
    summary: "Multipliers find the weights that make a model fair, fit every class or solve an equation.",
    long: true,
    recorded: Some(include_str!("recorded.json")),
    read: |reader, seed| Ok(Box::new(read(reader, seed)?)),
};

const COLOUR: usize = 6;
const FIXED_COLOUR: usize = 1;
const WEIGHTS: Range = Range::closed(0.0, 1e9);
const FORMS: [(&str, &str); 3] =
    [("nested", "Nested"), ("simultaneous", "Simultaneous"), ("augmented", "Augmented (our addition)")];
const FORM_KEYS: &[&str] = &["inner", "dual_lr", "penalty", "lr", "steps"];

/// An application's defaults for one form: the inner steps, the dual rate, the primal rate and the budget.
type Usual = [f64; 4];

struct Setting {
    form: Form,
    title: &'static str,
    lr: f64,
    steps: usize,
}

impl Setting {
    /// `usual` follows the order of [`FORMS`], and `penalty` is the augmented form's default.
    fn read(reader: &mut Reader, default: &str, usual: [Usual; 3], penalty: f64) -> Result<Self> {
        let help = "Nested ascends after some descent steps. Simultaneous lets Adam ascend at every step. Augmented adds a penalty to the nested form.";
        let id = reader.choice(Param::new("form", "Form", help).main(), Choice::list(&FORMS), default)?;
        let index = FORMS.iter().position(|form| form.0 == id).unwrap_or(0);
        let [inner, dual_lr, lr, steps] = usual[index];
        let rates = Range::closed(0.0, 1e6).log_slider(1e-4, 10.0);
        let param = Param::new("dual_lr", "Multipliers' rate", "How fast a violated constraint gains weight.").main();
        let rate = reader.number(param.number(dual_lr, rates))?;
        let mut form = Form::Simultaneous { rate };
        if id != "simultaneous" {
            let param = Param::new("inner", "Inner steps K", "The descent steps from one ascent to the next.");
            let inner = reader.count(param.number(inner, Range::whole(1, 10_000).log_slider(1.0, 200.0)))?;
            let param = Param::new("penalty", "Penalty", "The weight of Σc², which damps the multipliers' swings.");
            let penalty = if id == "augmented" {
                reader.number(param.number(penalty, WEIGHTS.log_slider(0.01, 100.0)))?
            } else {
                0.0
            };
            form = Form::Nested { inner, rate, penalty };
        }
        let lr =
            reader.number(Param::new("lr", "Rate", "Of the model's optimizer, in every run.").number(lr, rates))?;
        let param = Param::new("steps", "Steps", "The budget of every run.");
        let steps = reader.count(param.number(steps, Range::whole(1, 50_000).log_slider(100.0, 20_000.0)))?;
        reader.resets("form", FORM_KEYS);
        Ok(Self { form, title: FORMS[index].0, lr, steps })
    }

    fn runs<T>(&self) -> MethodRuns<Form, T> {
        MethodRuns::new("multipliers", self.title, COLOUR, self.form.clone())
    }

    /// Each constraint's multiplier along the timeline.
    fn multipliers_figure(&self, arrays: &mut Arrays, course: &Course, names: &[String], caption: &str) -> Figure {
        let line = |(index, name): (usize, &String)| {
            let y = arrays.put(&[], course.multipliers.iter().map(|mu| mu[index]).collect());
            let x = Some(
                arrays.put(&[], (0..course.multipliers.len()).map(|record| record as f64 * course.stride).collect()),
            );
            let label = name.clone();
            let swatch = swatch(index % 10);
            Layer::Series(Series { x, y, label, swatch, timed: true, stride: Some(course.stride), ..Series::default() })
        };
        let layers = names.iter().enumerate().map(line).collect();
        let up = axis_around("multiplier μ", course.multipliers.concat(), 0.06);
        let picture = plot([steps_axis("step", self.steps), up], 1.45, layers);
        Figure::new("multipliers", "The multipliers", caption, Body::Plot(picture)).aside()
    }
}

/// A warning for each method of which a run diverged.
fn divergences<T>(methods: &[MethodRuns<Form, T>], course: fn(&T) -> &Course) -> Vec<String> {
    let diverged = methods.iter().filter(|runs| runs.trials.iter().any(|trial| course(trial).has_diverged));
    diverged.map(MethodRuns::divergence).collect()
}

fn presets() -> Vec<Preset> {
    vec![
        ("fairness", "Equal rates for four groups", json!({"part": "fairness"})),
        ("prescribed", "A prescribed rate", json!({"part": "fairness", "criterion": "prescribed"})),
        ("interpolation", "Zero loss in every class", json!({"part": "classes"})),
        ("convection", "A differential equation", json!({"part": "convection"})),
        ("quick", "Quick", json!({"part": "fairness", "form": "augmented", "steps": 150, "sweep": [0], "seeds": 1})),
    ]
}

pub fn read(reader: &mut Reader, seed: u64) -> Result<Part> {
    Part::read(reader, presets(), &[("beta", "convection")], about, |reader, part| {
        Ok(match part {
            "classes" => Box::new(classes::Classes::read(reader, seed)?) as Box<dyn Experiment>,
            "convection" => Box::new(convection::Wave::read(reader, seed)?),
            _ => Box::new(fairness::Groups::read(reader, seed)?),
        })
    })
}

fn about() -> Paper {
    Paper {
        idea: "A requirement such as equal rates for all groups is usually added to the loss with a weight, which must be tuned and \
               never quite enforces it. As a constraint c = 0 it gets a multiplier instead, which keeps moving while the constraint \
               is missed. The multiplier may take either sign, and where it settles tells how hard the requirement pulls.",
        formula: &[
            "<mi>L</mi><mo>=</mo><mi>f</mi><mtext>(</mtext><mi>θ</mi><mtext>)</mtext><mo>+</mo><munder><mo>∑</mo><mi>j</mi></munder><msub><mi>μ</mi><mi>j</mi></msub><msub><mi>c</mi><mi>j</mi></msub><mtext>(</mtext><mi>θ</mi><mtext>),</mtext>",
            "<msub><mi>μ</mi><mi>j</mi></msub><mo>←</mo><msub><mi>μ</mi><mi>j</mi></msub><mo>+</mo><mi>η</mi><mtext>&#8201;</mtext><msub><mi>c</mi><mi>j</mi></msub><mtext>(</mtext><mi>θ</mi><mtext>)</mtext>",
        ],
        citation: "Barthakur and Chamon, “Learning with Statistical Equality Constraints”, NeurIPS 2025, arXiv 2511.14320.",
        fidelity: "The simultaneous form matches the authors' code to 1e-7 in all three applications. The nested form is a \
                   reconstruction from the abstract, and the augmented one is our addition. The paper uses COMPAS, a ResNet on \
                   CIFAR-10, and 300,000 steps for the equation; here there are Adult, 8 × 8 digits and 4,000 steps.",
        tries: vec![
            Shortcut::new("Prescribe a rate", json!({"preset": "prescribed"})),
            Shortcut::new("Find the hardest digit", json!({"preset": "interpolation"})),
            Shortcut::new("Solve an equation", json!({"preset": "convection"})),
        ],
    }
}

//! A formula as an experiment: its true value, and the noise of measuring it.

use super::method::Space;
use crate::box_problem::{BoxProblem, MAX_MAGNITUDE};
use crate::planner::Goal;
use serde::Serialize;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Executor;
use talweg_core::optim::bounded::Descent;
use talweg_core::random::{Stream, sobol};
use talweg_core::scalar::sorted_by;
use talweg_core::spec::{Choice, Kind, Param, Range, Reader};
use talweg_core::text::round_to;
use talweg_lab::claims::quantile;
use talweg_lab::landscape::declarations::declared;

/// Of the heavy-tailed noise, which is Student's t.
const DEGREES_OF_FREEDOM: f64 = 1.2;
/// The search for the optimum evaluates this many Sobol points.
const OPTIMUM_SAMPLES: usize = 4096;
/// It descends from this many of the best.
const OPTIMUM_STARTS: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub(crate) enum Noise {
    None,
    Gaussian,
    HeavyTailed,
    /// Gaussian, and some evaluations are much worse.
    Crash,
    /// Gaussian, on the formula times a wave.
    NonStationary,
}

impl Noise {
    const ALL: [Self; 5] = [Self::None, Self::Gaussian, Self::HeavyTailed, Self::Crash, Self::NonStationary];

    fn choice(self) -> Choice {
        match self {
            Self::None => Choice::new("none", "None"),
            Self::Gaussian => Choice::new("gaussian", "Gaussian"),
            Self::HeavyTailed => Choice::new("heavy", "Heavy-tailed"),
            Self::Crash => Choice::new("crash", "Crashes"),
            Self::NonStationary => Choice::new("nonstationary", "Non-stationary"),
        }
    }

    /// The words that begin a claim.
    pub(super) fn condition(self) -> &'static str {
        match self {
            Self::None => "Without noise",
            Self::Gaussian => "Under Gaussian noise",
            Self::HeavyTailed => "Under heavy-tailed noise",
            Self::Crash => "When evaluations crash",
            Self::NonStationary => "On a non-stationary function",
        }
    }

    fn read(reader: &mut Reader, default: Self) -> Result<Self> {
        let help = "The error of each evaluation. Heavy tails are Student's t with 1.2 degrees of freedom. \
                    Non-stationary also multiplies the formula by a growing wave along the first variable.";
        let param = Param::new("noise", "Noise", help).main();
        let chosen = reader.choice(param, Self::ALL.map(Self::choice).into(), &default.choice().value)?;
        let noise = Self::ALL.into_iter().find(|noise| noise.choice().value == chosen);
        noise.ok_or_else(|| Error::Internal(format!("The noise “{chosen}” is missing.")))
    }
}

#[derive(Serialize)]
pub(super) struct Objective {
    problem: BoxProblem,
    pub goal: Goal,
    pub noise: Noise,
    noise_size: f64,
    crash_size: f64,
    crash_rate: f64,
}

fn read_goal(reader: &mut Reader) -> Result<Goal> {
    let param = Param::new("goal", "Goal", "Whether lower or higher is better.");
    let chosen = reader.choice(param, Choice::list(&[("min", "Minimize"), ("max", "Maximize")]), "min")?;
    Ok(if chosen == "max" { Goal::Max } else { Goal::Min })
}

/// The interdecile range of the formula's values, which scales the default noise.
fn value_range(problem: &BoxProblem) -> f64 {
    let values = (0..64).map(|index| problem.values(&sobol(0, index, problem.space.dimension()))[0]);
    let values: Vec<f64> = values.filter(|value| value.is_finite()).collect();
    let range = quantile(&values, 0.9) - quantile(&values, 0.1);
    if range > 0.0 { range } else { 1.0 }
}

/// A size in the formula's units, with a default and a slider around `typical`.
fn read_size(reader: &mut Reader, param: Param, typical: f64) -> Result<f64> {
    let range = Range::closed(0.0, MAX_MAGNITUDE).log_slider(round_to(typical / 30.0, 1), round_to(typical * 10.0, 1));
    reader.number(param.number(round_to(typical, 1).min(MAX_MAGNITUDE), range))
}

impl Objective {
    pub fn read(reader: &mut Reader, default_noise: Noise) -> Result<Self> {
        let help = "The function to optimize, in x, y, z or x1, x2, …. The methods see only its values.";
        let declared = declared(reader, "formula", &["bounds"], Some(talweg_core::formula::SUMS));
        let param = Param::new("formula", "Formula", help).main();
        let formula = reader.text(param, "x^2 + y^2", &|text| declared.parse(text))?;
        reader.offer_as("formula", Kind::Math { multiline: false, reading: vec![formula.mathml()] });
        let problem = BoxProblem::read(reader, "formula", vec![formula])?;
        let goal = read_goal(reader)?;
        let noise = Noise::read(reader, default_noise)?;
        let value_range = value_range(&problem);

        let param = Param::new("noise_size", "Noise size", "The noise's scale, in the formula's units.");
        let param = if noise == Noise::None { param.hidden() } else { param };
        let noise_size = read_size(reader, param, 0.016 * value_range)?;

        let param = Param::new("crash_size", "Crash size", "How much worse a crash or a clicked outlier is.");
        let crash_size = read_size(reader, param, 0.8 * value_range)?;

        let param = Param::new("crash_rate", "Crash rate", "The chance that an evaluation crashes.");
        let param = if noise == Noise::Crash { param } else { param.hidden() };
        let crash_rate = reader.number(param.number(0.2, Range::FRACTION))?;

        Ok(Self { problem, goal, noise, noise_size, crash_size, crash_rate })
    }

    pub fn space(&self) -> &Space {
        &self.problem.space
    }

    /// The factor on the formula, and its derivative in the first coordinate.
    ///
    /// The non-stationary one is 1 + 0.6 sin(3t) exp((t − 5)/4), where t runs from −3 to 5 along the first input.
    fn amplitude(&self, x: &[f64]) -> (f64, f64) {
        if self.noise != Noise::NonStationary {
            return (1.0, 0.0);
        }
        let t = 8.0 * x[0] - 3.0;
        let (sin, cos) = libm::sincos(3.0 * t);
        let envelope = 0.6 * libm::exp((t - 5.0) / 4.0);
        (1.0 + envelope * sin, 8.0 * envelope * (3.0 * cos + sin / 4.0))
    }

    /// The value without noise; NaN where the formula is undefined.
    pub fn true_value(&self, x: &[f64]) -> f64 {
        let (amplitude, _) = self.amplitude(x);
        self.problem.values(x)[0] * amplitude
    }

    /// What a crash adds to the value.
    pub fn crash_error(&self) -> f64 {
        self.goal.loss_sign() * self.crash_size
    }

    /// The value with noise. Every method meets the same noise at its `index`-th evaluation.
    pub fn measure(&self, x: &[f64], seed: u64, index: usize, may_crash: bool) -> f64 {
        let mut stream = Stream::new(seed, "noise", &[index]);
        let gaussian = self.noise_size * stream.normal();
        let error = match self.noise {
            Noise::None => 0.0,
            Noise::HeavyTailed => gaussian / stream.student_scale(DEGREES_OF_FREEDOM),
            Noise::Crash if may_crash && stream.uniform() < self.crash_rate => gaussian + self.crash_error(),
            Noise::Gaussian | Noise::Crash | Noise::NonStationary => gaussian,
        };
        self.true_value(x) + error
    }

    /// The true value as something to minimize, which is largest where it is undefined.
    fn loss(&self, x: &[f64]) -> f64 {
        (self.goal.loss_sign() * self.true_value(x)).min(f64::MAX)
    }

    fn loss_gradient(&self, x: &[f64]) -> Vec<f64> {
        let sign = self.goal.loss_sign();
        let (amplitude, amplitude_derivative) = self.amplitude(x);
        let mut gradient: Vec<f64> = self.problem.gradient(0, x).iter().map(|g| g * (sign * amplitude)).collect();
        gradient[0] += sign * amplitude_derivative * self.problem.values(x)[0];
        gradient
    }

    /// The best true value that L-BFGS reaches from many starts. Regret is measured from it.
    pub async fn optimum(&self, executor: &dyn Executor) -> Result<f64> {
        let dimension = self.space().dimension();
        let samples: Vec<Vec<f64>> = (0..OPTIMUM_SAMPLES).map(|index| sobol(0, index, dimension)).collect();
        let starts = sorted_by(&samples, |x| self.loss(x));

        let bounds = vec![[0.0, 1.0]; dimension];
        let descent = Descent { bounds: &bounds, steps: 200, tolerance: 0.0 };
        let mut min_loss = f64::MAX;
        for start in &starts[..OPTIMUM_STARTS] {
            executor.checkpoint().await?;
            let (_, loss) = descent.minimize(start, &mut |x| (self.loss(x), self.loss_gradient(x)));
            min_loss = min_loss.min(loss);
        }
        Ok(self.goal.loss_sign() * min_loss)
    }
}

//! A formula as an experiment: its true value, and the noise of measuring it.

use crate::box_problem::BoxProblem;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::formula::Formula;
use talweg_core::optim::bounded::Descent;
use talweg_core::random::{Stream, sobol};
use talweg_core::scalar::sorted_by;
use talweg_core::spec::{Choice, Kind, Param, Range, Reader};
use talweg_core::text::round_to;
use talweg_lab::claims::quantile;

/// Each kind of noise: its name in a spec, its title, and how a claim speaks of it.
const NOISES: &[(&str, &str, &str)] = &[
    ("none", "None", "Without noise"),
    ("gaussian", "Gaussian", "Under Gaussian noise"),
    ("heavy", "Heavy-tailed", "Under heavy-tailed noise"),
    ("crash", "Crashes", "When runs crash"),
    ("nonstationary", "Non-stationary", "On a non-stationary function"),
];
/// The degrees of freedom of the heavy-tailed noise.
const FREEDOM: f64 = 1.2;

pub struct Objective {
    pub problem: BoxProblem,
    /// The reward is the value times this.
    pub sign: f64,
    noise: String,
    noise_size: f64,
    crash_rate: f64,
    pub crash_size: f64,
}

/// The non-stationary factor 1 + 0.6 sin(3t) exp((t − 5)/4), with the first variable as t from −3 to 5; and its slope.
fn amplitude(share: f64) -> [f64; 2] {
    let t = 8.0 * share - 3.0;
    let (sin, cos) = libm::sincos(3.0 * t);
    let envelope = 0.6 * libm::exp((t - 5.0) / 4.0);
    [1.0 + envelope * sin, 8.0 * envelope * (3.0 * cos + sin / 4.0)]
}

impl Objective {
    pub fn read(reader: &mut Reader, usual_noise: &str) -> Result<Self> {
        let help = "The function to optimize, in x, y, z or x1, x2, …. The methods see only its values.";
        let formula = reader.text(Param::new("formula", "Formula", help).main(), "x^2 + y^2", &Formula::parse)?;
        reader.offer_as("formula", Kind::Math { multiline: false, reading: vec![formula.mathml()] });
        let problem = BoxProblem::read(reader, "formula", vec![formula])?;
        let goals = Choice::list(&[("min", "Minimize"), ("max", "Maximize")]);
        let sign = if reader.choice(Param::new("goal", "Goal", "Whether lower or higher is better."), goals, "min")?
            == "max"
        {
            1.0
        } else {
            -1.0
        };

        let help = "Heavy tails are Student's t with 1.2 degrees of freedom. Non-stationary scales the function by a wave along x₁.";
        let options = NOISES.iter().map(|(id, title, _)| Choice::new(id, title)).collect();
        let noise = reader.choice(Param::new("noise", "Noise", help).main(), options, usual_noise)?;
        let sample = (0..64).map(|index| problem.values(&sobol(0, index, problem.space.dimension()))[0]);
        let sample: Vec<f64> = sample.filter(|value| value.is_finite()).collect();
        let spread =
            Some(quantile(&sample, 0.9) - quantile(&sample, 0.1)).filter(|&spread| spread > 0.0).unwrap_or(1.0);
        let mut size = |param: Param, is_used: bool, share: f64| {
            let range = Range::closed(0.0, 1e100)
                .log_slider(round_to(share * spread / 30.0, 1), round_to(share * spread * 10.0, 1));
            reader.number(
                if is_used { param } else { param.hidden() }.number(round_to(share * spread, 1).min(1e100), range),
            )
        };
        let noise_size = size(
            Param::new("noise_size", "Noise size", "The noise's scale, in the formula's units."),
            noise != "none",
            0.016,
        )?;
        let crash_size =
            size(Param::new("crash_size", "Crash size", "How much worse a crash or a clicked outlier is."), true, 0.8)?;
        let param = Param::new("crash_rate", "Crash rate", "The chance that an evaluation crashes.");
        let crash_rate =
            reader.number(if noise == "crash" { param } else { param.hidden() }.number(0.2, Range::FRACTION))?;
        Ok(Self { problem, sign, noise, noise_size, crash_rate, crash_size })
    }

    pub fn is_exact(&self) -> bool {
        self.noise == "none"
    }

    /// Begins a sentence.
    pub fn circumstance(&self) -> &'static str {
        NOISES.iter().find(|(id, ..)| *id == self.noise).map_or("", |(.., words)| words)
    }

    fn factor(&self, x: &[f64]) -> [f64; 2] {
        if self.noise == "nonstationary" { amplitude(x[0]) } else { [1.0, 0.0] }
    }

    /// The value without noise; NaN where the formula is undefined.
    pub fn truth(&self, x: &[f64]) -> f64 {
        self.problem.values(x)[0] * self.factor(x)[0]
    }

    /// Every method meets the same noise at its `index`-th evaluation. Only with `may_crash` can that be a crash.
    pub fn measure(&self, x: &[f64], seed: u64, index: usize, may_crash: bool) -> f64 {
        let mut stream = Stream::new(seed, "noise", &[index]);
        let noise = self.noise_size * stream.normal();
        let error = match self.noise.as_str() {
            "none" => 0.0,
            "heavy" => noise / stream.student_scale(FREEDOM),
            "crash" if may_crash && stream.uniform() < self.crash_rate => noise - self.sign * self.crash_size,
            _ => noise,
        };
        self.truth(x) + error
    }

    /// The best true value that gradient descent reaches from the best of many points. Regret is measured from it.
    pub async fn optimum(&self, executor: &dyn Executor) -> Result<f64> {
        let dimension = self.problem.space.dimension();
        let loss = |x: &[f64]| (-self.sign * self.truth(x)).min(f64::MAX);
        let mut loss_and_gradient = |x: &[f64]| {
            let [factor, rise] = self.factor(x);
            let mut gradient = self.problem.gradient(0, x);
            gradient.iter_mut().for_each(|g| *g *= -self.sign * factor);
            gradient[0] -= self.sign * rise * self.problem.values(x)[0];
            (loss(x), gradient)
        };
        let descent = Descent { bounds: &vec![[0.0, 1.0]; dimension], steps: 200, tolerance: 0.0 };
        let mut least = f64::MAX;
        for start in
            &sorted_by(&(0..4096).map(|index| sobol(0, index, dimension)).collect::<Vec<_>>(), |x| loss(x))[..24]
        {
            executor.checkpoint().await?;
            least = least.min(descent.minimize(start, &mut loss_and_gradient).1);
        }
        Ok(-self.sign * least)
    }
}

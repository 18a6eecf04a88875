//! Scion and Clipped Scion (Pethick et al., 2025; arXiv 2506.01913).
//!
//! Both move along u(d), the point of a norm's unit ball best aligned with the averaged gradient d. Clipping
//! scales the step by min(1, S/ρ), S being the dual norm; the paper's γ is lr/ρ.

use super::clipped_gd::RHO;
use super::{Oracle, Rule, State, StepInput, declare_all};
use crate::error::Result;
use crate::optim::method::{Family, Method, RateUnit};
use crate::scalar::{Scalar, dot, max_abs, norm, plus_scaled, zeros};
use crate::spec::{Choice, Number, Object, Param, Range, Reader, Settings};
use std::f64::consts::TAU;

pub const RADIUS: Number =
    Param::new("radius", "Radius", "The size of the norm's ball.").number(1.0, Range::POSITIVE.log_slider(0.1, 10.0));
pub const ALPHA: Number =
    Param::new("alpha", "Averaging α", "One minus the usual momentum: 1 without noise, 0.1 with.")
        .number(1.0, Range::FRACTION);
pub const CONSTRAINED: Param = Param::new(
    "constrained",
    "Constrained",
    "Frank-Wolfe steps, which stay in the ball if they start there and the rate is at most 1.",
);

pub const SCION: Method = Method {
    id: "scion",
    title: "Scion",
    family: Family::Clipping,
    colour: 3,
    rate_unit: RateUnit::Length(0.5),
    declare: |reader| declare_ball(reader).map(drop),
    equations: |values| format!("{}\nx = x - lr*v", direction_equations(values)),
};

pub const CLIPPED_SCION: Method = Method {
    id: "clipped-scion",
    title: "Clipped Scion",
    colour: 6,
    rate_unit: RateUnit::Length(1.0),
    declare: |reader| declare_clipped(reader, declare_ball),
    equations: |values| {
        let size = if values["norm"] == "sign" { "maxabs" } else { "norm" };
        let gap = match values.get("short_step").is_some_and(|short| *short == true) {
            true => format!("N = {size}(v)/radius\nS = if(N > 0, max(0, dot(d, v))/N^2, 0)"),
            false => "S = max(0, dot(d, v))".into(),
        };
        format!("{}\n{gap}\nx = x - lr*min(1, S/rho)*v", direction_equations(values))
    },
    ..SCION
};

/// `ball` declares the norm, and returns whether the run is constrained.
pub fn declare_clipped(reader: &mut Reader, ball: fn(&mut Reader) -> Result<bool>) -> Result<()> {
    reader.number(RHO)?;
    if ball(reader)? {
        let help = "Divide the gap by the squared distance to the corner (the paper's Variant 1).";
        reader.flag(Param::new("short_step", "Short step", help), false)?;
    }
    Ok(())
}

fn declare_ball(reader: &mut Reader) -> Result<bool> {
    let norms = Choice::list(&[("euclidean", "Euclidean"), ("sign", "Sign (largest entry)")]);
    reader.choice(Param::new("norm", "Norm", "The ball whose best point gives the direction."), norms, "euclidean")?;
    declare_all(reader, &[RADIUS, ALPHA])?;
    reader.flag(CONSTRAINED, false)
}

fn direction_equations(values: &Object) -> String {
    let u = if values["norm"] == "sign" { "sign(d)" } else { "if(norm(d) > 0, d/norm(d), 0)" };
    let from = if values["constrained"] == true { "x + " } else { "" };
    format!("d = (1 - alpha)*d + alpha*g\nu = {u}\nv = {from}radius*u")
}

/// The ball of radius r of some norm.
pub trait Ball<S> {
    /// r·u(d), its point that is best aligned with d.
    fn corner(&self, d: &[S]) -> Vec<S>;
    /// ‖v‖/r.
    fn size(&self, v: &[S]) -> S;
}

/// One norm over all coordinates.
pub struct VectorBall<S> {
    pub radius: S,
    pub sign_norm: bool,
}

impl<S> VectorBall<S> {
    pub fn new(settings: &Settings<S>) -> Self {
        Self { radius: settings.number("radius"), sign_norm: settings.is("norm", "sign") }
    }
}

impl VectorBall<f64> {
    /// Its boundary in two dimensions.
    pub fn outline(&self) -> Vec<[f64; 2]> {
        let corners: Vec<[f64; 2]> = match self.sign_norm {
            true => vec![[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]],
            false => (0..96).map(|index| libm::sincos(TAU * f64::from(index) / 96.0).into()).collect(),
        };
        corners.iter().map(|corner| corner.map(|unit| self.radius * unit)).collect()
    }
}

impl<S: Scalar> Ball<S> for VectorBall<S> {
    fn corner(&self, d: &[S]) -> Vec<S> {
        let to_unit_length = norm(d).recip_or_zero();
        d.iter().map(|&d| self.radius * if self.sign_norm { d.sign() } else { d * to_unit_length }).collect()
    }

    fn size(&self, v: &[S]) -> S {
        (if self.sign_norm { max_abs(v) } else { norm(v) }) / self.radius
    }
}

pub struct Scion<S, B> {
    ball: B,
    alpha: S,
    rho: Option<S>,
    constrained: bool,
    short_step: bool,
    d: Vec<S>,
    gap: S,
}

impl<S: Scalar, B: Ball<S>> Scion<S, B> {
    pub fn new(settings: &Settings<S>, ball: B, n: usize) -> Self {
        Self {
            ball,
            alpha: settings.number("alpha"),
            rho: settings.is("optimizer", CLIPPED_SCION.id).then(|| settings.number("rho")),
            constrained: settings.is("constrained", true),
            short_step: settings.is("short_step", true),
            d: zeros(n),
            gap: S::of(0.0),
        }
    }
}

impl<S: Scalar, B: Ball<S>> Rule<S> for Scion<S, B> {
    fn step(&mut self, x: &mut [S], StepInput { lr, .. }: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        for (d, g) in self.d.iter_mut().zip(oracle.gradient(x)) {
            *d = self.alpha.complement() * *d + self.alpha * g;
        }
        let mut v = self.ball.corner(&self.d);
        if self.constrained {
            v.iter_mut().zip(&*x).for_each(|(v, &x)| *v = x + *v);
        }
        // A start outside the ball can make the gap negative, which would step uphill.
        self.gap = dot(&self.d, &v).max(S::of(0.0));
        if self.short_step {
            self.gap = self.gap * self.ball.size(&v).squared().recip_or_zero();
        }
        let clip = self.rho.map_or(S::of(1.0), |rho| (self.gap / rho).min(S::of(1.0)));
        x.copy_from_slice(&plus_scaled(x, -lr * clip, &v));
        lr
    }

    fn state(&mut self) -> State<'_, S> {
        vec![("d", &mut self.d)]
    }

    fn gap(&self) -> Option<S> {
        Some(self.gap)
    }
}

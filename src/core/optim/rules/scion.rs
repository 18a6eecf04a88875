//! Scion and Clipped Scion (Pethick et al., 2025; arXiv 2506.01913).
//!
//! Both move along u(d), the point of a norm's unit ball best aligned with the averaged gradient d. Clipping
//! scales the step by min(1, S/ρ), S being the dual norm; the paper's γ is lr/ρ.

use super::clipped_gd::RHO;
use super::{BoxedRule, Oracle, Rule, State, StepInput};
use crate::error::Result;
use crate::optim::method::{Family, Method, RateUnit, rule_constructor};
use crate::optim::{RuleConfig, RunSetup, read_number};
use crate::scalar::{Scalar, dot, max_abs, norm, plus_scaled};
use crate::spec::{Choice, Liftable, Number, Param, Range, Reader};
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
    constructor: rule_constructor!(VectorScionConfig::read),
};

pub const CLIPPED_SCION: Method = Method {
    id: "clipped-scion",
    title: "Clipped Scion",
    colour: 6,
    rate_unit: RateUnit::Length(1.0),
    constructor: rule_constructor!(VectorScionConfig::read_clipped),
    ..SCION
};

/// Scion's parameters. `N` are those of its norm.
#[derive(Clone)]
pub struct ScionConfig<N> {
    pub norm: N,
    alpha: Liftable,
    /// The clipping threshold.
    rho: Option<Liftable>,
    constrained: bool,
    short_step: bool,
}

/// The parameters of a norm, and the α that suits the problems that it is for.
pub trait NormConfig: Sized {
    const DEFAULT_ALPHA: f64;

    fn read(reader: &mut Reader) -> Result<Self>;
}

impl<N: NormConfig> ScionConfig<N> {
    pub fn read(reader: &mut Reader) -> Result<Self> {
        let norm = N::read(reader)?;
        let alpha = read_number(reader, ALPHA.with_default(N::DEFAULT_ALPHA))?;
        let constrained = reader.flag(CONSTRAINED, false)?;
        Ok(Self { norm, alpha, rho: None, constrained, short_step: false })
    }

    pub fn read_clipped(reader: &mut Reader) -> Result<Self> {
        let rho = read_number(reader, RHO)?;
        let mut config = Self { rho: Some(rho), ..Self::read(reader)? };
        if config.constrained {
            let help = "Divide the gap by the squared distance to the corner (the paper's Variant 1).";
            config.short_step = reader.flag(Param::new("short_step", "Short step", help), false)?;
        }
        Ok(config)
    }

    /// The rule in its first state, on the `ball` of its norm.
    pub fn rule_on<'a, S, B>(&self, ball: B, setup: &RunSetup<S>) -> BoxedRule<'a, S>
    where
        S: Scalar + Send + Sync + 'a,
        B: Ball<S> + Send + Sync + 'a,
    {
        Box::new(Scion {
            ball,
            alpha: setup.value(&self.alpha),
            rho: self.rho.as_ref().map(|rho| setup.value(rho)),
            constrained: self.constrained,
            short_step: self.short_step,
            d: setup.zeros(),
            gap: S::of(0.0),
        })
    }
}

/// One norm over all coordinates.
#[derive(Clone)]
pub struct VectorNorm {
    pub radius: Liftable,
    pub is_sign: bool,
}

impl VectorNorm {
    pub const EUCLIDEAN: (&str, &str) = ("euclidean", "Euclidean");
    pub const SIGN: (&str, &str) = ("sign", "Sign (largest entry)");

    pub fn ball<S: Scalar>(&self, setup: &RunSetup<S>) -> VectorBall<S> {
        VectorBall { radius: setup.value(&self.radius), sign_norm: self.is_sign }
    }
}

impl NormConfig for VectorNorm {
    const DEFAULT_ALPHA: f64 = ALPHA.default;

    fn read(reader: &mut Reader) -> Result<Self> {
        let param = Param::new("norm", "Norm", "The ball whose best point gives the direction.");
        let norm = reader.choice(param, Choice::list(&[Self::EUCLIDEAN, Self::SIGN]), Self::EUCLIDEAN.0)?;
        let radius = read_number(reader, RADIUS)?;
        Ok(Self { radius, is_sign: norm == Self::SIGN.0 })
    }
}

type VectorScionConfig = ScionConfig<VectorNorm>;

impl RuleConfig for VectorScionConfig {
    fn rule<'a, S: Scalar + Send + Sync + 'a>(&self, setup: &RunSetup<S>) -> BoxedRule<'a, S> {
        self.rule_on(self.norm.ball(setup), setup)
    }

    fn equations(&self) -> String {
        let u = if self.norm.is_sign { "sign(d)" } else { "if(norm(d) > 0, d/norm(d), 0)" };
        let origin = if self.constrained { "x + " } else { "" };
        let direction = format!("d = (1 - alpha)*d + alpha*g\nu = {u}\nv = {origin}radius*u");
        if self.rho.is_none() {
            return format!("{direction}\nx = x - lr*v");
        }

        let gap = if self.short_step {
            let size = if self.norm.is_sign { "maxabs" } else { "norm" };
            format!("N = {size}(v)/radius\nS = if(N > 0, max(0, dot(d, v))/N^2, 0)")
        } else {
            "S = max(0, dot(d, v))".into()
        };
        format!("{direction}\n{gap}\nx = x - lr*min(1, S/rho)*v")
    }

    fn constraint(&self) -> Option<VectorBall<f64>> {
        self.constrained.then_some(VectorBall { radius: self.norm.radius.value, sign_norm: self.norm.is_sign })
    }
}

/// The ball of radius r of some norm.
pub trait Ball<S> {
    /// r·u(d), its point that is best aligned with d.
    fn corner(&self, d: &[S]) -> Vec<S>;
    /// ‖v‖/r.
    fn size(&self, v: &[S]) -> S;
}

/// The ball of a [`VectorNorm`].
#[derive(Clone, Copy, Debug)]
pub struct VectorBall<S> {
    pub radius: S,
    pub sign_norm: bool,
}

impl VectorBall<f64> {
    /// Its boundary in two dimensions.
    pub fn outline(&self) -> Vec<[f64; 2]> {
        let corners: Vec<[f64; 2]> = if self.sign_norm {
            vec![[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]]
        } else {
            (0..96).map(|index| libm::sincos(TAU * f64::from(index) / 96.0).into()).collect()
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

struct Scion<S, B> {
    ball: B,
    alpha: S,
    rho: Option<S>,
    constrained: bool,
    short_step: bool,
    d: Vec<S>,
    gap: S,
}

impl<S: Scalar, B: Ball<S>> Rule<S> for Scion<S, B> {
    fn step(&mut self, x: &mut [S], StepInput { lr, .. }: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        for (d, g) in self.d.iter_mut().zip(oracle.gradient(x)) {
            *d = self.alpha.complement() * *d + self.alpha * g;
        }

        let mut v = self.ball.corner(&self.d);
        if self.constrained {
            for (v, &x) in v.iter_mut().zip(&*x) {
                *v = x + *v;
            }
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

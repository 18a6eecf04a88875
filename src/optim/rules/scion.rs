//! Scion and Clipped Scion (Pethick et al., 2025; arXiv 2506.01913), for a plain vector.
//!
//! Both move along u(d), the point of a norm's unit ball best aligned with the averaged gradient d. Clipping
//! scales the step by min(1, S/ρ), S being the dual norm; the paper's γ is lr/ρ.

use super::{Oracle, Rule, State, Tick, clipped_gd::RHO, declare_all};
use crate::error::Result;
use crate::optim::method::{Family, Method, RateUnit};
use crate::scalar::{Scalar, along, dot, max_abs, norm, zeros};
use crate::spec::{Choice, Number, Object, Param, Range, Reader, Settings};

const RADIUS: Number =
    Param::new("radius", "Radius", "The size of the norm's ball.").number(1.0, Range::POSITIVE.log_slider(0.1, 10.0));
const ALPHA: Number = Param::new("alpha", "Averaging α", "One minus the usual momentum: 1 without noise, 0.1 with.")
    .number(1.0, Range::FRACTION);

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
    declare: |reader| {
        reader.number(RHO)?;
        if declare_ball(reader)? {
            let help = "Divide the gap by the squared distance to the corner (the paper's Variant 1).";
            reader.flag(Param::new("short_step", "Short step", help), false)?;
        }
        Ok(())
    },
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

/// Returns whether the run is constrained.
fn declare_ball(reader: &mut Reader) -> Result<bool> {
    let norms = Choice::list(&[("euclidean", "Euclidean"), ("sign", "Sign (largest entry)")]);
    reader.choice(Param::new("norm", "Norm", "The ball whose best point gives the direction."), norms, "euclidean")?;
    declare_all(reader, &[RADIUS, ALPHA])?;
    let help = "Frank-Wolfe steps, which stay in the ball if they start there and the rate is at most 1.";
    reader.flag(Param::new("constrained", "Constrained", help), false)
}

fn direction_equations(values: &Object) -> String {
    let u = if values["norm"] == "sign" { "sign(d)" } else { "if(norm(d) > 0, d/norm(d), 0)" };
    let from = if values["constrained"] == true { "x + " } else { "" };
    format!("d = (1 - alpha)*d + alpha*g\nu = {u}\nv = {from}radius*u")
}

pub struct Scion<S> {
    alpha: S,
    radius: S,
    rho: Option<S>,
    sign_norm: bool,
    constrained: bool,
    short_step: bool,
    d: Vec<S>,
}

impl<S: Scalar> Scion<S> {
    pub fn new(settings: &Settings<S>, n: usize) -> Self {
        Self {
            alpha: settings.number("alpha"),
            radius: settings.number("radius"),
            rho: settings.is("optimizer", CLIPPED_SCION.id).then(|| settings.number("rho")),
            sign_norm: settings.is("norm", "sign"),
            constrained: settings.is("constrained", true),
            short_step: settings.is("short_step", true),
            d: zeros(n),
        }
    }

    fn best_aligned(&self) -> Vec<S> {
        let to_unit_length = norm(&self.d).recip_or_zero();
        self.d.iter().map(|&d| if self.sign_norm { d.sign() } else { d * to_unit_length }).collect()
    }

    fn gap(&self, v: &[S]) -> S {
        // A start outside the ball can make the gap negative, which would step uphill.
        let gap = dot(&self.d, v).max(S::of(0.0));
        let distance = if self.sign_norm { max_abs(v) } else { norm(v) } / self.radius;
        if self.short_step { gap * distance.squared().recip_or_zero() } else { gap }
    }
}

impl<S: Scalar> Rule<S> for Scion<S> {
    fn step(&mut self, x: &mut [S], Tick { lr, .. }: Tick<S>, oracle: &mut dyn Oracle<S>) -> S {
        for (d, g) in self.d.iter_mut().zip(oracle.gradient(x)) {
            *d = self.alpha.complement() * *d + self.alpha * g;
        }
        let from = if self.constrained { x.to_vec() } else { zeros(x.len()) };
        let v = along(&from, self.radius, &self.best_aligned());
        let clip = self.rho.map_or(S::of(1.0), |rho| (self.gap(&v) / rho).min(S::of(1.0)));
        x.copy_from_slice(&along(x, -lr * clip, &v));
        lr
    }

    fn state(&mut self) -> State<'_, S> {
        vec![("d", &mut self.d)]
    }
}

//! The catalogue of optimizers.

use super::rules::{Rule, adagrad, adam, agd, cagd, clipped_gd, gd, lion, rhgd, rmsprop, scion, sgd};
use super::searches::{Search, cma_es, lbfgs, nelder_mead, newton, tradeoff};
use crate::error::Result;
use crate::scalar::Scalar;
use crate::spec::{Object, Reader, Settings};

#[derive(Debug)]
pub struct Method {
    pub id: &'static str,
    pub title: &'static str,
    pub family: Family,
    /// Its place in the palette, the same in every figure.
    pub colour: usize,
    pub rate_unit: RateUnit,
    /// Declares its parameters other than the rate and the schedule.
    pub declare: fn(&mut Reader) -> Result<()>,
    /// Its step in the typed-rule language, given its resolved parameters.
    pub equations: fn(&Object) -> String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Classic,
    Clipping,
    Accelerated,
    Search,
    Typed,
}

impl Family {
    pub fn title(self) -> &'static str {
        match self {
            Self::Classic => "Deep learning",
            Self::Clipping => "Clipping and norms",
            Self::Accelerated => "Acceleration",
            Self::Search => "Second order and gradient-free (CPU)",
            Self::Typed => "Your own",
        }
    }
}

/// What a rate measures, and so which of a landscape's two typical rates it is a multiple of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RateUnit {
    /// It multiplies the gradient.
    Gradient(f64),
    /// It is about the length of a step.
    Length(f64),
    /// 1 is the full step.
    Unit,
    None,
}

pub const CUSTOM: Method = Method {
    id: "custom",
    title: "Your rule",
    family: Family::Typed,
    colour: 9,
    rate_unit: RateUnit::Length(0.2),
    declare: |_| Ok(()),
    equations: |values| values["rule"].as_str().unwrap_or_default().into(),
};

pub const METHODS: &[Method] = &[
    sgd::SGD,
    sgd::MOMENTUM,
    sgd::NESTEROV,
    adagrad::ADAGRAD,
    rmsprop::RMSPROP,
    adam::ADAM,
    adam::ADAMW,
    lion::LION,
    clipped_gd::CLIPPED_GD,
    scion::SCION,
    scion::CLIPPED_SCION,
    gd::GD,
    agd::AGD,
    cagd::CAGD,
    rhgd::RHGD,
    newton::NEWTON,
    lbfgs::LBFGS,
    tradeoff::TRADEOFF,
    nelder_mead::NELDER_MEAD,
    cma_es::CMA_ES,
    CUSTOM,
];

impl Method {
    pub(super) fn rule<'a, S: Scalar + Send + Sync + 'a>(
        &self,
        settings: &Settings<S>,
        start: &[S],
    ) -> Option<Box<dyn Rule<S> + Send + Sync + 'a>> {
        let n = start.len();
        Some(match self.id {
            "sgd" | "momentum" | "nesterov" => Box::new(sgd::Sgd::new(settings, n)),
            "adagrad" => Box::new(adagrad::Adagrad::new(settings, n)),
            "rmsprop" => Box::new(rmsprop::RmsProp::new(settings, n)),
            "adam" | "adamw" => Box::new(adam::Adam::new(settings, n)),
            "lion" => Box::new(lion::Lion::new(settings, n)),
            "clipped-gd" => Box::new(clipped_gd::ClippedGd::new(settings)),
            "scion" | "clipped-scion" => Box::new(scion::Scion::new(settings, scion::VectorBall::new(settings), n)),
            "gd" => Box::new(gd::Descent::new(settings)),
            "agd" => Box::new(agd::Agd::new(settings, start)),
            "cagd" => Box::new(cagd::Cagd::new(settings, start)),
            "rhgd" => Box::new(rhgd::Rhgd::new(settings, n)),
            _ => return None,
        })
    }

    pub(super) fn search(&self, settings: &Settings<f64>, n: usize) -> Box<dyn Search> {
        match self.id {
            "lbfgs" => Box::new(lbfgs::Lbfgs::new(settings.number("history") as usize)),
            "hessian-tradeoff" => Box::new(tradeoff::OnLandscape::new(settings)),
            "nelder-mead" => Box::new(nelder_mead::NelderMead::new(settings.number("size"))),
            "cma-es" => {
                Box::new(cma_es::CmaEs::new(n, settings.number("sigma"), settings.number("population") as usize))
            }
            _ => Box::new(newton::Newton::new(settings.is("safeguard", true))),
        }
    }
}

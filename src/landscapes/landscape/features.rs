//! The parts of the lab that the page's first wasm module does without.
//!
//! The lab reaches them only through [`Features`], so the linker drops those that a module's table leaves out.

use super::curves::CurveOptions;
use super::inspection::{self, PausedStep};
use super::map::Scene;
use super::repeats::{self, Losses};
use super::result::RunResult;
use super::run::Run;
use super::tuning::{self, RateSweep};
use super::{Landscape, recording, sharpness};
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::optim::{Family, LBFGS, METHODS, Method, Optimizer, Problem, Trace};
use talweg_core::report::{Figure, Report};
use talweg_lab::landscape::field::{self, FieldBackend};
use talweg_lab::sharpness::SharpnessCurves;
use talweg_lab::{Runner, Staged};

pub(super) type Record = for<'a> fn(&'a Runner<'a>, &'a Problem, &'a Optimizer) -> Task<'a, Result<Option<Trace>>>;
pub(super) type Inspect = for<'a> fn(&'a Runner<'a>, &'a Scene<'a>, &'a Run<'a>, usize) -> Task<'a, Result<PausedStep>>;
type Tune =
    for<'a> fn(&'a Runner<'a>, usize, &'a Landscape, &'a mut Optimizer) -> Task<'a, Result<Option<Staged<RateSweep>>>>;
type Measure = for<'a> fn(&'a Runner<'a>, &'a Problem, &'a Run<'a>) -> Task<'a, Result<Staged<SharpnessCurves>>>;
type Repeat = for<'a> fn(&'a Runner<'a>, &'a Landscape, &'a Run<'a>) -> Task<'a, Result<Staged<Losses>>>;
type ReportTuning = fn(&mut Report, &mut [RunResult], &[Run], Option<f64>) -> Option<Figure>;

#[derive(Clone, Copy)]
pub(super) struct Sharpness {
    pub measure: Measure,
    pub figure: fn(&mut Report, &mut [RunResult], &[Run], &CurveOptions) -> Figure,
}

#[derive(Clone, Copy)]
pub(super) struct Tuner {
    pub tune: Tune,
    pub report: ReportTuning,
}

#[derive(Clone, Copy)]
pub(super) struct Repeater {
    pub repeat: Repeat,
    pub report: fn(&mut Report, &mut [RunResult], &Landscape, &Scene) -> Vec<Figure>,
}

pub(super) struct Features {
    pub methods: &'static [Method],
    /// It finds the minima of a formula with many variables.
    pub lbfgs: Option<&'static Method>,
    pub field_backend: FieldBackend,
    /// Runs on the GPU, for a spec that insists on it.
    pub record: Option<Record>,
    pub sharpness: Option<Sharpness>,
    pub tuner: Option<Tuner>,
    pub repeater: Option<Repeater>,
    pub inspect: Option<Inspect>,
}

pub(super) const ALL: Features = Features {
    methods: METHODS,
    lbfgs: Some(&LBFGS),
    field_backend: field::PREFERRED_BACKEND,
    record: Some(|runner, problem, optimizer| Box::pin(recording::record(runner, problem, optimizer))),
    sharpness: Some(Sharpness {
        measure: |runner, problem, run| Box::pin(sharpness::measure(runner, problem, run)),
        figure: sharpness::figure,
    }),
    tuner: Some(Tuner {
        tune: |runner, index, race, optimizer| Box::pin(tuning::tune(runner, index, race, optimizer)),
        report: tuning::report,
    }),
    repeater: Some(Repeater {
        repeat: |runner, race, run| Box::pin(repeats::repeat(runner, race, run)),
        report: repeats::report,
    }),
    inspect: Some(|runner, scene, run, step| Box::pin(inspection::inspect(runner, scene, run, step))),
};

pub(super) const BASIC: Features = Features {
    methods: &BASIC_METHODS,
    lbfgs: None,
    field_backend: field::CPU_BACKEND,
    record: None,
    sharpness: None,
    tuner: None,
    repeater: None,
    inspect: None,
};

/// The whole menu, of which the classic rules can run, on the CPU.
const BASIC_METHODS: [Method; METHODS.len()] = {
    let mut methods = [METHODS[0]; METHODS.len()];
    let mut index = 0;
    while index < METHODS.len() {
        let method = METHODS[index];
        methods[index] = match method.family {
            Family::Classic => method.without_kernel(),
            _ => method.without_constructor(),
        };
        index += 1;
    }
    methods
};

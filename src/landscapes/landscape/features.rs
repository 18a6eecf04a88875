//! The parts of the lab that the page's first wasm module does without.
//!
//! The lab reaches them only through [`Features`], so the linker drops those that a module's table leaves out.

use super::curves::CurveOptions;
use super::inspection::{self, PausedStep};
use super::map::Scene;
use super::repeats::{self, Losses};
use super::result::{LandscapeResult, LandscapeRunStop, RunResult};
use super::run::Run;
use super::tuning::{self, RateSweep};
use super::{Landscape, constrained, order, outcome, recording, sharpness};
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::optim::constrained::Constraints;
use talweg_core::optim::{Family, LBFGS, METHODS, Method, Optimizer, Problem, Trace};
use talweg_core::report::{Arrays, Figure, Report};
use talweg_core::spec::Reader;
use talweg_lab::landscape::constraints::{CONSTRAINTS, NO_CONSTRAINTS, find_minima};
use talweg_lab::landscape::field::{self, FieldBackend, Plane, Samples};
use talweg_lab::landscape::minima::Minimum;
use talweg_lab::landscape::{LandscapeOptions, LandscapeProblem};
use talweg_lab::sharpness::SharpnessCurves;
use talweg_lab::{Runner, Staged};

pub(super) type Record = for<'a> fn(&'a Runner<'a>, &'a Problem, &'a Optimizer) -> Task<'a, Result<Option<Trace>>>;
pub(super) type Inspect =
    for<'a> fn(&'a Runner<'a>, &'a mut Arrays, &'a Scene<'a>, &'a Run<'a>, usize) -> Task<'a, Result<PausedStep>>;
type Tune =
    for<'a> fn(&'a Runner<'a>, usize, &'a Landscape, &'a mut Optimizer) -> Task<'a, Result<Option<Staged<RateSweep>>>>;
type Measure = for<'a> fn(&'a Runner<'a>, &'a Problem, &'a Run<'a>) -> Task<'a, Result<Staged<SharpnessCurves>>>;
type Repeat = for<'a> fn(&'a Runner<'a>, &'a Landscape, &'a Run<'a>) -> Task<'a, Result<Staged<Losses>>>;
pub(super) type Diagnose = fn(&Problem, &Optimizer, &Trace) -> LandscapeRunStop;
type FindMinima = for<'a> fn(
    &'a Runner<'a>,
    &'a LandscapeProblem,
    &'a Arc<Constraints>,
    &'a Plane,
    &'a Staged<Samples>,
) -> Task<'a, Result<Staged<Vec<Minimum>>>>;
type AddConstraints = for<'a> fn(
    &'a Runner<'a>,
    &'a mut Report,
    &'a mut LandscapeResult,
    (&'a Scene<'a>, &'a CurveOptions),
    Option<Vec<bool>>,
) -> Task<'a, Result<()>>;
type DistanceFigure = fn(&mut Report, &mut [RunResult], &Scene, &CurveOptions) -> Figure;
type Constrain = fn(Optimizer, &mut Reader, Option<&Arc<Constraints>>, usize) -> Result<Optimizer>;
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

pub(super) struct Constrained {
    pub find_minima: FindMinima,
    pub add: AddConstraints,
}

pub(super) struct Features {
    pub options: LandscapeOptions,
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
    pub distance: Option<DistanceFigure>,
    pub constrain: Constrain,
    pub diagnose: Diagnose,
    pub constrained: Option<Constrained>,
}

const OPTIONS: LandscapeOptions = LandscapeOptions::standard("meander", 1);

pub(super) const ALL: Features = Features {
    options: LandscapeOptions { constraints: Some(CONSTRAINTS), ..OPTIONS },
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
    inspect: Some(|runner, arrays, scene, run, step| Box::pin(inspection::inspect(runner, arrays, scene, run, step))),
    distance: Some(order::figure),
    constrain: Optimizer::constrained,
    diagnose: constrained::diagnose,
    constrained: Some(Constrained {
        find_minima: |runner, landscape, constraints, plane, samples| {
            Box::pin(find_minima(runner, landscape, constraints, plane, samples))
        },
        add: |runner, report, results, scene, paused| {
            Box::pin(constrained::add(runner, report, results, scene, paused))
        },
    }),
};

pub(super) const BASIC: Features = Features {
    options: LandscapeOptions { sums: None, constraints: Some(NO_CONSTRAINTS), ..OPTIONS },
    methods: &BASIC_METHODS,
    lbfgs: None,
    field_backend: field::CPU_BACKEND,
    record: None,
    sharpness: None,
    tuner: None,
    repeater: None,
    inspect: None,
    distance: None,
    constrain: |optimizer, _, _, _| Ok(optimizer),
    diagnose: outcome::diagnose,
    constrained: None,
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

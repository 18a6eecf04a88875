//! Every width of vector that this processor has, against `libm` and the plain interpreter.

use super::*;
use crate::formula::Formula;
use crate::kernel::{Grid, Input, Tracer};
use crate::optim::{Ensemble, Family, METHODS, Optimizer, Problem, output};
use crate::random::Stream;
use crate::scalar::{Scalar, Unary};
use serde_json::{Value, json};
use std::f64::consts::{FRAC_PI_4, LN_2, SQRT_2};
use std::sync::Arc;

fn levels() -> Vec<Level> {
    let widest = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let narrower = [widest.as_sse4_2().map(Level::Sse4_2), widest.as_avx2().map(Level::Avx2)];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let narrower = [None];
    narrower.into_iter().flatten().chain([Level::baseline(), widest]).collect()
}

/// Any NaN is as good as another.
fn bits(value: f64) -> u64 {
    if value.is_nan() { u64::MAX } else { value.to_bits() }
}

fn assert_same_bits(found: &[f64], expected: &[f64], what: &str) {
    assert_eq!(found.len(), expected.len());
    for (index, (&found, &expected)) in found.iter().zip(expected).enumerate() {
        assert!(bits(found) == bits(expected), "{what}: entry {index} is {found:e}, not {expected:e}");
    }
}

/// The outputs of every cell, on which all widths must agree.
fn outputs(program: &Program, grid: &Grid, precision: Precision) -> Vec<f64> {
    let tables = program.tables(grid);
    let cells = Vec::from_iter(0..grid.cells() as u32);
    let run = |level| {
        let mut results = vec![0.0; cells.len() * program.width(0)];
        SimdKernel { level, ..SimdKernel::new(program, precision) }.run(&tables, &cells, &mut results);
        results
    };
    let widest = run(Level::new());
    for level in levels() {
        assert_same_bits(&run(level), &widest, &format!("{level:?}"));
    }
    widest
}

fn arguments() -> Vec<f64> {
    let mut stream = Stream::new(0, "test", &[]);
    let mut arguments = vec![0.0, 1.0, 1e-310, 1e-40, 2e-9, 87.9, 88.5, 709.9, 745.0, 8192.0, 1e6, 1e30, 1e300];
    arguments.extend([f64::MIN_POSITIVE, f64::MAX, f64::INFINITY, f64::NAN]);
    arguments.extend(arguments.clone().iter().map(|x| -x));
    for _ in 0..30_000 {
        let nudge = stream.normal() * libm::exp10(-12.0 * stream.uniform());
        let whole = (8.0 * stream.normal()).round();
        arguments.extend([5.0 * stream.normal(), 1e4 * nudge, 1.0 + nudge, SQRT_2 + nudge]);
        arguments.extend([whole * FRAC_PI_4 + nudge, whole * LN_2 / 2.0 + nudge]);
    }
    arguments
}

fn applied(op: Unary, arguments: &[f64], precision: Precision) -> Vec<f64> {
    let tracer = Tracer::default();
    // Neither a column's table nor a row's can hold it.
    let x = tracer.input(Input::Column) * tracer.input(Input::Row);
    let program = tracer.finish(&[], Scalar::of(0.0), &[x.unary(op)]);
    outputs(&program, &Grid { columns: arguments.to_vec(), rows: vec![1.0], steps: 0, seed: 0 }, precision)
}

const FUNCTIONS: [Unary; 13] = {
    use Unary::*;
    [Neg, Abs, Sign, Floor, Sqrt, Exp, ExpM1, Ln, Sin, Cos, Tanh, RecipOrZero, IsFinite]
};

#[test]
fn functions_have_the_librarys_bits_in_double_precision() {
    let arguments = arguments();
    for op in FUNCTIONS {
        let exact = Vec::from_iter(arguments.iter().map(|&x| op.apply(x)));
        assert_same_bits(&applied(op, &arguments, Precision::Double), &exact, &format!("{op:?}"));
    }
}

#[test]
fn functions_are_within_a_few_roundings_in_single_precision() {
    let arguments = Vec::from_iter(arguments().into_iter().map(|x| f64::from(x as f32)));
    for op in FUNCTIONS {
        for (&x, found) in arguments.iter().zip(applied(op, &arguments, Precision::Single)) {
            let exact = op.apply(x);
            // Near a root of sin or cos, what counts is the error of the reduced angle.
            let floor = if matches!(op, Unary::Sin | Unary::Cos) { 1e-14 * x.abs() } else { f32::MIN_POSITIVE.into() };
            let is_close = (found - exact).abs() <= 2.0 * f64::from(f32::EPSILON) * exact.abs() + floor;
            let overflows_early = op == Unary::Exp && exact > 2e38 && found == f64::INFINITY;
            let is_rounded = bits(found) == bits((exact as f32).into());
            assert!(is_close || is_rounded || overflows_early, "{op:?} of {x:e} is {found:e}, not {exact:e}");
        }
    }
}

const FORMULAS: [&str; 7] = [
    "(1 - x)^2 + 100(y - x^2)^2",
    "sin(3x) exp(-y^2) + cos(x y) + (x^2 + y^2)/4",
    "log(1.5 + x) + tanh(y)^2 + |x - y|^1.5 + atan2(y, 3 + x) + 2^x",
    "sqrt(x + 1.7) + max(x, y)^2 - min(x, floor(y)) + sign(x) y^2",
    "(x y - 1)^4 - x/y",
    "-x",
    "3 + 0x",
];

fn runs() -> Vec<Value> {
    let with_kernels = METHODS.iter().filter(|method| !method.family.is_search() && method.family != Family::Typed);
    let mut runs = Vec::from_iter(with_kernels.map(|method| json!({"optimizer": method.id})));
    runs.push(json!({"optimizer": "adam", "weight_decay": 0.1, "schedule": {"kind": "uba"}}));
    runs.push(json!({"optimizer": "cagd", "adaptive": true, "alpha_hat": 0.1}));
    runs.push(json!({"optimizer": "sgd", "lr": 1e30}));
    runs
}

#[test]
fn every_rule_has_the_bits_of_its_single_run() {
    let axis = |count: u32, low: f64, high: f64| {
        (0..count).map(move |i| low + (high - low) * f64::from(i) / f64::from(count - 1))
    };
    let sweeps =
        [(["start.0", "start.1"], -2.0, 2.0), (["run.lr", "start.0"], 0.01, 0.9), (["run.beta2", "run.eps"], 0.1, 0.9)];
    for (index, (formula, run)) in
        FORMULAS.iter().flat_map(|formula| runs().into_iter().map(move |run| (formula, run))).enumerate()
    {
        let parsed = Arc::new(Formula::parse(formula).expect("a formula"));
        let noise = (index % 2 == 1).then_some(0.01);
        let problem = Problem { formula: parsed, constants: vec![], start: vec![-0.5, 1.2], steps: 21, noise, seed: 3 };
        let optimizer = Optimizer::new(&run, problem.steps).expect("a run");
        for (swept, low, high) in sweeps {
            let ensemble = Ensemble { problem: &problem, optimizer: &optimizer, swept, tolerance: Some(0.1) };
            let program = ensemble.program().expect("a kernel");
            // More than two blocks of any width, and no whole number of vectors.
            let grid = Grid {
                columns: axis(17, low, high).collect(),
                rows: axis(17, low, high).collect(),
                steps: 21,
                seed: 3,
            };
            let what = format!("{formula}, {run}, {swept:?}");

            let found = outputs(&program, &grid, Precision::Double);
            let cells = Vec::from_iter(0..grid.cells() as u32);
            assert_same_bits(&found, &program.run_on_cpu(&program.tables(&grid), &cells), &what);
            for (cell, found) in found.chunks(ensemble.width()).enumerate().step_by(7) {
                let alone = ensemble.run_cell(grid.values_at(cell));
                // Nothing reads when a failed run settled.
                for range in [0..output::SETTLED, output::END..alone.len()] {
                    assert_same_bits(&found[range.clone()], &alone[range], &what);
                }
            }
            outputs(&program, &grid, Precision::Single);
        }
    }
}

#[test]
fn the_adaptive_rules_are_recognized_and_little_else_is_left() {
    let formula = Arc::new(Formula::parse(FORMULAS[0]).expect("a formula"));
    let problem = Problem { formula, constants: vec![], start: vec![0.0; 2], steps: 9, noise: None, seed: 0 };
    for id in ["adam", "adamw", "rmsprop", "adagrad"] {
        let optimizer = Optimizer::new(&json!({"optimizer": id}), problem.steps).expect("a run");
        for swept in [["start.0", "start.1"], ["run.lr", "start.1"]] {
            let ensemble = Ensemble { problem: &problem, optimizer: &optimizer, swept, tolerance: None };
            let kernel = SimdKernel::new(&ensemble.program().expect("a kernel"), Precision::Single);
            let step = &kernel.code.steps[0];
            assert_eq!(step.updates.len(), 2, "{id}");
            assert!(step.instructions.len() <= 20, "{id}: {:?}", step.instructions);
        }
    }
}

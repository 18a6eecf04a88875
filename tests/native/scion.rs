//! Scion's norms and steps on layers, against the authors' code, and its lab.

use crate::assert_near;
use crate::items;
use crate::matrix;
use crate::number;
use crate::reference;
use crate::report;
use crate::support::{Dice, numbers};
use crate::walk;
use serde_json::{Value, json};
use talweg_core::optim::linear::Spectrum;
use talweg_core::optim::scion::{Ball, VectorBall};
use talweg_core::optim::{FullOracle, Oracle, StepInput};
use talweg_core::random::Distribution;
use talweg_core::scalar::{dot, max_abs, norm, plus_scaled};
use talweg_optimizers::clipped_scion::theorems::{Function, SmoothProblem, Smoothness};
use talweg_perceptron::norms::{Norm, gram};
use talweg_perceptron::{Activation, Examples, Network, Precision};

/// The reference's network, with a bias in its first layer only. `boost` multiplies the last layer's gradient.
struct ReferenceProblem {
    network: Network,
    examples: Examples,
    start: Vec<f64>,
    boost: f64,
}

impl Oracle<f64> for ReferenceProblem {
    fn gradient(&mut self, x: &[f64]) -> Vec<f64> {
        let mut g = self.network.loss_and_gradient(x, &self.examples).1;
        g[16..].iter_mut().for_each(|g| *g *= self.boost);
        g
    }

    fn loss(&mut self, x: &[f64]) -> f64 {
        self.network.score(x, &self.examples).loss
    }

    fn draw(&mut self, _: Distribution) -> f64 {
        unreachable!("these rules draw nothing")
    }
}

impl FullOracle for ReferenceProblem {}

/// The loss and S of an update, and the weights after it.
struct Update {
    loss: f64,
    gap: Option<f64>,
    weights: Vec<f64>,
}

impl ReferenceProblem {
    fn new() -> Self {
        let reference = reference("clipped-scion");
        let examples = Examples { count: 8, inputs: numbers(&reference["X"]), targets: numbers(&reference["Y"]) };
        let network = Network::new(&[3, 4, 2], 1, Activation::Tanh, false).with_precision(Precision::Double);
        Self { network, examples, start: numbers(&reference["params0"]), boost: 1.0 }
    }

    fn run(&mut self, run: &Value, steps: usize) -> Vec<Update> {
        let optimizer = talweg_perceptron::optimizer(run, steps).expect("a run");
        let mut x = self.start.clone();
        let mut driver = talweg_perceptron::driver(&optimizer, &self.network, &x);
        let update = |t| {
            let loss = self.loss(&x);
            driver.step(&mut x, StepInput { t: t as f64, lr: optimizer.lr().expect("a rate") }, self);
            Update { loss, gap: driver.gap(), weights: x.clone() }
        };
        (0..steps).map(update).collect()
    }
}

fn singular_values(matrix: &[f64], shape: [usize; 2]) -> Vec<f64> {
    Spectrum::of(&gram(matrix, shape)).expect("a matrix").values.iter().map(|square| square.max(0.0).sqrt()).collect()
}

#[test]
fn every_direction_matches_the_authors_code() {
    let newton_schulz = ReferenceProblem::new().network.layout().orthogonalize;
    for case in items(&reference("clipped-scion")["directions"]) {
        let d = numbers(&case["d"]);
        let shape = [matrix(&case["d"]).len(), matrix(&case["d"])[0].len()];
        for (name, norm) in
            [("spectral", Norm::Spectral), ("sign", Norm::Sign), ("col", Norm::Column), ("row", Norm::Row)]
        {
            let u = norm.direction(&d, shape, newton_schulz);
            assert_near(&u, &numbers(&case[name]), 1e-8);
            assert_near(&[norm.size(&u, shape)], &[1.0], if norm == Norm::Spectral { 0.21 } else { 1e-7 });
        }
        let nuclear = [dot(&d, &numbers(&case["polar"])), singular_values(&d, shape).iter().sum()];
        assert_near(&nuclear, &[number(&case["nuclear_norm"]); 2], 1e-7);
        let dual = |sign_norm| dot(&d, &VectorBall { radius: 1.0, sign_norm }.corner(&d));
        assert_near(&[dual(false), dual(true)], &[norm(&d), d.iter().map(|d| d.abs()).sum()], 1e-13);
    }
}

#[test]
fn every_run_matches_the_authors_code() {
    for case in items(&reference("clipped-scion")["runs"]) {
        let named =
            |index: usize| if case["norms"][index] == "col" { json!("column") } else { case["norms"][index].clone() };
        let radii = &case["radii"];
        let is_constrained = !case["method"].to_string().contains("unconstrained");
        let mut run = json!({
            "optimizer": "scion", "lr": case["lr"], "alpha": case["alpha"], "constrained": is_constrained, "input_norm": named(0),
            "output_norm": named(2), "radius": radii[0], "bias_radius": radii[1], "output_radius": radii[2],
        });
        if !case["rho"].is_null() {
            run["optimizer"] = json!("clipped-scion");
            run["rho"] = case["rho"].clone();
        }
        let updates = ReferenceProblem::new().run(&run, 25);
        assert_near(&updates.iter().map(|update| update.loss).collect::<Vec<_>>(), &numbers(&case["loss"]), 1e-8);
        let weights: Vec<f64> =
            numbers(&case["at"]).iter().flat_map(|&at| updates[at as usize - 1].weights.clone()).collect();
        assert_near(&weights, &numbers(&case["params"]), 1e-8);
        if let Some(rho) = case["rho"].as_f64() {
            let gaps: Vec<f64> = updates.iter().filter_map(|update| update.gap).collect();
            assert_near(&gaps, &numbers(&case["S"]), 1e-8);
            assert!(gaps.iter().any(|&gap| gap < rho) && gaps.iter().any(|&gap| gap > rho));
        }
    }
}

#[test]
fn a_tiny_threshold_gives_scion_and_s_couples_the_layers() {
    let end = |run: Value, boost, steps| {
        ReferenceProblem { boost, ..ReferenceProblem::new() }.run(&run, steps).pop().expect("an update").weights
    };
    assert_eq!(
        end(json!({"optimizer": "clipped-scion", "rho": 1e-12, "lr": 0.02}), 1.0, 10),
        end(json!({"optimizer": "scion", "lr": 0.02}), 1.0, 10)
    );
    let first_layers_step = |rho: f64, boost| {
        norm(&plus_scaled(
            &end(json!({"optimizer": "clipped-scion", "rho": rho}), boost, 1)[..12],
            -1.0,
            &ReferenceProblem::new().start,
        ))
    };
    assert!(first_layers_step(100.0, 5.0) > 2.0 * first_layers_step(100.0, 1.0));
    assert_eq!(first_layers_step(1e-6, 5.0), first_layers_step(1e-6, 1.0));
}

#[test]
fn a_safe_step_gains_what_the_lemma_promises() {
    // Here the Hessian's norm is at most 4 + 2|∇f|, and a step is at most 0.1 long, over which that grows by e^0.2.
    let rho = 2.0;
    let gamma = 1.0 / (1.25 * (4.0 + 2.0 * 2.0));
    let run = walk(
        "cosh(x) + cosh(2y)",
        &[4.9, 3.1],
        80,
        json!({"optimizer": "clipped-scion", "lr": gamma * rho, "rho": rho}),
    );
    for (losses, s) in numbers(&run["loss"]).windows(2).zip(numbers(&run["gradient_norm"])) {
        assert!(losses[0] - losses[1] >= gamma * s * s.min(rho) / 2.0 - 1e-15);
    }
}

#[test]
fn newton_schulz_lands_in_its_band_and_constrained_layers_stay_in_theirs() {
    let mut problem = ReferenceProblem::new();
    let mut dice = Dice::new(0);
    let newton_schulz = problem.network.layout().orthogonalize;
    let d: Vec<f64> = (0..12 * 30).map(|cell| dice.between(-1.0, 1.0) * 0.7_f64.powi(cell / 30)).collect();
    assert!(singular_values(&d, [12, 30]).iter().all(|value| value / norm(&d) > 0.003));
    let landed = singular_values(&newton_schulz(&d, [12, 30]), [12, 30]);
    assert!(
        landed.iter().all(|value| (0.68..=1.21).contains(value))
            && landed.iter().any(|value| (value - 1.0).abs() > 0.1),
        "{landed:?}"
    );
    for short_step in [false, true] {
        let run = json!({"optimizer": "clipped-scion", "constrained": true, "short_step": short_step, "lr": 0.5, "rho": 0.01, "radius": 0.6, "output_radius": 3});
        for Update { weights: x, .. } in problem.run(&run, 60) {
            assert!(Norm::Spectral.size(&x[..12], [4, 3]) <= 1.21 * 0.6 && Norm::Sign.size(&x[16..], [2, 4]) <= 3.0);
        }
    }
}

#[test]
fn muon_orthogonalizes_hidden_layers_and_leaves_the_rest_to_adam() {
    let mut problem = ReferenceProblem::new();
    let start = problem.start.clone();
    let updates = problem.run(&json!({"optimizer": "muon", "lr": 0.1, "adam_lr": 0.003}), 2);
    let [first, second] = [&start, &updates[0].weights].map(|x| problem.gradient(x));
    let nesterov: Vec<f64> =
        (0..12).map(|i| 0.05 * second[i] + 0.95 * (0.95 * 0.05 * first[i] + 0.05 * second[i])).collect();
    let u = (problem.network.layout().orthogonalize)(&nesterov, [4, 3]);
    assert_near(
        &updates[1].weights[..12],
        &plus_scaled(&updates[0].weights[..12], -0.1 * (4.0_f64 / 3.0).sqrt(), &u),
        1e-12,
    );
    assert_near(
        &updates[0].weights[12..],
        &plus_scaled(&start[12..], -0.003, &first[12..].iter().map(|g| g.signum()).collect::<Vec<_>>()),
        1e-7,
    );
}

#[test]
fn the_plane_has_the_prototypes_figures() {
    let ends = |spec: Value| {
        let report = report(spec);
        assert!(items(&report["claims"]).iter().all(|claim| claim["verdict"] == "holds"));
        let end =
            |run: &Value| number(items(&run["loss"]).last().expect("a loss")) - number(&report["result"]["minimum"]);
        items(&report["result"]["runs"]).iter().map(end).collect::<Vec<f64>>()
    };
    assert_near(&ends(json!({"lab": "clipped-scion"})), &[0.0, 0.033, 0.18], 0.035);
    let in_box = ends(json!({"lab": "clipped-scion", "preset": "box"}));
    assert_near(&[in_box[0], in_box[2]], &[0.0081, 0.051], 5e-4);
}

fn smooth_problems() -> impl Iterator<Item = SmoothProblem> {
    let in_both_norms = |function| [false, true].map(|is_max_norm| SmoothProblem { function, is_max_norm });
    [Function::Cosh, Function::Quartic, Function::DoubleWell].into_iter().flat_map(in_both_norms)
}

#[test]
fn the_theorems_functions_have_their_constants_and_no_bound_on_their_curvature() {
    let mut dice = Dice::new(4);
    for problem in smooth_problems() {
        let Smoothness { l0, l1 } = problem.smoothness();
        let length = |step: &[f64]| if problem.is_max_norm { max_abs(step) } else { norm(step) };
        let curvature = |x: &[f64], step: &[f64]| {
            let change = plus_scaled(&problem.gradient(&plus_scaled(x, 1.0, step)), -1.0, &problem.gradient(x));
            problem.dual_norm(&change) / length(step)
        };

        let mut largest_share = 0.0_f64;
        for _ in 0..20_000 {
            let x = [(); 4].map(|()| dice.between(-6.0, 6.0));
            let direction = [(); 4].map(|()| dice.between(-1.0, 1.0));
            let distance = dice.between(0.01, 1.0) / l1;
            let step = plus_scaled(&[0.0; 4], distance / length(&direction), &direction);
            let bound = l0 + l1 * problem.dual_norm(&problem.gradient(&x));
            largest_share = largest_share.max(curvature(&x, &step) / bound);
        }
        // Constants that were far too large would make the theorems easy to meet.
        assert!((0.5..=1.0).contains(&largest_share), "{problem:?}: {largest_share}");
        assert!(curvature(&[100.0; 4], &[0.1; 4]) > 100.0 * l0);

        let slope = (problem.loss(&[1.7 + 1e-6]) - problem.loss(&[1.7 - 1e-6])) / 2e-6;
        assert_near(&problem.gradient(&[1.7]), &[slope], 1e-7);
    }
}

#[test]
fn descent_holds_with_the_theorems_step_and_fails_with_a_longer_one() {
    let run = |step_scale: f64| {
        report(json!({"lab": "clipped-scion", "preset": "descent", "norm": "euclidean", "step_scale": step_scale}))
    };
    let allowed = run(1.0);
    let methods = &allowed["result"]["descent"]["methods"];
    assert_eq!([&allowed["claims"][0]["verdict"], &allowed["evidence"][0]["scope"]], ["holds", "main_claim"]);
    assert!(numbers(&methods[0]["rises"]).iter().all(|&rises| rises == 0.0));
    assert!(numbers(&methods[1]["rises"]).iter().any(|&rises| rises > 0.0));
    assert!(items(&methods[2]["loss"]).iter().any(Value::is_null));

    // Near its minimum cosh is x²/2, where a step gains 2 − γ times the guarantee. Here γ = ln 2/2.
    let least = numbers(&methods[0]["least_ratio"]).into_iter().fold(f64::INFINITY, f64::min);
    assert!((1.5..=2.0 - 2.0_f64.ln() / 2.0 + 1e-6).contains(&least), "{least}");

    let too_long = run(8.0);
    assert_eq!([&too_long["claims"][0]["verdict"], &too_long["evidence"][0]["scope"]], ["fails", "scenario"]);
}

#[test]
fn the_rate_needs_momentum() {
    let report = report(json!({"lab": "clipped-scion", "preset": "rate", "budget": 65_536}));
    let [with_momentum, without] = [0, 1].map(|method| &report["result"]["rate"]["methods"][method]);
    assert_near(&numbers(&with_momentum["exponent"]), &[-0.25; 5], 0.04);
    assert!(numbers(&without["exponent"]).iter().all(|&exponent| exponent > -0.1));
    assert_eq!(report["claims"][1]["verdict"], "holds");

    let last_norm = |method: &Value| number(&method["gradient_norm"][0][5]);
    assert!(last_norm(without) > 3.0 * last_norm(with_momentum));
}

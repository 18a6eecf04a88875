use crate::assert_near;
use crate::assert_says;
use crate::number;
use crate::reference;
use crate::refusal;
use crate::report;
use crate::support::{numbers, rows};
use nalgebra::DMatrix;
use serde_json::{Value, json};
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};
use talweg::Formula;
use talweg::labs::prepare;
use talweg_core::executor::OnCpu;
use talweg_core::random::sobol;
use talweg_core::scalar::{distance, dot, norm, plus_scaled};
use talweg_methods::bayes::method::{Kernel, Prediction, PredictionWithGradients, is_among};
use talweg_methods::mobo_osd::method::osd::{line_coordinates, solve_subproblem};
use talweg_methods::mobo_osd::method::tangents::tangents;
use talweg_methods::mobo_osd::method::{MoboConfig, MoboMethod, MoboOptimizer, NonDominatedRegion, directions};

#[track_caller]
fn assert_relative(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    for (&found, &expected) in found.iter().zip(expected) {
        assert_near(&[found], &[expected], 1e-8 * expected.abs());
    }
}

fn front(mut spec: Value) -> Value {
    spec["lab"] = json!("mobo-osd");
    spec["baselines"] = json!([]);
    spec["seeds"] = json!(1);
    report(spec)
}

fn chosen(report: &Value) -> Vec<f64> {
    report["result"]["points"].as_array().expect("points").iter().flat_map(|point| numbers(&point["x"])).collect()
}

#[test]
fn hypervolumes_and_improvements_match_pymoo_and_botorch() {
    let reference = reference("mobo-osd");
    assert_eq!(reference["fronts"].as_array().map(Vec::len), Some(5));
    for case in reference["fronts"].as_array().expect("fronts") {
        let region = NonDominatedRegion::new(&numbers(&case["ref"]), &rows(&case["Y"])).expect("boxes");
        assert_relative(&[region.hypervolume], &[number(&case["hypervolume"])]);
        for (key, sd_factor) in [("hvi", 0.0), ("ehvi", 1.0)] {
            let mut improvements = Vec::new();
            for (means, sds) in rows(&case["mean"]).into_iter().zip(rows(&case["std"])) {
                let predictions: Vec<Prediction> =
                    means.into_iter().zip(sds).map(|(mean, sd)| Prediction { mean, sd: sd_factor * sd }).collect();
                improvements.push(region.improvement(&predictions));
            }
            assert_relative(&improvements, &numbers(&case[key]));
        }
    }
}

#[test]
fn the_presets_are_the_suites_problems() {
    for case in reference("mobo-osd")["problems"].as_array().expect("problems") {
        let name = case["name"].as_str().expect("a name").to_lowercase();
        let count = rows(&case["f"])[0].len();
        let preset = if name == "dtlz2" && count > 2 { format!("dtlz2-{count}") } else { name };
        let spec = prepare(&json!({"lab": "mobo-osd", "preset": preset})).expect("a spec").spec;
        let formulas: Vec<Formula> = spec["objectives"]
            .as_array()
            .expect("objectives")
            .iter()
            .map(|text| Formula::parse(text.as_str().expect("text")).expect("a formula"))
            .collect();
        let bounds = rows(&spec["bounds"]);
        for (x, f) in rows(&case["x"]).iter().zip(rows(&case["f"])) {
            let values: Vec<f64> = formulas.iter().map(|formula| formula.value(x, &[]).0).collect();
            assert_relative(&values, &f);
            assert_eq!(bounds.len(), x.len());
            assert!(bounds.iter().zip(x).all(|(ends, x)| (ends[0]..=ends[1]).contains(x)));
        }
    }
}

#[test]
fn derivatives_match_pytorch() {
    let case = &reference("mobo-osd")["gp_derivatives"];
    let gp = crate::bayes::gp(case);
    let x = numbers(&case["x"]);
    let PredictionWithGradients { prediction, mean_gradient, sd_gradient } = gp.predict_with_gradients(&x);
    assert_relative(&[prediction.mean, prediction.sd], &[number(&case["mean"]), number(&case["std"])]);
    assert_relative(&mean_gradient, &numbers(&case["mean_grad"]));
    assert_relative(&sd_gradient, &numbers(&case["std_grad"]));
    assert_relative(gp.mean_hessian(&x).as_slice(), &numbers(&case["mean_hess"]));
}

#[test]
fn weights_spread_over_the_simplex() {
    for (objectives, min_gap) in [(2, 0.074), (3, 0.26), (4, 0.44), (6, 0.55)] {
        let weights = directions::weights(objectives, 20);
        assert_eq!(weights.len(), 20);
        for (index, beta) in weights.iter().enumerate() {
            assert!(beta.iter().all(|&entry| entry >= 0.0) && (beta.iter().sum::<f64>() - 1.0).abs() < 1e-12);
            assert!(weights[..index].iter().all(|other| distance(other, beta) > min_gap), "{objectives}: {weights:?}");
        }
    }
}

#[test]
fn on_the_true_dtlz2_a_solution_is_where_its_line_meets_the_circle() {
    let model = |x: &[f64]| {
        let g = 1.0 + (x[1] - 0.5).powi(2);
        let (sin, cos) = (FRAC_PI_2 * x[0]).sin_cos();
        let objective = |factor: f64, derivative: f64| PredictionWithGradients {
            prediction: Prediction { mean: g * factor, sd: 0.0 },
            mean_gradient: vec![g * FRAC_PI_2 * derivative, 2.0 * (x[1] - 0.5) * factor],
            sd_gradient: vec![0.0; 2],
        };
        vec![objective(cos, -sin), objective(sin, cos)]
    };
    for first in [0.2, 0.5, 0.7] {
        let beta = [first, 1.0 - first];
        let solution = solve_subproblem(&model, &beta, vec![0.9, 0.1]);
        let f: Vec<f64> = model(&solution).iter().map(|objective| objective.prediction.mean).collect();
        let shift = (-1.0 + (3.0 - 2.0 * dot(&beta, &beta)).sqrt()) / 2.0;
        assert_near(&f, &beta.map(|beta| beta + shift), 0.015);
        assert_near(&[line_coordinates(&f, &beta).1.iter().sum()], &[0.0], 1e-15);
    }
}

#[test]
fn tangents_span_the_differences_of_the_bowls_centres() {
    let centres = [[0.2, 0.3, 0.4, 0.5], [0.7, 0.3, 0.6, 0.4], [0.4, 0.8, 0.5, 0.6]];
    let x: Vec<f64> = (0..4).map(|j| 0.2 * centres[0][j] + 0.5 * centres[1][j] + 0.3 * centres[2][j]).collect();
    let jacobian: Vec<Vec<f64>> =
        centres.iter().map(|centre| plus_scaled(&x, -1.0, centre).iter().map(|gap| 2.0 * gap).collect()).collect();
    let hessians = vec![DMatrix::identity(4, 4) * 2.0; 3];
    let basis = tangents(&x, &jacobian, &hessians);
    assert_near(&[dot(&basis[0], &basis[1]), norm(&basis[0]), basis.len() as f64], &[0.0, 1.0, 2.0], 1e-9);
    for other in &centres[1..] {
        let mut residual = plus_scaled(other, -1.0, &centres[0]);
        for tangent in &basis {
            residual = plus_scaled(&residual, -dot(&residual, tangent), tangent);
        }
        assert!(norm(&residual) < 1e-7);
    }
    assert!(tangents(&[&x[..3], &[1.0]].concat(), &jacobian, &hessians).iter().all(|v| v[3] == 0.0));
}

#[test]
fn a_batch_of_twenty_uses_every_direction_once() {
    let config = MoboConfig {
        method: MoboMethod::Osd,
        objectives: 2,
        directions: 20,
        kernel: Kernel::Matern,
        is_noiseless: true,
    };
    let mut optimizer = MoboOptimizer::new(config, 2, 0);
    for x in (0..12).map(|index| sobol(0, index, 2)) {
        optimizer.tell(x.clone(), [[0.2, 0.3], [0.8, 0.6]].map(|centre| distance(&x, &centre).powi(2)).to_vec());
    }
    let round = OnCpu::finish(optimizer.propose(&OnCpu, 20, &[1.0, 1.0])).expect("a batch");
    let is_used = |direction: usize| {
        round.candidates.iter().any(|candidate| candidate.direction == direction && round.batch.contains(&candidate.x))
    };
    assert!((0..20).all(is_used) && round.batch.len() == 20);
    assert!((0..20).all(|index| !is_among(&round.batch[index], &round.batch[..index])));
}

#[test]
fn rescaling_or_negating_an_objective_changes_no_choice() {
    let spec = |second: &str, reference: f64, goal: &str| json!({"objectives": ["x^2 + y^2", second], "bounds": [[-1, 2], [-1, 1]], "reference": [2, reference], "goal": ["min", goal], "evaluations": 20, "directions": 5});
    let plain = front(spec("(x - 1)^2 + y^2", 2.0, "min"));
    let scaled = front(spec("-1024((x - 1)^2 + y^2)", -2048.0, "max"));
    assert_eq!(chosen(&plain), chosen(&scaled));
    assert_relative(&[number(&scaled["result"]["hypervolume"])], &[1024.0 * number(&plain["result"]["hypervolume"])]);
}

#[test]
fn each_model_beats_blind_search_and_none_passes_the_ceiling() {
    let reached = ["mobo-osd", "no-front-estimation", "ehvi", "parego", "nsga-ii", "sobol"].map(|method| {
        let report = front(json!({"preset": "dtlz2", "method": method}));
        assert_eq!(chosen(&report).len(), 5 * 60);
        number(&report["result"]["hypervolume"])
    });
    assert!(reached.iter().all(|&volume| volume > 0.1 && volume < 1.21 - FRAC_PI_4), "{reached:?}");
    assert!(reached[..4].iter().all(|&volume| volume > reached[5]) && reached[0] > 0.39, "{reached:?}");
}

#[test]
fn six_objectives_run_and_bad_ones_are_named() {
    let report = front(json!({"preset": "re61", "evaluations": 16, "directions": 6}));
    assert!(number(&report["result"]["hypervolume"]) > 1e31 && report["figures"][1]["id"] == "parallel");
    assert_says(
        &front(json!({"objectives": ["log(x)", "-x"], "evaluations": 16}))["warnings"].to_string(),
        "undefined at",
    );
    let bowls = prepare(&json!({"lab": "mobo-osd", "objectives": ["x^2 + y^2", "(x - 1)^2 + y^2"]}));
    assert_near(&numbers(&bowls.expect("a spec").spec["reference"]), &[1.1, 1.1], 1e-5);
    assert_says(&refusal(json!({"lab": "mobo-osd", "objectives": ["x"]})), "2 to 6 objectives, not 1");
    assert_says(&refusal(json!({"lab": "mobo-osd", "reference": [1, 2, 3]})), "the reference has 3 numbers");
}

#[test]
fn the_effect_is_the_ratio_of_mean_hypervolumes_and_only_models_count_for_the_claim() {
    let baselines = ["no-front-estimation", "ehvi", "parego", "nsga-ii", "sobol"];
    let report = report(json!({"lab": "mobo-osd", "preset": "quick", "baselines": baselines, "seeds": 2}));
    let mean_hypervolume = |method: usize| number(&report["result"]["methods"][method]["mean_hypervolume"]);
    for (index, scope) in ["other_claim", "main_claim", "main_claim", "other_claim", "scenario"].iter().enumerate() {
        let evidence = &report["evidence"][index];
        assert_eq!(evidence["scope"], *scope);
        assert_relative(
            &[number(&evidence["effect"]["estimate"])],
            &[mean_hypervolume(0) / mean_hypervolume(index + 1)],
        );
    }
}

#[test]
fn a_huge_hypervolume_is_shown_in_a_power_of_ten_and_returned_as_it_is() {
    let spec = json!({"lab": "mobo-osd", "preset": "re61", "evaluations": 16, "directions": 6, "baselines": ["sobol"]});
    let report = report(spec);
    assert_says(report["claims"][0]["measured"].as_str().expect("text"), "in units of 10³¹");
    assert_eq!(report["result"]["methods"][0]["hypervolume"][0], report["result"]["hypervolume"]);
}

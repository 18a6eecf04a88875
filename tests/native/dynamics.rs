//! Curvature in races and in training, and the lessons of `training`.

use crate::support::{self, numbers};
use crate::{assert_near, assert_says, items, matrix, number, reference, refusal, report, with};
use serde_json::{Value, json};
use talweg_core::executor::OnCpu;
use talweg_core::input::samples;
use talweg_core::optim::Optimizer;
use talweg_core::random::Stream;
use talweg_perceptron::matching::matched;
use talweg_perceptron::{Activation, Initial, Network, Precision};

fn race(formula: &str, start: &[f64], steps: usize, run: Value) -> Value {
    let spec = json!({"formula": formula, "start": start, "steps": steps, "runs": [run], "measure": "sharpness"});
    report(spec)["result"]["runs"][0].take()
}

fn last(values: &Value) -> f64 {
    number(items(values).last().expect("a value"))
}

#[test]
fn a_race_has_the_largest_eigenvalue_at_each_point() {
    let run = race("(1 - x)^2 + 100(y - x^2)^2", &[-1.2, 1.0], 30, json!({"optimizer": "momentum", "lr": 5e-4}));
    let largest = |point: &Vec<f64>| {
        let [a, b, c] = [2.0 + 1200.0 * point[0] * point[0] - 400.0 * point[1], -400.0 * point[0], 200.0];
        (a + c) / 2.0 + f64::hypot((a - c) / 2.0, b)
    };
    assert_near(&numbers(&run["sharpness"]), &Vec::from_iter(matrix(&run["path"]).iter().map(largest)), 1e-10);
    assert_near(&numbers(&run["threshold"]), &[3.8 / 5e-4; 31], 1e-9);

    // The largest is not the largest in size.
    assert_eq!(race("x^2 - 5y^2", &[1.0, 0.0], 1, json!({}))["sharpness"], json!([2, 2]));
    assert!(race("log(x)", &[0.1], 5, json!({"lr": 1}))["sharpness"][1].is_null());
    assert!(report(json!({"preset": "quick"}))["result"]["runs"][0].get("sharpness").is_none());
}

#[test]
fn descent_on_a_formula_ends_at_the_edge_of_stability() {
    let run = race("sqrt(1+(x*y)^2)", &[2.0, 5.59], 2000, json!({"optimizer": "sgd", "lr": 0.1}));
    assert_near(&[last(&run["sharpness"]), last(&run["threshold"])], &[19.9, 20.0], 0.005);
}

#[test]
fn adam_bears_a_preconditioned_sharpness() {
    let run = race("2x^2 + 10y^2", &[1.0, 0.1], 3, json!({"optimizer": "adam", "lr": 0.1}));
    // After one step √v̂ is the size of the first gradient, (4, 2).
    assert!(run["preconditioned_sharpness"][0].is_null());
    assert_near(&[number(&run["preconditioned_sharpness"][1]), number(&run["threshold"][1])], &[10.0, 380.0], 1e-6);
}

#[test]
fn a_typed_rule_has_a_threshold_if_it_is_linear() {
    let bound = |run: Value| Optimizer::new(&run, 100).expect("a run").threshold().map(|threshold| threshold.bound);
    let typed = |rule: &str| bound(json!({"rule": rule}));
    for (rule, expected) in [
        ("x = x - lr*g", 2.0),
        ("m = 0.9*m + g; x = x - lr*m", 3.8),
        ("m = 0.9*m + 0.1*g; x = x - lr*m", 38.0),
        ("v = 0.5*v - lr*grad(x + 0.5*v); x = x + v", 1.5),
    ] {
        assert_near(&[typed(rule).expect("a threshold") / expected], &[1.0], 2e-3);
    }
    for rule in
        ["x = x - lr*sign(g)", "x = x - lr*g/norm(g)", "x = x - 0.1*g + 0*lr", "x = x + lr*g", "x = x - lr*g/(1+t)"]
    {
        assert_eq!(typed(rule), None, "{rule}");
    }
    assert_eq!(bound(json!({"optimizer": "lion"})), None);
}

#[test]
fn a_networks_curvature_holds_to_pytorchs_dense_eigenvalues() {
    for (precision, tolerance) in [("double", 1e-9), ("single", 1e-4)] {
        let mut worst: f64 = 0.0;
        for case in items(&reference("dynamics")["curvatures"]) {
            let more = json!({"measure": "sharpness", "precision": precision, "resolution": 0});
            let result = report(with(case["spec"].clone(), more))["result"].take();
            let run = &result["runs"][0];
            let dense = numbers(&case["eigenvalues"]);
            let [values, counts] = ["values", "counts"].map(|key| numbers(&result["spectrum"][key]));
            let exact = number(&result["spectrum"]["exact"]) as usize;
            assert_eq!(exact, if dense.len() <= 400 { dense.len() } else { 10 });

            let mut misses = vec![
                number(&run["sharpness"][0]) / number(&case["first_sharpness"]),
                last(&run["sharpness"]) / dense[0],
            ];
            misses.extend(
                case.get("preconditioned_sharpness").map(|own| last(&run["preconditioned_sharpness"]) / number(own)),
            );
            misses.extend(
                values[..exact].iter().zip(&dense).map(|(found, expected)| 1.0 + (found - expected) / dense[0]),
            );
            assert_near(&misses, &vec![1.0; misses.len()], tolerance);
            worst = worst.max(support::difference(&misses, &vec![1.0; misses.len()]));

            // The quadrature is random, so it has the share of eigenvalues above a value only roughly.
            assert_near(&[counts.iter().sum::<f64>()], &[dense.len() as f64], 1e-6);
            for level in [-0.03, -0.01, 0.01, 0.03, 0.1].map(|share| share * dense[0]) {
                let above: f64 =
                    values.iter().zip(&counts).filter(|(value, _)| **value > level).map(|(_, count)| count).sum();
                let expected = dense.iter().filter(|&&value| value > level).count() as f64;
                assert_near(&[above / dense.len() as f64], &[expected / dense.len() as f64], 0.06);
            }
        }
        support::note(&format!(
            "worst miss of a dense eigenvalue in {precision} precision, over the largest: {worst:e}"
        ));
    }
}

#[test]
fn the_sharp_plane_curves_by_its_two_eigenvalues() {
    // A linear model's loss is a quadratic.
    let spec = json!({"lab": "training", "data": "noise-8", "hidden": [], "precision": "double", "measure": "sharpness", "resolution": 5});
    let result = report(with(spec, json!({"steps": 10, "runs": [{"optimizer": "sgd"}]})))["result"].take();
    let loss = matrix(&result["sharp_plane"]["loss"]);
    let [x, y] = [0, 1].map(|axis| number(&result["sharp_plane"]["bounds"][axis][1]));
    let centre = loss[1][2];
    let curvatures =
        [(loss[1][0] + loss[1][4] - 2.0 * centre) / (x * x), (loss[0][2] + loss[2][2] - 2.0 * centre) / (y * y)];
    assert_near(&curvatures, &numbers(&result["spectrum"]["values"])[..2], 1e-10);
    assert_near(&[centre], &[last(&result["runs"][0]["train"]["loss"])], 1e-12);
}

#[test]
fn a_layers_rate_scales_the_sharpness_that_counts() {
    let spec = json!({"lab": "training", "preset": "quick", "hidden": [], "layer_rates": [3], "measure": "sharpness", "steps": 2});
    let run = report(with(spec, json!({"runs": [{"optimizer": "sgd"}]})))["result"]["runs"][0].take();
    assert_near(&[last(&run["preconditioned_sharpness"]) / last(&run["sharpness"])], &[3.0], 1e-5);
}

#[test]
fn a_diverged_run_has_no_spectrum_or_twin_and_a_large_network_is_refused() {
    let spec =
        json!({"lab": "training", "preset": "quick", "measure": "sharpness", "twin": true, "runs": [{"lr": 1e9}]});
    let found = report(spec.clone());
    assert!(found["result"].get("spectrum").is_none() && found["result"].get("twin").is_none());
    assert_says(&found["warnings"].to_string(), "no path to a twin");
    assert_says(&refusal(with(spec, json!({"hidden": [320, 320]}))), "at most 100000 weights");
}

fn lesson(preset: &str, more: Value) -> Value {
    let found = report(with(json!({"lab": "training", "preset": preset, "resolution": 3}), more));
    assert_says(found["figures"][1]["caption"].as_str().expect("a caption"), " et al., 202");
    found
}

#[test]
fn the_sharpness_of_a_network_rises_to_its_threshold_and_stays() {
    let found = lesson("edge-of-stability", json!({"runs": [{"optimizer": "sgd", "lr": 0.2}]}));
    let sharpness = numbers(&found["result"]["runs"][0]["sharpness"]);
    assert!(sharpness[0] < 4.0, "{sharpness:?}");
    assert_near(&sharpness[50..], &[10.0; 26], 0.8);
}

#[test]
fn a_network_groks_long_after_it_has_memorised() {
    let run = lesson("grokking", json!({}))["result"]["runs"][0].take();
    let [train, test] = ["train", "test"].map(|part| numbers(&run[part]["accuracy"]));
    let [memorised, grokked] =
        [&train, &test].map(|scores| scores.iter().position(|&score| score >= 0.99).expect("a step"));
    assert!(test[memorised] < 0.1 && grokked > 2 * memorised, "{memorised}, {grokked}: {test:?}");
}

#[test]
fn matching_the_units_lowers_the_barrier_and_keeps_the_loss() {
    let result = lesson("mode-connectivity", json!({}))["result"].take();
    let [before, after] = ["as_trained", "matched"].map(|path| &result["twin"][path]);
    assert!(number(&after["barrier"]) < 0.2 * number(&before["barrier"]), "{}", result["twin"]);
    assert_near(
        &[last(&after["loss"]), number(&after["loss"][0])],
        &[last(&before["loss"]), last(&result["runs"][0]["train"]["loss"])],
        1e-6,
    );
}

#[test]
fn matching_undoes_a_shuffle_of_the_hidden_units() {
    let network = Network::new(&[6, 9, 7, 3], 3, Activation::Tanh, true).with_precision(Precision::Double);
    let own = network.initial_weights(Initial::UniformWithBiases, 0);
    let orders = [
        (0..6).collect(),
        Stream::new(0, "", &[]).shuffled(9),
        Stream::new(1, "", &[]).shuffled(7),
        (0..3).collect::<Vec<_>>(),
    ];
    let mut shuffled = Vec::new();
    for (layer, pair) in network.layers.iter().zip(orders.windows(2)) {
        let matrix = &own[layer.weights.range()];
        shuffled.extend(
            pair[1].iter().flat_map(|row| pair[0].iter().map(move |column| matrix[row * pair[0].len() + column])),
        );
        shuffled.extend(pair[1].iter().map(|row| own[layer.bias.expect("a bias").first + row]));
    }
    assert_near(&network.predict(&shuffled, &[0.3; 6]), &network.predict(&own, &[0.3; 6]), 1e-15);
    assert_ne!(shuffled, own);
    assert_eq!(OnCpu::finish(matched(&OnCpu, &network, &own, &shuffled)).expect("weights"), own);
}

#[test]
fn the_lessons_data_are_what_they_say() {
    let polynomial = samples::chebyshev();
    let training_rows = (0..25).filter(|row| row % 5 != 4).map(|row| polynomial.rows[row][0]);
    assert_near(
        &Vec::from_iter(training_rows),
        &Vec::from_iter((0..20).map(|point| f64::from(point) / 9.5 - 1.0)),
        1e-15,
    );
    assert_near(
        &polynomial.targets,
        &Vec::from_iter(polynomial.rows.iter().map(|row| (5.0 * row[0].acos()).cos())),
        1e-13,
    );

    let rows =
        |more| report(with(json!({"lab": "training", "steps": 1, "resolution": 0}), more))["result"]["rows"].take();
    assert_eq!(rows(json!({"data": "noise-16"})), json!({"train": 272, "test": 68}));
    assert_near(&[number(&rows(json!({"preset": "grokking"}))["train"])], &[0.7 * 529.0], 2.0);
}

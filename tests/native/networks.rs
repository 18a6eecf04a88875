//! Training, its landscapes, and the tables that it learns from.

use crate::assert_near;
use crate::assert_says;
use crate::items;
use crate::number;
use crate::refusal;
use crate::report;
use crate::support::{Dice, numbers, rows};
use serde_json::{Value, json};
use talweg::labs::prepare;
use talweg_core::input::{Dataset, samples};
use talweg_core::scalar::{dot, norm, plus_scaled};
use talweg_perceptron::{
    Activation, Architecture, DenseMatrix, Initial, Network, Plane, Precision, TrainingShare, TrainingTask, norms,
};

fn quick(more: Value) -> Value {
    crate::with(json!({"lab": "training", "preset": "quick"}), more)
}

fn task(data: Dataset, hidden: &[usize], has_biases: bool, activation: Activation) -> TrainingTask {
    let network = Architecture::plain(hidden, has_biases, activation).network(data.features.len(), data.classes.len());
    TrainingTask::new(&data, network, TrainingShare::USUAL)
}

fn last(values: &Value) -> f64 {
    number(items(values).last().expect("a value"))
}

#[test]
fn gradients_and_hessian_products_are_those_of_the_loss_and_digits_split_as_documented() {
    let mut dice = Dice::new(0);
    for activation in [Activation::Relu, Activation::ScaledRelu, Activation::Tanh, Activation::Square, Activation::Silu]
    {
        let TrainingTask { network, train, test } = task(samples::digits(), &[9, 7], true, activation);
        assert_eq!((train.count, test.count), (1438, 359));
        let exact = network.with_precision(Precision::Double);
        let x = network.initial_weights(Initial::Uniform, 1);
        let direction: Vec<f64> = x.iter().map(|_| dice.between(-1.0, 1.0)).collect();
        let x = plus_scaled(&x, 0.1, &direction);
        let loss = |x: &[f64]| exact.on(&test).loss(x);
        let gradient = exact.loss_and_gradient(&x, &test).1;
        assert_near(
            &[(loss(&plus_scaled(&x, 1e-8, &direction)) - loss(&plus_scaled(&x, -1e-8, &direction))) / 2e-8],
            &[dot(&gradient, &direction)],
            1e-6,
        );
        let [ahead, behind] =
            [1e-8, -1e-8].map(|by| exact.loss_and_gradient(&plus_scaled(&x, by, &direction), &test).1);
        let change = Vec::from_iter(ahead.iter().zip(behind).map(|(ahead, behind)| (ahead - behind) / 2e-8));
        assert_near(&exact.on(&test).hessian_product(&x, &direction), &change, 1e-6);
        assert_near(&network.loss_and_gradient(&x, &test).1, &gradient, 1e-6);
        assert_near(&[loss(&vec![0.0; x.len()])], &[10_f64.ln()], 1e-12);
    }
}

#[test]
fn tanh_and_silu_are_within_a_few_units_in_the_last_place() {
    let sizes = (0..4000).map(|step| f64::from(1.012_f32.powi(step - 3670)));
    let inputs = Vec::from_iter(sizes.flat_map(|size| [size, -size]).chain([0.0, 1e30]));
    let tanh: fn(f64) -> f64 = f64::tanh;
    let functions = [(Activation::Tanh, tanh), (Activation::Silu, |z| z / (1.0 + (-z).exp()))];
    for (precision, unit) in [(Precision::Single, f64::from(f32::EPSILON)), (Precision::Double, f64::EPSILON)] {
        for (activation, exact) in functions {
            let network = Network::new(&[1, 1, 1], 0, activation, false).with_precision(precision);
            for (found, &z) in network.features(&[1.0, 1.0], &inputs).into_iter().zip(&inputs) {
                assert!((found - exact(z)).abs() <= 4.0 * unit * exact(z).abs(), "{activation:?} of {z} is {found}");
            }
        }
    }
}

#[test]
fn products_add_their_terms_in_order_at_every_shape() {
    let mut dice = Dice::new(0);
    for [m, k, n] in [[1, 1, 1], [3, 5, 17], [4, 16, 32], [9, 40, 33], [18, 2, 7]] {
        let [a, b] = [m * k, k * n].map(|count| Vec::from_iter((0..count).map(|_| dice.between(-1.0, 1.0))));
        let entry = |index: usize| (0..k).map(|term| a[index / n * k + term] * b[term * n + index % n]).sum::<f64>();
        let expected = Vec::from_iter((0..m * n).map(entry));
        let [a, b] = [DenseMatrix::new(&a, k), DenseMatrix::new(&b, n)];
        assert_eq!(a.times(&b), expected);
        assert_eq!(a.transposed().transposed().times(&b.transposed().transposed()), expected);
    }
}

#[test]
fn orthogonal_layers_have_a_spectral_norm_of_one() {
    let network = task(samples::moons(), &[6, 3], false, Activation::Relu).network;
    let x = network.initial_weights(Initial::Orthogonal, 0);
    let grams: Vec<f64> =
        network.blocks().take(2).flat_map(|block| norms::gram(&x[block.range()], block.shape()).concat()).collect();
    assert_near(&grams, &[3.0, 0.0, 0.0, 3.0, 0.5, 0.0, 0.0, 0.0, 0.5, 0.0, 0.0, 0.0, 0.5], 1e-14);
}

#[test]
fn every_optimizer_trains_under_a_schedule() {
    for method in talweg_perceptron::methods() {
        let mut run = json!({"optimizer": method.id});
        if talweg_perceptron::optimizer(&run, 1).expect("a run").lr().is_some() {
            run["schedule"] = json!({"kind": "uba"});
        }
        let result = report(quick(
            json!({"hidden": [2], "activation": "tanh", "steps": 25, "resolution": 0, "runs": [run]}),
        ))["result"]
            .take();
        let losses = &result["runs"][0]["train"]["loss"];
        assert!(last(losses) < number(&losses[0]), "{}: {losses}", method.id);
    }
    assert_says(&refusal(json!({"lab": "training", "runs": [{"optimizer": "newton"}]})), "this network has 2410");
}

#[test]
fn a_seed_repeats_and_a_diverged_run_says_so() {
    let result = |more| report(quick(more))["result"].take();
    assert_eq!(result(json!({"seed": 3})), result(json!({"seed": 3})));
    assert_ne!(result(json!({"seed": 3}))["runs"], result(json!({"seed": 4}))["runs"]);
    assert_eq!(result(json!({"runs": [{"lr": 1e9}]}))["runs"][0]["stop"]["reason"], "diverged");
    assert!(result(json!({"runs": [{"lr": 0}]}))["plane"].is_null());
}

#[test]
fn both_planes_pass_through_the_last_weights() {
    let result = report(quick(json!({})))["result"].take();
    let slice = rows(&result["slice"]["loss"]);
    let loss = last(&result["runs"][0]["train"]["loss"]);
    assert_near(&[slice[slice.len() / 2][slice[0].len() / 2]], &[loss], 1e-6);
    assert_eq!(rows(&result["plane"]["path"]).last(), Some(&vec![0.0, 0.0]));
    assert!(loss < 0.3 && last(&result["runs"][0]["test"]["accuracy"]) > 0.85);
}

#[test]
fn principal_components_find_a_paths_own_plane() {
    let [u, v] = [[0.6, 0.0, 0.8, 0.0], [0.0, 1.0, 0.0, 0.0]];
    let turn = |step: i32| f64::from(step) * std::f64::consts::TAU / 12.0;
    let path: Vec<Vec<f64>> = (0..12)
        .map(|step| plus_scaled(&plus_scaled(&[5.0; 4], 3.0 * turn(step).cos(), &u), turn(step).sin(), &v))
        .collect();
    let (plane, explained) = Plane::principal(&path).expect("a plane");
    assert_near(&[explained[0], explained[1], dot(&plane.directions[0], &u).abs()], &[0.9, 0.1, 1.0], 1e-12);
    assert_near(&plane.point(plane.project(&path[3])), &path[3], 1e-12);
    let (line, explained) = Plane::principal(&[vec![0.0; 3], vec![1.0; 3]]).expect("a plane");
    assert_near(
        &[explained[0], norm(&line.directions[1]), dot(&line.directions[0], &line.directions[1])],
        &[1.0, 1.0, 0.0],
        1e-12,
    );
}

#[test]
fn a_filter_normalised_slice_ignores_how_layers_share_their_scale() {
    let TrainingTask { network, train, .. } = task(samples::spirals(), &[5], false, Activation::Relu);
    let x = network.initial_weights(Initial::Uniform, 0);
    let rescaled: Vec<f64> =
        x.iter().enumerate().map(|(index, x)| if index < 10 { 30.0 * x } else { x / 30.0 }).collect();
    let [plain, other] =
        [&x, &rescaled].map(|x| network.on(&train).loss(&Plane::filter_normalised(&network, x, 0).point([0.7, -0.4])));
    assert_near(&[plain], &[other], 1e-6);
    assert!((plain - network.on(&train).loss(&x)).abs() > 1e-3);
}

/// Forty plants, whose kind follows from their height and soil.
fn plants(line: impl Fn(usize, f64, &str, &str) -> String) -> String {
    let row = |row: usize| {
        let height = (row * 37 % 41) as f64 / 4.0;
        let soil = ["clay", "sand"][row % 2];
        line(row + 1, height, soil, if height > 4.0 && soil == "clay" { "tall" } else { "short" })
    };
    (0..40).map(row).collect()
}

#[test]
fn a_table_is_learned_however_it_was_saved() {
    let clean = "height,soil,kind\n".to_string() + &plants(|_, height, soil, kind| format!("{height},{soil},{kind}\n"));
    let messy = "id;height;name;soil;kind\r\n".to_string()
        + &plants(|id, height, soil, kind| {
            format!("{id};{};plant {id}; {} ;{kind}\r\n", height.to_string().replace('.', ","), soil.to_uppercase())
        })
        + "41;2,5;plant 41;clay;n/a\r\n";
    let [clean, messy] = [clean, messy].map(|data| report(quick(json!({"data": data}))));
    assert_eq!(clean["result"], messy["result"]);
    assert_eq!(
        json!([clean["result"]["features"], clean["result"]["classes"]]),
        json!([["height", "soil = clay", "soil = sand"], ["short", "tall"]])
    );
    assert_eq!(last(&clean["result"]["runs"][0]["train"]["accuracy"]), 1.0);
    for expected in ["1 of 41 rows are left out. Row 42, column “kind”", "not used: id, name", "“kind” is taken for"]
    {
        assert_says(&messy["warnings"].to_string(), expected);
    }

    let slip = quick(json!({"data": clean["spec"]["data"].as_str().map(|text| text.replacen("short", "shrot", 1))}));
    assert_says(&prepare(&slip).expect("a spec").warnings.concat(), "Row 2, column “kind”: “shrot” occurs only here");

    let quantity =
        prepare(&clean["spec"]).and_then(|lab| lab.patched(&json!({"target": "height"}))).expect("a patch").spec;
    assert_eq!(json!([quantity["inputs"], quantity["task"]]), json!([["soil", "kind"], "quantity"]));
    let losses = numbers(&report(quantity)["result"]["runs"][0]["train"]["loss"]);
    assert!(losses[60] < 0.8 * losses[0]);
}

#[test]
fn a_table_that_cannot_be_learned_says_why() {
    let same = "a,b\n".to_string() + &plants(|_, height, _, _| format!("{height},1\n"));
    for (more, expected) in [
        (json!({"data": "a,b\n1.5,2\n2.5,3\n"}), "needs 10 whole rows"),
        (json!({"data": "a,b\n"}), "no rows"),
        (json!({"data": same, "target": "b"}), "“b” is the same in every row"),
        (json!({"data": same, "target": "c"}), "There is no “c”"),
        (json!({"data": same, "inputs": []}), "At least one column"),
        (json!({"data": "digit"}), "Did you mean “digits”?"),
        (json!({"hidden": [513]}), "at most 512"),
    ] {
        assert_says(&refusal(quick(more)), expected);
    }
}

/// The cells of a figure's CSV, which has no quotes.
fn csv_rows(report: &talweg::Report, id: &str) -> Vec<Vec<String>> {
    let text = talweg_view::export::csv(&report.figure(id).expect("the figure").body, &report.arrays);
    text.trim_start_matches('\u{feff}').lines().map(|line| line.split(',').map(String::from).collect()).collect()
}

#[test]
fn variance_explained_is_that_of_the_test_rows() {
    // Noise with heavy tails, so that the variances of the training and the test rows differ widely.
    let mut dice = Dice::new(1);
    let line = |_| format!("{},{}\n", dice.between(0.0, 1.0), dice.between(0.001, 1.0).powi(-2));
    let data = "x,y\n".to_string() + &String::from_iter((0..200).map(line));
    let report = talweg::run(&quick(json!({"data": data, "resolution": 0}))).expect("a report");

    let predictions = csv_rows(&report, "predictions");
    let column =
        |index: usize| Vec::from_iter(predictions[1..].iter().map(|row| row[index].parse().expect("a number")));
    let [actual, predicted]: [Vec<f64>; 2] = [1, 2].map(column);
    let mean = actual.iter().sum::<f64>() / actual.len() as f64;
    let error = norm(&plus_scaled(&actual, -1.0, &predicted));
    let spread = norm(&plus_scaled(&actual, -mean, &vec![1.0; actual.len()]));
    let expected = 100.0 * (1.0 - (error / spread).powi(2));

    let shown: f64 = csv_rows(&report, "summary")[1][3].trim_matches(['\'', '%']).parse().expect("a percentage");
    assert!((shown - expected).abs() < 0.06 + 1e-5 * expected.abs() && shown < 10.0, "{shown} for {expected}");
}

#[test]
fn every_figure_has_rows_in_its_csv_or_no_csv() {
    let table = "height,soil,kind\n".to_string() + &plants(|_, height, soil, kind| format!("{height},{soil},{kind}\n"));
    for more in [
        json!({}),
        json!({"data": table}),
        json!({"data": table, "target": "height", "inputs": ["soil"]}),
        json!({"runs": [{"optimizer": "lbfgs"}], "steps": 5}),
        json!({"runs": [{"lr": 1e9}]}),
    ] {
        let report = talweg::run(&quick(more)).expect("a report");
        for figure in &report.figures {
            let rows = csv_rows(&report, &figure.id);
            let has_nothing_to_show = ["rate", "export"].contains(&figure.id.as_str()) && rows.is_empty();
            assert!(rows.len() > 1 || has_nothing_to_show, "{}: {rows:?}", figure.id);
        }
    }
}

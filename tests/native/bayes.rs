use crate::assert_near;
use crate::assert_says;
use crate::number;
use crate::reference;
use crate::refusal;
use crate::report;
use crate::support::{numbers, rows};
use serde_json::{Value, json};
use talweg::Formula;
use talweg::labs::prepare;
use talweg_core::normal;
use talweg_core::random::Stream;
use talweg_core::report::Verdict;
use talweg_lab::claims::{interval, mean, verdict};
use talweg_methods::bayes::method::{Acquisition, Gp, Hyperparameters, Kernel, Prior, SamplePath};
use talweg_methods::infinity_gp::method::{Mixture, SurfacePrecision};

fn hyperparameters(case: &Value) -> Hyperparameters {
    Hyperparameters {
        kernel: if case["kernel"] == "rbf" { Kernel::Rbf } else { Kernel::Matern },
        length_scales: numbers(&case["lengthscales"]),
        signal_variance: number(&case["signal_var"]),
        noise_variance: number(&case["noise_var"]),
        mean: 0.0,
    }
}

pub fn gp(case: &Value) -> Gp {
    Gp::new(hyperparameters(case), &rows(&case["X"]), &numbers(&case["y"]))
}

fn cases() -> Vec<Value> {
    reference("infinity-gp")["gp"].as_array().expect("cases").clone()
}

fn optimized(mut spec: Value) -> Value {
    spec["lab"] = json!("bayes");
    spec["baselines"] = json!([]);
    spec["seeds"] = json!(1);
    report(spec)
}

#[test]
fn posteriors_and_likelihoods_match_scikit_learn() {
    assert_eq!(cases().len(), 4);
    for case in cases() {
        let gp = gp(&case);
        let tests = rows(&case["Xtest"]);
        let means = numbers(&case["mean"]);
        let covariances = rows(&case["cov"]);
        for (index, x) in tests.iter().enumerate() {
            let prediction = gp.predict(x);
            assert_near(&[prediction.mean, gp.mean(x)], &[means[index]; 2], 1e-8);
            assert_near(&[prediction.sd.powi(2)], &[covariances[index][index]], 1e-8);
            let row: Vec<f64> = tests.iter().map(|other| gp.covariance(x, other)).collect();
            assert_near(&row, &covariances[index], 1e-8);
        }
        assert_near(&[gp.log_likelihood()], &[number(&case["lml"])], 1e-8);
        assert_near(&gp.log_likelihood_gradient(), &numbers(&case["lml_grad"]), 1e-8);
    }
}

#[test]
fn log_ei_matches_botorch_and_its_gradient_matches_differences() {
    let table = &reference("infinity-gp")["log_h"];
    let log_unit_improvement: Vec<f64> =
        numbers(&table["z"]).iter().map(|&z| normal::log_unit_improvement(z).0).collect();
    assert_near(&log_unit_improvement, &numbers(&table["value"]), 1e-8);

    for case in cases() {
        let gp = gp(&case);
        let x = rows(&case["Xtest"]).remove(1);
        for acquisition in [Acquisition::LogEi(0.5), Acquisition::LogEi(9.0), Acquisition::Ucb(2.0)] {
            let score = |step: f64| acquisition.score(gp.predict(&[&[x[0] + step], &x[1..]].concat()));
            let derivative = acquisition.gradient(&gp.predict_with_gradients(&x))[0];
            assert_near(&[derivative], &[(score(1e-6) - score(-1e-6)) / 2e-6], 1e-5 * derivative.abs().max(1.0));
        }
    }
}

#[test]
fn the_presets_are_botorchs_functions() {
    let functions = &reference("infinity-gp")["functions"];
    for (lab, preset, name, tolerance) in [
        ("bayes", "branin", "branin", 1e-10),
        ("bayes", "hartmann6", "hartmann6", 1e-6),
        ("infinity-gp", "nonstationary", "ackley2", 1e-10),
    ] {
        let spec = prepare(&json!({"lab": lab, "preset": preset})).expect("a spec").spec;
        let formula = Formula::parse(spec["formula"].as_str().expect("text")).expect("a formula");
        let values: Vec<f64> = rows(&functions[name]["x"]).iter().map(|x| formula.value(x, &[]).0).collect();
        assert_near(&values, &numbers(&functions[name]["f"]), tolerance);
    }
}

#[test]
fn the_sampler_matches_exact_enumeration() {
    const SWEEPS: u32 = 20_000;
    let case = &reference("infinity-gp")["mixture"];
    let hyperparameters = hyperparameters(case);
    let y = numbers(&case["y"]);
    let mut stream = Stream::new(0, "test", &[]);
    let covariance = hyperparameters.covariance_matrix(&hyperparameters.scale_all(&rows(&case["X"])));
    let mut mixture = Mixture::new(Prior::new(Kernel::Matern, 1), 3);
    mixture.labels = vec![0; 6];
    let mut same = vec![0.0; 36];
    let mut occupied = vec![0.0; 3];
    for _ in 0..SWEEPS {
        mixture.sample_weights(&mut stream);
        mixture.sample_labels(&covariance, &y, &mut stream);
        for (pair, frequency) in same.iter_mut().enumerate() {
            *frequency += f64::from(mixture.labels[pair / 6] == mixture.labels[pair % 6]) / f64::from(SWEEPS);
        }
        let surfaces_in_use = (0..3).filter(|surface| mixture.labels.contains(surface)).count();
        occupied[surfaces_in_use - 1] += 1.0 / f64::from(SWEEPS);
    }
    assert_near(&same, &numbers(&case["same_surface"]), 0.02);
    assert_near(&occupied, &numbers(&case["occupied"]), 0.02);
}

#[test]
fn without_the_likelihood_the_concentration_keeps_its_prior() {
    let mut mixture = Mixture::new(Prior::new(Kernel::Matern, 1), 4);
    let mut stream = Stream::new(0, "test", &[]);
    let mut concentrations = Vec::new();
    for _ in 0..40_000 {
        mixture.labels = (0..6).map(|_| stream.weighted(&mixture.weights)).collect();
        let log_stick = mixture.sample_weights(&mut stream);
        mixture.sample_concentration(log_stick, &mut stream);
        concentrations.push(mixture.concentration);
    }
    assert_near(&[mean(&concentrations)], &[1.0], 0.1);
}

#[test]
fn one_surface_is_the_ordinary_gp_and_updated_inverses_equal_rebuilt_ones() {
    let case = &cases()[1];
    let x = rows(&case["X"]);
    let y = numbers(&case["y"]);
    let hyperparameters = hyperparameters(case);
    let mut mixture = Mixture::new(Prior::new(Kernel::Matern, 2), 1);
    let surfaces = mixture.sweep(&x, &y, &mut Stream::new(0, "test", &[]));
    let [own, plain] = [&surfaces[0], &Gp::new(mixture.hyperparameters(), &x, &y)].map(|gp| gp.predict(&[0.3, 0.7]));
    assert_near(&[own.mean, own.sd], &[plain.mean, plain.sd], 1e-10);

    let covariance = hyperparameters.covariance_matrix(&hyperparameters.scale_all(&x));
    let mut updated = SurfacePrecision::new(&covariance, vec![]);
    for i in [4, 9, 2, 17, 11] {
        updated.insert(&covariance, i);
    }
    updated.remove(9);
    assert_near(updated.p.as_slice(), SurfacePrecision::new(&covariance, vec![4, 2, 17, 11]).p.as_slice(), 1e-10);
}

#[test]
fn sample_paths_have_the_posteriors_mean_and_variance() {
    for case in [&cases()[1], &cases()[3]] {
        let gp = gp(case);
        let tests = rows(&case["Xtest"]);
        let mut stream = Stream::new(0, "test", &[]);
        let paths: Vec<SamplePath> = (0..1500).map(|_| SamplePath::draw(&gp, &mut stream)).collect();
        for x in &tests {
            let prediction = gp.predict(x);
            let z: Vec<f64> = paths
                .iter()
                .map(|path| (path.values(std::slice::from_ref(x))[0] - prediction.mean) / prediction.sd)
                .collect();
            let z_squared: Vec<f64> = z.iter().map(|z| z * z).collect();
            assert_near(&[mean(&z), mean(&z_squared)], &[0.0, 1.0], 0.15);
        }
    }
}

#[test]
fn a_fit_finds_the_input_that_matters_and_a_fantasy_moves_no_mean() {
    let mut stream = Stream::new(0, "test", &[]);
    let x: Vec<Vec<f64>> = (0..200).map(|_| stream.point(2)).collect();
    let y: Vec<f64> = x.iter().map(|x| (9.0 * x[0]).sin() + 0.1 * stream.normal()).collect();
    let mut gp = Prior::new(Kernel::Matern, 2).fit(&x, &y, 25);
    let fitted = &gp.hyperparameters;
    assert!(fitted.length_scales[1] > 10.0 * fitted.length_scales[0], "{fitted:?}");
    assert_near(&[fitted.noise_variance.sqrt()], &[0.1], 0.02);

    let before = gp.predict(&[1.2, 0.5]);
    gp.add_fantasy(&[1.2, 0.5]);
    assert_near(&[gp.predict(&[1.2, 0.5]).mean, gp.mean(&[1.2, 0.5])], &[before.mean; 2], 1e-9);
    assert!(gp.predict(&[1.2, 0.5]).sd < 0.02 * before.sd);
}

#[test]
fn every_model_finds_a_bowls_bottom_with_either_kernel_and_goal() {
    for (method, kernel, goal) in [
        ("logei", "matern", "min"),
        ("ucb", "rbf", "max"),
        ("ts", "matern", "max"),
        ("infinity-gp", "rbf", "min"),
        ("infinity-gp-weighted", "matern", "min"),
    ] {
        let formula = format!("{}((x - 1)^2 + (y + 0.5)^2) + 3", if goal == "max" { "-" } else { "" });
        let spec = json!({"formula": formula, "bounds": [[-2, 2], [-2, 2]], "method": method, "kernel": kernel, "goal": goal, "evaluations": 22});
        let result = &optimized(spec)["result"];
        assert_near(&numbers(&result["best"]["x"]), &[1.0, -0.5], 0.08);
        assert_near(&[number(&result["optimum"]), number(&result["best"]["value"])], &[3.0; 2], 0.01);
        assert_eq!(result["history"].as_array().map(Vec::len), Some(22));
    }
}

#[test]
fn it_carries_on_through_flat_repeated_bounded_and_undefined_values() {
    for method in ["logei", "ucb", "ts", "infinity-gp", "random"] {
        let run = |formula: &str, more: Value| {
            let mut spec =
                json!({"formula": formula, "bounds": [[-1, 1]], "method": method, "initial": 4, "evaluations": 10});
            for (key, value) in more.as_object().expect("keys") {
                spec[key] = value.clone();
            }
            optimized(spec)
        };
        assert_eq!(run("7 + 0x", json!({}))["result"]["best"]["value"], 7.0);
        assert_eq!(run("x^2", json!({"observations": vec![json!({"x": [0]}); 5]}))["result"]["best"]["value"], 0.0);
        assert!(method == "random" || run("x", json!({}))["result"]["best"]["x"] == json!([-1.0]), "{method}");
        let undefined = run("log(x)^2", json!({}));
        assert!(number(&undefined["result"]["best"]["x"][0]) > 0.0);
        assert_says(&undefined["warnings"].to_string(), "undefined at");
    }
    let nowhere = talweg::run(&json!({"lab": "bayes", "formula": "log(-1 - x^2)", "evaluations": 11}));
    assert_says(&nowhere.expect_err("no value").to_string(), "undefined at every point");
}

#[test]
fn each_noise_has_its_character() {
    let errors = |noise: &str| {
        let spec = json!({"formula": "1 + 0x", "noise": noise, "noise_size": 1, "crash_size": 100, "initial": 200, "evaluations": 200});
        let history = optimized(spec)["result"]["history"].as_array().expect("a history").clone();
        history
            .iter()
            .map(|trial| [number(&trial["value"]) - number(&trial["true_value"]), number(&trial["true_value"])])
            .collect::<Vec<_>>()
    };
    let beyond = |errors: &[[f64; 2]], size: f64| errors.iter().filter(|[error, _]| error.abs() > size).count();
    assert!((45..=85).contains(&beyond(&errors("gaussian"), 1.0)) && beyond(&errors("gaussian"), 5.0) == 0);
    assert!((8..=35).contains(&beyond(&errors("heavy"), 5.0)));
    assert!((25..=55).contains(&errors("crash").iter().filter(|[error, _]| *error > 90.0).count()));
    let [min, max] = talweg_core::scalar::extent(errors("nonstationary").iter().map(|[_, truth]| *truth));
    assert!((0.4..0.7).contains(&min) && (1.4..1.6).contains(&max));
}

#[test]
fn the_infinity_gp_sets_clicked_outliers_aside_where_one_gp_follows_them() {
    let outliers = json!([{"x": [-0.2], "y": 9}, {"x": [0.05], "y": 9}, {"x": [0.3], "y": 9}]);
    let spec = |method| json!({"formula": "x^2", "bounds": [[-2, 2]], "noise": "gaussian", "noise_size": 0.02, "method": method, "initial": 20, "evaluations": 24, "observations": outliers});
    let [mixed, single] =
        ["infinity-gp", "ts"].map(|method| number(&optimized(spec(method))["result"]["best"]["value"]));
    assert!(mixed < 0.03 && single > 3.0 * mixed, "{mixed} against {single}");
    assert_says(&refusal(json!({"lab": "bayes", "observations": [{"x": [0, 0], "z": 1}]})), "perhaps with");
}

#[test]
fn points_outside_the_bounds_or_the_formula_wait_until_they_fit() {
    let points = json!([{"x": [0.5]}, {"x": [3], "y": 7}]);
    let spec = json!({"lab": "bayes", "formula": "x^2", "bounds": [[-4, 4]], "evaluations": 4, "observations": points});
    let mut prepared = talweg::labs::prepare(&spec).expect("a spec");
    for (patch, used, warning) in [
        (json!({"bounds.0": [-1, 1]}), 1, "leaves out 1 point of yours outside the bounds"),
        (json!({"bounds.0": [-4, 4]}), 2, "[]"),
        (json!({"formula": "x^2 + y^2"}), 0, "leaves out 2 points of yours with another number of variables"),
        (json!({"formula": "x^4"}), 2, "[]"),
    ] {
        prepared = prepared.patched(&patch).expect("a patch");
        let report = optimized(prepared.spec.clone());
        assert_eq!(report["spec"]["observations"], points);
        assert_eq!(report["result"]["history"].as_array().map(Vec::len), Some(4 + used), "{patch}");
        assert_says(&report["warnings"].to_string(), warning);
    }
}

#[test]
fn twenty_variables_show_as_slices() {
    let formula = (1..=20).map(|index| format!("x{index}^2")).collect::<Vec<_>>().join(" + ");
    let figures =
        optimized(json!({"formula": formula, "evaluations": 12}))["figures"].as_array().expect("figures").clone();
    assert_eq!(figures.iter().filter(|figure| figure["tile"] == true).count(), 20);
    assert_says(&refusal(json!({"lab": "bayes", "formula": "x21"})), "at most 20 variables");
}

#[test]
fn verdicts_follow_students_interval() {
    // t is 2.776 for five values, whose standard error here is √½.
    assert_near(&interval(&[1.0, 2.0, 3.0, 4.0, 5.0]).expect("an interval"), &[3.0 - 1.9632, 3.0 + 1.9632], 1e-3);
    for (advantages, expected) in [
        (&[1.0, 2.0, 3.0, 4.0, 5.0][..], Verdict::Holds),
        (&[-1.0, -2.0, -3.0, -4.0, -5.0], Verdict::Fails),
        (&[0.01, -0.02, 0.03, 0.0, 0.01], Verdict::Ties),
        (&[-3.0, 2.0, 3.0, -4.0, 5.0], Verdict::Inconclusive),
        (&[5.0, 5.0, 5.0, 5.0], Verdict::Inconclusive),
    ] {
        assert_eq!(verdict(interval(advantages), 0.1), expected);
    }
}

#[test]
fn only_the_abstracts_noises_against_single_gps_count_for_the_infinity_gp() {
    let scopes = |lab: &str, method: &str, noise: &str| {
        let spec = json!({"lab": lab, "preset": "quick", "method": method, "noise": noise, "evaluations": 4, "baselines": ["ts", "random"]});
        let evidence = report(spec)["evidence"].clone();
        json!([evidence[0]["scope"], evidence[1]["scope"]])
    };
    for noise in ["heavy", "nonstationary"] {
        assert_eq!(scopes("infinity-gp", "infinity-gp", noise), json!(["main_claim", "scenario"]));
    }
    for (lab, method, noise) in [
        ("infinity-gp", "infinity-gp", "crash"),
        ("infinity-gp", "infinity-gp", "gaussian"),
        ("infinity-gp", "infinity-gp-weighted", "heavy"),
        ("bayes", "infinity-gp", "heavy"),
    ] {
        assert_eq!(scopes(lab, method, noise), json!(["scenario", "scenario"]), "{lab}, {method}, {noise}");
    }
}

#[test]
fn the_effect_on_regret_is_the_ratio_of_geometric_means() {
    let report = report(json!({"lab": "bayes", "preset": "quick", "baselines": ["random"], "seeds": 3}));
    let product = |method: usize| numbers(&report["result"]["methods"][method]["regret"]).iter().product::<f64>();
    assert_near(&[number(&report["evidence"][0]["effect"]["estimate"])], &[(product(0) / product(1)).cbrt()], 1e-9);
    assert_eq!(report["claims"][0]["claim"], "Without noise, LogEI ends with less regret than random search.");
}

#[test]
fn the_infinity_gps_task_says_that_crashes_are_our_scenario() {
    let task = |spec: Value| prepare(&spec).expect("a spec").paper.expect("a paper").task;
    assert_says(task(json!({"lab": "infinity-gp"})), "This scenario is ours");
    assert_says(task(json!({"lab": "infinity-gp", "preset": "heavy"})), "The paper claims a gain");
}

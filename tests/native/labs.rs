use crate::assert_near;
use crate::assert_says;
use crate::real_gpu::Watched;
use crate::report;
use crate::support::numbers;
use crate::walk;
use serde_json::{Value, json};
use std::cell::{Cell, RefCell};
use std::sync::Arc;
use talweg::labs::Devices;
use talweg::{Error, Host, Report};
use talweg_lab::landscape::presets::PRESETS;
use talweg_lab::{Blocking, Catalogue, Session};

fn message(run: &Value) -> &str {
    run["stop"]["message"].as_str().expect("text")
}

#[test]
fn gradient_descent_converges_oscillates_and_diverges_with_a_reason() {
    let spec = json!({"formula": "x^2+10y^2", "start": [1, 1], "runs": [{"lr": 0.09}, {"lr": 0.1}, {"lr": 0.11}]});
    let runs = &report(spec)["result"]["runs"];
    assert_eq!(message(&runs[0]), "converged");
    assert_says(message(&runs[1]), "oscillates: the rate 0.1 is at the stability limit");
    assert_says(message(&runs[2]), "diverged at step 77: the rate 0.11 is above the stability limit 2/λ = 0.1");
    assert_eq!(
        [0, 2].map(|run| ["path", "loss", "lr"].map(|key| runs[run][key].as_array().map_or(0, Vec::len))),
        [[201, 201, 200], [78, 78, 77]]
    );
    assert_eq!(runs[2]["label"], "SGD, lr 0.11");
}

#[test]
fn leaving_the_domain_is_a_result() {
    let run = walk("log(x)", &[1.0], 10, json!({"lr": 2}));
    assert_eq!((&run["stop"]["reason"], &run["loss"]), (&json!("undefined"), &json!([0, null])));
}

#[test]
fn a_warm_up_of_any_length_works_or_is_explained() {
    for (kind, warmup, warns) in
        ["uba", "warmup_cosine"].into_iter().flat_map(|kind| [(kind, 0, false), (kind, 10, true), (kind, 25, true)])
    {
        let report = report(
            json!({"formula": "x", "start": [0], "steps": 10, "runs": [{"schedule": {"kind": kind, "warmup": warmup}}]}),
        );
        let run = &report["result"]["runs"][0];
        // On this slope each step is as long as the rate applied.
        let moves: Vec<f64> = numbers(&run["path"]).windows(2).map(|pair| pair[0] - pair[1]).collect();
        assert_near(&numbers(&run["lr"]), &moves, 1e-15);
        assert_eq!(report["warnings"][0].as_str().is_some_and(|text| text.contains("warm-up")), warns);
    }
}

#[test]
fn noise_depends_on_the_seed_alone() {
    let race = |seed| report(json!({"preset": "noisy", "seed": seed}))["result"].take();
    assert_eq!(race(1), race(1));
    assert_ne!(race(1), race(2));
}

#[test]
fn every_preset_knows_its_minima_and_races_well() {
    for preset in PRESETS {
        let result = &report(json!({"preset": preset.id}))["result"];
        let lowest: Vec<Vec<f64>> = result["minima"]
            .as_array()
            .expect("minima")
            .iter()
            .filter(|m| m["lowest"] == true)
            .map(|m| numbers(&m["x"]))
            .collect();
        assert_eq!(lowest.len(), preset.minima.len(), "{}: {lowest:?}", preset.id);
        for known in preset.minima {
            assert!(
                lowest.iter().any(|found| crate::support::difference(found, known) < 2e-6),
                "{}: {lowest:?}",
                preset.id
            );
        }
        for run in result["runs"].as_array().expect("runs") {
            let loss = numbers(&run["loss"]);
            assert!(loss[loss.len() - 1] < loss[0], "{}: {} {}", preset.id, run["label"], message(run));
        }
    }
}

#[test]
fn minima_of_a_typed_formula_are_found_even_at_a_kink() {
    let minima = |formula| report(json!({"formula": formula}))["result"]["minima"].take();
    assert_near(&numbers(&minima("|x - 0.3| + |y + 0.77|")[0]["x"]), &[0.3, -0.77], 1e-9);
    assert_eq!(minima("(x^2-1)^2 + y^2 + x/9").as_array().map(Vec::len), Some(2));
    assert_eq!(minima("x^2 - y^2"), json!([]));
}

#[test]
fn a_slice_reports_the_true_loss_and_the_distance_from_its_plane() {
    let run = walk("x^2 + y^2 + z^2", &[1.0, 1.0, 2.0], 1, json!({"lr": 0.25}));
    assert_eq!((&run["loss"], &run["distance"]), (&json!([6, 1.5]), &json!([0, 1])));
}

#[test]
fn tuning_finds_the_best_rate_of_a_quadratic_and_replays() {
    for backend in ["cpu", "gpu"] {
        let runs = json!([{"lr": 5}, {"optimizer": "nelder-mead"}]);
        let tuned = report(
            json!({"formula": "x^2 + 20y^2", "start": [1, 1], "steps": 40, "tune": true, "runs": runs, "backend": backend}),
        );
        let lr = numbers(&tuned["spec"]["runs"][0]["lr"])[0];
        // The optimum is 2/(2 + 40); the choice stays two grid points, a tenth, clear of the cliff beyond it.
        assert!((0.041..0.048).contains(&lr), "{lr}");
        assert_eq!(tuned["result"]["runs"][0]["tuning"]["lr"], lr);
        assert!(
            tuned["compute"]
                .as_array()
                .expect("usage")
                .iter()
                .any(|usage| usage["task"] == "tuning" && usage["backend"] == backend)
        );
        assert_eq!(report(tuned["spec"].clone())["result"], tuned["result"]);
    }
}

#[test]
fn a_sweep_has_rows_along_y_and_includes_its_ends() {
    let x = json!({"param": "lr", "range": [0.01, 100], "n": 5, "log": true});
    let y = json!({"param": "start.x", "range": [1, 2], "n": 2});
    let spec = json!({"lab": "sweep", "formula": "x^2", "steps": 9, "run": {"optimizer": "sgd"}, "x": x, "y": y, "outputs": ["stop", "steps"]});
    let result = &report(spec)["result"];
    assert_near(&numbers(&result["x"]), &[0.01, 0.1, 1.0, 10.0, 100.0], 1e-12);
    assert_near(&numbers(&result["loss"][1])[..3], &[0.98_f64, 0.8, 1.0].map(|factor| 4.0 * factor.powi(18)), 1e-12);
    assert_eq!(
        (&result["loss"][0][4], &result["stop"][0][4], &result["diverged"]),
        (&Value::Null, &json!("diverged"), &json!(4))
    );
}

#[test]
fn steps_to_converge_count_until_the_gradient_stays_small() {
    let axis = |param, value: f64| json!({"param": param, "range": [value, value], "n": 1});
    let spec = json!({"lab": "sweep", "formula": "x^2", "run": {"optimizer": "sgd"}, "x": axis("lr", 0.25), "y": axis("start.x", 1.0), "outputs": ["steps"]});
    // The gradient 2·2⁻ᵗ first falls below 0.01 at t = 8.
    assert_eq!(report(spec)["result"]["steps"], json!([[8]]));
}

/// Watches a run, and calls `interfere` at each preview.
struct Watcher<'a> {
    widths: RefCell<Vec<usize>>,
    progress: Cell<f64>,
    cancelled: Cell<bool>,
    interfere: &'a dyn Fn(&Watcher),
}

impl Host for Watcher<'_> {
    fn now(&self) -> f64 {
        0.0
    }
    fn is_cancelled(&self) -> bool {
        self.cancelled.get()
    }
    fn progress(&self, fraction: f64) {
        self.progress.set(fraction);
    }
    fn preview(&self, build: &dyn Fn() -> Report) {
        self.widths.borrow_mut().push(build().arrays.get("x").len());
        (self.interfere)(self);
    }
}

fn watch(session: &Session, spec: &Value, interfere: &dyn Fn(&Watcher)) -> (talweg::Result<Value>, Vec<usize>, f64) {
    let watcher =
        Watcher { widths: RefCell::default(), progress: Cell::default(), cancelled: Cell::default(), interfere };
    let outcome = pollster::block_on(session.run(spec, &watcher)).map(|report| report.to_json());
    (outcome, watcher.widths.take(), watcher.progress.get())
}

#[test]
fn a_sweep_refines_can_be_cancelled_and_is_not_rerun_for_a_new_colour() {
    let session = Watched::default().session();
    let mut spec = json!({"lab": "sweep", "steps": 10, "resolution": 130, "backend": "cpu"});
    let (outcome, widths, progress) = watch(&session, &spec, &|watcher| watcher.cancelled.set(true));
    assert!(matches!(outcome, Err(Error::Cancelled)) && widths == [33] && progress < 0.1);
    let (outcome, widths, progress) = watch(&session, &spec, &|_| ());
    assert_eq!((widths, progress), (vec![33, 65], 1.0));
    assert!(numbers(&outcome.expect("a report")["result"]["loss"]).iter().all(|&loss| loss != 0.0));
    spec["colour"] = json!("loss");
    let (outcome, widths, progress) = watch(&session, &spec, &|_| ());
    assert!(outcome.is_ok() && widths.is_empty() && progress == 0.0);
}

#[test]
fn without_an_adapter_auto_uses_the_cpu_and_gpu_is_an_error() {
    let session = Session::new(Catalogue(&[talweg_landscapes::LABS]), Arc::new(Devices::without_gpu("there is none")));
    let report = watch(&session, &json!({"lab": "sweep", "steps": 2000}), &|_| ()).0.expect("a report");
    assert_eq!(report["backend"], "cpu");
    assert_says(&report["compute"][0]["detail"].to_string(), "there is none");
    assert!(matches!(watch(&session, &json!({"backend": "gpu"}), &|_| ()).0, Err(Error::Gpu(_))));
}

#[test]
fn a_sweep_finishes_on_the_cpu_when_the_device_is_lost_and_the_next_recovers() {
    let watched = Watched::default();
    let session = watched.session();
    let gpu = pollster::block_on(watched.devices.gpu()).expect("an adapter");
    let mut spec = json!({"lab": "sweep", "steps": 6000, "resolution": 128});
    let lose = |watcher: &Watcher| _ = (watcher.progress.get() > 0.0).then(|| gpu.device.destroy());
    let (finished, widths, _) = watch(&session, &spec, &lose);
    let finished = finished.expect("a report");
    assert_eq!(widths, [32, 64]);
    assert_says(&finished["warnings"].to_string(), "The CPU computed the sweep");
    assert_near(&numbers(&finished["result"]["loss"]), &numbers(&report(spec.clone())["result"]["loss"]), 0.5);
    spec["steps"] = json!(6001);
    assert_eq!(watch(&session, &spec, &|_| ()).0.expect("a report")["compute"][0]["backend"], "gpu");
}

#[test]
fn a_changed_hyperparameter_does_not_change_the_shader() {
    let shader = |run: Value| {
        let formula = Arc::new(talweg::Formula::parse("a x^2 + y^2").expect("a formula"));
        let problem = talweg_core::optim::Problem {
            formula,
            constants: vec![1.0],
            start: vec![1.0; 2],
            steps: 9,
            noise: None,
            seed: 0,
        };
        let optimizer = talweg_core::optim::Optimizer::new(&run, 9).expect("a run");
        let ensemble = talweg_core::optim::Ensemble {
            problem: &problem,
            optimizer: &optimizer,
            swept: ["start.0", "run.beta1"],
            tolerance: Some(0.1),
        };
        ensemble.program().expect("a kernel").wgsl(1, false)
    };
    let first = shader(json!({"optimizer": "adam", "lr": 0.9, "weight_decay": 0.1}));
    assert_eq!(first, shader(json!({"optimizer": "adam", "lr": 0.2, "beta2": 0.5, "weight_decay": 1})));
    assert!(!first.contains("= power("), "Adam's bias correction should be carried or tabulated");
}

#[test]
fn a_small_gradient_is_not_taken_for_convergence() {
    assert_eq!(message(&walk("x^2 + 1e6y^2", &[1.0, 1.0], 100, json!({"lr": 5e-7}))), "still descending");
    assert_says(message(&walk("x^2 + 10y^2", &[1.0, 1.0], 100, json!({"lr": 0.105}))), "blowing up");
    assert_eq!(message(&walk("-exp(-x^2-y^2)", &[1.0, 1.0], 100, json!({"lr": 100}))), "came to rest on flat ground");
    let noisy = report(json!({"formula": "x^2 + 10y^2", "noise": 3, "runs": [{"optimizer": "lbfgs"}]}));
    assert_says(message(&noisy["result"]["runs"][0]), "found no better point");
}

#[test]
fn tuning_is_not_misled_by_a_steep_start_and_leaves_newton_alone() {
    let runs = json!([{"optimizer": "clipped-scion", "rho": 2}, {"optimizer": "adam"}]);
    let steep =
        report(json!({"formula": "cosh(x)+cosh(2y)-2", "start": [4.9, 12], "steps": 300, "tune": true, "runs": runs}));
    assert!(
        numbers(&steep["result"]["runs"][0]["loss"])[300] < 1e-8
            && numbers(&steep["result"]["runs"][1]["loss"])[300] < 0.1
    );
    assert_eq!(
        report(json!({"formula": "x^2+y^2", "tune": true, "runs": [{"optimizer": "newton"}]}))["spec"]["runs"][0]["lr"],
        1
    );
}

#[test]
fn auto_does_not_report_single_precisions_overflows_as_failures() {
    for (formula, run) in [
        ("-log(exp(-x^2-y^2) + exp(-(x-3)^2-y^2))", json!({"lr": 0.1})),
        ("log(1 + exp(-20x)) + y^2", json!({"lr": 0.1})),
        ("cosh(2x) + cosh(4y) - 2", json!({"optimizer": "clipped-scion", "lr": 0.1, "rho": 2})),
    ] {
        let [auto, cpu] = ["auto", "cpu"].map(|backend| {
            let mut spec = json!({"lab": "sweep", "formula": formula, "run": run, "bounds": [[-12, 12], [-12, 12]], "resolution": 72, "steps": 20_000, "backend": backend});
            spec["precision"] = json!(if backend == "cpu" { "double" } else { "auto" });
            pollster::block_on(Watched::default().session().run(&spec, &Blocking)).expect("a report").to_json()
        });
        assert_eq!(auto["compute"][0]["backend"], "gpu");
        assert_near(&numbers(&auto["result"]["loss"]), &numbers(&cpu["result"]["loss"]), 1e-3);
    }
}

#[test]
fn a_zoomed_basin_map_still_knows_every_minimum() {
    let spec = json!({"lab": "sweep", "formula": "(x^2+y-11)^2+(x+y^2-7)^2+0.1x", "bounds": [[-1, 1], [-1, 1]], "run": {"lr": 0.01}, "resolution": 32, "outputs": ["basin"]});
    assert!(numbers(&report(spec)["result"]["basin"]).iter().all(|basin| basin.is_finite()));
}

#[test]
fn a_milestone_can_be_swept() {
    let x = json!({"param": "milestones.0", "range": [1, 3], "n": 3});
    let y = json!({"param": "lr", "range": [1, 1], "n": 1});
    let run = json!({"schedule": {"kind": "multistep", "milestones": [2], "gamma": 0.5}});
    let spec = json!({"lab": "sweep", "formula": "x", "start": [0], "steps": 4, "run": run, "x": x, "y": y});
    assert_eq!(report(spec)["result"]["loss"], json!([[-2.5, -3, -3.5]]));
}

#[test]
fn maximizing_climbs() {
    let result = &report(json!({"formula": "3 - (x - 1)^2", "goal": "max", "runs": [{"lr": 0.5}]}))["result"];
    assert_eq!((&result["runs"][0]["path"][1], &result["runs"][0]["loss"][1]), (&json!([1]), &json!(-3)));
}

#[test]
fn a_sweep_without_pictures_has_the_same_numbers_and_nothing_else() {
    for (optimizer, outputs) in
        [("momentum", ["loss", "stop"]), ("lbfgs", ["loss", "stop"]), ("adam", ["end", "basin"])]
    {
        let spec = |pictures| json!({"lab": "sweep", "preset": "quick", "run": {"optimizer": optimizer}, "outputs": outputs, "pictures": pictures});
        let mut full = report(spec(true));
        let bare = report(spec(false));
        if !outputs.contains(&"basin") {
            full["result"].as_object_mut().expect("a result").remove("minima").expect("minima");
        }
        assert_eq!((&bare["result"], &bare["figures"]), (&full["result"], &json!([])));
    }
}

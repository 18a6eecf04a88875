//! The `compare` lab, and `seeds` and `tune` in races and in training.

use crate::cli::printed;
use crate::support::{numbers, with};
use crate::{assert_near, assert_says, items, number, refusal, report};
use serde_json::{Value, json};

fn compare(more: Value) -> Value {
    report(with(json!({"lab": "compare", "budget": 40}), more))
}

fn moons() -> Value {
    json!({"data": "moons", "hidden": [5]})
}

fn tiny_table() -> String {
    (0..40)
        .fold("a,b,y\n".into(), |text, row| text + &format!("{},{},{}\n", row % 7, row % 3, f64::from(row % 7) * 0.3))
}

#[test]
fn a_cell_opens_the_runs_that_gave_its_losses() {
    let problems = json!([{"preset": "noisy-bowl", "scatter": 0.3}, "rosenbrock", moons()]);
    let runs = json!([{"optimizer": "adam", "schedule": {"kind": "warmup_cosine", "warmup": 8}}, {"optimizer": "sam"}]);
    let spec = json!({"lab": "compare", "budget": 40, "problems": problems, "runs": runs, "seed": 4, "backend": "cpu"});
    let comparison = talweg::run(&spec).expect("a report");
    let table = comparison.to_json()["result"]["table"].take();
    for (row, cells) in items(&comparison.linked_table["rows"]).iter().zip(items(&table)) {
        for (linked, cell) in items(&row["cells"]).iter().zip(items(cells)) {
            let opened = report(with(with(row["spec"].clone(), linked["keys"].clone()), json!({"seeds": 5})));
            let run = &opened["result"]["runs"][number(&linked["keys"]["focus"]) as usize];
            assert_eq!(run["losses"], cell["losses"], "{}", row["name"]);
            assert_eq!(items(&cell["losses"]).len(), 5);
        }
    }
}

#[test]
fn every_optimizer_gets_the_same_gradients_and_trials() {
    let runs = json!([
        {"optimizer": "adam", "tune": ["beta1"]},
        {"optimizer": "sam"},
        {"rule": "x = x - lr*grad(x - lr*grad(x - lr*g))"},
        {"optimizer": "lbfgs"},
    ]);
    let comparison = compare(json!({"problems": ["coupled"], "runs": runs, "budget": 10}));
    let cells = &comparison["result"]["table"][0];
    assert_eq!([0, 1, 2].map(|run| number(&cells[run]["steps"])), [10.0, 5.0, 3.0]);
    let first_trials =
        |run: usize| number(&cells[run]["tuning"]["trials"]) - number(&cells[run]["tuning"]["extra_trials"]);
    assert_eq!([0, 1, 2].map(first_trials), [147.0; 3]);

    let problem = &comparison["spec"]["problems"][0];
    let race = report(json!({"formula": problem["formula"], "start": problem["start"], "runs": [cells[3]["run"]]}));
    let evaluations = numbers(&race["result"]["runs"][0]["evaluations"]);
    let steps = number(&cells[3]["steps"]) as usize;
    assert!(evaluations[steps] <= 10.0 && evaluations[steps + 1] > 10.0, "{steps} of {evaluations:?}");
}

#[test]
fn tuning_takes_the_best_rate_on_seeds_of_its_own() {
    let cell = compare(json!({"problems": ["noisy"], "runs": [{}], "seed": 2}))["result"]["table"][0][0].take();
    let [rates, losses] = ["rates", "loss"].map(|key| numbers(&cell["tuning"][key]));
    let best = rates.iter().position(|&rate| rate == number(&cell["lr"])).expect("a rate that was tried");
    assert!(losses.iter().all(|loss| loss.is_nan() || *loss >= losses[best]));

    let final_losses = |seed: u64| {
        let race = json!({"preset": "noisy", "steps": 40, "seed": seed, "seeds": 5, "runs": [{"lr": rates[best]}]});
        numbers(&report(race)["result"]["runs"][0]["losses"])
    };
    assert_near(&[final_losses(1002).iter().sum::<f64>() / 5.0], &[losses[best]], 1e-12);
    assert_eq!(final_losses(2), numbers(&cell["losses"]));
}

#[test]
fn a_best_value_at_an_edge_extends_the_grid() {
    // Gradient descent lands on the minimum at the rate 1/curvature, which is far outside the first grid.
    for curvature in [1e-6, 1e9] {
        let problem = json!({"formula": "c*(x - 1)^2/2", "constants": {"c": curvature}, "start": [3], "steps": 1});
        let cell = compare(json!({"problems": [problem], "runs": [{}]}))["result"]["table"][0][0].take();
        assert_near(&[number(&cell["lr"]) * curvature], &[1.0], 1e-12);
        assert!(number(&cell["tuning"]["extra_trials"]) > 0.0 && cell["tuning"]["is_at_edge"] == false);
    }

    // The first values of a are 1/3, 1 and 3. Only 27 ends at the minimum.
    let run = json!({"rule": "x = a + 0*lr*g", "tune": ["a"]});
    let table = compare(json!({"problems": [{"formula": "(x - 27)^2"}], "runs": [run]}))["result"]["table"].take();
    assert_eq!(table[0][0]["run"]["a"], 27);

    let endless =
        compare(json!({"problems": [{"formula": "1/(1 + log(1 + x^2))", "start": [1], "steps": 1}], "runs": [{}]}));
    assert!(number(&endless["result"]["table"][0][0]["lr"]) > 1e4, "{}", endless["result"]["table"]);
}

#[test]
fn the_sentence_counts_wins_ties_and_losses() {
    let runs = json!([{"optimizer": "adam", "label": "Mine"}, {"optimizer": "adam"}, {"rule": "x = x + 0*lr*g", "label": "Idle"}]);
    let spec = json!({"problems": ["noisy-bowl", "valley", moons()], "runs": runs});
    let sentences = |more: Value| {
        let verdicts = compare(with(spec.clone(), more))["result"]["verdicts"].take();
        Value::from_iter(items(&verdicts).iter().map(|verdict| verdict["sentence"].clone()))
    };
    assert_eq!(
        sentences(json!({})),
        json!([
            "Mine beats Adam on 0 problems, ties on 3, loses on 0.",
            "Mine beats Idle on 3 problems, ties on 0, loses on 0."
        ])
    );
    assert_eq!(sentences(json!({"focus": 2}))[0], "Idle beats Mine on 0 problems, ties on 0, loses on 3.");
    assert_eq!(
        sentences(json!({"seeds": 1}))[1],
        "Mine beats Idle on 1 problem, ties on 0, loses on 0, and is undecided on 2."
    );
}

#[test]
fn a_constant_added_to_a_formula_changes_no_gap() {
    let gaps = |constant: f64| {
        let problem = json!({"formula": "(x - 1)^2 + 9(y - x)^2 + c", "constants": {"c": constant}, "noise": 0.5});
        let cells = compare(json!({"problems": [problem]}))["result"]["table"][0].take();
        Vec::from_iter(items(&cells).iter().map(|cell| number(&cell["gap"])))
    };
    assert_near(&gaps(-50.0), &gaps(0.0), 1e-8);
}

#[test]
fn an_optimizer_that_always_fails_loses_and_is_named() {
    let runs = json!([{"optimizer": "adam"}, {"rule": "x = x + lr*g/0", "label": "Broken"}]);
    let comparison = compare(json!({"problems": ["valley", moons()], "runs": runs}));
    assert_eq!(comparison["result"]["verdicts"][0]["wins"], 2);
    assert!(
        comparison["result"]["table"][1][1]["lr"].is_null()
            && comparison["result"]["table"][1][1]["losses"][0].is_null()
    );
    assert_says(&comparison["warnings"].to_string(), "fails at every setting tried");
}

#[test]
fn a_win_by_weight_decay_alone_is_flagged() {
    let warnings =
        |problem| compare(json!({"problems": [problem], "runs": [{"optimizer": "soap"}]}))["warnings"].take();
    assert_says(&warnings("noisy").to_string(), "weight decay alone takes it to the origin");
    assert_eq!(warnings("noisy-bowl"), json!([]));
}

#[test]
fn what_could_mislead_gets_a_warning() {
    for (more, expected) in [
        (json!({"runs": [{"schedule": {"kind": "cosine"}}, {"optimizer": "lion"}]}), "but Lion has constant"),
        (json!({"problems": ["beale"]}), "one run decides"),
        (json!({"problems": [{"formula": "x + y"}]}), "has no minimum"),
        (json!({"problems": [{"formula": "x^2", "start": [0]}]}), "is flat at its start"),
        (json!({"problems": []}), "no problem to compare on"),
    ] {
        assert_says(&compare(with(json!({"problems": ["noisy"]}), more))["warnings"].to_string(), expected);
    }
}

#[test]
fn problems_are_names_specs_or_tables() {
    let saved_race = report(json!({"preset": "beale", "steps": 7, "tune": true}))["spec"].take();
    let problems = json!(["Himmelblau", saved_race, {"lab": "training", "preset": "quick", "steps": 3}, {"data": tiny_table(), "steps": 3}]);
    let comparison = report(json!({"lab": "compare", "problems": problems, "runs": [{}], "seeds": 2}));
    let problems = items(&comparison["result"]["problems"]);
    assert_eq!(problems[3]["name"], "Your table: y");
    assert_eq!([1, 2, 3].map(|index| number(&problems[index]["budget"])), [7.0, 3.0, 3.0]);
    assert_eq!(report(comparison["spec"].clone())["result"], comparison["result"]);

    let refused = |more: Value| refusal(with(json!({"lab": "compare"}), more));
    assert_says(&refused(json!({"problems": ["rosenbrok"]})), "rosenbrock");
    assert_says(&refused(json!({"problems": [{"lab": "bayes"}]})), "landscape or training");
    assert_says(&refused(json!({"problems": vec!["valley"; 65]})), "at most 64");
    assert_says(&refused(json!({"runs": [{"optimizer": "newton"}]})), "this network has 2410");
    assert_says(&refused(json!({"runs": [{"optimizer": "sam"}], "budget": 1})), "takes 2 gradients");
    let four = json!(["beta1", "beta2", "eps", "weight_decay"]);
    assert_says(&refused(json!({"runs": [{"optimizer": "adam", "tune": four}]})), "At most 3");
}

#[test]
fn the_command_adds_a_table_and_writes_three_formats() {
    let folder = tempfile::tempdir().expect("a folder");
    let path = |name: &str| folder.path().join(name).to_string_lossy().into_owned();
    std::fs::write(path("rows.csv"), tiny_table()).expect("a file");
    let runs = json!([{"optimizer": "adam", "label": r"a|b_1 & 5% \x <i>"}, {}]);
    let spec = json!({"lab": "compare", "budget": 10, "problems": ["noisy"], "runs": runs});
    let comparison = printed(&["run", "-", "--data", &path("rows.csv"), "--out", &path("out")], &spec.to_string());
    let read = |name: &str| std::fs::read_to_string(path(name)).expect("a file");

    let csv = read("out/table.csv");
    assert_eq!(csv.lines().count(), 5);
    assert_says(&csv, &format!(",{}\n", comparison["result"]["table"][1][1]["losses"][4]));
    assert_says(&read("out/table.md"), r"a\|b\_1 \& 5% \\x \<i\>");
    assert_says(&read("out/table.tex"), r"a$|$b\_1 \& 5\% \textbackslash{}x $<$i$>$");
    assert_says(&read("out/table.tex"), "Your table: y &");
}

#[test]
fn the_kernels_tune_as_the_cpu_does() {
    let spec = json!({"problems": ["noisy-bowl", moons()], "runs": [{"optimizer": "adam"}, {"optimizer": "ademamix"}], "budget": 20});
    let [cpu, gpu] = ["cpu", "gpu"].map(|backend| compare(with(spec.clone(), json!({"backend": backend}))));
    for task in ["tuning on formulas", "tuning on networks"] {
        assert!(
            items(&gpu["compute"]).iter().any(|usage| usage["task"] == task && usage["backend"] == "gpu"),
            "{}",
            gpu["compute"]
        );
    }
    for (row, run) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let [cpu, gpu] = [&cpu, &gpu].map(|report| &report["result"]["table"][row][run]);
        assert_eq!((&gpu["lr"], &gpu["losses"]), (&cpu["lr"], &cpu["losses"]));
    }
}

#[test]
fn each_further_seed_is_the_run_of_that_seed() {
    let race = json!({"preset": "noisy", "steps": 30, "runs": [{}, {"optimizer": "adam"}]});
    let training = with(moons(), json!({"lab": "training", "steps": 30, "resolution": 0}));
    for (spec, curve) in [(race, "/loss"), (training, "/train/loss")] {
        let repeated = report(with(spec.clone(), json!({"seed": 5, "seeds": 3})));
        let alone = [5, 6, 7].map(|seed| {
            let run = report(with(spec.clone(), json!({"seed": seed})))["result"]["runs"][1].take();
            numbers(run.pointer(curve).expect("a curve")).pop().expect("a loss")
        });
        assert_eq!(numbers(&repeated["result"]["runs"][1]["losses"]), alone);
        assert_ne!(alone[0], alone[1]);
        for id in ["seeds", "verdict"] {
            assert!(items(&repeated["figures"]).iter().any(|figure| figure["id"] == id), "{id}");
        }
    }
}

#[test]
fn training_tunes_its_rates_and_says_which_it_chose() {
    let spec = with(moons(), json!({"lab": "training", "steps": 30, "resolution": 0}));
    let tuned = report(with(spec.clone(), json!({"tune": true, "runs": [{"lr": 1e-6}]})));
    let run = &tuned["result"]["runs"][0];
    let lr = number(&run["tuning"]["lr"]);
    assert!(lr > 0.1 && tuned["spec"]["runs"][0]["lr"] == lr, "{}", run["tuning"]);
    assert_eq!(report(with(spec, json!({"runs": [{"lr": lr}]})))["result"]["runs"][0]["train"], run["train"]);
}

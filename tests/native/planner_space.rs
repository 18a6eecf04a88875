//! The planner's space and goals: categories, levels, steps, candidates, constraints, targets and limits.

use crate::{assert_near, assert_says};
use serde_json::{Value, json};
use talweg::{Planner, Setting, Suggestion};

const SINGLE_METHODS: [&str; 6] = ["logei", "ucb", "ts", "infinity-gp", "infinity-gp-weighted", "random"];
const MULTI_METHODS: [&str; 7] =
    ["mobo-osd", "no-front-estimation", "ehvi", "parego", "nsga-ii", "sobol", "infinity-gp"];

fn planner(options: Value) -> Planner {
    Planner::new(&options).unwrap_or_else(|error| panic!("{options}: {error}"))
}

fn refusal(options: Value) -> String {
    Planner::new(&options).err().unwrap_or_else(|| panic!("{options} was accepted")).to_string()
}

/// Every suggestion of so many `rounds`, each of which is told its outcomes.
fn campaign(
    planner: &mut Planner,
    rounds: usize,
    batch: usize,
    measure: &dyn Fn(&[f64]) -> Vec<f64>,
) -> Vec<Suggestion> {
    let mut all = Vec::new();
    for _ in 0..rounds {
        for next in planner.ask(batch).expect("a batch") {
            planner.tell(&next.x, &measure(&next.x)).expect("a result");
            all.push(next);
        }
    }
    all
}

fn are_distinct(suggestions: &[Suggestion]) -> bool {
    (0..suggestions.len()).all(|index| suggestions[..index].iter().all(|earlier| earlier.x != suggestions[index].x))
}

#[test]
fn every_method_keeps_to_the_whole_space_from_the_first_design_on() {
    let space = json!({
        "inputs": ["solvent", "heat", "a (%)", "b (%)", "c (%)", "stir", "dose"],
        "bounds": [null, [25, 105], [10, 80], [0, 100], [0, 30], null, null],
        "levels": {"solvent": ["THF", "1,4-dioxane", "water"], "stir": [600], "dose": [0.1, 1, 10]},
        "steps": {"heat": 10, "a (%)": 0.5, "b (%)": 0.5, "c (%)": 2.5},
        "log": ["dose"],
        "constraints": ["a (%) + b + C = 100", "b > c", "if solvent = thf then heat <= 66", "if heat > 90 then solvent != water"],
    });
    let measure = |x: &[f64]| [x[0] + x[1] / 50.0 - (x[2] - 40.0).powi(2) / 900.0, x[1] / 50.0 + x[6].log10(), x[4]];
    let cases = SINGLE_METHODS.map(|method| (method, json!(["max"]))).into_iter();
    for (method, goal) in
        cases.chain(MULTI_METHODS.map(|method| (method, json!(["max", {"target": 1}, {"at_most": 20}]))))
    {
        let outcomes = goal.as_array().map_or(0, Vec::len);
        let mut options = space.clone();
        options["goal"] = goal;
        options["method"] = method.into();
        let all = campaign(&mut planner(options), 3, 4, &|x| measure(x)[..outcomes].to_vec());

        assert!(all.len() == 12 && are_distinct(&all), "{method}");
        for Suggestion { x, settings, .. } in &all {
            let [solvent, heat, a, b, c, stir, dose] = x[..] else { unreachable!() };
            assert_eq!(settings[0], Setting::Name(["THF", "1,4-dioxane", "water"][solvent as usize].into()));
            assert!((heat - 25.0) % 10.0 == 0.0 && (25.0..=105.0).contains(&heat), "{method}: {x:?}");
            assert!(a + b + c == 100.0 && b > c && a % 0.5 == 0.0 && c % 2.5 == 0.0, "{method}: {x:?}");
            assert!((10.0..=80.0).contains(&a) && (0.0..=30.0).contains(&c), "{method}: {x:?}");
            assert!(stir == 600.0 && [0.1, 1.0, 10.0].contains(&dose), "{method}: {x:?}");
            assert!(heat <= [66.0, 105.0, 90.0][solvent as usize], "{method}: {x:?}");
        }
    }
}

#[test]
fn the_best_name_and_the_best_mixture_are_found() {
    let mut planner = planner(json!({
        "bounds": [null, [0, 1], [0, 1], [0, 1]], "levels": {"0": ["A", "B", "C", "D"]},
        "constraints": "x2 + x3 + x4 = 1", "noisy": false,
    }));
    let loss = |x: &[f64]| vec![[0.3, 0.5, 0.0, 0.4][x[0] as usize] + (x[1] - 0.2).powi(2) + (x[2] - 0.5).powi(2)];
    campaign(&mut planner, 10, 3, &loss);
    assert_near(&planner.best()[0].x, &[2.0, 0.2, 0.5, 0.3], 0.02);
}

#[test]
fn a_narrow_peak_inside_six_ranges_is_climbed() {
    let mut planner = planner(json!({"bounds": vec![[0, 1]; 6], "goal": "max"}));
    campaign(&mut planner, 15, 4, &|x| {
        vec![(-4.0 * talweg::scalar::squared_distance(x, &[0.3, 0.6, 0.4, 0.7, 0.5, 0.2])).exp()]
    });
    assert!(planner.best()[0].y[0] > 0.99, "{:?}", planner.best());
}

#[test]
fn a_first_design_fills_a_mixture_and_tries_each_name() {
    let mut mixture = planner(
        json!({"bounds": [[0, 100], [0, 100], [0, 100], [0, 100]], "constraints": ["x1 + x2 + x3 + x4 = 100"]}),
    );
    let design = mixture.ask(24).expect("a design");
    for part in 0..4 {
        let mean = design.iter().map(|next| next.x[part]).sum::<f64>() / 24.0;
        assert!((20.0..30.0).contains(&mean) && design.iter().any(|next| next.x[part] > 45.0), "{mean}");
    }
    assert!(design.iter().filter(|next| next.x.iter().all(|&part| part > 1.0)).count() >= 12);

    let mut screen = planner(json!({"bounds": [null, [0, 1]], "levels": {"x1": ["a", "b", "c", "d", "e", "f"]}}));
    let design = screen.ask(6).expect("a design");
    let [low, high] = talweg::scalar::extent(design.iter().map(|next| next.x[1]));
    assert!(low < 0.25 && high > 0.75, "{design:?}");
    let names = Vec::from_iter(design.iter().map(|next| next.x[0]));
    assert!((0..6).all(|name| names.contains(&f64::from(name))), "{names:?}");
}

#[test]
fn a_target_is_hit_and_a_limit_is_kept() {
    for method in ["logei", "infinity-gp"] {
        let mut target = planner(json!({"bounds": [[0, 2], [0, 2]], "goal": {"target": 2.5}, "method": method}));
        campaign(&mut target, 6, 3, &|x| vec![x[0] * x[0] + x[1]]);
        assert_near(&target.best()[0].y, &[2.5], 0.02);

        // The sum is largest on the disc at (1, 1)/√2.
        let mut limited =
            planner(json!({"bounds": [[0, 2], [0, 2]], "goal": ["max", {"at_most": 1}], "method": method}));
        campaign(&mut limited, 10, 3, &|x| vec![x[0] + x[1], x[0] * x[0] + x[1] * x[1]]);
        let best = &limited.best()[0].y;
        assert!(best[0] > 1.37 && best[1] <= 1.0, "{method}: {best:?}");
    }

    let mut window = planner(json!({"bounds": [[0, 1], [0, 1]], "goal": {"at_least": 0.5, "at_most": 0.55}}));
    let all = campaign(&mut window, 5, 4, &|x| vec![x[0] * x[1]]);
    assert!(window.best().len() >= 8 && are_distinct(&all), "{}", window.best().len());
}

#[test]
fn several_objectives_find_a_front_within_the_limit() {
    for method in ["mobo-osd", "ehvi", "infinity-gp"] {
        let mut planner = planner(json!({
            "bounds": [[0, 1], [0, 1], null], "levels": {"x3": ["good", "bad"]},
            "goal": ["min", "max", {"at_least": 0.4}], "method": method,
        }));
        campaign(&mut planner, 7, 4, &|x| vec![x[0] + x[1] + x[2], x[0].sqrt(), x[1]]);
        let front = planner.best();
        assert!(front.iter().all(|result| result.y[2] >= 0.4), "{method}");
        assert!(
            front.iter().filter(|result| result.x[2] == 0.0 && result.x[1] < 0.5).count() >= 5,
            "{method}: {front:?}"
        );
    }
}

#[test]
fn candidates_are_suggested_once_each_and_other_inputs_stay_free() {
    let list = "ligand;mass\nL1;1,25\nL2;2,5\nL3;0,333333\nL1;1,25\nL4;9\n";
    let mut whole = planner(json!({"candidates": list, "constraints": ["mass < 9"], "noisy": false}));
    let all = campaign(&mut whole, 2, 2, &|x| vec![x[1]]);
    let mut found = Vec::from_iter(all.iter().map(|next| json!(next)["x"].to_string()));
    found.sort();
    assert_eq!(found, [r#"["L1",1.25]"#, r#"["L2",2.5]"#, r#"["L3",0.333333]"#]);
    assert!(whole.is_used_up() && whole.ask(1).expect("no error").is_empty());

    let mut partial =
        planner(json!({"inputs": ["ligand", "mass", "heat"], "bounds": [null, null, [20, 80]], "candidates": list}));
    for next in campaign(&mut partial, 4, 3, &|x| vec![x[1] + (x[2] - 50.0).abs() / 30.0]) {
        assert_eq!(next.x[1], [1.25, 2.5, 0.333333, 9.0][next.x[0] as usize]);
    }
    assert!(partial.best()[0].x[0] == 2.0 && !partial.is_used_up());
}

#[test]
fn a_used_up_space_repeats_only_with_noise_and_never_a_failure() {
    let options =
        |noisy: bool| json!({"bounds": [[1, 3], null], "whole": [0], "levels": {"x2": ["on", "off"]}, "noisy": noisy});
    let mut exact = planner(options(false));
    assert_eq!(campaign(&mut exact, 3, 4, &|x| vec![x[0]]).len(), 6);

    let mut noisy = planner(options(true));
    noisy.fail(&[1.0, 0.0]).expect("a point");
    let all = campaign(&mut noisy, 3, 4, &|x| vec![x[0]]);
    assert!(all.len() == 12 && are_distinct(&all[..5]) && are_distinct(&all[8..]) && noisy.is_used_up());
    assert!(all.iter().all(|next| next.x != [1.0, 0.0]));
}

#[test]
fn a_batch_does_not_crowd_around_a_sure_optimum() {
    let mut planner = planner(json!({"bounds": [[0, 1], [0, 1]]}));
    campaign(&mut planner, 4, 4, &|x| vec![x[0] + x[1]]);
    let batch = planner.ask(5).expect("a batch");
    for (index, next) in batch.iter().enumerate() {
        assert!(batch[..index].iter().all(|earlier| talweg::scalar::distance(&earlier.x, &next.x) > 0.06), "{batch:?}");
    }
}

#[test]
fn only_the_constraints_that_contradict_each_other_are_named() {
    let with = |constraints: Value| json!({"inputs": ["a", "b", "c"], "bounds": [[0, 10], [0, 10], [0, 10]], "constraints": constraints});
    let message = refusal(with(json!(["c <= 9", "a + b <= 5", "b + c >= 1", "a - b >= 6"])));
    assert!(message.ends_with("satisfy “a + b <= 5” and “a - b >= 6” together."), "{message}");
    assert!(refusal(with(json!(["a <= 3", "a + b = 25"]))).ends_with("satisfy “a + b = 25”."));

    let mut whole = with(json!(["2a + 2b = 7"]));
    whole["whole"] = json!(["a", "b", "c"]);
    assert_says(&refusal(whole), "No conditions within the inputs' bounds and levels satisfy “2a + 2b = 7”");
}

#[test]
fn a_space_that_cannot_work_is_refused_with_its_cause() {
    let base =
        json!({"inputs": ["solvent", "heat"], "bounds": [null, [20, 80]], "levels": {"solvent": ["THF", "DMF"]}});
    for (key, value, expected) in [
        ("levels", json!({}), "“solvent” needs bounds, levels or candidates"),
        ("levels", json!({"solvnet": ["THF"]}), "Did you mean “solvent”?"),
        ("levels", json!({"solvent": []}), "a list of 1 to 1000 numbers or names"),
        ("steps", json!({"heat": 0}), "a step above 0"),
        ("steps", json!({"heat": 500}), "takes steps of 500, but there is none from 20 to 80"),
        ("constraints", json!(["haet <= 50"]), "“haet” is none of the inputs"),
        ("constraints", json!(["solvent != TFH"]), "Did you mean “THF”?"),
        ("constraints", json!(["solvent + heat <= 50"]), "“solvent” is a category of THF, DMF"),
        ("constraints", json!(["if heat > 50"]), "Write a condition as in"),
        ("constraints", json!(["if then heat > 50"]), "is missing"),
        ("constraints", json!(["heat <= 50,5"]), "write decimals with a point"),
        ("constraints", json!(["heat = 20 or heat = 80"]), "“or” joins only names"),
        ("constraints", json!(["heat"]), "needs <=, >= or ="),
        ("candidates", json!("a,b\n1,2\n"), "none of the inputs"),
        ("candidates", json!("solvent,heat\nTHF,99\n"), "Row 2, column “heat”: 99 is outside the bounds"),
        ("goal", json!({"target": 1, "at_most": 2}), "a target or limits, not both"),
        ("goal", json!({"at_least": 2, "at_most": 1}), "lower limit must be below"),
    ] {
        let mut options = base.clone();
        options[key] = value;
        assert_says(&refusal(options), expected);
    }

    let mut planner = planner(base);
    assert_eq!(planner.point(&json!({"Heat": 30, "solvent": "dmf"})).expect("a point"), [1.0, 30.0]);
    assert_says(&planner.point(&json!(["DMSO", 30])).expect_err("a slip").to_string(), "“solvent” has no “DMSO”");
    assert_says(&planner.tell(&[2.0, 30.0], &[1.0]).expect_err("a slip").to_string(), "not the index of a name");
    assert_says(&planner.predict(&[0.0, 30.0]).expect_err("too early").to_string(), "no model until there are results");
}

//! Whether the planner's model can be trusted: its validation, its intervals, and replays against chance.

use crate::support::{numbers, with};
use crate::{assert_near, assert_says, items, number, refusal, report};
use serde_json::{Value, json};
use talweg::Planner;
use talweg_core::random::{Stream, sobol};
use talweg_methods::bayes::method::{Gp, Hyperparameters, Kernel};

/// A planner on the unit cube that has been told so many results.
fn told(options: Value, count: usize, seed: u64, measure: &mut dyn FnMut(&[f64]) -> f64) -> Planner {
    let mut planner = Planner::new(&with(json!({"bounds": [[0, 1], [0, 1], [0, 1]]}), options)).expect("a planner");
    for x in (0..count).map(|index| sobol(seed, index, 3)) {
        planner.tell(&x, &[measure(&x)]).expect("a result");
    }
    planner
}

fn figure<'a>(report: &'a Value, id: &str) -> &'a Value {
    items(&report["figures"]).iter().find(|figure| figure["id"] == id).expect("a figure")
}

#[test]
fn leaving_one_out_in_closed_form_equals_conditioning_on_the_others() {
    let hyperparameters = Hyperparameters {
        kernel: Kernel::Matern,
        length_scales: vec![0.4, 0.7],
        signal_variance: 1.3,
        noise_variance: 0.05,
        mean: 0.2,
    };
    let x = Vec::from_iter((0..12).map(|index| sobol(0, index, 2)));
    let y = Vec::from_iter(x.iter().map(|x| (5.0 * x[0]).sin() + x[1]));
    for (index, found) in Gp::new(hyperparameters.clone(), &x, &y).leave_one_out(&y).into_iter().enumerate() {
        let others = Gp::new(
            hyperparameters.clone(),
            &[&x[..index], &x[index + 1..]].concat(),
            &[&y[..index], &y[index + 1..]].concat(),
        );
        let expected = others.predict(&x[index]);
        assert_near(&[found.mean, found.sd.powi(2)], &[expected.mean, expected.sd.powi(2) + 0.05], 1e-10);
    }
}

#[test]
fn a_model_of_noise_knows_nothing_and_one_of_a_trend_knows_its_inputs() {
    let mut stream = Stream::new(0, "noise", &[]);
    let mut is_fooled = |seed: &u64| {
        let mut planner = told(json!({}), [8, 20, 60][*seed as usize % 3], *seed, &mut |_| stream.normal());
        planner.validate().expect("a model")[0].is_informative
    };
    assert!((0..60).filter(|seed| is_fooled(seed)).count() <= 4);

    for count in [30, 80] {
        // The variances of 3a and b are as 9 to 1.
        let mut planner = told(json!({}), count, 0, &mut |x| 3.0 * x[0] + x[1] + 0.05 * stream.normal());
        let validation = &planner.validate().expect("a model")[0];
        assert!(validation.is_informative && validation.r_squared > 0.98 && validation.share_inside > 0.9);
        assert_near(&planner.importance().expect("a model")[0], &[0.9, 0.1, 0.0], 0.03);
    }
}

#[test]
fn the_page_says_when_the_model_knows_nothing() {
    let mut stream = Stream::new(0, "noise", &[]);
    let rows = (0..12).map(|_| format!("{},{},{}\n", stream.uniform(), stream.uniform(), stream.normal()));
    let noise = report(json!({"lab": "bayes", "data": format!("a,b,y\n{}", String::from_iter(rows))}));
    assert_eq!(figure(&noise, "validation")["title"], "The model knows nothing yet");
    assert_says(&figure(&noise, "suggestions")["caption"].to_string(), "It knows nothing yet about y");

    let real = report(json!({"lab": "bayes", "preset": "suzuki"}));
    assert_eq!(figure(&real, "validation")["title"], "Can the model be trusted?");
    assert_eq!(real["warnings"], json!([]));
}

#[test]
fn intervals_hold_at_the_picks_of_a_real_campaign() {
    let table = talweg_core::input::Table::parse(include_str!("../../data/suzuki.csv"), &[]).expect("a table");
    let candidates = Vec::from_iter(table.with_header().into_iter().map(|cells| cells[..4].to_vec()));
    let mut inside = 0;
    let mut total_sd = 0.0;
    for seed in 0..30 {
        let mut planner = Planner::new(&json!({"candidates": candidates, "goal": "max"})).expect("a planner");
        let points = Vec::from_iter(candidates[1..].iter().map(|cells| planner.point(&json!(cells)).expect("a point")));
        let yields = Vec::from_iter(table.numbers(5));
        for row in Stream::new(seed, "rows", &[]).shuffled(points.len()).into_iter().take(30) {
            planner.tell(&points[row], &[yields[row]]).expect("a result");
        }
        for next in planner.ask(5).expect("a batch") {
            assert_eq!(planner.predict(&next.x).expect("a prediction").sd, next.sd);
            let row = points.iter().position(|x| *x == next.x).expect("a row");
            inside += usize::from((yields[row] - next.predicted[0]).abs() <= 2.0 * next.sd[0]);
            total_sd += next.sd[0];
        }
    }
    // The yields themselves have a standard deviation of 34, which would hold them without any model.
    assert!(inside >= 128 && total_sd / 150.0 < 25.0, "{inside} of 150, with a mean sd of {}", total_sd / 150.0);
}

#[test]
fn predictions_are_asked_for_as_lists_objects_or_a_table() {
    let predicted = |predict: Value| {
        report(json!({"lab": "bayes", "preset": "suzuki", "predict": predict}))["result"]["predictions"].take()
    };
    let from_lists = predicted(json!([["P1-L4", 600, 110, 1.1], ["P1-L4", 600, 30, 1.1]]));
    assert!(number(&from_lists[0]["predicted"][0]) > 65.0 && number(&from_lists[1]["predicted"][0]) < 15.0);
    assert_eq!(
        predicted(json!("Loading;catalyst;seconds;temperature\n1,1;p1-l4;600;110\n1,1;P1-L4;600;30\n")),
        from_lists
    );
    assert_eq!(
        predicted(json!([{"catalyst": "P1-L4", "seconds": 600, "temperature": 110, "loading": 1.1}]))[0],
        from_lists[0]
    );
    assert_says(
        &refusal(json!({"lab": "bayes", "preset": "suzuki", "predict": [["P9", 1, 1, 1]]})),
        "“catalyst” has no “P9”",
    );
}

/// A finished table of 240 designs, with these columns after the inputs.
fn screen(outcomes: &str, cells: &mut dyn FnMut([f64; 3]) -> String) -> String {
    let row = |index: usize| {
        let x = [index % 6, index / 6 % 8, index / 48].map(|level| level as f64);
        format!("ligand {},{},{},{}\n", x[0], x[1], x[2], cells(x))
    };
    format!("ligand,heat,dose,{outcomes}\n{}", String::from_iter((0..240).map(row)))
}

fn gain([ligand, heat, dose]: [f64; 3]) -> f64 {
    [3.0, 9.0, 1.0, 6.0, 2.0, 4.0][ligand as usize] - (heat - 5.1).powi(2) / 4.0 + 0.7 * dose
}

#[test]
fn a_replay_beats_chance_on_a_screen_and_not_on_noise() {
    let spec = json!({"lab": "bayes", "goal": "max", "replay": true, "evaluations": 30, "seeds": 8});
    let data = screen("gain", &mut |x| gain(x).to_string());
    let replayed = report(with(spec.clone(), json!({"data": data})));
    let replay = &replayed["result"]["replay"];
    assert_eq!(replayed["claims"][0]["verdict"], "holds");
    assert_near(&[number(&replay["optimum"]), number(&replay["mean"][29])], &[gain([1.0, 5.0, 4.0]); 2], 1e-9);
    assert!(replay["top_count"] == 12 && number(&replay["top_share"][29]) > 0.5);

    // One draw by chance gives the table's mean.
    let values = Vec::from_iter(items(&replayed["result"]["history"]).iter().map(|row| number(&row["value"])));
    assert_near(&numbers(&replay["chance"])[..1], &[values.iter().sum::<f64>() / 240.0], 0.25);

    // The outcomes are hidden, so it cannot help that the best rows come first.
    let mut lines = Vec::from_iter(data.lines());
    lines[1..].sort_by_key(|line| {
        -(1e3 * line.rsplit(',').next().and_then(|cell| cell.parse::<f64>().ok()).expect("a number")) as i64
    });
    let levels = json!({"ligand": Vec::from_iter((0..6).map(|index| format!("ligand {index}")))});
    let sorted = report(with(spec.clone(), json!({"data": lines.join("\n"), "levels": levels})));
    assert_eq!(sorted["result"]["replay"]["seeds"], replay["seeds"]);

    let mut stream = Stream::new(0, "noise", &[]);
    let noise = report(with(spec.clone(), json!({"data": screen("gain", &mut |_| stream.normal().to_string())})));
    assert_ne!(noise["claims"][0]["verdict"], "holds");
    assert_says(
        &refusal(with(spec.clone(), json!({"data": "a,y\n1,2\n2,3\n"}))),
        "needs results for 10 different conditions",
    );
}

#[test]
fn a_replay_follows_targets_limits_and_fronts() {
    let data = screen("gain,cost", &mut |x| format!("{},{}", gain(x), x[1] + 2.0 * x[2]));
    let spec = json!({"lab": "bayes", "data": data, "outcomes": ["gain", "cost"], "replay": true, "evaluations": 24, "seeds": 6});
    for (goal, measure) in [
        (json!(["max", "min"]), "hypervolume"),
        (json!(["max", {"at_most": 4}]), "best gain"),
        (json!([{"at_least": 8}, {"at_most": 9}]), "results within the limits"),
        (json!([{"at_least": 5}, {"target": 2.2}]), "best distance of cost from 2.2"),
    ] {
        let replayed = report(with(spec.clone(), json!({"goal": goal})));
        assert_eq!(replayed["result"]["replay"]["measure"], measure);
        assert_eq!(replayed["claims"][0]["verdict"], "holds", "{}", replayed["claims"][0]);
    }
}

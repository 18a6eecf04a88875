//! The seven problems against the authors' rules, the transformer against GPT-2, and the lab.

use crate::assert_near;
use crate::assert_says;
use crate::indices;
use crate::items;
use crate::measured;
use crate::number;
use crate::reference;
use crate::refusal;
use crate::report;
use serde_json::{Value, json};
use talweg_core::random::Stream;
use talweg_language::foarl::method::policy::Policy;
use talweg_language::foarl::method::training::{Sampling, best_gaps};
use talweg_language::foarl::method::{Instance, Line, Problem, Solved};

const PROBLEMS: [(&str, Problem); 7] = [
    ("tsp", Problem::Tsp),
    ("op", Problem::Orienteering),
    ("cvrp", Problem::Cvrp),
    ("mis", Problem::IndependentSet),
    ("mvc", Problem::VertexCover),
    ("pfsp", Problem::FlowShop),
    ("jssp", Problem::JobShop),
];

fn instance(case: &Value) -> Instance {
    let given = &case["instance"];
    let problem = PROBLEMS.iter().find(|known| case["problem"] == known.0).expect("a problem").1;
    let or_zero = |value: &Value| value.as_f64().unwrap_or(0.0);
    let line = |i: usize| Line {
        position: [0, 1].map(|axis| or_zero(&given["coordinates"][i][axis])),
        amount: or_zero(&given["prizes"][i]) + or_zero(&given["demands"][i]),
        neighbours: 0,
        times: [0, 1, 2].map(|stage| or_zero(&given["times"][i][stage])),
        machines: [0, 1, 2].map(|stage| given["machines"][i][stage].as_u64().map_or(stage, |machine| machine as usize)),
    };
    let lines = (0..number(&given["n"]) as usize).map(line).collect();
    let mut instance = Instance { problem, lines, limit: or_zero(&given["budget"]) + or_zero(&given["capacity"]) };
    for edge in given["edges"].as_array().into_iter().flatten().map(indices) {
        instance.add_edge([edge[0], edge[1]]);
    }
    instance
}

fn generate(problem: Problem, count: usize) -> Vec<Solved> {
    (0..count).map(|index| problem.generate(&mut Stream::new(0, "test", &[index]))).collect()
}

#[test]
fn verdicts_rewards_and_optima_match_the_reference() {
    for case in items(&reference("foarl")["cases"]) {
        let Solved { instance, optimum, .. } = instance(case).solve().expect("an optimum");
        assert_near(&[optimum], &[number(&case["optimum"])], 1e-9);
        for answer in items(&case["answers"]) {
            let problem = instance.problem;
            let text = answer["text"].as_str().expect("text");
            let judgement = instance.judge(problem.read_answer(text).as_ref());
            let [r_f, r_o] = problem.default_rewards().terms(problem, &judgement, optimum);
            let expected =
                [answer["objective"].as_f64().unwrap_or(-1.0), number(&answer["R_f"]), number(&answer["R_o"])];
            let found = [judgement.objective.unwrap_or(-1.0), r_f, r_o];
            assert!(crate::support::difference(&found, &expected) < 1e-6, "{text}: {found:?}, not {expected:?}");
        }
    }
}

#[test]
fn instances_and_answers_survive_their_text_and_no_heuristic_beats_the_optimum() {
    for (_, problem) in PROBLEMS {
        for solved @ Solved { instance, best, optimum, .. } in &generate(problem, 60) {
            assert_eq!(&Instance::read(problem, &instance.write()).expect("an instance"), instance);
            assert_eq!(problem.read_answer(&problem.write_answer(best, true)).as_ref(), Some(best));
            assert_near(
                &[problem.default_rewards().reward(solved, &problem.encode(best))],
                &[1.0 + problem.default_rewards().optimality],
                1e-12,
            );
            let heuristic = instance.judge(Some(&instance.heuristic())).objective.expect("a feasible answer");
            assert!(if problem.maximizes() { heuristic <= *optimum } else { heuristic >= optimum - 1e-9 });
        }
    }
    for cover in generate(Problem::VertexCover, 30) {
        let set = Instance { problem: Problem::IndependentSet, ..cover.instance }.solve().expect("an optimum");
        assert_eq!(cover.optimum + set.optimum, 10.0);
    }
}

#[test]
fn a_load_that_just_fills_a_vehicle_fits_in_any_order() {
    let text = "capacity 0.6\n0: 0 0\n1: 50 60 demand 0.3\n2: 60 50 demand 0.2\n3: 60 60 demand 0.1";
    let solved = Instance::read(Problem::Cvrp, text).expect("an instance").solve().expect("an optimum");
    assert_eq!(solved.best, [[0, 1, 3, 2, 0]]);
}

#[test]
fn the_gradient_of_sampled_answers_matches_differences_in_every_block() {
    let instances = generate(Problem::Cvrp, 2);
    let stream = &mut Stream::new(0, "test", &[]);
    let mut policy = Policy::untrained(&instances[0], 0);
    for weight in &mut policy.weights {
        *weight += 0.1 * stream.normal() as f32;
    }
    let instances = Vec::from_iter(&instances);
    let batch = policy.sample(&instances, 3, 1.0, |instance, sample| Stream::new(0, "test", &[instance, sample]));
    let factors = stream.point(batch.answers.concat().len());
    let mut gradient = vec![0.0; policy.weights.len()];
    batch.add_gradient(&mut gradient, |_| factors.clone());
    assert_near(&policy.forward(&instances, &batch.answers).log_probabilities(), &batch.log_probabilities(), 1e-4);
    for (block, role) in policy.model.blocks.iter().filter(|(block, _)| block.rows > 0) {
        // A slope along the block's own gradient must be that gradient's length, and one along a random direction its part.
        let own: Vec<f64> = gradient[block.range()].iter().map(|&slope| f64::from(slope)).collect();
        let length = talweg_core::scalar::norm(&own);
        for direction in [own.clone(), own.iter().map(|_| stream.normal()).collect()] {
            let scale = 3e-3 / talweg_core::scalar::norm(&direction);
            let loss = |side: f64| {
                let mut moved = policy.clone();
                for (weight, entry) in moved.weights[block.range()].iter_mut().zip(&direction) {
                    *weight += (side * scale * entry) as f32;
                }
                talweg_core::scalar::dot(&moved.forward(&instances, &batch.answers).log_probabilities(), &factors)
            };
            let miss = (loss(1.0) - loss(-1.0)) / 2.0 - scale * talweg_core::scalar::dot(&own, &direction);
            assert!(miss.abs() < 0.005 * 3e-3 * length, "{role:?} at {} misses by {miss}", block.first);
        }
    }
}

#[test]
fn answers_that_begin_alike_have_the_probabilities_and_gradients_that_they_have_alone() {
    let instances = generate(Problem::Cvrp, 1);
    let policy = Policy::untrained(&instances[0], 0);
    let answers = [vec![0, 1, 2, 12], vec![0, 1, 3, 4, 12], vec![0, 1, 2, 12], vec![12]];
    let measure = |group_size: usize| {
        let mut log_probabilities = vec![];
        let mut gradient = vec![0.0; policy.weights.len()];
        for group in answers.chunks(group_size) {
            let batch = policy.forward(&[&instances[0]], group);
            log_probabilities.extend(batch.log_probabilities());
            batch.add_gradient(&mut gradient, |logp| vec![1.0; logp.len()]);
        }
        (log_probabilities, crate::language::to_f64(&gradient))
    };
    let [together, alone] = [4, 1].map(measure);
    assert_eq!(together.0, alone.0);
    assert_near(&together.1, &alone.1, 1e-4);
}

#[test]
fn nothing_is_masked_and_more_samples_never_do_worse() {
    let tours = generate(Problem::Tsp, 20);
    assert!(best_gaps(&Policy::untrained(&tours[0], 0), &tours, 0, Sampling::SINGLE, 0).iter().all(Option::is_none));
    let sets = generate(Problem::IndependentSet, 20);
    let policy = Policy::untrained(&sets[0], 0);
    let [few, many] = [4, 16].map(|samples| best_gaps(&policy, &sets, 0, Sampling { samples, temperature: 1.0 }, 0));
    assert!(few != many && few.iter().zip(&many).all(|(few, many)| many.unwrap_or(9.0) <= few.unwrap_or(9.0)));
}

#[test]
fn rewards_make_answers_feasible_and_every_problem_is_drawn() {
    let spec = json!({"lab": "foarl", "preset": "quick", "problem": "independent-set", "steps": 40, "lr": 0.003, "tests": 200});
    let result = report(spec)["result"].take();
    assert!(measured(&result, "foarl", "feasible") > measured(&result, "sft", "feasible") + 0.15, "{result}");
    for problem in ["tsp", "orienteering", "cvrp", "vertex-cover", "flow-shop", "job-shop"] {
        let report = report(
            json!({"lab": "foarl", "preset": "quick", "problem": problem, "sft_steps": 2, "steps": 1, "tests": 4}),
        );
        assert_eq!(
            (&report["result"]["answers"]["optimum"]["feasible"], &report["figures"][0]["id"]),
            (&json!(true), &json!("answer"))
        );
    }
}

#[test]
fn the_users_instance_is_moved_and_judged_or_refused_with_its_line() {
    let spec = json!({"lab": "foarl", "preset": "quick", "problem": "tsp", "sft_steps": 1, "steps": 1, "answer": "[0, 2, 1, 0]",
        "instance": "0: 0 0\r\n\r\n1: (9, 9)\r\n2: 0 4", "places": [[0, 0], [3.2, 0]]});
    let report = report(spec);
    assert_eq!(
        (&report["spec"]["instance"], &report["result"]["answers"]["own"]["objective"]),
        (&json!("0: 0 0\n1: 3 0\n2: 0 4"), &json!(12.0))
    );
    assert_says(&report["warnings"].to_string(), "only seen instances of 8 lines");
    for (problem, instance, cause) in [
        ("tsp", "0: 0 0\n1: 1 1", "3 to 10 nodes"),
        ("tsp", "0: 0 0\n2: 1 1\n1: 2 2", "Line 2 of the instance cannot be used: it should begin with “1:”"),
        ("tsp", "0: 0 0\n1: NaN 1\n2: 2 2", "“nan” is not a number"),
        ("tsp", "0: 1 1\n1: 1 1\n2: 1 1", "All nodes are in one place"),
        ("cvrp", "0: 0 0\n1: 1 1 demand 2", "expected “capacity” and a number"),
        (
            "cvrp",
            "capacity 1\n0: 0 0\n1: 1 1 demand 1\n2: 2 2 demand 2",
            "Line 4 of the instance cannot be used: its demand is above",
        ),
        ("orienteering", "budget 1\n0: 0 0\n1: 1 1 prize 1\n2: 2 2 prize 2", "No node can be reached"),
        ("vertex-cover", "0: 7\n1:\n2:", "“7” is not a vertex from 0 to 2"),
        ("flow-shop", "1: 1 1 1\n2: 1 0 1\n3: 1 1 1", "“0” is not above 0"),
        ("job-shop", "0: 1 on 0, 1 on 0, 1 on 1\n1:\n2:", "each machine once"),
    ] {
        assert_says(&refusal(json!({"lab": "foarl", "problem": problem, "instance": instance})), cause);
    }
}

#[test]
fn savings_merges_routes_at_their_ends_while_the_load_fits() {
    // The largest savings are 37.5 for 2–5, 24 for 3–4, 23.1 for 4–5, and 20 for 1–2.
    let nodes = "0: 0 0\n1: 10 0 demand 1\n2: 20 0 demand 1\n3: 0 12 demand 1\n4: 0 25 demand 1\n5: 30 10 demand 1";
    let routes = |capacity: usize| {
        Instance::read(Problem::Cvrp, &format!("capacity {capacity}\n{nodes}")).expect("an instance").heuristic()
    };
    assert_eq!(routes(2), [vec![0, 1, 0], vec![0, 2, 5, 0], vec![0, 3, 4, 0]]);
    assert_eq!(routes(3), [vec![0, 1, 2, 5, 0], vec![0, 3, 4, 0]]);
    assert_eq!(routes(5), [[0, 1, 2, 5, 4, 3, 0]]);
}

#[test]
fn the_main_claim_is_tested_on_the_best_of_eight_and_the_heuristic_on_the_same_instances() {
    let run = |best_of: usize| {
        report(json!({"lab": "foarl", "preset": "quick", "problem": "independent-set", "steps": 1, "best_of": best_of}))
    };
    let scopes = |report: &Value| Vec::from_iter(items(&report["evidence"]).iter().map(|test| test["scope"].clone()));
    let paper = run(8);
    assert_eq!(scopes(&paper), [vec!["main_claim"; 3], vec!["other_claim"; 4]].concat());
    assert_eq!(scopes(&run(2))[..3], ["scenario"; 3]);

    let [feasible, gap, heuristic] =
        ["best_feasible", "best_gap", "matched_heuristic_gap"].map(|key| measured(&paper["result"], "foarl", key));
    let effects = [0, 1, 2].map(|index| number(&paper["evidence"][index]["effect"]["estimate"]));
    assert_near(&effects, &[100.0 * feasible - 94.0, 100.0 * gap - 8.2, 100.0 * (gap - heuristic)], 1e-9);
}

use crate::assert_near;
use crate::assert_says;
use crate::cli::printed;
use crate::indices;
use crate::items;
use crate::language::{shipped, tiny};
use crate::matrix;
use crate::measured;
use crate::number;
use crate::reference;
use crate::report;
use crate::support::numbers;
use crate::transformers::{TINY, largest_difference, open, tiny_folder};
use nalgebra::DMatrix;
use serde_json::{Value, json};
use std::sync::Arc;
use talweg_core::executor::OnCpu;
use talweg_core::random::Stream;
use talweg_language::checkpoint;
use talweg_language::model::{Model, Shape, Sublayer};
use talweg_language::tyr_pruner::method as pruning;
use talweg_language::tyr_pruner::method::{
    Accumulation, Criterion, Fitness, Generation, Objective, Observer, Projection, PruningTask, SearchConfig,
    SearchOutcome, Supernet, SupernetConfig, expected_weights, offspring, pruned_model,
};

fn dense_matrix(value: &Value) -> DMatrix<f64> {
    let rows = matrix(value);
    DMatrix::from_row_slice(rows.len(), rows[0].len(), &rows.concat())
}

fn projection(case: &Value) -> Projection {
    let x = dense_matrix(&case["X"]);
    let [size, rounds] = ["rows_per_unit", "max_rounds"].map(|key| number(&case[key]) as usize);
    Projection::new((x.transpose() * x).as_slice().to_vec(), matrix(&case["W"]).concat(), size, rounds)
        .expect("a projection")
}

fn windows() -> Vec<Vec<usize>> {
    let mut stream = Stream::new(0, "test", &[]);
    (0..12).map(|_| (0..8).map(|_| stream.below(16)).collect()).collect()
}

fn supernet(model: &Model, accumulation: Accumulation) -> Supernet {
    let windows = windows();
    let centres = &pruning::uniform_allocation(model, 0.5);
    let config = SupernetConfig { centres, steps: [1, 4], criterion: Criterion::Both, accumulation };
    OnCpu::finish(Supernet::build(&OnCpu, model, &windows, &config, &|_| ())).expect("a supernet")
}

const SEARCH: SearchConfig = SearchConfig {
    criterion: Criterion::Both,
    accumulation: Accumulation::Expectation,
    objective: Objective::Divergence,
    iterations: 2,
    generations: 2,
    offspring: 8,
    tokens: [16, 32, 64],
};

/// Goes on from a `history`, and also returns the winning model.
fn search(config: SearchConfig, task: &PruningTask, history: &[Generation]) -> (SearchOutcome, Model) {
    let observer = Observer { on_progress: &|_| (), on_generation: &|_| Ok(()) };
    let (outcome, cuts) = OnCpu::finish(config.run(&OnCpu, task, 0, history.to_vec(), &observer)).expect("a search");
    (outcome, pruned_model(task.dense, &cuts))
}

#[test]
fn local_pruning_is_the_authors() {
    for case in items(&reference("tyr-pruner")["cases"]) {
        let projection = projection(case);
        let mut candidates = vec![];
        assert_near(&projection.scores(Criterion::Both), &numbers(&case["prototype_first_round_saliency"]), 1e-6);
        for level in items(&case["levels"]) {
            let prune = |criterion| projection.prune(number(&level["remove"]) as usize, criterion);
            let removed = |criterion| {
                Vec::from_iter((0..projection.units()).filter(|unit| !prune(criterion).kept.contains(unit)))
            };
            assert_eq!(removed(Criterion::Both), indices(&level["removed"]));
            assert_eq!(removed(Criterion::SecondOrder), indices(&level["prototype_second_order_only_removed"]));
            assert_near(&prune(Criterion::Both).weights, &matrix(&level["weights"]).concat(), 1e-6);
            candidates.push(prune(Criterion::Both));
        }
        assert_near(&expected_weights(&candidates), &matrix(&case["prototype_expected_weights"]).concat(), 1e-6);
    }
}

#[test]
fn the_downdates_reach_the_refit_and_the_second_order_term_is_the_error() {
    for case in items(&reference("tyr-pruner")["cases"]) {
        let projection = projection(case);
        assert_near(
            projection.eliminate(4, Criterion::Both).weights.as_slice(),
            projection.prune(4, Criterion::Both).weights.as_slice(),
            1e-9,
        );
        let error = |count, criterion| {
            let inputs = projection.h.len().isqrt();
            let of = |entries: &[f64]| DMatrix::from_row_slice(inputs, entries.len() / inputs, entries);
            let change = of(&projection.prune(count, criterion).weights) - of(&projection.dense);
            change.dot(&(of(&projection.h) * &change)) / 2.0
        };
        let least = projection.scores(Criterion::SecondOrder).into_iter().fold(f64::MAX, f64::min);
        assert_near(&[error(1, Criterion::SecondOrder), error(0, Criterion::Both)], &[least, 0.0], 1e-9);
        assert!(error(3, Criterion::Magnitude { refits: true }) < error(3, Criterion::Magnitude { refits: false }));
        assert!(projection.prune(projection.units(), Criterion::Both).weights.iter().all(|&weight| weight == 0.0));
    }
}

#[test]
fn the_blocked_factorizations_agree_with_nalgebra_on_a_wide_projection() {
    let stream = &mut Stream::new(0, "test", &[]);
    let x = DMatrix::from_fn(400, 300, |_, _| stream.normal());
    let dense = Vec::from_iter((0..300 * 37).map(|_| stream.normal()));
    let projection =
        Projection::new((x.transpose() * x).as_slice().to_vec(), dense.clone(), 1, 2).expect("a projection");
    let h = DMatrix::from_row_slice(300, 300, &projection.h);
    let w = DMatrix::from_row_slice(300, 37, &dense);
    let p = h.clone().cholesky().expect("a factor").inverse();
    let scores = Vec::from_iter((0..300).map(|row| w.row(row).norm_squared() / p[(row, row)] / 2.0));
    assert_near(&projection.scores(Criterion::SecondOrder), &scores, 1e-7);

    let pruned = projection.prune(150, Criterion::Both);
    let gradient = h * (DMatrix::from_row_slice(300, 37, &pruned.weights) - w);
    assert!(pruned.kept.iter().all(|&row| gradient.row(row).norm() < 1e-8));
    assert_near(&projection.eliminate(150, Criterion::Both).weights, &pruned.weights, 1e-9);
}

#[test]
fn deleting_units_is_the_same_as_zeroing_their_rows_in_both_saved_forms() {
    let text = &windows()[0];
    let logits = |model: &Model| model.logits(&model.forward(text));
    // Heads 0 to 2 of a Llama share their keys and values, so some of these leave a group without a head.
    let cases = [[&[1, 3][..], &[0, 7, 19], &[3], &[2]], [&[], &[], &[0, 2], &[]]];
    for (name, kept) in TINY.into_iter().flat_map(|name| cases.map(|kept| (name, kept))) {
        let dense = open(&tiny_folder(name));
        let mut zeroed = vec![];
        let mut deleted = vec![];
        for (sublayer, kept) in dense.model.sublayers.iter().zip(kept) {
            let matrix = sublayer.down.matrix();
            let units = || matrix.chunks(sublayer.units.size() * dense.model.width()).enumerate();
            let masked = units()
                .flat_map(|(unit, rows)| rows.iter().map(move |weight| weight * f32::from(kept.contains(&unit))));
            let down = sublayer.down_projection(&Vec::from_iter(masked));
            zeroed.push(Arc::new(Sublayer { down, ..Sublayer::clone(sublayer) }));
            let rows = units().filter(|(unit, _)| kept.contains(unit)).flat_map(|(_, rows)| rows.to_vec());
            deleted.push(Arc::new(sublayer.keep_units(kept, sublayer.down_projection(&Vec::from_iter(rows)))));
        }
        let expected = logits(&dense.model.with_sublayers(zeroed));
        let deleted = dense.model.with_sublayers(deleted);
        for (form, is_compact) in [(deleted.padded(), false), (deleted, true)] {
            let saved =
                OnCpu::finish(checkpoint::read(&OnCpu, &checkpoint::write(&dense, &form))).expect("a checkpoint");
            assert!(largest_difference(&logits(&saved.model), &expected) < 1e-5, "{name}");
            assert_eq!(saved.config.to_string().contains("_per_layer"), is_compact);
            let counts = Vec::from_iter(saved.model.sublayers.iter().map(|sublayer| sublayer.units.count()));
            assert_eq!(counts == kept.map(<[usize]>::len), is_compact);
        }
    }
}

#[test]
fn a_search_that_resumes_after_any_generation_ends_as_an_unbroken_one() {
    let windows = &windows();
    let task = PruningTask { dense: &open(&tiny_folder("llama")).model, sparsity: 0.5, windows, calibration: windows };
    let (whole, model) = search(SEARCH, &task, &[]);
    for length in 1..=whole.history.len() {
        let (resumed, same_model) = search(SEARCH, &task, &whole.history[..length]);
        assert_eq!(json!(resumed.history), json!(whole.history));
        assert!(same_model.sublayers == model.sublayers);
    }
}

#[test]
fn threads_change_no_bit_of_a_large_models_logits_or_of_its_pruning() {
    // The learned positions make it large, and cost nothing to run.
    let architecture = Shape::gpt2(2, 96, 4, 1000, 130_000).architecture();
    let stream = &mut Stream::new(0, "test", &[]);
    let random = Vec::from_iter((0..100_003).map(|_| 0.2 * stream.normal() as f32));
    let parameters = architecture.parameters().into_iter().enumerate().map(|(index, parameter)| {
        random.iter().cycle().skip(1000 * index).take(parameter.rows * parameter.columns).copied().collect()
    });
    let model = Model::new(&architecture, parameters.collect());
    assert!(model.is_large());
    let windows = &Vec::from_iter((0..9).map(|_| Vec::from_iter((0..40).map(|_| stream.below(1000)))));

    let [alone, shared] = [1, 3].map(|threads| {
        let dense = &model.clone().with_threads(threads);
        let task = PruningTask { dense, sparsity: 0.5, windows, calibration: windows };
        let (outcome, pruned) = search(SearchConfig { iterations: 1, generations: 1, ..SEARCH }, &task, &[]);
        (json!(outcome.history), pruned.logits(&pruned.forward(&windows[0])), pruned.sublayers)
    });
    assert!(alone == shared);
}

#[test]
fn accumulation_changes_the_later_blocks_alone() {
    let [first, second, third] =
        [Accumulation::Expectation, Accumulation::Centre, Accumulation::None].map(|mode| supernet(&tiny(), mode));
    assert_eq!(Vec::from_iter(first.levels.iter().map(Vec::len)), [3, 9, 3, 9]);
    for (one, other) in [(&first, &second), (&first, &third), (&second, &third)] {
        let are_same = |index: usize| one.levels[index][1].sublayer == other.levels[index][1].sublayer;
        assert_eq!([0, 1, 2, 3].map(are_same), [true, true, false, false]);
    }
}

#[test]
fn children_and_the_users_allocation_keep_both_totals() {
    let totals = |removed: &[usize]| [0, 1].map(|kind| removed.iter().skip(kind).step_by(2).sum::<usize>());
    let levels = [[0, 1, 2], [8, 16, 24]].repeat(3);
    let parent = [1, 16].repeat(3);
    let levels = Vec::from_iter(levels.into_iter().map(Vec::from));
    let stream = &mut Stream::new(0, "test", &[]);
    let children = offspring(&parent, &levels, 20, stream);
    assert_eq!(std::collections::HashSet::<&Vec<usize>>::from_iter(children.iter().chain([&parent])).len(), 21);
    assert!(children.iter().all(|child| totals(child) == totals(&parent)));
    assert!(offspring(&[0, 8].repeat(3), &levels, 20, stream).is_empty());
    let held = [false, true, false, false, false, false];
    assert_eq!(
        pruning::nearest_allocation(&[2, 32].repeat(3), &parent, &[1.0, 0.0, 1.0, 0.5, 1.0, 0.25], &held),
        [1, 0, 1, 28, 1, 20]
    );
}

#[test]
fn the_winner_is_never_worse_than_its_parent_and_no_sparsity_costs_nothing() {
    let dense = &tiny();
    let windows = &windows();
    let fitnesses = |sparsity| {
        let task = PruningTask { dense, sparsity, windows, calibration: windows };
        let (outcome, _) = search(SearchConfig { generations: 3, ..SEARCH }, &task, &[]);
        Vec::from_iter(outcome.history[1..].iter().map(|generation| generation.fitness))
    };
    let gains = Vec::from_iter(fitnesses(0.5).iter().map(|fitness| fitness.parent - fitness.winner));
    assert!(gains.iter().all(|&gain| gain >= 0.0) && gains.iter().any(|&gain| gain > 0.0), "{gains:?}");
    assert!(fitnesses(0.0).iter().all(|&fitness| fitness == Fitness { winner: 0.0, parent: 0.0 }));
}

#[test]
fn the_fitness_is_the_winners_kl_divergence_or_its_loss_above_the_dense_models() {
    // Its logits do not come from its token embeddings.
    let dense = &open(&tiny_folder("llama3")).model;
    let windows = &windows();
    let task = PruningTask { dense, sparsity: 0.5, windows, calibration: windows };
    // The last batch has all windows, so it meets those of the earlier ones again.
    let (outcome, pruned) = &search(SearchConfig { tokens: [16, 32, 999], ..SEARCH }, &task, &[]);

    let mut total = 0.0;
    for window in windows {
        let [targets, predictions] = [dense, pruned].map(|model| model.predictions(&model.forward(window)));
        for (p, q) in targets.iter().zip(&predictions) {
            total += (0..300).map(|id| f64::from(p.probabilities[id]) * (q.loss(id) - p.loss(id))).sum::<f64>();
        }
    }
    assert_near(&[outcome.history[4].fitness.winner], &[total / 96.0], 1e-5);

    let (outcome, pruned) =
        &search(SearchConfig { tokens: [16, 32, 999], objective: Objective::Perplexity, ..SEARCH }, &task, &[]);
    let loss = |model: &Model| OnCpu::finish(model.evaluate(&OnCpu, windows)).expect("a loss").loss;
    assert_near(&[outcome.history[4].fitness.winner], &[loss(pruned) - loss(dense)], 1e-5);
}

#[test]
fn the_exported_model_is_smaller_and_opens_with_the_same_perplexity() {
    let folder = tempfile::tempdir().expect("a folder");
    let out = folder.path().to_str().expect("a name");
    let spec = r#"{"lab": "tyr-pruner", "preset": "quick"}"#;
    let result = &printed(&["run", "-", "--out", out], spec)["result"];
    assert!(measured(result, "tyr", "perplexity") < measured(result, "magnitude", "perplexity"));
    assert!(std::fs::metadata(format!("{out}/pruned/model.safetensors")).expect("a file").len() < 580_000);
    let again = &printed(&["run", "-", "--checkpoint", &format!("{out}/pruned")], spec)["result"]["dense"];
    assert_eq!(
        ["perplexity", "weights"].map(|key| number(&again[key])),
        ["perplexity", "weights"].map(|key| measured(result, "tyr", key))
    );
}

#[test]
fn the_users_own_path_and_text_are_used() {
    let run = |more: Value| {
        let mut spec = json!({"lab": "tyr-pruner", "preset": "quick", "baselines": []});
        spec.as_object_mut().expect("a spec").extend(more.as_object().expect("keys").clone());
        spec
    };
    let first = &report(run(json!({})))["result"];
    let shares = Vec::from_iter(
        numbers(&first["removed"]).iter().zip([8.0, 256.0].repeat(4)).map(|(removed, units)| removed / units),
    );
    assert_eq!(
        number(&report(run(json!({"yours": shares})))["result"]["yours"]["perplexity"]),
        measured(first, "tyr", "perplexity")
    );
    assert_eq!(
        report(run(json!({"held": {"1": 0.125}})))["result"]["yours"]["removed"],
        json!([4, 32, 4, 160, 4, 160, 4, 160])
    );

    let unlike = report(run(json!({"data": "0 1 2 3\n".repeat(40)})));
    assert!(measured(&unlike["result"], "tyr", "perplexity") > 1.5 * measured(first, "tyr", "perplexity"));
    assert_says(&unlike["warnings"].to_string(), "will overfit");
    let short = talweg::run(&run(json!({"data": "Too short.\n"}))).expect_err("too short").to_string();
    assert_says(&short, &format!("needs at least {}", shipped().model.window()));
}

#[test]
fn accuracy_is_the_share_of_the_tokens_with_the_largest_logit() {
    let model = tiny();
    // A greedy continuation, in which only the last token is wrong.
    let mut window = vec![1];
    for _ in 0..4 {
        let logits = model.logits(&model.forward(&window));
        let last = &logits[logits.len() - model.vocabulary()..];
        window.push((0..last.len()).max_by(|&a, &b| last[a].total_cmp(&last[b])).expect("a token"));
    }
    window[4] = (window[4] + 1) % model.vocabulary();
    assert_eq!(OnCpu::finish(model.evaluate(&OnCpu, &[window])).expect("an evaluation").accuracy, 0.75);
}

#[test]
fn the_papers_share_of_the_accuracy_is_the_main_claim_at_half_sparsity_alone() {
    let run = |sparsity: f64| {
        report(json!({"lab": "tyr-pruner", "preset": "quick", "iterations": 1, "baselines": [], "sparsity": sparsity}))
    };
    let half = run(0.5);
    let kept = measured(&half["result"], "tyr", "accuracy") / number(&half["result"]["dense"]["accuracy"]);
    assert_eq!(half["evidence"][0]["scope"], "main_claim");
    assert_near(&[number(&half["evidence"][0]["effect"]["estimate"])], &[100.0 * kept - 97.0], 1e-9);

    let unpruned = run(0.0);
    assert_eq!(unpruned["evidence"][0]["scope"], "scenario");
    assert_near(&[number(&unpruned["evidence"][0]["effect"]["estimate"])], &[3.0], 1e-9);
}

//! `make test-pretrained`: the loader and the watermark on distilgpt2.

use serde_json::{Value, json};
use talweg_core::executor::OnCpu;
use talweg_core::scalar::{arg_max, ranking};
use talweg_language::model::{Checkpoint, Sequences};

fn folder() -> String {
    std::env::var("TALWEG_CACHE").expect("the cache that make test-pretrained names") + "/distilgpt2"
}

fn list<T: serde::de::DeserializeOwned>(value: &Value) -> Vec<T> {
    serde_json::from_value(value.clone()).expect("a list")
}

#[track_caller]
fn assert_near(found: impl IntoIterator<Item = f64>, expected: &Value) {
    let found = Vec::from_iter(found);
    let expected = list::<f64>(expected);
    assert!(
        found.len() == expected.len() && found.iter().zip(&expected).all(|(a, b)| (a - b).abs() <= 5e-3),
        "{found:?}, {expected:?}"
    );
}

#[test]
fn distilgpt2_gives_the_references_tokens_logits_and_perplexities() {
    let reference = &serde_json::from_str::<Value>(include_str!("../reference/language-model.json")).expect("JSON")["distilbert/distilgpt2"];
    let files = talweg_language::checkpoint::stored(&folder()).expect("a folder");
    let Checkpoint { model, tokenizer, .. } =
        OnCpu::finish(talweg_language::checkpoint::read(&OnCpu, &*files)).expect("a checkpoint");
    for case in [list::<Value>(&reference["tokenizer"]), list(&reference["prompts"])].concat() {
        assert_eq!(tokenizer.encode(case["text"].as_str().expect("text")), list::<usize>(&case["ids"]));
        assert_eq!(tokenizer.decode(&list(&case["ids"])), case["text"]);
    }
    for case in list::<Value>(&reference["prompts"]) {
        let ids = list(&case["ids"]);
        let width = model.width();
        let losses = model.losses(&ids);
        let perplexity = (losses.iter().sum::<f64>() / losses.len() as f64).exp();
        println!("{}: perplexity {perplexity:.3}, against {}", case["text"], case["perplexity"]);
        assert_near(losses, &case["nll"]);
        assert!((perplexity / case["perplexity"].as_f64().expect("a number") - 1.0).abs() < 1e-3);

        let mut x = model.embed(&ids, 0);
        let last = (ids.len() - 1) * width;
        for (block, expected) in model.sublayers.chunks(2).zip(list::<Value>(&case["last_hidden_0_3"])) {
            assert_near(x[last..][..4].iter().map(|&value| f64::from(value)), &expected);
            for sublayer in block {
                sublayer.apply(&mut x);
            }
        }
        let logits = Vec::from_iter(model.logits(&x[last..]).into_iter().map(f64::from));
        let top = Vec::from_iter(ranking(&logits).into_iter().rev().take(10));
        assert_eq!(top, list::<usize>(&case["last_top_ids"]));
        assert_near(top.iter().map(|&id| logits[id]), &case["last_top_logits"]);
        assert_near(logits[..16].to_vec(), &case["last_logits_0_15"]);

        let mut sequences = Sequences::new(&model, &[&ids]);
        for _ in 0..6 {
            let likeliest = arg_max(sequences.predictions()[0].probabilities.iter().copied().map(f64::from));
            sequences.push(&[likeliest]);
        }
        assert_eq!(sequences.tokens[0][ids.len()..], list::<usize>(&case["greedy_ids"]));
    }
}

#[test]
fn its_watermarked_paragraph_is_detected_and_pruning_it_is_refused() {
    let result =
        talweg::run(&json!({"lab": "learning-to-watermark", "checkpoint": folder()})).expect("a report").result;
    let detector = &result["detector"];
    println!("z = {} on {} selected tokens: {}", detector["z"], detector["selected"], detector["text"]);
    assert!(detector["flagged"] == true && detector["other_key_z"].as_f64().is_some_and(|z| z < 4.0));
    let refusal =
        talweg::run(&json!({"lab": "tyr-pruner", "checkpoint": folder()})).expect_err("too large").to_string();
    assert!(refusal.contains("81.9 million weights"), "{refusal}");
}

//! The watermark's detector on texts that have no mark.

use crate::language::shipped;
use crate::{assert_near, assert_says, items, number, refusal};
use serde_json::{Value, json};
use talweg::Session;
use talweg_lab::Blocking;
use talweg_lab::claims::mean;
use talweg_language::learning_to_watermark::method::{GreenLists, Tally, Z_THRESHOLD};

const LENGTHS: [usize; 3] = [1000, 5000, 20_000];

/// A novel, a table, and a text that only repeats itself, each of the greatest length.
fn unmarked_texts() -> [String; 3] {
    let checkpoint = shipped();
    let novel = checkpoint.tokenizer.decode(&checkpoint.sample.expect("a sample").validation.concat());
    let table = include_str!("../../data/adult.csv").to_string();
    let refrain = "All work and no play makes Jack a dull boy.\n".repeat(500);
    [novel, table, refrain].map(|text| text.chars().take(LENGTHS[2]).collect())
}

fn tally(lists: GreenLists, green: &[Vec<bool>], tokens: &[usize]) -> Tally {
    let mut tally = Tally::new(lists);
    for &[previous, token] in tokens.array_windows() {
        tally.add(previous, token, green[if lists.is_contextual { previous } else { 0 }][token]);
    }
    tally
}

#[test]
fn over_many_keys_z_is_standard_normal_at_every_length() {
    const KEYS: u64 = 400;
    let tokenizer = shipped().tokenizer;
    let cut = |text: &String| {
        LENGTHS.map(|length| tokenizer.encode(&String::from_iter(text.chars().take(length))).expect("tokens"))
    };
    let texts = Vec::from_iter(unmarked_texts().iter().flat_map(cut));

    for is_contextual in [true, false] {
        let mut z_scores = vec![vec![]; texts.len()];
        for key in 0..KEYS {
            let lists = GreenLists::new(key, 0.25, 512, is_contextual);
            let green = Vec::from_iter((0..if is_contextual { 512 } else { 1 }).map(|previous| lists.green(previous)));
            for (tokens, z_scores) in texts.iter().zip(&mut z_scores) {
                z_scores.push(tally(lists, &green, tokens).z());
            }
        }
        for (index, z_scores) in z_scores.iter().enumerate() {
            let centre = mean(z_scores);
            let deviation = mean(&Vec::from_iter(z_scores.iter().map(|z| (z - centre).powi(2)))).sqrt();
            // Each bound is four standard errors.
            assert!(centre.abs() < 0.2 && (deviation - 1.0).abs() < 0.14, "text {index}: {centre} ± {deviation}");
        }
        // About 0.3 false alarms are expected.
        assert!(z_scores.concat().iter().filter(|&&z| z > Z_THRESHOLD).count() <= 3);
    }
}

#[test]
fn the_stated_rates_are_the_exact_tails() {
    let tally = |gamma, is_contextual, scored: usize, green: usize| {
        let mut tally = Tally::new(GreenLists::new(0, gamma, 500, is_contextual));
        for token in 0..scored {
            tally.add(0, token, token < green);
        }
        tally
    };
    // One green token of five is flagged at γ = 0.01, which the normal tail would call a chance of 10⁻⁵.
    let rare = tally(0.01, true, 5, 1);
    assert_near(&[rare.p_value(), rare.false_alarm_rate()], &[1.0 - 0.99_f64.powi(5); 2], 1e-12);
    // scipy.stats.binom.sf(63, 200, 0.25), and hypergeom.sf(63, 500, 125, 200).
    assert_near(
        &[true, false].map(|is_contextual| tally(0.25, is_contextual, 200, 64).p_value()),
        &[0.015420671046, 0.002330616230],
        1e-9,
    );
    assert_eq!([tally(0.25, true, 0, 0).z(), tally(0.25, false, 500, 125).z()], [0.0; 2]);
}

#[test]
fn the_default_key_flags_no_unmarked_text_and_counts_each_pair_once() {
    let session = Session::default();
    let run = |text: &str, method: &str| -> Value {
        let spec =
            json!({"lab": "learning-to-watermark", "preset": "quick", "prompts": 0, "text": text, "method": method});
        pollster::block_on(session.run(&spec, &Blocking)).expect("a report").to_json()
    };
    let [novel, table, refrain] = unmarked_texts();
    for text in [&novel, &table, &refrain] {
        for method in ["ltw-1", "ltw-0", "kgw", "unigram", "sweet-3.0"] {
            let detector = &run(text, method)["result"]["detector"];
            assert_eq!(detector["flagged"], false, "{method} gives z = {}", detector["z"]);
        }
    }

    let report = run(&refrain, "kgw");
    let detector = &report["result"]["detector"];
    let figure = items(&report["figures"]).iter().find(|figure| figure["id"] == "detector").expect("a figure");
    let rows = items(&figure["body"]["table"]["rows"]);
    let count = |list: &str| rows.iter().filter(|row| row["cells"][1] == list).count() as f64;
    let [scored, green, repeated] = ["selected", "green", "repeated"].map(|key| number(&detector[key]));
    assert!(scored < 40.0 && scored + repeated == rows.len() as f64);
    assert_eq!([count("green"), count("red"), count("repeated")], [green, scored - green, repeated]);
    assert_near(&[number(&detector["z"])], &[(green - scored / 4.0) / (scored * 3.0 / 16.0).sqrt()], 1e-12);
    assert_says(&figure["caption"].to_string(), &format!("{green} of {scored} scored tokens are green"));
}

#[test]
fn a_text_may_have_twenty_thousand_characters_with_any_line_ending() {
    let spec = |text: String| json!({"lab": "learning-to-watermark", "text": text});
    assert!(talweg::labs::prepare(&spec("é😀a\r\n".repeat(5000))).is_ok());
    assert_says(&refusal(spec("a".repeat(20_001))), "may have at most 20000 characters, but has 20001");
}

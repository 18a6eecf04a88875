use crate::assert_near;
use crate::items;
use crate::language::{shipped, tiny};
use crate::matrix;
use crate::measured;
use crate::number;
use crate::reference;
use crate::report;
use crate::support::numbers;
use serde_json::{Value, json};
use talweg_core::executor::OnCpu;
use talweg_core::random::Stream;
use talweg_core::scalar::{dot, norm, plus_scaled};
use talweg_language::learning_to_watermark::method::losses::{LossWeights, StepInput, losses, mgda, soft_steps};
use talweg_language::learning_to_watermark::method::training::{TrainingConfig, TrainingTask};
use talweg_language::learning_to_watermark::method::{
    Bans, Encoder, Gate, GreenLists, MarkedText, Passage, Scheme, Selector, Step, mean_embedding, selection_threshold,
};
use talweg_language::model::sampling::{sample, truncated};
use talweg_language::model::{Prediction, Sequences};

const PROMPT: [usize; 3] = [67, 300, 261];

fn to_f32(value: &Value) -> Vec<f32> {
    numbers(value).into_iter().map(|value| value as f32).collect()
}

fn generate(scheme: &Scheme, length: usize, delta: f64) -> MarkedText {
    let streams = &mut [Stream::new(0, "test", &[])];
    OnCpu::finish(scheme.generate(&OnCpu, &[&PROMPT], streams, length, delta, &|_| ())).expect("a text").remove(0)
}

#[test]
fn the_selector_and_the_sampler_are_the_authors() {
    let reference = reference("learning-to-watermark");
    let mut selector = Selector::new(4, 6, 0);
    let layer = |layer: usize| {
        let [rows, biases] =
            ["weight", "bias"].map(|part| &reference["selector"]["weights"][format!("fc{layer}.{part}")]);
        matrix(rows).into_iter().zip(numbers(biases)).flat_map(|(row, bias)| [row, vec![bias]].concat())
    };
    selector.weights = (1..=4).flat_map(layer).collect();
    let scores = Vec::from_iter(
        matrix(&reference["selector"]["inputs"]).iter().map(|row| selector.score(&row[2..], row[0], row[1])),
    );
    assert_near(&scores, &numbers(&reference["selector"]["outputs"]), 1e-6);
    for case in items(&reference["sampling"]) {
        let (tokens, probabilities) =
            truncated(&to_f32(&case["logits"]), number(&case["top_k"]) as usize, number(&case["top_p"]));
        let mut all = [0.0; 12];
        for (token, probability) in tokens.into_iter().zip(probabilities) {
            all[token] = probability;
        }
        assert_near(&all, &numbers(&case["probs"]), 1e-6);
    }
}

#[test]
fn both_losses_their_gradients_and_their_combination_match_the_reference() {
    let reference = reference("learning-to-watermark");
    let case = &reference["losses"];
    let table = to_f32(&reference["losses"]["E"]);
    let encoder = Encoder::new(&table, &[0.0; 3]);
    let rollout = |text: usize| {
        let predictions =
            Vec::from_iter(items(&case["logits"][text]).iter().map(|logits| Prediction::of(&to_f32(logits))));
        let green = |step: usize| numbers(&case["green"][text][step]).iter().map(|&flag| flag == 1.0).collect();
        let input = |step: usize| StepInput {
            prediction: &predictions[step],
            green: green(step),
            logit: number(&case["u"][text][step]),
        };
        soft_steps(&encoder, 3.0, &Vec::from_iter((0..6).map(input)))
    };
    let [quality, detection] =
        losses(&LossWeights::PAPER, 0.25, &[rollout(0), rollout(1)], &matrix(&case["reference_embedding"]));
    let gradients = [quality.gradients.concat(), detection.gradients.concat()];
    assert_near(
        &[quality.value, detection.value, mgda(&gradients[0], &gradients[1]).0],
        &["L_Q", "L_D", "alpha"].map(|key| number(&case[key])),
        1e-6,
    );
    assert_near(&gradients.concat(), &[numbers(&case["grad_Q"]), numbers(&case["grad_D"])].concat(), 1e-6);
    let step = mgda(&gradients[0], &gradients[1]).1;
    assert_near(&gradients.map(|own| dot(&own, &step)), &[dot(&step, &step); 2], 1e-12);
    for case in items(&reference["mgda"]) {
        assert_near(&[mgda(&numbers(&case["g_Q"]), &numbers(&case["g_D"])).0], &[number(&case["alpha"])], 1e-6);
    }
}

#[test]
fn the_thresholds_and_the_z_score_match_the_reference() {
    let case = &reference("learning-to-watermark")["detection"];
    let lists = GreenLists::new(0, 0.25, 512, true);
    let mut marked = MarkedText::new(lists);
    for (token, (score, green)) in numbers(&case["scores"]).into_iter().zip(numbers(&case["green"])).enumerate() {
        let is_selected = score > selection_threshold(marked.ratio());
        marked.push(0, Step { token, is_selected, is_green: green == 1.0, ..Step::default() });
    }
    assert_eq!(Vec::from_iter(marked.steps.iter().map(|step| f64::from(step.is_selected))), numbers(&case["selected"]));
    assert_near(&[marked.z(), MarkedText::new(lists).z()], &[number(&case["z"]), 0.0], 1e-6);
}

#[test]
fn both_gradients_match_differences_through_the_ratio_and_the_window() {
    let model = tiny();
    let mean = mean_embedding(model.embeddings(), 8);
    let encoder = Encoder::new(model.embeddings(), &mean);
    let lists = GreenLists::new(5, 0.25, 16, true);
    let mut selector = Selector::new(8, 6, 1);
    let training =
        TrainingConfig { loss_weights: LossWeights::PAPER, delta: 3.0, steps: 1, batch: 2, tokens: 10, lr: 0.0 };
    let task = TrainingTask { model: &model, encoder, lists };
    let at = |selector: &Selector| {
        OnCpu::finish(training.losses_and_gradients(&OnCpu, &task, selector, &[&[3, 15], &[4, 11]])).expect("gradients")
    };
    let start = selector.weights.clone();
    let exact = at(&selector);
    for (which, (_, gradient)) in exact.iter().enumerate() {
        for layer in selector.layers {
            let mut direction = vec![0.0; start.len()];
            direction[layer.range()].copy_from_slice(&gradient[layer.range()]);
            let length = norm(&direction);
            let [ahead, behind] = [2e-4, -2e-4].map(|by| {
                selector.weights = plus_scaled(&start, by / length, &direction);
                at(&selector)[which].0
            });
            let slope = (ahead - behind) / 4e-4;
            assert!((slope / length - 1.0).abs() < 2e-3, "loss {which}, {layer:?}: {slope} against {length}");
        }
    }
}

#[test]
fn green_lists_have_their_size_and_favour_no_token() {
    let [following, single] = [true, false].map(|is_contextual| GreenLists::new(15_485_863, 0.25, 514, is_contextual));
    assert!((0..514).all(|previous| following.green(previous).into_iter().filter(|&is_green| is_green).count() == 128));
    assert!(following.green(1) != following.green(2) && single.green(1) == single.green(2));
    let often = |token: usize| (0..514).filter(|&previous| following.green(previous)[token]).count();
    assert!([0, 300, 513].into_iter().map(often).all(|count| (95..160).contains(&count)));
}

#[test]
fn the_detector_replays_the_writers_decisions_beyond_the_context() {
    let model = &shipped().model;
    let mean = mean_embedding(model.embeddings(), 64);
    let encoder = Encoder::new(model.embeddings(), &mean);
    let mut selector = Selector::new(64, 64, 0);
    let lists = GreenLists::new(1, 0.25, 512, true);
    // A bias that puts the scores around the thresholds.
    let bias = selector.weights.len() - 1;
    selector.weights[bias] -= selector.forward(&encoder.context(&PROMPT), 3.5, 0.5).logit;
    let scheme = Scheme { model, lists, gate: Gate::Learned(&selector, encoder), bans: Bans::default() };
    let written = generate(&scheme, 300, 3.0);
    let passage = OnCpu::finish(Passage::read(&OnCpu, model, &PROMPT, &written.tokens())).expect("a passage");
    let detect = |scheme: Scheme| OnCpu::finish(scheme.detect(&OnCpu, &passage)).expect("decisions");
    let decisions =
        |marked: &MarkedText| Vec::from_iter(marked.steps.iter().map(|step| (step.is_selected, step.is_green)));
    assert_eq!(decisions(&detect(scheme)), decisions(&written));
    assert!((0.1..0.9).contains(&written.ratio()) && written.z() > 6.0, "{}, {}", written.ratio(), written.z());
    let with_key = |key| detect(Scheme { lists: GreenLists { key, ..lists }, ..scheme }).z();
    assert_near(&[(2..42).map(with_key).sum::<f64>() / 40.0], &[0.0], 0.5);

    selector.weights[bias] = 1e3;
    let [always, kgw] = [Gate::Learned(&selector, encoder), Gate::All]
        .map(|gate| generate(&Scheme { model, lists, gate, bans: Bans::default() }, 40, 3.0).tokens());
    assert_eq!(always, kgw);
    let mut plain = Sequences::new(model, &[PROMPT]);
    let mut stream = Stream::new(0, "test", &[]);
    for _ in 0..40 {
        let token = sample(&plain.predictions()[0].log_probabilities, &mut stream);
        plain.push(&[token]);
    }
    let unmarked = |bans, length| generate(&Scheme { model, lists, gate: Gate::All, bans }, length, 0.0).tokens();
    let plain = &plain.tokens[0][3..];
    assert_eq!(unmarked(Bans::default(), 40), plain);
    assert!(unmarked(Bans { tokens: plain, no_repeat: 0 }, 40).iter().all(|token| !plain.contains(token)));
    let distinct_pairs = |no_repeat| {
        std::collections::HashSet::<&[usize]>::from_iter(unmarked(Bans { tokens: &[], no_repeat }, 300).windows(2))
            .len()
    };
    assert!(distinct_pairs(0) < 299 && distinct_pairs(2) == 299);
}

#[test]
fn the_lab_flags_its_own_text_and_not_real_text() {
    let marked = &report(json!({"lab": "learning-to-watermark", "preset": "quick"}))["result"];
    assert!(
        marked["paragraph"]["flagged"] == true
            && marked["detector"]["flagged"] == true
            && number(&marked["detector"]["other_key_z"]) < 4.0
    );
    assert_eq!([measured(marked, "kgw", "flagged"), measured(marked, "kgw", "false_positives")], [1.0, 0.0]);
    assert!(measured(marked, "sweet-3.5", "marked") < measured(marked, "sweet-1.2", "marked"));
    let text = "It was the best of times, it was the worst of times, it was the age of wisdom.";
    let real = &report(json!({"lab": "learning-to-watermark", "preset": "quick", "prompts": 0, "text": text}))["result"]
        ["detector"];
    assert_eq!((&real["text"], &real["flagged"]), (&json!(text), &json!(false)));
}

#[test]
fn the_first_test_reads_kgws_curve_at_ltws_z() {
    let spec =
        json!({"lab": "learning-to-watermark", "preset": "quick", "deltas": [6], "delta": 2, "baselines": ["kgw"]});
    let report = report(spec);
    let result = &report["result"];
    let z = measured(result, "ltw-1", "z");

    let point = |point: &Value| [number(&point["z"][0]), number(&point["perplexity"][0])];
    let [weak, strong] = [0, 1].map(|index| point(&result["methods"][1]["curve"][index]));
    let unmarked = [0.0, number(&result["unmarked_perplexity"][0])];
    let [[z0, p0], [z1, p1]] = if z <= weak[0] { [unmarked, weak] } else { [weak, strong] };
    let kgw = p0 + (p1 - p0) * (z - z0) / (z1 - z0);

    let first = &report["evidence"][0];
    assert_eq!([&first["label"], &first["scope"]], ["against KGW at the same z", "main_claim"]);
    assert_near(&[number(&first["effect"]["estimate"])], &[measured(result, "ltw-1", "perplexity") / kgw], 1e-9);
}

use crate::assert_near;
use crate::assert_says;
use crate::cli::{printed, talweg};
use crate::indices;
use crate::matrix;
use crate::number;
use crate::reference;
use crate::support::numbers;
use crate::transformers::{TINY, open, tiny_folder};
use talweg_core::executor::OnCpu;
use talweg_core::random::Stream;
use talweg_language::checkpoint::{self, SHIPPED};
use talweg_language::model::training::{loss_and_gradient, ngram_losses};
use talweg_language::model::{Checkpoint, Model, Sequences, Shape, Tokenizer};
use talweg_language::simd::double::{Terms, add_combinations};
use talweg_language::simd::{Gram, Linear, Matrix, add_product, gelu, log_softmax, silu};
use talweg_language::transformer::{Token, Transformer};

pub fn shipped() -> Checkpoint {
    OnCpu::finish(checkpoint::read(&OnCpu, &*checkpoint::stored(SHIPPED).expect("files"))).expect("a checkpoint")
}

pub fn tiny() -> Model {
    let tensors = &reference("language-model")["tiny_gpt2"]["tensors"];
    let sublayers = ["ln_1", "attn.c_attn", "attn.c_proj", "ln_2", "mlp.c_fc", "mlp.c_proj"];
    let modules = (0..2).flat_map(|block| sublayers.map(|module| format!("h.{block}.{module}"))).chain(["ln_f".into()]);
    let names = modules.flat_map(|module| [format!("{module}.weight"), format!("{module}.bias")]);
    let names = ["wte.weight", "wpe.weight"].map(String::from).into_iter().chain(names);
    let tensor = |name| {
        numbers(&tensors[format!("transformer.{name}")]["data"]).into_iter().map(|weight| weight as f32).collect()
    };
    Model::new(&Shape::gpt2(2, 8, 2, 16, 8).architecture(), names.map(tensor).chain([vec![]]).collect())
}

pub fn weights(model: &Model) -> Vec<f32> {
    model.parameters().flatten().collect()
}

pub fn to_f64(values: &[f32]) -> Vec<f64> {
    values.iter().copied().map(f64::from).collect()
}

fn for_training(model: &Model) -> (Transformer, Vec<f32>) {
    (Transformer::new(model.architecture(), 0), weights(model))
}

fn chain(ids: &[usize]) -> Vec<Token<'static>> {
    ids.iter().enumerate().map(|(row, &id)| Token { id, features: &[], parent: row.checked_sub(1) }).collect()
}

#[test]
fn both_passes_give_gpt2s_logits_at_once_or_token_by_token() {
    let case = &reference("language-model")["tiny_gpt2"];
    let model = tiny();
    let (transformer, weights) = for_training(&model);
    let ids = indices(&case["ids"]);
    let expected = matrix(&case["logits"]).concat();
    assert_near(&to_f64(&model.logits(&model.forward(&ids))), &expected, 1e-4);
    let tokens = chain(&ids);
    for size in [1, 3, 7] {
        let mut tape = transformer.tape(&weights, 0);
        let mut sequences = Sequences::new(&model, &[[5], [ids[0]]]);
        assert_near(
            &to_f64(&Vec::from_iter(tokens.chunks(size).flat_map(|chunk| tape.extend(chunk)))),
            &expected,
            1e-4,
        );
        let cached = ids[1..]
            .chunks(size)
            .flat_map(|chunk| model.logits(&sequences.extend(&[&vec![2; chunk.len()][..], chunk])[1]));
        assert_near(&to_f64(&Vec::from_iter(cached)), &expected[16..], 1e-4);
    }
}

#[test]
fn the_three_kinds_of_attention_agree_on_a_long_text() {
    let Checkpoint { model, sample, .. } = shipped();
    let ids = &sample.expect("a sample").validation[0][..101];
    let expected = to_f64(&model.logits(&model.forward(ids)));
    let cached = Sequences::new(&model, &[&ids[..1]]).extend(&[&ids[1..]]);
    assert_near(&to_f64(&model.logits(&cached[0])), &expected[512..], 1e-4);

    let (transformer, weights) = for_training(&model);
    let tokens = chain(ids);
    let logits = transformer.tape_after(&weights, 0, &tokens[..40]).extend(&tokens[40..]);
    assert_near(&to_f64(&logits), &expected[40 * 512..], 1e-4);
}

#[test]
fn training_and_inference_give_the_same_logits_in_every_family() {
    for name in TINY {
        let model = open(&tiny_folder(name)).model;
        let ids = Vec::from_iter((0..19).map(|place| place * 31 % 290));
        let (transformer, weights) = for_training(&model);
        let tokens = chain(&ids);
        let mut tape = transformer.tape_after(&weights, 0, &tokens[..4]);
        let logits = Vec::from_iter(tokens[4..].chunks(6).flat_map(|chunk| tape.extend(chunk)));
        assert_near(&to_f64(&logits), &to_f64(&model.logits(&model.forward(&ids))[4 * 300..]), 1e-4);
    }
}

#[test]
fn products_of_any_shape_are_right_and_no_row_depends_on_the_others() {
    let stream = &mut Stream::new(0, "test", &[]);
    let mut random = |count: usize| Vec::from_iter((0..count).map(|_| stream.normal() as f32));
    let transpose = |values: &[f32], columns: usize| {
        Vec::from_iter((0..columns).flat_map(|column| values.iter().skip(column).step_by(columns).copied()))
    };
    for [rows, depth, columns] in [[1, 1, 1], [3, 7, 37], [19, 130, 13], [37, 261, 50], [5, 0, 20], [5, 520, 530]] {
        let a = random(rows * depth);
        let b = random(depth * columns);
        let entry = |row: usize, column: usize| -> f64 {
            (0..depth).map(|k| f64::from(a[row * depth + k]) * f64::from(b[k * columns + column])).sum()
        };
        let expected = Vec::from_iter((0..rows * columns).map(|index| 1.0 + entry(index / columns, index % columns)));
        let product = |rows: usize, a, b| {
            let mut sum = vec![1.0; rows * columns];
            add_product(&mut sum, a, b);
            sum
        };
        let a_transposed = transpose(&a, depth);
        let b_transposed = transpose(&b, columns);
        let first_row = product(1, Matrix::new(&a[..depth], depth), Matrix::new(&b, columns));
        for a in [Matrix::new(&a, depth), Matrix::new(&a_transposed, rows).transposed()] {
            for b in [Matrix::new(&b, columns), Matrix::new(&b_transposed, depth).transposed()] {
                let sum = product(rows, a, b);
                assert_near(&to_f64(&sum), &expected, 1e-4);
                assert_eq!(sum[..columns], first_row);
            }
        }

        let linear = Linear::new(Matrix::new(&b, columns), vec![]);
        let mut sum = vec![1.0; rows * columns];
        linear.add_output(&a, &mut sum);
        let mut first_row = vec![1.0; columns];
        linear.add_output(&a[..depth], &mut first_row);
        assert_eq!((&sum[..columns], &linear.matrix()), (&first_row[..], &b));
        assert_near(&to_f64(&sum), &expected, 1e-4);

        let mut sum = vec![1.0; rows * columns];
        let terms = Terms { values: &to_f64(&b), stride: columns, count: depth };
        add_combinations(&mut Vec::from_iter(sum.chunks_mut(columns)), |row, k| a[row * depth + k].into(), terms);
        assert_near(&sum, &expected, 1e-12);

        let mut gram = Gram::new(columns);
        b.chunks(100 * columns).for_each(|batch| gram.add(batch));
        let b = nalgebra::DMatrix::from_row_slice(depth, columns, &to_f64(&b));
        assert_near(&gram.matrix(), (b.transpose() * b).as_slice(), 1e-4);
    }
}

#[test]
fn gelu_silu_and_softmax_are_accurate_far_from_zero_too() {
    let inputs = Vec::from_iter((-301..=301).map(|tenths| tenths as f32 / 10.0));
    let mut outputs = inputs.clone();
    gelu(&mut outputs);
    let exact = |u: f64| u / 2.0 * (1.0 + (std::f64::consts::FRAC_2_PI.sqrt() * (u + 0.044715 * u.powi(3))).tanh());
    assert_near(&to_f64(&outputs), &Vec::from_iter(to_f64(&inputs).into_iter().map(exact)), 2e-6);
    outputs.clone_from(&inputs);
    silu(&mut outputs);
    assert_near(&to_f64(&outputs), &Vec::from_iter(to_f64(&inputs).iter().map(|u| u / (1.0 + (-u).exp()))), 2e-6);
    let probabilities = log_softmax(&mut inputs.clone());
    assert_near(&to_f64(&probabilities), &talweg_core::vectors::softmax(&to_f64(&inputs)), 1e-7);
}

#[test]
fn a_text_longer_than_the_context_is_read_as_it_is_written() {
    let model = tiny();
    let text = Vec::from_iter((0..30).map(|place| place * 7 % 16));
    let mut written = Sequences::new(&model, &[&text[..1]]);
    let one_by_one = Vec::from_iter(text[1..].chunks(1).flat_map(|token| written.extend(&[token]).concat()));
    assert_near(&to_f64(&Sequences::new(&model, &[&text[..1]]).extend(&[&text[1..]])[0]), &to_f64(&one_by_one), 1e-4);
    assert_near(&to_f64(&model.forward(&text[24..])[5 * 8..]), &to_f64(&one_by_one[28 * 8..]), 1e-4);
}

#[test]
fn the_training_gradient_matches_differences_in_every_block() {
    check_gradient(&tiny());
    for name in ["llama", "llama3", "mistral"] {
        check_gradient(&open(&tiny_folder(name)).model);
    }
}

fn check_gradient(inference: &Model) {
    let (model, weights) = for_training(inference);
    let window = [3, 15, 4, 11, 8, 10, 14, 3, 4];
    let (loss, gradient) = loss_and_gradient(&model, &weights, &window);
    assert_near(&[loss], &[OnCpu::finish(inference.evaluate(&OnCpu, &[window.into()])).expect("a loss").loss], 1e-5);
    for (block, role) in model.blocks.iter().filter(|(block, _)| block.rows > 0) {
        let length = talweg_core::scalar::norm(&to_f64(&gradient[block.range()]));
        let moved = |by: f64| {
            let mut weights = weights.clone();
            for index in block.range() {
                weights[index] += (by / length) as f32 * gradient[index];
            }
            loss_and_gradient(&model, &weights, &window).0
        };
        let slope = (moved(3e-3) - moved(-3e-3)) / 6e-3;
        assert!((slope - length).abs() < 2e-4 + 0.005 * length, "{role:?}: {slope} against {length}");
    }
}

#[test]
fn a_text_is_split_as_gpt2_splits_it() {
    for expected in [
        &[" I", "'ll", " pay", " 12345", ".", "67", ",", " DON", "'", "T", " ask"][..],
        &["a", " ", " b", "\n\n", "\t", "c", "   "],
        &["naïve", " 你好", " 🙂", "½", " क", "ि", " '", "s"],
    ] {
        assert_eq!(shipped().tokenizer.pieces(&expected.concat()).expect("pieces"), expected);
    }
}

#[test]
fn the_most_frequent_pair_merges_first_and_any_text_comes_back() {
    let learnt = Tokenizer::learn("low lower lowest low slow", 259).expect("a tokenizer");
    assert_eq!(learnt.spellings(&[256, 257, 258]), ["lo", "low", " low"]);
    assert_eq!(learnt.encode("slow low").expect("tokens"), [usize::from(b's'), 257, 258]);
    let tokenizer = shipped().tokenizer;
    let text = format!("naïve 你好 🙂\r\n\0{}", "the".repeat(100_000));
    assert_eq!(tokenizer.decode(&tokenizer.encode(&text).expect("tokens")), text);
    assert_eq!(tokenizer.spellings(&tokenizer.encode("你").expect("tokens")), ["", "", "你"]);
}

#[test]
fn a_continuation_keeps_the_space_that_a_whole_text_would_lose() {
    let tokenizer = open(&tiny_folder("mistral")).tokenizer;
    let ids = tokenizer.encode("call me é").expect("tokens");
    assert_eq!(tokenizer.spellings(&ids), [" ", "c", "all", " me", " ", "", "é"]);
    assert_eq!((tokenizer.decode(&ids[3..]), tokenizer.prefix), (" me é".into(), vec![1]));
}

#[test]
fn the_shipped_model_beats_a_smoothed_bigram_on_held_out_text() {
    let Checkpoint { model, sample, .. } = shipped();
    let sample = sample.expect("a sample");
    let recorded = include_str!("../../data/moby-dick/training.json");
    let scores = &serde_json::from_str::<serde_json::Value>(recorded).expect("JSON")["scores"];
    let loss = OnCpu::finish(model.evaluate(&OnCpu, &sample.validation)).expect("a loss").loss;
    // The recorded bigram saw the whole book, and this one only the sample.
    let [unigram, bigram] = ngram_losses(&sample.training.concat(), &sample.validation.concat(), 512);
    assert!(
        loss < number(&scores["bigram_loss"]) - 0.1 && loss < bigram && bigram < unigram,
        "{loss}, {bigram}, {unigram}"
    );
    assert_near(&[loss, model.architecture().weights() as f64], &[number(&scores["loss"]), 241_024.0], 0.02);
}

#[test]
fn the_command_trains_a_model_that_the_labs_open() {
    let folder = tempfile::tempdir().expect("a folder");
    let Checkpoint { tokenizer, sample, .. } = shipped();
    let out = folder.path().to_str().expect("a name");
    let text = tokenizer.decode(&sample.expect("a sample").training.concat());
    let small = [
        "train",
        "-",
        "--out",
        out,
        "--layers",
        "1",
        "--width",
        "16",
        "--heads",
        "2",
        "--context",
        "16",
        "--vocabulary",
        "300",
    ];
    let train = |more: &[&str]| printed(&[&small, more].concat(), &text)["scores"].clone();
    assert_near(&[number(&train(&["--steps", "1", "--lr", "1e-9"])["loss"])], &[300_f64.ln()], 0.05);
    let scores = train(&["--steps", "1500", "--lr", "0.01", "--force"]);
    assert!(number(&scores["loss"]) < number(&scores["unigram_loss"]) - 0.3, "{scores}");
    let report = printed(
        &["run", "-", "--checkpoint", out],
        r#"{"lab": "tyr-pruner", "preset": "quick", "validation_windows": 320}"#,
    );
    assert_near(&[number(&report["result"]["dense"]["perplexity"]).ln()], &[number(&scores["loss"])], 0.05);

    let llama = train(&["--steps", "600", "--lr", "0.01", "--force", "--family", "llama", "--key-value-heads", "1"]);
    assert!(number(&llama["loss"]) < number(&llama["unigram_loss"]) - 0.3, "{llama}");
    let Checkpoint { model, sample, .. } = open(folder.path());
    let evaluation = OnCpu::finish(model.evaluate(&OnCpu, &sample.expect("a sample").validation)).expect("a loss");
    assert_near(&[evaluation.loss], &[number(&llama["loss"])], 1e-9);

    for (more, input, expected) in [
        (&["--key-value-heads", "1"][..], "", "Add --family llama"),
        (&[], "", "holds a checkpoint already"),
        (&["--force"], "Too short.", "The text is too short"),
        (&["--force", "--lr", "1e30", "--steps", "9"], &text, "diverged"),
    ] {
        let output = talweg(&[&small, more].concat(), input);
        assert_eq!(output.status.code(), Some(2));
        assert_says(&String::from_utf8_lossy(&output.stderr), expected);
    }
}

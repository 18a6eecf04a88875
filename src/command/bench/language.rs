//! The speed of a language model's forward passes, with their logits.

use crate::Result;
use serde::Serialize;
use std::hint::black_box;
use std::time::Instant;
use talweg_core::executor::OnCpu;
use talweg_core::files::Files;
use talweg_core::text::round_to;
use talweg_lab::claims::median;
use talweg_language::checkpoint;
use talweg_language::model::{Model, Sequences};

const ROUNDS: usize = 7;
const BATCH: usize = 8;
/// The tokens before those that are written, and the tokens that one round writes.
const PROMPT_TOKENS: usize = 32;
const NEW_TOKENS: usize = 4;

/// In tokens a second.
#[derive(Serialize)]
pub struct Speeds {
    /// One window at once.
    reading: f64,
    /// One text, token by token.
    writing: f64,
    writing_8_texts: f64,
}

/// The median over some rounds, after one that warms up.
fn tokens_per_second(tokens: usize, mut round: impl FnMut()) -> f64 {
    round();
    let seconds = (0..ROUNDS).map(|_| {
        let started = Instant::now();
        round();
        started.elapsed().as_secs_f64()
    });
    round_to(tokens as f64 / median(&Vec::from_iter(seconds)), 3)
}

fn writing_speed(model: &Model, prompt: &[usize], texts: usize) -> f64 {
    let mut sequences = Sequences::new(model, &vec![prompt; texts]);
    tokens_per_second(texts * NEW_TOKENS, || {
        for &token in prompt.iter().cycle().take(NEW_TOKENS) {
            black_box(model.logits(&sequences.extend(&vec![[token]; texts]).concat()));
        }
    })
}

impl Speeds {
    pub fn measure(files: &dyn Files, threads: usize) -> Result<Self> {
        let model = &OnCpu::finish(checkpoint::read(&OnCpu, files))?.model.with_threads(threads);
        let window = Vec::from_iter((0..model.window()).map(|position| position % model.vocabulary()));
        let prompt = &window[..PROMPT_TOKENS.min(window.len())];
        Ok(Self {
            reading: tokens_per_second(window.len(), || drop(black_box(model.logits(&model.forward(&window))))),
            writing: writing_speed(model, prompt, 1),
            writing_8_texts: writing_speed(model, prompt, BATCH),
        })
    }
}

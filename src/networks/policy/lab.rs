//! The labs that share the policy which sorts four tokens, and what they have in common.

use super::{LENGTH, Rule, TOKENS, Trained, Word, index_of, is_held_out, word};
use serde_json::{Value, json};
use std::sync::Arc;
use talweg_core::error::{Error, Result};
use talweg_core::report::Figure;
use talweg_core::scalar::ranking;
use talweg_core::spec::{Param, Prominence, Range, Reader};
use talweg_lab::charts::{row, table};
use talweg_lab::trials::Trials;

pub(crate) const RATES: Range = Range::closed(0.0, 10.0).log_slider(1e-4, 0.03);
pub(crate) const STEPS: Range = Range::whole(1, 20_000).slider(10.0, 1000.0);

pub(crate) fn spelled(word: Word) -> String {
    word.map(|token| token.to_string()).concat()
}

pub(crate) fn read_prompt(reader: &mut Reader) -> Result<Word> {
    let param = Param::new("prompt", "Prompt", "Four tokens from 0 to 7, which the trained policies answer.");
    let fit = |tokens: Vec<f64>| match tokens.len() {
        LENGTH => Ok(tokens),
        count => Err(Error::input(format!("A prompt has {LENGTH} tokens, as in 6, 1, 5, 3, but this has {count}."))),
    };
    let tokens =
        reader.numbers(param.shown(Prominence::Figure), Range::whole(0, TOKENS - 1), &[6.0, 1.0, 5.0, 3.0], &fit)?;
    Ok(std::array::from_fn(|place| tokens[place] as usize))
}

/// The frozen reference of a seed, which is the one at this `place` among the seeds.
pub(crate) async fn reference(
    trials: &Trials<'_>,
    (rule, noise): (Rule, f64),
    (place, seed): (u64, u64),
) -> Result<Arc<Trained>> {
    let name = format!("pretraining {place}");
    let key = format!("{rule:?}{noise};{seed}");
    trials.runner.stage_by_key(&name, key, Trained::reference(trials, rule, noise, seed)).await
}

/// A policy with its id, its title and its colour.
pub(crate) type Answerer<'a> = (&'a str, &'a str, usize, &'a Trained);

/// What some policies answer to the reader's prompt, as a figure and as part of a result. `remark` follows a response.
pub(crate) fn answers(
    prompt: Word,
    rule: Rule,
    policies: &[Answerer],
    remark: &dyn Fn(Word) -> &'static str,
) -> (Figure, Value) {
    let right = rule.answer(prompt);
    let mut rows = vec![];
    let mut results = vec![];
    for &(id, title, colour, trained) in policies {
        let chances = trained.policy().distribution(prompt);
        if chances[0].is_nan() {
            continue;
        }
        let order = ranking(&chances);
        let percent = |index: usize| format!("{:.1}%", 100.0 * chances[index]);
        let [first, second] = [1, 2].map(|rank| order[order.len() - rank]);
        let cell = |index: usize| format!("{}{}, {}", spelled(word(index)), remark(word(index)), percent(index));
        rows.push(row(Some(colour), vec![title.into(), cell(first), cell(second), percent(index_of(right))]));
        results.push(
            json!({"method": id, "response": word(first), "chance": chances[first], "right": chances[index_of(right)]}),
        );
    }
    let seen = if is_held_out(prompt) { "is held out" } else { "may have come up in training" };
    let caption =
        format!("Exact chances, on the first seed. The right answer is {}, and this prompt {seen}.", spelled(right));
    let figure =
        table("answers", "Ask the policies", caption, &["Policy", "Likeliest answer", "Next", "Right answer"], rows);
    (figure.with_toolbar(&["prompt"]), results.into())
}

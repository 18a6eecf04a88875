//! The transformer that writes answers, token by token. Nothing is masked, and nothing is repaired.

use super::{Answer, Judgement, MAX_LINES, Problem, Solved};
use crate::model::{Role, Shape};
use crate::transformer::{Tape, Token, Transformer};
use serde::{Deserialize, Serialize};
use talweg_core::random::Stream;
use talweg_core::vectors::{cross_entropies, softmax};

/// The tokens below these are the labels of lines.
const SEPARATOR: usize = MAX_LINES;
const START: usize = MAX_LINES + 1;
const END: usize = MAX_LINES + 2;
const VOCABULARY: usize = MAX_LINES + 3;
/// An answer is cut off here. Six routes of one customer each have as many tokens.
const MAX_TOKENS: usize = 24;
/// A tape starts with room for so many in each answer.
const USUAL_TOKENS: usize = 16;

pub type Tokens = Vec<usize>;

impl Problem {
    pub fn encode(self, answer: &Answer) -> Tokens {
        let labels = |list: &Vec<usize>| list.iter().map(|line| line + self.first_label()).collect::<Tokens>();
        let mut tokens = Vec::from_iter(answer.iter().map(labels)).join(&SEPARATOR);
        tokens.push(END);
        tokens
    }

    /// The number of tokens before the first that has no place inside an answer.
    fn prefix_length(self, tokens: &[usize]) -> usize {
        let is_inside = |token: usize| token < SEPARATOR || (token == SEPARATOR && self.is_nested());
        tokens.iter().take_while(|&&token| is_inside(token)).count()
    }

    /// As much of an answer as the `tokens` begin with.
    pub(crate) fn decode_prefix(self, tokens: &[usize]) -> Answer {
        let lines = |labels: &[usize]| labels.iter().map(|label| label.wrapping_sub(self.first_label())).collect();
        tokens[..self.prefix_length(tokens)].split(|&token| token == SEPARATOR).map(lines).collect()
    }

    /// `None` unless the `tokens` are one whole answer.
    pub(crate) fn decode(self, tokens: &[usize]) -> Option<Answer> {
        (tokens[self.prefix_length(tokens)..] == [END]).then(|| self.decode_prefix(tokens))
    }
}

impl Solved {
    pub(crate) fn judge_tokens(&self, tokens: &[usize]) -> Judgement {
        self.instance.judge(self.instance.problem.decode(tokens).as_ref())
    }

    /// The index and the gap of the best feasible answer.
    pub(crate) fn best_of(&self, answers: &[Tokens]) -> Option<(usize, f64)> {
        let gaps = answers.iter().map(|tokens| self.judge_tokens(tokens).gap(self.optimum));
        let feasible = gaps.enumerate().filter_map(|(index, gap)| Some((index, gap?)));
        feasible.min_by(|(_, a), (_, b)| a.total_cmp(b))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Policy {
    pub model: Transformer,
    pub weights: Vec<f32>,
}

/// A forward pass over some instances, with equally many answers to each. Answers that begin alike share those rows.
pub struct AnswerBatch<'a> {
    tape: Tape<'a>,
    /// The tape's rows for the instances' lines. They have no logits, and the rows below are counted after them.
    line_rows: usize,
    logits: Vec<f32>,
    /// For each row and each token, the row that continues it with that token.
    continuations: Vec<[Option<usize>; VOCABULARY]>,
    /// The last rows, which are not on the tape yet.
    pending: Vec<Token<'static>>,
    pub answers: Vec<Tokens>,
    /// For each token of each answer, the row that predicts it.
    rows: Vec<Vec<usize>>,
}

impl Policy {
    /// For instances like `example`.
    pub fn untrained(example: &Solved, seed: u64) -> Self {
        let positions = MAX_LINES + MAX_TOKENS;
        let features = example.features[0].len();
        let model = Transformer::new(Shape::gpt2(2, 48, 4, VOCABULARY, positions).architecture(), features);

        let mut weights = vec![0.0; model.size()];
        let mut stream = Stream::new(seed, "writer", &[]);
        for (block, role) in &model.blocks {
            weights[block.range()].fill_with(|| match role {
                Role::Tokens | Role::Positions | Role::Output | Role::Qkv => 0.1 * stream.normal() as f32,
                Role::MlpUp => 0.02 * stream.normal() as f32,
                Role::Down => 0.01 * stream.normal() as f32,
                Role::Gain => 1.0,
                Role::Shift | Role::UpBias | Role::DownBias => 0.0,
            });
        }
        Self { model, weights }
    }

    /// Reads each instance's lines, which all its answers share. Its start token is left pending.
    fn prefill(&self, instances: &[&Solved], answers_per_instance: usize) -> AnswerBatch<'_> {
        let mut lines = vec![];
        let mut starts = vec![];
        let mut rows = vec![];
        for Solved { instance, features, .. } in instances {
            let mut parent = None;
            for (id, features) in (instance.problem.first_label()..).zip(features) {
                lines.push(Token { id, features, parent });
                parent = Some(lines.len() - 1);
            }
            rows.extend(vec![vec![starts.len()]; answers_per_instance]);
            starts.push(Token { id: START, features: &[], parent });
        }

        AnswerBatch {
            tape: self.model.tape_after(&self.weights, lines.len() + rows.len() * USUAL_TOKENS, &lines),
            line_rows: lines.len(),
            logits: vec![],
            continuations: vec![[None; VOCABULARY]; starts.len()],
            pending: starts,
            answers: vec![vec![]; rows.len()],
            rows,
        }
    }

    /// The forward pass over given `answers`, with teacher forcing.
    pub fn forward(&self, instances: &[&Solved], answers: &[Tokens]) -> AnswerBatch<'_> {
        let mut batch = self.prefill(instances, answers.len() / instances.len());
        for (index, answer) in answers.iter().enumerate() {
            for &id in &answer[..answer.len() - 1] {
                batch.continue_answer(index, id);
            }
        }
        batch.compute_pending();
        AnswerBatch { answers: answers.to_vec(), ..batch }
    }

    /// Draws so many `samples` for each instance. Answer j to instance i draws from `streams(i, j)` alone, so more
    /// samples only add to fewer.
    pub fn sample(
        &self,
        instances: &[&Solved],
        samples: usize,
        temperature: f64,
        streams: impl Fn(usize, usize) -> Stream,
    ) -> AnswerBatch<'_> {
        let mut batch = self.prefill(instances, samples);
        let mut unfinished: Vec<usize> = (0..batch.answers.len()).collect();
        let mut streams = Vec::from_iter(unfinished.iter().map(|index| streams(index / samples, index % samples)));
        while !unfinished.is_empty() {
            batch.compute_pending();
            for index in std::mem::take(&mut unfinished) {
                let row = batch.rows[index][batch.answers[index].len()];
                let logits = Vec::from_iter(batch.logits_of(row).map(|logit| logit / temperature));
                let id = streams[index].weighted(&softmax(&logits));
                batch.answers[index].push(id);

                if id != END && batch.answers[index].len() < MAX_TOKENS {
                    batch.continue_answer(index, id);
                    unfinished.push(index);
                }
            }
        }
        batch
    }
}

impl AnswerBatch<'_> {
    /// Gives the answer at `index` a row for its next token, unless another answer has made that row already.
    fn continue_answer(&mut self, index: usize, id: usize) {
        let rows = &mut self.rows[index];
        let parent = rows[rows.len() - 1];
        let fresh = self.continuations.len();
        let row = *self.continuations[parent][id].get_or_insert(fresh);
        if row == fresh {
            self.continuations.push([None; VOCABULARY]);
            self.pending.push(Token { id, features: &[], parent: Some(self.line_rows + parent) });
        }
        rows.push(row);
    }

    fn compute_pending(&mut self) {
        self.logits.extend(self.tape.extend(&self.pending));
        self.pending.clear();
    }

    /// The tokens that the model reads: each instance's lines and start token once, and each answer but its end.
    pub(super) fn tokens_read(&self, instances: usize) -> usize {
        self.line_rows + instances + self.answers.iter().map(|answer| answer.len() - 1).sum::<usize>()
    }

    fn logits_of(&self, row: usize) -> impl Iterator<Item = f64> {
        self.logits[row * VOCABULARY..][..VOCABULARY].iter().map(|&logit| f64::from(logit))
    }

    /// Each token's cross-entropy, and its gradient in that token's logits.
    fn cross_entropies(&self) -> (Vec<f64>, Vec<Vec<f64>>) {
        let logits: Vec<f64> = self.rows.iter().flatten().flat_map(|&row| self.logits_of(row)).collect();
        cross_entropies(&logits, &self.answers.concat())
    }

    /// Token by token, one answer after another.
    pub fn log_probabilities(&self) -> Vec<f64> {
        let (losses, _) = self.cross_entropies();
        losses.iter().map(|loss| -loss).collect()
    }

    /// Adds a loss's gradient in the weights to `gradient`. `logp_gradient` maps the tokens' log-probabilities to the
    /// loss's gradient in them.
    pub fn add_gradient(&self, gradient: &mut [f32], logp_gradient: impl FnOnce(&[f64]) -> Vec<f64>) {
        let (losses, loss_gradients) = self.cross_entropies();
        let logp = Vec::from_iter(losses.iter().map(|loss| -loss));

        let mut d_logits = vec![0.0; self.logits.len()];
        for ((row, loss_gradient), d_logp) in self.rows.iter().flatten().zip(loss_gradients).zip(logp_gradient(&logp)) {
            for (d_logit, entry) in d_logits[row * VOCABULARY..].iter_mut().zip(loss_gradient) {
                *d_logit -= (d_logp * entry) as f32;
            }
        }
        self.tape.backward(&d_logits, gradient);
    }
}

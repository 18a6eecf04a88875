//! The model that writes answers, token by token. Nothing is masked, and nothing is repaired.

use super::{Answer, Judgement, MOST_LINES, Problem, Solved};
use crate::transformer::{Role, Shape, Tape, Token, Transformer};
use talweg_core::random::Stream;
use talweg_core::vectors::{cross_entropies, softmax};

/// The tokens below these are indices.
const SEPARATOR: usize = MOST_LINES;
const START: usize = MOST_LINES + 1;
const END: usize = MOST_LINES + 2;
const VOCABULARY: usize = MOST_LINES + 3;
/// An answer is cut off here. Six routes of one customer each have as many tokens.
const MOST_TOKENS: usize = 24;

pub type Tokens = Vec<usize>;

impl Problem {
    pub fn tokens(self, answer: &Answer) -> Tokens {
        let labels = |list: &Vec<usize>| list.iter().map(|line| line + self.first_label()).collect::<Tokens>();
        [answer.iter().map(labels).collect::<Vec<_>>().join(&SEPARATOR), vec![END]].concat()
    }

    /// What the first `tokens` of an answer say, up to the first one that has no place in an answer.
    pub fn so_far(self, tokens: &[usize]) -> (Answer, usize) {
        let fits = |&&token: &&usize| token < SEPARATOR || (token == SEPARATOR && self.is_nested());
        let read = tokens.iter().take_while(fits).count();
        let lines = |list: &[usize]| list.iter().map(|label| label.wrapping_sub(self.first_label())).collect();
        (tokens[..read].split(|&token| token == SEPARATOR).map(lines).collect(), read)
    }

    pub fn answer(self, tokens: &[usize]) -> Option<Answer> {
        let (answer, read) = self.so_far(tokens);
        (tokens[read..] == [END]).then_some(answer)
    }
}

impl Solved {
    pub fn judge_tokens(&self, tokens: &[usize]) -> Judgement {
        self.instance.judge(self.instance.problem.answer(tokens).as_ref())
    }

    /// The place of the best feasible one among some answers, with its gap.
    pub fn best_of(&self, answers: &[Tokens]) -> Option<(usize, f64)> {
        let gap = |(place, tokens): (usize, &Tokens)| Some((place, self.judge_tokens(tokens).gap(self.optimum)?));
        answers.iter().enumerate().filter_map(gap).min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

#[derive(Clone, Debug)]
pub struct Writer {
    pub model: Transformer,
    pub weights: Vec<f32>,
}

/// Answers on a tape, as many to each instance.
pub struct Draft<'a> {
    tape: Tape<'a>,
    /// Of all rows.
    logits: Vec<f32>,
    pub answers: Vec<Tokens>,
    /// For each token of each answer, the row that predicts it.
    rows: Vec<Vec<usize>>,
}

impl Writer {
    /// For instances like `example`.
    pub fn untrained(example: &Solved, seed: u64) -> Self {
        let positions = MOST_LINES + MOST_TOKENS;
        let fields = example.fields[0].len();
        let model =
            Transformer::new(Shape { layers: 2, width: 48, heads: 4, vocabulary: VOCABULARY, positions, fields });
        let mut weights = vec![0.0; model.size()];
        let mut stream = Stream::new(seed, "writer", &[]);
        for (block, role) in &model.blocks {
            weights[block.range()].fill_with(|| match role {
                Role::Embedding | Role::Attention => 0.1 * stream.normal() as f32,
                Role::Widening => 0.02 * stream.normal() as f32,
                Role::Projection => 0.01 * stream.normal() as f32,
                Role::Gain => 1.0,
                Role::Bias => 0.0,
            });
        }
        Self { model, weights }
    }

    /// The instances' lines and start tokens, with room for so many answers to `each`.
    fn begin(&self, instances: &[&Solved], each: usize) -> Draft<'_> {
        let mut tokens = vec![];
        let mut rows = vec![];
        for Solved { instance, fields, .. } in instances {
            let lines = (instance.problem.first_label()..).zip(fields.iter().map(Vec::as_slice));
            for (place, (id, fields)) in lines.chain([(START, &[][..])]).enumerate() {
                tokens.push(Token { id, fields, parent: (place > 0).then(|| tokens.len() - 1) });
            }
            rows.extend(vec![vec![tokens.len() - 1]; each]);
        }
        let mut tape = self.model.tape(&self.weights);
        Draft { logits: tape.extend(&tokens), tape, answers: vec![vec![]; rows.len()], rows }
    }

    /// Reads given `answers`, to learn from them or to find their chances.
    pub fn read(&self, instances: &[&Solved], answers: &[Tokens]) -> Draft<'_> {
        let mut draft = self.begin(instances, answers.len() / instances.len());
        let mut tokens = vec![];
        for (answer, rows) in answers.iter().zip(&mut draft.rows) {
            for &id in &answer[..answer.len() - 1] {
                tokens.push(Token { id, fields: &[], parent: rows.last().copied() });
                rows.push(draft.tape.rows() + tokens.len() - 1);
            }
        }
        draft.logits.extend(draft.tape.extend(&tokens));
        Draft { answers: answers.to_vec(), ..draft }
    }

    /// Samples so many answers to `each` instance. Answer j to instance i draws from `streams(i, j)` alone, so more
    /// samples only add to fewer.
    pub fn write(
        &self,
        instances: &[&Solved],
        each: usize,
        temperature: f64,
        streams: impl Fn(usize, usize) -> Stream,
    ) -> Draft<'_> {
        let mut draft = self.begin(instances, each);
        let mut open: Vec<(usize, Stream)> =
            (0..draft.rows.len()).map(|index| (index, streams(index / each, index % each))).collect();
        while !open.is_empty() {
            let mut tokens = vec![];
            open.retain_mut(|(index, stream)| {
                let row = draft.rows[*index][draft.answers[*index].len()];
                let id = stream
                    .weighted(&softmax(&draft.logits_of(row).map(|logit| logit / temperature).collect::<Vec<_>>()));
                draft.answers[*index].push(id);
                let goes_on = id != END && draft.answers[*index].len() < MOST_TOKENS;
                if goes_on {
                    draft.rows[*index].push(draft.tape.rows() + tokens.len());
                    tokens.push(Token { id, fields: &[], parent: Some(row) });
                }
                goes_on
            });
            draft.logits.extend(draft.tape.extend(&tokens));
        }
        draft
    }
}

impl Draft<'_> {
    /// The number of rows computed.
    pub fn work(&self) -> usize {
        self.tape.rows()
    }

    fn logits_of(&self, row: usize) -> impl Iterator<Item = f64> {
        self.logits[row * VOCABULARY..][..VOCABULARY].iter().map(|&logit| f64::from(logit))
    }

    fn cross_entropies(&self) -> (Vec<f64>, Vec<Vec<f64>>) {
        let logits: Vec<f64> = self.rows.iter().flatten().flat_map(|&row| self.logits_of(row)).collect();
        cross_entropies(&logits, &self.answers.concat())
    }

    /// Token by token, one answer after another.
    pub fn log_chances(&self) -> Vec<f64> {
        self.cross_entropies().0.iter().map(|loss| -loss).collect()
    }

    /// Adds to `gradient` that of a loss, whose `slopes` in the tokens' log-probabilities are a function of those.
    pub fn add_gradient(&self, gradient: &mut [f32], slopes: impl FnOnce(&[f64]) -> Vec<f64>) {
        let (losses, directions) = self.cross_entropies();
        let mut logit_slopes = vec![0.0; self.logits.len()];
        let slopes = slopes(&losses.iter().map(|loss| -loss).collect::<Vec<_>>());
        for ((row, direction), slope) in self.rows.iter().flatten().zip(directions).zip(slopes) {
            for (sum, entry) in logit_slopes[row * VOCABULARY..].iter_mut().zip(direction) {
                *sum -= (slope * entry) as f32;
            }
        }
        self.tape.backward(&logit_slopes, gradient);
    }
}

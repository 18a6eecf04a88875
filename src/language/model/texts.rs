//! Texts of one length that grow side by side, with their key/value caches.

use super::{Memory, Model, Prediction};
use talweg_core::error::Result;
use talweg_core::executor::Executor;

/// The tokens that a large model reads between two chances to stop.
pub const READ_AT_ONCE: usize = 48;

pub struct Texts {
    model: Model,
    pub tokens: Vec<Vec<usize>>,
    /// Where the context begins. Once it is full it drops its older half, so it depends on nothing but a token's place.
    first: usize,
    memories: Vec<Vec<Memory>>,
    /// The last residual stream of each text's last token.
    last: Vec<f32>,
}

impl Texts {
    /// The `prompts` are not empty, and equally long.
    pub fn new(model: &Model, prompts: &[impl AsRef<[usize]>]) -> Self {
        let memories = vec![vec![Memory::default(); prompts.len()]; model.sublayers.len()];
        let mut texts =
            Self { model: model.clone(), tokens: vec![vec![]; prompts.len()], first: 0, memories, last: vec![] };
        texts.extend(prompts);
        texts
    }

    /// The same for prompts that may be long.
    pub async fn read(executor: &dyn Executor, model: &Model, prompts: &[impl AsRef<[usize]>]) -> Result<Self> {
        let part = |index: usize| {
            Vec::from_iter(prompts.iter().filter_map(|prompt| prompt.as_ref().chunks(READ_AT_ONCE).nth(index)))
        };
        let mut texts = Self::new(model, &part(0));
        for more in (1..).map(part).take_while(|more| !more.is_empty()) {
            executor.checkpoint().await?;
            texts.extend(&more);
        }
        Ok(texts)
    }

    /// About the bytes that one text of that `length` takes. A cache's lines double as they grow.
    pub fn bytes(model: &Model, length: usize) -> usize {
        let positions = length.min(model.positions()).max(super::WINDOW).next_power_of_two();
        model
            .sublayers
            .iter()
            .step_by(2)
            .map(|attention| attention.inner().saturating_mul(8 * positions))
            .fold(1, usize::saturating_add)
    }

    fn feed(&mut self, from: usize, to: usize) -> Vec<f32> {
        let embed = |tokens: &Vec<usize>| self.model.embed(&tokens[from..to], from - self.first);
        let mut x = self.tokens.iter().map(embed).collect::<Vec<_>>().concat();
        self.model.advance(&mut x, &mut self.memories);
        x
    }

    /// Adds as many tokens to each text, and returns each text's last residual stream at those.
    pub fn extend(&mut self, more: &[impl AsRef<[usize]>]) -> Vec<Vec<f32>> {
        let mut done = self.tokens[0].len();
        let positions = self.model.positions();
        let width = self.model.width();
        self.tokens.iter_mut().zip(more).for_each(|(tokens, more)| tokens.extend(more.as_ref()));
        let mut streams = vec![vec![]; more.len()];
        while done < self.tokens[0].len() {
            if done - self.first == positions {
                self.first += positions / 2;
                self.memories.iter_mut().flatten().for_each(|memory| *memory = Memory::default());
                self.feed(self.first, done);
            }
            let end = self.tokens[0].len().min(self.first + positions);
            let x = self.feed(done, end);
            streams.iter_mut().zip(x.chunks((end - done) * width)).for_each(|(stream, rows)| stream.extend(rows));
            done = end;
        }
        self.last = streams.iter().flat_map(|stream: &Vec<f32>| &stream[stream.len() - width..]).copied().collect();
        streams
    }

    /// Adds one token to each text.
    pub fn push(&mut self, tokens: &[usize]) {
        self.extend(&Vec::from_iter(tokens.chunks(1)));
    }

    /// Of each text's next token.
    pub fn predictions(&self) -> Vec<Prediction> {
        self.model.predictions(&self.last)
    }
}

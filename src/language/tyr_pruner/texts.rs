//! The texts on which a model is calibrated and measured.

use super::WindowCounts;
use crate::loading::{LoadedModel, draw_windows};
use crate::model::evenly_spaced;
use serde::Serialize;
use talweg_core::error::{Error, Result};
use talweg_core::random::Stream;
use talweg_lab::claims::figure;
use talweg_lab::{Runner, Stage, Staged};

/// With fewer calibration tokens than this for each input of a projection, the refit overfits.
pub const TOKENS_PER_INPUT: usize = 10;

/// The user's texts, each in place of the model's sample.
#[derive(Serialize)]
pub(super) struct TextConfig {
    pub calibration: Option<String>,
    /// The share at the end of that text which is held out.
    pub held_out: f64,
    pub validation: Option<String>,
}

pub(super) struct Texts {
    /// The user's, without the part that is held out. It fills at least one window.
    calibration: Option<Vec<usize>>,
    /// Windows of that part. It may be empty.
    pub held_out: Vec<Vec<usize>>,
    /// Never empty.
    pub validation: Vec<Vec<usize>>,
}

#[derive(Serialize)]
pub(super) struct Tokenize<'a> {
    pub loaded: &'a Staged<LoadedModel>,
    pub config: &'a TextConfig,
}

impl Tokenize<'_> {
    /// Refuses a text of fewer than so many `windows`.
    fn tokens(&self, text: &str, windows: usize, purpose: &str) -> Result<Vec<usize>> {
        let tokens = self.loaded.tokenizer().encode(text)?;
        let needed = windows * self.loaded.checkpoint.window_text_length();
        if tokens.len() < needed {
            let length = tokens.len();
            return Err(Error::input(format!("The text has {length} tokens, but {purpose} needs at least {needed}.")));
        }
        Ok(tokens)
    }
}

impl Stage for Tokenize<'_> {
    type Output = Texts;

    async fn compute(&self, _: &Runner<'_>) -> Result<Texts> {
        let checkpoint = &self.loaded.checkpoint;
        let validation = match &self.config.validation {
            Some(text) => {
                checkpoint.windows(&self.tokens(text, 1, "validation").map_err(|error| error.at("validation"))?)
            }
            None => self.loaded.sample.validation.clone(),
        };
        let Some(text) = &self.config.calibration else {
            return Ok(Texts { calibration: None, held_out: vec![], validation });
        };

        let least_held_out = usize::from(self.config.held_out > 0.0);
        let mut tokens = self.tokens(text, 1 + least_held_out, "calibration").map_err(|error| error.at("data"))?;
        let length = checkpoint.window_text_length();
        let windows = ((self.config.held_out * (tokens.len() / length) as f64) as usize).max(least_held_out);
        let held_out = checkpoint.windows(&tokens.split_off(tokens.len() - windows * length));
        Ok(Texts { calibration: Some(tokens), held_out, validation })
    }
}

impl Texts {
    /// The user's text is cut at random places, so a short one gives windows that overlap.
    pub fn search_windows(&self, loaded: &LoadedModel, count: usize, seed: u64) -> Vec<Vec<usize>> {
        const PURPOSE: &str = "search windows";
        let Some(tokens) = &self.calibration else {
            return draw_windows(&loaded.sample.training, count, PURPOSE, seed);
        };
        let length = loaded.checkpoint.window_text_length();
        let mut stream = Stream::new(seed, PURPOSE, &[]);
        let cut_window = |_| {
            let start = stream.below(tokens.len() - length + 1);
            loaded.tokenizer().with_prefix(&tokens[start..start + length])
        };
        (0..count).map(cut_window).collect()
    }

    /// At most `count` windows of the validation text, and as many of the held-out one.
    pub fn measured_windows(&self, count: usize) -> [Vec<Vec<usize>>; 2] {
        [&self.validation, &self.held_out].map(|windows| evenly_spaced(windows, count))
    }

    /// Says if the calibration is too small for the model, and what would mend that.
    pub fn warning(&self, loaded: &LoadedModel, windows: WindowCounts) -> Option<String> {
        let window = loaded.model().window();
        let available = self.calibration.as_ref().map_or(loaded.sample.training.len() * window, Vec::len);
        let tokens = available.min(windows.search.min(windows.calibration) * window);
        let inputs = loaded.model().architecture().max_inner_width();
        let needed = TOKENS_PER_INPUT * inputs;
        let [count, inputs, enough] = [tokens, inputs, needed].map(|count| figure(count as f64));
        let advice = if available < needed {
            format!("Give a text of at least {enough} tokens")
        } else {
            format!("Calibrate on at least {enough} tokens, which are {} windows", needed.div_ceil(window))
        };
        (tokens < needed).then(|| {
            format!(
                "Calibration has only {count} tokens for projections of {inputs} inputs, so the refit will overfit. \
                 {advice}."
            )
        })
    }
}

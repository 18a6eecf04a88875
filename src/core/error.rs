//! The error type.

use serde::Serialize;
use std::fmt;
use std::ops::Range;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{0}")]
    Input(Box<InputError>),
    /// The spec insists on the GPU, which is missing or failed.
    #[error("{0}")]
    Gpu(String),
    #[error("The run was cancelled.")]
    Cancelled,
    /// The spec is valid, but needs code that this wasm module leaves out. The page then loads the full module.
    #[doc(hidden)]
    #[error("This needs Talweg's full module.")]
    Unavailable,
    /// A mistake in Talweg itself, never in the input.
    #[error("{0} This is a bug in Talweg.")]
    Internal(String),
}

/// Input that cannot be used.
#[derive(Clone, Debug, Default, Serialize)]
pub struct InputError {
    pub message: String,
    /// The key at fault, such as `runs.0.lr`; empty if there is none.
    pub path: String,
    /// The text at fault, if the input was a formula or a rule.
    pub text: String,
    /// The characters (not bytes) of `text` at fault.
    pub span: Option<Range<usize>>,
}

impl Error {
    pub fn input(message: impl Into<String>) -> Self {
        Self::Input(Box::new(InputError { message: message.into(), ..InputError::default() }))
    }

    pub fn spanning(span: Range<usize>, message: impl Into<String>) -> Self {
        Self::input(message).with(|error| error.span = Some(span))
    }

    /// Names the key at fault, unless one is named already.
    pub fn at(self, path: &str) -> Self {
        self.with(|error| {
            if error.path.is_empty() {
                error.path = path.into();
            }
        })
    }

    pub fn in_text(self, text: &str) -> Self {
        self.with(|error| error.text = text.into())
    }

    fn with(mut self, change: impl FnOnce(&mut InputError)) -> Self {
        if let Self::Input(error) = &mut self {
            change(error);
        }
        self
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const CONTEXT: usize = 40;
        if !self.path.is_empty() {
            write!(out, "{}: ", self.path)?;
        }
        out.write_str(&self.message)?;
        let Some(span) = &self.span else { return Ok(()) };
        let first = span.start.saturating_sub(CONTEXT);
        let excerpt = self.text.chars().skip(first).take(2 * CONTEXT);
        let excerpt: String = excerpt.map(|c| if c.is_control() { ' ' } else { c }).collect();
        let indent = " ".repeat(span.start - first);
        let carets = "^".repeat(span.len().clamp(1, CONTEXT));
        write!(out, " (character {})\n    {excerpt}\n    {indent}{carets}", span.start + 1)
    }
}

/// The candidate that `typed` most resembles.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed: String = typed.to_ascii_lowercase().chars().take(64).collect();
    let initials: String = typed.split(['_', '-', ' ']).filter_map(|word| word.chars().next()).collect();
    let similarity = |candidate: &str| {
        // Initials catch `learning_rate` for `lr`.
        if initials.len() > 1 && candidate == initials {
            1.0
        } else {
            strsim::jaro_winkler(&typed, &candidate.to_ascii_lowercase())
        }
    };
    candidates.into_iter().reduce(|best, next| if similarity(next) > similarity(best) { next } else { best })
}

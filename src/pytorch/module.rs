//! Puts a Python file together: generated classes, and the definitions of `library/` that they use.

use crate::{Code, names};
use std::collections::BTreeSet;
use talweg_core::error::{Error, Result};

/// In the order in which their definitions must stand.
const LIBRARY: [&str; 5] = [
    include_str!("library/functions.py"),
    include_str!("library/bases.py"),
    include_str!("library/matrices.py"),
    include_str!("library/schedules.py"),
    include_str!("library/runs.py"),
];

/// In sections, each name with the statement that imports it.
const IMPORTS: [&[(&str, &str)]; 2] = [
    &[
        ("json", "import json"),
        ("math", "import math"),
        ("Callable", "from collections.abc import Callable"),
        ("Iterable", "from collections.abc import Iterable"),
        ("Iterator", "from collections.abc import Iterator"),
        ("count", "from itertools import count"),
        ("pairwise", "from itertools import pairwise"),
        ("Any", "from typing import Any"),
        ("NamedTuple", "from typing import NamedTuple"),
    ],
    &[
        ("torch", "import torch"),
        ("Tensor", "from torch import Tensor"),
        ("optim", "from torch import optim"),
        ("sched", "from torch.optim import lr_scheduler as sched"),
        ("LRScheduler", "from torch.optim.lr_scheduler import LRScheduler"),
    ],
];

const BETWEEN_DEFINITIONS: &str = "\n\n\n";

/// Each function and class of the library, with its name.
fn library() -> impl DoubleEndedIterator<Item = (&'static str, &'static str)> {
    let blocks = Vec::from_iter(LIBRARY.iter().flat_map(|file| file.trim_end().split(BETWEEN_DEFINITIONS)));
    blocks.into_iter().filter_map(|block| {
        let head = block.strip_prefix("def ").or(block.strip_prefix("class "))?;
        Some((head.split_once('(')?.0, block))
    })
}

pub fn library_names() -> impl Iterator<Item = &'static str> {
    library().map(|(name, _)| name)
}

/// The words of `code` outside its strings and comments, without the attributes that follow a dot.
fn identifiers(code: &str) -> impl Iterator<Item = &str> {
    let outside_docstrings = code.split("\"\"\"").step_by(2).flat_map(str::lines);
    let outside_strings = outside_docstrings
        .filter(|line| !line.trim_start().starts_with('#'))
        .flat_map(|line| line.split('"').step_by(2));
    let dotted = outside_strings
        .flat_map(|part| part.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_.".contains(letter)));
    dotted.filter_map(|word| word.split('.').next())
}

/// A Python string literal in which no quotation mark stands for itself.
pub fn quoted(text: &str) -> String {
    let escaped = |letter: char| match letter {
        '"' | '\\' | '\0'..' ' => format!("\\x{:02x}", u32::from(letter)),
        _ => letter.into(),
    };
    format!("\"{}\"", String::from_iter(text.chars().map(escaped)))
}

/// A call that still lacks its first argument.
pub struct Call {
    pub function: String,
    pub arguments: Vec<String>,
}

impl Call {
    pub fn new(function: &str, arguments: impl IntoIterator<Item = String>) -> Self {
        Self { function: function.into(), arguments: arguments.into_iter().collect() }
    }

    pub fn with(&self, first: &str) -> String {
        format!("{}({})", self.function, [&[first.into()], &self.arguments[..]].concat().join(", "))
    }

    /// As a function of that argument.
    pub fn lambda(&self, first: &str) -> String {
        format!("lambda {first}: {}", self.with(first))
    }
}

struct Class {
    name: String,
    /// All that follows the name.
    rest: String,
}

#[derive(Default)]
pub struct Module {
    classes: Vec<Class>,
    omissions: Vec<String>,
    has_runs: bool,
}

impl Module {
    /// Adds a class that is named after `title`, unless it has the same one already. Returns its name.
    pub fn define(&mut self, title: &str, rest: String) -> String {
        if let Some(same) = self.classes.iter().find(|class| class.rest == rest) {
            return same.name.clone();
        }
        let stem = names::class(title);
        let numbered = (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}_{number}") });
        let name = numbered
            .into_iter()
            .find(|name| self.classes.iter().all(|class| class.name != *name))
            .unwrap_or(stem.clone());
        self.classes.push(Class { name: name.clone(), rest });
        name
    }

    pub fn count_run(&mut self) {
        self.has_runs = true;
    }

    /// The sentence is one line, because it also becomes a comment. A run's name may hold a piece of its typed rule.
    pub fn leave_out(&mut self, name: &str, reason: &str) {
        self.omissions.push(format!("“{}” is left out: {reason}.", name.replace(char::is_control, " ")));
    }

    /// The file, which ends in `body`. The `docstring` has no text of a user's.
    pub fn finish(self, docstring: &str, body: &str) -> Result<Code> {
        if !self.has_runs {
            let cause =
                if self.omissions.is_empty() { "The spec has no runs.".into() } else { self.omissions.join(" ") };
            return Err(Error::input(format!("There is nothing to write in Python. {cause}")));
        }
        let classes = Vec::from_iter(self.classes.iter().map(|Class { name, rest }| format!("class {name}{rest}")));
        // The docstring's example may be the only use of a class.
        let own = classes
            .iter()
            .map(String::as_str)
            .chain([body])
            .chain(docstring.lines().filter(|line| line.starts_with(' ')));
        let mut used: BTreeSet<&str> = own.flat_map(identifiers).collect();
        let mut definitions = Vec::new();
        for (name, definition) in library().rev() {
            if used.contains(name) {
                used.extend(identifiers(definition));
                definitions.insert(0, definition);
            }
        }

        let section = |imports: &[(&str, &'static str)]| {
            Vec::from_iter(imports.iter().filter(|(name, _)| used.contains(name)).map(|(_, line)| *line)).join("\n")
        };
        let comments = Vec::from_iter(self.omissions.iter().map(|sentence| format!("# {sentence}"))).join("\n");
        let [standard, pytorch] = IMPORTS.map(section);
        let mut head = vec![format!("\"\"\"{docstring}\"\"\""), comments, standard, pytorch];
        head.retain(|part| !part.is_empty());

        let head = head.join("\n\n");
        let parts =
            [head.as_str()].into_iter().chain(definitions).chain(classes.iter().map(String::as_str)).chain([body]);
        let text = Vec::from_iter(parts).join(BETWEEN_DEFINITIONS).trim_end().to_string() + "\n";
        Ok(Code { text, omissions: self.omissions })
    }
}

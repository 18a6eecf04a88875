//! Declarations of parameters, and the controls that a page builds from them.

use serde::Serialize;
use serde_json::Value;

/// A parameter's key, label and help.
#[derive(Clone, Copy)]
pub struct Param<'a> {
    pub name: &'a str,
    pub label: &'a str,
    pub help: &'a str,
    pub prominence: Prominence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Prominence {
    Main,
    /// Behind "More".
    More,
    /// In a toolbar above the figure that it changes.
    Figure,
    /// Set by gestures, buttons or programs only.
    Hidden,
}

impl<'a> Param<'a> {
    pub const fn new(name: &'a str, label: &'a str, help: &'a str) -> Self {
        Self { name, label, help, prominence: Prominence::More }
    }

    pub const fn with_prominence(self, prominence: Prominence) -> Self {
        Self { prominence, ..self }
    }

    pub const fn main(self) -> Self {
        self.with_prominence(Prominence::Main)
    }

    pub const fn hidden(self) -> Self {
        self.with_prominence(Prominence::Hidden)
    }

    pub const fn number(self, default: f64, range: Range) -> Number<'a> {
        Number { param: self, default, range }
    }
}

#[derive(Clone, Copy)]
pub struct Number<'a> {
    pub param: Param<'a>,
    pub default: f64,
    pub range: Range,
}

impl Number<'_> {
    pub const fn with_default(self, default: f64) -> Self {
        Self { default, ..self }
    }
}

/// The values that a number may take, and the part of them that its slider covers.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Range {
    pub min: f64,
    pub max: f64,
    pub excludes_min: bool,
    pub excludes_max: bool,
    pub whole: bool,
    pub slider: [f64; 2],
    pub log: bool,
}

impl Range {
    pub const FRACTION: Self = Self::closed(0.0, 1.0);
    /// The decay of a running average.
    pub const DECAY: Self = Self { excludes_max: true, ..Self::FRACTION.slider(0.0, 0.999) };
    /// The whole numbers that JavaScript holds exactly.
    pub const SEED: Self = Self { whole: true, ..Self::closed(0.0, 9_007_199_254_740_991.0) };
    pub const ANY: Self = Self::closed(f64::NEG_INFINITY, f64::INFINITY);
    pub const NOT_NEGATIVE: Self = Self::closed(0.0, f64::INFINITY);
    pub const POSITIVE: Self = Self { excludes_min: true, ..Self::NOT_NEGATIVE };

    pub const fn closed(min: f64, max: f64) -> Self {
        Self { min, max, excludes_min: false, excludes_max: false, whole: false, slider: [min, max], log: false }
    }

    pub const fn whole(min: usize, max: usize) -> Self {
        Self { whole: true, ..Self::closed(min as f64, max as f64) }
    }

    pub const fn slider(self, low: f64, high: f64) -> Self {
        Self { slider: [low, high], ..self }
    }

    pub const fn log_slider(self, low: f64, high: f64) -> Self {
        Self { log: true, ..self.slider(low, high) }
    }

    pub fn contains(&self, value: f64) -> bool {
        let on_excluded_end = (self.excludes_min && value == self.min) || (self.excludes_max && value == self.max);
        (self.min..=self.max).contains(&value) && !on_excluded_end && (!self.whole || value.fract() == 0.0)
    }

    /// Completes "expected …".
    pub fn describe(&self) -> String {
        let noun = if self.whole { "a whole number" } else { "a number" };
        let lower = format!("{} {}", if self.excludes_min { "above" } else { "of at least" }, self.min);
        let upper = format!("{} {}", if self.excludes_max { "below" } else { "at most" }, self.max);
        match (self.min.is_finite(), self.max.is_finite()) {
            (true, true) => format!("{noun} {lower} and {upper}"),
            (true, false) => format!("{noun} {lower}"),
            _ => noun.into(),
        }
    }
}

/// A declared parameter together with its value in one spec.
#[derive(Clone, Debug, Serialize)]
pub struct Control {
    pub name: String,
    /// The keys from the top of the spec, joined by dots.
    pub path: String,
    pub label: String,
    pub help: String,
    pub prominence: Prominence,
    pub default: Value,
    pub value: Value,
    #[serde(flatten)]
    pub kind: Kind,
    /// Paths that go back to their defaults when this one is patched.
    #[serde(skip)]
    pub resets: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Kind {
    Number(Range),
    /// A number that the page can randomize.
    Seed,
    Flag,
    /// A flag that a button sets for one run.
    Action,
    Choice {
        options: Vec<Choice>,
    },
    Choices {
        options: Vec<Choice>,
    },
    Text,
    /// Running text, which takes effect as it is typed.
    Prose,
    /// One of some language models, or else the name of the user's own files.
    Checkpoint {
        options: Vec<Choice>,
    },
    /// Text with a typeset reading, in lines of MathML terms.
    Math {
        multiline: bool,
        reading: Vec<Vec<String>>,
    },
    Numbers(Range),
    Bounds,
    /// A structure that gestures and programs write.
    Json,
    /// A file's text, or one of some `options`. `chosen` is empty for the user's own.
    File {
        options: Vec<Choice>,
        chosen: String,
        /// The file names to offer, and what such a file is called.
        accept: &'static str,
        noun: &'static str,
        sheet: Option<Sheet>,
    },
    /// Widgets that set several other keys. It has no key of its own.
    Panel {
        rows: Vec<PanelRow>,
    },
    Group {
        controls: Vec<Control>,
        swatch: Option<Swatch>,
        shortcuts: Vec<Shortcut>,
    },
    /// `new_item` is what "add" appends.
    List {
        controls: Vec<Control>,
        new_item: Value,
        most: usize,
    },
}

#[derive(Clone, Debug, Serialize)]
pub struct Choice {
    pub value: String,
    pub label: String,
    /// The heading that a menu lists it under.
    pub section: String,
}

impl Choice {
    pub fn new(value: &str, label: &str) -> Self {
        Self { value: value.into(), label: label.into(), section: String::new() }
    }

    pub fn list(pairs: &[(&str, &str)]) -> Vec<Self> {
        pairs.iter().map(|(value, label)| Self::new(value, label)).collect()
    }
}

/// A table to edit. A patch hands all of its rows back.
#[derive(Clone, Debug, Serialize)]
pub struct Sheet {
    /// The header comes first.
    pub rows: Vec<Vec<String>>,
    /// The number by which messages refer to each row below the header.
    pub numbers: Vec<usize>,
    /// The row and column of each cell that cannot be used, and of each that waits for a result.
    pub faulty: Vec<[usize; 2]>,
    pub awaited: Vec<[usize; 2]>,
    /// The columns that tell one experiment from another.
    pub inputs: Vec<usize>,
    /// The rows that stand out, and the word for them.
    pub starred: Vec<usize>,
    pub star: &'static str,
}

#[derive(Clone, Debug, Serialize)]
pub struct PanelRow {
    pub label: String,
    pub widgets: Vec<Widget>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Widget {
    Menu {
        options: Vec<Shortcut>,
        chosen: usize,
    },
    Toggle {
        flip: Shortcut,
        on: bool,
    },
    /// The low and high numbers at `path`.
    Interval {
        path: String,
        value: [f64; 2],
    },
    /// Sends `patch`, with what is typed at the place that the keys in `at` lead to.
    Entry {
        label: &'static str,
        text: String,
        holds: EntryKind,
        patch: Value,
        at: Vec<String>,
    },
}

/// What is typed into an entry. A number may be left out, and is then `null`.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    Number,
    Numbers,
    Names,
}

/// The colour and dash pattern of a group's line in the figures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, serde::Deserialize)]
pub struct Swatch {
    pub colour: usize,
    pub dash: usize,
}

/// A ready-made patch, offered as a button.
#[derive(Clone, Debug, Serialize)]
pub struct Shortcut {
    pub label: String,
    pub patch: Value,
}

impl Shortcut {
    pub fn new(label: impl Into<String>, patch: Value) -> Self {
        Self { label: label.into(), patch }
    }
}

impl Control {
    pub fn children(&self) -> &[Self] {
        match &self.kind {
            Kind::Group { controls, .. } | Kind::List { controls, .. } => controls,
            _ => &[],
        }
    }

    /// These controls and all those inside them.
    pub fn flatten(controls: &[Self]) -> Vec<&Self> {
        let mut all = Vec::new();
        for control in controls {
            all.push(control);
            all.extend(Self::flatten(control.children()));
        }
        all
    }
}

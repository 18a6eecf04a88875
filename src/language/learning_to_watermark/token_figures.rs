//! The paragraph and the detector: coloured tokens, and the decision at each. The timeline counts tokens.

use super::experiment::Results;
use super::method::{MarkedText, Step, Z_THRESHOLD, selection_threshold};
use super::stages::Detection;
use super::{Selection, Watermark};
use crate::loading::LoadedModel;
use crate::model::Tokenizer;
use serde_json::json;
use talweg_core::report::{Arrays, Axis, Body, Figure, Form, Layer, Numbers, Paint, Point, Row, Tint};
use talweg_core::spec::{Shortcut, Swatch};
use talweg_core::text::{format_significant, round_to};
use talweg_lab::charts::{axis_around, counted, curve, plot, row, steps_axis, swatch, table, timed};
use talweg_lab::claims::figure;
use talweg_lab::comparison_charts::bars;

const GREEN: usize = 2;
/// A flagged text below this z-score gets a caution.
const CLOSE_Z: f64 = 5.0;
const COLUMNS: [&str; 5] = ["Token", "List", "Entropy", "Score", "z so far"];

#[derive(Clone, Copy, PartialEq)]
enum TokenClass {
    Green,
    Red,
    Repeated,
    Skipped,
}

impl TokenClass {
    fn of(step: &Step) -> Self {
        if !step.is_selected {
            Self::Skipped
        } else if step.is_repeat {
            Self::Repeated
        } else if step.is_green {
            Self::Green
        } else {
            Self::Red
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Green => "green",
            Self::Red => "red",
            Self::Repeated => "repeated",
            Self::Skipped => "skipped",
        }
    }

    fn paint(self) -> Paint {
        match self {
            Self::Green => Paint::Hue(GREEN),
            Self::Red => Paint::Failed,
            Self::Repeated | Self::Skipped => Paint::Neutral,
        }
    }

    fn tint(self) -> Tint {
        match self {
            Self::Green => Tint::Colour(GREEN),
            Self::Red => Tint::Alarm,
            Self::Repeated | Self::Skipped => Tint::Ink,
        }
    }
}

fn verdict(text: &MarkedText) -> String {
    if text.tally.scored() == 0 {
        return "no evidence".into();
    }
    let z = format!("{:.1}", text.z()).replace('-', "−");
    let conclusion = if text.is_flagged() { "marked" } else { "no mark found" };
    format!("z = {z}, {conclusion}")
}

/// What the detector counted, and how often it would be wrong.
fn detector_caption(Detection { with_key, with_other_key }: &Detection) -> String {
    let tally = &with_key.tally;
    let mut caption = format!(
        "{} of {} scored tokens are green, where chance gives {:.0}%: p = {}.",
        tally.green,
        tally.scored(),
        100.0 * tally.gamma(),
        format_significant(tally.p_value(), 2)
    );
    if with_key.repeats() > 0 {
        caption += &format!(" The score leaves out {}.", counted(with_key.repeats(), "repeat"));
    }
    caption += &format!(
        " With another key: {}. The text is read as if it followed the prompt, and flagged above z = {Z_THRESHOLD}.",
        verdict(with_other_key)
    );
    if with_key.is_flagged() && with_key.z() < CLOSE_Z {
        caption += " This is close: a key can favour the phrases of one kind of text by chance.";
    }
    let rate = tally.false_alarm_rate();
    if rate > 0.0 {
        let keys = figure(round_to(1.0 / rate, 2));
        caption + &format!(" Without a mark, about one key in {keys} would flag it.")
    } else {
        caption + " So few scored tokens cannot reach that."
    }
}

/// A row for each token. Those of the `prompt` have no colour.
fn token_rows(tokenizer: &Tokenizer, prompt: &[usize], steps: &[Step]) -> Vec<Row> {
    let tokens: Vec<usize> = prompt.iter().copied().chain(steps.iter().map(|step| step.token)).collect();
    let mut spellings = tokenizer.spellings(&tokens).into_iter();
    let mut rows = vec![];
    for spelling in spellings.by_ref().take(prompt.len()) {
        rows.push(row(None, vec![spelling, "prompt".into(), String::new(), String::new(), String::new()]));
    }
    for (spelling, step) in spellings.zip(steps) {
        let class = TokenClass::of(step);
        let mut cells = vec![spelling, class.name().into()];
        cells.extend([step.entropy, step.score, step.z].map(|value| format_significant(value, 3)));
        rows.push(Row { paint: Some(class.paint()), ..row(None, cells) });
    }
    rows
}

/// A value for each step of the timeline, whose step 0 comes before the first token.
fn per_token(text: &MarkedText, at_start: f64, measure: impl Fn(&Step) -> f64) -> Vec<f64> {
    std::iter::once(at_start).chain(text.steps.iter().map(measure)).collect()
}

impl Watermark {
    pub(super) fn paragraph_figure(&self, results: Results) -> Figure {
        let is_trained = self.saved.is_some() || results.trained.history.len() == self.training.steps;
        let title = match results.paragraph {
            Some(text) if is_trained => format!("Text watermarked by {}: {}", self.shown.title, verdict(text)),
            _ => "Watermarked text, while the selector trains".into(),
        };
        let caption = "Of the tokens selected for the mark, those on the green list are underlined and the others (red) are \
                       dotted. Grey ones were skipped, or are repeats. Press play to watch the text being written.";
        let steps = results.paragraph.map_or(&[][..], |text| &text.steps);
        let rows = token_rows(results.models.loaded.tokenizer(), results.prompt, steps);
        let figure = table("paragraph", &title, caption, &COLUMNS, rows).with_toolbar(&["method"]);
        Figure { tokens: Some(results.prompt.len()), ..figure }
    }

    pub(super) fn detector_figure(
        &self,
        loaded: &LoadedModel,
        paragraph: &MarkedText,
        detection: &Detection,
    ) -> Figure {
        let tokenizer = loaded.tokenizer();
        let tested = &detection.with_key;
        let title = format!("The detector: {}", verdict(tested));
        let caption = detector_caption(detection);

        let windows = &loaded.sample.validation;
        let real_window = &windows[(self.seeds[0] % windows.len() as u64) as usize];
        let shortcuts = vec![
            Shortcut::new("Edit the paragraph", json!({"text": tokenizer.decode(&paragraph.tokens())})),
            Shortcut::new("Try human text", json!({"text": tokenizer.decode(real_window)})),
        ];

        let rows = token_rows(tokenizer, &[], &tested.steps);
        let figure = table("detector", &title, caption, &COLUMNS, rows).with_toolbar(&["text"]);
        Figure { tokens: Some(tested.steps.len()), shortcuts, ..figure }
    }

    pub(super) fn entropy_figure(&self, arrays: &mut Arrays, text: &MarkedText) -> Figure {
        let mut layers: Vec<Layer> = vec![];
        let opacities = [
            (TokenClass::Green, 0.8),
            (TokenClass::Red, 0.8),
            (TokenClass::Repeated, 0.5),
            (TokenClass::Skipped, 0.22),
        ];
        for (class, opacity) in opacities {
            let height = |step: &Step| if TokenClass::of(step) == class { step.entropy } else { f64::NAN };
            let outlines = bars(&per_token(text, f64::NAN, height), 0.0, [-0.4, 0.4]);
            layers.push(arrays.pieces(&outlines, Form::Region, class.tint()).faint(opacity).named(class.name()).into());
        }
        if let Selection::Entropy(threshold) = self.shown.method.selection {
            layers.push(curve(arrays, "threshold", None, &[[0.0, threshold], [self.tokens as f64 + 1.0, threshold]]));
        }

        let mut numbers = Numbers::new(&["list", "token", "entropy, nats"]);
        for (position, step) in (1..).zip(&text.steps) {
            numbers.push(&[TokenClass::of(step).name()], &[f64::from(position), step.entropy]);
        }
        layers.push(numbers.layer(arrays));

        let top = text.steps.iter().map(|step| 1.05 * step.entropy).fold(1.0, f64::max);
        let axes = [steps_axis("token", self.tokens + 1), Axis::new("nats", [0.0, top], false)];
        let caption = "How unsure the unmarked model was at each token.";
        Figure::new("entropy", "Entropy at each token", caption, Body::Plot(plot(axes, 6.0, layers)))
    }

    pub(super) fn decisions_figure(&self, arrays: &mut Arrays, text: &MarkedText) -> Figure {
        let scores = per_token(text, f64::NAN, |step| step.score);
        let thresholds = per_token(text, f64::NAN, |step| selection_threshold(step.ratio));
        let layers = vec![
            timed(arrays, "score m", swatch(self.shown.colour), scores),
            timed(arrays, "threshold", Some(Swatch { colour: 9, dash: 1 }), thresholds),
        ];
        let axes = [steps_axis("token", self.tokens + 1), Axis::new("score", [0.0, 1.05], false)];
        let caption = "A token is marked if the selector's score is above the threshold. That is higher while over 60% of the \
                       tokens are marked, and lower while under 25% are.";
        Figure::new("decisions", "The selector's decisions", caption, Body::Plot(plot(axes, 5.0, layers)))
    }

    pub(super) fn evidence_figure(
        &self,
        arrays: &mut Arrays,
        paragraph: &MarkedText,
        detection: Option<&Detection>,
    ) -> Figure {
        let z_scores = |text: &MarkedText| per_token(text, 0.0, |step| step.z);
        let mut tested = vec![];
        if let Some(detection) = detection {
            tested.push(("another key", None, &detection.with_other_key));
            if !self.text.is_empty() {
                tested.push(("your text", Some(Swatch { colour: 9, dash: 0 }), &detection.with_key));
            }
        }
        let texts = || tested.iter().map(|&(_, _, text)| text);
        let length = texts().map(|text| text.steps.len()).fold(self.tokens, usize::max);
        let y_axis = axis_around("z", texts().chain([paragraph]).flat_map(z_scores).chain([Z_THRESHOLD]), 0.06);

        let threshold = [[0.0, Z_THRESHOLD], [length as f64, Z_THRESHOLD]];
        let mut layers = vec![
            arrays.shapes(&threshold, Form::Dashes(1.0), Tint::Ink).faint(0.6).into(),
            timed(arrays, "the paragraph", swatch(self.shown.colour), z_scores(paragraph)),
        ];
        for (label, swatch, text) in tested {
            let points: Vec<Point> = z_scores(text).into_iter().enumerate().map(|(t, z)| [t as f64, z]).collect();
            layers.push(curve(arrays, label, swatch, &points));
        }

        let picture = plot([steps_axis("token", length), y_axis], 1.9, layers);
        let caption = "Above the dashed line, a text is flagged as marked. With another key, z does not grow.";
        Figure::new("evidence", "The z-score, token by token", caption, Body::Plot(picture)).aside()
    }
}

//! The paragraph and the detector: coloured tokens, and what was decided at each. The timeline counts tokens.

use super::method::{FLAG, Marked, Step, threshold};
use super::runs::{Detection, Setting};
use super::{Selection, Watermark};
use serde_json::json;
use talweg_core::report::{Arrays, Axis, Body, Figure, Form, Layer, Paint, Point, Row, Tint};
use talweg_core::spec::{Shortcut, Swatch};
use talweg_core::text::format_significant;
use talweg_lab::charts::{axis_around, curve, plot, row, steps_axis, swatch, table, timed};
use talweg_lab::comparison_charts::bars;

const GREEN: usize = 2;
const COLUMNS: [&str; 5] = ["Token", "List", "Entropy", "Score", "z so far"];
const COLOURS: &str = "Green tokens are underlined, red ones have dots, and grey ones were skipped.";

/// The name of a token's colour, and how a text and a chart show it.
fn colour(step: &Step) -> (&'static str, Paint, Tint) {
    match (step.is_selected, step.is_green) {
        (true, true) => ("green", Paint::Hue(GREEN), Tint::Colour(GREEN)),
        (true, false) => ("red", Paint::Failed, Tint::Alarm),
        (false, _) => ("skipped", Paint::Neutral, Tint::Ink),
    }
}

/// The chance of so high a z in unmarked text.
pub(super) fn p_value(z: f64) -> f64 {
    talweg_core::normal::cdf(-z)
}

fn verdict(marked: &Marked) -> String {
    match marked.z() {
        _ if marked.selected == 0 => "no evidence".into(),
        z => format!(
            "z = {}, {}",
            format!("{z:.1}").replace('-', "−"),
            if z > FLAG { "marked" } else { "no mark found" }
        ),
    }
}

/// The tokens of the `prompt` have no colour.
fn token_rows(setting: &Setting, prompt: &[usize], marked: &Marked) -> Vec<Row> {
    let mut spellings = setting.loaded.checkpoint.tokenizer.spellings(&[prompt, &marked.tokens()].concat());
    let coloured = |(spelling, step): (String, &Step)| {
        let (name, paint, _) = colour(step);
        let numbers = [step.entropy, step.score, step.z].map(|value| format_significant(value, 3));
        Row { paint: Some(paint), ..row(None, [spelling, name.into()].into_iter().chain(numbers).collect()) }
    };
    let own = spellings.split_off(prompt.len()).into_iter().zip(&marked.steps).map(coloured);
    let given = |spelling| row(None, vec![spelling, "prompt".into(), String::new(), String::new(), String::new()]);
    spellings.into_iter().map(given).chain(own).collect()
}

impl Watermark {
    pub(super) fn paragraph(&self, setting: &Setting, written: &Marked, is_training: bool) -> Figure {
        let title = match is_training {
            true => "While the selector trains".into(),
            false => format!("Written with {}: {}", self.shown.title, verdict(written)),
        };
        let caption = format!("{COLOURS} Press play to watch it being written.");
        let rows = token_rows(setting, &setting.prompt, written);
        Figure { tokens: Some(setting.prompt.len()), ..table("paragraph", &title, caption, &COLUMNS, rows) }
            .with_toolbar(&["method"])
    }

    pub(super) fn detector(
        &self,
        setting: &Setting,
        written: &Marked,
        Detection { own, other_key }: &Detection,
    ) -> Figure {
        let tokenizer = &setting.loaded.checkpoint.tokenizer;
        let rows = token_rows(setting, &[], own);
        let caption = format!(
            "{} of {} selected tokens are green, where chance gives {:.0}%: p = {}. With another key: {}. \
             The text is read as if it followed the prompt, and flagged above z = {FLAG}.",
            own.green,
            own.selected,
            100.0 * self.gamma,
            format_significant(p_value(own.z()), 2),
            verdict(other_key)
        );
        let passages = &setting.loaded.sample.validation;
        let real = tokenizer.decode(&passages[(self.seeds[0] % passages.len() as u64) as usize]);
        let shortcuts = vec![
            Shortcut::new("Edit the paragraph", json!({"text": tokenizer.decode(&written.tokens())})),
            Shortcut::new("Try real text", json!({"text": real})),
        ];
        let tokens = Some(rows.len());
        Figure {
            tokens,
            shortcuts,
            ..table("detector", &format!("The detector: {}", verdict(own)), caption, &COLUMNS, rows)
        }
        .with_toolbar(&["text"])
    }

    pub(super) fn entropies(&self, arrays: &mut Arrays, Marked { steps, .. }: &Marked) -> Figure {
        let mut layers: Vec<Layer> = vec![];
        for (is_selected, is_green) in [(true, true), (true, false), (false, false)] {
            let (name, _, tint) = colour(&Step { is_selected, is_green, ..Step::default() });
            let own = |step: &Step| if colour(step).0 == name { step.entropy } else { f64::NAN };
            let heights = Vec::from_iter([f64::NAN].into_iter().chain(steps.iter().map(own)));
            let opacity = if is_selected { 0.8 } else { 0.22 };
            layers.push(
                arrays.pieces(&bars(&heights, 0.0, [-0.4, 0.4]), Form::Region, tint).faint(opacity).named(name).into(),
            );
        }
        if let Selection::Entropy(least) = self.shown.method.selection {
            layers.push(curve(arrays, "threshold", None, &[[0.0, least], [self.tokens as f64 + 1.0, least]]));
        }
        let top = steps.iter().map(|step| 1.05 * step.entropy).fold(1.0, f64::max);
        let axes = [steps_axis("token", self.tokens + 1), Axis::new("nats", [0.0, top], false)];
        Figure::new(
            "entropy",
            "Entropy",
            "How unsure the unmarked model was at each token.",
            Body::Plot(plot(axes, 6.0, layers)),
        )
    }

    pub(super) fn decisions(&self, arrays: &mut Arrays, Marked { steps, .. }: &Marked) -> Figure {
        let along = |measure: fn(&Step) -> f64| Vec::from_iter([f64::NAN].into_iter().chain(steps.iter().map(measure)));
        let layers = vec![
            timed(arrays, "score m", swatch(self.shown.colour), along(|step| step.score)),
            timed(arrays, "threshold", Some(Swatch { colour: 9, dash: 1 }), along(|step| threshold(step.ratio))),
        ];
        let axes = [steps_axis("token", self.tokens + 1), Axis::new("score", [0.0, 1.05], false)];
        let caption = "A token is marked if its score is above the threshold, which rises once over 60% are, and falls below 25%.";
        Figure::new("decisions", "The selector's decisions", caption, Body::Plot(plot(axes, 5.0, layers)))
    }

    pub(super) fn evidence(&self, arrays: &mut Arrays, written: &Marked, detection: Option<&Detection>) -> Figure {
        let scores = |marked: &Marked| Vec::from_iter([0.0].into_iter().chain(marked.steps.iter().map(|step| step.z)));
        let mut lines = vec![];
        if let Some(Detection { own, other_key }) = detection {
            lines.push(("another key", None, scores(other_key)));
            lines.extend(
                (!self.text.is_empty()).then(|| ("your text", Some(Swatch { colour: 9, dash: 0 }), scores(own))),
            );
        }
        let last = lines.iter().map(|line| line.2.len() - 1).fold(self.tokens, usize::max);
        let up =
            axis_around("z", lines.iter().flat_map(|line| line.2.clone()).chain(scores(written)).chain([FLAG]), 0.06);
        let flag = arrays.shapes(&[[0.0, FLAG], [last as f64, FLAG]], Form::Dashes(1.0), Tint::Ink).faint(0.6);
        let mut layers = vec![flag.into(), timed(arrays, "the paragraph", swatch(self.shown.colour), scores(written))];
        for (label, swatch, scores) in lines {
            let points: Vec<Point> = scores.into_iter().enumerate().map(|(place, z)| [place as f64, z]).collect();
            layers.push(curve(arrays, label, swatch, &points));
        }
        let picture = Body::Plot(plot([steps_axis("token", last), up], 1.9, layers));
        Figure::new("evidence", "Evidence grows along a text", "Above the dashed line, a text is flagged.", picture)
            .aside()
    }
}

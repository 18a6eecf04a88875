//! Recognizes a preset by its function, and the defaults that a previous formula has left in a spec.

use super::declarations::is_outdated;
use super::presets::{PLAIN, Preset};
use super::{LandscapeOptions, default_bounds, default_coordinate};
use serde_json::{Value, json};
use talweg_core::formula::{Declared, Formula};
use talweg_core::optim::{Method, Optimizer};
use talweg_core::random::{Distribution, draw};
use talweg_core::spec::{Reader, numbers_of};

/// Two functions are taken to be the same if they agree at this many points of the preset's view.
const SAMPLES: u64 = 32;
const TOLERANCE: f64 = 1e-10;

/// Whether `text` is the preset's formula but for spaces and signs of multiplication.
pub(super) fn has_same_text(text: &str, preset: &Preset) -> bool {
    let bare = |text: &str| text.replace("**", "^").replace([' ', '*'], "");
    bare(text) == bare(preset.formula)
}

/// Whether `formula`, with these values of its constants, is the preset's function.
pub(super) fn has_same_values(formula: &Formula, constants: &[f64], preset: &Preset) -> bool {
    if formula.dimension() != preset.bounds.len() {
        return false;
    }
    let Ok(known) = Declared::default().parse(preset.formula) else { return false };
    let known_constants: Vec<f64> = preset.constants.iter().map(|(_, value)| *value).collect();
    (0..SAMPLES).all(|sample| {
        let mut x = Vec::new();
        for (index, [low, high]) in (0..).zip(preset.bounds) {
            x.push(low + (high - low) * draw(Distribution::Uniform, 0, sample, index));
        }
        let (value, undefined) = formula.value(&x, constants);
        let (expected, _) = known.value(&x, &known_constants);
        undefined == 0.0 && (value - expected).abs() <= TOLERANCE * expected.abs().max(1.0)
    })
}

/// The start and the view that a spec has.
struct Placement {
    start: Vec<f64>,
    bounds: Vec<Vec<f64>>,
}

impl Placement {
    fn of(reader: &Reader) -> Self {
        let intervals = reader.peek("bounds").and_then(Value::as_array).into_iter().flatten();
        Self {
            start: reader.peek("start").and_then(numbers_of).unwrap_or_default(),
            bounds: intervals.filter_map(numbers_of).collect(),
        }
    }

    // A formula with more variables than the preset has added coordinates, which have the plain defaults.
    fn has_default_start(&self, preset: &Preset) -> bool {
        let defaults = |index: usize| [preset, &PLAIN].map(|preset| default_coordinate(preset, index));
        (0..self.start.len()).all(|index| defaults(index).contains(&self.start[index]))
    }

    fn has_default_view(&self, preset: &Preset) -> bool {
        let first_start: Vec<f64> = (0..self.start.len()).map(|index| default_coordinate(preset, index)).collect();
        let around_start = default_bounds(&self.start, &PLAIN);
        let around_first_start = default_bounds(&first_start, &PLAIN);
        let views = [preset.bounds, &around_start, &around_first_start];
        (0..self.bounds.len()).all(|index| {
            views.iter().any(|view| view.get(index).is_some_and(|interval| self.bounds[index] == interval))
        })
    }

    /// The preset that a custom formula was typed over, as far as the start or the view is still that preset's.
    fn origin(&self, options: &LandscapeOptions) -> &'static Preset {
        let score =
            |preset: &Preset| usize::from(self.has_default_start(preset)) + usize::from(self.has_default_view(preset));
        options.presets().fold(&PLAIN, |best, preset| if score(preset) > score(best) { preset } else { best })
    }
}

/// The preset whose defaults a spec has, if a patch is replacing its formula.
pub(super) fn previous_preset(reader: &Reader, options: &LandscapeOptions) -> Option<&'static Preset> {
    let id = reader.peek(options.key).filter(|_| is_outdated(reader, options.key, "formula"))?;
    let named = options.presets().find(|preset| id == preset.id);
    Some(named.unwrap_or_else(|| Placement::of(reader).origin(options)))
}

/// The defaults of the formula that a known function replaces. A leftover that equals its default was not chosen by
/// the user, and gives way to the function's own.
pub struct ReplacedDefaults {
    pub preset: &'static Preset,
    /// Empty if the user chose the view.
    view: Vec<Vec<f64>>,
}

impl ReplacedDefaults {
    /// Forgets the start and the view, if they are those of `preset`.
    pub(super) fn forget_placement(reader: &mut Reader, preset: &'static Preset) -> Self {
        let placement = Placement::of(reader);
        if placement.has_default_start(preset) {
            reader.forget_leftovers(&["start"]);
        }
        if !placement.has_default_view(preset) {
            return Self { preset, view: vec![] };
        }
        reader.forget_leftovers(&["bounds"]);
        Self { preset, view: placement.bounds }
    }

    /// Forgets the `range` of a sweep's axis, if it is a side of the view.
    pub fn forget_range(&self, axis: &mut Reader) {
        let is_start = axis.peek("param").and_then(Value::as_str).is_some_and(|name| name.starts_with("start."));
        if is_start && axis.peek("range").and_then(numbers_of).is_some_and(|range| self.view.contains(&range)) {
            axis.forget_leftovers(&["range"]);
        }
    }

    /// Forgets the `lr` of a run of one of `methods`, if it is that method's default.
    pub fn forget_rate(&self, run: &mut Reader, methods: &[&'static Method]) {
        let plain_run = json!({"optimizer": run.peek("optimizer")});
        let default = Optimizer::read_among(&mut Reader::new(&plain_run, None), 1, self.preset.rates, methods);
        if let Some(lr) = default.ok().and_then(|optimizer| optimizer.lr()) {
            forget_default(run, "lr", lr);
        }
    }
}

/// Forgets the leftover at `key` if it is `default`.
pub fn forget_default(reader: &mut Reader, key: &'static str, default: f64) {
    if reader.peek(key).and_then(Value::as_f64) == Some(default) {
        reader.forget_leftovers(&[key]);
    }
}

//! The numbers that a map of training can vary.

use serde_json::{Value, json};
use talweg_core::error::Result;
use talweg_core::optim::Optimizer;
use talweg_core::spec::{Control, Param, Range, Reader, Shortcut, numbers_of};
use talweg_core::text::round_to;
use talweg_lab::axes::{MAX_CELLS_ACROSS, Offer, Sweepable, SweptAxis, add_numbers_of_run};
use talweg_perceptron::Architecture;
use talweg_perceptron::setup::{BATCH, INITIAL_SCALE, LAYER_RATE, Setup, WIDTH};

const HELP: &str = "Any number of the run or its schedule, initial_scale, batch, seed, width, or one layer's number: \
                    layer_rates.0, layer_scales.0 or hidden.0.";
/// At this spacing of neighbouring pixels, relative to their values, the two precisions disagree on about one in
/// twenty-five near a chaotic boundary.
const FINEST_SINGLE_SPACING: f64 = 2e-5;

/// What an axis sets.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Setting {
    /// A number of the optimizer or its schedule.
    Run,
    LayerRate(usize),
    LayerScale(usize),
    InitialScale,
    Batch,
    /// Of every hidden layer.
    Width,
    LayerWidth(usize),
    Seed,
}

impl Setting {
    pub fn of(path: &str) -> Self {
        let (key, layer) = path.split_once('.').map_or((path, None), |(key, rest)| (key, rest.parse().ok()));
        match (key, layer) {
            ("layer_rates", Some(layer)) => Self::LayerRate(layer),
            ("layer_scales", Some(layer)) => Self::LayerScale(layer),
            ("hidden", Some(layer)) => Self::LayerWidth(layer),
            ("initial_scale", _) => Self::InitialScale,
            ("batch", _) => Self::Batch,
            ("width", _) => Self::Width,
            ("seed", _) => Self::Seed,
            _ => Self::Run,
        }
    }

    pub fn apply_to_network(self, value: f64, architecture: &mut Architecture) {
        match self {
            Self::LayerRate(layer) => architecture.layer_rates[layer] = value,
            Self::LayerScale(layer) => architecture.layer_scales[layer] = value,
            Self::InitialScale => architecture.initial_scale = value,
            Self::Width => architecture.hidden.fill(value as usize),
            Self::LayerWidth(layer) => architecture.hidden[layer] = value as usize,
            Self::Run | Self::Batch | Self::Seed => {}
        }
    }

    pub fn is_width(self) -> bool {
        matches!(self, Self::Width | Self::LayerWidth(_))
    }
}

/// The paths in a spec of `training` that an axis sets, with spaces between them.
pub(super) fn training_paths(axis: &SweptAxis, hidden_layers: usize) -> String {
    match Setting::of(&axis.number.path) {
        Setting::Width => Vec::from_iter((0..hidden_layers).map(|layer| format!("hidden.{layer}"))).join(" "),
        _ => axis.number.path.replacen("run.", "runs.0.", 1),
    }
}

pub(super) fn is_too_fine(axis: &SweptAxis) -> bool {
    let is_close = |pair: &[f64]| (pair[1] - pair[0]).abs() < FINEST_SINGLE_SPACING * pair[1].abs();
    !axis.number.range.whole && axis.values.windows(2).any(is_close)
}

/// The rates that are worth a map, around the optimizer's own.
fn rates_around(lr: f64) -> [f64; 2] {
    let lr = if (1e-30..1e30).contains(&lr) { lr } else { 0.01 };
    [round_to(lr / 100.0, 2), round_to(lr * 100.0, 2)]
}

/// The run's numbers, and then the network's.
fn sweepable(controls: &[Control], hidden_layers: usize) -> Vec<Sweepable> {
    let controls = Control::flatten(controls);
    let mut all = Vec::new();
    add_numbers_of_run(&mut all, &controls);
    let lr = controls.iter().find(|control| control.path == "run.lr").and_then(|control| control.value.as_f64());
    for (number, lr) in all.iter_mut().filter(|number| number.path == "run.lr").zip(lr) {
        number.range.slider = rates_around(lr);
    }

    let mut add = |path: String, label: String, section, range| {
        // A typed rule may have a number of this name. That one is then known by its path.
        for earlier in &mut all {
            earlier.names.retain(|name| *name != path);
        }
        all.push(Sweepable { names: vec![path.clone()], label, section, path, range, coordinate: None });
    };
    add("initial_scale".into(), "Scale of the first weights".into(), "Training", INITIAL_SCALE);
    add("batch".into(), "Batch".into(), "Training", BATCH.log_slider(1.0, 256.0));
    add("seed".into(), "Seed".into(), "Training", Range::SEED.slider(0.0, 31.0));
    let widths = WIDTH.log_slider(2.0, 128.0);
    if hidden_layers > 0 {
        add("width".into(), "Width".into(), "Training", widths);
    }
    for layer in 0..=hidden_layers {
        let name = if layer == hidden_layers { "Output layer".into() } else { format!("Hidden layer {}", layer + 1) };
        add(format!("layer_rates.{layer}"), format!("{name}: rate factor"), "Layers", LAYER_RATE);
        add(format!("layer_scales.{layer}"), format!("{name}: scale of the first weights"), "Layers", INITIAL_SCALE);
        if layer < hidden_layers {
            add(format!("hidden.{layer}"), format!("{name}: width"), "Layers", widths);
        }
    }
    all
}

/// Gives the number of a preset's axis that range as its own, to which a reset of the view returns. Returns its index.
fn adopt(numbers: &mut [Sweepable], preset: &Value) -> Option<usize> {
    let index = numbers.iter().position(|number| number.is_named(&preset["param"]))?;
    if let Some(&[low, high]) = numbers_of(&preset["range"]).as_deref() {
        numbers[index].range.slider = [low, high];
    }
    Some(index)
}

/// The architecture at the far end of the axes that set a width.
pub(super) fn widest(axes: &[SweptAxis; 2], architecture: &Architecture) -> Architecture {
    let mut widest = architecture.clone();
    for axis in axes {
        Setting::of(&axis.number.path).apply_to_network(axis.axis.range[1].round(), &mut widest);
    }
    widest
}

/// Refuses axes that set one number, or whose widest network is too large.
fn check(reader: &Reader, axes: &[SweptAxis; 2], setup: &Setup) -> Result<()> {
    let [x, y] = axes.each_ref().map(|axis| Setting::of(&axis.number.path));
    let overlap = x.is_width() && y.is_width() && [x, y].contains(&Setting::Width);
    if axes[0].number.path == axes[1].number.path || overlap {
        return Err(reader.error("y.param", "Both axes vary the same number. Choose another for one of them."));
    }

    let Some(axis) = axes.iter().rfind(|axis| Setting::of(&axis.number.path).is_width()) else { return Ok(()) };
    setup.check_size(&widest(axes, &setup.architecture)).map_err(|message| reader.error(&axis.range_path(), message))
}

pub(super) fn read(reader: &mut Reader, setup: &Setup) -> Result<[SweptAxis; 2]> {
    let mut numbers = sweepable(reader.controls(), setup.architecture.hidden.len());
    let preferred = ["x", "y"].map(|key| adopt(&mut numbers, &reader.preset[key]));
    let offer = Offer { numbers: &numbers, help: HELP };

    let param =
        Param::new("resolution", "Resolution", "The cells along each axis, unless the axis says otherwise.").main();
    let resolution = reader.count(param.number(48.0, Range::whole(1, MAX_CELLS_ACROSS).log_slider(8.0, 1024.0)))?;

    let read_axis = |reader: &mut Reader, key, label, default: &Sweepable| {
        let param = reader.peek(key).and_then(|axis| axis.get("param"));
        let own_size = reader.preset[key]["n"].as_u64().filter(|_| param.is_none_or(|param| default.is_named(param)));
        let n = own_size.map_or(resolution, |n| n as usize);
        let param = Param::new(key, label, "What changes from pixel to pixel.").main();
        reader.group(param, json!({}), &mut |reader| SweptAxis::read(reader, key, offer, default, n))
    };
    let x = read_axis(reader, "x", "Across", &numbers[preferred[0].unwrap_or(0)])?;
    let others = preferred.into_iter().rev().flatten().chain(0..numbers.len()).map(|index| &numbers[index]);
    let default_y = others.into_iter().find(|number| number.path != x.number.path).unwrap_or(&numbers[0]);
    let axes = [x, read_axis(reader, "y", "Up", default_y)?];
    check(reader, &axes, setup)?;

    for axis in &axes {
        let setting = Setting::of(&axis.number.path);
        // Widths keep their number, since only a few of them get a line each.
        if !setting.is_width() {
            reader.resets("resolution", &[&format!("{}.n", axis.key)]);
        }
        // The seed still makes the data, and a list has other entries.
        if matches!(setting, Setting::Run | Setting::InitialScale | Setting::Batch) {
            reader.mark_unused(&axis.number.path);
        }
    }
    Ok(axes)
}

/// The buttons for the common maps. They keep the optimizer and the network.
pub(super) fn shortcuts(optimizer: &Optimizer, setup: &Setup) -> Vec<Shortcut> {
    let hidden_layers = setup.architecture.hidden.len();
    let momentum = ["momentum", "beta1"].into_iter().find(|name| optimizer.number(name).is_some());
    let mut partners = vec![("first weights", json!({"param": "initial_scale"})), ("batch", json!({"param": "batch"}))];
    partners.extend(momentum.map(|name| ("momentum", json!({"param": name}))));
    if hidden_layers > 0 {
        partners.push(("width", json!({"param": "width", "n": 7})));
    }
    partners.push(("seed", json!({"param": "seed", "n": 32})));

    let against_rate =
        |(name, y): (&str, Value)| Shortcut::new(format!("Rate × {name}"), json!({"x": {"param": "lr"}, "y": y}));
    let mut shortcuts = Vec::from_iter(partners.into_iter().map(against_rate).filter(|_| optimizer.lr().is_some()));
    if hidden_layers > 0 {
        let [x, y] = [0, hidden_layers].map(|layer| json!({"param": format!("layer_rates.{layer}")}));
        shortcuts.push(Shortcut::new("First layer's rate × last one's", json!({"x": x, "y": y})));
    }
    shortcuts
}

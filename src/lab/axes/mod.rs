//! The axes of a map: two numbers of the spec that vary from pixel to pixel.

mod legend;
mod view;

pub use legend::legend;

use serde_json::{Value, json};
use talweg_core::error::{Error, Result, nearest};
use talweg_core::report::Axis;
use talweg_core::spec::{Choice, Control, Kind, Param, Range, Reader, check_interval};

pub const MAX_CELLS_ACROSS: usize = 1024;

/// A number that can be swept.
#[derive(Clone)]
pub struct Sweepable {
    /// The first is the one that a resolved spec uses.
    pub names: Vec<String>,
    pub label: String,
    pub section: &'static str,
    pub path: String,
    pub range: Range,
    /// Which coordinate of the start it is.
    pub coordinate: Option<usize>,
}

impl Sweepable {
    pub fn is_named(&self, value: &Value) -> bool {
        self.names.iter().any(|name| value == name)
    }

    fn rounded(&self, value: f64) -> f64 {
        if self.range.whole { value.round() } else { value }
    }

    /// The formula's constant that it is, if any.
    pub fn constant(&self) -> Option<&str> {
        self.path.strip_prefix("constants.")
    }
}

/// The number that a control sets, or each entry of its list.
fn numbers_of(control: &Control, section: &'static str) -> Vec<Sweepable> {
    let number = |suffix: &str, range: Range| {
        let path = format!("{}{suffix}", control.path);
        let names = vec![format!("{}{suffix}", control.name), path.trim_start_matches("run.").into(), path.clone()];
        let label = format!("{}{}", control.label, suffix.replace('.', " "));
        Sweepable { names, label, section, path, range, coordinate: None }
    };
    match (&control.kind, control.value.as_array()) {
        (Kind::Number(range), _) => vec![number("", *range)],
        // Phase lengths must add up to the budget, so one cannot change alone.
        (Kind::Numbers(range), Some(list)) if control.name != "phase_lengths" => {
            (0..list.len()).map(|index| number(&format!(".{index}"), *range)).collect()
        }
        _ => vec![],
    }
}

/// Adds to `all` the numbers of those `controls` whose paths are `prefix` and their name. A name that is taken is left out.
pub fn add_numbers(all: &mut Vec<Sweepable>, controls: &[&Control], prefix: &str, section: &'static str) {
    let is_in_group = |control: &&&Control| control.path == format!("{prefix}{}", control.name);
    for mut number in controls.iter().filter(is_in_group).flat_map(|control| numbers_of(control, section)) {
        number.names.retain(|name| all.iter().all(|earlier| !earlier.names.contains(name)));
        if !number.names.is_empty() {
            all.push(number);
        }
    }
}

/// Adds every number that `controls` declare for the key `run` and its schedule.
pub fn add_numbers_of_run(all: &mut Vec<Sweepable>, controls: &[&Control]) {
    add_numbers(all, controls, "run.", "Optimizer");
    add_numbers(all, controls, "run.schedule.", "Schedule");
}

/// The cells of a grid of this size that lie on multiples of `stride`. If `is_refining`, those on multiples of twice
/// that are left out.
pub fn lattice([columns, rows]: [usize; 2], stride: usize, is_refining: bool) -> Vec<u32> {
    let mut cells = Vec::with_capacity(columns.div_ceil(stride) * rows.div_ceil(stride));
    for row in (0..rows).step_by(stride) {
        let has_coarser = is_refining && row.is_multiple_of(2 * stride);
        let (skipped, step) = if has_coarser { (stride as u32, 2 * stride) } else { (0, stride) };
        let first = (row * columns) as u32;
        cells.extend((first + skipped..first + columns as u32).step_by(step));
    }
    cells
}

#[derive(Clone)]
pub struct SweptAxis {
    /// `x` or `y`.
    pub key: &'static str,
    pub number: Sweepable,
    /// From the first cell's centre to the last one's.
    pub axis: Axis,
    pub values: Vec<f64>,
}

/// What a lab lets an axis vary.
#[derive(Clone, Copy)]
pub struct Offer<'a> {
    pub numbers: &'a [Sweepable],
    /// What they are, in a sentence.
    pub help: &'static str,
}

fn read_number(reader: &mut Reader, Offer { numbers: offered, help }: Offer, default: &Sweepable) -> Result<Sweepable> {
    let option =
        |number: &Sweepable| Choice { section: number.section.into(), ..Choice::new(&number.names[0], &number.label) };
    let find = |value: &Value| offered.iter().find(|number| number.is_named(value));
    let check = |value: &Value| {
        if let Some(number) = find(value) {
            return Ok((number.clone(), json!(number.names[0])));
        }
        let names: Vec<&str> = offered.iter().map(|number| number.names[0].as_str()).collect();
        let near = nearest(value.as_str().unwrap_or(""), names.iter().copied()).unwrap_or("");
        let all = names.join(", ");
        Err(Error::input(format!("This run has no number {value}. Did you mean “{near}”? It has {all}.")))
    };

    let kind = Kind::Choice { options: offered.iter().map(option).collect() };
    let number = reader.value(Param::new("param", "Varies", help).main(), kind, json!(default.names[0]), &check)?;
    if reader.peek("param").is_some_and(|value| find(value).is_none()) {
        reader.ignore_unread_keys();
    }
    Ok(number)
}

impl SweptAxis {
    pub fn read(
        reader: &mut Reader,
        key: &'static str,
        offer: Offer,
        default: &Sweepable,
        resolution: usize,
    ) -> Result<Self> {
        let number = read_number(reader, offer, default)?;
        let log_by_default = number.range.log && reader.peek("range").is_none();
        let cells = Param::new("n", "Cells", "The number of runs along this axis.");
        let n =
            reader.count(cells.number(resolution as f64, Range::whole(1, MAX_CELLS_ACROSS).log_slider(8.0, 1024.0)))?;

        let param = Param::new("range", "From, to", "The first and the last value.").main();
        let check_ends = |ends: Vec<f64>| match ends[..] {
            [low, high] if n == 1 && low == high => Ok(ends),
            [low, high] => check_interval([low, high]).map(|()| ends),
            _ => Err(Error::input("Expected two numbers, the first and the last value.")),
        };
        let ends = reader.numbers(param, Range { whole: false, ..number.range }, &number.range.slider, &check_ends)?;

        let param = Param::new("log", "Logarithmic", "Space the values by ratio.");
        let log = reader.value(param, Kind::Flag, log_by_default.into(), &|value| match value.as_bool() {
            Some(true) if ends[0] <= 0.0 => Err(Error::input("A logarithmic axis needs a range above 0.")),
            Some(log) => Ok((log, log.into())),
            None => Err(Error::input(format!("Expected true or false, not {value}."))),
        })?;
        reader.resets("param", &["range", "log"]);

        let axis = Axis::new(&number.label, [ends[0], ends[1]], log);
        let values = axis.samples(n).into_iter().map(|value| number.rounded(value)).collect();
        Ok(Self { key, number, axis, values })
    }
}

//! The buttons for the common maps. They keep the optimizer, and whatever the user has typed.

use serde_json::{Value, json};
use talweg_core::optim::{Family, Optimizer, TypicalRates};
use talweg_core::schedule::ScheduleConfig;
use talweg_core::spec::Shortcut;
use talweg_core::text::round_to;
use talweg_lab::axes::Sweepable;

/// Any other number can still be chosen from an axis's menu.
const MAX_OWN_NUMBERS: usize = 8;
/// Every built-in optimizer that has these has a more telling number, or none worth a button.
const MINOR_NUMBERS: [&str; 2] = ["run.eps", "run.weight_decay"];

/// The rates that are worth a map, around the optimizer's own.
pub(super) fn rates(optimizer: &Optimizer, typical: TypicalRates) -> [f64; 2] {
    let lr = optimizer.lr().filter(|lr| (1e-30..1e30).contains(lr)).unwrap_or(typical.length);
    [round_to(lr / 100.0, 2), round_to(lr * 30.0, 2)]
}

/// An axis and its name on a button.
struct Offer {
    label: String,
    axis: Value,
}

impl Offer {
    fn new(label: &str, param: &str) -> Self {
        Self { label: label.into(), axis: json!({"param": param}) }
    }

    /// Its range holds the number's present value.
    fn of(number: &Sweepable, optimizer: &Optimizer) -> Self {
        let name = number.path.rsplit('.').next().unwrap_or_default();
        let is_in_schedule = number.path.starts_with("run.schedule.");
        let values = if is_in_schedule { &optimizer.schedule.values } else { &optimizer.values };
        let value = values.get(name).and_then(Value::as_f64).unwrap_or_default();

        let is_ambiguous = is_in_schedule && optimizer.values.contains_key(name);
        let label = if is_ambiguous { format!("schedule's {name}") } else { name.into() };
        let mut offer = Self::new(&label, &number.path);
        let [low, high] = number.range.slider;
        if !(low..=high).contains(&value) && value.abs() < 1e30 && number.range.contains(2.0 * value) {
            offer.axis["range"] = json!([low.min(2.0 * value), high.max(2.0 * value)]);
        }
        offer
    }

    fn against(&self, up: &Self) -> Shortcut {
        Shortcut::new(format!("{} × {}", self.label, up.label), json!({"x": self.axis, "y": up.axis}))
    }
}

/// The numbers of the optimizer that get a button, and the letters of a typed schedule.
fn own_numbers(optimizer: &Optimizer, numbers: &[Sweepable]) -> Vec<Offer> {
    let is_typed = optimizer.method.family == Family::Typed;
    let momentum = ["momentum", "beta1"].into_iter().find(|name| !is_typed && optimizer.number(name).is_some());
    let is_offered = |number: &&Sweepable| match number.path.as_str() {
        path if path.starts_with("run.schedule.") => optimizer.schedule.is_typed(),
        path if path == "run.lr" || !path.starts_with("run.") => false,
        path => is_typed || (momentum.is_none() && !MINOR_NUMBERS.contains(&path)),
    };

    let mut offers = Vec::from_iter(momentum.map(|name| Offer::new("momentum", name)));
    offers.extend(numbers.iter().filter(is_offered).map(|number| Offer::of(number, optimizer)));
    offers.truncate(MAX_OWN_NUMBERS);
    offers
}

/// `None` for a typed schedule, which UBA would replace.
fn rate_against_phi(rate: &Offer, optimizer: &Optimizer) -> Option<Shortcut> {
    let against = |param| rate.against(&Offer::new("φ", param));
    match optimizer.schedule.config() {
        ScheduleConfig::Typed(_) => None,
        ScheduleConfig::Uba(uba) if uba.phase_phi.is_empty() => Some(against("schedule.phi")),
        ScheduleConfig::Uba(_) => Some(against("schedule.phase_phi.0")),
        _ => {
            let mut shortcut = against("schedule.phi");
            shortcut.patch["run.schedule"] = json!({"kind": "uba"});
            Some(shortcut)
        }
    }
}

/// `numbers` are all that can be swept, and `rates` is the range for the rate.
pub(super) fn shortcuts(optimizer: &Optimizer, numbers: &[Sweepable], rates: [f64; 2]) -> Vec<Shortcut> {
    let mut shortcuts = vec![Shortcut::new("Start × start", json!({"x": {}, "y": {}}))];
    let own = own_numbers(optimizer, numbers);
    if !optimizer.uses_rate() {
        if let Some((first, others)) = own.split_first() {
            shortcuts.extend(others.iter().map(|other| first.against(other)));
        }
        return shortcuts;
    }

    let rate = Offer { label: "Rate".into(), axis: json!({"param": "lr", "range": rates, "log": true}) };
    if optimizer.method.id == "sgd" && optimizer.number("momentum").is_none() {
        // SGD takes a momentum once it is given one.
        let mut shortcut = rate.against(&Offer::new("momentum", "momentum"));
        shortcut.patch["run.momentum"] = json!(0.9);
        shortcuts.push(shortcut);
    }
    shortcuts.extend(own.iter().map(|number| rate.against(number)));
    shortcuts.extend(rate_against_phi(&rate, optimizer));
    shortcuts
}

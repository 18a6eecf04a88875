//! An optimizer of the comparison, and its run on a problem with another budget.

use crate::training::RATES;
use crate::tuning::Ladder;
use serde::Serialize;
use serde_json::{Value, json};
use std::cell::RefCell;
use talweg_core::error::Result;
use talweg_core::optim::{Family, Method, Optimizer};
use talweg_core::spec::{Choice, Control, Kind, Param, Prominence, Reader, Swatch, number_value, set_path};
use talweg_lab::roster;

const EXAMPLE_LABEL: &str = "Signum";
/// Each one triples the trials of every optimizer.
const MAX_LADDERS: usize = 3;
/// The keys of a run that count steps.
const STEP_COUNTS: [&str; 4] = ["/warmup_steps", "/schedule/warmup", "/schedule/step_size", "/schedule/milestones"];

#[derive(Serialize)]
pub(super) struct Contestant {
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub swatch: Swatch,
    /// With the comparison's budget as its steps.
    pub optimizer: Optimizer,
    /// The numbers that are tuned besides the rate.
    pub ladders: Vec<Ladder>,
}

fn default_runs() -> Value {
    let cosine = json!({"kind": "cosine"});
    json!([
        {"rule": "m = b*m + (1 - b)*g\nx = x - lr*sign(m)", "label": EXAMPLE_LABEL, "schedule": cosine},
        // Weight decay would hold this baseline back from a formula's minimum.
        {"optimizer": "adamw", "weight_decay": 0, "schedule": cosine},
        {"optimizer": "momentum", "schedule": cosine},
    ])
}

/// The run's numbers other than its rate, each with its label.
fn numbers(reader: &Reader) -> Vec<(Ladder, String)> {
    let prefix = reader.path_of("");
    let number = |control: &Control| {
        let Kind::Number(range) = control.kind else { return None };
        let key = control.path.strip_prefix(&prefix).filter(|key| *key != "lr")?;
        Some((Ladder { key: key.into(), own: control.value.as_f64()?, range }, control.label.clone()))
    };
    Control::flatten(reader.controls()).into_iter().filter_map(number).collect()
}

fn read_ladders(reader: &mut Reader) -> Result<Vec<Ladder>> {
    if reader.resolved().contains_key("tune") {
        return Err(reader.error("rule", "In a comparison the name “tune” is taken. Choose another."));
    }
    if reader.peek("tune").and_then(Value::as_array).is_some_and(|keys| keys.iter().any(|key| key == "lr")) {
        return Err(reader.error("tune", "The rate is always tuned. List only other numbers here."));
    }
    let numbers = numbers(reader);
    let options = numbers.iter().map(|(ladder, label)| Choice::new(&ladder.key, label)).collect();
    let param =
        Param::new("tune", "Also tune", "The numbers that are tuned besides the rate, around their own values.");
    let marked = reader.choices(if numbers.is_empty() { param.hidden() } else { param }, options, &[])?;
    let ladders =
        Vec::from_iter(numbers.into_iter().map(|(ladder, _)| ladder).filter(|ladder| marked.contains(&ladder.key)));
    if ladders.len() > MAX_LADDERS {
        return Err(reader.error("tune", format!("At most {MAX_LADDERS} numbers of a run are tuned besides its rate.")));
    }
    if !ladders.is_empty() {
        reader.set_prominence("tune", Prominence::Main);
    }
    reader.restate("tune", ladders.iter().map(|ladder| ladder.key.clone()).collect());
    Ok(ladders)
}

/// Tuning finds the rate, so a run's own is set aside.
fn disregard_rate(reader: &mut Reader, optimizer: &mut Optimizer) {
    let Some(control) = reader.controls().iter().find(|control| control.name == "lr") else { return };
    let default = control.default.clone();
    if control.value != default && !reader.is_leftover("lr") {
        reader.warnings.push(format!("{} is not used, because every rate is tuned.", reader.path_of("lr")));
    }
    optimizer.set_lr(default.as_f64().unwrap_or(1.0));
    reader.restate("lr", default);
    reader.hide("lr");
}

pub(super) fn read_all(reader: &mut Reader, budget: usize) -> Result<Vec<Contestant>> {
    let methods = talweg_perceptron::methods();
    let all_ladders = RefCell::new(Vec::new());
    let read_run = |reader: &mut Reader| {
        let mut optimizer = Optimizer::read_among(reader, budget, RATES, &methods)?;
        disregard_rate(reader, &mut optimizer);
        if optimizer.label == EXAMPLE_LABEL {
            reader.resets("rule", &["label"]);
        }
        all_ladders.borrow_mut().push(read_ladders(reader)?);
        Ok(optimizer)
    };
    let newcomers = ["adamw", "soap", "muon", "lion", "prodigy", "ademamix"];
    let (optimizers, swatches) = roster::read(reader, &default_runs(), &newcomers, &read_run)?;
    if let Some(first) = optimizers.first() {
        give_newcomer_schedule(reader, first);
    }

    let entries = roster::names(&optimizers).into_iter().zip(swatches).zip(optimizers).zip(all_ladders.take());
    let contestant = |(((name, swatch), optimizer), ladders): (((String, _), _), Vec<Ladder>)| Contestant {
        name: without_tuned_values(&name, &ladders),
        swatch,
        optimizer,
        ladders,
    };
    Ok(entries.map(contestant).collect())
}

/// A run that is added starts with the schedule of the `first`.
fn give_newcomer_schedule(reader: &mut Reader, first: &Optimizer) {
    let Some(mut runs) = reader.controls().last().map(|control| control.kind.clone()) else { return };
    if let Kind::List { new_item, .. } = &mut runs {
        new_item["schedule"] = first.schedule.values.clone().into();
    }
    reader.offer_as("runs", runs);
}

/// `Adam, beta1 0` becomes `Adam, beta1 tuned`.
fn without_tuned_values(name: &str, ladders: &[Ladder]) -> String {
    let part = |part: &str| match ladders.iter().find(|ladder| part.starts_with(&format!("{} ", ladder.key))) {
        Some(ladder) => format!("{} tuned", ladder.key),
        None => part.into(),
    };
    Vec::from_iter(name.split(", ").map(part)).join(", ")
}

/// Stretches a count of steps, or each of a list, by `factor`. A count above 0 stays so.
fn stretch(count: &mut Value, factor: f64) {
    if let Some(counts) = count.as_array_mut() {
        counts.iter_mut().for_each(|count| stretch(count, factor));
    } else if let Some(steps) = count.as_f64() {
        *count = number_value((factor * steps).round().max(steps.min(1.0)));
    }
}

/// UBA's phases must fill the steps after its warm-up, so the last one takes up the rounding.
fn stretch_phases(schedule: &mut Value, factor: f64, steps: usize) {
    let after_warmup = steps as f64 - schedule["warmup"].as_f64().unwrap_or(0.0);
    let Some(lengths) = schedule.get_mut("phase_lengths") else { return };
    stretch(lengths, factor);
    if let Some((last, others)) = lengths.as_array_mut().and_then(|lengths| lengths.split_last_mut()) {
        *last = number_value(after_warmup - others.iter().filter_map(Value::as_f64).sum::<f64>());
    }
}

impl Contestant {
    pub fn is_search(&self) -> bool {
        self.optimizer.method.family.is_search()
    }

    /// The evaluations of one step. A search takes at least one.
    pub fn cost(&self) -> usize {
        self.optimizer.parsed_equations().map_or(1, |rule| rule.evaluations().max(1))
    }

    /// Its run for a `budget` of gradients, as one of `methods`, with these values of its ladders.
    pub fn for_budget(&self, budget: usize, numbers: &[f64], methods: &[&'static Method]) -> Result<Optimizer> {
        let mut run = Value::Object(self.optimizer.values.clone());
        for (ladder, &number) in self.ladders.iter().zip(numbers) {
            set_path(&mut run, &ladder.key, number_value(number))?;
        }

        let steps = budget / self.cost();
        let factor = steps as f64 / self.optimizer.steps() as f64;
        let is_typed = self.optimizer.method.family == Family::Typed;
        // A typed rule's numbers mean what its author says.
        for pointer in &STEP_COUNTS[usize::from(is_typed)..] {
            run.pointer_mut(pointer).into_iter().for_each(|count| stretch(count, factor));
        }
        if let Some(schedule) = run.get_mut("schedule") {
            stretch_phases(schedule, factor, steps);
        }
        Optimizer::adapted(&run, steps, methods)
    }
}

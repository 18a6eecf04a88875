//! `talweg train`: a language model from a text file.

use crate::command::files::{check_inputs_are_spared, holds_checkpoint, make_folder, read_prose, write_checkpoint};
use crate::command::progress;
use crate::{Error, Result};
use clap::Args;
use clap::builder::RangedU64ValueParser;
use serde_json::{Value, json};
use std::path::PathBuf;
use std::time::Instant;
use talweg_language::checkpoint;
use talweg_language::model::Family;
use talweg_language::model::training::TrainingConfig;

const MAX_TEXT_BYTES: u64 = 64 << 20;
const MAX_WEIGHTS: u64 = 20_000_000;

fn between(min: u64, max: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(min..=max)
}

#[derive(Args)]
pub struct Arguments {
    /// A text file, or - for standard input. Its last tenth is held out
    text: PathBuf,
    /// The folder for the checkpoint
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Replace a checkpoint that is there already
    #[arg(long)]
    force: bool,
    #[arg(long, default_value_t = 2000, value_parser = between(1, 10_000_000))]
    steps: usize,
    /// The windows in each step
    #[arg(long, default_value_t = 8, value_parser = between(1, 4096))]
    batch: usize,
    #[arg(long, default_value = "adamw", value_parser = ["adamw", "lion", "rmsprop", "adagrad", "sgd"])]
    optimizer: String,
    /// The peak rate
    #[arg(long, default_value_t = 0.004, value_parser = crate::command::parse_number)]
    lr: f64,
    #[arg(long, default_value_t = 4, value_parser = between(1, 24))]
    layers: usize,
    #[arg(long, default_value_t = 64, value_parser = between(4, 1024))]
    width: usize,
    #[arg(long, default_value_t = 8, value_parser = between(1, 32))]
    heads: usize,
    /// GPT-2's blocks, or Llama's: RMSNorm, rotary positions and SwiGLU
    #[arg(long, default_value = "gpt2", value_parser = ["gpt2", "llama"])]
    family: String,
    /// The heads of keys and values that a Llama's heads share. The default is one for each
    #[arg(long, value_name = "COUNT", value_parser = between(1, 32))]
    key_value_heads: Option<usize>,
    /// The tokens that the model sees at once
    #[arg(long, default_value_t = 128, value_parser = between(4, 1024))]
    context: usize,
    /// The 256 bytes and the merges
    #[arg(long, default_value_t = 512, value_parser = between(256, 16_384))]
    vocabulary: usize,
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

/// A bar on a terminal, and twenty lines in a log.
fn show_progress(steps: usize) -> impl FnMut(usize, f64) {
    let started = Instant::now();
    let bar = progress::bar(steps as u64);
    bar.set_message("learning the vocabulary");
    let period = if bar.is_hidden() { steps.div_ceil(20) } else { 1 };
    let mut losses = vec![];
    move |step, loss| {
        losses.push(loss);
        if step < steps && !step.is_multiple_of(period) {
            return;
        }
        let mean = losses.iter().sum::<f64>() / losses.len() as f64;
        losses.clear();

        let line = format!("step {step} of {steps}: loss {mean:.3}");
        if bar.is_hidden() {
            let seconds_left = started.elapsed().as_secs_f64() * (steps - step) as f64 / step as f64;
            eprintln!("{line}, {seconds_left:.0} s left");
        } else {
            bar.set_position(step as u64);
            bar.set_message(line);
        }
    }
}

fn check_config(config: &TrainingConfig) -> Result<()> {
    let &TrainingConfig { family, width, heads, key_value_heads, lr, .. } = config;
    if width % heads != 0 {
        return Err(Error::input(format!("A width of {width} cannot be divided among {heads} heads.")));
    }
    if family == Family::Gpt2 && key_value_heads != heads {
        return Err(Error::input("Only a Llama's heads share keys and values. Add --family llama."));
    }
    if heads % key_value_heads != 0 {
        return Err(Error::input(format!("{heads} heads cannot share {key_value_heads} heads of keys and values.")));
    }
    if family == Family::Llama && width / heads % 2 != 0 {
        return Err(Error::input(format!("Rotary positions need heads of an even size, not {}.", width / heads)));
    }
    if lr <= 0.0 {
        return Err(Error::input("The rate must be above 0."));
    }
    if config.architecture().weights() > MAX_WEIGHTS {
        return Err(Error::input(format!(
            "That model has over {} million weights, the most that can be trained here.",
            MAX_WEIGHTS / 1_000_000
        )));
    }
    Ok(())
}

pub fn run(arguments: Arguments) -> Result<Value> {
    let Arguments {
        text: source,
        out,
        force,
        steps,
        batch,
        optimizer,
        lr,
        layers,
        width,
        heads,
        family,
        key_value_heads,
        context,
        vocabulary,
        seed,
    } = arguments;
    let family = if family == "llama" { Family::Llama } else { Family::Gpt2 };
    let key_value_heads = key_value_heads.unwrap_or(heads);
    let config = TrainingConfig {
        family,
        layers,
        width,
        heads,
        key_value_heads,
        context,
        vocabulary,
        steps,
        batch,
        optimizer,
        lr,
        seed,
    };
    check_config(&config)?;
    if !force && holds_checkpoint(&out) {
        return Err(Error::input(format!("{} holds a checkpoint already. Add --force to replace it.", out.display())));
    }
    let text = read_prose(&source, MAX_TEXT_BYTES)?;
    // A folder that cannot be written must not cost a whole training.
    make_folder(&out)?;

    let (checkpoint, scores) = config.train(&text, &mut show_progress(steps))?;
    let mut files = checkpoint::write(&checkpoint, &checkpoint.model);
    let summary = json!({"recipe": config, "scores": scores});
    files.push(("training.json", format!("{summary:#}\n").into_bytes()));
    check_inputs_are_spared(&[&source], &out, &files)?;
    write_checkpoint(&out, &files)?;
    Ok(summary)
}

//! `talweg claims`: runs the studies' specs on all cores.

use crate::progress;
use clap::{Args, ValueEnum};
use serde_json::{Value, json};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;
use talweg::labs::{Blocking, CATALOGUE, listings};
use talweg::{Host, Report, Result, overview};
use talweg_lab::studies::{Record, Study};

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// Every study with all its claims, as JSON
    Studies,
    /// A row for each paper, as JSON
    Rows,
    /// Those rows as a page
    Markdown,
}

#[derive(Args)]
pub struct Arguments {
    /// Only this lab's
    lab: Option<String>,
    #[arg(long, default_value = "auto", value_parser = ["auto", "cpu", "gpu"])]
    backend: String,
    /// Run nothing, and print the results that came with this program
    #[arg(long)]
    recorded: bool,
    #[arg(long, value_enum, default_value = "studies")]
    format: Format,
}

pub fn run(Arguments { lab, backend, recorded, format }: &Arguments) -> Result<String> {
    let chosen = lab.as_deref().map(|name| CATALOGUE.named(&name.into())).transpose()?;
    let listings = listings().into_iter().filter(|listing| chosen.is_none_or(|lab| lab.id == listing.lab.id));
    let results = if *recorded {
        listings.map(|listing| listing.records()).collect::<Result<Vec<_>>>()?.concat()
    } else {
        let studies: Vec<Study> = listings.flat_map(|listing| listing.studies).collect();
        run_studies(&studies, backend)?
    };
    Ok(match format {
        Format::Studies => format!("{:#}", json!(results)),
        Format::Rows => format!("{:#}", json!(overview::rows(&results)?)),
        Format::Markdown => overview::markdown(&results)?,
    })
}

fn run_studies(studies: &[Study], backend: &str) -> Result<Vec<Record>> {
    if studies.is_empty() {
        eprintln!("warning: This lab makes no claims.");
    }
    let specs: Vec<&Value> = studies.iter().flat_map(|study| &study.specs).collect();
    let reports = run_in_parallel(&specs, backend)?;

    let mut results = Vec::new();
    let mut remaining = &reports[..];
    for study in studies {
        let (own, rest) = remaining.split_at(study.specs.len());
        results.push(Record::new(study, own));
        remaining = rest;
    }
    Ok(results)
}

/// The specs' reports, in order. After an error no further spec is started.
fn run_in_parallel(specs: &[&Value], backend: &str) -> Result<Vec<Report>> {
    // A GPU is busy enough with one run.
    let threads = if backend == "gpu" { 1 } else { Blocking.threads() };
    // A spec shares its seeds among threads too, so that no core is idle beside the last one.
    let threads_of_spec = Blocking.threads();
    let next = AtomicUsize::new(0);
    let bar = progress::bar_for_runs(specs.len());
    let work = || {
        let mut reports = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(&given) = specs.get(index) else { return reports };
            let mut spec = given.clone();
            spec["backend"] = backend.into();

            let started = Instant::now();
            let report = progress::run(&spec, &bar, threads_of_spec);
            if report.is_err() {
                next.store(specs.len(), Ordering::Relaxed);
            }
            let seconds = started.elapsed().as_secs_f64();
            bar.suspend(|| eprintln!("{}/{} in {seconds:.1} s: {given}", index + 1, specs.len()));
            reports.push((index, report));
        }
    };

    let mut reports = Vec::new();
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        for worker in workers {
            reports.extend(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
    });
    reports.sort_by_key(|(index, _)| *index);
    reports.into_iter().map(|(_, report)| report).collect()
}

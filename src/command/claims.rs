//! `talweg claims`: runs the studies' specs on all cores.

use crate::command::files::read_bytes;
use crate::command::host::{CommandHost, FolderJournal, Threads};
use crate::command::progress;
use crate::labs::{Blocking, CATALOGUE, listings};
use crate::{Error, Host, Report, Result, Session, overview};
use clap::{Args, ValueEnum};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;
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
    /// Run the studies on pretrained models in place of the others, or only those on this one. They take about an hour
    #[arg(long, value_name = "MODEL", num_args = 0..=1, default_missing_value = "", conflicts_with = "recorded")]
    pretrained: Option<String>,
    /// A folder in which those studies save their progress, and from which they resume
    #[arg(long, value_name = "DIR", requires = "pretrained")]
    progress: Option<PathBuf>,
    /// A recorded.json, from which the studies that are not run are copied
    #[arg(long, value_name = "FILE", hide = true)]
    merge: Option<PathBuf>,
}

impl Arguments {
    fn runs(&self, study: &Study) -> bool {
        match (study.pretrained_model(), self.pretrained.as_deref()) {
            (Some(model), Some(chosen)) => chosen.is_empty() || chosen == model,
            (model, chosen) => model.is_none() && chosen.is_none(),
        }
    }
}

/// For each of the `studies`, its `fresh` record, or else the one in the `file`.
fn merged(studies: &[Study], fresh: Vec<Record>, file: &Path) -> Result<Vec<Record>> {
    let old: Vec<Record> = serde_json::from_slice(&read_bytes(file, u32::MAX.into())?)
        .map_err(|error| Error::input(format!("{}: {error}.", file.display())))?;
    let record = |study: &Study| fresh.iter().chain(&old).find(|record| record.title == study.title).cloned();
    Ok(studies.iter().filter_map(record).collect())
}

pub fn run(arguments: &Arguments) -> Result<String> {
    let Arguments { lab, recorded, format, merge, .. } = arguments;
    let chosen = lab.as_deref().map(|name| CATALOGUE.named(&name.into())).transpose()?;
    let listings = listings().into_iter().filter(|listing| chosen.is_none_or(|lab| lab.id == listing.lab.id));
    let results = if *recorded {
        listings.map(|listing| listing.records()).collect::<Result<Vec<_>>>()?.concat()
    } else {
        let studies: Vec<Study> = listings.flat_map(|listing| listing.studies).collect();
        let fresh = run_studies(&Vec::from_iter(studies.iter().filter(|study| arguments.runs(study))), arguments)?;
        match merge {
            Some(file) => merged(&studies, fresh, file)?,
            None => fresh,
        }
    };
    Ok(match format {
        Format::Studies => format!("{:#}", json!(results)),
        Format::Rows => format!("{:#}", json!(overview::rows(&results)?)),
        Format::Markdown => overview::markdown(&results)?,
    })
}

fn run_studies(studies: &[&Study], arguments: &Arguments) -> Result<Vec<Record>> {
    if studies.is_empty() {
        eprintln!("warning: There is no such study to run.");
    }
    let specs: Vec<&Value> = studies.iter().flat_map(|study| &study.specs).collect();
    let reports = run_in_parallel(&specs, arguments)?;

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
fn run_in_parallel(specs: &[&Value], arguments: &Arguments) -> Result<Vec<Report>> {
    let Arguments { backend, pretrained, progress: progress_folder, .. } = arguments;
    // A GPU is busy enough with one run, and a pretrained model fills the cores. A spec shares its seeds among threads
    // too, so that no core is idle beside the last one.
    let threads = if backend == "gpu" || pretrained.is_some() { 1 } else { Blocking.threads() };
    let next = AtomicUsize::new(0);
    let bar = progress::bar_for_runs(specs.len());
    let work = || {
        let mut reports = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(&given) = specs.get(index) else { return reports };
            let mut spec = given.clone();
            spec["backend"] = backend.as_str().into();

            let started = Instant::now();
            let journal = progress_folder.as_deref().map(FolderJournal::new);
            let on_progress = progress::one_run(&bar);
            let host = CommandHost::new(Threads::default(), &on_progress).with_journal(journal.as_ref());
            let report = host.run(&Session::default(), &spec);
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

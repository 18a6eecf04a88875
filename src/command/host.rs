//! The host of a run in the command, and in Python.

use crate::command::files::make_folder;
use crate::command::hub;
use crate::labs::Blocking;
use crate::{Error, Host, Report, Result, Session};
use clap::Args;
use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use talweg_core::files::Files;
use talweg_lab::Journal;
use talweg_language::tyr_pruner;

/// A journal with a file for each entry.
pub struct FolderJournal {
    pub folder: PathBuf,
    /// Set whenever an entry is found, which means that work is skipped.
    pub has_skipped: Cell<bool>,
}

impl FolderJournal {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), has_skipped: false.into() }
    }

    fn entries(&self) -> impl Iterator<Item = PathBuf> {
        let paths = self.folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        paths.filter(|path| path.extension().is_some_and(|extension| extension == "journal"))
    }

    pub fn has_entries(&self) -> bool {
        self.entries().next().is_some()
    }

    /// Removes the entries, and then the folder if nothing else is in it.
    pub fn clear(&self) {
        for path in self.entries() {
            std::fs::remove_file(path).ok();
        }
        std::fs::remove_dir(&self.folder).ok();
    }
}

impl Journal for FolderJournal {
    fn read(&self, name: &str) -> Option<Vec<u8>> {
        let entry = std::fs::read(self.folder.join(format!("{name}.journal"))).ok()?;
        self.has_skipped.set(true);
        Some(entry)
    }

    fn write(&self, name: &str, entry: &[u8]) -> Result<()> {
        make_folder(&self.folder)?;
        let partial = self.folder.join(format!("{name}.part.journal"));
        let written = std::fs::write(&partial, entry)
            .and_then(|()| std::fs::rename(&partial, self.folder.join(format!("{name}.journal"))));
        written.map_err(|error| Error::input(format!("Cannot write to {}: {error}.", self.folder.display())))
    }
}

#[derive(Args, Clone, Copy, Default)]
pub struct Threads {
    /// The most threads to use. The default is one for each core. The result is the same
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

pub struct CommandHost<'a> {
    pub threads: usize,
    pub journal: Option<&'a FolderJournal>,
    pub is_cancelled: &'a dyn Fn() -> bool,
    /// Is given each warning once.
    pub on_warning: &'a dyn Fn(&str),
    on_progress: &'a dyn Fn(f64),
    /// The folder of the spec's checkpoint, if that is a name on the Hub.
    download: RefCell<Option<(String, PathBuf)>>,
    /// Those that have been printed.
    warnings: RefCell<Vec<String>>,
}

impl<'a> CommandHost<'a> {
    pub fn new(Threads { threads }: Threads, on_progress: &'a dyn Fn(f64)) -> Self {
        let threads = threads.map_or(Blocking.threads(), usize::from);
        Self {
            threads,
            journal: None,
            is_cancelled: &|| false,
            on_warning: &|warning| eprintln!("warning: {warning}"),
            on_progress,
            download: None.into(),
            warnings: vec![].into(),
        }
    }

    pub fn with_journal(self, journal: Option<&'a FolderJournal>) -> Self {
        Self { journal, ..self }
    }

    pub fn without_progress(&self) -> Self {
        Self { on_progress: &|_| (), download: None.into(), warnings: self.warnings.clone(), ..*self }
    }

    /// Downloads the spec's model if it has to, and runs the spec.
    pub fn run(&self, session: &Session, spec: &Value) -> Result<Report> {
        if let Some(name) = spec["checkpoint"].as_str() {
            crate::labs::prepare(spec)?;
            let check = if spec["lab"] == tyr_pruner::LAB.id { tyr_pruner::check_size } else { |_: &_| Ok(()) };
            let folder = hub::folder(name, check, self).map_err(|error| error.at("checkpoint"))?;
            self.download.replace(folder.map(|folder| (name.into(), folder)));
        }
        let report = pollster::block_on(session.run(spec, self))?;
        self.progress(1.0);
        Ok(report)
    }

    pub fn print_warnings(&self, report: &Report) {
        report.warnings.iter().for_each(|warning| self.warn(warning));
    }
}

impl Host for CommandHost<'_> {
    fn now(&self) -> f64 {
        Blocking.now()
    }

    fn is_cancelled(&self) -> bool {
        (self.is_cancelled)()
    }

    fn progress(&self, fraction: f64) {
        (self.on_progress)(fraction);
    }

    fn wants_previews(&self) -> bool {
        false
    }

    fn threads(&self) -> usize {
        self.threads
    }

    fn files(&self, checkpoint: &str) -> Option<Box<dyn Files>> {
        let (_, folder) = self.download.borrow().clone().filter(|(name, _)| name == checkpoint)?;
        Some(Box::new(folder))
    }

    fn warn(&self, warning: &str) {
        let mut printed = self.warnings.borrow_mut();
        if !printed.iter().any(|known| known == warning) {
            (self.on_warning)(warning);
            printed.push(warning.into());
        }
    }

    fn journal(&self) -> Option<&dyn Journal> {
        self.journal.map(|journal| journal as _)
    }
}

//! The studies in brief: one row for each paper.

use crate::labs::{listings, prepare};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use talweg_core::error::{Error, Result};
use talweg_core::spec::link;
use talweg_lab::listing::Headline;
use talweg_lab::studies::TARGET;

const VERDICTS: [&str; 4] = ["holds", "ties", "fails", "inconclusive"];

const INTRODUCTION: &str = "# Do the claims hold?

`make claims` generates this page with `talweg claims`. Each row has a paper's main claim, and what our run of its method measured.
The runs are far smaller than the papers', so a claim that fails here may hold at their scale. [Verdicts](optimizers.md) come from paired
intervals over seeds. `talweg claims LAB --recorded` lists all of a lab's tests.

| Paper | Claim | Measurement | Verdict | Fidelity |
| --- | --- | --- | --- | --- |
";

#[derive(Serialize)]
pub struct Row {
    pub paper: &'static str,
    pub lab: &'static str,
    pub study: String,
    /// Opens that study.
    pub link: String,
    pub claim: String,
    pub measured: String,
    pub seeds: u64,
    pub verdict: String,
    /// The verdicts of all its studies.
    pub tally: String,
    /// The first other claim that fails, if any does.
    pub failure: Option<String>,
    pub fidelity: &'static str,
}

/// What `Study::conclude` writes.
#[derive(Deserialize)]
struct StudyRecord {
    title: String,
    spec: Value,
    claims: Vec<ClaimRecord>,
}

#[derive(Deserialize, PartialEq)]
struct ClaimRecord {
    claim: String,
    measured: String,
    seeds: u64,
    verdict: String,
}

/// Reads a study, and keeps only the claims that its paper makes.
fn read_study(study: &Value) -> Result<StudyRecord> {
    let mut record = StudyRecord::deserialize(study)
        .map_err(|error| Error::Internal(format!("The record of a study cannot be read: {error}.")))?;
    record.claims.retain(|claim| !claim.claim.starts_with(TARGET) && !claim.claim.starts_with("Beyond the paper"));
    Ok(record)
}

/// For example, "holds 3, fails 1".
fn tally(studies: &[StudyRecord]) -> String {
    let mut counts = Vec::new();
    for verdict in VERDICTS {
        let claims = studies.iter().flat_map(|study| &study.claims);
        let count = claims.filter(|claim| claim.verdict == verdict).count();
        if count > 0 {
            counts.push(format!("{verdict} {count}"));
        }
    }
    counts.join(", ")
}

fn first_other_failure(studies: &[StudyRecord], main_claim: &ClaimRecord) -> Option<String> {
    studies.iter().find_map(|study| {
        let failure = study.claims.iter().find(|claim| claim.verdict == "fails" && *claim != main_claim)?;
        Some(format!("{} ({})", failure.claim, study.title))
    })
}

fn row(lab: &'static str, headline: &Headline, studies: &[StudyRecord]) -> Result<Row> {
    let missing = || Error::input(format!("The main study of “{lab}” is missing."));
    let study = studies.get(headline.study).ok_or_else(missing)?;
    let claim = study.claims.get(headline.claim).ok_or_else(missing)?;
    let paper = prepare(&study.spec)?.paper;

    Ok(Row {
        paper: headline.paper,
        lab,
        study: study.title.clone(),
        link: link::encode(&study.spec),
        claim: claim.claim.clone(),
        measured: claim.measured.clone(),
        seeds: claim.seeds,
        verdict: claim.verdict.clone(),
        tally: tally(studies),
        failure: first_other_failure(studies, claim),
        fidelity: paper.map_or("", |paper| paper.fidelity),
    })
}

/// For the papers that have `studies`.
pub fn rows(studies: &[Value]) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for listing in listings() {
        let Some(headline) = listing.headline else { continue };
        let own_studies = studies.iter().filter(|study| study["lab"] == listing.lab.id);
        let records = own_studies.map(read_study).collect::<Result<Vec<_>>>()?;
        if !records.is_empty() {
            rows.push(row(listing.lab.id, &headline, &records)?);
        }
    }
    Ok(rows)
}

fn markdown_row(row: &Row) -> String {
    let seeds = if row.seeds > 1 { format!(", {} seeds", row.seeds) } else { String::new() };
    let failure = match &row.failure {
        Some(failure) => format!("<br>Among those that fail: {failure}"),
        None => String::new(),
    };
    let cells = [
        format!("**{}**<br>`{}`", row.paper, row.lab),
        row.claim.clone(),
        format!("{}<br>_{}{seeds}_", row.measured, row.study),
        format!("**{}**<br>All its tests: {}.{failure}", row.verdict, row.tally),
        row.fidelity.to_string(),
    ];
    format!("| {} |", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
}

pub fn markdown(rows: &[Row]) -> String {
    let lines: Vec<String> = rows.iter().map(markdown_row).collect();
    format!("{INTRODUCTION}{}", lines.join("\n"))
}

//! The studies in brief: one row for each paper.

use crate::labs::{listings, prepare};
use serde::Serialize;
use serde_json::Value;
use talweg_core::error::{Error, Result};
use talweg_core::spec::link;
use talweg_lab::listing::Headline;
use talweg_lab::studies::TARGET;

const VERDICTS: [&str; 4] = ["holds", "ties", "fails", "inconclusive"];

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

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn papers_claims(study: &Value) -> impl Iterator<Item = &Value> {
    let is_ours =
        |claim: &Value| [TARGET, "Beyond the paper"].iter().any(|start| text(&claim["claim"]).starts_with(start));
    study["claims"].as_array().into_iter().flatten().filter(move |claim| !is_ours(claim))
}

/// For the papers that have `studies`.
pub fn rows(studies: &[Value]) -> Result<Vec<Row>> {
    let row = |(lab, Headline { paper, study, claim }): (&'static str, Headline)| {
        let own = Vec::from_iter(studies.iter().filter(|study| study["lab"] == lab));
        let main = own.get(study).and_then(|&study| Some((study, papers_claims(study).nth(claim)?)));
        let (study, main) = main.ok_or_else(|| Error::input(format!("The main study of “{lab}” is missing.")))?;
        let all = Vec::from_iter(own.iter().flat_map(|&study| papers_claims(study).map(move |claim| (study, claim))));
        let counts =
            VERDICTS.map(|verdict| (verdict, all.iter().filter(|(_, claim)| claim["verdict"] == verdict).count()));
        let tally =
            counts.into_iter().filter(|(_, count)| *count > 0).map(|(verdict, count)| format!("{verdict} {count}"));
        let failure = all.iter().find(|(_, claim)| claim["verdict"] == "fails" && *claim != main);
        Ok(Row {
            paper,
            lab,
            study: text(&study["title"]),
            link: link::encode(&study["spec"]),
            claim: text(&main["claim"]),
            measured: text(&main["measured"]),
            seeds: main["seeds"].as_u64().unwrap_or(0),
            verdict: text(&main["verdict"]),
            tally: Vec::from_iter(tally).join(", "),
            failure: failure.map(|(study, claim)| format!("{} ({})", text(&claim["claim"]), text(&study["title"]))),
            fidelity: prepare(&study["spec"])?.paper.map_or("", |paper| paper.fidelity),
        })
    };
    let papers = listings().into_iter().filter_map(|listing| Some((listing.lab.id, listing.headline?)));
    papers.filter(|paper| studies.iter().any(|study| study["lab"] == paper.0)).map(row).collect()
}

pub fn markdown(rows: &[Row]) -> String {
    let line = |Row { paper, lab, study, claim, measured, seeds, verdict, tally, failure, fidelity, .. }: &Row| {
        let failure = failure.as_ref().map_or(String::new(), |failure| format!("<br>Among those that fail: {failure}"));
        let seeds = if *seeds > 1 { format!(", {seeds} seeds") } else { String::new() };
        let cells = [
            format!("**{paper}**<br>`{lab}`"),
            claim.clone(),
            format!("{measured}<br>_{study}{seeds}_"),
            format!("**{verdict}**<br>All its tests: {tally}.{failure}"),
            fidelity.to_string(),
        ];
        format!("| {} |", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
    };
    format!(
        "# Do the claims hold?

`make claims` generates this page with `talweg claims`. Each row has a paper's main claim, and what our run of its method measured.
The runs are far smaller than the papers', so a claim that fails here may hold at their scale. [Verdicts](optimizers.md) come from paired
intervals over seeds. `talweg claims LAB --recorded` lists all of a lab's tests.

| Paper | Claim | Measurement | Verdict | Fidelity |
| --- | --- | --- | --- | --- |
{}",
        Vec::from_iter(rows.iter().map(line)).join("\n")
    )
}

//! The JSON that the script and the pages' build read.

use crate::Result;
use crate::keys::{Keys, lab_controls, spec_for};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use talweg::labs::crates;
use talweg::overview::{self, Row};
use talweg_core::spec::{Control, link};
use talweg_lab::listing::{Card, Link, Listing, Menu, Topic};
use talweg_lab::studies::Record;

/// Each crate's name with the ids of its labs. It is part of the first load, so it holds nothing else.
pub fn labs_by_crate() -> String {
    let mut lines = Vec::new();
    for (name, listings) in crates() {
        let ids: Vec<&str> = listings.iter().map(|listing| listing.lab.id).collect();
        lines.push(format!("  \"{name}\": {}", json!(ids)));
    }
    format!("{{\n{}\n}}\n", lines.join(",\n"))
}

/// By lab, the names that the element's attributes `figures` and `controls` may list.
pub fn names(keys: &Keys) -> String {
    let mut lines = Vec::new();
    for lab in &keys.labs {
        let mut controls = Control::flatten(&lab.controls);
        if controls.iter().any(|control| control.name == "optimizer") {
            let choices = keys.optimizers.iter().chain(&keys.network_optimizers).chain(&keys.schedules);
            controls.extend(choices.flat_map(|choice| Control::flatten(&choice.controls)));
        }
        let controls: BTreeSet<&str> = controls.iter().map(|control| control.name.as_str()).collect();
        let names = json!({"figures": lab.listing.figures, "controls": controls});
        lines.push(format!("  \"{}\": {names}", lab.listing.lab.id));
    }
    format!("{{\n{}\n}}\n", lines.join(",\n"))
}

/// By lab, the recorded verdict on its paper's claim, and all its recorded tests.
pub fn verdicts(listings: &[Listing], rows: &[Row], records: &[Record]) -> String {
    let mut lines = Vec::new();
    for listing in listings.iter().filter(|listing| !listing.studies.is_empty()) {
        let lab = listing.lab.id;
        let headline = rows.iter().find(|row| row.lab == lab);
        lines.push(format!(
            "  \"{lab}\": {}",
            json!({"headline": headline, "sections": overview::sections(records, lab)})
        ));
    }
    format!("{{\n{}\n}}\n", lines.join(",\n"))
}

#[derive(Serialize)]
struct HomePage {
    labs: Vec<LabEntry>,
    sections: Vec<Section>,
}

#[derive(Serialize)]
struct LabEntry {
    id: &'static str,
    menu: Menu,
    heading: &'static str,
    introduction: &'static str,
}

#[derive(Serialize)]
struct Section {
    title: Topic,
    cards: Vec<CardEntry>,
}

#[derive(Serialize)]
struct CardEntry {
    title: &'static str,
    blurb: &'static str,
    /// The part of the address after `#`.
    link: String,
    spec: Value,
    figure: &'static str,
    alt: &'static str,
}

fn card_entry(listing: &Listing, card: &Card) -> Result<CardEntry> {
    // A spec that its lab refuses is an error here, rather than a broken card.
    lab_controls(listing, &card.spec)?;

    let spec = spec_for(listing, &card.spec);
    let link = match card.link {
        Link::Lab => listing.lab.id.into(),
        Link::Spec => link::encode(&spec),
        Link::Tool(name) => name.into(),
    };
    Ok(CardEntry { title: card.title, blurb: card.blurb, link, spec, figure: card.figure, alt: card.alt })
}

/// The menu, the introductions and the gallery, for `scripts/pages.js` and `scripts/gallery.js`.
pub fn home_page(listings: &[Listing]) -> Result<String> {
    let mut labs = Vec::new();
    let mut cards_by_topic: BTreeMap<Topic, Vec<CardEntry>> = BTreeMap::new();
    for listing in listings {
        let &Listing { lab, menu, heading, introduction, .. } = listing;
        labs.push(LabEntry { id: lab.id, menu, heading, introduction });
        for card in &listing.cards {
            cards_by_topic.entry(card.topic).or_default().push(card_entry(listing, card)?);
        }
    }

    let sections = cards_by_topic.into_iter().map(|(title, cards)| Section { title, cards }).collect();
    Ok(serde_json::to_string_pretty(&HomePage { labs, sections })? + "\n")
}

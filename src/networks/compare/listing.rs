//! What the site, the manual and the TypeScript types say about the `compare` lab.

use super::result::CompareResult;
use serde_json::json;
use talweg_lab::listing::{Card, Interface, Link, Listing, Menu, Topic};

pub(crate) fn listing() -> Listing {
    Listing {
        lab: super::LAB,
        position: 25,
        figures: &["table", "profile", "sensitivity", "tuning"],
        menu: Menu::Job,
        heading: "Is your optimizer better?",
        introduction: "Type a rule. It meets its rivals on a dozen problems, all tuned alike, and leaves as PyTorch code.",
        cards: vec![Card {
            topic: Topic::Jobs,
            title: "Compare on a suite",
            blurb: "Your optimizer against its rivals on a dozen problems, with the same budget and tuning for all.",
            link: Link::Lab,
            spec: json!({}),
            figure: "profile",
            alt: "Three optimizers' performance profiles",
        }],
        interface: Interface {
            key_types: &[("runs", "(NetworkRunSpec & { tune?: string[] })[]"), ("problems", "(string | object)[]")],
            ..Interface::returning::<CompareResult>()
        },
        studies: vec![],
        recorded: "[]",
        headline: None,
    }
}

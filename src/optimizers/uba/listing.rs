//! What the site, the manual and the TypeScript types say about the `uba` lab.

use super::result::UbaResult;
use serde_json::json;
use talweg_lab::listing::{Card, GOAL_OR_GOALS, Headline, Interface, Link, Listing, Menu, Topic, with_own_table};

pub(crate) fn listing() -> Listing {
    Listing {
        lab: super::LAB,
        position: 50,
        figures: &["rates", "ripples", "map", "run", "summary", "loss", "finals", "shapes"],
        menu: Menu::Papers { name: "UBA", subject: "A schedule for a budget" },
        heading: "UBA: a learning-rate schedule for a fixed budget",
        introduction: "Drag the learning rates to lower their worst case, then train a network with each schedule.",
        cards: vec![Card {
            topic: Topic::Optimizers,
            title: "UBA",
            blurb: "A learning-rate schedule for a fixed number of steps, with one parameter for its shape.",
            link: Link::Lab,
            spec: json!({}),
            figure: "rates",
            alt: "Each schedule's rates over the steps",
        }],
        interface: Interface {
            variants: vec![json!({"preset": "training"}), json!({"preset": "landscape"}), with_own_table()],
            key_types: &[GOAL_OR_GOALS],
            ..Interface::returning::<UbaResult>()
        },
        studies: super::studies::studies(),
        recorded: include_str!("recorded.json"),
        headline: Some(Headline {
            paper: "UBA",
            claim: "UBA consistently beats the usual learning-rate schedules, across tasks and training budgets.",
            limits: "A small network and two data sets. The paper trains ResNets and language models.",
            can_be_confirmed: true,
            part: super::studies::part,
        }),
    }
}

//! What the site, the manual and the TypeScript types say about the `tyr-pruner` lab.

use super::claims::ACCURACY_LABEL;
use super::result::TyrResult;
use crate::pretrained;
use serde_json::json;
use talweg_lab::claims::Test;
use talweg_lab::listing::{Card, Headline, Interface, Link, Listing, Menu, Topic};
use talweg_lab::studies::Record;

pub(crate) fn listing() -> Listing {
    Listing {
        lab: super::LAB,
        position: 220,
        figures: &["units", "summary", "supernet", "fitness", "samples", "sparsities", "export"],
        menu: Menu::Papers { name: "Týr-the-Pruner", subject: "Prune a language model" },
        heading: "Týr-the-Pruner: remove half of a language model",
        introduction: "Watch the search, then drag each layer's sparsity and try to beat it.",
        cards: vec![Card {
            topic: Topic::LanguageModels,
            title: "Týr-the-Pruner",
            blurb: "A search decides how many heads and neurons to prune from each layer.",
            link: Link::Lab,
            spec: json!({"preset": "quick", "iterations": 1, "generations": 3, "baselines": []}),
            figure: "supernet",
            alt: "The share that is pruned from each sublayer",
        }],
        interface: Interface {
            key_types: &[("held", "Record<string, number>")],
            resolves_every_key: true,
            ..Interface::returning::<TyrResult>()
        },
        studies: super::studies::studies(),
        recorded: include_str!("recorded.json"),
        headline: Some(Headline {
            paper: "Týr-the-Pruner",
            claim: "By searching for each layer's sparsity, Týr-the-Pruner removes half of a language model and keeps 97% \
                    of its performance.",
            limits: "Our model of 241,024 weights, and two pretrained ones of 82 and 135 million with a brief search, all \
                     scored on the next token. The paper prunes up to 70 billion, and scores answers to questions.",
            can_be_confirmed: true,
            part,
        }),
    }
}

fn part(record: &Record, test: &Test) -> String {
    if test.label == ACCURACY_LABEL {
        "for keeping 97% of the next-token accuracy".into()
    } else {
        format!("against equal sparsity on {}", pretrained::model_of(record))
    }
}

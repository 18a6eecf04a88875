//! What the site, the manual and the TypeScript types say about the `learning-to-watermark` lab.

use super::result::WatermarkResult;
use crate::pretrained;
use serde_json::json;
use talweg_lab::claims::Test;
use talweg_lab::listing::{Card, Headline, Interface, Link, Listing, Menu, Topic};
use talweg_lab::studies::Record;

pub(crate) fn listing() -> Listing {
    Listing {
        lab: super::LAB,
        position: 230,
        figures: &[
            "paragraph",
            "entropy",
            "evidence",
            "decisions",
            "detector",
            "tradeoff",
            "summary",
            "scores",
            "selector",
            "training",
            "gradients",
            "export",
        ],
        menu: Menu::Papers { name: "LTW", subject: "Learn where to watermark" },
        heading: "LTW: learning which tokens of a text to watermark",
        introduction: "Edit the marked text, and see if the detector still finds the mark.",
        cards: vec![Card {
            topic: Topic::LanguageModels,
            title: "Learning to Watermark",
            blurb: "A small network learns which tokens of a generated text to watermark.",
            link: Link::Lab,
            spec: json!({"preset": "quick", "steps": 25, "prompts": 0}),
            figure: "selector",
            alt: "Tokens on a contour map of the selector's output",
        }],
        interface: Interface { resolves_every_key: true, ..Interface::returning::<WatermarkResult>() },
        studies: super::studies::studies(),
        recorded: include_str!("recorded.json"),
        headline: Some(Headline {
            paper: "Learning to Watermark",
            claim: "By learning which tokens to watermark, LTW gives better text than other watermarks, and is no less \
                    detectable.",
            limits: "A model so small that even unmarked text is nonsense, where the loss to SWEET is only 1%. On two \
                     pretrained ones, 32 short texts for each key leave wide intervals.",
            can_be_confirmed: true,
            part,
        }),
    }
}

fn part(record: &Record, test: &Test) -> String {
    let baseline = if test.label.contains(super::KGW.title) { "KGW" } else { "SWEET" };
    format!("against {baseline} on {}", pretrained::model_of(record))
}

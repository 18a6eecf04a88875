//! What the site, the manual and the TypeScript types say about the `covering` lab.

use super::result::CoveringResult;
use serde_json::json;
use talweg_lab::listing::{Card, Headline, Interface, Link, Listing, Menu, Topic};

pub fn listing() -> Listing {
    Listing {
        lab: super::LAB,
        position: 125,
        figures: &[
            "cover",
            "summary",
            "centres",
            "attempts",
            "convergence",
            "restarts",
            "above",
            "front",
            "coverage",
            "files",
        ],
        menu: Menu::Papers { name: "Covering", subject: "Balls by smoothed descent" },
        heading: "Covering a shape with balls, by smoothed descent",
        introduction: "Find the least radius with which some balls cover a shape. Choose one, draw it, or import it.",
        cards: cards(),
        interface: Interface {
            variants: vec![json!({"ask": "count"}), json!({"shape": "drawn"})],
            key_types: &[
                ("shape", "string | object"),
                ("centres", "number[][]"),
                ("sketch", "number[][][]"),
                ("walls", "string | object"),
                ("fixed", "string | object"),
                ("candidates", "string | object"),
            ],
            ..Interface::returning::<CoveringResult>()
        },
        studies: super::studies::studies(),
        recorded: include_str!("recorded.json"),
        headline: Some(Headline {
            paper: "Covering with balls",
            claim: "Smoothed zeroth-order descent with random restarts finds optimal covers (for us, within 2%), also of \
                    complicated non-convex sets.",
            limits: "A reconstruction from the abstract. Where no optimum is proved or published, we only match \
                     our own longest search.",
            can_be_confirmed: true,
            part: super::studies::part,
        }),
    }
}

fn cards() -> Vec<Card> {
    vec![
        Card {
            topic: Topic::WithoutGradients,
            title: "Covering with balls",
            blurb: "Smoothed descent moves the centres until small balls cover the whole shape.",
            link: Link::Lab,
            spec: json!({"shape": "two_holes", "n": 11, "restarts": 3, "baselines": []}),
            figure: "cover",
            alt: "Eleven disks that cover a polygon with two holes",
        },
        Card {
            topic: Topic::Jobs,
            title: "Cover a floor plan",
            blurb: "Import an outline, give the sensors' range, and learn how many it takes.",
            link: Link::Tool("sensors"),
            spec: json!({"shape": "floor-plan", "n": 15, "inside": true, "restarts": 2, "baselines": []}),
            figure: "cover",
            alt: "Fifteen sensors' ranges on a floor plan",
        },
    ]
}

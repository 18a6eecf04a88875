//! What the site, the manual and the TypeScript types say about the `sweep` lab.

use super::result::SweepResult;
use serde_json::json;
use talweg_lab::listing::{Card, Interface, Link, Listing, Menu, Topic};

pub(crate) fn listing() -> Listing {
    Listing {
        lab: super::LAB,
        position: 20,
        figures: &["map", "landscape", "summary"],
        menu: Menu::Job,
        heading: "Map starts and settings",
        introduction: "Each pixel is a whole run. Click one to open it.",
        cards: cards(),
        interface: Interface {
            key_types: &[("constraints", "string[] | string")],
            resolves_every_key: true,
            ..Interface::returning::<SweepResult>()
        },
        studies: vec![],
        recorded: "[]",
        headline: None,
    }
}

fn cards() -> Vec<Card> {
    vec![
        Card {
            topic: Topic::Jobs,
            title: "Map every start",
            blurb: "Each pixel is a whole run. See which minimum it reaches, or which settings are stable.",
            link: Link::Spec,
            spec: json!({"resolution": 512}),
            figure: "map",
            alt: "Starting points, coloured by the minimum that each run reaches",
        },
        Card {
            topic: Topic::Maps,
            title: "Adam among three minima",
            blurb: "The roots of z³ = 1, and which of them Adam finds from each start.",
            link: Link::Spec,
            spec: json!({
                "resolution": 512,
                "formula": "(x^3 - 3x y^2 - 1)^2 + (3x^2 y - y^3)^2",
                "bounds": [[-2, 2], [-1.5, 1.5]],
                "steps": 200,
                "run": {"optimizer": "adam", "lr": 0.3},
            }),
            figure: "map",
            alt: "Starting points, coloured by the root that Adam reaches",
        },
        Card {
            topic: Topic::Maps,
            title: "Rate × momentum",
            blurb: "The edge of stability is a straight line, and the fastest runs lie just inside it.",
            link: Link::Spec,
            spec: json!({
                "resolution": 512,
                "preset": "valley",
                "colour": "steps",
                "steps": 300,
                "x": {"param": "lr", "range": [0.001, 0.18]},
                "y": {"param": "momentum", "range": [0, 0.98]},
            }),
            figure: "map",
            alt: "Steps to convergence for each rate and momentum",
        },
        Card {
            topic: Topic::Maps,
            title: "Rate × schedule shape",
            blurb: "How UBA's φ trades early progress against late noise.",
            link: Link::Spec,
            spec: json!({
                "resolution": 512,
                "preset": "noisy",
                "run": {"optimizer": "adam", "schedule": {"kind": "uba"}},
                "x": {"param": "lr", "range": [0.003, 3], "log": true},
                "y": {"param": "phi"},
            }),
            figure: "map",
            alt: "The final loss for each rate and each φ",
        },
    ]
}

//! What the site, the manual and the TypeScript types say about the `training` lab.

use super::presets::{EDGE_OF_STABILITY, GROKKING, MODE_CONNECTIVITY};
use super::result::TrainingResult;
use serde_json::json;
use talweg_lab::listing::{Card, Interface, Link, Listing, Menu, Topic, with_own_table};

pub(crate) fn listing() -> Listing {
    Listing {
        lab: super::LAB,
        position: 30,
        figures: &[
            "plane",
            "loss",
            "accuracy",
            "surface",
            "slice",
            "slice-surface",
            "rate",
            "summary",
            "boundary",
            "columns",
            "predictions",
            "export",
            "sharpness",
            "spectrum",
            "sharp-plane",
            "twin",
            "twin-plane",
            "grokking",
            "lesson",
            "tuning",
            "seeds",
            "verdict",
        ],
        menu: Menu::Job,
        heading: "Train a network",
        introduction: "Race optimizers on digits or on your own table, and see the landscape that they came down.",
        cards: cards(),
        interface: Interface {
            variants: vec![with_own_table()],
            key_types: &[("runs", "NetworkRunSpec[]")],
            ..Interface::returning::<TrainingResult>()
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
            title: "Train a network",
            blurb: "Bring a table of examples, see the landscape of the run, and take the model away.",
            link: Link::Lab,
            spec: json!({
                "preset": "spirals",
                "steps": 300,
                "resolution": 21,
                "runs": [{"optimizer": "adam", "lr": 0.03}],
            }),
            figure: "plane",
            alt: "A training run on a contour map of the loss",
        },
        Card {
            topic: Topic::Dynamics,
            title: "The edge of stability",
            blurb: "The sharpness rises until gradient descent can just bear it, and stays there.",
            link: Link::Spec,
            spec: json!({"preset": EDGE_OF_STABILITY}),
            figure: "sharpness",
            alt: "Two curves of sharpness that rise to their dashed thresholds",
        },
        Card {
            topic: Topic::Dynamics,
            title: "Grokking",
            blurb: "A network learns its sums by heart, and only later how to add.",
            link: Link::Spec,
            spec: json!({"preset": GROKKING}),
            figure: "grokking",
            alt: "The test accuracy rises long after the training accuracy",
        },
        Card {
            topic: Topic::Dynamics,
            title: "The path between two minima",
            blurb: "Put one network's hidden units in the other's order, and the ridge between them shrinks.",
            link: Link::Spec,
            spec: json!({"preset": MODE_CONNECTIVITY}),
            figure: "twin-plane",
            alt: "Three minima on a contour map, two of them in one valley",
        },
    ]
}

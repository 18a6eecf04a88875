//! What the site, the manual and the TypeScript types say about the `training-map` lab.

use super::presets::{FRACTAL, MUP};
use super::result::TrainingMapResult;
use serde_json::json;
use talweg_lab::listing::{Card, Interface, Link, Listing, Menu, Topic, with_own_table};

pub(crate) fn listing() -> Listing {
    Listing {
        lab: super::LAB,
        position: 35,
        figures: &["map", "lesson", "profile", "transfer", "standard", "summary", "columns"],
        menu: Menu::More { name: "Training map", subject: "A network in every pixel" },
        heading: "A network in every pixel",
        introduction: "Each pixel trains a network from start to finish. Click one to open it.",
        cards: cards(),
        interface: Interface {
            variants: vec![with_own_table()],
            key_types: &[("run", "NetworkRunSpec")],
            ..Interface::returning::<TrainingMapResult>()
        },
        studies: vec![],
        recorded: "[]",
        headline: None,
    }
}

fn cards() -> Vec<Card> {
    vec![
        Card {
            topic: Topic::Dynamics,
            title: "The fractal boundary of trainability",
            blurb: "Each pixel trains a network at two rates. Zoom in on where it begins to diverge.",
            link: Link::Spec,
            spec: json!({"preset": FRACTAL}),
            figure: "map",
            alt: "Filaments of blue and gold, where training runs converge and diverge",
        },
        Card {
            topic: Topic::Dynamics,
            title: "μP: tune narrow, train wide",
            blurb: "The best rate moves as a network widens, unless each layer is scaled for it.",
            link: Link::Spec,
            spec: json!({"preset": MUP}),
            figure: "transfer",
            alt: "The loss against the rate for five widths, with their lowest points above one another",
        },
    ]
}

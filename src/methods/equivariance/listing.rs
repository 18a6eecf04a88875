//! What the site, the manual and the TypeScript types say about the `equivariance` lab.

use super::result::EquivarianceResult;
use serde_json::json;
use talweg_lab::listing::{Card, Headline, Interface, Link, Listing, Menu, Topic};

pub(crate) fn listing() -> Listing {
    Listing {
        lab: super::LAB,
        position: 40,
        figures: &[
            "plane",
            "loss",
            "weights",
            "weights-network",
            "basins",
            "saddle",
            "relaxed-weights",
            "relaxed-weights-network",
            "detector",
            "surface",
            "distance",
            "curvature",
        ],
        menu: Menu::Papers { name: "Symmetry", subject: "Traps of equivariant networks" },
        heading: "Equivariant networks: how tied weights trap descent",
        introduction: "Click to start on either side of the diagonal. Then relax the constraint.",
        cards: vec![Card {
            topic: Topic::Networks,
            title: "Traps of equivariant networks",
            blurb: "Tying a network's weights can cut its landscape in two, with the answer on the other side.",
            link: Link::Lab,
            spec: json!({"preset": "quick"}),
            figure: "plane",
            alt: "Two basins of a loss, divided by a wall",
        }],
        interface: Interface {
            key_types: &[("teacher", "string | number[][]")],
            resolves_every_key: true,
            ..Interface::returning::<EquivarianceResult>()
        },
        studies: super::studies::studies(),
        recorded: include_str!("recorded.json"),
        headline: Some(Headline {
            paper: "Equivariance traps",
            claim: "Hidden symmetries can trap an equivariant network in a local minimum, and relaxing the constraint \
                    sometimes frees it.",
            limits: "A reconstruction from the abstract, on small teacher networks of our own.",
            can_be_confirmed: true,
            part: super::studies::part,
        }),
    }
}

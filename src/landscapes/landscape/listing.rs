//! What the site, the manual and the TypeScript types say about the `landscape` lab.

use super::result::LandscapeResult;
use serde_json::json;
use talweg_lab::listing::{Card, Interface, Link, Listing, Menu, Topic};

pub(crate) fn listing() -> Listing {
    Listing {
        lab: super::LAB,
        position: 10,
        figures: &[
            "map",
            "convergence",
            "rate",
            "surface",
            "rule",
            "summary",
            "distance",
            "tuning",
            "seeds",
            "verdict",
            "violation",
            "kkt",
            "line-search",
        ],
        menu: Menu::Job,
        heading: "Race optimizers downhill",
        introduction: "Type a function, drag the start, and pause on any step to see why it went that way.",
        cards: cards(),
        interface: Interface {
            key_types: &[("constraints", "string[] | string")],
            resolves_every_key: true,
            ..Interface::returning::<LandscapeResult>()
        },
        studies: vec![],
        recorded: "[]",
        headline: None,
    }
}

fn cards() -> Vec<Card> {
    vec![
        Card {
            topic: Topic::Races,
            title: "A narrow valley",
            blurb: "The steep direction limits the rate, and the flat one takes all the time.",
            link: Link::Spec,
            spec: json!({"preset": "valley"}),
            figure: "map",
            alt: "Optimizers' paths along a narrow valley",
        },
        Card {
            topic: Topic::Jobs,
            title: "Race optimizers",
            blurb: "Type a function, constraints or an update rule of your own, and follow each step.",
            link: Link::Spec,
            spec: json!({"preset": "himmelblau"}),
            figure: "map",
            alt: "Optimizers' paths on a contour map with four minima",
        },
        Card {
            topic: Topic::Races,
            title: "Walls that call for clipping",
            blurb: "Where curvature grows with the gradient, Clipped Scion can keep a large rate.",
            link: Link::Spec,
            spec: json!({"preset": "cosh"}),
            figure: "map",
            alt: "Optimizers' paths between steep walls",
        },
        Card {
            topic: Topic::Races,
            title: "A field of traps",
            blurb: "Gradients see only the nearest dip. A population sees the bowl, at forty times the cost.",
            link: Link::Spec,
            spec: json!({"preset": "rastrigin"}),
            figure: "map",
            alt: "Optimizers' paths among many local minima",
        },
        Card {
            topic: Topic::Races,
            title: "Under constraints",
            blurb: "SQP, an interior point and an augmented Lagrangian each reach the corner in their own way.",
            link: Link::Spec,
            spec: json!({"preset": "disc"}),
            figure: "map",
            alt: "Three solvers' paths to the corner of a feasible region",
        },
        Card {
            topic: Topic::Races,
            title: "Line searches and trust regions",
            blurb: "Pause on a step to see the model, the region and the lengths that were tried.",
            link: Link::Spec,
            spec: json!({
                "preset": "rosenbrock", "steps": 60, "measure": "distance",
                "runs": [{"optimizer": "trust-region"}, {"optimizer": "bfgs"}, {"optimizer": "nonlinear-cg"}],
            }),
            figure: "map",
            alt: "Three textbook methods in Rosenbrock's valley",
        },
    ]
}

//! What the site, the manual and the TypeScript types say about the `bayes` lab.

use super::result::BayesResult;
use crate::planner::keys::{CONSTRAINTS, STEPS};
use serde_json::json;
use talweg_lab::listing::{Card, GOAL_OR_GOALS, Interface, Link, Listing, Menu, Topic};

/// The lab `infinity-gp` has the same.
pub(crate) const FIGURES: &[&str] = &[
    "posterior",
    "uncertainty",
    "acquisition",
    "density",
    "weights",
    "surfaces",
    "regret",
    "summary",
    "suggestions",
    "table",
    "progress",
    "validation",
    "importance",
    "predictions",
    "replay",
    "found",
    "front",
    "parallel",
    "slice-N",
];

pub(crate) fn listing() -> Listing {
    Listing {
        lab: super::LAB,
        position: 100,
        figures: FIGURES,
        menu: Menu::More { name: "Bayes", subject: "A minimum in few evaluations" },
        heading: "Bayesian optimization: a minimum in few evaluations",
        introduction: "Play the search, or click the first figure to evaluate a point of your own.",
        cards: cards(),
        interface: Interface {
            variants: vec![
                json!({"method": "random"}),
                json!({"preset": "table"}),
                json!({"preset": "table", "outcomes": ["yield", "impurity"], "goal": "min"}),
                json!({"formula": "x + y + z"}),
            ],
            key_types: &[
                GOAL_OR_GOALS,
                CONSTRAINTS,
                STEPS,
                ("observations", "{ x: number[]; y?: number; crash?: boolean }[]"),
            ],
            ..Interface::returning::<BayesResult>()
        },
        studies: super::studies::studies(),
        recorded: include_str!("recorded.json"),
        headline: None,
    }
}

fn cards() -> Vec<Card> {
    vec![
        Card {
            topic: Topic::WithoutGradients,
            title: "Bayesian optimization",
            blurb: "A model of the results so far finds a minimum in a few dozen evaluations.",
            link: Link::Lab,
            spec: json!({"evaluations": 30, "baselines": [], "seeds": 1}),
            figure: "posterior",
            alt: "A Gaussian process's prediction, with the evaluated points",
        },
        Card {
            topic: Topic::Jobs,
            title: "Plan experiments",
            blurb: "Paste a spreadsheet, and get the next batch with its predictions.",
            link: Link::Tool("experiments"),
            spec: json!({"preset": "table"}),
            figure: "posterior",
            alt: "The predicted yield, with past and suggested experiments",
        },
    ]
}

//! What the site, the manual and the TypeScript types say about the `mobo-osd` lab.

use super::result::MoboResult;
use crate::planner::keys::{CONSTRAINTS, STEPS};
use serde_json::json;
use talweg_lab::listing::{Card, GOAL_OR_GOALS, Headline, Interface, Link, Listing, Menu, Topic};

pub(crate) fn listing() -> Listing {
    Listing {
        lab: super::LAB,
        position: 120,
        figures: &[
            "front",
            "parallel",
            "hypervolume",
            "summary",
            "pareto",
            "suggestions",
            "table",
            "posterior",
            "slice-N",
            "progress",
            "validation",
            "importance",
            "predictions",
            "replay",
            "found",
        ],
        menu: Menu::Papers { name: "MOBO-OSD", subject: "Find a Pareto front" },
        heading: "MOBO-OSD: batches that spread along a Pareto front",
        introduction: "Play the rounds to see each batch chosen, or type objectives of your own.",
        cards: vec![Card {
            topic: Topic::WithoutGradients,
            title: "MOBO-OSD",
            blurb: "Parallel search lines find the best trade-offs between several objectives.",
            link: Link::Lab,
            spec: json!({"evaluations": 40, "baselines": [], "seeds": 1}),
            figure: "front",
            alt: "Evaluated points along a Pareto front",
        }],
        interface: Interface {
            variants: vec![json!({"method": "sobol"}), json!({"preset": "table"})],
            key_types: &[GOAL_OR_GOALS, CONSTRAINTS, STEPS, ("objectives", "string[]"), ("labels", "string[]")],
            ..Interface::returning::<MoboResult>()
        },
        studies: super::studies::studies(),
        recorded: include_str!("recorded.json"),
        headline: Some(Headline {
            paper: "MOBO-OSD",
            claim: "MOBO-OSD consistently finds better Pareto fronts than leading methods of multi-objective Bayesian \
                    optimization, on two to six objectives.",
            limits: "A reconstruction from a summary, with 60 evaluations and only some of the paper's baselines.",
            can_be_confirmed: true,
            part: Headline::by_label,
        }),
    }
}

//! What the site, the manual and the TypeScript types say about the `fit` lab.

use super::result::FitResult;
use serde_json::json;
use talweg_lab::listing::{Card, Interface, Link, Listing, Menu, Topic};

pub(crate) fn listing() -> Listing {
    Listing {
        lab: super::LAB,
        position: 27,
        figures: &["curve", "parameters", "residuals", "landscape", "convergence", "correlations", "predictions"],
        menu: Menu::Job,
        heading: "Fit a curve",
        introduction: "Paste a table, and type a model in its column names.",
        cards: vec![Card {
            topic: Topic::Jobs,
            title: "Fit a curve",
            blurb: "Your model on your table, with standard errors, and the landscape that the fit came down.",
            link: Link::Lab,
            spec: json!({}),
            figure: "curve",
            alt: "Measurements with a fitted curve and its confidence band",
        }],
        interface: Interface {
            key_types: &[
                ("data", "string | unknown[][]"),
                ("start", "Record<string, number>"),
                ("constraints", "string[] | string"),
                (
                    "runs",
                    "(RunSpec | { optimizer: \"svrg\"; lr?: number; snapshot_every?: number; schedule?: ScheduleSpec; label?: string })[]",
                ),
                ("across", "string"),
                ("up", "string"),
            ],
            ..Interface::returning::<FitResult>()
        },
        studies: vec![],
        recorded: "[]",
        headline: None,
    }
}

//! What the site, the manual and the TypeScript types say about the `infinity-gp` lab.

use serde_json::json;
use talweg_lab::claims::Test;
use talweg_lab::listing::{Card, Headline, Link, Listing, Menu, Topic};
use talweg_lab::studies::Record;

pub(crate) fn listing() -> Listing {
    Listing {
        lab: super::LAB,
        position: 110,
        figures: crate::bayes::FIGURES,
        menu: Menu::Papers { name: "∞-GP", subject: "Optimize despite outliers" },
        heading: "∞-GP: Bayesian optimization despite outliers",
        introduction: "Choose a kind of noise, or click the first figure to add an outlier.",
        cards: vec![Card {
            topic: Topic::WithoutGradients,
            title: "The ∞-GP",
            blurb: "A mixture of Gaussian processes sets crashed evaluations aside.",
            link: Link::Lab,
            spec: json!({"evaluations": 40, "baselines": [], "seeds": 1}),
            figure: "posterior",
            alt: "The ∞-GP's prediction, with crashed evaluations among the points",
        }],
        interface: crate::bayes::listing().interface,
        studies: super::studies::studies(),
        recorded: include_str!("recorded.json"),
        headline: Some(Headline {
            paper: "∞-GP",
            claim: "The ∞-GP finds better optima than leading methods of Bayesian optimization, notably on \
                    heavy-tailed and non-stationary rewards.",
            limits: "Our reconstruction cannot adapt to regions, so the non-stationary test may wrong the paper. \
                     Crashes are our scenario, and do not count.",
            can_be_confirmed: true,
            part: by_noise,
        }),
    }
}

fn by_noise(record: &Record, _: &Test) -> String {
    let is_heavy_tailed = record.resolved["noise"] == "heavy";
    if is_heavy_tailed { "under heavy-tailed noise" } else { "on a non-stationary function" }.into()
}

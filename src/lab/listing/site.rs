//! A lab's entries in the home page's menu and gallery.

use serde::Serialize;
use serde_json::Value;

#[derive(Clone, Copy, Serialize)]
#[serde(tag = "place", rename_all = "snake_case")]
pub enum Menu {
    /// Its card among the [`Topic::Jobs`] gives it a link in the masthead.
    Job,
    /// An entry under "More labs".
    More { name: &'static str, subject: &'static str },
    /// An entry under "Papers".
    Papers { name: &'static str, subject: &'static str },
}

/// The sections of the gallery, from top to bottom.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Topic {
    /// The title of such a card is a verb and its object, and also stands in the masthead.
    #[serde(rename = "What you can do")]
    Jobs,
    #[serde(rename = "Papers on optimizers and schedules")]
    Optimizers,
    #[serde(rename = "Papers on networks and constraints")]
    Networks,
    #[serde(rename = "Papers on choosing data")]
    ChosenData,
    #[serde(rename = "Papers on policies")]
    Policies,
    #[serde(rename = "Papers on language models")]
    LanguageModels,
    #[serde(rename = "Search without gradients")]
    WithoutGradients,
    #[serde(rename = "More races")]
    Races,
    #[serde(rename = "More maps")]
    Maps,
    #[serde(rename = "The dynamics of training")]
    Dynamics,
}

/// A card of the gallery. `make gallery` runs its spec and saves the figure as its picture.
pub struct Card {
    pub topic: Topic,
    pub title: &'static str,
    pub blurb: &'static str,
    pub link: Link,
    /// Without the key `lab`, which is added.
    pub spec: Value,
    /// The id of a figure in the spec's report.
    pub figure: &'static str,
    /// The picture's alternative text.
    pub alt: &'static str,
}

/// What a card opens.
pub enum Link {
    /// The lab with its defaults.
    Lab,
    /// The experiment in the picture.
    Spec,
    /// An address that `www/src/site/playground.ts` knows by name.
    Tool(&'static str),
}

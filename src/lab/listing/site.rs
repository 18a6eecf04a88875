//! A lab's entries in the home page's menu and gallery.

use serde::Serialize;
use serde_json::Value;

#[derive(Clone, Copy, Serialize)]
#[serde(tag = "place", rename_all = "snake_case")]
pub enum Menu {
    /// A link in the masthead, which has room for only a few.
    Masthead { name: &'static str },
    /// An entry under "More papers".
    Papers { name: &'static str, subject: &'static str },
}

/// The sections of the gallery, from top to bottom.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Topic {
    Races,
    Maps,
    #[serde(rename = "The dynamics of training")]
    Dynamics,
    #[serde(rename = "Optimizers and schedules")]
    Optimizers,
    #[serde(rename = "Networks and constraints")]
    Networks,
    #[serde(rename = "Chosen data")]
    ChosenData,
    Policies,
    #[serde(rename = "Language models")]
    LanguageModels,
    #[serde(rename = "Without gradients")]
    WithoutGradients,
    Tools,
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
    /// An address that `www/src/site/playground.ts` knows by name. The gallery lists such cards in order of that name.
    Tool(&'static str),
}

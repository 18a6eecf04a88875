//! The page's wasm modules, which are all built from this crate. What a module lacks is dead code there.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Module {
    /// Landscapes on the CPU, and drawing.
    Core,
    /// The core with kernels, exports and steppers.
    Full,
    /// The papers' labs, with their drawing and exports.
    Methods,
    /// The labs that train networks, with their drawing and exports.
    Learning,
}

impl Module {
    /// The module being built; `None` for a build that has everything.
    const BUILT: Option<Self> = match cfg!(all(target_arch = "wasm32", feature = "web")) {
        false => None,
        true if cfg!(feature = "web-core") => Some(Self::Core),
        true if cfg!(feature = "web-methods") => Some(Self::Methods),
        true if cfg!(feature = "web-learning") => Some(Self::Learning),
        true => Some(Self::Full),
    };

    /// A text that only this module needs. In the others it would add to the page's first download.
    pub const fn told(self, text: &'static str) -> &'static str {
        if self.is_here() { text } else { "" }
    }

    /// Whether this build has that module's code.
    pub const fn is_here(self) -> bool {
        matches!(
            (Self::BUILT, self),
            (None, Self::Core | Self::Full | Self::Methods)
                | (Some(Self::Core), Self::Core)
                | (Some(Self::Full), Self::Core | Self::Full)
                | (Some(Self::Methods), Self::Methods)
        ) || (matches!(self, Self::Learning) && cfg!(feature = "learning"))
    }
}

pub const HAS_PAPERS: bool = Module::Methods.is_here() || Module::Learning.is_here();
pub const HAS_GPU: bool = Module::Full.is_here() || HAS_PAPERS;

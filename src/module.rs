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
}

impl Module {
    /// The module being built; `None` for a build that has everything.
    const BUILT: Option<Self> = match cfg!(all(target_arch = "wasm32", feature = "web")) {
        false => None,
        true if cfg!(feature = "web-core") => Some(Self::Core),
        true if cfg!(feature = "web-methods") => Some(Self::Methods),
        true => Some(Self::Full),
    };

    /// Whether this build has that module's code.
    pub const fn is_here(self) -> bool {
        matches!(
            (Self::BUILT, self),
            (None, _)
                | (Some(Self::Core), Self::Core)
                | (Some(Self::Full), Self::Core | Self::Full)
                | (Some(Self::Methods), Self::Methods)
        )
    }
}

pub const HAS_METHODS: bool = Module::Methods.is_here();
pub const HAS_GPU: bool = Module::Full.is_here() || HAS_METHODS;

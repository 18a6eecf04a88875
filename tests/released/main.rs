//! What release 0.1.0 promised: the Rust API, the command, and each lab's keys. The fixtures must never change.

mod api;

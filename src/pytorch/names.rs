//! Users' names as Python identifiers.

use crate::module::library_names;

const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except finally \
    for from global if import in is lambda nonlocal not or pass raise return try while with yield";
/// What generated code and PyTorch use besides the library's definitions.
const TAKEN: &str = "self group state params param optimizer steps has_output_layer initial_lr max_lr min_lr dict super \
    float torch math json optim sched Tensor Any Callable Iterable Iterator NamedTuple LRScheduler ValueError \
    NotImplementedError START DATA T";

fn is_taken(name: &str) -> bool {
    KEYWORDS.split_whitespace().chain(TAKEN.split_whitespace()).chain(library_names()).any(|taken| taken == name)
}

/// A variable's identifier. Different names get different ones.
pub fn variable(name: &str) -> String {
    // Python would take some other letters for ASCII ones, or refuse them. No name of a rule begins with an underscore.
    if !name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_') {
        return name.chars().map(|letter| format!("_{:x}", u32::from(letter))).collect();
    }
    if is_taken(name.trim_end_matches('_')) { format!("{name}_") } else { name.into() }
}

/// `ScheduleFreeAdamW` for "Schedule-Free AdamW".
pub fn class(title: &str) -> String {
    let mut name = String::new();
    for word in title.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        name += &word[..1].to_ascii_uppercase();
        name += &word[1..];
    }
    if name.starts_with(|letter: char| letter.is_ascii_alphabetic()) && !is_taken(&name) {
        name
    } else {
        format!("My{name}")
    }
}

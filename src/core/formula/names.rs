//! How a run of letters is read: `xy` is x·y, `sinx` is sin x, and `alpha` is one name.

use super::Function;

#[rustfmt::skip]
const GREEK: &[(&str, char)] = &[
    ("alpha", 'α'), ("beta", 'β'), ("gamma", 'γ'), ("delta", 'δ'), ("epsilon", 'ε'), ("eps", 'ε'), ("zeta", 'ζ'),
    ("eta", 'η'), ("theta", 'θ'), ("kappa", 'κ'), ("lambda", 'λ'), ("mu", 'μ'), ("nu", 'ν'), ("pi", 'π'),
    ("rho", 'ρ'), ("sigma", 'σ'), ("tau", 'τ'), ("phi", 'φ'), ("psi", 'ψ'), ("omega", 'ω'),
];

pub(super) fn greek_letter(name: &str) -> Option<char> {
    GREEK.iter().find(|(spelled, _)| *spelled == name).map(|(_, letter)| *letter)
}

/// `β₁` becomes `beta1`, so that a name has one spelling in a spec.
pub(super) fn spelled_out(word: &str) -> String {
    let spell = |letter: char| match (GREEK.iter().find(|(_, greek)| *greek == letter), letter) {
        (Some((name, _)), _) => (*name).into(),
        (_, '₀'..='₉') => (letter as u32 - '₀' as u32).to_string(),
        _ => letter.to_string(),
    };
    word.chars().map(spell).collect()
}

pub(super) fn function_named(word: &str, in_rule: bool) -> Option<Function> {
    Function::all(in_rule).find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, function)| function)
}

/// The number of characters in the first name of `word`, where names may be written side by side.
pub(super) fn first_name_length(word: &[char], whole_words: &[&str]) -> usize {
    let starts_with = |name: &&str| {
        word.len() >= name.len() && name.chars().zip(word).all(|(expected, typed)| expected.eq_ignore_ascii_case(typed))
    };
    if let Some(length) = Function::all(false).map(|(name, _)| name).filter(starts_with).map(str::len).max() {
        return length;
    }
    let spelled = GREEK.iter().map(|(name, _)| *name).chain(whole_words.iter().copied());
    let stem = spelled.filter(starts_with).map(str::len).max().unwrap_or(1);
    let digits = |from: usize| word[from..].iter().take_while(|c| c.is_numeric()).count();
    match word.get(stem) {
        Some('_') if digits(stem + 1) > 0 => stem + 1 + digits(stem + 1),
        Some('_') => word.len(),
        _ => stem + digits(stem),
    }
}

/// One spelling for each name of a formula: `X` is `x`, `x_1` is `x1`, `PI` is `pi`.
pub(super) fn canonical(name: &str) -> String {
    let mut name = spelled_out(name);
    if let Some((stem, digits)) = name.split_once('_')
        && !digits.is_empty()
        && digits.chars().all(|c| c.is_ascii_digit())
    {
        name = format!("{stem}{digits}");
    }
    let lower = name.to_ascii_lowercase();
    let stem = lower.trim_end_matches(|c: char| c.is_ascii_digit());
    if matches!(stem, "x" | "y" | "z" | "pi") { lower } else { name }
}

//! Prints a syntax tree as plain text that parses back to the same value, and as MathML.

use super::names::greek_letter;
use super::{Comparison, Expr, Function};
use crate::scalar::Binary;
use crate::text::{escape_markup, format_exact};

/// An expression needs brackets inside one of higher precedence.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Comparison,
    Sum,
    Product,
    Sign,
    Power,
    Atom,
}

fn precedence(expr: &Expr) -> Precedence {
    match expr {
        Expr::Compare(..) => Precedence::Comparison,
        Expr::Chain(_, rest) if matches!(rest[0].0, Binary::Add | Binary::Sub) => Precedence::Sum,
        Expr::Chain(..) => Precedence::Product,
        Expr::Negate(_) => Precedence::Sign,
        Expr::Power(..) => Precedence::Power,
        Expr::Number(_) | Expr::Name(..) | Expr::Call(..) => Precedence::Atom,
    }
}

/// The comparison in ASCII and in markup.
pub fn relation(comparison: Comparison) -> (&'static str, &'static str) {
    match comparison {
        Comparison::Less => ("<", "&lt;"),
        Comparison::AtMost => ("<=", "≤"),
        Comparison::Greater => (">", "&gt;"),
        Comparison::AtLeast => (">=", "≥"),
        Comparison::Equal => ("==", "="),
        Comparison::NotEqual => ("!=", "≠"),
    }
}

/// Text with every product and ambiguous grouping explicit: `1/2x` is `(1/2)*x`.
pub fn plain(expr: &Expr) -> String {
    let within =
        |expr: &Expr, min: Precedence| if precedence(expr) < min { format!("({})", plain(expr)) } else { plain(expr) };
    match expr {
        Expr::Number(value) => format_exact(*value),
        Expr::Name(name, _) => name.clone(),
        Expr::Negate(a) => format!("-{}", within(a, Precedence::Power)),
        Expr::Power(a, b) => format!("{}^{}", within(a, Precedence::Atom), within(b, Precedence::Atom)),
        Expr::Compare(op, a, b) => {
            format!("{} {} {}", within(a, Precedence::Sum), relation(*op).0, within(b, Precedence::Sum))
        }
        Expr::Call(function, arguments) => {
            format!("{}({})", function.name(), arguments.iter().map(plain).collect::<Vec<_>>().join(", "))
        }
        Expr::Chain(first, rest) => {
            let mut text =
                within(first, if precedence(expr) == Precedence::Sum { Precedence::Sum } else { Precedence::Sign });
            let mut after_division = false;
            for (op, term) in rest {
                text = match op {
                    Binary::Add => format!("{text} + {}", within(term, Precedence::Product)),
                    Binary::Sub => format!("{text} - {}", within(term, Precedence::Product)),
                    Binary::Div => format!("{text}/{}", within(term, Precedence::Power)),
                    _ if after_division => format!("({text})*{}", within(term, Precedence::Power)),
                    _ => format!("{text}*{}", within(term, Precedence::Power)),
                };
                after_division = *op == Binary::Div;
            }
            text
        }
    }
}

fn fenced(open: &str, inner: &str, close: &str) -> String {
    // Stretching is for tall contents only: a stretchy bracket also takes more room beside it.
    let stretchy = inner.contains("<mfrac>");
    let fence = |sign: &str| format!("<mo stretchy=\"{stretchy}\" lspace=\"0\" rspace=\"0\">{sign}</mo>");
    format!("<mrow>{}{inner}{}</mrow>", fence(open), fence(close))
}

/// A name with its Greek letter, subscript and hat: `beta1`, `x_half`, `m_hat`.
pub fn name_mathml(name: &str) -> String {
    if let Some(bare) = name.strip_suffix("_hat").filter(|bare| !bare.ends_with("_hat")) {
        return format!("<mover accent=\"true\">{}<mo stretchy=\"false\">ˆ</mo></mover>", name_mathml(bare));
    }
    let (stem, subscript) = match name {
        "weight_decay" => ("wd", ""),
        "momentum" => ("mu", ""),
        _ => name
            .split_once('_')
            .unwrap_or_else(|| name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len())),
    };
    let stem = format!("<mi>{}</mi>", greek_letter(stem).map_or_else(|| escape_markup(stem), String::from));
    if subscript.is_empty() { stem } else { format!("<msub>{stem}<mn>{}</mn></msub>", escape_markup(subscript)) }
}

/// MathML, in brackets if its precedence is below `min`.
fn within(expr: &Expr, min: Precedence) -> String {
    if precedence(expr) < min { fenced("(", &mathml(expr), ")") } else { mathml(expr) }
}

fn is_word(expr: &Expr) -> bool {
    matches!(expr, Expr::Name(name, _) if is_long(name))
}

/// Factors side by side, with a dot where they would otherwise run together.
fn factors_mathml(factors: &[&Expr]) -> String {
    let mut row = within(factors[0], if factors.len() == 1 { Precedence::Comparison } else { Precedence::Product });
    for pair in factors.windows(2) {
        let previous = pair[0];
        let factor = pair[1];
        let is_fraction = matches!(factor, Expr::Chain(_, rest) if rest.iter().all(|(op, _)| *op == Binary::Div));
        let markup = if is_fraction { mathml(factor) } else { within(factor, Precedence::Power) };

        // Side by side, 2 and ½ would read as two and a half.
        let starts_with_number = markup.trim_start_matches("<msup>").trim_start_matches("<mrow>").starts_with("<mn>");
        row += if is_fraction || starts_with_number || is_word(factor) || is_word(previous) {
            "<mo lspace=\"0.15em\" rspace=\"0.15em\">·</mo>"
        } else if matches!(factor, Expr::Call(..)) {
            "<mspace width=\"0.17em\"></mspace>"
        } else {
            "<mspace width=\"0.05em\"></mspace>"
        };
        row += &markup;
    }
    format!("<mrow>{row}</mrow>")
}

fn product_mathml(first: &Expr, rest: &[(Binary, Expr)]) -> String {
    // Each run of factors, with the divisors that follow it, becomes one fraction, so `1/2x` shows as ½·x.
    let mut parts = Vec::new();
    let mut numerator = vec![first];
    let mut denominator = Vec::new();
    for (index, (op, term)) in rest.iter().enumerate() {
        if *op == Binary::Mul {
            numerator.push(term);
            continue;
        }
        denominator.push(term);
        if !matches!(rest.get(index + 1), Some((Binary::Div, _))) {
            parts.push(format!("<mfrac>{}{}</mfrac>", factors_mathml(&numerator), factors_mathml(&denominator)));
            numerator.clear();
            denominator.clear();
        }
    }

    match numerator[..] {
        [] => {}
        [only] => parts.push(within(only, Precedence::Power)),
        _ => parts.push(factors_mathml(&numerator)),
    }
    parts.join("<mo lspace=\"0.1em\" rspace=\"0.1em\">·</mo>")
}

/// Whether the name is a word, which would run into its neighbours without a dot.
fn is_long(name: &str) -> bool {
    let stem = name.split(|c: char| c == '_' || c.is_ascii_digit()).next().unwrap_or(name);
    stem.chars().count() > 1 && greek_letter(stem).is_none() && name != "momentum"
}

fn call_mathml(function: Function, arguments: &[Expr]) -> String {
    let list = arguments.iter().map(mathml).collect::<Vec<_>>().join("<mo>,</mo>");
    match function {
        Function::Sqrt => format!("<msqrt>{list}</msqrt>"),
        Function::Root => format!("<mroot>{}{}</mroot>", mathml(&arguments[0]), mathml(&arguments[1])),
        Function::Abs => fenced("|", &list, "|"),
        Function::Norm => fenced("‖", &list, "‖"),
        Function::Dot => fenced("⟨", &list, "⟩"),
        Function::Grad => format!("<mi mathvariant=\"normal\">∇</mi><mi>f</mi>{}", fenced("(", &list, ")")),
        Function::Loss => format!("<mi>f</mi>{}", fenced("(", &list, ")")),
        _ => format!("<mi>{}</mi>{}", function.name(), fenced("(", &list, ")")),
    }
}

/// The terms of a sum, each with its sign, so that a page can break lines between them.
pub fn mathml_terms(expr: &Expr) -> Vec<String> {
    match expr {
        Expr::Chain(first, rest) if precedence(expr) == Precedence::Sum => {
            let signed = |(op, term): &(Binary, Expr)| {
                let sign = if *op == Binary::Add { '+' } else { '−' };
                format!("<mo form=\"infix\">{sign}</mo>{}", within(term, Precedence::Product))
            };
            std::iter::once(within(first, Precedence::Sum)).chain(rest.iter().map(signed)).collect()
        }
        _ => vec![mathml(expr)],
    }
}

/// One MathML element, to be placed inside `<math>`.
pub fn mathml(expr: &Expr) -> String {
    let inner = match expr {
        Expr::Number(value) => return format!("<mn>{}</mn>", format_exact(*value).replace('-', "−")),
        Expr::Name(name, _) => return name_mathml(name),
        Expr::Power(a, b) => return format!("<msup>{}{}</msup>", within(a, Precedence::Atom), mathml(b)),
        Expr::Negate(a) => format!("<mo>−</mo>{}", within(a, Precedence::Product)),
        Expr::Compare(op, a, b) => {
            format!("{}<mo>{}</mo>{}", within(a, Precedence::Sum), relation(*op).1, within(b, Precedence::Sum))
        }
        Expr::Call(function, arguments) => call_mathml(*function, arguments),
        Expr::Chain(..) if precedence(expr) == Precedence::Sum => mathml_terms(expr).concat(),
        Expr::Chain(first, rest) => product_mathml(first, rest),
    };
    format!("<mrow>{inner}</mrow>")
}

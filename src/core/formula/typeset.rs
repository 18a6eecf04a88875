//! A tree as people read it: plain text that parses back to the same value, and MathML.

use super::names::greek_letter;
use super::{Comparison, Expr, Function};
use crate::scalar::Binary;
use crate::text::{escape_markup, format_exact};

/// How tightly an expression holds together; a looser one needs brackets inside a tighter one.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Comparison,
    Sum,
    Product,
    Sign,
    Power,
    Atom,
}

fn binding(expr: &Expr) -> Binding {
    match expr {
        Expr::Compare(..) => Binding::Comparison,
        Expr::Chain(_, rest) if matches!(rest[0].0, Binary::Add | Binary::Sub) => Binding::Sum,
        Expr::Chain(..) => Binding::Product,
        Expr::Negate(_) => Binding::Sign,
        Expr::Power(..) => Binding::Power,
        Expr::Number(_) | Expr::Name(..) | Expr::Call(..) => Binding::Atom,
    }
}

/// The comparison in ASCII and in markup.
pub(super) fn relation(comparison: Comparison) -> (&'static str, &'static str) {
    match comparison {
        Comparison::Less => ("<", "&lt;"),
        Comparison::AtMost => ("<=", "≤"),
        Comparison::Greater => (">", "&gt;"),
        Comparison::AtLeast => (">=", "≥"),
        Comparison::Equal => ("==", "="),
    }
}

/// Text with every product and ambiguous grouping explicit: `1/2x` is `(1/2)*x`.
pub fn plain(expr: &Expr) -> String {
    let within =
        |expr: &Expr, least: Binding| if binding(expr) < least { format!("({})", plain(expr)) } else { plain(expr) };
    match expr {
        Expr::Number(value) => format_exact(*value),
        Expr::Name(name, _) => name.clone(),
        Expr::Negate(a) => format!("-{}", within(a, Binding::Power)),
        Expr::Power(a, b) => format!("{}^{}", within(a, Binding::Atom), within(b, Binding::Atom)),
        Expr::Compare(op, a, b) => {
            format!("{} {} {}", within(a, Binding::Sum), relation(*op).0, within(b, Binding::Sum))
        }
        Expr::Call(function, arguments) => {
            format!("{}({})", function.name(), arguments.iter().map(plain).collect::<Vec<_>>().join(", "))
        }
        Expr::Chain(first, rest) => {
            let mut text = within(first, if binding(expr) == Binding::Sum { Binding::Sum } else { Binding::Sign });
            let mut after_division = false;
            for (op, term) in rest {
                text = match op {
                    Binary::Add => format!("{text} + {}", within(term, Binding::Product)),
                    Binary::Sub => format!("{text} - {}", within(term, Binding::Product)),
                    Binary::Div => format!("{text}/{}", within(term, Binding::Power)),
                    _ if after_division => format!("({text})*{}", within(term, Binding::Power)),
                    _ => format!("{text}*{}", within(term, Binding::Power)),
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

fn within(expr: &Expr, least: Binding) -> String {
    if binding(expr) < least { fenced("(", &mathml(expr), ")") } else { mathml(expr) }
}

fn product_mathml(first: &Expr, rest: &[(Binary, Expr)]) -> String {
    let join = |factors: &[&Expr]| -> String {
        let factor = |(index, expr): (usize, &&Expr)| {
            if index == 0 {
                return within(expr, if factors.len() == 1 { Binding::Comparison } else { Binding::Product });
            }
            let is_fraction = matches!(expr, Expr::Chain(_, rest) if rest.iter().all(|(op, _)| *op == Binary::Div));
            let markup = if is_fraction { mathml(expr) } else { within(expr, Binding::Power) };
            // Side by side, 2 and ½ would read as two and a half.
            let needs_dot =
                is_fraction || markup.trim_start_matches("<msup>").trim_start_matches("<mrow>").starts_with("<mn>");
            let is_word = |expr: &Expr| matches!(expr, Expr::Name(name, _) if is_long(name));
            let gap = match expr {
                _ if needs_dot || is_word(expr) || is_word(factors[index - 1]) => {
                    "<mo lspace=\"0.15em\" rspace=\"0.15em\">·</mo>"
                }
                Expr::Call(..) => "<mspace width=\"0.17em\"></mspace>",
                _ => "<mspace width=\"0.05em\"></mspace>",
            };
            format!("{gap}{markup}")
        };
        format!("<mrow>{}</mrow>", factors.iter().enumerate().map(factor).collect::<String>())
    };
    // Each stretch of factors up to a division becomes one fraction, so `1/2x` shows as ½·x.
    let mut parts = Vec::new();
    let mut top = vec![first];
    for (index, (op, term)) in rest.iter().enumerate() {
        if *op == Binary::Mul {
            top.push(term);
        } else if rest.get(index.wrapping_sub(1)).is_none_or(|(before, _)| *before == Binary::Mul) {
            let divisors: Vec<&Expr> =
                rest[index..].iter().take_while(|(op, _)| *op == Binary::Div).map(|(_, term)| term).collect();
            parts.push(format!("<mfrac>{}{}</mfrac>", join(&std::mem::take(&mut top)), join(&divisors)));
        }
    }
    match top[..] {
        [] => {}
        [only] => parts.push(within(only, Binding::Power)),
        _ => parts.push(join(&top)),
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
        Expr::Chain(first, rest) if binding(expr) == Binding::Sum => {
            let signed = |(op, term): &(Binary, Expr)| {
                let sign = if *op == Binary::Add { '+' } else { '−' };
                format!("<mo form=\"infix\">{sign}</mo>{}", within(term, Binding::Product))
            };
            std::iter::once(within(first, Binding::Sum)).chain(rest.iter().map(signed)).collect()
        }
        _ => vec![mathml(expr)],
    }
}

/// One MathML element, to be placed inside `<math>`.
pub fn mathml(expr: &Expr) -> String {
    let inner = match expr {
        Expr::Number(value) => return format!("<mn>{}</mn>", format_exact(*value).replace('-', "−")),
        Expr::Name(name, _) => return name_mathml(name),
        Expr::Power(a, b) => return format!("<msup>{}{}</msup>", within(a, Binding::Atom), mathml(b)),
        Expr::Negate(a) => format!("<mo>−</mo>{}", within(a, Binding::Product)),
        Expr::Compare(op, a, b) => {
            format!("{}<mo>{}</mo>{}", within(a, Binding::Sum), relation(*op).1, within(b, Binding::Sum))
        }
        Expr::Call(function, arguments) => call_mathml(*function, arguments),
        Expr::Chain(..) if binding(expr) == Binding::Sum => mathml_terms(expr).concat(),
        Expr::Chain(first, rest) => product_mathml(first, rest),
    };
    format!("<mrow>{inner}</mrow>")
}

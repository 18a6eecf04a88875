//! Constraints as they are typed: `x^2 + y^2 <= 1`, `x + y = 1` or `0 <= x <= 4`.

use super::declared::{Convention, Parsed, Reading};
use super::heading::Heading;
use super::markup::{starts_with, without_markup};
use super::{Comparison, Declared, Expr, Formula, Function, MAX_VARIABLES, free_names, names};
use crate::error::{Error, Result};
use crate::scalar::Binary;
use std::ops::Range;

/// Longer spellings come first.
const SIGNS: [(&str, Comparison); 14] = [
    ("\\leq", Comparison::AtMost),
    ("\\geq", Comparison::AtLeast),
    ("\\le", Comparison::AtMost),
    ("\\ge", Comparison::AtLeast),
    ("<=", Comparison::AtMost),
    ("=<", Comparison::AtMost),
    (">=", Comparison::AtLeast),
    ("=>", Comparison::AtLeast),
    ("==", Comparison::Equal),
    ("≤", Comparison::AtMost),
    ("≥", Comparison::AtLeast),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
    ("=", Comparison::Equal),
];

/// c(x) ≤ 0, or c(x) = 0.
#[derive(Debug)]
pub struct Relation {
    pub c: Formula,
    pub is_equality: bool,
    /// As it was typed, with both sides.
    pub expr: Expr,
    /// For a bound on a root: the same set, with both sides squared.
    pub squared: Option<Formula>,
}

/// One side of a relation, and the sign after it. The last side of a chain has none.
pub(super) type Side = (Range<usize>, Option<Comparison>);

pub(super) const NO_SIGN: &str =
    "A constraint needs <=, >= or =, as in x + y <= 1. Write x >= 1, y >= 1 rather than x, y >= 1.";

/// The chains of a line, which commas, semicolons and `and` separate.
pub(super) fn chains(text: &[char]) -> Result<Vec<Vec<Side>>> {
    let mut chains = vec![vec![]];
    let mut start = 0;
    let mut depth = 0;
    let mut index = 0;
    while index <= text.len() {
        let rest = &text[index..];
        depth +=
            rest.first().map_or(0, |&letter| i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter)));
        let is_whole =
            |sign: &str| !sign.starts_with('\\') || !rest.get(sign.len()).is_some_and(char::is_ascii_alphabetic);
        let sign = SIGNS.iter().find(|(sign, _)| depth == 0 && starts_with(rest, sign) && is_whole(sign));
        let separator = [",", ";", " and "].into_iter().find(|separator| depth == 0 && starts_with(rest, separator));
        if starts_with(rest, "!=") || starts_with(rest, "≠") {
            return Err(Error::spanning(
                index..index + 1,
                "A constraint has <=, >= or =. It cannot exclude one value.",
            ));
        }
        if sign.is_none() && separator.is_none() && !rest.is_empty() {
            index += 1;
            continue;
        }

        chains.last_mut().into_iter().for_each(|chain| chain.push((start..index, sign.map(|(_, sign)| *sign))));
        if sign.is_none() {
            chains.push(vec![]);
        }
        index += sign.map_or(separator.unwrap_or(" "), |(sign, _)| sign).chars().count();
        start = index;
    }
    let is_blank = |(span, _): &Side| text[span.clone()].iter().all(|letter| letter.is_whitespace());
    chains.retain(|chain: &Vec<Side>| chain.len() > 1 || !chain.iter().all(is_blank));
    Ok(chains)
}

pub(super) fn check_side(line: &[char], span: &Range<usize>) -> Result<()> {
    if line[span.clone()].iter().all(|letter| letter.is_whitespace()) {
        let around = span.start.saturating_sub(1)..span.end + 1;
        return Err(Error::spanning(around, "One side of this constraint is missing."));
    }
    Ok(())
}

pub(super) fn difference(a: Expr, b: Expr) -> Expr {
    Expr::Chain(Box::new(a), vec![(Binary::Sub, b)])
}

pub(super) fn renamed(expr: &Expr, rename: &dyn Fn(&str) -> String) -> Expr {
    let inner = |expr: &Expr| Box::new(renamed(expr, rename));
    match expr {
        Expr::Number(_) => expr.clone(),
        Expr::Name(name, span) => Expr::Name(rename(name), span.clone()),
        Expr::Negate(a) => Expr::Negate(inner(a)),
        Expr::Chain(first, rest) => {
            Expr::Chain(inner(first), rest.iter().map(|(op, term)| (*op, *inner(term))).collect())
        }
        Expr::Power(a, b) => Expr::Power(inner(a), inner(b)),
        Expr::Compare(comparison, a, b) => Expr::Compare(*comparison, inner(a), inner(b)),
        Expr::Call(function, arguments) => Expr::Call(*function, arguments.iter().map(|term| *inner(term)).collect()),
    }
}

struct RelationReader<'a> {
    declared: Declared<'a>,
    objective: &'a Formula,
    /// Whether a constraint may bring in a variable that the objective lacks.
    may_add_variables: bool,
}

impl RelationReader<'_> {
    fn side(&self, line: &[char], span: &Range<usize>) -> Result<Expr> {
        check_side(line, span)?;
        // The rest is blanked, so that an error points at the line as it was typed.
        let body = (0..span.end).map(|index| if span.contains(&index) { line[index] } else { ' ' }).collect();
        let Reading { counts_from_one, has_whole_words, .. } = self.objective.reading;
        let variables = if self.objective.variables[0] == "x1" { vec![] } else { self.objective.variables.clone() };
        let heading = Heading { variables, constants: self.objective.constants.clone(), is_python: has_whole_words };
        Ok(self.declared.read_body(heading, body, Convention { counts_from_one, ..Convention::default() })?.expr)
    }

    /// The objective's variables, and the further ones up to the last that `expr` has.
    fn variables(&self, expr: &Expr) -> Result<Vec<String>> {
        let is_constant = |name: &str| {
            self.objective.constants.iter().any(|known| known == name) || self.declared.constants.contains(&name)
        };
        let mut count = self.objective.dimension();
        for (name, span) in expr.names().into_iter().filter(|(name, _)| !is_constant(name)) {
            let most = if self.may_add_variables { MAX_VARIABLES } else { count };
            match (0..most).find(|&index| self.objective.variable(index) == name) {
                Some(index) => count = count.max(index + 1),
                None if super::declared::is_default_name(name)
                    || !self.may_add_variables && super::builtin_constant(name).is_none() =>
                {
                    let known = self.objective.variables.join(", ");
                    return Err(Error::spanning(
                        span,
                        format!("“{name}” is none of the variables, which are {known}."),
                    ));
                }
                None => {}
            }
        }
        Ok((0..count).map(|index| self.objective.variable(index)).collect())
    }

    fn compile(&self, expr: Expr) -> Result<Formula> {
        let variables = self.variables(&expr)?;
        let constants = free_names(&expr, &variables, &self.declared.constants)?;
        let source = super::typeset::plain(&expr);
        Ok(Formula::compile(source, Parsed { expr, variables, constants, reading: Reading::default() }))
    }

    fn relation(&self, left: Expr, sign: Comparison, right: Expr, span: Range<usize>) -> Result<Relation> {
        // A strict inequality has no minimum on its boundary, so it is read as the other.
        let sign = match sign {
            Comparison::Less => Comparison::AtMost,
            Comparison::Greater => Comparison::AtLeast,
            other => other,
        };
        let expr = Expr::Compare(sign, Box::new(left.clone()), Box::new(right.clone()));
        let [low, high] = if sign == Comparison::AtLeast { [right, left] } else { [left, right] };
        let c = self.compile(difference(low.clone(), high.clone()))?;
        if !c.has_variables() {
            return Err(Error::spanning(span, "This constraint has none of the variables."));
        }

        let square = |side: Expr| {
            Expr::Chain(Box::new(side.clone()), vec![(Binary::Mul, Expr::Call(Function::Abs, vec![side]))])
        };
        let is_root = matches!(low, Expr::Call(Function::Sqrt | Function::Hypot, _));
        let squared = is_root.then(|| self.compile(difference(square(low), square(high)))).transpose()?;
        Ok(Relation { c, is_equality: sign == Comparison::Equal, expr, squared })
    }

    /// Among x1, x2, …, a relation of `x` or `x_i` holds for each of them.
    fn for_each_coordinate(&self, sides: [Expr; 2]) -> Vec<[Expr; 2]> {
        let is_vector = |name: &str| ["x", "x_i"].contains(&name);
        let has_vector = sides.iter().any(|side| side.names().iter().any(|(name, _)| is_vector(name)));
        if !has_vector || self.objective.variables[0] != "x1" {
            return vec![sides];
        }
        let for_one = |variable: &String| {
            sides
                .each_ref()
                .map(|side| renamed(side, &|name| if is_vector(name) { variable.clone() } else { name.into() }))
        };
        self.objective.variables.iter().map(for_one).collect()
    }

    fn line(&self, line: &str) -> Result<Vec<Relation>> {
        let text = Vec::from_iter(without_markup(line)?.into_iter().map(names::plain_letter));
        let mut relations = Vec::new();
        for chain in chains(&text)? {
            if let [(span, _)] = &chain[..] {
                self.side(&text, span)?;
                return Err(Error::spanning(span.clone(), NO_SIGN));
            }
            for pair in chain.windows(2) {
                let [(left, Some(sign)), (right, _)] = pair else { continue };
                for [a, b] in self.for_each_coordinate([self.side(&text, left)?, self.side(&text, right)?]) {
                    relations.push(self.relation(a, *sign, b, left.start..right.end)?);
                }
            }
        }
        Ok(relations)
    }
}

impl Declared<'_> {
    /// The constraints on one `line`, over the variables of the `objective`. A chain gives one for each sign.
    pub fn parse_relations(&self, line: &str, objective: &Formula, may_add_variables: bool) -> Result<Vec<Relation>> {
        let mut declared = Declared { coordinates: self.coordinates.or(Some(objective.dimension())), ..self.clone() };
        declared.values.splice(0..0, objective.counts().iter().map(|(name, value)| (name.as_str(), *value)));
        RelationReader { declared, objective, may_add_variables }.line(line).map_err(|error| error.in_text(line))
    }
}

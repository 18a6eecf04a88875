//! Python's `sum(… for i in range(n))`, and NumPy's functions of vectors.

use super::expansion::{Bound, Element, Expansion, MAX_TERMS, write};
use super::scanning::{
    Piece, Text, closing, fault, has_at, letter_at, skip_spaces, split, string_of, unwrapped, word_end,
};
use crate::error::Result;

const EXAMPLE: &str = "Write a loop as in for i in range(n - 1), for v in x or for i, v in enumerate(x).";

/// The values that one pass of a loop gives to its names.
type Pass = Vec<Bound>;

/// The name of the function at `start` without its modules, and the index of its bracket.
fn call_at(text: &[Piece], mut start: usize) -> Option<(String, usize)> {
    loop {
        let end = word_end(text, start);
        match letter_at(text, end) {
            Some('.') if word_end(text, end + 1) > end + 1 => start = end + 1,
            _ => {
                let open = skip_spaces(text, end);
                return (letter_at(text, open) == Some('(')).then(|| (string_of(&text[start..end]), open));
            }
        }
    }
}

fn around(before: &str, inner: Text, after: &str, at: &[Piece]) -> Text {
    let mut out = Text::new();
    write(&mut out, before, at[0].origin);
    out.extend(inner);
    write(&mut out, after, at[0].origin);
    out
}

impl Expansion<'_> {
    fn range(&mut self, at: &[Piece], arguments: &[&[Piece]]) -> Result<Vec<i64>> {
        let numbers = arguments.iter().map(|argument| self.integer(argument)).collect::<Result<Vec<_>>>()?;
        let [start, end, step] = match numbers[..] {
            [end] => [0, end, 1],
            [start, end] => [start, end, 1],
            [start, end, step] if step > 0 => [start, end, step],
            _ => return Err(fault(at, "A range has an end, and may have a start and a step of at least 1.")),
        };
        Ok((start..end).step_by(step as usize).take(MAX_TERMS + 1).collect())
    }

    fn passes(&mut self, source: &[Piece]) -> Result<Vec<Pass>> {
        let Some((function, open)) = call_at(source, 0) else {
            let end = word_end(source, 0);
            if string_of(&source[..end]) != self.vector {
                return Err(fault(source, EXAMPLE));
            }
            let coordinates = self.coordinates(source, (end < source.len()).then(|| unwrapped(&source[end..])))?;
            return Ok(coordinates.into_iter().map(|index| vec![Bound::Coordinate(index)]).collect());
        };
        let arguments = split(&source[open + 1..closing(source, open)?], ",");
        if arguments.iter().any(|argument| call_at(argument, 0).is_some_and(|(name, _)| name == function)) {
            return Err(fault(source, EXAMPLE));
        }
        match (function.as_str(), &arguments[..]) {
            ("range" | "arange", _) => {
                Ok(self.range(source, &arguments)?.into_iter().map(|index| vec![Bound::Number(index)]).collect())
            }
            ("enumerate", [inner] | [inner, _]) if call_at(inner, 0).is_none() => {
                let first =
                    arguments.get(1).map_or(Ok(0), |first| self.integer(split(first, "=").pop().unwrap_or(first)))?;
                let numbered = (first..).zip(self.passes(inner)?);
                Ok(numbered.map(|(index, pass)| [vec![Bound::Number(index)], pass].concat()).collect())
            }
            ("zip", [a, b]) => {
                Ok(self.passes(a)?.into_iter().zip(self.passes(b)?).map(|(a, b)| [a, b].concat()).collect())
            }
            _ => Err(fault(source, EXAMPLE)),
        }
    }

    /// The terms of `body for … in … for … in …`, and the number of passes of the first loop.
    fn looped(&mut self, at: &[Piece], body: &[Piece], loops: &[&[Piece]], separator: char) -> Result<(Text, usize)> {
        let [names, source] = split(loops[0], "in")[..] else { return Err(fault(at, EXAMPLE)) };
        let names = Vec::from_iter(split(unwrapped(names), ",").into_iter().map(string_of));
        let passes = self.passes(source)?;
        if passes.first().is_some_and(|pass| pass.len() != names.len()) || loops.len() > 4 {
            return Err(fault(loops[0], EXAMPLE));
        }

        let mut count = 0;
        let term = &mut |expansion: &mut Self, index: usize| {
            let outer = expansion.bindings.len();
            expansion.bindings.extend(names.iter().cloned().zip(passes[index].clone()));
            let (text, terms) = if loops.len() == 1 {
                (expansion.copy(body)?, 1)
            } else {
                expansion.looped(at, body, &loops[1..], separator)?
            };
            expansion.bindings.truncate(outer);
            count += terms;
            Ok(text)
        };
        let text = self.join(at, passes.len(), separator, term)?;
        Ok((text, if loops.len() == 1 { passes.len() } else { count }))
    }

    /// The entries of a loop, a list or an expression of vectors, and their number.
    fn entries(&mut self, at: &[Piece], argument: &[Piece], separator: char) -> Result<(Text, usize)> {
        let inner = unwrapped(argument);
        if let [body, loops @ ..] = &split(inner, "for")[..]
            && !loops.is_empty()
        {
            return self.looped(at, body, loops, separator);
        }
        let list = split(inner, ",");
        if list.len() > 1 {
            return Ok((
                self.join(at, list.len(), separator, &mut |expansion, index| expansion.copy(list[index]))?,
                list.len(),
            ));
        }

        let outer = self.element.replace(Element { index: 0, length: None });
        self.copy(argument)?;
        let count = self.element.and_then(|element| element.length).unwrap_or(1);
        let term = &mut |expansion: &mut Self, index: usize| {
            expansion.element = Some(Element { index, length: None });
            expansion.copy(argument)
        };
        let text = self.join(at, count, separator, term)?;
        self.element = outer;
        Ok((text, count))
    }

    pub(super) fn norm(&mut self, at: &[Piece], argument: &[Piece], order: Option<&[Piece]>) -> Result<Text> {
        let order = order.map_or("2".into(), string_of);
        let each = |before, after| around(before, argument.to_vec(), after, at);
        let is_list = split(unwrapped(argument), ",").len() > 1 || split(unwrapped(argument), "for").len() > 1;
        match order.trim_start_matches("ord=") {
            "2" => Ok(around("(hypot(0,", without_brackets(self.entries(at, argument, ',')?.0), "))", at)),
            "1" if !is_list => Ok(self.entries(at, &each("abs(", ")"), '+')?.0),
            "inf" | "np.inf" | "\\infty" | "∞" if !is_list => self.extreme("max", at, &each("abs(", ")")),
            _ => Err(fault(at, "The norms of a vector are those of order 1, 2 and inf.")),
        }
    }

    fn extreme(&mut self, function: &str, at: &[Piece], argument: &[Piece]) -> Result<Text> {
        match self.entries(at, argument, ',')? {
            (_, 0) => Err(fault(at, format!("This {function} has no terms."))),
            (text, 1) => Ok(text),
            (text, _) => Ok(around(&format!("({function}"), text, ")", at)),
        }
    }

    pub(super) fn python_construct(&mut self, text: &[Piece], start: usize) -> Result<Option<(Text, usize)>> {
        let squared_length = format!("{0} @ {0}", self.vector);
        if let Some(typed) =
            [squared_length.replace(' ', ""), squared_length].iter().find(|typed| has_at(text, start, typed))
        {
            let at = &text[start..start + typed.chars().count()];
            let square = around("", text[start..word_end(text, start)].to_vec(), "^2", at);
            return Ok(Some((self.entries(at, &square, '+')?.0, start + at.len())));
        }

        let Some((function, open)) = call_at(text, start) else { return Ok(None) };
        let at = &text[start..open];
        let close = closing(text, open)?;
        let whole = &text[open + 1..close];
        let has_loop = split(whole, "for").len() > 1;
        let arguments = if has_loop { vec![whole] } else { split(whole, ",") };
        let written = match (function.as_str(), &arguments[..]) {
            ("sum" | "fsum", [terms]) => self.entries(at, terms, '+')?.0,
            ("prod", [factors]) => self.entries(at, factors, '*')?.0,
            ("mean", [terms]) => {
                let (sum, count) = self.entries(at, terms, '+')?;
                around("(", sum, &format!("/{count})"), at)
            }
            ("max" | "min", [terms]) => self.extreme(&function, at, terms)?,
            ("norm", [vector]) => self.norm(at, vector, None)?,
            ("norm", [vector, order]) => self.norm(at, vector, Some(order))?,
            ("dot", [a, b]) => {
                let product = [around("(", a.to_vec(), ")*", at), around("(", b.to_vec(), ")", at)].concat();
                self.entries(at, &product, '+')?.0
            }
            ("len", [_]) => around(&format!("{{{}}}", self.passes(arguments[0])?.len()), vec![], "", at),
            ("arange", _) => {
                let values = self.range(at, &arguments)?;
                let value = self.entry(at, values.len())?.map_or(0, |entry| values[entry]);
                around(&format!("{{{value}}}"), vec![], "", at)
            }
            _ => return Ok(None),
        };
        Ok(Some((written, close + 1)))
    }
}

fn without_brackets(text: Text) -> Text {
    text[1..text.len() - 1].to_vec()
}

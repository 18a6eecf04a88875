//! The lexer. It turns Python, LaTeX and Unicode spellings into the same tokens.

use super::{Comparison, Function, names};
use crate::error::{Error, Result, nearest};
use crate::parse;
use std::ops::Range;

const MAX_LENGTH: usize = 20_000;
const LIBRARIES: &[&str] = &["np", "numpy", "jnp", "math", "Math", "torch", "tf", "F", "sympy", "sp"];
const SUPERSCRIPT_DIGITS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";

/// What the text is, which decides how runs of letters are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// Letters side by side multiply.
    Formula,
    /// As a formula, but `lr` is one name.
    Schedule,
    /// Names may be long, so products need `*`; lines are statements.
    Rule,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    Number(f64),
    Name(String),
    Function(Function),
    Compare(Comparison),
    /// One of `+ - * / ^ ( ) [ ] { } , | = ; √`.
    Symbol(char),
    Fraction,
    End,
}

pub(super) type Tokens = Vec<(Token, Range<usize>)>;

struct Lexer {
    text: Vec<char>,
    dialect: Dialect,
    position: usize,
    tokens: Tokens,
}

pub(super) fn tokenize(text: &str, dialect: Dialect) -> Result<Tokens> {
    let mut lexer = Lexer { text: text.chars().collect(), dialect, position: 0, tokens: Vec::new() };
    if lexer.text.len() > MAX_LENGTH {
        return Err(Error::input(format!("This is longer than {MAX_LENGTH} characters.")));
    }
    while let Some(next) = lexer.peek(0) {
        lexer.read(next)?;
    }
    lexer.push(Token::End, lexer.position);
    Ok(lexer.tokens)
}

fn superscript_digit(c: char) -> Option<usize> {
    SUPERSCRIPT_DIGITS.chars().position(|digit| digit == c)
}

impl Lexer {
    fn peek(&self, ahead: usize) -> Option<char> {
        self.text.get(self.position + ahead).copied()
    }

    fn digit_at(&self, ahead: usize) -> bool {
        self.peek(ahead).is_some_and(|c| c.is_ascii_digit())
    }

    fn eat(&mut self, expected: char) -> bool {
        let found = self.peek(0) == Some(expected);
        self.position += usize::from(found);
        found
    }

    fn take_while(&mut self, accepts: fn(char) -> bool) -> String {
        let taken: String = self.text[self.position..].iter().take_while(|&&c| accepts(c)).collect();
        self.position += taken.chars().count();
        taken
    }

    fn push(&mut self, token: Token, start: usize) {
        self.tokens.push((token, start..self.position));
    }

    fn error(&self, start: usize, message: impl Into<String>) -> Error {
        Error::spanning(start..self.position, message)
    }

    fn read(&mut self, next: char) -> Result<()> {
        let start = self.position;
        if self.digit_at(0) || (next == '.' && self.digit_at(1)) {
            return self.number();
        } else if next == '⁻' || superscript_digit(next).is_some() {
            return self.superscript();
        } else if next.is_alphabetic() {
            return self.word();
        }
        self.position += 1;
        let token = match next {
            '\\' => return self.latex_command(start),
            '\n' if self.dialect == Dialect::Rule => Token::Symbol(';'),
            '#' => {
                self.take_while(|c| c != '\n');
                return Ok(());
            }
            '$' | '\u{feff}' | '\u{200b}' | '\u{2061}' | '\u{2062}' => return Ok(()),
            space if space.is_whitespace() => return Ok(()),
            // MATLAB's elementwise operators.
            '.' if matches!(self.peek(0), Some('*' | '/' | '^')) => return Ok(()),
            '*' if self.eat('*') => Token::Symbol('^'),
            '<' if self.eat('=') => Token::Compare(Comparison::AtMost),
            '>' if self.eat('=') => Token::Compare(Comparison::AtLeast),
            '=' if self.eat('=') => Token::Compare(Comparison::Equal),
            '<' => Token::Compare(Comparison::Less),
            '>' => Token::Compare(Comparison::Greater),
            '≤' => Token::Compare(Comparison::AtMost),
            '≥' => Token::Compare(Comparison::AtLeast),
            '−' | '–' | '—' => Token::Symbol('-'),
            '×' | '·' | '⋅' | '∙' | '∗' => Token::Symbol('*'),
            '÷' | '∕' | '⁄' => Token::Symbol('/'),
            '←' => Token::Symbol('='),
            '½' => Token::Number(0.5),
            '¼' => Token::Number(0.25),
            symbol if "+-*/^()[]{},|=;√".contains(symbol) => Token::Symbol(symbol),
            other => {
                return Err(self.error(start, format!("“{}” has no meaning here. Remove it.", other.escape_debug())));
            }
        };
        self.push(token, start);
        Ok(())
    }

    fn number(&mut self) -> Result<()> {
        let start = self.position;
        self.take_while(|c| c.is_ascii_digit() || c == '.');
        let sign = usize::from(matches!(self.peek(1), Some('+' | '-' | '−')));
        if matches!(self.peek(0), Some('e' | 'E')) && self.digit_at(1 + sign) {
            self.position += 1 + sign;
            self.take_while(|c| c.is_ascii_digit());
        }
        let typed: String = self.text[start..self.position].iter().collect();
        match parse::decimal(&typed.replace('−', "-")) {
            Some(value) if value.is_finite() => self.push(Token::Number(value), start),
            Some(_) => return Err(self.error(start, "This number is too large; the limit is about 1e308.")),
            None => return Err(self.error(start, "A number has at most one decimal point.")),
        }
        Ok(())
    }

    fn superscript(&mut self) -> Result<()> {
        let start = self.position;
        let negative = self.eat('⁻');
        let digits = self.take_while(|c| superscript_digit(c).is_some());
        if digits.is_empty() || digits.chars().count() > 9 {
            return Err(self.error(start, "Write this power with ^, as in x^-2."));
        }
        self.push(Token::Symbol('^'), start);
        if negative {
            self.push(Token::Symbol('-'), start);
        }
        let exponent = digits.chars().filter_map(superscript_digit).fold(0, |number, digit| 10 * number + digit);
        self.push(Token::Number(exponent as f64), start);
        Ok(())
    }

    fn latex_command(&mut self, start: usize) -> Result<()> {
        let name = self.take_while(|c| c.is_ascii_alphabetic());
        let token = match name.as_str() {
            "" => {
                // Spacing and the brackets of maths mode mean nothing; `\{` is the brace that follows.
                self.position += usize::from(self.peek(0).is_some_and(|c| ",;:! ()[]".contains(c)));
                return Ok(());
            }
            "left" | "right" | "big" | "Big" | "bigl" | "bigr" | "Bigl" | "Bigr" | "quad" | "qquad"
            | "displaystyle" => {
                return Ok(());
            }
            "mathrm" | "operatorname" | "text" if self.eat('{') => {
                self.word()?;
                return if self.eat('}') {
                    Ok(())
                } else {
                    Err(self.error(start, "Expected one name in these braces."))
                };
            }
            "cdot" | "times" => Token::Symbol('*'),
            "div" => Token::Symbol('/'),
            "lvert" | "rvert" | "vert" => Token::Symbol('|'),
            "le" | "leq" => Token::Compare(Comparison::AtMost),
            "ge" | "geq" => Token::Compare(Comparison::AtLeast),
            "frac" | "dfrac" | "tfrac" => Token::Fraction,
            "sqrt" => Token::Symbol('√'),
            known if names::function_named(known, false).is_some() || names::greek_letter(known).is_some() => {
                let subscript = self.subscript();
                return self.push_name(&(name + &subscript), start);
            }
            _ => return Err(self.unknown_function(&name, start)),
        };
        self.push(token, start);
        Ok(())
    }

    /// The digits of `_1` or `_{12}`, if that comes next.
    fn subscript(&mut self) -> String {
        let start = self.position;
        let underscore = self.eat('_');
        let braced = self.eat('{');
        let digits = self.take_while(|c| c.is_ascii_digit());
        if underscore && !digits.is_empty() && (!braced || self.eat('}')) {
            return digits;
        }
        self.position = start;
        String::new()
    }

    fn word(&mut self) -> Result<()> {
        let start = self.position;
        let word = self.take_while(|c| c.is_alphabetic() || c.is_ascii_digit() || matches!(c, '_' | '₀'..='₉'));
        if word == "log_" {
            self.position -= 1;
            let base = self.subscript();
            return self.push_name(&format!("log{base}"), start);
        }
        if word.is_empty() {
            return Err(self.error(start, "Expected a name."));
        }
        if LIBRARIES.contains(&word.as_str()) && self.peek(1).is_some_and(char::is_alphabetic) && self.eat('.') {
            // JavaScript's Math.E.
            if self.peek(0) == Some('E') && !self.peek(1).is_some_and(char::is_alphanumeric) {
                self.text[self.position] = 'e';
            }
            return Ok(());
        }

        let in_rule = self.dialect == Dialect::Rule;
        let called = self.text[self.position..].iter().find(|c| **c != ' ') == Some(&'(');
        // In a rule, `mean` and `loss` are free to be variables.
        if let Some(function) = names::function_named(&names::canonical(&word), in_rule && called) {
            self.push(Token::Function(function), start);
            return Ok(());
        }
        if in_rule {
            if called {
                return Err(self.unknown_function(&word, start));
            }
            self.push(Token::Name(names::spelled_out(&word)), start);
            return Ok(());
        }
        self.juxtaposed_names(&word, start, called)
    }

    /// Splits the word just read, which begins at `start`, into the names that it multiplies.
    fn juxtaposed_names(&mut self, word: &str, start: usize, called: bool) -> Result<()> {
        let whole_words: &[&str] = if self.dialect == Dialect::Schedule { &["lr", "step", "steps"] } else { &[] };
        let end = self.position;
        let mut from = start;
        // The digits of `sin3x` are a number, which is read afresh.
        while from < end && !self.text[from].is_ascii_digit() {
            if !self.text[from].is_alphabetic() {
                return Err(Error::spanning(from..end, "A subscript accepts to a letter, as in x_1."));
            }
            self.position = from + names::first_name_length(&self.text[from..end], whole_words);
            if called && self.position < end && !self.is_heading(start, end) {
                self.position = end;
                return Err(self.unknown_function(word, start));
            }
            let name = self.name_with_index(from, end)?;
            if self.position >= end {
                self.refuse_index(&name, from)?;
            }
            self.push_name(&name, from)?;
            from = self.position;
        }
        Ok(())
    }

    /// The name just read, which begins at `start`, with the digits of a `_{1}` or `[0]` after a word that ends at `end`.
    fn name_with_index(&mut self, start: usize, end: usize) -> Result<String> {
        let mut name: String = self.text[start..self.position].iter().collect();
        if name.ends_with('_') {
            name.pop();
            self.position -= 1;
            name += &self.subscript();
            if self.position < end {
                return Err(Error::spanning(end - 1..end, "Expected a number after _, as in x_1."));
            }
        } else if name.eq_ignore_ascii_case("x") && self.position == end {
            name += &self.python_index();
        }
        Ok(name)
    }

    /// Whether the word is the name of the function being defined, as in `loss(x, y) = …`.
    fn is_heading(&self, start: usize, end: usize) -> bool {
        let after = self.text[end..].iter().skip_while(|&&c| c != ')').skip(1).find(|c| !c.is_whitespace());
        after == Some(&'=') && !self.text[..start].contains(&'=')
    }

    /// `w[0]` and MATLAB's `x(1)` would otherwise be read as products.
    fn refuse_index(&mut self, name: &str, start: usize) -> Result<()> {
        let after_name = self.position;
        let close = if self.eat('[') {
            ']'
        } else if name == "x" && self.eat('(') {
            ')'
        } else {
            return Ok(());
        };
        let is_function = names::function_named(name, false).is_some();
        if !self.take_while(|c| c.is_ascii_digit() || c == '-').is_empty() && self.eat(close) && !is_function {
            return Err(self.error(start, "Write the coordinates as x[0], x[1], … or x1, x2, …. To multiply, write *."));
        }
        self.position = after_name;
        Ok(())
    }

    /// `[0]` counts from zero, so it is the `1` of `x1`.
    fn python_index(&mut self) -> String {
        let start = self.position;
        if self.eat('[')
            && let Ok(index) = self.take_while(|c| c.is_ascii_digit()).parse::<u32>()
            && self.eat(']')
        {
            return (u64::from(index) + 1).to_string();
        }
        self.position = start;
        String::new()
    }

    fn push_name(&mut self, name: &str, start: usize) -> Result<()> {
        let function = names::function_named(name, false);
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        if function.is_none() && names::function_named(stem, false).is_some() {
            return Err(self.unknown_function(name, start));
        }
        self.push(function.map_or_else(|| Token::Name(names::canonical(name)), Token::Function), start);
        Ok(())
    }

    fn unknown_function(&self, word: &str, start: usize) -> Error {
        let known = || Function::all(self.dialect == Dialect::Rule).map(|(name, _)| name);
        let ending =
            known().filter(|name| word.len() > name.len() && word.ends_with(name)).max_by_key(|name| name.len());
        let advice = match (ending, nearest(word, known())) {
            (Some(name), _) => format!("To multiply, write {}*{name}(…).", &word[..word.len() - name.len()]),
            (_, Some(name)) if strsim::jaro_winkler(&word.to_ascii_lowercase(), name) > 0.8 => {
                format!("Did you mean {name}?")
            }
            _ => format!("To multiply, write {word}*(…)."),
        };
        self.error(start, format!("There is no function “{word}”. {advice}"))
    }
}

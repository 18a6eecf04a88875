//! The lexer's reading of LaTeX's commands.

use super::lexer::{Lexer, Token};
use super::names::{self, is_listed};
use super::{Comparison, Function};
use crate::error::Result;

const SIZES_AND_SPACES: &str =
    "left right big Big bigl bigr Bigl Bigr bigg Bigg biggl biggr Biggl Biggr quad qquad displaystyle textstyle";
const FONTS: &str = "mathrm operatorname text mathit mathbf mathcal boldsymbol vec";

/// Whether a command changes only how the formula looks.
pub(super) fn is_decoration(command: &str) -> bool {
    is_listed(SIZES_AND_SPACES, command) || is_listed(FONTS, command)
}

impl Lexer<'_> {
    /// Reads the command after the backslash at `start`.
    pub(super) fn latex_command(&mut self, start: usize) -> Result<()> {
        let name = self.take_while(|c| c.is_ascii_alphabetic());
        let token = match name.as_str() {
            "" => {
                // Spacing means nothing; `\{` is the brace that follows.
                self.position += usize::from(self.peek(0).is_some_and(|c| ",;:! ".contains(c)));
                return Ok(());
            }
            // Unlike plain bars, these say which opens, so they can nest.
            "left" if self.eat_after_spaces('|') => return self.open_call(Function::Abs, start),
            "right" if self.eat_after_spaces('|') => Token::Symbol(')'),
            "lfloor" => return self.open_call(Function::Floor, start),
            "lceil" => return self.open_call(Function::Ceil, start),
            "rfloor" | "rceil" => Token::Symbol(')'),
            size if is_listed(SIZES_AND_SPACES, size) => return Ok(()),
            font if is_listed(FONTS, font) => return self.word_in_font(font, start),
            "cdot" | "times" => Token::Symbol('*'),
            "div" => Token::Symbol('/'),
            "lvert" | "rvert" | "vert" => Token::Symbol('|'),
            "le" | "leq" => Token::Compare(Comparison::AtMost),
            "ge" | "geq" => Token::Compare(Comparison::AtLeast),
            "ne" | "neq" => Token::Compare(Comparison::NotEqual),
            "frac" | "dfrac" | "tfrac" => Token::Fraction,
            "sqrt" => Token::Symbol('√'),
            "log" if self.eat_after_spaces('_') => return self.logarithm_base(start),
            "sum" | "prod" => return Err(self.error(start, "A sum has no place here. Write out its terms.")),
            "begin" => return Err(self.error(start, "Write one expression. For cases, write a if x < 0 else b.")),
            greek if names::greek_letter(greek).is_some() => Token::Name(names::canonical(&(name + &self.subscript()))),
            other => {
                Token::Function(names::function_named(other, false).ok_or_else(|| self.unknown_function(other, start))?)
            }
        };
        self.push(token, start);
        Ok(())
    }

    /// The name in `\mathrm{e}` or `\operatorname{erf}`.
    fn word_in_font(&mut self, font: &str, start: usize) -> Result<()> {
        let is_braced = self.eat_after_spaces('{');
        self.take_while(char::is_whitespace);
        let word_start = self.position;
        if font == "operatorname" {
            let word = self.take_while(names::is_word_character);
            if names::function_named(&word, true).is_none() && !self.vocabulary.declares(&word) {
                return Err(self.unknown_function(&word, word_start));
            }
            self.position = word_start;
        }
        // The backslash of `\boldsymbol{\theta}`.
        self.eat('\\');
        self.word()?;
        if !is_braced || self.eat_after_spaces('}') {
            Ok(())
        } else {
            Err(self.error(start, "Expected one name in these braces."))
        }
    }

    /// The subscript that comes next, as it is spelt in a name: `12` for `_{12}`, and `_max` for `_{max}`.
    pub(super) fn subscript(&mut self) -> String {
        let start = self.position;
        if self.eat_after_spaces('_') {
            let is_braced = self.eat('{');
            let mut subscript = self.take_while(|c| c.is_ascii_digit());
            let is_number = !subscript.is_empty() && (!is_braced || self.peek(0) == Some('}'));
            if !is_number {
                subscript += &self.take_while(|c| c.is_ascii_alphanumeric());
            }
            if !subscript.is_empty() && (!is_braced || self.eat('}')) {
                return if is_number { subscript } else { format!("_{subscript}") };
            }
        }
        self.position = start;
        String::new()
    }

    /// Begins the base that follows `log_`.
    pub(super) fn logarithm_base(&mut self, start: usize) -> Result<()> {
        self.push(Token::Function(Function::Log), start);
        self.push(Token::Symbol('_'), start);
        // A base of several digits stays whole, as in log_10.
        self.awaited_arguments = usize::from(!self.digit_at(0));
        Ok(())
    }

    /// Reads an argument without braces, which is one character: `\frac12` is a half.
    pub(super) fn single_character(&mut self, next: char) {
        self.position += 1;
        let token = match next.to_digit(10) {
            Some(digit) => Token::Number(digit.into()),
            None => Token::Name(names::canonical(&next.to_string())),
        };
        self.push(token, self.position - 1);
    }

    /// Keeps count of the arguments that `\frac` still awaits after `token`.
    pub(super) fn count_arguments(&mut self, token: &Token) {
        let remaining = self.awaited_arguments.saturating_sub(1);
        self.awaited_arguments = match token {
            Token::Fraction => 2,
            Token::Symbol('{') => {
                self.awaited_after_braces.push(remaining);
                0
            }
            Token::Symbol('}') => self.awaited_after_braces.pop().unwrap_or(0),
            _ => remaining,
        };
    }
}

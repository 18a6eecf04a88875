//! The parser, by recursive descent.

use super::heading::Heading;
use super::lexer::{Dialect, Token, Tokens, tokenize};
use super::markup::without_markup;
use super::words::Vocabulary;
use super::{Expr, Function, free_names};
use crate::error::{Error, Result};
use crate::scalar::Binary;
use std::ops::Range;

/// Bounds recursion here and in everything that walks the tree.
const MAX_DEPTH: usize = 100;
const SCHEDULE_NAMES: [&str; 5] = ["t", "step", "T", "steps", "lr"];

/// One line of an update rule.
#[derive(Clone, Debug)]
pub struct Assignment {
    pub target: String,
    pub span: Range<usize>,
    pub value: Expr,
    /// Whether the line begins with `init`, and so runs once, before the first step.
    pub initial: bool,
}

impl Assignment {
    /// The target of the line `stop if CONDITION`. No name has a space.
    pub const STOP: &str = "stop if";

    pub fn is_stop(&self) -> bool {
        self.target == Self::STOP
    }
}

pub(super) struct Parser {
    pub tokens: Tokens,
    pub position: usize,
    dialect: Dialect,
    depth: usize,
    /// Inside `|…|`, a bar after a value closes it; outside, it opens a new factor.
    within_bars: bool,
}

/// The expression in `text`, from which the markup and the heading have been removed.
pub(super) fn parse_body(text: Vec<char>, dialect: Dialect, vocabulary: &Vocabulary) -> Result<Expr> {
    let mut parser = Parser::new(text, dialect, vocabulary)?;
    if *parser.peek() == Token::End {
        let example = if dialect == Dialect::Schedule { "lr*(1 - t/T)" } else { "x^2 + 10y^2" };
        return Err(parser.error(format!("The formula is empty. Try {example}.")));
    }
    let expr = parser.expression()?;
    parser.eat(';');
    if *parser.peek() == Token::End { Ok(expr) } else { Err(parser.unexpected()) }
}

/// A schedule's formula, and its free letters.
pub fn parse_schedule(text: &str) -> Result<(Expr, Vec<String>)> {
    let parse = || {
        let mut body = without_markup(text)?;
        let heading = Heading::take(&mut body)?;
        if heading.is_python && heading.variables.iter().any(|name| !SCHEDULE_NAMES.contains(&name.as_str())) {
            return Err(Error::spanning(0..1, "In a schedule the step is called t, as in lambda t: 0.9**t."));
        }
        let vocabulary =
            Vocabulary { declared: SCHEDULE_NAMES.into(), has_whole_words: heading.is_python, ..Vocabulary::default() };
        let expr = parse_body(body, Dialect::Schedule, &vocabulary)?;
        let letters = free_names(&expr, &SCHEDULE_NAMES, &[])?;
        Ok((expr, letters))
    };
    parse().map_err(|error| error.in_text(text))
}

pub fn parse_assignments(text: &str) -> Result<Vec<Assignment>> {
    let parse = || {
        let mut parser = Parser::new(without_markup(text)?, Dialect::Rule, &Vocabulary::default())?;
        let mut assignments = Vec::new();
        while *parser.peek() != Token::End {
            if !parser.eat(';') {
                assignments.push(parser.assignment()?);
            }
        }
        Ok(assignments)
    };
    parse().map_err(|error: Error| error.in_text(text))
}

pub(super) fn chain(first: Expr, rest: Vec<(Binary, Expr)>) -> Expr {
    if rest.is_empty() { first } else { Expr::Chain(Box::new(first), rest) }
}

fn operator(token: &Token) -> Option<Binary> {
    match token {
        Token::Symbol('+') => Some(Binary::Add),
        Token::Symbol('-') => Some(Binary::Sub),
        Token::Symbol('*') => Some(Binary::Mul),
        Token::Symbol('/') => Some(Binary::Div),
        _ => None,
    }
}

impl Parser {
    fn new(text: Vec<char>, dialect: Dialect, vocabulary: &Vocabulary) -> Result<Self> {
        Ok(Self { tokens: tokenize(text, dialect, vocabulary)?, position: 0, dialect, depth: 0, within_bars: false })
    }

    pub fn ahead(&self, count: usize) -> &(Token, Range<usize>) {
        &self.tokens[(self.position + count).min(self.tokens.len() - 1)]
    }

    pub fn peek(&self) -> &Token {
        &self.ahead(0).0
    }

    pub fn advance(&mut self) -> (Token, Range<usize>) {
        let token = self.ahead(0).clone();
        self.position += 1;
        token
    }

    pub fn eat(&mut self, symbol: char) -> bool {
        let found = *self.peek() == Token::Symbol(symbol);
        self.position += usize::from(found);
        found
    }

    fn eat_operator(&mut self, wanted: [Binary; 2]) -> Option<Binary> {
        let found = operator(self.peek()).filter(|op| wanted.contains(op));
        self.position += usize::from(found.is_some());
        found
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::spanning(self.ahead(0).1.clone(), message)
    }

    /// The error for a token that follows a complete expression.
    fn unexpected(&self) -> Error {
        self.error(match (self.peek(), &self.ahead(1).0) {
            (Token::Symbol(','), Token::Number(_)) => "Write decimals with a point, as in 0.5.".into(),
            (Token::Symbol(','), _) => "A comma belongs between a function's arguments, as in max(x, y).".into(),
            (Token::Symbol(close @ (')' | ']' | '}')), _) => format!("This “{close}” closes nothing. Remove it."),
            (Token::Symbol('='), _) => "Write an expression, not an equation: remove this “=”.".into(),
            (Token::Symbol(';'), _) => "Write one expression: remove this “;”.".into(),
            (Token::Compare(_), _) => "Compare two things at a time, as in (0 < x)*(x < 1).".into(),
            (Token::Keyword(word), _) => format!("This “{word}” is out of place. Write a if x < 0 or y < 0 else b."),
            _ => "An operator is missing before this. To multiply, write *.".to_string(),
        })
    }

    fn assignment(&mut self) -> Result<Assignment> {
        let initial = *self.peek() == Token::Name("init".into()) && matches!(self.ahead(1).0, Token::Name(_));
        self.position += usize::from(initial);
        let (Token::Name(mut target), span) = self.ahead(0).clone() else {
            return Err(self.error("Begin each line with a name, as in x = x - lr*g."));
        };
        self.position += 1;
        let compound = operator(self.peek());
        self.position += usize::from(compound.is_some());
        if target == "stop" && compound.is_none() && *self.peek() == Token::Function(Function::If) {
            self.position += 1;
            target = Assignment::STOP.into();
        } else if !self.eat('=') {
            return Err(self.error(format!("Expected “=”, as in {target} = …. To end the run, write stop if ….")));
        }
        let mut value = self.expression()?;
        if let Some(op) = compound {
            value = chain(Expr::Name(target.clone(), span.clone()), vec![(op, value)]);
        }
        if self.eat(';') || *self.peek() == Token::End {
            Ok(Assignment { target, span, value, initial })
        } else {
            Err(self.unexpected())
        }
    }

    pub fn sum(&mut self) -> Result<Expr> {
        let first = self.product()?;
        let mut rest = Vec::new();
        while let Some(op) = self.eat_operator([Binary::Add, Binary::Sub]) {
            rest.push((op, self.product()?));
        }
        Ok(chain(first, rest))
    }

    /// Whether the next token multiplies what came before without a sign, as in `2x`.
    pub fn at_juxtaposed_factor(&self) -> bool {
        let starts_value = match self.peek() {
            Token::Function(_) => !self.at_conditional(),
            Token::Name(_) | Token::Fraction | Token::Symbol('(' | '[' | '{' | '√') => true,
            Token::Symbol('|') => !self.within_bars,
            _ => false,
        };
        let after_number = matches!(self.tokens.get(self.position - 1), Some((Token::Number(_), _)));
        starts_value && (self.dialect != Dialect::Rule || after_number)
    }

    fn product(&mut self) -> Result<Expr> {
        let first = self.signed()?;
        let mut rest = Vec::new();
        loop {
            match self.eat_operator([Binary::Mul, Binary::Div]) {
                Some(op) => rest.push((op, self.signed()?)),
                None if self.at_juxtaposed_factor() => rest.push((Binary::Mul, self.signed()?)),
                None => return Ok(chain(first, rest)),
            }
        }
    }

    /// Every cycle of the grammar passes through here, so this is where depth is counted.
    pub fn nested(&mut self, parse: fn(&mut Self) -> Result<Expr>) -> Result<Expr> {
        if self.depth == MAX_DEPTH {
            return Err(self.error(format!("This is nested more than {MAX_DEPTH} deep.")));
        }
        self.depth += 1;
        let expr = parse(self)?;
        self.depth -= 1;
        Ok(expr)
    }

    pub fn signed(&mut self) -> Result<Expr> {
        self.nested(|parser| match parser.eat_operator([Binary::Add, Binary::Sub]) {
            Some(Binary::Sub) => Ok(Expr::Negate(Box::new(parser.signed()?))),
            Some(_) => parser.signed(),
            None => parser.power(),
        })
    }

    fn power(&mut self) -> Result<Expr> {
        let base = self.primary()?;
        Ok(if self.eat('^') { Expr::Power(Box::new(base), Box::new(self.signed()?)) } else { base })
    }

    pub fn primary(&mut self) -> Result<Expr> {
        let (token, span) = self.advance();
        match token {
            Token::Number(value) => Ok(Expr::Number(value)),
            Token::Name(name) => Ok(Expr::Name(name, span)),
            Token::Function(function) => self.call(function, span),
            Token::Symbol('|') => Ok(Expr::Call(Function::Abs, self.enclosed('|', span, false)?)),
            Token::Symbol(open @ ('(' | '[' | '{')) => Ok(self.enclosed(open, span, false)?.remove(0)),
            Token::Symbol('√') => self.root(),
            Token::Fraction => self.fraction(),
            Token::End | Token::Symbol(';') => {
                Err(Error::spanning(span, "A value is missing at the end. Add one, or remove the last sign."))
            }
            Token::Symbol(sign) => Err(Error::spanning(
                span,
                format!("A value is missing before “{sign}”. Add one, or remove the “{sign}”."),
            )),
            Token::Compare(_) | Token::Keyword(_) => Err(Error::spanning(span, "A value is missing before this.")),
        }
    }

    /// The contents of the bracket just opened: one expression, or a `list`.
    pub fn enclosed(&mut self, open: char, span: Range<usize>, list: bool) -> Result<Vec<Expr>> {
        let close = match open {
            '(' => ')',
            '[' => ']',
            '{' => '}',
            bar => bar,
        };
        if list && self.eat(close) {
            return Ok(vec![]);
        }
        let outer = std::mem::replace(&mut self.within_bars, open == '|');
        let mut items = vec![self.expression()?];
        while list && self.eat(',') {
            items.push(self.expression()?);
        }
        self.within_bars = outer;
        if self.eat(close) {
            Ok(items)
        } else if matches!(self.peek(), Token::End | Token::Symbol(')' | ']' | '}' | ';')) {
            Err(Error::spanning(span, format!("This “{open}” is never closed. Add a “{close}”.")))
        } else {
            Err(self.unexpected())
        }
    }
}

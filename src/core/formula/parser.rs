//! The parser, by recursive descent.

use super::lexer::{Dialect, Token, Tokens, tokenize};
use super::{Expr, Function};
use crate::error::{Error, Result};
use crate::scalar::Binary;
use std::ops::Range;

/// Bounds recursion here and in everything that walks the tree.
const MAX_DEPTH: usize = 100;

/// One line of an update rule.
#[derive(Clone, Debug)]
pub struct Assignment {
    pub target: String,
    pub span: Range<usize>,
    pub value: Expr,
    /// Whether the line begins with `init`, and so runs once, before the first step.
    pub initial: bool,
}

struct Parser {
    tokens: Tokens,
    position: usize,
    dialect: Dialect,
    depth: usize,
    /// Inside `|…|`, a bar after a value closes it; outside, it opens a new factor.
    within_bars: bool,
}

/// An expression, and the names in the brackets of its heading: `u` and `v` for `f(u, v) = …`.
pub fn parse_expression(text: &str, dialect: Dialect) -> Result<(Expr, Vec<String>)> {
    let parse = || {
        let mut parser = Parser::new(text, dialect)?;
        let arguments = parser.heading();
        if *parser.peek() == Token::End {
            let example = if dialect == Dialect::Schedule { "lr*(1 - t/T)" } else { "x^2 + 10y^2" };
            return Err(parser.error(format!("The formula is empty. Try {example}.")));
        }
        let expr = parser.comparison()?;
        parser.eat(';');
        if *parser.peek() == Token::End { Ok((expr, arguments)) } else { Err(parser.unexpected()) }
    };
    parse().map_err(|error| error.in_text(text))
}

pub fn parse_assignments(text: &str) -> Result<Vec<Assignment>> {
    let parse = || {
        let mut parser = Parser::new(text, Dialect::Rule)?;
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

fn chain(first: Expr, rest: Vec<(Binary, Expr)>) -> Expr {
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
    fn new(text: &str, dialect: Dialect) -> Result<Self> {
        Ok(Self { tokens: tokenize(text, dialect)?, position: 0, dialect, depth: 0, within_bars: false })
    }

    fn ahead(&self, count: usize) -> &(Token, Range<usize>) {
        &self.tokens[(self.position + count).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> &Token {
        &self.ahead(0).0
    }

    fn advance(&mut self) -> (Token, Range<usize>) {
        let token = self.ahead(0).clone();
        self.position += 1;
        token
    }

    fn eat(&mut self, symbol: char) -> bool {
        let found = *self.peek() == Token::Symbol(symbol);
        self.position += usize::from(found);
        found
    }

    fn eat_operator(&mut self, wanted: [Binary; 2]) -> Option<Binary> {
        let found = operator(self.peek()).filter(|op| wanted.contains(op));
        self.position += usize::from(found.is_some());
        found
    }

    fn error(&self, message: impl Into<String>) -> Error {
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
            _ => "An operator is missing before this. To multiply, write *.".to_string(),
        })
    }

    /// Skips `z =` or `f(x, y) =`, and returns the names in its brackets.
    fn heading(&mut self) -> Vec<String> {
        let mut arguments = Vec::new();
        let mut is_in_brackets = false;
        for (index, (token, _)) in self.tokens.iter().enumerate() {
            match token {
                Token::Name(name) if is_in_brackets => arguments.push(name.clone()),
                Token::Name(_) => {}
                Token::Symbol('(' | ')' | ',') => is_in_brackets = true,
                Token::Symbol('=') => {
                    self.position = index + 1;
                    return arguments;
                }
                _ => break,
            }
        }
        vec![]
    }

    fn assignment(&mut self) -> Result<Assignment> {
        let initial = *self.peek() == Token::Name("init".into()) && matches!(self.ahead(1).0, Token::Name(_));
        self.position += usize::from(initial);
        let (Token::Name(target), span) = self.ahead(0).clone() else {
            return Err(self.error("Begin each line with a name, as in x = x - lr*g."));
        };
        self.position += 1;
        let compound = operator(self.peek());
        self.position += usize::from(compound.is_some());
        if !self.eat('=') {
            return Err(self.error(format!("Expected “=”, as in {target} = …")));
        }
        let mut value = self.comparison()?;
        if let Some(op) = compound {
            value = chain(Expr::Name(target.clone(), span.clone()), vec![(op, value)]);
        }
        if self.eat(';') || *self.peek() == Token::End {
            Ok(Assignment { target, span, value, initial })
        } else {
            Err(self.unexpected())
        }
    }

    fn comparison(&mut self) -> Result<Expr> {
        let left = self.sum()?;
        let Token::Compare(comparison) = *self.peek() else { return Ok(left) };
        self.position += 1;
        Ok(Expr::Compare(comparison, Box::new(left), Box::new(self.sum()?)))
    }

    fn sum(&mut self) -> Result<Expr> {
        let first = self.product()?;
        let mut rest = Vec::new();
        while let Some(op) = self.eat_operator([Binary::Add, Binary::Sub]) {
            rest.push((op, self.product()?));
        }
        Ok(chain(first, rest))
    }

    /// Whether the next token multiplies what came before without a sign, as in `2x`.
    fn at_juxtaposed_factor(&self) -> bool {
        let starts_value = match self.peek() {
            Token::Name(_) | Token::Function(_) | Token::Fraction | Token::Symbol('(' | '[' | '{' | '√') => true,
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
    fn signed(&mut self) -> Result<Expr> {
        if self.depth == MAX_DEPTH {
            return Err(self.error(format!("This is nested more than {MAX_DEPTH} deep.")));
        }
        self.depth += 1;
        let expr = match self.eat_operator([Binary::Add, Binary::Sub]) {
            Some(Binary::Sub) => Expr::Negate(Box::new(self.signed()?)),
            Some(_) => self.signed()?,
            None => {
                let base = self.primary()?;
                if self.eat('^') { Expr::Power(Box::new(base), Box::new(self.signed()?)) } else { base }
            }
        };
        self.depth -= 1;
        Ok(expr)
    }

    fn primary(&mut self) -> Result<Expr> {
        let (token, span) = self.advance();
        match token {
            Token::Number(value) => Ok(Expr::Number(value)),
            Token::Name(name) => Ok(Expr::Name(name, span)),
            Token::Function(function) => self.call(function, span),
            Token::Symbol('|') => Ok(Expr::Call(Function::Abs, self.enclosed('|', span, false)?)),
            Token::Symbol(open @ ('(' | '[' | '{')) => Ok(self.enclosed(open, span, false)?.remove(0)),
            Token::Symbol('√') => self.root(),
            Token::Fraction => Ok(chain(self.braced()?, vec![(Binary::Div, self.braced()?)])),
            Token::End | Token::Symbol(';') => {
                Err(Error::spanning(span, "A value is missing at the end. Add one, or remove the last sign."))
            }
            Token::Symbol(sign) => Err(Error::spanning(
                span,
                format!("A value is missing before “{sign}”. Add one, or remove the “{sign}”."),
            )),
            Token::Compare(_) => Err(Error::spanning(span, "A value is missing before this comparison.")),
        }
    }

    /// The contents of the bracket just opened: one expression, or a `list`.
    fn enclosed(&mut self, open: char, span: Range<usize>, list: bool) -> Result<Vec<Expr>> {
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
        let mut items = vec![self.comparison()?];
        while list && self.eat(',') {
            items.push(self.comparison()?);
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

    fn braced(&mut self) -> Result<Expr> {
        match self.advance() {
            (Token::Symbol('{'), span) => Ok(self.enclosed('{', span, false)?.remove(0)),
            (_, span) => Err(Error::spanning(span, "A fraction needs two pairs of braces, as in \\frac{1}{2}.")),
        }
    }

    fn root(&mut self) -> Result<Expr> {
        if *self.peek() == Token::Symbol('[') {
            let degree = self.primary()?;
            let radicand = self.operand()?;
            if degree == Expr::Number(3.0) {
                return Ok(Expr::Call(Function::Cbrt, vec![radicand]));
            }
            let exponent = chain(Expr::Number(1.0), vec![(Binary::Div, degree)]);
            return Ok(Expr::Power(Box::new(radicand), Box::new(exponent)));
        }
        Ok(Expr::Call(Function::Sqrt, vec![self.operand()?]))
    }

    /// A bracket without the power that may follow it, or else a signed value.
    fn operand(&mut self) -> Result<Expr> {
        if matches!(self.peek(), Token::Symbol('(' | '{') | Token::Number(_)) { self.primary() } else { self.signed() }
    }

    fn call(&mut self, function: Function, span: Range<usize>) -> Result<Expr> {
        let name = function.name();
        // sin²(x).
        let exponent = if self.eat('^') { Some(self.operand()?) } else { None };
        if matches!(exponent, Some(Expr::Negate(_))) {
            return Err(Error::spanning(
                span,
                format!("This could mean two things. Write 1/{name}(x), or name the inverse."),
            ));
        }

        let arguments = if let Token::Symbol(open @ ('(' | '[' | '{')) = *self.peek() {
            let (_, bracket) = self.advance();
            self.enclosed(open, bracket, true)?
        } else {
            // In `sin 2x cos y` the argument runs up to the next function.
            let first = self.signed()?;
            let mut rest = Vec::new();
            while matches!(self.peek(), Token::Name(_)) && self.at_juxtaposed_factor() {
                rest.push((Binary::Mul, self.signed()?));
            }
            vec![chain(first, rest)]
        };

        let arity = function.arity();
        if !arity.contains(&arguments.len()) {
            let min = *arity.start();
            let or_more = if arity.start() < arity.end() { " or more" } else { "" };
            let noun = if min == 1 { "argument" } else { "arguments" };
            let count = arguments.len();
            return Err(Error::spanning(span, format!("{name} takes {min}{or_more} {noun}, not {count}.")));
        }

        let call = Expr::Call(function, arguments);
        Ok(match exponent {
            Some(exponent) => Expr::Power(Box::new(call), Box::new(exponent)),
            None => call,
        })
    }
}

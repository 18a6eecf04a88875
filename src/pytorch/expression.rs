//! An expression in PyTorch, in which every name is a tensor.

use talweg_core::formula::{Expr, Function, builtin_constant, typeset};
use talweg_core::scalar::Binary;
use talweg_core::text::format_exact;

/// From here on, a Python integer may not fit a tensor's.
const LARGE_NUMBER: f64 = 1e15;

/// An expression needs brackets inside one of higher precedence.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Sum,
    Product,
    Sign,
    Power,
    Atom,
}

/// What gives names and vector functions their code.
pub trait Context {
    /// `None` for `pi` and `e`.
    fn name(&self, name: &str) -> Option<String>;

    /// A formula is differentiated, so it must not evaluate the branch that a conditional does not take.
    fn is_differentiated(&self) -> bool {
        false
    }

    /// The method call that turns truth values into numbers.
    fn to_numbers(&self) -> &'static str {
        "double()"
    }

    fn vector_call(&self, _: Function, _: &[Expr]) -> String {
        "math.nan".into()
    }
}

pub struct Writer<'a>(pub &'a dyn Context);

pub fn number(value: f64) -> String {
    match value {
        f64::INFINITY => "math.inf".into(),
        f64::NEG_INFINITY => "-math.inf".into(),
        _ if value.is_nan() => "math.nan".into(),
        _ if value.fract() == 0.0 && value.abs() < 1e9 => (value as i64).to_string(),
        _ => format_exact(value),
    }
}

fn sign_of(op: Binary) -> char {
    match op {
        Binary::Add => '+',
        Binary::Sub => '-',
        Binary::Mul => '*',
        _ => '/',
    }
}

impl Writer<'_> {
    /// The value of arithmetic on plain numbers, which Python would do without a tensor.
    fn plain_value(&self, expr: &Expr) -> Option<f64> {
        match expr {
            Expr::Name(name, _) => builtin_constant(name).filter(|_| self.0.name(name).is_none()),
            Expr::Call(..) | Expr::Compare(..) => None,
            _ => Some(expr.combine(
                &expr.children().into_iter().map(|child| self.plain_value(child)).collect::<Option<Vec<_>>>()?,
            )),
        }
    }

    pub fn write(&self, expr: &Expr) -> String {
        self.within(expr, Precedence::Sum)
    }

    /// For PyTorch's functions, which refuse plain numbers.
    pub fn tensor(&self, expr: &Expr) -> String {
        let code = self.write(expr);
        if self.plain_value(expr).is_some() { format!("scalar({code})") } else { code }
    }

    /// A tensor of truth values.
    pub fn condition(&self, expr: &Expr) -> String {
        match expr {
            Expr::Compare(op, a, b) => format!("{} {} {}", self.tensor(a), typeset::relation(*op).0, self.write(b)),
            _ => format!("{} != 0", self.tensor(expr)),
        }
    }

    fn within(&self, expr: &Expr, least: Precedence) -> String {
        let (code, precedence) = self.with_precedence(expr);
        if precedence < least { format!("({code})") } else { code }
    }

    fn with_precedence(&self, expr: &Expr) -> (String, Precedence) {
        use Precedence::*;

        // Python raises an error for 1/0, and makes a complex number of a negative one's root.
        let is_extreme = |value: &f64| value.is_nan() || value.abs() >= LARGE_NUMBER;
        if let Some(value) = self.plain_value(expr).filter(is_extreme) {
            return (format!("scalar({})", number(value)), Atom);
        }
        match expr {
            Expr::Number(value) => (number(*value), Atom),
            Expr::Name(name, _) => (self.0.name(name).unwrap_or_else(|| format!("math.{name}")), Atom),
            Expr::Negate(a) => (format!("-{}", self.within(a, Power)), Sign),
            Expr::Power(a, b) => (format!("{} ** {}", self.within(a, Atom), self.within(b, Atom)), Power),
            Expr::Compare(..) => (format!("({}).{}", self.condition(expr), self.0.to_numbers()), Atom),
            Expr::Chain(first, rest) => {
                let is_sum = matches!(rest[0].0, Binary::Add | Binary::Sub);
                let (own, of_terms) = if is_sum { (Sum, Product) } else { (Product, Sign) };
                let mut code = self.within(first, own);
                for (op, term) in rest {
                    code += &format!(" {} {}", sign_of(*op), self.within(term, of_terms));
                }
                (code, own)
            }
            Expr::Call(function, arguments) if function.is_elementwise() => (self.call(*function, arguments), Atom),
            Expr::Call(function, arguments) => (self.0.vector_call(*function, arguments), Atom),
        }
    }

    fn extremum(&self, function: Function, arguments: &[Expr]) -> String {
        let is_min = function == Function::Min;
        if !self.0.is_differentiated()
            && let [a, b] = arguments
            && let Some((bound, other)) =
                [(b, a), (a, b)].into_iter().find(|(bound, _)| matches!(bound, Expr::Number(_)))
        {
            let key = if is_min { "max" } else { "min" };
            return format!("torch.clamp({}, {key}={})", self.tensor(other), self.write(bound));
        }
        self.pairwise(if is_min { "minimum" } else { "maximum" }, arguments)
    }

    fn pairwise(&self, name: &str, arguments: &[Expr]) -> String {
        let tensors = arguments.iter().map(|argument| self.tensor(argument));
        tensors.reduce(|left, right| format!("torch.{name}({left}, {right})")).unwrap_or_default()
    }

    fn call(&self, function: Function, arguments: &[Expr]) -> String {
        let tensor = |index: usize| self.tensor(&arguments[index]);
        let reciprocal = |name: &str| format!("(1 / torch.{name}({}))", tensor(0));
        match function {
            Function::Min | Function::Max => self.extremum(function, arguments),
            Function::Hypot => self.pairwise("hypot", arguments),
            Function::Clip => format!("torch.minimum(torch.maximum({}, {}), {})", tensor(0), tensor(1), tensor(2)),
            Function::If if self.0.is_differentiated() => {
                format!("({} if {} else {})", tensor(1), self.condition(&arguments[0]), tensor(2))
            }
            Function::If => {
                format!("torch.where({}, {}, {})", self.condition(&arguments[0]), tensor(1), self.write(&arguments[2]))
            }
            Function::Cbrt => format!("root({}, 3)", tensor(0)),
            Function::Root => format!("root({}, {})", tensor(0), tensor(1)),
            Function::Cot => reciprocal("tan"),
            Function::Sec => reciprocal("cos"),
            Function::Csc => reciprocal("sin"),
            Function::Coth => reciprocal("tanh"),
            Function::Sech => reciprocal("cosh"),
            Function::Csch => reciprocal("sinh"),
            Function::Softplus => format!("torch.logaddexp({}, scalar(0))", tensor(0)),
            _ => format!("torch.{}({})", function.name(), Vec::from_iter((0..arguments.len()).map(tensor)).join(", ")),
        }
    }
}

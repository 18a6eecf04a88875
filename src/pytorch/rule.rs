//! A rule's equations as a subclass of `torch.optim.Optimizer`, line for line.

use crate::expression::{Context, Writer, number};
use crate::module::quoted;
use crate::names::variable;
use talweg_core::formula::{Assignment, Expr, Function, builtin_constant};
use talweg_core::optim::{Optimizer, TypedRule};

pub struct RuleClass<'a> {
    rule: &'a TypedRule,
    /// Whether it sees all parameters as one vector. Otherwise it moves each by itself, which is faster.
    is_flat: bool,
}

/// `a, b = scalars(source, "a", "b")`.
pub fn scalars_line(names: &[String], source: &str) -> String {
    match names {
        [name] => format!("{name} = scalar({source}[\"{name}\"])"),
        _ => format!("{} = scalars({source}, \"{}\")", names.join(", "), names.join("\", \"")),
    }
}

/// The lines of a method's body.
pub fn indented(lines: &[String]) -> String {
    let indent = |line: &String| if line.is_empty() { String::new() } else { format!("        {line}") };
    Vec::from_iter(lines.iter().map(indent)).join("\n")
}

impl Context for RuleClass<'_> {
    fn name(&self, name: &str) -> Option<String> {
        match name {
            "T" => Some(name.into()),
            _ => builtin_constant(name).is_none().then(|| variable(name)),
        }
    }

    fn to_numbers(&self) -> &'static str {
        "to(x.dtype)"
    }

    fn vector_call(&self, function: Function, arguments: &[Expr]) -> String {
        let vector = |index: usize| arguments.get(index).map_or("x".into(), |argument| self.vector(argument));
        let name = function.name();
        match function {
            Function::Peak => "peak_rate(group)".into(),
            Function::Rand | Function::Randn => format!("self.{name}()"),
            Function::Grad | Function::Loss | Function::Hvp => format!("self.{name}({})", vector(0)),
            Function::Norm => format!("torch.norm({})", Writer(self).tensor(&arguments[0])),
            Function::MaxAbs => format!("torch.abs({}).max()", Writer(self).tensor(&arguments[0])),
            Function::Sum | Function::Mean => format!("torch.{name}({})", vector(0)),
            Function::Dot => format!("torch.sum(torch.mul({}, {}))", vector(0), vector(1)),
            Function::Hidden if self.is_flat => {
                "flatten(torch.full_like(param, is_hidden(param, self)) for param in self.params)".into()
            }
            Function::Hidden => "torch.full_like(x, is_hidden(self.current_param, self))".into(),
            _ if self.is_flat => format!("self.each_layer({name}, {})", vector(0)),
            _ => format!("{name}({})", vector(0)),
        }
    }
}

impl<'a> RuleClass<'a> {
    pub fn new(rule: &'a TypedRule) -> Self {
        let needs_all = |function: Function| function.reduces() || function.asks_oracle();
        Self { rule, is_flat: rule.calls_where(&needs_all) > 0 || rule.may_stop() }
    }

    /// A single number is spread over all coordinates.
    fn vector(&self, expr: &Expr) -> String {
        let code = Writer(self).write(expr);
        if self.rule.is_vector(expr) { code } else { format!("torch.full_like(x, {code})") }
    }

    fn statement(&self, line: &Assignment) -> Vec<String> {
        if line.is_stop() {
            return vec![format!("if {}:", Writer(self).condition(&line.value)), "    return self.stop(x)".into()];
        }
        let value = if self.rule.has_vector(&line.target) {
            self.vector(&line.value)
        } else {
            Writer(self).tensor(&line.value)
        };
        vec![format!("{} = {value}", variable(&line.target))]
    }

    /// The lines that give the state its values at the beginning of a step.
    fn recall_state(&self) -> Vec<String> {
        let mut first = Vec::new();
        for name in &self.rule.state {
            if !self.rule.lines.iter().any(|line| line.initial && line.target == *name) {
                let zero = if self.rule.has_vector(name) { "torch.zeros_like(x)" } else { "scalar(0)" };
                first.push(format!("{} = {zero}", variable(name)));
            }
        }
        first.extend(self.rule.lines.iter().filter(|line| line.initial).flat_map(|line| self.statement(line)));
        let recalled = self.rule.state.iter().map(|name| format!("{0} = state[\"{0}\"]", variable(name)));

        let mut lines = vec!["if t == 0:".to_string()];
        lines.extend(first.iter().map(|line| format!("    {line}")));
        lines.push("else:".into());
        lines.extend(recalled.map(|line| format!("    {line}")));
        lines
    }

    fn update_body(&self) -> String {
        let rule = self.rule;
        let numbers =
            Vec::from_iter(["lr".into()].into_iter().chain(rule.hyperparameters.iter().map(|name| variable(name))));
        let mut lines = vec![scalars_line(&numbers, "group")];
        if rule.reads("T") {
            lines.push("T = scalar(group[\"steps\"])".into());
        }
        if !rule.state.is_empty() {
            lines.extend(self.recall_state());
        }
        lines.push(String::new());

        if self.is_flat && rule.reads_g() {
            lines.push("g = self.grad(x)".into());
        }
        lines.extend(rule.step_lines().flat_map(|line| self.statement(line)));
        lines.push(String::new());

        if !rule.state.is_empty() {
            let kept = Vec::from_iter(rule.state.iter().map(|name| format!("{0}={0}", variable(name))));
            lines.push(format!("state.update({})", kept.join(", ")));
        }
        lines.push("return x".into());
        indented(&lines)
    }

    /// The constructor's arguments after the parameters, with their values in this run.
    pub fn arguments(&self, optimizer: &Optimizer, has_output_layer: bool) -> Vec<(String, String)> {
        let keys = ["lr"].into_iter().chain(self.rule.hyperparameters.iter().map(String::as_str));
        let mut arguments =
            Vec::from_iter(keys.map(|key| (variable(key), number(optimizer.number(key).unwrap_or(f64::NAN)))));
        if self.rule.reads("T") {
            arguments.push(("steps".into(), optimizer.steps().to_string()));
        }
        if self.rule.calls(Function::Hidden) > 0 {
            arguments.push(("has_output_layer".into(), if has_output_layer { "True" } else { "False" }.into()));
        }
        arguments
    }

    /// All that follows the class's name. `arguments` become its defaults.
    pub fn definition(&self, title: &str, arguments: &[(String, String)]) -> String {
        let rule = self.rule;
        let needs_closure = rule.evaluations() > usize::from(rule.reads_g());
        let flags = [("needs_closure", needs_closure), ("may_break_down", rule.may_break_down())];
        let flags: String =
            flags.iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| format!("    {flag} = True\n")).collect();
        let flags = if flags.is_empty() { flags } else { flags + "\n" };

        let (base, inputs) =
            if self.is_flat { ("VectorOptimizer", "x, t") } else { ("TensorwiseOptimizer", "x, g, t") };
        let defaults = Vec::from_iter(arguments.iter().map(|(name, value)| format!("{name}={value}"))).join(", ");
        let passed = Vec::from_iter(arguments.iter().map(|(name, _)| format!("{name}={name}"))).join(", ");
        format!(
            "({base}):
    \"\"{}\"\"

{flags}    def __init__(self, params, {defaults}):
        super().__init__(params, dict({passed}))

    def update(self, {inputs}, group, state):
{}",
            quoted(&format!("{title}, as Talweg runs it.")),
            self.update_body()
        )
    }
}

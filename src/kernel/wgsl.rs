//! Writes a program into `shaders/kernel.wgsl`.
//!
//! Every instruction is one `let` with a generated name. Users' text never reaches the shader, and no
//! expression nests deeply enough to trouble a compiler.

use super::program::{Instruction, Program, Table};
use super::tracer::Input;
use crate::graph::Node;
use crate::scalar::{Binary, Unary};

const TEMPLATE: &str = concat!(include_str!("../../shaders/math.wgsl"), include_str!("../../shaders/kernel.wgsl"));

fn unary(op: Unary, a: usize) -> String {
    let function = match op {
        Unary::Neg => "-",
        Unary::Abs => "abs",
        Unary::Sign => "sign",
        Unary::Floor => "floor",
        Unary::Sqrt => "sqrt",
        Unary::Exp => "exp",
        Unary::ExpM1 => "exp_m1",
        Unary::Ln => "log",
        Unary::Sin => "sine",
        Unary::Cos => "cosine",
        Unary::Tanh => "safe_tanh",
        Unary::RecipOrZero => "recip_or_zero",
        Unary::IsFinite => "is_finite",
    };
    format!("{function}(r{a})")
}

fn binary(op: Binary, a: usize, b: usize) -> String {
    let infix = |sign: &str| format!("r{a} {sign} r{b}");
    let call = |function: &str| format!("{function}(r{a}, r{b})");
    match op {
        Binary::Add => infix("+"),
        Binary::Sub => infix("-"),
        Binary::Mul => infix("*"),
        Binary::Div => infix("/"),
        Binary::Pow => call("power"),
        Binary::Min => call("min"),
        Binary::Max => call("max"),
        Binary::Atan2 => call("angle"),
        Binary::Less => format!("f32({})", infix("<")),
        Binary::AtMost => format!("f32({})", infix("<=")),
        Binary::Equal => format!("f32({})", infix("==")),
    }
}

impl Program {
    fn statement(&self, index: usize) -> String {
        let value = match self.code[index] {
            Instruction::Variable => format!("carried{index}"),
            Instruction::Load(Table::Fixed, slot) => format!("tables[{slot}u]"),
            Instruction::Load(Table::Step, slot) => {
                match (self.nodes[self.slots[Table::Step as usize][slot]], self.slots[Table::Step as usize].len()) {
                    (Node::Input(input), _) if self.inputs[input] == Input::Step => "f32(t)".into(),
                    (_, stride) => format!("tables[t_table + t * {stride}u + {slot}u]"),
                }
            }
            Instruction::Load(table, slot) => {
                let (name, stride) =
                    (if table == Table::Column { "column" } else { "row" }, self.slots[table as usize].len());
                format!("tables[launch.{name}_table + {name} * {stride}u + {slot}u]")
            }
            Instruction::Compute(Node::Constant(bits)) => format!("{:e}f", f64::from_bits(bits) as f32),
            Instruction::Compute(Node::Unary(op, a)) => unary(op, a),
            Instruction::Compute(Node::Binary(op, a, b)) => binary(op, a, b),
            Instruction::Compute(Node::Select(condition, a, b)) => format!("select(r{a}, r{b}, r{condition} == 0.0)"),
            Instruction::Compute(Node::Input(_)) => "0.0".into(),
        };
        format!("let r{index} = {value};\n")
    }

    pub fn wgsl(&self) -> String {
        let statements = |range: std::ops::Range<usize>| range.map(|index| self.statement(index)).collect::<String>();
        let variables: String =
            self.carries.iter().map(|c| format!("var carried{} = r{};\n", c.current, c.initial)).collect();
        let advance: String = self.carries.iter().map(|c| format!("carried{} = r{};\n", c.current, c.next)).collect();
        let (entry, width) = (if self.records { "t" } else { "invocation.x" }, self.outputs.len());
        let write = |(slot, output): (usize, &usize)| format!("results[{entry} * {width}u + {slot}u] = r{output};\n");
        let write: String = self.outputs.iter().enumerate().map(write).collect();
        let pass = statements(self.loop_start..self.code.len());
        let (place, write) = if self.records { ("// {record}", write) } else { ("// {finish}", pass.clone() + &write) };
        TEMPLATE
            .replace("// {setup}", &(statements(0..self.loop_start) + &variables))
            .replace("// {pass}", &pass)
            .replace(place, &write)
            .replace("STOP", &format!("r{}", self.stop))
            .replace("// {advance}", &advance)
    }
}

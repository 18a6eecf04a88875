//! Writes a program into `shaders/kernel.wgsl`.
//!
//! Every instruction is one `let` with a generated name. Users' text never reaches the shader, and no
//! expression nests deeply enough to trouble a compiler.

use super::flags::flags;
use super::program::{Instruction, Program, Table};
use super::tracer::{Carry, Input};
use crate::graph::{Id, Node};
use crate::scalar::{Binary, Unary};
use std::ops::Range;

const TEMPLATE: &str =
    concat!(include_str!("../../../shaders/math.wgsl"), include_str!("../../../shaders/kernel.wgsl"));

fn function(op: Unary) -> &'static str {
    match op {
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
    }
}

fn binary(op: Binary, a: &str, b: &str) -> String {
    let infix = |sign: &str| format!("{a} {sign} {b}");
    let call = |function: &str| format!("{function}({a}, {b})");
    match op {
        Binary::Add => infix("+"),
        Binary::Sub => infix("-"),
        Binary::Mul => infix("*"),
        Binary::Div => infix("/"),
        Binary::Pow => call("power"),
        Binary::Min => call("min"),
        Binary::Max => call("max"),
        Binary::Atan2 => call("angle"),
        Binary::Less => infix("<"),
        Binary::AtMost => infix("<="),
        Binary::Equal => infix("=="),
    }
}

/// Writes the statements of one cell.
struct Writer<'a> {
    program: &'a Program,
    /// These registers are `bool`.
    is_flag: &'a [bool],
    /// The cell's lane in the lockstep loop, or `None` in the loop over single cells.
    lane: Option<usize>,
}

impl Writer<'_> {
    fn suffix(&self) -> String {
        self.lane.map_or(String::new(), |lane| format!("_{lane}"))
    }

    /// Whether all lanes use the first one's register.
    fn is_shared(&self, register: Id) -> bool {
        matches!(self.program.code[register], Instruction::Load(Table::Fixed | Table::Step, _))
    }

    fn name(&self, register: Id) -> String {
        match self.lane {
            Some(_) if self.is_shared(register) => format!("r{register}_0"),
            _ => format!("r{register}{}", self.suffix()),
        }
    }

    fn number(&self, register: Id) -> String {
        if self.is_flag[register] { format!("f32({})", self.name(register)) } else { self.name(register) }
    }

    fn condition(&self, register: Id) -> String {
        if self.is_flag[register] { self.name(register) } else { format!("({} != 0.0)", self.name(register)) }
    }

    fn load(&self, table: Table, slot: usize) -> String {
        let program = self.program;
        let suffix = self.suffix();
        let slots = &program.slots[table as usize];
        let stride = slots.len();
        let start = match (table, program.nodes[slots[slot]]) {
            (_, Node::Input(input)) if program.inputs[input] == Input::Step => return "f32(t)".into(),
            (Table::Fixed, _) => "0u".into(),
            (Table::Step, _) => format!("t_table + t * {stride}u"),
            (Table::Column, _) => format!("launch.column_table + cell{suffix} % launch.columns * {stride}u"),
            (Table::Row, _) => format!("launch.row_table + cell{suffix} / launch.columns * {stride}u"),
        };
        format!("tables[{start} + {slot}u]")
    }

    fn expression(&self, register: Id) -> String {
        let node = match self.program.code[register] {
            Instruction::Variable => return format!("carried{register}{}", self.suffix()),
            Instruction::Load(table, slot) => return self.load(table, slot),
            Instruction::Compute(node) => node,
        };
        match (node, self.is_flag[register]) {
            (Node::Constant(bits), _) => format!("{:e}f", f64::from_bits(bits) as f32),
            (Node::Input(_), _) => "0.0".into(),
            (Node::Unary(op, a), _) => format!("{}({})", function(op), self.number(a)),
            (Node::Binary(Binary::Mul | Binary::Min, a, b), true) => format!("{} & {}", self.name(a), self.name(b)),
            (Node::Binary(Binary::Max, a, b), true) => format!("{} | {}", self.name(a), self.name(b)),
            (Node::Binary(Binary::Sub, _, b), true) => format!("!{}", self.name(b)),
            (Node::Binary(op, a, b), _) => binary(op, &self.number(a), &self.number(b)),
            (Node::Select(condition, a, b), _) => {
                format!("select({}, {}, {})", self.number(b), self.number(a), self.condition(condition))
            }
        }
    }

    fn statements(&self, registers: Range<Id>) -> String {
        let own = registers.filter(|&register| self.lane.unwrap_or(0) == 0 || !self.is_shared(register));
        own.map(|register| format!("let {} = {};\n", self.name(register), self.expression(register))).collect()
    }

    fn setup(&self) -> String {
        self.statements(0..self.program.loop_start)
    }

    fn pass(&self) -> String {
        self.statements(self.program.loop_start..self.program.code.len())
    }

    /// Sets every carried value, after `keyword`.
    fn carry(&self, keyword: &str, value: impl Fn(&Carry) -> String) -> String {
        let line = |carry: &Carry| format!("{keyword}carried{}{} = {};\n", carry.current, self.suffix(), value(carry));
        self.program.carries.iter().map(line).collect()
    }

    fn begin(&self) -> String {
        self.setup() + &self.carry("var ", |carry| self.number(carry.initial))
    }

    fn advance(&self) -> String {
        self.carry("", |carry| self.number(carry.next))
    }
}

/// The loop of several cells in lockstep, which ends when the first of them stops.
fn lockstep_loop(lanes: &[Writer]) -> String {
    let all = |part: &dyn Fn(&Writer) -> String| lanes.iter().map(part).collect::<String>();
    let begin = all(&|writer| {
        let entry = format!("min(first + {}u, end - 1u)", writer.lane.unwrap_or(0));
        format!("let cell{} = cells[{entry}];\n{}", writer.suffix(), writer.begin())
    });
    let pass = all(&|writer| writer.pass());
    let advance = all(&|writer| writer.advance());
    let stops = all(&|writer| format!(" | {}", writer.condition(writer.program.stop)));
    format!("{begin}for (; ; t++) {{\n{pass}if (t >= steps){stops} {{ break; }}\n{advance}}}\n")
}

/// Hands the first lane's values to the loop over single cells, and moves the other lanes up.
fn resume_single(single: &Writer, lanes: &[Writer]) -> String {
    let from = |writer: &Writer, keyword: &str, lane: usize| {
        writer.carry(keyword, |carry| format!("carried{}_{lane}", carry.current))
    };
    let moves: String = (1..lanes.len()).map(|lane| from(&lanes[lane - 1], "", lane)).collect();
    single.setup() + &from(single, "var ", 0) + &moves
}

impl Program {
    /// The shader in which an invocation has `lanes` cells.
    pub fn wgsl(&self, lanes: usize) -> String {
        let node = |instruction: &Instruction| match *instruction {
            Instruction::Compute(node) => node,
            _ => Node::Input(0),
        };
        let nodes: Vec<Node> = self.code.iter().map(node).collect();
        let is_flag = flags(&nodes);
        let writer = |lane| Writer { program: self, is_flag: &is_flag, lane };
        let single = writer(None);
        let lane_writers: Vec<Writer> = (0..lanes).map(|lane| writer(Some(lane))).collect();

        let lockstep = if lanes > 1 { lockstep_loop(&lane_writers) } else { String::new() };
        let begin = if lanes > 1 { resume_single(&single, &lane_writers) } else { single.begin() };
        let pass = single.pass();

        let entry = if self.records { "t" } else { "entry" };
        let width = self.outputs.len();
        let mut stores = String::new();
        for (slot, &output) in self.outputs.iter().enumerate() {
            stores += &format!("results[{entry} * {width}u + {slot}u] = {};\n", single.number(output));
        }

        let source = TEMPLATE
            .replace("LANES", &format!("{lanes}u"))
            .replace("STOP", &single.condition(self.stop))
            .replace("// {lockstep}", &lockstep)
            .replace("// {begin}", &begin)
            .replace("// {pass}", &pass)
            .replace("// {advance}", &single.advance());
        if self.records {
            source.replace("// {record}", &stores)
        } else {
            source.replace("// {finish}", &(pass + &stores))
        }
    }
}

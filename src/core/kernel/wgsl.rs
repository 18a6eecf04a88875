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

/// The functions that instructions call.
pub const MATH: &str = include_str!("../../../shaders/math.wgsl");
const TEMPLATE: &str = include_str!("../../../shaders/kernel.wgsl");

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

/// Whether the last of `nodes` is a long chain of operations, each of which waits for the one before.
fn is_last_slow(nodes: &[Node]) -> bool {
    let [earlier @ .., last] = nodes else { return false };
    match *last {
        // The first of the two computes both.
        Node::Unary(Unary::Sin, angle) => !earlier.contains(&Node::Unary(Unary::Cos, angle)),
        Node::Unary(Unary::Cos, angle) => !earlier.contains(&Node::Unary(Unary::Sin, angle)),
        Node::Unary(op, _) => matches!(op, Unary::Exp | Unary::ExpM1 | Unary::Ln | Unary::Tanh),
        Node::Binary(op, ..) => matches!(op, Binary::Pow | Binary::Atan2),
        _ => false,
    }
}

/// Writes the statements of one cell.
struct Writer<'a> {
    program: &'a Program,
    /// These registers are `bool`.
    is_flag: &'a [bool],
    /// Which of its invocation's cells it is.
    lane: usize,
}

impl Writer<'_> {
    /// Whether all lanes use the first one's register.
    fn is_shared(&self, register: Id) -> bool {
        matches!(self.program.code[register], Instruction::Load(Table::Fixed | Table::Step, _))
    }

    fn name(&self, register: Id) -> String {
        format!("r{register}_{}", if self.is_shared(register) { 0 } else { self.lane })
    }

    fn number(&self, register: Id) -> String {
        if self.is_flag[register] { format!("f32({})", self.name(register)) } else { self.name(register) }
    }

    fn condition(&self, register: Id) -> String {
        if self.is_flag[register] { self.name(register) } else { format!("({} != 0.0)", self.name(register)) }
    }

    fn load(&self, table: Table, slot: usize) -> String {
        let program = self.program;
        let lane = self.lane;
        let slots = &program.slots[table as usize];
        let stride = slots.len();
        let start = match (table, program.nodes[slots[slot]]) {
            (_, Node::Input(input)) if program.inputs[input] == Input::Step => return "f32(t)".into(),
            (Table::Fixed, _) => "0u".into(),
            (Table::Step, _) => format!("t_table + t * {stride}u"),
            (Table::Column, _) => format!("launch.column_table + cell_{lane} % launch.columns * {stride}u"),
            (Table::Row, _) => format!("launch.row_table + cell_{lane} / launch.columns * {stride}u"),
        };
        format!("tables[{start} + {slot}u]")
    }

    fn expression(&self, register: Id) -> String {
        let node = match self.program.code[register] {
            Instruction::Variable => return format!("carried{register}_{}", self.lane),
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
        let own = registers.filter(|&register| self.lane == 0 || !self.is_shared(register));
        own.map(|register| format!("let {} = {};\n", self.name(register), self.expression(register))).collect()
    }

    /// One line for each carried value, from its place among them, its variable and its initial and next registers.
    fn for_carries(&self, line: &dyn Fn(usize, &str, [Id; 2]) -> String) -> String {
        let mut lines = String::new();
        for (slot, carry) in self.program.carries.iter().enumerate() {
            lines += &line(slot, &self.expression(carry.current), [carry.initial, carry.next]);
        }
        lines
    }

    fn begin(&self) -> String {
        let lane = self.lane;
        // Spare lanes repeat the last cell.
        let entry = format!("let entry_{lane} = min(first + {lane}u, cell_count - 1u);\n");
        let cell = format!("let cell_{lane} = cells[entry_{lane}];\nvar runs_{lane} = true;\n");
        let carries = self.for_carries(&|_, name, [initial, _]| format!("var {name} = {};\n", self.number(initial)));
        entry + &cell + &self.statements(0..self.program.loop_start) + &carries
    }

    fn advance(&self) -> String {
        self.for_carries(&|_, name, [_, next]| format!("{name} = {};\n", self.number(next)))
    }

    fn store_outputs(&self, entry: &str) -> String {
        let width = self.program.outputs.len();
        let store = |(slot, &output)| format!("results[{entry} * {width}u + {slot}u] = {};\n", self.number(output));
        self.program.outputs.iter().enumerate().map(store).collect()
    }

    fn finish(&self) -> String {
        let lane = self.lane;
        let stop = self.condition(self.program.stop);
        let stores = if self.program.records { String::new() } else { self.store_outputs(&format!("entry_{lane}")) };
        format!("if runs_{lane} & ({stop} | is_over) {{\n{stores}runs_{lane} = false;\n}}\n")
    }

    /// Where the cell keeps a value between dispatches. Slot 0 says whether it still runs.
    fn saved(&self, slot: usize) -> String {
        format!("results[launch.saved + {slot}u * cell_count + entry_{}]", self.lane)
    }

    fn save(&self) -> String {
        let runs = format!("{} = f32(runs_{});\n", self.saved(0), self.lane);
        runs + &self.for_carries(&|slot, name, _| format!("{} = {name};\n", self.saved(slot + 1)))
    }

    fn restore(&self) -> String {
        let runs = format!("runs_{} = {} != 0.0;\n", self.lane, self.saved(0));
        runs + &self.for_carries(&|slot, name, _| format!("{name} = {};\n", self.saved(slot + 1)))
    }
}

/// One pass of a program as WGSL, for a shader that keeps the carried values itself.
///
/// The statements need [`MATH`], and read `tables`, `launch`, `t`, `t_table` and `cell_0` as in `shaders/kernel.wgsl`.
pub struct Splice {
    pub statements: String,
    /// For each carried value: the variable that the statements read, and its first and its next value.
    pub carried: Vec<[String; 3]>,
    pub outputs: Vec<String>,
}

impl Program {
    /// The node of each instruction that computes one.
    fn computed_nodes(&self) -> Vec<Node> {
        let node = |instruction: &Instruction| match *instruction {
            Instruction::Compute(node) => node,
            _ => Node::Input(0),
        };
        self.code.iter().map(node).collect()
    }

    pub fn splice(&self) -> Splice {
        let writer = Writer { program: self, is_flag: &flags(&self.computed_nodes()), lane: 0 };
        let names =
            |carry: &Carry| [writer.expression(carry.current), writer.number(carry.initial), writer.number(carry.next)];
        Splice {
            statements: writer.statements(0..self.code.len()),
            carried: self.carries.iter().map(names).collect(),
            outputs: self.outputs.iter().map(|&output| writer.number(output)).collect(),
        }
    }

    /// The numbers that a cell keeps between dispatches, in a shader that resumes.
    pub fn saved_width(&self) -> usize {
        1 + self.carries.len()
    }

    /// The shader in which an invocation has `lanes` cells. If it `resumes`, a run may take several dispatches.
    pub fn wgsl(&self, lanes: usize, resumes: bool) -> String {
        let nodes = self.computed_nodes();
        let is_flag = flags(&nodes);
        let writers: Vec<Writer> = (0..lanes).map(|lane| Writer { program: self, is_flag: &is_flag, lane }).collect();
        let all = |part: &dyn Fn(&Writer) -> String| writers.iter().map(part).collect::<String>();
        let any = |part: &dyn Fn(&Writer) -> String| format!("(false{})", all(&|lane| format!(" | {}", part(lane))));

        // The lanes take turns at each slow instruction, so that a CPU can overlap them.
        let mut pass = String::new();
        let mut start = self.loop_start;
        for end in self.loop_start + 1..=self.code.len() {
            if is_last_slow(&nodes[..end]) || end == self.code.len() {
                pass += &all(&|lane| lane.statements(start..end));
                start = end;
            }
        }

        let all_if = |is_needed, part: &dyn Fn(&Writer) -> String| if is_needed { all(part) } else { String::new() };
        let parts = [
            ("LANES", format!("{lanes}u")),
            ("ANY_RUNS", any(&|writer| format!("runs_{}", writer.lane))),
            ("ANY_STOPS", any(&|writer| format!("(runs_{} & {})", writer.lane, writer.condition(self.stop)))),
            ("// {begin}", all(&|lane| lane.begin())),
            ("// {restore}", all_if(resumes, &|lane| lane.restore())),
            ("// {record}", all_if(self.records, &|lane| lane.store_outputs("t"))),
            ("// {advance}", all(&|lane| lane.advance())),
            ("// {finish}", all(&|lane| lane.finish())),
            ("// {save}", all_if(resumes, &|lane| lane.save())),
            ("// {pass}", pass),
        ];
        parts.iter().fold([MATH, TEMPLATE].concat(), |source, (mark, part)| source.replace(mark, part))
    }
}

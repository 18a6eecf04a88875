//! Decides where each traced value is computed, and lists the instructions left for a cell.

use super::tracer::{Carry, Input};
use crate::graph::{Id, Node};

// What a node depends on, as bits.
const COLUMN: u8 = 1;
const ROW: u8 = 2;
const STEP: u8 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Table {
    Fixed,
    Column,
    Row,
    Step,
}

impl Table {
    pub const ALL: [Self; 4] = [Self::Fixed, Self::Column, Self::Row, Self::Step];

    fn of(dependence: u8) -> Option<Self> {
        match dependence {
            0 => Some(Self::Fixed),
            COLUMN => Some(Self::Column),
            ROW => Some(Self::Row),
            STEP => Some(Self::Step),
            _ => None,
        }
    }
}

/// Instruction i defines register i. Operands are registers.
#[derive(Clone, Copy, Debug)]
pub(super) enum Instruction {
    Load(Table, usize),
    /// Holds a carried value.
    Variable,
    Compute(Node),
}

#[derive(Clone, Debug)]
pub struct Program {
    pub(super) nodes: Vec<Node>,
    pub(super) inputs: Vec<Input>,
    /// For each node, the table that can hold it, if any.
    pub(super) table_of: Vec<Option<Table>>,
    /// The carried values that all cells share, in nodes.
    pub(super) shared_carries: Vec<Carry>,
    /// For each table, the nodes in one of its entries.
    pub(super) slots: [Vec<Id>; 4],

    pub(super) code: Vec<Instruction>,
    /// Instructions from here on repeat at each step.
    pub(super) loop_start: usize,
    /// In registers, as are `stop` and `outputs`.
    pub(super) carries: Vec<Carry>,
    pub(super) stop: Id,
    pub(super) outputs: Vec<Id>,
    pub(super) records: bool,
}

fn dependences(nodes: &[Node], inputs: &[Input], carries: &[Carry]) -> Vec<u8> {
    let mut bits = vec![0; nodes.len()];
    // A carried value depends on whatever its next value does, so this repeats until nothing changes.
    loop {
        let before = bits.clone();
        for carry in carries {
            bits[carry.current] |= bits[carry.initial] | bits[carry.next];
            if carry.per_cell {
                bits[carry.current] |= COLUMN | ROW;
            }
        }
        for (id, &node) in nodes.iter().enumerate() {
            bits[id] |= match node {
                Node::Input(index) => match inputs[index] {
                    Input::Fixed(_) => 0,
                    Input::Column => COLUMN,
                    Input::Row => ROW,
                    Input::Step | Input::Draw(..) | Input::Carried => STEP,
                },
                _ => node.operands().fold(0, |all, operand| all | bits[operand]),
            };
        }
        if bits == before {
            return bits;
        }
    }
}

/// Whether a constant can be written into a shader. WGSL refuses literals that overflow, and division by a literal 0.
fn is_literal(node: Node) -> bool {
    matches!(node, Node::Constant(bits) if (1e-30..1e30).contains(&f64::from_bits(bits).abs()))
}

/// For each node, whether a cell needs it to compute `roots`. It does not need the operands of what a table holds.
fn reachable(nodes: &[Node], table_of: &[Option<Table>], carries: &[Carry], roots: Vec<Id>) -> Vec<bool> {
    let mut needed = vec![false; nodes.len()];
    let mut pending = roots;
    while let Some(id) = pending.pop() {
        let was_needed = std::mem::replace(&mut needed[id], true);
        if was_needed || table_of[id].is_some() {
            continue;
        }
        pending.extend(nodes[id].operands());
        if matches!(nodes[id], Node::Input(_)) {
            for carry in carries.iter().filter(|carry| carry.current == id) {
                pending.push(carry.initial);
                pending.push(carry.next);
            }
        }
    }
    needed
}

/// For each node, whether a table can hold it.
pub(super) fn tabulated(nodes: &[Node], inputs: &[Input], carries: &[Carry]) -> Vec<bool> {
    dependences(nodes, inputs, carries).into_iter().map(|bits| Table::of(bits).is_some()).collect()
}

impl Program {
    pub(super) fn lay_out(nodes: Vec<Node>, inputs: Vec<Input>, carries: Vec<Carry>, stop: Id, outputs: &[Id]) -> Self {
        let bits = dependences(&nodes, &inputs, &carries);
        let table_of: Vec<Option<Table>> = bits.iter().map(|&bits| Table::of(bits)).collect();
        let (shared_carries, carries): (Vec<Carry>, Vec<Carry>) =
            carries.iter().partition(|carry| table_of[carry.current].is_some());

        let needed = reachable(&nodes, &table_of, &carries, [outputs, &[stop]].concat());
        let (before_loop, in_loop): (Vec<Id>, Vec<Id>) =
            (0..nodes.len()).filter(|&id| needed[id]).partition(|&id| bits[id] & STEP == 0);
        let mut code = Vec::new();
        let mut register = vec![0; nodes.len()];
        let mut slots = <[Vec<Id>; 4]>::default();
        for &id in before_loop.iter().chain(&in_loop) {
            register[id] = code.len();
            code.push(match (table_of[id], nodes[id]) {
                (Some(table), node) if !is_literal(node) => {
                    slots[table as usize].push(id);
                    Instruction::Load(table, slots[table as usize].len() - 1)
                }
                (_, Node::Input(_)) => Instruction::Variable,
                (_, node) => Instruction::Compute(node.renumbered(&register)),
            });
        }

        let in_registers = |carry: &Carry| Carry {
            current: register[carry.current],
            initial: register[carry.initial],
            next: register[carry.next],
            ..*carry
        };
        Self {
            carries: carries.iter().filter(|carry| needed[carry.current]).map(in_registers).collect(),
            stop: register[stop],
            outputs: outputs.iter().map(|&id| register[id]).collect(),
            loop_start: before_loop.len(),
            records: false,
            nodes,
            inputs,
            table_of,
            shared_carries,
            slots,
            code,
        }
    }

    /// Makes a shader write its outputs at every step. Such a kernel runs one cell.
    pub fn recording(self) -> Self {
        Self { records: true, ..self }
    }

    /// The number of instructions.
    pub fn size(&self) -> usize {
        self.code.len()
    }

    /// The number of outputs that one cell writes in a run of `steps`.
    pub fn width(&self, steps: usize) -> usize {
        self.outputs.len() * if self.records { steps + 1 } else { 1 }
    }
}

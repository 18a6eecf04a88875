//! Replaces a program's exp, sin and cos by series, which fall back on the library.

use crate::graph::{Graph, Id, Node, Traced};
use crate::kernel::program::{Instruction, Program};
use crate::kernel::series;
use crate::scalar::{Scalar, Unary};

pub(super) struct Lowered {
    /// Input i is the program's instruction i.
    pub nodes: Vec<Node>,
    /// The node of each of the program's registers.
    pub of_register: Vec<Id>,
    pub loop_start: Id,
    /// The nodes 2ᵏ for a whole k, which need only a shift.
    pub powers_of_two: Vec<Id>,
}

impl Lowered {
    pub fn of(program: &Program) -> Self {
        let graph = Graph::default();
        let mut values: Vec<Traced> = Vec::new();
        let mut powers_of_two = Vec::new();
        let mut loop_start = 0;

        for (register, &instruction) in program.code.iter().enumerate() {
            let value = match instruction {
                Instruction::Compute(Node::Unary(op @ (Unary::Exp | Unary::Sin | Unary::Cos), a)) => {
                    let x = values[a];
                    let approximation = if op == Unary::Exp {
                        series::exp(x, |k| {
                            let power = Traced::of(2.0).pow(k);
                            powers_of_two.push(graph.id(power));
                            power
                        })
                    } else {
                        let [sin, cos] = series::sin_cos(x);
                        if op == Unary::Sin { sin } else { cos }
                    };
                    approximation.is_valid.select(approximation.value, x.unary(op))
                }
                Instruction::Compute(node) => node.evaluate(&values, |_| graph.input(register)),
                Instruction::Load(..) | Instruction::Variable => graph.input(register),
            };
            values.push(value);
            if register + 1 == program.loop_start {
                loop_start = graph.nodes().len();
            }
        }

        let of_register = values.iter().map(|&value| graph.id(value)).collect();
        Self { nodes: graph.nodes(), of_register, loop_start, powers_of_two }
    }

    /// Whether a node is only ever the alternative to a series.
    pub fn is_fallback(&self, id: Id) -> bool {
        matches!(self.nodes[id], Node::Unary(Unary::Exp | Unary::Sin | Unary::Cos, _))
    }
}

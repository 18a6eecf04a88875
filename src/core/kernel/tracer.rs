//! Records the body of a kernel's loop.

use super::Program;
use super::program::tabulated;
use super::simplify::simplify;
use crate::graph::{Graph, Id, Traced};
use crate::random::Distribution;
use std::cell::RefCell;

/// Where a kernel's input comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    /// The same in every cell, but free to change without a new shader.
    Fixed(f64),
    /// The grid's value for the cell's column.
    Column,
    Row,
    /// The pass through the loop, from 0.
    Step,
    /// The random number with this index in the current step. All cells share it.
    Draw(Distribution, u64),
    Carried,
}

/// A value handed from one pass of the loop to the next.
#[derive(Clone, Copy)]
pub struct Carried<'g> {
    pub current: Traced<'g>,
    pub next: Traced<'g>,
    initial: Traced<'g>,
    per_cell: bool,
}

impl Carried<'_> {
    /// Keeps the value out of the tables even if all cells would agree on it.
    pub fn per_cell(self) -> Self {
        Self { per_cell: true, ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Carry {
    pub current: Id,
    pub initial: Id,
    pub next: Id,
    pub per_cell: bool,
}

#[derive(Default)]
pub struct Tracer {
    graph: Graph,
    inputs: RefCell<Vec<Input>>,
}

impl Tracer {
    fn new_input(&self, input: Input) -> Traced<'_> {
        let mut inputs = self.inputs.borrow_mut();
        inputs.push(input);
        self.graph.input(inputs.len() - 1)
    }

    /// Equal values get separate inputs: otherwise the shader would depend on which of them coincide.
    pub fn fixed(&self, value: f64) -> Traced<'_> {
        self.new_input(Input::Fixed(value))
    }

    pub fn input(&self, input: Input) -> Traced<'_> {
        let known = self.inputs.borrow().iter().position(|known| *known == input);
        known.map_or_else(|| self.new_input(input), |index| self.graph.input(index))
    }

    /// The lift that makes inputs of a spec's numbers. Those at the `swept` paths vary by column and by row.
    pub fn lift<'g>(&'g self, swept: [&'g str; 2]) -> impl Fn(&str, f64) -> Traced<'g> {
        move |path, value| match swept.iter().position(|swept| *swept == path) {
            Some(axis) => self.input([Input::Column, Input::Row][axis]),
            // The default decay of 0 then costs nothing, at the price of a second shader for all other values.
            None if path == "run.weight_decay" && value == 0.0 => Traced::Constant(0.0),
            None => self.fixed(value),
        }
    }

    /// `initial` must not depend on the step. Set the result's `next` before finishing.
    pub fn carry<'g>(&'g self, initial: Traced<'g>) -> Carried<'g> {
        let current = self.new_input(Input::Carried);
        Carried { current, next: current, initial, per_cell: false }
    }

    /// The loop ends where `stop` is not zero or the steps are used up; `outputs` are those of that pass.
    pub fn finish(&self, carried: &[Carried], stop: Traced, outputs: &[Traced]) -> Program {
        let id = |value: Traced| self.graph.id(value);
        let carries = self.carries(carried);
        let stop = id(stop);
        let outputs: Vec<Id> = outputs.iter().map(|&output| id(output)).collect();
        Program::lay_out(self.graph.nodes(), self.inputs.borrow().clone(), carries, stop, &outputs)
    }

    /// [`finish`](Self::finish), with fewer operations for the same numbers. `stop` may test that `loss` is finite.
    pub fn finish_simplified(&self, carried: &[Carried], loss: Traced, stop: Traced, outputs: &[Traced]) -> Program {
        let carries = self.carries(carried);
        // A constant has no node until it is asked for one.
        let loss = self.graph.id(loss);
        let stop = self.graph.id(stop);
        let outputs: Vec<Id> = outputs.iter().map(|&output| self.graph.id(output)).collect();
        let nodes = self.graph.nodes();

        let simpler = Self { graph: Graph::default(), inputs: self.inputs.clone() };
        let values = simplify(&nodes, &tabulated(&nodes, &self.inputs.borrow(), &carries), loss, &simpler.graph);
        let copy = |&Carry { current, initial, next, per_cell }: &Carry| Carried {
            current: values[current],
            initial: values[initial],
            next: values[next],
            per_cell,
        };
        let carried: Vec<Carried> = carries.iter().map(copy).collect();
        let outputs: Vec<Traced> = outputs.iter().map(|&output| values[output]).collect();
        simpler.finish(&carried, values[stop], &outputs)
    }

    fn carries(&self, carried: &[Carried]) -> Vec<Carry> {
        let id = |value: Traced| self.graph.id(value);
        let mut carries = Vec::new();
        for &Carried { current, initial, next, per_cell } in carried {
            carries.push(Carry { current: id(current), initial: id(initial), next: id(next), per_cell });
        }
        carries
    }
}

//! The step of one coordinate, traced for a shader that has the gradients from elsewhere, such as a network's passes.

use super::Optimizer;
use super::rules::{Oracle, StepInput};
use crate::graph::{Node, Traced};
use crate::kernel::{Carried, Input, Program, Tracer};
use crate::random::Distribution;
use crate::scalar::{Binary, Scalar};

/// A rule with its schedule. The program's carried values are the coordinate, then one for each gradient, one for each
/// draw, and the state. Its outputs are the step, and then the point of each gradient.
pub struct ElementwiseRule {
    pub program: Program,
    /// In one step.
    pub gradients: usize,
    /// In the order of the calls. A normal draw is made for each coordinate, and a uniform one for all of them.
    pub draws: Vec<Distribution>,
}

/// Answers each call with a value that the shader supplies.
struct Recorder<'g> {
    tracer: &'g Tracer,
    points: Vec<Traced<'g>>,
    gradients: Vec<Carried<'g>>,
    distributions: Vec<Distribution>,
    draws: Vec<Carried<'g>>,
}

fn supplied(tracer: &Tracer) -> Carried<'_> {
    tracer.carry(Traced::of(0.0)).per_cell()
}

impl<'g> Oracle<Traced<'g>> for Recorder<'g> {
    fn gradient(&mut self, x: &[Traced<'g>]) -> Vec<Traced<'g>> {
        let gradient = supplied(self.tracer);
        self.points.extend(x);
        self.gradients.push(gradient);
        vec![gradient.current]
    }

    /// An elementwise rule asks for none.
    fn loss(&mut self, _: &[Traced<'g>]) -> Traced<'g> {
        Traced::of(f64::NAN)
    }

    fn draw(&mut self, distribution: Distribution) -> Traced<'g> {
        let draw = supplied(self.tracer);
        self.distributions.push(distribution);
        self.draws.push(draw);
        draw.current
    }
}

/// next − x. Most rules end in x − u, and then this is −u, which has not been rounded to the size of x.
fn difference<'g>(next: Traced<'g>, x: Traced<'g>) -> Traced<'g> {
    let Traced::Node(graph, id) = next else { return next - x };
    match graph.nodes()[id] {
        _ if id == graph.id(x) => Traced::of(0.0),
        Node::Binary(op @ (Binary::Add | Binary::Sub), a, b) => {
            difference(Traced::Node(graph, a), x).binary(op, Traced::Node(graph, b))
        }
        _ => next - x,
    }
}

impl Optimizer {
    /// Whether a coordinate's step depends on no other coordinate but through the gradient.
    pub fn is_elementwise(&self) -> bool {
        self.parsed_equations().is_some_and(|rule| rule.is_elementwise())
    }

    /// `swept` has the paths of the numbers that vary by column and by row. `None` unless the rule is elementwise.
    pub fn elementwise(&self, swept: [&str; 2]) -> Option<ElementwiseRule> {
        if !self.is_elementwise() {
            return None;
        }
        let tracer = &Tracer::default();
        let lift = tracer.lift(swept);
        let mut point = supplied(tracer);
        let x = point.current;
        let mut rule = self.traced_rule(&[x], &lift)?;
        let mut state = Vec::new();
        for slot in rule.state().into_iter().flat_map(|(_, slots)| slots) {
            let carried = tracer.carry(*slot);
            *slot = carried.current;
            state.push(carried);
        }

        let t = tracer.input(Input::Step);
        let lr = self.schedule.rate(self.steps, &lift)(self.lifted_lr(&lift), t);
        let mut recorder = Recorder { tracer, points: vec![], gradients: vec![], distributions: vec![], draws: vec![] };
        let mut next = [x];
        rule.step(&mut next, StepInput { t, lr }, &mut recorder);
        point.next = next[0];
        for (carried, next) in state.iter_mut().zip(rule.state().into_iter().flat_map(|(_, slots)| slots)) {
            carried.next = *next;
        }

        let supplied = [&[point], &recorder.gradients[..], &recorder.draws].concat();
        let mut outputs = [&[difference(next[0], x)], &recorder.points[..]].concat();
        // A program drops the carried values that no output needs, but these must keep their places.
        outputs.extend(supplied.iter().map(|carried| carried.current));
        let program = tracer.finish(&[supplied, state].concat(), Traced::of(0.0), &outputs);
        Some(ElementwiseRule { program, gradients: recorder.gradients.len(), draws: recorder.distributions })
    }
}

//! Any optimizer under constraints: projected after each step where the set allows, or inside the augmented Lagrangian.

use super::augmented::{Augmented, Outer, PENALTY};
use super::frank_wolfe::{self, FRANK_WOLFE};
use super::multipliers::{next_multiplier, penalty_term};
use super::{Constraints, FeasibleSet};
use crate::error::Result;
use crate::optim::searches::{Ending, FullOracle, Search, Term};
use crate::optim::{
    Algorithm, BoxedRule, Driver, Family, Optimizer, Oracle, Rule, RunSetup, State, StepInput, read_number,
};
use crate::random::Distribution;
use crate::scalar::{Scalar, plus_scaled};
use crate::spec::{Liftable, Param, Range, Reader};
use std::cell::RefCell;
use std::sync::Arc;

/// The projected gradient is measured over a step of this rate.
const PROBE: f64 = 0.01;

/// How a run keeps to the constraints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handling {
    /// The method itself takes constraints.
    Solver,
    Projected,
    AugmentedLagrangian,
}

impl Handling {
    pub fn id(self) -> &'static str {
        ["solver", "projected", "augmented-lagrangian"][self as usize]
    }

    /// Follows a run's name or outcome.
    pub fn remark(self) -> &'static str {
        ["", ", projected", ", using an augmented Lagrangian"][self as usize]
    }
}

struct Projected<'a, S> {
    rule: BoxedRule<'a, S>,
    set: FeasibleSet<S>,
    /// Where the last step would have ended.
    free: Vec<S>,
}

impl<S: Scalar> Rule<S> for Projected<'_, S> {
    fn step(&mut self, x: &mut [S], input: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        let applied = self.rule.step(x, input, oracle);
        self.free = x.to_vec();
        x.copy_from_slice(&self.set.project(&self.free));
        applied
    }

    fn state(&mut self) -> State<'_, S> {
        self.rule.state()
    }

    fn has_stopped(&self) -> Option<S> {
        self.rule.has_stopped()
    }

    fn stationarity(&self, x: &[S], g: Vec<S>) -> Vec<S> {
        let next = self.set.project(&plus_scaled(x, S::of(-PROBE), &g));
        x.iter().zip(next).map(|(&x, next)| (x - next).times(1.0 / PROBE)).collect()
    }

    fn terms(&self) -> Vec<Term> {
        let free = self.free.iter().filter_map(|entry| entry.known()).collect();
        vec![Term::Points("where the rule's step ends, before it is projected", vec![free])]
    }
}

/// The augmented Lagrangian with a fixed penalty, over any scalar.
struct Penalized<S> {
    set: FeasibleSet<S>,
    lambda: Vec<S>,
    penalty: S,
}

impl<S: Scalar> Penalized<S> {
    fn next(&self, x: &[S]) -> Vec<S> {
        let next = |(index, c)| next_multiplier(self.lambda[index], self.penalty, c, self.set.is_equality(index));
        self.set.values(x).into_iter().enumerate().map(next).collect()
    }

    fn gradient(&self, x: &[S], g: Vec<S>) -> Vec<S> {
        self.next(x)
            .into_iter()
            .enumerate()
            .fold(g, |sum, (index, next)| plus_scaled(&sum, next, &self.set.gradient(index, x)))
    }
}

impl<S: Scalar> Oracle<S> for (&Penalized<S>, &mut dyn Oracle<S>) {
    fn gradient(&mut self, x: &[S]) -> Vec<S> {
        self.0.gradient(x, self.1.gradient(x))
    }

    fn full_gradient(&mut self, x: &[S]) -> Vec<S> {
        self.0.gradient(x, self.1.full_gradient(x))
    }

    fn loss(&mut self, x: &[S]) -> S {
        let terms =
            self.0.lambda.iter().zip(self.0.next(x)).map(|(&lambda, next)| penalty_term(lambda, next, self.0.penalty));
        terms.fold(self.1.loss(x), |sum, term| sum + term)
    }

    fn draw(&mut self, distribution: Distribution) -> S {
        self.1.draw(distribution)
    }
}

/// The rule keeps its state when the multipliers change.
struct PenalizedRule<'a, S> {
    rule: BoxedRule<'a, S>,
    lagrangian: Penalized<S>,
    period: S,
}

impl<S: Scalar> Rule<S> for PenalizedRule<'_, S> {
    fn step(&mut self, x: &mut [S], input: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        let applied = self.rule.step(x, input, &mut (&self.lagrangian, oracle));
        let is_due = input.t.plus(1.0).is_multiple_of(self.period);
        let next = self.lagrangian.next(x);
        for (lambda, next) in self.lagrangian.lambda.iter_mut().zip(next) {
            *lambda = is_due.select(next, *lambda);
        }
        applied
    }

    fn state(&mut self) -> State<'_, S> {
        let mut state = self.rule.state();
        // No typed name has a space.
        state.push(("the multipliers", &mut self.lagrangian.lambda));
        state
    }

    fn has_stopped(&self) -> Option<S> {
        self.rule.has_stopped()
    }

    fn stationarity(&self, x: &[S], g: Vec<S>) -> Vec<S> {
        let Penalized { lambda, penalty, .. } = &self.lagrangian;
        let changes = self.lagrangian.next(x).into_iter().zip(lambda).map(|(next, &lambda)| (next - lambda) / *penalty);
        self.lagrangian.gradient(x, g).into_iter().chain(changes).collect()
    }

    fn terms(&self) -> Vec<Term> {
        Vec::from_iter(self.lagrangian.penalty.known().map(|penalty| Term::Number("ρ", "the penalty", penalty)))
    }
}

type Restart = Box<dyn Fn(&[f64]) -> Driver + Send + Sync>;

/// A search starts afresh each time that it has found the augmented Lagrangian's minimum.
struct PenalizedSearch {
    search: Driver,
    restart: Restart,
    outer: Outer,
}

impl Search for PenalizedSearch {
    fn step(&mut self, x: &mut [f64], lr: f64, objective: &mut dyn FullOracle) -> Option<f64> {
        while self.outer.ending.is_none() {
            let applied =
                self.search.step(x, StepInput { t: 0.0, lr }, &mut Augmented { outer: &self.outer, objective });
            if applied.is_some() {
                return applied;
            }
            self.outer.update(x, 1e-8);
            self.search = (self.restart)(x);
        }
        None
    }

    fn terms(&self) -> Vec<Term> {
        // A line search's picture would show the loss, which is not what it searched.
        let own = self.search.terms().into_iter().filter(|term| !matches!(term, Term::Line(_)));
        own.chain(self.outer.terms()).collect()
    }

    fn ending(&self) -> Ending {
        self.outer.ending.unwrap_or(Ending::Converged)
    }
}

/// The numbers of a rule that runs inside the augmented Lagrangian.
#[derive(Clone)]
struct Settings {
    penalty: Liftable,
    period: Liftable,
}

fn wrapped<'a, S: Scalar + Send + Sync + 'a>(
    rule: BoxedRule<'a, S>,
    setup: &RunSetup<S>,
    constraints: &Arc<Constraints>,
    settings: Option<&Settings>,
) -> BoxedRule<'a, S> {
    let set = constraints.lifted(setup.lift);
    let Some(Settings { penalty, period }) = settings else { return Box::new(Projected { rule, set, free: vec![] }) };
    let lagrangian = Penalized { lambda: crate::scalar::zeros(set.count()), set, penalty: setup.value(penalty) };
    Box::new(PenalizedRule { rule, lagrangian, period: setup.value(period) })
}

fn of_rule(inner: Arc<Algorithm>, constraints: Arc<Constraints>, settings: Option<Settings>) -> Algorithm {
    let for_kernel = (Arc::clone(&inner), Arc::clone(&constraints), settings.clone());
    let equations = inner.equations.clone();
    let algorithm = Algorithm::new(move |setup| match (inner.driver)(setup) {
        Driver::Rule(rule) => Driver::Rule(wrapped(rule, setup, &constraints, settings.as_ref())),
        search => search,
    });
    Algorithm { equations, ..algorithm }.with_kernel(move |setup| {
        let (inner, constraints, settings) = &for_kernel;
        Some(wrapped(inner.kernel.as_ref()?(setup)?, setup, constraints, settings.as_ref()))
    })
}

fn of_search(inner: Arc<Algorithm>, constraints: Arc<Constraints>, penalty: Liftable) -> Algorithm {
    Algorithm::search(move |setup| {
        // A restart needs the numbers that a sweep has replaced.
        let lifted = RefCell::new(Vec::new());
        let recording = |path: &str, value| {
            lifted.borrow_mut().push((path.to_string(), (setup.lift)(path, value)));
            (setup.lift)(path, value)
        };
        let search = (inner.driver)(&RunSetup { lift: &recording, ..*setup });

        let inner = Arc::clone(&inner);
        let lifted = lifted.take();
        let RunSetup { steps, peak_lr, .. } = *setup;
        let restart = move |start: &[f64]| {
            let lift =
                |path: &str, value| lifted.iter().find(|(known, _)| known == path).map_or(value, |(_, value)| *value);
            (inner.driver)(&RunSetup {
                start,
                steps,
                peak_lr,
                lift: &lift,
                network: None,
                shapes: &[],
                constraints: None,
            })
        };
        let outer = Outer::new(constraints.lifted(setup.lift), setup.value(&penalty));
        PenalizedSearch { search, restart: Box::new(restart), outer }
    })
}

impl Optimizer {
    /// `None` for a run without constraints.
    pub fn handling(&self) -> Option<Handling> {
        let constraints = self.constraints.as_ref()?;
        Some(match self.method.family {
            Family::Constrained => Handling::Solver,
            family if !family.is_search() && constraints.shape.is_some() => Handling::Projected,
            _ => Handling::AugmentedLagrangian,
        })
    }

    /// The same run under `constraints`, which may give it more keys. Its point has `dimension` coordinates.
    pub fn constrained(
        mut self,
        reader: &mut Reader,
        constraints: Option<&Arc<Constraints>>,
        dimension: usize,
    ) -> Result<Self> {
        if self.method.id == FRANK_WOLFE.id && !constraints.is_some_and(|set| frank_wolfe::suits(set, dimension)) {
            let message = "Frank-Wolfe needs constraints that make one ball, or linear ones that enclose a region.";
            return Err(reader.error("optimizer", message));
        }
        let Some(constraints) = constraints.cloned() else { return Ok(self) };
        self.constraints = Some(Arc::clone(&constraints));
        let inner = Arc::clone(&self.algorithm);
        let algorithm = match self.handling() {
            None | Some(Handling::Solver) => return Ok(self),
            Some(Handling::Projected) => of_rule(inner, constraints, None),
            Some(Handling::AugmentedLagrangian)
                if self.values.contains_key("penalty") || self.values.contains_key("inner_steps") =>
            {
                return Err(reader.error(
                    "rule",
                    "Under these constraints, “penalty” and “inner_steps” are taken. Choose another name.",
                ));
            }
            _ if self.method.family.is_search() => {
                of_search(inner, constraints, read_number(reader, PENALTY.with_default(10.0))?)
            }
            _ => {
                let penalty = read_number(reader, PENALTY.with_default(5.0))?;
                let param = Param::new(
                    "inner_steps",
                    "Inner steps",
                    "The steps from one update of the multipliers to the next.",
                );
                let period =
                    read_number(reader, param.number(20.0, Range::whole(1, 1_000_000).log_slider(1.0, 200.0)))?;
                of_rule(inner, constraints, Some(Settings { penalty, period }))
            }
        };
        self.algorithm = Arc::new(algorithm);
        self.values = reader.resolved().clone();
        Ok(self)
    }
}

//! An answer on its instance: a map, a graph or a Gantt chart, with what breaks a rule in red.

use super::method::shops::{Operation, simulate};
use super::method::{Answer, Family, Instance, MACHINES, Problem, Solved};
use talweg_core::report::{Arrays, Axis, Form, Layer, Plot, Point, Tint};
use talweg_core::scalar::extent;
use talweg_core::text::format_significant;
use talweg_lab::charts::plot;
use talweg_lab::comparison_charts::{named_axis, tint};

/// The colours of jobs, none of which is near the red of a fault.
const JOB_COLOURS: [usize; 8] = [0, 4, 2, 6, 5, 7, 3, 9];

pub struct Attempt<'a> {
    pub answer: &'a Answer,
    /// What is missing counts as a fault only once the answer has ended.
    pub is_finished: bool,
    pub colour: usize,
    pub is_small: bool,
}

impl Attempt<'_> {
    /// Without the lines that the instance does not have.
    fn known(&self, instance: &Instance) -> Answer {
        self.answer
            .iter()
            .map(|list| list.iter().copied().filter(|&line| line < instance.lines.len()).collect())
            .collect()
    }

    fn aspect(&self) -> f64 {
        if self.is_small { 1.5 } else { 1.35 }
    }

    /// Equal axes without ticks around some places, and the distance from a place to its label.
    fn frame(&self, places: &[Point]) -> ([Axis; 2], f64) {
        let ranges = [0, 1].map(|axis| extent(places.iter().map(|place| place[axis])));
        let [width, height] = ranges.map(|[low, high]| high - low);
        let height = 1.2 * height.max(width / self.aspect());
        let axis = |([low, high], size): ([f64; 2], f64)| Axis {
            ticks: Some(vec![]),
            ..Axis::new("", [-0.5, 0.5].map(|side| (low + high) / 2.0 + side * size), false)
        };
        (
            [(ranges[0], height * self.aspect()), (ranges[1], height)].map(axis),
            height * if self.is_small { 0.06 } else { 0.034 },
        )
    }
}

fn words(arrays: &mut Arrays, labels: impl IntoIterator<Item = (Point, String)>, tint: Tint) -> Layer {
    let (places, words): (Vec<Point>, _) = labels.into_iter().unzip();
    arrays.shapes(&places, Form::Words(words), tint).into()
}

fn map(arrays: &mut Arrays, instance: &Instance, attempt: &Attempt) -> Plot {
    let routes = attempt.known(instance);
    let problem = instance.problem;
    let places = instance.lines.iter().map(|line| line.at).collect::<Vec<_>>();
    let (axes, lift) = attempt.frame(&[&places[..], &[[0.0; 2], [99.0; 2]]].concat());
    let along = |nodes: &[usize]| nodes.iter().map(|&node| places[node]).collect::<Vec<Point>>();
    let (mut layers, mut notes): (Vec<Layer>, _) = (vec![], vec![]);
    for (index, route) in routes.iter().enumerate().filter(|(_, route)| !route.is_empty()) {
        let has_ended = attempt.is_finished || index + 1 < routes.len();
        let last = route[route.len() - 1];
        let (used, is_open) = match problem {
            Problem::Orienteering => (instance.round_trip(route), route[0] != 0),
            Problem::Cvrp => (instance.amount(route.iter().copied()), route[0] != 0 || (has_ended && last != 0)),
            _ => (0.0, has_ended && last != route[0]),
        };
        let colour = if is_open || !instance.allows(used) { Tint::Alarm } else { tint(attempt.colour) };
        layers.push(arrays.shapes(&along(route), Form::Lines(2.2), colour).faint(0.85).into());
        if problem == Problem::Orienteering {
            layers.push(arrays.shapes(&along(&[last, 0]), Form::Dashes(1.6), colour).into());
        }
        notes.push(format_significant(used, 4));
    }
    let visits = |node: usize| routes.iter().flatten().filter(|&&visited| visited == node).count();
    let is_wrong = |&node: &usize| {
        visits(node) > 1 || (visits(node) == 0 && attempt.is_finished && problem != Problem::Orienteering)
    };
    let is_start_wrong = match problem {
        Problem::Orienteering => visits(0) > 1,
        Problem::Cvrp => routes.iter().any(|route| route.iter().filter(|&&node| node == 0).count() > 2),
        _ => visits(0) > 2 || (attempt.is_finished && visits(0) == 0),
    };
    let wrong: Vec<usize> = (1..places.len()).filter(is_wrong).chain(is_start_wrong.then_some(0)).collect();
    let label = |(node, &[x, y]): (usize, &Point)| match instance.lines[node].amount {
        amount if amount > 0.0 && !attempt.is_small => {
            ([x, y + lift], format!("{node} ({})", format_significant(amount, 3)))
        }
        _ => ([x, y + lift], node.to_string()),
    };
    layers.extend([
        arrays.shapes(&places, Form::Dots(3.2), Tint::Ink).into(),
        arrays.shapes(&places[..1], Form::Dots(5.5), Tint::Ink).into(),
        arrays.shapes(&along(&wrong), Form::Rings(if attempt.is_small { 6.5 } else { 11.0 }), Tint::Alarm).into(),
        words(arrays, places.iter().enumerate().map(label), Tint::Ink),
    ]);
    let used = if notes.is_empty() { "0".into() } else { notes.join(", ") };
    let limit = format_significant(instance.limit, 4);
    let label = match problem {
        Problem::Orienteering if !attempt.is_small => format!("length {used} of {limit}; prizes in brackets"),
        Problem::Cvrp if !attempt.is_small => format!("loads {used} of {limit}; demands in brackets"),
        _ => String::new(),
    };
    let [across, up] = axes;
    plot([Axis { label, ..across }, up], attempt.aspect(), layers)
}

fn graph(arrays: &mut Arrays, instance: &Instance, attempt: &Attempt) -> Plot {
    let chosen = attempt.known(instance).concat();
    let count = instance.lines.len();
    let place = |vertex: usize| {
        let (sin, cos) = libm::sincos(std::f64::consts::TAU * vertex as f64 / count as f64);
        [sin * 0.85 * attempt.aspect(), cos]
    };
    let is_wrong = |edge: &[usize; 2]| match instance.problem {
        Problem::IndependentSet => edge.iter().all(|end| chosen.contains(end)),
        _ => attempt.is_finished && !edge.iter().any(|end| chosen.contains(end)),
    };
    let (wrong, fine): (Vec<_>, Vec<_>) = instance.edges().into_iter().partition(is_wrong);
    let [wrong, fine] = [wrong, fine].map(|edges| edges.iter().map(|edge| edge.map(place)).collect::<Vec<_>>());
    let (places, radius): (Vec<Point>, _) =
        ((0..count).map(place).collect(), if attempt.is_small { 8.0 } else { 12.0 });
    let labels = |is_chosen: bool| {
        (0..count)
            .filter(|vertex| chosen.contains(vertex) == is_chosen)
            .map(|vertex| (place(vertex), vertex.to_string()))
            .collect::<Vec<_>>()
    };
    let layers = vec![
        arrays.pieces(&fine, Form::Lines(1.2), Tint::Ink).faint(0.35).into(),
        arrays.pieces(&wrong, Form::Lines(2.6), Tint::Alarm).into(),
        arrays.shapes(&places, Form::Dots(radius), Tint::Paper).into(),
        arrays.shapes(&places, Form::Rings(radius), Tint::Ink).faint(0.5).into(),
        arrays
            .shapes(
                &chosen.iter().map(|&vertex| place(vertex)).collect::<Vec<_>>(),
                Form::Dots(radius + 0.7),
                tint(attempt.colour),
            )
            .into(),
        words(arrays, labels(false), Tint::Ink),
        words(arrays, labels(true), Tint::Paper),
    ];
    plot(attempt.frame(&places).0, attempt.aspect(), layers)
}

fn gantt(arrays: &mut Arrays, Solved { instance, optimum, .. }: &Solved, attempt: &Attempt) -> Plot {
    let lists = attempt.known(instance);
    let first_label = instance.problem.first_label();
    let listed = |machine: usize| {
        lists.get(if instance.problem == Problem::FlowShop { 0 } else { machine }).map_or(&[][..], Vec::as_slice)
    };
    // A job that is named again is a fault, but does not stop the rest from being drawn.
    let orders = [0, 1, 2].map(listed).map(|list| {
        (0..list.len()).filter(|&at| !list[..at].contains(&list[at])).map(|at| list[at]).collect::<Vec<_>>()
    });
    let mut operations: Vec<Operation> = vec![];
    simulate(instance, [&orders[0], &orders[1], &orders[2]], |operation| operations.push(operation));
    let end = operations.iter().fold(1.25 * optimum, |end, operation| end.max(1.03 * operation.time[1]));
    let (level, mut layers): (_, Vec<Layer>) = (|machine: usize| (MACHINES - 1 - machine) as f64, vec![]);
    for &Operation { job, machine, time: [start, stop] } in &operations {
        let corners = [(start, -0.28), (stop, -0.28), (stop, 0.28), (start, 0.28), (start, -0.28)]
            .map(|(x, y)| [x, level(machine) + y]);
        let bar = arrays.shapes(&corners, Form::Region, tint(JOB_COLOURS[job])).faint(0.4);
        layers.extend([bar.again(Form::Lines(1.0), tint(JOB_COLOURS[job])).into(), bar.into()]);
    }
    let label = |Operation { job, machine, time }: &Operation| {
        ([(time[0] + time[1]) / 2.0, level(*machine)], (job + first_label).to_string())
    };
    layers.push(words(arrays, operations.iter().map(label), Tint::Ink));
    let fault = |machine: usize| {
        let is_done =
            |job: usize| operations.iter().any(|operation| (operation.job, operation.machine) == (job, machine));
        let note = |job: usize| match listed(machine).iter().filter(|&&named| named == job).count() {
            0 if attempt.is_finished => Some(format!("{} is missing", job + first_label)),
            1 if attempt.is_finished && !is_done(job) => Some(format!("{} is stuck", job + first_label)),
            2.. => Some(format!("{} is repeated", job + first_label)),
            _ => None,
        };
        ([end / 2.0, level(machine) - 0.42], (0..instance.lines.len()).filter_map(note).collect::<Vec<_>>().join(", "))
    };
    layers.push(words(arrays, (0..MACHINES).map(fault), Tint::Alarm));
    let up = named_axis("machine", &["2", "1", "0"]);
    layers.push(
        arrays
            .shapes(&up.range.map(|side| [*optimum, side]), Form::Dashes(1.2), Tint::Ink)
            .named("optimal makespan")
            .into(),
    );
    plot([Axis::new("time", [0.0, end], false), up], 2.1, layers)
}

pub fn draw(arrays: &mut Arrays, solved: &Solved, attempt: &Attempt) -> Plot {
    let framed = |picture| Plot { grab: Some("{}".into()), ..picture };
    match solved.instance.problem.family() {
        Family::Routing => framed(map(arrays, &solved.instance, attempt)),
        Family::Graphs => framed(graph(arrays, &solved.instance, attempt)),
        Family::Shops => gantt(arrays, solved, attempt),
    }
}

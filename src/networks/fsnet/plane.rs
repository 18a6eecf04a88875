//! A program of two variables, in which the feasibility step can be seen.

use super::method::{Constraint, Family, LIMIT, Program, Regimen, Shape, Trail};
use super::{Fsnet, OWN};
use serde_json::{Value, json};
use talweg_core::error::Result;
use talweg_core::report::{
    Arrays, Axis, Body, Field, Figure, Form, Handle, Layer, Marks, Plot, Point, Symbol, Tint, Tone,
};
use talweg_core::scalar::arg_max;
use talweg_core::spec::Swatch;
use talweg_core::text::format_significant;
use talweg_lab::charts::plot;
use talweg_lab::landscape::map::{path, place};
use talweg_lab::trials::Trials;

const BOUNDS: [[f64; 2]; 2] = [[-3.6, 3.6], [-2.4, 2.4]];
const SAMPLES: [usize; 2] = [289, 193];
/// The equality is y₂ = x + SLOPE·y₁.
const SLOPE: f64 = 0.4;
const LINE_SAMPLES: usize = 20_001;
/// Beyond the tolerance, φ this large means that the step is stuck.
const STUCK: f64 = 1e-9;

/// Chosen to be seen: a bounded region, with the free minimum outside it.
fn program(family: Family, shape: Shape) -> Program {
    let side = |degrees: f64| {
        let (sin, cos) = libm::sincos(degrees.to_radians());
        Constraint::Linear { g: vec![cos, sin], h: if shape == Shape::Convex { 1.6 } else { 1.1 } }
    };
    let oval = |curvature: Point, g: Point, h| Constraint::Quadratic { curvature: curvature.into(), g: g.into(), h };
    let cone = |g: [Point; 2], h: Point, c: Point, d| Constraint::Cone {
        g: g.map(Vec::from).into(),
        h: h.into(),
        c: c.into(),
        d,
    };
    let constraints = match family {
        Family::Qp => [15.0, 80.0, 165.0, 240.0, 305.0].map(side).into(),
        Family::Qcqp => vec![oval([0.45, 1.0], [0.2, 0.1], 1.5), oval([0.1, 0.1], [0.7, 0.6], 1.15)],
        Family::Socp => vec![
            cone([[0.8, 0.2], [0.0, 1.1]], [0.2, 0.0], [0.2, 0.0], 1.6),
            cone([[0.6, 0.0], [0.0, 0.6]], [0.0, 0.1], [-0.35, 0.2], 1.3),
        ],
    };
    Program { shape, q: vec![0.45, 0.4], p: vec![-1.3, -0.5], a: vec![vec![-SLOPE, 1.0]], constraints }
}

pub struct View {
    x: f64,
    /// The objective, or NaN where an inequality fails.
    field: Vec<f64>,
    pub trail: Trail,
    is_feasible: bool,
    optimum: Option<Point>,
}

impl View {
    pub async fn of(lab: &Fsnet, trials: &Trials<'_>) -> Result<Self> {
        let program = &program(lab.family, lab.shape);
        let x = [lab.x];
        let seed = lab.seeds[0];
        let regimen = Regimen { steps: lab.plane_steps, ..lab.regimen };
        let key = format!("{:?}", (lab.family, lab.shape, lab.learner, regimen, seed));
        let model = trials.runner.stage_by_key("plane", key, lab.learner.train(trials, program, regimen, seed)).await?;
        let trail = lab.seeker.seek(program, &x, &model.predict(&[x.into()])[0]);

        let value = |y: Point| {
            let is_allowed = program.levels(&x, &y)[1].iter().all(|&level| level <= 0.0) && y[1].abs() <= LIMIT;
            if is_allowed { program.objective(&y).0 } else { f64::NAN }
        };
        let [columns, rows] = [0, 1].map(|axis| Axis::new("", BOUNDS[axis], false).samples(SAMPLES[axis]));
        let field = rows.iter().flat_map(|&up| columns.iter().map(move |&across| [across, up])).map(value).collect();
        let line: Vec<Point> = Axis::new("", [-LIMIT, LIMIT], false)
            .samples(LINE_SAMPLES)
            .iter()
            .map(|&y| [y, lab.x + SLOPE * y])
            .collect();
        let optimum = Some(line[arg_max(line.iter().map(|&y| -value(y)))]).filter(|&y| value(y).is_finite());
        let is_feasible = trail.misses[trail.misses.len() - 1] < lab.seeker.tolerance.max(STUCK);
        Ok(Self { x: lab.x, field, trail, is_feasible, optimum })
    }

    fn phi(&self) -> f64 {
        self.trail.misses[self.trail.misses.len() - 1]
    }

    pub fn result(&self) -> Value {
        json!({"path": self.trail.points, "phi": self.trail.misses, "feasible": self.is_feasible, "optimum": self.optimum})
    }

    pub fn figure(&self, arrays: &mut Arrays) -> Figure {
        let values = arrays.put(&[SAMPLES[0]], self.field.clone());
        let field = Field { label: "objective".into(), ..Field::new(values, BOUNDS, Tone::fit(&self.field, 0.5)) };
        let line = BOUNDS[0].map(|y| [y, self.x + SLOPE * y]);
        let points = Vec::from_iter(self.trail.points.iter().map(|y| place(y)));
        let tint = Tint::Colour(OWN.colour);
        let swatch = Some(Swatch { colour: OWN.colour, dash: 0 });
        let layers = vec![
            Layer::Field(field),
            arrays.shapes(&line, Form::Lines(1.3), Tint::Ink).faint(0.75).named("the equality").into(),
            arrays.shapes(&points[..1], Form::Rings(6.0), tint).named("the prediction y").into(),
            Layer::Marks(Marks { points: self.optimum.into_iter().collect(), symbol: Symbol::Star, swatch: None }),
            path(arrays, "z", swatch, &points, &self.trail.misses),
        ];
        let handles = vec![Handle { label: "x".into(), at: [0.0, self.x], paths: [None, Some("x".into())] }];
        let axes = [0, 1].map(|axis| Axis::new(["y₁", "y₂"][axis], BOUNDS[axis], false));
        let title = match (self.is_feasible, self.optimum) {
            (true, _) => {
                format!("At x = {}, feasible after {} iterations", format_significant(self.x, 2), points.len() - 1)
            }
            (false, None) => {
                format!(
                    "At x = {} nothing is feasible: φ stays at {}",
                    format_significant(self.x, 2),
                    format_significant(self.phi(), 2)
                )
            }
            (false, Some(_)) => {
                format!(
                    "At x = {} the step is stuck at φ = {}",
                    format_significant(self.x, 2),
                    format_significant(self.phi(), 2)
                )
            }
        };
        let caption = "Drag x to move the line. A feasible point lies on it, outside the hatching, and the star is the best one. \
                       The longer this small network has trained, the less its prediction needs to be pulled.";
        let picture = Plot { handles, ..plot(axes, 1.5, layers) };
        Figure::new("plane", title, caption, Body::Plot(picture)).with_toolbar(&["plane_steps"])
    }
}

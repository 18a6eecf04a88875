//! The programs: minimise f(y) subject to Ay = x, g(y) ≤ 0 and a box, for a parameter x.

use std::borrow::Cow;
use talweg_core::optim::linear::Spectrum;
use talweg_core::random::Stream;
use talweg_core::vectors::{add_scaled, inner};

/// The box reaches from −5 to 5.
pub const LIMIT: f64 = 5.0;
/// The weight of |y| in a non-smooth objective.
const KINK: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Qp,
    Qcqp,
    Socp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Convex,
    NonConvex,
    /// Not convex either.
    NonSmooth,
}

/// With u = y in a convex program, and otherwise u = sin y for `Linear` and cos y for the others.
#[derive(Clone, Debug)]
pub enum Constraint {
    /// G·u − h, where h is times cos x_i if the program is not convex.
    Linear { g: Vec<f64>, h: f64 },
    /// ½H·y² + G·u − h.
    Quadratic { curvature: Vec<f64>, g: Vec<f64>, h: f64 },
    /// |Gu + h| − c·y − d.
    Cone { g: Vec<Vec<f64>>, h: Vec<f64>, c: Vec<f64>, d: f64 },
}

#[derive(Clone, Debug)]
pub struct Program {
    pub shape: Shape,
    pub q: Vec<f64>,
    pub p: Vec<f64>,
    pub a: Vec<Vec<f64>>,
    /// All of one family.
    pub constraints: Vec<Constraint>,
}

/// u and its derivative, entry by entry. The second derivative is −u, unless u is y itself.
struct Warp<'a> {
    u: Cow<'a, [f64]>,
    slope: Option<Vec<f64>>,
}

impl Warp<'_> {
    /// u′ ⊙ v.
    fn stretched<'v>(&self, v: &'v [f64]) -> Cow<'v, [f64]> {
        self.slope.as_ref().map_or(v.into(), |slope| slope.iter().zip(v).map(|(slope, v)| slope * v).collect())
    }
}

fn cone_residual(g: &[Vec<f64>], h: &[f64], u: &[f64]) -> Vec<f64> {
    g.iter().zip(h).map(|(row, h)| inner(row, u) + h).collect()
}

/// How far a coordinate is outside the box, with its sign.
fn overhang(y: f64) -> f64 {
    y - y.clamp(-LIMIT, LIMIT)
}

fn entries(stream: &mut Stream, count: usize, [low, high]: [f64; 2]) -> Vec<f64> {
    (0..count).map(|_| low + (high - low) * stream.uniform()).collect()
}

impl Program {
    /// The authors' generator. There are fewer equalities than variables.
    pub fn random(family: Family, shape: Shape, [variables, equalities, inequalities]: [usize; 3], seed: u64) -> Self {
        let stream = &mut Stream::new(seed, "program", &[]);
        let signed = |stream: &mut Stream| entries(stream, variables, [-1.0, 1.0]);
        let q = entries(stream, variables, [0.0, 0.5]);
        let p = signed(stream);
        let a = (0..equalities).map(|_| signed(stream)).collect();
        let mut program = Self { shape, q, p, a, constraints: vec![] };
        let inverse = program.pseudo_inverse();
        let anchor = signed(stream);
        // With this much room, A⁺x meets the linear part for every x in the unit cube.
        let room = |g: &[f64]| inverse.iter().map(|column| inner(g, column).abs()).sum();
        let constraint = |_| match (family, signed(stream)) {
            (Family::Qp, g) => Constraint::Linear { h: room(&g), g },
            (Family::Qcqp, g) => {
                Constraint::Quadratic { curvature: entries(stream, variables, [0.0, 0.1]), h: room(&g), g }
            }
            (Family::Socp, c) => {
                let g: Vec<Vec<f64>> = (0..inequalities).map(|_| signed(stream)).collect();
                let h = entries(stream, inequalities, [-1.0, 1.0]);
                let residual = cone_residual(&g, &h, &anchor);
                Constraint::Cone { d: inner(&residual, &residual).sqrt() - inner(&c, &anchor), g, h, c }
            }
        };
        program.constraints = (0..inequalities).map(constraint).collect();
        program
    }

    pub fn parameters(&self, count: usize, stream: &mut Stream) -> Vec<Vec<f64>> {
        (0..count).map(|_| entries(stream, self.a.len(), [-1.0, 1.0])).collect()
    }

    /// The columns of A⁺ = Aᵀ(AAᵀ)⁻¹.
    pub fn pseudo_inverse(&self) -> Vec<Vec<f64>> {
        let gram: Vec<Vec<f64>> = self.a.iter().map(|a| self.a.iter().map(|b| inner(a, b)).collect()).collect();
        let spectrum = Spectrum::of(&gram);
        let column = |index: usize| {
            let unit: Vec<f64> = (0..gram.len()).map(|other| f64::from(other == index)).collect();
            let mut column = vec![0.0; self.q.len()];
            let shares = spectrum.iter().flat_map(|spectrum| spectrum.apply(&f64::recip, &unit));
            shares.zip(&self.a).for_each(|(share, row)| add_scaled(&mut column, share, row));
            column
        };
        (0..gram.len()).map(column).collect()
    }

    /// f and its gradient.
    pub fn objective(&self, y: &[f64]) -> (f64, Vec<f64>) {
        let length = if self.shape == Shape::NonSmooth { inner(y, y).sqrt() } else { 0.0 };
        let mut value = KINK * length;
        let pull = if length > 0.0 { KINK / length } else { 0.0 };
        let term = |((&y, q), p): ((&f64, &f64), &f64)| {
            let (u, slope) = if self.shape == Shape::Convex { (y, 1.0) } else { libm::sincos(y) };
            value += 0.5 * q * y * y + p * u;
            (q + pull) * y + p * slope
        };
        let gradient = y.iter().zip(&self.q).zip(&self.p).map(term).collect();
        (value, gradient)
    }

    fn warp<'y>(&self, y: &'y [f64]) -> Warp<'y> {
        if self.shape == Shape::Convex {
            return Warp { u: y.into(), slope: None };
        }
        let is_sine = matches!(self.constraints.first(), Some(Constraint::Linear { .. }));
        let pair = |(sin, cos): (f64, f64)| if is_sine { (sin, cos) } else { (cos, -sin) };
        let (u, slope): (Vec<f64>, Vec<f64>) = y.iter().map(|&y| pair(libm::sincos(y))).unzip();
        Warp { u: u.into(), slope: Some(slope) }
    }

    /// g_i, and for a cone the vector whose length it takes.
    fn level(&self, index: usize, x: &[f64], y: &[f64], u: &[f64]) -> (f64, Vec<f64>) {
        match &self.constraints[index] {
            Constraint::Linear { g, h } if self.shape == Shape::Convex => (inner(g, u) - h, vec![]),
            Constraint::Linear { g, h } => (inner(g, u) - h * libm::cos(x[index % x.len()]), vec![]),
            Constraint::Quadratic { curvature, g, h } => {
                (0.5 * curvature.iter().zip(y).map(|(c, y)| c * y * y).sum::<f64>() + inner(g, u) - h, vec![])
            }
            Constraint::Cone { g, h, c, d } => {
                let residual = cone_residual(g, h, u);
                (inner(&residual, &residual).sqrt() - inner(c, y) - d, residual)
            }
        }
    }

    /// Adds `weight` times g_i's derivatives in u and in y, taken as separate arguments.
    fn add_partials(&self, index: usize, weight: f64, y: &[f64], residual: &[f64], [by_u, by_y]: &mut [Vec<f64>; 2]) {
        match &self.constraints[index] {
            Constraint::Linear { g, .. } => add_scaled(by_u, weight, g),
            Constraint::Quadratic { curvature, g, .. } => {
                add_scaled(by_u, weight, g);
                by_y.iter_mut().zip(curvature.iter().zip(y)).for_each(|(sum, (c, y))| *sum += weight * c * y);
            }
            Constraint::Cone { g, c, .. } => {
                let length = inner(residual, residual).sqrt().max(f64::MIN_POSITIVE);
                g.iter().zip(residual).for_each(|(row, entry)| add_scaled(by_u, weight * (entry / length), row));
                add_scaled(by_y, -weight, c);
            }
        }
    }

    /// The gradient of Σ w_j (Ay − x)_j + Σ w_i g_i. `weight` is told whether it is an equality, its number and its value.
    pub fn weighted_gradient(&self, x: &[f64], y: &[f64], mut weight: impl FnMut(bool, usize, f64) -> f64) -> Vec<f64> {
        let warp = self.warp(y);
        let mut partials = [vec![0.0; y.len()], vec![0.0; y.len()]];
        for (index, (row, x)) in self.a.iter().zip(x).enumerate() {
            add_scaled(&mut partials[1], weight(true, index, inner(row, y) - x), row);
        }
        for index in 0..self.constraints.len() {
            let (level, residual) = self.level(index, x, y, &warp.u);
            let weight = weight(false, index, level);
            if weight != 0.0 {
                self.add_partials(index, weight, y, &residual, &mut partials);
            }
        }
        let [by_u, mut gradient] = partials;
        add_scaled(&mut gradient, 1.0, &warp.stretched(&by_u));
        gradient
    }

    /// Ay − x, and the g_i.
    pub fn levels(&self, x: &[f64], y: &[f64]) -> [Vec<f64>; 2] {
        let u = self.warp(y).u;
        [
            self.a.iter().zip(x).map(|(row, x)| inner(row, y) - x).collect(),
            (0..self.constraints.len()).map(|index| self.level(index, x, y, &u).0).collect(),
        ]
    }

    /// The most by which any constraint is missed; infinite for a point that is not finite.
    pub fn violation(&self, x: &[f64], y: &[f64]) -> f64 {
        let [equalities, inequalities] = self.levels(x, y);
        let misses = equalities.into_iter().chain(y.iter().map(|&y| overhang(y))).map(f64::abs).chain(inequalities);
        misses.fold(0.0, |worst, miss| if miss.is_nan() { f64::INFINITY } else { miss.max(worst) })
    }

    /// φ, the sum of the squared misses, and its gradient.
    pub fn infeasibility(&self, x: &[f64], y: &[f64]) -> (f64, Vec<f64>) {
        let mut phi = 0.0;
        let mut slope = |miss: f64| {
            phi += miss * miss;
            2.0 * miss
        };
        let mut gradient = self
            .weighted_gradient(x, y, |is_equality, _, level| slope(if is_equality { level } else { level.max(0.0) }));
        gradient.iter_mut().zip(y).for_each(|(gradient, &y)| *gradient += slope(overhang(y)));
        (phi, gradient)
    }

    /// ∇²φ·v.
    pub fn curvature_along(&self, x: &[f64], y: &[f64], v: &[f64]) -> Vec<f64> {
        let warp = self.warp(y);
        let zeros = || [vec![0.0; y.len()], vec![0.0; y.len()]];
        let along_u = warp.stretched(v);
        let [mut by_u, mut by_y] = zeros();
        self.a.iter().for_each(|row| add_scaled(&mut by_y, 2.0 * inner(row, v), row));
        (0..y.len()).filter(|&j| y[j].abs() > LIMIT).for_each(|j| by_y[j] += 2.0 * v[j]);
        for (index, constraint) in self.constraints.iter().enumerate() {
            let (level, residual) = self.level(index, x, y, &warp.u);
            if level <= 0.0 {
                continue;
            }
            let mut partials = zeros();
            self.add_partials(index, 1.0, y, &residual, &mut partials);
            let rise = inner(&partials[0], &along_u) + inner(&partials[1], v);
            add_scaled(&mut by_u, 2.0 * rise, &partials[0]);
            add_scaled(&mut by_y, 2.0 * rise, &partials[1]);
            if warp.slope.is_some() {
                (0..y.len()).for_each(|j| by_y[j] -= 2.0 * level * partials[0][j] * warp.u[j] * v[j]);
            }
            match constraint {
                Constraint::Linear { .. } => {}
                Constraint::Quadratic { curvature, .. } => {
                    (0..y.len()).for_each(|j| by_y[j] += 2.0 * level * curvature[j] * v[j]);
                }
                Constraint::Cone { g, .. } => {
                    let bend = 2.0 * level / inner(&residual, &residual).sqrt().max(1e-12);
                    g.iter().for_each(|row| add_scaled(&mut by_u, bend * inner(row, &along_u), row));
                    add_scaled(&mut by_u, -bend * inner(&partials[0], &along_u), &partials[0]);
                }
            }
        }
        add_scaled(&mut by_y, 1.0, &warp.stretched(&by_u));
        by_y
    }
}

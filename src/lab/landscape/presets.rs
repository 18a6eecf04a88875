//! Landscapes that each teach something, with a view, a start and rates that suit them.

use talweg_core::optim::TypicalRates;

#[derive(Clone, Copy, Debug)]
pub struct Preset {
    pub id: &'static str,
    pub title: &'static str,
    pub formula: &'static str,
    pub constants: &'static [(&'static str, f64)],
    pub constraints: &'static [&'static str],
    pub bounds: &'static [[f64; 2]],
    pub start: &'static [f64],
    pub steps: usize,
    pub rates: TypicalRates,
    pub noise: f64,
    /// The global minima.
    pub minima: &'static [&'static [f64]],
    /// The default race, as JSON.
    pub runs: &'static str,
}

const fn rates(gradient: f64, length: f64) -> TypicalRates {
    TypicalRates { gradient, length }
}

/// The defaults for a formula that is no preset.
pub const PLAIN: Preset = Preset {
    id: "custom",
    title: "Your own formula",
    formula: "x^2 + 10y^2",
    constants: &[],
    constraints: &[],
    bounds: &[],
    start: &[],
    steps: 200,
    rates: rates(0.01, 0.1),
    noise: 0.0,
    minima: &[],
    runs: r#"[{"optimizer": "sgd"}, {"optimizer": "momentum"}, {"optimizer": "adam"}]"#,
};

pub const ORIGIN: &[&[f64]] = &[&[0.0, 0.0]];

const HIMMELBLAU: Preset = Preset {
    id: "himmelblau",
    title: "Four equal minima (Himmelblau)",
    formula: "(x^2 + y - 11)^2 + (x + y^2 - 7)^2",
    bounds: &[[-6.0, 6.0], [-4.5, 4.5]],
    start: &[0.6, -4.1],
    rates: rates(0.006, 0.2),
    minima: &[&[3.0, 2.0], &[-2.805118, 3.131313], &[-3.779310, -3.283186], &[3.584428, -1.848127]],
    ..PLAIN
};

pub const PRESETS: &[Preset] = &[
    Preset {
        id: "meander",
        title: "A winding valley",
        formula: "x^2/20 + (y - sin(x))^2",
        bounds: &[[-6.4, 2.0], [-3.0, 3.3]],
        start: &[-5.6, 2.8],
        steps: 200,
        rates: rates(0.2, 0.3),
        minima: ORIGIN,
        ..PLAIN
    },
    Preset {
        id: "valley",
        title: "An ill-conditioned valley",
        formula: "(x^2 + k y^2)/2",
        constants: &[("k", 25.0)],
        bounds: &[[-4.4, 1.6], [-2.25, 2.25]],
        start: &[-4.0, 1.4],
        steps: 150,
        rates: rates(0.07, 0.2),
        minima: ORIGIN,
        runs: r#"[{"optimizer": "sgd"}, {"optimizer": "momentum", "momentum": 0.7}, {"optimizer": "adam"}]"#,
        ..PLAIN
    },
    Preset {
        id: "rosenbrock",
        title: "A curved, narrow valley (Rosenbrock)",
        formula: "(1 - x)^2 + 100(y - x^2)^2",
        bounds: &[[-2.4, 2.4], [-0.8, 2.8]],
        start: &[-1.6, 0.4],
        steps: 1000,
        rates: rates(0.001, 0.1),
        minima: &[&[1.0, 1.0]],
        ..PLAIN
    },
    HIMMELBLAU,
    Preset {
        id: "beale",
        title: "Steep corners, flat floor (Beale)",
        formula: "(1.5 - x + xy)^2 + (2.25 - x + xy^2)^2 + (2.625 - x + xy^3)^2",
        bounds: &[[-2.0, 4.4], [-2.4, 2.4]],
        start: &[0.9, 1.5],
        steps: 400,
        rates: rates(0.01, 0.1),
        minima: &[&[3.0, 0.5]],
        ..PLAIN
    },
    Preset {
        id: "saddle",
        title: "Escaping a saddle",
        formula: "x^2 - y^2 + y^4/4",
        bounds: &[[-3.0, 3.0], [-2.25, 2.25]],
        start: &[-2.6, 0.001],
        rates: rates(0.04, 0.05),
        minima: &[&[0.0, std::f64::consts::SQRT_2], &[0.0, -std::f64::consts::SQRT_2]],
        ..PLAIN
    },
    Preset {
        id: "plateau",
        title: "Crossing a plateau",
        formula: "1 - exp(-(x^2 + 2y^2)/2)",
        bounds: &[[-4.0, 2.4], [-2.4, 2.4]],
        start: &[-3.0, 1.2],
        steps: 300,
        rates: rates(0.4, 0.1),
        minima: ORIGIN,
        ..PLAIN
    },
    Preset {
        id: "rastrigin",
        title: "A field of traps (Rastrigin)",
        formula: "20 + x^2 + y^2 - 10cos(2pi x) - 10cos(2pi y)",
        bounds: &[[-4.4, 4.4], [-3.3, 3.3]],
        start: &[-3.4, 2.4],
        steps: 100,
        rates: rates(0.002, 0.5),
        minima: ORIGIN,
        runs: r#"[{"optimizer": "sgd"}, {"optimizer": "adam"}, {"optimizer": "cma-es", "sigma": 2, "population": 40}]"#,
        ..PLAIN
    },
    Preset {
        id: "ackley",
        title: "A rippled funnel (Ackley)",
        formula: "20 + e - 20exp(-0.2sqrt((x^2 + y^2)/2)) - exp((cos(2pi x) + cos(2pi y))/2)",
        bounds: &[[-4.4, 4.4], [-3.3, 3.3]],
        start: &[-3.6, 2.3],
        steps: 150,
        rates: rates(0.03, 0.5),
        minima: ORIGIN,
        runs: r#"[{"optimizer": "sgd"}, {"optimizer": "adam", "schedule": {"kind": "cosine"}}, {"optimizer": "cma-es", "sigma": 1}]"#,
        ..PLAIN
    },
    Preset {
        id: "camel",
        title: "Local and global minima (six-hump camel)",
        formula: "(4 - 2.1x^2 + x^4/3)x^2 + xy + (4y^2 - 4)y^2",
        bounds: &[[-2.2, 2.2], [-1.65, 1.65]],
        start: &[-1.95, -1.3],
        rates: rates(0.02, 0.2),
        minima: &[&[0.089842, -0.712656], &[-0.089842, 0.712656]],
        ..PLAIN
    },
    Preset {
        id: "cosh",
        title: "Walls that call for clipping",
        formula: "cosh(x) + cosh(2y) - 2",
        bounds: &[[-2.6, 5.8], [-2.6, 3.7]],
        start: &[4.9, 3.1],
        steps: 100,
        rates: rates(0.004, 0.25),
        minima: ORIGIN,
        runs: r#"[{"optimizer": "sgd"}, {"optimizer": "scion", "lr": 0.25, "norm": "sign"}, {"optimizer": "clipped-scion", "rho": 2}]"#,
        ..PLAIN
    },
    Preset {
        id: "kink",
        title: "Kinks, where the rate must decay",
        formula: "|x| + 2|y - x/2|",
        bounds: &[[-4.0, 2.0], [-2.5, 2.0]],
        start: &[-3.4, 1.2],
        steps: 120,
        rates: rates(0.15, 0.15),
        minima: ORIGIN,
        runs: r#"[{"optimizer": "sgd"}, {"optimizer": "sgd", "schedule": {"kind": "cosine"}}, {"optimizer": "nelder-mead"}]"#,
        ..PLAIN
    },
    Preset {
        id: "noisy",
        title: "Noisy gradients and schedules",
        formula: "(x^2 + 4y^2)/2",
        bounds: &[[-3.6, 2.0], [-2.1, 2.1]],
        start: &[-3.0, 1.5],
        steps: 300,
        rates: rates(0.1, 0.1),
        noise: 1.0,
        minima: ORIGIN,
        runs: r#"[{"optimizer": "sgd"}, {"optimizer": "sgd", "schedule": {"kind": "cosine"}}, {"optimizer": "sgd", "schedule": {"kind": "uba", "phi": 5}}]"#,
        ..PLAIN
    },
    Preset {
        id: "factorization",
        title: "A two-layer network's symmetry",
        formula: "(xy - 1)^2 + 0.02(x^2 + y^2)",
        bounds: &[[-3.2, 3.2], [-2.4, 2.4]],
        start: &[-2.6, 1.6],
        steps: 400,
        rates: rates(0.03, 0.1),
        minima: &[&[0.989949, 0.989949], &[-0.989949, -0.989949]],
        ..PLAIN
    },
    Preset {
        id: "double-well",
        title: "One variable: rolling over a bump",
        formula: "x^4/4 - x^2 - x/2",
        bounds: &[[-2.6, 2.6]],
        start: &[-2.4],
        steps: 120,
        rates: rates(0.04, 0.2),
        minima: &[&[1.525687]],
        runs: r#"[{"optimizer": "sgd"}, {"optimizer": "momentum", "momentum": 0.95}]"#,
        ..PLAIN
    },
    Preset {
        id: "rosenbrock-4",
        title: "Four variables, seen in a slice",
        formula: "100(x2 - x1^2)^2 + 100(x3 - x2^2)^2 + 100(x4 - x3^2)^2 + (1 - x1)^2 + (1 - x2)^2 + (1 - x3)^2",
        bounds: &[[-2.0, 2.0], [-1.2, 1.8], [-1.5, 1.5], [-1.5, 1.5]],
        start: &[-0.6, -0.8, 0.8, 0.5],
        steps: 1000,
        rates: rates(0.001, 0.05),
        minima: &[&[1.0, 1.0, 1.0, 1.0]],
        runs: r#"[{"optimizer": "momentum"}, {"optimizer": "adam"}, {"optimizer": "lbfgs"}]"#,
        ..PLAIN
    },
    Preset {
        id: "disc",
        title: "Constrained: a disc and a line",
        formula: "(x - 2)^2 + 3(y - 1.5)^2",
        constants: &[("r", 1.2)],
        constraints: &["x^2 + y^2 <= r^2", "y <= 0.8"],
        bounds: &[[-2.4, 2.4], [-1.6, 2.0]],
        start: &[-0.9, -0.5],
        minima: &[&[0.894_427_191, 0.8]],
        rates: rates(0.03, 0.1),
        runs: r#"[{"optimizer": "sqp"}, {"optimizer": "interior-point", "barrier": 10}, {"optimizer": "augmented-lagrangian"}]"#,
        ..PLAIN
    },
    Preset {
        id: "polygon",
        title: "Constrained: a polygon",
        formula: "(x - 2)^2 + 3(y - 1.5)^2",
        constraints: &["-1 <= x <= 1.5", "y >= -1", "x + 2y <= 2"],
        bounds: &[[-2.4, 2.4], [-1.6, 2.0]],
        start: &[-0.8, -0.7],
        minima: &[&[5.0 / 7.0, 9.0 / 14.0]],
        steps: 150,
        rates: rates(0.03, 0.1),
        runs: r#"[{"optimizer": "sgd"}, {"optimizer": "frank-wolfe"}, {"optimizer": "interior-point"}]"#,
        ..PLAIN
    },
    Preset {
        id: "cusp",
        title: "Constrained: a cusp (HS13)",
        formula: "(x - 2)^2 + y^2",
        constraints: &["y <= (1 - x)^3", "x >= 0", "y >= 0"],
        bounds: &[[-0.4, 1.6], [-0.4, 1.1]],
        start: &[0.1, 0.5],
        minima: &[&[1.0, 0.0]],
        steps: 60,
        runs: r#"[{"optimizer": "sqp"}, {"optimizer": "interior-point"}, {"optimizer": "augmented-lagrangian"}]"#,
        ..PLAIN
    },
    Preset { id: "quick", title: "A short run, for tests", start: &[-0.5, -1.1], steps: 30, ..HIMMELBLAU },
];

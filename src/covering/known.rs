//! The smallest radii known to us, for display and for judging results. No search reads them.
//!
//! Those of the convex shapes were recomputed by BFGS with basin hopping. Some are proved or published optima, and the
//! others are only upper bounds: a search can beat those of the disk from 25 balls on.

use std::f64::consts::FRAC_1_SQRT_2;

#[rustfmt::skip]
const SQUARE: &[(usize, f64)] = &[
    (1, FRAC_1_SQRT_2), (2, 0.559017), (3, 0.503891), (4, 0.353553), (5, 0.326161), (6, 0.298727), (7, 0.274292),
    (8, 0.2603), (9, 0.230637), (10, 0.218234), (12, 0.202276), (13, 0.194312), (15, 0.179662), (16, 0.169427),
    (17, 0.165681), (18, 0.16064), (20, 0.152247), (21, 0.148954), (22, 0.143693), (24, 0.138303), (25, 0.133549),
    (26, 0.131765), (28, 0.127318), (29, 0.125912), (30, 0.122037),
];
#[rustfmt::skip]
const DISK: &[(usize, f64)] = &[
    (1, 1.0), (2, 1.0), (3, 0.866025), (4, FRAC_1_SQRT_2), (5, 0.609383), (6, 0.555905), (7, 0.5),
    (8, 0.445042), (9, 0.414214), (10, 0.394931), (11, 0.379984), (13, 0.346645), (15, 0.318143), (16, 0.30822),
    (18, 0.290168), (19, 0.27735), (20, 0.270848), (21, 0.262845), (23, 0.249954), (25, 0.239648), (26, 0.23647),
    (27, 0.230796), (28, 0.225725), (29, 0.221668), (30, 0.218423),
];
#[rustfmt::skip]
const TRIANGLE: &[(usize, f64)] = &[
    (1, 0.57735), (2, 0.5), (3, 0.288675), (4, 0.267949), (5, 0.25), (6, 0.19245), (7, 0.185251),
    (9, 0.166667), (10, 0.144338), (11, 0.141054), (12, 0.137324), (14, 0.127516), (15, 0.11547), (16, 0.113713),
    (18, 0.109109), (19, 0.106174), (21, 0.096225), (22, 0.095177), (23, 0.093774), (24, 0.092354), (26, 0.088783),
    (27, 0.086891), (28, 0.082479), (29, 0.081805), (30, 0.080883),
];

/// For each convex preset, numbers of balls with their radii.
const CONVEX: [(&str, &[(usize, f64)]); 3] = [("square", SQUARE), ("disk", DISK), ("triangle", TRIANGLE)];

/// The best cover known of a preset by so many balls, whose centres may lie anywhere.
#[derive(Clone, Copy)]
pub struct KnownCover {
    pub shape: &'static str,
    pub balls: usize,
    /// In the shape's own units.
    pub radius: f64,
}

/// Each of these non-convex shapes has n + 1 points that are at least two radii apart, so no smaller radius will do.
pub const PROVED_NON_CONVEX: [KnownCover; 4] = [
    // The points are the middle and the five tips.
    KnownCover { shape: "star", balls: 5, radius: 0.25 },
    // One ball for each unit square. The points are those corners whose x + y is even, or else those whose is odd.
    KnownCover { shape: "cross", balls: 9, radius: FRAC_1_SQRT_2 },
    KnownCover { shape: "comb", balls: 11, radius: FRAC_1_SQRT_2 },
    KnownCover { shape: "spiral", balls: 17, radius: FRAC_1_SQRT_2 },
];

/// Upper bounds of our own, from long searches without smoothing. `docs/covering.md` says how to repeat them.
pub const SEARCHED_NON_CONVEX: [KnownCover; 4] = [
    KnownCover { shape: "L", balls: 10, radius: 0.195953 },
    KnownCover { shape: "frame", balls: 10, radius: 0.202319 },
    KnownCover { shape: "two_holes", balls: 11, radius: 0.228807 },
    KnownCover { shape: "floor-plan", balls: 15, radius: 4.83099 },
];

pub fn convex_covers() -> impl Iterator<Item = KnownCover> {
    let covers = |(shape, radii): (&'static str, &'static [(usize, f64)])| {
        radii.iter().map(move |&(balls, radius)| KnownCover { shape, balls, radius })
    };
    CONVEX.into_iter().flat_map(covers)
}

/// Keeping the centres inside, as `confined` does, costs nothing only on a convex shape.
pub fn known_radius(shape: &str, balls: usize, confined: bool) -> Option<f64> {
    let non_convex = PROVED_NON_CONVEX.into_iter().chain(SEARCHED_NON_CONVEX).filter(|_| !confined);
    let mut covers = convex_covers().chain(non_convex);
    covers.find(|cover| cover.shape == shape && cover.balls == balls).map(|cover| cover.radius)
}

//! The smallest radii known to us, for display and for judging results. No search reads them.
//!
//! They were recomputed by BFGS with basin hopping. Some are proved or published optima, and the others are only
//! upper bounds: a search can beat those of the disk from 25 balls on.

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

/// For each preset, numbers of balls with their radii.
pub const KNOWN_RADII: [(&str, &[(usize, f64)]); 3] = [("square", SQUARE), ("disk", DISK), ("triangle", TRIANGLE)];

pub fn known_radius(shape: &str, balls: usize) -> Option<f64> {
    let (_, radii) = KNOWN_RADII.iter().find(|(name, _)| *name == shape)?;
    radii.iter().find(|(count, _)| *count == balls).map(|(_, radius)| *radius)
}

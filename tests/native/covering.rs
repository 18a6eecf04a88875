use crate::assert_near;
use crate::assert_says;
use crate::number;
use crate::reference;
use crate::refusal;
use crate::report;
use crate::support::{Dice, numbers, rows};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use talweg::labs::prepare;
use talweg_core::device::fits_on_device;
use talweg_core::scalar::{distance, dot, plus_scaled};
use talweg_covering::input::read_shape;
use talweg_covering::method::baselines::minimax_round;
use talweg_covering::method::radius::ExactRadius;
use talweg_covering::method::smoothed::{SmoothedSearch, estimate_gradient};
use talweg_covering::method::{Body, CoverProblem, Polygon, Region, Solid};

fn cover(mut spec: Value) -> Value {
    spec["lab"] = json!("covering");
    report(spec)["result"].take()
}

fn measured(shape: &Value, centres: &Value) -> f64 {
    number(&cover(json!({"shape": shape, "centres": centres, "steps": 0}))["radius"])
}

fn region(name: &str) -> Region {
    let rings = &reference("covering")["shapes"][name];
    Region::Polygon(Polygon::new(read_shape(rings).expect("a shape").rings))
}

fn scattered(dice: &mut Dice, count: usize) -> Vec<f64> {
    (0..count).map(|_| dice.between(-0.1, 1.1)).collect()
}

#[test]
fn radii_match_shapely_for_presets_and_for_the_same_rings_as_geojson() {
    let reference = reference("covering");
    let cases = reference["radius_cases"].as_array().expect("cases");
    assert_eq!(cases.len(), 31);
    for case in cases {
        let rings = &reference["shapes"][case["shape"].as_str().expect("a name")];
        let geojson = rings.is_array().then(|| json!({"type": "Polygon", "coordinates": rings}));
        for shape in [case["shape"].clone()].into_iter().chain(geojson) {
            assert_near(&[measured(&shape, &case["centres"])], &[number(&case["radius"])], number(&case["tol"]));
        }
    }
}

#[test]
fn the_best_known_covers_have_the_radii_that_the_page_shows() {
    let reference = reference("covering");
    let mut shown = 0;
    for case in reference["best_covers"].as_array().expect("covers") {
        let result = cover(json!({"shape": case["shape"], "centres": case["centres"], "steps": 0}));
        assert_near(&[number(&result["radius"])], &[number(&case["radius"])], 1e-7);
        if !result["best_known"].is_null() {
            assert_near(&[number(&result["best_known"])], &[number(&case["radius"])], 6e-7);
            shown += 1;
        }
    }
    assert_eq!(shown, 77);
}

#[test]
fn the_covers_of_our_long_searches_have_the_known_radii() {
    let two_holes = [
        1.3135686, 0.7894239, 0.4530195, 0.6035973, 1.2866128, 0.0825739, 0.7470974, 0.5152743, 1.350742, 0.3930147,
        0.1873338, 0.131372, 0.0512571, 0.4857357, 1.0079454, 0.6634147, 0.5275702, 0.1702156, 0.1764727, 0.8543637,
        0.8768492, 0.1174261,
    ];
    let floor_plan = [
        2.2266273, 4.2872296, 22.3766881, 21.9547406, 11.7044088, 17.0792369, 28.897166, 7.1232649, 21.2212734,
        10.4950087, 35.7072815, 5.2160447, 21.7876748, 2.3653332, 35.8721851, 9.9420402, 3.9281222, 17.1879574,
        3.863256, 11.475136, 19.274947, 16.9207631, 29.8766955, 20.3144388, 28.3766707, 15.2276832, 8.1508879,
        3.109092, 14.7119043, 3.890908,
    ];
    for (shape, centres) in [("two_holes", &two_holes[..]), ("floor-plan", &floor_plan[..])] {
        let centres: Vec<&[f64]> = centres.chunks(2).collect();
        let result = cover(json!({"shape": shape, "centres": centres, "steps": 0}));
        assert_near(&[number(&result["radius"]) / number(&result["best_known"])], &[1.0], 2e-6);
    }
}

/// The unit squares of the polyominoes, from the top row down.
const POLYOMINOES: [(&str, &[&str]); 3] = [
    ("cross", &["..#..", "..#..", "#####", "..#..", "..#.."]),
    ("comb", &["#.#.#", "#.#.#", "#####"]),
    ("spiral", &["#####", "#...#", "###.#", "....#", "#####"]),
];

/// Checks that `centres` have the known radius, and that no smaller balls would do: none could hold two of `points`.
fn assert_optimal(shape: &str, centres: &[[f64; 2]], points: &[[f64; 2]], tolerance: f64) {
    let result = cover(json!({"shape": shape, "centres": centres, "steps": 0}));
    let known = number(&result["best_known"]);
    assert_near(&[number(&result["radius"])], &[known], tolerance);

    assert!(points.len() > centres.len(), "{shape}");
    for (index, point) in points.iter().enumerate() {
        assert!(points[..index].iter().all(|other| distance(point, other) / 2.0 >= known - tolerance), "{shape}");
    }
    // The radius is not known if the centres must stay inside.
    assert!(cover(json!({"shape": shape, "centres": centres, "inside": true, "steps": 0}))["best_known"].is_null());
}

#[test]
fn the_proved_optima_of_non_convex_shapes_are_reached_and_cannot_be_beaten() {
    for (shape, picture) in POLYOMINOES {
        let mut cells = Vec::new();
        for (y, row) in (0..).zip(picture.iter().rev()) {
            cells.extend((0..).zip(row.chars()).filter(|&(_, mark)| mark == '#').map(|(x, _)| [x, y]));
        }
        let centres: Vec<[f64; 2]> = cells.iter().map(|cell: &[i32; 2]| cell.map(|x| f64::from(x) + 0.5)).collect();
        let corners: BTreeSet<[i32; 2]> =
            cells.iter().flat_map(|&[x, y]| [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]]).collect();
        let (even, odd): (Vec<[i32; 2]>, Vec<[i32; 2]>) = corners.into_iter().partition(|[x, y]| (x + y) % 2 == 0);
        let larger = if even.len() >= odd.len() { even } else { odd };
        let points: Vec<[f64; 2]> = larger.iter().map(|corner| corner.map(f64::from)).collect();
        assert_optimal(shape, &centres, &points, 1e-9);
    }

    let tips = [[0.5, 1.0], [0.9755, 0.6545], [0.7939, 0.0955], [0.2061, 0.0955], [0.0245, 0.6545]];
    let centres = tips.map(|tip| tip.map(|x| (x + 0.5) / 2.0));
    assert_optimal("star", &centres, &[&tips[..], &[[0.5, 0.5]]].concat(), 2e-5);
}

#[test]
fn only_the_distance_from_the_optimum_bears_on_the_papers_claim() {
    let report = report(json!({"lab": "covering", "shape": "comb", "n": 11, "steps": 50, "restarts": 1}));
    let scopes: Vec<&Value> = (0..4).map(|test| &report["evidence"][test]["scope"]).collect();
    assert_eq!(json!(scopes), json!(["main_claim", "scenario", "scenario", "scenario"]));
    let excess = number(&report["result"]["radius"]) / 0.5_f64.sqrt() - 1.0;
    assert_near(&[number(&report["evidence"][0]["effect"]["estimate"])], &[100.0 * excess - 2.0], 1e-9);
}

#[test]
fn a_cubes_certificate_holds_the_exact_radius() {
    for case in reference("covering")["cube_cases"].as_array().expect("cases") {
        let interval = numbers(&cover(json!({"shape": "cube", "centres": case["centres"], "steps": 0}))["interval"]);
        assert!((interval[0]..=interval[1]).contains(&number(&case["radius"])), "{interval:?} for {case}");
        assert!(interval[1] - interval[0] <= 1e-5);
    }
}

#[test]
fn other_solids_are_certified_where_the_radius_has_a_closed_form() {
    let octahedron = json!([[0.5, 0, 0], [-0.5, 0, 0], [0, 0.5, 0], [0, -0.5, 0], [0, 0, 0.5], [0, 0, -0.5]]);
    for (spec, exact) in [
        (json!({"shape": "ball", "centres": [[0, 0, 0]]}), 1.0),
        (json!({"shape": "ball", "centres": octahedron}), (1.25 - 1.0 / 3.0_f64.sqrt()).sqrt()),
        (json!({"shape": "torus", "centres": [[1, 0, 0], [-1, 0, 0]]}), 2.96_f64.sqrt()),
        (json!({"shape": "cylinder", "centres": [[0, 0, 0.5], [0, 0, 1.5]]}), 1.25_f64.sqrt()),
        (json!({"shape": "L", "height": 2, "centres": [[0, 0, 0]]}), 5.25_f64.sqrt()),
    ] {
        let mut spec = spec;
        spec["steps"] = json!(0);
        let interval = numbers(&cover(spec.clone())["interval"]);
        assert!(interval[0] <= exact + 1e-12 && exact <= interval[1] + 1e-12, "{interval:?} for {spec}");
        assert!(interval[1] - interval[0] < 2e-3, "{interval:?} for {spec}");
    }
}

#[test]
fn a_grid_on_the_square_has_its_cells_half_diagonal() {
    for k in 1..=9_u32 {
        let side = || (0..k).map(|index| (f64::from(index) + 0.5) / f64::from(k));
        let centres: Vec<[f64; 2]> = side().flat_map(|x| side().map(move |y| [x, y])).collect();
        assert_near(&[measured(&json!("square"), &json!(centres))], &[2.0_f64.sqrt() / f64::from(2 * k)], 1e-12);
    }
}

#[test]
fn the_radius_is_lipschitz_and_lies_just_above_a_samples() {
    let mut dice = Dice::new(1);
    let many_corners = (0..300).map(|k| f64::from(k) * std::f64::consts::TAU / 300.0);
    let flower: Vec<[f64; 2]> =
        many_corners.map(|t| [t.cos(), t.sin()].map(|x| 0.5 + x * (0.35 + 0.15 * (7.0 * t).cos()))).collect();
    for region in [region("frame"), region("star"), Region::Disk, Region::Polygon(Polygon::new(vec![flower]))] {
        let body = Body::Flat(region);
        let cloud = body.cloud(20_000);
        let spacing = body.spacing(20_000);
        for balls in [1, 3, 8, 25] {
            let centres = scattered(&mut dice, 2 * balls);
            let radius = body.measure(&centres).upper;
            let sampled = cloud.radius(&centres);
            assert!(sampled - 1e-6 <= radius && radius <= sampled + spacing, "{radius} against {sampled}");
            let moved = plus_scaled(&centres, 0.05, &scattered(&mut dice, 2 * balls));
            let longest_move = centres.chunks(2).zip(moved.chunks(2)).map(|(a, b)| distance(a, b)).fold(0.0, f64::max);
            assert!((body.measure(&moved).upper - radius).abs() <= longest_move + 1e-12);
        }
    }
}

#[test]
fn the_radius_follows_rigid_motions_and_scale_and_ignores_order() {
    let rings = reference("covering")["shapes"]["two_holes"].clone();
    let centres: Vec<Vec<f64>> = scattered(&mut Dice::new(2), 14).chunks(2).map(<[f64]>::to_vec).collect();
    let moved = |point: &Vec<f64>| {
        [4e6 + 30.0 * (0.6 * point[0] - 0.8 * point[1]), -7e5 + 30.0 * (0.8 * point[0] + 0.6 * point[1])]
    };
    let moved_rings: Vec<Vec<_>> =
        rings.as_array().expect("rings").iter().map(|ring| rows(ring).iter().map(moved).collect()).collect();
    let moved_centres: Vec<_> = centres.iter().rev().map(moved).collect();
    assert_near(
        &[measured(&json!(moved_rings), &json!(moved_centres))],
        &[30.0 * measured(&rings, &json!(centres))],
        1e-7,
    );
}

#[test]
fn a_ranked_cloud_gives_the_same_radius_to_the_last_bit() {
    let mut dice = Dice::new(5);
    for (solid, balls) in [(Solid::Ball, 1), (Solid::Torus, 9), (Solid::Prism(region("frame"), 0.3), 30)] {
        let cloud = Body::Solid(solid).cloud(1500);
        let centres = scattered(&mut dice, 3 * balls);
        let ranked = cloud.ranked(&centres);
        for size in [0.0, 1e-7, 1e-4, 0.01, 0.1, 3.0] {
            for _ in 0..20 {
                let moved: Vec<f64> = centres.iter().map(|x| x + size * dice.between(-1.0, 1.0)).collect();
                assert_eq!(ranked.radius(&moved), cloud.radius(&moved));
            }
        }
    }
}

#[test]
fn the_jobs_of_large_searches_fit_on_every_device() {
    let angles = (0..20_000).map(|corner| f64::from(corner) * std::f64::consts::TAU / 20_000.0);
    let detailed = Region::Polygon(Polygon::new(vec![angles.map(|t| [t.cos(), t.sin()]).collect()]));
    let bodies =
        [Body::Flat(Region::Disk), Body::Flat(region("frame")), Body::Flat(detailed), Body::Solid(Solid::Torus)];
    for body in bodies {
        for (balls, restarts, perturbations) in [(1, 1, 1), (24, 512, 128), (25, 48, 8), (500, 2, 8), (500, 48, 128)] {
            let problem = CoverProblem::new(body.clone(), balls, true);
            let search =
                SmoothedSearch { problem: &problem, steps: 100_000, perturbations, initial_smoothing: 0.3, seed: 0 };
            let job = search.job(&vec![vec![0.0; balls * body.dimension()]; restarts], 0..2000);
            assert!(fits_on_device(&job), "{balls} balls take {} passes", job.loop_passes);
        }
    }
}

#[test]
fn the_estimator_is_unbiased_for_a_linear_function() {
    let problem = CoverProblem::new(Body::Flat(Region::Disk), 2, false);
    let gradient = [1.0, -2.0, 0.5, 3.0];
    let search = SmoothedSearch { problem: &problem, steps: 1, perturbations: 40_000, initial_smoothing: 0.3, seed: 0 };
    let estimate = estimate_gradient(&mut |x| dot(&gradient, x), &[0.0; 4], 0.1, &search.directions(0, 0));
    assert_near(&estimate, &gradient, 0.06);
}

#[test]
fn the_worst_points_gradient_matches_differences() {
    let mut dice = Dice::new(3);
    for region in [region("frame"), Region::Disk] {
        let mut exact = ExactRadius::new(&region);
        for _ in 0..40 {
            let centres = scattered(&mut dice, 24);
            let direction = scattered(&mut dice, 24);
            let slope = dot(&exact.worst(centres.as_chunks().0).gradient(centres.as_chunks().0), &direction);
            let [before, after] = [-1e-7, 1e-7]
                .map(|step| exact.worst(plus_scaled(&centres, step, &direction).as_chunks().0).squared_distance.sqrt());
            assert_near(&[slope], &[(after - before) / 2e-7], 1e-5);
        }
    }
}

#[test]
fn minimax_lloyd_never_raises_a_polygons_radius() {
    let problem = CoverProblem::new(Body::Flat(region("two_holes")), 9, false);
    let mut centres = scattered(&mut Dice::new(4), 18);
    let mut oracle = problem.oracle();
    let first = problem.body.measure(&centres).upper;
    for _ in 0..60 {
        let before = oracle.radius(&centres);
        centres = minimax_round(&mut oracle, &centres);
        assert!(oracle.radius(&centres) <= before + 1e-9);
    }
    assert!(oracle.radius(&centres) < 0.7 * first);
}

#[test]
fn the_method_and_best_effort_reach_a_proved_optimum_but_do_not_beat_it() {
    let result = cover(json!({"shape": "disk", "n": 5, "restarts": 4, "best_effort": true, "effort": 0.02}));
    let [polished, smoothed] = [0, 1].map(|method| number(&result["methods"][method]["radius"]));
    assert!((0.609_382..0.609_383 * 1.02).contains(&smoothed), "{smoothed}");
    assert_near(&[polished, measured(&json!("disk"), &result["centres"])], &[0.609_383; 2], 2e-6);
}

#[test]
fn baselines_get_the_methods_work_and_rank_as_known() {
    let report = report(json!({"lab": "covering", "n": 6, "steps": 400, "restarts": 2, "seeds": 5}));
    let methods = report["result"]["methods"].as_array().expect("methods");
    assert!(methods[1..].iter().all(|method| number(&method["evaluations"]) >= number(&methods[0]["evaluations"])));
    let [minimax, lloyd, farthest] = [1, 2, 3].map(|method| number(&methods[method]["radius"]));
    assert!(minimax < lloyd && lloyd < farthest && farthest < 2.0 * 0.298_727);
    assert_eq!((&report["claims"][3]["verdict"], &report["claims"][3]["seeds"]), (&json!("holds"), &json!(5)));
}

#[test]
fn a_solid_is_covered_almost_as_well_as_by_its_octants() {
    let radius =
        number(&cover(json!({"shape": "cube", "n": 8, "restarts": 2, "steps": 500, "baselines": []}))["radius"]);
    assert_near(&[radius], &[0.75_f64.sqrt() / 2.0], 0.005);
    let octants: Vec<[f64; 3]> = (0..8).map(|k| [0, 1, 2].map(|axis| 0.25 + 0.5 * f64::from(k >> axis & 1))).collect();
    let cut_short = Solid::Prism(region("square"), 1.0).certify(&octants, 1e-9, 3).0;
    assert!(cut_short.lower <= 0.75_f64.sqrt() / 2.0 && 0.75_f64.sqrt() / 2.0 <= cut_short.upper + 1e-12);
}

#[test]
fn the_reverse_question_finds_the_known_numbers() {
    for (shape, radius, balls) in
        [("disk", 1.0, 1), ("square", 0.353_554, 4), ("square", 0.34, 5), ("disk", 0.51, 7), ("cube", 0.76, 2)]
    {
        let result = cover(json!({"shape": shape, "radius": radius, "steps": 300, "restarts": 2}));
        assert_eq!(result["n"], balls, "{shape} with {radius}");
        assert!(number(&result["radius"]) <= radius && (1.0..=f64::from(balls)).contains(&number(&result["at_least"])));
    }
    let error = talweg::run(&json!({"lab": "covering", "radius": 0.001})).expect_err("too many");
    assert_says(&error.to_string(), "more than 500 balls");
}

#[test]
fn given_centres_are_measured_kept_if_best_and_dropped_with_their_number() {
    let best = json!([[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]]);
    assert_eq!(cover(json!({"centres": best, "steps": 5}))["centres"], best);
    assert_says(&refusal(json!({"lab": "covering", "centres": best, "n": 3})), "n is 3, but there are 4 centres");

    let counting = prepare(&json!({"lab": "covering", "radius": 0.4})).expect("a spec");
    let dragged = counting.patched(&json!({"centres": best, "steps": 0, "centres.1.0": 0.95})).expect("a drag");
    assert_says(&report(dragged.spec.clone())["figures"][0]["title"].to_string(), "These 4 balls need a radius of 0.4");
    let afresh = dragged.patched(&json!({"n": 6})).expect("a patch").spec;
    assert_eq!((&afresh["centres"], &afresh["steps"]), (&json!([]), &json!(1000)));
}

#[test]
fn centres_can_be_kept_inside_the_shape() {
    let body = Body::Flat(region("frame"));
    for (inside, best_effort) in [(false, false), (true, false), (true, true)] {
        let spec = json!({"shape": "frame", "n": 1, "inside": inside, "best_effort": best_effort, "effort": 0.05, "restarts": 4, "steps": 300, "baselines": ["minimax-lloyd", "lloyd"]});
        let result = cover(spec);
        let centre = numbers(&result["centres"]);
        assert_eq!(distance(&body.confine(&centre), &centre) < 1e-12, inside);
        // The middle lies in the hole, whose nearest wall is 0.2 away.
        let least = if inside { 0.74_f64.sqrt() } else { 0.5_f64.sqrt() };
        assert_near(&[number(&result["radius"])], &[least], 2e-3);
        assert!(
            result["methods"]
                .as_array()
                .expect("methods")
                .iter()
                .all(|method| number(&method["radius"]) >= least - 1e-12)
        );
    }
}

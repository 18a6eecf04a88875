//! Sensors among walls and on given sites, checked by counting the walls along each path.

use crate::support::{Dice, numbers, rows, with};
use crate::{assert_near, assert_says, number, reference, refusal, report};
use serde_json::{Value, json};
use talweg::labs::prepare;
use talweg_core::scalar::{distance, signed_area};

fn office() -> Value {
    let mut case = reference("walls")["cases"][0].take();
    case.as_object_mut().expect("an object").remove("count");
    with(case, json!({"lab": "covering"}))
}

fn square(more: Value) -> Value {
    with(json!({"lab": "covering", "shape": [[0, 0], [10, 0], [10, 10], [0, 10]], "effort": 0.1}), more)
}

fn point(value: &[f64]) -> [f64; 2] {
    [value[0], value[1]]
}

/// How many sensors reach each centre of a lattice's cells over a rectangle at the origin.
fn counts(spec: &Value, result: &Value, [width, height]: [f64; 2], spacing: f64) -> Vec<usize> {
    let walls: Vec<Vec<Vec<f64>>> = spec["walls"].as_array().into_iter().flatten().map(rows).collect();
    let radius = spec["radius"].as_f64().unwrap_or_else(|| number(&result["radius"])) * (1.0 + 1e-9);
    let reaches = |from: [f64; 2], to: [f64; 2]| {
        let straddles = |a, b, c, d| signed_area(&[a, b, c]) * signed_area(&[a, b, d]) < 0.0;
        let crosses = |wall: &&Vec<Vec<f64>>| {
            straddles(from, to, point(&wall[0]), point(&wall[1]))
                && straddles(point(&wall[0]), point(&wall[1]), from, to)
        };
        let crossed = walls.iter().filter(crosses).count() as i32;
        distance(&from, &to) <= radius * spec["through_wall"].as_f64().unwrap_or(0.5).powi(crossed)
    };
    let along = |length: f64| (0..(length / spacing) as usize).map(move |cell| (cell as f64 + 0.5) * spacing);
    let centres = rows(&result["centres"]);
    let count = |at: [f64; 2]| centres.iter().filter(|centre| reaches(point(centre), at)).count();
    along(width).flat_map(|x| along(height).map(move |y| [x, y])).map(count).collect()
}

fn share_with(counts: &[usize], times: usize) -> f64 {
    counts.iter().filter(|&&count| count >= times).count() as f64 / counts.len() as f64
}

#[test]
fn the_office_takes_no_more_sensors_than_the_integer_program() {
    let found = report(office());
    let result = &found["result"];
    assert!(number(&result["n"]) <= number(&reference("walls")["cases"][0]["count"]), "{}", result["n"]);
    assert_eq!(share_with(&counts(&office(), result, [48.0, 20.0], 0.5), 1), 1.0);
    assert!(share_with(&counts(&office(), result, [48.0, 20.0], 0.07), 1) > 0.9999);
    assert_says(&found["figures"][0]["caption"].to_string(), "checked by sampling, at points 0.1 apart");

    let coverage = numbers(&result["coverage"]);
    assert!(coverage.is_sorted() && coverage.last() == Some(&1.0) && result["n"] == coverage.len());
}

#[test]
fn given_sensors_are_measured_and_a_footprint_has_the_area_that_is_reached() {
    for through_wall in [0.0, 0.4, 0.8] {
        let spec = with(
            office(),
            json!({"backend": "cpu", "centres": [[16.3, 6.1]], "through_wall": through_wall, "radius": 6}),
        );
        let found = talweg::run(&spec).expect("a report");
        let share = share_with(&counts(&spec, &found.result, [48.0, 20.0], 0.1), 1);
        assert_near(&[number(&found.result["share"])], &[share], 1e-4);
        assert_eq!(found.result["radius"].is_null(), through_wall == 0.0);

        let discs: Value = serde_json::from_slice(&found.files[1].1).expect("GeoJSON");
        let ring: Vec<[f64; 2]> =
            rows(&discs["features"][0]["geometry"]["coordinates"][0]).iter().map(|corner| point(corner)).collect();
        assert_near(&[signed_area(&ring) / 960.0 / share], &[1.0], 0.005);
    }
}

#[test]
fn a_line_of_sight_takes_a_sensor_in_each_room_however_small() {
    let cupboard = json!([[0, 0.06], [0.06, 0.06], [0.06, 0]]);
    let spec = square(json!({"walls": [[[5, 0], [5, 10]], cupboard], "through_wall": 0, "radius": 20}));
    assert_eq!(report(spec)["result"]["n"], 3);
    let too_few = report(square(json!({"walls": [[[5, 0], [5, 10]]], "through_wall": 0, "n": 1})));
    assert_says(&too_few["figures"][0]["title"].to_string(), "of any range covers only 50%");
}

#[test]
fn walls_come_from_any_file_and_a_shared_one_counts_once() {
    let rooms = "POLYGON ((0 0, 5 0, 5 10, 0 10, 0 0))\nPOLYGON ((5 0, 10 0, 10 4, 5 4, 5 0))\nPOLYGON ((5 4, 10 4, 10 10, 5 10, 5 4))";
    let with_line = "GEOMETRYCOLLECTION (POLYGON ((0 0, 10 0, 10 10, 0 10, 0 0)), LINESTRING (5 -1, 5 11))";
    for keys in [
        json!({"walls": [[[5, -1], [5, 3], [5, 11]], [[5, 2], [5, 7]]]}),
        json!({"walls": "X1;Y1;X2;Y2\r\n5;-1;5;11\r\n"}),
        json!({"walls": "wall,x,y\na,5,-1\na,5,4\nb,5,4\nb,5,11\n"}),
        json!({"walls": {"type": "LineString", "coordinates": [[5, -1], [5, 11]]}}),
        json!({"shape": with_line, "walls": "lines"}),
        json!({"shape": rooms, "walls": "edges"}),
    ] {
        // The farthest point is the corner (10, 10), behind one wall.
        let found = report(square(with(json!({"centres": [[4, 4]], "through_wall": 0.5}), keys)));
        assert_near(&[number(&found["result"]["radius"])], &[2.0 * 72.0_f64.sqrt()], 1e-6);
    }
    assert_says(
        &prepare(&square(json!({"shape": with_line}))).expect("a spec").warnings.join(" "),
        "set walls to “lines”",
    );
    assert_says(&refusal(square(json!({"walls": "POINT (1 1)"}))), "no lines");
}

#[test]
fn fixed_sites_stay_and_new_ones_come_from_the_list() {
    let lattice: Vec<[f64; 2]> =
        (0..25).map(|index| [index % 5, index / 5].map(|step| 2.5 * f64::from(step))).collect();
    let found = report(square(
        json!({"radius": 3.6, "fixed": "name,x,y\n,m,m\nA,2.5,2.5\nTotal,2.5,2.5\n", "candidates": lattice}),
    ))["result"]
        .take();
    let mut centres = rows(&found["centres"]);
    assert_eq!((&centres[0], &found["fixed"]), (&vec![2.5, 2.5], &json!(1)));
    centres.sort_by(|a, b| a.partial_cmp(b).expect("numbers"));
    assert_eq!(centres, [[2.5, 2.5], [2.5, 7.5], [7.5, 2.5], [7.5, 7.5]]);

    let dragged = report(square(
        json!({"centres": [[1, 1], [12, 9]], "inside": true, "candidates": "name,x,y\nMast,0,0\nHill,12,9\n"}),
    ));
    assert_eq!(dragged["result"]["centres"], json!([[0.0, 0.0], [12.0, 9.0]]));
    assert_says(&dragged["figures"].to_string(), "Hill");
    assert_says(&report(square(json!({"radius": 8, "fixed": [[90, 5]]})))["warnings"].to_string(), "swapped");

    let shortest = report(square(json!({"n": 4, "fixed": [[2.5, 2.5]], "candidates": lattice})));
    assert_near(&[number(&shortest["result"]["radius"])], &[12.5_f64.sqrt()], 1e-9);
    assert_eq!(report(square(json!({"radius": 8, "fixed": [[5, 5]]})))["result"]["n"], 1);
    assert_says(&refusal(square(json!({"n": 1, "fixed": [[1, 1], [2, 2]]}))), "there are 2 existing sites");

    let short = report(square(json!({"radius": 5, "candidates": [[0, 0], [0.001, 0.001], [10, 10]]})));
    assert_says(&short["warnings"].to_string(), "only 39.");
    assert!(number(&short["result"]["radius"]) > 5.0);
}

#[test]
fn a_share_takes_fewer_sensors_and_a_double_cover_more() {
    let count = |share: f64, times: usize| {
        let spec = square(
            json!({"radius": 2.5, "share": format!("{}%", 100.0 * share), "times": times, "walls": [[[20, 0], [20, 1]]]}),
        );
        let result = report(spec.clone())["result"].take();
        let covered = share_with(&counts(&spec, &result, [10.0; 2], 0.03), times);
        assert!(covered > share - 1e-3 && number(&result["share"]) >= share, "{covered} of {share}");
        number(&result["n"])
    };
    // Four discs that touch cover π/4 of the square, and nine are the fewest that cover all of it.
    assert_eq!([count(0.75, 1), count(1.0, 1)], [4.0, 9.0]);
    assert!((13.0..=18.0).contains(&count(1.0, 2)) && count(0.75, 2) <= 8.0);
}

#[test]
fn odd_requirements_give_a_report_or_an_input_error() {
    let shapes = [json!([[0, 0], [4, 0], [4, 4]]), json!([[0, 0], [4, 4], [4, 4.001]]), json!("disk")];
    let points = [json!([[0, 0]]), json!([[1, 1], [1, 1], [4, 0]]), json!([[900, 900]]), json!([[2, 2]])];
    let mut reports = 0;
    for seed in 0..24 {
        let mut dice = Dice::new(seed);
        let mut spec = json!({"lab": "covering", "backend": "cpu", "shape": dice.pick(&shapes), "effort": 0.01, "steps": 5, "restarts": 1, "best_effort": true});
        let (key, value) =
            dice.pick(&[("n", 1.0), ("n", 3.0), ("radius", 1e-9), ("radius", 2.0), ("radius", 1e300)]).to_owned();
        spec[key] = json!(value);
        if spec["shape"] != shapes[1] {
            spec["spacing"] = json!(0.2);
        }
        let options = [
            ("walls", json!([[[0, 0], [4, 4]], [[1, 1], [1, 1]], [[2, 2]], [[3, -9], [3, 9]], []])),
            ("through_wall", json!(dice.pick(&[0.0, 1e-300, 1.0]))),
            ("fixed", dice.pick(&points).clone()),
            ("candidates", dice.pick(&points).clone()),
            ("share", json!(dice.pick(&[1e-9, 0.5, 0.999_999]))),
            ("times", json!(dice.pick(&[2, 3]))),
        ];
        for (key, value) in options.into_iter().filter(|_| dice.between(0.0, 1.0) < 0.4) {
            spec[key] = value;
        }
        match std::panic::catch_unwind(|| talweg::run(&spec)).unwrap_or_else(|_| panic!("{spec} panics")) {
            Ok(_) => reports += 1,
            Err(error) => assert!(matches!(error, talweg::Error::Input(_)), "{spec}: {error}"),
        }
    }
    assert!(reports > 8, "{reports}");
}

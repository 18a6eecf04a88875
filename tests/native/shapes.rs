//! Shapes as GIS and drawing programs save them, on the Earth and off it.

use crate::support::{numbers, rows, with};
use crate::{assert_near, assert_says, items, number, reference, refusal, report};
use serde_json::{Value, json};
use std::f64::consts::TAU;
use talweg::labs::prepare;
use talweg_core::encoding::decode;
use talweg_core::scalar::{distance, signed_area};
use talweg_covering::input::read_shape;

fn file(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/files/shapes/{name}", env!("CARGO_MANIFEST_DIR"))).expect("a file")
}

fn measuring(shape: impl Into<Value>, centre: [f64; 2]) -> Value {
    json!({"lab": "covering", "shape": shape.into(), "centres": [centre], "steps": 0})
}

fn warnings(spec: Value) -> String {
    prepare(&spec).unwrap_or_else(|error| panic!("{error}")).warnings.join(" ")
}

fn area(shape: impl Into<Value>) -> f64 {
    let outline = read_shape(&shape.into()).unwrap_or_else(|error| panic!("{error}"));
    outline.rings.iter().map(|ring| signed_area(ring)).sum::<f64>() * outline.scale.powi(2)
}

fn svg(attributes: &str, contents: &str) -> String {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" {attributes}>{contents}</svg>"#)
}

fn wavy_ring(corners: u32, [x, y]: [f64; 2], size: f64) -> Vec<[f64; 2]> {
    let corner = |t: f64| {
        let radius = size * (1.0 + 0.2 * (5.0 * t).sin() + 0.01 * (997.0 * t).sin());
        [x + radius * t.cos(), y + radius * t.sin()]
    };
    (0..corners).map(|index| corner(TAU * f64::from(index) / f64::from(corners))).collect()
}

#[test]
fn one_ball_has_the_right_radius_in_every_format() {
    for (name, radius, tolerance) in [
        ("lonlat.geojson", 7879.0, 2.0),
        ("mercator.geojson", 7879.0, 2.0),
        ("plain.wkt", 25.0, 1e-6),
        ("wkt-attrs.csv", 25.0, 1e-6),
        ("inkscape.svg", 25.0, 1e-6),
        ("ggplot.csv", 25.0, 1e-6),
        ("dxf-nearly-closed.geojson", 25.0, 1e-6),
    ] {
        let found =
            number(&report(json!({"lab": "covering", "shape": file(name), "n": 1, "effort": 0.1}))["result"]["radius"]);
        assert!((found - radius).abs() <= tolerance, "{name}: {found}");
    }
}

#[test]
fn a_square_with_a_hole_is_the_same_in_every_format() {
    let polygon = "POLYGON ((0 0, 8 0, 8 6, 0 6, 0 0), (2 2, 2 4, 5 4, 5 2, 2 2))";
    let kml = "<?xml version=\"1.0\"?><kml xmlns=\"http://www.opengis.net/kml/2.2\"><Placemark>
        <description><![CDATA[<p>a<br>b]]></description><Polygon>
        <innerBoundaryIs><LinearRing><coordinates>2,2 2,4 5,4 5,2 2,2</coordinates></LinearRing></innerBoundaryIs>
        <outerBoundaryIs><LinearRing><coordinates>\n0,0,0 8, 0, 0\n8,6,0\t0,6,0 0,0,0</coordinates></LinearRing></outerBoundaryIs>
        </Polygon></Placemark></kml>";
    for text in [
        polygon.into(),
        format!("\u{feff}SRID=0;{}\r\n", polygon.to_lowercase()),
        format!("GEOMETRYCOLLECTION ({polygon}, POINT (1 1))"),
        format!("WKT\n\"{polygon}\"\n"),
        format!("name;centre;geometry\r\nA;POINT (4 3);{polygon}\r\n\r\nB;;\r\n"),
        "MULTILINESTRING ((0 0, 8 0, 8 6, 0 6, 0 0.001), (2 2, 2 4, 5 4, 5 2, 2 2))".into(),
        kml.into(),
        svg(r#"viewBox="0 0 10 10" width="500" height="250""#, r#"<path d="M0 0H8V6H0ZM2 2V4H5V2Z"/>"#),
        svg(r#"width="10" height="10""#, r#"<path fill-rule="evenodd" d="M0 0H8V6H0ZM2 2H5V4H2Z"/>"#),
        svg(
            r#"width="10cm" height="10cm" viewBox="0 0 200 200""#,
            r#"<rect width="200" height="200" fill="white"/><g transform="scale(20)"><path fill="none" stroke="red" d="M0 0H8V6H0ZM2 2H5V4H2Z"/></g>"#,
        ),
    ] {
        assert_near(&[area(text.as_str())], &[42.0], 0.005);
        let farthest = report(with(measuring(text.as_str(), [0.0, 0.0]), json!({"crs": "planar"})));
        assert_near(&numbers(&farthest["result"]["worst"]), &[8.0, 6.0], 1e-6);
    }
}

#[test]
fn loose_lines_are_the_rooms_that_they_enclose() {
    let lines = "MULTILINESTRING ((0 0, 8 0), (8 -1, 8 6), (8 6, 0 6, 0 0), (3 0, 3 6), (5 1, 6 1))";
    assert_near(&[area(lines)], &[48.0], 1e-6);
    assert_says(&refusal(json!({"lab": "covering", "shape": "MULTILINESTRING ((0 0, 8 0), (8 1, 8 6))"})), "with gaps");
}

#[test]
fn an_svg_has_curves_and_a_unit() {
    let circle = svg(
        r#"width="4in" height="4in" viewBox="0 0 40 40""#,
        r#"<circle r="5" transform="translate(20 20) scale(2)"/>"#,
    );
    assert_near(&[area(circle.as_str())], &[TAU / 2.0], 2e-3);
    assert_says(&warnings(measuring(circle.as_str(), [2.0, 2.0])), "Curves are followed");

    let plan = |more: Value| with(json!({"lab": "covering", "shape": file("inkscape.svg"), "effort": 0.1}), more);
    assert_eq!(
        report(plan(json!({"radius": "2 cm"})))["figures"][0]["title"],
        "2 balls of radius 20 mm cover the shape"
    );
    let typed = prepare(&plan(json!({"radius": "2,6m"}))).expect("a spec");
    assert_says(&typed.warnings.join(" "), "taken to be 0.04 m across");
    let scaled = report(typed.patched(&json!({"metres_per_unit": 0.1})).expect("a patch").spec);
    assert_eq!(
        (&scaled["figures"][0]["title"], &scaled["warnings"]),
        (&json!("1 ball of radius 26 covers the shape"), &json!([]))
    );
}

#[test]
fn a_format_that_is_not_read_is_named() {
    let nested = "<svg>".to_string() + &"<g>".repeat(100_000);
    for (text, name) in [
        ("  0\nSECTION\n  2\nHEADER\n", "DXF"),
        (r#"{"type": "Topology", "arcs": []}"#, "TopoJSON"),
        (r#"{"rings": [], "spatialReference": {"wkid": 4326}}"#, "Esri JSON"),
        ("<gpx></gpx>", "GPX"),
        ("<ogr:FeatureCollection xmlns:ogr=\"a\"/>", "GML"),
        ("name,area,people\na,1,2\nb,4,5\nc,7,1\n", "needs columns x and y"),
        ("POLYGON ((0 0, 1 0, 1 x))", "The WKT that begins"),
        (&"GEOMETRYCOLLECTION (".repeat(100_000), "nested too deeply"),
        (&nested, "nested more than 100"),
    ] {
        assert_says(&refusal(json!({"lab": "covering", "shape": text})), name);
    }
    for (bytes, name) in [(&b"\0\0\x27\x0a\0\0"[..], "a shapefile"), (b"%PDF-1.7\n", "a PDF"), (b"AC1032\0\0", "a DWG")]
    {
        assert_says(&decode(bytes).expect_err(name).to_string(), name);
    }
    assert!(decode(b"AC10,x\n1,2\n").is_ok());
    assert_says(
        &warnings(measuring("width,depth\n0,0\n4,0\n4,3\n", [0.0, 0.0])),
        "“width” and “depth” are taken for x and y",
    );
}

#[test]
fn broken_rings_are_repaired_and_the_place_is_named() {
    let polygon = |rings: Value| json!({"type": "Polygon", "coordinates": rings});
    let square = json!([[0, 0], [4, 0], [4, 4], [0, 4]]);
    for (shape, expected_area, fault) in [
        (json!([[0, 0], [4, 2], [4, 0], [0, 2]]), 4.0, "crosses itself at (2, 1)"),
        (
            json!([[5e6, 4e6], [5_000_040, 4_000_020], [5_000_040, 4e6], [5e6, 4_000_020]]),
            400.0,
            "at (5000020, 4000010)",
        ),
        (json!([[0, 0], [2, 1], [4, 2], [4, 0], [2, 1], [0, 2]]), 4.0, "crosses itself at (2, 1)"),
        (polygon(json!([square, [[3, 1], [5, 1], [5, 2], [3, 2]]])), 15.0, "A hole crosses the outline"),
        (polygon(json!([square, [[6, 1], [7, 1], [7, 2]]])), 16.5, "The hole at (6, 1) lies outside"),
        (polygon(json!([square, [[1, 1], [2, 2]]])), 16.0, "fewer than three"),
    ] {
        assert_near(&[area(shape.clone())], &[expected_area], 1e-6);
        assert_says(&warnings(json!({"lab": "covering", "shape": shape})), fault);
    }
}

#[test]
fn the_cover_of_a_simplified_outline_holds_for_every_corner_of_the_original() {
    let coast = wavy_ring(60_000, [0.0, 0.0], 100.0);
    let rock = vec![[150.0, 0.0], [150.001, 0.0], [150.0, 0.001]];
    let quick =
        json!({"lab": "covering", "shape": [coast, rock], "steps": 100, "restarts": 2, "effort": 0.01, "inside": true});
    for question in [json!({"n": 4}), json!({"radius": 80}), json!({"radius": 80, "fixed": [[0, 0]]})] {
        let found = report(with(quick.clone(), question));
        assert_says(&found["warnings"].to_string(), "of the outline's 60,003 corners");
        let centres = rows(&found["result"]["centres"]);
        let to_nearest =
            |corner: &[f64; 2]| centres.iter().map(|centre| distance(centre, corner)).fold(f64::MAX, f64::min);
        let farthest = coast.iter().chain(&rock).map(to_nearest).fold(0.0, f64::max);
        let radius = number(&found["result"]["radius"]);
        assert!(farthest <= radius + 1e-7 && radius <= found["spec"]["radius"].as_f64().unwrap_or(100.0), "{radius}");
    }
}

#[test]
fn distances_on_the_earth_are_geodesics_to_a_tenth_of_a_percent() {
    for case in items(&reference("earth")["cases"]) {
        let spec = json!({"lab": "covering", "shape": case["shape"], "crs": case["crs"], "centres": [case["centre"]], "steps": 0});
        let found = report(spec);
        let error = number(&found["result"]["radius"]) / number(&case["radius"]) - 1.0;
        assert!((-5e-5..1e-3).contains(&error), "{}: {error}", case["name"]);
        assert_near(&numbers(&found["result"]["centres"][0]), &numbers(&case["centre"]), 1e-3);
        assert_eq!(found["warnings"], json!([]), "{}", case["name"]);
    }
}

#[test]
fn a_shape_that_is_cut_at_the_180th_meridian_is_one_region() {
    let half = |x: f64| json!([[[x, 10], [x + 0.5, 10], [x + 0.5, 11], [x, 11]]]);
    let cut = json!({"type": "MultiPolygon", "coordinates": [half(179.5), half(-180.0)]});
    let cover = |shape: Value| {
        report(json!({"lab": "covering", "shape": shape, "crs": "lonlat", "n": 2, "effort": 0.1}))["result"].take()
    };
    let [here, there] = [cut, json!([[20, 10], [21, 10], [21, 11], [20, 11]])].map(cover);
    assert_near(&[number(&here["radius"])], &[number(&there["radius"])], 5.0);
    assert!(rows(&here["centres"]).iter().all(|centre| (179.5..=180.0).contains(&centre[0].abs())), "{here}");
}

#[test]
fn a_large_region_has_its_error_stated_or_is_refused() {
    let on_earth = |shape: Value| json!({"lab": "covering", "shape": shape, "crs": "lonlat"});
    assert_says(&warnings(on_earth(json!([[-74, -34], [-34, -34], [-34, 5], [-74, 5]]))), "up to 6");
    assert_says(&refusal(on_earth(json!([[-80, -34], [80, -34], [80, 60], [-80, 60]]))), "the limit is 5350 km");
    assert_says(&refusal(on_earth(json!([[35, 139], [36, 139], [36, 140]]))), "The longitude comes first");
    assert_says(&refusal(json!({"lab": "covering", "shape": file("plain.wkt"), "crs": "EPSG:1"})), "such as EPSG:3857");
}

#[test]
fn a_shape_that_could_be_in_degrees_stays_planar_and_gets_a_question() {
    let rectangle =
        |[left, bottom, right, top]: [f64; 4]| json!([[left, bottom], [right, bottom], [right, top], [left, top]]);
    for (name, shape, is_asked) in [
        ("a district", rectangle([13.35, 52.5, 13.45, 52.55]), true),
        ("Canada", rectangle([-141.0, 42.0, -52.0, 83.0]), true),
        ("Brazil", json!([[-74, -7], [-53, -34], [-35, -7], [-60, 5]]), true),
        ("Nigeria", json!(wavy_ring(50, [8.5, 9.0], 4.0)), true),
        ("a room", rectangle([12.5, 20.25, 18.5, 24.75]), false),
        ("a hall", rectangle([40.5, 30.5, 70.5, 50.5]), false),
        ("a pond", json!(wavy_ring(50, [10.0, 10.0], 8.0)), false),
    ] {
        let prepared = prepare(&json!({"lab": "covering", "shape": shape})).expect(name);
        assert_eq!(prepared.warnings.join(" ").contains("set crs"), is_asked, "{name}");
        assert_eq!(prepared.shortcuts.iter().any(|shortcut| shortcut.patch["crs"] == "lonlat"), is_asked, "{name}");
        assert_eq!(prepared.patched(&json!({"crs": "planar"})).expect(name).warnings, [""; 0]);
    }
}

#[test]
fn a_range_has_a_unit_and_the_files_have_the_shapes_coordinates() {
    let spec = |radius: &str| json!({"lab": "covering", "backend": "cpu", "shape": file("mercator.geojson"), "radius": radius, "effort": 0.1});
    assert_says(&refusal(spec("1,500 m")), "such as 1500 m");
    assert_says(&talweg::run(&spec("5 m")).expect_err("too many").to_string(), "more than 500 balls");
    let found = talweg::run(&spec("4.2 km")).expect("a cover");
    assert_eq!(
        (&found.spec["radius"], &found.result["n"], &found.result["crs"]),
        (&json!(4200), &json!(4), &json!("EPSG:3857"))
    );

    let [centres, discs, drawing] =
        [0, 1, 2].map(|index| String::from_utf8(found.files[index].1.clone()).expect("text"));
    let first = found.result["centres"][0].clone();
    assert_eq!(centres.parse::<Value>().expect("JSON")["features"][0]["geometry"]["coordinates"], first);
    // Each file opens as a shape again. A disc in the GeoJSON has the range as its radius on the ground.
    let mut discs: Value = discs.parse().expect("JSON");
    discs["features"] = json!([discs["features"][0]]);
    let disc = report(json!({"lab": "covering", "shape": discs, "centres": [first], "steps": 0}));
    assert_near(&[number(&disc["result"]["radius"])], &[4200.0], 5.0);
    assert_near(&[area(drawing) / (4.0 * TAU / 2.0 * 4200.0_f64.powi(2))], &[1.0], 0.01);
}

#[test]
fn a_users_own_shape_gets_best_effort_and_keeps_the_range() {
    let strip = json!([[0, 0], [1000, 0], [1000, 2], [0, 2]]);
    let radius = number(&report(json!({"lab": "covering", "shape": strip, "n": 20}))["result"]["radius"]);
    assert_near(&[radius], &[626.0_f64.sqrt()], 1e-3);

    let counting = prepare(&json!({"lab": "covering", "radius": 0.3})).expect("a spec");
    let too_large = counting.patched(&json!({"shape": strip})).expect("a patch");
    assert_says(&too_large.warnings.join(" "), "A radius of 0.3 would take over 500 balls");
    let imported = counting.patched(&json!({"shape": [[0, 0], [2, 0], [2, 1]]})).expect("a patch").spec;
    assert_eq!((&imported["radius"], &imported["best_effort"]), (&json!(0.3), &json!(true)));
    assert_ne!(counting.patched(&json!({"shape": "floor-plan"})).expect("a patch").spec["radius"], 0.3);

    let dragged = counting.patched(&json!({"centres": [[3, 0.5]], "steps": 0, "inside": true})).expect("a drag");
    assert_eq!(report(dragged.spec.clone())["result"]["centres"], json!([[1.0, 0.5]]));
    let recounted = dragged.patched(&json!({"radius": 0.4})).expect("a patch").spec;
    assert_eq!(report(recounted)["result"]["n"], 4);
}

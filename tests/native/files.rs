//! Tables and shapes as people save them.

use crate::assert_near;
use crate::assert_says;
use crate::number;
use crate::report;
use serde_json::{Value, json};
use talweg_core::encoding::decode;
use talweg_core::input::Table;
use talweg_covering::input::read_shape;

const CLEAN: &str = "temp °C,time,yield\n20,1.5,1234.5\n35.25,-2,0.125\n50,3,7\n";

fn table(bytes: &[u8]) -> Table {
    Table::parse(&decode(bytes).expect("text"), &[])
        .unwrap_or_else(|error| panic!("{}: {error}", String::from_utf8_lossy(bytes)))
}

fn values(table: &Table) -> Vec<Vec<f64>> {
    (0..table.names.len()).map(|column| table.numbers(column).collect()).collect()
}

#[test]
fn every_dialect_gives_the_clean_table() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let tabs = CLEAN.replace(',', "\t");
    let european = CLEAN.replace(',', ";").replace('.', ",");
    let texts = [
        tabs.clone(),
        tabs.replace('.', ","),
        european.clone(),
        european.replace("1234,5", "1.234,5"),
        european.replace("1234,5", "1\u{a0}234,5"),
        format!("sep=;\n{european}"),
        format!("Results, batch 7;;\n;;\n{european};;\n"),
        format!("Results of 3 March\n\n{CLEAN}"),
        format!("Results, by the night shift\n{CLEAN}"),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",,\n\n , ,\n"),
        CLEAN.replace(',', " , ").replace('-', "−"),
        CLEAN.replace("1234.5", "\"1,234.5\""),
        CLEAN.replace("0.125", "1.25E-01"),
        format!("\"{}", CLEAN.replace(',', "\", \"").replace('\n', "\"\n\"")).trim_end_matches('"').into(),
        format!("\"{}", european.replace(';', "\",\"").replace('\n', "\"\n\"")).trim_end_matches('"').into(),
        CLEAN.trim_end().into(),
        CLEAN.replace("-2", "(2)").replace("35", "３５"),
        format!("```csv\n{}```\n", CLEAN.replace("-2", "2-")),
    ];
    let encodings = [
        utf16(&format!("\u{feff}{tabs}"), u16::to_le_bytes),
        utf16(CLEAN, u16::to_be_bytes),
        european.chars().map(|c| c as u8).collect(),
    ];
    let clean = table(CLEAN.as_bytes());
    assert_eq!(values(&clean), [[20.0, 35.25, 50.0], [1.5, -2.0, 3.0], [1234.5, 0.125, 7.0]]);
    for bytes in texts.map(String::into_bytes).into_iter().chain(encodings) {
        let read = table(&bytes);
        assert_eq!(
            (&read.names, values(&read), &read.warnings),
            (&clean.names, values(&clean), &vec![]),
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
    assert_eq!(clean.column(" TEMP  °c").ok(), Some(0));
    assert_eq!(decode(b"\x80 \x93x\x94").ok(), Some("€ “x”".into()));
}

#[test]
fn unicode_files_give_the_same_text_with_or_without_a_byte_order_mark() {
    let text = "dose µg,temp °C,café,€,𝑥\r\n1,2,3,4,5\r\n";
    for saved in [text.to_string(), format!("\u{feff}{text}")] {
        let little_endian: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big_endian: Vec<u8> = saved.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let with_odd_byte = [&little_endian[..], b"\n"].concat();
        for bytes in [saved.into_bytes(), little_endian, big_endian, with_odd_byte] {
            assert_eq!(decode(&bytes).expect("text"), text);
        }
    }
    assert_eq!(decode(b"").expect("text"), "");
}

#[test]
fn short_western_tables_are_read_as_windows_1252() {
    let files: [(&[u8], &str); 5] = [
        (b"\xb5g\n1\n", "µg\n1\n"),
        (b"\xb0C\n1\n", "°C\n1\n"),
        (b"caf\xe9\n1\n", "café\n1\n"),
        (b"\x80\n1\n", "€\n1\n"),
        (b"\x81\x9f\xff", "\u{81}Ÿÿ"),
    ];
    for (bytes, text) in files {
        assert_eq!(decode(bytes).expect("text"), text);
    }
}

#[test]
fn workbooks_and_binary_files_are_refused() {
    let files: [(&[u8], &str); 5] = [
        (b"PK\x03\x04\x14\x00", "workbook"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "workbook"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\r", "not a text file"),
        // UTF-32, and UTF-16 with half a surrogate pair.
        (b"\xff\xfe\x00\x00a\x00\x00\x00", "not a text file"),
        (b"\xff\xfe\x00\xd8a\x00", "not a text file"),
    ];
    for (bytes, message) in files {
        assert_says(&decode(bytes).expect_err("no text").to_string(), message);
    }
}

#[test]
fn a_number_that_reads_two_ways_follows_its_column_or_is_flagged() {
    for (text, expected, is_flagged) in [
        ("a;b\n1,234;1\n2,5;2\n", 1.234, false),
        ("a;b\n1,234;1\n2,500;2\n", 1.234, true),
        ("a;b\n1.000;1\n500;2\n", 1.0, true),
        ("a,b\n45%,1\n0.5,2\n", 45.0, true),
        ("a,b\n$3.50,1\n4 €,2\n", 3.5, false),
        ("a;b\n1.234;1\n2.500,5;2\n", 1234.0, false),
        ("a;b\n1.234;1,5\n2.500;2\n", 1234.0, true),
        ("a\tb\n1,234\t1\n2,500\t2\n", 1.234, true),
        ("a,b\n\"1,234\",1\n900,2\n", 1234.0, true),
        ("a,b\n1.234,1\n\"2,5\",2\n", 1.234, false),
    ] {
        let read = table(text.as_bytes());
        assert_eq!((read.number(0, 0), !read.warnings.is_empty()), (Some(expected), is_flagged), "{text}");
    }
}

#[test]
fn no_row_is_taken_for_a_title_or_a_header_in_silence() {
    for (text, rows) in [
        ("a,b,y\n1,,\n2,3,4\n5,6,7\n", 3),
        ("a,b,y\nlow,high,n/a\n2,3,4\n5,6,7\n", 3),
        ("a,b,y\n(°C),(min),(%)\n2,3,4\n5,6,7\n", 3),
        ("a,b,y\n1,2,\n3,4,\n", 2),
        ("a,b,y\n", 0),
        ("a,y\n20,trace\n1,2\n2,3\n", 3),
        ("a,b,y\nK,min,g/L\n1,2,3\n", 2),
        ("a,260,280\n1,2,3\n4,5,6\n", 2),
        ("a, \"b, c\", y\n1, 2, 3\n", 1),
        ("a,450,y\n1,2,3\n4,5,6\n", 2),
        ("a,b,y,notes,who\n1,2,3\n4,5,6,\"spilt, twice\",A\n", 2),
    ] {
        let read = table(text.as_bytes());
        assert_eq!((read.names[0].as_str(), read.rows.len()), ("a", rows), "{text}");
    }
    let doubtful = table(b"Results, March, night shift\n\na,b,y\n1,2,3\n");
    assert_eq!((doubtful.names[0].as_str(), &doubtful.warnings[0][..5]), ("a", "Row 1"));
    let bare = table(b"1,2\n3,4\n");
    assert_eq!((bare.names, bare.rows.len()), (vec!["column 1".to_string(), "column 2".into()], 2));
}

#[test]
fn a_first_row_that_is_like_the_others_is_data() {
    for text in [
        "3,?,gas,88.6,cheap\n2,132,gas,94.4,dear\n1,107,oil,97.0,cheap\n",
        "?,NA,gas,88.6,cheap\n2,132,gas,94.4,dear\n1,107,oil,97.0,cheap\n",
        "3,ca. 90,gas,88.6,cheap\n2,132,gas,94.4,dear\n1,107,oil,97.0,cheap\n",
        "3,#DIV/0!,88.6\n2,132,94.4\n1,107,97.0\n",
        "p,x,s\ne,x,y\np,b,s\n",
    ] {
        let read = table(text.as_bytes());
        assert_eq!((read.has_header, read.rows.len()), (false, 3), "{text}");
    }
    for text in ["cap,ring\nflat,one\ncap,ring\nbell,two\n", "Na,kind\n1,a\n2,b\n3,a\n"] {
        let read = table(text.as_bytes());
        assert_eq!((read.has_header, read.rows.len()), (true, 3), "{text}");
    }
}

#[test]
fn row_names_need_no_cell_in_the_header() {
    for text in
        ["\"len\" \"wid\"\n\"1\" 0.5 2\n\"2\" 1.5 3\n\"7\" 2.5 4\n", "len,wid\nFiat,0.5,2\nFord,1.5,3\nAudi,2.5,4\n"]
    {
        let read = table(text.as_bytes());
        assert_eq!(read.names, ["column 1", "len", "wid"]);
        assert_eq!(values(&read)[1..], [[0.5, 1.5, 2.5], [2.0, 3.0, 4.0]]);
        assert_says(&read.warnings.concat(), "its first is taken for its name");
    }
    let decimal_commas = Table::parse("a,b\n1,5,2\n2,5,3\n4,5,3\n", &[]).expect_err("no row names");
    assert_says(&decimal_commas.to_string(), "needs quotes");
}

#[test]
fn broken_tables_are_refused_with_the_row() {
    for (text, expected) in [
        ("a,b\n1,2\n\n3,4,5\n6,7\n", "Row 4 has 3 cells, but the header has 2"),
        ("a,b\n1,\"2\n3,4\n", "A quote in row 2 is never closed"),
        ("\n , \n", "empty"),
    ] {
        assert_says(&Table::parse(text, &[]).expect_err(text).to_string(), expected);
    }
    assert_says(&decode(b"PK\x03\x04rest").expect_err("a workbook").to_string(), "not a text file");
}

fn radius(shape: Value, centres: Value) -> (f64, Value) {
    let mut report = report(json!({"lab": "covering", "shape": shape, "centres": centres, "steps": 0}));
    (number(&report["result"]["radius"]), report["warnings"].take())
}

#[test]
fn every_form_of_a_shape_gives_the_same_rings() {
    let outer = json!([[0, 0], [8, 0], [8, 6], [0, 6], [0, 0]]);
    let hole = json!([[2, 2], [2, 4], [5, 4], [5, 2], [2, 2]]);
    let polygon = json!({"type": "Polygon", "coordinates": [outer, hole]});
    let feature = json!({"type": "Feature", "properties": null, "geometry": polygon});
    let clean = read_shape(&polygon).expect("a shape");
    for shape in [
        json!({"type": "MultiPolygon", "coordinates": [[outer, hole]]}),
        json!({"type": "FeatureCollection", "features": [feature]}),
        json!({"type": "GeometryCollection", "geometries": [polygon]}),
        json!(format!("\u{feff}{feature:#}")),
        json!({"type": "polygon", "coordinates": [[[8, 6, 3], [8, 0, 3], [8, 0, 3], [0, 0, 3], [0, 6, 3]], [[2, 2], [5, 2], [5, 4], [2, 4]]]}),
        json!([hole, outer]),
        json!("x,y\n0,0\n8,0\n8,6\n0,6\n0,0\n2,2\n2,4\n5,4\n5,2\n"),
        json!(
            "Plan\r\nRing; Y (m); X (m)\r\na;0,0;0\r\na;0;8\r\na;6;8\r\n\r\na;6;0\r\nb;2;2\r\nb;4;2\r\nb;4;5\r\nb;2;5\r\n"
        ),
        json!("FID,POINT_X,POINT_Y\n1,0,0\n1,8,0\n1,8,6\n1,0,6\n2,2,2\n2,2,4\n2,5,4\n2,5,2\n"),
        json!({"type": "GeometryCollection", "geometries": [{"type": "LineString", "coordinates": hole}, {"type": "LineString", "coordinates": outer}]}),
        json!({"type": "MultiPolygon", "coordinates": [[[]], [outer, hole]]}),
        json!("0 0\n8  0\n8 6\n0 6\n0 0\n0 0\n2 2\n2 4\n5 4\n5 2\n2 2"),
    ] {
        let read = read_shape(&shape).unwrap_or_else(|error| panic!("{shape}: {error}"));
        assert_eq!((&read.rings, read.scale, &read.warnings), (&clean.rings, 8.0, &vec![]), "{shape}");
    }
}

#[test]
fn parts_make_their_union_wherever_they_lie() {
    let square = |x: f64, y: f64| json!([[[x, y], [x + 2.0, y], [x + 2.0, y + 2.0], [x, y + 2.0]]]);
    let parts = |parts: &[Value]| json!({"type": "MultiPolygon", "coordinates": parts});
    // The worst point of these centres is (1.5, 1), which two overlapping parts both hold.
    let around = json!([[0, 0], [3, 0], [0, 2], [3, 2]]);
    assert_near(&[radius(parts(&[square(0.0, 0.0), square(1.0, 0.0)]), around).0], &[3.25_f64.sqrt()], 1e-12);
    let (apart, warnings) = radius(
        parts(&[square(5e6, 4e6), square(5e6 + 100.0, 4e6)]),
        json!([[5_000_001, 4_000_001], [5_000_101, 4_000_001]]),
    );
    assert_near(&[apart], &[2.0_f64.sqrt()], 1e-9);
    assert_eq!(warnings, json!([]));
    assert_says(&radius(square(13.4, 52.5), json!([[14, 53]])).1.to_string(), "look like degrees");
    let with_door = json!({"type": "GeometryCollection", "geometries": [parts(&[square(0.0, 0.0)]), {"type": "Point", "coordinates": [1, 0]}]});
    assert_says(&radius(with_door, json!([[1, 1]])).1.to_string(), "left out: 1 point");
}

#[test]
fn edges_without_an_area_need_no_cover_and_a_hole_may_touch_its_outline() {
    let square = json!([[0, 0], [10, 0], [10, 10], [0, 10]]);
    for (shape, centre, squared) in [
        (json!([square, [[0, 0], [5, 0], [5, 5], [0, 5]]]), [8, 8], 73.0_f64),
        (json!([square, [[20, 0], [21, 0], [22, 0]]]), [5, 5], 50.0),
        (json!([[0, 0], [10, 0], [10, 5], [20, 5], [10, 5], [10, 10], [0, 10]]), [5, 5], 50.0),
    ] {
        let (found, warnings) = radius(shape, json!([centre]));
        assert_near(&[found], &[squared.sqrt()], 1e-12);
        assert_says(&warnings.to_string(), "no area on either side");
    }
    let (touching, warnings) = radius(json!([square, [[10, 5], [3, 2], [3, 8]]]), square.clone());
    assert_near(&[touching], &[34.0_f64.sqrt()], 1e-12);
    assert_eq!(warnings, json!([]));
    assert_eq!(read_shape(&json!("x,y\n0,0\n1,0\n1,1\n0,1\n\n3,0\n4,0\n4,1\n3,1\n")).expect("two parts").parts, 2);
}

#[test]
fn what_is_no_area_is_refused_with_the_cause() {
    for (shape, expected) in [
        (json!([[0, 0], [1, 1], [2, 2]]), "no area"),
        (json!([[0, 0], [1, 1]]), "at least three"),
        (json!({"type": "Point", "coordinates": [1, 2]}), "no polygon, but 1 point"),
        (json!("x,y\n0,0\n4,zero\n4,4\n"), "Row 3, column “y”: “zero” is not a number"),
        (json!("{\"type\": \"Polygon\""), "not valid JSON"),
    ] {
        assert_says(&read_shape(&shape).expect_err(expected).to_string(), expected);
    }
}

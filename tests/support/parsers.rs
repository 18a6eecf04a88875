//! What must hold for any input of each parser. The fuzz targets and the regular tests share it.

use serde_json::{Value, json};
use std::io::{Cursor, Write};
use talweg::labs::prepare;
use talweg::{Formula, Planner, Result};
use talweg_core::encoding;
use talweg_core::executor::OnCpu;
use talweg_core::input::Table;
use talweg_core::spec::link;
use talweg_covering::input::read_shape;
use talweg_language::checkpoint;
use talweg_language::model::Checkpoint;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

/// A refusal must be fit to print.
fn accepted<T>(outcome: Result<T>) -> Option<T> {
    outcome.inspect_err(|error| assert!(error.to_string().len() > 10)).ok()
}

pub fn formula(bytes: &[u8]) {
    let Some(formula) = accepted(Formula::parse(&String::from_utf8_lossy(bytes))) else { return };
    let point = vec![0.7; formula.dimension()];
    let constants = vec![1.5; formula.constants().len()];
    formula.slope(&point, &constants);
    assert!(!formula.mathml().is_empty() && !formula.read_as().is_empty());
}

pub fn rule(bytes: &[u8]) {
    let run = json!({"optimizer": "custom", "rule": String::from_utf8_lossy(bytes)});
    let Some(mut stepper) = accepted(talweg::Stepper::new(&run, &[1.0, -2.0], 2, 0)) else { return };
    for _ in 0..4 {
        accepted(stepper.tell(&[0.5, 0.25], Some(1.0)));
    }
}

pub fn link(bytes: &[u8]) {
    accepted(link::decode(&String::from_utf8_lossy(bytes)));
    // No mutation gets past the checksum, so the bytes also stand for a payload.
    if let Ok(spec) = serde_json::from_slice::<Value>(bytes) {
        assert_eq!(link::decode(&link::encode(&spec)).expect("its own link"), spec);
    }
}

pub fn spec(bytes: &[u8]) {
    if let Some(prepared) = accepted(talweg_core::spec::from_bytes(bytes).and_then(|spec| prepare(&spec))) {
        prepare(&prepared.spec).map_err(|error| error.to_string()).expect("a resolved spec that opens again");
        accepted(talweg_pytorch::script(&prepared.spec));
    }
}

pub fn shape(bytes: &[u8]) {
    accepted(encoding::decode(bytes).and_then(|text| read_shape(&text.into())));
}

pub fn table(bytes: &[u8]) {
    if let Some(text) = accepted(encoding::decode(bytes)) {
        accepted(Table::parse(&text, &[]));
        accepted(prepare(&json!({"lab": "bayes", "data": text})));
    }
}

/// The parts of the text between `§`, for a check of several inputs that depend on each other.
fn parts(bytes: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(bytes).split('§').map(String::from).collect()
}

fn with_parts(mut spec: Value, keys: &[&str], bytes: &[u8]) -> Value {
    for (key, part) in keys.iter().zip(parts(bytes)) {
        spec[key] = part.into();
    }
    spec
}

fn check_spec(spec: &Value) {
    if let Some(prepared) = accepted(prepare(spec)) {
        prepare(&prepared.spec).map_err(|error| error.to_string()).expect("a resolved spec that opens again");
    }
}

pub fn constraints(bytes: &[u8]) {
    check_spec(&with_parts(json!({"formula": "x^2 + y^2"}), &["constraints"], bytes));
    let options = json!({
        "inputs": ["solvent", "heat", "dose"], "bounds": [null, [20, 100], [0, 50]], "levels": {"solvent": ["THF", "DMF"]},
    });
    if let Some(mut planner) = accepted(Planner::new(&with_parts(options, &["constraints", "candidates"], bytes))) {
        accepted(planner.ask(1));
    }
}

pub fn fit(bytes: &[u8]) {
    check_spec(&with_parts(json!({"lab": "fit"}), &["data", "model", "weights", "constraints"], bytes));
}

pub fn dataset(bytes: &[u8]) {
    check_spec(&with_parts(json!({"lab": "training"}), &["data", "target"], bytes));
}

pub fn paste(bytes: &[u8]) {
    let rows = [["metal", "heat", "yield"], ["Pt", "10", ""]].map(|row| row.map(String::from).to_vec());
    for cell in [[0, 0], [1, 2], [2, 0]] {
        accepted(talweg_core::input::paste::paste(&String::from_utf8_lossy(bytes), &rows, cell));
    }
}

pub fn siting(bytes: &[u8]) {
    let keys = ["shape", "radius", "crs", "walls", "fixed", "candidates"];
    check_spec(&with_parts(json!({"lab": "covering"}), &keys, bytes));
}

pub fn instance(bytes: &[u8]) {
    check_spec(&with_parts(json!({"lab": "foarl"}), &["instance", "answer"], bytes));
}

pub fn selector(bytes: &[u8]) {
    check_spec(&with_parts(json!({"lab": "learning-to-watermark"}), &["selector"], bytes));
}

/// A workbook whose first sheet has these `rows` of XML.
fn workbook_with(rows: &[u8]) -> zip::result::ZipResult<Vec<u8>> {
    let mut original = ZipArchive::new(Cursor::new(include_bytes!("../files/runs.xlsx")))?;
    let mut copy = ZipWriter::new(Cursor::new(vec![]));
    for name in ["xl/workbook.xml", "xl/_rels/workbook.xml.rels", "_rels/.rels", "xl/styles.xml"] {
        copy.raw_copy_file(original.by_name(name)?)?;
    }
    for (number, rows) in [rows, b"", b"", b""].into_iter().enumerate() {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        copy.start_file(format!("xl/worksheets/sheet{}.xml", number + 1), options)?;
        copy.write_all(&[b"<worksheet><sheetData>", rows, b"</sheetData></worksheet>"].concat())?;
    }
    Ok(copy.finish()?.into_inner())
}

pub fn workbook(bytes: &[u8]) {
    // No mutation gets past the checksums, so the bytes also stand for a sheet.
    for file in [bytes, &workbook_with(bytes).expect("an archive")] {
        for sheet in talweg_workbook::sheets(file).unwrap_or_default() {
            accepted(Table::parse(&sheet.csv, &[]));
        }
    }
}

/// The bytes replace each file of each tiny model in turn.
pub fn checkpoint(bytes: &[u8]) {
    const NAMES: [&str; 3] = [checkpoint::CONFIG, checkpoint::TOKENIZER, checkpoint::WEIGHTS];
    macro_rules! files_in {
        ($folder:literal) => {
            [
                &include_bytes!(concat!($folder, "config.json"))[..],
                include_bytes!(concat!($folder, "tokenizer.json")),
                include_bytes!(concat!($folder, "model.safetensors")),
            ]
        };
    }
    let models = [
        files_in!("../reference/checkpoints/llama/"),
        files_in!("../reference/checkpoints/gpt2/"),
        files_in!("../fixtures/pruned-v1/"),
    ];
    for (contents, replaced) in models.into_iter().flat_map(|contents| [0, 1, 2].map(|index| (contents, index))) {
        let mut files = Vec::from_iter(NAMES.into_iter().zip(contents));
        files[replaced].1 = bytes;
        let Some(Checkpoint { model, tokenizer, .. }) = accepted(OnCpu::finish(checkpoint::read(&OnCpu, &files)))
        else {
            continue;
        };
        if let Some(mut tokens) = accepted(tokenizer.encode("Call me 你好 12.")).filter(|tokens| !tokens.is_empty()) {
            tokenizer.decode(&tokens);
            tokens.truncate(2);
            model.logits(&model.forward(&tokens));
        }
    }
}

//! Decodes text files. `encoding_rs` is large, so the page's first module must not call this.

use crate::error::{Error, Result};
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";
/// Also that of a workbook with a password.
const XLS_SIGNATURE: &[u8] = b"\xd0\xcf\x11\xe0";
/// What people bring as a plan or a map.
const OTHER_SIGNATURES: [(&[u8], &str); 6] = [
    (b"%PDF-", "a PDF"),
    (b"\x89PNG", "a PNG picture"),
    (b"\xff\xd8\xff", "a JPEG picture"),
    (b"\0\0\x27\x0a", "a shapefile"),
    (b"SQLite format 3\0", "a GeoPackage or another SQLite database"),
    (b"AC10", "a DWG drawing"),
];

/// A file's text: UTF-8 or UTF-16, with or without a byte-order mark, or else Windows-1252.
pub fn decode(bytes: &[u8]) -> Result<String> {
    if bytes.starts_with(ZIP_SIGNATURE) {
        return Err(Error::input("This is a workbook or an archive, not a text file."));
    }
    if bytes.starts_with(XLS_SIGNATURE) {
        let message = "This is an old or encrypted workbook. Save the sheet as .xlsx or CSV, or paste its cells.";
        return Err(Error::input(message));
    }

    // A table may begin with AC10 too, but holds no zero byte.
    let is_binary = bytes.starts_with(b"%PDF-") || bytes.iter().take(64).any(|&byte| byte == 0);
    if let Some((_, name)) = OTHER_SIGNATURES.iter().find(|(signature, _)| is_binary && bytes.starts_with(signature)) {
        let advice = "Save a table as CSV, and a shape as GeoJSON, KML or SVG.";
        return Err(Error::input(format!("This is {name}, not a text file. {advice}")));
    }

    // Compatibility forces this choice on us: `encoding_rs` goes by byte-order marks alone, and `chardetng` does not
    // detect UTF-16. UTF-16 drops an odd last byte, such as a newline that a shell has appended.
    let pairs = &bytes[..bytes.len() / 2 * 2];
    let (encoding, bytes) = match bytes {
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => (UTF_16LE, pairs),
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => (UTF_16BE, pairs),
        _ if str::from_utf8(bytes).is_ok() => (UTF_8, bytes),
        _ => (WINDOWS_1252, bytes),
    };

    match encoding.decode_without_bom_handling_and_without_replacement(bytes) {
        Some(text) if !text.contains('\0') => Ok(text.trim_start_matches('\u{feff}').into()),
        _ => Err(Error::input("This is not a text file.")),
    }
}

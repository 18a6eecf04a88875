//! Text files, as editors and spreadsheets encode them.

use crate::error::{Error, Result};

/// Where Windows-1252 differs from Latin-1, from 0x80 on.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

/// A file's text: UTF-8 or UTF-16, with or without a byte-order mark, or else Windows-1252.
pub fn decode(bytes: &[u8]) -> Result<String> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16(&bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect::<Vec<_>>()).ok()
    };
    let windows = |&byte: &u8| WINDOWS_1252.chars().nth(usize::from(byte.wrapping_sub(0x80))).unwrap_or(byte.into());
    let text = match bytes {
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            return Err(Error::input("This is a workbook or an archive. Save the sheet as CSV, or paste its cells."));
        }
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => utf16(u16::from_be_bytes),
        _ => Some(String::from_utf8(bytes.to_vec()).unwrap_or_else(|_| bytes.iter().map(windows).collect())),
    };
    let text = text.filter(|text| !text.contains('\0')).ok_or_else(|| Error::input("This is not a text file."))?;
    Ok(text.trim_start_matches('\u{feff}').into())
}

//! The files that the command reads and writes.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use std::io::Read;
use std::path::Path;
use talweg::{Error, Report, Result};
use talweg_core::encoding;
use talweg_view::{Bitmap, Drawing, Look, export};

/// A file of at most `most` bytes, or standard input for `-`.
pub fn read_bytes(source: &Path, most: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = match source == "-" {
        true => std::io::stdin().take(most + 1).read_to_end(&mut bytes),
        false => std::fs::File::open(source).and_then(|file| file.take(most + 1).read_to_end(&mut bytes)),
    };
    match read {
        Ok(length) if length as u64 <= most => Ok(bytes),
        Ok(_) => Err(Error::input(format!("{} has more than {} MB.", source.display(), most >> 20))),
        Err(error) => Err(Error::input(format!("Cannot read {}: {error}.", source.display()))),
    }
}

pub fn read_text(source: &Path, most: u64) -> Result<String> {
    let text = encoding::decode(&read_bytes(source, most)?)
        .map_err(|error| Error::input(format!("{}: {error}", source.display())))?;
    if text.trim().is_empty() { Err(Error::input(format!("{} is empty.", source.display()))) } else { Ok(text) }
}

/// Also makes the folder.
pub fn write_files(folder: &Path, files: &[(&str, Vec<u8>)]) -> Result<()> {
    std::fs::create_dir_all(folder)
        .and_then(|()| files.iter().try_for_each(|(name, bytes)| std::fs::write(folder.join(name), bytes)))
        .map_err(|error| Error::input(format!("Cannot write to {}: {error}.", folder.display())))
}

fn png_url(bitmap: &Bitmap) -> String {
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, bitmap.width as u32, bitmap.height as u32);
    encoder.set_color(png::ColorType::Rgba);
    // Writing to memory fails only for an empty picture, which then stays empty.
    encoder.write_header().and_then(|mut writer| writer.write_image_data(&bitmap.rgba)).ok();
    format!("data:image/png;base64,{}", STANDARD.encode(png))
}

pub fn write_figures(report: &Report, folder: &Path) -> Result<()> {
    let look = Look::default();
    let time = report.spec["pause"].as_f64().filter(|&step| step >= 0.0).unwrap_or(f64::INFINITY);
    for figure in &report.figures {
        let svg =
            Drawing::new(&figure.body, &report.arrays, &look).map(|drawing| drawing.svg(&figure.title, time, &png_url));
        for (extension, contents) in
            [("svg", svg.unwrap_or_default()), ("csv", export::csv(&figure.body, &report.arrays))]
        {
            if !contents.is_empty() {
                write_files(folder, &[(&format!("{}.{extension}", figure.id), contents.into_bytes())])?;
            }
        }
    }
    Ok(())
}

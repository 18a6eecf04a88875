//! The files that the command reads and writes.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use std::io::Read;
use std::path::Path;
use talweg::{Error, Report, Result};
use talweg_core::encoding;
use talweg_view::{Bitmap, Drawing, Look, export};

/// A file of at max_bytes `max_bytes` bytes, or standard input for `-`.
pub fn read_bytes(source: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = if source == "-" {
        std::io::stdin().take(max_bytes + 1).read_to_end(&mut bytes)
    } else {
        std::fs::File::open(source).and_then(|file| file.take(max_bytes + 1).read_to_end(&mut bytes))
    };
    match read {
        Ok(length) if length as u64 <= max_bytes => Ok(bytes),
        Ok(_) => Err(Error::input(format!("{} has more than {} MB.", source.display(), max_bytes >> 20))),
        Err(error) => Err(Error::input(format!("Cannot read {}: {error}.", source.display()))),
    }
}

pub fn read_text(source: &Path, max_bytes: u64) -> Result<String> {
    let bytes = read_bytes(source, max_bytes)?;
    let text = encoding::decode(&bytes).map_err(|error| Error::input(format!("{}: {error}", source.display())))?;
    if text.trim().is_empty() { Err(Error::input(format!("{} is empty.", source.display()))) } else { Ok(text) }
}

/// Also makes the folder.
pub fn write_files(folder: &Path, files: &[(&str, Vec<u8>)]) -> Result<()> {
    let unwritable = |error| Error::input(format!("Cannot write to {}: {error}.", folder.display()));
    std::fs::create_dir_all(folder).map_err(unwritable)?;
    for (name, bytes) in files {
        std::fs::write(folder.join(name), bytes).map_err(unwritable)?;
    }
    Ok(())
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
    let write = |name: String, contents: String| write_files(folder, &[(&name, contents.into_bytes())]);

    for figure in &report.figures {
        if let Some(drawing) = Drawing::new(&figure.body, &report.arrays, &look) {
            write(format!("{}.svg", figure.id), drawing.svg(&figure.title, time, &png_url))?;
        }
        let csv = export::csv(&figure.body, &report.arrays);
        if !csv.is_empty() {
            write(format!("{}.csv", figure.id), csv)?;
        }
    }
    Ok(())
}

//! Tells the formats in XML apart by their root element.

use super::drawing::unread_format;
use super::{Drawing, kml, svg};
use talweg_core::error::{Error, Result};
use usvg::roxmltree::{Document, ParsingOptions};

/// The parsers call themselves for each level of elements.
const MAX_DEPTH: usize = 100;

fn is_too_deep(text: &str) -> bool {
    let mut depth = 0_usize;
    for tag in text.split('<').skip(1) {
        let is_self_closing = tag.split('>').next().is_some_and(|inside| inside.ends_with('/'));
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with(['?', '!']) && !is_self_closing {
            depth += 1;
        }
        if depth > MAX_DEPTH {
            return true;
        }
    }
    false
}

/// The text without its CDATA sections, in which KML keeps HTML whose tags need not close.
fn without_character_data(text: &str) -> String {
    let mut pieces = text.split("<![CDATA[");
    let first = pieces.next().unwrap_or("");
    pieces.fold(first.into(), |kept, piece| kept + piece.split_once("]]>").map_or(piece, |(_, rest)| rest))
}

pub fn read(text: &str) -> Result<Drawing> {
    if is_too_deep(&without_character_data(text)) {
        return Err(Error::input(format!("The file's elements are nested more than {MAX_DEPTH} deep.")));
    }
    // Illustrator and matplotlib write a document type.
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text, options)
        .map_err(|cause| Error::input(format!("The file is not valid XML: {cause}.")))?;

    match document.root_element().tag_name().name() {
        "svg" => svg::read(&document),
        "kml" | "Document" | "Folder" | "Placemark" => kml::read(&document),
        "gpx" => Err(unread_format("a GPX track")),
        "osm" => Err(unread_format("OpenStreetMap's XML")),
        "FeatureCollection" | "CityModel" => Err(unread_format("GML")),
        "html" => Err(unread_format("a web page")),
        other => Err(unread_format(&format!("XML with the root element “{other}”"))),
    }
}

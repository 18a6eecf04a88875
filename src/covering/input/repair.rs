//! Makes areas of rings that cross themselves or each other.

use super::Part;
use super::rings::{edges, size_of_box};
use crate::method::{Point, Polygon};
use i_overlay::core::fill_rule::FillRule;
use i_overlay::float::simplify::SimplifyShape;
use i_overlay::float::slice::FloatSlice;
use talweg_core::error::{Error, Result};
use talweg_core::scalar::{distance, extent};

/// The longest boundary, in widths of the shape. A longer one may cross itself millions of times.
const MAX_PERIMETER: f64 = 1000.0;

fn check_length(rings: &[Vec<Point>]) -> Result<()> {
    let perimeter: f64 = rings.iter().flat_map(|ring| edges(ring)).map(|[a, b]| distance(&a, &b)).sum();
    if perimeter > MAX_PERIMETER * size_of_box(rings.iter().flatten()) {
        let message = format!(
            "The outline is over {MAX_PERIMETER} times as long as the shape is wide. Are its corners in order?"
        );
        return Err(Error::input(message));
    }
    Ok(())
}

/// The area that the rule fills, as parts that do not overlap. Outlines run anticlockwise, and holes clockwise.
pub fn filled(rings: &[Vec<Point>], rule: FillRule) -> Result<Vec<Part>> {
    check_length(rings)?;
    Ok(if size_of_box(rings.iter().flatten()) > 0.0 { rings.simplify_shape_as::<i64>(rule) } else { vec![] })
}

/// The rooms that lines enclose. They cut a larger sheet into pieces, of which only one reaches its edge.
pub fn enclosed(lines: &[Vec<Point>]) -> Result<Vec<Part>> {
    check_length(lines)?;
    let margin = size_of_box(lines.iter().flatten());
    if margin == 0.0 {
        return Ok(vec![]);
    }
    let [[left, right], [bottom, top]] = [0, 1].map(|axis| {
        let [low, high] = extent(lines.iter().flatten().map(|corner| corner[axis]));
        [low - margin, high + margin]
    });
    let sheet = vec![[left, bottom], [right, bottom], [right, top], [left, top]];
    let mut pieces = sheet.slice_by_as::<i64>(&lines.to_vec(), FillRule::NonZero);
    pieces.retain(|piece| size_of_box(piece.iter().flatten()) < 2.0 * margin);
    Ok(pieces)
}

/// The rings of all that any ring winds around.
pub fn union(rings: &[Vec<Point>]) -> Result<Vec<Vec<Point>>> {
    Ok(filled(rings, FillRule::NonZero)?.concat())
}

/// Every loop of the outline is area. A hole is cut out of that, or is a part of its own if it lies wholly outside.
pub fn repaired(part: &[Vec<Point>]) -> Result<Vec<Vec<Point>>> {
    let mut rings = union(&part[..1])?;
    let outline = Polygon::new(rings.clone());
    for hole in &part[1..] {
        let mut loops = union(std::slice::from_ref(hole))?;
        if hole.iter().any(|&corner| outline.winding(corner) != 0) {
            loops.iter_mut().for_each(|ring| ring.reverse());
        }
        rings.extend(loops);
    }
    Ok(filled(&rings, FillRule::Positive)?.concat())
}

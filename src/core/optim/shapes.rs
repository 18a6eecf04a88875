//! The key `shapes`, which divides a formula's or a stepper's coordinates into matrices.

use super::layout::{Role, Tensor};
use crate::error::{Error, Result};
use crate::spec::{Kind, Param, Reader, expected};
use crate::vectors::Block;
use serde_json::Value;

const EXAMPLE: &str = "shapes such as \"2x3, 2\" or [[2, 3], [2]]";

/// The sizes of each tensor, from text or from lists.
fn sizes_of(value: &Value) -> Option<Vec<Vec<usize>>> {
    let Some(text) = value.as_str() else {
        let size = |size: &Value| usize::try_from(size.as_u64()?).ok();
        return value.as_array()?.iter().map(|shape| shape.as_array()?.iter().map(size).collect()).collect();
    };
    let shapes = text.split([',', ';']).filter(|shape| !shape.trim().is_empty());
    shapes.map(|shape| shape.split(['x', 'X', '×', '*']).map(|size| size.trim().parse().ok()).collect()).collect()
}

fn text_of(shapes: &[Vec<usize>]) -> String {
    let text = |sizes: &Vec<usize>| Vec::from_iter(sizes.iter().map(usize::to_string)).join("x");
    Vec::from_iter(shapes.iter().map(text)).join(", ")
}

/// A tensor of more than two sizes has a row for each entry of the first, as a convolution's does in Muon.
fn tensors_of(shapes: &[Vec<usize>], dimension: usize) -> Result<Vec<Tensor>> {
    let count = |sizes: &[usize]| sizes.iter().fold(1, |count: usize, &size| count.saturating_mul(size));
    let mut tensors = Vec::new();
    let mut first: usize = 0;
    for sizes in shapes {
        let (rows, role) = if sizes.len() > 1 { (sizes[0], Role::Hidden) } else { (1, Role::Bias) };
        tensors.push(Tensor { block: Block { first, rows, columns: count(sizes) / rows }, role });
        first = first.saturating_add(count(sizes));
    }
    if tensors.is_empty() || first == dimension {
        return Ok(tensors);
    }
    Err(Error::input(format!("These shapes hold {first} numbers, but the point has {dimension}.")))
}

pub(super) fn read(reader: &mut Reader, dimension: usize) -> Result<Vec<Tensor>> {
    let help = "Divides the coordinates into layers, row by row, as in 2x3, 2. Without it they are one row.";
    reader.value(Param::new("shapes", "Shapes", help), Kind::Text, "".into(), &|value| {
        let is_filled = |sizes: &Vec<usize>| !sizes.is_empty() && !sizes.contains(&0);
        let shapes = sizes_of(value).filter(|shapes| shapes.iter().all(is_filled));
        let shapes = shapes.ok_or_else(|| expected(EXAMPLE, value))?;
        Ok((tensors_of(&shapes, dimension)?, text_of(&shapes).into()))
    })
}

//! Marching squares.

use crate::report::Point;

/// Closed rings around the samples at or above `threshold`, in column and row numbers.
///
/// Holes wind the other way from outlines. NaN counts as below, and so does everything beyond the grid.
pub fn rings(values: &[f64], [columns, rows]: [usize; 2], threshold: f64) -> Vec<Vec<Point>> {
    // Corners are numbered on a grid with a border of one all round.
    let width = columns + 2;
    let mut above = vec![false; width * (rows + 2)];
    for (row, values) in values.chunks(columns.max(1)).enumerate() {
        let flags = &mut above[(row + 1) * width + 1..];
        for (flag, &value) in flags.iter_mut().zip(values) {
            *flag = value >= threshold;
        }
    }

    let position = |corner: usize| [(corner % width) as f64 - 1.0, (corner / width) as f64 - 1.0];
    let value = |corner: usize| match (corner % width, corner / width) {
        (column, row) if (1..=columns).contains(&column) && (1..=rows).contains(&row) => {
            values[(row - 1) * columns + column - 1]
        }
        _ => f64::NAN,
    };
    let crossing = |(inside, outside): (usize, usize)| {
        let t = (value(inside) - threshold) / (value(inside) - value(outside));
        let t = if t.is_finite() { t } else { 0.0 };
        [0, 1].map(|axis| position(inside)[axis] + t * (position(outside)[axis] - position(inside)[axis]))
    };

    // An edge is named by its corner above the threshold and its corner below, and has a slot at the lower-numbered.
    let slot = |(a, b): (usize, usize)| 2 * a.min(b) + usize::from(a.abs_diff(b) > 1);
    let mut next = vec![None::<(u32, u32)>; 2 * above.len()];
    let mut edges = Vec::new();
    let above = above.as_slice();
    for cell in 0..above.len() - width - 1 {
        let here = above[cell];
        if above[cell + 1] == here && above[cell + width] == here && above[cell + width + 1] == here {
            continue;
        }
        let corners = [cell, cell + 1, cell + width + 1, cell + width];
        let corner = |side: usize| corners[side % 4];
        for side in (0..4).filter(|&side| above[corner(side)] && !above[corner(side + 1)]) {
            let back = (side + 1..side + 4).find(|&side| above[corner(side + 1)]).unwrap_or(side + 3);
            edges.push((corner(side), corner(side + 1)));
            next[slot((corner(side), corner(side + 1)))] = Some((corner(back + 1) as u32, corner(back) as u32));
        }
    }

    let mut rings = Vec::new();
    for mut edge in edges {
        let mut ring = vec![crossing(edge)];
        while let Some((inside, outside)) = next[slot(edge)].take() {
            edge = (inside as usize, outside as usize);
            ring.push(crossing(edge));
        }
        if ring.len() > 1 {
            rings.push(ring);
        }
    }
    rings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bowl_gives_the_frame_and_a_circular_hole() {
        let values: Vec<f64> = (0..41 * 41).map(|k| f64::from(k % 41 - 20).hypot(f64::from(k / 41 - 20))).collect();
        let area =
            |ring: &Vec<Point>| ring.windows(2).map(|p| p[0][0] * p[1][1] - p[1][0] * p[0][1]).sum::<f64>() / 2.0;
        let areas: Vec<f64> = rings(&values, [41, 41], 10.0).iter().map(area).collect();
        assert_eq!((areas.len(), areas[0]), (2, 1600.0));
        assert!((areas[1] + 100.0 * std::f64::consts::PI).abs() < 1.0, "{areas:?}");
    }
}

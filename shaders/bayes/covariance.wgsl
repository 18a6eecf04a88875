// `Kernel::correlation` in src/methods/bayes/method/kernel.rs, of a squared distance between scaled points.
// Kind 0 is Matérn-5/2, and kind 1 is RBF.
fn correlation(kind: u32, squared: f32) -> f32 {
    let q = sqrt(5.0 * squared);
    return select(exp(-squared / 2.0), (1.0 + q + q * q / 3.0) * exp(-q), kind == 0u);
}

// Between two points of `inputs`, which are already divided by the length scales.
fn squared_distance(a: u32, b: u32, dimension: u32) -> f32 {
    var total = 0.0;
    for (var j = 0u; j < dimension; j++) {
        let gap = inputs[a + j] - inputs[b + j];
        total += gap * gap;
    }
    return total;
}

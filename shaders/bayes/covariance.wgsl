// `Kernel::correlation` in src/methods/bayes/method/kernel.rs, of four squared distances between scaled points.
// Kind 0 is Matérn-5/2, and kind 1 is RBF.
fn correlation(kind: u32, squared: vec4f) -> vec4f {
    let is_matern = kind == 0u;
    let q = select(squared * 0.5, sqrt(5.0 * squared), is_matern);
    return select(vec4f(1.0), 1.0 + q + q * q * (1.0 / 3.0), is_matern) * exp(-q);
}

fn square(x: vec4f) -> vec4f {
    return x * x;
}

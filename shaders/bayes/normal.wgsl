// The CPU version is src/core/normal.rs.

// ln(φ(z) + zΦ(z)).
fn log_h(z: f32) -> f32 {
    let t = min(abs(z), 1e6);
    let log_density = -t * t / 2.0 - 0.9189385;
    var log_tail: f32;
    if t > 2.0 {
        // Mills' ratio is 1/(t + k), so h(−t) is φ(t)·k/(t + k), in which nothing cancels.
        var k = 0.0;
        for (var term = 24.0; term > 0.5; term -= 1.0) {
            k = term / (t + k);
        }
        log_tail = log_density + log(k / (t + k));
    } else {
        // Abramowitz and Stegun, 26.2.17.
        let u = 1.0 / (1.0 + 0.2316419 * t);
        let mills = u * (0.31938153 + u * (-0.35656378 + u * (1.7814779 + u * (-1.821256 + u * 1.3302744))));
        log_tail = log_density + log(1.0 - t * mills);
    }
    // h(z) = z + h(−z).
    return select(log_tail, log(abs(z) + exp(log_tail)), z > 0.0);
}

//! Group relative policy optimization (Shao et al., 2024), for any policy that gives its tokens' log-probabilities.

const CLIP: f64 = 0.2;

/// A_i = (r_i − mean r)/(std r + 1e-4), for the rewards of one group of at least two.
pub fn advantages(rewards: &[f64], normalize: bool) -> Vec<f64> {
    // Differences from the first are exactly 0 in a flat group, where a rounded mean would be magnified.
    let count = rewards.len() as f64;
    let offsets = rewards.iter().map(|reward| reward - rewards[0]);
    let mean = offsets.clone().sum::<f64>() / count;
    let deviation = (offsets.clone().map(|offset| (offset - mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt();
    let scale = if normalize { deviation + 1e-4 } else { 1.0 };
    offsets.map(|offset| (offset - mean) / scale).collect()
}

/// PPO's min(ρA, clip(ρ)A) for one token, and its derivative in the token's log-probability.
pub fn surrogate(logp: f64, old_logp: f64, advantage: f64) -> (f64, f64) {
    let rho = libm::exp(logp - old_logp);
    let unclipped = rho * advantage;
    let clipped = rho.clamp(1.0 - CLIP, 1.0 + CLIP) * advantage;
    if unclipped <= clipped { (unclipped, unclipped) } else { (clipped, 0.0) }
}

/// The log-probabilities of a response's tokens under three policies, and its advantage.
pub struct Response<'a> {
    pub logp: &'a [f64],
    pub old_logp: &'a [f64],
    pub ref_logp: &'a [f64],
    pub advantage: f64,
}

/// The mean over responses of the token mean of −surrogate + β·k, and its gradient in all log-probabilities, in order.
pub fn loss(responses: &[Response], beta: f64) -> (f64, Vec<f64>) {
    let mut loss = 0.0;
    let mut gradient = vec![];
    for Response { logp, old_logp, ref_logp, advantage } in responses {
        let weight = 1.0 / (responses.len() * logp.len()) as f64;
        for t in 0..logp.len() {
            let (objective, derivative) = surrogate(logp[t], old_logp[t], *advantage);
            let delta = ref_logp[t] - logp[t];
            loss += weight * (-objective + beta * (libm::expm1(delta) - delta));
            gradient.push(weight * (-derivative - beta * libm::expm1(delta)));
        }
    }
    (loss, gradient)
}

/// The loss's gradient for the one update that a batch gets, in which the old policy is the current one. The
/// log-probabilities are those of responses of these `lengths`, one after another.
pub fn gradient([logp, ref_logp]: [&[f64]; 2], lengths: &[usize], advantages: &[f64], beta: f64) -> Vec<f64> {
    let mut responses = Vec::new();
    let mut start = 0;
    for (length, &advantage) in lengths.iter().zip(advantages) {
        let end = start + length;
        let logp = &logp[start..end];
        responses.push(Response { logp, old_logp: logp, ref_logp: &ref_logp[start..end], advantage });
        start = end;
    }
    let (_, gradient) = loss(&responses, beta);
    gradient
}

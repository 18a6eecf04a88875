//! The buttons for the common maps.

use serde_json::{Value, json};
use talweg_core::optim::{Optimizer, TypicalRates};
use talweg_core::spec::Shortcut;
use talweg_core::text::round_to;

fn rate_axis(typical: f64) -> Value {
    json!({"param": "lr", "range": [round_to(typical / 100.0, 2), round_to(typical * 30.0, 2)], "log": true})
}

/// They keep the optimizer if it has what they vary.
pub(super) fn shortcuts(optimizer: &Optimizer, typical: TypicalRates) -> Vec<Shortcut> {
    let own_rate = optimizer.lr().filter(|lr| (1e-30..1e30).contains(lr));
    let momentum = ["momentum", "beta1"].into_iter().find(|name| optimizer.number(name).is_some());
    let by_momentum = match own_rate.zip(momentum) {
        Some((lr, momentum)) => json!({"x": rate_axis(lr), "y": {"param": momentum}}),
        None => json!({"run": {"optimizer": "momentum"}, "x": rate_axis(typical.gradient), "y": {"param": "momentum"}}),
    };

    let uba = json!({"kind": "uba"});
    let phi = json!({"param": "schedule.phi"});
    let by_phi = match own_rate {
        Some(lr) => json!({"run.schedule": uba, "x": rate_axis(lr), "y": phi}),
        None => json!({"run": {"optimizer": "adam", "schedule": uba}, "x": rate_axis(typical.length), "y": phi}),
    };
    vec![
        Shortcut::new("Start × start", json!({"x": {}, "y": {}})),
        Shortcut::new("Rate × momentum", by_momentum),
        Shortcut::new("Rate × φ", by_phi),
    ]
}

//! The switches `cautious` (Liang et al., 2024) and `amsgrad` (Reddi, Kale and Kumar, 2018).
//!
//! With one of them on, a classic rule runs from the equations here in place of its code.

use crate::error::Result;
use crate::optim::Algorithm;
use crate::optim::typed::built_in;
use crate::spec::{Number, Param, Reader};

pub(super) const CAUTIOUS: Param = Param::new("cautious", "Cautious", "Skips the coordinates that would move uphill.");
pub(super) const AMSGRAD: Param = Param::new("amsgrad", "AMSGrad", "Divides by the largest mean square so far.");

/// The line of a rule's equations that `cautious` fills, after the direction `u` has been found.
const CAUTION_MARK: &str = "# cautious\n";
/// As timm has it: the coordinates that are left move further, by the share of their layer that they are.
const CAUTION: &str = "agrees = u*g > 0
u = u*agrees/max(layer_mean(agrees), 0.001)
";

const MOMENTUM: &str = "g = g + weight_decay*x
m = momentum*m + g
u = m
# cautious
x = x - lr*u";

const LION: &str = "u = sign(beta1*m + (1 - beta1)*g)
m = beta2*m + (1 - beta2)*g
# cautious
x = (1 - lr*weight_decay)*x - lr*u";

const ADAM_DIRECTION: &str = "m = beta1*m + (1 - beta1)*g
v = beta2*v + (1 - beta2)*g^2
m_hat = m/(1 - beta1^(t + 1))
v_hat = v/(1 - beta2^(t + 1))
u = m_hat/(sqrt(v_hat) + eps)
# cautious
";

fn is_on(reader: &Reader, switch: Param) -> bool {
    reader.resolved().get(switch.name).is_some_and(|value| value == true)
}

pub fn is_any_on(reader: &Reader) -> bool {
    is_on(reader, CAUTIOUS) || is_on(reader, AMSGRAD)
}

fn with_switches(reader: &Reader, equations: &str) -> String {
    let equations = equations.replace(CAUTION_MARK, if is_on(reader, CAUTIOUS) { CAUTION } else { "" });
    if is_on(reader, AMSGRAD) {
        equations.replace("v_hat = v/", "v_max = max(v_max, v)\nv_hat = v_max/")
    } else {
        equations
    }
}

/// The classic rule whose keys have been read, with its switches.
pub fn algorithm(reader: &mut Reader) -> Result<Algorithm> {
    let equations = match reader.resolved().get("optimizer").and_then(|id| id.as_str()) {
        Some("adam") => format!("g = g + weight_decay*x\n{ADAM_DIRECTION}x = x - lr*u"),
        Some("adamw") => format!("{ADAM_DIRECTION}x = (1 - lr*weight_decay)*x - lr*u"),
        Some("lion") => LION.into(),
        Some("nesterov") => MOMENTUM.replace("u = m", "u = g + momentum*m"),
        _ => MOMENTUM.into(),
    };
    built_in(reader, &[], &with_switches(reader, &equations))
}

/// [`built_in`], for a rule with momentum whose `equations` have the line `# cautious`.
pub(super) fn built_in_with_caution(reader: &mut Reader, numbers: &[Number], equations: &str) -> Result<Algorithm> {
    for &number in numbers {
        reader.number(number)?;
    }
    reader.flag(CAUTIOUS, false)?;
    built_in(reader, &[], &with_switches(reader, equations))
}

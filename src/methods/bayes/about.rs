//! What the two labs tell their reader.

use serde_json::json;
use talweg_core::spec::Shortcut;
use talweg_lab::paper::Paper;

pub fn bayes() -> Paper {
    Paper {
        idea: "When each evaluation is costly, it pays to think before the next. A Gaussian process turns the results so \
               far into a forecast with an error bar at every point. An acquisition rule weighs a good forecast against a \
               wide error bar, and its highest point is evaluated next.",
        formula: &[
            "<mi>LogEI</mi><mo>=</mo><mi>ln</mi><mspace width=\"0.2em\"/><mi>σ</mi><mo>+</mo><mi>ln</mi><mtext>[</mtext><mi>φ</mi><mtext>(</mtext><mi>z</mi><mtext>)</mtext><mo>+</mo><mi>z</mi><mi mathvariant=\"normal\">Φ</mi><mtext>(</mtext><mi>z</mi><mtext>)],</mtext>",
            "<mi>z</mi><mo>=</mo><mfrac><mtext>expected gain over the best</mtext><mi>σ</mi></mfrac>",
        ],
        citation: "LogEI: Ament et al., NeurIPS 2023. Sample paths: Wilson et al., ICML 2020.",
        fidelity: "The posterior, the likelihood and its gradient are checked against scikit-learn, and LogEI against \
                   BoTorch. The priors, the fit and the search for the next point are our own. Regret is measured from the \
                   best value that gradient descent finds on the formula itself.",
        tries: vec![
            Shortcut::new("Click points onto a line", json!({"preset": "line"})),
            Shortcut::new("Let one run in five crash", json!({"noise": "crash"})),
            Shortcut::new("Plan your own experiments", json!({"preset": "table"})),
        ],
    }
}

pub fn infinity_gp(lab: &str) -> Paper {
    let preset = |id: &str| {
        if lab == crate::infinity_gp::LAB.id {
            json!({"preset": id})
        } else {
            json!({"lab": crate::infinity_gp::LAB.id, "preset": id})
        }
    };
    Paper {
        idea: "One Gaussian process must explain a crashed run as noise, so it comes to trust nothing. The ∞-GP lets each \
               observation belong to one of several surfaces, and infers which. The crashes gather on a surface of their \
               own, and the main one stays sharp. To choose a point, it draws a surface, draws a function from that, and \
               evaluates where the function is best.",
        formula: &[
            "<msub><mi>y</mi><mi>i</mi></msub><mo>=</mo><mi>m</mi><mo>+</mo><msub><mi>f</mi><msub><mi>z</mi><mi>i</mi></msub></msub><mtext>(</mtext><msub><mi>x</mi><mi>i</mi></msub><mtext>)</mtext><mo>+</mo><msub><mi>ε</mi><mi>i</mi></msub><mtext>,</mtext>",
            "<msub><mi>f</mi><mi>l</mi></msub><mo>∼</mo><mi>GP</mi><mtext>(</mtext><mn>0</mn><mo>,</mo><mi>k</mi><mtext>),</mtext>",
            "<mi>P</mi><mtext>(</mtext><msub><mi>z</mi><mi>i</mi></msub><mo>=</mo><mi>l</mi><mtext>)</mtext><mo>=</mo><msub><mi>V</mi><mi>l</mi></msub><munder><mo>∏</mo><mrow><mi>j</mi><mo>&lt;</mo><mi>l</mi></mrow></munder><mtext>(</mtext><mn>1</mn><mo>−</mo><msub><mi>V</mi><mi>j</mi></msub><mtext>)</mtext>",
        ],
        citation: "“Exploring and Exploiting Model Uncertainty in Bayesian Optimization”, NeurIPS 2025, OpenReview p58mKXaeWC.",
        fidelity: "Only abstracts and a summary were available, and none of the paper's numbers. They confirm a \
                   Dirichlet-process mixture of GP surfaces, a truncated Gibbs sampler and Thompson sampling. All formulas \
                   are a reconstruction; the kernel, priors, recommendation rule and test problems are ours, and so is the \
                   weighted variant. The sampler is checked against exact enumeration. The weights do not depend on x, so \
                   failures that cluster in one region are not modelled.",
        tries: vec![
            Shortcut::new("Click outliers onto a line", preset("outliers")),
            Shortcut::new("Take the crashes away", preset("gaussian")),
            Shortcut::new("Try the non-stationary claim", preset("nonstationary")),
        ],
    }
}

//! What the page says about the paper.

use serde_json::json;
use talweg_lab::paper::Paper;
use talweg_lab::tries::Try;

pub(super) fn paper() -> Paper {
    Paper {
        name: "LTW, learning to watermark",
        title: "Learning to Watermark: A Selective Watermarking Framework for Large Language Models via Multi-Objective \
                Optimization",
        idea: "A watermark nudges a language model towards “green” tokens, a quarter of the vocabulary chosen by a secret \
               key. A detector spots the surplus of green tokens, but each nudge makes the text worse. LTW trains a small \
               network, the selector, to choose which tokens to nudge and which to skip.",
        task: "A small model writes marked text, scored by z (the surplus of green tokens, in standard deviations) and by \
               perplexity (lower reads better). LTW-1, a variant of LTW, is compared with KGW (Kirchenbauer, Geiping, Wen), \
               which nudges every token, and SWEET, which nudges only where the entropy is above a threshold.",
        formula: &[
            "<mi>z</mi><mo>=</mo><mfrac><mrow><mi>c</mi><mo>−</mo><mi>γ</mi><mi>n</mi></mrow><msqrt><mi>n</mi><mi>γ</mi><mo stretchy=\"false\">(</mo><mn>1</mn><mo>−</mo><mi>γ</mi><mo stretchy=\"false\">)</mo></msqrt></mfrac><mo>,</mo>",
            "<mi>d</mi><mo>=</mo><mi>α</mi><mo>∇</mo><msub><mi>L</mi><mi>D</mi></msub><mo>+</mo><mo stretchy=\"false\">(</mo><mn>1</mn><mo>−</mo><mi>α</mi><mo stretchy=\"false\">)</mo><mo>∇</mo><msub><mi>L</mi><mi>Q</mi></msub>",
        ],
        terms: &[
            ("z", "The detector's score. A text is flagged as marked above 4."),
            ("n, c", "The selected tokens, without repeats, and how many of them are green."),
            ("γ", "The share of the vocabulary that is green. The rest is red."),
            ("δ", "The strength of the nudge, which is added to the green tokens' logits."),
            ("L_D, L_Q", "The selector's losses for detection and for quality. ∇D and ∇Q are their gradients."),
            ("d, α", "The training step's direction, and the weight in it that makes it shortest."),
            ("entropy", "How unsure the model is of the next token, in nats."),
            ("LTW-1, LTW-0", "LTW with a green list that depends on the previous token, and with one fixed list."),
            ("KGW", "The watermark of Kirchenbauer, Geiping, Wen and others: every token, with lists like LTW-1's."),
            ("Unigram", "KGW with one fixed list."),
            ("SWEET 3.0", "Selective watermarking via entropy thresholding: KGW where the entropy is above 3.0 nats."),
        ],
        citation: "Wang, Shu, Chiu, Li, Alharbi, Zhang and Li, NeurIPS 2025, arXiv 2510.15976",
        fidelity: "The selector and the sampler are checked against the authors' code, and the losses, thresholds and \
                   detector follow it, except that ours leaves out repeats, lest long unmarked texts be flagged. Their \
                   sentence encoder, SimCSE, is replaced by the model's own token embeddings. Our selector is narrower, \
                   starts from random weights, and trains for tens of steps at a rate of 0.01, not 2,000 at 0.0001. \
                   Repeated 8-grams are banned only on request. The paper marks a model of 6.7 billion weights. The shipped one has \
                   241,024, and was trained on Herman Melville's Moby-Dick, which is in the public domain.",
        tries: vec![
            Try::new(
                "Mark every token",
                "paragraph",
                "KGW skips no token, so only repeats are grey, and its z is higher. The price is text of a higher \
                 perplexity, which the plot of quality against detectability shows.",
                json!({"method": "kgw"}),
            ),
            Try::new(
                "Weaken the mark to δ = 1",
                "scores",
                "The z-scores of marked texts slide towards those of human text, and many fall short of the dashed \
                 threshold. A weak nudge leaves too few green tokens in so short a text.",
                json!({"delta": 1}),
            ),
            Try::new(
                "Take away the entropy loss",
                "tradeoff",
                "The selector now marks every token, and LTW-1's curve lies on KGW's. Its whole gain came from the loss \
                 that teaches it to skip the tokens that the model is sure of.",
                json!({"entropy_weight": 0}),
            ),
        ],
        more_figures: &["entropy", "decisions", "summary", "scores", "selector", "training", "gradients"],
    }
}

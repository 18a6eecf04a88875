//! What the page says about the paper.

use serde_json::json;
use talweg_lab::paper::Paper;
use talweg_lab::tries::Try;

pub(super) fn paper() -> Paper {
    Paper {
        name: "Týr-the-Pruner, a search for each layer's sparsity",
        title: "Týr-the-Pruner: Structural Pruning LLMs via Global Sparsity Distribution Optimization",
        idea: "Pruning shrinks a language model by removing attention heads and neurons, and some layers can spare more \
               than others. Týr prunes each layer to several sparsities (shares removed) in advance. An evolutionary \
               search then picks the mix whose predictions stay closest to the original's.",
        task: "Remove half of the heads and neurons of a small transformer, with no retraining. It is scored on held-out \
               text by perplexity (lower is better) and next-token accuracy, against the unpruned (dense) model and \
               against uniform pruning, which removes the same share from every layer.",
        formula: &[
            "<mtext>score</mtext><mo stretchy=\"false\">(</mo><mi>u</mi><mo stretchy=\"false\">)</mo><mo>=</mo><mo stretchy=\"false\">⟨</mo><msub><mi>W</mi><mi>u</mi></msub><mo>,</mo><msub><mi>G</mi><mi>u</mi></msub><mo stretchy=\"false\">⟩</mo><mo>+</mo><mfrac><mn>1</mn><mn>2</mn></mfrac><mo stretchy=\"false\">⟨</mo><msub><mi>W</mi><mi>u</mi></msub><mo>,</mo><msubsup><mi>P</mi><mrow><mi>u</mi><mi>u</mi></mrow><mrow><mo>−</mo><mn>1</mn></mrow></msubsup><msub><mi>W</mi><mi>u</mi></msub><mo stretchy=\"false\">⟩</mo><mo>,</mo>",
            "<mi>P</mi><mo>=</mo><msup><mi>H</mi><mrow><mo>−</mo><mn>1</mn></mrow></msup><mo>,</mo><mspace width=\"0.8em\"/><mi>G</mi><mo>=</mo><mi>H</mi><msub><mi>W</mi><mn>0</mn></msub>",
        ],
        terms: &[
            ("u", "A head or a neuron. Within a sublayer, those with the lowest score are removed first."),
            ("W₀, W, Wᵤ", "A sublayer's output weights before pruning, those during it, and their rows for u."),
            ("H", "XᵀX with a little damping, where X holds the inputs of those weights on a calibration text."),
            ("P, Pᵤᵤ", "The inverse of H, and its block for u."),
            ("G", "The gradient of the score's first-order term. The term with P is the second-order one."),
            ("⟨·,·⟩", "The sum of the elementwise products."),
            ("A1, M1, …", "The sublayers of block 1 and so on: attention, and the multilayer perceptron (MLP)."),
            (
                "supernet",
                "Every sublayer, pruned in advance to as many as nine sparsities. The search picks one for each.",
            ),
            ("KL", "The Kullback–Leibler divergence from the dense model's predictions, which the search lowers."),
            ("accumulation", "Pruning each block on inputs that carry the errors of the pruned blocks before it."),
            ("magnitude", "Uniform pruning of the smallest weights. “Refitted” then fits the rest by least squares."),
        ],
        citation: "Li, Xu, Li, Liu, Yin, Li and Barsoum, NeurIPS 2025, arXiv 2503.09657",
        fidelity: "Local pruning is checked against the authors' code, and the search follows that code. Expectation \
                   accumulation is a reconstruction from their description, because the released code passes on the dense \
                   output. The paper prunes up to 70 billion weights, with 50 generations of 128 offspring, and its 97% is \
                   of the accuracy on question-answering tasks. The shipped model has 241,024 weights, and its accuracy is \
                   on the next token. The command talweg prune takes pretrained models. Sparsity counts the blocks' weights, not the embeddings. The text is Herman \
                   Melville's Moby-Dick, in the public domain.",
        tries: vec![
            Try::new(
                "Remove three quarters",
                "summary",
                "Uniform pruning now multiplies the perplexity. Týr loses far less, because it mostly spares the first MLP and \
                 takes more from the later ones.",
                json!({"preset": "single", "sparsity": 0.75}),
            ),
            Try::new(
                "Search without accumulation too",
                "summary",
                "Týr ends at almost the same perplexity with and without error accumulation. In a model of four blocks, \
                 the gain over uniform pruning comes from the search.",
                json!({"preset": "accumulation"}),
            ),
            Try::new(
                "Take the first MLP's neurons away",
                "summary",
                "“Yours” removes as many neurons as Týr does, but nine tenths of those in the first MLP. Its perplexity \
                 is far above even uniform pruning's: where the sparsity goes matters most.",
                json!({"preset": "single", "held": {"1": 0.9}}),
            ),
        ],
        more_figures: &["fitness", "samples", "export"],
    }
}

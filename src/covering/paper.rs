//! The page's introduction to the paper on optimal covering.

use serde_json::json;
use talweg_lab::paper::Paper;
use talweg_lab::tries::Try;

pub const RADIUS_TASK: &str = "Place n equal balls (disks, in the plane) so that they cover the shape. The score is the radius that they need: \
     smaller is better. The baselines get the same work: Lloyd's algorithm (k-means), its minimax variant, and adding \
     each centre at the farthest point.";
pub const COUNT_TASK: &str = "Find the fewest balls (disks, in the plane) of a given radius that cover the shape, such as sensors of a given \
     range on a floor. For each number of balls that it tries, the lab minimizes the radius that they need.";
pub const SITES_TASK: &str = "Choose sites for sensors. The paper's method does not apply to walls, to existing or listed sites, to a share \
     of the area or to a multiple cover. So this run uses a local search for set cover instead, and tests no claim.";

const FORMULA: &[&str] = &[
    "<mi>R</mi><mo stretchy=\"false\">(</mo><mi>C</mi><mo stretchy=\"false\">)</mo><mo>=</mo><munder><mo movablelimits=\"false\">max</mo><mrow><mi>y</mi><mo>∈</mo><mi>K</mi></mrow></munder><munder><mo movablelimits=\"false\">min</mo><mi>i</mi></munder><mo stretchy=\"false\">‖</mo><mi>y</mi><mo>−</mo><msub><mi>c</mi><mi>i</mi></msub><mo stretchy=\"false\">‖</mo>",
    "<mi>g</mi><mo>=</mo><mfrac><mi>D</mi><mrow><mn>2</mn><mi>δ</mi><mi>B</mi></mrow></mfrac><munder><mo>∑</mo><mi>k</mi></munder><mtext>[</mtext><mi>R</mi><mtext>(</mtext><mi>C</mi><mo>+</mo><mi>δ</mi><msub><mi>w</mi><mi>k</mi></msub><mtext>)</mtext><mo>−</mo><mi>R</mi><mtext>(</mtext><mi>C</mi><mo>−</mo><mi>δ</mi><msub><mi>w</mi><mi>k</mi></msub><mtext>)] </mtext><msub><mi>w</mi><mi>k</mi></msub>",
];

const TERMS: &[(&str, &str)] = &[
    ("K, y", "The shape, and a point of it."),
    ("C, cᵢ", "All the centres, and one of them."),
    ("R", "The radius needed: the distance from the worst covered point to its nearest centre."),
    ("g", "The estimate of the smoothed radius's gradient. Each step moves C against it."),
    ("δ", "The smoothing: the length of a perturbation. It shrinks with every step."),
    ("wₖ, B", "A random direction in which all centres move at once, and the number of them in a step."),
    ("D", "The number of coordinates of all the centres."),
    ("Voronoi cell", "The points that are nearer to one centre than to any other."),
    ("Lloyd", "Moves each centre to the centroid of its Voronoi cell, again and again."),
    ("Minimax Lloyd", "Moves it to the centre of the smallest ball around the cell instead."),
    ("Farthest point", "Adds the centres one by one, each at the worst covered point."),
    ("Best effort", "Our addition: it polishes the covers with BFGS, a quasi-Newton method, and perturbs them."),
];

fn tries() -> Vec<Try> {
    vec![
        Try::new(
            "Take away the wide smoothing",
            "restarts",
            "With small perturbations from the start, the restarts end in worse local minima. Even the best of them \
             misses the best known radius.",
            json!({"smoothing": 0.02}),
        ),
        Try::new(
            "Cover a spiral",
            "cover",
            "The spiral is made of 17 squares, and one ball for each is provably optimal. See how near the search comes.",
            json!({"shape": "spiral", "n": 17}),
        ),
        Try::new(
            "Try 21 balls, where minimax Lloyd keeps up",
            "convergence",
            "Minimax Lloyd, a classical method, gets a good cover with far less work, and ends level or a little ahead.",
            json!({"n": 21}),
        ),
    ]
}

pub fn paper(task: &'static str) -> Paper {
    Paper {
        name: "Covering by smoothed zeroth-order descent",
        title: "",
        citation: "NeurIPS 2025, OpenReview oVLNtTT2l4. Its title and authors were not available",
        idea: "The radius needed is set by the one worst covered point, so moving most centres changes nothing. The \
               method descends on the radius averaged over random shifts of all centres, which is smooth, and needs no \
               derivatives (“zeroth-order”). The shifts shrink, and the best of many restarts is kept.",
        task,
        formula: FORMULA,
        terms: TERMS,
        fidelity: "Only the paper's abstract was available, and it gives no numbers. It fixes the structure: an inner \
                   maximum, a smoothed zeroth-order search, and restarts. Every formula, the schedule and the constants \
                   are a reconstruction. The exact radius is checked against Shapely, and the certificate against SciPy. \
                   The shapes, the baselines, best effort, the count of balls, keeping centres inside and the choice of sites \
                   are ours.",
        tries: tries(),
        more_figures: &["restarts", "above", "front"],
    }
}

//! Sums, products and norms in formulas.

use crate::{assert_near, assert_says, refusal, report};
use serde_json::json;
use talweg::Formula;
use talweg::labs::prepare;

const POINT: [f64; 4] = [0.5, -1.0, 2.0, 1.5];

#[track_caller]
fn assert_same(typed: &str, written_out: &str) {
    let [found, expected] = [typed, written_out].map(|text| {
        let evaluation = Formula::parse(text).and_then(|formula| formula.evaluate(&POINT, &[]));
        let evaluation = evaluation.unwrap_or_else(|error| panic!("{text}: {error}"));
        [vec![evaluation.value], evaluation.gradient].concat()
    });
    assert!(crate::support::difference(&found, &expected) < 1e-11, "{typed} gives {found:?}, not {expected:?}");
}

#[test]
fn rosenbrocks_function_is_one_line_in_every_notation() {
    let expected = "100(x2 - x1^2)^2 + (1 - x1)^2 + 100(x3 - x2^2)^2 + (1 - x2)^2 + 100(x4 - x3^2)^2 + (1 - x3)^2";
    for typed in [
        r"\sum_{i=1}^{n-1} \left[100(x_{i+1} - x_i^2)^2 + (1 - x_i)^2\right]",
        r"f(\mathbf{x}) = \sum_{i=1}^{N-1}[100(x_{i+1}-x_{i}^{2})^{2}+(1-x_{i})^{2}]",
        r"\sum\limits^{d-1}_{k=1} 100(x_{k+1} - x_k^2)^2 + \sum_{k=1}^3 (1 - x_k)^2",
        "∑_{i=1}^{n-1} (100(x_{i+1} − x_i²)² + (1 − x_i)²)",
        "sum(100*(x[i+1] - x[i]**2)**2 + (1 - x[i])**2 for i in range(n - 1))",
        "sum([100*(x[i] - x[i-1]**2)**2 + (1 - x[i-1])**2 for i in range(1, len(x))])",
        "lambda w: sum(100*(b - a**2)**2 + (1 - a)**2 for a, b in zip(w, w[1:]))",
        "def rosen(x): return np.sum(100.0*(x[1:] - x[:-1]**2.0)**2.0 + (1 - x[:-1])**2.0)",
    ] {
        assert_same(typed, expected);
    }
}

#[test]
fn products_norms_and_indices_have_their_values() {
    for (typed, expected) in [
        (r"\sum_{i=1}^n ix_i^2 - 3", "x1^2 + 2x2^2 + 3x3^2 + 4x4^2 - 3"),
        (r"\frac{1}{n}\sum_i \cos 2\pi x_i", "(cos(2 pi x1) + cos(2 pi x2) + cos(2 pi x3) + cos(2 pi x4))/4"),
        (r"\prod_{i=1}^{2} \cos\left(\frac{x_i}{\sqrt{i}}\right) + 1e-3", "cos(x1) cos(x2/sqrt(2)) + 0.001"),
        (r"\sum_{i=1}^{3} |x_i - 1|^{i+1}", "|x1 - 1|^2 + |x2 - 1|^3 + |x3 - 1|^4"),
        (r"\sum_{i=1}^{2}\left(\sum_{j=1}^{i} x_j\right)^2", "x1^2 + (x1 + x2)^2"),
        (r"\sqrt{\sum_{i=1}^{2} x_i^2} \cdot 2", "2 hypot(x1, x2)"),
        (r"\sum_{i=3}^{2} x_i + x_1", "x1"),
        (
            "10*n + np.sum(x**2 - 10*np.cos(x))",
            "40 + x1^2 + x2^2 + x3^2 + x4^2 - 10(cos x1 + cos x2 + cos x3 + cos x4)",
        ),
        ("np.linalg.norm(x - 1)", "hypot(x1 - 1, x2 - 1, x3 - 1, x4 - 1)"),
        ("norm(x, 1) + 2*norm(x, np.inf) + ‖x‖^2", "|x1| + |x2| + |x3| + |x4| + 2|x3| + x1^2 + x2^2 + x3^2 + x4^2"),
        ("x @ x - np.dot(x[:-1], x[1:]) + x[-1]", "x1^2 + x2^2 + x3^2 + x4^2 - x1 x2 - x2 x3 - x3 x4 + x4"),
        ("np.prod(x[::2]) + np.mean(x) + np.max(x)", "x1 x3 + (x1 + x2 + x3 + x4)/4 + x3"),
        ("sum((i + 1)*v for i, v in enumerate(x)) + np.sum(np.arange(1, n + 1)*x)", "2(x1 + 2x2 + 3x3 + 4x4)"),
        ("sum(x[i]*x[j] for i in range(3) for j in range(i))", "x2 x1 + x3 x1 + x3 x2"),
        ("np.sum((x - np.mean(x))**2) - sum(x)*0", "x1^2 + x2^2 + x3^2 + x4^2 - (x1 + x2 + x3 + x4)^2/4"),
    ] {
        assert_same(typed, expected);
    }
    assert_same(r"\sum_{k=1}^{3} \sin(kx)/k + y", "sin x + sin(2x)/2 + sin(3x)/3 + y");
}

#[test]
fn the_number_of_variables_comes_from_the_start_or_from_n_and_has_a_slider() {
    let formula = r"\sum_{i=1}^{n-1} \left[100(x_{i+1} - x_i^2)^2 + (1 - x_i)^2\right]";
    for more in [json!({"start": vec![0; 50]}), json!({"constants": {"n": 50}})] {
        let race =
            report(crate::with(json!({"formula": formula, "steps": 900, "runs": [{"optimizer": "bfgs"}]}), more));
        assert_near(&crate::numbers(&race["result"]["runs"][0]["end"]), &[1.0; 50], 1e-6);
        assert_eq!(race["spec"]["constants"], json!({"n": 50}));
    }

    let mut prepared = prepare(&json!({"formula": formula})).expect("a spec");
    for n in [30, 3] {
        prepared = prepared.patched(&json!({"constants.n": n})).expect("a spec");
        assert_eq!(prepared.spec["start"].as_array().map(Vec::len), Some(n));
    }
    let long = Formula::parse(r"\sum_{i=1}^{90} x_i^2").expect("a formula");
    assert!(long.dimension() == 90 && long.mathml().len() == 4 && long.mathml()[2].contains('⋯'));
}

#[test]
fn a_faulty_sum_is_refused_at_its_place() {
    for (formula, expected) in [
        (r"\sum x_i", r"as in \sum_{i=1}^{n}"),
        (r"\sum_{i=0}^{2} x_i", "Subscripts count from 1"),
        (r"\sum_{i=1}^{2.5} x_i", "Expected a whole number"),
        (r"\sum_{i=1}^{101} x_i", "at most 100 variables"),
        (r"\sum_{i=1}^{99999} x", "at most 5000 terms"),
        (r"\sum_{i=1}^{999}\sum_{j=1}^{999} ijx", "longer than 200000 characters"),
        ("sum(x[1:] + x)", "an earlier one has 1"),
        ("sum(v for v in y)", "Write a loop as in"),
        ("sum(x) + x[1:]", "This is a vector"),
        ("1 + sum(foo(x))", "There is no function “foo”"),
        ("1 + sum(foo(x))", "character 9"),
    ] {
        assert_says(&refusal(json!({"formula": formula})), expected);
    }
}

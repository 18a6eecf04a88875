use crate::assert_near;
use crate::assert_says;
use crate::support::{Dice, numbers, pytorch_reference};
use talweg::{Error, Formula};

pub fn parsed(text: &str) -> Formula {
    Formula::parse(text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

#[test]
fn every_spelling_has_its_value() {
    let spellings: &[(f64, &[&str])] = &[
        (
            94.0,
            &[
                "x**2+10*y**2",
                "x^2+10y^2",
                "f(x, y) = x^2 + 10 y^2",
                "z = X^2 + 10Y^2",
                "loss(u, v) = u^2 + 10v^2",
                "x.^2+10*y.^2;",
            ],
        ),
        (16.0, &["x(x-2y)", "x[x - 2y]", r"x\left(x-2\cdot y\right)"]),
        (-12.0, &["2xy", "2×x·y", r"2\,x\times y", "2 x y"]),
        (
            0.900198,
            &["np.sin(x)*np.cos(y)", "math.sin(x)*math.cos(y)", "torch.sin(x)*torch.cos(y)", "Math.sin(x)*Math.cos(y)"],
        ),
        (0.900198, &[r"\sin x\cos y", r"$\sin(x)\cos{y}$", "sinx cosy", "Sin(x)Cos(y)"]),
        (109.0, &["100(y − x²)² + (1 − x)²"]),
        (3.732051, &[r"\frac{x^2}{2}+\sqrt{y}", "x²/2 + √y", r"\[\dfrac{x^{2}}{2}+\sqrt[2]{y}\]"]),
        (7.0, &["x1^2 + x2", "x_1^2 + x_2", "x[0]**2 + x[1]", "x_{1}^2 + x_{2}", "x₁² + x₂"]),
        (0.018316, &["exp(-x^2)", "e^{-x^2}", "e^-x^2", "Math.E**(-x*x)", r"\mathrm{e}^{-x^2}"]),
        (512.0, &["2^3^2", "256log2(4)", "256 log₂(4)", "256 log_2(4)", "256 log_{10}(100)", r"256\log_{10} 100"]),
        (-0.02, &["1e-2*x", ".01x"]),
        (5.0, &["|x| + abs(y)", "||x| + y|", r"\left|x\right| + \lvert y\rvert", r"\left| x \right | + y"]),
        (6.0, &["|x||y|", "2|y|"]),
        (
            3.0,
            &[
                "max(x, y)",
                "max(x, 1, y)",
                "ln(e^y)",
                "log(exp(y))",
                "if(x < 0, y, x)",
                "y cos(2π)",
                "y cos(2*np.pi)",
                "-y cos(pi)",
            ],
        ),
        (-8.0, &["x^3", "x³", "pow(x, 3)"]),
        (-1.0, &["1/2x", "-sin^2(x) - cos²(x)"]),
        (-4.0, &["-x^2"]),
        (0.25, &["x^-2", "x⁻²", r"\frac14", r"\frac1{x^2}", r"\frac{1}4", r"\frac x8\frac x2 / x^2 * 4"]),
        (
            5.0,
            &[r"\frac12x^2+y", r"\frac xx + \frac y3 + y", "𝑥² + 1", "$x^2$ + $1$", r"$$x^2 + 1$$.", "x^2 + 0.5*2.0."],
        ),
        (
            12.0,
            &[
                "x^2y",
                r"\sqrt4 \cdot 2y",
                r"x^\frac42y",
                r"\left|y\left|x\right|x\right|",
                "⌊12.5⌋",
                r"\lceil 11.5\rceil",
            ],
        ),
        (4.0, &[r"\log_{3} 81", r"\log _{y}(81)", r"\log_y81", r"\log_3 y^4", "log_3(81)", "math.log(81, y)"]),
        (-2.0, &[r"\sqrt[5]{16x}", r"\sqrt[y]{4x}", "root(16x, 5)", r"-\sqrt[4]{16}"]),
        (-std::f64::consts::FRAC_PI_6, &[r"\sin^{-1}\frac1x", "arcsin(1/x)", "sin⁻¹(-0.5)", r"-\tan^{-1}(1/\sqrt y)"]),
        (0.457658, &["cot x", "cotx", r"\cot(x)", "csc x / sec x", "cosec(x) cos(x)"]),
        (-1.037315, &["coth x", r"\operatorname {csch} (x)/\operatorname{sech} x"]),
        (-0.995322, &["erf(x)", "erf x", r"\operatorname {erf} x", "1 - scipy.special.erfc(x)"]),
        (
            3.0,
            &[
                "y if x < 0 else x",
                "x if x > 0 else 1 if y < 0 else y",
                "x if (x > 0) else (y)",
                "1 + 2 if -3 < x <= -2 else 0",
                "0 if -1 < x < 0 else y",
                "y if x > 0 and log(x) > 0 or not y != 3 else 0",
                "max(x, 1 if x > 0 else y)",
                "1.5 if(x < 0, 2, 0)",
            ],
        ),
    ];
    for (expected, texts) in spellings {
        for text in *texts {
            let value =
                parsed(text).evaluate(&[-2.0, 3.0], &[]).unwrap_or_else(|error| panic!("{text}: {error}")).value;
            assert!((value - expected).abs() < 1e-6, "{text} is {value}, not {expected}");
        }
    }
}

#[test]
fn mistakes_are_pointed_at_and_explained() {
    for (text, character, advice) in [
        ("sin(x", 3, "Add a “)”"),
        ("x +* y", 3, "remove the “*”"),
        ("sine(x)", 0, "Did you mean sin?"),
        ("0,5*x", 1, "0.5"),
        ("", 0, "empty"),
        ("x² + √y +", 9, "missing at the end"),
        ("2xcos(y)", 1, "x*cos"),
        ("x + y)", 5, "closes nothing"),
        ("max(x)", 0, "2 or more"),
        ("x2 + y", 0, "x^2"),
        ("x 2", 2, "write *"),
        ("w[0]**2", 0, "x[0]"),
        ("1 + x(1)^2", 4, "x[0]"),
        ("x^2 + y^2 = 1", 10, "not an equation"),
        ("1e999x", 0, "too large"),
        ("x <b>", 5, "missing at the end"),
        ("x & y", 2, "no meaning"),
        ("x $ y", 2, "no meaning"),
        ("x $$ y", 2, "no meaning"),
        ("x + $y", 4, "no meaning"),
        ("x . y", 2, "no meaning"),
        ("x!", 1, "no meaning"),
        ("eˣ", 1, "with ^"),
        ("x if y > 0", 10, "else"),
        ("x or 2", 2, "out of place"),
        ("0 < (x < 1) < 2", 12, "two things"),
        (r"\sin^{-2} x", 0, "two things"),
        (r"\frac(1)(2)", 5, "braces"),
        (r"f(x) = \begin{cases} x & x > 0 \end{cases}", 7, "a if x < 0 else b"),
        (r"\operatorname{foo} x", 14, "no function"),
        ("f(x, x) = x", 0, "twice"),
        ("x²y² = 1", 5, "not an equation"),
        ("sin(x) = y", 7, "not an equation"),
        ("def f(x): y = x; return y", 0, "one expression"),
        ("lambda x, a=2: a*x", 0, "plain names"),
    ] {
        let Err(Error::Input(error)) = Formula::parse(text) else { panic!("{text} was accepted") };
        assert_eq!(error.span.as_ref().map(|span| span.start), Some(character), "{text}: {}", error.message);
        assert_says(&error.message, advice);
    }
}

#[test]
fn the_reading_is_explicit() {
    assert_eq!(parsed("1/2x").read_as(), "(1/2)*x");
    assert!(parsed("1/2x").mathml()[0].contains("<mn>2</mn></mrow></mfrac>"));
    assert_eq!(parsed("ax^2 + β y + k_1(x)").constants(), ["a", "beta", "k1"]);
}

#[test]
fn derivatives_match_pytorch() {
    for known in pytorch_reference()["landscapes"].as_object().expect("landscapes").values() {
        let found =
            parsed(known["formula"].as_str().expect("text")).evaluate(&numbers(&known["point"]), &[]).expect("a value");
        assert_near(&[found.value], &numbers(&known["value"]), 1e-10);
        assert_near(&found.gradient, &numbers(&known["gradient"]), 1e-10);
        assert_near(&found.hessian.concat(), &numbers(&known["hessian"]), 1e-10);
    }
}

#[test]
fn kinks_have_finite_gradients() {
    let ackley =
        talweg_lab::landscape::presets::PRESETS.iter().find(|preset| preset.id == "ackley").expect("Ackley").formula;
    for (text, gradient) in [
        ("abs(x)", [0.0; 2]),
        ("sqrt(x^2+y^2)", [0.0; 2]),
        (ackley, [0.0; 2]),
        ("max(x, y)", [0.5; 2]),
        ("|x|^0.3", [0.0; 2]),
    ] {
        assert_near(&parsed(text).slope(&[0.0, 0.0], &[]).gradient, &gradient, 0.0);
    }
    assert_near(
        &parsed("if(x > 0, log(x), y)").evaluate(&[0.0, 1.0], &[]).expect("a value").gradient,
        &[0.0, 1.0],
        0.0,
    );
}

#[test]
fn derivatives_of_random_formulas_match_finite_differences() {
    let mut dice = Dice::new(1);
    for _ in 0..400 {
        let text = dice.smooth_formula(4);
        let x = [dice.between(-2.0, 2.0), dice.between(-2.0, 2.0)];
        let formula = parsed(&text);
        let exact = formula.evaluate(&x, &[]).expect("a value");
        for axis in 0..2 {
            let [above, below] =
                [1e-5, -1e-5].map(|h| formula.slope(&[0, 1].map(|i| x[i] + if i == axis { h } else { 0.0 }), &[]));
            let change = |above: f64, below: f64| (above - below) / 2e-5;
            let curvature = [0, 1].map(|i| change(above.gradient[i], below.gradient[i]));
            let pairs = [(change(above.value, below.value), exact.gradient[axis])]
                .into_iter()
                .chain(curvature.into_iter().zip(exact.hessian[axis].clone()));
            for (estimate, exact) in pairs {
                assert!(
                    (estimate - exact).abs() < 1e-6 * exact.abs().max(1.0),
                    "{text} at {x:?}: {exact} against {estimate}"
                );
            }
        }
    }
}

#[test]
fn any_text_is_refused_or_reads_back_with_the_same_value() {
    const PIECES: &[&str] = &[
        "x",
        "y",
        "2",
        "0.5",
        "+",
        "-",
        "*",
        "/",
        "^",
        "(",
        ")",
        "x",
        "y",
        "3",
        "+",
        "-",
        "/",
        "|",
        " ",
        ",",
        "sin",
        "max(",
        "√",
        "²",
        "π",
        "e",
        "<",
        "=",
        "\\frac",
        "\\",
        "{",
        "}",
        "[",
        "]",
        "_",
        "₁",
        ".",
        "np.",
        "é",
        "💡",
        "\\mathrm{",
        "\n",
        "#",
        "$",
        " if ",
        " else ",
        "log_",
        "cot",
        "lambda ",
        ":",
        "\\left|",
        "{\\displaystyle ",
    ];
    let mut dice = Dice::new(2);
    let mut accepted = 0;
    for _ in 0..90_000 {
        let text: String = (0..dice.between(1.0, 9.0) as usize).map(|_| *dice.pick(PIECES)).collect();
        match Formula::parse(&text) {
            Ok(formula) => {
                accepted += 1;
                let x = [0.7_f64; 100];
                let constants = [1.3; 32];
                // The words of a lambda are names, which the reading must declare to be read back.
                let variables: Vec<String> = (0..formula.dimension()).map(|index| formula.variable(index)).collect();
                let heading = format!("f({}; {}) = ", variables.join(", "), formula.constants().join(", "));
                let reading = if text.contains("lambda") { heading + &formula.read_as() } else { formula.read_as() };
                let [first, again] = [&formula, &parsed(&reading)].map(|formula| formula.value(&x, &constants).0);
                assert!(
                    first == again || (first.is_nan() && again.is_nan()),
                    "{text} was read as {}",
                    formula.read_as()
                );
                roxmltree::Document::parse(&format!("<math>{}</math>", formula.mathml().concat()))
                    .expect("well-formed MathML");
            }
            Err(Error::Input(error)) => {
                assert!(error.span.as_ref().is_some_and(|span| span.end <= text.chars().count()), "{text}: {error}");
            }
            Err(other) => panic!("{text}: {other}"),
        }
    }
    assert!(accepted > 3000, "only {accepted} were formulas");
}

#[test]
fn long_and_deep_formulas_do_not_overflow_the_stack() {
    assert_eq!(parsed(&["x"; 5000].join("+")).value(&[1.0], &[]).0, 5000.0);
    for piece in [
        "(",
        "-",
        "x^",
        "√",
        "sin ",
        "\\frac{",
        "sin^(",
        "|",
        "x if x else ",
        "not ",
        "x and ",
        "x<1 or ",
        "1<",
        "log_{",
    ] {
        assert_says(&Formula::parse(&(piece.repeat(1500) + "x")).expect_err(piece).to_string(), "nested");
    }
}

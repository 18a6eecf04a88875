//! Functions beyond the elementary ones, and formulas that were copied from elsewhere.

use crate::formulas::parsed;
use crate::support::Dice;
use crate::{assert_near, assert_says};
use talweg::Formula;

#[test]
fn a_missing_function_is_never_a_product() {
    for name in ["acot", "arcsec", "sinc", "lg", "tg", "logit", "round", "erfinv", "lgamma", "heaviside", "gelu", "mod"]
    {
        for text in [format!("{name} x"), format!("2{name}(x)"), format!("\\{name} x"), format!("np.{name}(x)")] {
            assert_says(&Formula::parse(&text).expect_err(&text).to_string(), &format!("no function “{name}”"));
        }
    }
    for text in ["gamma(x)", "math.gamma(x)", r"\Gamma(x)", "Γ(x)", "zeta(x)", "sincx"] {
        assert_says(&Formula::parse(text).expect_err(text).to_string(), "no function");
    }
    assert_eq!(parsed(r"gamma x + \gamma(x - 1) + γ(x - 2)").constants(), ["gamma"]);
}

#[test]
fn erf_and_its_derivatives_are_exact() {
    let mut dice = Dice::new(4);
    let edges = [0.0, 1e-300, -1e-9, 0.5, -0.5, 0.499_999_999, std::f64::consts::TAU, 1e200, -1e200];
    let points: Vec<f64> = (0..2000).map(|_| dice.between(-7.0, 7.0)).chain(edges).collect();
    for (text, function, sign) in [("erf(x)", libm::erf as fn(f64) -> f64, 1.0), ("erfc(x)", libm::erfc, -1.0)] {
        let formula = parsed(text);
        for &x in &points {
            let found = formula.evaluate(&[x], &[]).expect("a value");
            let slope = sign * std::f64::consts::FRAC_2_SQRT_PI * (-x * x).exp();
            let pairs =
                [(found.value, function(x)), (found.gradient[0], slope), (found.hessian[0][0], -2.0 * x * slope)];
            for (found, exact) in pairs {
                assert!((found - exact).abs() <= 1e-14 * exact.abs(), "{text} at {x}: {found} against {exact}");
            }
        }
    }
}

#[test]
fn an_odd_root_of_a_negative_number_has_its_derivatives() {
    let found = parsed(r"\sqrt[5]{x}").evaluate(&[-32.0], &[]).expect("a value");
    assert_near(&[found.value, found.gradient[0], found.hessian[0][0]], &[-2.0, 1.0 / 80.0, 1.0 / 3200.0], 1e-15);
    assert!(parsed(r"\sqrt[4]{x}").evaluate(&[-16.0], &[]).expect("a reason").value.is_nan());
    assert!(parsed(r"\sqrt[5]{x}").mathml()[0].contains("<mroot><mi>x</mi><mn>5</mn></mroot>"));
}

#[test]
fn formulas_copied_from_wikipedia_are_read() {
    let copies = [
        (
            "f ( x , y ) = − 20 exp \u{2061} [ − 0.2 0.5 ( x 2 + y 2 ) ]\n\
             {\\displaystyle f(x,y)=-20\\exp \\left[-0.2{\\sqrt {0.5\\left(x^{2}+y^{2}\\right)}}\\right]}\n\
             − exp \u{2061} [ 0.5 ( cos \u{2061} 2 π x + cos \u{2061} 2 π y ) ] + e + 20\n\
             {\\displaystyle -\\exp \\left[0.5\\left(\\cos 2\\pi x+\\cos 2\\pi y\\right)\\right]+e+20}",
            "-20*exp(-0.2*sqrt(0.5*(x^2 + y^2))) - exp(0.5*(cos(2*pi*x) + cos(2*pi*y))) + e + 20",
        ),
        (
            r"𝑓(𝑥,𝑦)=(𝑥+2𝑦−7)2+(2𝑥+𝑦−5)2{\displaystyle f(x,y)=\left(x+2y-7\right)^{2}+\left(2x+y-5\right)^{2}}",
            "(x + 2*y - 7)^2 + (2*x + y - 5)^2",
        ),
        (
            r"{\displaystyle f(x,y)=100{\sqrt {\left|y-0.01x^{2}\right|}}+0.01\left|x+10\right|.\quad }",
            "100*sqrt(abs(y - 0.01*x^2)) + 0.01*abs(x + 10)",
        ),
        (
            r"{\displaystyle f(x,y)=\left[1+\left(x+y+1\right)^{2}\right]} {\displaystyle \left[30+\left(2x-3y\right)^{2}\right]}",
            "(1 + (x + y + 1)^2)*(30 + (2*x - 3*y)^2)",
        ),
        (
            r"{\displaystyle {\begin{aligned}f(x,y)&=\sin ^{2}3\pi x+\left(x-1\right)^{2}\left(1+\sin ^{2}3\pi y\right)\\&\quad +\left(y-1\right)^{2}\end{aligned}}}",
            "sin(3*pi*x)^2 + (x - 1)^2*(1 + sin(3*pi*y)^2) + (y - 1)^2",
        ),
        (
            r"{\displaystyle f(x,y)=-\left|\sin x\cos y\exp \left(\left|1-{\frac {\sqrt {x^{2}+y^{2}}}{\pi }}\right|\right)\right|}",
            "-abs(sin(x)*cos(y)*exp(abs(1 - sqrt(x^2 + y^2)/pi)))",
        ),
        (
            r"{\displaystyle f(x,y)=-\left(y+47\right)\sin {\sqrt {\left|{\frac {x}{2}}+\left(y+47\right)\right|}}-x\sin {\sqrt {\left|x-\left(y+47\right)\right|}}}",
            "-(y + 47)*sin(sqrt(abs(x/2 + y + 47))) - x*sin(sqrt(abs(x - y - 47)))",
        ),
        (
            r"{\displaystyle f_{1}\left(x,y\right)=4x^{2}+4\,y^{2},}{\displaystyle f_{1}\left(x,y\right)=4x^{2}+4\,y^{2},}",
            "4*x^2 + 4*y^2",
        ),
        (r"{\displaystyle f({\boldsymbol {x}})=x_{1}^{2}+x_{2}} + 1", "x^2 + y + 1"),
        // These are groups, and what stands before them is no copy.
        (r"2{\displaystyle x^{2}} + x + {\displaystyle x+y}^2", "2*x^2 + x + (x + y)^2"),
    ];
    for (copy, plain) in copies {
        let [found, expected] = [copy, plain].map(|text| parsed(text).slope(&[0.7, -1.3], &[]));
        assert_near(&[found.value], &[expected.value], 1e-12);
        assert_near(&found.gradient, &expected.gradient, 1e-12);
    }
}

//! The Rust API of release 0.1.0. This file stops compiling when an item is lost or changes its signature.
//!
//! It covers the items of the crate root, and the hidden types that their signatures and fields expose, by the paths
//! that a user had to write. Add to it with each release, and change nothing that is here.

#![allow(dead_code, reason = "compiling these functions is the test")]
#![allow(clippy::type_complexity, reason = "signatures are written out in full")]

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::ops::{Add, Div, Mul, Neg, Range, Sub};
use std::pin::Pin;
use std::rc::Rc;
use talweg::formula::Slope;
use talweg::labs::{Blocking, Devices, Task};
use talweg::report::{
    Array, Arrays, Arrows, Axis, Backend, Body, Claim, Depth, Field, Figure, Form, Frame, Handle, Heatmap, Key, Layer,
    Marks, Opens, Paint, Plot, Point, Row, Series, Shapes, Symbol, Table, Tint, Tone, Usage, Verdict,
};
use talweg::scalar::{Binary, Scalar, Unary};
use talweg::spec::{Object, Shortcut, Swatch};
use talweg::{
    Error, Evaluation, Formula, Host, InputError, Observation, Planner, Report, Result, Schedule, Session, Stepper,
    Suggestion,
};

macro_rules! implements {
    ($type:ty: $($bound:path),+) => {{
        fn check<T: $($bound +)+>() {}
        check::<$type>();
    }};
}

/// Checks that a struct has these public fields, with exactly these types.
macro_rules! has_fields {
    ($type:ty { $($field:ident: $field_type:ty),+ $(,)? }) => {
        $(let _: fn($type) -> $field_type = |value| value.$field;)+
    };
}

/// Also checks that a struct literal with these fields compiles, which a new field would break.
macro_rules! has_only_fields {
    ($type:ty { $($field:ident: $field_type:ty),+ $(,)? }) => {{
        type Struct = $type;
        has_fields!($type { $($field: $field_type),+ });
        let _ = |value: Struct| Struct { $($field: value.$field),+ };
    }};
}

#[test]
fn the_features_are_kept() {
    let manifest = include_str!("../../Cargo.toml");
    let (_, features) = manifest.split_once("\n[features]\n").expect("a table of features");
    let features = features.split("\n[").next().expect("its lines");
    let feature = |name: &str| {
        let list = features.split_once(&format!("\n{name} = [")).map(|(_, rest)| rest);
        let list = list.or(features.strip_prefix(&format!("{name} = [")));
        list.and_then(|list| list.split(']').next()).unwrap_or_else(|| panic!("the feature `{name}` is lost"))
    };
    assert!(feature("default").contains("\"cli\""), "`cli` is no longer a default feature");
    assert!(feature("cli").contains("\"learning\""), "`cli` no longer enables `learning`");
    feature("learning");
}

fn run() {
    let _: fn(&Value) -> Result<Report> = talweg::run;
}

fn aliases<'a>(task: Task<'a, u8>) {
    let _: fn(Result<u8>) -> std::result::Result<u8, Error> = |result| result;
    let _: fn(Result<u8, String>) -> std::result::Result<u8, String> = |result| result;
    drop::<Pin<Box<dyn Future<Output = u8> + 'a>>>(task);
    let _: fn(Object) -> serde_json::Map<String, Value> = |object| object;
    let _: fn(Point) -> [f64; 2] = |point| point;
}

/// A user's host with only the required method. Its field keeps `Host` from requiring `Send` or `'static`.
struct MinimalHost<'a>(&'a Rc<f64>);

impl Host for MinimalHost<'_> {
    fn now(&self) -> f64 {
        **self.0
    }
}

/// A user's host with every documented method.
struct FullHost;

impl Host for FullHost {
    fn now(&self) -> f64 {
        0.0
    }

    fn pause(&self) -> Task<'_, ()> {
        Box::pin(async {})
    }

    fn is_cancelled(&self) -> bool {
        false
    }

    fn progress(&self, _fraction: f64) {}

    fn preview(&self, _build: &dyn Fn() -> Report) {}

    fn wants_previews(&self) -> bool {
        true
    }
}

/// A user's number type with only the required methods.
#[derive(Clone, Copy)]
struct UserScalar(f64);

impl Scalar for UserScalar {
    fn of(value: f64) -> Self {
        Self(value)
    }

    fn unary(self, op: Unary) -> Self {
        Self(op.apply(self.0))
    }

    fn binary(self, op: Binary, other: Self) -> Self {
        Self(op.apply(self.0, other.0))
    }

    fn select(self, then: Self, otherwise: Self) -> Self {
        if self.0 == 0.0 { otherwise } else { then }
    }
}

impl Neg for UserScalar {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(Unary::Neg)
    }
}

macro_rules! operators {
    ($($operator:ident::$method:ident),+) => {$(
        impl $operator for UserScalar {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.binary(Binary::$operator, other)
            }
        }
    )+};
}
operators!(Add::add, Sub::sub, Mul::mul, Div::div);

fn scalar<S: Scalar>(x: S) {
    implements!(f32: Scalar);
    implements!(f64: Scalar);
    let _: [S; 5] = [-x, x + x, x - S::of(1.0), x * x, x / S::of(2.0)];
    let _: [fn(S) -> S; 14] = [
        S::abs,
        S::sign,
        S::floor,
        S::sqrt,
        S::exp,
        S::exp_m1,
        S::ln,
        S::sin,
        S::cos,
        S::tanh,
        S::recip_or_zero,
        S::finite,
        S::complement,
        S::squared,
    ];
    let _: [fn(S, S) -> S; 7] = [S::pow, S::min, S::max, S::atan2, S::less, S::at_most, S::equals];
    let _: [fn(S, f64) -> S; 2] = [S::plus, S::times];
    let _: fn(S) -> bool = S::is_surely_zero;
}

fn error() {
    implements!(Error: Clone, Debug, std::error::Error, Send, Sync);
    let _: fn(Box<InputError>) -> Error = Error::Input;
    let _: fn(String) -> Error = Error::Gpu;
    let _: Error = Error::Cancelled;
    let _: Error = Error::input("text");
    let _: Error = Error::input(String::new());
}

fn input_error() {
    implements!(InputError: Clone, Debug, Default, Serialize, Display, Send, Sync);
    has_only_fields!(InputError {
        message: String,
        path: String,
        text: String,
        span: Option<Range<usize>>,
    });
}

fn evaluation() {
    implements!(Evaluation: Clone, Debug, Serialize, Send, Sync);
    has_fields!(Evaluation {
        value: f64,
        gradient: Vec<f64>,
        hessian: Vec<Vec<f64>>,
        read_as: String,
        reason: Option<&'static str>,
    });
}

fn formula<S: Scalar>() {
    implements!(Formula: Debug, Send);
    let _: fn(&Formula, &[f64], &[(String, f64)]) -> Result<Evaluation> = Formula::evaluate;
    let _: fn(&str) -> Result<Formula> = Formula::parse;
    let _: fn(&Formula) -> usize = Formula::dimension;
    let _: fn(&Formula, usize) -> String = Formula::variable;
    let _: fn(&Formula) -> &[String] = Formula::constants;
    let _: fn(&Formula) -> String = Formula::read_as;
    let _: fn(&Formula) -> Vec<String> = Formula::mathml;
    let _: fn(&Formula) -> usize = Formula::cost;
    let _: fn(&Formula, &[f64], &[f64]) -> Vec<Vec<f64>> = Formula::hessian;
    let _: fn(&Formula, &[S], &[S]) -> (S, S) = Formula::value::<S>;
    let _: fn(&Formula, &[S], &[S]) -> Slope<S> = Formula::slope::<S>;
}

async fn session(value: Session, host: &dyn Host) {
    implements!(Session: Default);
    let _: Session = Session::new(Rc::new(Devices::default()));
    let _: Result<Report> = value.run(&Value::Null, host).await;
    let _: Result<Report> = value.run(&Value::Null, &Blocking).await;
    let _: Result<Report> = value.run(&Value::Null, &FullHost).await;
}

fn stepper() {
    let _: fn(&Value, &[f64], usize, u64) -> Result<Stepper> = Stepper::new;
    let _: fn(&Stepper) -> &[f64] = Stepper::ask;
    let _: fn(&mut Stepper, &[f64], Option<f64>) -> Result<bool> = Stepper::tell;
    let _: fn(&Stepper) -> &[f64] = Stepper::x;
    let _: fn(&Stepper) -> usize = Stepper::step;
    let _: fn(&Stepper) -> f64 = Stepper::lr;
    let _: fn(&Stepper) -> bool = Stepper::is_done;
}

fn observation() {
    implements!(Observation: Clone, Debug, PartialEq, Serialize, Send, Sync);
    has_fields!(Observation { x: Vec<f64>, y: Vec<f64> });
}

fn planner() {
    implements!(Planner: Clone, Debug, Send, Sync);
    let _: fn(&Value) -> Result<Planner> = Planner::new;
    let _: fn(&mut Planner, &[f64], &[f64]) -> Result<()> = Planner::tell;
    let _: fn(&mut Planner, &[f64]) -> Result<()> = Planner::cancel;
    let _: fn(&mut Planner, usize) -> Result<Vec<Suggestion>> = Planner::ask;
    let _: fn(&Planner) -> &[Observation] = Planner::observations;
    let _: fn(&Planner) -> Vec<Observation> = Planner::best;
}

fn suggestion() {
    implements!(Suggestion: Clone, Debug, Serialize, Send, Sync);
    has_fields!(Suggestion { x: Vec<f64>, predicted: Vec<f64>, sd: Vec<f64> });
}

fn report() {
    implements!(Report: Clone, Debug, Default, Serialize, Send, Sync);
    has_fields!(Report {
        spec: Value,
        backend: Backend,
        compute: Vec<Usage>,
        result: Value,
        figures: Vec<Figure>,
        timeline: Option<usize>,
        resume: Option<usize>,
        claims: Vec<Claim>,
        fidelity: Option<&'static str>,
        warnings: Vec<String>,
        nulls: Value,
        arrays: Arrays,
        files: Vec<(&'static str, Vec<u8>)>,
    });
    let _: fn(&Report) -> Value = Report::to_json;
    let _: fn(&Report) -> Value = Report::arrays_to_json;
    let _: for<'a> fn(&'a Report, &str) -> Option<&'a Figure> = Report::figure;
}

fn schedule() {
    implements!(Schedule: Clone, Debug);
    has_fields!(Schedule { kind: String, values: Object });
    let _: fn(&Value, usize) -> Result<Schedule> = Schedule::new;
    let _: fn(&Schedule, f64, usize) -> Vec<f64> = Schedule::rates;
    let _: fn(&Schedule) -> &'static str = Schedule::title;
}

fn slope() {
    implements!(Slope<f64>: Clone, Debug, Send, Sync);
    has_only_fields!(Slope<f64> { value: f64, undefined: f64, gradient: Vec<f64> });
}

fn blocking() {
    implements!(Blocking: Send, Sync);
    let _: &dyn Host = &Blocking;
}

async fn devices(value: Devices) {
    implements!(Devices: Default);
    let _: fn(&str) -> Devices = Devices::without_gpu;
    let _: Option<String> = value.gpu().await.err();
}

fn unary(value: Unary) {
    implements!(Unary: Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Send, Sync);
    match value {
        Unary::Neg
        | Unary::Abs
        | Unary::Sign
        | Unary::Floor
        | Unary::Sqrt
        | Unary::Exp
        | Unary::ExpM1
        | Unary::Ln
        | Unary::Sin
        | Unary::Cos
        | Unary::Tanh
        | Unary::RecipOrZero
        | Unary::IsFinite => {}
    }
    let _: fn(Unary, f64) -> f64 = Unary::apply;
}

fn binary(value: Binary) {
    implements!(Binary: Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Send, Sync);
    match value {
        Binary::Add
        | Binary::Sub
        | Binary::Mul
        | Binary::Div
        | Binary::Pow
        | Binary::Min
        | Binary::Max
        | Binary::Atan2
        | Binary::Less
        | Binary::AtMost
        | Binary::Equal => {}
    }
    let _: fn(Binary, f64, f64) -> f64 = Binary::apply;
}

fn shortcut() {
    implements!(Shortcut: Clone, Debug, Serialize, Send, Sync);
    has_only_fields!(Shortcut { label: String, patch: Value });
    let _: Shortcut = Shortcut::new("label", Value::Null);
    let _: Shortcut = Shortcut::new(String::new(), Value::Null);
}

fn swatch() {
    implements!(Swatch: Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, DeserializeOwned, Send, Sync);
    has_only_fields!(Swatch { colour: usize, dash: usize });
}

fn array() {
    implements!(Array: Clone, Debug, Default, Send, Sync);
    has_only_fields!(Array { shape: Vec<usize>, data: Vec<f64> });
}

fn arrays(mut value: Arrays) {
    implements!(Arrays: Clone, Debug, Default, Send, Sync);
    let _: for<'a> fn(&'a Arrays, &str) -> &'a [f64] = Arrays::get;
    let _: fn(&Arrays, &str) -> [usize; 2] = Arrays::size;
    let _: fn(&mut Arrays, &[usize], Vec<f64>) -> String = Arrays::put;
    let _: &BTreeMap<String, Array> = &value.0;
    let _: Arrays = Arrays(BTreeMap::new());
    let _: String = value.add("name", &[2_usize], vec![0.0_f64]);
    let _: String = value.add(String::new(), &[], vec![]);
    let _: Shapes = value.shapes::<2>(&[[0.0_f64; 2]], Form::Region, Tint::Ink);
    let _: Shapes = value.pieces::<3>(&[vec![[0.0_f64; 3]]], Form::Region, Tint::Ink);
}

fn backend(value: Backend) {
    implements!(Backend: Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Send, Sync);
    match value {
        Backend::Cpu | Backend::Gpu => {}
    }
}

fn usage() {
    implements!(Usage: Clone, Debug, Serialize, Send, Sync);
    has_only_fields!(Usage { task: &'static str, backend: Backend, detail: String, surprising: bool });
}

fn claim() {
    implements!(Claim: Clone, Debug, Serialize, Send, Sync);
    has_only_fields!(Claim { claim: String, measured: String, seeds: usize, verdict: Verdict });
}

fn verdict(value: Verdict) {
    implements!(Verdict: Clone, Copy, Debug, PartialEq, Eq, Serialize, Send, Sync);
    match value {
        Verdict::Holds | Verdict::Ties | Verdict::Fails | Verdict::Inconclusive => {}
    }
}

fn figure(value: Figure) {
    implements!(Figure: Clone, Debug, Serialize, Send, Sync);
    has_only_fields!(Figure {
        id: String,
        title: String,
        caption: String,
        aside: bool,
        inspects: bool,
        toolbar: Vec<&'static str>,
        tile: bool,
        control: Option<&'static str>,
        excerpt: Option<usize>,
        tokens: Option<usize>,
        has_files: bool,
        shortcuts: Vec<Shortcut>,
        frames: Vec<Frame>,
        body: Body,
    });
    let _: fn(Figure) -> Figure = Figure::aside;
    let _: fn(Figure, &[&'static str]) -> Figure = Figure::with_toolbar;
    let _: Figure = Figure::new("id", "title", "caption", value.body.clone());
    let _: Figure = Figure::new(String::new(), String::new(), String::new(), value.body);
}

fn frame() {
    implements!(Frame: Clone, Debug, Serialize, Send, Sync);
    has_only_fields!(Frame { from: usize, title: String, has_handles: bool, body: Body });
}

fn body(value: Body) {
    implements!(Body: Clone, Debug, Serialize, DeserializeOwned, Send, Sync);
    let _: fn(Plot) -> Body = Body::Plot;
    let _: fn(Plot) -> Body = Body::Surface;
    let _: fn(Plot) -> Body = Body::Space;
    let _: fn(Table) -> Body = Body::Table;
    match value {
        Body::Plot(_) | Body::Surface(_) | Body::Space(_) | Body::Table(_) => {}
    }
}

fn plot() {
    implements!(Plot: Clone, Debug, Default, Serialize, DeserializeOwned, Send, Sync);
    has_only_fields!(Plot {
        axes: [Axis; 2],
        aspect: f64,
        layers: Vec<Layer>,
        handles: Vec<Handle>,
        opens: Option<Opens>,
        click: Option<String>,
        grab: Option<String>,
        depth: Option<Depth>,
    });
}

fn depth() {
    implements!(Depth: Clone, Debug, Serialize, DeserializeOwned, Send, Sync);
    has_only_fields!(Depth { axis: Axis, is_chart: bool });
}

fn axis() {
    implements!(Axis: Clone, Debug, Default, Serialize, DeserializeOwned, Send, Sync);
    has_only_fields!(Axis {
        label: String,
        range: [f64; 2],
        log: bool,
        path: Option<String>,
        home: Option<[f64; 2]>,
        ticks: Option<Vec<(f64, String)>>,
    });
    let _: fn(&Axis, f64) -> f64 = Axis::share;
    let _: fn(&Axis, f64) -> f64 = Axis::value;
    let _: fn(&Axis, usize) -> Vec<f64> = Axis::samples;
    let _: Axis = Axis::new("label", [0.0_f64; 2], false);
    let _: Axis = Axis::new(String::new(), [0.0; 2], false);
}

fn layer(value: Layer) {
    implements!(Layer: Clone, Debug, Serialize, DeserializeOwned, Send, Sync);
    let _: fn(Field) -> Layer = Layer::Field;
    let _: fn(Heatmap) -> Layer = Layer::Heatmap;
    let _: fn(Series) -> Layer = Layer::Series;
    let _: fn(Marks) -> Layer = Layer::Marks;
    let _: fn(Arrows) -> Layer = Layer::Arrows;
    let _: fn(Shapes) -> Layer = Layer::Shapes;
    match value {
        Layer::Field(_)
        | Layer::Heatmap(_)
        | Layer::Series(_)
        | Layer::Marks(_)
        | Layer::Arrows(_)
        | Layer::Shapes(_) => {}
    }
    let _: fn(Shapes) -> Layer = Layer::from;
}

fn field() {
    implements!(Field: Clone, Debug, Serialize, DeserializeOwned, Send, Sync);
    has_only_fields!(Field {
        values: String,
        bounds: [[f64; 2]; 2],
        tone: Tone,
        label: String,
        tint: Tint,
        rising: bool,
    });
    let _: fn(String, [[f64; 2]; 2], Tone) -> Field = Field::new;
    let _: fn(&Field, &[Axis; 2], usize) -> Axis = Field::axis;
}

fn heatmap() {
    implements!(Heatmap: Clone, Debug, Serialize, DeserializeOwned, Send, Sync);
    has_only_fields!(Heatmap {
        values: String,
        classes: String,
        centres: [String; 2],
        label: String,
        tone: Tone,
        keys: Vec<Key>,
    });
}

fn key() {
    implements!(Key: Clone, Debug, Serialize, DeserializeOwned, Send, Sync);
    has_only_fields!(Key { label: String, paint: Paint });
}

fn paint(value: Paint) {
    implements!(Paint: Clone, Copy, Debug, PartialEq, Eq, Serialize, DeserializeOwned, Send, Sync);
    let _: fn(usize) -> Paint = Paint::Hue;
    match value {
        Paint::Ramp | Paint::Hue(_) | Paint::Neutral | Paint::Failed | Paint::Hatched => {}
    }
}

fn series() {
    implements!(Series: Clone, Debug, Default, Serialize, DeserializeOwned, Send, Sync);
    has_only_fields!(Series {
        x: Option<String>,
        y: String,
        z: Option<String>,
        label: String,
        swatch: Option<Swatch>,
        timed: bool,
        stride: Option<f64>,
        is_path: bool,
        failed: bool,
    });
    let _: fn(&Series, f64) -> f64 = Series::reached;
    let _: fn(&Series, usize) -> f64 = Series::step_of;
}

fn marks() {
    implements!(Marks: Clone, Debug, Serialize, DeserializeOwned, Send, Sync);
    has_only_fields!(Marks { points: Vec<Point>, symbol: Symbol, swatch: Option<Swatch> });
}

fn symbol(value: Symbol) {
    implements!(Symbol: Clone, Copy, Debug, PartialEq, Eq, Serialize, DeserializeOwned, Send, Sync);
    match value {
        Symbol::Star | Symbol::Plus | Symbol::Ring | Symbol::Outline => {}
    }
}

fn arrows() {
    implements!(Arrows: Clone, Debug, Serialize, DeserializeOwned, Send, Sync);
    has_only_fields!(Arrows { from: Point, vectors: Vec<(String, Point)>, swatch: Option<Swatch> });
}

fn handle() {
    implements!(Handle: Clone, Debug, Serialize, DeserializeOwned, Send, Sync);
    has_only_fields!(Handle { label: String, at: Point, paths: [Option<String>; 2] });
}

fn opens() {
    implements!(Opens: Clone, Debug, Serialize, DeserializeOwned, Send, Sync);
    has_only_fields!(Opens { spec: String, paths: [String; 2] });
}

fn table() {
    implements!(Table: Clone, Debug, Default, Serialize, DeserializeOwned, Send, Sync);
    has_only_fields!(Table { columns: Vec<String>, rows: Vec<Row> });
}

fn row() {
    implements!(Row: Clone, Debug, Default, Serialize, DeserializeOwned, Send, Sync);
    has_only_fields!(Row {
        swatch: Option<Swatch>,
        paint: Option<Paint>,
        math: Vec<String>,
        cells: Vec<String>,
    });
}

fn shapes(value: Shapes) {
    implements!(Shapes: Clone, Debug, Serialize, DeserializeOwned, Send, Sync);
    has_only_fields!(Shapes { points: String, form: Form, tint: Tint, opacity: f64, label: String });
    let _: fn(Shapes, f64) -> Shapes = Shapes::faint;
    let _: fn(&Shapes, Form, Tint) -> Shapes = Shapes::again;
    let _: fn(&Shapes) -> bool = Shapes::is_data;
    let _: Shapes = value.clone().named("label");
    let _: Shapes = value.named(String::new());
}

fn form(value: Form) {
    implements!(Form: Clone, Debug, PartialEq, Serialize, DeserializeOwned, Send, Sync);
    let _: fn(f64) -> Form = Form::Lines;
    let _: fn(f64) -> Form = Form::Dashes;
    let _: fn(f64) -> Form = Form::Discs;
    let _: fn(f64) -> Form = Form::Circles;
    let _: fn(f64) -> Form = Form::Dots;
    let _: fn(f64) -> Form = Form::Rings;
    let _: fn(Vec<String>) -> Form = Form::Words;
    match value {
        Form::Region
        | Form::Lines(_)
        | Form::Dashes(_)
        | Form::Discs(_)
        | Form::Circles(_)
        | Form::Dots(_)
        | Form::Rings(_)
        | Form::Crosses
        | Form::Words(_) => {}
    }
}

fn tint(value: Tint) {
    implements!(Tint: Clone, Copy, Debug, PartialEq, Eq, Serialize, DeserializeOwned, Send, Sync);
    let _: fn(usize) -> Tint = Tint::Colour;
    match value {
        Tint::Ink | Tint::Paper | Tint::Terrain | Tint::Alarm | Tint::Colour(_) => {}
    }
}

fn tone() {
    implements!(Tone: Clone, Copy, Debug, PartialEq, Serialize, DeserializeOwned, Send, Sync);
    has_only_fields!(Tone { low: f64, high: f64, softness: f64 });
    let _: fn(&[f64], f64) -> Tone = Tone::fit;
    let _: fn(&Tone, f64) -> f64 = Tone::level;
    let _: fn(&Tone, f64) -> f64 = Tone::value;
}

#[test]
fn the_public_types_can_move_between_threads() {
    implements!(Session: Send, Sync);
    implements!(Devices: Send, Sync);
    implements!(Stepper: Send, Sync);
    implements!(Schedule: Send, Sync);
    implements!(Formula: Send, Sync);
    let session = Session::default();
    let report = std::thread::spawn(move || pollster::block_on(session.run(&json!({"backend": "cpu"}), &Blocking)));
    assert!(report.join().expect("a thread").is_ok());
}

#[test]
fn a_schedule_follows_its_public_fields() {
    let mut schedule = Schedule::new(&json!({"kind": "exponential", "gamma": 0.9}), 3).expect("a schedule");
    schedule.values["gamma"] = json!(0.5);
    assert_eq!(schedule.rates(1.0, 3), [1.0, 0.5, 0.25]);
}

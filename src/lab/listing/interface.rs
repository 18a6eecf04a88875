//! What the manual and the TypeScript types need to know of a lab, beyond the controls of its default experiment.

use serde_json::{Value, json};
use std::any::TypeId;
use std::collections::HashSet;
use ts_rs::{Config, TS, TypeVisitor};

/// A key of the spec, and its TypeScript type.
pub type KeyType = (&'static str, &'static str);

/// The type of `goal` in the papers' labs. Only those with several outcomes take a list.
pub const GOAL_OR_GOALS: KeyType = ("goal", r#""min" | "max" | ("min" | "max")[]"#);

pub struct Interface {
    /// Specs that declare keys which the default experiment lacks. The key `lab` is added.
    pub variants: Vec<Value>,
    /// For keys that take more than their controls offer.
    pub key_types: &'static [KeyType],
    /// Whether every resolved spec has all of the lab's keys, which makes its type `Required<…>`.
    pub resolves_every_key: bool,
    pub result: ResultType,
}

impl Interface {
    /// For a lab whose result is a `T`, and whose default experiment declares all its keys.
    pub fn returning<T: TS + 'static>() -> Self {
        Self { variants: vec![], key_types: &[], resolves_every_key: false, result: ResultType::of::<T>() }
    }

    /// Also exports `T`. A struct that the result only flattens would otherwise have no name in TypeScript.
    pub fn also_exporting<T: TS + 'static>(mut self) -> Self {
        self.result.declarations.extend(ResultType::of::<T>().declarations);
        self
    }
}

/// The variant that declares the keys which come with a user's own table.
pub fn with_own_table() -> Value {
    let mut table = String::from("a,c,b\n");
    for row in 0..10 {
        table += &format!("{},{},{}\n", f64::from(row) / 2.0, row % 3, row % 2);
    }
    json!({"data": table})
}

/// The TypeScript type of a lab's result.
pub struct ResultType {
    pub name: String,
    /// Its own declaration, and those of all the types that it refers to.
    pub declarations: Vec<Declaration>,
}

#[derive(PartialEq, Eq)]
pub struct Declaration {
    pub name: String,
    /// `export type …;`, below its doc comment.
    pub source: String,
}

impl ResultType {
    fn of<T: TS + 'static>() -> Self {
        let mut collector = Collector::default();
        collector.visit::<T>();
        Self { name: T::name(&collector.config), declarations: collector.declarations }
    }
}

#[derive(Default)]
struct Collector {
    config: Config,
    visited: HashSet<TypeId>,
    declarations: Vec<Declaration>,
}

impl TypeVisitor for Collector {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only a derived type has a path. The others, such as `Vec<f64>`, need no declaration.
        let is_derived = T::output_path().is_some();
        if !is_derived || !self.visited.insert(TypeId::of::<T>()) {
            return;
        }

        let source = format!("{}export {}", T::docs().unwrap_or_default(), T::decl(&self.config));
        self.declarations.push(Declaration { name: T::ident(&self.config), source });
        T::visit_dependencies(self);
    }
}

//! Reads one object of a spec. Asking for a parameter also declares it, so a lab's `read` function is the one
//! source of its validation, defaults, controls and reference.

use super::{
    Choice, Control, Kind, Number, Object, PanelRow, Param, Prominence, Range, Shortcut, Swatch, number_value,
};
use crate::error::{Error, Result, nearest};
use serde_json::{Value, json};

pub struct Reader<'a> {
    given: &'a Value,
    path: String,
    /// While a patch is applied, its paths. Other values that no longer fit then give way to defaults.
    patched: Option<&'a [String]>,
    /// Leftovers that count as absent.
    outdated: Vec<&'static str>,
    /// Defaults that replace the declared ones.
    pub preset: Value,
    resolved: Object,
    controls: Vec<Control>,
    pub warnings: Vec<String>,
    pub swatch: Option<Swatch>,
    pub shortcuts: Vec<Shortcut>,
}

/// Everything that reading a spec declared.
pub struct Reading {
    pub spec: Object,
    pub controls: Vec<Control>,
    pub shortcuts: Vec<Shortcut>,
    pub warnings: Vec<String>,
}

pub fn expected(what: &str, found: &Value) -> Error {
    let found = found.to_string();
    let cut: String = found.chars().take(60).collect();
    Error::input(format!("Expected {what}, not {cut}{}.", if cut.len() < found.len() { "…" } else { "" }))
}

pub fn numbers_of(value: &Value) -> Option<Vec<f64>> {
    value.as_array()?.iter().map(Value::as_f64).collect()
}

fn numbers_value(numbers: &[f64]) -> Value {
    numbers.iter().map(|&number| number_value(number)).collect()
}

pub fn chosen(options: &[Choice], value: &Value) -> Result<String> {
    let names = || options.iter().map(|option| option.value.as_str());
    let typed = value.as_str().ok_or_else(|| expected("a name in quotes", value))?;
    let loosely = |name: &str| name.to_ascii_lowercase().replace(['_', '-', ' '], "");
    names()
        .find(|name| *name == typed)
        .or_else(|| names().find(|name| loosely(name) == loosely(typed)))
        .map(String::from)
        .ok_or_else(|| {
            let near = nearest(typed, names()).unwrap_or("");
            let all = names().collect::<Vec<_>>().join(", ");
            Error::input(format!(
                "There is no “{}”. Did you mean “{near}”? The choices are {all}.",
                typed.escape_debug()
            ))
        })
}

impl<'a> Reader<'a> {
    pub fn new(given: &'a Value, patched: Option<&'a [String]>) -> Self {
        let (outdated, preset, resolved, controls, warnings, shortcuts) = Default::default();
        Self {
            given,
            path: String::new(),
            patched,
            outdated,
            preset,
            resolved,
            controls,
            warnings,
            swatch: None,
            shortcuts,
        }
    }

    pub fn path_of(&self, name: &str) -> String {
        if self.path.is_empty() { name.into() } else { format!("{}.{name}", self.path) }
    }

    /// The value as given, before any check; `null` counts as absent.
    pub fn peek(&self, name: &str) -> Option<&'a Value> {
        self.given.get(name).filter(|value| !value.is_null() && !self.outdated.contains(&name))
    }

    /// Whether `name` is a leftover of the spec that a patch is changing, and so may be adjusted to fit.
    pub fn is_leftover(&self, name: &str) -> bool {
        let path = self.path_of(name) + ".";
        let touches =
            |patched: &String| format!("{patched}.").starts_with(&path) || path.starts_with(&format!("{patched}."));
        self.patched.is_some_and(|patched| !patched.iter().any(touches))
    }

    /// Drops the keys not read yet, because they belonged to a value that has been replaced.
    pub fn forget_the_rest(&mut self) {
        self.given = &Value::Null;
    }

    /// Sends those of `names` back to their defaults that the patch under way has not set.
    pub fn forget_leftovers(&mut self, names: &[&'static str]) {
        let leftovers: Vec<&str> = names.iter().copied().filter(|name| self.is_leftover(name)).collect();
        self.outdated.extend(leftovers);
    }

    /// Offers a panel, through which keys that are hidden can be set.
    pub fn panel(&mut self, param: Param, rows: Vec<PanelRow>) {
        self.record(param, Kind::Panel { rows }, Value::Null, Value::Null);
        self.resolved.remove(param.name);
    }

    /// Corrects what the resolved spec says for a key that was read earlier.
    pub fn restate(&mut self, name: &str, value: Value) {
        self.controls
            .iter_mut()
            .filter(|control| control.name == name)
            .for_each(|control| control.value = value.clone());
        self.resolved.insert(name.into(), value);
    }

    pub fn resolved(&self) -> &Object {
        &self.resolved
    }

    pub fn controls(&self) -> &[Control] {
        &self.controls
    }

    pub fn error(&self, name: &str, message: impl Into<String>) -> Error {
        Error::input(message).at(&self.path_of(name))
    }

    fn record(&mut self, param: Param, kind: Kind, default: Value, value: Value) {
        let Param { name, label, help, prominence } = param;
        self.resolved.insert(name.into(), value.clone());
        let path = self.path_of(name);
        let name = name.into();
        let label = label.into();
        let help = help.into();
        self.controls.push(Control { name, path, label, help, prominence, default, value, kind, resets: vec![] });
    }

    /// Declares a parameter. `check` gives its meaning and the value to store.
    pub fn value<T>(
        &mut self,
        param: Param,
        kind: Kind,
        default: Value,
        check: &dyn Fn(&Value) -> Result<(T, Value)>,
    ) -> Result<T> {
        let default = self.preset.get(param.name).filter(|value| check(value).is_ok()).cloned().unwrap_or(default);
        let checked = match self.peek(param.name).map(check) {
            Some(Err(_)) if self.is_leftover(param.name) => check(&default),
            Some(checked) => checked,
            None => check(&default),
        };
        let (meaning, value) = checked.map_err(|error| error.at(&self.path_of(param.name)))?;
        self.record(param, kind, default, value);
        Ok(meaning)
    }

    /// Changes how a parameter that has been read is offered.
    pub fn offer_as(&mut self, name: &str, kind: Kind) {
        if let Some(control) = self.controls.iter_mut().find(|control| control.name == name) {
            control.kind = kind;
        }
    }

    /// Takes a parameter that has been read off the page.
    pub fn hide(&mut self, name: &str) {
        if let Some(control) = self.controls.iter_mut().find(|control| control.name == name) {
            control.prominence = Prominence::Hidden;
        }
    }

    /// Says that a patch to `name` sends these sibling keys back to their defaults.
    pub fn resets(&mut self, name: &str, siblings: &[&str]) {
        let paths: Vec<String> = siblings.iter().map(|sibling| self.path_of(sibling)).collect();
        if let Some(control) = self.controls.iter_mut().find(|control| control.name == name) {
            control.resets.extend(paths);
        }
    }

    /// Says that a patch to `name` resets all keys declared after it, except those `kept`.
    pub fn resets_later_keys(&mut self, name: &str, kept: &[&str]) {
        let later = self.controls.iter().skip_while(|control| control.name != name).skip(1);
        let later: Vec<String> =
            later.map(|control| control.name.clone()).filter(|key| !kept.contains(&key.as_str())).collect();
        self.resets(name, &later.iter().map(String::as_str).collect::<Vec<_>>());
    }

    pub fn number(&mut self, Number { param, default, range }: Number) -> Result<f64> {
        self.value(param, Kind::Number(range), number_value(default), &|value| {
            let number = value.as_f64().filter(|&number| range.contains(number));
            number.map(|number| (number, number_value(number))).ok_or_else(|| expected(&range.describe(), value))
        })
    }

    /// A name from the user's own text. If it falls back on a default of 1, it may well be a slip, so that is said.
    pub fn letter(&mut self, number: Number) -> Result<f64> {
        let name = number.param.name;
        if number.default == 1.0 && self.peek(name).is_none() {
            self.warnings.push(format!("“{name}” has no value, so it is 1. Set it at {}.", self.path_of(name)));
        }
        self.number(number)
    }

    pub fn count(&mut self, number: Number) -> Result<usize> {
        Ok(self.number(number)? as usize)
    }

    pub fn flag(&mut self, param: Param, default: bool) -> Result<bool> {
        self.value(param, Kind::Flag, default.into(), &|value| {
            value.as_bool().map(|flag| (flag, value.clone())).ok_or_else(|| expected("true or false", value))
        })
    }

    pub fn choice(&mut self, param: Param, options: Vec<Choice>, default: &str) -> Result<String> {
        self.value(param, Kind::Choice { options: options.clone() }, default.into(), &|value| {
            chosen(&options, value).map(|name| (name.clone(), name.into()))
        })
    }

    pub fn choices(&mut self, param: Param, options: Vec<Choice>, default: &[&str]) -> Result<Vec<String>> {
        self.value(param, Kind::Choices { options: options.clone() }, json!(default), &|value| {
            let items = value.as_array().ok_or_else(|| expected("a list of names", value))?;
            let names = items.iter().map(|item| chosen(&options, item)).collect::<Result<Vec<_>>>()?;
            Ok((names.clone(), names.into()))
        })
    }

    /// Text, and what `parse` makes of it.
    pub fn text<T>(&mut self, param: Param, default: &str, parse: &dyn Fn(&str) -> Result<T>) -> Result<T> {
        self.value(param, Kind::Text, default.into(), &|value| {
            Ok((parse(value.as_str().ok_or_else(|| expected("text in quotes", value))?)?, value.clone()))
        })
    }

    /// A list of numbers, which `fit` may refuse or adjust.
    pub fn numbers(
        &mut self,
        param: Param,
        range: Range,
        default: &[f64],
        fit: &dyn Fn(Vec<f64>) -> Result<Vec<f64>>,
    ) -> Result<Vec<f64>> {
        self.value(param, Kind::Numbers(range), numbers_value(default), &|value| {
            let numbers = numbers_of(value).filter(|numbers| numbers.iter().all(|&number| range.contains(number)));
            let numbers =
                fit(numbers.ok_or_else(|| expected(&format!("a list in which each is {}", range.describe()), value))?)?;
            let stored = numbers_value(&numbers);
            Ok((numbers, stored))
        })
    }

    /// `[[lo, hi], …]`, completed from `default` or cut to its length.
    pub fn bounds(&mut self, param: Param, default: &[[f64; 2]]) -> Result<Vec<[f64; 2]>> {
        let store = |bounds: &[[f64; 2]]| bounds.iter().map(|pair| numbers_value(pair)).collect::<Value>();
        self.value(param, Kind::Bounds, store(default), &|value| {
            let pairs =
                value.as_array().and_then(|pairs| pairs.iter().map(|pair| numbers_of(pair)?.try_into().ok()).collect());
            let mut bounds: Vec<[f64; 2]> = pairs.ok_or_else(|| expected("[[low, high], …]", value))?;
            bounds.iter().try_for_each(|&interval| super::check_interval(interval))?;
            bounds.extend(default.iter().skip(bounds.len()));
            bounds.truncate(default.len());
            let stored = store(&bounds);
            Ok((bounds, stored))
        })
    }

    fn nested<T>(
        &mut self,
        given: &Value,
        path: String,
        read: &mut dyn FnMut(&mut Reader) -> Result<T>,
    ) -> Result<(T, Kind, Value)> {
        let mut inner = Reader { path, ..Reader::new(given, self.patched) };
        inner.expect_object()?;
        let meaning = read(&mut inner)?;
        let swatch = inner.swatch;
        let Reading { spec, controls, shortcuts, warnings } = inner.finish()?;
        self.warnings.extend(warnings);
        Ok((meaning, Kind::Group { controls, swatch, shortcuts }, spec.into()))
    }

    pub fn group<T>(
        &mut self,
        param: Param,
        default: Value,
        read: &mut dyn FnMut(&mut Reader) -> Result<T>,
    ) -> Result<T> {
        let (meaning, kind, value) =
            self.nested(self.peek(param.name).unwrap_or(&default), self.path_of(param.name), read)?;
        self.record(param, kind, default, value);
        Ok(meaning)
    }

    /// A list of up to `most` objects.
    pub fn list<T>(
        &mut self,
        param: Param,
        default: Value,
        (new_item, most): (Value, usize),
        read: &mut dyn FnMut(&mut Reader) -> Result<T>,
    ) -> Result<Vec<T>> {
        let given = self.peek(param.name).unwrap_or(&default);
        let items = given.as_array().filter(|items| items.len() <= most);
        let items = items.ok_or_else(|| {
            expected(&format!("a list of at most {most} objects"), given).at(&self.path_of(param.name))
        })?;
        let mut list = Reader { path: self.path_of(param.name), ..Reader::new(given, self.patched) };
        let mut meanings = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let name = index.to_string();
            let (meaning, kind, value) = self.nested(item, list.path_of(&name), read)?;
            list.record(Param { name: &name, ..param }, kind, Value::Null, value);
            meanings.push(meaning);
        }
        let value = list.controls.iter().map(|control| control.value.clone()).collect();
        self.record(param, Kind::List { controls: list.controls, new_item, most }, default, value);
        Ok(meanings)
    }

    pub fn expect_object(&self) -> Result<()> {
        if self.given.is_object() { Ok(()) } else { Err(expected("an object in braces", self.given).at(&self.path)) }
    }

    /// Refuses keys that nothing declared.
    pub fn finish(self) -> Result<Reading> {
        let keys = self.given.as_object().into_iter().flat_map(Object::keys);
        if let Some(unknown) = keys.into_iter().find(|key| !self.resolved.contains_key(*key) && !self.is_leftover(key))
        {
            let names = self.controls.iter().map(|control| control.name.as_str());
            let known: Vec<&str> = names.filter(|name| self.resolved.contains_key(*name)).collect();
            let advice = match nearest(unknown, known.iter().copied()) {
                Some(near) => format!("Did you mean “{near}”? The keys here are {}.", known.join(", ")),
                None => "Nothing can be set here.".into(),
            };
            return Err(self.error(unknown, format!("Unknown key “{}”. {advice}", unknown.escape_debug())));
        }
        Ok(Reading { spec: self.resolved, controls: self.controls, shortcuts: self.shortcuts, warnings: self.warnings })
    }
}

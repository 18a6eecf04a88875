//! Reads one object of a spec. Asking for a parameter also declares it, so a lab's `read` function is the one
//! source of its validation, defaults, controls and reference.

use super::{Control, Kind, Object, PanelRow, Param, Prominence, Shortcut, Swatch, expected};
use crate::error::{Error, Result, nearest};
use serde_json::Value;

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

impl<'a> Reader<'a> {
    pub fn new(given: &'a Value, patched: Option<&'a [String]>) -> Self {
        Self {
            given,
            path: String::new(),
            patched,
            outdated: vec![],
            preset: Value::Null,
            resolved: Object::new(),
            controls: vec![],
            warnings: vec![],
            swatch: None,
            shortcuts: vec![],
        }
    }

    pub fn path_of(&self, name: &str) -> String {
        if self.path.is_empty() { name.into() } else { format!("{}.{name}", self.path) }
    }

    /// The value as given, before any check; `null` counts as absent.
    pub fn peek(&self, name: &str) -> Option<&'a Value> {
        self.given.get(name).filter(|value| !value.is_null() && !self.outdated.contains(&name))
    }

    /// Whether neither the spec nor the preset gives `name`.
    pub fn is_guessed(&self, name: &str) -> bool {
        self.peek(name).is_none() && self.preset[name].is_null()
    }

    /// Whether `name` is a leftover of the spec that a patch is changing, and so may be adjusted to fit.
    pub fn is_leftover(&self, name: &str) -> bool {
        let path = self.path_of(name) + ".";
        let touches =
            |patched: &String| format!("{patched}.").starts_with(&path) || path.starts_with(&format!("{patched}."));
        self.patched.is_some_and(|patched| !patched.iter().any(touches))
    }

    /// Drops the keys not read yet, because they belonged to a value that has been replaced.
    pub fn ignore_unread_keys(&mut self) {
        self.given = &Value::Null;
    }

    /// Resets those of `names` to their defaults that the current patch has not set.
    pub fn forget_leftovers(&mut self, names: &[&'static str]) {
        for &name in names {
            if self.is_leftover(name) {
                self.outdated.push(name);
            }
        }
    }

    /// Offers a panel, through which keys that are hidden can be set.
    pub fn panel(&mut self, param: Param, rows: Vec<PanelRow>) {
        self.record(param, Kind::Panel { rows }, Value::Null, Value::Null);
        self.resolved.remove(param.name);
    }

    /// Corrects what the resolved spec says for a key that was read earlier.
    pub fn restate(&mut self, name: &str, value: Value) {
        for control in &mut self.controls {
            if control.name == name {
                control.value = value.clone();
            }
        }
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

    fn control_mut(&mut self, name: &str) -> Option<&mut Control> {
        self.controls.iter_mut().find(|control| control.name == name)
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

    /// Declares a parameter. `check` gives the parsed value and the JSON to store.
    pub fn value<T>(
        &mut self,
        param: Param,
        kind: Kind,
        default: Value,
        check: &dyn Fn(&Value) -> Result<(T, Value)>,
    ) -> Result<T> {
        let default = match self.preset.get(param.name) {
            Some(preset) if check(preset).is_ok() => preset.clone(),
            _ => default,
        };
        let checked = match self.peek(param.name).map(check) {
            Some(Err(_)) if self.is_leftover(param.name) => check(&default),
            Some(checked) => checked,
            None => check(&default),
        };
        let (parsed, value) = checked.map_err(|error| error.at(&self.path_of(param.name)))?;
        self.record(param, kind, default, value);
        Ok(parsed)
    }

    /// Changes how a parameter that has been read is offered.
    pub fn offer_as(&mut self, name: &str, kind: Kind) {
        if let Some(control) = self.control_mut(name) {
            control.kind = kind;
        }
    }

    /// Moves a parameter that has been read.
    pub fn set_prominence(&mut self, name: &str, prominence: Prominence) {
        if let Some(control) = self.control_mut(name) {
            control.prominence = prominence;
        }
    }

    /// Takes a parameter that has been read off the page.
    pub fn hide(&mut self, name: &str) {
        self.set_prominence(name, Prominence::Hidden);
    }

    /// Moves a parameter that has been read, at any depth, behind "More", and says there that it has no effect.
    pub fn mark_unused(&mut self, path: &str) {
        let mut pending = Vec::from_iter(&mut self.controls);
        while let Some(control) = pending.pop() {
            if control.path == path {
                control.prominence = Prominence::More;
                control.label += " (not used)";
            } else if let Kind::Group { controls, .. } = &mut control.kind {
                pending.extend(controls);
            }
        }
    }

    /// Says that a patch to `name` sends these sibling keys back to their defaults.
    pub fn resets(&mut self, name: &str, siblings: &[&str]) {
        let paths: Vec<String> = siblings.iter().map(|sibling| self.path_of(sibling)).collect();
        if let Some(control) = self.control_mut(name) {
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

    fn nested<T>(
        &mut self,
        given: &Value,
        path: String,
        read: &mut dyn FnMut(&mut Reader) -> Result<T>,
    ) -> Result<(T, Kind, Value)> {
        let mut inner = Reader { path, ..Reader::new(given, self.patched) };
        inner.expect_object()?;
        let parsed = read(&mut inner)?;
        let swatch = inner.swatch;
        let Reading { spec, controls, shortcuts, warnings } = inner.finish()?;
        self.warnings.extend(warnings);
        Ok((parsed, Kind::Group { controls, swatch, shortcuts }, spec.into()))
    }

    pub fn group<T>(
        &mut self,
        param: Param,
        default: Value,
        read: &mut dyn FnMut(&mut Reader) -> Result<T>,
    ) -> Result<T> {
        let given = self.peek(param.name).unwrap_or(&default);
        let (parsed, kind, value) = self.nested(given, self.path_of(param.name), read)?;
        self.record(param, kind, default, value);
        Ok(parsed)
    }

    /// A list of up to `max_items` objects.
    pub fn list<T>(
        &mut self,
        param: Param,
        default: Value,
        adding: (Value, usize),
        read: &mut dyn FnMut(&mut Reader) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.list_of(self.peek(param.name).unwrap_or(&default.clone()), param, default, adding, read)
    }

    /// [`list`](Self::list), for items that have been made from those of the spec.
    pub fn list_of<T>(
        &mut self,
        given: &Value,
        param: Param,
        default: Value,
        (new_item, max_items): (Value, usize),
        read: &mut dyn FnMut(&mut Reader) -> Result<T>,
    ) -> Result<Vec<T>> {
        let items = given.as_array().filter(|items| items.len() <= max_items);
        let items = items.ok_or_else(|| {
            expected(&format!("a list of at most {max_items} objects"), given).at(&self.path_of(param.name))
        })?;

        let mut list = Reader { path: self.path_of(param.name), ..Reader::new(given, self.patched) };
        let mut parsed_items = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let name = index.to_string();
            let (parsed, kind, value) = self.nested(item, list.path_of(&name), read)?;
            list.record(Param { name: &name, ..param }, kind, Value::Null, value);
            parsed_items.push(parsed);
        }

        let value = list.controls.iter().map(|control| control.value.clone()).collect();
        self.record(param, Kind::List { controls: list.controls, new_item, most: max_items }, default, value);
        Ok(parsed_items)
    }

    pub fn expect_object(&self) -> Result<()> {
        if self.given.is_object() { Ok(()) } else { Err(expected("an object in braces", self.given).at(&self.path)) }
    }

    /// The first given key that nothing has declared.
    pub fn unread_key(&self) -> Option<&'a String> {
        self.given.as_object()?.keys().find(|key| !self.resolved.contains_key(*key) && !self.is_leftover(key))
    }

    /// Refuses keys that nothing declared.
    pub fn finish(self) -> Result<Reading> {
        if let Some(unknown) = self.unread_key() {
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

//! Finds references to arrays that a report does not hold. They would otherwise be drawn, or written out, as no data.

use super::{Arrays, Body, Layer, Report};
use crate::error::{Error, Result};
use serde_json::Value;

impl Layer {
    fn array_names(&self) -> Vec<&String> {
        match self {
            Self::Field(field) => vec![&field.values],
            Self::Heatmap(map) => vec![&map.values, &map.classes, &map.centres[0], &map.centres[1]],
            Self::Series(series) => series.x.iter().chain([&series.y]).chain(&series.z).collect(),
            Self::Shapes(shapes) => vec![&shapes.points],
            Self::Marks(_) | Self::Arrows(_) => vec![],
        }
    }
}

impl Arrays {
    fn check_name(&self, name: &str) -> Result<()> {
        if self.0.contains_key(name) {
            return Ok(());
        }
        Err(Error::Internal(format!("The report refers to the array “{name}”, which it does not hold.")))
    }

    /// Fails unless every array that `body` names is here.
    pub fn check_body(&self, body: &Body) -> Result<()> {
        let (Body::Plot(plot) | Body::Surface(plot) | Body::Space(plot)) = body else { return Ok(()) };
        plot.layers.iter().flat_map(Layer::array_names).try_for_each(|name| self.check_name(name))
    }

    fn check_result(&self, value: &Value) -> Result<()> {
        match value {
            Value::Array(items) => items.iter().try_for_each(|item| self.check_result(item)),
            Value::Object(object) => match object.get("$array").and_then(Value::as_str) {
                Some(name) => self.check_name(name),
                None => object.values().try_for_each(|item| self.check_result(item)),
            },
            _ => Ok(()),
        }
    }
}

impl Report {
    /// Fails unless the report holds every array that its result and its figures name.
    #[doc(hidden)]
    pub fn check_arrays(&self) -> Result<()> {
        for figure in &self.figures {
            self.arrays.check_body(&figure.body)?;
            figure.frames.iter().try_for_each(|frame| self.arrays.check_body(&frame.body))?;
        }
        self.arrays.check_result(&self.result)
    }
}

//! Errors as the exceptions of `talweg.errors`.

use pyo3::{PyErr, import_exception};
use talweg::Error;

import_exception!(talweg.errors, TalwegError);
import_exception!(talweg.errors, InputError);

pub type Result<T> = std::result::Result<T, Raised>;

pub struct Raised(Error);

impl From<Error> for Raised {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<Raised> for PyErr {
    fn from(Raised(error): Raised) -> Self {
        match &error {
            Error::Input(input) => InputError::new_err((error.to_string(), input.path.clone())),
            _ => TalwegError::new_err(error.to_string()),
        }
    }
}

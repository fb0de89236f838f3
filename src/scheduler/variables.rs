//! Reading environment variables.

use crate::error::{Error, Result};

/// The value of an environment variable. An empty one counts as unset.
pub(super) fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}

/// The meaning of an environment variable that has a fixed set of values.
pub(crate) fn choice<T: Copy>(
    name: &'static str,
    allowed: &'static str,
    meanings: &[(&str, T)],
) -> Result<Option<T>> {
    let Some(value) = variable(name) else { return Ok(None) };
    match meanings.iter().find(|(word, _)| word.eq_ignore_ascii_case(&value)) {
        Some(&(_, meaning)) => Ok(Some(meaning)),
        None => Err(Error::Variable { name, value, allowed }),
    }
}

/// Whether an environment variable that is `0` or `1` is set to `1`.
pub(crate) fn switch(name: &'static str) -> Result<bool> {
    Ok(choice(name, "`1` or `0`", &[("0", false), ("1", true)])? == Some(true))
}

//! The fields of a model file, as text, whichever syntax it has.

use std::collections::HashMap;
use std::str::FromStr;

use super::binary;
use super::problem::Problem;

pub(super) const WINDOW: &str = "winSize";
pub(super) const BLOCK: &str = "blockSize";
pub(super) const STRIDE: &str = "blockStride";
pub(super) const CELL: &str = "cellSize";
pub(super) const BINS: &str = "nbins";
pub(super) const SIGMA: &str = "winSigma";
pub(super) const NORM: &str = "histogramNormType";
pub(super) const THRESHOLD: &str = "L2HysThreshold";
pub(super) const GAMMA: &str = "gammaCorrection";
pub(super) const LEVELS: &str = "nlevels";
pub(super) const SIGNED: &str = "signedGradient";
pub(super) const WEIGHTS: &str = "SVMDetector";

pub(super) const KNOWN: [&str; 12] =
    [WINDOW, BLOCK, STRIDE, CELL, BINS, SIGMA, NORM, THRESHOLD, GAMMA, LEVELS, SIGNED, WEIGHTS];
const SIZES: [&str; 4] = [WINDOW, BLOCK, STRIDE, CELL];

/// How many values of a list are written on one line.
pub(super) const VALUES_PER_LINE: usize = 4;

/// The value of a field that is to be written to a model file.
pub(super) enum Value {
    One(String),
    List(Vec<String>),
}

/// The HOG fields that were found in one top-level node of a model file.
#[derive(Default)]
pub(super) struct Fields {
    /// Each field's values, separated by white space.
    texts: HashMap<&'static str, String>,
}

impl Fields {
    /// Starts a field with no values. Returns false if the node had that field already.
    pub(super) fn add(&mut self, field: &'static str) -> bool {
        self.texts.insert(field, String::new()).is_none()
    }

    pub(super) fn append(&mut self, field: &'static str, text: &str) {
        self.texts.entry(field).or_default().extend([text, " "]);
    }

    pub(super) fn count(&self) -> usize {
        self.texts.len()
    }

    pub(super) fn has_a_size(&self) -> bool {
        SIZES.iter().any(|field| self.texts.contains_key(field))
    }

    pub(super) fn has_all_required(&self) -> bool {
        SIZES.iter().chain(&[BINS, WEIGHTS]).all(|field| self.texts.contains_key(field))
    }

    /// Parses the values of a field, or returns `None` if it is absent. `kind` describes a valid
    /// value for the error message, as in "a finite number".
    pub(super) fn list<T>(
        &self,
        field: &'static str,
        kind: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<Vec<T>>, Problem> {
        let value = |(index, word)| {
            parse(word).ok_or_else(|| {
                invalid(
                    field,
                    format!("has {} as value {}, which is not {kind}", quote(word), index + 1),
                )
            })
        };
        let Some(mut text) = self.texts.get(field) else { return Ok(None) };
        let decoded;
        if let Some(encoded) = text.strip_prefix(binary::PREFIX) {
            decoded = binary::decode(encoded).map_err(|reason| invalid(field, reason))?;
            text = &decoded;
        }
        text.split_whitespace().enumerate().map(value).collect::<Result<_, _>>().map(Some)
    }

    /// Like `list`, for a field that must have exactly `N` values.
    pub(super) fn array<T, const N: usize>(
        &self,
        field: &'static str,
        kind: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<[T; N]>, Problem> {
        let miscounted = |values: Vec<T>| {
            invalid(field, format!("has {} value(s), but needs {N}", values.len()))
        };
        self.list(field, kind, parse)?
            .map(|values| values.try_into().map_err(miscounted))
            .transpose()
    }
}

/// A parser of the numbers that `allowed` accepts.
pub(super) fn number<T: FromStr>(allowed: impl Fn(&T) -> bool) -> impl Fn(&str) -> Option<T> {
    move |word| word.parse().ok().filter(&allowed)
}

pub(super) fn invalid(field: &'static str, reason: impl Into<String>) -> Problem {
    Problem::Field { field, reason: reason.into() }
}

/// Quotes and escapes the first 40 characters of `text`, for an error message.
pub(super) fn quote(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}

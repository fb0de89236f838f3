//! The fields of a model file, as text, whichever syntax it has.

use std::collections::HashMap;
use std::str::FromStr;

use super::{MAX_NESTING, Problem};

pub(super) const WINDOW: &str = "winSize";
pub(super) const BLOCK: &str = "blockSize";
pub(super) const STRIDE: &str = "blockStride";
pub(super) const CELL: &str = "cellSize";
pub(super) const BINS: &str = "nbins";
pub(super) const SIGMA: &str = "winSigma";
pub(super) const NORM: &str = "histogramNormType";
pub(super) const THRESHOLD: &str = "L2HysThreshold";
pub(super) const GAMMA: &str = "gammaCorrection";
pub(super) const SIGNED: &str = "signedGradient";
pub(super) const WEIGHTS: &str = "SVMDetector";

const KNOWN: [&str; 11] =
    [WINDOW, BLOCK, STRIDE, CELL, BINS, SIGMA, NORM, THRESHOLD, GAMMA, SIGNED, WEIGHTS];

/// A value to write.
pub(super) enum Value {
    One(String),
    List(Vec<String>),
}

/// Gathers the known fields of the first top-level node that has any, as a parser walks a file.
#[derive(Default)]
pub(super) struct Fields {
    /// Each field's values, parted by white space.
    texts: HashMap<&'static str, String>,
    /// 1 in the file's root, 2 in a top-level node, and 3 in a field.
    depth: usize,
    open: Option<&'static str>,
    latest: Option<&'static str>,
    complete: bool,
}

impl Fields {
    const FIELD_DEPTH: usize = 3;

    /// A node begins. The root and the items of a list have no name.
    pub(super) fn enter(&mut self, name: &str) -> Result<(), Problem> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(Problem::TooDeep);
        }
        if self.depth == Self::FIELD_DEPTH && !self.complete {
            self.open = KNOWN.into_iter().find(|known| *known == name);
            self.latest = self.open.or(self.latest);
            if let Some(field) = self.open
                && self.texts.insert(field, String::new()).is_some()
            {
                return Err(invalid(field, "is given twice"));
            }
        } else if let Some(field) = self.open
            && !matches!(name, "" | "_")
        {
            return Err(invalid(
                field,
                format!("must hold only numbers, but has a field {}", quote(name)),
            ));
        }
        Ok(())
    }

    pub(super) fn text(&mut self, text: &str) {
        if let Some(values) = self.open.and_then(|field| self.texts.get_mut(field)) {
            values.extend([text, " "]);
        }
    }

    pub(super) fn leave(&mut self) {
        self.depth = self.depth.saturating_sub(1);
        if self.depth < Self::FIELD_DEPTH {
            self.open = None;
        }
        self.complete |= self.depth < Self::FIELD_DEPTH - 1 && !self.texts.is_empty();
    }

    pub(super) fn is_inside_a_node(&self) -> bool {
        self.depth > 0
    }

    pub(super) fn syntax_error(&self, line: usize, reason: impl ToString) -> Problem {
        Problem::Syntax { line, after: self.latest, reason: reason.to_string() }
    }

    /// The values of a field, each of which must be `kind`.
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
        self.texts
            .get(field)
            .map(|text| text.split_whitespace().enumerate().map(value).collect())
            .transpose()
    }

    /// The same, for a field of exactly `N` values.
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

/// Text from the file, made short and printable.
fn quote(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}

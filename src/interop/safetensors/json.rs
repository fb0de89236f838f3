//! Parsing JSON one level at a time, so that limits are checked before memory is allocated.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{self, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::error::problem::FileProblem;
use crate::interop::stored::{Failure, check_count};

/// An object's keys, with the text of each value. Of two equal keys the later counts.
pub(super) type Members<'a> = BTreeMap<String, &'a RawValue>;

pub(super) fn invalid(what: &str, reason: impl fmt::Display) -> Failure {
    Failure::contents(FileProblem::Header, format!("its {what} is invalid: {reason}"))
}

pub(super) fn is_object(text: &[u8]) -> bool {
    text.trim_ascii_start().starts_with(b"{")
}

/// Parses one level of a JSON object, and fails if it has too many members. Errors call the object
/// `what`, and its members `counted`. The key `uncounted` does not count towards the limit.
pub(super) fn members<'a>(
    text: &'a [u8],
    what: &str,
    counted: &str,
    uncounted: Option<&str>,
) -> Result<Members<'a>, Failure> {
    // Check this first, because serde's error would quote the whole of a string that it found
    // instead.
    if !is_object(text) {
        return Err(invalid(what, "it is no JSON object"));
    }
    let (mut parser, mut refusal) = (serde_json::Deserializer::from_slice(text), None);
    let members = parser.deserialize_map(Collector { counted, uncounted, refusal: &mut refusal });
    let members = members.and_then(|members| parser.end().map(|()| members));
    members.map_err(|error| refusal.unwrap_or_else(|| invalid(what, error)))
}

struct Collector<'a> {
    counted: &'a str,
    uncounted: Option<&'a str>,
    /// The error for which the JSON parser was stopped early, if it was.
    refusal: &'a mut Option<Failure>,
}

impl<'de> Visitor<'de> for Collector<'_> {
    type Value = Members<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (mut members, mut count) = (Vec::new(), 0);
        let mut uncounted = self.uncounted;
        while let Some((key, value)) = map.next_entry::<String, _>()? {
            count += usize::from(uncounted.take_if(|uncounted| **uncounted == key).is_none());
            if let Err(failure) = check_count(self.counted, count) {
                *self.refusal = Some(failure);
                return Err(de::Error::custom("too many members"));
            }
            members.push((key, value));
        }
        Ok(members.into_iter().collect())
    }
}

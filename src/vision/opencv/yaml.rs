//! OpenCV's YAML.

use std::cell::Cell;

use saphyr_parser::{Event, Parser};

use super::fields::{Fields, Value};
use super::{Problem, TYPE_NAME, VALUES_PER_LINE};

/// How many characters the parser may read without reporting a node. It holds back all of a list
/// that might turn out to be a key, which takes 170 times the list's size in memory.
const MAX_LOOKAHEAD: usize = 1 << 20;

/// An open collection.
enum Collection {
    List,
    /// With the key whose value comes next, once that key has been read.
    Map(Option<String>),
}

pub(super) fn read(text: &str) -> Result<Fields, Problem> {
    let text = standardize(text);
    let mut fields = Fields::default();
    let mut open = Vec::new();
    let unreported = Cell::new(0);
    let characters = text.chars().take_while(|_| {
        unreported.set(unreported.get() + 1);
        unreported.get() <= MAX_LOOKAHEAD
    });
    let mut line = 1;
    for event in Parser::new_from_iter(characters) {
        if unreported.take() > MAX_LOOKAHEAD {
            let reason = "a value, a comment or a list that follows no key is longer than 1 MiB";
            return Err(fields.syntax_error(line, reason));
        }
        let (event, span) = event.map_err(|error| match error.info() {
            "recursion limit exceeded" => Problem::TooDeep,
            reason => fields.syntax_error(error.marker().line(), reason),
        })?;
        line = span.start.line();
        let name = match (&event, open.last_mut()) {
            (Event::Scalar(text, ..), Some(Collection::Map(key @ None))) => {
                *key = Some(text.to_string());
                continue;
            }
            (_, Some(Collection::Map(key))) => key.take().unwrap_or_default(),
            _ => String::new(),
        };
        match event {
            Event::Scalar(text, ..) => {
                fields.enter(&name)?;
                fields.text(&text);
                fields.leave();
            }
            Event::SequenceStart(..) => {
                fields.enter(&name)?;
                open.push(Collection::List);
            }
            Event::MappingStart(..) => {
                fields.enter(&name)?;
                open.push(Collection::Map(None));
            }
            Event::SequenceEnd | Event::MappingEnd => {
                fields.leave();
                open.pop();
            }
            Event::Alias(_) => {
                return Err(fields.syntax_error(line, "OpenCV's YAML has no aliases"));
            }
            _ => {}
        }
    }
    Ok(fields)
}

/// Mends what a YAML parser would refuse, and keeps the line numbers: OpenCV's `%YAML:1.0`, and
/// lists rewrapped without their indentation, which go back on their key's line.
fn standardize(text: &str) -> String {
    let mut standard = String::with_capacity(text.len());
    let (mut in_list, mut line_breaks) = (false, 0);
    for line in text.lines().flat_map(|line| line.split('\r')) {
        let code = line.split_once('#').map_or(line, |(code, _comment)| code);
        let value = code.split_once(':').map_or(code, |(_key, value)| value);
        if !in_list && code.trim_start().starts_with('[') && standard.trim_end().ends_with(':') {
            line_breaks +=
                standard.drain(standard.trim_end().len()..).filter(|&c| c == '\n').count();
            standard.push(' ');
        }
        in_list = (in_list || value.trim_start().starts_with('[')) && !code.contains(']');
        line_breaks += 1;
        if in_list {
            standard.extend([code, " "]);
        } else {
            standard.push_str(if line.starts_with("%YAML") { "" } else { line });
            standard.extend(std::iter::repeat_n('\n', std::mem::take(&mut line_breaks)));
        }
    }
    standard
}

pub(super) fn write(fields: &[(&str, Value)]) -> String {
    let mut text = format!("%YAML:1.0\n---\nhog: !!{TYPE_NAME}\n");
    for (name, value) in fields {
        text += &match value {
            Value::One(value) => format!("   {name}: {value}\n"),
            Value::List(values) => {
                let lines: Vec<_> =
                    values.chunks(VALUES_PER_LINE).map(|line| line.join(", ")).collect();
                format!("   {name}: [ {} ]\n", lines.join(",\n       "))
            }
        };
    }
    text
}

//! OpenCV's YAML.

use std::cell::Cell;

use saphyr_parser::{Event, Parser};

use super::fields::{VALUES_PER_LINE, Value};
use super::problem::Problem;
use super::search::{Search, TYPE_NAME};

/// How many characters the parser may read without reporting a node. The parser buffers all of a
/// list that might turn out to be a key, which takes 170 times the list's size in memory.
const MAX_LOOKAHEAD: usize = 1 << 20;

/// A YAML list or map whose end the parser has not reached yet.
enum Collection {
    List,
    /// A map, with the key whose value comes next, once that key has been read.
    Map(Option<String>),
}

/// Feeds the nodes of a YAML file to `search`. Each top-level node is parsed by itself: OpenCV's
/// dialect is not quite YAML, and a syntax error in another node must not hide the model.
pub(super) fn read(text: &str, search: &mut Search) -> Result<(), Problem> {
    let (mut node, mut first_line) = (String::new(), 1);
    for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        let is_top_level_key =
            line.starts_with(|c: char| c.is_alphabetic() || c == '_') && line.contains(':');
        if is_top_level_key {
            read_node(&std::mem::take(&mut node), first_line, search)?;
            first_line = number;
        }
        if search.is_over() {
            return Ok(());
        }
        node.extend([line, "\n"]);
    }
    read_node(&node, first_line, search)
}

fn read_node(text: &str, first_line: usize, search: &mut Search) -> Result<(), Problem> {
    let text = standardize(text);
    let mut open = Vec::new();
    let unreported = Cell::new(0);
    let characters = text.chars().take_while(|_| {
        unreported.set(unreported.get() + 1);
        unreported.get() <= MAX_LOOKAHEAD
    });
    let mut line = first_line;
    for event in Parser::new_from_iter(characters) {
        if unreported.take() > MAX_LOOKAHEAD {
            search.abandon(
                line,
                "a value, a comment or a list that follows no key is longer than 1 MiB",
            );
            break;
        }
        let (event, span) = match event {
            Ok(event) => event,
            Err(error) if error.info() == "recursion limit exceeded" => {
                return Err(Problem::TooDeep);
            }
            Err(error) => {
                search.abandon(first_line + error.marker().line() - 1, error.info());
                break;
            }
        };
        line = first_line + span.start.line() - 1;
        let name = match (&event, open.last_mut()) {
            (Event::Scalar(text, ..), Some(Collection::Map(key @ None))) => {
                *key = Some(text.to_string());
                continue;
            }
            (_, Some(Collection::Map(key))) => key.take().unwrap_or_default(),
            _ => String::new(),
        };
        let type_name = match &event {
            Event::Scalar(.., Some(tag))
            | Event::SequenceStart(.., Some(tag))
            | Event::MappingStart(.., Some(tag)) => &*tag.suffix,
            _ => "",
        };
        match &event {
            Event::Scalar(text, ..) => {
                search.enter(&name, type_name)?;
                search.text(text);
                search.leave();
            }
            Event::SequenceStart(..) => {
                search.enter(&name, type_name)?;
                open.push(Collection::List);
            }
            Event::MappingStart(..) => {
                search.enter(&name, type_name)?;
                open.push(Collection::Map(None));
            }
            Event::SequenceEnd | Event::MappingEnd => {
                search.leave();
                open.pop();
            }
            Event::Alias(_) => {
                search.abandon(line, "OpenCV's YAML has no aliases");
                break;
            }
            _ => {}
        }
    }
    Ok(())
}

/// Rewrites what a standard YAML parser would refuse, keeping the line numbers: OpenCV's
/// `%YAML:1.0` and `\'`, and lists that were rewrapped without their indentation, which go back on
/// their key's line.
fn standardize(text: &str) -> String {
    let pieces = text.split(r"\\").map(|piece| piece.replace(r"\'", "'"));
    let text = binary_as_lists(&pieces.collect::<Vec<_>>().join(r"\\"));
    let mut standard = String::with_capacity(text.len());
    let (mut in_list, mut line_breaks) = (false, 0);
    for line in text.lines() {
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

/// Turns each block of base64 into a list of its lines, so that a long block is not one value past
/// `MAX_LOOKAHEAD`.
fn binary_as_lists(text: &str) -> String {
    let (mut lists, mut in_block) = (String::with_capacity(text.len()), false);
    for line in text.lines().map(str::trim_end) {
        let content = line.trim_start();
        in_block &= !content.contains(':');
        if let Some(key) = line.strip_suffix("!!binary |") {
            in_block = true;
            lists.extend([key, "!!binary"]);
        } else if in_block && content.len() < line.len() && !content.starts_with('#') {
            lists.extend([&line[..line.len() - content.len()], "- ", content]);
        } else {
            lists.push_str(line);
        }
        lists.push('\n');
    }
    lists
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

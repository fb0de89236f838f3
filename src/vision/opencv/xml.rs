//! OpenCV's XML.

use quick_xml::Reader;
use quick_xml::events::Event;

use super::fields::{Fields, Value};
use super::{Problem, TYPE_NAME, VALUES_PER_LINE};

pub(super) fn read(text: &str) -> Result<Fields, Problem> {
    let line_at = |position: u64| {
        1 + text.bytes().take(position as usize).filter(|&byte| byte == b'\n').count()
    };
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut fields = Fields::default();
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) => fields.enter(tag.name().0)?,
            Ok(Event::End(_)) => fields.leave(),
            Ok(Event::Text(text)) => fields.text(&text),
            Ok(Event::CData(text)) => fields.text(&text),
            Ok(Event::GeneralRef(entity)) => match entity.resolve_char_ref() {
                Ok(Some(space)) if space.is_whitespace() => {}
                // Left as it is, so that it is refused wherever a number belongs.
                _ => fields.text(&format!("&{};", &*entity)),
            },
            Ok(Event::Eof) if fields.is_inside_a_node() => {
                return Err(
                    fields.syntax_error(line_at(u64::MAX), "the file ends before its closing tags")
                );
            }
            Ok(Event::Eof) => return Ok(fields),
            Ok(_) => {}
            Err(error) => return Err(fields.syntax_error(line_at(reader.error_position()), error)),
        }
    }
}

pub(super) fn write(fields: &[(&str, Value)]) -> String {
    let mut text =
        format!("<?xml version=\"1.0\"?>\n<opencv_storage>\n<hog type_id=\"{TYPE_NAME}\">\n");
    for (name, value) in fields {
        let value = match value {
            Value::One(value) => value,
            Value::List(values) => {
                let lines: Vec<_> =
                    values.chunks(VALUES_PER_LINE).map(|line| line.join(" ")).collect();
                &lines.join("\n    ")
            }
        };
        text += &format!("  <{name}>{value}</{name}>\n");
    }
    text + "</hog>\n</opencv_storage>\n"
}

//! OpenCV's XML.

use quick_xml::Reader;
use quick_xml::events::Event;

use super::fields::{VALUES_PER_LINE, Value};
use super::problem::Problem;
use super::search::{Search, TYPE_NAME};

pub(super) fn read(text: &str, search: &mut Search) -> Result<(), Problem> {
    let line_at = |position: u64| {
        1 + text.bytes().take(position as usize).filter(|&byte| byte == b'\n').count()
    };
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    while !search.is_over() {
        match reader.read_event() {
            Ok(Event::Start(tag)) => {
                let type_id = tag.try_get_attribute("type_id").ok().flatten();
                search
                    .enter(tag.name().0, type_id.as_ref().map_or("", |type_id| &type_id.value))?;
            }
            Ok(Event::End(_)) => search.leave(),
            Ok(Event::Text(text)) => search.text(&text),
            Ok(Event::CData(text)) => search.text(&text),
            Ok(Event::GeneralRef(entity)) => match entity.resolve_char_ref() {
                Ok(Some(space)) if space.is_whitespace() => {}
                // Keep any other entity as text, so that it is refused wherever a number belongs.
                _ => search.text(&format!("&{};", &*entity)),
            },
            Ok(Event::Eof) => {
                if search.is_inside_a_node() {
                    search.abandon(line_at(u64::MAX), "the file ends before its closing tags");
                }
                break;
            }
            Ok(_) => {}
            Err(error) => {
                search.abandon(line_at(reader.error_position()), error);
                break;
            }
        }
    }
    Ok(())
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

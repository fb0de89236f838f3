//! The lists that OpenCV writes in base64: a header that names a type, then little-endian numbers.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use half::f16;

/// The type name that marks a base64 list in YAML and XML.
pub(super) const TYPE_NAME: &str = "binary";
/// The prefix of a base64 list in JSON. `Fields` uses it to mark such a list, whatever the file's
/// syntax.
pub(super) const PREFIX: &str = "$base64$";

const HEADER_BYTES: usize = 24;

/// Decodes a base64 list into decimal numbers separated by spaces, or says what is wrong with it.
pub(super) fn decode(text: &str) -> Result<String, String> {
    let joined: String = text.split_whitespace().collect();
    let bytes = STANDARD.decode(joined).map_err(|error| format!("is not valid base64: {error}"))?;
    let (header, data) =
        bytes.split_at_checked(HEADER_BYTES).ok_or("ends within its base64 header")?;
    let header = String::from_utf8_lossy(header);
    // The header may have a count before the type's letter, as in `2i` for pairs.
    match header.trim_end_matches([' ', '\0']).trim_start_matches(|c: char| c.is_ascii_digit()) {
        "u" => words(data, u8::from_le_bytes),
        "c" => words(data, i8::from_le_bytes),
        "w" => words(data, u16::from_le_bytes),
        "s" => words(data, i16::from_le_bytes),
        "i" => words(data, i32::from_le_bytes),
        "h" => words(data, |bytes| f16::from_le_bytes(bytes).to_f32()),
        "f" => words(data, f32::from_le_bytes),
        "d" => words(data, f64::from_le_bytes),
        other => Err(format!("holds base64 of type {other:?}, which is not one kind of number")),
    }
}

/// Formats the numbers in `data`, separated by spaces. It uses `Debug`, which parses back exactly
/// and, unlike `Display`, is short for any exponent.
fn words<T: std::fmt::Debug, const SIZE: usize>(
    data: &[u8],
    number: fn([u8; SIZE]) -> T,
) -> Result<String, String> {
    let (numbers, []) = data.as_chunks() else {
        return Err("ends within a number of its base64".into());
    };
    Ok(numbers.iter().map(|&bytes| format!("{:?} ", number(bytes))).collect())
}

//! Keeping messages short, whatever the file that they quote holds.

/// How many characters are kept at each end of a long text that is shortened for an error message.
const KEPT_AT_EACH_END: usize = 200;

/// `text`, with an ellipsis for its middle if it is long. A message often ends with the cause.
pub(crate) fn abridge(text: &str) -> String {
    let mut boundaries = text.char_indices().map(|(position, _)| position);
    match (boundaries.nth(KEPT_AT_EACH_END), boundaries.nth_back(KEPT_AT_EACH_END - 1)) {
        (Some(head), Some(tail)) => format!("{}…{}", &text[..head], &text[tail..]),
        _ => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_text_loses_its_middle() {
        let (head, tail) = ("α".repeat(200), "ω".repeat(200));
        assert_eq!(abridge(&format!("{head}{tail}")), format!("{head}{tail}"));
        assert_eq!(abridge(&format!("{head}middle{tail}")), format!("{head}…{tail}"));
    }
}

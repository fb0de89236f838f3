//! Quoting the user's expressions in errors.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};

/// Tokens on one line, spaced as in their source. `stringify!` would make `& bits` of `&bits`.
pub fn as_written(tokens: TokenStream) -> String {
    let (mut text, mut previous) = (String::new(), None);
    for token in tokens {
        if previous.replace(token.span()).is_some_and(|previous| !touch(previous, token.span())) {
            text.push(' ');
        }
        let TokenTree::Group(group) = token else {
            text += &token.to_string();
            continue;
        };
        let inner = as_written(group.stream());
        text += &match group.delimiter() {
            Delimiter::Parenthesis => format!("({inner})"),
            Delimiter::Bracket => format!("[{inner}]"),
            Delimiter::Brace => format!("{{ {inner} }}"),
            Delimiter::None => inner,
        };
    }
    text
}

/// Whether `left` ends exactly where `right` starts. Always false in this crate's unit tests, where
/// spans have no positions.
fn touch(left: Span, right: Span) -> bool {
    let position = |span: proc_macro::Span| (span.line(), span.column());
    proc_macro::is_available() && position(left.unwrap().end()) == position(right.unwrap().start())
}

//! Tokens, and the brackets and commas that group them.

use std::rc::Rc;
use std::slice;

use super::location::Location;

pub const PARENTHESES: [&str; 2] = ["(", ")"];
pub const BRACES: [&str; 2] = ["{", "}"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Word,
    /// A macro's name met inside its own expansion, which C never expands again.
    SpentWord,
    Number,
    /// A string or character literal.
    Quoted,
    Symbol,
    /// A placeholder for text that differs between devices. Its location is that of the directive
    /// to blame.
    Doubt,
    /// A placeholder for text that differs between devices, but only in qualifiers that do not
    /// matter to the host.
    HarmlessDoubt,
    /// A marker that starts the branches of an `#if` that only the device can decide.
    Fork,
    /// A marker that ends one branch of an `#if` that only the device can decide.
    EndOfArm,
    /// A marker that follows the last branch of an `#if` that only the device can decide.
    Join,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: Rc<str>,
    pub at: Location,
    pub after_space: bool,
    /// The comment directly above or before the token, with its delimiters.
    pub comment: Option<Rc<str>>,
    /// If the token is a placeholder for device-dependent text (`Kind::Doubt`), the start of the
    /// text that some device has in its place.
    pub excerpt: Option<Excerpt>,
}

/// The start of the text that a placeholder for device-dependent text (`Kind::Doubt`) stands for.
/// It serves only to name things in messages.
#[derive(Clone, Debug)]
pub struct Excerpt(Rc<Vec<Token>>);

impl Excerpt {
    /// The most tokens that an excerpt keeps, which is more than any usual parameter has.
    const LENGTH: usize = 32;

    /// The excerpt of the first alternative that has any text. It holds no excerpts itself.
    pub fn of_first<'t>(alternatives: impl IntoIterator<Item = &'t [Token]>) -> Option<Self> {
        let text = alternatives.into_iter().find(|text| !text.is_empty())?;
        let tokens = text.iter().flat_map(Token::example).take(Self::LENGTH);
        Some(Self(Rc::new(tokens.cloned().collect())))
    }

    pub fn tokens(&self) -> &[Token] {
        &self.0
    }
}

impl PartialEq for Excerpt {
    fn eq(&self, other: &Self) -> bool {
        same_text(&self.0, &other.0)
    }
}

impl Token {
    pub fn new(kind: Kind, text: &str, at: &Location) -> Self {
        let (text, at) = (text.into(), at.clone());
        Self { kind, text, at, after_space: false, comment: None, excerpt: None }
    }

    /// The tokens that one device sees here: for a placeholder of device-dependent text, the start
    /// of that text, and otherwise the token itself.
    pub fn example(&self) -> &[Self] {
        self.excerpt.as_ref().map_or(slice::from_ref(self), Excerpt::tokens)
    }

    pub fn is(&self, text: &str) -> bool {
        *self.text == *text
    }

    pub fn is_word(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::SpentWord)
    }

    pub fn is_doubt(&self) -> bool {
        matches!(self.kind, Kind::Doubt | Kind::HarmlessDoubt)
    }

    pub fn is_kernel_keyword(&self) -> bool {
        matches!(self.text.as_bytes(), b"kernel" | b"__kernel")
    }

    pub fn is_attribute_keyword(&self) -> bool {
        matches!(self.text.as_bytes(), b"__attribute__" | b"__attribute")
    }

    /// Whether this is a qualifier that changes nothing for the host.
    pub fn is_harmless(&self) -> bool {
        self.kind == Kind::HarmlessDoubt
            || matches!(
                &*self.text,
                "restrict" | "__restrict" | "__restrict__" | "volatile" | "register"
            )
    }
}

/// The tokens as text, spaced as they were written.
pub fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.after_space && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(&token.text);
    }
    text
}

pub fn same_text(a: &[Token], b: &[Token]) -> bool {
    a.iter().map(|a| &a.text).eq(b.iter().map(|b| &b.text))
}

/// The number of tokens from an opening `(` through its matching `)`. `None` if `tokens` does not
/// start with such a group.
pub fn group_length(tokens: &[Token]) -> Option<usize> {
    length_between(PARENTHESES, tokens)
}

fn length_between([open, close]: [&str; 2], tokens: &[Token]) -> Option<usize> {
    let mut depth = 0_usize;
    for (index, token) in tokens.iter().enumerate() {
        match &*token.text {
            text if text == open => depth += 1,
            _ if depth == 0 => break,
            text if text == close && depth == 1 => return Some(index + 1),
            text if text == close => depth -= 1,
            _ => {}
        }
    }
    None
}

/// If `tokens` starts with a pair of these brackets, takes it off and returns what is inside.
pub fn take_enclosed<'t>(brackets: [&str; 2], tokens: &mut &'t [Token]) -> Option<&'t [Token]> {
    let (group, rest) = tokens.split_at(length_between(brackets, tokens)?);
    *tokens = rest;
    Some(&group[1..group.len() - 1])
}

/// Splits at the commas that are outside parentheses, as the preprocessor does.
pub fn split_at_commas(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    split_outside(PARENTHESES, ",", tokens)
}

/// Splits the body of a struct or union at its own semicolons, and not at those of nested bodies.
pub fn split_into_members(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    split_outside(BRACES, ";", tokens).filter(|member| !member.is_empty())
}

fn split_outside<'t>(
    [open, close]: [&str; 2],
    separator: &str,
    tokens: &'t [Token],
) -> impl Iterator<Item = &'t [Token]> {
    let mut depth = 0_usize;
    tokens.split(move |token| {
        depth = (depth + usize::from(token.is(open))).saturating_sub(token.is(close).into());
        depth == 0 && token.is(separator)
    })
}

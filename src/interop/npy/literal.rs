//! A parser for the Python literals that a `.npy` header is written in.

use std::fmt;

/// The deepest nesting of literals that is accepted. The header of an array of numbers has two
/// levels, and that of records with array fields has four.
const MAX_NESTING: usize = 4;

#[derive(PartialEq)]
pub(super) enum Literal<'a> {
    Text(&'a str),
    /// A non-negative integer. Larger values than `u64::MAX` saturate.
    Number(u64),
    Bool(bool),
    Tuple(Vec<Self>),
    List(Vec<Self>),
    Dictionary(Vec<(Self, Self)>),
}

/// Reads the one literal that `text` holds. An error is a sentence about the header.
pub(super) fn parse(text: &str) -> Result<Literal<'_>, String> {
    let mut parser = Parser { rest: text, depth: 0 };
    let literal = parser.literal()?;
    if parser.rest.trim_start().is_empty() { Ok(literal) } else { Err(parser.unexpected()) }
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn literal(&mut self) -> Result<Literal<'a>, String> {
        if self.take("True") {
            Ok(Literal::Bool(true))
        } else if self.take("False") {
            Ok(Literal::Bool(false))
        } else if self.take("'") {
            self.text('\'')
        } else if self.take("\"") {
            self.text('"')
        } else if self.take("(") {
            self.items(")", Self::literal).map(Literal::Tuple)
        } else if self.take("[") {
            self.items("]", Self::literal).map(Literal::List)
        } else if self.take("{") {
            self.items("}", Self::entry).map(Literal::Dictionary)
        } else {
            self.number()
        }
    }

    /// Reads a string up to and past the closing `quote`. Escapes are refused, as no numeric dtype
    /// needs one.
    fn text(&mut self, quote: char) -> Result<Literal<'a>, String> {
        let end = self.rest.find([quote, '\\']).unwrap_or(self.rest.len());
        let (text, rest) = self.rest.split_at(end);
        self.rest = rest;
        self.rest = rest.strip_prefix(quote).ok_or_else(|| self.unexpected())?;
        Ok(Literal::Text(text))
    }

    fn number(&mut self) -> Result<Literal<'a>, String> {
        let rest = self.rest.trim_start_matches(|character: char| character.is_ascii_digit());
        let digits = &self.rest[..self.rest.len() - rest.len()];
        if digits.is_empty() {
            return Err(self.unexpected());
        }
        // Python 2 wrote `3L` for 3.
        self.rest = rest.strip_prefix('L').unwrap_or(rest);
        Ok(Literal::Number(digits.parse().unwrap_or(u64::MAX)))
    }

    fn entry(&mut self) -> Result<(Literal<'a>, Literal<'a>), String> {
        let key = self.literal()?;
        self.expect(":")?;
        Ok((key, self.literal()?))
    }

    /// Reads items with commas between them, up to and past `closing`.
    fn items<T>(
        &mut self,
        closing: &str,
        item: impl Fn(&mut Self) -> Result<T, String>,
    ) -> Result<Vec<T>, String> {
        if self.depth == MAX_NESTING {
            return Err(format!("its header nests more than {MAX_NESTING} levels"));
        }
        self.depth += 1;
        let mut items = Vec::new();
        while !self.take(closing) {
            items.push(item(self)?);
            if !self.take(",") {
                self.expect(closing)?;
                break;
            }
        }
        self.depth -= 1;
        Ok(items)
    }

    /// Skips white space, and then `word` if it is next.
    fn take(&mut self, word: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(word).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, word: &str) -> Result<(), String> {
        if self.take(word) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn unexpected(&self) -> String {
        match self.rest.trim_start().chars().next() {
            Some(character) => format!("its header is invalid: unexpected {character:?}"),
            None => "its header is invalid: it stops short".into(),
        }
    }
}

/// Prints the literal in Python's syntax.
impl fmt::Display for Literal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let joined =
            |items: &[Self]| items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Self::Text(text) => write!(f, "'{text}'"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Bool(value) => f.write_str(if *value { "True" } else { "False" }),
            Self::Tuple(items) if items.len() == 1 => write!(f, "({},)", items[0]),
            Self::Tuple(items) => write!(f, "({})", joined(items)),
            Self::List(items) => write!(f, "[{}]", joined(items)),
            Self::Dictionary(entries) => {
                let entries: Vec<_> =
                    entries.iter().map(|(key, value)| format!("{key}: {value}")).collect();
                write!(f, "{{{}}}", entries.join(", "))
            }
        }
    }
}

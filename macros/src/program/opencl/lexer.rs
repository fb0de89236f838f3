//! Splits text into logical lines of tokens.

use std::ops::Range;
use std::rc::Rc;

use super::location::Location;
use super::problem::Problem;
use super::token::{Kind, Token};

/// A logical line, as the preprocessor sees it: it continues past a newline that follows a
/// backslash or is inside a block comment.
pub struct Line {
    pub tokens: Vec<Token>,
    /// The line's byte range in the text, newline included.
    pub bytes: Range<usize>,
    /// The line number of the line that follows this one.
    pub next_number: usize,
}

impl Line {
    /// The name of the directive on this line, and what follows the name.
    pub fn directive(&self) -> Option<(&Token, &[Token])> {
        match &self.tokens[..] {
            [hash, name, rest @ ..] if hash.is("#") => Some((name, rest)),
            [hash] if hash.is("#") => Some((hash, &[])),
            _ => None,
        }
    }
}

/// Splits `text` into logical lines. Its lines must end in `\n`, and the first is at `start`.
pub fn lines(text: &str, start: &Location) -> Result<Vec<Line>, Problem> {
    let mut joined = String::with_capacity(text.len());
    let mut starts = Vec::new();
    let mut original = 0;
    for line in text.split_inclusive('\n') {
        starts.push((joined.len(), original));
        original += line.len();
        let continued = line.trim_end_matches([' ', '\t', '\n']).strip_suffix('\\');
        joined.push_str(continued.unwrap_or(line));
    }
    let mut lexer = Lexer {
        text: &joined,
        position: 0,
        starts: &starts,
        line: 0,
        start,
        comment: String::new(),
        letters: (0..128).map(|code| char::from(code).to_string().into()).collect(),
    };
    let mut lines = Vec::new();
    let mut first = 0;
    while lexer.position < joined.len() {
        let tokens = lexer.logical_line()?;
        let next = lexer.line_of(lexer.position - 1) + 1;
        let end = starts.get(next).map_or(text.len(), |start| start.1);
        lines.push(Line { tokens, bytes: first..end, next_number: start.line + next });
        first = end;
    }
    Ok(lines)
}

struct Lexer<'a> {
    /// The text with continued lines joined.
    text: &'a str,
    position: usize,
    /// Where each physical line starts: in `text`, and in the original.
    starts: &'a [(usize, usize)],
    line: usize,
    start: &'a Location,
    /// The comments since the last token or blank line.
    comment: String,
    /// A shared string for each ASCII character. Most tokens are one byte, and so need no
    /// allocation.
    letters: Vec<Rc<str>>,
}

impl Lexer<'_> {
    /// The index of the physical line that holds `position`. Successive calls must not go
    /// backwards.
    fn line_of(&mut self, position: usize) -> usize {
        while self.line + 1 < self.starts.len() && self.starts[self.line + 1].0 <= position {
            self.line += 1;
        }
        self.line
    }

    fn location(&mut self) -> Location {
        Location {
            file: Rc::clone(&self.start.file),
            line: self.start.line + self.line_of(self.position),
        }
    }

    fn logical_line(&mut self) -> Result<Vec<Token>, Problem> {
        let mut tokens = Vec::new();
        let mut after_space = true;
        let mut blank = true;
        loop {
            let rest = &self.text[self.position..];
            let comment_length = match rest.as_bytes() {
                [] => break,
                [b'\n', ..] => {
                    self.position += 1;
                    break;
                }
                [b' ' | b'\t' | 0x0b | 0x0c | 0x1a, ..] => {
                    self.position += 1;
                    after_space = true;
                    continue;
                }
                [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
                [b'/', b'*', ..] => match rest[2..].find("*/") {
                    Some(inside) => inside + 4,
                    None => {
                        let at = self.location();
                        return Err(at.problem("this comment never ends", "close it with `*/`"));
                    }
                },
                _ => {
                    tokens.push(self.token(after_space));
                    after_space = false;
                    continue;
                }
            };
            if tokens.is_empty() {
                self.comment.push_str(&rest[..comment_length]);
                self.comment.push('\n');
            }
            self.position += comment_length;
            (after_space, blank) = (true, false);
        }
        if blank {
            self.comment.clear();
        }
        Ok(tokens)
    }

    fn token(&mut self, after_space: bool) -> Token {
        let rest = &self.text[self.position..];
        let (kind, length) = first_token(rest);
        let token = Token {
            kind,
            text: match rest.as_bytes() {
                [letter, ..] if length == 1 => Rc::clone(&self.letters[usize::from(*letter)]),
                _ => rest[..length].into(),
            },
            at: self.location(),
            after_space,
            comment: (!self.comment.is_empty()).then(|| self.comment.as_str().into()),
            excerpt: None,
        };
        self.comment.clear();
        self.position += length;
        token
    }
}

/// The kind and length of the token that starts `text`, which is not empty.
pub fn first_token(text: &str) -> (Kind, usize) {
    let bytes = text.as_bytes();
    let mut length = 1;
    let kind = match bytes {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            while let [before, next, ..] = bytes[length - 1..]
                && (is_word_byte(next)
                    || matches!(
                        (before, next),
                        (_, b'.') | (b'e' | b'E' | b'p' | b'P', b'+' | b'-')
                    ))
            {
                length += 1;
            }
            Kind::Number
        }
        [first, ..] if is_word_byte(*first) => {
            while length < bytes.len() && is_word_byte(bytes[length]) {
                length += 1;
            }
            Kind::Word
        }
        // A quote that is never closed, as in the prose of an `#if 0`, takes the rest of its line.
        [quote @ (b'"' | b'\''), ..] => {
            let mut escaped = false;
            while length < bytes.len() && bytes[length] != b'\n' {
                let byte = bytes[length];
                length += 1;
                if byte == *quote && !escaped {
                    break;
                }
                escaped = byte == b'\\' && !escaped;
            }
            Kind::Quoted
        }
        _ => {
            length = match bytes {
                [b'.', b'.', b'.', ..] => 3,
                [b'<' | b'>' | b'=' | b'!', b'=', ..] => 2,
                [a @ (b'#' | b'&' | b'|' | b'<' | b'>'), b, ..] if a == b => 2,
                _ => 1,
            };
            Kind::Symbol
        }
    };
    (kind, length)
}

fn is_word_byte(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | 0x80..)
}

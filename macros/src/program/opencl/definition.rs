//! One `#define`.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

use super::location::Location;
use super::problem::Problem;
use super::token::{Token, group_length, same_text, split_at_commas};

pub struct Definition {
    /// Each parameter's position; `None` if the macro takes no parentheses.
    pub parameters: Option<HashMap<Rc<str>, usize>>,
    /// Whether the last parameter takes all remaining arguments.
    pub variadic: bool,
    pub body: Vec<Token>,
    /// Set while the macro's expansion is being rescanned, during which C does not expand it again.
    pub expanding: Cell<bool>,
}

impl Definition {
    /// Reads what follows `#define`.
    pub fn parse(tokens: &[Token], at: &Location) -> Result<(Rc<str>, Self), Problem> {
        let malformed = || {
            at.problem(
                "this `#define` is malformed",
                "write `#define NAME text` or `#define NAME(a, b) text`",
            )
        };
        let (name, mut body) = tokens.split_first().ok_or_else(malformed)?;
        let mut parameters = None;
        let mut variadic = false;
        if (body.first()).is_some_and(|open| open.is("(") && !open.after_space) {
            let length = group_length(body).ok_or_else(malformed)?;
            let list = &body[1..length - 1];
            let names = parameters.insert(HashMap::new());
            for parameter in split_at_commas(list).filter(|_| !list.is_empty()) {
                let name = match parameter {
                    _ if variadic => return Err(malformed()),
                    [dots] if dots.is("...") => "__VA_ARGS__".into(),
                    [name] if name.is_word() => Rc::clone(&name.text),
                    [name, dots] if name.is_word() && dots.is("...") => Rc::clone(&name.text),
                    _ => return Err(malformed()),
                };
                variadic = parameter.iter().any(|token| token.is("..."));
                if names.insert(name, names.len()).is_some() {
                    return Err(malformed());
                }
            }
            body = &body[length..];
        }
        let mut ends = body.first().into_iter().chain(body.last());
        if !name.is_word() || ends.any(|end| end.is("##")) {
            return Err(malformed());
        }
        let definition =
            Self { parameters, variadic, body: body.to_vec(), expanding: Cell::new(false) };
        Ok((Rc::clone(&name.text), definition))
    }

    /// The position of the parameter that `token` names.
    pub fn parameter(&self, token: &Token) -> Option<usize> {
        let parameters = self.parameters.as_ref().filter(|_| token.is_word())?;
        parameters.get(&token.text).copied()
    }
}

impl PartialEq for Definition {
    fn eq(&self, other: &Self) -> bool {
        self.parameters == other.parameters
            && self.variadic == other.variadic
            && same_text(&self.body, &other.body)
    }
}

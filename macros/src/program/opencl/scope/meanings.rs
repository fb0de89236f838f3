//! A symbol table in which each branch of a device-dependent `#if` may define the same name.

use std::collections::HashMap;
use std::rc::Rc;

use super::super::location::Location;
use super::super::problem::Problem;
use super::super::token::Token;

/// A table from names to their definitions, or to the error that using the name gives.
pub struct Meanings<T>(HashMap<Rc<str>, Defined<T>>);

/// A name's definition, and the device-dependent directive, if any, that it is under.
type Defined<T> = (Result<T, Problem>, Option<Location>);

impl<T: Clone + PartialEq> Meanings<T> {
    pub fn new() -> Self {
        Self(HashMap::new())
    }

    pub fn get(&self, name: &str) -> Option<Result<T, Problem>> {
        self.0.get(name).map(|(meaning, _)| meaning.clone())
    }

    /// Defines `name`. It may be defined again, as in each branch of an `#if`, but if the
    /// definitions differ, using it is an error.
    pub fn define(
        &mut self,
        name: &Token,
        mut new: Result<T, Problem>,
        directive: Option<&Location>,
    ) {
        if let Some((old, earlier)) = self.0.get(&name.text) {
            let what = format!("`{}`", name.text);
            new = match directive.or(earlier.as_ref()) {
                _ if *old == new => old.clone(),
                Some(directive) => Err(Problem::undecided(&what, directive)),
                None => Err(Problem::new(
                    format!("{what} is defined again, differently, at {}", name.at),
                    "remove one of the definitions",
                )),
            };
        }
        self.0.insert(Rc::clone(&name.text), (new, directive.cloned()));
    }
}

//! A table of names that the arms of an undecided condition may each define.

use std::collections::HashMap;
use std::rc::Rc;

use super::super::location::Location;
use super::super::problem::Problem;
use super::super::token::Token;

/// What each name means.
pub struct Meanings<T>(HashMap<Rc<str>, Defined<T>>);

/// A meaning, and the undecided directive, if any, under which it was defined.
type Defined<T> = (Result<T, Problem>, Option<Location>);

impl<T: Clone + PartialEq> Meanings<T> {
    pub fn new() -> Self {
        Self(HashMap::new())
    }

    pub fn get(&self, name: &str) -> Option<Result<T, Problem>> {
        self.0.get(name).map(|(meaning, _)| meaning.clone())
    }

    /// A name may be defined again, as in each arm of a fork, if the definitions agree.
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

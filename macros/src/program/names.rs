//! Turns C names into Rust ones.

use std::collections::HashSet;

use proc_macro2::{Ident, Span};

/// Words that cannot be identifiers, even raw ones.
const FORBIDDEN: [&str; 5] = ["_", "crate", "self", "Self", "super"];

/// Identifiers that share a scope.
pub struct Names(HashSet<String>);

impl Names {
    pub fn new(taken: impl IntoIterator<Item: Into<String>>) -> Self {
        Self(taken.into_iter().map(Into::into).collect())
    }

    /// A new identifier: `name`, raw if it is a keyword, with `_` added until it is free.
    pub fn fresh(&mut self, name: &str, span: Span) -> Ident {
        let mut name = name.to_owned();
        if !name.is_ascii() && syn::parse_str::<Ident>(&name).is_err() || name.contains('$') {
            name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        }
        while FORBIDDEN.contains(&&*name) || !self.0.insert(name.clone()) {
            name.push('_');
        }
        // The compiler takes a raw identifier that is no keyword for the plain one, and shows it so.
        Ident::new_raw(&name, span)
    }

    /// The identifier for a name that [`new`](Self::new) kept from others.
    pub fn reserved(&mut self, name: &str, span: Span) -> Ident {
        self.0.remove(name);
        self.fresh(name, span)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_c_name_gets_a_rust_name_of_its_own() {
        let mut names = Names::new(["new"]);
        let fresh = ["new", "new_", "self", "_", "match", "a$b", "größe", "a×b"]
            .map(|name| names.fresh(name, Span::call_site()).to_string().replace("r#", ""));
        assert_eq!(fresh, ["new_", "new__", "self_", "__", "match", "a_b", "größe", "a_b_"]);
    }
}

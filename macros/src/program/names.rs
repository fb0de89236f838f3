//! Turns C names into Rust ones.

use std::collections::HashMap;

use proc_macro2::{Ident, Span};

/// Words that cannot be identifiers, even raw ones.
const FORBIDDEN: [&str; 5] = ["_", "crate", "self", "Self", "super"];

/// Identifiers that share a scope, each with the number of times that it has been asked for.
pub struct Names(HashMap<String, usize>);

impl Names {
    pub fn new(taken: impl IntoIterator<Item: Into<String>>) -> Self {
        Self(taken.into_iter().map(|name| (name.into(), 1)).collect())
    }

    /// A new identifier: `name`, raw if it is a keyword, and numbered if it is taken.
    pub fn fresh(&mut self, name: &str, span: Span) -> Ident {
        let mut name = name.to_owned();
        if !name.is_ascii() && syn::parse_str::<Ident>(&name).is_err() || name.contains('$') {
            name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        }
        if FORBIDDEN.contains(&&*name) {
            name.push('_');
        }
        let count = self.0.entry(name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            name = format!("{name}_{count}");
            return self.fresh(&name, span);
        }
        // The compiler treats a raw identifier that is not a keyword as the plain one, and prints
        // it without `r#`, so every name can be raw.
        Ident::new_raw(&name, span)
    }

    /// The identifier for a name that was passed to [`new`](Self::new) to reserve it.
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
        let fresh = ["new", "new_2", "self", "_", "match", "a$b", "größe", "a×b"]
            .map(|name| names.fresh(name, Span::call_site()).to_string().replace("r#", ""));
        assert_eq!(fresh, ["new_2", "new_2_2", "self_", "__", "match", "a_b", "größe", "a_b_2"]);
    }
}

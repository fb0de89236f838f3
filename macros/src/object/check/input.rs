//! Checks the key `input:`.

use syn::ext::IdentExt;
use syn::{Ident, Result, Type};

use super::refusal::refuse;
use crate::object::spec::{Body, word};

/// The name of the struct that the `input:` key of a `cl_object!` declaration asks for.
pub fn struct_name((key, value): (Ident, Type), kind: &Ident, body: &Body) -> Result<Ident> {
    if !matches!(body, Body::Parts(_)) {
        return refuse(
            key,
            "`input:` needs `parts:`, as a kind of one array is an input already: remove this",
        );
    }
    let kind = kind.unraw();
    let Some(name) = word(&value) else {
        return refuse(
            value,
            format!(
                "`input:` names a new struct, which gets the kind's generics: write one word, as in `input: {kind}Input`"
            ),
        );
    };
    if ["", "Parts", "PartsMut"].iter().any(|suffix| name.unraw() == format!("{kind}{suffix}")) {
        return refuse(
            name,
            format!(
                "the spec already declares `{name}`: choose another name, such as `{kind}Input`"
            ),
        );
    }
    Ok(name.clone())
}

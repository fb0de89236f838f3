//! Checks that no two generated methods of a kind have the same name.

use std::collections::HashMap;

use syn::ext::IdentExt;
use syn::{Ident, Result};

use super::parameters::UNKEEP;
use super::refusal::refuse;
use crate::object::spec::{Body, Spec};

const EVERY_KIND: &str = "new clear copy_from size_in_bytes scheduler";
const ONE_ARRAY: &str = "map map_read map_overwrite map_async map_read_async fill to_vec \
    copy_to_slice copy_from_slice view view_mut shape num_elements cl_buffer";
const OWNERS: &str = "new_on set_scheduler";
const VIEWS: &str = "origin parent_shape parent";
const PARTS: &str = "parts parts_mut";

pub fn check(spec: &Spec) -> Result<()> {
    let fixed = match spec.body {
        Body::Owner(_) => [EVERY_KIND, ONE_ARRAY, OWNERS],
        Body::View(..) => [EVERY_KIND, ONE_ARRAY, VIEWS],
        Body::Parts(_) => [EVERY_KIND, PARTS, OWNERS],
    };
    let fixed = fixed.into_iter().flat_map(str::split_whitespace);
    let mut taken: HashMap<_, _> =
        fixed.map(|name| (name.to_owned(), "the object's own method".to_owned())).collect();
    let mut claim = |method: &Ident, role: &str, source: &Ident, fix: &str| {
        let holder = format!("the {role} of `{source}`");
        match taken.insert(method.unraw().to_string(), holder) {
            Some(other) => {
                refuse(source, format!("the {role} `{method}` would collide with {other}: {fix}"))
            }
            None => Ok(()),
        }
    };
    for parameter in spec.kept() {
        let name = &parameter.name;
        claim(name, "getter", name, &format!("rename it, or {UNKEEP}"))?;
        if let Some(setter) = parameter.setter() {
            claim(&setter, "setter", name, "rename it, or remove its `mut`")?;
        }
    }
    if let Body::Parts(parts) = &spec.body {
        for part in parts {
            claim(&part.name, "method", &part.name, "rename the part")?;
            claim(&part.name_mut(), "method", &part.name, "rename the part")?;
        }
    }
    Ok(())
}

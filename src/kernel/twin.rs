//! Twins: structs that both the OpenCL C source and Rust declare. The driver's compiler confirms
//! that the two layouts agree.

use std::collections::HashMap;

use super::probes::Probes;
use crate::element::{DataType, ElementType, Lanes, Member};
use crate::error::problem::BuildProblem;
use crate::error::{Error, Result};
use crate::scheduler::Context;

/// A struct that the OpenCL C source declares, as `cl_program!` read it, and the Rust struct that
/// should match it.
#[derive(Debug)]
pub struct Twin {
    /// The struct's name in the source, such as `Spot` or `struct spot`.
    pub c_name: &'static str,
    /// The Rust struct.
    pub element: &'static ElementType,
    /// The struct's alignment in OpenCL C, which aligns vectors more strictly than Rust does.
    pub alignment: usize,
    /// The fields that the source declares, including those of nested structs.
    pub fields: &'static [TwinField],
}

/// One field of a struct that the OpenCL C source declares.
#[derive(Debug)]
pub struct TwinField {
    /// The field's path from the outermost struct, as `offsetof` takes it.
    pub path: &'static str,
    /// The field's OpenCL C type, or an empty string if only its size can be confirmed.
    pub c_type: &'static str,
    /// The scalar type that the field is made of. Empty for a struct.
    pub number: &'static str,
}

/// An OpenCL C constant expression that should be true, and the message to report if it is not.
type Claim = (String, String);

impl Twin {
    /// Fails unless each struct in `twins` has the same size and field offsets in the OpenCL C
    /// source as in Rust. Any fields that only Rust has then lie in the C struct's padding.
    pub(super) fn verify_all(twins: &[Self], probes: &Probes, context: &Context) -> Result<()> {
        let claims: Vec<_> = twins.iter().map(Self::claims).collect::<Result<_>>()?;
        if probes.first_false(context, claims.iter().flatten())?.is_none() {
            return Ok(());
        }
        for (twin, claims) in twins.iter().zip(&claims) {
            // Skip a struct that this build lacks: it may be under an `#if` that is false for this
            // device.
            if probes.holds(context, &format!("sizeof({})", twin.c_name))?
                && let Some(difference) = probes.first_false(context, claims)?
            {
                return Err(twin.mismatch(difference));
            }
        }
        Ok(())
    }

    fn claims(&self) -> Result<Vec<Claim>> {
        let Self { c_name, element, alignment, .. } = self;
        let members = element.c_type.members();
        let by_names: HashMap<_, _> = members.iter().map(|it| (names(&it.path), it)).collect();
        let mut claims = Vec::new();
        for field in self.fields {
            // A field name that is reserved in one of the languages has a trailing `_` there, so
            // also match without it.
            let wanted = names(field.path);
            let renamed = || members.iter().find(|it| bare(&names(&it.path)) == bare(&wanted));
            let Some(member) = by_names.get(&wanted).copied().or_else(renamed) else {
                return Err(self.mismatch(&format!("Rust lacks its field `{}`", field.path)));
            };
            claims.extend(self.claims_of_field(field, member)?);
        }
        let size = element.size;
        claims.push((
            format!("sizeof({c_name}) == {size}"),
            format!("it has {size} bytes in Rust, but not in the source, whose padding counts"),
        ));
        claims.push((
            format!("__alignof__({c_name}) <= {alignment}"),
            format!("the driver aligns it to more than {alignment} bytes"),
        ));
        Ok(claims)
    }

    fn claims_of_field(&self, field: &TwinField, member: &Member) -> Result<Vec<Claim>> {
        let (TwinField { path, c_type, number }, c_name) = (field, self.c_name);
        let (in_rust, offset, size) = (member.c_type.number(), member.offset, member.c_type.size());
        if let Some(Lanes { number: in_c, .. }) = Lanes::named(number)
            // Without `cl_khr_fp16`, a struct holds a half's bits as a `ushort`.
            && !(in_rust == Some(in_c) || (in_rust, in_c) == (Some(DataType::F16), DataType::U16))
        {
            let in_rust = member.c_type.name();
            return Err(self.mismatch(&format!(
                "its field `{path}` holds `{number}` in the source, but is like `{in_rust}` in Rust"
            )));
        }
        let value = format!("(({c_name} *)0)->{path}");
        let mut claims = vec![
            (
                format!("__builtin_offsetof({c_name}, {path}) == {offset}"),
                format!("its field `{path}` is at byte {offset} in Rust, but not in the source"),
            ),
            (
                format!("sizeof({value}) == {size}"),
                format!("its field `{path}` has {size} bytes in Rust, but not in the source"),
            ),
        ];
        if !c_type.is_empty() {
            claims.push((
                format!("__builtin_types_compatible_p(__typeof__({value}), {c_type})"),
                format!("its field `{path}` was read as `{c_type}`, but built as another type"),
            ));
        }
        Ok(claims)
    }

    fn mismatch(&self, difference: &str) -> Error {
        let log = format!("`{}` differs between Rust and the source: {difference}", self.c_name);
        Error::Build { problem: BuildProblem::Struct, log }
    }
}

/// A field's path without its `[0]` subscripts, as Rust may nest arrays differently from the
/// source.
fn names(path: &str) -> String {
    path.replace("[0]", "")
}

fn bare(names: &str) -> Vec<&str> {
    names.split('.').map(|name| name.trim_end_matches('_')).collect()
}

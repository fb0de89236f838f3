//! Checking a Rust element type against the OpenCL C type of a kernel's parameter.

use super::probes::Probes;
use crate::element::{CType, DataType, ElementType, Lanes, Member};
use crate::error::Result;
use crate::scheduler::Context;

/// The result of comparing a Rust element type with an OpenCL C type.
pub(super) enum Fit {
    Fits,
    /// The types differ. `hint` is advice to add to the error, if the mistake is a common one.
    OtherType {
        hint: Option<String>,
    },
    /// The struct has the right name, but its size or a field's offset differs.
    OtherLayout {
        difference: String,
    },
}

/// Whether `c_name` names a struct or a typedef, whose meaning only the OpenCL compiler knows.
pub(super) fn is_opaque(c_name: &str) -> bool {
    c_name != "void" && Lanes::named(c_name).is_none()
}

/// An OpenCL C constant expression that is true if `c_name` and `other` name the same type.
pub(super) fn same_type(c_name: &str, other: &str) -> String {
    if is_named(c_name, other) {
        return "1".into();
    }
    format!("__builtin_types_compatible_p({c_name}, {other})")
}

/// An OpenCL C constant expression that is true if the struct or typedef `c_name` is the type of
/// `given`, and has its size.
fn same_type_and_size(c_name: &str, given: Given) -> String {
    let names = match given.c_type {
        CType::Struct(name, _) => vec![name.into()],
        other => Lanes::of(other).map(Lanes::c_names).unwrap_or_default(),
    };
    let same = names.iter().map(|name| same_type(c_name, name)).chain(["0".into()]);
    format!("sizeof({c_name}) == {} && ({})", given.size, same.collect::<Vec<_>>().join(" || "))
}

/// The C type and size of an argument's element, or of its items if the element is an array.
#[derive(Clone, Copy)]
struct Given {
    c_type: CType,
    size: usize,
}

/// Compares `given` with the type that the OpenCL C source in `probes` calls `c_name`. For a
/// pointer to arrays, the element may be their item, their innermost row, and so on up to the whole
/// array.
pub(super) fn fit(
    probes: &Probes,
    context: &Context,
    c_name: &str,
    given: &ElementType,
) -> Result<Fit> {
    let (item, wanted_lengths) = c_name.split_at(c_name.find('[').unwrap_or(c_name.len()));
    let (mut given, mut lengths) =
        (Given { c_type: given.c_type, size: given.size }, String::new());
    let whole = fit_of_item(probes, context, item, given)?;
    while let (Fit::OtherType { .. }, CType::Array(&c_type, length @ 1..)) = (&whole, given.c_type)
    {
        given = Given { c_type, size: given.size / length };
        lengths += &format!("[{length}]");
        if wanted_lengths.ends_with(&lengths)
            && let Fit::Fits = fit_of_item(probes, context, item, given)?
        {
            return Ok(Fit::Fits);
        }
    }
    Ok(whole)
}

fn fit_of_item(probes: &Probes, context: &Context, c_name: &str, given: Given) -> Result<Fit> {
    let lanes = Lanes::of(given.c_type);
    if let Some(wanted) = Lanes::named(c_name) {
        return Ok(fit_of_lanes(wanted, lanes));
    }
    let is_atomic_of_it =
        lanes.is_some() && c_name.strip_prefix("atomic_").and_then(Lanes::named) == lanes;
    Ok(match given.c_type {
        _ if c_name == "void" || is_atomic_of_it => Fit::Fits,
        CType::Struct(name, _) => fit_of_struct(probes, context, c_name, name, given)?,
        _ if probes.holds(context, &same_type_and_size(c_name, given))? => Fit::Fits,
        _ => Fit::OtherType { hint: None },
    })
}

fn fit_of_lanes(wanted: Lanes, given: Option<Lanes>) -> Fit {
    let hint = match (wanted, given) {
        _ if given == Some(wanted) => return Fit::Fits,
        (Lanes { number, count: 4 }, Some(given)) if given == Lanes { number, count: 3 } => {
            let packed = given.c_names().concat();
            Some(format!("a 3-vector is as large as a 4-vector, so declare it `{packed}`"))
        }
        (
            Lanes { number: DataType::F32, count: 1 },
            Some(Lanes { number: DataType::F64, count: 1 }),
        ) => Some("a Rust literal needs its suffix, as in `1.5f32`".into()),
        _ => None,
    };
    Fit::OtherType { hint }
}

/// Compares a Rust struct with the source's struct `c_name`. They must agree in name and size, and
/// fields of the same name must have the same offset. The source may give fields other names.
fn fit_of_struct(
    probes: &Probes,
    context: &Context,
    c_name: &str,
    rust_name: &str,
    given: Given,
) -> Result<Fit> {
    let holds = |condition: &str| probes.holds(context, condition);
    let offset = |Member { path, offset, .. }: &Member, comparison| {
        format!("__builtin_offsetof({c_name}, {path}) {comparison} {offset}")
    };
    let mut members = given.c_type.members();
    // Skip the fields that the source never names. A probe for one could only fail to compile, and
    // some drivers print such failures.
    members.retain(|member| member.names().all(|name| probes.may_declare(name)));

    let outline = same_type_and_size(c_name, given);
    let whole =
        members.iter().fold(outline.clone(), |all, each| all + " && " + &offset(each, "=="));
    if holds(&whole)? {
        return Ok(Fit::Fits);
    }
    if holds(&outline)? {
        for member in &members {
            if holds(&offset(member, "!="))? {
                let Member { path, offset, .. } = member;
                let difference = format!(
                    "its field `{path}` is at byte {offset} in Rust, but not in the source"
                );
                return Ok(Fit::OtherLayout { difference });
            }
        }
        return Ok(Fit::Fits);
    }
    if !(is_named(c_name, rust_name) || holds(&same_type(c_name, rust_name))?) {
        let hint = format!("a struct must have the same name on both sides, here `{rust_name}`");
        return Ok(Fit::OtherType { hint: Some(hint) });
    }
    let in_source = match probes.size_of(context, c_name)? {
        Some(size) => format!("{size} bytes"),
        None => "another size".into(),
    };
    let difference = format!("it has {in_source} in the source, and {} bytes in Rust", given.size);
    Ok(Fit::OtherLayout { difference })
}

fn is_named(c_name: &str, name: &str) -> bool {
    c_name.strip_prefix("struct ").unwrap_or(c_name) == name
}

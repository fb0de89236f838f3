//! What a method's documentation and its compile errors say to give for a parameter.

use super::merge::{Element, Parameter};
use super::opencl::{ImageForm, Passing, Space, Type};

/// Describes the argument that a kernel parameter takes, such as "a writable object of `f32`".
pub fn takes(Parameter { declared, element, in_words }: &Parameter) -> String {
    let article = if declared.writes { "a writable" } else { "an" };
    match (declared.passing, &declared.element) {
        (_, Type::Image { form: ImageForm::Rank(rank), .. }) if declared.writes => {
            format!("`&mut ClImage<_, {rank}>`")
        }
        (_, Type::Image { form: ImageForm::Rank(rank), .. }) => format!("`&ClImage<_, {rank}>`"),
        (_, Type::Image { form: ImageForm::Buffer, .. }) => format!("{article} object of texels"),
        (Passing::Value, _) => format!("`{in_words}`"),
        (Passing::Kind, _) if declared.writes => format!("a writable `{in_words}`"),
        (Passing::Kind, _) => format!("the kind `{in_words}`"),
        (Passing::Pointer(Space::Local), _) => format!("`Local<{in_words}>`"),
        (Passing::Pointer(_), _) if matches!(element, Element::Any) => format!("{article} object"),
        (Passing::Pointer(_), _) => format!("{article} object of `{in_words}`"),
        (Passing::Tensor { rank }, _) => {
            format!("{article} object of `{in_words}` and rank {rank}")
        }
    }
}

/// A note for the compile error about a wrong argument, if this sort of parameter invites a common
/// mistake.
pub fn hint(Parameter { declared, .. }: &Parameter) -> Option<String> {
    match declared.element {
        _ if declared.passing == Passing::Kind => {
            Some("a `KIND` takes no other kind; a `TENSORn` takes any object of its element".into())
        }
        Type::Image { form: ImageForm::Buffer, .. } => Some(
            "a texel is one, two or four channels of `Unorm8`, `Unorm16`, `f16`, `f32`, or an \
             integer of up to 32 bits"
                .into(),
        ),
        Type::Vector(scalar, 3) => Some(format!(
            "`{scalar}3` is as large as `{scalar}4`; three packed channels are `packed_{scalar}3`"
        )),
        _ => None,
    }
}

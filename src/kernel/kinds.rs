//! Passing a whole `cl_object!` kind to a kernel. A `KIND` parameter expands to one tensor for each
//! part and one value for each kept parameter, which a launch then treats as it does any others.
//! `kinds.cl` is the OpenCL C side.

use super::abi::{PARAM_INFIX, PART_INFIX};
use super::argument::Arg;
use super::parameter::{Parameter, Passing};
use super::twin::Twin;
use crate::element::{CType, DataType, Element, ElementType, same_name};
use crate::kinds::list::COUNT_LIMIT;
use crate::object::kind::{Borrower, KeptParameter, Kind, Part};
use crate::object::{Handle, HandleMut};
use crate::scheduler::Device;

const HEADER: &str = include_str!("kinds.cl");

/// An entry of the `kinds:` list of a `cl_program!`: a `cl_object!` type that its kernels may take
/// whole.
#[derive(Debug)]
pub struct ListedKind {
    /// The name that the OpenCL C source uses for the `cl_object!` type.
    pub(super) name: &'static str,
    parts: &'static [Part],
    kept: &'static [KeptParameter],
}

/// Whether any item of a slice meets a condition, in a `const fn`.
macro_rules! any {
    ($item:ident in $slice:expr => $condition:expr) => {{
        let mut rest = $slice;
        loop {
            let [$item, after @ ..] = rest else { break false };
            if $condition {
                break true;
            }
            rest = after;
        }
    }};
}

impl ListedKind {
    /// Describes the `cl_object!` type `K`, which the OpenCL C source calls `name`.
    pub const fn of<K: Kind>(name: &'static str) -> Self {
        Self { name, parts: K::PARTS, kept: K::KEPT }
    }

    /// Whether the `cl_object!` type has an array called `name` in its `parts:`.
    pub const fn has_part(&self, name: &str) -> bool {
        any!(part in self.parts => same_name(part.name, name))
    }

    /// Whether a kernel can reach the object's array `name` with the macro `PART`. Repeated arrays,
    /// such as a pyramid's levels, are not passed to kernels.
    pub const fn passes_part(&self, name: &str) -> bool {
        any!(part in self.parts => !part.is_repeated && same_name(part.name, name))
    }

    /// Whether the `cl_object!` type has any array that is passed to kernels. Repeated arrays, such
    /// as a pyramid's levels, are not.
    pub const fn passes_any_part(&self) -> bool {
        any!(part in self.parts => !part.is_repeated)
    }

    /// Whether a kernel can read the object's constructor parameter `name` with the macro `PARAM`.
    pub const fn passes_parameter(&self, name: &str) -> bool {
        any!(kept in self.kept => kept.element.is_some() && same_name(kept.name, name))
    }
}

/// A `cl_object!` type from the `kinds:` list of a `cl_program!`, as that program's OpenCL C sees
/// it.
pub(super) struct KindInC {
    pub(super) name: &'static str,
    /// The object's arrays and stored constructor parameters that a kernel gets, in the order in
    /// which `Kind::lend` gives them.
    members: Vec<Member>,
}

/// An array or a stored constructor parameter of a `cl_object!` type, which becomes one parameter
/// of a kernel.
struct Member {
    /// The member's name, which is empty for the array of a `cl_object!` type that has only one.
    name: &'static str,
    /// The array's rank, or `None` if the member is a stored constructor parameter.
    rank: Option<usize>,
    element: &'static ElementType,
    c_type: String,
    /// The field declaration of the wrapper struct `c_type`, if the element needs one: see
    /// `wrapping`.
    wrapped: Option<String>,
}

impl KindInC {
    pub(super) fn all(listed: &[ListedKind], twins: &[Twin], device: &Device) -> Vec<Self> {
        let one = |(position, kind): (usize, &ListedKind)| {
            let parts = kind.parts.iter().filter(|part| !part.is_repeated);
            let parts = parts.map(|part| (part.name, Some(part.rank), part.element));
            let kept = kind.kept.iter().filter_map(|kept| Some((kept.name, None, kept.element?)));
            let members = parts.chain(kept).map(|(name, rank, element)| {
                let wrapped = wrapping(element, rank.is_none(), device);
                let c_type = match twins.iter().find(|twin| twin.element.id == element.id) {
                    Some(twin) => twin.c_name.into(),
                    None if wrapped.is_some() => format!("cltensor_kind{position}_{name}"),
                    // Without `cl_khr_fp16`, a parameter cannot be a `half`.
                    None if rank.is_none() && element.data_type == DataType::F16 => {
                        element.c_type.name().replace("half", "ushort")
                    }
                    None => element.c_type.name(),
                };
                Member { name, rank, element, c_type, wrapped }
            });
            Self { name: kind.name, members: members.collect() }
        };
        listed.iter().enumerate().map(one).collect()
    }

    pub(super) fn elements(&self) -> impl Iterator<Item = &'static ElementType> {
        self.members.iter().map(|member| member.element)
    }

    /// The OpenCL C that defines `KIND`, `PART`, `PARAM` and the related macros for the
    /// `cl_object!` types in `kinds`. It must come after the declarations of the structs that they
    /// hold.
    pub(super) fn declare_all(kinds: &[Self]) -> String {
        if kinds.is_empty() {
            return String::new();
        }
        let own: String = kinds.iter().map(Self::declaration).collect();
        format!("#define CLTENSOR_COUNT_LIMIT {COUNT_LIMIT}u\n{HEADER}{own}")
    }

    fn declaration(&self) -> String {
        let (mut text, mut parameters, mut arguments) = (String::new(), Vec::new(), Vec::new());
        for Member { name, rank, c_type, wrapped, .. } in &self.members {
            if let Some(fields) = wrapped {
                text += &format!("typedef struct {{{fields} }} {c_type};\n");
            }
            let variable = match rank {
                Some(_) if name.is_empty() => "cltensor_name".into(),
                Some(_) => format!("cltensor_name##{PART_INFIX}{name}"),
                None => format!("cltensor_name##{PARAM_INFIX}{name}"),
            };
            let (parameter, argument) = match rank {
                Some(rank) => (
                    format!("TENSOR{rank}(cltensor_const {c_type}, {variable})"),
                    format!("TENSOR_ARG({variable})"),
                ),
                None => (format!("const {c_type} {variable}"), variable),
            };
            parameters.push(parameter);
            arguments.push(argument);
        }
        let (kind, parameters, arguments) =
            (self.name, parameters.join(", "), arguments.join(", "));
        text + &format!(
            "#define {kind}_cltensor(cltensor_const, cltensor_name) {parameters}\n\
             #define CLTENSOR_KIND_{kind}_cltensor , {kind}_cltensor\n\
             #define CLTENSOR_KIND_ARG_{kind}(cltensor_name) {arguments}\n"
        )
    }

    /// The kernel parameters that the C macro `KIND(_, name)` expands to, each with its element
    /// type.
    pub(super) fn parameters(
        &self,
        name: &str,
        writes: bool,
    ) -> impl Iterator<Item = (Parameter, &'static ElementType)> {
        self.members.iter().map(move |member| {
            let parameter = Parameter {
                name: match member.name {
                    "" => name.into(),
                    member => format!("{name}.{member}"),
                },
                passing: member.rank.map_or(Passing::Value, |rank| Passing::Tensor { rank }),
                element: member.c_type.clone(),
                writes: writes && member.rank.is_some(),
            };
            (parameter, member.element)
        })
    }
}

/// The field declaration of a struct to wrap `element` in, if a kernel's parameter cannot have that
/// type itself: a plain array, or a `double` by value on a device without `cl_khr_fp64`.
fn wrapping(element: &ElementType, is_value: bool, device: &Device) -> Option<String> {
    // Pass the `double` as opaque bytes, so that only a kernel that reads it fails to build.
    if is_value && element.data_type == DataType::F64 && !device.has_extension("cl_khr_fp64") {
        return Some(format!(" uchar cltensor_needs_fp64[{}];", element.size));
    }
    let is_plain_array =
        matches!(element.c_type, CType::Array(..)) && element.c_type.name().ends_with(']');
    is_plain_array.then(|| element.c_type.declare_member("values"))
}

/// The argument list of a launch that has `KIND` parameters (whole `cl_object!` objects), each of
/// which adds several arguments.
#[derive(Default)]
pub struct Lent<'a>(Vec<Arg<'a>>);

impl<'a> Lent<'a> {
    /// Appends one argument, or all the arguments that one `cl_object!` object expands to.
    #[inline]
    pub fn and(mut self, more: impl IntoIterator<Item = Arg<'a>>) -> Self {
        self.0.extend(more);
        self
    }
}

impl<'a> AsRef<[Arg<'a>]> for Lent<'a> {
    fn as_ref(&self) -> &[Arg<'a>] {
        &self.0
    }
}

impl<'a> Borrower<'a> for Vec<Arg<'a>> {
    fn part<T: Element, const N: usize>(&mut self, handle: Handle<'a, T, N>) {
        self.push(Arg::reading(handle));
    }

    fn part_mut<T: Element, const N: usize>(&mut self, handle: HandleMut<'a, T, N>) {
        self.push(Arg::writing(handle));
    }

    fn parameter<T: Element>(&mut self, value: T) {
        self.push(Arg::new(value));
    }
}

//! A generic program's type parameters. Each combination of their elements is one instance of the
//! program.

use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Error, Expr, ExprLit, Ident, Lit, Path, Result, Token};

use super::errors::refuse_repeats;
use super::opencl::Type;
use super::structs::c_name;

/// The most instances that a generic program may have, as its source is read and embedded once for
/// each.
const MAX_INSTANCES: usize = 256;

/// The elements that a kernel sees as an integer, each with that integer type.
const STORED: [(&str, &str); 8] = [
    ("bf16", "u16"),
    ("QAsymm8", "u8"),
    ("QAsymm8Signed", "i8"),
    ("QSymm8", "i8"),
    ("QAsymm16", "u16"),
    ("QSymm16", "i16"),
    ("Unorm8", "u8"),
    ("Unorm16", "u16"),
];

/// A type parameter of a program, and the elements that it lists, as in `T: f32 | f16`.
pub struct Generic {
    pub name: Ident,
    pub choices: Vec<Choice>,
}

/// One of the element types that a program's type parameter lists, such as `f16` in `T: f32 | f16`.
pub struct Choice {
    pub ty: syn::Type,
    /// The suffix of the macro that flags this choice, such as `f16` in `CLTENSOR_T_f16`, or
    /// `u8x4`.
    pub label: Ident,
    pub c_type: Type,
    /// The element's Rust path, if it is a struct.
    pub path: Option<Path>,
}

impl Generic {
    /// Parses `<T: …, U: …>`. Returns no parameters if the input does not start with `<`.
    pub fn parse_all(input: ParseStream<'_>) -> Result<Vec<Self>> {
        let Some(open) = input.parse::<Option<Token![<]>>()? else { return Ok(Vec::new()) };
        let mut generics = Vec::<Self>::new();
        while !input.peek(Token![>]) {
            generics.push(input.parse()?);
            if !input.peek(Token![>]) {
                input.parse::<Token![,]>()?;
            }
        }
        input.parse::<Token![>]>()?;
        refuse_repeats(generics.iter().map(|generic| &generic.name), "declared")?;
        let instances =
            generics.iter().fold(1, |all: usize, it| all.saturating_mul(it.choices.len()));
        if instances > MAX_INSTANCES {
            let message =
                format!("these lists make more than the limit of {MAX_INSTANCES} programs");
            return Err(Error::new(open.span, message));
        }
        Ok(generics)
    }

    /// Every combination of one element for each parameter. With no parameters there is one, which
    /// is empty.
    pub fn combinations(generics: &[Self]) -> Vec<Vec<&Choice>> {
        generics.iter().fold(vec![Vec::new()], |earlier, generic| {
            let extend = |start: &Vec<_>, choice| [&start[..], &[choice]].concat();
            let pairs =
                earlier.iter().flat_map(|start| generic.choices.iter().map(move |it| (start, it)));
            pairs.map(|(start, choice)| extend(start, choice)).collect()
        })
    }

    /// The two macros that tell the source which element was chosen: `T` as `c_type`, and a flag
    /// such as `CLTENSOR_T_f16`.
    pub fn definitions(&self, choice: &Choice, c_type: &Type) -> [(String, String); 2] {
        let name = self.name.unraw();
        let flag = format!("CLTENSOR_{name}_{}", choice.label);
        [(name.to_string(), c_type.to_string()), (flag, "1".into())]
    }
}

impl Parse for Generic {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let name: Ident = input.parse()?;
        if input.parse::<Token![:]>().is_err() {
            let message = format!("list the elements to compile it for, as in `{name}: f32 | f16`");
            return Err(Error::new(name.span(), message));
        }
        let choices = Punctuated::<Choice, Token![|]>::parse_separated_nonempty(input)?;
        refuse_repeats(choices.iter().map(|choice| &choice.label), "listed")?;
        Ok(Self { name, choices: choices.into_iter().collect() })
    }
}

impl Parse for Choice {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let ty = input.call(syn::Type::without_plus)?;
        Self::of(&ty).ok_or_else(|| {
            let message = "OpenCL C has no type for this: list a number, a quantized type, an \
                array of 2, 3, 4, 8 or 16 of one, or a struct";
            Error::new_spanned(&ty, message)
        })
    }
}

impl Choice {
    /// Classifies an element type, or returns `None` if OpenCL C has none for it. A macro sees only
    /// names, so any name that is not a built-in element's is taken for a struct.
    fn of(ty: &syn::Type) -> Option<Self> {
        match ty {
            syn::Type::Group(group) => Self::of(&group.elem),
            syn::Type::Path(syn::TypePath { qself: None, path, .. }) => {
                let label = path.segments.last()?.ident.unraw();
                let name = label.to_string();
                let stored = STORED.into_iter().find(|(element, _)| *element == name);
                let (c_type, path) = match Type::scalar_for(stored.map_or(&name, |(_, it)| it)) {
                    Some(scalar) => (Type::Scalar(scalar), None),
                    None => (Type::FromRust(c_name(path)), Some(path.clone())),
                };
                Some(Self { ty: ty.clone(), label, c_type, path })
            }
            syn::Type::Array(array) => {
                let Self { label, c_type: Type::Scalar(scalar), .. } = Self::of(&array.elem)?
                else {
                    return None;
                };
                let Expr::Lit(ExprLit { lit: Lit::Int(count), .. }) = &array.len else {
                    return None;
                };
                let count = count.base10_digits();
                let packed = if count == "3" { "packed_" } else { "" };
                let c_type = Type::built_in(&format!("{packed}{scalar}{count}"))?;
                let label = Ident::new(&format!("{label}x{count}"), label.span());
                Some(Self { ty: ty.clone(), label, c_type, path: None })
            }
            _ => None,
        }
    }
}

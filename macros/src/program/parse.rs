//! The grammar of `cl_program!`.

use std::collections::BTreeSet;

use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Error, GenericArgument, Ident, Lit, LitStr, Path, PathArguments, Result, Token,
    Type, Visibility,
};

use super::errors::refuse_repeats;
use super::generics::Generic;

mod keyword {
    syn::custom_keyword!(source);
}

pub struct Specs(pub Vec<Spec>);

/// One program's declaration: `struct Name<T: f32 | f16> = "file.cl" { keys }`.
pub struct Spec {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    pub generics: Vec<Generic>,
    /// The path of the source file, or the source text itself if `is_inline`.
    pub source: LitStr,
    pub is_inline: bool,
    pub keys: Keys,
}

#[derive(Default)]
pub struct Keys {
    pub define: Vec<Define>,
    pub include: Vec<LitStr>,
    pub structs: Vec<Path>,
    pub import: Vec<Ident>,
    pub kinds: Vec<Kind>,
    pub skip: Vec<Ident>,
}

/// An entry of `kinds:`, which lists the `cl_object!` types that kernels may take, such as `Nv12`
/// or `Corners = List<Corner>`.
pub struct Kind {
    /// The name that the OpenCL C source uses for the `cl_object!` type.
    pub name: Ident,
    pub ty: Type,
}

/// An entry of `define:`, which is `NAME`, `NAME = literal` or `NAME(a, b) = literal`.
pub struct Define {
    pub name: Ident,
    /// The macro's parameters as C text, with their parentheses. Empty for a macro that takes none.
    pub parameters: String,
    /// The macro's replacement, as C text.
    pub value: String,
}

impl Spec {
    /// The names of the types that the `cl_program!` declaration mentions, which generated items
    /// must not shadow.
    pub fn type_names(&self) -> impl Iterator<Item = String> {
        let structs = self.keys.structs.iter().map(|path| &path.segments[0].ident);
        let kinds = self.keys.kinds.iter().map(|kind| &kind.name);
        structs.chain(&self.keys.import).chain(kinds).chain([&self.name]).map(ToString::to_string)
    }
}

impl Parse for Specs {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut specs = Vec::new();
        while !input.is_empty() {
            specs.push(input.parse()?);
        }
        Ok(Self(specs))
    }
}

impl Parse for Spec {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        input.parse::<Token![struct]>()?;
        let name = input.parse()?;
        let generics = Generic::parse_all(input)?;
        input.parse::<Token![=]>()?;
        let is_inline = input.parse::<Option<keyword::source>>()?.is_some();
        let source = input.parse().map_err(|error: Error| {
            let message = "expected a path, as in `\"kernels/a.cl\"`, or `source r#\"…\"#`";
            Error::new(error.span(), message)
        })?;
        let mut keys = Keys::default();
        if input.peek(syn::token::Brace) {
            let inside;
            syn::braced!(inside in input);
            keys = inside.parse()?;
            input.parse::<Option<Token![;]>>()?;
        } else if !input.is_empty() {
            input.parse::<Token![;]>()?;
        }
        Ok(Self { attributes, visibility, name, generics, source, is_inline, keys })
    }
}

impl Parse for Keys {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut keys = Self::default();
        while !input.is_empty() {
            let key = input.call(Ident::parse_any)?;
            match key.to_string().as_str() {
                "define" => keys.define.extend(list(input, Define::parse)?),
                "include" => keys.include.extend(list(input, <LitStr as Parse>::parse)?),
                "structs" => keys.structs.extend(list(input, Path::parse_mod_style)?),
                "import" => keys.import.extend(list(input, Ident::parse_any)?),
                "kinds" => keys.kinds.extend(list(input, Kind::parse)?),
                "skip" => keys.skip.extend(list(input, Ident::parse_any)?),
                _ => {
                    let known = "`define`, `include`, `structs`, `import`, `kinds` or `skip`";
                    let message = format!("unknown key `{key}`: use {known}");
                    return Err(Error::new(key.span(), message));
                }
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        let structs = keys.structs.iter().flat_map(|path| path.segments.last());
        refuse_repeats(keys.define.iter().map(|define| &define.name), "defined")?;
        refuse_repeats(keys.kinds.iter().map(|kind| &kind.name), "listed")?;
        let structs: BTreeSet<_> = structs.map(|last| &last.ident).collect();
        refuse_repeats(structs.into_iter().chain(&keys.import), "listed")?;
        Ok(keys)
    }
}

/// Parses `: [item, …]` after a key.
fn list<T>(
    input: ParseStream<'_>,
    item: fn(ParseStream<'_>) -> Result<T>,
) -> Result<Punctuated<T, Token![,]>> {
    input.parse::<Token![:]>()?;
    let inside;
    syn::bracketed!(inside in input);
    Punctuated::parse_terminated_with(&inside, item)
}

impl Parse for Define {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let name = input.call(Ident::parse_any)?.unraw();
        let parameters = input.peek(syn::token::Paren).then(|| macro_parameters(input));
        let parameters = parameters.transpose()?.unwrap_or_default();
        if input.parse::<Option<Token![=]>>()?.is_none() {
            let value = "1".into();
            return Ok(Self { name, parameters, value });
        }
        let span = input.span();
        let value = match input.parse() {
            Ok(Lit::Str(text)) => text.value(),
            Ok(Lit::Bool(truth)) => u8::from(truth.value).to_string(),
            Ok(Lit::Int(number)) if number.suffix().is_empty() => number.base10_digits().into(),
            _ => {
                let message = "a value is an integer with no suffix, a `bool`, or OpenCL C in \
                    quotes, such as `\"float\"` or `\"0.5f\"`";
                return Err(Error::new(span, message));
            }
        };
        Ok(Self { name, parameters, value })
    }
}

/// Parses a macro's parameters, such as `(a, b)`, into C text. The last may be `...` or `rest...`.
fn macro_parameters(input: ParseStream<'_>) -> Result<String> {
    let inside;
    syn::parenthesized!(inside in input);
    let (mut names, mut written) = (Vec::new(), Vec::new());
    while !inside.is_empty() {
        let name = inside.peek(Ident::peek_any).then(|| inside.call(Ident::parse_any));
        let name = name.transpose()?.map(|name| name.unraw());
        let is_variadic = inside.parse::<Option<Token![...]>>()?.is_some();
        let is_followed = name.is_some() && inside.parse::<Option<Token![,]>>()?.is_some();
        if !inside.is_empty() && (is_variadic || !is_followed) {
            let message = "a macro's parameters are names, and may end in `...`, as in `F(a, ...)`";
            return Err(inside.error(message));
        }
        let spelled = name.as_ref().map(Ident::to_string).unwrap_or_default();
        written.push(spelled + if is_variadic { "..." } else { "" });
        names.extend(name);
    }
    refuse_repeats(&names, "a parameter")?;
    Ok(format!("({})", written.join(", ")))
}

impl Parse for Kind {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        if input.peek2(Token![=]) {
            let name = input.call(Ident::parse_any)?.unraw();
            input.parse::<Token![=]>()?;
            return Ok(Self { name, ty: input.parse()? });
        }
        let path: Path = input.parse()?;
        let last = path.segments.last().expect("a path has a segment");
        if let PathArguments::AngleBracketed(arguments) = &last.arguments
            && !arguments.args.iter().all(|it| matches!(it, GenericArgument::Lifetime(_)))
        {
            let message = "a generic kind needs a name for the source: write `Name = ` before it";
            return Err(Error::new_spanned(path, message));
        }
        Ok(Self { name: last.ident.unraw(), ty: syn::parse_quote!(#path) })
    }
}

//! The grammar of `cl_program!`.

use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Ident, Lit, LitStr, Path, Result, Token, Visibility};

mod keyword {
    syn::custom_keyword!(source);
}

pub struct Specs(pub Vec<Spec>);

/// `struct Name = "file.cl" { keys }`
pub struct Spec {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    /// A path, or the text itself if `is_inline`.
    pub source: LitStr,
    pub is_inline: bool,
    pub keys: Keys,
}

#[derive(Default)]
pub struct Keys {
    pub define: Vec<Define>,
    pub include: Vec<LitStr>,
    pub structs: Vec<Path>,
    pub skip: Vec<Ident>,
}

/// `NAME` or `NAME = literal`
pub struct Define {
    pub name: Ident,
    /// As C text.
    pub value: String,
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
        Ok(Self { attributes, visibility, name, source, is_inline, keys })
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
                "skip" => keys.skip.extend(list(input, Ident::parse_any)?),
                _ => {
                    let known = "`define`, `include`, `structs` or `skip`";
                    let message = format!("unknown key `{key}`: use {known}");
                    return Err(Error::new(key.span(), message));
                }
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        for (index, Define { name, .. }) in keys.define.iter().enumerate() {
            if keys.define[..index].iter().any(|other| other.name == *name) {
                let message = format!("`{name}` is defined twice: remove one");
                return Err(Error::new(name.span(), message));
            }
        }
        Ok(keys)
    }
}

/// `: [item, …]`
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
        if input.parse::<Option<Token![=]>>()?.is_none() {
            let value = "1".into();
            return Ok(Self { name, value });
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
        Ok(Self { name, value })
    }
}

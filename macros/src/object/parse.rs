//! The grammar of a spec.

use proc_macro2::TokenStream;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Expr, Generics, Ident, Result, Token, Type, Visibility, token};

use super::spec::Parameter;

const KEYS: [&str; 7] = ["element", "size", "rank", "padding", "parent", "origin", "require"];

/// A spec with its brackets unopened, so that a mistake inside them spares the other specs.
pub struct Declaration {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    pub generics: Generics,
    parameters: Option<TokenStream>,
    body: TokenStream,
}

/// A key as the user wrote it, and its value.
pub type Entry<T> = Option<(Ident, T)>;

#[derive(Default)]
pub struct Contents {
    pub parameters: Vec<Parameter>,
    pub element: Entry<Type>,
    pub size: Entry<Expr>,
    pub rank: Entry<Expr>,
    pub padding: Entry<Expr>,
    pub parent: Entry<Type>,
    pub origin: Entry<Expr>,
    pub require: Entry<Expr>,
}

impl Parse for Declaration {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (attributes, visibility) = (input.call(Attribute::parse_outer)?, input.parse()?);
        if input.parse::<Option<Token![struct]>>()?.is_none() {
            return Err(
                input.error("expected a spec: `struct Name(parameters) { element: …, size: … }`")
            );
        }
        let (name, mut generics): (Ident, Generics) = (input.parse()?, input.parse()?);
        let mut parameters = None;
        if input.peek(token::Paren) {
            let inside;
            syn::parenthesized!(inside in input);
            parameters = Some(inside.parse()?);
        }
        generics.where_clause = input.parse()?;
        if !input.peek(token::Brace) {
            return Err(input.error("expected the spec's keys: `{ element: …, size: … }`"));
        }
        let body;
        syn::braced!(body in input);
        Ok(Self { attributes, visibility, name, generics, parameters, body: body.parse()? })
    }
}

impl Parse for Parameter {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (attributes, visibility) = (input.call(Attribute::parse_outer)?, input.parse()?);
        let name: Ident = input.parse()?;
        if input.parse::<Option<Token![:]>>()?.is_none() {
            return Err(Error::new(
                name.span(),
                "a parameter has a name and a type, as in `width: usize`",
            ));
        }
        Ok(Self { attributes, visibility, name, ty: input.parse()? })
    }
}

impl Declaration {
    pub fn contents(&self) -> Result<Contents> {
        let parameters = self.parameters.clone().unwrap_or_default();
        let parameters = Punctuated::<Parameter, Token![,]>::parse_terminated.parse2(parameters)?;
        Ok(Contents {
            parameters: parameters.into_iter().collect(),
            ..entries.parse2(self.body.clone())?
        })
    }
}

fn entries(input: ParseStream<'_>) -> Result<Contents> {
    let mut contents = Contents::default();
    while !input.is_empty() {
        let key: Ident = input.parse()?;
        match key.to_string().as_str() {
            "element" => entry(input, &key, &mut contents.element),
            "size" => entry(input, &key, &mut contents.size),
            "rank" => entry(input, &key, &mut contents.rank),
            "padding" => entry(input, &key, &mut contents.padding),
            "parent" => entry(input, &key, &mut contents.parent),
            "origin" => entry(input, &key, &mut contents.origin),
            "require" => entry(input, &key, &mut contents.require),
            _ => Err(unknown(&key)),
        }?;
        if !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
            return Err(input.error(format!("expected `,` after the value of `{key}`")));
        }
    }
    Ok(contents)
}

fn entry<T: Parse>(input: ParseStream<'_>, key: &Ident, slot: &mut Entry<T>) -> Result<()> {
    if slot.is_some() {
        let fix = if key == "require" { "join the conditions with `&&`" } else { "remove one" };
        return Err(Error::new(key.span(), format!("`{key}` is given twice: {fix}")));
    }
    if input.parse::<Option<Token![:]>>()?.is_none() || input.is_empty() || input.peek(Token![,]) {
        return Err(Error::new(key.span(), format!("`{key}` needs a value: write `{key}: …`")));
    }
    *slot = Some((key.clone(), input.parse()?));
    Ok(())
}

fn unknown(key: &Ident) -> Error {
    let word = key.to_string();
    let meant = match word.as_str() {
        "shape" | "len" | "length" => Some("size"),
        "dtype" => Some("element"),
        "offset" => Some("origin"),
        _ => KEYS.into_iter().find(|known| strsim::damerau_levenshtein(known, &word) <= 2),
    };
    let fix = match meant {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("the keys are `{}`", KEYS.join("`, `")),
    };
    Error::new(key.span(), format!("unknown key `{key}`: {fix}"))
}

//! The grammar of a spec.

use proc_macro2::TokenStream;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Expr, Generics, Ident, Result, Token, Type, Visibility, token};

use super::spec::{Parameter, Part, Repetition};

const KEYS: &[&str] =
    &["element", "size", "rank", "padding", "parent", "origin", "parts", "input", "require"];
const KEYS_OF_A_PART: &[&str] = &["element", "size", "rank", "padding"];

/// A `cl_object!` declaration whose parameters and body are still unparsed tokens, so that a syntax
/// error in them does not stop the other declarations from expanding.
pub struct Declaration {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    pub generics: Generics,
    parameters: Option<TokenStream>,
    body: TokenStream,
}

/// A `key: value` entry of a `cl_object!` declaration, or `None` if it is absent. The key is kept
/// for the spans of errors.
pub type Entry<T> = Option<(Ident, T)>;

/// The keys of a `cl_object!` declaration that describe one array, such as `size:`.
#[derive(Default)]
pub struct ArrayKeys {
    pub element: Entry<Type>,
    pub size: Entry<Expr>,
    pub rank: Entry<Expr>,
    pub padding: Entry<Expr>,
}

/// The value of `parts:`, which lists the arrays of a type that has several.
pub struct PartList(pub Vec<Part<ArrayKeys>>);

#[derive(Default)]
pub struct Contents {
    pub parameters: Vec<Parameter>,
    pub array: ArrayKeys,
    pub parent: Entry<Type>,
    pub origin: Entry<Expr>,
    pub parts: Entry<PartList>,
    pub input: Entry<Type>,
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
        let (mutability, name): (_, Ident) = (input.parse()?, input.parse()?);
        if input.parse::<Option<Token![:]>>()?.is_none() {
            return Err(Error::new(
                name.span(),
                "a parameter has a name and a type, as in `width: usize`",
            ));
        }
        Ok(Self { attributes, visibility, mutability, name, ty: input.parse()? })
    }
}

impl Parse for PartList {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        if !input.peek(token::Brace) {
            return Err(input.error("expected the parts: `{ name: { element: …, size: … }, … }`"));
        }
        let inside;
        syn::braced!(inside in input);
        Ok(Self(inside.parse_terminated(Part::parse, Token![,])?.into_iter().collect()))
    }
}

impl Parse for Part<ArrayKeys> {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = match input.parse()? {
            Visibility::Inherited => syn::parse_quote!(pub),
            written => written,
        };
        let name: Ident = input.parse()?;
        let repetition = input.peek(token::Bracket).then(|| input.parse()).transpose()?;
        if input.parse::<Option<Token![:]>>()?.is_none() || !input.peek(token::Brace) {
            let fix = format!("a part needs its keys: write `{name}: {{ element: …, size: … }}`");
            return Err(Error::new(name.span(), fix));
        }
        let inside;
        syn::braced!(inside in input);
        let array = entries(&inside, KEYS_OF_A_PART)?.array;
        Ok(Self { attributes, visibility, name, repetition, array })
    }
}

impl Parse for Repetition {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let inside;
        let brackets = syn::bracketed!(inside in input);
        if !(inside.peek(Ident) && inside.peek2(Token![<]) && !inside.peek2(Token![<=])) {
            let fix = "a repeated part has an index and a count, as in `levels[level < depth]`";
            return Err(Error::new(brackets.span.join(), fix));
        }
        let (index, _): (_, Token![<]) = (inside.parse()?, inside.parse()?);
        Ok(Self { index, count: inside.parse()? })
    }
}

impl Declaration {
    pub fn contents(&self) -> Result<Contents> {
        let parameters = self.parameters.clone().unwrap_or_default();
        let parameters = Punctuated::<Parameter, Token![,]>::parse_terminated.parse2(parameters)?;
        let body = (|input: ParseStream<'_>| entries(input, KEYS)).parse2(self.body.clone())?;
        Ok(Contents { parameters: parameters.into_iter().collect(), ..body })
    }
}

fn entries(input: ParseStream<'_>, allowed: &[&str]) -> Result<Contents> {
    let mut contents = Contents::default();
    while !input.is_empty() {
        let key: Ident = input.parse()?;
        match key.to_string().as_str() {
            word if !allowed.contains(&word) => Err(unknown(&key, allowed)),
            "element" => entry(input, &key, &mut contents.array.element),
            "size" => entry(input, &key, &mut contents.array.size),
            "rank" => entry(input, &key, &mut contents.array.rank),
            "padding" => entry(input, &key, &mut contents.array.padding),
            "parent" => entry(input, &key, &mut contents.parent),
            "origin" => entry(input, &key, &mut contents.origin),
            "parts" => entry(input, &key, &mut contents.parts),
            "input" => entry(input, &key, &mut contents.input),
            _ => entry(input, &key, &mut contents.require),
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

fn unknown(key: &Ident, allowed: &[&str]) -> Error {
    let word = key.to_string();
    let meant = match word.as_str() {
        "shape" | "len" | "length" => Some("size"),
        "dtype" => Some("element"),
        "offset" => Some("origin"),
        _ => allowed.iter().copied().find(|known| strsim::damerau_levenshtein(known, &word) <= 2),
    };
    let fix = match meant.filter(|meant| allowed.contains(meant)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("the keys are `{}`", allowed.join("`, `")),
    };
    Error::new(key.span(), format!("unknown key `{key}`: {fix}"))
}

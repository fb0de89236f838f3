//! Generates one parameter of a kernel's method.
//!
//! Each has a trait of its own, whose only job is to carry the message for a wrong argument. An
//! object is taken as `&mut dyn Trait`: unlike `impl Trait` that reborrows, and unlike
//! `&mut impl Trait` it names the parameter when `&` is given.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::ext::IdentExt;

use super::expand::Scope;
use super::names::Names;
use super::opencl::{Kernel, Parameter, Passing, Space, Type};
use super::read::c_name;

pub struct Argument {
    pub name: Ident,
    /// What it adds to the method's generics.
    pub generics: Vec<TokenStream>,
    /// `name: Type`
    pub input: TokenStream,
    /// The expression that makes it an `Arg`.
    pub erased: TokenStream,
    /// The `Declared` that the built parameter is checked against.
    pub declared: TokenStream,
    pub own_trait: TokenStream,
    /// What to give for it, in words.
    pub takes: String,
}

impl Argument {
    pub fn new(
        kernel: &Kernel,
        position: usize,
        parameter: &Parameter,
        names: &mut Names,
        scope: &mut Scope<'_>,
    ) -> Self {
        let span = scope.span;
        let name = match parameter.name.as_str() {
            "" => names.fresh(&format!("unnamed_{position}"), span),
            written => names.reserved(written, span),
        };
        let (verb, support, reference) = match parameter.passing {
            Passing::Value | Passing::Pointer(Space::Local) => ("takes", "ByValue", None),
            _ if parameter.writes => ("writes", "Writes", Some(quote_spanned!(span=> &mut))),
            _ => ("reads", "Reads", Some(quote_spanned!(span=> &))),
        };
        let own = scope.types.fresh(&format!("{}_{verb}_{}", kernel.name, name.unraw()), span);

        let mut generics = Vec::new();
        let element = rust_type(&parameter.element, scope).unwrap_or_else(|| {
            let any = names.fresh(&format!("AnyElement{position}"), span);
            let lib = &scope.lib;
            generics.push(quote_spanned!(span=> #any: #lib::Element));
            any.into_token_stream()
        });
        let (lib, support) = (&scope.lib, Ident::new(support, span));
        let support = quote_spanned!(span=> #lib::__private::#support);
        let (ty, definition, implementation);
        if let Some(reference) = reference {
            let rank = if let Passing::Tensor { rank } = parameter.passing {
                Literal::usize_unsuffixed(rank).into_token_stream()
            } else {
                let any = names.fresh(&format!("RANK_{position}"), span);
                generics.push(quote_spanned!(span=> const #any: usize));
                any.into_token_stream()
            };
            ty = quote_spanned!(span=> #reference dyn #own<#element, #rank>);
            definition = quote_spanned!(span=> #own<T, const N: usize>: #support<T, N>);
            implementation =
                quote_spanned!(span=> <O: #support<T, N>, T, const N: usize> #own<T, N> for O);
        } else {
            let value = match parameter.passing {
                Passing::Value => element.clone(),
                _ => quote_spanned!(span=> #lib::Local<#element>),
            };
            ty = quote_spanned!(span=> impl #own<#value>);
            definition = quote_spanned!(span=> #own<T>: #support);
            // An impl for one type alone lets a literal take that type.
            implementation = quote_spanned!(span=> <#(#generics),*> #own<#value> for #value);
        }

        let takes = takes(parameter);
        let message = format!("kernel `{}` cannot take `{{Self}}` for `{parameter}`", kernel.name);
        let label = format!("expected {takes}");
        let notes = [Some(format!("the kernel is at {}", kernel.at)), hint(parameter)];
        let notes = notes.into_iter().flatten().map(|it| it.replace('{', "{{").replace('}', "}}"));
        Self {
            input: quote_spanned!(span=> #name: #ty),
            erased: quote_spanned!(span=> #support::erase(#name)),
            declared: declared(parameter, scope),
            own_trait: quote_spanned! {span=>
                #[diagnostic::on_unimplemented(message = #message, label = #label #(, note = #notes)*)]
                pub trait #definition {}
                #[diagnostic::do_not_recommend]
                impl #implementation {}
            },
            name,
            generics,
            takes,
        }
    }
}

fn declared(parameter: &Parameter, Scope { lib, span, .. }: &Scope<'_>) -> TokenStream {
    let (name, element) = (&parameter.name, parameter.element.to_string());
    let (passing, writes) = match parameter.passing {
        Passing::Value => (quote_spanned!(*span=> Scalar), false),
        Passing::Pointer(Space::Local) => (quote_spanned!(*span=> Local), false),
        Passing::Pointer(_) => (quote_spanned!(*span=> Pointer), parameter.writes),
        Passing::Tensor { rank } => {
            (quote_spanned!(*span=> Tensor { rank: #rank }), parameter.writes)
        }
    };
    quote_spanned! {*span=>
        #lib::__private::Declared {
            name: #name,
            passing: #lib::__private::Passing::#passing,
            element: #element,
            writes: #writes,
        }
    }
}

/// A built-in type's Rust number, and how many of it. A 3-vector has room for four.
fn numbers(c_type: &Type) -> Option<(&'static str, usize)> {
    let (scalar, count) = match *c_type {
        Type::Scalar(scalar) => (scalar, 1),
        Type::Vector(scalar, lanes) => (scalar, lanes.next_power_of_two()),
        Type::Packed(scalar) => (scalar, 3),
        Type::Struct(_) | Type::Void => return None,
    };
    let number = match scalar {
        "char" => "i8",
        "uchar" => "u8",
        "short" => "i16",
        "ushort" => "u16",
        "int" => "i32",
        "uint" => "u32",
        "long" => "i64",
        "ulong" => "u64",
        "half" => "f16",
        "float" => "f32",
        "double" => "f64",
        other => unreachable!("`{other}` is not a scalar"),
    };
    Some((number, count))
}

/// `None` for `void`, which stands for any element.
fn rust_type(c_type: &Type, Scope { spec, lib, span, .. }: &Scope<'_>) -> Option<TokenStream> {
    if let Type::Struct(name) = c_type {
        let path = spec.keys.structs.iter().find(|path| c_name(path) == *name);
        return Some(path.expect("only listed structs are read").to_token_stream());
    }
    let (number, count) = numbers(c_type)?;
    let number = match Ident::new(number, *span) {
        half if half == "f16" => quote_spanned!(*span=> #lib::#half),
        number => quote_spanned!(*span=> ::core::primitive::#number),
    };
    Some(if count == 1 { number } else { quote_spanned!(*span=> [#number; #count]) })
}

fn takes(parameter: &Parameter) -> String {
    let element = match (numbers(&parameter.element), &parameter.element) {
        (Some((number, 1)), _) => number.into(),
        (Some((number, count)), _) => format!("[{number}; {count}]"),
        (None, Type::Void) => "_".into(),
        (None, name) => name.to_string(),
    };
    let object = if parameter.writes { "a writable object" } else { "an object" };
    match parameter.passing {
        Passing::Value => format!("`{element}`"),
        Passing::Pointer(Space::Local) => format!("`Local<{element}>`"),
        Passing::Pointer(_) if parameter.element == Type::Void => object.into(),
        Passing::Pointer(_) => format!("{object} of `{element}`"),
        Passing::Tensor { rank } => format!("{object} of `{element}` and rank {rank}"),
    }
}

/// A note on a usual mistake.
fn hint(parameter: &Parameter) -> Option<String> {
    let Type::Vector(scalar, 3) = parameter.element else { return None };
    Some(format!(
        "`{scalar}3` is as large as `{scalar}4`; three packed channels are `packed_{scalar}3`"
    ))
}

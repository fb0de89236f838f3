//! `#[also_for(…)]`: one block of inherent methods for several of the library's types.
//!
//! A shared trait would make users import it, and `Deref` cannot return a view that is made on
//! demand.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Error, ImplItem, ItemImpl, PathArguments, PathSegment, Result, Token, Type,
    parse_quote,
};

pub fn expand(others: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let others = Punctuated::<PathSegment, Token![,]>::parse_terminated.parse2(others)?;
    let original: ItemImpl = syn::parse2(item)?;
    let copies = others.iter().map(|other| copy_for(&original, other));
    let copies = copies.collect::<Result<Vec<_>>>()?;
    Ok(quote!(#original #(#copies)*))
}

/// Copies the `impl` block for the type `other`, whose own generic arguments go before those of the
/// original's type.
fn copy_for(original: &ItemImpl, other: &PathSegment) -> Result<ItemImpl> {
    let own = match &*original.self_ty {
        Type::Path(own) => own.path.segments.last(),
        _ => None,
    };
    let own = own.ok_or_else(|| Error::new_spanned(&original.self_ty, "expected a type's name"))?;
    let arguments = [other, own].into_iter().flat_map(|segment| match &segment.arguments {
        PathArguments::AngleBracketed(list) => list.args.iter().collect(),
        _ => Vec::new(),
    });
    let (name, mut copy) = (&other.ident, original.clone());
    copy.self_ty = parse_quote!(#name<#(#arguments),*>);
    for item in &mut copy.items {
        if let ImplItem::Fn(method) = item {
            link_to_example(&mut method.attrs, &format!("{}::{}", own.ident, method.sig.ident));
        }
    }
    Ok(copy)
}

/// Replaces a copy's examples with a link to the original's, so that each is tested once.
fn link_to_example(attributes: &mut Vec<Attribute>, original: &str) {
    let (count, mut in_example) = (attributes.len(), false);
    attributes.retain(|attribute| {
        let is_doc = attribute.path().is_ident("doc");
        let is_fence = is_doc && quote!(#attribute).to_string().contains("```");
        in_example ^= is_fence;
        !(is_fence || in_example)
    });
    if attributes.len() < count {
        let link = format!(" See [`{original}`] for an example.");
        attributes.extend([parse_quote!(#[doc = ""]), parse_quote!(#[doc = #link])]);
    }
}

//! Checks the parent and origin of a view.

use quote::ToTokens;
use syn::{
    Expr, GenericArgument, Generics, Ident, Lifetime, PathArguments, Result, Type, TypeParamBound,
};

use super::array::{check_rank, const_argument, number};
use super::refusal::refuse;
use crate::object::parse::Entry;
use crate::object::spec::{Parent, ViewSpec, bare, bare_expr, word};

/// Checks `parent:` and `origin:`. Returns `None` if the declaration has neither, and so is of an
/// object that has its own buffer.
pub fn view(
    generics: &Generics,
    rank: Option<usize>,
    parent: Entry<Type>,
    origin: Entry<Expr>,
    padding_key: Option<Ident>,
) -> Result<Option<ViewSpec>> {
    let (binding, parent, origin) = match (parent, origin, padding_key) {
        (None, None, _) => return Ok(None),
        (None, Some((key, _)), _) => {
            return refuse(key, "only a view has an origin: add `parent: Owner`, or remove this");
        }
        (Some(_), _, Some(key)) => {
            return refuse(key, "a view cannot have padding: move this to its owner");
        }
        (Some((key, _)), None, None) => {
            return refuse(key, "a view needs a place in its parent: add `origin: [row, column]`");
        }
        (Some((binding, parent)), Some((_, origin)), None) => (binding, parent, origin),
    };
    let (parent, parent_rank) = parent_of(parent, generics)?;
    if let Expr::Array(indices) = bare_expr(&origin) {
        let given = indices.elems.len();
        check_rank(&origin, given)?;
        if let Some(wanted) = parent_rank.filter(|wanted| *wanted != given) {
            return refuse(
                origin,
                format!(
                    "the parent has rank {wanted}, but this has {given}: give one index for each of its axes"
                ),
            );
        }
        if let Some(rank) = rank.filter(|rank| *rank > given) {
            return refuse(
                origin,
                format!(
                    "this is an origin in a parent of rank {given}, but `size` has rank {rank}: a view cannot have more axes than its parent"
                ),
            );
        }
    }
    Ok(Some(ViewSpec { binding, parent, origin }))
}

/// Interprets the type in `parent:`. Also returns the parent's rank, if the declaration gives it as
/// a literal.
fn parent_of(parent: Type, generics: &Generics) -> Result<(Parent, Option<usize>)> {
    let bounds = match bare(&parent) {
        Type::ImplTrait(any) => &any.bounds,
        Type::Reference(reference) => {
            return refuse(
                reference.and_token,
                "remove the `&`: a view borrows its parent by itself",
            );
        }
        _ => return Ok((named(parent), None)),
    };
    let argument = match bounds.first() {
        Some(TypeParamBound::Trait(bound)) if bounds.len() == 1 => bound.path.segments.last(),
        _ => None,
    }
    .filter(|segment| segment.ident == "ClObject")
    .and_then(|segment| match &segment.arguments {
        PathArguments::AngleBracketed(list) if list.args.len() == 1 => list.args.first(),
        _ => None,
    });
    if let Some(GenericArgument::Const(rank)) = argument {
        number(rank).map(|number| check_rank(rank, number)).transpose()?;
        Ok((Parent::Any { rank: const_argument(rank), undeclared: None }, number(rank)))
    } else if let Some(GenericArgument::Type(rank)) = argument
        && let Some(rank) = word(rank)
    {
        let declared = generics.const_params().any(|generic| generic.ident == *rank);
        let undeclared = (!declared).then(|| rank.clone());
        Ok((Parent::Any { rank: rank.to_token_stream(), undeclared }, None))
    } else {
        refuse(parent, "a parent is a kind's type, or `impl ClObject<P>` with its rank for `P`")
    }
}

/// Classifies a parent that is named by its type: a view if its first generic argument is `'_`, and
/// otherwise an object that has its own buffer.
fn named(parent: Type) -> Parent {
    let mut view = bare(&parent).clone();
    if let Type::Path(path) = &mut view
        && let Some(last) = path.path.segments.last_mut()
        && let PathArguments::AngleBracketed(list) = &mut last.arguments
        && let Some(GenericArgument::Lifetime(lifetime)) = list.args.first_mut()
        && lifetime.ident == "_"
    {
        *lifetime = Lifetime::new("'p", lifetime.span());
        return Parent::View(view);
    }
    Parent::Owner(parent)
}

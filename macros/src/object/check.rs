//! The rules of a spec that its grammar does not enforce.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};
use syn::{
    Error, Expr, GenericArgument, Generics, Ident, Lit, PathArguments, Result, Type, TypeParamBound,
};

use super::methods;
use super::parse::{Contents, Declaration, Entry};
use super::spec::{
    Parameter, Parent, Role, Size, Spec, ViewSpec, bare, bare_expr, find_word, word,
};

const MAX_RANK: usize = 6;

fn refuse<T>(at: impl ToTokens, message: impl std::fmt::Display) -> Result<T> {
    Err(Error::new_spanned(at, message))
}

pub fn spec(declaration: &Declaration, contents: Contents) -> Result<Spec> {
    let Declaration { attributes, visibility, name, generics, .. } = declaration;
    if let Some(derive) = attributes.iter().find(|attribute| attribute.path().is_ident("derive")) {
        return refuse(
            derive,
            "remove this: a kind is already `Debug`, and a shared view is `Clone`",
        );
    }
    if let Some(lifetime) = generics.lifetimes().next() {
        return refuse(
            lifetime,
            "remove this: a view gets its lifetime `'p` by itself, and an owner has none",
        );
    }
    let Some((_, element)) = contents.element else {
        return refuse(
            name,
            format!("`{name}` needs an element: add `element: f32`, or another type"),
        );
    };
    let Some((_, size)) = contents.size else {
        return refuse(
            name,
            format!("`{name}` needs a size: add `size: length` or `size: [height, width]`"),
        );
    };
    check_element(&element)?;
    let (size, rank, known_rank) = size_and_rank(size, contents.rank)?;
    let role = role(generics, known_rank, contents.parent, contents.origin, contents.padding)?;
    for (position, parameter) in contents.parameters.iter().enumerate() {
        if contents.parameters[..position].iter().any(|earlier| earlier.name == parameter.name) {
            return refuse(
                &parameter.name,
                format!("there are two parameters `{}`: rename one", parameter.name),
            );
        }
        check_parameter(parameter, &role)?;
    }
    Ok(Spec {
        attributes: attributes.clone(),
        visibility: visibility.clone(),
        name: name.clone(),
        generics: generics.clone(),
        parameters: contents.parameters,
        require: contents.require.map(|(_, condition)| condition),
        element,
        rank,
        size,
        role,
    })
}

/// The usual wrong guesses. The compiler finds the rest.
fn check_element(element: &Type) -> Result<()> {
    let instead = match word(element).map(Ident::to_string).as_deref() {
        Some("bool") => "`u8`",
        Some("usize") => "`u32` or `u64`",
        Some("isize") => "`i32` or `i64`",
        _ => return Ok(()),
    };
    let name = element.to_token_stream();
    refuse(element, format!("`{name}` has no fixed layout on a device: use {instead}"))
}

fn number(expr: &Expr) -> Option<usize> {
    let Expr::Lit(literal) = bare_expr(expr) else { return None };
    let Lit::Int(integer) = &literal.lit else { return None };
    integer.base10_parse().ok()
}

fn check_rank(at: impl ToTokens, rank: usize) -> Result<()> {
    if (1..=MAX_RANK).contains(&rank) {
        return Ok(());
    }
    refuse(at, format!("this is rank {rank}, but an object has 1 to {MAX_RANK} axes"))
}

fn const_argument(expr: &Expr) -> TokenStream {
    match bare_expr(expr) {
        simple @ (Expr::Lit(_) | Expr::Block(_)) => simple.to_token_stream(),
        Expr::Path(path) if path.path.get_ident().is_some() => path.to_token_stream(),
        other => quote!({ #other }),
    }
}

/// Also returns the rank as a number, where the spec shows it.
fn size_and_rank(size: Expr, rank: Entry<Expr>) -> Result<(Size, TokenStream, Option<usize>)> {
    let stated = rank.as_ref().and_then(|(_, rank)| number(rank));
    if let (Some((_, rank)), Some(stated)) = (&rank, stated) {
        check_rank(rank, stated)?;
    }
    let formulas: Vec<Expr> = match (bare_expr(&size), &rank) {
        (Expr::Array(array), _) => array.elems.iter().cloned().collect(),
        (Expr::Repeat(repeat), _) if let Some(count) = number(&repeat.len) => {
            check_rank(&repeat.len, count)?;
            vec![(*repeat.expr).clone(); count]
        }
        (Expr::Tuple(_), _) => return refuse(size, "a shape is an array: write `[height, width]`"),
        (Expr::Binary(_) | Expr::Lit(_), _) | (_, None) => vec![size.clone()],
        (_, Some((_, rank))) => return Ok((Size::Info(size), const_argument(rank), stated)),
    };
    let axes = formulas.len();
    check_rank(&size, axes)?;
    if let (Some((_, rank)), Some(stated)) = (&rank, stated)
        && stated != axes
    {
        return refuse(
            rank,
            format!("`rank` is {stated}, but `size` has rank {axes}: remove `rank`"),
        );
    }
    let rank = rank.map_or_else(
        || Literal::usize_unsuffixed(axes).to_token_stream(),
        |(_, rank)| const_argument(&rank),
    );
    Ok((Size::Formulas(formulas), rank, Some(axes)))
}

fn role(
    generics: &Generics,
    rank: Option<usize>,
    parent: Entry<Type>,
    origin: Entry<Expr>,
    padding: Entry<Expr>,
) -> Result<Role> {
    let (binding, parent, origin) = match (parent, origin, padding) {
        (None, None, padding) => {
            return Ok(Role::Owner { padding: padding.map(|(_, padding)| padding) });
        }
        (None, Some((key, _)), _) => {
            return refuse(key, "only a view has an origin: add `parent: Owner`, or remove this");
        }
        (Some(_), _, Some((key, _))) => {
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
    Ok(Role::View(Box::new(ViewSpec { binding, parent, origin })))
}

/// Also returns the parent's rank as a number, where the spec shows it.
fn parent_of(parent: Type, generics: &Generics) -> Result<(Parent, Option<usize>)> {
    let bounds = match bare(&parent) {
        Type::ImplTrait(any) => &any.bounds,
        Type::Reference(reference) => {
            return refuse(
                reference.and_token,
                "remove the `&`: a view borrows its parent by itself",
            );
        }
        _ => return Ok((Parent::Named(parent), None)),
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
    match argument {
        Some(GenericArgument::Const(rank)) => {
            number(rank).map(|number| check_rank(rank, number)).transpose()?;
            Ok((Parent::Any { rank: const_argument(rank), undeclared: None }, number(rank)))
        }
        Some(GenericArgument::Type(rank)) if let Some(rank) = word(rank) => {
            let declared = generics.const_params().any(|generic| generic.ident == *rank);
            Ok((
                Parent::Any {
                    rank: rank.to_token_stream(),
                    undeclared: (!declared).then(|| rank.clone()),
                },
                None,
            ))
        }
        _ => refuse(
            parent,
            "a parent is an owner's type, or `impl ClObject<P>` with its rank for `P`",
        ),
    }
}

fn check_parameter(parameter: &Parameter, role: &Role) -> Result<()> {
    let Parameter { name, ty, .. } = parameter;
    if matches!(role, Role::View(_)) && name == "parent" {
        return refuse(
            name,
            "`parent` is already a view's first parameter: remove or rename this one",
        );
    }
    if !parameter.is_kept() {
        return Ok(());
    }
    let private = "or remove its visibility so that it only serves the formulas";
    if methods::is_taken(&name.to_string(), role) {
        return refuse(
            name,
            format!(
                "the getter `{name}` would collide with the object's own method: rename it, {private}"
            ),
        );
    }
    if find_word(ty.to_token_stream(), "impl").is_some()
        || matches!(bare(ty), Type::Reference(borrow) if borrow.lifetime.is_none())
    {
        return refuse(
            ty,
            format!(
                "`{name}` is kept in the object, so it needs an owned type with a name: give it one, {private}"
            ),
        );
    }
    if let Role::View(view) = role
        && let Parent::Any { undeclared: Some(rank), .. } = &view.parent
        && let Some(used) = find_word(ty.to_token_stream(), &rank.to_string())
    {
        return refuse(
            used,
            format!(
                "`{name}` is kept in the object, so `{rank}` must be its generic: declare `const {rank}: usize`, {private}"
            ),
        );
    }
    Ok(())
}

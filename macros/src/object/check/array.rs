//! Checks the element, size and rank of an array.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, Ident, Lit, Result, Type};

use super::refusal::refuse;
use crate::object::parse::{ArrayKeys, Entry};
use crate::object::spec::{Array, Size, bare_expr, word};

const MAX_RANK: usize = 6;

/// Checks the `cl_object!` keys that describe one array, which is called `name`. Also returns its
/// rank as a number, if the macro can tell it from the declaration.
pub fn array(name: &Ident, keys: ArrayKeys) -> Result<(Array, Option<usize>)> {
    let Some((_, element)) = keys.element else {
        return refuse(
            name,
            format!("`{name}` needs an element: add `element: f32`, or another type"),
        );
    };
    let Some((_, size)) = keys.size else {
        return refuse(
            name,
            format!("`{name}` needs a size: add `size: length` or `size: [height, width]`"),
        );
    };
    check_element(&element)?;
    let (size, rank, known_rank) = size_and_rank(size, keys.rank)?;
    let padding = keys.padding.map(|(_, padding)| padding);
    Ok((Array { element, rank, size, padding }, known_rank))
}

/// Refuses `bool`, `usize` and `isize` with a suggestion. The compiler reports any other type that
/// is not an element.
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

pub fn number(expr: &Expr) -> Option<usize> {
    let Expr::Lit(literal) = bare_expr(expr) else { return None };
    let Lit::Int(integer) = &literal.lit else { return None };
    integer.base10_parse().ok()
}

pub fn check_rank(at: impl ToTokens, rank: usize) -> Result<()> {
    if (1..=MAX_RANK).contains(&rank) {
        return Ok(());
    }
    refuse(at, format!("this is rank {rank}, but an object has 1 to {MAX_RANK} axes"))
}

pub fn const_argument(expr: &Expr) -> TokenStream {
    match bare_expr(expr) {
        simple @ (Expr::Lit(_) | Expr::Block(_)) => simple.to_token_stream(),
        Expr::Path(path) if path.path.get_ident().is_some() => path.to_token_stream(),
        other => quote!({ #other }),
    }
}

/// Expands a size such as `[formula; 3]` into one formula for each axis. Empty for any other form
/// of size.
fn repeated_formula(size: &Expr) -> Result<Vec<Expr>> {
    let Expr::Repeat(repeat) = bare_expr(size) else { return Ok(Vec::new()) };
    let Some(count) = number(&repeat.len) else { return Ok(Vec::new()) };
    check_rank(&repeat.len, count)?;
    Ok(vec![(*repeat.expr).clone(); count])
}

/// Interprets `size:` and `rank:` together. Returns the size, the rank as a const generic argument,
/// and the rank as a number if the macro can tell it from the declaration.
fn size_and_rank(size: Expr, rank: Entry<Expr>) -> Result<(Size, TokenStream, Option<usize>)> {
    let stated = rank.as_ref().and_then(|(_, rank)| number(rank));
    if let (Some((_, rank)), Some(stated)) = (&rank, stated) {
        check_rank(rank, stated)?;
    }
    let repeated = repeated_formula(&size)?;
    let formulas: Vec<Expr> = match (bare_expr(&size), &rank) {
        _ if !repeated.is_empty() => repeated,
        (Expr::Array(array), _) => array.elems.iter().cloned().collect(),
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

//! A spec that has passed its checks. It keeps the user's tokens, so that errors point at them.

use proc_macro2::TokenStream;
use syn::{Attribute, Expr, Generics, Ident, Type, Visibility};

pub struct Spec {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    pub generics: Generics,
    pub parameters: Vec<Parameter>,
    pub element: Type,
    /// A const generic argument.
    pub rank: TokenStream,
    pub size: Size,
    pub require: Option<Expr>,
    pub role: Role,
}

pub struct Parameter {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    pub ty: Type,
}

pub enum Size {
    /// One for each axis.
    Formulas(Vec<Expr>),
    /// Anything that converts into `TensorInfo`.
    Info(Expr),
}

pub enum Role {
    Owner { padding: Option<Expr> },
    View(Box<ViewSpec>),
}

pub struct ViewSpec {
    /// The `parent` of `parent:`, which is what the formulas' `parent` must resolve to.
    pub binding: Ident,
    pub parent: Parent,
    pub origin: Expr,
}

pub enum Parent {
    Named(Type),
    /// `impl ClObject<P>`. `undeclared` is `P`, if that is the constructor's own generic.
    Any {
        rank: TokenStream,
        undeclared: Option<Ident>,
    },
}

impl Parameter {
    /// Whether the object stores it and has a getter for it.
    pub fn is_kept(&self) -> bool {
        !matches!(self.visibility, Visibility::Inherited)
    }

    /// Whether its getter returns it by value.
    pub fn is_by_value(&self) -> bool {
        is_numeric(&self.ty) || matches!(bare(&self.ty), Type::Array(_))
    }
}

/// A type without the invisible group that `macro_rules!` puts around it.
pub fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(parenthesised) => bare(&parenthesised.elem),
        other => other,
    }
}

/// An expression without its parentheses, visible or not.
pub fn bare_expr(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => bare_expr(&group.expr),
        Expr::Paren(parenthesised) => bare_expr(&parenthesised.expr),
        other => other,
    }
}

/// The name of a type that is one word.
pub fn word(ty: &Type) -> Option<&Ident> {
    match bare(ty) {
        Type::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}

/// Whether it is a primitive number, a `bool`, or an array of them.
pub fn is_numeric(ty: &Type) -> bool {
    const PRIMITIVES: &str = "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool";
    match bare(ty) {
        Type::Array(array) => is_numeric(&array.elem),
        other => {
            word(other).is_some_and(|word| PRIMITIVES.split(' ').any(|primitive| word == primitive))
        }
    }
}

/// The first place where `tokens` use the word `wanted`.
pub fn find_word(tokens: TokenStream, wanted: &str) -> Option<Ident> {
    tokens.into_iter().find_map(|token| match token {
        proc_macro2::TokenTree::Ident(word) if word == wanted => Some(word),
        proc_macro2::TokenTree::Group(group) => find_word(group.stream(), wanted),
        _ => None,
    })
}

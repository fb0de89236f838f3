//! A spec that has passed its checks. It keeps the user's tokens, so that errors point at them.

use proc_macro2::TokenStream;
use quote::format_ident;
use syn::{Attribute, Expr, Generics, Ident, Token, Type, Visibility};

pub struct Spec {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    pub generics: Generics,
    pub parameters: Vec<Parameter>,
    pub require: Option<Expr>,
    /// The struct that `input:` names, through which `compute` closures read the object. Only a
    /// type of several arrays has one.
    pub input: Option<Ident>,
    pub body: Body,
}

pub enum Body {
    Owner(Box<Array>),
    View(Box<Array>, Box<ViewSpec>),
    Parts(Vec<Part>),
}

pub struct Parameter {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub mutability: Option<Token![mut]>,
    pub name: Ident,
    pub ty: Type,
}

/// The element, rank, size and padding of one array in a `cl_object!` declaration.
pub struct Array {
    pub element: Type,
    /// The rank, as a const generic argument.
    pub rank: TokenStream,
    pub size: Size,
    pub padding: Option<Expr>,
}

/// An entry of `parts:`, the list of a `cl_object!` type's arrays. `A` is `ArrayKeys` after
/// parsing, and `Array` after checking.
pub struct Part<A = Array> {
    pub attributes: Vec<Attribute>,
    /// The visibility of the methods that borrow this array: `pub`, unless the declaration
    /// restricts it.
    pub visibility: Visibility,
    pub name: Ident,
    pub repetition: Option<Repetition>,
    pub array: A,
}

/// The `[index < count]` that makes an entry of `parts:` a sequence of arrays.
pub struct Repetition {
    pub index: Ident,
    pub count: Expr,
}

pub enum Size {
    /// One formula for the extent of each axis.
    Formulas(Vec<Expr>),
    /// One expression of any type that converts into `TensorInfo`.
    Info(Expr),
}

pub struct ViewSpec {
    /// The user's own `parent` token from `parent:`. Hygiene lets the formulas' `parent` resolve
    /// only to a variable declared with it.
    pub binding: Ident,
    pub parent: Parent,
    pub origin: Expr,
}

pub enum Parent {
    Owner(Type),
    /// The parent is a view. This is its shared type, with `'p` where the declaration has `'_`.
    View(Type),
    /// The parent is `impl ClObject<P>`. `undeclared` is `P` if the `cl_object!` declaration does
    /// not list it as a generic, which makes it a generic of the constructor.
    Any {
        rank: TokenStream,
        undeclared: Option<Ident>,
    },
}

impl Spec {
    pub fn kept(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|parameter| parameter.is_kept())
    }

    pub fn arrays(&self) -> Vec<&Array> {
        match &self.body {
            Body::Owner(array) | Body::View(array, _) => vec![array],
            Body::Parts(parts) => parts.iter().map(|part| &part.array).collect(),
        }
    }
}

impl Part {
    /// The name of the method that borrows this array for writing.
    pub fn name_mut(&self) -> Ident {
        format_ident!("{}_mut", self.name)
    }
}

impl Parameter {
    /// The name of the parameter's setter, if the parameter is `mut`.
    pub fn setter(&self) -> Option<Ident> {
        self.mutability.map(|_| format_ident!("set_{}", self.name))
    }

    /// Whether the object stores the parameter and has a getter for it, which a visibility such as
    /// `pub` asks for.
    pub fn is_kept(&self) -> bool {
        !matches!(self.visibility, Visibility::Inherited)
    }

    /// Whether the parameter is a number, a `bool` or an array of primitives. If the object also
    /// stores it, the struct of `input:` has a field for it.
    pub fn is_number(&self) -> bool {
        let Type::Path(path) = bare(&self.ty) else { return is_numeric(&self.ty) };
        let is_half = |name: &Ident| name == "f16" || name == "bf16";
        is_numeric(&self.ty) || path.path.segments.last().is_some_and(|last| is_half(&last.ident))
    }

    /// Whether the parameter's getter returns it by value, and not by reference.
    pub fn is_by_value(&self) -> bool {
        is_numeric(&self.ty) || matches!(bare(&self.ty), Type::Array(_))
    }
}

/// A type without parentheses, or the invisible group that `macro_rules!` puts around it.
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

/// The identifier of a type that is a single identifier, such as `f32` or `T`.
pub fn word(ty: &Type) -> Option<&Ident> {
    match bare(ty) {
        Type::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}

/// Whether `ty` is a primitive number, a `bool`, or an array of them.
pub fn is_numeric(ty: &Type) -> bool {
    const PRIMITIVES: &str = "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool";
    match bare(ty) {
        Type::Array(array) => is_numeric(&array.elem),
        other => {
            word(other).is_some_and(|word| PRIMITIVES.split(' ').any(|primitive| word == primitive))
        }
    }
}

/// The first occurrence of the identifier `wanted` in `tokens`, at any depth.
pub fn find_word(tokens: TokenStream, wanted: &str) -> Option<Ident> {
    tokens.into_iter().find_map(|token| match token {
        proc_macro2::TokenTree::Ident(word) if word == wanted => Some(word),
        proc_macro2::TokenTree::Group(group) => find_word(group.stream(), wanted),
        _ => None,
    })
}

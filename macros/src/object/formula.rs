//! Rewriting a spec's expressions so that their arithmetic is checked.
//!
//! The outer operators of a formula work in 128 bits, so its terms may be of any integer types.
//! Operators within a call, a cast or a block keep the types that Rust gives them.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, Ident, Lit, UnOp};

use super::source_text::as_written;
use super::spec::{Spec, bare_expr, is_numeric};
use crate::library;

/// Generates the code that evaluates the expressions of one `cl_object!` declaration with checked
/// arithmetic.
pub struct Formulas<'a> {
    spec: &'a Spec,
    /// The name of the generated local `Formula`, which records failures. Hygiene hides it from the
    /// user's expressions.
    checker: Ident,
    /// The index variable, if the formulas are those of a repeated entry of `parts:`, such as
    /// `levels[level < depth]`.
    index: Option<&'a Ident>,
}

impl<'a> Formulas<'a> {
    pub fn new(spec: &'a Spec) -> Self {
        Self { spec, checker: Ident::new("formula", Span::mixed_site()), index: None }
    }

    pub fn with_index(self, index: &'a Ident) -> Self {
        Self { index: Some(index), ..self }
    }

    /// Code that evaluates a size or an index to a `usize`.
    pub fn extent(&self, formula: &Expr) -> TokenStream {
        let (checker, value) = (&self.checker, self.widened(formula));
        self.evaluate(formula, quote!(#checker.extent(#value)))
    }

    /// Code that evaluates a view's origin to a `[usize; P]`, where `P` is the parent's rank.
    pub fn origin(&self, origin: &Expr, parent_shape: &Ident) -> TokenStream {
        let value = match bare_expr(origin) {
            Expr::Array(array) => {
                let indices = array.elems.iter().map(|index| self.extent(index));
                quote_spanned!(origin.span()=> [#(#indices),*])
            }
            Expr::Binary(_) | Expr::Lit(_) => self.widened(origin),
            other => self.checked(other),
        };
        let checker = self.checker_at(origin.span());
        self.evaluate(
            origin,
            quote_spanned!(origin.span()=> #checker.origin(#parent_shape, #value)),
        )
    }

    /// Code that evaluates an expression with checked operators, and keeps the expression's own
    /// type.
    pub fn value(&self, expr: &Expr) -> TokenStream {
        let is_kept = |name: &Ident| {
            self.spec.parameters.iter().any(|each| each.is_kept() && each.name == *name)
        };
        match bare_expr(expr) {
            // A kept parameter is cloned, as the object must still store it afterwards.
            Expr::Path(path) if path.path.get_ident().is_some_and(is_kept) => {
                quote_spanned!(expr.span()=> ::core::clone::Clone::clone(&#expr))
            }
            _ => self.evaluate(expr, self.checked(expr)),
        }
    }

    /// A statement that returns `Error::Requirement` if `condition` is false.
    pub fn require(&self, condition: &Expr) -> TokenStream {
        let (lib, holds, context) =
            (library::path(), self.value(condition), self.context(condition));
        quote!(#lib::__private::require(#holds, #context)?;)
    }

    fn evaluate(&self, source: &Expr, value: TokenStream) -> TokenStream {
        let (lib, checker, context) = (library::path(), &self.checker, self.context(source));
        let result = Ident::new("value", Span::mixed_site().located_at(source.span()));
        quote!({
            let #checker = <#lib::__private::Formula as ::core::default::Default>::default();
            let #result = #value;
            #checker.finish(#context)?;
            #result
        })
    }

    /// The arguments that a formula's error reports: the declared type's name, the expression's
    /// text and the numeric parameters.
    fn context(&self, source: &Expr) -> TokenStream {
        let kind = self.spec.name.to_string();
        let numeric = self.spec.parameters.iter().filter(|parameter| is_numeric(&parameter.ty));
        let names: Vec<_> = numeric.map(|parameter| &parameter.name).chain(self.index).collect();
        let source = as_written(quote!(#source));
        quote!(#kind, #source, &[#((::core::stringify!(#names), &#names)),*])
    }

    fn checker_at(&self, span: Span) -> Ident {
        Ident::new("formula", self.checker.span().located_at(span))
    }

    /// Code that evaluates `formula` to a `Wide`, the library's 128-bit intermediate value, with
    /// its outer operators in 128 bits.
    fn widened(&self, formula: &Expr) -> TokenStream {
        let (lib, checker, formula) = (library::path(), &self.checker, bare_expr(formula));
        let wide = quote!(#lib::__private::Wide);
        if let Expr::Binary(binary) = formula
            && let Some((method, false)) = operation(binary.op)
        {
            let (left, right) = (self.widened(&binary.left), self.widened(&binary.right));
            quote!(#checker.#method::<#wide>(#left, #right))
        } else if let Expr::Unary(unary) = formula
            && matches!(unary.op, UnOp::Neg(_))
        {
            let operand = self.widened(&unary.expr);
            quote!(#checker.minus::<#wide>(#wide::literal(0), #operand))
        } else if let Expr::Lit(literal) = formula
            && let Lit::Int(integer) = &literal.lit
            && let Ok(value) = integer.base10_parse::<i128>()
        {
            let typed = match integer.suffix().chars().next() {
                None => return quote!(#wide::literal(#value)),
                Some('u') => Literal::u128_suffixed(value.unsigned_abs()),
                Some(_) => Literal::i128_suffixed(value),
            };
            quote!(#checker.integer(#typed))
        } else {
            let (checker, checked) = (self.checker_at(formula.span()), self.checked(formula));
            quote_spanned!(formula.span()=> #checker.integer(#checked))
        }
    }

    fn checked(&self, expr: &Expr) -> TokenStream {
        let mut expr = expr.clone();
        CheckOperators(self).visit_expr_mut(&mut expr);
        quote!(#expr)
    }
}

/// The `Formula` method for an operator, and whether the operator assigns.
fn operation(operator: BinOp) -> Option<(Ident, bool)> {
    let (method, assigns) = match operator {
        BinOp::Add(_) => ("plus", false),
        BinOp::Sub(_) => ("minus", false),
        BinOp::Mul(_) => ("times", false),
        BinOp::Div(_) => ("over", false),
        BinOp::Rem(_) => ("modulo", false),
        BinOp::Shl(_) => ("shift_left", false),
        BinOp::Shr(_) => ("shift_right", false),
        BinOp::AddAssign(_) => ("plus", true),
        BinOp::SubAssign(_) => ("minus", true),
        BinOp::MulAssign(_) => ("times", true),
        BinOp::DivAssign(_) => ("over", true),
        BinOp::RemAssign(_) => ("modulo", true),
        BinOp::ShlAssign(_) => ("shift_left", true),
        BinOp::ShrAssign(_) => ("shift_right", true),
        _ => return None,
    };
    Some((Ident::new(method, operator.span()), assigns))
}

struct CheckOperators<'a>(&'a Formulas<'a>);

impl VisitMut for CheckOperators<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            // The compiler checks constant expressions itself, and they cannot refer to the local
            // `Formula`.
            Expr::Const(_) => return,
            Expr::Repeat(repeat) => return self.visit_expr_mut(&mut repeat.expr),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        let Expr::Binary(binary) = expr else { return };
        let Some((method, assigns)) = operation(binary.op) else { return };
        let (checker, left, right) =
            (self.0.checker_at(binary.span()), bare_expr(&binary.left), bare_expr(&binary.right));
        let call = quote_spanned!(binary.span()=> #checker.#method(#left, #right));
        *expr = Expr::Verbatim(if assigns { quote!(#left = #call) } else { call });
    }

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

//! Checks a spec's parameters: their names, their types, and where `mut` ones are used.

use quote::ToTokens;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprPath, Ident, Macro, Result, Type};

use super::refusal::refuse;
use crate::object::spec::{Body, Parameter, Parent, Size, Spec, bare, find_word};

pub const UNKEEP: &str = "remove its visibility so that it only serves the formulas";

pub fn check(spec: &Spec) -> Result<()> {
    for (position, parameter) in spec.parameters.iter().enumerate() {
        let name = &parameter.name;
        if spec.parameters[..position].iter().any(|earlier| earlier.name == *name) {
            return refuse(name, format!("there are two parameters `{name}`: rename one"));
        }
        if matches!(spec.body, Body::View(..)) && name == "parent" {
            return refuse(
                name,
                "`parent` is already a view's first parameter: remove or rename this one",
            );
        }
        check_mutability(parameter, spec)?;
        if parameter.is_kept() {
            check_kept_type(parameter, &spec.body)?;
        }
    }
    Ok(())
}

fn check_kept_type(Parameter { name, ty, .. }: &Parameter, body: &Body) -> Result<()> {
    if find_word(ty.to_token_stream(), "impl").is_some()
        || matches!(bare(ty), Type::Reference(borrow) if borrow.lifetime.is_none())
    {
        return refuse(
            ty,
            format!(
                "`{name}` is kept in the object, so it needs an owned type with a name: give it one, or {UNKEEP}"
            ),
        );
    }
    if let Body::View(_, view) = body
        && let Parent::Any { undeclared: Some(rank), .. } = &view.parent
        && let Some(used) = find_word(ty.to_token_stream(), &rank.to_string())
    {
        return refuse(
            used,
            format!(
                "`{name}` is kept in the object, so `{rank}` must be its generic: declare `const {rank}: usize`, or {UNKEEP}"
            ),
        );
    }
    Ok(())
}

fn check_mutability(parameter: &Parameter, spec: &Spec) -> Result<()> {
    let (Some(keyword), name) = (parameter.mutability, &parameter.name) else { return Ok(()) };
    if !parameter.is_kept() {
        return refuse(
            keyword,
            format!("only a kept parameter has a setter: write `pub mut {name}`, or remove `mut`"),
        );
    }
    let mut search = FirstUse { name, found: None };
    formulas(spec).into_iter().for_each(|formula| search.visit_expr_mut(&mut formula.clone()));
    match search.found {
        Some(used) => refuse(
            used,
            format!(
                "`{name}` is `mut`, so it may change after this is evaluated: remove its `mut`, or use another parameter"
            ),
        ),
        None => Ok(()),
    }
}

/// Every expression of a `cl_object!` declaration that can refer to the constructor's parameters.
fn formulas(spec: &Spec) -> Vec<&Expr> {
    let mut all = Vec::new();
    for array in spec.arrays() {
        match &array.size {
            Size::Formulas(axes) => all.extend(axes),
            Size::Info(info) => all.push(info),
        }
        all.extend(&array.padding);
    }
    match &spec.body {
        Body::Owner(_) => {}
        Body::View(_, view) => all.push(&view.origin),
        Body::Parts(parts) => {
            all.extend(parts.iter().filter_map(|part| Some(&part.repetition.as_ref()?.count)));
        }
    }
    all.extend(&spec.require);
    all
}

/// A visitor that finds the first use of a variable, ignoring fields and methods of the same name.
struct FirstUse<'a> {
    name: &'a Ident,
    found: Option<Ident>,
}

impl VisitMut for FirstUse<'_> {
    fn visit_expr_path_mut(&mut self, path: &mut ExprPath) {
        let used = path.path.get_ident().filter(|word| *word == self.name);
        self.found = self.found.take().or(used.cloned());
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        let used = find_word(call.tokens.clone(), &self.name.to_string());
        self.found = self.found.take().or(used);
    }
}

//! Reads the structs, unions and enums in a declaration.

use std::rc::Rc;

use super::super::declarator::{Attributes, Declarator};
use super::super::problem::Problem;
use super::super::record::{Member, Placing};
use super::super::token::{BRACES, Token, split_at_commas, split_into_members, take_enclosed};
use super::super::types::{Body, Record, Type, unsupported};
use super::{Resolved, Scope, incomplete, tagged};

impl Scope {
    /// Takes what follows `struct`, `union` or `enum` off `tokens`.
    pub(super) fn compound(&mut self, keyword: &Token, tokens: &mut &[Token]) -> Resolved {
        let mut attributes = Attributes::default();
        attributes.take_from(tokens);
        let tag = tokens.first().filter(|tag| tag.is_word());
        *tokens = &tokens[usize::from(tag.is_some())..];
        let members = take_enclosed(BRACES, tokens);
        if members.is_some() {
            attributes.take_from(tokens);
        }
        if keyword.is("enum") {
            self.define_enumerators(members.unwrap_or(&[]));
            let name = tag.map(|tag| format!("enum {}", tag.text)).unwrap_or_default();
            return Ok(Type::Stored { name, scalar: "int" }.into());
        }
        let body = members.map(|members| {
            self.nested(&keyword.at, |scope| scope.body(members, keyword.is("union"), &attributes))
        });
        let record = match (tag, body) {
            (Some(tag), body) => {
                if let Some(body) = body {
                    self.tags.define(tag, body, self.directive.as_ref());
                }
                tagged(&keyword.text, &tag.text, Err(incomplete(&tag.text)))
            }
            (None, Some(body)) => {
                Record { name: String::new(), spelling: String::new(), tag: None, body }
            }
            (None, None) => return Err(unsupported(&format!("`{}` alone", keyword.text))),
        };
        Ok(self.with_body(Type::Record(record).into()))
    }

    fn body(
        &mut self,
        tokens: &[Token],
        is_union: bool,
        attributes: &Attributes<'_>,
    ) -> Result<Rc<Body>, Problem> {
        if let Some(doubt) = tokens.iter().find(|token| token.is_doubt()) {
            return Err(Problem::undecided("a field of the struct", &doubt.at));
        }
        let mut members = Vec::new();
        for declaration in split_into_members(tokens) {
            let (specified, attributes, declarators) = self.specifiers(declaration);
            let specified = specified?;
            for written in split_at_commas(declarators) {
                let Declarator { name, steps, attributes } =
                    Declarator::read(written, attributes.clone())?;
                let declared = self.apply(specified.clone(), &steps)?;
                let is_unnamed_record =
                    matches!(&declared.base, Type::Record(it) if it.name.is_empty());
                if name.is_some() || is_unnamed_record {
                    let name = name.map(|name| name.text.to_string()).unwrap_or_default();
                    members.push(Member { name, declared, placing: self.placing(&attributes)? });
                }
            }
        }
        Body::new(members, is_union, self.placing(attributes)?).map(Rc::new)
    }

    fn define_enumerators(&mut self, tokens: &[Token]) {
        let mut next = Ok(0);
        for (name, rest) in split_at_commas(tokens).flat_map(<[_]>::split_first) {
            let value = match rest.split_first() {
                _ if name.is_doubt() => Err(Problem::undecided("an enum's value", &name.at)),
                Some((_equals, expression)) => self.constant(expression),
                None => next,
            };
            next = value.clone().map(|value| value.wrapping_add(1));
            self.enumerators.define(name, value, self.directive.as_ref());
        }
    }

    fn placing(&mut self, attributes: &Attributes<'_>) -> Result<Placing, Problem> {
        let least_alignment = self.alignment(attributes)?.unwrap_or(1);
        Ok(Placing { is_packed: attributes.is_packed, least_alignment })
    }
}

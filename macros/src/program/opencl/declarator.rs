//! Reads what follows the type in a declaration, such as `*name` or `(*rows)[4]`.

use super::limits::check_nesting;
use super::problem::Problem;
use super::token::{PARENTHESES, Token, spell, split_at_commas, take_enclosed};
use super::types::unsupported;

pub struct Declarator<'t> {
    pub name: Option<&'t Token>,
    /// The pointers and arrays, from the name outwards: `(*rows)[4]` is a pointer, to an array.
    pub steps: Vec<Step<'t>>,
    pub attributes: Attributes<'t>,
}

pub enum Step<'t> {
    Pointer,
    Array { length: &'t [Token] },
}

/// The `__attribute__`s that affect a type or its layout.
#[derive(Clone, Default)]
pub struct Attributes<'t> {
    pub is_packed: bool,
    /// The argument of `aligned`.
    pub aligned: Option<&'t [Token]>,
    /// An attribute that turns the type into another, such as `vector_size`.
    pub type_change: Option<&'t Token>,
}

impl<'t> Attributes<'t> {
    /// Consumes the `__attribute__`s at the start of `tokens`, and adds them to `self`.
    pub fn take_from(&mut self, tokens: &mut &'t [Token]) {
        while let Some((keyword, mut rest)) = tokens.split_first()
            && keyword.is_attribute_keyword()
        {
            let outer = take_enclosed(PARENTHESES, &mut rest);
            let list = outer.and_then(|mut outer| take_enclosed(PARENTHESES, &mut outer));
            for (name, argument) in
                split_at_commas(list.unwrap_or(&[])).flat_map(<[_]>::split_first)
            {
                match name.text.trim_matches('_') {
                    "packed" => self.is_packed = true,
                    "aligned" => self.aligned = Some(argument),
                    _ if changes_type(name) => self.type_change = Some(name),
                    _ => {}
                }
            }
            *tokens = rest;
        }
    }
}

pub fn changes_type(attribute: &Token) -> bool {
    matches!(attribute.text.trim_matches('_'), "ext_vector_type" | "vector_size" | "mode")
}

impl<'t> Declarator<'t> {
    /// Parses `written` as one declarator. `attributes` are those that were written with the type
    /// specifiers before it.
    pub fn read(written: &'t [Token], attributes: Attributes<'t>) -> Result<Self, Problem> {
        if let Some(doubt) = written.iter().find(|token| token.is_doubt()) {
            return Err(Problem::undecided("it", &doubt.at));
        }
        let (mut declarator, mut rest) =
            (Self { name: None, steps: Vec::new(), attributes }, written);
        declarator.take_from(&mut rest, 0)?;
        if !rest.is_empty() || declarator.attributes.type_change.is_some() {
            return Err(unsupported(&format!("`{}`", spell(written))));
        }
        Ok(declarator)
    }

    fn take_from(&mut self, tokens: &mut &'t [Token], depth: usize) -> Result<(), Problem> {
        let mut pointers = 0;
        loop {
            self.attributes.take_from(tokens);
            match tokens.first().map(|token| &*token.text) {
                Some("*") => pointers += 1,
                Some("const" | "__const" | "private" | "__private") => {}
                _ => break,
            }
            tokens.split_off_first();
        }
        let Some(first) = tokens.first() else {
            self.steps.extend((0..pointers).map(|_| Step::Pointer));
            return Ok(());
        };
        if first.is_word() {
            self.name = tokens.split_off_first();
        } else if let Some(mut inner) = take_enclosed(PARENTHESES, tokens) {
            check_nesting(depth + 1, "parentheses", &first.at)?;
            self.take_from(&mut inner, depth + 1)?;
            if !inner.is_empty() {
                return Err(unsupported(&format!("`{}`", spell(inner))));
            }
        }
        while let Some(length) = take_enclosed(["[", "]"], tokens) {
            self.steps.push(Step::Array { length });
        }
        self.steps.extend((0..pointers).map(|_| Step::Pointer));
        self.attributes.take_from(tokens);
        Ok(())
    }

    /// A best guess at the name in a declarator, which works even if `read` would refuse it.
    pub fn likely_name(mut tokens: &[Token]) -> Option<&Token> {
        let mut name = None;
        loop {
            Attributes::default().take_from(&mut tokens);
            match tokens.split_off_first() {
                Some(token) if token.is("[") || (token.is("(") && name.is_some()) => return name,
                Some(token) if token.is_word() => name = Some(token),
                Some(_) => {}
                None => return name,
            }
        }
    }
}

//! Evaluates the lengths and alignments in a declaration.

use super::super::condition;
use super::super::declarator::{Attributes, Declarator};
use super::super::limits::STRUCT_BYTES;
use super::super::problem::Problem;
use super::super::token::{Kind, PARENTHESES, Token, spell, take_enclosed};
use super::super::types::unsupported;
use super::Scope;

impl Scope {
    pub(super) fn alignment(
        &mut self,
        attributes: &Attributes<'_>,
    ) -> Result<Option<usize>, Problem> {
        let Some(argument) = attributes.aligned else { return Ok(None) };
        let bytes = usize::try_from(self.constant(argument)?).ok();
        let bytes = bytes.filter(|bytes| bytes.is_power_of_two() && *bytes <= STRUCT_BYTES);
        bytes.map(Some).ok_or_else(|| unsupported(&format!("`aligned{}`", spell(argument))))
    }

    /// The value of an expression of literals, enumerators and the sizes of types.
    pub(super) fn constant(&mut self, written: &[Token]) -> Result<i64, Problem> {
        let (mut literals, mut rest) = (Vec::new(), written);
        while let Some(token) = rest.split_off_first() {
            let value = if token.is("sizeof")
                && let Some(operand) = take_enclosed(PARENTHESES, &mut rest)
                // A struct body inside `sizeof` is not evaluated. In an attribute it would be read
                // again for each declarator, at every depth of nesting.
                && !operand.iter().any(|token| token.is("{"))
            {
                Some(self.nested(&token.at, |scope| scope.size_of(operand))?)
            } else {
                self.enumerators.get(&token.text).transpose()?
            };
            let literal = |kind, text: &str| Token::new(kind, text, &token.at);
            match value {
                Some(value) if value < 0 => literals.extend([
                    literal(Kind::Symbol, "-"),
                    literal(Kind::Number, &value.unsigned_abs().to_string()),
                ]),
                Some(value) => literals.push(literal(Kind::Number, &value.to_string())),
                None => literals.push(token.clone()),
            }
        }
        condition::integer(&literals).ok_or_else(|| {
            let cause = format!("a length or an alignment, `{}`, is not known", spell(written));
            Problem::new(cause, "use integers and enumerators, and `define:` any macro")
        })
    }

    fn size_of(&mut self, tokens: &[Token]) -> Result<i64, Problem> {
        let (specified, attributes, written) = self.specifiers(tokens);
        let declared = self.apply(specified?, &Declarator::read(written, attributes)?.steps)?;
        Ok(declared.size_and_alignment()?.0 as i64)
    }
}

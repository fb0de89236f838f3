//! Evaluates the expression of an `#if`, in which any value may be known only to the device.

use super::limits::check_nesting;
use super::location::Location;
use super::macros::Macros;
use super::problem::Problem;
use super::token::{Kind, Token, group_length};

/// Evaluates the condition of an `#if`, whose macros have been expanded. `None` means that the
/// outcome depends on the device.
pub fn evaluate(tokens: &[Token], macros: &Macros, at: &Location) -> Result<Option<bool>, Problem> {
    value(tokens, macros, at).map(truth)
}

/// The value of an expression that has only literals and operators.
pub fn integer(tokens: &[Token]) -> Option<i64> {
    let at = &tokens.first().filter(|_| !tokens.iter().any(Token::is_word))?.at;
    Some(value(tokens, &Macros::default(), at).ok()??.bits)
}

fn value(tokens: &[Token], macros: &Macros, at: &Location) -> Result<Value, Problem> {
    let mut parser = Parser { rest: tokens, macros, at, depth: 0 };
    let value = parser.choice(true)?;
    match parser.rest.first() {
        None => Ok(value),
        extra => Err(parser.unexpected(extra)),
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Integer {
    bits: i64,
    unsigned: bool,
}

type Value = Option<Integer>;

fn signed(bits: i64) -> Integer {
    let unsigned = false;
    Integer { bits, unsigned }
}

fn truth(value: Value) -> Option<bool> {
    value.map(|value| value.bits != 0)
}

fn from_truth(truth: Option<bool>) -> Value {
    truth.map(|truth| signed(truth.into()))
}

/// A recursive-descent evaluator of `#if` expressions. In each method, `used` is false in an
/// operand that may be short-circuited, as in `0 && 1 / 0`.
struct Parser<'a> {
    rest: &'a [Token],
    macros: &'a Macros,
    at: &'a Location,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Option<&'a Token> {
        self.rest.split_off_first()
    }

    fn take(&mut self, text: &str) -> bool {
        self.rest.first().is_some_and(|token| token.is(text)) && self.next().is_some()
    }

    fn expect(&mut self, text: &str) -> Result<(), Problem> {
        match self.next() {
            Some(token) if token.is(text) => Ok(()),
            other => Err(self.unexpected(other)),
        }
    }

    fn unexpected(&self, token: Option<&Token>) -> Problem {
        let cause = match token {
            Some(token) => format!("`{}` cannot stand here in a condition", token.text),
            None => "this condition ends too soon".into(),
        };
        let help = "use integers, macros, `defined` and C's operators";
        self.at.problem(cause, help)
    }

    fn nested(
        &mut self,
        used: bool,
        parse: fn(&mut Self, bool) -> Result<Value, Problem>,
    ) -> Result<Value, Problem> {
        self.depth += 1;
        check_nesting(self.depth, "the parts of this condition", self.at)?;
        let value = parse(self, used);
        self.depth -= 1;
        value
    }

    fn choice(&mut self, used: bool) -> Result<Value, Problem> {
        let test = self.binary(1, used)?;
        if !self.take("?") {
            return Ok(test);
        }
        let test = truth(test);
        let yes = self.nested(used && test == Some(true), Self::choice)?;
        self.expect(":")?;
        let no = self.nested(used && test == Some(false), Self::choice)?;
        let unsigned = yes.iter().chain(&no).any(|value| value.unsigned);
        let chosen = match test {
            Some(true) => yes,
            Some(false) => no,
            None => yes.filter(|_| yes == no),
        };
        Ok(chosen.map(|value| Integer { unsigned, ..value }))
    }

    fn binary(&mut self, weakest: u8, used: bool) -> Result<Value, Problem> {
        let mut left = self.unary(used)?;
        while let Some(operator) = self.rest.first().map(|token| &*token.text)
            && let Some(strength) = precedence(operator).filter(|strength| *strength >= weakest)
        {
            self.next();
            left = if let "&&" | "||" = operator {
                let (first, decisive) = (truth(left), operator == "||");
                let second = truth(self.binary(strength + 1, used && first == Some(!decisive))?);
                let decided = first == Some(decisive) || second == Some(decisive);
                from_truth(decided.then_some(decisive).or(first.and(second)))
            } else {
                let right = self.binary(strength + 1, used)?;
                if used && matches!(operator, "/" | "%") && truth(right) == Some(false) {
                    let cause = "this condition divides by zero";
                    return Err(self.at.problem(cause, "define the divisor"));
                }
                left.zip(right).and_then(|(a, b)| apply(operator, a, b))
            };
        }
        Ok(left)
    }

    fn unary(&mut self, used: bool) -> Result<Value, Problem> {
        let token = self.next().ok_or_else(|| self.unexpected(None))?;
        let change = |value: Value, change: fn(i64) -> i64| {
            value.map(|Integer { bits, unsigned }| Integer { bits: change(bits), unsigned })
        };
        Ok(match &*token.text {
            "(" => {
                let value = self.nested(used, Self::choice)?;
                self.expect(")")?;
                value
            }
            "+" => self.nested(used, Self::unary)?,
            "-" => change(self.nested(used, Self::unary)?, i64::wrapping_neg),
            "~" => change(self.nested(used, Self::unary)?, |bits| !bits),
            "!" => from_truth(truth(self.nested(used, Self::unary)?).map(|truth| !truth)),
            "defined" => self.defined()?,
            "true" => Some(signed(1)),
            name if token.is_word() && !self.macros.is_left_to_device(name) => Some(signed(0)),
            _ if token.is_word() || token.is_doubt() => {
                // A name that the device defines may take arguments, as `__has_extension` does.
                // Skip them.
                self.rest = &self.rest[group_length(self.rest).unwrap_or(0)..];
                None
            }
            _ => Some(literal(token).ok_or_else(|| self.unexpected(Some(token)))?),
        })
    }

    fn defined(&mut self) -> Result<Value, Problem> {
        let parenthesised = self.take("(");
        let name = match self.next() {
            Some(name) if name.is_word() => name,
            other => return Err(self.unexpected(other)),
        };
        if parenthesised {
            self.expect(")")?;
        }
        Ok(from_truth(self.macros.is_defined(&name.text)))
    }
}

fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" => 1,
        "&&" => 2,
        "|" => 3,
        "^" => 4,
        "&" => 5,
        "==" | "!=" => 6,
        "<" | ">" | "<=" | ">=" => 7,
        "<<" | ">>" => 8,
        "+" | "-" => 9,
        "*" | "/" | "%" => 10,
        _ => return None,
    })
}

/// Applies a binary operator. `None` where C leaves the result undefined, as for a shift by 64 or
/// more.
fn apply(operator: &str, left: Integer, right: Integer) -> Value {
    let shifts = matches!(operator, "<<" | ">>");
    let unsigned = left.unsigned || (right.unsigned && !shifts);
    let widen = |value: Integer| match unsigned {
        true => i128::from(value.bits.cast_unsigned()),
        false => i128::from(value.bits),
    };
    let (a, b) = (widen(left), widen(right));
    let wide = match operator {
        "==" => return from_truth(Some(a == b)),
        "!=" => return from_truth(Some(a != b)),
        "<" => return from_truth(Some(a < b)),
        ">" => return from_truth(Some(a > b)),
        "<=" => return from_truth(Some(a <= b)),
        ">=" => return from_truth(Some(a >= b)),
        _ if shifts && !(0..64).contains(&b) => return None,
        "<<" => a << b,
        ">>" => a >> b,
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "+" => a + b,
        "-" => a - b,
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b)?,
        _ => a.checked_rem(b)?,
    };
    let bits = wide as i64;
    Some(Integer { bits, unsigned })
}

fn literal(token: &Token) -> Value {
    if token.kind == Kind::Quoted {
        let code = match token.text.as_bytes() {
            [b'\'', b'\\', b'n', b'\''] => b'\n',
            [b'\'', b'\\', b't', b'\''] => b'\t',
            [b'\'', b'\\', b'0', b'\''] => 0,
            [b'\'', b'\\', code @ (b'\\' | b'\'' | b'"'), b'\''] | [b'\'', code, b'\''] => *code,
            _ => return None,
        };
        return Some(signed(code.into()));
    }
    let text = token.text.to_ascii_lowercase();
    let digits = text.trim_end_matches(['u', 'l']);
    let value = match digits.as_bytes() {
        [b'0', b'x', ..] => u64::from_str_radix(&digits[2..], 16),
        [b'0', b'b', ..] => u64::from_str_radix(&digits[2..], 2),
        [b'0', ..] => u64::from_str_radix(digits, 8),
        _ => digits.parse(),
    };
    let bits = value.ok()?.cast_signed();
    let unsigned = bits < 0 || text.contains('u');
    Some(Integer { bits, unsigned })
}

//! Macro expansion, by the rules of C99.

use std::rc::Rc;

use super::definition::Definition;
use super::lexer::first_token;
use super::limits::{Budget, check_nesting};
use super::location::Location;
use super::macros::{Binding, Macros, Role};
use super::problem::Problem;
use super::token::{Kind, Token, spell, split_at_commas};

/// Where the text whose macros are being expanded stands, which decides what may follow it.
#[derive(Clone, Copy)]
pub enum Context<'a> {
    /// Text that ends at this directive.
    Before(&'a Location),
    /// Text that nothing follows.
    Whole,
    /// The expression of an `#if`, where the operand of `defined` is not expanded.
    Condition,
}

pub fn expand(
    tokens: Vec<Token>,
    context: Context<'_>,
    macros: &Macros,
    budget: &mut Budget,
) -> Result<Vec<Token>, Problem> {
    let mut expander = Expander { macros, budget, depth: 0 };
    expander.run(tokens, context)
}

/// The tokens still to be read: a stack of macro expansions in progress, on top of the source text.
struct Input {
    text: std::vec::IntoIter<Token>,
    expansions: Vec<(Rc<Definition>, std::vec::IntoIter<Token>)>,
}

impl Input {
    /// The remaining tokens of the innermost unfinished expansion, or else of the text. Finished
    /// expansions are popped.
    fn rest(&mut self) -> &mut std::vec::IntoIter<Token> {
        while let [.., (definition, rest)] = self.expansions.as_slice()
            && rest.len() == 0
        {
            definition.expanding.set(false);
            self.expansions.pop();
        }
        match self.expansions.as_mut_slice() {
            [.., (_, rest)] => rest,
            [] => &mut self.text,
        }
    }

    fn next(&mut self) -> Option<Token> {
        self.rest().next()
    }

    fn next_is(&mut self, text: &str) -> bool {
        self.rest().as_slice().first().is_some_and(|token| token.is(text))
    }
}

struct Expander<'a> {
    macros: &'a Macros,
    budget: &'a mut Budget,
    depth: usize,
}

impl Expander<'_> {
    fn run(&mut self, tokens: Vec<Token>, context: Context<'_>) -> Result<Vec<Token>, Problem> {
        let mut output = Vec::with_capacity(tokens.len());
        let mut input = Input { text: tokens.into_iter(), expansions: Vec::new() };
        while let Some(mut token) = input.next() {
            if token.kind != Kind::Word {
                output.push(token);
                continue;
            }
            if matches!(context, Context::Condition) && token.is("defined") {
                output.push(token);
                if input.next_is("(") {
                    output.extend(input.next());
                }
                output.extend(input.next());
                continue;
            }
            match self.macros.get(&token.text) {
                Binding::Defined(definition) if definition.expanding.get() => {
                    token.kind = Kind::SpentWord;
                    output.push(token);
                }
                Binding::Defined(definition) if definition.parameters.is_none() => {
                    self.substitute(&token, definition, &[], &mut input)?;
                }
                binding @ Binding::Defined(definition) if input.next_is("(") => {
                    match (self.take_call(&mut input, &token.at)?, context) {
                        (Ok(call), _) => {
                            let arguments = arguments(&token, definition, &call)?;
                            self.substitute(&token, definition, &arguments, &mut input)?;
                        }
                        (Err(unfinished), Context::Before(directive)) => {
                            let role =
                                (self.macros).role(&token.text, binding, &token.at, self.budget)?;
                            output.push(stand_in(token, role, directive)?);
                            output.extend(unfinished);
                        }
                        (Err(_), _) => {
                            let cause = format!("the call of macro `{}` never ends", token.text);
                            return Err(token.at.problem(cause, "add its `)`"));
                        }
                    }
                }
                Binding::Doubtful(doubt) => {
                    let stand_in = stand_in(token, doubt.role, &doubt.directive)?;
                    let excerpt = doubt.excerpt.clone().filter(|_| stand_in.is_doubt());
                    output.push(Token { excerpt, ..stand_in });
                }
                Binding::Untouched if token.is("__LINE__") => {
                    let line = token.at.line.to_string();
                    output.push(Token::new(Kind::Number, &line, &token.at));
                }
                _ => output.push(token),
            }
        }
        Ok(output)
    }

    /// Consumes a macro call's tokens from `(` to the matching `)`. If the input ends first, the
    /// inner `Err` has the tokens that were consumed.
    fn take_call(
        &mut self,
        input: &mut Input,
        at: &Location,
    ) -> Result<Result<Vec<Token>, Vec<Token>>, Problem> {
        let mut call = Vec::new();
        let mut depth = 0_usize;
        while let Some(mut token) = input.next() {
            self.budget.spend(1, at)?;
            match token.text.as_bytes() {
                [b'('] => depth += 1,
                [b')'] => depth -= 1,
                _ => {
                    if let Binding::Defined(definition) = self.macros.get(&token.text)
                        && definition.expanding.get()
                    {
                        token.kind = Kind::SpentWord;
                    }
                }
            }
            call.push(token);
            if depth == 0 {
                return Ok(Ok(call));
            }
        }
        Ok(Err(call))
    }

    /// Puts the macro's body, with its arguments in it, at the front of the input.
    fn substitute(
        &mut self,
        name: &Token,
        definition: &Rc<Definition>,
        arguments: &[&[Token]],
        input: &mut Input,
    ) -> Result<(), Problem> {
        let mut result: Vec<Token> = Vec::new();
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; arguments.len()];
        let mut body = definition.body.iter().peekable();
        // Whether a `##` came just before, and whether its left side has any tokens.
        let (mut pasting, mut has_left) = (false, false);
        while let Some(token) = body.next() {
            if token.is("##") {
                pasting = true;
                continue;
            }
            let quoted = (body.peek().filter(|_| token.is("#")))
                .and_then(|operand| definition.parameter(operand));
            let parameter = definition.parameter(token);
            let made;
            let mut piece: &[Token] = if let Some(index) = quoted {
                body.next();
                made = [self.quote(arguments[index], &name.at)?];
                &made
            } else if let Some(index) = parameter {
                if pasting || body.peek().is_some_and(|next| next.is("##")) {
                    arguments[index]
                } else {
                    match &mut expanded[index] {
                        Some(tokens) => tokens,
                        empty => empty.insert(self.expand_argument(arguments[index], &name.at)?),
                    }
                }
            } else {
                made = [Token { at: name.at.clone(), ..token.clone() }];
                &made
            };
            self.budget.spend(piece.len().max(1), &name.at)?;
            let joins = pasting && has_left;
            has_left = joins || !piece.is_empty();
            pasting = false;
            if joins && let Some(left) = result.last_mut() {
                if left.is(",") && definition.variadic && parameter == Some(arguments.len() - 1) {
                    // `, ## __VA_ARGS__` pastes nothing, and drops the comma if there are no
                    // variadic arguments.
                    result.pop_if(|_| piece.is_empty());
                } else if let Some((right, rest)) = piece.split_first() {
                    self.paste(left, right, &name.at)?;
                    piece = rest;
                }
            } else if let Some((first, rest)) = piece.split_first() {
                result.push(Token { after_space: token.after_space, ..first.clone() });
                piece = rest;
            }
            result.extend_from_slice(piece);
        }
        if let Some(first) = result.first_mut() {
            first.after_space = name.after_space;
            first.comment.clone_from(&name.comment);
        }
        definition.expanding.set(true);
        (input.expansions).push((Rc::clone(definition), result.into_iter()));
        Ok(())
    }

    fn expand_argument(&mut self, tokens: &[Token], at: &Location) -> Result<Vec<Token>, Problem> {
        self.depth += 1;
        check_nesting(self.depth, "macro calls", at)?;
        let expanded = self.run(tokens.to_vec(), Context::Whole);
        self.depth -= 1;
        expanded
    }

    fn quote(&mut self, tokens: &[Token], at: &Location) -> Result<Token, Problem> {
        if let Some(doubt) = tokens.iter().find(|token| token.is_doubt()) {
            return Ok(doubt.clone());
        }
        let length = tokens.iter().map(|token| token.text.len()).sum();
        self.budget.spend(length, at)?;
        let text = spell(tokens).replace('\\', "\\\\").replace('"', "\\\"");
        Ok(Token::new(Kind::Quoted, &format!("\"{text}\""), at))
    }

    fn paste(&mut self, left: &mut Token, right: &Token, at: &Location) -> Result<(), Problem> {
        if right.is_doubt() {
            left.clone_from(right);
        }
        if left.is_doubt() {
            (left.kind, left.excerpt) = (Kind::Doubt, None);
            return Ok(());
        }
        // Pasting is charged by length, or a name that doubles at each step would escape the limit.
        (self.budget).spend((left.text.len() + right.text.len()) / 16, at)?;
        left.text = format!("{}{}", left.text, right.text).into();
        left.kind = first_token(&left.text).0;
        Ok(())
    }
}

/// The token that replaces a macro whose expansion depends on the device-dependent `directive`.
/// Fails if the macro may declare kernels.
fn stand_in(name: Token, role: Role, directive: &Location) -> Result<Token, Problem> {
    let doubt = |kind| Token { comment: name.comment.clone(), ..Token::new(kind, "?", directive) };
    match role {
        Role::Harmless => Ok(doubt(Kind::HarmlessDoubt)),
        Role::Other => Ok(doubt(Kind::Doubt)),
        Role::KernelKeyword => Ok(Token { kind: Kind::SpentWord, text: "__kernel".into(), ..name }),
        Role::Kernels => {
            let what = format!("which kernels `{}` declares", name.text);
            Err(Problem::undecided(&what, directive).or_at(&name.at))
        }
    }
}

/// Splits a macro call into one argument for each parameter. `call` includes its parentheses.
fn arguments<'a>(
    name: &Token,
    definition: &Definition,
    call: &'a [Token],
) -> Result<Vec<&'a [Token]>, Problem> {
    let inside = &call[1..call.len() - 1];
    let wanted = (definition.parameters.as_ref()).map_or(0, |parameters| parameters.len());
    let mut arguments: Vec<_> = split_at_commas(inside).collect();
    if definition.variadic && arguments.len() + 1 >= wanted {
        arguments.truncate(wanted - 1);
        let named: usize = arguments.iter().map(|tokens| tokens.len() + 1).sum();
        arguments.push(inside.get(named..).unwrap_or_default());
    } else if wanted == 0 && inside.is_empty() {
        arguments.clear();
    }
    if arguments.len() != wanted {
        let (text, given) = (&name.text, arguments.len());
        return Err(name.at.problem(
            format!("macro `{text}` takes {wanted} argument(s), but is given {given}"),
            "make the call match the `#define`",
        ));
    }
    Ok(arguments)
}

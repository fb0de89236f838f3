//! Reads one kernel's name and parameters.

use std::collections::HashSet;
use std::fmt;

use super::problem::Problem;
use super::token::{Location, Token, group_length, split_at_commas};
use super::types::{Space, Type, Types, unsupported};

#[derive(Debug)]
pub struct Kernel {
    pub name: String,
    pub at: Location,
    /// The comment above it, with its delimiters.
    pub comment: String,
    /// The undecided directive that it is under, if some devices may lack it.
    pub condition: Option<Location>,
    pub parameters: Result<Vec<Parameter>, Problem>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// Empty if the source gives none.
    pub name: String,
    pub passing: Passing,
    pub element: Type,
    /// Whether the kernel may write to the memory that it is given.
    pub writes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Passing {
    Value,
    Pointer(Space),
    Tensor { rank: usize },
}

/// Writes the declaration, with macros and typedefs resolved.
impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, element, .. } = self;
        let constness = if self.writes { "" } else { "const " };
        match self.passing {
            Passing::Value => write!(f, "{element} {name}"),
            Passing::Tensor { rank } => write!(f, "TENSOR{rank}({constness}{element}, {name})"),
            Passing::Pointer(Space::Global) => write!(f, "__global {constness}{element} *{name}"),
            Passing::Pointer(Space::Constant) => write!(f, "__constant {element} *{name}"),
            Passing::Pointer(Space::Local) => write!(f, "__local {constness}{element} *{name}"),
        }
    }
}

/// Reads what stands before the body of the kernel at `at`.
pub fn read(head: &[Token], at: &Location, types: &Types<'_>) -> Result<Kernel, Problem> {
    let (name, list) =
        name_and_list(head).ok_or_else(|| match head.iter().rfind(|token| token.is_doubt()) {
            Some(doubt) => Problem::undecided("this kernel's signature", &doubt.at).or_at(at),
            None => at.problem(
                "cannot read this kernel's signature",
                "write `__kernel void name(parameters)`, and define any macro that it uses",
            ),
        })?;
    Ok(Kernel {
        name: name.text.to_string(),
        at: name.at.clone(),
        comment: String::new(),
        condition: None,
        parameters: parameters(name, list, types),
    })
}

/// The name is the word that has parentheses and a body, and nothing else, after it.
fn name_and_list(head: &[Token]) -> Option<(&Token, &[Token])> {
    let mut rest = head;
    while let Some(token) = rest.split_off_first() {
        let Some(length) = group_length(rest) else {
            if token.is("(") {
                break;
            }
            continue;
        };
        let (group, after) = rest.split_at(length);
        let has_keyword_and_type = head.len() - rest.len() > 2;
        if token.is_word() && has_keyword_and_type && after.iter().all(Token::is_doubt) {
            return Some((token, &group[1..length - 1]));
        }
        rest = after;
    }
    None
}

fn parameters(
    kernel: &Token,
    list: &[Token],
    types: &Types<'_>,
) -> Result<Vec<Parameter>, Problem> {
    if list.is_empty() || matches!(list, [only] if only.is("void")) {
        return Ok(Vec::new());
    }
    let mut names = HashSet::new();
    let read = |(index, tokens): (usize, &[Token])| {
        let unique = parameter(tokens, types).and_then(|parameter| {
            if parameter.name.is_empty() || names.insert(parameter.name.clone()) {
                return Ok(parameter);
            }
            Err(Problem::new("its name is taken", "rename it"))
        });
        unique.map_err(|problem| {
            let last_word = tokens.iter().rfind(|token| token.is_word());
            let which = last_word.map_or((index + 1).to_string(), |w| format!("`{}`", w.text));
            let (name, cause) = (&kernel.text, problem.cause);
            let cause = format!("parameter {which} of kernel `{name}`: {cause}");
            last_word.unwrap_or(kernel).at.problem(cause, problem.help)
        })
    };
    split_at_commas(list).enumerate().map(read).collect()
}

fn parameter(tokens: &[Token], types: &Types<'_>) -> Result<Parameter, Problem> {
    if let Some(doubt) = tokens.iter().find(|token| token.is_doubt()) {
        return Err(Problem::undecided("it", &doubt.at));
    }
    if let [word, _open, inside @ .., _close] = tokens
        && let Some(&[digit @ b'1'..=b'6']) = word.text.as_bytes().strip_prefix(b"TENSOR")
        && group_length(&tokens[1..]) == Some(tokens.len() - 1)
    {
        return tensor(usize::from(digit - b'0'), inside, types);
    }
    let (name, declared) = types.declared(tokens)?;
    let passing = match (declared.is_pointer, declared.space) {
        (true, Some(space)) => Passing::Pointer(space),
        (false, None) if declared.base == Type::Void => return Err(unsupported("`void`")),
        (false, None) => Passing::Value,
        (true, None) => {
            let help = "add `__global`, `__constant` or `__local`";
            return Err(Problem::new("the pointer has no address space", help));
        }
        (false, Some(_)) => {
            let cause = "it has an address space, but is no pointer";
            return Err(Problem::new(cause, "add `*`, or remove the address space"));
        }
    };
    Ok(Parameter {
        name: name.map_or_else(String::new, |name| name.text.to_string()),
        passing,
        element: declared.base,
        writes: !declared.is_const
            && matches!(passing, Passing::Pointer(Space::Global | Space::Local)),
    })
}

fn tensor(rank: usize, inside: &[Token], types: &Types<'_>) -> Result<Parameter, Problem> {
    if let [element @ .., comma, name] = inside
        && comma.is(",")
        && name.is_word()
        && let (None, element) = types.declared(element)?
        && !element.is_pointer
        && matches!(element.space, None | Some(Space::Global))
        && element.base != Type::Void
    {
        return Ok(Parameter {
            name: name.text.to_string(),
            passing: Passing::Tensor { rank },
            element: element.base,
            writes: !element.is_const,
        });
    }
    Err(Problem::new(
        format!("`TENSOR{rank}` takes an element type and a name"),
        format!("write it like `TENSOR{rank}(const float, image)`"),
    ))
}

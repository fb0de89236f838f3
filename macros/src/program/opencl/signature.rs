//! Reads one kernel's name and parameters.

use std::collections::HashSet;
use std::fmt;

use super::location::Location;
use super::problem::Problem;
use super::scope::Scope;
use super::token::{Token, group_length, split_at_commas};
use super::types::{Access, Qualified, Space, Type, subscripts, unsupported};

#[derive(Debug)]
pub struct Kernel {
    pub name: String,
    pub at: Location,
    /// The comment above the kernel, with its delimiters.
    pub comment: String,
    /// The device-dependent directive that the kernel is under, if some devices may lack it.
    pub condition: Option<Location>,
    pub parameters: Result<Vec<Parameter>, Problem>,
    pub selections: Vec<Selection>,
}

/// A `PART(kind, name)` or a `PARAM(kind, name)` in a kernel's body, which picks an array or a
/// stored parameter of a `cl_object!` argument.
#[derive(Debug)]
pub struct Selection {
    pub is_part: bool,
    /// The name of the kernel's `KIND` parameter that is selected from.
    pub kind: String,
    pub name: String,
    pub at: Location,
}

impl Selection {
    pub fn read(first: &Token, rest: &[Token]) -> Option<Self> {
        let [open, kind, comma, name, close, ..] = rest else { return None };
        let is_part = first.is("cltensor_part");
        let is_call = open.is("(") && comma.is(",") && close.is(")");
        let name = name.text.strip_prefix("cltensor_")?;
        (is_call && (is_part || first.is("cltensor_param"))).then(|| Self {
            is_part,
            kind: kind.text.to_string(),
            name: name.into(),
            at: first.at.clone(),
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// The parameter's name. Empty if the source gives none.
    pub name: String,
    pub passing: Passing,
    pub element: Type,
    /// For a pointer to arrays, their lengths.
    pub lengths: Vec<usize>,
    /// Whether the kernel may write to the memory that it is given.
    pub writes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Passing {
    Value,
    Pointer(Space),
    Tensor {
        rank: usize,
    },
    /// A whole `cl_object!` object, declared with the macro `KIND`. Its type's name is in
    /// `Parameter::element`.
    Kind,
}

/// Writes the declaration, with macros and typedefs resolved.
impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, element, .. } = self;
        let constness = if self.writes { "" } else { "const " };
        let pointer = match &self.lengths[..] {
            [] => format!("{element} *{name}"),
            lengths => format!("{element} (*{name}){}", subscripts(lengths)),
        };
        match self.passing {
            Passing::Value => match element {
                Type::Image { access: Access::ReadOnly, .. } => {
                    write!(f, "read_only {element} {name}")
                }
                Type::Image { access: Access::WriteOnly, .. } => {
                    write!(f, "write_only {element} {name}")
                }
                Type::Image { .. } => write!(f, "read_write {element} {name}"),
                _ => write!(f, "{element} {name}"),
            },
            Passing::Tensor { rank } => write!(f, "TENSOR{rank}({constness}{element}, {name})"),
            Passing::Kind => write!(f, "KIND({constness}{element}, {name})"),
            Passing::Pointer(Space::Global) => write!(f, "__global {constness}{pointer}"),
            Passing::Pointer(Space::Constant) => write!(f, "__constant {pointer}"),
            Passing::Pointer(Space::Local) => write!(f, "__local {constness}{pointer}"),
        }
    }
}

/// Reads a kernel's signature from `head`, the tokens before its body.
pub fn read(head: &[Token], at: &Location, scope: &mut Scope) -> Result<Kernel, Problem> {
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
        parameters: parameters(name, list, scope),
        selections: Vec::new(),
    })
}

/// Finds a kernel's name and parameter list. The name is the word that has only a parenthesised
/// list between it and the body.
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
    scope: &mut Scope,
) -> Result<Vec<Parameter>, Problem> {
    if list.is_empty() || matches!(list, [only] if only.is("void")) {
        return Ok(Vec::new());
    }
    let mut names = HashSet::new();
    let read = |(index, tokens): (usize, &[Token])| {
        let unique = parameter(tokens, scope).and_then(|parameter| {
            if parameter.name.is_empty() || names.insert(parameter.name.clone()) {
                return Ok(parameter);
            }
            Err(Problem::new("its name is taken", "rename it"))
        });
        unique.map_err(|problem| {
            let last_word = name_to_blame(tokens);
            let which =
                last_word.as_ref().map_or((index + 1).to_string(), |w| format!("`{}`", w.text));
            let (name, cause) = (&kernel.text, problem.cause);
            let cause = format!("parameter {which} of kernel `{name}`: {cause}");
            last_word.as_ref().unwrap_or(kernel).at.problem(cause, problem.help)
        })
    };
    split_at_commas(list).enumerate().map(read).collect()
}

/// The name to report for a parameter that cannot be read. Device-dependent text (a `Kind::Doubt`)
/// may hide commas, and so whole parameters: the one to blame is then the first that has any of the
/// hidden text.
fn name_to_blame(tokens: &[Token]) -> Option<Token> {
    let (before, rest) = tokens.split_at(tokens.iter().position(Token::is_doubt).unwrap_or(0));
    let (first, after) = rest.split_first()?;
    let example = [before, first.example(), after].concat();
    let starts_with_comma = first.example().first().is_some_and(|token| token.is(","));
    let mut parameters = split_at_commas(&example);
    let own = parameters.next()?;
    let blamed =
        if starts_with_comma && own.len() == before.len() { parameters.next()? } else { own };
    let before_lengths = blamed.split(|token| token.is("[")).next()?;
    before_lengths.iter().rfind(|token| token.is_word()).cloned()
}

fn parameter(tokens: &[Token], scope: &mut Scope) -> Result<Parameter, Problem> {
    if let Some(doubt) = tokens.iter().find(|token| token.is_doubt()) {
        return Err(Problem::undecided("it", &doubt.at));
    }
    if let [word, _open, inside @ .., _close] = tokens
        && group_length(&tokens[1..]) == Some(tokens.len() - 1)
    {
        if let Some(&[digit @ b'1'..=b'6']) = word.text.as_bytes().strip_prefix(b"TENSOR") {
            return tensor(usize::from(digit - b'0'), inside, scope);
        }
        if word.is("KIND") {
            return kind(inside);
        }
    }
    let (name, declared) = scope.parameter(tokens)?;
    let passing = passing(&declared)?;
    let writes = match (passing, &declared.base) {
        (Passing::Pointer(Space::Global | Space::Local), _) => !declared.is_const,
        (_, Type::Image { access, .. }) => *access != Access::ReadOnly,
        _ => false,
    };
    let name = name.map_or_else(String::new, |name| name.text.to_string());
    Ok(Parameter { name, passing, element: declared.base, lengths: declared.lengths, writes })
}

fn passing(declared: &Qualified) -> Result<Passing, Problem> {
    match (declared.is_pointer, declared.space, &declared.base) {
        (true, _, Type::Image { .. } | Type::Sampler) => {
            Err(unsupported(&format!("a pointer to `{}`", declared.base)))
        }
        (true, Some(space), _) => Ok(Passing::Pointer(space)),
        (true, None, _) => {
            let help = "add `__global`, `__constant` or `__local`";
            Err(Problem::new("the pointer has no address space", help))
        }
        (false, Some(_), _) => {
            let cause = "it has an address space, but is no pointer";
            Err(Problem::new(cause, "add `*`, or remove the address space"))
        }
        (false, None, Type::Void) => Err(unsupported("`void`")),
        (false, None, Type::Stored { name, .. }) if Type::predeclared(name).is_some() => {
            let cause = format!("OpenCL has no parameters of type `{name}`");
            Err(Problem::new(cause, "use a type of fixed size, such as `uchar` or `ulong`"))
        }
        (false, None, _) => Ok(Passing::Value),
    }
}

fn tensor(rank: usize, inside: &[Token], scope: &mut Scope) -> Result<Parameter, Problem> {
    if let [element @ .., comma, name] = inside
        && comma.is(",")
        && name.is_word()
        && let (None, element) = scope.parameter(element)?
        && !element.is_pointer
        && matches!(element.space, None | Some(Space::Global))
        && !matches!(element.base, Type::Void | Type::Image { .. } | Type::Sampler)
    {
        return Ok(Parameter {
            name: name.text.to_string(),
            passing: Passing::Tensor { rank },
            element: element.base,
            lengths: Vec::new(),
            writes: !element.is_const,
        });
    }
    Err(Problem::new(
        format!("`TENSOR{rank}` takes an element type and a name"),
        format!("write it like `TENSOR{rank}(const float, image)`"),
    ))
}

fn kind(inside: &[Token]) -> Result<Parameter, Problem> {
    let is_const = inside.first().is_some_and(|first| first.is("const"));
    match &inside[usize::from(is_const)..] {
        [kind, comma, name] if kind.is_word() && comma.is(",") && name.is_word() => Ok(Parameter {
            name: name.text.to_string(),
            passing: Passing::Kind,
            element: Type::FromRust(kind.text.to_string()),
            lengths: Vec::new(),
            writes: !is_const,
        }),
        _ => Err(Problem::new(
            "`KIND` takes a kind and a name",
            "write it like `KIND(const Nv12, frame)`",
        )),
    }
}

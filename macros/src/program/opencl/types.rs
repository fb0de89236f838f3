//! C types, as far as kernels' parameters have them.

use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;

use super::problem::Problem;
use super::token::{Location, Token, spell, split_at_commas};

/// The numbers of OpenCL C, each with its name in Rust.
const NUMBERS: [(&str, &str); 11] = [
    ("char", "i8"),
    ("uchar", "u8"),
    ("short", "i16"),
    ("ushort", "u16"),
    ("int", "i32"),
    ("uint", "u32"),
    ("long", "i64"),
    ("ulong", "u64"),
    ("half", "f16"),
    ("float", "f32"),
    ("double", "f64"),
];

/// A type that Rust has a counterpart of.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// A scalar, by its one-word name.
    Scalar(&'static str),
    Vector(&'static str, usize),
    /// The header's `packed_uchar3` and its like.
    Packed(&'static str),
    /// A struct that Rust declares.
    Struct(String),
    Void,
}

impl Type {
    /// A built-in type's Rust number, and how many of it. A 3-vector has room for four.
    pub fn in_rust(&self) -> Option<(&'static str, usize)> {
        let (scalar, count) = match *self {
            Self::Scalar(scalar) => (scalar, 1),
            Self::Vector(scalar, lanes) => (scalar, lanes.next_power_of_two()),
            Self::Packed(scalar) => (scalar, 3),
            Self::Struct(_) | Self::Void => return None,
        };
        NUMBERS.into_iter().find(|(in_c, _)| *in_c == scalar).map(|(_, number)| (number, count))
    }

    fn built_in(name: &str) -> Option<Self> {
        let number = |name| NUMBERS.into_iter().map(|(in_c, _)| in_c).find(|in_c| *in_c == name);
        if let Some(packed) = name.strip_prefix("packed_") {
            let scalar = number(packed.strip_suffix('3')?).filter(|scalar| *scalar != "half");
            return scalar.map(Self::Packed);
        }
        let (scalar, lanes) = name.split_at(name.find(char::is_numeric).unwrap_or(name.len()));
        match lanes {
            "" if scalar == "void" => Some(Self::Void),
            "" => number(scalar).map(Self::Scalar),
            "2" | "3" | "4" | "8" | "16" => {
                Some(Self::Vector(number(scalar)?, lanes.parse().ok()?))
            }
            _ => None,
        }
    }

    /// The type that words such as `unsigned short int` make together.
    fn integer(words: &[&str]) -> Option<Self> {
        let mut words = words.to_vec();
        words.sort_unstable();
        let unsigned = words.pop_if(|word| *word == "unsigned").is_some();
        words.retain(|word| *word != "signed");
        let signed = match words[..] {
            ["char"] => "char",
            ["short"] | ["int", "short"] => "short",
            [] | ["int"] => "int",
            ["long"] | ["int", "long"] => "long",
            _ => return None,
        };
        Self::built_in(&format!("{}{signed}", if unsigned { "u" } else { "" }))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(name) => f.write_str(name),
            Self::Vector(name, lanes) => write!(f, "{name}{lanes}"),
            Self::Packed(name) => write!(f, "packed_{name}3"),
            Self::Struct(name) => f.write_str(name),
            Self::Void => f.write_str("void"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Space {
    Global,
    Constant,
    Local,
}

/// A type with its qualifiers. Those of a pointer describe what it points to.
#[derive(Clone, PartialEq)]
pub struct Qualified {
    pub base: Type,
    pub is_const: bool,
    pub space: Option<Space>,
    pub is_pointer: bool,
}

/// A type, or why a kernel cannot take it.
type Resolved = Result<Qualified, Problem>;

/// The names that stand for types.
pub struct Types<'a> {
    structs: &'a [String],
    /// Each with the undecided directive, if any, under which it was last defined.
    typedefs: HashMap<Rc<str>, (Resolved, Option<Location>)>,
}

impl<'a> Types<'a> {
    pub fn new(structs: &'a [String]) -> Self {
        let typedefs = HashMap::new();
        Self { structs, typedefs }
    }

    /// Records a declaration, given without its `typedef`, made under the undecided `directive`.
    pub fn define(&mut self, tokens: &[Token], directive: Option<&Location>) {
        let (specified, declarators) = self.specifiers(tokens);
        for declarator in split_at_commas(declarators) {
            let before_size = declarator.split(|token| token.is("[")).next();
            let Some(name) = before_size.and_then(|part| part.iter().rfind(|t| t.is_word())) else {
                continue;
            };
            let mut new = match declarator.iter().any(|token| token.is("[")) {
                true => Err(unsupported(&format!("the array type `{}`", name.text))),
                false => apply(specified.clone(), declarator).map(|(_, declared)| declared),
            };
            if let Some((old, earlier)) = self.typedefs.get(&name.text)
                && *old != new
            {
                let what = format!("`{}`", name.text);
                new = Err(match directive.or(earlier.as_ref()) {
                    Some(directive) => Problem::undecided(&what, directive),
                    None => Problem::new(
                        format!("{what} is defined again, differently, at {}", name.at),
                        "remove one of the definitions",
                    ),
                });
            }
            (self.typedefs).insert(Rc::clone(&name.text), (new, directive.cloned()));
        }
    }

    /// Reads a declaration of one thing: its name, if it has one, and its type.
    pub fn declared<'t>(
        &self,
        tokens: &'t [Token],
    ) -> Result<(Option<&'t Token>, Qualified), Problem> {
        let (specified, declarator) = self.specifiers(tokens);
        apply(specified, declarator)
    }

    /// Reads the words that make a type, and returns the tokens after them.
    fn specifiers<'t>(&self, mut tokens: &'t [Token]) -> (Resolved, &'t [Token]) {
        let (mut is_const, mut space) = (false, None);
        let mut integer = Vec::new();
        let mut named = None;
        while let Some((token, mut rest)) = tokens.split_first() {
            let word = &*token.text;
            match word.strip_prefix("__").unwrap_or(word) {
                "const" => is_const = true,
                "global" => space = Some(Space::Global),
                "constant" => space = Some(Space::Constant),
                "local" => space = Some(Space::Local),
                "private" | "read_only" | "write_only" | "read_write" => {}
                "signed" | "unsigned" | "char" | "short" | "int" | "long" => integer.push(word),
                _ if token.is_doubt() => named = Some(Err(Problem::undecided("it", &token.at))),
                _ if named.is_some() || !integer.is_empty() || !token.is_word() => break,
                "struct" | "union" | "enum" => {
                    let tag = rest.first().filter(|tag| tag.is_word());
                    rest = &rest[usize::from(tag.is_some())..];
                    rest = &rest[usize::from(rest.first().is_some_and(|body| body.is("{")))..];
                    named = Some(self.tagged(word, tag));
                }
                _ => named = Some(self.named(word)),
            }
            tokens = rest;
        }
        let resolved = match (named, &integer[..]) {
            (Some(Err(problem)), _) => Err(problem),
            (Some(named), []) => named,
            (None, [_, ..]) => Type::integer(&integer)
                .map(plain)
                .ok_or_else(|| unsupported(&format!("`{}`", integer.join(" ")))),
            _ => Err(Problem::new("it has no single type", "write `type name`")),
        };
        let qualified = resolved.map(|mut resolved| {
            if !resolved.is_pointer {
                resolved.is_const |= is_const;
                resolved.space = space.or(resolved.space);
            }
            resolved
        });
        (qualified, tokens)
    }

    fn rust_struct(&self, name: &str) -> Option<Qualified> {
        let known = self.structs.iter().find(|known| *known == name)?;
        Some(plain(Type::Struct(known.clone())))
    }

    fn tagged(&self, keyword: &str, tag: Option<&Token>) -> Resolved {
        match keyword {
            "struct" => (tag.and_then(|tag| self.rust_struct(&tag.text))).ok_or_else(|| {
                Problem::new(
                    "it is a struct that the source declares, so Rust cannot know its layout",
                    "move it to Rust with `#[derive(Element)]`, and name it in `structs: [Name]`",
                )
            }),
            "enum" => {
                Err(Problem::new("it is an enum, whose size the driver chooses", "take an `int`"))
            }
            _ => Err(unsupported("a union")),
        }
    }

    fn named(&self, name: &str) -> Resolved {
        if let Some(known) = Type::built_in(name).map(plain).or(self.rust_struct(name)) {
            return Ok(known);
        }
        if let Some((resolved, _)) = self.typedefs.get(name) {
            return resolved.clone();
        }
        let opaque = ["image1d", "image2d", "image3d", "sampler_t", "queue_t"];
        Err(match name {
            "bool" | "size_t" | "ptrdiff_t" | "intptr_t" | "uintptr_t" => Problem::new(
                format!("the size of `{name}` differs between devices"),
                "use a type of fixed size, such as `uchar` or `ulong`",
            ),
            _ if name == "pipe" || opaque.iter().any(|start| name.starts_with(start)) => {
                unsupported(&format!("`{name}`"))
            }
            _ if self.rust_struct(&format!("{name}_")).is_some() => Problem::new(
                format!("the name `{name}` is taken in OpenCL C"),
                format!("the struct is called `{name}_` there"),
            ),
            _ => Problem::new(
                format!("the type `{name}` is unknown"),
                format!(
                    "if it is a macro, give `define: [{name} = \"float\"]`; if it is a Rust \
                     struct, `structs: [{name}]`"
                ),
            ),
        })
    }
}

fn plain(base: Type) -> Qualified {
    Qualified { base, is_const: false, space: None, is_pointer: false }
}

pub fn unsupported(what: &str) -> Problem {
    Problem::new(
        format!("cltensor cannot pass {what}"),
        "use a `TENSORn`, a pointer, a scalar, a vector or a struct",
    )
}

/// Applies a declarator such as `*const name` or `name[4]`.
fn apply(
    specified: Resolved,
    declarator: &[Token],
) -> Result<(Option<&Token>, Qualified), Problem> {
    let mut declared = specified?;
    if let Some(doubt) = declarator.iter().find(|token| token.is_doubt()) {
        return Err(Problem::undecided("it", &doubt.at));
    }
    let mut name = None;
    let mut tokens = declarator.iter();
    while let Some(token) = tokens.next() {
        match &*token.text {
            "*" | "[" if declared.is_pointer => return Err(unsupported("a pointer to pointers")),
            "*" if name.is_none() => declared.is_pointer = true,
            "[" if tokens.any(|token| token.is("]")) => declared.is_pointer = true,
            "const" | "__const" | "private" | "__private" => {}
            _ if token.is_word() && name.is_none() => name = Some(token),
            _ => return Err(unsupported(&format!("`{}`", spell(declarator)))),
        }
    }
    Ok((name, declared))
}

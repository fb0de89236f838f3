//! The names that stand for types and constants, and reading declarations with them.

mod compound;
mod constant;
mod meanings;

use std::rc::Rc;

use meanings::Meanings;

use super::declarator::{Attributes, Declarator, Step};
use super::limits::{NESTING, check_nesting};
use super::location::Location;
use super::problem::Problem;
use super::token::{BRACES, Token, split_at_commas, take_enclosed};
use super::types::{Access, Body, Qualified, Record, Space, Type, unsupported};

/// A type, or why a kernel cannot take it.
type Resolved = Result<Qualified, Problem>;

/// What has been declared at file scope.
pub struct Scope {
    /// The structs that Rust declares, unless the source does.
    rust_structs: Vec<String>,
    typedefs: Meanings<Qualified>,
    tags: Meanings<Rc<Body>>,
    enumerators: Meanings<i64>,
    /// The device-dependent directive, if any, that the current declaration is under.
    directive: Option<Location>,
    /// How many struct bodies and `sizeof`s the reader is inside.
    depth: usize,
}

impl Scope {
    pub(super) fn new(rust_structs: &[String]) -> Self {
        Self {
            rust_structs: rust_structs.to_vec(),
            typedefs: Meanings::new(),
            tags: Meanings::new(),
            enumerators: Meanings::new(),
            directive: None,
            depth: 0,
        }
    }

    /// The struct or union that the source declares with this typedef or tag.
    pub fn record(&self, name: &str) -> Option<Result<Record, Problem>> {
        match self.typedef(name) {
            Some(Ok(Qualified {
                base: Type::Record(record), is_pointer: false, lengths, ..
            })) if lengths.is_empty() => Some(Ok(record)),
            Some(Err(problem)) => Some(Err(problem)),
            _ => Some(self.tags.get(name)?.map(|body| {
                tagged(if body.is_union { "union" } else { "struct" }, &name.into(), Ok(body))
            })),
        }
    }

    /// Records the types that a declaration defines. `directive` is the device-dependent directive,
    /// if any, that it is under.
    pub(super) fn declare(&mut self, tokens: &[Token], directive: Option<Location>) {
        self.directive = directive;
        let (mut specified, attributes, declarators) = self.specifiers(tokens);
        if !tokens.iter().any(|token| token.is("typedef")) {
            return;
        }
        for written in split_at_commas(declarators) {
            let Some(name) = Declarator::likely_name(written) else { continue };
            let mut meaning =
                Declarator::read(written, attributes.clone()).and_then(|declarator| {
                    if declarator.steps.is_empty() {
                        name_after_typedef(&mut specified, name)?;
                    }
                    let mut declared = self.apply(specified.clone()?, &declarator.steps)?;
                    declared.alignment =
                        self.alignment(&declarator.attributes)?.or(declared.alignment);
                    Ok(declared)
                });
            if let Ok(Qualified { base: Type::Record(record), .. }) = &mut meaning
                && let Some(tag) = &record.tag
            {
                // A tagged struct's body is looked up at each use, as it may be declared after the
                // typedef.
                record.body = Err(incomplete(tag));
            }
            self.typedefs.define(name, meaning, self.directive.as_ref());
        }
    }

    /// Reads a parameter: its name, if it has one, and its type. An array decays to a pointer.
    pub(super) fn parameter<'t>(
        &mut self,
        tokens: &'t [Token],
    ) -> Result<(Option<&'t Token>, Qualified), Problem> {
        let (specified, attributes, written) = self.specifiers(tokens);
        let specified = specified?;
        let Declarator { name, mut steps, .. } = Declarator::read(written, attributes)?;
        if let Some(outermost) = steps.first_mut() {
            *outermost = Step::Pointer;
        }
        let mut declared = self.apply(specified, &steps)?;
        if !declared.is_pointer && !declared.lengths.is_empty() {
            declared.lengths.remove(0);
            declared.is_pointer = true;
        }
        if let Type::Record(Record { body: Err(problem), .. }) = declared.base {
            return Err(problem);
        }
        Ok((name, declared))
    }

    /// Reads a declaration's type specifiers and qualifiers. Returns the type, its attributes, and
    /// the remaining tokens.
    fn specifiers<'t>(
        &mut self,
        mut tokens: &'t [Token],
    ) -> (Resolved, Attributes<'t>, &'t [Token]) {
        let (mut is_const, mut access, mut space) = (false, Access::ReadOnly, None);
        let (mut integer, mut named, mut attributes) = (Vec::new(), None, Attributes::default());
        loop {
            attributes.take_from(&mut tokens);
            let Some((token, mut rest)) = tokens.split_first() else { break };
            let word = &*token.text;
            match word.strip_prefix("__").unwrap_or(word) {
                "const" => is_const = true,
                "global" => space = Some(Space::Global),
                "constant" => space = Some(Space::Constant),
                "local" => space = Some(Space::Local),
                "write_only" => access = Access::WriteOnly,
                "read_write" => access = Access::ReadWrite,
                "private" | "read_only" | "typedef" | "static" | "extension__" => {}
                "signed" | "unsigned" | "char" | "short" | "int" | "long" => integer.push(word),
                _ if token.is_doubt() => {
                    take_enclosed(BRACES, &mut rest);
                    named = Some(Err(Problem::undecided("it", &token.at)));
                }
                _ if named.is_some() || !integer.is_empty() || !token.is_word() => break,
                "struct" | "union" | "enum" => named = Some(self.compound(token, &mut rest)),
                _ => named = Some(self.named(word)),
            }
            tokens = rest;
        }
        let resolved = match (named, &integer[..]) {
            (Some(Err(problem)), _) => Err(problem),
            (Some(named), []) => named,
            (None, [_, ..]) => Type::integer(&integer)
                .map(Qualified::from)
                .ok_or_else(|| unsupported(&format!("`{}`", integer.join(" ")))),
            _ => Err(Problem::new("it has no single type", "write `type name`")),
        };
        let qualified = resolved.map(|mut resolved| {
            if !resolved.is_pointer {
                resolved.is_const |= is_const;
                resolved.space = space.or(resolved.space);
            }
            if let Type::Image { access: own, .. } = &mut resolved.base {
                *own = access;
            }
            resolved
        });
        (qualified, attributes, tokens)
    }

    fn apply(&mut self, mut declared: Qualified, steps: &[Step<'_>]) -> Resolved {
        for step in steps.iter().rev() {
            match step {
                _ if declared.is_pointer => return Err(unsupported("a pointer to pointers")),
                Step::Pointer => declared.is_pointer = true,
                Step::Array { .. } if declared.lengths.len() == NESTING => {
                    return Err(unsupported(&format!("an array of over {NESTING} dimensions")));
                }
                Step::Array { length } => {
                    let length = usize::try_from(self.constant(length)?);
                    let length = length.map_err(|_| unsupported("an array of negative length"))?;
                    declared.lengths.insert(0, length);
                }
            }
        }
        Ok(declared)
    }

    fn nested<T>(
        &mut self,
        at: &Location,
        read: impl FnOnce(&mut Self) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        check_nesting(self.depth + 1, "types", at)?;
        self.depth += 1;
        let outcome = read(self);
        self.depth -= 1;
        outcome
    }

    fn rust_struct(&self, name: &str) -> Option<Type> {
        self.rust_structs.iter().find(|known| *known == name).cloned().map(Type::FromRust)
    }

    /// Fills in the body of a tagged struct or union from the tag's current definition, if it has
    /// one.
    fn with_body(&self, mut declared: Qualified) -> Qualified {
        if let Type::Record(record) = &mut declared.base
            && let Some(tag) = record.tag.clone()
        {
            match (self.tags.get(&tag), self.rust_struct(&tag)) {
                (Some(body), _) => record.body = body,
                (None, Some(from_rust)) => declared.base = from_rust,
                (None, None) => {}
            }
        }
        declared
    }

    fn typedef(&self, name: &str) -> Option<Resolved> {
        Some(self.typedefs.get(name)?.map(|declared| self.with_body(declared)))
    }

    fn named(&self, name: &str) -> Resolved {
        if let Some(built_in) = Type::built_in(name) {
            return Ok(built_in.into());
        }
        if let Some(resolved) = self.typedef(name) {
            return resolved;
        }
        if let Some(known) = self.rust_struct(name).or_else(|| Type::predeclared(name)) {
            return Ok(known.into());
        }
        let has_no_argument = ["image1d_", "image2d_", "queue_t"];
        Err(if name == "pipe" || has_no_argument.iter().any(|start| name.starts_with(start)) {
            let cause = format!("cltensor has no argument for `{name}`");
            Problem::new(cause, "launch it yourself, through `Program::cl_program()`")
        } else if self.rust_struct(&format!("{name}_")).is_some() {
            Problem::new(
                format!("the name `{name}` is taken in OpenCL C"),
                format!("the struct is called `{name}_` there"),
            )
        } else {
            Problem::new(
                format!("the type `{name}` is unknown"),
                format!(
                    "if it is a macro, give `define: [{name} = \"float\"]`; if it is a Rust \
                     struct, `structs: [{name}]`"
                ),
            )
        })
    }
}

fn tagged(keyword: &str, tag: &Rc<str>, body: Result<Rc<Body>, Problem>) -> Record {
    let (name, spelling) = (tag.to_string(), format!("{keyword} {tag}"));
    Record { name, spelling, tag: Some(Rc::clone(tag)), body }
}

fn incomplete(tag: &str) -> Problem {
    Problem::new(format!("the fields of `{tag}` are not declared"), "declare them first")
}

/// Names a struct, a union or an unnamed enum after its first typedef. Refuses a typedef of an
/// image or a sampler.
fn name_after_typedef(specified: &mut Resolved, typedef: &Token) -> Result<(), Problem> {
    match specified {
        Ok(Qualified { base: Type::Image { .. } | Type::Sampler, .. }) => {
            let cause = "drivers do not say which image or sampler a typedef stands for";
            return Err(Problem::new(cause, "use `#define`"));
        }
        Ok(Qualified { base: Type::Record(record), is_pointer: false, lengths, .. })
            if lengths.is_empty() && (record.name.is_empty() || record.spelling != record.name) =>
        {
            (record.name, record.spelling) = (typedef.text.to_string(), typedef.text.to_string());
        }
        Ok(Qualified { base: Type::Stored { name, .. }, .. }) if name.is_empty() => {
            *name = typedef.text.to_string();
        }
        _ => {}
    }
    Ok(())
}

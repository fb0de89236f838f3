//! Walks the declarations at file scope, picking out types and kernels.

use std::collections::HashMap;
use std::mem;

use super::declarator::changes_type;
use super::limits::Budget;
use super::location::Location;
use super::problem::Problem;
use super::scope::Scope;
use super::signature::{self, Kernel, Selection};
use super::token::{Excerpt, Kind, Token, group_length, same_text};

/// Reads all the declarations in `tokens`. Returns the kernels, and the types that are declared by
/// the end of the source.
pub fn read(tokens: Vec<Token>, structs: &[String]) -> Result<(Vec<Kernel>, Scope), Problem> {
    let mut reader = Reader {
        scope: Scope::new(structs),
        place: Place::default(),
        forks: Vec::new(),
        budget: Budget::default(),
        kernels: Vec::new(),
        by_name: HashMap::new(),
    };
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        if let Braces::Kernel(index) = reader.place.braces {
            reader.kernels[index].selections.extend(Selection::read(&token, tokens.as_slice()));
        }
        reader.token(token)?;
    }
    match reader.place.head.iter().find(|t| t.is_kernel_keyword()) {
        Some(keyword) => Err(keyword.at.problem("this kernel has no body", "finish it")),
        None => Ok((reader.kernels, reader.scope)),
    }
}

#[derive(Clone, Default)]
struct Place {
    /// How many braces are open.
    depth: usize,
    /// What the outermost open braces enclose.
    braces: Braces,
    /// The tokens of the current declaration so far.
    head: Vec<Token>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Braces {
    /// A struct's, union's or enum's members, which belong to the declaration.
    Members,
    /// The body of the kernel with this index in `Reader::kernels`.
    Kernel(usize),
    #[default]
    Other,
}

struct Fork {
    directive: Location,
    start: Place,
    ends: Vec<Place>,
}

struct Reader {
    scope: Scope,
    place: Place,
    forks: Vec<Fork>,
    budget: Budget,
    kernels: Vec<Kernel>,
    by_name: HashMap<String, usize>,
}

impl Reader {
    fn token(&mut self, token: Token) -> Result<(), Problem> {
        let place = &mut self.place;
        match (token.kind, token.text.as_bytes()) {
            (Kind::Fork, _) => self.forks.push(Fork {
                directive: token.at,
                start: place.clone(),
                ends: Vec::new(),
            }),
            (Kind::EndOfArm, _) => {
                let fork = self.forks.last_mut().expect("arms are inside forks");
                self.budget.spend(place.head.len(), &token.at)?;
                fork.ends.push(mem::replace(place, fork.start.clone()));
            }
            (Kind::Join, _) => *place = join(self.forks.pop().expect("a join follows a fork"))?,
            (Kind::Symbol, b"{") => {
                place.depth += 1;
                if place.depth == 1 {
                    self.place.braces = self.open_braces(&token.at)?;
                }
                self.place.keep_member(token);
            }
            (Kind::Symbol, b"}") => {
                place.keep_member(token);
                place.depth = place.depth.saturating_sub(1);
                if place.depth == 0 {
                    place.braces = Braces::Other;
                }
            }
            // Kernels do not nest, so the keyword is at file scope even where the branches of an
            // `#if` disagreed about braces.
            _ if token.is_kernel_keyword() => {
                (place.depth, place.braces) = (0, Braces::Other);
                place.head.push(token);
            }
            _ if token.is_harmless() => {}
            _ if place.depth > 0 => place.keep_member(token),
            (Kind::Symbol, b";") => self.end_declaration(),
            _ => place.head.push(token),
        }
        Ok(())
    }

    fn directive(&self) -> Option<&Location> {
        self.forks.last().map(|fork| &fork.directive)
    }

    fn open_braces(&mut self, at: &Location) -> Result<Braces, Problem> {
        let written = &self.place.head;
        self.budget.spend(written.len(), at)?;
        let head = without_attributes(written);
        if let Some(keyword) = head.iter().find(|token| token.is_kernel_keyword()) {
            let mut kernel = signature::read(&head, &keyword.at, &mut self.scope)?;
            let leading = written.split_inclusive(Token::is_kernel_keyword).next();
            let comment = leading.and_then(|tokens| tokens.iter().find_map(|t| t.comment.clone()));
            kernel.comment = comment.as_deref().unwrap_or_default().into();
            kernel.condition = self.directive().cloned();
            self.place.head.clear();
            return Ok(Braces::Kernel(self.add(kernel)));
        }
        let starts_members = |token: &Token| matches!(&*token.text, "struct" | "union" | "enum");
        if head.iter().rev().take(2).any(starts_members) || head.iter().any(|it| it.is("typedef")) {
            return Ok(Braces::Members);
        }
        self.end_declaration();
        Ok(Braces::Other)
    }

    fn end_declaration(&mut self) {
        let (head, directive) = (mem::take(&mut self.place.head), self.directive().cloned());
        if head.iter().any(|token| token.is("typedef") || token.is("{")) {
            self.scope.declare(&head, directive);
        }
    }

    /// Adds a kernel, and returns its index. A kernel may be defined once in each branch of a
    /// device-dependent `#if`, if all the signatures agree.
    fn add(&mut self, kernel: Kernel) -> usize {
        let Some(&index) = self.by_name.get(&kernel.name) else {
            self.by_name.insert(kernel.name.clone(), self.kernels.len());
            self.kernels.push(kernel);
            return self.kernels.len() - 1;
        };
        let first = &mut self.kernels[index];
        let Kernel { name, at, .. } = &kernel;
        let problem = match kernel.condition.as_ref().or(first.condition.as_ref()) {
            Some(_) if first.parameters.is_err() || first.parameters == kernel.parameters => {
                return index;
            }
            Some(directive) => {
                Problem::undecided(&format!("the signature of kernel `{name}`"), directive)
            }
            None => Problem::new(
                format!("kernel `{name}` is already defined at {}", first.at),
                "rename one of them",
            ),
        };
        first.parameters = Err(problem.or_at(at));
        index
    }
}

impl Place {
    fn keep_member(&mut self, token: Token) {
        if self.braces == Braces::Members {
            self.head.push(token);
        }
    }
}

/// Merges the unfinished declarations at the ends of the branches of a device-dependent `#if`.
/// Keeps their common prefix, and puts a placeholder token (`Kind::Doubt`) in place of the rest.
fn join(fork: Fork) -> Result<Place, Problem> {
    let shallowest = fork.ends.iter().min_by_key(|end| end.depth);
    let (depth, braces) = shallowest.map(|end| (end.depth, end.braces)).unwrap_or_default();
    let heads: Vec<_> = (fork.ends.iter()).map(|end| without_attributes(&end.head)).collect();
    let first = heads.first().map_or(&[][..], Vec::as_slice);
    if heads.iter().all(|head| same_text(head, first)) {
        let head = fork.ends.into_iter().next().unwrap_or_default().head;
        return Ok(Place { depth, braces, head });
    }
    let shared = |head: &Vec<Token>| {
        let pairs = head.iter().zip(first);
        pairs.take_while(|(a, b)| a.text == b.text).count()
    };
    let shared = heads.iter().map(shared).min().unwrap_or(0);
    let mut differing = heads.iter().flat_map(|head| &head[shared..]);
    if let Some(keyword) = differing.find(|token| token.is_kernel_keyword()) {
        let problem = Problem::undecided("this kernel's signature", &fork.directive);
        return Err(problem.or_at(&keyword.at));
    }
    let mut head = first[..shared].to_vec();
    let excerpt = Excerpt::of_first(heads.iter().map(|head| &head[shared..]));
    head.push(Token { excerpt, ..Token::new(Kind::Doubt, "?", &fork.directive) });
    // Keep the brackets that the first arm opened or closed, so that later ones still match up.
    let brackets = first[shared..].iter().filter(|t| matches!(&*t.text, "(" | ")" | "{" | "}"));
    head.extend(brackets.cloned());
    Ok(Place { depth, braces, head })
}

/// Removes `__attribute__`s. One that changes a type, such as `vector_size`, leaves a token behind
/// that makes the type unreadable, so that it is refused and not misread.
fn without_attributes(mut tokens: &[Token]) -> Vec<Token> {
    let mut kept = Vec::new();
    while let Some(token) = tokens.split_off_first() {
        if !token.is_attribute_keyword() {
            kept.push(token.clone());
            continue;
        }
        let Some(length) = group_length(tokens) else {
            kept.extend_from_slice(tokens);
            break;
        };
        if let Some(attribute) = tokens[..length].iter().find(|token| changes_type(token)) {
            let text = format!(" __attribute__(({}))", attribute.text);
            kept.push(Token::new(Kind::Symbol, &text, &token.at));
        }
        tokens = &tokens[length..];
    }
    kept
}

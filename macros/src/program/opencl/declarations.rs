//! Walks the declarations at file scope, picking out typedefs and kernels.

use std::collections::HashMap;
use std::mem;

use super::limits::Budget;
use super::problem::Problem;
use super::signature::{self, Kernel};
use super::token::{Kind, Location, Token, group_length, same_text};
use super::types::Types;

pub fn kernels(tokens: Vec<Token>, structs: &[String]) -> Result<Vec<Kernel>, Problem> {
    let mut reader = Reader {
        structs,
        types: Types::new(structs),
        place: Place::default(),
        forks: Vec::new(),
        budget: Budget::default(),
        kernels: Vec::new(),
        by_name: HashMap::new(),
    };
    for token in tokens {
        reader.token(token)?;
    }
    match reader.place.head.iter().find(|t| t.is_kernel_keyword()) {
        Some(keyword) => Err(keyword.at.problem("this kernel has no body", "finish it")),
        None => Ok(reader.kernels),
    }
}

#[derive(Clone, Default)]
struct Place {
    /// How many braces are open.
    depth: usize,
    /// The declaration so far. A `{` stands for all that is between braces.
    head: Vec<Token>,
}

struct Fork {
    directive: Location,
    start: Place,
    ends: Vec<Place>,
}

struct Reader<'a> {
    structs: &'a [String],
    types: Types<'a>,
    place: Place,
    forks: Vec<Fork>,
    budget: Budget,
    kernels: Vec<Kernel>,
    by_name: HashMap<String, usize>,
}

impl Reader<'_> {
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
                    self.open_braces(token)?;
                }
            }
            (Kind::Symbol, b"}") => place.depth = place.depth.saturating_sub(1),
            // Kernels do not nest, so this holds even where branches disagreed about braces.
            _ if token.is_kernel_keyword() => {
                place.depth = 0;
                place.head.push(token);
            }
            _ if place.depth > 0 || token.is_harmless() => {}
            (Kind::Symbol, b";") => self.end_declaration()?,
            _ => place.head.push(token),
        }
        Ok(())
    }

    fn directive(&self) -> Option<&Location> {
        self.forks.last().map(|fork| &fork.directive)
    }

    fn open_braces(&mut self, brace: Token) -> Result<(), Problem> {
        let written = mem::take(&mut self.place.head);
        self.budget.spend(written.len(), &brace.at)?;
        let head = without_attributes(&written);
        if let Some(keyword) = head.iter().find(|token| token.is_kernel_keyword()) {
            let mut kernel = signature::read(&head, &keyword.at, &self.types)?;
            let leading = written.split_inclusive(Token::is_kernel_keyword).next();
            let comment = leading.and_then(|tokens| tokens.iter().find_map(|t| t.comment.clone()));
            kernel.comment = comment.as_deref().unwrap_or_default().into();
            kernel.condition = self.directive().cloned();
            self.add(kernel);
        } else if let [.., keyword, tag] = &head[..]
            && keyword.is("struct")
            && self.structs.iter().any(|name| tag.is(name))
        {
            return Err(declared_twice(tag));
        } else if head.iter().any(|token| token.is("typedef")) {
            self.place.head = written;
            self.place.head.push(brace);
        }
        Ok(())
    }

    fn end_declaration(&mut self) -> Result<(), Problem> {
        let written = mem::take(&mut self.place.head);
        if !written.iter().any(|token| token.is("typedef")) {
            return Ok(());
        }
        let mut head = without_attributes(&written);
        head.retain(|token| !token.is("typedef"));
        if let [.., body, name] = &head[..]
            && body.is("{")
            && self.structs.iter().any(|known| name.is(known))
        {
            return Err(declared_twice(name));
        }
        let directive = self.directive().cloned();
        self.types.define(&head, directive.as_ref());
        Ok(())
    }

    /// A kernel may be defined once in each arm of a fork, if all agree.
    fn add(&mut self, kernel: Kernel) {
        let Some(&index) = self.by_name.get(&kernel.name) else {
            self.by_name.insert(kernel.name.clone(), self.kernels.len());
            self.kernels.push(kernel);
            return;
        };
        let first = &mut self.kernels[index];
        let Kernel { name, at, .. } = &kernel;
        let problem = match kernel.condition.as_ref().or(first.condition.as_ref()) {
            Some(_) if first.parameters.is_err() || first.parameters == kernel.parameters => return,
            Some(directive) => {
                Problem::undecided(&format!("the signature of kernel `{name}`"), directive)
            }
            None => Problem::new(
                format!("kernel `{name}` is already defined at {}", first.at),
                "rename one of them",
            ),
        };
        first.parameters = Err(problem.or_at(at));
    }
}

fn declared_twice(name: &Token) -> Problem {
    name.at.problem(
        format!("`{}` is declared both here and in Rust", name.text),
        "remove this declaration: cltensor supplies one that matches the Rust struct",
    )
}

/// Keeps what the arms' unfinished declarations share, and puts a doubt in place of the rest.
fn join(fork: Fork) -> Result<Place, Problem> {
    let depth = fork.ends.iter().map(|end| end.depth).min().unwrap_or(0);
    let heads: Vec<_> = (fork.ends.iter()).map(|end| without_attributes(&end.head)).collect();
    let first = heads.first().map_or(&[][..], Vec::as_slice);
    if heads.iter().all(|head| same_text(head, first)) {
        let head = fork.ends.into_iter().next().unwrap_or_default().head;
        return Ok(Place { depth, head });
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
    head.push(Token::new(Kind::Doubt, "?", &fork.directive));
    // Parentheses that the first arm closed or opened stay so, for the list to be found.
    let brackets = first[shared..].iter().filter(|t| t.is("(") || t.is(")"));
    head.extend(brackets.cloned());
    Ok(Place { depth, head })
}

/// Drops attributes, but for those that change a type: what is left of them cannot be read as one.
fn without_attributes(mut tokens: &[Token]) -> Vec<Token> {
    let changes_type = |token: &Token| {
        let name = token.text.trim_matches('_');
        matches!(name, "ext_vector_type" | "vector_size" | "mode")
    };
    let mut kept = Vec::new();
    while let Some(token) = tokens.split_off_first() {
        if !(token.is("__attribute__") || token.is("__attribute")) {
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

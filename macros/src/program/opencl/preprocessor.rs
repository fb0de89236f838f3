//! Follows the directives, giving both the expanded tokens and the text for the driver.

use std::collections::HashMap;
use std::mem;
use std::path::PathBuf;
use std::rc::Rc;

use super::branches::{Branches, Conditional, Fork};
use super::definition::Definition;
use super::embedded::Embedded;
use super::expander::{Context, expand};
use super::files::{File, Files};
use super::lexer::Line;
use super::limits::{Budget, INCLUDE_DEPTH, INCLUDES};
use super::location::Location;
use super::macros::{Binding, Changes, Macros};
use super::problem::Problem;
use super::request::{Origin, Request};
use super::token::{Kind, Token, spell};
use super::{condition, device};

pub struct Output {
    pub tokens: Vec<Token>,
    pub source: String,
    pub files: Vec<PathBuf>,
}

pub fn run(request: &Request) -> Result<Output, Problem> {
    let mut preprocessor = Preprocessor {
        files: Files::new(&request.root, &request.include_folders),
        macros: Macros::default(),
        branches: Branches::default(),
        budget: Budget::default(),
        embedded: Embedded::default(),
        open_files: Vec::new(),
        includes: 0,
        guarded_in: HashMap::new(),
        unexpanded: Vec::new(),
        tokens: Vec::new(),
    };
    preprocessor.define_all(&*generated(device::PRELUDE, "<cltensor>", 1)?)?;
    if request.has_kinds {
        preprocessor.define_all(&*generated(device::KINDS_PRELUDE, "<cltensor>", 1)?)?;
    }
    for (name, value) in &request.definitions {
        preprocessor.predefine(name, value)?;
    }
    let main = match &request.origin {
        Origin::File(path) => preprocessor.files.load(path)?,
        Origin::Inline { text, file, line } => generated(text, file, *line)?,
    };
    preprocessor.file(&main)?;
    preprocessor.flush(Context::Whole)?;
    Ok(Output {
        tokens: preprocessor.tokens,
        source: preprocessor.embedded.0,
        files: preprocessor.files.into_paths(),
    })
}

/// Makes a `File` of text that is not on disk. Its includes are relative to the program's root
/// folder.
fn generated(text: &str, name: &str, line: usize) -> Result<Rc<File>, Problem> {
    let file = name.into();
    File::new(text, Location { file, line }, PathBuf::new()).map(Rc::new)
}

struct Preprocessor<'a> {
    files: Files<'a>,
    macros: Macros,
    branches: Branches,
    budget: Budget,
    embedded: Embedded,
    open_files: Vec<Rc<File>>,
    includes: usize,
    /// For each file with an include guard, by name, the `#if` branch in which it was last
    /// embedded.
    guarded_in: HashMap<Rc<str>, Option<usize>>,
    /// Tokens not yet expanded. They are held until a macro is about to change, as a macro call may
    /// span lines.
    unexpanded: Vec<Token>,
    tokens: Vec<Token>,
}

impl Preprocessor<'_> {
    fn flush(&mut self, context: Context<'_>) -> Result<(), Problem> {
        let text = mem::take(&mut self.unexpanded);
        (self.tokens).extend(expand(text, context, &self.macros, &mut self.budget)?);
        Ok(())
    }

    fn define_all(&mut self, file: &File) -> Result<(), Problem> {
        let mut directives = file.lines.iter().filter_map(Line::directive);
        directives.try_for_each(|(name, rest)| self.directive(name, rest))
    }

    /// Defines a macro as `-D` would. A `-D` among the build options takes precedence.
    fn predefine(&mut self, head: &str, value: &str) -> Result<(), Problem> {
        let name = head.split_once('(').map_or(head, |(name, _parameters)| name);
        let text = format!("#define {head} {value}");
        let one_line = !text.contains(['\n', '\r']) && !text.trim_end().ends_with('\\');
        let file =
            (generated(&text, "<define>", 1).ok().filter(|_| one_line)).ok_or_else(|| {
                Problem::new(
                    format!("the definition of `{name}` does not end with its line"),
                    "remove its line break, final backslash or open comment",
                )
            })?;
        (self.embedded).push(&format!("#ifndef {name}\n{text}\n#endif\n"));
        self.define_all(&file)
    }

    fn file(&mut self, file: &Rc<File>) -> Result<(), Problem> {
        let name = &file.start.file;
        self.embedded.check_size(name)?;
        if file.guard.is_some() {
            let branch = self.branches.current();
            self.guarded_in.insert(Rc::clone(name), branch);
        }
        self.open_files.push(Rc::clone(file));
        self.embedded.resume_at(name, file.start.line);
        let mut guard = file.guard.as_deref();
        for line in &file.lines {
            let text = &file.text[line.bytes.clone()];
            let Some((directive, rest)) = line.directive() else {
                self.embedded.push(text);
                if self.branches.reading() {
                    self.unexpanded.extend_from_slice(&line.tokens);
                }
                continue;
            };
            let renumber = match &*directive.text {
                "include" => {
                    self.include(directive, rest, file)?;
                    true
                }
                "if" | "ifdef" | "ifndef" => {
                    self.embedded.push(text);
                    let conditional = self.branches.begin(self.includes, &directive.at)?;
                    self.enter_branch(conditional, directive, rest, guard.take())?;
                    false
                }
                // The driver ignores `#line` in a branch that it skips, so a conditional with an
                // include needs another `#line` after each branch.
                "elif" | "else" | "endif" => {
                    self.embedded.push(text);
                    self.next_branch(directive, rest)?
                }
                _ => {
                    self.embedded.push(text);
                    if self.branches.reading() {
                        self.directive(directive, rest)?;
                    }
                    // The guard lines that replace `#pragma once` are not in the user's file, so
                    // renumber after them.
                    line.next_number <= directive.at.line
                }
            };
            if renumber {
                self.embedded.resume_at(name, line.next_number);
            }
        }
        self.embedded.push("\n");
        self.open_files.pop();
        Ok(())
    }

    fn directive(&mut self, name: &Token, rest: &[Token]) -> Result<(), Problem> {
        let at = &name.at;
        let (name, binding) = match (&*name.text, rest.first()) {
            ("define", _) => {
                let (name, definition) = Definition::parse(rest, at)?;
                (name, Binding::Defined(Rc::new(definition)))
            }
            ("undef", Some(name)) => (Rc::clone(&name.text), Binding::Undefined),
            ("error", _) => {
                let cause = format!("the source stops with `#error {}`", spell(rest));
                let help = "if it wants a macro, set that with `define: [NAME = value]`";
                return self.branches.fail(at.problem(cause, help));
            }
            ("pragma", Some(word)) if word.is("pop_macro") => {
                let cause = "`#pragma pop_macro` is not supported";
                return Err(at.problem(cause, "use `#undef` and `#define`"));
            }
            ("#" | "pragma" | "line" | "warning", _) => return Ok(()),
            _ if name.kind == Kind::Number => return Ok(()),
            (other, _) => {
                let cause = format!("`#{other}` is not a directive that can be followed");
                return self.branches.fail(at.problem(cause, "mend or remove it"));
            }
        };
        self.flush(Context::Before(at))?;
        self.macros.set(name, binding);
        Ok(())
    }

    /// Embeds a file, even in a branch that is not read: build options may yet choose that branch.
    fn include(&mut self, directive: &Token, rest: &[Token], from: &File) -> Result<(), Problem> {
        let at = &directive.at;
        self.includes += 1;
        if self.includes > INCLUDES {
            let cause = format!("the program has more than the limit of {INCLUDES} includes");
            return Err(at.problem(cause, "give the included files `#pragma once`"));
        }
        let reading = self.branches.reading();
        let file = match self.included_file(rest, from) {
            Ok(file) => file,
            Err(problem) => {
                self.embedded.resume_at(&at.file, at.line);
                self.embedded.error(&problem);
                return match reading {
                    true => self.branches.fail(problem.or_at(at)),
                    false => Ok(()),
                };
            }
        };
        let name = &file.start.file;
        let embedded_here =
            (self.guarded_in.get(name)).is_some_and(|b| self.branches.is_inside(*b));
        let guard_holds = |guard: &Rc<str>| !reading || self.macros.is_defined(guard) == Some(true);
        if embedded_here && file.guard.as_ref().is_some_and(guard_holds) {
            return Ok(());
        }
        let is_open = self.open_files.iter().any(|open| Rc::ptr_eq(open, &file));
        if self.open_files.len() >= INCLUDE_DEPTH || (is_open && !reading) {
            let problem = at.problem(
                format!("including `{name}` goes deeper than the limit of {INCLUDE_DEPTH} files"),
                "if files include each other, give them `#pragma once`",
            );
            self.embedded.error(&problem);
            return if reading { Err(problem) } else { Ok(()) };
        }
        self.file(&file).map_err(|problem| problem.or_at(at))
    }

    fn included_file(&mut self, name: &[Token], from: &File) -> Result<Rc<File>, Problem> {
        let mut name = name.to_vec();
        if name.first().is_some_and(Token::is_word) {
            name = expand(name, Context::Whole, &self.macros, &mut self.budget)?;
        }
        if let Some(doubt) = name.iter().find(|token| token.is_doubt()) {
            return Err(Problem::undecided("the file to include", &doubt.at));
        }
        self.files.include(&spell(&name), from)
    }

    fn test(&mut self, directive: &Token, rest: &[Token]) -> Result<Option<bool>, Problem> {
        match (&*directive.text, rest.first()) {
            ("else", _) => Ok(Some(true)),
            ("ifdef" | "ifndef", Some(name)) => {
                let defined = self.macros.is_defined(&name.text);
                Ok(defined.map(|defined| defined == directive.is("ifdef")))
            }
            _ => {
                let (macros, budget) = (&self.macros, &mut self.budget);
                let tokens = expand(rest.to_vec(), Context::Condition, macros, budget)?;
                condition::evaluate(&tokens, macros, &directive.at)
            }
        }
    }

    fn enter_branch(
        &mut self,
        mut conditional: Conditional,
        directive: &Token,
        rest: &[Token],
        guard: Option<&str>,
    ) -> Result<(), Problem> {
        let outcome = match guard {
            _ if conditional.settled => Some(false),
            // An include guard such as `__COMMON_H__` looks like a macro that a driver may define,
            // but is taken to be undefined.
            Some(guard) if self.macros.is_left_to_device(guard) => Some(true),
            _ => self.test(directive, rest)?,
        };
        if outcome.is_none() && conditional.fork.is_none() {
            self.mark(Kind::Fork, &directive.at)?;
            conditional.fork = Some(Fork {
                directive: directive.at.clone(),
                mark: self.macros.mark(),
                arms: Vec::new(),
            });
        }
        conditional.reading = outcome != Some(false);
        conditional.settled |= outcome == Some(true);
        self.branches.enter(conditional, guard.is_some());
        Ok(())
    }

    /// Handles `#elif`, `#else` or `#endif`. Returns whether the conditional has had an `#include`
    /// so far.
    fn next_branch(&mut self, directive: &Token, rest: &[Token]) -> Result<bool, Problem> {
        let (mut conditional, failed) = self.branches.leave().expect("files are balanced");
        let has_includes = self.includes > conditional.includes_before;
        if let Some(fork) = conditional.fork.as_mut().filter(|_| conditional.reading) {
            self.mark(Kind::EndOfArm, &fork.directive)?;
            let changes = self.macros.rewind(fork.mark);
            fork.arms.extend((!failed).then_some(changes));
        }
        if !directive.is("endif") {
            self.enter_branch(conditional, directive, rest, None)?;
        } else if let Some(mut fork) = conditional.fork {
            let at = &fork.directive;
            if !conditional.settled {
                self.mark(Kind::EndOfArm, at)?;
                fork.arms.push(Changes::new());
            }
            self.mark(Kind::Join, at)?;
            if fork.arms.is_empty() {
                let cause = "every branch of this conditional has an `#error` or a missing file";
                self.branches.fail(at.problem(cause, "mend one of them"))?;
            }
            self.macros.merge(fork.arms, at, &mut self.budget)?;
        }
        Ok(has_includes)
    }

    fn mark(&mut self, kind: Kind, directive: &Location) -> Result<(), Problem> {
        self.flush(Context::Before(directive))?;
        self.tokens.push(Token::new(kind, "", directive));
        Ok(())
    }
}

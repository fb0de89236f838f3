//! The table of macros, which can try each branch of a condition and merge the outcomes.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use super::definition::Definition;
use super::device::{Predefined, predefined};
use super::limits::Budget;
use super::location::Location;
use super::problem::Problem;
use super::token::{Excerpt, Token};

#[derive(Clone, PartialEq)]
pub enum Binding {
    /// The program has neither defined nor undefined the name, though the driver may define it.
    Untouched,
    Undefined,
    Defined(Rc<Definition>),
    Doubtful(Doubt),
}

/// What is known of a macro whose definition differs between devices.
#[derive(Clone, PartialEq)]
pub struct Doubt {
    pub directive: Location,
    pub always_defined: bool,
    pub role: Role,
    /// The start of the macro's expansion on some device, if it takes no arguments there.
    pub excerpt: Option<Excerpt>,
}

/// What a macro whose definition depends on the device may do to a declaration that uses it.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The macro expands to nothing, or to qualifiers that do not matter to the host.
    Harmless,
    /// The macro expands to the keyword `kernel`, perhaps with attributes.
    KernelKeyword,
    /// The macro may declare whole kernels.
    Kernels,
    Other,
}

/// The macros that one branch of an `#if` changed.
pub type Changes = BTreeMap<Rc<str>, Binding>;

#[derive(Default)]
pub struct Macros {
    table: HashMap<Rc<str>, Binding>,
    /// A bit set of the [`initial`]s of the names in `table`, which saves most lookups. Most words
    /// are not macros, and hashing is slow in debug builds.
    initials: u128,
    /// The undo log: the name of each macro that was changed, and the binding that it had before.
    journal: Vec<(Rc<str>, Binding)>,
}

impl Macros {
    pub fn get(&self, name: &str) -> &Binding {
        if self.initials & initial(name) == 0 {
            return &Binding::Untouched;
        }
        self.table.get(name).unwrap_or(&Binding::Untouched)
    }

    pub fn set(&mut self, name: Rc<str>, binding: Binding) {
        self.initials |= initial(&name);
        let old = self.table.insert(Rc::clone(&name), binding);
        self.journal.push((name, old.unwrap_or(Binding::Untouched)));
    }

    /// Whether `name` is a defined macro, or `None` if that depends on the device.
    pub fn is_defined(&self, name: &str) -> Option<bool> {
        is_defined(name, self.get(name))
    }

    /// Whether the driver may have given `name` a value that the program has not replaced.
    pub fn is_left_to_device(&self, name: &str) -> bool {
        matches!(self.get(name), Binding::Untouched) && predefined(name) != Predefined::Never
    }

    /// A point to [`rewind`](Self::rewind) to.
    pub fn mark(&self) -> usize {
        self.journal.len()
    }

    /// Undoes the changes since `mark`, and returns them.
    pub fn rewind(&mut self, mark: usize) -> Changes {
        let mut changes = Changes::new();
        for (name, old) in self.journal.drain(mark..).rev() {
            if let Some(new) = self.table.insert(Rc::clone(&name), old) {
                changes.entry(name).or_insert(new);
            }
        }
        changes
    }

    /// Applies the changes that all `arms`, the branches of a device-dependent `#if`, agree on, and
    /// marks every other changed macro as `Doubtful`.
    pub fn merge(
        &mut self,
        arms: Vec<Changes>,
        directive: &Location,
        budget: &mut Budget,
    ) -> Result<(), Problem> {
        let count = arms.len();
        let mut outcomes = BTreeMap::<_, Vec<_>>::new();
        for (name, binding) in arms.into_iter().flatten() {
            outcomes.entry(name).or_default().push(binding);
        }
        for (name, mut bindings) in outcomes {
            budget.spend(bindings.len(), directive)?;
            if bindings.len() < count {
                bindings.push(self.get(&name).clone());
            }
            if bindings.iter().all(|binding| *binding == bindings[0]) {
                self.set(name, bindings.swap_remove(0));
                continue;
            }
            let roles = (bindings.iter())
                .map(|binding| self.role(&name, binding, directive, budget))
                .collect::<Result<Vec<_>, _>>()?;
            let role = if roles.iter().all(|role| *role == roles[0]) {
                roles[0]
            } else if roles.iter().any(|role| role.involves_kernel()) {
                Role::Kernels
            } else {
                Role::Other
            };
            let doubt = Doubt {
                directive: directive.clone(),
                always_defined: (bindings.iter()).all(|b| is_defined(&name, b) == Some(true)),
                role,
                excerpt: Excerpt::of_first(bindings.iter().map(Binding::plain_body)),
            };
            self.set(name, Binding::Doubtful(doubt));
        }
        Ok(())
    }

    pub fn role(
        &self,
        name: &str,
        binding: &Binding,
        at: &Location,
        budget: &mut Budget,
    ) -> Result<Role, Problem> {
        let definition = match binding {
            Binding::Defined(definition) => definition,
            Binding::Doubtful(doubt) => return Ok(doubt.role),
            _ if matches!(name, "kernel" | "__kernel") => return Ok(Role::KernelKeyword),
            _ => return Ok(Role::Other),
        };
        let plain = definition.parameters.is_none();
        if plain && definition.body.iter().all(Token::is_harmless) {
            return Ok(Role::Harmless);
        }
        let (mut kernel, mut more_than_keyword) = (false, !plain);
        let mut seen = HashSet::new();
        let mut bodies = vec![&definition.body];
        while let Some(body) = bodies.pop() {
            budget.spend(body.len(), at)?;
            for token in body {
                kernel |= token.is_kernel_keyword();
                more_than_keyword |= token.is("{") || token.is(";");
                match self.get(&token.text) {
                    Binding::Defined(inner) if seen.insert(&token.text) => bodies.push(&inner.body),
                    Binding::Doubtful(doubt) => {
                        kernel |= doubt.role.involves_kernel();
                        more_than_keyword |= doubt.role == Role::Kernels;
                    }
                    _ => {}
                }
            }
        }
        Ok(match (kernel, more_than_keyword) {
            (true, false) => Role::KernelKeyword,
            (true, true) => Role::Kernels,
            (false, _) => Role::Other,
        })
    }
}

impl Binding {
    /// What a macro without parameters expands to, on some device. Empty for a name that is no such
    /// macro.
    fn plain_body(&self) -> &[Token] {
        match self {
            Self::Defined(definition) if definition.parameters.is_none() => &definition.body,
            Self::Doubtful(Doubt { excerpt: Some(excerpt), .. }) => excerpt.tokens(),
            _ => &[],
        }
    }
}

impl Role {
    fn involves_kernel(self) -> bool {
        matches!(self, Self::KernelKeyword | Self::Kernels)
    }
}

/// A mask with one bit set, chosen by the first byte of `name`.
fn initial(name: &str) -> u128 {
    if let [first, ..] = name.as_bytes() { 1 << (*first & 127) } else { 1 }
}

fn is_defined(name: &str, binding: &Binding) -> Option<bool> {
    match binding {
        Binding::Defined(_) => Some(true),
        Binding::Undefined => Some(false),
        Binding::Doubtful(doubt) => doubt.always_defined.then_some(true),
        Binding::Untouched => match predefined(name) {
            Predefined::Never => Some(false),
            Predefined::Always => Some(true),
            Predefined::Sometimes => None,
        },
    }
}

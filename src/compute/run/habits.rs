//! What has been true of an expression's numbers in every call so far. Its kernel relies on that,
//! and is built again when it stops being true.

use foldhash::HashMap;

/// How often an expression is built again for its numbers, before its kernel relies on nothing.
const MAX_REBUILDS: usize = 2;

#[derive(Clone, PartialEq)]
pub(super) struct Habits {
    /// `None` for one that has varied. The others are written into the source.
    integers: Vec<Option<u64>>,
    /// For each argument, the first that it has always been equal to. A helper function that is
    /// called many times makes many such, and only as one argument do they share what follows.
    pub first_equal: Vec<usize>,
    rebuilds: usize,
}

impl Habits {
    pub(super) fn new(integers: &[u64], arguments: &[u64]) -> Self {
        let first_equal = split(&vec![0; arguments.len()], arguments);
        Self { integers: integers.iter().copied().map(Some).collect(), first_equal, rebuilds: 0 }
    }

    /// Drops those that another call does not have.
    pub(super) fn learn(&mut self, integers: &[u64], arguments: &[u64]) {
        let integers =
            self.integers.iter().zip(integers).map(|(old, &new)| old.filter(|&old| old == new));
        let kept = Self {
            integers: integers.collect(),
            first_equal: split(&self.first_equal, arguments),
            ..*self
        };
        if kept == *self {
            return;
        }
        *self = Self { rebuilds: self.rebuilds + 1, ..kept };
        if self.rebuilds > MAX_REBUILDS {
            self.integers.fill(None);
            self.first_equal = (0..arguments.len()).collect();
        }
    }

    pub(super) fn constant_integers(&self) -> Vec<bool> {
        self.integers.iter().map(Option::is_some).collect()
    }
}

/// Splits sets of arguments, each named by its first, where their values differ.
fn split(first_equal: &[usize], arguments: &[u64]) -> Vec<usize> {
    let mut firsts = HashMap::default();
    let sets = first_equal.iter().zip(arguments).enumerate();
    sets.map(|(position, set_and_value)| *firsts.entry(set_and_value).or_insert(position)).collect()
}

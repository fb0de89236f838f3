//! The numbers that a kernel gets at each launch, as one array of 32-bit words.

use std::fmt::Write;

use foldhash::HashMap;

use super::value::{Value, c_type};
use crate::compute::ir::scalar::Scalar;

/// One word, or two if `is_long`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::compute) struct Number {
    pub origin: Origin,
    pub is_long: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::compute) enum Origin {
    /// These bits, which follow from the job.
    Fixed(u64),
    /// One of the call's `Argument`s.
    Argument(usize),
    /// Where an operand's first element is in its buffer.
    Offset(usize),
}

#[derive(Default)]
pub(super) struct Numbers {
    list: Vec<(String, Scalar, Origin)>,
    by_name: HashMap<String, (Origin, Value)>,
}

impl Numbers {
    /// The number that was added under this name. A name says what a number means, never what it
    /// is: equal values must not change the source.
    pub(super) fn find(&self, name: &str, origin: Origin) -> Option<Value> {
        let &(known, value) = self.by_name.get(name)?;
        assert_eq!(known, origin, "two numbers are named {name}");
        Some(value)
    }

    pub(super) fn add(&mut self, name: String, held: Scalar, origin: Origin, value: Value) {
        self.by_name.insert(name.clone(), (origin, value));
        self.list.push((name, held, origin));
    }

    pub(super) fn num_words(&self) -> usize {
        self.list.iter().map(|(_, held, _)| held.size().div_ceil(4)).sum()
    }

    /// A constant for each, from the array at `path`.
    pub(super) fn declarations(&self, path: &str) -> String {
        let (mut text, mut word) = (String::new(), 0);
        for (name, held, _) in &self.list {
            let c_type = c_type(*held);
            let value = match held.size() {
                8 => format!("as_{c_type}((uint2)({path}[{word}], {path}[{}]))", word + 1),
                4 => format!("as_{c_type}({path}[{word}])"),
                _ => format!("({c_type}){path}[{word}]"),
            };
            let _ = writeln!(text, "    const {c_type} {name} = {value};");
            word += held.size().div_ceil(4);
        }
        text
    }

    pub(super) fn into_list(self) -> Vec<Number> {
        self.list
            .into_iter()
            .map(|(_, held, origin)| Number { origin, is_long: held.size() == 8 })
            .collect()
    }
}

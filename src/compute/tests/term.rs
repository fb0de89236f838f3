//! Random expressions, which can be both recorded and worked out in plain Rust.

use fastrand::Rng;

use super::sample::{Sample, Type, Wide, with_type};
use crate::compute::{Border, Expr, Index, fold};

/// A term has whichever type it is asked for. Only `Cast` asks its own term for another.
#[derive(Clone, Debug)]
pub enum Term {
    Constant(Wide),
    /// A coordinate, or counting on from the third, an open loop's counter.
    Variable(usize),
    /// The type's operation of this name.
    Operation(&'static str, Box<[Term; 3]>),
    Cast(Type, Box<Term>),
    Read(Box<Read>),
    /// From `first`, applies an operation to the state and `step` for each counter within `bounds`.
    Fold {
        bounds: Box<[Term; 2]>,
        first: Box<Term>,
        operation: &'static str,
        step: Box<Term>,
    },
}

#[derive(Clone, Debug)]
pub struct Read {
    pub input: usize,
    pub index: [Term; 3],
    /// Of an input that has channels.
    pub channel: Term,
    /// A constant is cast to the input's type.
    pub border: Option<Border<u8>>,
}

/// Reads the inputs of a closure.
pub trait TracedInputs {
    fn read<T: Sample>(&self, read: &Read, index: [Index; 3], channel: Index) -> Expr<T>;
}

/// Reads their copies on the host.
pub trait PlainInputs {
    fn read(&self, read: &Read, index: [i64; 3], channel: i64) -> Wide;
}

impl Term {
    pub fn integer(value: i64) -> Self {
        Self::Constant(Wide::Integer(value.into()))
    }

    pub fn with(self, operation: &'static str, other: i64) -> Self {
        Self::Operation(operation, Box::new([self, Self::integer(other), Self::integer(0)]))
    }

    pub fn clamped(self, low: i64, high: i64) -> Self {
        Self::Operation("clamp", Box::new([self, Self::integer(low), Self::integer(high)]))
    }

    pub fn traced<T: Sample>(&self, variables: &[Index], inputs: &impl TracedInputs) -> Expr<T> {
        let index = |term: &Self| term.traced::<i64>(variables, inputs);
        match self {
            Self::Constant(value) => T::narrow(*value).into(),
            Self::Variable(variable) => variables[*variable].cast(),
            Self::Operation(name, terms) => {
                let [a, b, c] = terms.each_ref().map(|term| term.traced(variables, inputs));
                (T::operation(name).traced)(a, b, c)
            }
            Self::Cast(from, term) => {
                with_type!(*from, U => term.traced::<U>(variables, inputs).cast())
            }
            Self::Read(read) => {
                inputs.read(read, read.index.each_ref().map(index), index(&read.channel))
            }
            Self::Fold { bounds, first, operation, step } => fold(
                index(&bounds[0]),
                index(&bounds[1]),
                first.traced::<T>(variables, inputs),
                |state, counter| {
                    let step = step.traced(&[variables, &[counter]].concat(), inputs);
                    (T::operation(operation).traced)(state, step, state)
                },
            ),
        }
    }

    pub fn plain<T: Sample>(&self, variables: &[i64], inputs: &impl PlainInputs) -> T {
        let index = |term: &Self| term.plain::<i64>(variables, inputs);
        match self {
            Self::Constant(value) => T::narrow(*value),
            Self::Variable(variable) => T::narrow(variables[*variable].widen()),
            Self::Operation(name, terms) => {
                let [a, b, c] = terms.each_ref().map(|term| term.plain(variables, inputs));
                (T::operation(name).plain)(a, b, c)
            }
            Self::Cast(from, term) => {
                T::narrow(with_type!(*from, U => term.plain::<U>(variables, inputs).widen()))
            }
            Self::Read(read) => {
                T::narrow(inputs.read(read, read.index.each_ref().map(index), index(&read.channel)))
            }
            Self::Fold { bounds, first, operation, step } => (index(&bounds[0])..index(&bounds[1]))
                .fold(first.plain(variables, inputs), |state, counter| {
                    let step = step.plain(&[variables, &[counter]].concat(), inputs);
                    (T::operation(operation).plain)(state, step, state)
                }),
        }
    }
}

/// Makes random terms.
pub struct Terms<'a> {
    pub random: &'a mut Rng,
    pub types: &'a [Type],
    /// Makes a leaf, given how many variables there are.
    pub leaf: &'a dyn Fn(&mut Rng, Type, usize) -> Term,
}

impl Terms<'_> {
    pub fn term(&mut self, of: Type, depth: usize, variables: usize) -> Term {
        let operation =
            with_type!(of, T => T::OPERATIONS[self.random.usize(..T::OPERATIONS.len())].name);
        let common = ["add", "sub", "mul"][self.random.usize(..3)];
        match if depth == 0 { 0 } else { self.random.u8(..16) } {
            0 | 1 => (self.leaf)(self.random, of, variables),
            2..=4 => {
                let from = self.types[self.random.usize(..self.types.len())];
                Term::Cast(from, self.term(from, depth - 1, variables).into())
            }
            5 if variables < 5 => {
                let bounds = [-1..2, 0..5].map(|range| match self.random.u8(..4) {
                    0 => self.term(Type::I64, 1, variables).clamped(range.start, range.end),
                    // Long enough to be unrolled.
                    1 if variables == 3 => Term::integer(9 * self.random.i64(range)),
                    _ => Term::integer(self.random.i64(range)),
                });
                let (first, step) =
                    (self.term(of, 0, variables), self.term(of, depth - 1, variables + 1));
                Term::Fold {
                    bounds: bounds.into(),
                    first: first.into(),
                    operation: common,
                    step: step.into(),
                }
            }
            choice => {
                let terms = [depth - 1, depth - 1, 0].map(|depth| self.term(of, depth, variables));
                Term::Operation(if choice < 10 { common } else { operation }, terms.into())
            }
        }
    }
}

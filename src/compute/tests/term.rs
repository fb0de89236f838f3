//! Random expressions, which can be both recorded and worked out in plain Rust.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;
use std::ops::{BitAnd, BitOr, BitXor};

use half::f16;

use super::sample::{Sample, Type, Wide, with_type};
use crate::compute::{Border, Expr, Index, branch, fold, fold_while, parallel};

/// A random expression for tests. It is evaluated as whichever number type the caller asks for, and
/// `Cast` names the type of its operand.
#[derive(Clone, Debug)]
pub enum Term {
    Constant(Wide),
    /// An index variable: 0 to 2 are the coordinates, and later ones belong to enclosing loops and
    /// reductions.
    Variable(usize),
    /// The operation of this name in `Sample::OPERATIONS`, on three operands, of which it may
    /// ignore some.
    Operation(&'static str, Box<[Term; 3]>),
    Cast(Type, Box<Term>),
    Read(Box<Read>),
    /// A loop over `bounds` whose state starts as `first`, and is combined with `step` by
    /// `operation` each time round.
    Fold {
        bounds: Box<[Term; 2]>,
        first: Box<Term>,
        operation: &'static str,
        step: Box<Term>,
        go_on: Option<Box<Condition>>,
    },
    Branch(Box<Condition>, Box<[Term; 2]>),
    Parallel(Box<Parallel>),
}

#[derive(Clone, Debug)]
pub enum Condition {
    /// `lt`, `le` or `eq` of two terms of a type.
    Compare(&'static str, Type, [Term; 2]),
    Not(Box<Condition>),
    /// `and`, `or` or `xor`.
    Join(&'static str, Box<[Condition; 2]>),
}

/// A reduction in a random expression. Its indices replace some of the three coordinates.
#[derive(Clone, Debug)]
pub struct Parallel {
    pub function: Function,
    /// For each of the three coordinates, the extent that is reduced over in its place, if any.
    pub over: [Option<usize>; 3],
    /// An outer coordinate that the reduced expressions can still use, as their last index
    /// variable.
    pub kept: Option<usize>,
    /// The expressions to reduce. The second is used only by a dot product.
    pub terms: [Term; 2],
    pub results: Memo,
}

#[derive(Clone, Copy, Debug)]
pub enum Function {
    /// `add`, `min` or `max`, of terms of a type.
    Combine(&'static str, Type),
    /// An arg-min or, if true, an arg-max, of terms of a type.
    Position(bool, Type),
    /// A dot product of factors from -8 to 7, so that it is exact, as `i8`, `f32` or, for `None`,
    /// `f16`.
    Dot(Option<Type>),
}

/// A cache of a reduction's results on the host, keyed by the values of the index variables.
#[derive(Clone, Default)]
pub struct Memo(RefCell<HashMap<Vec<i64>, Wide>>);

impl fmt::Debug for Memo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

#[derive(Clone, Debug)]
pub struct Read {
    pub input: usize,
    pub index: [Term; 3],
    /// The channel to read, if the input has channels.
    pub channel: Term,
    /// What a read out of bounds gives, if one is allowed. A constant is cast to the input's type.
    pub border: Option<Border<u8>>,
}

/// Records reads of a test's inputs, as expressions that the device will compute.
pub trait TracedInputs {
    fn read<T: Sample>(&self, read: &Read, index: [Index; 3], channel: Index) -> Expr<T>;
}

/// Reads the host's copies of a test's inputs, to compute the expected results.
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
            Self::Fold { bounds, first, operation, step, go_on } => {
                let (start, end, first) =
                    (index(&bounds[0]), index(&bounds[1]), first.traced::<T>(variables, inputs));
                let inner = |counter| [variables, &[counter]].concat();
                let next = |state, counter| {
                    (T::operation(operation).traced)(
                        state,
                        step.traced(&inner(counter), inputs),
                        state,
                    )
                };
                match go_on {
                    Some(go_on) => fold_while(start, end, first, |state, k| {
                        (go_on.traced(&inner(k), inputs), next(state, k))
                    }),
                    None => fold(start, end, first, next),
                }
            }
            Self::Branch(condition, sides) => {
                let side = |which: usize| move || sides[which].traced(variables, inputs);
                branch(condition.traced(variables, inputs), side(0), side(1))
            }
            Self::Parallel(value) => value.traced(variables, inputs),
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
            Self::Fold { bounds, first, operation, step, go_on } => {
                let mut state = first.plain(variables, inputs);
                for counter in index(&bounds[0])..index(&bounds[1]) {
                    let inner = [variables, &[counter]].concat();
                    state =
                        (T::operation(operation).plain)(state, step.plain(&inner, inputs), state);
                    if go_on.as_ref().is_some_and(|go_on| !go_on.plain(&inner, inputs)) {
                        break;
                    }
                }
                state
            }
            Self::Branch(condition, sides) => {
                sides[usize::from(!condition.plain(variables, inputs))].plain(variables, inputs)
            }
            Self::Parallel(value) => T::narrow(value.plain(variables, inputs)),
        }
    }
}

impl Condition {
    pub fn traced(&self, variables: &[Index], inputs: &impl TracedInputs) -> Expr<bool> {
        match self {
            Self::Compare(name, of, sides) => with_type!(*of, T => {
                let [a, b] = sides.each_ref().map(|side| side.traced::<T>(variables, inputs));
                match *name {
                    "lt" => a.lt(b),
                    "le" => a.le(b),
                    _ => a.eq(b),
                }
            }),
            Self::Not(condition) => !condition.traced(variables, inputs),
            Self::Join(name, parts) => {
                join(name, parts.each_ref().map(|part| part.traced(variables, inputs)))
            }
        }
    }

    pub fn plain(&self, variables: &[i64], inputs: &impl PlainInputs) -> bool {
        match self {
            Self::Compare(name, of, sides) => with_type!(*of, T => {
                let [a, b] = sides.each_ref().map(|side| side.plain::<T>(variables, inputs));
                match *name {
                    "lt" => a < b,
                    "le" => a <= b,
                    _ => a == b,
                }
            }),
            Self::Not(condition) => !condition.plain(variables, inputs),
            Self::Join(name, parts) => {
                join(name, parts.each_ref().map(|part| part.plain(variables, inputs)))
            }
        }
    }
}

fn join<B: BitAnd<Output = B> + BitOr<Output = B> + BitXor<Output = B>>(
    name: &str,
    [a, b]: [B; 2],
) -> B {
    match name {
        "and" => a & b,
        "or" => a | b,
        _ => a ^ b,
    }
}

impl Parallel {
    fn shape(&self) -> [usize; 3] {
        self.over.map(|extent| extent.unwrap_or(1))
    }

    /// The index variables that the reduced expression sees at `index` of the reduction, given the
    /// `outer` ones.
    fn variables<V: Copy>(&self, outer: &[V], index: [V; 3]) -> Vec<V> {
        let coordinates =
            (0..3).map(|axis| if self.over[axis].is_some() { index[axis] } else { outer[axis] });
        coordinates
            .chain(outer[3..].iter().copied())
            .chain(self.kept.map(|axis| outer[axis]))
            .collect()
    }

    fn traced<T: Sample>(&self, outer: &[Index], inputs: &impl TracedInputs) -> Expr<T> {
        let over = self.shape();
        match self.function {
            Function::Combine(name, of) => with_type!(of, U => {
                let term = |index| self.terms[0].traced::<U>(&self.variables(outer, index), inputs);
                match name {
                    "min" => parallel::min(over, term).cast(),
                    "max" => parallel::max(over, term).cast(),
                    _ => parallel::sum(over, term).cast(),
                }
            }),
            Function::Position(is_greatest, of) => with_type!(of, U => {
                let term = |index| self.terms[0].traced::<U>(&self.variables(outer, index), inputs);
                let [z, y, x] = if is_greatest { parallel::arg_max(over, term) } else { parallel::arg_min(over, term) };
                (x + 3 * y + 7 * z).cast()
            }),
            Function::Dot(of) => {
                let factors = |index| {
                    let variables = self.variables(outer, index);
                    self.terms.each_ref().map(|term| term.traced::<i8>(&variables, inputs) >> 4)
                };
                match of {
                    Some(Type::I8) => parallel::dot(over, |index| factors(index).into()).cast(),
                    Some(_) => parallel::dot(over, |index| {
                        factors(index).map(|each| each.cast::<f32>()).into()
                    })
                    .cast::<i32>()
                    .cast(),
                    None => parallel::dot(over, |index| {
                        factors(index).map(|each| each.cast::<f16>()).into()
                    })
                    .cast::<i32>()
                    .cast(),
                }
            }
        }
    }

    fn plain(&self, outer: &[i64], inputs: &impl PlainInputs) -> Wide {
        let key = self.variables(outer, [0; 3]);
        if let Some(&result) = self.results.0.borrow().get(&key) {
            return result;
        }
        let terms = indices_of(self.shape()).map(|index| (index, self.variables(outer, index)));
        let result = match self.function {
            Function::Combine(name, of) => with_type!(of, U => {
                let identity = identity_of::<U>(name);
                let combine = |total, (_, variables): (_, Vec<i64>)| (U::operation(name).plain)(total, self.terms[0].plain(&variables, inputs), total);
                terms.fold(identity, combine).widen()
            }),
            Function::Position(is_greatest, of) => with_type!(of, U => {
                let terms = terms.map(|(index, variables)| (index, self.terms[0].plain::<U>(&variables, inputs)));
                let numbers = terms.filter(|(_, term)| term.partial_cmp(term).is_some());
                let best = numbers.reduce(|a, b| if is_greatest && b.1 > a.1 || !is_greatest && b.1 < a.1 { b } else { a });
                let [z, y, x] = best.map_or([0; 3], |best| best.0);
                (x + 3 * y + 7 * z).widen()
            }),
            Function::Dot(_) => {
                let product = |(_, variables): (_, Vec<i64>)| -> i32 {
                    self.terms
                        .iter()
                        .map(|term| i32::from(term.plain::<i8>(&variables, inputs) >> 4))
                        .product()
                };
                terms.map(product).sum::<i32>().widen()
            }
        };
        self.results.0.borrow_mut().insert(key, result);
        result
    }
}

/// The identity of `add`, `min` or `max`.
pub fn identity_of<T: Sample>(name: &str) -> T {
    match name {
        "min" => T::GREATEST,
        "max" => T::LEAST,
        _ => T::zeroed(),
    }
}

/// Every index of a shape, in row-major order.
pub fn indices_of(shape: [usize; 3]) -> impl Iterator<Item = [i64; 3]> {
    let [planes, height, width] = shape.map(|extent| extent as i64);
    (0..planes * height * width).map(move |position| {
        [position / width / height, position / width % height, position % width]
    })
}

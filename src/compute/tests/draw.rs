//! Drawing random terms.

use fastrand::Rng;

use super::sample::{Sample, Type, with_type};
use super::term::{Condition, Function, Memo, Parallel, Term};

pub struct Terms<'a> {
    pub random: &'a mut Rng,
    pub types: &'a [Type],
    /// Makes a random leaf of an expression, given how many index variables are in scope.
    pub leaf: &'a dyn Fn(&mut Rng, Type, usize) -> Term,
    /// The extents of the three coordinates, or `None` if the random expressions may have no
    /// reductions.
    pub extents: Option<[usize; 3]>,
    /// The most terms that a reduction may have, times those of the reductions around it.
    pub max_terms: usize,
}

impl Terms<'_> {
    pub fn term(&mut self, of: Type, depth: usize, variables: usize) -> Term {
        let operation =
            with_type!(of, T => T::OPERATIONS[self.random.usize(..T::OPERATIONS.len())].name);
        let common = ["add", "sub", "mul"][self.random.usize(..3)];
        match (if depth == 0 { 0 } else { self.random.u8(..24) }, self.extents) {
            (0 | 1, _) => (self.leaf)(self.random, of, variables),
            (2..=4, _) => {
                let from = self.any_type();
                Term::Cast(from, self.term(from, depth - 1, variables).into())
            }
            (5, _) if variables < 5 => self.fold((of, common), depth, variables),
            (6, _) => {
                let sides = [(); 2].map(|()| self.term(of, depth - 1, variables));
                Term::Branch(self.condition(depth - 1, variables).into(), sides.into())
            }
            (16.., Some(extents)) => self.parallel(extents, depth, variables),
            (choice, _) => {
                let terms = [depth - 1, depth - 1, 0].map(|depth| self.term(of, depth, variables));
                Term::Operation(if choice % 3 == 0 { operation } else { common }, terms.into())
            }
        }
    }

    pub fn condition(&mut self, depth: usize, variables: usize) -> Condition {
        match if depth == 0 { 0 } else { self.random.u8(..8) } {
            0..=3 => {
                let of = if self.random.bool() { Type::I64 } else { self.any_type() };
                let sides = [depth.min(2), 0].map(|depth| self.term(of, depth, variables));
                Condition::Compare(["lt", "lt", "le", "eq"][self.random.usize(..4)], of, sides)
            }
            4 => Condition::Not(self.condition(depth - 1, variables).into()),
            _ => {
                let parts = [(); 2].map(|()| self.condition(depth - 1, variables));
                Condition::Join(
                    ["and", "and", "or", "or", "xor"][self.random.usize(..5)],
                    parts.into(),
                )
            }
        }
    }

    fn any_type(&mut self) -> Type {
        self.types[self.random.usize(..self.types.len())]
    }

    fn fold(
        &mut self,
        (of, operation): (Type, &'static str),
        depth: usize,
        variables: usize,
    ) -> Term {
        let bounds = [-1..2, 0..5].map(|range| match self.random.u8(..4) {
            0 => self.term(Type::I64, 1, variables).clamped(range.start, range.end),
            // Some loops are made long enough to be unrolled.
            1 if variables == 3 && self.extents.is_none() => {
                Term::integer(9 * self.random.i64(range))
            }
            _ => Term::integer(self.random.i64(range)),
        });
        let (first, step) = (self.term(of, 0, variables), self.term(of, depth - 1, variables + 1));
        let go_on = (self.random.u8(..3) == 0).then(|| self.condition(0, variables + 1).into());
        Term::Fold {
            bounds: bounds.into(),
            first: first.into(),
            operation,
            step: step.into(),
            go_on,
        }
    }

    pub fn parallel(&mut self, extents: [usize; 3], depth: usize, variables: usize) -> Term {
        let (of, name) = (self.any_type(), ["add", "add", "min", "max"][self.random.usize(..4)]);
        let function = match self.random.u8(..8) {
            0 | 1 => Function::Position(self.random.bool(), of),
            2 | 3 => Function::Dot([Some(Type::I8), Some(Type::F32), None][self.random.usize(..3)]),
            _ => Function::Combine(name, of),
        };
        let (axis, is_kept) =
            (self.random.usize(..4).min(2), variables == 3 && self.random.u8(..4) == 0);
        let outer_max_terms = self.max_terms;
        let over = [0, 1, 2].map(|own| {
            let least = usize::from(matches!(function, Function::Position(..)));
            let extent = if self.random.u8(..4) == 0 {
                self.random.usize(least..=extents[own])
            } else {
                extents[own]
            };
            // A value that keeps a coordinate has a result for every index, and so must be short.
            let extent = extent.min(if is_kept { 36 } else { usize::MAX }).min(self.max_terms);
            (own == axis || !is_kept && self.random.u8(..4) == 0).then(|| {
                self.max_terms /= extent.max(1);
                extent
            })
        });
        let variables = variables + usize::from(is_kept);
        let terms = [depth - 1, 0].map(|depth| match function {
            Function::Dot(_) => self.term(Type::I8, depth, variables),
            // Sums of small whole numbers are exact in any order.
            Function::Combine("add", Type::F32 | Type::F64) => {
                Term::Cast(Type::I8, self.term(Type::I8, depth, variables).into())
            }
            // Either zero may be the lesser, and adding a zero hides which.
            _ => self.term(of, depth, variables).with("add", 0),
        });
        self.max_terms = outer_max_terms;
        Term::Parallel(
            Parallel {
                function,
                over,
                kept: is_kept.then_some(axis),
                terms,
                results: Memo::default(),
            }
            .into(),
        )
    }
}

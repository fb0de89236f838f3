//! A kernel, and the statements of its body.

use super::expression::{Access, Atom, Expression, Id, Memory, Type};
use super::number::Number;
use crate::compute::ir::operation::Binary;
use crate::element::DataType;

#[derive(Debug, Default)]
pub(in crate::compute) struct Kernel {
    /// The work-items in a work-group.
    pub group: usize,
    /// Whether floats are added atomically by NVIDIA's instruction.
    pub has_float_atomics: bool,
    /// Whether reads of memory that the kernel also writes are `volatile`.
    pub has_volatile_reads: bool,
    /// Whether loads are started early, and must stay before the next barrier. NVIDIA's compiler
    /// moves a load through a `restrict` pointer down to its first use.
    pub prefetches: bool,
    /// Whether a launch may have only some of the work-groups, with a global offset for its first.
    pub may_run_in_slices: bool,
    pub buffers: Vec<Buffer>,
    pub numbers: Vec<(Id, Number)>,
    pub local_arrays: Vec<LocalArray>,
    pub declarations: Vec<Declaration>,
    pub body: Vec<Statement>,
}

/// A kernel parameter that points to the buffer of an input or output tensor.
#[derive(Clone, Copy, Debug)]
pub(in crate::compute) struct Buffer {
    pub operand: usize,
    pub is_written: bool,
    /// The scalar argument that holds the byte offset of the tensor's first element in the buffer.
    pub offset: Id,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::compute) struct LocalArray {
    pub name: &'static str,
    pub bytes: usize,
    pub alignment: usize,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::compute) struct Declaration {
    pub of: Type,
    /// What the value is, for people who read the source. It need not be unique.
    pub name: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub(in crate::compute) enum Statement {
    Let(Id, Expression),
    /// Declares a variable, with its first value.
    Variable(Id, Atom),
    Set(Id, Atom),
    Store(Access, Type, Atom),
    /// Atomically combines `value` with the scalar at `access`, and declares `old` as its old
    /// value.
    Atomic {
        old: Id,
        operation: Binary,
        access: Access,
        value: Atom,
    },
    For(Loop),
    If {
        condition: Atom,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    Break,
    Return,
    /// Waits for the work-group, and orders its accesses to local memory, and perhaps to global.
    Barrier {
        orders_global: bool,
    },
    /// NVIDIA's `ldmatrix`: a warp loads four matrices of eight rows of 16 bytes. Each work-item
    /// gives the address of one row, and gets its fragments in `words`.
    LoadMatrices {
        words: [Id; 4],
        row: Access,
        transposes: bool,
    },
    /// NVIDIA's `mma`: a warp adds the product of 16 rows and 8 columns, each 32 bytes long, to
    /// `sums`.
    MatrixStep {
        factor: DataType,
        sums: [Id; 4],
        rows: [Atom; 4],
        columns: [Atom; 2],
    },
}

#[derive(Clone, Debug)]
pub(in crate::compute) struct Loop {
    pub counter: Id,
    /// The counter's first value, its end, and its step.
    pub bounds: [Atom; 3],
    pub hint: Option<Hint>,
    /// How many steps the loop is taken to have when the kernel's cost is estimated.
    pub nominal_steps: f64,
    pub body: Vec<Statement>,
}

/// What the driver's compiler is asked to do with a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Hint {
    /// Unroll the loop this many times. 1 keeps it rolled.
    Unroll(usize),
    /// Interleave several vectorized iterations in each step, on a CPU.
    Interleave,
}

impl Kernel {
    /// Whether the kernel may write to `memory`.
    pub fn writes(&self, memory: Memory) -> bool {
        match memory {
            Memory::Local(_) => true,
            Memory::Operand(operand) => {
                self.buffers.iter().any(|buffer| buffer.operand == operand && buffer.is_written)
            }
        }
    }

    pub fn declare(&mut self, of: Type, name: Option<&'static str>) -> Id {
        self.declarations.push(Declaration { of, name });
        Id(self.declarations.len() as u32 - 1)
    }

    pub fn type_of(&self, atom: Atom) -> Type {
        match atom {
            Atom::Id(id) => self.declarations[id.index()].of,
            Atom::Constant(scalar, _) => scalar.into(),
        }
    }

    pub fn local_bytes(&self) -> usize {
        self.local_arrays.iter().map(|array| array.bytes).sum()
    }
}

impl Statement {
    /// The constants and variables that the statement declares.
    pub fn declares(&self) -> &[Id] {
        match self {
            Self::Let(id, _)
            | Self::Variable(id, _)
            | Self::Atomic { old: id, .. }
            | Self::For(Loop { counter: id, .. }) => std::slice::from_ref(id),
            Self::LoadMatrices { words, .. } => words,
            _ => &[],
        }
    }

    /// The memory that the statement reads or writes.
    pub fn access(&self) -> Option<Access> {
        match *self {
            Self::Let(_, ref expression) => expression.as_load(),
            Self::Store(access, ..)
            | Self::Atomic { access, .. }
            | Self::LoadMatrices { row: access, .. } => Some(access),
            _ => None,
        }
    }

    /// Calls `visit` with each constant and variable that the statement itself uses.
    pub fn visit_uses(&self, mut visit: impl FnMut(Id)) {
        let atoms: &[Atom] = match self {
            Self::Let(_, expression) => &expression.operands,
            Self::Variable(_, value)
            | Self::Store(_, _, value)
            | Self::Atomic { value, .. }
            | Self::If { condition: value, .. } => std::slice::from_ref(value),
            Self::Set(variable, value) => &[Atom::Id(*variable), *value],
            Self::For(Loop { bounds, .. }) => bounds,
            Self::MatrixStep { sums, rows, columns, .. } => {
                &[&sums.map(Atom::Id)[..], rows, columns].concat()
            }
            Self::Break | Self::Return | Self::Barrier { .. } | Self::LoadMatrices { .. } => &[],
        };
        atoms.iter().filter_map(|atom| atom.id()).for_each(&mut visit);
        self.access().and_then(|access| access.base).map(visit);
    }

    /// The lists of statements that are directly inside this one.
    pub fn bodies(&self) -> impl DoubleEndedIterator<Item = &Vec<Statement>> {
        let bodies = match self {
            Self::For(Loop { body, .. }) => [Some(body), None],
            Self::If { then, otherwise, .. } => [Some(then), Some(otherwise)],
            _ => [None, None],
        };
        bodies.into_iter().flatten()
    }

    pub fn bodies_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Vec<Statement>> {
        let bodies = match self {
            Self::For(Loop { body, .. }) => [Some(body), None],
            Self::If { then, otherwise, .. } => [Some(then), Some(otherwise)],
            _ => [None, None],
        };
        bodies.into_iter().flatten()
    }
}

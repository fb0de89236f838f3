//! Loads, stores and atomic operations.

use super::scopes::Builder;
use super::value::Value;
use crate::compute::bounds::low_bits::LowBits;
use crate::compute::bounds::range::Range;
use crate::compute::ir::operand::WIDEST_ACCESS;
use crate::compute::ir::operation::Binary;
use crate::compute::ir::scalar::Scalar;
use crate::compute::kernel::expression::{Access, Atom, Expression, Id, Instruction, Memory, Type};
use crate::compute::kernel::number::Origin;
use crate::compute::kernel::statement::{Buffer, Hint, LocalArray, Statement};

/// The fewest consecutive scalars that are copied by a loop and not by unrolled code. A compiler's
/// time grows with the square of a run of accesses.
const MIN_LOOPED_COPY: usize = 128;

/// A pointer to a tensor in global memory or to a local array, with its known alignment.
#[derive(Clone, Copy, Debug)]
pub(in crate::compute) struct Pointer {
    memory: Memory,
    alignment: LowBits,
    is_written: bool,
}

/// The element of `size` bytes that starts `bytes` past a pointer.
#[derive(Clone, Copy, Debug)]
pub(in crate::compute) struct Address {
    pub pointer: Pointer,
    pub bytes: Value,
    pub size: usize,
}

/// A store of the scalar `value` at byte `offset` of the element at `address`.
#[derive(Clone, Copy, Debug)]
pub(in crate::compute) struct Write {
    pub address: Address,
    pub offset: usize,
    pub value: Value,
}

/// Stores whose values have been computed, and that have not been done yet.
#[must_use]
pub(in crate::compute) struct PendingStores(Vec<Pending>);

enum Pending {
    Store(Statement),
    Copy { from: Access, to: Access, scalar: Scalar, words: usize },
}

impl Pointer {
    pub fn at(self, bytes: Value, size: usize) -> Address {
        Address { pointer: self, bytes, size }
    }
}

impl Address {
    /// A store of `value` to this element, which is a single scalar.
    pub fn write(self, value: Value) -> Write {
        Write { address: self, offset: 0, value }
    }

    /// The memory access for the scalar at byte `offset` of this element.
    pub fn access(self, offset: usize) -> Access {
        let start = self.bytes.constant as i64;
        Access {
            memory: self.pointer.memory,
            base: self.bytes.term.map(|term| term.id),
            offset: start + offset as i64,
            alignment: self.pointer.alignment.add(self.bytes.without_constant().low_bits()),
            element: (start, start + self.size as i64),
        }
    }
}

impl Builder {
    /// A pointer to the first element of tensor number `operand`, whose address has `alignment`.
    /// Makes the tensor's buffer a parameter of the kernel.
    pub fn operand(&mut self, operand: usize, alignment: LowBits, is_written: bool) -> Pointer {
        if self.kernel.buffers.iter().all(|buffer| buffer.operand != operand) {
            let offset =
                self.number("offset", Origin::Offset(operand), Scalar::U64, Range::of(Scalar::U64));
            let offset = offset.term.expect("a number is no constant").id;
            self.kernel.buffers.push(Buffer { operand, is_written, offset });
        }
        Pointer { memory: Memory::Operand(operand), alignment, is_written }
    }

    /// Points to the local array of this name, which has at least `bytes`.
    pub fn local_array(&mut self, name: &'static str, bytes: usize) -> Pointer {
        // A CPU's vector that is in two cache lines takes twice as long to access.
        let (arrays, alignment) =
            (&mut self.kernel.local_arrays, WIDEST_ACCESS.max(4 * self.vector_lanes));
        let position = arrays.iter().position(|array| array.name == name).unwrap_or_else(|| {
            arrays.push(LocalArray { name, bytes: 0, alignment });
            arrays.len() - 1
        });
        arrays[position].bytes = arrays[position].bytes.max(bytes.next_multiple_of(WIDEST_ACCESS));
        let alignment = LowBits::modulo(0, alignment);
        Pointer { memory: Memory::Local(position), alignment, is_written: true }
    }

    /// The element at an index of an array of scalars.
    pub fn element(&mut self, array: Pointer, index: Value, scalar: Scalar) -> Address {
        array.at(self.mul(index, Value::index(scalar.size())), scalar.size())
    }

    /// Emits a load of the scalar at byte `offset` of the element at `address`.
    pub fn load(&mut self, address: Address, offset: usize, scalar: Scalar) -> Value {
        let load = Expression::new(Instruction::Load(address.access(offset)), &[]);
        let epoch = address.pointer.is_written.then_some(self.epoch);
        Value::unknown(scalar, self.share(scalar.into(), load, epoch))
    }

    /// Emits stores, no two of which may be to one address.
    pub fn store(&mut self, writes: impl IntoIterator<Item = Write>) {
        let pending = self.prepare_stores(writes);
        self.commit(pending);
    }

    /// Emits the code that computes and packs the values of `writes`, but leaves the stores to
    /// `commit`. Packing may load values again as a vector, so it must precede any store to their
    /// memory.
    pub fn prepare_stores(&mut self, writes: impl IntoIterator<Item = Write>) -> PendingStores {
        let mut words: Vec<(Access, Value)> = writes
            .into_iter()
            .map(|write| (write.address.access(write.offset), write.value))
            .collect();
        words.sort_by_key(|(access, _)| (access.memory, access.base, access.offset));
        let follows = |(a, value): &(Access, Value), (b, next): &(Access, Value)| {
            (a.memory, a.base, a.offset + value.scalar.size() as i64, value.scalar)
                == (b.memory, b.base, b.offset, next.scalar)
        };
        let mut pending = Vec::new();
        for run in words.chunk_by(follows) {
            let (to, scalar) = (run[0].0, run[0].1.scalar);
            let values: Vec<Value> = run.iter().map(|word| word.1).collect();
            if let Some(from) = self.copied_from(&values) {
                pending.push(Pending::Copy { from, to, scalar, words: run.len() });
                continue;
            }
            let mut position = 0;
            for (value, lanes) in self.pack_all(&values, scalar) {
                pending.push(Pending::Store(Statement::Store(
                    run[position].0,
                    Type { scalar, lanes },
                    value,
                )));
                position += lanes;
            }
        }
        PendingStores(pending)
    }

    pub fn commit(&mut self, stores: PendingStores) {
        for pending in stores.0 {
            match pending {
                Pending::Store(statement) => self.effect(statement),
                Pending::Copy { from, to, scalar, words } => self.copy([from, to], scalar, words),
            }
        }
    }

    /// Where `values` were loaded from, if they are a long run of consecutive scalars, in order,
    /// from one element of read-only memory.
    fn copied_from(&self, values: &[Value]) -> Option<Access> {
        let load = |value: &Value| match self
            .definitions
            .get(&value.term.filter(|_| value.constant == 0)?.id)?
        {
            (expression, None) if value.term?.held == value.scalar => expression.as_load(),
            _ => None,
        };
        let first = load(&values[0]).filter(|_| values.len() >= MIN_LOOPED_COPY)?;
        let is_next = |(word, value): (usize, &Value)| {
            let offset = first.offset + (word * value.scalar.size()) as i64;
            load(value) == Some(Access { offset, ..first })
        };
        values.iter().enumerate().all(is_next).then_some(first)
    }

    fn copy(&mut self, accesses: [Access; 2], scalar: Scalar, words: usize) {
        let bounds = [0, words * scalar.size(), scalar.size()].map(Value::index);
        let bytes = self.open_loop(bounds, (self.vector_lanes == 1).then_some(Hint::Unroll(8)));
        let bytes = self.atom(bytes);
        let [from, to] = accesses.map(|access| {
            let base = access.base.map_or(Atom::Constant(Scalar::I64, 0), Atom::Id);
            let sum = Expression::new(Instruction::Infix(Binary::Add, Scalar::I64), &[base, bytes]);
            let base = Some(self.share(Scalar::I64.into(), sum, None));
            let element = (access.offset, access.offset + scalar.size() as i64);
            Access { base, alignment: LowBits::default(), element, ..access }
        });
        let word = self.share(scalar.into(), Expression::new(Instruction::Load(from), &[]), None);
        self.effect(Statement::Store(to, scalar.into(), Atom::Id(word)));
        self.close();
    }

    /// Emits an atomic `operation` of `value` on the scalar at `address`, and gives the old value.
    pub fn atomic(&mut self, operation: Binary, address: Address, value: Value) -> Value {
        let (old, atom) = (self.kernel.declare(value.scalar.into(), Some("old")), self.atom(value));
        self.effect(Statement::Atomic { old, operation, access: address.access(0), value: atom });
        Value::unknown(value.scalar, old)
    }

    /// Emits a warp's load of four small matrices for tensor cores, and gives this work-item's
    /// fragments. See [`Statement::LoadMatrices`].
    pub fn load_matrices(&mut self, row: Address, transposes: bool) -> [Atom; 4] {
        let words: [Id; 4] =
            [(); 4].map(|()| self.kernel.declare(Scalar::U32.into(), Some("fragment")));
        self.effect(Statement::LoadMatrices { words, row: row.access(0), transposes });
        words.map(Atom::Id)
    }
}

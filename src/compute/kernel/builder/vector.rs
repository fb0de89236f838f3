//! Packing neighbouring values into a CPU's vectors, and the variables that hold them.
//!
//! Values are first made one lane at a time. Where several are stored or kept together, the
//! operations that they have in common are made again on vectors. `prune` drops the scalars that
//! are then left unused.

use super::scopes::{Builder, Definition};
use super::value::{Value, holder};
use crate::compute::bounds::range::Range;
use crate::compute::ir::operation::Binary;
use crate::compute::ir::scalar::Scalar;
use crate::compute::kernel::expression::{
    Access, Atom, Builtin, Expression, Id, Instruction, Type,
};
use crate::compute::kernel::statement::Statement;

/// The fewest lanes of a vector. A shorter one costs more to fill and to take apart than it saves.
pub(in crate::compute) const MIN_LANES: usize = 4;

/// The longest chain of dependent operations that is turned into vector operations. Operands
/// further back are computed as scalars, and gathered into a vector.
const MAX_CHAIN: usize = 200;

/// A list of mutable variables of one type in the kernel, which may be packed into vectors.
pub(in crate::compute) struct Variables {
    scalar: Scalar,
    /// Each variable that the kernel declares, with its vector width, or 1 for a scalar.
    packs: Vec<(Id, usize)>,
}

/// A mutable index variable in the kernel, which stays within a known range.
pub(in crate::compute) struct Counter {
    variable: Variables,
    range: Range,
}

impl Variables {
    /// The ids of the variables that the kernel declares: one for each value, unless values are
    /// packed into vectors.
    pub fn ids(&self) -> Vec<Id> {
        self.packs.iter().map(|pack| pack.0).collect()
    }
}

impl Builder {
    pub fn variables(&mut self, name: &'static str, first: &[Value]) -> Variables {
        let scalar = first[0].scalar;
        let packs = self.pack_all(first, scalar).into_iter().map(|(value, lanes)| {
            let id = self.kernel.declare(Type { scalar, lanes }, Some(name));
            self.effect(Statement::Variable(id, value));
            (id, lanes)
        });
        Variables { scalar, packs: packs.collect() }
    }

    /// The values that variables have here and now.
    pub fn get(&mut self, variables: &Variables) -> Vec<Value> {
        let (scalar, mut values) = (variables.scalar, Vec::new());
        for &(variable, lanes) in &variables.packs {
            let now = Expression::new(Instruction::Convert, &[Atom::Id(variable)]);
            let id = self.share(Type { scalar, lanes }, now, Some(self.epoch));
            self.kernel.declarations[id.index()].name =
                self.kernel.declarations[variable.index()].name;
            for lane in 0..lanes {
                let one = Expression::new(Instruction::Lane(lane), &[Atom::Id(id)]);
                let id = if lanes == 1 { id } else { self.share(scalar.into(), one, None) };
                values.push(Value::unknown(scalar, id));
            }
        }
        values
    }

    pub fn set(&mut self, variables: &Variables, values: &[Value]) {
        self.set_all([(variables, values)]);
    }

    /// Assigns to several lists of variables at once: all new values are computed before any
    /// variable changes.
    pub fn set_all<'a, V: AsRef<[Value]>>(
        &mut self,
        changes: impl IntoIterator<Item = (&'a Variables, V)>,
    ) {
        let mut statements = Vec::new();
        for (variables, values) in changes {
            let packed = self.pack_all(values.as_ref(), variables.scalar);
            statements.extend(
                variables.packs.iter().zip(packed).map(|(pack, new)| Statement::Set(pack.0, new.0)),
            );
        }
        statements.into_iter().for_each(|statement| self.effect(statement));
    }

    /// Declares a mutable index that starts as `first` and stays in `range`, in 32 bits if that
    /// fits.
    pub fn counter(&mut self, name: &'static str, first: Value, range: Range) -> Counter {
        let first = self.cast(first.within(range), holder(Scalar::I64, range));
        Counter { variable: self.variables(name, &[first]), range }
    }

    pub fn get_counter(&mut self, counter: &Counter) -> Value {
        let held = self.get(&counter.variable)[0].within(counter.range);
        self.cast(held, Scalar::I64)
    }

    pub fn set_counter(&mut self, counter: &Counter, value: Value) {
        let held = self.cast(value.within(counter.range), counter.variable.scalar);
        self.set(&counter.variable, &[held]);
    }

    /// Recomputes values as vectors, if the builder packs any, and returns their lanes.
    pub fn through_vectors(&mut self, values: &[Value]) -> Vec<Value> {
        let variables = self.variables("packed", values);
        self.get(&variables)
    }

    /// Packs values into vectors, longest first, and leaves the rest as scalars. Returns each with
    /// its number of lanes.
    pub(super) fn pack_all(&mut self, values: &[Value], scalar: Scalar) -> Vec<(Atom, usize)> {
        let atoms: Vec<Atom> = values.iter().map(|&value| self.atom(value)).collect();
        let (mut packed, mut rest) = (Vec::new(), &atoms[..]);
        while !rest.is_empty() {
            let lanes = 1 << rest.len().min(self.vector_lanes).ilog2();
            let lanes = if lanes < MIN_LANES { 1 } else { lanes };
            packed.push((self.pack(&rest[..lanes], scalar, MAX_CHAIN), lanes));
            rest = &rest[lanes..];
        }
        packed
    }

    /// Emits a vector of the scalars `lanes`, or returns the scalar if all are one and the same. If
    /// their types differ, the vector's is `wanted`, which must be wide enough for each.
    fn pack(&mut self, lanes: &[Atom], wanted: Scalar, chain_left: usize) -> Atom {
        if lanes.iter().all(|lane| *lane == lanes[0]) {
            return lanes[0];
        }
        let own = self.kernel.type_of(lanes[0]).scalar;
        let are_alike = lanes.iter().all(|&lane| self.kernel.type_of(lane).scalar == own);
        let of = Type { scalar: if are_alike { own } else { wanted }, lanes: lanes.len() };
        let key = (of, Expression::new(Instruction::Vector, lanes), None);
        if let Some(id) = self.recall(&key) {
            return Atom::Id(id);
        }
        match (are_alike && chain_left > 0)
            .then(|| self.vectorize(lanes, of, chain_left - 1))
            .flatten()
        {
            Some(id) => {
                self.remember(key, id);
                Atom::Id(id)
            }
            None => Atom::Id(self.share(of, key.1, None)),
        }
    }

    /// Emits one vector operation that computes all the scalars `lanes`, if one kind of instruction
    /// made each of them.
    fn vectorize(&mut self, lanes: &[Atom], of: Type, chain_left: usize) -> Option<Id> {
        let own: Vec<_> =
            lanes.iter().map(|lane| self.definitions.get(&lane.id()?).cloned()).collect();
        let definitions = with_identities(lanes, &own).or_else(|| own.into_iter().collect())?;
        let (Expression { instruction, ref operands }, epoch) = definitions[0];
        let mut numbered = definitions.iter().enumerate();
        match instruction {
            // What was read in an earlier epoch may have changed since.
            _ if epoch.is_some_and(|epoch| epoch != self.epoch) => None,
            Instruction::Load(first) => {
                let follows = |(lane, (each, own_epoch)): (usize, &Definition)| {
                    let offset = first.offset + (lane * of.scalar.size()) as i64;
                    let place = |access: Access| (access.memory, access.base, access.offset);
                    *own_epoch == epoch
                        && each.as_load().map(place) == Some((first.memory, first.base, offset))
                };
                let load = Expression::new(instruction, &[]);
                numbered.all(follows).then(|| self.share(of, load, epoch))
            }
            Instruction::Lane(_) => {
                let is_own = |(lane, (each, _)): (usize, &Definition)| {
                    each.instruction == Instruction::Lane(lane) && each.operands == *operands
                };
                operands[0]
                    .id()
                    .filter(|_| self.kernel.type_of(operands[0]) == of && numbered.all(is_own))
            }
            Instruction::Vector
            | Instruction::Concatenate(_)
            | Instruction::Extract(_)
            | Instruction::Call(Builtin::RareRemainder, _)
            | Instruction::WorkItem(_) => None,
            _ if definitions
                .iter()
                .any(|(each, epoch)| each.instruction != instruction || epoch.is_some()) =>
            {
                None
            }
            _ => {
                let mut packed = Expression::new(instruction, &[]);
                for position in 0..operands.len() {
                    let lanes: Vec<Atom> =
                        definitions.iter().map(|each| each.0.operands[position]).collect();
                    let wanted = match instruction {
                        Instruction::Infix(_, work)
                        | Instruction::Call(_, work)
                        | Instruction::Reinterpret(work) => work,
                        Instruction::Select if position == 0 => Scalar::BOOL,
                        _ => of.scalar,
                    };
                    packed.operands.push(self.pack(&lanes, wanted, chain_left));
                }
                Some(self.share(of, packed, None))
            }
        }
    }
}

/// If most of the scalars `lanes` apply one operation to an integer and a constant, defines the
/// others in that form too, as `x + 0` or `x >> 0`, so that one vector operation computes them all.
fn with_identities(lanes: &[Atom], own: &[Option<Definition>]) -> Option<Vec<Definition>> {
    let by_constant = |definition: &Option<Definition>| match definition.as_ref()?.0 {
        Expression { instruction: Instruction::Infix(operator, work), ref operands } => {
            operands[1].id().is_none().then_some((operator, work))
        }
        _ => None,
    };
    let is_usual =
        |form| 2 * own.iter().filter(|each| by_constant(each) == Some(form)).count() > own.len();
    let usual @ (operator, work) =
        own.iter().filter_map(by_constant).find(|&form| is_usual(form))?;
    let identity = match operator {
        _ if work.is_float() => return None,
        Binary::Add | Binary::Shl | Binary::Shr => 0,
        Binary::And => u64::MAX,
        _ => return None,
    };
    let uniform = |(&lane, own): (&Atom, &Option<Definition>)| match by_constant(own) == Some(usual)
    {
        true => own.clone(),
        false => {
            let operands = [lane, Atom::Constant(work, identity)];
            Some((Expression::new(Instruction::Infix(operator, work), &operands), None))
        }
    };
    lanes.iter().zip(own).map(uniform).collect()
}

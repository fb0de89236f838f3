//! The builder itself: its nested scopes, in each of which an expression is computed once.

use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};

use super::value::{Value, holder};
use crate::compute::bounds::low_bits::LowBits;
use crate::compute::bounds::range::Range;
use crate::compute::ir::scalar::Scalar;
use crate::compute::kernel::expression::{Atom, Expression, Id, Instruction, Type, WorkItem};
use crate::compute::kernel::number::{Form, Number, Origin};
use crate::compute::kernel::statement::{Hint, Kernel, Loop, Statement};

/// How many indices a loop of unknown length is taken to have when a kernel's cost is estimated.
pub(in crate::compute) const NOMINAL_INDICES: f64 = 256.0;

/// How many statements that may change a variable or memory came before an expression. Two reads
/// are shared only if their counts are equal. `None` for an expression that reads nothing mutable.
pub(super) type Epoch = Option<u32>;

pub(super) type Definition = (Expression, Epoch);

type Key = (Type, Expression, Epoch);

pub(in crate::compute) struct Builder {
    pub(super) kernel: Kernel,
    /// The most lanes of a vector that neighbouring values are packed into. 1 packs none.
    pub(super) vector_lanes: usize,
    pub(super) epoch: u32,
    pub(super) definitions: FxHashMap<Id, Definition>,
    /// The id of each expression that is in scope, so that an equal one is not computed again.
    shared: FxHashMap<Key, Id>,
    numbers: FxHashMap<Number, Value>,
    scope: Scope,
    outer_scopes: Vec<Scope>,
}

#[derive(Default)]
struct Scope {
    /// The statement that this scope is a body of.
    head: Option<Statement>,
    is_second_side: bool,
    body: Vec<Statement>,
    shared: Vec<Key>,
}

impl Builder {
    pub fn new(group: usize, vector_lanes: usize) -> Self {
        Self {
            kernel: Kernel { group, ..Kernel::default() },
            vector_lanes,
            epoch: 0,
            definitions: FxHashMap::default(),
            shared: FxHashMap::default(),
            numbers: FxHashMap::default(),
            scope: Scope::default(),
            outer_scopes: Vec::new(),
        }
    }

    pub fn finish(self) -> Kernel {
        assert!(self.outer_scopes.is_empty(), "every scope is closed");
        Kernel { body: self.scope.body, ..self.kernel }
    }

    /// Adds a statement that does more than declare a value.
    pub fn effect(&mut self, statement: Statement) {
        self.epoch += 1;
        self.scope.body.push(statement);
    }

    /// The id of an expression's value, which is declared unless an equal expression is in scope.
    pub(super) fn share(&mut self, of: Type, expression: Expression, epoch: Epoch) -> Id {
        let key = (of, expression, epoch);
        if let Some(&id) = self.shared.get(&key) {
            return id;
        }
        let id = self.kernel.declare(of, None);
        self.scope.body.push(Statement::Let(id, key.1.clone()));
        self.definitions.insert(id, (key.1.clone(), epoch));
        self.remember(key, id);
        id
    }

    pub(super) fn recall(&self, key: &Key) -> Option<Id> {
        self.shared.get(key).copied()
    }

    /// Records that `id` holds the expression `key`, for reuse until the current scope ends.
    pub(super) fn remember(&mut self, key: Key, id: Id) {
        self.scope.shared.push(key.clone());
        self.shared.insert(key, id);
    }

    /// Emits an instruction whose result is known to be in `range`.
    pub(super) fn define(
        &mut self,
        (scalar, range): (Scalar, Range),
        instruction: Instruction,
        operands: &[Value],
    ) -> Value {
        if let Some(constant) = range.only_value() {
            return Value::constant(scalar, constant);
        }
        let operands = operands.iter().map(|&operand| self.atom(operand)).collect();
        let held = holder(scalar, range);
        let id = self.share(held.into(), Expression { instruction, operands }, None);
        Value::computed(scalar, id, held, range)
    }

    /// Emits an instruction of whose result only the type is known.
    pub(super) fn define_any(&mut self, of: Scalar, how: Instruction, operands: &[Value]) -> Value {
        self.define((of, Range::of(of)), how, operands)
    }

    pub fn atom(&mut self, value: Value) -> Atom {
        let value = self.summed(value);
        value
            .term
            .map_or(Atom::Constant(value.scalar, value.constant as u64), |term| Atom::Id(term.id))
    }

    /// Gives a value a name in the source, for people who read it, unless it has one.
    pub fn named(&mut self, name: &'static str, value: Value) -> Value {
        if let Some(term) = value.term {
            self.kernel.declarations[term.id.index()].name.get_or_insert(name);
        }
        value
    }

    /// Declares a number that the host passes at each launch, and that is in `range`.
    pub fn number(
        &mut self,
        name: &'static str,
        origin: Origin,
        of: Scalar,
        range: Range,
    ) -> Value {
        self.number_in_form(name, Number { origin, scalar: of, form: Form::Itself }, (of, range))
    }

    pub(super) fn number_in_form(
        &mut self,
        name: &'static str,
        number: Number,
        (scalar, range): (Scalar, Range),
    ) -> Value {
        *self.numbers.entry(number).or_insert_with(|| {
            let held = holder(scalar, range);
            let id = self.kernel.declare(held.into(), Some(name));
            self.kernel.numbers.push((id, number));
            Value::computed(scalar, id, held, range)
        })
    }

    /// The work-item's global, group or local id, which is known to be in `range`.
    pub fn work_item(&mut self, which: WorkItem, range: Range) -> Value {
        self.define((Scalar::I64, range), Instruction::WorkItem(which), &[])
    }

    pub fn local_id(&mut self) -> Value {
        self.work_item(WorkItem::Local, Range::below(self.kernel.group))
    }

    /// Waits for the work-group, so that each work-item sees the others' writes to local memory.
    pub fn barrier(&mut self) {
        if self.kernel.group > 1 {
            self.effect(Statement::Barrier { orders_global: false });
        }
    }

    pub fn open_if(&mut self, condition: Value) {
        let condition = self.atom(condition);
        self.open(Statement::If { condition, then: Vec::new(), otherwise: Vec::new() });
    }

    /// Ends the first side of an `if`, and starts the second.
    pub fn open_else(&mut self) {
        let head = self.leave();
        self.open(head);
        self.scope.is_second_side = true;
    }

    /// Does a `Break` or a `Return` unless the condition holds.
    pub fn unless(&mut self, condition: Value, exit: Statement) {
        if condition.as_constant() == Some(1) {
            return;
        }
        let fails = self.not(condition);
        self.open_if(fails);
        self.effect(exit);
        self.close();
    }

    /// Opens a loop from `first` to before `end`, and gives its counter. `step` is positive, and
    /// only a step of 1 may come near the greatest `I64`.
    pub fn open_loop(&mut self, [first, end, step]: [Value; 3], hint: Option<Hint>) -> Value {
        let past = Range::exactly(end.range().high + step.range().high - 1);
        let held = holder(Scalar::I64, first.range().join(end.range()).join(past));
        let range = Range::counting(first.range(), end.range()).unwrap_or(first.range());
        let indices = match (first.as_constant(), end.as_constant()) {
            (Some(first), Some(end)) => (end - first) as f64,
            _ => NOMINAL_INDICES,
        };
        let nominal_steps = (indices / step.as_constant().unwrap_or(1) as f64).max(1.0);
        let (counter, bounds) =
            (self.kernel.declare(held.into(), Some("k")), [first, end, step].map(|v| self.atom(v)));
        self.open(Statement::For(Loop { counter, bounds, hint, nominal_steps, body: Vec::new() }));
        let low_bits = first.low_bits().add(step.low_bits().mul(LowBits::default()));
        Value::computed(Scalar::I64, counter, held, range).with_low_bits(low_bits)
    }

    /// Opens a loop over `0..end`.
    pub fn open_count(&mut self, end: Value, step: usize) -> Value {
        self.open_loop([Value::index(0), end, Value::index(step)], None)
    }

    fn open(&mut self, head: Statement) {
        self.epoch += 1;
        let inner = Scope { head: Some(head), ..Scope::default() };
        self.outer_scopes.push(mem::replace(&mut self.scope, inner));
    }

    /// Ends the innermost loop or `if`.
    pub fn close(&mut self) {
        match self.leave() {
            Statement::If { condition: Atom::Constant(_, holds), then, otherwise } => {
                self.scope.body.extend(if holds != 0 { then } else { otherwise });
            }
            statement => self.effect(statement),
        }
    }

    /// Ends the innermost scope, and returns its loop or `if` with the body filled in.
    fn leave(&mut self) -> Statement {
        let outer = self.outer_scopes.pop().expect("a scope is open");
        let Scope { head, is_second_side, body, shared } = mem::replace(&mut self.scope, outer);
        shared.iter().for_each(|key| _ = self.shared.remove(key));
        let mut head = head.expect("an inner scope has a head");
        *head.bodies_mut().nth(is_second_side.into()).expect("the head has a body") = body;
        self.epoch += 1;
        head
    }

    /// How many statements the innermost scope has so far.
    pub fn position(&self) -> usize {
        self.scope.body.len()
    }

    /// Removes and returns the statements from `position` on that would wait for a load among them,
    /// so that other work can overlap the loads. [`resume`](Self::resume) puts the statements back,
    /// and nothing emitted before then may use their values.
    pub fn hold_back_uses_of_loads(&mut self, position: usize) -> Vec<Statement> {
        self.kernel.prefetches = true;
        let statements = self.scope.body.split_off(position);
        let last_early = |statement: &Statement| !matches!(statement, Statement::Let(..));
        let fixed = statements.iter().rposition(last_early).map_or(0, |last| last + 1);
        // What a load's own address needs cannot be held back.
        let mut is_early: FxHashSet<Id> = FxHashSet::default();
        for statement in statements.iter().rev() {
            if statement.access().is_some()
                || statement.declares().iter().any(|id| is_early.contains(id))
            {
                is_early.extend(statement.declares());
                statement.visit_uses(|id| _ = is_early.insert(id));
            }
        }
        let (mut waits, mut held): (FxHashSet<Id>, _) = (FxHashSet::default(), Vec::new());
        for (number, statement) in statements.into_iter().enumerate() {
            let mut is_waiting = statement.access().is_some();
            statement.visit_uses(|id| is_waiting |= waits.contains(&id));
            if is_waiting {
                waits.extend(statement.declares());
            }
            match is_waiting && number >= fixed && !is_early.contains(&statement.declares()[0]) {
                true => held.push(statement),
                false => self.scope.body.push(statement),
            }
        }
        held
    }

    pub fn resume(&mut self, held: Vec<Statement>) {
        self.scope.body.extend(held);
    }
}

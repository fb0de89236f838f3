//! A kernel's statements, in which each expression is computed once.

use std::fmt::{Display, Write};

use foldhash::HashMap;

use super::chunks::Loads;
use super::numbers::{Numbers, Origin};
use super::value::{LowBits, Name, Value, c_type, holder, literal};
use crate::compute::bounds::range::Range;
use crate::compute::ir::scalar::Scalar;

#[derive(Default)]
pub(super) struct Code {
    pub numbers: Numbers,
    /// The number of each divisor that has been replaced by a multiplier, by its name and value.
    pub divisors: HashMap<(Name, i128), usize>,
    names: Vec<String>,
    /// Each with how many blocks it is in.
    statements: Vec<(usize, Statement)>,
    /// The variable of each declaration that is in scope, by its type and expression.
    declared: HashMap<(Scalar, String), Name>,
    scope: Scope,
    outer_scopes: Vec<Scope>,
}

enum Statement {
    Text(String),
    /// Later reads may join it, so its text is written last.
    Loads(Loads),
}

#[derive(Default)]
struct Scope {
    declared: Vec<(Scalar, String)>,
    /// The statement that loads from each operand and variable of an address.
    loads: HashMap<(usize, Option<Name>), usize>,
}

impl Code {
    pub(super) fn statement(&mut self, text: impl Into<String>) {
        self.statements.push((self.outer_scopes.len(), Statement::Text(text.into())));
    }

    /// Starts a block after `head`, which is such as `if (…)`.
    pub(super) fn open(&mut self, head: impl Display) {
        self.statement(format!("{head} {{"));
        self.outer_scopes.push(std::mem::take(&mut self.scope));
    }

    pub(super) fn close(&mut self) {
        let outer = self.outer_scopes.pop().expect("a block is open");
        for declaration in std::mem::replace(&mut self.scope, outer).declared {
            self.declared.remove(&declaration);
        }
        self.statement("}");
    }

    pub(super) fn open_if(&mut self, condition: Value) {
        let condition = self.text(condition, Scalar::Bool);
        self.open(format_args!("if ({condition})"));
    }

    /// Opens a loop from `first` to before `end`, and gives its counter. `step` is positive, and
    /// only a step of 1 may come near the greatest `I64`.
    pub(super) fn open_loop(
        &mut self,
        [first, end, step]: [Value; 3],
        pragma: Option<&str>,
    ) -> Value {
        let past = Range::exactly(end.range().high + step.range().high - 1);
        let held = holder(Scalar::I64, first.range().join(end.range()).join(past));
        let range = Range::counting(first.range(), end.range()).unwrap_or(first.range());
        let (name, low_bits) =
            (self.new_name("k"), first.low_bits().add(step.low_bits().mul(LowBits::default())));
        let [first, end, step] = [first, end, step].map(|value| self.text(value, held));
        if let Some(pragma) = pragma {
            self.statement(format!("#pragma {pragma}"));
        }
        let k = self.name(name).to_owned();
        self.open(format_args!("for ({} {k} = {first}; {k} < {end}; {k} += {step})", c_type(held)));
        Value::variable(Scalar::I64, name, held, range).with_low_bits(low_bits)
    }

    pub(super) fn new_name(&mut self, prefix: &str) -> Name {
        self.add_name(format!("{prefix}{}", self.names.len()))
    }

    fn add_name(&mut self, name: String) -> Name {
        self.names.push(name);
        Name(self.names.len() as u32 - 1)
    }

    pub(super) fn name(&self, name: Name) -> &str {
        &self.names[name.0 as usize]
    }

    /// The value of an `expression` that always gives the same, which is in `range`.
    pub(super) fn define(&mut self, scalar: Scalar, range: Range, expression: String) -> Value {
        let key = (holder(scalar, range), expression);
        let name = self.declared.get(&key).copied().unwrap_or_else(|| {
            let name = self.declare("const ", "v", key.0, &key.1);
            self.declared.insert(key.clone(), name);
            self.scope.declared.push(key.clone());
            name
        });
        Value::variable(scalar, name, key.0, range)
    }

    /// The value that `expression` has here and now.
    pub(super) fn sample(&mut self, scalar: Scalar, expression: &str) -> Value {
        Value::variable(
            scalar,
            self.declare("const ", "v", scalar, expression),
            scalar,
            Range::of(scalar),
        )
    }

    /// A variable that may change. Only `get` and `set` may use it.
    pub(super) fn state(&mut self, first: Value) -> Value {
        let (scalar, first) = (first.scalar, self.text(first, first.scalar));
        Value::variable(
            scalar,
            self.declare("", "state", scalar, &first),
            scalar,
            Range::of(scalar),
        )
    }

    pub(super) fn get(&mut self, state: Value) -> Value {
        let name = self.text(state, state.scalar);
        self.sample(state.scalar, &name)
    }

    pub(super) fn set(&mut self, state: Value, value: Value) {
        let [state, value] = [state, value].map(|each| self.text(each, state.scalar));
        self.statement(format!("{state} = {value};"));
    }

    fn declare(&mut self, qualifier: &str, prefix: &str, held: Scalar, expression: &str) -> Name {
        let name = self.new_name(prefix);
        self.statement(format!("{qualifier}{} {} = {expression};", c_type(held), self.name(name)));
        name
    }

    /// The value that has these bits, written into the source.
    pub(super) fn literal(&mut self, scalar: Scalar, bits: u64) -> Value {
        match scalar.is_float() {
            true => self.define(scalar, Range::of(scalar), literal(scalar, bits.into())),
            false => Value::constant(scalar, scalar.integer(bits)),
        }
    }

    /// An operand of C that has the value converted to `scalar`.
    pub(super) fn text(&mut self, value: Value, scalar: Scalar) -> String {
        match self.summed(value).variable {
            None => literal(scalar, value.constant),
            Some(variable) if variable.held == scalar => self.name(variable.name).into(),
            Some(variable) => format!("({}){}", c_type(scalar), self.name(variable.name)),
        }
    }

    /// The same value as a variable or a constant, but not both.
    pub(super) fn summed(&mut self, value: Value) -> Value {
        let Some(variable) = value.variable.filter(|_| value.constant != 0) else { return value };
        let range = value.range();
        let work =
            holder(value.scalar, range.join(variable.range).join(Range::exactly(value.constant)));
        let sum = format!(
            "{} + {}",
            self.text(value.without_constant(), work),
            literal(work, value.constant)
        );
        self.define(value.scalar, range, sum).with_low_bits(value.low_bits())
    }

    /// The same value, which the code around it has shown to be in `range`.
    pub(super) fn narrowed(&mut self, value: Value, range: Range) -> Value {
        let mut value = self.summed(value);
        if let Some(variable) = &mut value.variable {
            let both = Range {
                low: range.low.max(variable.range.low),
                high: range.high.min(variable.range.high),
            };
            // With no value in both, this code never runs.
            variable.range = if both.low <= both.high { both } else { variable.range };
        }
        value
    }

    /// The same index, such that arithmetic on it is done in 64 bits.
    pub(super) fn lengthened(&mut self, index: Value) -> Value {
        let Some(variable) = index.variable else { return index };
        let (long, range) = (
            self.text(index.without_constant(), Scalar::I64),
            variable.range.join(Range::of(Scalar::U32)),
        );
        self.define(Scalar::I64, range, long).plus(index.constant)
    }

    /// A count or a size that follows from the job, as an index that is not in the source.
    pub(super) fn size(&mut self, name: impl Display, size: usize) -> Value {
        self.known(name, Scalar::I64, size as i128)
    }

    pub(super) fn known(&mut self, name: impl Display, scalar: Scalar, value: i128) -> Value {
        self.number(name.to_string(), scalar, Range::exactly(value), Origin::Fixed(value as u64))
    }

    pub(super) fn argument(&mut self, scalar: Scalar, index: usize) -> Value {
        self.number(
            format!("{}_{index}", c_type(scalar)),
            scalar,
            Range::of(scalar),
            Origin::Argument(index),
        )
    }

    pub(super) fn offset_of(&mut self, operand: usize) -> Value {
        self.number(
            format!("offset_{operand}"),
            Scalar::U64,
            Range::of(Scalar::U64),
            Origin::Offset(operand),
        )
    }

    fn number(&mut self, name: String, scalar: Scalar, range: Range, origin: Origin) -> Value {
        self.numbers.find(&name, origin).unwrap_or_else(|| {
            let held = holder(scalar, range);
            let value = Value::variable(scalar, self.add_name(name.clone()), held, range);
            self.numbers.add(name, held, origin, value);
            value
        })
    }

    /// The loads of this block from one operand at one variable plus constants. They all run when
    /// the first does, which is right because nothing leaves a block after its first read, and
    /// nothing is written that a later read of the block sees.
    pub(super) fn loads(&mut self, key: (usize, Option<Name>), first: Loads) -> &mut Loads {
        let position = *self.scope.loads.entry(key).or_insert_with(|| {
            self.statements.push((self.outer_scopes.len(), Statement::Loads(first)));
            self.statements.len() - 1
        });
        match &mut self.statements[position].1 {
            Statement::Loads(loads) => loads,
            Statement::Text(_) => unreachable!("the position is that of loads"),
        }
    }

    pub(super) fn render(&self) -> String {
        let mut text = String::new();
        for (position, (depth, statement)) in self.statements.iter().enumerate() {
            let mut line = |line: &str| {
                writeln!(text, "{:1$}{line}", "", 4 * (depth + 1)).expect("a string grows")
            };
            match statement {
                Statement::Text(own) => line(own),
                Statement::Loads(loads) => {
                    loads.statements(&self.names, position).iter().for_each(|own| line(own))
                }
            }
        }
        text
    }
}

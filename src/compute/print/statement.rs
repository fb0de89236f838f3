//! Statements in C. The matrix steps are NVIDIA's PTX, inline.

use super::expression::usual_name;
use super::functions::Helper;
use super::printer::Printer;
use crate::compute::ir::operation::Binary;
use crate::compute::ir::scalar::Scalar;
use crate::compute::kernel::expression::{Access, Atom, Id, Memory};
use crate::compute::kernel::statement::{Hint, Loop, Statement};
use crate::element::DataType;

/// The extensions for adding to 64-bit integers atomically, and for their minima and maxima.
const LONG_ATOMICS: [&str; 2] = ["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"];

impl Printer<'_> {
    pub(super) fn statements(&mut self, body: &[Statement]) {
        body.iter().for_each(|statement| self.statement(statement));
    }

    fn nested(&mut self, body: &[Statement]) {
        self.depth += 1;
        self.statements(body);
        self.depth -= 1;
    }

    fn statement(&mut self, statement: &Statement) {
        let type_of = |id: Id| self.kernel.type_of(Atom::Id(id));
        let line = match *statement {
            Statement::Let(id, ref expression) => {
                let value = self.expression(expression, type_of(id));
                format!("const {} = {value};", self.declare(id, usual_name(expression.instruction)))
            }
            Statement::Variable(id, first) => {
                let first = self.operand(first, type_of(id));
                format!("{} = {first};", self.declare(id, "state"))
            }
            Statement::Set(id, value) => {
                let value = self.operand(value, type_of(id));
                format!("{} = {value};", self.name(id))
            }
            Statement::Store(access, of, value) => {
                let value = self.operand(value, of);
                format!("{} = {value};", self.memory(access, of, ""))
            }
            Statement::Atomic { old, operation, access, value } => {
                self.atomic(old, operation, access, value)
            }
            Statement::For(ref repeated) => return self.for_loop(repeated),
            Statement::If { condition, ref then, ref otherwise } => {
                let condition = self.operand(condition, Scalar::BOOL.into());
                self.line(format_args!("if ({condition}) {{"));
                self.nested(then);
                if !otherwise.is_empty() {
                    self.line("} else {");
                    self.nested(otherwise);
                }
                "}".into()
            }
            Statement::Break => "break;".into(),
            Statement::Return => "return;".into(),
            Statement::Barrier { orders_global: false } => "barrier(CLK_LOCAL_MEM_FENCE);".into(),
            Statement::Barrier { orders_global: true } => {
                "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);".into()
            }
            Statement::LoadMatrices { words, row, transposes } => {
                self.load_matrices(words, row, transposes)
            }
            Statement::MatrixStep { factor, sums, rows, columns } => {
                self.matrix_step(factor, sums, &[&rows[..], &columns].concat())
            }
        };
        self.line(line);
    }

    fn for_loop(&mut self, repeated: &Loop) {
        match repeated.hint {
            Some(Hint::Unroll(times)) => self.line(format_args!("#pragma unroll {times}")),
            // PoCL interleaves only its own loops unless it is asked to.
            Some(Hint::Interleave) => self.line("#pragma clang loop interleave_count(4)"),
            None => {}
        }
        let of = self.kernel.type_of(Atom::Id(repeated.counter));
        let [first, end, step] = repeated.bounds.map(|bound| self.operand(bound, of));
        let declaration = self.declare(repeated.counter, "k");
        let k = self.name(repeated.counter).to_owned();
        self.line(format_args!("for ({declaration} = {first}; {k} < {end}; {k} += {step}) {{"));
        self.nested(&repeated.body);
        self.line("}");
    }

    fn atomic(&mut self, old: Id, operation: Binary, access: Access, value: Atom) -> String {
        let of = self.kernel.type_of(Atom::Id(old));
        let (is_local, name) = (
            matches!(access.memory, Memory::Local(_)),
            match operation {
                Binary::Min => "min",
                Binary::Max => "max",
                _ => "add",
            },
        );
        let function = match of.scalar {
            Scalar::F32 => {
                let is_native = self.kernel.has_float_atomics && operation == Binary::Add;
                let helper = Helper::FloatAtomic { name, is_local, is_native };
                self.helpers.insert(helper.clone());
                helper.name()
            }
            _ if of.size() == 8 => {
                self.extensions.insert(if operation == Binary::Add {
                    LONG_ATOMICS[0]
                } else {
                    LONG_ATOMICS[1]
                });
                format!("atom_{name}")
            }
            _ => format!("atomic_{name}"),
        };
        let (pointer, value) = (
            self.pointer(access, &format!("volatile {}", of.scalar.c_name())),
            self.operand(value, of),
        );
        format!("const {} = {function}({pointer}, {value});", self.declare(old, "old"))
    }

    fn load_matrices(&mut self, words: [Id; 4], row: Access, transposes: bool) -> String {
        let declarations = words.map(|word| self.declare(word, "fragment"));
        self.line(format_args!("{};", declarations.join("; ")));
        let outputs = words.map(|word| format!("\"=r\"({})", self.name(word))).join(", ");
        // A pointer to local memory, as an integer, is the address that PTX wants.
        format!(
            "asm volatile(\"ldmatrix.sync.aligned.m8n8.x4{}.shared.b16 {{%0, %1, %2, %3}}, [%4];\" \
             : {outputs} : \"r\"((uint)(size_t){}) : \"memory\");",
            if transposes { ".trans" } else { "" },
            self.pointer(row, "uchar"),
        )
    }

    fn matrix_step(&mut self, factor: DataType, sums: [Id; 4], fragments: &[Atom]) -> String {
        let (shape_and_types, register) = match factor {
            DataType::F16 => ("m16n8k16.row.col.f32.f16.f16.f32", 'f'),
            DataType::Bf16 => ("m16n8k16.row.col.f32.bf16.bf16.f32", 'f'),
            DataType::I8 => ("m16n8k32.row.col.s32.s8.s8.s32", 'r'),
            DataType::U8 => ("m16n8k32.row.col.s32.u8.u8.s32", 'r'),
            other => unreachable!("no matrix unit multiplies {other:?}"),
        };
        let outputs = sums.map(|sum| format!("\"+{register}\"({})", self.name(sum))).join(", ");
        let input = |&word: &Atom| format!("\"r\"({})", self.operand(word, Scalar::U32.into()));
        let inputs = fragments.iter().map(input).collect::<Vec<_>>().join(", ");
        format!(
            "asm volatile(\"mma.sync.aligned.{shape_and_types} {{%0, %1, %2, %3}}, \
             {{%4, %5, %6, %7}}, {{%8, %9}}, {{%0, %1, %2, %3}};\" : {outputs} : {inputs});"
        )
    }
}

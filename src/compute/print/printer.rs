//! The state of printing, and how names, types and constants are spelt.

use std::collections::BTreeSet;
use std::fmt::{Display, Write};

use super::functions::Helper;
use crate::compute::ir::scalar::Scalar;
use crate::compute::kernel::expression::{Access, Atom, Id, Memory, Type};
use crate::compute::kernel::statement::Kernel;

pub(in crate::compute) const DOUBLES: &str = "cl_khr_fp64";

pub(super) struct Printer<'a> {
    pub kernel: &'a Kernel,
    pub text: String,
    pub depth: usize,
    /// The functions that the text calls.
    pub helpers: BTreeSet<Helper>,
    /// The extensions of OpenCL that the text needs.
    pub extensions: BTreeSet<&'static str>,
    /// Whether the kernel is for a CPU, and is written with vectors and not left to its compiler.
    pub has_cpu_vectors: bool,
    /// The name of each value that has been declared.
    names: Vec<String>,
    num_names: usize,
}

impl<'a> Printer<'a> {
    pub fn new(kernel: &'a Kernel) -> Self {
        Self {
            kernel,
            text: String::new(),
            depth: 1,
            helpers: BTreeSet::new(),
            extensions: BTreeSet::new(),
            has_cpu_vectors: kernel.group == 1
                && kernel.declarations.iter().any(|each| each.of.lanes > 1),
            names: vec![String::new(); kernel.declarations.len()],
            num_names: 0,
        }
    }

    pub fn line(&mut self, line: impl Display) {
        writeln!(self.text, "{:1$}{line}", "", 4 * self.depth).expect("a string grows");
    }

    /// Names a value, and returns the `type name` that declares it. Values are numbered in the
    /// order of the source, so statements that were pruned leave no trace in it.
    pub fn declare(&mut self, id: Id, usual_name: &str) -> String {
        let declaration = self.kernel.declarations[id.index()];
        self.names[id.index()] =
            format!("{}_{}", declaration.name.unwrap_or(usual_name), self.num_names);
        self.num_names += 1;
        format!("{} {}", self.c_type(declaration.of), self.name(id))
    }

    pub fn name(&self, id: Id) -> &str {
        &self.names[id.index()]
    }

    fn note_use(&mut self, scalar: Scalar) {
        self.extensions.extend((scalar == Scalar::F64).then_some(DOUBLES));
    }

    /// The name of a type in OpenCL C. A vector of truth values is a vector of `int`s that are 0 or
    /// -1.
    pub fn c_type(&mut self, of: Type) -> String {
        self.note_use(of.scalar);
        match of {
            Type { scalar, lanes: 1 } => scalar.c_name().into(),
            Type { scalar: Scalar::BOOL, lanes } => format!("int{lanes}"),
            Type { scalar, lanes } => format!("{}{lanes}", scalar.c_name()),
        }
    }

    /// The C text of a variable or a literal, converted to the type `wanted`.
    pub fn operand(&mut self, atom: Atom, wanted: Type) -> String {
        let own = self.kernel.type_of(atom);
        self.note_use(own.scalar);
        match atom {
            Atom::Id(id) if own.lanes == wanted.lanes => {
                self.converted(self.name(id).into(), own, wanted)
            }
            _ if wanted.lanes > 1 => {
                let lane = self.lane(atom, wanted.scalar);
                format!("(({})({lane}))", self.c_type(wanted))
            }
            Atom::Constant(scalar, bits) if scalar.is_float() || wanted.scalar.is_float() => {
                self.converted(literal(scalar, bits), own, wanted)
            }
            Atom::Constant(scalar, bits) => literal(wanted.scalar, scalar.integer(bits) as u64),
            Atom::Id(_) => unreachable!("a vector is not used as a scalar"),
        }
    }

    /// The C of a scalar that is to be one lane of a vector, in which true is -1.
    pub fn lane(&mut self, atom: Atom, scalar: Scalar) -> String {
        let lane = self.operand(atom, scalar.into());
        if scalar == Scalar::BOOL { format!("-(int){lane}") } else { lane }
    }

    /// Converts the C expression `text` from type `own` to a type of as many lanes.
    pub fn converted(&mut self, text: String, own: Type, wanted: Type) -> String {
        match wanted.lanes {
            _ if own == wanted => text,
            1 => format!("({}){text}", self.c_type(wanted)),
            _ => format!("convert_{}({text})", self.c_type(wanted)),
        }
    }

    /// The C lvalue through which `access` reads or writes a value of type `of`. `qualifier`,
    /// such as `const `, goes before the type.
    pub fn memory(&mut self, access: Access, of: Type, qualifier: &str) -> String {
        let c_type = self.c_type(of);
        if of.lanes == 1 || access.is_aligned_to(of.size()) {
            return format!("*{}", self.pointer(access, &format!("{qualifier}{c_type}")));
        }
        let holder = Helper::Unaligned(c_type);
        let pointer = self.pointer(access, &format!("{qualifier}{}", holder.name()));
        self.helpers.insert(holder);
        format!("({pointer})->value")
    }

    /// The address of an access, as a pointer to `pointee`.
    pub fn pointer(&self, access: Access, pointee: &str) -> String {
        let (space, start) = match access.memory {
            Memory::Operand(operand) => ("__global", format!("first_{operand}")),
            Memory::Local(array) => ("__local", self.kernel.local_arrays[array].name.into()),
        };
        let offset = match (access.base.map(|base| self.name(base)), access.memory) {
            (None, _) => access.offset.to_string(),
            (Some(base), _) if access.offset == 0 => base.into(),
            (Some(base), Memory::Local(_)) => format!("{base} + {}", access.offset),
            // The base alone may be outside the operand.
            (Some(base), _) => format!("((long){base} + {})", access.offset),
        };
        format!("({space} {pointee} *)({start} + {offset})")
    }
}

/// The C literal of the `scalar` that has these bits.
pub(super) fn literal(scalar: Scalar, bits: u64) -> String {
    let value = scalar.integer(bits);
    match scalar {
        Scalar::BOOL => (value != 0).to_string(),
        Scalar::F32 if value == 0 => "0.0f".into(),
        Scalar::F32 => format!("as_float({value:#x}u)"),
        Scalar::F64 => format!("as_double({value:#x}UL)"),
        Scalar::I32 if value == i32::MIN.into() => "INT_MIN".into(),
        Scalar::I64 if value == i64::MIN.into() => "LONG_MIN".into(),
        Scalar::I32 => value.to_string(),
        Scalar::U32 => format!("{value}u"),
        Scalar::I64 => format!("{value}L"),
        Scalar::U64 => format!("{value}UL"),
        narrow => format!("({}){value}", narrow.c_name()),
    }
}

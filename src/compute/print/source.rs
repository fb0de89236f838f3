//! A whole source: its pragmas and functions, and the kernel with its parameters.

use std::collections::BTreeSet;
use std::panic::Location;
use std::path::Path;

use super::printer::Printer;
use crate::compute::kernel::expression::{Atom, Id};
use crate::compute::kernel::statement::Kernel;

/// The most characters of the calling Rust file's name that go into a generated kernel's name.
const MAX_STEM: usize = 40;

/// The OpenCL C of one kernel. Its parameters are a pointer for each of its `buffers`, and then all
/// its scalar arguments in one array of `uint`s. The first is always 0, and each scalar takes one
/// more, or two if it has 64 bits.
///
/// A kernel for work-groups of one does nothing if it is launched in two dimensions. A CPU's driver
/// may compile at the first launch, and such an idle launch has it do so ahead of time.
pub(in crate::compute) struct Source {
    pub name: String,
    pub text: String,
    /// Whether the kernel's scalar arguments come in a buffer, because together they would pass the
    /// device's limit on the size of arguments.
    pub has_number_buffer: bool,
    /// The extensions of OpenCL that the device must have.
    pub extensions: BTreeSet<&'static str>,
}

impl Source {
    /// Writes a kernel in OpenCL C, named after the Rust file and line `call`. `max_argument_bytes`
    /// is the device's limit on the size of all arguments.
    pub fn of(kernel: &Kernel, call: &Location<'_>, max_argument_bytes: usize) -> Self {
        let words = 1 + kernel.numbers.iter().map(|&(id, _)| words_of(kernel, id)).sum::<usize>();
        let has_number_buffer = 8 * kernel.buffers.len() + 4 * words > max_argument_bytes;
        let (numbers, path) = match has_number_buffer {
            true => ("__global const Numbers *restrict numbers", "numbers->word"),
            false => ("const Numbers numbers", "numbers.word"),
        };
        let mut printer = Printer::new(kernel);
        if kernel.group == 1 {
            printer.line("if (get_work_dim() > 1) return;");
        }
        declare_numbers(&mut printer, path);
        let (mut parameters, restrict) =
            (String::new(), if kernel.prefetches { "" } else { "restrict " });
        for buffer in &kernel.buffers {
            let (access, operand) = (if buffer.is_written { "" } else { "const " }, buffer.operand);
            parameters += &format!("\n    __global {access}uchar *{restrict}buffer_{operand},");
            let offset = printer.name(buffer.offset).to_owned();
            printer.line(format_args!(
                "__global {access}uchar *first_{operand} = buffer_{operand} + {offset};"
            ));
        }
        for array in &kernel.local_arrays {
            let (name, bytes, alignment) = (array.name, array.bytes, array.alignment);
            printer.line(format_args!(
                "__local uchar {name}[{bytes}] __attribute__((aligned({alignment})));"
            ));
        }
        printer.text.push('\n');
        printer.statements(&kernel.body);

        let Printer { text: body, helpers, extensions, .. } = printer;
        let pragmas: String = extensions
            .iter()
            .map(|name| format!("#pragma OPENCL EXTENSION {name} : enable\n"))
            .collect();
        let helpers: String = helpers.iter().map(|helper| helper.definition() + "\n").collect();
        let (name, group) = (name_after(call), kernel.group);
        let text = format!(
            "{pragmas}#pragma OPENCL FP_CONTRACT OFF\n\n\
             {helpers}typedef struct {{ uint word[{words}]; }} Numbers;\n\n\
             __kernel __attribute__((reqd_work_group_size({group}, 1, 1))) void {name}({parameters}\n    \
             {numbers})\n{{\n{body}}}\n",
        );
        Self { name, text, has_number_buffer, extensions }
    }
}

/// How many `uint`s one of a kernel's scalar arguments takes in the array that passes them.
pub(in crate::compute) fn words_of(kernel: &Kernel, number: Id) -> usize {
    kernel.type_of(Atom::Id(number)).size().div_ceil(4)
}

/// Declares a C constant for each of the kernel's scalar arguments, read from the array of `uint`s
/// that the C expression `path` names.
fn declare_numbers(printer: &mut Printer<'_>, path: &str) {
    printer.line(format_args!("const int zero = {path}[0];"));
    let mut word = 1;
    for &(id, _) in &printer.kernel.numbers {
        let of = printer.kernel.type_of(Atom::Id(id));
        let c_type = printer.c_type(of);
        let value = match of.size() {
            8 => format!("as_{c_type}(upsample({path}[{}], {path}[{word}]))", word + 1),
            4 => format!("as_{c_type}({path}[{word}])"),
            _ => format!("({c_type}){path}[{word}]"),
        };
        let declaration = printer.declare(id, "number");
        printer.line(format_args!("const {declaration} = {value};"));
        word += words_of(printer.kernel, id);
    }
}

/// A name such as `call_network_42`, which a driver's profiler shows. Only the letters and digits
/// of the file's name are used, so that it stays a name whatever the file is called.
fn name_after(call: &Location<'_>) -> String {
    let stem = Path::new(call.file()).file_stem().unwrap_or_default().to_string_lossy();
    let letters =
        stem.chars().take(MAX_STEM).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
    format!("call_{}_{}", letters.collect::<String>(), call.line())
}

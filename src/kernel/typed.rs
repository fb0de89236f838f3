//! The run-time support for the code that `cl_program!` generates.
//!
//! That code is not trusted: its launches go through the same checks as any other.

use std::fmt;
use std::sync::Arc;

use super::argument::Arg;
use super::grid::Launch;
use super::program::Program;
use super::signature::Source;
use super::verified::Verified;
use crate::element::Element;
use crate::error::Result;
use crate::scheduler::{Event, Scheduler};

/// A built program whose kernels were found to have the signatures that `cl_program!` read.
#[derive(Clone)]
pub struct TypedProgram {
    program: Program,
    source: &'static Source,
    positions: Arc<[Option<usize>]>,
}

impl TypedProgram {
    /// Builds and checks `source`, unless the scheduler's context has cached a build with these
    /// options.
    pub fn new(source: &'static Source, scheduler: &Scheduler, options: &str) -> Result<Self> {
        let Verified { loaded, positions } = Verified::get(source, scheduler.context(), options)?;
        Ok(Self { program: Program { loaded, scheduler: scheduler.clone() }, source, positions })
    }

    /// The underlying [`Program`], whose kernels are looked up by name.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Launches the kernel at index `kernel` of the source's list of kernels.
    ///
    /// # Safety
    /// As for [`Kernel::launch`](super::Kernel::launch).
    pub unsafe fn launch<'a>(
        &self,
        kernel: usize,
        launch: impl Into<Launch>,
        arguments: impl AsRef<[Arg<'a>]>,
    ) -> Result<Event> {
        let Program { loaded, scheduler } = &self.program;
        let absent = || loaded.no_such_kernel(self.source.kernels[kernel].name);
        let position = self.positions[kernel].ok_or_else(absent)?;
        // SAFETY: it was built for that scheduler, and the rest is the caller's contract.
        unsafe { loaded.launch(position, scheduler, launch.into(), arguments.as_ref()) }
    }
}

impl fmt::Debug for TypedProgram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.program.fmt(f)
    }
}

/// A function that generated code imports under the name of each of its parameters. That shadows
/// any constant of the user's with the same name, which would turn the parameter into a pattern.
pub fn hides_constant() {}

/// A [`cl_program!`](crate::cl_program) type whose type arguments are among the element types that
/// its declaration lists. It is the bound for code that is generic over a [generic
/// program](crate::cl_program#generic-programs).
///
/// ```
/// use cltensor::{Compiled, Element, Result, Tensor, cl_program};
///
/// cl_program! {
///     struct Negate<T: i32 | f32> = source "
///         __kernel void negate(__global T *x) { x[get_global_id(0)] *= -1; }";
/// }
///
/// fn negate<T: Element>(x: &mut Tensor<T, 1>) -> Result<()>
/// where
///     Negate<T>: Compiled,
/// {
///     // SAFETY: there is one work-item for each element.
///     unsafe { Negate::<T>::new()?.negate(x.shape(), x) }.map(drop)
/// }
///
/// let mut x = Tensor::from_slice([2], &[1, -2])?;
/// negate(&mut x)?;
/// assert_eq!(x.to_vec()?, [-1, 2]);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not compiled",
    label = "its `cl_program!` does not list this element",
    note = "add the element to the list, as in `<T: f32 | u8>`; in generic code, add `where {Self}: Compiled`"
)]
pub trait Compiled {
    #[doc(hidden)]
    fn __source() -> &'static Source;
}

/// The element type of a kernel parameter that differs between the instances of a generic program,
/// but is not one of its type parameters. `WHICH` numbers such elements within the program.
pub trait Varies<const WHICH: usize> {
    /// The element type in this instance of the program.
    type Element: Element;
}

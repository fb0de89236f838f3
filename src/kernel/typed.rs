//! What the code that `cl_program!` generates calls.
//!
//! That code is not trusted: its launches go through the same checks as any other.

use std::fmt;
use std::sync::Arc;

use super::argument::{Arg, Local};
use super::grid::Launch;
use super::program::Program;
use super::signature::Source;
use super::verified::Verified;
use crate::element::Element;
use crate::error::Result;
use crate::object::{ClObject, ClObjectMut};
use crate::scheduler::{Event, Scheduler};

/// A program whose kernels were found to have the signatures that the macro read.
#[derive(Clone)]
pub struct TypedProgram {
    program: Program,
    source: &'static Source,
    positions: Arc<[Option<usize>]>,
}

impl TypedProgram {
    /// Builds it, unless the scheduler's context has kept a build with these options.
    pub fn new(source: &'static Source, scheduler: &Scheduler, options: &str) -> Result<Self> {
        let Verified { loaded, positions } = Verified::get(source, scheduler.context(), options)?;
        Ok(Self { program: Program { loaded, scheduler: scheduler.clone() }, source, positions })
    }

    /// The same build, untyped.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Launches the source's `kernel`th kernel.
    ///
    /// # Safety
    /// As for [`Kernel::launch`](super::Kernel::launch).
    pub unsafe fn launch<const COUNT: usize>(
        &self,
        kernel: usize,
        launch: impl Into<Launch>,
        arguments: [Arg<'_>; COUNT],
    ) -> Result<Event> {
        let Program { loaded, scheduler } = &self.program;
        let absent = || loaded.no_such_kernel(self.source.kernels[kernel].name);
        let position = self.positions[kernel].ok_or_else(absent)?;
        // SAFETY: it was built for that scheduler, and the rest is the caller's contract.
        unsafe { loaded.launch(position, scheduler, launch.into(), &arguments) }
    }
}

impl fmt::Debug for TypedProgram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.program.fmt(f)
    }
}

/// Imported under the name of each parameter, where it hides any constant of that name.
pub fn hides_constant() {}

/// An element that a kernel sees as `T`. As a trait, and not an equality, a mismatch is reported
/// with the parameter's own message.
pub trait SeenAs<T> {}

impl<T: Element> SeenAs<T::Storage> for T {}

/// An object of rank `N` that a kernel may read as `T`.
pub trait Reads<T, const N: usize> {
    /// The argument.
    fn erase(&self) -> Arg<'_>;
}

impl<O: ClObject<N, Element: SeenAs<T>> + ?Sized, T, const N: usize> Reads<T, N> for O {
    #[inline]
    fn erase(&self) -> Arg<'_> {
        Arg::new(self)
    }
}

/// An object of rank `N` that a kernel may write as `T`.
pub trait Writes<T, const N: usize> {
    /// The argument.
    fn erase(&mut self) -> Arg<'_>;
}

impl<O: ClObjectMut<N, Element: SeenAs<T>> + ?Sized, T, const N: usize> Writes<T, N> for O {
    #[inline]
    fn erase(&mut self) -> Arg<'_> {
        Arg::new(self)
    }
}

/// An argument that borrows nothing.
pub trait Takes {
    /// The argument.
    fn erase<'a>(self) -> Arg<'a>;
}

impl<T: Element> Takes for T {
    #[inline]
    fn erase<'a>(self) -> Arg<'a> {
        Arg::new(self)
    }
}

impl<T: Element> Takes for Local<T> {
    #[inline]
    fn erase<'a>(self) -> Arg<'a> {
        Arg::new(self)
    }
}

//! What the code that `cl_program!` generates calls.
//!
//! That code is not trusted: its launches go through the same checks as any other.

use std::collections::VecDeque;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use parking_lot::Mutex;

use super::build::Built;
use super::signature::{Declared, Signature, verify};
use super::types::RustType;
use super::{Arg, Launch, Local, Program};
use crate::element::CType;
use crate::scheduler::Context;
use crate::{ClObject, ClObjectMut, Element, Error, Event, Result, Scheduler};

/// A source, and what the macro read in it.
pub trait Embedded: 'static {
    /// The text, with its definitions and included files.
    const SOURCE: &'static str;
    /// The structs to declare before it.
    const STRUCTS: &'static [&'static RustType];
    /// The distinct parameters of its kernels.
    const PARAMETERS: &'static [Declared];
    /// The kernels that have methods.
    const KERNELS: &'static [Signature];
}

/// The program of `E`, whose kernels were found to have the signatures that the macro read.
pub struct TypedProgram<E> {
    program: Program,
    /// Where each of `E::KERNELS` is in the program.
    positions: Arc<[Option<usize>]>,
    source: PhantomData<fn() -> E>,
}

/// A build of `E`. It holds no scheduler, so a context may keep it.
struct Verified<E> {
    built: Arc<Built>,
    positions: Arc<[Option<usize>]>,
    source: PhantomData<fn() -> E>,
}

/// A context's latest builds of `E` with options, the newest first.
type Recent<E> = Mutex<VecDeque<(String, Verified<E>)>>;

/// Options may be made at run time, so not every build can be kept.
const MAX_RECENT: usize = 8;

impl<E: Embedded> Verified<E> {
    fn build(context: &Context, options: &str) -> Result<Self> {
        let structs: Vec<_> = E::STRUCTS.iter().map(|each| each.c_type).collect();
        let source = format!("{}\n{}", CType::declare_all(&structs), E::SOURCE);
        let mut built = Built::new(context, &source, options)?;
        let positions = verify(&mut built, context, E::KERNELS, E::PARAMETERS, E::STRUCTS)?.into();
        Ok(Self { built: Arc::new(built), positions, source: PhantomData })
    }

    fn on(&self, scheduler: &Scheduler) -> TypedProgram<E> {
        let program = Program { built: self.built.clone(), scheduler: scheduler.clone() };
        TypedProgram { program, positions: self.positions.clone(), source: PhantomData }
    }
}

impl<E: Embedded> TypedProgram<E> {
    /// Builds it, unless the scheduler's context has before.
    pub fn new_on(scheduler: &Scheduler) -> Result<Self> {
        let context = scheduler.context();
        context.check()?;
        Ok(context.attachment(|| Verified::<E>::build(context, ""))?.on(scheduler))
    }

    /// Builds it, unless the scheduler's context has lately with the same options.
    pub fn with_options(scheduler: &Scheduler, options: &str) -> Result<Self> {
        let context = scheduler.context();
        context.check()?;
        let recent = context.attachment(|| Ok::<_, Error>(Recent::<E>::default()))?;
        if let Some((_, kept)) = recent.lock().iter().find(|(its, _)| its == options) {
            return Ok(kept.on(scheduler));
        }
        let built = Verified::build(context, options)?;
        let (program, mut recent) = (built.on(scheduler), recent.lock());
        recent.truncate(MAX_RECENT - 1);
        recent.push_front((options.into(), built));
        Ok(program)
    }

    /// The same build, untyped.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Launches `E::KERNELS[kernel]`.
    ///
    /// # Safety
    /// As for [`Kernel::launch`](super::Kernel::launch).
    pub unsafe fn launch<const COUNT: usize>(
        &self,
        kernel: usize,
        launch: impl Into<Launch>,
        arguments: [Arg<'_>; COUNT],
    ) -> Result<Event> {
        let built = &self.program.built;
        let position =
            self.positions[kernel].ok_or_else(|| built.no_such_kernel(E::KERNELS[kernel].name))?;
        // SAFETY: the entry is the program's, and the rest is the caller's contract.
        unsafe { self.program.launch(&built.entries[position], launch.into(), &arguments) }
    }
}

impl<E> Clone for TypedProgram<E> {
    fn clone(&self) -> Self {
        Self { program: self.program.clone(), positions: self.positions.clone(), ..*self }
    }
}

impl<E> fmt::Debug for TypedProgram<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.program.fmt(f)
    }
}

/// Imported under the name of each parameter, where it hides any constant of that name.
pub fn shadowable() {}

/// An element that a kernel sees as `T`. As a trait, and not an equality, a mismatch is reported
/// with the parameter's own message.
pub trait SeenAs<T> {}

impl<T: Element> SeenAs<T::Storage> for T {}

/// An object of rank `N` that a kernel may read as `T`.
pub trait Reads<T, const N: usize> {
    /// The argument.
    fn erase(&self) -> Arg<'_>;
}

impl<O: ClObject<N, Element: SeenAs<T>>, T, const N: usize> Reads<T, N> for O {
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

impl<O: ClObjectMut<N, Element: SeenAs<T>>, T, const N: usize> Writes<T, N> for O {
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

#[cfg(test)]
mod tests {
    use super::*;

    crate::cl_program! { struct Idle = source "__kernel void idle() {}"; }

    #[test]
    fn the_latest_builds_with_options_are_kept() -> Result<()> {
        let scheduler = Scheduler::get()?;
        let build = |n: usize| {
            Idle::with_options(&scheduler, &format!("-DN={n}")).map(|idle| idle.program().clone())
        };
        let built: Vec<_> = (0..=MAX_RECENT).map(build).collect::<Result<_>>()?;
        assert!(Arc::ptr_eq(&built[1].built, &build(1)?.built));
        assert!(!Arc::ptr_eq(&built[0].built, &build(0)?.built));
        Ok(())
    }
}

//! Mapping a view's bytes into host memory, either in place or through a staging block.

use std::slice;

use super::allocation::HostPointer;
use super::buffer::Buffer;
use super::claim::{Access, Changes, Claim};
use super::hazards::Mode;
use super::open_mappings::{Backing, MappingId};
use super::view::{View, ViewMut};
use crate::error::problem::SupportProblem;
use crate::error::{Error, Result};
use crate::layout::Region;
use crate::scheduler::Command;

/// The initial contents of a mapping for writing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Contents {
    /// The mapping starts with the view's current elements.
    Keep,
    /// The mapping starts with initialised but unspecified bytes, which saves a download.
    Discard,
}

/// A mapping for reading, closed on drop.
///
/// Invariants:
/// 1. `pointer` is valid for `span` initialised bytes for as long as this exists, and is
///    aligned for the view's element.
/// 2. Nothing else writes those bytes, nor reads them if this is inside a [`MappingMut`]. In a
///    block they are this mapping's alone. In place, the view is no part of a split, so its borrow
///    covers the whole buffer, gaps between its rows included.
pub(crate) struct Mapping<'a> {
    buffer: &'a Buffer,
    /// The mapping's key in the buffer's list of open mappings. `None` if there is nothing to
    /// close, as for SVM or a view of no bytes.
    id: Option<MappingId>,
    pointer: HostPointer,
    /// Where the rows are, counted from `pointer`.
    region: Region,
    /// The number of bytes that may be accessed: the region's span once the mapping has been waited
    /// for, and until then 0.
    span: usize,
    awaited: Option<Command>,
}

/// A mapping for reading and writing. On drop it queues any unmap or upload that the writes need to
/// reach the buffer.
pub(crate) struct MappingMut<'a>(Mapping<'a>);

impl<'a> View<'a> {
    pub(crate) fn map(&self) -> Result<Mapping<'a>> {
        let mut mapping = self.start_map()?;
        mapping.wait().map(|()| mapping)
    }

    /// Starts mapping the view for reading. The mapping has no bytes until its `wait` has returned.
    #[inline]
    pub(crate) fn start_map(&self) -> Result<Mapping<'a>> {
        Mapping::open(self, self.access(), Contents::Keep)
    }
}

impl<'a> ViewMut<'a> {
    /// Maps the view for a caller that will write every element. The elements start initialised but
    /// unspecified, which saves a download.
    pub(super) fn map_overwrite(self) -> Result<MappingMut<'a>> {
        let mut mapping = self.start_map(Contents::Discard)?;
        mapping.wait().map(|()| mapping)
    }

    /// Starts mapping the view for writing. The mapping has no bytes until its `wait` has returned.
    #[inline]
    pub(crate) fn start_map(self, contents: Contents) -> Result<MappingMut<'a>> {
        let (view, access) = self.into_access();
        Mapping::open(&view, access, contents).map(MappingMut)
    }
}

impl Claim<'_> {
    /// The one command that the host must wait for before it uses the buffer's SVM, or `None` if it
    /// need not wait. Queues a marker if there are several, or if other code may have queued some.
    fn last_command_before_host(&mut self) -> Result<Option<Command>> {
        let mut unconfirmed = self.predecessors().filter(|command| !command.is_confirmed());
        if let (first, None, false) = (unconfirmed.next(), unconfirmed.next(), self.record.exposed)
        {
            return Ok(first.cloned());
        }
        drop(unconfirmed);
        self.run(|batch| batch.marker()).map(Some)
    }
}

impl<'a> Mapping<'a> {
    fn open(view: &View<'a>, access: Access<'a>, contents: Contents) -> Result<Self> {
        let Access { buffer, usage, .. } = access;
        let region = view.layout().region();
        let mapping = |id, pointer, region: Region, awaited| Self {
            buffer,
            id,
            pointer,
            region,
            span: 0,
            awaited,
        };
        if region.is_empty() {
            buffer.context().check()?;
            return Ok(mapping(None, HostPointer::DANGLING, region.packed(), None));
        }

        if view.is_staged() {
            let (mut claim, block) = if contents == Contents::Keep {
                access.fetch(&region).map(|(claim, download)| (claim, download.block))?
            } else {
                let context = buffer.context();
                let block = context.staging_pool().take(context, region.len(), None)?;
                (access.claim()?, block)
            };
            let (pointer, awaited) = (block.pointer(), block.last_use.clone());
            let id = claim.record.mappings.open(usage, Backing::Staged(block, region));
            return Ok(mapping(Some(id), pointer, region.packed(), awaited));
        }

        let mut claim = access.claim()?;
        if let Some(svm) = buffer.svm() {
            // Host writes to SVM queue no command, so nothing else would discard a download that
            // half of a split prefetched.
            if access.writes() {
                claim.drop_prefetched();
            }
            let first = HostPointer::new(svm.get().wrapping_add(region.offset()).cast());
            let first = first.expect("an address within an allocation is not null");
            return Ok(mapping(None, first, region.rebased(), claim.last_command_before_host()?));
        }

        let mut queued = None;
        let outcome = claim.run(|batch| {
            let mapped = batch.map(buffer.mem(), usage.mode, region.offset(), region.span())?;
            Ok(queued.insert(mapped).clone())
        });
        // Record the mapping even if the flush failed, so that it is unmapped eventually.
        let id =
            queued.map(|(pointer, _)| claim.record.mappings.open(usage, Backing::Driver(pointer)));
        drop(claim);
        let (pointer, command) = outcome?;
        let mapping = mapping(id, pointer, region.rebased(), Some(command));
        // No driver promises that a mapped pointer is aligned.
        let alignment = view.layout().alignment();
        if !pointer.get().addr().is_multiple_of(alignment) {
            return Err(Error::Unsupported {
                problem: SupportProblem::Driver,
                reason: format!(
                    "clEnqueueMapBuffer returned {pointer:?}, which is not aligned to {alignment} \
                     bytes; use the staged path (CLTENSOR_TRANSFER=staged)"
                ),
            });
        }
        Ok(mapping)
    }

    /// The command that `wait` would wait for.
    pub(crate) fn awaited(&self) -> Option<&Command> {
        self.awaited.as_ref()
    }

    pub(crate) fn wait(&mut self) -> Result<()> {
        if let Some(command) = &self.awaited {
            self.buffer.context().wait(command)?;
        }
        (self.awaited, self.span) = (None, self.region.span());
        Ok(())
    }

    #[inline]
    pub(crate) fn region(&self) -> &Region {
        &self.region
    }

    /// The mapped bytes, from the first row's first byte to the last row's last. Empty until `wait`
    /// has returned.
    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        // SAFETY: invariants 1 and 2.
        unsafe { slice::from_raw_parts(self.pointer.get(), self.span) }
    }

    /// Closes the mapping, and waits for its unmap or upload to end.
    pub(crate) fn unmap(mut self) -> Result<()> {
        let context = self.buffer.context();
        self.close(|_, error| Err(error))?
            .map_or_else(|| context.check(), |command| context.wait(&command))
    }

    fn close(
        &mut self,
        on_error: impl FnOnce(&mut Claim<'_>, Error) -> Result<Option<Command>>,
    ) -> Result<Option<Command>> {
        let Some(id) = self.id.take() else { return Ok(None) };
        let mut claim = self.buffer.lock();
        // A mapping that was never waited for cannot have been written, so it needs no upload.
        let was_written = id.usage.mode == Mode::Write && self.span > 0;
        let changes = if was_written { Changes::Upload } else { Changes::Discard };
        claim.close(id, changes).or_else(|error| on_error(&mut claim, error))
    }
}

impl Drop for Mapping<'_> {
    fn drop(&mut self) {
        let _ = self.close(|claim, error| {
            claim.record.deferred.get_or_insert(error);
            Ok(None)
        });
    }
}

impl MappingMut<'_> {
    #[inline]
    pub(crate) fn wait(&mut self) -> Result<()> {
        self.0.wait()
    }

    #[inline]
    pub(crate) fn region_and_bytes(&mut self) -> (&Region, &mut [u8]) {
        // SAFETY: invariants 1 and 2; this is made only from an exclusive view.
        (&self.0.region, unsafe { slice::from_raw_parts_mut(self.0.pointer.get(), self.0.span) })
    }

    #[inline]
    pub(crate) fn unmap(self) -> Result<()> {
        self.0.unmap()
    }
}

impl<'a> std::ops::Deref for MappingMut<'a> {
    type Target = Mapping<'a>;

    #[inline]
    fn deref(&self) -> &Mapping<'a> {
        &self.0
    }
}

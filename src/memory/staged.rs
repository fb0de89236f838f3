//! The staged transfer path: the host sees a packed copy of a region, in a staging block.

use super::batch::Batch;
use super::block::Block;
use super::buffer::Buffer;
use super::claim::{Access, Claim};
use super::commands::Direction;
use super::hazards::Mode;
use super::record::Download;
use super::rectangle::Rectangle;
use super::view::View;
use crate::error::Result;
use crate::layout::Region;
use crate::scheduler::{Command, TransferPath};

impl Batch<'_> {
    /// Moves a region of `buffer`, which the batch has locked, to or from the start of the host
    /// staging memory `block`.
    fn stage(
        &mut self,
        direction: Direction,
        buffer: &Buffer,
        region: &Region,
        block: &mut Block,
    ) -> Result<Command> {
        assert!(
            region.len() <= block.capacity() && region.offset() + region.span() <= buffer.size()
        );
        self.scheduler().order_after(&block.last_use)?;
        if let Some(geometry) = buffer.geometry() {
            let image = (buffer.mem(), geometry);
            // SAFETY: as for the transfer of a buffer, below.
            let command =
                unsafe { self.transfer_image(direction, image, region, block.pointer()) }?;
            return Ok(block.last_use.insert(command).clone());
        }
        let mut transfer = |batch: &mut Self, mem, rectangle| {
            // SAFETY: the block is large enough, its earlier use has been put before this one, and
            // `last_use` keeps the host and the allocator away until the command has ended.
            let command = unsafe { batch.transfer(direction, mem, &rectangle, block.pointer()) }?;
            Ok(block.last_use.insert(command).clone())
        };
        let region = region.simplified();
        if let Some(rectangle) = Rectangle::of(&region, buffer.size()) {
            return transfer(self, buffer.mem(), rectangle);
        }

        // Queued commands keep this buffer alive after its handle is dropped.
        let scratch = self.context().create_buffer(0, region.len())?;
        let (strided, packed) = ((buffer.mem(), &region), (&scratch, &region.packed()));
        let all = Rectangle::row(0, region.len());
        match direction {
            Direction::ToHost => {
                // SAFETY: each region is within its own buffer, and the batch may read `buffer`.
                unsafe { self.copy_by_kernel(strided, packed) }?;
                transfer(self, &scratch, all)
            }
            Direction::ToDevice => {
                transfer(self, &scratch, all)?;
                // SAFETY: each region is within its own buffer, and the batch may write `buffer`.
                unsafe { self.copy_by_kernel(packed, strided) }
            }
        }
    }
}

impl Claim<'_> {
    /// Queues the upload of the packed bytes in the staging memory `block` to `region`, and returns
    /// `block` to its pool.
    pub(super) fn upload(&mut self, mut block: Block, region: &Region) -> Result<Command> {
        let buffer = self.buffer;
        let upload = self.run(|batch| batch.stage(Direction::ToDevice, buffer, region, &mut block));
        buffer.context().staging_pool().give_back(block);
        upload
    }

    /// Queues the download of a region into the host staging memory `block`. It is ordered as a
    /// read, even for a mapping that will write.
    fn download(&mut self, mut block: Block, region: &Region) -> Result<Download> {
        let buffer = self.buffer;
        self.mode = Mode::Read;
        self.run(|batch| batch.stage(Direction::ToHost, buffer, region, &mut block))?;
        Ok(Download { block, region: *region })
    }

    pub(super) fn has_prefetched(&self, region: &Region) -> bool {
        self.record.prefetched.as_ref().is_some_and(|download| download.region == *region)
    }
}

impl<'a> Access<'a> {
    /// Starts downloading `region`, which is not empty, or takes over a prefetch of it. Returns the
    /// download with the buffer still locked.
    pub(super) fn fetch(self, region: &Region) -> Result<(Claim<'a>, Download)> {
        let mut claim = self.claim()?;
        if claim.has_prefetched(region) {
            let download = claim.record.prefetched.take().expect("it was just seen");
            return Ok((claim, download));
        }
        // Taking a staging block may pin memory, which is too slow to do under the buffer's lock.
        drop(claim);
        let (context, scheduler) = (self.buffer.context(), self.buffer.scheduler());
        let block = context.staging_pool().take(context, region.len(), Some(scheduler))?;
        let mut claim = self.claim()?;
        let download = claim.download(block, region)?;
        Ok((claim, download))
    }
}

impl View<'_> {
    /// Whether this view is mapped through a staging copy on the host rather than in place. Images
    /// always are. So are the halves of a split: OpenCL forbids commands on a buffer while any part
    /// of it is mapped for writing (Accessing Mapped Regions).
    pub(super) fn is_staged(&self) -> bool {
        let buffer = self.buffer();
        self.is_part()
            || buffer.context().path() == TransferPath::Staged
            || buffer.geometry().is_some()
    }

    /// Starts the download that the next map of this same view would make.
    pub(crate) fn prefetch(&self) -> Result<()> {
        let region = self.layout().region();
        let exposed = self.access().claim()?.record.exposed;
        if exposed || region.is_empty() || !self.is_staged() {
            return Ok(());
        }
        let (mut claim, download) = self.access().fetch(&region)?;
        claim.drop_prefetched();
        claim.record.prefetched = Some(download);
        // Another thread may have taken the `cl_mem` meanwhile.
        if claim.record.exposed {
            claim.drop_prefetched();
        }
        Ok(())
    }
}

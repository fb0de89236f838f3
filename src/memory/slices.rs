//! Copies between a view and a dense slice.

use super::host;
use super::view::{View, ViewMut};
use crate::error::Result;
use crate::layout::Region;

/// The most bytes that pass through one staging buffer in a copy to or from a slice, unless the
/// view is very large. A piece is short enough for its transfer to overlap with others, and long
/// enough to repay a command, which costs NVIDIA's driver some 75 µs while several threads use it.
const SHORT_PIECE: usize = 2 << 20;
/// The most bytes that pass through one staging buffer when a very large view is copied to or from
/// a slice.
const LONG_PIECE: usize = 4 << 20;

impl View<'_> {
    /// Copies the view's elements into `target`, whose length must be their size in bytes.
    pub(crate) fn read(&self, mut target: &mut [u8]) -> Result<()> {
        let (region, access, context) =
            (self.layout().region(), self.access(), self.buffer().context());
        assert_eq!(target.len(), region.len());
        if region.is_empty() {
            return context.check();
        }
        if !self.is_staged() || access.claim()?.has_prefetched(&region) {
            let mapping = self.map()?;
            host::copy((mapping.bytes(), mapping.region()), (target, &region.packed()))?;
            return mapping.unmap();
        }
        // While one thread copies out of its staging block, the device fills those of the other
        // threads.
        let jobs = self.pieces().map(|piece| (piece, target.split_off_mut(..piece.len())));
        host::share(self.threads(), jobs, |(piece, target)| {
            let mut block = access.fetch(&piece)?.1.block;
            target
                .expect("the pieces add up")
                .copy_from_slice(&block.bytes(context)?[..piece.len()]);
            context.staging_pool().give_back(block);
            Ok(())
        })
    }

    /// Cuts the view into regions that each pass through one staging buffer on the host.
    fn pieces(&self) -> impl Iterator<Item = Region> + use<> {
        let region = self.layout().region();
        let limit = if region.len() < 32 * LONG_PIECE { SHORT_PIECE } else { LONG_PIECE };
        // A piece of an image must be a box of pixels, so an image keeps its axes.
        let region = if self.buffer().geometry().is_some() { region } else { region.simplified() };
        region.pieces(limit).into_iter()
    }

    fn threads(&self) -> usize {
        let parallel = self.buffer().context().device().is_thread_safe();
        if parallel { host::threads_for(self.layout().num_bytes()) } else { 1 }
    }
}

impl ViewMut<'_> {
    /// Copies `source` into the view's elements. Its length must be their size in bytes.
    pub(crate) fn write(self, mut source: &[u8]) -> Result<()> {
        let region = self.layout().region();
        assert_eq!(source.len(), region.len());
        if region.is_empty() {
            return self.as_view().buffer().context().check();
        }
        if !self.as_view().is_staged() {
            let mut mapping = self.map_overwrite()?;
            let (to, target) = mapping.region_and_bytes();
            host::copy((source, &region.packed()), (target, to))?;
            return mapping.unmap();
        }
        let (view, access) = self.into_access();
        let context = view.buffer().context();
        let jobs = view.pieces().map(|piece| (piece, source.split_off(..piece.len())));
        host::share(view.threads(), jobs, |(piece, source)| {
            let mut block = context.staging_pool().take(context, piece.len(), None)?;
            block.bytes(context)?[..piece.len()]
                .copy_from_slice(source.expect("the pieces add up"));
            access.claim()?.upload(block, &piece).map(drop)
        })
    }
}

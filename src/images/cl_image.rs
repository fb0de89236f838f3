//! `ClImage`, an OpenCL image with its pixel type and rank in its Rust type.

use std::fmt;
use std::marker::PhantomData;

use disqualified::ShortName;

use super::texel::Texel;
use crate::element::{Element, ElementType, Holds};
use crate::error::Result;
use crate::guard::{Mapped, MappedMut};
use crate::layout::{Layout, TensorInfo};
use crate::memory::{Storage, View, ViewMut};
use crate::object::{ClObject, ClObjectMut, Handle, HandleMut};
use crate::scheduler::Scheduler;

/// An OpenCL image of `T` with `N` axes, for kernels that take an `image1d_t`, an `image2d_t` or an
/// `image3d_t`. A new one holds zeros.
///
/// As for a tensor, shapes and indices are outermost first: `[height, width]`. A kernel's
/// `read_only` image takes `&image`, and its `write_only` or `read_write` one `&mut image`.
///
/// ```
/// use cltensor::{ClImage, Unorm8};
///
/// let mut image = ClImage::<[Unorm8; 4], 2>::new([480, 640])?;
/// image.map::<[Unorm8; 4]>()?[[10, 20]] = [Unorm8(255); 4];
/// assert_eq!(image.to_vec()?[10 * 640 + 20][0].to_f32(), 1.0);
/// # Ok::<(), cltensor::Error>(())
/// ```
///
/// Another rank fails to compile:
///
/// ```compile_fail,E0080
/// cltensor::ClImage::<f32, 4>::new([1; 4]);
/// ```
pub struct ClImage<T: Texel, const N: usize> {
    storage: Storage,
    texel: PhantomData<T>,
}

impl<T: Texel, const N: usize> ClImage<T, N> {
    /// An image of zeros on the default device.
    ///
    /// It is an error if the device has no images, lacks this format, or allows none so large.
    pub fn new(shape: [usize; N]) -> Result<Self> {
        Self::new_on(&Scheduler::get()?, shape)
    }

    /// Like [`new`](Self::new), on a given scheduler.
    pub fn new_on(scheduler: &Scheduler, shape: [usize; N]) -> Result<Self> {
        const { assert!(N >= 1 && N <= 3, "an image's rank is 1 to 3") };
        let layout = Layout::new::<T, N>(TensorInfo::new(shape))?;
        let storage = Storage::image(scheduler, layout, ElementType::of::<T>())?;
        Ok(Self { storage, texel: PhantomData })
    }

    /// The extent of each axis, outermost first.
    pub fn shape(&self) -> [usize; N] {
        self.handle().shape()
    }

    /// The queue that the image's maps, fills and copies go to.
    pub fn scheduler(&self) -> &Scheduler {
        self.handle().scheduler()
    }

    /// Maps the pixels for reading and writing. `U` must be `T`: anything else fails to compile.
    ///
    /// The guard holds a packed copy on every device, so its `as_mut_slice()` is always `Some`.
    pub fn map<U: Element>(&mut self) -> Result<MappedMut<'_, T, N>>
    where
        T: Holds<U>,
    {
        self.handle_mut().map()
    }

    /// Maps the pixels for reading. `U` must be `T`: anything else fails to compile.
    pub fn map_read<U: Element>(&self) -> Result<Mapped<'_, T, N>>
    where
        T: Holds<U>,
    {
        self.handle().map_read()
    }

    /// Like [`map`](Self::map) without the download: pixels are unspecified until they are written.
    pub fn map_overwrite<U: Element>(&mut self) -> Result<MappedMut<'_, T, N>>
    where
        T: Holds<U>,
    {
        self.handle_mut().map_overwrite()
    }

    /// Sets every pixel to `value`, bit for bit, without waiting.
    pub fn fill(&mut self, value: T) -> Result<()> {
        self.handle_mut().fill(value)
    }

    /// A copy of the pixels, in row-major order.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.handle().into_vec()
    }

    /// Replaces the pixels with those of `source`, which must have as many, in row-major order.
    pub fn copy_from_slice(&mut self, source: &[T]) -> Result<()> {
        self.handle_mut().copy_from_slice(source)
    }

    /// Copies an object or a view of the same shape into the image, on the device and without
    /// waiting. A source in another context is copied through the host.
    ///
    /// ```
    /// use cltensor::{ClImage, Tensor, Unorm8};
    ///
    /// let frame = Tensor::from_slice([1, 2], &[[1u8; 4], [2; 4]])?;
    /// let mut image = ClImage::<[Unorm8; 4], 2>::new(frame.shape())?;
    /// image.copy_from(&frame.view().cast()?)?;
    ///
    /// let mut canvas = Tensor::<[Unorm8; 4], 2>::new([4, 4])?;
    /// image.copy_to(&mut canvas.sub_tensor_mut([3, 1], [1, 2])?)?;
    /// assert_eq!(canvas.map_read()?[[3, 2]], [Unorm8(2); 4]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn copy_from(&mut self, source: &(impl ClObject<N, Element = T> + ?Sized)) -> Result<()> {
        self.handle_mut().copy_from(source.handle())
    }

    /// Copies the image into an object or a view of the same shape: the reverse of
    /// [`copy_from`](Self::copy_from). The work goes to the target's scheduler.
    pub fn copy_to(&self, target: &mut (impl ClObjectMut<N, Element = T> + ?Sized)) -> Result<()> {
        target.handle_mut().copy_from(self.handle())
    }

    /// A read-only view of the image's storage. It must never be narrowed, split or given to users,
    /// as its `cl_mem` is an image and not a buffer.
    pub(crate) fn view(&self) -> View<'_> {
        self.storage.view()
    }

    /// A writable view of the image's storage, which like [`view`](Self::view) must never be
    /// narrowed, split or given to users.
    pub(crate) fn view_mut(&mut self) -> ViewMut<'_> {
        self.storage.view_mut()
    }

    fn handle(&self) -> Handle<'_, T, N> {
        Handle::new(self.view())
    }

    fn handle_mut(&mut self) -> HandleMut<'_, T, N> {
        HandleMut::new(self.view_mut())
    }
}

impl<T: Texel, const N: usize> fmt::Debug for ClImage<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClImage")
            .field("element", &ShortName::of::<T>())
            .field("shape", &self.shape())
            .finish_non_exhaustive()
    }
}

static_assertions::assert_impl_all!(ClImage<f32, 2>: Send, Sync);
static_assertions::assert_not_impl_any!(ClImage<f32, 2>: ClObject<2>);

//! Finding objects at every scale.

use std::fmt;

use super::detection::Detection;
use super::elements::Pixel;
use super::group::group;
use super::hog::{Hit, Pipeline, Program};
use super::options::DetectOptions;
use super::refusals::try_collect;
use super::tuning::Tuning;
use crate::error::Result;
use crate::kinds::{Hog, SubTensor, Tensor};
use crate::object::ClObject;

/// How many hits (windows that reached the threshold) are read back from the device at a time. The
/// number is fixed so that every frame reuses one staging buffer.
const HITS_PER_READ: usize = 4096;

/// Slides a [`Hog`]'s window over an image at many scales, as OpenCV's `detectMultiScale` does.
///
/// It keeps its buffers, so frames of one size and pixel type allocate no device memory after the
/// first.
///
/// ```
/// use cltensor::vision::{DetectOptions, Detector};
/// use cltensor::{Hog, HogInfo, Tensor};
///
/// // A model that likes any edge, and a bright dot.
/// let mut hog = Hog::new(HogInfo::new([8, 8], [16, 16], [16, 16], [8, 8], 9)?)?;
/// hog.fill(1.0)?;
/// hog.map::<f32>()?[36] = -1.0;
/// let mut image = Tensor::<u8, 2>::new([32, 48])?;
/// image.map::<u8>()?[[3, 44]] = 255;
///
/// let options = DetectOptions::default().with_scale(1.0)?.with_group_threshold(0);
/// let found = Detector::new(&hog, options)?.detect(&image)?;
/// assert_eq!((found.len(), found[0].x, found[0].y), (1, 32, 0));
/// # Ok::<(), cltensor::Error>(())
/// ```
pub struct Detector {
    model: Hog,
    options: DetectOptions,
    program: Program,
    workspace: Option<Workspace>,
}

/// The buffers for frames of one size.
struct Workspace {
    pipeline: Pipeline,
    /// The windows that reached the threshold. There is room for every window.
    hits: Tensor<Hit, 1>,
    count: Tensor<u32, 1>,
}

impl Detector {
    /// A detector with a copy of `model`, which works on the model's scheduler.
    pub fn new(model: &Hog, options: DetectOptions) -> Result<Self> {
        Self::tuned(model, options, Tuning::of(model.scheduler()))
    }

    fn tuned(model: &Hog, options: DetectOptions, tuning: Tuning) -> Result<Self> {
        let scheduler = model.scheduler();
        let mut copy = Hog::new_on(scheduler, *model.info())?;
        copy.copy_from(model)?;
        Ok(Self {
            model: copy,
            options,
            program: Program::new(scheduler, tuning)?,
            workspace: None,
        })
    }

    /// The options that the detector was made with.
    pub fn options(&self) -> DetectOptions {
        self.options
    }

    /// Finds the boxes in a grey or RGB image. They are clipped to the image, and the best score
    /// comes first.
    ///
    /// A view is an image of its own: the pixels around it are not read. An image that is smaller
    /// than the window, even with its padding, has no boxes.
    ///
    /// # Errors
    ///
    /// If the image is on another context than the model, is past 2²³ pixels on a side or 2²⁷ rows
    /// over all scales, or needs more memory than the device has. That is found before any work.
    pub fn detect<P: Pixel>(
        &mut self,
        image: &(impl ClObject<2, Element = P> + ?Sized),
    ) -> Result<Vec<Detection>> {
        let image = SubTensor::from(image);
        let shape = image.shape();
        self.model.scheduler().check_context_of("the image", image.scheduler())?;
        // Free a workspace of the wrong size before allocating its replacement.
        self.workspace.take_if(|kept| !kept.pipeline.fits(shape, P::NUM_CHANNELS));
        if self.workspace.is_none() {
            self.workspace = self.allocate(shape, P::NUM_CHANNELS)?;
        }
        let Some(Workspace { pipeline, hits, count }) = &mut self.workspace else {
            return Ok(Vec::new());
        };
        pipeline.find_hits(&image.cast()?, &self.model, self.options.threshold(), hits, count)?;

        let count = count.map_read::<u32>()?[0] as usize;
        let mut found = try_collect(count, [])?;
        // Read once even with no hits, so that the first frame is the one to allocate the staging
        // block.
        for start in (0..count.max(1)).step_by(HITS_PER_READ) {
            let run = hits.sub_tensor([start], [HITS_PER_READ])?.map_read::<Hit>()?;
            found.extend(run.iter().take(count - start).map(|hit| {
                pipeline.pyramid().box_of(hit.row as usize, hit.column as usize, hit.score)
            }));
        }
        let groups = group(found, self.options.group_threshold())?;
        let mut boxes =
            try_collect(groups.len(), groups.iter().filter_map(|each| each.cut_to(shape)))?;
        let place = |each: &Detection| (each.height, each.width, each.y, each.x);
        boxes.sort_unstable_by(|a, b| {
            b.score.total_cmp(&a.score).then_with(|| place(a).cmp(&place(b)))
        });
        Ok(boxes)
    }

    /// Allocates the buffers for frames of `shape`. Returns `None` if such a frame, with its
    /// padding, is smaller than the window.
    fn allocate(&self, shape: [usize; 2], channels: usize) -> Result<Option<Workspace>> {
        let Some(pipeline) = Pipeline::new(
            &self.program,
            self.model.info(),
            &self.options,
            shape,
            channels,
            size_of::<Hit>(),
        )?
        else {
            return Ok(None);
        };
        let scheduler = self.model.scheduler();
        let room = pipeline.pyramid().num_windows().next_multiple_of(HITS_PER_READ);
        let (hits, count) = (Tensor::new_on(scheduler, [room])?, Tensor::new_on(scheduler, [1])?);
        Ok(Some(Workspace { pipeline, hits, count }))
    }
}

impl fmt::Debug for Detector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Detector");
        fields
            .field("info", self.model.info())
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::HogInfo;

    /// Without this test, only a GPU would run the GPU's tuning, and only a large image would be
    /// split into several sheets of pyramid levels.
    #[test]
    fn every_tuning_finds_alike() -> Result<()> {
        let mut model = Hog::new(HogInfo::new([2, 2], [4, 4], [6, 8], [2, 2], 4)?)?;
        let weights: Vec<_> = (0..model.num_elements()).map(|index| (index as f32).sin()).collect();
        model.copy_from_slice(&weights)?;
        let pixels: Vec<_> = (0..13 * 80).map(|index: u32| (index * index / 7) as u8).collect();
        let image = Tensor::<u8, 2>::from_slice([13, 80], &pixels)?;
        let options = DetectOptions::default().with_threshold(f32::MIN)?.with_group_threshold(0);
        let options = options.with_scale(1.4)?.with_stride([2, 4])?;

        let find = |tuning| {
            let mut found = Detector::tuned(&model, options, tuning)?.detect(&image)?;
            found.sort_by_key(|each| (each.height, each.y, each.x));
            Ok::<_, crate::error::Error>(found)
        };
        let expected = find(Tuning::CPU)?;
        assert_eq!(expected.len(), 4 * 19 + 2 * 13 + 9);
        for tuning in [Tuning::GPU, Tuning { sheet_size: 1, ..Tuning::CPU }] {
            let found = find(tuning)?;
            assert_eq!(found.len(), expected.len());
            for (found, expected) in found.into_iter().zip(&expected) {
                assert!((found.score - expected.score).abs() < 1e-4, "{found:?}, {expected:?}");
                assert_eq!(Detection { score: expected.score, ..found }, *expected);
            }
        }
        Ok(())
    }
}

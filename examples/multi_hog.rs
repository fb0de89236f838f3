//! Several HOG models of different geometries in one object: a part repeated for each.

#![forbid(unsafe_code)]

use cltensor::{Hog, HogInfo, Result, cl_object};

cl_object! {
    /// The weights and the bias of a model for each of `infos`.
    pub struct MultiHog(pub infos: Vec<HogInfo>) {
        parts: { models[index < infos.len()]: { element: f32, size: infos[index].descriptor_size() } },
    }
}

impl MultiHog {
    /// A copy of one model, as a detector takes it.
    fn hog(&self, index: usize) -> Result<Option<Hog>> {
        let Some(weights) = self.models(index) else { return Ok(None) };
        let mut hog = Hog::new_on(self.scheduler(), self.infos()[index])?;
        hog.copy_from(&weights)?;
        Ok(Some(hog))
    }
}

fn main() -> Result<()> {
    let for_window = |window| HogInfo::new([8, 8], [16, 16], window, [8, 8], 9);
    let mut people = MultiHog::new(vec![for_window([128, 64])?, for_window([96, 48])?])?;
    for (mut model, bias) in people.parts_mut().models.into_iter().zip([-6.5, -4.0]) {
        *model.map::<f32>()?.last_mut().unwrap() = bias;
        println!("{} weights, and a bias of {bias}", model.num_elements() - 1);
    }

    let smaller = people.hog(1)?.unwrap();
    assert_eq!((smaller.shape(), smaller.to_vec()?[1980]), ([1981], -4.0));
    assert!(people.hog(2)?.is_none());
    Ok(())
}

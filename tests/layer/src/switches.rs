//! The switches of `CLTENSOR_LAYER`.

use std::sync::LazyLock;

use crate::state::violation;

#[derive(Default)]
pub struct Switches {
    pub no_svm: bool,
    pub no_images: bool,
    pub few_images: bool,
    pub small_memory: bool,
    pub small_groups: bool,
    pub first_is_gpu: bool,
    pub first_lacks_compiler: bool,
    pub first_is_embedded: bool,
    pub eager: bool,
    pub broken_platform: bool,
    pub updated_platform: bool,
    pub named_nvidia: bool,
    pub no_devices: bool,
}

pub static SWITCHES: LazyLock<Switches> = LazyLock::new(|| {
    let mut switches = Switches::default();
    let list = std::env::var("CLTENSOR_LAYER").unwrap_or_default();
    for name in list.split(',') {
        match name {
            "" => {}
            "no-svm" => switches.no_svm = true,
            "no-images" => switches.no_images = true,
            "few-images" => switches.few_images = true,
            "small-memory" => switches.small_memory = true,
            "small-groups" => switches.small_groups = true,
            "first-is-gpu" => switches.first_is_gpu = true,
            "first-lacks-compiler" => switches.first_lacks_compiler = true,
            "first-is-embedded" => switches.first_is_embedded = true,
            "eager" => switches.eager = true,
            "broken-platform" => switches.broken_platform = true,
            "updated-platform" => switches.updated_platform = true,
            "named-nvidia" => switches.named_nvidia = true,
            "no-devices" => switches.no_devices = true,
            _ => violation!("CLTENSOR_LAYER has the unknown switch `{name}`"),
        }
    }
    switches
});

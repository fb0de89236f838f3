//! Any file is refused with its name, or gives a model that saves and loads again the same.

#![no_main]

use cltensor::Hog;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("fuzzed");
    std::fs::write(&path, bytes).unwrap();
    let hog = match Hog::load_opencv(&path) {
        Ok(hog) => hog,
        Err(error) => return assert!(error.to_string().contains("fuzzed"), "{error}"),
    };
    for copy in ["yml", "xml"].map(|extension| path.with_extension(extension)) {
        hog.save_opencv(&copy).unwrap();
        let again = Hog::load_opencv(&copy).unwrap();
        assert_eq!((again.info(), again.to_vec().unwrap()), (hog.info(), hog.to_vec().unwrap()));
    }
});

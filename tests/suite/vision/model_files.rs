use std::fs;
use std::io::Write;

use cltensor::{Error, Hog, HogInfo, HogNorm, Phase};
use flate2::Compression;
use flate2::write::GzEncoder;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Result, noise, usual_info};
use crate::support::{assert_briefly_refused, assert_refused};

const YAML: &str = "%YAML:1.0
---
tiny: !!opencv-object-detector-hog
   winSize: [ 4, 6 ]
   blockSize: [ 4, 3 ]
   blockStride: [ 4, 3 ]
   cellSize: [ 4, 3 ]
   nbins: 2
   derivAperture: 1
   winSigma: 4.
   histogramNormType: 0
   L2HysThreshold: 2.5000000000000000e-01
   gammaCorrection: 1
   nlevels: 64
   signedGradient: 1
   SVMDetector: [ 0.5, -1.25e-01,
       3., -4,
       7.5 ]
";

const XML: &str = r#"<?xml version="1.0"?>
<opencv_storage>
<tiny type_id="opencv-object-detector-hog">
  <winSize>
    4 6</winSize>
  <blockSize>
    4 3</blockSize>
  <blockStride>
    4 3</blockStride>
  <cellSize>
    4 3</cellSize>
  <nbins>2</nbins>
  <winSigma>4.</winSigma>
  <L2HysThreshold>0.25</L2HysThreshold>
  <gammaCorrection>1</gammaCorrection>
  <signedGradient>1</signedGradient>
  <SVMDetector>
    0.5 -1.25e-01 3.
    -4 7.5</SVMDetector></tiny>
</opencv_storage>
"#;

const WEIGHTS: [f32; 5] = [0.5, -0.125, 3.0, -4.0, 7.5];

/// The weights after a header of 24 bytes, `1f` and spaces.
const BASE64: &str = "MWYgICAgICAgICAgICAgICAgICAgICAgAAAAPwAA
      AL4AAEBAAACAwAAA8EA=";

/// Nodes in OpenCV's dialect, and then the model's name.
const OTHER_NODES: &str = r#"note: "it\'s"
histogram:
   nbins: 3
   nbins: { low:1, high:[ "a#b", "\q" ] }
   winSize: [ 1 ]
tiny:"#;

fn plain_info() -> HogInfo {
    HogInfo::new([3, 4], [3, 4], [6, 4], [3, 4], 2).unwrap()
}

fn full_info() -> HogInfo {
    let info = plain_info().with_phase(Phase::Signed).with_gamma_correction(true);
    info.with_sigma(4.0).unwrap().with_l2_hys_threshold(0.25).unwrap()
}

fn load(contents: impl AsRef<[u8]>) -> cltensor::Result<Hog> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, contents).unwrap();
    Hog::load_opencv(&file)
}

#[track_caller]
fn edit(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "no {from:?} to edit");
    text.replace(from, to)
}

#[test]
fn an_error_quotes_little_of_a_long_tag_or_value() {
    let long = "x".repeat(100_000);
    assert_briefly_refused(load(edit(XML, "</nbins>", &format!("</{long}>"))), &["line 12"]);
    assert_briefly_refused(load(edit(YAML, "nbins: 2", &format!("nbins: {long}"))), &["`nbins`"]);
}

#[test]
fn files_read_the_same_however_they_were_saved_or_edited() -> Result {
    let texts = [
        YAML.to_owned(),
        edit(YAML, "---\n", ""),
        edit(YAML, "%YAML:1.0\n---", "# Trained [on Monday\n%YAML 1.2\n---"),
        edit(YAML, "\n", " # a remark: [1, 2]\n\n"),
        edit(YAML, "       ", ""),
        edit(YAML, ": [", ":\n\n["),
        edit(YAML, "\n", "\r"),
        edit(YAML, "       ", "\t"),
        edit(YAML, ", ", ",\n"),
        edit(YAML, " ]", ",\n]"),
        edit(YAML, "[ 4, 6 ]", "\n      - 4\n      - 6"),
        edit(YAML, "   nbins: 2\n", "")
            + "   nbins: 2\n   note: { author: \"me [1\", list: [ 1 ] }\n",
        edit(YAML, "gammaCorrection: 1", "gammaCorrection: true"),
        edit(YAML, "tiny:", "date: today\ntiny:") + "second:\n   nbins: 9\n",
        edit(YAML, "tiny:", OTHER_NODES),
        edit(YAML, "tiny: !!opencv-object-detector-hog", OTHER_NODES),
        edit(YAML, "   nbins", "   note: \"it\\'s \\\\\"\n   nbins"),
        edit(
            YAML,
            "[ 0.5, -1.25e-01,\n       3., -4,\n       7.5 ]",
            &format!("!!binary |\n      {BASE64}"),
        ),
        XML.to_owned(),
        edit(XML, "<tiny ", "<other><nbins><a>1</a></nbins><winSize>1</winSize></other><tiny "),
        edit(XML, ">\n    0.5 -1.25e-01 3.\n    -4 7.5", &format!(" type_id=\"binary\">{BASE64}")),
        edit(XML, "\n", " <!-- a <remark> -->\n"),
        edit(XML, "\n", " "),
        edit(XML, "\n    ", "&#13;\n\t"),
        edit(XML, "4 6", "<_>4</_><_>6</_>"),
        edit(&edit(XML, "<nbins>2</nbins>", "<note/>"), "</tiny>", "<nbins> 2 </nbins></tiny>"),
    ];
    for text in texts {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf_16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.trim_end().into(), windows.into_bytes(), utf_16] {
            let hog = load(bytes).map_err(|error| format!("{error}\n{text}"))?;
            assert_eq!((*hog.info(), hog.to_vec()?), (full_info(), WEIGHTS.to_vec()), "{text}");
        }
    }
    Ok(())
}

#[test]
fn optional_fields_and_the_bias_have_defaults() -> Result {
    let optional = ["winSigma", "NormType", "L2Hys", "gamma", "signed", "nlevels", "derivAperture"];
    let lines = YAML
        .split_inclusive('\n')
        .filter(|line| !optional.iter().any(|field| line.contains(field)));
    let hog = load(edit(&lines.collect::<String>(), "7.5", ""))?;
    assert_eq!((*hog.info(), hog.to_vec()?), (plain_info(), vec![0.5, -0.125, 3.0, -4.0, 0.0]));
    assert_eq!(load(edit(YAML, "winSigma: 4.", "winSigma: -1."))?.info().sigma(), 0.875);
    Ok(())
}

#[test]
fn an_error_names_the_field() {
    for (text, from, to, expected) in [
        (YAML, "winSize", "size", "`winSize` is missing"),
        (YAML, "SVMDetector", "weights", "`SVMDetector` is missing"),
        (YAML, "[ 4, 6 ]", "[ 4, 6, 1 ]", "`winSize` has 3 value(s), but needs 2"),
        (YAML, "[ 4, 6 ]", "[ 4, 7 ]", "`winSize` does not fit `blockSize` and `blockStride`"),
        (YAML, "[ 4, 6 ]", "{ height: 6, width: 4 }", "`winSize` must hold only numbers"),
        (YAML, "[ 4, 6 ]", "[ 4, 6", "`winSize` must hold only numbers"),
        (YAML, "blockSize: [ 4", "blockSize: [ 5", "`blockSize` does not fit `cellSize`"),
        (YAML, "nlevels: 64", "nlevels: many", "`nlevels` has \"many\""),
        (
            YAML,
            "nbins: 2",
            "nbins: 0",
            "`nbins` has \"0\" as value 1, which is not a whole number above 0",
        ),
        (YAML, "nbins: 2", "nbins: 2\n   nbins: 2", "`nbins` is given twice"),
        (
            YAML,
            "nbins: 2",
            "nbins: 2000000000",
            "`SVMDetector` has 5 values, but these sizes need 4000000001",
        ),
        (YAML, "NormType: 0", "NormType: 1", "`histogramNormType` has \"1\""),
        (YAML, "2.5000000000000000e-01", "-1", "`L2HysThreshold` is not allowed"),
        (YAML, "3.,", ".Nan,", "`SVMDetector` has \".Nan\" as value 3"),
        (YAML, "3.,", "1e39,", "`SVMDetector` has \"1e39\" as value 3"),
        (YAML, "7.5 ]", "7.", "in or after `SVMDetector`"),
        (
            YAML,
            "nlevels: 64",
            "a: &a 1\n   b: *a",
            "line 15, in or after `gammaCorrection`: OpenCV's YAML has no aliases",
        ),
        (XML, ">4.<", ">4,5<", "`winSigma` has \"4,5\""),
        (XML, ">1</signed", ">&yes;</signed", "`signedGradient` has \"&yes;\""),
        (XML, "</nbins>", "</bins>", "line 12, in or after `nbins`"),
        (
            XML,
            "5</SVMDetector></tiny>\n</opencv_storage>",
            "",
            "`SVMDetector`: the file ends before",
        ),
    ] {
        let message = load(edit(text, from, to)).unwrap_err().to_string();
        assert!(message.contains(expected), "{to:?} gave: {message}");
    }
    let error = load(edit(XML, "nbins>", "bins>")).unwrap_err();
    assert!(matches!(error, Error::Model { field: Some("nbins"), .. }));
    let folder = tempfile::tempdir().unwrap();
    assert!(matches!(Hog::load_opencv(folder.path().join("none.yml")), Err(Error::Io { .. })));
}

#[test]
fn nlevels_is_at_least_one() -> Result {
    for (written, levels) in [("1", 1), ("0", 1), ("-3", 1), ("200", 200)] {
        let hog = load(edit(YAML, "nlevels: 64", &format!("nlevels: {written}")))?;
        assert_eq!(hog.info().max_levels(), levels);
    }
    Ok(())
}

#[test]
fn another_kind_of_file_is_named() {
    let weights = "0.5, -1e-3, 2, 3, ".repeat(9);
    for (text, expected) in [
        (
            "%YAML:1.0\n---\nopencv_ml_svm:\n   format: 3\n   svmType: C_SVC\n".into(),
            "it is an SVM",
        ),
        (
            "<opencv_storage><my_svm type_id=\"opencv-ml-svm\"/></opencv_storage>".into(),
            "it is an SVM",
        ),
        ("svm_type c_svc\nkernel_type linear\nSV\n1 1:0.5 2:0.25\n".into(), "it is an SVM"),
        ("<opencv_storage><cascade><stageType>BOOST</stageType></cascade>".into(), "a cascade"),
        (weights.replace(", ", "\n"), "a list of numbers"),
        (format!("[{weights}]"), "a list of numbers"),
        (format!("%YAML:1.0\n---\nSVMDetector: [ {weights} ]\n"), "a list of numbers"),
        (String::new(), "holds no HOG model"),
        ("name: something else\n".into(), "holds no HOG model"),
    ] {
        assert_refused(load(text), &[expected]);
    }
}

#[test]
fn damaged_gzip_and_base64_are_refused() -> Result {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("model.yml.gz");
    Hog::new(full_info())?.save_opencv(&path)?;
    let whole = fs::read(&path)?;
    assert_refused(load(&whole[..whole.len() - 1]), &["gzip data is damaged"]);

    let binary = |text: &str| {
        load(edit(
            XML,
            ">\n    0.5 -1.25e-01 3.\n    -4 7.5",
            &format!(" type_id=\"binary\">{text}"),
        ))
    };
    assert_refused(binary(&BASE64[..28]), &["`SVMDetector` ends within its base64 header"]);
    assert_refused(binary(&BASE64[..40]), &["ends within a number"]);
    assert_refused(binary(&BASE64.replace('w', "?")), &["not valid base64"]);
    Ok(())
}

#[test]
fn a_file_that_inflates_too_large_is_refused() -> Result {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&[b' '; 1 << 20])?;
    assert_refused(load(encoder.finish()?.repeat(1000)), &["at most 64 MiB once inflated"]);
    Ok(())
}

#[test]
fn deep_and_large_files_are_refused() -> Result {
    for opening in ["[", "- ", "{a: ", "<a>"] {
        for depth in [17, 200, 100_000] {
            let closing = match opening {
                "[" => "]",
                "{a: " => "}",
                _ => "",
            };
            let error = load(opening.repeat(depth) + &closing.repeat(depth)).unwrap_err();
            assert!(error.to_string().contains("nests at most 16 levels"), "{opening}: {error}");
        }
    }
    let file = tempfile::NamedTempFile::new()?;
    file.as_file().set_len((64 << 20) + 1)?;
    let error = Hog::load_opencv(&file).unwrap_err();
    assert!(error.to_string().contains("at most 64 MiB"), "{error}");
    assert!(matches!(error, Error::Model { path, field: None, .. } if path == file.path()));
    Ok(())
}

#[test]
fn a_large_list_needs_a_key() -> Result {
    let values = "0.000000000000000000000000000000000000, ".repeat(30_000);
    let model = edit(
        &edit(YAML, "nbins: 2", "nbins: 15002"),
        "Detector: [",
        &format!("Detector:\n   [{values}"),
    );
    assert_eq!(load(model)?.to_vec()?[30_000..], WEIGHTS);
    let message = load(format!("[{}]", values.replace('.', "x"))).unwrap_err().to_string();
    assert!(message.contains("a list that follows no key is longer than 1 MiB"), "{message}");
    Ok(())
}

#[test]
fn a_saved_model_loads_bit_for_bit() -> Result {
    let folder = tempfile::tempdir()?;
    for (name, info) in [
        ("a.yml", usual_info([24, 16])),
        ("b.YAML", full_info()),
        ("c.xml", full_info()),
        ("d.yml.gz", full_info().with_max_levels(1)?),
        ("e.XML.GZ", full_info().with_max_levels(100)?),
    ] {
        let weights: Vec<_> =
            noise(info.descriptor_size()).map(|bits| f32::from_bits(bits & !(1 << 23))).collect();
        let mut hog = Hog::new(info)?;
        hog.copy_from_slice(&weights)?;
        hog.save_opencv(folder.path().join(name))?;
        let loaded = Hog::load_opencv(folder.path().join(name))?;
        assert_eq!((*loaded.info(), loaded.to_vec()?), (info, weights));
    }
    assert!(fs::read_to_string(folder.path().join("c.xml"))?.contains("<winSize>4 6</winSize>"));
    Ok(())
}

#[test]
fn a_failed_save_leaves_the_old_file() -> Result {
    let folder = tempfile::tempdir()?;
    let mut not_finite = Hog::new(plain_info())?;
    not_finite.fill(f32::NAN)?;
    for (name, hog, expected) in [
        ("model.yml", Hog::new(plain_info().with_norm(HogNorm::L1))?, "OpenCV has only L2-Hys"),
        ("model.xml", not_finite, "`SVMDetector` cannot hold the NaN at index 0"),
        ("model.txt", Hog::new(plain_info())?, "must end in .yml, .yaml or .xml"),
    ] {
        let path = folder.path().join(name);
        fs::write(&path, "old")?;
        let message = hog.save_opencv(&path).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
        assert_eq!(fs::read_to_string(&path)?, "old");
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_is_refused_or_is_a_whole_model(
        text in prop::sample::select(&[YAML, XML][..]),
        at in any::<prop::sample::Index>(),
        removed in 0..12usize,
        added in r#"[-\[\]{}<>/&*!#:,"' \n0-9é]{0,4}"#,
    ) {
        let at = at.index(text.len() - removed);
        match load([&text[..at], &added, &text[at + removed..]].concat()) {
            Ok(hog) => prop_assert!(hog.to_vec().unwrap().iter().all(|weight| weight.is_finite())),
            Err(error) => prop_assert!(
                matches!(error, Error::Model { .. }),
                "{error}"
            ),
        }
    }
}

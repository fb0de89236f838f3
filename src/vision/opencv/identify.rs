//! Telling what a file is when it holds no model.

use super::problem::Problem;

/// Strings that mark the SVM files of OpenCV 3 and later, OpenCV 2, LIBSVM, LIBLINEAR and
/// SVM-light, in that order.
const SVM_MARKS: [&str; 5] =
    ["opencv_ml_svm", "opencv-ml-svm", "svm_type", "solver_type", "SVM-light"];
const CASCADE_MARKS: [&str; 3] =
    ["opencv-cascade-classifier", "opencv-haar-classifier", "stageType"];

/// Recognizes the files that people most often mistake for a HOG model: an SVM, a cascade
/// classifier, or a bare list of weights.
pub(super) fn identify(text: &str) -> Option<Problem> {
    let has_any = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
    if has_any(&SVM_MARKS) {
        Some(Problem::Svm)
    } else if has_any(&CASCADE_MARKS) {
        Some(Problem::Cascade)
    } else {
        is_mostly_numbers(text).then_some(Problem::BareWeights)
    }
}

fn is_mostly_numbers(text: &str) -> bool {
    let words = text.split(|c: char| c.is_whitespace() || ",;[]{}<>".contains(c));
    let words = words.filter(|word| !matches!(*word, "" | "-"));
    let numbers = words.clone().filter(|word| word.parse::<f64>().is_ok()).count();
    2 * numbers > words.count()
}

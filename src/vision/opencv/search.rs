//! Finding the model among a file's top-level nodes, as a parser of either syntax walks them.

use super::binary;
use super::fields::{Fields, KNOWN, invalid, quote};
use super::problem::{MAX_NESTING, Problem};

/// The type that OpenCV gives a model's node.
pub(super) const TYPE_NAME: &str = "opencv-object-detector-hog";

/// The depth of a top-level node, where the file's root has depth 1.
const NODE_DEPTH: usize = 2;
/// The depth of a field of a top-level node, where the file's root has depth 1.
const FIELD_DEPTH: usize = 3;

/// A top-level node of the file. It may be something other than a model, so its `problem` is
/// reported only if it is chosen.
#[derive(Default)]
struct Node {
    fields: Fields,
    has_model_type: bool,
    problem: Option<Problem>,
}

impl Node {
    fn is_model(&self) -> bool {
        self.has_model_type || self.fields.has_all_required()
    }

    fn likeness(&self) -> (bool, usize, bool) {
        (self.is_model(), self.fields.count(), self.problem.is_some())
    }
}

/// Receives a parser's events, and keeps the first top-level node that is a model, or else the one
/// that is most like one.
#[derive(Default)]
pub(super) struct Search {
    best: Node,
    current: Node,
    depth: usize,
    open_field: Option<&'static str>,
    latest_field: Option<&'static str>,
}

impl Search {
    /// Handles the start of a node. `name` is empty for YAML's root and list items, and `type_name`
    /// is empty for most nodes.
    pub(super) fn enter(&mut self, name: &str, type_name: &str) -> Result<(), Problem> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(Problem::TooDeep);
        }
        if self.depth == NODE_DEPTH {
            self.current.has_model_type = type_name == TYPE_NAME;
        } else if self.depth == FIELD_DEPTH {
            self.open_field = KNOWN.into_iter().find(|known| *known == name);
            let Some(field) = self.open_field else { return Ok(()) };
            self.latest_field = Some(field);
            if !self.current.fields.add(field) {
                self.note(invalid(field, "is given twice"));
            } else if type_name == binary::TYPE_NAME {
                self.text(binary::PREFIX);
            }
        } else if let Some(field) = self.open_field
            && !matches!(name, "" | "_")
        {
            self.note(invalid(
                field,
                format!("must hold only numbers, but has a field {}", quote(name)),
            ));
        }
        Ok(())
    }

    pub(super) fn text(&mut self, text: &str) {
        if let Some(field) = self.open_field {
            self.current.fields.append(field, text);
        }
    }

    pub(super) fn leave(&mut self) {
        self.depth = self.depth.saturating_sub(1);
        if self.depth < FIELD_DEPTH {
            self.open_field = None;
        }
        if self.depth < NODE_DEPTH {
            self.end_node();
        }
    }

    /// Records a syntax error in the current top-level node, and closes every node that is open.
    pub(super) fn abandon(&mut self, line: usize, reason: impl ToString) {
        self.note(Problem::Syntax { line, after: self.latest_field, reason: reason.to_string() });
        (self.depth, self.open_field) = (0, None);
        self.end_node();
    }

    pub(super) fn is_inside_a_node(&self) -> bool {
        self.depth > 0
    }

    /// Whether the rest of the file cannot change the result.
    pub(super) fn is_over(&self) -> bool {
        self.best.is_model()
    }

    /// The fields of the best node. If nothing was like a model, `identify` may say what the file
    /// is instead.
    pub(super) fn finish(
        self,
        identify: impl FnOnce() -> Option<Problem>,
    ) -> Result<Fields, Problem> {
        let Node { fields, has_model_type, problem } = self.best;
        if has_model_type || fields.has_a_size() {
            return problem.map_or(Ok(fields), Err);
        }
        Err(identify().or(problem).unwrap_or(Problem::NoModel))
    }

    fn note(&mut self, problem: Problem) {
        self.current.problem.get_or_insert(problem);
    }

    fn end_node(&mut self) {
        let node = std::mem::take(&mut self.current);
        self.latest_field = None;
        if !self.is_over() && node.likeness() > self.best.likeness() {
            self.best = node;
        }
    }
}

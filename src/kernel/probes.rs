//! Asks the OpenCL compiler about one program's structs and typedefs, by compiling the source with
//! a test declaration added. Each such probe costs a build.

use std::collections::{HashMap, HashSet};

use parking_lot::Mutex;

use super::abi::HEADER;
use crate::build::{Verdict, probe};
use crate::error::Result;
use crate::scheduler::Context;

pub(super) struct Probes {
    /// The program's source as the driver saw it, header included.
    source: String,
    options: String,
    verdicts: Mutex<HashMap<String, Verdict>>,
}

impl Probes {
    pub(super) fn new(source: String, options: String) -> Self {
        Self { source, options, verdicts: Mutex::default() }
    }

    /// Whether the OpenCL C constant expression `condition` compiles and is true at the end of the
    /// source.
    pub(super) fn holds(&self, context: &Context, condition: &str) -> Result<bool> {
        let verdict =
            self.ask(context, format!("typedef char cltensor_probe[({condition}) ? 1 : -1];"));
        Ok(matches!(verdict?, Verdict::Accepted))
    }

    /// Finds the first of `claims` whose condition does not hold, by bisection, and returns the
    /// value paired with it. If all hold, this costs one build.
    pub(super) fn first_false<'c, T: 'c>(
        &self,
        context: &Context,
        claims: impl IntoIterator<Item = &'c (String, T)>,
    ) -> Result<Option<&'c T>> {
        let mut seen = HashSet::new();
        let claims: Vec<_> = claims.into_iter().filter(|claim| seen.insert(&claim.0)).collect();
        let all_hold = |claims: &[&(String, T)]| {
            let conditions: Vec<_> = claims.iter().map(|claim| claim.0.as_str()).collect();
            self.holds(context, &conditions.join(" && "))
        };
        let mut suspects = &claims[..];
        if suspects.is_empty() || all_hold(suspects)? {
            return Ok(None);
        }
        while suspects.len() > 1 {
            let (first, second) = suspects.split_at(suspects.len() / 2);
            suspects = if all_hold(first)? { second } else { first };
        }
        Ok(Some(&suspects[0].1))
    }

    /// The size of the type `c_name`, for an error message. It is read from a compile error that is
    /// provoked on purpose, so it is `None` if the compiler does not word that error as Clang does.
    pub(super) fn size_of(&self, context: &Context, c_name: &str) -> Result<Option<usize>> {
        let mistake = format!(
            "void cltensor_probe(void) {{ char (*cltensor_size)[sizeof({c_name})] = 1.0f; }}"
        );
        let Verdict::Refused { log } = self.ask(context, mistake)? else { return Ok(None) };
        // The pointer's type is printed as `char (*)[12]`, with or without address spaces.
        let sizes = log.lines().filter(|line| line.contains("initializing '"));
        let mut sizes = sizes.flat_map(|line| line.split(")[").skip(1));
        Ok(sizes.find_map(|rest| rest.split_once(']')?.0.parse().ok()))
    }

    /// Whether the program might declare `name`: its source or options contain that word, or
    /// `include`.
    pub(super) fn may_declare(&self, name: &str) -> bool {
        let is_separator = |c: char| !(c.is_alphanumeric() || c == '_');
        let users_text = self.source.strip_prefix(HEADER).unwrap_or(&self.source);
        let mut words =
            [users_text, &self.options].into_iter().flat_map(|it| it.split(is_separator));
        words.any(|word| word == name || word == "include")
    }

    fn ask(&self, context: &Context, declaration: String) -> Result<Verdict> {
        if let Some(verdict) = self.verdicts.lock().get(&declaration) {
            return Ok(verdict.clone());
        }
        let verdict = probe(context, &self.source, &self.options, &declaration)?;
        self.verdicts.lock().insert(declaration, verdict.clone());
        Ok(verdict)
    }
}

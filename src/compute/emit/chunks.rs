//! Joining the accesses of neighbouring words into wide ones.
//!
//! A wide access holds only bytes of elements that the kernel reads or writes anyway. So it is
//! inside the view, whatever the view's shape.

use std::collections::BTreeMap;
use std::ops::Range;

use super::value::{LowBits, Name, c_type};
use crate::compute::ir::job::WIDEST_ACCESS;
use crate::compute::ir::scalar::{Scalar, bits_below};

/// Words of one operand whose addresses are one variable plus constants.
pub(super) struct Neighbours<W> {
    /// The operand's pointer, and the variable if there is one.
    pub pointer: String,
    pub variable: Option<String>,
    /// Those of the address that the constants are added to, if accesses may be wide.
    pub low_bits: Option<LowBits>,
    /// The type of every word.
    pub scalar: Scalar,
    pub element_size: usize,
    /// The constant of each element.
    pub elements: Vec<i128>,
    pub words: BTreeMap<i128, W>,
}

/// With the variable that each word goes to.
pub(super) type Loads = Neighbours<Name>;

/// With each word's value.
pub(super) type Writes = Neighbours<String>;

impl<W> Neighbours<W> {
    /// The bytes of each access, in order.
    fn accesses(&self) -> Vec<Range<i128>> {
        let spans = self.spans();
        let (origin, alignment) = self.alignment(&spans);
        let mut accesses: Vec<Range<i128>> = Vec::new();
        for &word in self.words.keys() {
            if accesses.last().is_some_and(|last| last.contains(&word)) {
                continue;
            }
            let span = &spans[spans.partition_point(|span| span.end <= word)];
            let widths = [16, 8, 4, 2]
                .into_iter()
                .filter(|&width| width <= alignment && width > self.word_size());
            let mut wide = widths.map(|width| {
                let start = word - (word - origin).rem_euclid(width);
                start..start + width
            });
            let fitting = wide.find(|bytes| span.start <= bytes.start && bytes.end <= span.end);
            accesses.push(fitting.unwrap_or(word..word + self.word_size()));
        }
        accesses
    }

    /// The runs of bytes that the elements make up, in order.
    fn spans(&self) -> Vec<Range<i128>> {
        let (mut elements, mut spans) = (self.elements.clone(), Vec::<Range<i128>>::new());
        elements.sort_unstable();
        for start in elements {
            let end = start + self.element_size as i128;
            match spans.last_mut() {
                Some(last) if start <= last.end => last.end = end,
                _ => spans.push(start..end),
            }
        }
        spans
    }

    /// A constant whose address is aligned, and to what. Only a few cases are told apart, as each
    /// is a build.
    fn alignment(&self, spans: &[Range<i128>]) -> (i128, i128) {
        let Some(low_bits) = self.low_bits else { return (0, 1) };
        let longest = spans.iter().map(|span| span.end - span.start).max().unwrap_or(1);
        let ideal: i128 = 1 << longest.min(WIDEST_ACCESS as i128).ilog2();
        let mut cases = [ideal, ideal.min(4)]
            .into_iter()
            .flat_map(|alignment| [(0, alignment), (spans[0].start, alignment)]);
        cases
            .find(|&(origin, alignment)| {
                low_bits.add(LowBits::of(origin)).zeros() >= alignment.ilog2()
            })
            .unwrap_or((0, 1))
    }

    fn word_size(&self) -> i128 {
        self.scalar.size() as i128
    }

    /// What an access reads or writes. `qualifier` is `const ` or nothing.
    fn memory(&self, bytes: &Range<i128>, qualifier: &str) -> String {
        let offset = match &self.variable {
            Some(variable) if bytes.start == 0 => variable.clone(),
            Some(variable) => format!("((long){variable} + {})", bytes.start),
            None => bytes.start.to_string(),
        };
        format!("*(__global {qualifier}{} *)({} + {offset})", self.access_type(bytes), self.pointer)
    }

    fn access_type(&self, bytes: &Range<i128>) -> &'static str {
        match bytes.end - bytes.start {
            size if size == self.word_size() => c_type(self.scalar),
            2 => "ushort",
            4 => "uint",
            8 => "uint2",
            _ => "uint4",
        }
    }
}

impl Loads {
    /// `unique` tells its variables from those of other loads.
    pub(super) fn statements(&self, names: &[String], unique: usize) -> Vec<String> {
        let (mut statements, word_type, size) =
            (Vec::new(), c_type(self.scalar), self.scalar.size());
        for (number, bytes) in self.accesses().into_iter().enumerate() {
            let (width, mut source) =
                ((bytes.end - bytes.start) as usize, self.memory(&bytes, "const "));
            if width > size {
                let chunk = format!("chunk{unique}_{number}");
                statements.push(format!("const {} {chunk} = {source};", self.access_type(&bytes)));
                source = chunk;
            }
            for (&word, &name) in self.words.range(bytes.clone()) {
                let offset = (word - bytes.start) as usize;
                let lane =
                    if width > 4 { format!("{source}.s{}", offset / 4) } else { source.clone() };
                let value = match size {
                    _ if width == size => source.clone(),
                    8 => format!("as_{word_type}({lane}{})", offset / 4 + 1),
                    4 => format!("as_{word_type}({lane})"),
                    _ => format!(
                        "({word_type})({lane} >> {})",
                        bits_below(offset % 4, size, width.min(4))
                    ),
                };
                statements.push(format!("const {word_type} {} = {value};", names[name.0 as usize]));
            }
        }
        statements
    }
}

impl Writes {
    /// Every word of every element is given.
    pub(super) fn statements(&self) -> Vec<String> {
        let size = self.scalar.size();
        let write = |bytes: Range<i128>| {
            let width = (bytes.end - bytes.start) as usize;
            let words: Vec<&String> =
                self.words.range(bytes.clone()).map(|(_, value)| value).collect();
            assert_eq!(words.len() * size, width, "a write has no gaps");
            let packed = |words: &[&String]| match size {
                8 => format!("as_uint2({})", words[0]),
                4 => format!("as_uint({})", words[0]),
                _ => {
                    let unsigned = c_type(Scalar::unsigned(size));
                    let shifted = words.iter().enumerate().map(|(position, word)| {
                        format!(
                            "(uint)({unsigned}){word} << {}",
                            bits_below(position * size, size, width.min(4))
                        )
                    });
                    shifted.collect::<Vec<_>>().join(" | ")
                }
            };
            let value = match words[..] {
                [only] => only.clone(),
                _ => {
                    let lanes: Vec<_> = words.chunks(4usize.div_ceil(size)).map(packed).collect();
                    format!("({})({})", self.access_type(&bytes), lanes.join(", "))
                }
            };
            format!("{} = {value};", self.memory(&bytes, ""))
        };
        self.accesses().into_iter().map(write).collect()
    }
}

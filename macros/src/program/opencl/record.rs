//! Where C puts the fields of the structs and unions that a source declares.
//!
//! The layout is checked against the driver's when the program is built.

use super::limits::{FIELDS, NESTING, STRUCT_BYTES};
use super::problem::Problem;
use super::types::{Body, Field, Qualified, Type, subscripts};

/// A member of a struct or union as it is declared, before it has an offset.
pub struct Member {
    /// The member's name. Empty for an anonymous struct or union.
    pub name: String,
    pub declared: Qualified,
    pub placing: Placing,
}

/// The packing and alignment that the attributes of a struct, a union or a member ask for.
#[derive(Clone, Copy)]
pub struct Placing {
    pub is_packed: bool,
    pub least_alignment: usize,
}

impl Body {
    pub fn new(members: Vec<Member>, is_union: bool, whole: Placing) -> Result<Self, Problem> {
        let (mut fields, mut end, mut alignment) = (Vec::new(), 0_usize, whole.least_alignment);
        for Member { name, declared, placing } in members {
            let (size, natural) = declared.size_and_alignment()?;
            let own = if whole.is_packed || placing.is_packed { 1 } else { natural };
            let own = own.max(placing.least_alignment);
            alignment = alignment.max(own);
            if is_union && size <= end {
                continue;
            } else if is_union {
                (fields, end) = (Vec::new(), 0);
            }
            let offset = end.next_multiple_of(own);
            end = within_limit(offset.checked_add(size))?;
            let Qualified { base, lengths, .. } = declared;
            match base.body().filter(|_| name.is_empty()) {
                Some(inner) => fields.extend(
                    inner
                        .fields
                        .iter()
                        .map(|field| Field { offset: offset + field.offset, ..field.clone() }),
                ),
                None => {
                    fields.push(Field { name, base, lengths, offset, size, is_misaligned: false })
                }
            }
        }
        let body = Self::seen_from_rust(fields, end.next_multiple_of(alignment), alignment)?;
        Ok(Self { is_union, ..body })
    }

    fn seen_from_rust(
        mut fields: Vec<Field>,
        size: usize,
        alignment: usize,
    ) -> Result<Self, Problem> {
        fields.retain(|field| field.size > 0);
        let (mut alignment_in_rust, mut all_fields, mut depth) = (1, fields.len(), 1);
        for field in &mut fields {
            let inner = field.base.body();
            let in_rust = inner.map(|it| it.alignment_in_rust).or(field.base.scalar_size());
            let in_rust = in_rust.unwrap_or(1);
            field.is_misaligned = !(field.offset | size).is_multiple_of(in_rust);
            if !field.is_misaligned {
                alignment_in_rust = alignment_in_rust.max(in_rust);
            }
            all_fields += inner.map_or(0, |inner| inner.all_fields);
            depth = depth.max(1 + inner.map_or(0, |inner| inner.depth));
        }
        if fields.is_empty() {
            return Err(Problem::new("the struct is empty", "give it a field"));
        }
        if all_fields > FIELDS || depth > NESTING {
            let cause = format!("the struct is past the limit of {FIELDS} fields, {NESTING} deep");
            return Err(Problem::new(cause, "use arrays"));
        }
        Ok(Self { is_union: false, fields, size, alignment, alignment_in_rust, all_fields, depth })
    }

    /// Every field at any depth, with its path for `offsetof` and its offset, each listed before
    /// its own fields. Of an array, only the first item is visited.
    pub fn paths(&self) -> Vec<(String, usize, &Field)> {
        let mut paths = Vec::new();
        for field in &self.fields {
            paths.push((field.name.clone(), field.offset, field));
            let inside = field.base.body().filter(|_| !field.is_misaligned).map(|it| it.paths());
            let first_item = subscripts(&vec![0; field.lengths.len()]);
            paths.extend(inside.into_iter().flatten().map(|(path, offset, inner)| {
                (format!("{}{first_item}.{path}", field.name), field.offset + offset, inner)
            }));
        }
        paths
    }
}

impl Qualified {
    pub fn size_and_alignment(&self) -> Result<(usize, usize), Problem> {
        let lanes = self.base.scalar_size().zip(self.base.lanes());
        let (item, alignment) = match (&self.base, lanes) {
            _ if self.is_pointer => {
                let cause = "the struct holds a pointer, which means nothing to the host";
                return Err(Problem::new(cause, "hold an index"));
            }
            (Type::Packed(_), Some((scalar, (_, count)))) => (scalar * count, scalar),
            (_, Some((scalar, (_, count)))) => (scalar * count, scalar * count),
            (Type::Record(record), _) => record.body.clone().map(|it| (it.size, it.alignment))?,
            (other, _) => {
                let cause =
                    format!("the struct holds a `{other}`, whose size is not in the source");
                return Err(Problem::new(cause, "declare that in the source too"));
            }
        };
        let size = self.lengths.iter().try_fold(item, |size, &length| size.checked_mul(length));
        Ok((within_limit(size)?, self.alignment.unwrap_or(alignment)))
    }
}

fn within_limit(bytes: Option<usize>) -> Result<usize, Problem> {
    bytes.filter(|bytes| *bytes <= STRUCT_BYTES).ok_or_else(|| {
        let cause = format!("the struct is larger than the limit of {STRUCT_BYTES} bytes");
        Problem::new(cause, "pass its arrays as parameters of their own")
    })
}

//! The state that other modules keep for a context, such as its pools and its program caches.

use std::any::{Any, TypeId};
use std::sync::OnceLock;

/// At most one value of each type. It is a list that only grows, so a lookup takes no lock, which
/// matters as every call of `compute` makes several.
#[derive(Default)]
pub(super) struct Attachments(OnceLock<Box<Entry>>);

struct Entry {
    type_id: TypeId,
    value: Box<dyn Any + Send + Sync>,
    rest: Attachments,
}

impl Attachments {
    #[inline]
    pub(super) fn get<T: Any>(&self) -> Option<&T> {
        let mut entry = self.0.get()?;
        while entry.type_id != TypeId::of::<T>() {
            entry = entry.rest.0.get()?;
        }
        entry.value.downcast_ref()
    }

    /// Keeps `value` unless one of its type is there already, and returns the one that is kept.
    #[cold]
    pub(super) fn get_or_insert<T: Any + Send + Sync>(&self, value: T) -> &T {
        let (type_id, rest) = (TypeId::of::<T>(), Self::default());
        let (mut list, mut new) = (self, Box::new(Entry { type_id, value: Box::new(value), rest }));
        while let Err(refused) = list.0.set(new) {
            let entry = list.0.get().expect("a cell refuses a value only if it has one");
            if entry.type_id == type_id {
                break;
            }
            (list, new) = (&entry.rest, refused);
        }
        self.get().expect("the list now has a value of the type")
    }
}

//! The methods that every object has. The list is closed: one more could collide with a user's.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::generated::{Form, Generated};
use super::nesting::exclusive_of;
use super::spec::{Array, Parent, find_word};
use crate::library;

/// Generates the methods of a `cl_object!` type of one array, or of a view. Keep them in step with
/// `check::names`, which lists their names.
pub fn methods(kind: &Generated<'_>, array: &Array, parent: Option<&Parent>) -> TokenStream {
    let methods = Methods::new(kind, array);
    let writing = (kind.form != Form::Shared).then(|| methods.writing());
    let own = parent.map_or_else(|| methods.of_owners(), |parent| methods.of_views(parent));
    let reading = methods.reading();
    quote!(#writing #reading #own)
}

struct Methods<'a> {
    kind: &'a Generated<'a>,
    array: &'a Array,
    lib: TokenStream,
    /// `<T>` and `where E: Holds<T>`, which make the wrong element a compile error.
    mapped_as: TokenStream,
    holds: TokenStream,
    /// The element and the rank, as generic arguments such as `f32, 2`.
    of: TokenStream,
}

impl<'a> Methods<'a> {
    fn new(kind: &'a Generated<'a>, array: &'a Array) -> Self {
        let (lib, Array { element, rank, .. }) = (library::path(), array);
        let generics = &kind.spec.generics;
        let is_free = |name: &&str| find_word(quote!(#generics #element #rank), name).is_none();
        let name =
            format_ident!("{}", ["T", "U", "V"].into_iter().find(is_free).unwrap_or("MappedAs"));
        Self {
            kind,
            array,
            mapped_as: quote!(<#name>),
            holds: quote!(where #element: #lib::Holds<#name>),
            of: quote!(#element, #rank),
            lib,
        }
    }

    /// The doc attribute with an example for `method`. Only `Tensor` shows the example, and other
    /// `cl_object!` types link there: in a user's crate it would become one of their doctests.
    fn example(&self, method: &str, lines: &str) -> TokenStream {
        let in_library = std::env::var("CARGO_CRATE_NAME").is_ok_and(|name| name == "cltensor");
        let text = if in_library && self.kind.name == "Tensor" {
            let lines: Vec<_> = lines.lines().map(str::trim).collect();
            format!(
                "\n ```\n # use cltensor::Tensor;\n let mut tensor = Tensor::from_slice([2, 2], &[1u8, 2, 3, 4])?;\n {}\n # Ok::<(), cltensor::Error>(())\n ```",
                lines.join("\n ")
            )
        } else {
            let lib = self.lib.to_string().replace([' ', ':'], "");
            format!("\n See [`Tensor::{method}`]({lib}::Tensor::{method}) for an example.")
        };
        quote!(#[doc = #text])
    }

    fn writing(&self) -> TokenStream {
        let Self { lib, mapped_as, holds, of, .. } = self;
        let Array { element, rank, .. } = self.array;
        let map = self.example(
            "map",
            "tensor.map::<u8>()?[[0, 1]] += 10;
            assert_eq!(tensor.to_vec()?, [1, 12, 3, 4]);",
        );
        let map_overwrite = self.example(
            "map_overwrite",
            "tensor.map_overwrite::<u8>()?.rows_mut().for_each(|row| row.fill(5));
            assert_eq!(tensor.to_vec()?, [5; 4]);",
        );
        let map_async = self.example(
            "map_async",
            "let pending = tensor.map_async::<u8>()?;
            pending.wait()?[[0, 0]] = 9;",
        );
        let clear = self.example(
            "clear",
            "tensor.clear()?;
            assert_eq!(tensor.to_vec()?, [0; 4]);",
        );
        let fill = self.example(
            "fill",
            "tensor.fill(7)?;
            assert_eq!(tensor.to_vec()?, [7; 4]);",
        );
        let copy_from_slice = self.example(
            "copy_from_slice",
            "tensor.copy_from_slice(&[4, 3, 2, 1])?;
            assert!(tensor.copy_from_slice(&[0; 5]).is_err());",
        );
        let copy_from = self.example(
            "copy_from",
            "let mut column = Tensor::<u8, 2>::new([2, 1])?;
            column.copy_from(&tensor.sub_tensor([0, 1], [2, 1])?)?;
            assert_eq!(column.to_vec()?, [2, 4]);",
        );
        let view_mut = self.example(
            "view_mut",
            "tensor.view_mut().reshape([4])?.map::<u8>()?.reverse();
            assert_eq!(tensor.to_vec()?, [4, 3, 2, 1]);",
        );
        let cleared = if self.kind.form == Form::Owner {
            quote!(self.__object)
        } else {
            quote!(self.__object.handle_mut())
        };
        quote! {
            /// Maps the elements for reading and writing. Any type but the element's own fails to
            /// compile.
            #map
            pub fn map #mapped_as(&mut self) -> #lib::Result<#lib::MappedMut<'_, #of>> #holds {
                self.__object.handle_mut().map()
            }

            /// Maps the elements without downloading them: they are initialised, but unspecified
            /// until written. Padding and a window's neighbours are kept.
            #map_overwrite
            pub fn map_overwrite #mapped_as(&mut self) -> #lib::Result<#lib::MappedMut<'_, #of>> #holds {
                self.__object.handle_mut().map_overwrite()
            }

            /// Starts [`map`](Self::map), and returns without waiting.
            #map_async
            pub fn map_async #mapped_as(&mut self) -> #lib::Result<#lib::Pending<#lib::MappedMut<'_, #of>>> #holds {
                self.__object.handle_mut().map_async()
            }

            /// Sets every byte to zero, in the device's memory. An object that has its own buffer
            /// clears its padding too; a view clears only itself.
            #clear
            pub fn clear(&mut self) -> #lib::Result<()> {
                #cleared.clear()
            }

            /// Sets every element to `value`, in the device's memory. Padding is kept.
            #fill
            pub fn fill(&mut self, value: #element) -> #lib::Result<()> {
                self.__object.handle_mut().fill(value)
            }

            /// Replaces the elements with a dense, row-major slice of as many.
            #copy_from_slice
            pub fn copy_from_slice(&mut self, source: &[#element]) -> #lib::Result<()> {
                self.__object.handle_mut().copy_from_slice(source)
            }

            /// Replaces the elements with those of an object of the same shape, bit for bit. The
            /// copy stays on the device, or between contexts goes through the host.
            #copy_from
            pub fn copy_from(&mut self, source: &(impl #lib::ClObject<#rank, Element = #element> + ?::core::marker::Sized)) -> #lib::Result<()> {
                self.__object.handle_mut().copy_from(#lib::ClObject::handle(source))
            }

            /// The whole object as an exclusive sub-tensor, to crop, split, reshape or cast.
            #view_mut
            pub fn view_mut(&mut self) -> #lib::SubTensorMut<'_, #of> {
                ::core::convert::From::from(self)
            }
        }
    }

    fn reading(&self) -> TokenStream {
        let Self { lib, mapped_as, holds, of, .. } = self;
        let Array { element, rank, .. } = self.array;
        // A shared view's guards and sub-views borrow its parent, so they may outlive the view.
        let lent = if self.kind.form == Form::Shared { quote!('p) } else { quote!('_) };
        let map_read = self.example(
            "map_read",
            "let (first, second) = (tensor.map_read::<u8>()?, tensor.map_read::<u8>()?);
            assert_eq!(first[[0, 0]] + second[[1, 1]], 5);",
        );
        let map_read_async = self.example(
            "map_read_async",
            "let pending = tensor.map_read_async::<u8>()?;
            assert_eq!(pending.wait()?[[1, 0]], 3);",
        );
        let to_vec = self.example("to_vec", "assert_eq!(tensor.to_vec()?, [1, 2, 3, 4]);");
        let copy_to_slice = self.example(
            "copy_to_slice",
            "let mut elements = [0; 4];
            tensor.copy_to_slice(&mut elements)?;
            assert_eq!(elements, [1, 2, 3, 4]);",
        );
        let view = self.example(
            "view",
            "assert_eq!(tensor.view().cast::<[u8; 2]>()?.to_vec()?, [[1, 2], [3, 4]]);",
        );
        let shape = self.example("shape", "assert_eq!(tensor.shape(), [2, 2]);");
        let num_elements = self.example("num_elements", "assert_eq!(tensor.num_elements(), 4);");
        let size_in_bytes = self.example("size_in_bytes", "assert_eq!(tensor.size_in_bytes(), 4);");
        let scheduler = self.example("scheduler", "tensor.scheduler().finish()?;");
        let cl_buffer = self.example(
            "cl_buffer",
            "let (buffer, queue) = (tensor.cl_buffer()?, tensor.scheduler().cl_queue());
            assert!(!buffer.is_null() && !queue.is_null());",
        );
        quote! {
            /// Maps the elements for reading. Nothing is written back, and many such guards may
            /// live at once.
            #map_read
            pub fn map_read #mapped_as(&self) -> #lib::Result<#lib::Mapped<#lent, #of>> #holds {
                self.__object.handle().map_read()
            }

            /// Starts [`map_read`](Self::map_read), and returns without waiting.
            #map_read_async
            pub fn map_read_async #mapped_as(&self) -> #lib::Result<#lib::Pending<#lib::Mapped<#lent, #of>>> #holds {
                self.__object.handle().map_read_async()
            }

            /// The elements, dense and row-major.
            #to_vec
            pub fn to_vec(&self) -> #lib::Result<::std::vec::Vec<#element>> {
                self.__object.handle().into_vec()
            }

            /// Copies the elements, dense and row-major, into a slice of as many.
            #copy_to_slice
            pub fn copy_to_slice(&self, target: &mut [#element]) -> #lib::Result<()> {
                self.__object.handle().copy_to_slice(target)
            }

            /// The whole object as a sub-tensor, to crop, reshape or cast.
            #view
            pub fn view(&self) -> #lib::SubTensor<#lent, #of> {
                ::core::convert::From::from(self.__object.handle())
            }

            /// The extent of each axis, outermost first.
            #shape
            #[inline]
            pub fn shape(&self) -> [usize; #rank] {
                self.__object.handle().shape()
            }

            /// The product of the shape.
            #num_elements
            pub fn num_elements(&self) -> usize {
                self.__object.handle().num_elements()
            }

            /// The size of the whole buffer, padding included. For a view, that is the buffer that
            /// it borrows from.
            #size_in_bytes
            pub fn size_in_bytes(&self) -> usize {
                self.__object.handle().size_in_bytes()
            }

            /// The queue that the object's maps, fills and copies go to. A view uses that of the
            /// object whose buffer it borrows.
            #scheduler
            pub fn scheduler(&self) -> &#lent #lib::Scheduler {
                self.__object.handle().scheduler()
            }

            /// The whole buffer's `cl_mem`, for other OpenCL libraries. It is valid only while the
            /// object that owns the buffer lives: retaining it does not keep its memory. An object
            /// of no bytes has none.
            ///
            /// Work that they put on `scheduler().cl_queue()` is ordered with this library's, on
            /// whichever queue. They must queue none on the buffer while a guard of it exists.
            #cl_buffer
            pub fn cl_buffer(&self) -> #lib::Result<#lib::cl_mem> {
                self.__object.handle().cl_buffer()
            }
        }
    }

    fn of_owners(&self) -> TokenStream {
        let lib = &self.lib;
        let example = self.example(
            "set_scheduler",
            "let second = tensor.scheduler().new_queue()?;
            tensor.set_scheduler(&second)?;",
        );
        quote! {
            /// Sends the object's later work to another queue. A queue of another context is an
            /// error.
            #example
            pub fn set_scheduler(&mut self, scheduler: &#lib::Scheduler) -> #lib::Result<()> {
                self.__object.set_scheduler(scheduler)
            }
        }
    }

    fn of_views(&self, parent: &Parent) -> TokenStream {
        let (held, exclusively) = (quote!(self.__parent), quote!(self.__object.parent()));
        let lent = match (parent, self.kind.form) {
            (Parent::Owner(owner), Form::Shared) => Some((quote!('p #owner), held)),
            (Parent::Owner(owner), _) => Some((quote!(#owner), exclusively)),
            (Parent::View(view), Form::Shared) => Some((quote!(#view), quote!(&#held))),
            (Parent::View(view), _) => Some((exclusive_of(view), exclusively)),
            (Parent::Any { .. }, _) => None,
        };
        let parent = lent.map(|(ty, value)| {
            quote! {
                /// The object that this is a view of.
                pub fn parent(&self) -> &#ty {
                    #value
                }
            }
        });
        quote! {
            /// Where the view starts in its parent: one index for each of the parent's axes.
            pub fn origin(&self) -> &[usize] {
                self.__object.place().origin()
            }

            /// The shape of the object that this is a view of.
            pub fn parent_shape(&self) -> &[usize] {
                self.__object.place().parent_shape()
            }

            #parent
        }
    }
}

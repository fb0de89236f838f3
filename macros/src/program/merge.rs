//! Makes one set of methods from a program's instances, by finding how each kernel parameter's
//! element depends on the generic parameters.

use std::collections::{HashMap, HashSet};

use proc_macro2::TokenStream;
use quote::{ToTokens, quote_spanned};
use syn::ext::IdentExt;
use syn::{Error, Result};

use super::errors::fail_with_all;
use super::generics::Generic;
use super::opencl::{self, Passing, Type};
use super::parse::Spec;
use super::read::{self, Instance};
use super::rust_type::{in_words, rust_type};
use super::scope::Scope;
use super::unlisted::Unlisted;

pub struct Program<'a> {
    /// The source as read for each combination of the generic parameters' elements. Never empty.
    pub instances: Vec<Instance<'a>>,
    pub kernels: Vec<Kernel>,
}

pub struct Kernel {
    pub name: String,
    pub comment: String,
    /// Whether the kernel may be absent on some device, or for some choice of generic elements.
    pub is_optional: bool,
    pub parameters: Vec<Parameter>,
}

pub struct Parameter {
    /// The parameter's C declaration, as documentation and errors show it.
    pub declared: opencl::Parameter,
    pub element: Element,
    /// The Rust element as text for messages, such as `[f32; 4]`.
    pub in_words: String,
}

/// A kernel parameter's Rust element type, or the `cl_object!` type that it takes whole.
pub enum Element {
    /// Any element: the parameter is a `void` pointer or an image.
    Any,
    Fixed(TokenStream),
    /// The element is a generic parameter, or an array of one.
    Generic(TokenStream),
    /// The element depends on the generic parameters in some other way, so it is listed for each
    /// choice of them.
    Varying(Vec<TokenStream>),
}

/// A kernel's parameters, or one of them, as the source declares it for one choice of C types for
/// the generic parameters.
struct Version<'a, T> {
    instance: &'a Instance<'a>,
    /// The C types that the generic parameters were defined as.
    c_types: &'a [Type],
    /// The parameter or parameters, or `None` if the kernel is absent with this choice of generic
    /// types.
    read: Option<T>,
}

pub fn program<'a>(scope: &Scope<'a>) -> Result<Program<'a>> {
    let spec = scope.spec;
    let (mut instances, mut c_types) = (Vec::new(), Vec::new());
    let mut unlisted = Unlisted::default();
    let read = Generic::combinations(&spec.generics).into_iter().try_for_each(|choices| {
        let own: Vec<_> = choices.iter().map(|choice| choice.c_type.clone()).collect();
        instances.push(read::instance(spec, &choices, &own, &mut unlisted)?);
        c_types.push(own);
        Ok(())
    });
    fail_with_all(read.err().into_iter().chain(unlisted.error(spec)))?;
    check_spec(spec, &instances)?;
    let count = instances.len();
    for (trial, own) in trials(spec, &instances[0], &c_types[0].clone()) {
        instances.push(trial);
        c_types.push(own);
    }

    let by_name: Vec<HashMap<_, _>> = (instances.iter())
        .map(|it| it.kernels.iter().map(|(kernel, read)| (&kernel.name, &read[..])).collect())
        .collect();
    let (mut kernels, mut seen) = (Vec::new(), HashSet::new());
    for (kernel, _) in instances[..count].iter().flat_map(|instance| &instance.kernels) {
        if seen.insert(&kernel.name) {
            let versions = instances.iter().zip(&c_types).zip(&by_name);
            let versions = versions.map(|((instance, c_types), by_name)| Version {
                instance,
                c_types,
                read: by_name.get(&kernel.name).copied(),
            });
            kernels.push(merged_kernel(kernel, &versions.collect::<Vec<_>>(), count, scope)?);
        }
    }
    instances.truncate(count);
    Ok(Program { instances, kernels })
}

fn check_spec(spec: &Spec, instances: &[Instance<'_>]) -> Result<()> {
    let mut errors = Vec::new();
    let skipped: HashSet<_> = instances.iter().flat_map(|instance| &instance.skipped).collect();
    for name in spec.keys.skip.iter().filter(|name| !skipped.contains(&name.unraw().to_string())) {
        let message = format!("the source has no kernel `{name}`: remove it from `skip`");
        errors.push(Error::new(name.span(), message));
    }
    if skipped.is_empty() && instances.iter().all(|instance| instance.kernels.is_empty()) {
        let message = "the source has no kernel\nhelp: write `__kernel void name(parameters)`; if \
            the kernels are under an `#if`, set its macro with `define: [NAME = value]`";
        errors.push(Error::new(spec.source.span(), message));
    }
    for (index, (import, body)) in instances[0].structs.imports().enumerate() {
        let differs =
            |it: &Instance<'_>| it.structs.imports().nth(index).map(|it| it.1) != Some(body);
        if instances[1..].iter().any(differs) {
            let message = format!(
                "`{}` depends on the element, and an element cannot be generic",
                import.name
            );
            errors.push(Error::new(import.span, message));
        }
    }
    fail_with_all(errors)
}

/// Reads the source again with another C type for each generic parameter whose elements all have
/// the same one, as `u8 | QAsymm8` do. The real instances alone could not tell a `T` from a
/// `uchar`. A trial that fails to read is left out.
fn trials<'a>(
    spec: &Spec,
    first: &Instance<'a>,
    c_types: &[Type],
) -> Vec<(Instance<'a>, Vec<Type>)> {
    let trial = |(index, generic): (usize, &Generic)| {
        let own = &c_types[index];
        generic.choices.iter().all(|choice| choice.c_type == *own).then_some(())?;
        let mut c_types = c_types.to_vec();
        c_types[index] =
            Type::Scalar(if own.lanes() == Some(("long", 1)) { "short" } else { "long" });
        let trial = read::instance(spec, &first.choices, &c_types, &mut Unlisted::default());
        Some((trial.ok()?, c_types))
    };
    spec.generics.iter().enumerate().filter_map(trial).collect()
}

/// Merges the signatures that one kernel has for different generic types. The first `count` are for
/// the types that the program lists, and the rest come from `trials`.
fn merged_kernel(
    kernel: &opencl::Kernel,
    versions: &[Version<'_, &[opencl::Parameter]>],
    count: usize,
    scope: &Scope<'_>,
) -> Result<Kernel> {
    let first = versions.iter().find_map(|version| version.read).expect("it was found in one");
    let is_alike = |read: &&[opencl::Parameter]| {
        read.len() == first.len() && read.iter().zip(first).all(|(a, b)| is_alike(a, b))
    };
    if !versions[..count].iter().flat_map(|version| &version.read).all(is_alike) {
        let message = format!(
            "{}: the parameters of kernel `{}` differ between the elements in more than their \
             types\nhelp: give each form a name of its own",
            kernel.at, kernel.name
        );
        return Err(Error::new(scope.spec.source.span(), message));
    }
    let parameter = |index| {
        let versions = versions.iter().map(|&Version { instance, c_types, read }| Version {
            instance,
            c_types,
            read: read.filter(is_alike).map(|read| &read[index]),
        });
        merged_parameter(&versions.collect::<Vec<_>>(), count, scope)
    };
    Ok(Kernel {
        name: kernel.name.clone(),
        comment: kernel.comment.clone(),
        is_optional: kernel.condition.is_some()
            || versions[..count].iter().any(|it| it.read.is_none()),
        parameters: (0..first.len()).map(parameter).collect(),
    })
}

fn is_alike(a: &opencl::Parameter, b: &opencl::Parameter) -> bool {
    let has_element = |it: &opencl::Parameter| {
        it.passing != Passing::Kind
            && !matches!(it.element, Type::Void | Type::Image { .. } | Type::Sampler)
    };
    (&a.name, a.passing, &a.lengths, a.writes) == (&b.name, b.passing, &b.lengths, b.writes)
        && (a.element == b.element || (has_element(a) && has_element(b)))
}

fn merged_parameter(
    versions: &[Version<'_, &opencl::Parameter>],
    count: usize,
    scope: &Scope<'_>,
) -> Parameter {
    let Scope { spec, lib, span } = scope;
    let present = || versions.iter().filter_map(|version| Some((version, version.read?)));
    let (Version { instance, .. }, first) = present().next().expect("one version has the kernel");
    let named = |name: String, element, in_words| {
        let declared = opencl::Parameter { element: Type::FromRust(name), ..first.clone() };
        Parameter { declared, element, in_words }
    };
    let fixed = |element, in_words| Parameter { declared: first.clone(), element, in_words };
    if first.passing == Passing::Kind {
        let name = first.element.to_string();
        let kind = spec.keys.kinds.iter().find(|kind| kind.name == name).expect("it is listed");
        return fixed(Element::Fixed(kind.ty.to_token_stream()), name);
    }
    let words = |(version, read): (&Version<'_, _>, &opencl::Parameter)| {
        in_words(&read.element, &version.instance.structs)
    };
    let first_words = in_words(&first.element, &instance.structs);
    if first.element == Type::Sampler {
        return fixed(Element::Fixed(quote_spanned!(*span=> #lib::Sampler)), "Sampler".into());
    }
    if present().all(|each| words(each) == first_words) {
        let element = rust_type(&first.element, &instance.structs, scope);
        return fixed(element.map_or(Element::Any, Element::Fixed), first_words);
    }
    for (index, Generic { name, .. }) in spec.generics.iter().enumerate() {
        if present().all(|(it, read)| {
            words((it, read)) == in_words(&it.c_types[index], &it.instance.structs)
        }) {
            return named(
                name.to_string(),
                Element::Generic(name.to_token_stream()),
                name.to_string(),
            );
        }
        if let Some((_, lanes)) = first.element.lanes()
            && present().all(|(it, read)| {
                matches!(it.c_types[index], Type::Scalar(own) if read.element.lanes() == Some((own, lanes)))
            })
        {
            let element = Element::Generic(quote_spanned!(*span=> [#name; #lanes]));
            return named(format!("{name}{lanes}"), element, format!("[{name}; {lanes}]"));
        }
    }
    let elements = versions[..count].iter().map(|version| {
        let (read, structs) = match version.read {
            Some(read) => (read, &version.instance.structs),
            None => (first, &instance.structs),
        };
        rust_type(&read.element, structs, scope).expect("only elements may differ")
    });
    let real = versions[..count].iter().filter_map(|version| Some((version, version.read?)));
    let mut all_words: Vec<_> = real.map(words).collect();
    all_words.dedup();
    named("…".into(), Element::Varying(elements.collect()), all_words.join("` or `"))
}

//! The rules of a spec that its grammar does not enforce.

mod array;
mod input;
mod names;
mod parameters;
mod refusal;
mod view;

use syn::{Ident, Result};

use super::parse::{ArrayKeys, Contents, Declaration, Entry};
use super::spec::{Body, Parameter, Part, Spec};
use refusal::refuse;

pub fn spec(declaration: &Declaration, contents: Contents) -> Result<Spec> {
    let Declaration { attributes, visibility, name, generics, .. } = declaration;
    if let Some(derive) = attributes.iter().find(|attribute| attribute.path().is_ident("derive")) {
        return refuse(
            derive,
            "remove this: a kind is already `Debug`, and a shared view is `Clone`",
        );
    }
    if let Some(lifetime) = generics.lifetimes().next() {
        return refuse(
            lifetime,
            "remove this: a view gets its lifetime `'p` by itself, and an owner has none",
        );
    }
    let Contents { parameters, array, parent, origin, parts, input, require } = contents;
    let body = if let Some((key, parts)) = parts {
        let ArrayKeys { element, size, rank, padding } = &array;
        let array_keys = [key_of(element), key_of(size), key_of(rank), key_of(padding)];
        if let Some(key) = array_keys.into_iter().flatten().next() {
            return refuse(
                &key,
                format!("with `parts:`, each part has its own `{key}`: move this into one"),
            );
        }
        if let Some(key) = key_of(&parent).or(key_of(&origin)) {
            return refuse(key, "a kind with `parts:` owns them, so it is no view: remove this");
        }
        if parts.0.is_empty() {
            return refuse(key, "there is no part: add `name: { element: …, size: … }`");
        }
        Body::Parts(parts.0.into_iter().map(|each| part(each, &parameters)).collect::<Result<_>>()?)
    } else {
        let padding_key = key_of(&array.padding);
        let (array, rank) = array::array(name, array)?;
        match view::view(generics, rank, parent, origin, padding_key)? {
            Some(view) => Body::View(array.into(), view.into()),
            None => Body::Owner(array.into()),
        }
    };
    let spec = Spec {
        attributes: attributes.clone(),
        visibility: visibility.clone(),
        name: name.clone(),
        generics: generics.clone(),
        parameters,
        require: require.map(|(_, condition)| condition),
        input: input.map(|entry| input::struct_name(entry, name, &body)).transpose()?,
        body,
    };
    parameters::check(&spec)?;
    names::check(&spec)?;
    Ok(spec)
}

fn key_of<T>(entry: &Entry<T>) -> Option<Ident> {
    entry.as_ref().map(|(key, _)| key.clone())
}

fn part(part: Part<ArrayKeys>, parameters: &[Parameter]) -> Result<Part> {
    let Part { attributes, visibility, name, repetition, array } = part;
    if let Some(other) = attributes.iter().find(|attribute| !attribute.path().is_ident("doc")) {
        return refuse(other, "a part takes only doc comments: put this on the kind");
    }
    if let Some(index) = repetition.as_ref().map(|repetition| &repetition.index)
        && parameters.iter().any(|parameter| parameter.name == *index)
    {
        return refuse(index, format!("`{index}` is already a parameter: rename this index"));
    }
    let (array, _) = array::array(&name, array)?;
    Ok(Part { attributes, visibility, name, repetition, array })
}

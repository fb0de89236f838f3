//! A crate's files, and which names each takes from the others. Test code is left out.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Ident, ItemUse, Token, UseTree, Visibility};

/// A path such as `crate::error::Error`, or a module's without the `crate`.
pub type Segments = Vec<String>;

#[derive(Default)]
pub struct Source {
    pub file: PathBuf,
    /// What its `use` items bring in, by name.
    bindings: BTreeMap<String, Segments>,
    /// What it imports for itself or writes in its code. A re-export alone is not among them.
    pub mentions: BTreeSet<Segments>,
}

/// Every file, by its module.
pub struct Sources(pub BTreeMap<Segments, Source>);

impl Sources {
    pub fn read(folder: &Path) -> Self {
        let mut sources = Self(BTreeMap::new());
        sources.add(folder, Vec::new(), "lib.rs".into());
        sources
    }

    fn add(&mut self, folder: &Path, module: Segments, file: PathBuf) {
        let text = fs::read_to_string(folder.join(&file)).unwrap();
        let Outline { children, imports, code } = syn::parse_str(&text).unwrap();
        for child in children {
            let child = [&module[..], &[child]].concat();
            let flat = PathBuf::from_iter(&child).with_extension("rs");
            let nested = PathBuf::from_iter(&child).join("mod.rs");
            self.add(folder, child, if folder.join(&flat).exists() { flat } else { nested });
        }
        let mut source = Source { file, ..Source::default() };
        for import in imports {
            for (name, path) in leaves(&import.tree, &[]) {
                if matches!(import.vis, Visibility::Inherited) {
                    source.mentions.insert(path.clone());
                }
                source.bindings.insert(name, path);
            }
        }
        source.note_paths(code);
        self.0.insert(module, source);
    }

    /// The module that defines what `module` calls `path`, or `None` if that is not the crate's.
    pub fn definer(&self, module: &[String], path: &[String]) -> Option<Segments> {
        let (first, rest) = path.split_first()?;
        let child = [module, &path[..1]].concat();
        match first.as_str() {
            "crate" => self.look_in(&[], rest),
            "self" => self.look_in(module, rest),
            "super" => self.look_in(module.split_last()?.1, rest),
            _ if !rest.is_empty() && self.0.contains_key(&child) => self.look_in(&child, rest),
            _ => {
                let bound = self.0[module].bindings.get(first)?;
                // As in `use paste::paste`, where the first word is another crate.
                if bound[0] == *first && !self.0.contains_key(&child) {
                    return None;
                }
                self.definer(module, &[bound, rest].concat())
            }
        }
    }

    fn look_in(&self, module: &[String], path: &[String]) -> Option<Segments> {
        let inner =
            || Some([module, path.get(..1)?].concat()).filter(|child| self.0.contains_key(child));
        self.definer(module, path).or_else(inner).or_else(|| Some(module.to_vec()))
    }
}

impl Source {
    /// Goes by tokens, so that it sees into macros too.
    fn note_paths(&mut self, code: TokenStream) {
        let (mut path, mut colons, mut is_visibility) = (Segments::new(), 0, false);
        for token in code {
            let is_colon = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == ':');
            if !(is_colon || colons == 2 && matches!(token, TokenTree::Ident(_))) {
                is_visibility = path == ["pub"];
                self.note(std::mem::take(&mut path));
            }
            colons = if is_colon { colons + 1 } else { 0 };
            match token {
                TokenTree::Ident(word) => path.push(word.to_string()),
                TokenTree::Group(group) if !is_visibility => self.note_paths(group.stream()),
                _ => {}
            }
        }
        self.note(path);
    }

    fn note(&mut self, path: Segments) {
        // A lone lower-case word is mostly a variable. A function that is imported is noted already.
        if path.len() > 1 || path.first().is_some_and(|word| word.starts_with(char::is_uppercase)) {
            self.mentions.insert(path);
        }
    }
}

/// A file's `mod` and `use` items. The rest stays tokens, as `syn` refuses some valid patterns.
#[derive(Default)]
struct Outline {
    children: Vec<String>,
    imports: Vec<ItemUse>,
    code: TokenStream,
}

impl Parse for Outline {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let mut outline = Self::default();
        input.call(Attribute::parse_inner)?;
        while !input.is_empty() {
            let is_test_code = input.call(Attribute::parse_outer)?.iter().any(is_for_tests);
            let ahead = input.fork();
            ahead.parse::<Visibility>()?;
            if ahead.peek(Token![use]) && !ahead.peek2(Token![<]) {
                outline.imports.extend(Some(input.parse()?).filter(|_| !is_test_code));
            } else if ahead.peek(Token![mod]) {
                input.parse::<Visibility>()?;
                input.parse::<Token![mod]>()?;
                match (input.parse::<Ident>()?, input.parse()?) {
                    _ if is_test_code => {}
                    (_, body @ TokenTree::Group(_)) => outline.code.extend([body]),
                    (name, _) => outline.children.push(name.to_string()),
                }
            } else {
                outline.code.extend([input.parse::<TokenTree>()?]);
            }
        }
        Ok(outline)
    }
}

fn is_for_tests(attribute: &Attribute) -> bool {
    attribute.path().is_ident("cfg") && attribute.to_token_stream().to_string().contains("test")
}

/// Each name that a `use` item brings in, with its path.
fn leaves(tree: &UseTree, prefix: &[String]) -> Vec<(String, Segments)> {
    let with = |word: &Ident| [prefix, &[word.to_string()]].concat();
    match tree {
        UseTree::Path(step) => leaves(&step.tree, &with(&step.ident)),
        UseTree::Name(leaf) if leaf.ident == "self" => {
            vec![(prefix[prefix.len() - 1].clone(), prefix.to_vec())]
        }
        UseTree::Name(leaf) => vec![(leaf.ident.to_string(), with(&leaf.ident))],
        UseTree::Rename(leaf) => vec![(leaf.rename.to_string(), with(&leaf.ident))],
        UseTree::Glob(_) => vec![("*".into(), [prefix, &["*".into()]].concat())],
        UseTree::Group(group) => group.items.iter().flat_map(|tree| leaves(tree, prefix)).collect(),
    }
}

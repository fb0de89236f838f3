//! `cl_program!`: [`parse`] the spec, [`read`] its source with [`opencl`], [`merge`] the readings of
//! a generic program, and [`expand`] it all.

mod advice;
mod docs;
mod errors;
mod expand;
mod generics;
mod import;
mod kinds;
mod merge;
mod method;
mod names;
mod opencl;
mod parameter;
mod parse;
mod read;
mod rust_type;
mod scope;
mod source;
mod structs;

use proc_macro2::TokenStream;

pub fn expand(input: TokenStream) -> TokenStream {
    let expand_one = |spec: &parse::Spec| {
        let scope = scope::Scope::new(spec);
        match merge::program(&scope) {
            Ok(program) => expand::program(&scope, &program),
            Err(errors) => expand::failure(spec, errors),
        }
    };
    match &syn::parse2::<parse::Specs>(input) {
        Ok(specs) => specs.0.iter().map(expand_one).collect(),
        Err(error) => error.to_compile_error(),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use quote::quote;

    #[test]
    fn methods_have_the_sources_names_and_comments_and_depend_on_each_file() {
        let folder = tempfile::tempdir().unwrap();
        let [main, header] = ["main.cl", "real.h"].map(|name| folder.path().join(name));
        let kernel = "// Brightens.\nkernel void gain(TENSOR2(real, image), real factor) {}";
        fs::write(&main, format!("#include \"real.h\"\n{kernel}")).unwrap();
        fs::write(&header, "typedef float real;").unwrap();

        let path = main.to_str().unwrap();
        let expansion = super::expand(quote!(struct Filters = #path;)).to_string();
        for file in [&main, &header] {
            let file = file.canonicalize().unwrap().into_os_string().into_string().unwrap();
            assert!(expansion.contains(&quote!(include_bytes!(#file)).to_string()), "{file}");
        }
        for part in ["doc = \"Brightens.", "unsafe fn r#gain", "r#image :", "r#factor :"] {
            assert!(expansion.contains(part), "`{part}` is not in {expansion}");
        }
    }
}

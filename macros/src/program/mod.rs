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
mod unlisted;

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

    #[test]
    fn one_error_lists_every_missing_import_ready_to_paste() {
        let mut source = String::from("struct G { int x; };\n");
        for name in ["A", "B", "C", "D", "E", "F"] {
            source += &format!("typedef struct {{ int x; }} {name};\n");
        }
        source += "kernel void f(A a, global B *b, A again) {}\n\
            kernel void g(B b, C c, TENSOR1(D, d), E e, struct G g) {}\n\
            #ifdef CLTENSOR_T_u8\nkernel void h(F f) {}\n#endif";
        let expand = |keys| super::expand(quote!(struct P<T: f32 | u8> = source #source { #keys }));
        let errors = |expansion: &str| expansion.matches("compile_error").count();

        let refusal = expand(quote!()).to_string();
        assert_eq!(errors(&refusal), 1, "{refusal}");
        assert!(refusal.contains("`import: [A, B, C, D, E, G, F]`"), "{refusal}");
        assert!(refusal.contains("`skip: [f, g, h]`"), "{refusal}");
        for keys in [quote!(import: [A, B, C, D, E, G, F]), quote!(skip: [f, g, h])] {
            assert_eq!(errors(&expand(keys).to_string()), 0);
        }
    }

    #[test]
    fn a_definitions_parameters_are_those_of_c() {
        let expand = |head: &str| {
            let head: proc_macro2::TokenStream = head.parse().unwrap();
            super::expand(quote!(struct P = source "kernel void f() {}" { define: [#head = 1] }))
                .to_string()
        };
        for head in ["F()", "F(a)", "F(type, b)", "F(...)", "F(a, ...)", "F(a, rest...)"] {
            assert!(expand(head).contains(&format!("#ifndef F\\n#define {head} 1\\n")), "{head}");
        }
        for head in ["F(1)", "F(a b)", "F(,)", "F(..., a)", "F(a..., b)", "F(a: u8)"] {
            assert!(expand(head).contains("a macro's parameters are names"), "{head}");
        }
        assert!(expand("F(a, a)").contains("`a` is a parameter twice"));
    }
}

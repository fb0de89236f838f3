use super::super::preprocessor;
use super::{assert_problem, assert_reads, assert_refuses, describe, read, request};

#[test]
fn expands_by_the_rules_of_c() {
    let definitions = "#define ONE 1\n#define SELF a SELF\n#define ID(x) x\n#define NONE()\n\
        #define GLUE(a, b) a ## b\n#define CAT(a, b) GLUE(a, b)\n#define TEXT(x) #x\n\
        #define THREE(a, b, c) [a ## b ## c]\n#define ALL(...) f(__VA_ARGS__)\n\
        #define LOG(a, rest...) f(a, ## rest)\n#define ALIAS ID\n#define SPACED (x) x\n\
        #define PING(x) PONG(x)\n#define PONG(x) PING(x)\n#define OPEN ID(OPEN\n";
    for (text, expected) in [
        ("ONE SELF ID(SELF)", "1 a SELF a SELF"),
        ("ID ID(ID(2)) NONE()", "ID 2"),
        ("ID(ID)(2) PING(1) OPEN)", "ID ( 2 ) PING ( 1 ) OPEN"),
        ("GLUE(x, ONE) CAT(x, ONE) GLUE(O, NE)", "xONE x1 1"),
        ("THREE(,,) THREE(a,,c) THREE(,b,)", "[ ] [ ac ] [ b ]"),
        ("GLUE(a b, c d)", "a bc d"),
        (r#"TEXT(a  +"\n")"#, r#""a +\"\\n\"""#),
        ("ALL() ALL(1, (2, 3))", "f ( ) f ( 1 , ( 2 , 3 ) )"),
        ("LOG(1) LOG(1, 2, 3)", "f ( 1 ) f ( 1 , 2 , 3 )"),
        ("ALIAS\n(\n3) SPACED", "3 ( x ) x"),
        ("ID(\n#if ONE\n4\n#else\n5\n#endif\n)", "4"),
        ("ONE\n#undef ONE\nONE __LINE__", "1 ONE 18"),
    ] {
        let output = preprocessor::run(&request(&format!("{definitions}{text}"))).unwrap();
        let tokens: Vec<_> = output.tokens.iter().map(|token| &*token.text).collect();
        assert_eq!(tokens.join(" "), expected);
    }
}

#[test]
fn evaluates_conditions() {
    for condition in [
        "1 + 2 * 3 == 7 && 7 / 2 == 3 && -7 % 2 == -1 && 8 - 2 - 1 == 5",
        "0x10 == 020 && 0b11 == 3UL && 'a' == 97 && true && !false",
        "-1 < 0 && -1 > 0u && ~0u >> 63 == 1 && -8 >> 1 == -4",
        "(1 << 2 | 1) == 5 && (6 & 3 ^ 1) == 3",
        "(0 ? 1 / 0 : 2) == 2 && !(0 && 1 / 0) && (1 || 1 / 0)",
        "defined N && defined(N) && !defined OTHER && N == 4 && OTHER == 0",
        "defined __OPENCL_VERSION__ && !defined __cplusplus && defined TENSOR2",
        "(cl_khr_fp64 || 1) && !(__has_feature(x) && 0)",
    ] {
        let body = "kernel void yes() {}\n#elif 1 / 0\n#else\nkernel void no() {}";
        let source = format!("#define N 4\n#if 0\ndon't\n#elif {condition}\n{body}\n#endif");
        assert_reads(&source, "yes()");
    }
}

#[test]
fn definitions_come_first_and_stay_on_their_line() {
    let mut request = request("kernel void f(T a) {}");
    request.definitions = vec![("T".into(), "unsigned short".into())];
    assert_eq!(describe(read(&request)).unwrap(), "f(ushort a)");
    for value in ["int\nint b;", "int\rint b;", "int \\", "int /*"] {
        request.definitions[0].1 = value.into();
        assert_problem(&request, "definition of `T` does not end with its line");
    }
}

#[test]
fn refuses_bad_directives() {
    for (source, message) in [
        ("#error set T", "1: the source stops with `#error set T`"),
        ("\n#if 1", "test.cl:2: this `#if` never ends"),
        ("#endif", "this `#endif` has no `#if`"),
        ("#if 1\n#else\n#else\n#endif", "follows an `#else`"),
        ("#if 1 +\n#endif", "this condition ends too soon"),
        ("#if 1.5\n#endif", "`1.5` cannot stand here"),
        ("#if 1 / N\n#endif", "divides by zero"),
        ("#define F(a, a)", "this `#define` is malformed"),
        ("#define F(a)\nF(1, 2)", "2: macro `F` takes 1 argument"),
        ("#define F(a)\nF(1", "2: the call of macro `F` never ends"),
        ("#defin X", "`#defin` is not a directive"),
    ] {
        assert_refuses(source, message);
    }
}

#[test]
fn refuses_runaways() {
    let doubling: String = (1..60).map(|n| format!("#define M{n} M{0} M{0}\n", n - 1)).collect();
    assert_refuses(&format!("#define M0\n{doubling}M59"), "limit of 2000000");
    let nested = |depth| format!("{}x{}", "F(".repeat(depth), ")".repeat(depth));
    let pasting = "#define G(x) x ## x\n#define F(x) G(x)\n";
    assert_refuses(&format!("{pasting}{}", nested(60)), "limit of 2000000");
    assert_refuses(&format!("#define F(x) x\n{}", nested(200)), "limit of 128");
    assert_refuses(&format!("#if {}\n#endif", "(".repeat(9999)), "limit of 128");
    let conditionals = "#if 1\n".repeat(200) + &"#endif\n".repeat(200);
    assert_refuses(&conditionals, "limit of 128");
    assert_refuses(&" ".repeat(9 << 20), "limit of 8 MiB");
}

#[test]
fn a_source_in_a_raw_string_of_cpp_is_refused() {
    for (source, wrapper) in [
        (
            "// Licence.\nR\"(\nkernel void f() {}\n)\"",
            "test.cl:2: the source is wrapped in `R\"( … )\"`",
        ),
        ("R\"(kernel void f() {})\"", "`R\"( … )\"`"),
        ("R\"(#ifndef A\n#endif\n)\"", "`R\"( … )\"`"),
        ("const char *text = R\"CLC(\nkernel void f() {}\n)CLC\";", "`R\"CLC( … )CLC\"`"),
    ] {
        assert_refuses(source, wrapper);
    }
    let for_cpp = |text| format!("#ifdef __cplusplus\n{text}\n#endif\n");
    assert_reads(&(for_cpp("R\"(") + "kernel void f() {}\n" + &for_cpp(")\"")), "f()");
    assert_reads("#define R \"red\"\nkernel void f() { printf(R\"(1)\"); }", "f()");
}

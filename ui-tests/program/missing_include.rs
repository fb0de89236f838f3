cltensor::cl_program! {
    struct Kernels = source r#"#include "absent.h""#;
}

fn main() {}

cltensor::cl_program! {
    struct Kernels = source r#"
        __kernel void fine(int a) {}
        __kernel void scale(__global T *values) {}
    "#;
}

fn main() {}

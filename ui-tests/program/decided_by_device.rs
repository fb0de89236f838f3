cltensor::cl_program! {
    struct Kernels = source r#"
        #ifdef cl_khr_fp64
        typedef double real;
        #else
        typedef float real;
        #endif
        __kernel void scale(real factor) {}
    "#;
}

fn main() {}

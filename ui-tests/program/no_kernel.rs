cltensor::cl_program! {
    struct Kernels = source "kernels/filters.cl";
}

fn main() {}

cltensor::cl_object! {
    struct Pyramid(size: usize) { parts: { levels[level < 3]: { element: u8, size: [size >> level] } } }
}
cltensor::cl_program! {
    struct Kernels = source "__kernel void f(KIND(Pyramid, p)) { AT1(PART(p, levels), 0) = 1; }" {
        kinds: [Pyramid],
    }
}

fn main() {}

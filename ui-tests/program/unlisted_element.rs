cltensor::cl_program! { struct Relu<T: f32 | i32> = source "__kernel void relu(TENSOR1(T, x)) {}"; }

fn main() {
    let _ = Relu::<u8>::new();
}

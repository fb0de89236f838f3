use cltensor::cl_object;

cl_object! {
    struct Frame(len: usize) {
        parts: { luma: { element: u8, size: len }, depth: { element: f32, size: len } },
    }
}

fn main() -> cltensor::Result<()> {
    let frame = Frame::new(16)?;
    frame.luma().map_read::<f32>()?;
    Ok(())
}

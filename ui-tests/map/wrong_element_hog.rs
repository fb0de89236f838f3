use cltensor::{Hog, HogInfo};

fn main() -> cltensor::Result<()> {
    let mut hog = Hog::new(HogInfo::new([8, 8], [16, 16], [128, 64], [8, 8], 9)?)?;
    hog.map_overwrite::<f64>()?;
    Ok(())
}

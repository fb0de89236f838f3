//! Lists each OpenCL device and its transfer path, and marks the default.

use std::process::ExitCode;

use cltensor::{Device, Result};

fn list() -> Result<()> {
    let (devices, default) = (Device::all()?, Device::preferred());
    for device in devices {
        let is_default = default.as_ref().is_ok_and(|default| *default == device);
        println!("{device}{}", if is_default { "  [default]" } else { "" });
        println!(
            "    {:?}, {} compute units, buffers of up to {} MiB, {} transfers",
            device.kind(),
            device.compute_units(),
            device.max_buffer_size() >> 20,
            device.transfer_path()?,
        );
    }
    default.map(drop)
}

fn main() -> ExitCode {
    list().map_or_else(
        |error| {
            eprintln!("devices: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

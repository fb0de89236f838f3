//! Safetensors files: the length of a JSON header, that header, and the tensors' bytes.
//!
//! The `safetensors` crate describes and checks the header. Its own reader and writer want a whole
//! file or tensor in host memory, so the bytes are moved here.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use safetensors::Dtype;
use safetensors::tensor::{Metadata, SafeTensorError, TensorInfo};
use serde_json::value::RawValue;

use super::stored::{
    Failure, Room, new_tensor, read_header_bytes, rest_of_file, saved_shape, upload_in_pieces,
    write_elements,
};
use crate::element::{DataType, ElementType};
use crate::error::Result;
use crate::error::problem::FileProblem;
use crate::kinds::DynTensor;
use crate::replace_file::replace_file;
use crate::scheduler::Scheduler;

#[cfg(target_endian = "big")]
compile_error!("the `safetensors` feature needs a little-endian target");

/// The format's own limit.
const MAX_HEADER: usize = 100_000_000;

/// The header's one key that is no tensor's name.
const METADATA_KEY: &str = "__metadata__";

/// Each dtype that is loaded, and as what. A type is saved as the first dtype that it has here.
const DTYPES: [(Dtype, DataType); 21] = [
    (Dtype::U8, DataType::U8),
    (Dtype::I8, DataType::I8),
    (Dtype::U16, DataType::U16),
    (Dtype::I16, DataType::I16),
    (Dtype::U32, DataType::U32),
    (Dtype::I32, DataType::I32),
    (Dtype::U64, DataType::U64),
    (Dtype::I64, DataType::I64),
    (Dtype::F16, DataType::F16),
    (Dtype::BF16, DataType::Bf16),
    (Dtype::F32, DataType::F32),
    (Dtype::F64, DataType::F64),
    // Only loaded.
    (Dtype::BOOL, DataType::U8),
    (Dtype::C64, DataType::F32),
    // Only saved.
    (Dtype::U8, DataType::QAsymm8),
    (Dtype::I8, DataType::QAsymm8Signed),
    (Dtype::I8, DataType::QSymm8),
    (Dtype::U16, DataType::QAsymm16),
    (Dtype::I16, DataType::QSymm16),
    (Dtype::U8, DataType::Unorm8),
    (Dtype::U16, DataType::Unorm16),
];

impl DynTensor {
    /// Reads every tensor of a safetensors file onto the default device. Needs the `safetensors`
    /// feature.
    ///
    /// A scalar has shape `[1]`, a `bool` is a `u8`, and a complex number gains a last axis of 2.
    /// The file passes through the host a few megabytes at a time.
    ///
    /// ```
    /// use std::collections::BTreeMap;
    /// use cltensor::{DynTensor, Tensor, f16};
    ///
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("model.safetensors");
    /// let weight = Tensor::<f16, 2>::new([10, 512])?;
    /// DynTensor::save_safetensors(&path, &BTreeMap::from([("fc.weight".into(), weight.into())]))?;
    /// let model = DynTensor::load_safetensors(&path)?;
    /// assert_eq!(model["fc.weight"].typed::<f16, 2>()?.shape(), [10, 512]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn load_safetensors(path: impl AsRef<Path>) -> Result<BTreeMap<String, Self>> {
        Self::load_safetensors_on(&Scheduler::get()?, path)
    }

    /// [`load_safetensors`](Self::load_safetensors) on a given scheduler.
    pub fn load_safetensors_on(
        scheduler: &Scheduler,
        path: impl AsRef<Path>,
    ) -> Result<BTreeMap<String, Self>> {
        load(scheduler, path.as_ref()).map_err(|failure| failure.in_archive(path.as_ref()))
    }

    /// Writes a safetensors file. If that fails, an older file stays as it was. Needs the
    /// `safetensors` feature.
    ///
    /// Padding, format and quantization are not saved.
    pub fn save_safetensors(
        path: impl AsRef<Path>,
        tensors: &BTreeMap<String, Self>,
    ) -> Result<()> {
        save(path.as_ref(), tensors).map_err(|failure| failure.in_archive(path.as_ref()))
    }
}

/// What the header says of one tensor, and the tensor that it will become.
struct Entry {
    name: String,
    info: TensorInfo,
    element: &'static ElementType,
    shape: Vec<usize>,
}

fn load(scheduler: &Scheduler, path: &Path) -> Result<BTreeMap<String, DynTensor>, Failure> {
    let mut file = BufReader::new(File::open(path)?);
    let entries = parse_header(&read_header(&mut file)?)?;
    let promised = entries.last().map_or(0, |last| last.info.data_offsets.1);
    let (held, mut data) = rest_of_file(file, promised)?;

    let mut room = Room::on_device(scheduler);
    for Entry { name, info: TensorInfo { data_offsets: (start, end), .. }, .. } in &entries {
        if *end as u64 > held {
            return Err(Failure::truncated(end - start, held - *start as u64).of_tensor(name));
        }
        room.take((end - start) as u64).map_err(|failure| failure.of_tensor(name))?;
    }
    let load = |Entry { name, element, shape, .. }| {
        let mut tensor =
            new_tensor(scheduler, element, &shape).map_err(|failure| failure.of_tensor(&name))?;
        upload_in_pieces(&mut tensor, |piece| Ok(data.read_exact(piece)?))?;
        Ok((name, tensor))
    };
    entries.into_iter().map(load).collect()
}

fn read_header(file: &mut impl Read) -> Result<Vec<u8>, Failure> {
    let length = read_header_bytes(file, size_of::<u64>())?;
    let length = u64::from_le_bytes(length.try_into().expect("that many were read"));
    if length > MAX_HEADER as u64 {
        let reason = format!(
            "it is not a safetensors file, which starts with the length of a header of at most \
             {MAX_HEADER} bytes"
        );
        return Err(Failure::contents(FileProblem::Format, reason));
    }
    read_header_bytes(file, length as usize)
}

fn invalid_header(reason: impl ToString) -> Failure {
    Failure::contents(FileProblem::Header, format!("its header is invalid: {}", reason.to_string()))
}

/// The entries in the order of their bytes, which follow one another from the first on.
fn parse_header(header: &[u8]) -> Result<Vec<Entry>, Failure> {
    // Each entry is parsed and checked alone first, as the crate's errors name few tensors.
    let mut texts: BTreeMap<String, &RawValue> =
        serde_json::from_slice(header).map_err(invalid_header)?;
    texts.remove(METADATA_KEY);
    let parse = |(name, text): (&String, &&RawValue)| {
        parse_entry(name, text).map_err(|failure| failure.of_tensor(name))
    };
    let mut entries: Vec<_> = texts.iter().map(parse).collect::<Result<_, _>>()?;
    entries.sort_by_key(|entry| entry.info.data_offsets);

    let infos = entries.iter().map(|entry| (entry.name.clone(), entry.info.clone()));
    match Metadata::new(None, infos.collect()) {
        Ok(_) => Ok(entries),
        Err(SafeTensorError::InvalidOffset(name)) => {
            Err(invalid_header("it does not start where the tensor before it ends")
                .of_tensor(&name))
        }
        Err(other) => Err(invalid_header(other)),
    }
}

fn parse_entry(name: &str, text: &RawValue) -> Result<Entry, Failure> {
    let info: TensorInfo = serde_json::from_str(text.get()).map_err(invalid_header)?;
    let TensorInfo { dtype, shape: ref stored_shape, data_offsets: (start, end) } = info;
    let data_type = DTYPES.iter().find(|(known, _)| *known == dtype);
    let Some(element) = data_type.and_then(|(_, data_type)| data_type.element()) else {
        let reason = format!("it holds {dtype}, which no tensor can");
        return Err(Failure::contents(FileProblem::OtherType, reason));
    };
    let mut shape = if stored_shape.is_empty() { vec![1] } else { stored_shape.clone() };
    shape.extend((dtype == Dtype::C64).then_some(2));

    // The format counts in bits.
    let bits = shape.iter().try_fold(element.size * 8, |bits, extent| bits.checked_mul(*extent));
    if bits.is_none_or(|bits| end.checked_sub(start) != Some(bits / 8)) {
        return Err(invalid_header(format!(
            "shape {stored_shape:?} of {dtype} does not fill bytes {start} to {end}"
        )));
    }
    Ok(Entry { name: name.into(), info, element, shape })
}

fn save(path: &Path, tensors: &BTreeMap<String, DynTensor>) -> Result<(), Failure> {
    // The widest numbers go first, so that all are aligned for a reader that maps the file.
    let mut tensors = Vec::from_iter(tensors);
    tensors.sort_by_key(|(_, tensor)| Reverse(tensor.element().size / tensor.num_channels()));

    let (mut infos, mut offset) = (Vec::new(), 0);
    for &(name, tensor) in &tensors {
        let info = describe(name, tensor, offset).map_err(|failure| failure.of_tensor(name))?;
        offset = info.data_offsets.1;
        infos.push((name.clone(), info));
    }
    let metadata = Metadata::new(None, infos).map_err(invalid_header)?;
    let mut header = serde_json::to_vec(&metadata).map_err(io::Error::from)?;
    header.resize(header.len().next_multiple_of(size_of::<u64>()), b' ');
    if header.len() > MAX_HEADER {
        let reason = format!("its header would be past the limit of {MAX_HEADER} bytes");
        return Err(Failure::contents(FileProblem::Header, reason));
    }
    replace_file(path, |file| {
        file.write_all(&(header.len() as u64).to_le_bytes())?;
        file.write_all(&header)?;
        tensors.iter().try_for_each(|(_, tensor)| write_elements(file, &tensor.view()))
    })
}

fn describe(name: &str, tensor: &DynTensor, offset: usize) -> Result<TensorInfo, Failure> {
    if name == METADATA_KEY {
        return Err(Failure::contents(FileProblem::Name, "the format keeps that name for itself"));
    }
    let Some(&(dtype, _)) = DTYPES.iter().find(|(_, known)| *known == tensor.data_type()) else {
        return Err(Failure::no_dtype(tensor.element()));
    };
    let shape = saved_shape(tensor.element(), tensor.shape());
    let end = offset + tensor.view().layout().num_bytes();
    Ok(TensorInfo { dtype, shape, data_offsets: (offset, end) })
}

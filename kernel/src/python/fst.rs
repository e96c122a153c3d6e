//! Rewrites an FST waveform as VCD text with the same declarations, which pywellen would hide.

use std::error::Error;
use std::fs::File;
use std::io::{BufReader, BufWriter, Write};
use std::path::PathBuf;

use fst_reader::{FstFilter, FstHierarchyEntry, FstReader, FstSignalValue, FstVarType};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

#[pyfunction]
pub fn fst_to_vcd(source: PathBuf, target: PathBuf) -> PyResult<()> {
    convert(source, target).map_err(|error| PyValueError::new_err(error.to_string()))
}

fn convert(source: PathBuf, target: PathBuf) -> Result<(), Box<dyn Error>> {
    let mut reader = FstReader::open(BufReader::new(File::open(source)?))?;
    let (mut header, mut has_bits) = (String::new(), Vec::new());
    reader.read_hierarchy(|entry| match entry {
        FstHierarchyEntry::Scope { name, .. } => header += &format!("$scope module {name} $end\n"),
        FstHierarchyEntry::UpScope => header += "$upscope $end\n",
        FstHierarchyEntry::Var { tpe, name, length, handle, .. } => {
            let code = handle.get_index();
            if length > 0 && !tpe.is_real() && !matches!(tpe, FstVarType::GenericString | FstVarType::Event) {
                has_bits.push(handle);
                header += &format!("$var wire {length} c{code} {name} $end\n");
            }
        }
        _ => {}
    })?;
    let mut file = BufWriter::new(File::create(target)?);
    writeln!(file, "{header}$enddefinitions $end")?;
    let mut now = None;
    let written = reader.read_signals(&FstFilter::filter_signals(has_bits), |time, handle, value| {
        if now.replace(time) != Some(time) {
            writeln!(file, "#{time}")?;
        }
        let FstSignalValue::String(bits) = value else { return Ok(()) };
        writeln!(file, "b{} c{}", String::from_utf8_lossy(bits), handle.get_index())
    });
    written.map_err(|error| error.to_string())?;
    writeln!(file, "#{}", reader.get_header().end_time.max(now.unwrap_or(0)))?;
    Ok(file.flush()?)
}

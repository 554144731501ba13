//! A small file of each format.

pub mod fbx;
pub mod ifc;
pub mod scans;
pub mod step;
pub mod three_mf;

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

pub fn zip_with(method: CompressionMethod, files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer
            .start_file(
                *name,
                SimpleFileOptions::default().compression_method(method),
            )
            .unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    zip_with(CompressionMethod::Deflated, files)
}

/// Two pixels: red, and below it blue.
pub fn png() -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let image = image::RgbImage::from_raw(1, 2, vec![255, 0, 0, 0, 0, 255]).unwrap();
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// The records of IFC and STEP, which are numbered as they are added.
#[derive(Default)]
struct Records(Vec<String>);

impl Records {
    /// Returns a reference to it.
    fn add(&mut self, record: impl Into<String>) -> String {
        self.0.push(record.into());
        format!("#{}", self.0.len())
    }

    fn file(&self, schema: &str) -> String {
        let data: String = (1..)
            .zip(&self.0)
            .map(|(number, record)| format!("#{number}={record};\n"))
            .collect();
        format!(
            "ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION((''),'2;1');\nFILE_NAME('','',(''),(''),'','','');\n\
             FILE_SCHEMA(('{schema}'));\nENDSEC;\nDATA;\n{data}ENDSEC;\nEND-ISO-10303-21;\n"
        )
    }
}

/// Both formats want a point in every real number.
fn reals(numbers: [f64; 3]) -> String {
    format!(
        "({})",
        numbers.map(|number| format!("{number:.4}")).join(",")
    )
}

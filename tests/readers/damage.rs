//! Damaged files end the command with status 0 or 1, within a gibibyte.
//! `VKPICK_DAMAGED_FILES=1000` tries that many of each kind.

use std::process::Command;

use fastrand::Rng;

use crate::samples::{fbx, ifc, scans, step, three_mf, zip};
use crate::support::*;

pub fn samples() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("a.ifc", ifc::house([0.0; 3], [0.0; 3]).into()),
        ("a.step", step::assembly().into()),
        ("a.fbx", fbx::animated().into()),
        ("a.3mf", three_mf::package(&three_mf::model())),
        ("a.las", scans::las(false)),
        ("a.laz", scans::las(true)),
        ("a.e57", scans::e57()),
        ("a.pcd", scans::pcd("ascii")),
        ("b.pcd", scans::pcd("binary_compressed")),
        ("a.xyz", scans::XYZ.into()),
        ("a.zip", zip(&[("a.xyz", scans::XYZ.as_bytes())])),
    ]
}

fn damaged(mut bytes: Vec<u8>, rng: &mut Rng) -> Vec<u8> {
    const NUMBERS: [&[u8]; 7] = [
        b"0",
        b"-1",
        b"7",
        b"4294967295",
        b"1e308",
        b"99999999999999999999",
        b"nan",
    ];
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..bytes.len());
        let end = bytes.len().min(at + rng.usize(1..9));
        match rng.u8(..12) {
            0 => bytes.truncate(at.max(1)),
            1 => drop(bytes.splice(at..end, [b' '])),
            2..5 => bytes[at..end].fill(*rng.choice(&[0, 0x7F, 0xFF]).unwrap()),
            5..7 => bytes[at] = rng.u8(..),
            // Another number or reference keeps the syntax, and so reaches further in.
            _ => {
                let start = at + bytes[at..].iter().position(u8::is_ascii_digit).unwrap_or(0);
                let length = bytes[start..]
                    .iter()
                    .take_while(|byte| byte.is_ascii_digit())
                    .count();
                let other = rng.u32(..200).to_string();
                let number = if rng.bool() {
                    other.as_bytes()
                } else {
                    NUMBERS[rng.usize(..NUMBERS.len())]
                };
                bytes.splice(start..start + length, number.iter().copied());
            }
        }
    }
    bytes
}

/// Each page of an E57 file ends with a checksum, which would catch the damage before anything else could.
fn with_checksums(mut bytes: Vec<u8>) -> Vec<u8> {
    const CASTAGNOLI: u32 = 0x82F6_3B78;
    for page in bytes.as_chunks_mut::<1024>().0 {
        let add = |sum: u32, &byte: &u8| {
            (0..8).fold(sum ^ u32::from(byte), |sum, _| {
                (sum >> 1) ^ (CASTAGNOLI * (sum & 1))
            })
        };
        let sum = !page[..1020].iter().fold(!0, add);
        page[1020..].copy_from_slice(&sum.to_be_bytes());
    }
    bytes
}

#[cfg(unix)]
#[test]
fn damaged_files_load_or_are_refused() {
    let count = std::env::var("VKPICK_DAMAGED_FILES").map_or(12, |count| count.parse().unwrap());
    assert_eq!(with_checksums(scans::e57()), scans::e57());
    let folder = Folder::new();
    let mut faults = Vec::new();
    for (name, clean) in samples() {
        let mut refusals = 0;
        for seed in 0..count {
            let rng = &mut Rng::with_seed(seed);
            let bytes = match name {
                "a.3mf" if seed % 4 != 0 => three_mf::package(&String::from_utf8_lossy(&damaged(
                    three_mf::model().into(),
                    rng,
                ))),
                "a.e57" => with_checksums(damaged(clean.clone(), rng)),
                _ => damaged(clean.clone(), rng),
            };
            let path = folder.write(name, bytes);
            // The limit on processor time only turns an endless loop into a failure.
            let script = "ulimit -d 1048576 && ulimit -t 60 && exec \"$0\" info \"$1\"";
            let output = Command::new("sh")
                .args(["-c", script, VKPICK])
                .arg(path)
                .output()
                .unwrap();
            let message = String::from_utf8_lossy(&output.stderr);
            let is_refusal = output.status.code() == Some(1)
                && message.contains("error: ")
                && message.contains(name);
            refusals += usize::from(is_refusal);
            if !(output.status.success() || is_refusal) || message.contains("panicked") {
                faults.push(format!("{name}, seed {seed}: {}: {message}", output.status));
            }
        }
        assert!(refusals > 0, "no damage to {name} was noticed");
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

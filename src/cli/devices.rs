//! `vkpick devices`: the Vulkan devices, and what each lacks.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::output;
use crate::DeviceInfo;
use crate::report::printable;

/// List the Vulkan devices, and what each lacks
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  vkpick devices\n  vkpick --device 1    Use the one listed as 1"
)]
pub(super) struct Devices {
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
}

impl Devices {
    pub fn run(self) -> Result<()> {
        let devices = crate::devices()?;
        ensure!(
            !devices.is_empty(),
            "Vulkan reports no device: install your GPU's driver, or Mesa's lavapipe"
        );
        if self.json {
            output::print_json(&json!({"devices": devices.iter().map(summary).collect::<Value>()}))
        } else {
            output::print(|out| devices.iter().try_for_each(|device| describe(out, device)))
        }
    }
}

fn summary(
    DeviceInfo {
        index,
        name,
        kind,
        api_version,
        driver,
        atomics64,
        lacks,
        ..
    }: &DeviceInfo,
) -> Value {
    json!({
        "index": index, "name": name, "kind": kind, "api_version": api_version, "driver": driver,
        "atomics64": atomics64, "lacks": lacks,
    })
}

fn describe(out: &mut dyn Write, device: &DeviceInfo) -> io::Result<()> {
    writeln!(out, "{}: {}", device.index, printable(&device.name))?;
    writeln!(
        out,
        "   {}, Vulkan {}, {}",
        device.kind,
        device.api_version,
        printable(&device.driver)
    )?;
    match (&device.lacks[..], device.atomics64) {
        ([], true) => writeln!(out, "   usable; lacks nothing"),
        ([], false) => writeln!(
            out,
            "   usable; lacks 64-bit atomics, which changes no answer"
        ),
        (lacks, _) => writeln!(out, "   not usable; lacks {}", lacks.join(", ")),
    }
}

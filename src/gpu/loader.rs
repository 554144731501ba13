//! Finds the system's Vulkan library.

use std::path::PathBuf;
use std::sync::OnceLock;

use super::{GpuError, Result};

/// The library stays for good: some drivers crash when they are unloaded and loaded again.
pub(super) fn entry() -> Result<&'static ash::Entry> {
    static ENTRY: OnceLock<Result<ash::Entry>> = OnceLock::new();
    ENTRY.get_or_init(load).as_ref().map_err(Clone::clone)
}

fn load() -> Result<ash::Entry> {
    // SAFETY: loading the system's Vulkan library runs only its initialisers.
    let error = match unsafe { ash::Entry::load() } {
        Ok(entry) => return Ok(entry),
        Err(error) => error,
    };
    if cfg!(target_os = "macos") {
        for path in macos_paths() {
            // SAFETY: as above.
            if let Ok(entry) = unsafe { ash::Entry::load_from(path) } {
                return Ok(entry);
            }
        }
    }
    Err(GpuError::NoDriver(error.to_string()))
}

/// Vulkan is no part of macOS, so its dynamic linker does not look where the SDK, Homebrew or MacPorts put it.
/// MoltenVK alone comes last, as it has no layers.
fn macos_paths() -> Vec<PathBuf> {
    let sdk = std::env::var_os("VULKAN_SDK").map(PathBuf::from);
    let mut prefixes = Vec::from_iter(sdk.filter(|sdk| sdk.is_absolute()));
    prefixes.extend(["/opt/homebrew", "/usr/local", "/opt/local"].map(PathBuf::from));
    ["lib/libvulkan.1.dylib", "lib/libMoltenVK.dylib"]
        .iter()
        .flat_map(|library| prefixes.iter().map(move |prefix| prefix.join(library)))
        .collect()
}

//! Models that cannot fit are refused from their headers.

use vkpick::formats::{LoadError, Loader};

use crate::support::*;
use crate::writers::*;

#[test]
fn a_model_is_refused_only_if_its_vertices_and_triangles_exceed_the_gpu() {
    let properties = [
        "x", "y", "z", "nx", "ny", "nz", "s", "t", "red", "green", "blue",
    ];
    let properties = properties
        .map(|name| format!("property float {name}\n"))
        .concat();
    let point = format!(
        "ply\nformat ascii 1.0\nelement vertex 1\n{properties}end_header\n0 0 0 0 0 1 0 0 1 1 1\n"
    );
    for (name, file, bytes) in [
        ("a.ply", crate::ply::binary(false, "\n"), 3 * 12 + 4),
        ("b.ply", point.into_bytes(), 12 + 12 + 8 + 8),
        ("a.glb", Gltf::triangle().glb(), 3 * 12 + 4),
        ("a.stl", stl(b"", &[POSITIONS; 4], 0), 2 * 12 + 4 * 4),
    ] {
        let load = |limit| {
            Loader::new()
                .gpu_memory_limit(limit)
                .load_bytes(name, &file)
        };
        assert_eq!(load(bytes).unwrap().object_count(), 1);
        let error = load(bytes - 1).unwrap_err();
        assert!(matches!(error, LoadError::TooLarge { .. }));
        assert_eq!(
            error.to_string(),
            format!(
                "{name}: the scene needs at least {bytes} bytes of GPU memory, and the device has {} bytes",
                bytes - 1
            )
        );
    }
}

#[test]
fn the_files_of_one_load_share_the_gpu() {
    let folder = Folder::new();
    let paths = ["a.ply", "b.ply"].map(|name| folder.write(name, crate::ply::binary(false, "\n")));
    let loader = Loader::new().gpu_memory_limit(79);
    assert_eq!(loader.load(&paths[1..]).unwrap().triangle_count(), 1);
    let message = loader.load(&paths).unwrap_err().to_string();
    assert!(
        message.contains("b.ply: the scene needs at least 80 bytes"),
        "{message}"
    );
}

#[test]
fn the_refusal_comes_before_any_fault_in_the_data() {
    let file = crate::ply::text("", "").replace("0 0 0", "x x x");
    let error = Loader::new()
        .gpu_memory_limit(1)
        .load_bytes("a.ply", file.as_bytes());
    assert!(matches!(error, Err(LoadError::TooLarge { .. })));
}

/// The file is a hole of a terabyte, which takes no room on disk.
#[cfg(target_os = "linux")]
#[test]
fn a_model_beyond_the_hosts_memory_is_refused_with_the_sizes() {
    const FACES: u64 = 1 << 40;
    let header = format!(
        "ply\nformat binary_little_endian 1.0\nelement vertex 3\nproperty float x\nproperty float y\n\
        element face {FACES}\nproperty list uchar int vertex_indices\nend_header\n"
    );
    let folder = Folder::new();
    let path = folder.write("a.ply", header);
    let file = std::fs::File::options().write(true).open(&path).unwrap();
    file.set_len(FACES + 1024).unwrap();
    let error = vkpick::formats::load(&path).unwrap_err();
    let message = error.to_string();
    assert!(matches!(error, LoadError::TooLarge { .. }), "{message}");
    assert!(
        message.contains("it needs at least 12582912 MiB of memory, and ")
            && message.ends_with(" MiB are available"),
        "{message}"
    );
}

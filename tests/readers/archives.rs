//! Zips, folders, and formats that are known but not read.

use vkpick::formats;
use zip::CompressionMethod;

use crate::samples::{png, zip, zip_with};
use crate::support::*;

const OBJ: &[u8] =
    b"mtllib a.mtl\no sail\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl paint\nf 1/1 2/1 3/1\n";

#[test]
fn a_zip_or_a_folder_opens_the_model_in_it_with_its_side_files() {
    let image = png();
    let files: [(&str, &[u8]); 6] = [
        ("__MACOSX/._a.obj", b"junk"),
        ("readme.txt", b"hello"),
        ("ship/a.obj", OBJ),
        (
            "ship/a.mtl",
            b"newmtl paint\nmap_Kd ..\\textures\\paint.png",
        ),
        ("ship/older/b.obj", b""),
        ("textures/paint.png", &image),
    ];
    let folder = Folder::new();
    for (name, bytes) in files {
        folder.write(&format!("unpacked/{name}"), bytes);
    }
    let archive = folder.write("ship.zip", zip(&files));
    for (named, file) in [
        (archive.clone(), archive),
        (folder.path("unpacked"), folder.path("unpacked/ship/a.obj")),
    ] {
        let scene = loader().strict(true).load(&[named]).unwrap();
        assert_eq!(
            (paths(&scene), scene.textures().count()),
            (vec!["sail".into()], 1)
        );
        assert_eq!(scene.file(ids(&scene)[0]), Some(&*file));
    }
}

#[test]
fn an_archive_without_exactly_one_model_says_what_it_holds() {
    refused(
        "a.zip",
        zip(&[("a.obj", OBJ), ("b.stl", b"")]),
        "2 models, so open the ones that you want: a.obj, b.stl",
    );
    refused("a.zip", zip(&[("readme.txt", b"")]), "holds no model");
    refused("a.zip", zip(&[("x/a.dae", b"")]), "holds a COLLADA scene");
    refused("a.zip", zip(&[("x/a.obj", b"f 1 2 3")]), "x/a.obj: line 1");
    refused(
        "a.zip",
        zip(&[("a.obj", &zip(&[("b.obj", OBJ)]))]),
        "archive within an archive",
    );
}

#[test]
fn an_archive_neither_reads_nor_writes_outside_itself() {
    let folder = Folder::new();
    let secret = folder.write("secret.mtl", "newmtl paint\nKd 1 0 0");
    let model = String::from_utf8_lossy(OBJ).replace("a.mtl", secret.to_str().unwrap());
    let escape = format!("../../../../../..{}", folder.path("escaped").display());
    let scene = formats::load(folder.write(
        "a.zip",
        zip(&[("a.obj", model.as_bytes()), (&escape, b"x")]),
    ))
    .unwrap();
    assert!(
        scene.warnings()[0].contains("secret.mtl"),
        "{:?}",
        scene.warnings()
    );
    assert!(!folder.path("escaped").exists());
}

#[test]
fn an_archive_that_unpacks_past_the_limit_is_refused_whatever_size_it_declares() {
    let with_size = |size: u32| {
        let mut bytes = zip_with(CompressionMethod::Stored, &[("a.obj", OBJ)]);
        let directory = bytes
            .windows(4)
            .position(|start| start == b"PK\x01\x02")
            .unwrap();
        bytes[directory + 24..][..4].copy_from_slice(&size.to_le_bytes());
        bytes
    };
    refused(
        "a.zip",
        with_size(4_000_000_000),
        "would unpack to 3814 MiB, and the limit for a file of this size is 192 MiB",
    );
    refused("a.zip", with_size(10), "longer than the archive declares");
    refused(
        "a.zip",
        with_size(1000),
        "shorter than the archive declares",
    );
}

#[test]
fn a_format_that_is_not_read_is_named_with_a_way_to_convert_it() {
    refused(
        "a.usdz",
        zip(&[("a.usdc", b"PXR-USDC")]),
        "a USD scene, which vkpick does not read: import it into Blender",
    );
    refused(
        "a.DAE",
        "<?xml version=\"1.0\"?><COLLADA/>",
        "assimp export",
    );
    refused("a.dwg", "AC1032\0\0", "an AutoCAD drawing");
    refused("a.SLDPRT", [0xD0, 0xCF, 0x11, 0xE0], "export it as STEP");
}

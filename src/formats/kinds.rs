//! The formats that are known by their names: those that are read, and those that need converting.

use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Gltf,
    Obj,
    Stl,
    Ply,
    Md2,
    Ifc,
    Step,
    Fbx,
    ThreeMf,
    Las,
    E57,
    Pcd,
    Xyz,
}

/// The file name extensions of the model formats, in lower case and without the dot. Some need a
/// [feature](crate#features).
pub const EXTENSIONS: &[&str] = &[
    "glb", "gltf", "obj", "stl", "ply", "md2", "ifc", "step", "stp", "fbx", "3mf", "las", "laz",
    "e57", "pcd", "xyz", "pts",
];

impl Format {
    pub fn of_name(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_ascii_lowercase().to_str()? {
            "glb" | "gltf" => Self::Gltf,
            "obj" => Self::Obj,
            "stl" => Self::Stl,
            "ply" => Self::Ply,
            "md2" => Self::Md2,
            "ifc" => Self::Ifc,
            "step" | "stp" => Self::Step,
            "fbx" => Self::Fbx,
            "3mf" => Self::ThreeMf,
            "las" | "laz" => Self::Las,
            "e57" => Self::E57,
            "pcd" => Self::Pcd,
            "xyz" | "pts" => Self::Xyz,
            _ => return None,
        })
    }
}

const BY_BLENDER: &str = "import it into Blender, and export it as glTF";
const AS_STEP: &str = "export it as STEP from the program that made it";
const AS_IFC: &str = "export it as IFC from the program that made it";

/// Extensions, what they stand for, and how to get a format that is read.
const FOREIGN: &[(&[&str], &str, &str)] = &[
    (&["usd", "usda", "usdc", "usdz"], "a USD scene", BY_BLENDER),
    (&["abc"], "an Alembic scene", BY_BLENDER),
    (
        &["dae", "kmz"],
        "a COLLADA scene",
        "convert it with `assimp export model.dae model.glb`",
    ),
    (
        &["3ds", "x3d", "off"],
        "an older mesh format",
        "convert it with `assimp export MODEL model.glb`",
    ),
    (
        &["blend"],
        "a Blender file",
        "export it from Blender as glTF",
    ),
    (
        &["max", "ma", "mb", "c4d", "skp"],
        "a modeller's own file",
        "export it as FBX or glTF from the program that made it",
    ),
    (
        &["dwg", "dxf"],
        "an AutoCAD drawing",
        "export it as IFC, STEP or STL from a CAD program",
    ),
    (&["rvt", "rfa", "pln"], "a Revit or Archicad model", AS_IFC),
    (&["ifcxml"], "IFC as XML", AS_IFC),
    (
        &["nwd", "nwc", "nwf"],
        "a Navisworks model",
        "export it from Navisworks as FBX",
    ),
    (
        &["igs", "iges", "fcstd", "brep"],
        "an IGES or FreeCAD model",
        "open it in FreeCAD, and export it as STEP",
    ),
    (
        &[
            "sldprt",
            "sldasm",
            "catpart",
            "catproduct",
            "ipt",
            "iam",
            "f3d",
            "f3z",
            "prt",
            "asm",
            "par",
            "x_t",
            "x_b",
            "sat",
            "jt",
            "3dm",
        ],
        "a native CAD model",
        AS_STEP,
    ),
    (
        &["rcp", "rcs", "fls", "ptx"],
        "a scanner's own file",
        "export it as E57 from the scanner's program",
    ),
];

/// What a file in a format that is not read is, and what to do about it.
pub(super) fn foreign_format(path: &Path) -> Option<String> {
    let extension = path.extension()?.to_ascii_lowercase();
    if extension == "vkpick" {
        return Some(
            "a scene file, which only the vkpick command opens, and only by itself".into(),
        );
    }
    let (_, what, advice) = FOREIGN
        .iter()
        .find(|(extensions, ..)| extensions.iter().any(|&known| extension == known))?;
    Some(format!("{what}, which vkpick does not read: {advice}"))
}

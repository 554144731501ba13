//! Three unit squares in centimetres, with Z up. In its one second, the clip moves each in another way:
//!
//! - `slider`, under `arm`, which goes from x = 10 to 14;
//! - `skinned`, whose top edge is on a bone. That is saved 5 above its bind pose, and goes from that pose to 2 above it;
//! - `morphing`, at x = 20, whose corner 2 rises by 3.

use base64::Engine;

const SECOND: u64 = 46_186_158_000;

fn square(id: u32) -> String {
    format!(
        r#"Geometry: {id}, "Geometry::", "Mesh" {{
Vertices: *12 {{ a: 0,0,0,1,0,0,1,1,0,0,1,0 }}
PolygonVertexIndex: *4 {{ a: 0,1,2,-4 }}
LayerElementUV: 0 {{
MappingInformationType: "ByPolygonVertex"
ReferenceInformationType: "Direct"
UV: *8 {{ a: 0,0,1,0,1,1,0,1 }}
}}
Layer: 0 {{
LayerElement: {{
Type: "LayerElementUV"
TypedIndex: 0
}}
}}
}}
"#
    )
}

fn model(id: u32, name: &str, kind: &str, at: &str, more: &str) -> String {
    format!(
        "Model: {id}, \"Model::{name}\", \"{kind}\" {{\nProperties70: {{\nP: \"Lcl Translation\", \"Lcl Translation\", \"\", \"A\",{at}\n{more}}}\n}}\n"
    )
}

/// A curve node, whose curve has the next ID.
fn curve(id: u32, defaults: &[(&str, u32)], [from, to]: [u32; 2]) -> String {
    let defaults: String = defaults
        .iter()
        .map(|(name, value)| format!("P: \"d|{name}\", \"Number\", \"\", \"A\",{value}\n"))
        .collect();
    format!(
        r#"AnimationCurveNode: {id}, "AnimCurveNode::", "" {{
Properties70: {{
{defaults}}}
}}
AnimationCurve: {}, "AnimCurve::", "" {{
KeyVer: 4009
KeyTime: *2 {{ a: 0,{SECOND} }}
KeyValueFloat: *2 {{ a: {from},{to} }}
KeyAttrFlags: *1 {{ a: 4 }}
KeyAttrDataFloat: *4 {{ a: 0,0,0,0 }}
KeyAttrRefCount: *1 {{ a: 2 }}
}}
"#,
        id + 1
    )
}

pub fn animated() -> String {
    const IDENTITY: &str = "1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1";
    let image = base64::engine::general_purpose::STANDARD.encode(super::png());
    let still = [("X", 0), ("Y", 0), ("Z", 0)];
    let objects = [
        square(1),
        square(2),
        square(3),
        model(10, "arm", "Null", "10,0,0", ""),
        model(11, "slider", "Mesh", "0,1,0", "P: \"GeometricTranslation\", \"Vector3D\", \"Vector\", \"\",0,0,7\nP: \"mass\", \"Number\", \"\", \"A+U\",2.5\n"),
        model(12, "skinned", "Mesh", "0,0,0", ""),
        model(13, "bone", "LimbNode", "0,0,5", ""),
        model(14, "morphing", "Mesh", "20,0,0", ""),
        curve(50, &still, [10, 14]),
        curve(52, &still, [0, 2]),
        curve(54, &[("DeformPercent", 0)], [0, 100]),
    ]
    .concat();
    let links = [
        (10, 0),
        (11, 10),
        (12, 0),
        (13, 0),
        (14, 0),
        (1, 11),
        (2, 12),
        (3, 14),
        (20, 11),
        (21, 12),
        (23, 22),
        (30, 2),
        (31, 30),
        (13, 31),
        (32, 3),
        (33, 32),
        (34, 33),
        (41, 40),
        (50, 41),
        (52, 41),
        (54, 41),
    ];
    let links: String = links
        .map(|(from, to)| format!("C: \"OO\",{from},{to}\n"))
        .concat();
    format!(
        r#"; FBX 7.4.0 project file
FBXHeaderExtension: {{
FBXVersion: 7400
}}
GlobalSettings: {{
Properties70: {{
P: "UpAxis", "int", "Integer", "",2
P: "UpAxisSign", "int", "Integer", "",1
P: "FrontAxis", "int", "Integer", "",1
P: "FrontAxisSign", "int", "Integer", "",-1
P: "CoordAxis", "int", "Integer", "",0
P: "CoordAxisSign", "int", "Integer", "",1
P: "UnitScaleFactor", "double", "Number", "",1
}}
}}
Objects: {{
{objects}Material: 20, "Material::glass", "" {{
ShadingModel: "lambert"
Properties70: {{
P: "DiffuseColor", "Color", "", "A",0.2,0.4,0.6
P: "TransparentColor", "Color", "", "A",1,1,1
P: "TransparencyFactor", "Number", "", "A",0.75
}}
}}
Material: 21, "Material::painted", "" {{
ShadingModel: "lambert"
}}
Texture: 22, "Texture::paint", "" {{
RelativeFilename: "paint.png"
}}
Video: 23, "Video::paint", "Clip" {{
RelativeFilename: "paint.png"
Content: , "{image}"
}}
Deformer: 30, "Deformer::", "Skin" {{
}}
Deformer: 31, "SubDeformer::", "Cluster" {{
Indexes: *2 {{ a: 2,3 }}
Weights: *2 {{ a: 1,1 }}
Transform: *16 {{ a: {IDENTITY} }}
TransformLink: *16 {{ a: {IDENTITY} }}
}}
Deformer: 32, "Deformer::", "BlendShape" {{
}}
Deformer: 33, "SubDeformer::rise", "BlendShapeChannel" {{
DeformPercent: 0
FullWeights: *1 {{ a: 100 }}
}}
Geometry: 34, "Geometry::rise", "Shape" {{
Indexes: *1 {{ a: 2 }}
Vertices: *3 {{ a: 0,0,3 }}
}}
AnimationStack: 40, "AnimStack::move", "" {{
Properties70: {{
P: "LocalStop", "KTime", "Time", "",{SECOND}
}}
}}
AnimationLayer: 41, "AnimLayer::", "" {{
}}
}}
Connections: {{
{links}C: "OP",22,21, "DiffuseColor"
C: "OP",50,10, "Lcl Translation"
C: "OP",51,50, "d|X"
C: "OP",52,13, "Lcl Translation"
C: "OP",53,52, "d|Z"
C: "OP",54,33, "DeformPercent"
C: "OP",55,54, "d|DeformPercent"
}}
"#
    )
}

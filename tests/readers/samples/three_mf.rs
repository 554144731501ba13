//! A package in inches: a painted square that a group places twice, and a textured one from another part.

const RELATIONSHIPS: &str = r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Id="a" Target="/3D/main.model" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/>
</Relationships>"#;

const VERTICES: &str = r#"<vertices><vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/><vertex x="1" y="1" z="0"/><vertex x="0" y="1" z="0"/></vertices>"#;

pub fn model() -> String {
    format!(
        r##"<model unit="inch" xmlns:m="m" xmlns:p="p"><resources>
<basematerials id="1"><base name="green" displaycolor="#00FF00"/></basematerials>
<m:colorgroup id="2"><m:color color="#FF0000"/><m:color color="#0000FF"/></m:colorgroup>
<object id="3" name="tile" partnumber="T-7" pid="1" pindex="0"><mesh>{VERTICES}<triangles>
<triangle v1="0" v2="1" v3="2" pid="2" p1="0" p2="0" p3="1"/><triangle v1="0" v2="2" v3="3"/>
</triangles></mesh></object>
<object id="4" name="pair"><components>
<component objectid="3"/><component objectid="3" transform="0 1 0 -1 0 0 0 0 1 5 0 0"/>
</components></object>
</resources><build>
<item objectid="4" transform="1 0 0 0 1 0 0 0 1 0 0 2"/><item objectid="3" p:path="/3D/Other Part.model"/>
</build></model>"##
    )
}

pub fn package(model: &str) -> Vec<u8> {
    let other = format!(
        r#"<model unit="inch" xmlns:m="m"><resources>
<m:texture2d id="1" path="/3D/paint.png" contenttype="image/png"/>
<m:texture2dgroup id="2" texid="1"><m:tex2coord u="0" v="0"/><m:tex2coord u="1" v="0"/><m:tex2coord u="1" v="1"/></m:texture2dgroup>
<object id="3" name="label"><mesh>{VERTICES}<triangles><triangle v1="0" v2="1" v3="2" pid="2" p1="0" p2="1" p3="2"/></triangles></mesh></object>
</resources><build/></model>"#
    );
    super::zip(&[
        ("_rels/.rels", RELATIONSHIPS.as_bytes()),
        ("3D/main.model", model.as_bytes()),
        ("3D/other part.model", other.as_bytes()),
        ("3D/paint.png", &super::png()),
    ])
}

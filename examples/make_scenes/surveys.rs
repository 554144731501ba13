//! Files for timing the readers: a building's products as IFC, and a survey as LAS.

use std::fmt::Write;

use super::hills;

/// Each product has a placement, a shape and a property set. Half are equal columns, and half are walls of many sizes,
/// of which one in five has an opening. A storey holds a thousand.
pub fn products(count: u32) -> Vec<u8> {
    let mut text = "ISO-10303-21;\nHEADER;\nFILE_SCHEMA(('IFC4'));\nENDSEC;\nDATA;\n".to_owned();
    let mut last = 0;
    let mut add = |record: String| {
        last += 1;
        writeln!(
            text,
            "#{last}={};",
            record.replace("GUID", &format!("'{last:022}',$"))
        )
        .unwrap();
        format!("#{last}")
    };
    let origin = add("IFCCARTESIANPOINT((0.,0.,0.))".into());
    let axes = add(format!("IFCAXIS2PLACEMENT3D({origin},$,$)"));
    let up = add("IFCDIRECTION((0.,0.,1.))".into());
    let context = add(format!(
        "IFCGEOMETRICREPRESENTATIONCONTEXT($,'Model',3,1.E-05,{axes},$)"
    ));
    let unit = add("IFCSIUNIT(*,.LENGTHUNIT.,$,.METRE.)".into());
    let units = add(format!("IFCUNITASSIGNMENT(({unit}))"));
    let project = add(format!(
        "IFCPROJECT(GUID,'Project',$,$,$,$,({context}),{units})"
    ));

    for (level, first) in (0..count).step_by(1000).enumerate() {
        let storey = add(format!(
            "IFCBUILDINGSTOREY(GUID,'Level {level}',$,$,$,$,$,.ELEMENT.,$)"
        ));
        add(format!("IFCRELAGGREGATES(GUID,$,$,{project},({storey}))"));
        let mut members = Vec::new();
        for number in first..count.min(first + 1000) {
            let [x, y] = [number % 40, number % 1000 / 40].map(|step| 5 * step);
            let mut product = |class: &str, rise: usize, [width, depth, height]: [f64; 3]| {
                let point = add(format!(
                    "IFCCARTESIANPOINT(({x}.,{y}.,{}.))",
                    3 * level + rise
                ));
                let placed = add(format!("IFCAXIS2PLACEMENT3D({point},$,$)"));
                let placement = add(format!("IFCLOCALPLACEMENT($,{placed})"));
                let profile = add(format!(
                    "IFCRECTANGLEPROFILEDEF(.AREA.,$,$,{width:.4},{depth:.4})"
                ));
                let solid = add(format!(
                    "IFCEXTRUDEDAREASOLID({profile},{axes},{up},{height:.4})"
                ));
                let body = add(format!(
                    "IFCSHAPEREPRESENTATION({context},'Body','SweptSolid',({solid}))"
                ));
                let shape = add(format!("IFCPRODUCTDEFINITIONSHAPE($,$,({body}))"));
                add(format!(
                    "{class}(GUID,'Part {number}',$,$,{placement},{shape},$,$)"
                ))
            };
            let part = match number % 2 {
                0 => product("IFCCOLUMN", 0, [0.4, 0.4, 3.0]),
                _ => product(
                    "IFCWALL",
                    0,
                    [
                        2.0 + f64::from(number % 1999) / 1000.0,
                        0.1 + f64::from(number % 97) / 500.0,
                        3.0,
                    ],
                ),
            };
            if number % 10 == 1 {
                let opening = product("IFCOPENINGELEMENT", 1, [1.0; 3]);
                add(format!("IFCRELVOIDSELEMENT(GUID,$,$,{part},{opening})"));
            }
            let value = add(format!(
                "IFCPROPERTYSINGLEVALUE('Mark',$,IFCLABEL('M-{number}'),$)"
            ));
            let set = add(format!("IFCPROPERTYSET(GUID,'Identity',$,({value}))"));
            add(format!(
                "IFCRELDEFINESBYPROPERTIES(GUID,$,$,({part}),{set})"
            ));
            members.push(part);
        }
        add(format!(
            "IFCRELCONTAINEDINSPATIALSTRUCTURE(GUID,$,$,({}),{storey})",
            members.join(",")
        ));
    }
    (text + "ENDSEC;\nEND-ISO-10303-21;\n").into_bytes()
}

/// About `count` points of the terrain, five million metres out, in LAS 1.2's point format 3: with times and colours.
pub fn survey(count: u32) -> Vec<u8> {
    const HEADER_BYTES: u16 = 227;
    const POINT_BYTES: u16 = 34;
    let positions = hills(count.isqrt() - 1).positions;
    let mut file = vec![0; HEADER_BYTES.into()];
    let mut put = |at: usize, bytes: &[u8]| file[at..][..bytes.len()].copy_from_slice(bytes);
    put(0, b"LASF");
    put(24, &[1, 2]);
    put(94, &HEADER_BYTES.to_le_bytes());
    put(96, &u32::from(HEADER_BYTES).to_le_bytes());
    put(104, &[3]);
    put(105, &POINT_BYTES.to_le_bytes());
    put(107, &(positions.len() as u32).to_le_bytes());
    put(
        131,
        &[0.001, 0.001, 0.001, 5e5, 5e6, 0.0]
            .map(f64::to_le_bytes)
            .concat(),
    );
    for (number, at) in positions.iter().enumerate() {
        file.extend(
            [at.x, at.z, at.y]
                .map(|metres| ((metres * 1000.0) as i32).to_le_bytes())
                .as_flattened(),
        );
        file.extend((number as u16).to_le_bytes());
        // The first of one return, on the ground; then the angle, the user's byte and the source.
        file.extend([0b1001, 2, 0, 0, 1, 0]);
        file.extend((number as f64 * 1e-5).to_le_bytes());
        file.extend(
            [30_000.0 + 4000.0 * at.y, 35_000.0, 20_000.0]
                .map(|channel| (channel as u16).to_le_bytes())
                .as_flattened(),
        );
    }
    file
}

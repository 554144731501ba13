//! Small point clouds.

use std::io::Cursor;

use e57::{E57Writer, Record, RecordDataType, RecordName, RecordValue};

/// Five million metres out, and 3 km apart.
pub const SURVEY: [[f64; 3]; 3] = [
    [500_000.001, 5_000_000.002, 100.003],
    [500_000.002, 5_000_000.003, 100.004],
    [503_000.007, 5_003_000.009, 250.001],
];

/// The points of `SURVEY`, in US survey feet, with colours as bytes and one value in their extra bytes.
pub fn las(is_compressed: bool) -> Vec<u8> {
    let mut builder = las::Builder::from((1, 4));
    builder.point_format = las::point::Format {
        extra_bytes: 2,
        is_compressed,
        ..las::point::Format::new(7).unwrap()
    };
    let transform = |offset| las::Transform {
        scale: 0.001,
        offset,
    };
    builder.transforms = las::Vector {
        x: transform(5e5),
        y: transform(5e6),
        z: transform(0.0),
    };
    let mut height = vec![0; 192];
    height[2..10].copy_from_slice(b"\x04\x08height");
    height[112..120].copy_from_slice(&0.5f64.to_le_bytes());
    let system = br#"PROJCS["a",GEOGCS["b",UNIT["degree",0.01745]],UNIT["foot",0.3048006]]"#;
    let record = |user: &str, record_id, data| las::Vlr {
        user_id: user.into(),
        record_id,
        data,
        ..Default::default()
    };
    builder.vlrs.push(record("LASF_Spec", 4, height));
    builder
        .evlrs
        .push(record("LASF_Projection", 2112, system.to_vec()));

    let mut writer =
        las::Writer::new(Cursor::new(Vec::new()), builder.into_header().unwrap()).unwrap();
    for (number, [x, y, z]) in (0u16..).zip(SURVEY) {
        let point = las::Point {
            x,
            y,
            z,
            intensity: 60_000 + number,
            return_number: 2,
            number_of_returns: 3,
            classification: las::point::Classification::Building,
            gps_time: Some(400_000_000.125 + f64::from(number)),
            color: Some(las::Color::new(200, 100, number)),
            extra_bytes: (-7i16).to_le_bytes().into(),
            ..Default::default()
        };
        writer.write_point(point).unwrap();
    }
    writer.into_inner().unwrap().into_inner()
}

/// `north` has Cartesian points, of which the first is missed. It is turned by 90 degrees, and far out.
/// `south` has one spherical point.
pub fn e57() -> Vec<u8> {
    use RecordName::*;
    let double = |name| Record {
        name,
        data_type: RecordDataType::F64,
    };
    let whole = |name, max| Record {
        name,
        data_type: RecordDataType::Integer { min: 0, max },
    };
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = E57Writer::new(&mut bytes, "file").unwrap();

    let mut fields = Vec::from([CartesianX, CartesianY, CartesianZ, TimeStamp].map(double));
    fields.extend([
        whole(CartesianInvalidState, 2),
        whole(Intensity, 4095),
        whole(ColorRed, 255),
        whole(ColorGreen, 255),
        whole(ColorBlue, 255),
    ]);
    let mut north = writer.add_pointcloud("guid-1", fields).unwrap();
    north.set_name(Some("north".into()));
    let half = 0.5f64.sqrt();
    north.set_transform(Some(e57::Transform {
        rotation: e57::Quaternion {
            w: half,
            x: 0.0,
            y: 0.0,
            z: half,
        },
        translation: e57::Translation {
            x: 500_000.0,
            y: 5_000_000.0,
            z: 10.0,
        },
    }));
    for (x, state) in [(0.0, 2), (1.001, 0), (2.002, 0)] {
        let doubles = [x, 0.0, 0.0, 12.5].map(RecordValue::Double);
        north
            .add_point(
                doubles
                    .into_iter()
                    .chain([state, 4000, 10, 20, 30].map(RecordValue::Integer))
                    .collect(),
            )
            .unwrap();
    }
    north.finalize().unwrap();

    let mut south = writer
        .add_pointcloud(
            "guid-2",
            [SphericalRange, SphericalAzimuth, SphericalElevation]
                .map(double)
                .into(),
        )
        .unwrap();
    south.set_name(Some("south".into()));
    south
        .add_point(
            [2.0, 90f64.to_radians(), 30f64.to_radians()]
                .map(RecordValue::Double)
                .into(),
        )
        .unwrap();
    south.finalize().unwrap();
    writer.finalize().unwrap();
    drop(writer);
    bytes.into_inner()
}

/// Three points, of which the second is missed. `data` is `ascii`, `binary` or `binary_compressed`.
pub fn pcd(data: &str) -> Vec<u8> {
    let color = f32::from_bits(0x000A_141E);
    let rows = [
        [7.0, 1.0, 2.0, 3.0, color],
        [8.0, f32::NAN, f32::NAN, f32::NAN, color],
        [9.0, 4.0, 5.0, 6.0, color],
    ];
    let header = format!(
        "# .PCD v0.7\nVERSION 0.7\nFIELDS curvature x y z rgb\nSIZE 4 4 4 4 4\nTYPE F F F F F\nCOUNT 1 1 1 1 1\n\
         WIDTH 3\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS 3\nDATA {data}\n"
    );
    let body: Vec<u8> = match data {
        "ascii" => rows
            .map(|row| row.map(|value| format!("{value:e}")).join(" ") + "\n")
            .concat()
            .into(),
        "binary" => rows
            .as_flattened()
            .iter()
            .flat_map(|value| value.to_le_bytes())
            .collect(),
        _ => {
            // Column by column, as runs of LZF's literal bytes.
            let column = |field: usize| {
                [vec![11], rows.map(|row| row[field].to_le_bytes()).concat()].concat()
            };
            let packed: Vec<_> = (0..5).flat_map(column).collect();
            [
                &(packed.len() as u32).to_le_bytes()[..],
                &60u32.to_le_bytes(),
                &packed,
            ]
            .concat()
        }
    };
    [header.into_bytes(), body].concat()
}

pub const XYZ: &str =
    "500000.001 5000000.002 100.5 10 20 30\n500001.25 5000001.5 101.75 40 50 60\n";

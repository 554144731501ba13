use std::collections::BTreeMap;

use vkpick::formats::Loader;
use vkpick::glam::DVec3;
use vkpick::scene::{Camera, Projection, Scene, View};
use vkpick::{Engine, Hit, Method, Query};

use crate::samples::scans::*;
use crate::support::*;

/// The point that is within a third of a millimetre of `at`, with its values.
#[track_caller]
fn point_at(scene: &Scene, at: [f64; 3]) -> (Hit, BTreeMap<String, f64>) {
    let mut camera = Camera::look_at(DVec3::from(at) + DVec3::Z, at);
    camera.projection = Projection::Orthographic { height: 0.002 };
    let mut engine = Engine::new(scene.clone());
    engine.set_view(View::new(camera, [9, 9]).unwrap());
    let hit = engine
        .pick(&Query::pixel((4, 4)).method(Method::Ray))
        .unwrap()
        .hits
        .pop()
        .expect("a point is there");
    assert!(hit.position.abs_diff_eq(at.into(), 4e-4), "{hit:?}");
    let values = scene
        .properties(&hit)
        .into_iter()
        .map(|(name, value)| (name.into(), value))
        .collect();
    (hit, values)
}

#[track_caller]
fn assert_has(values: &BTreeMap<String, f64>, wanted: &[(&str, f64)]) {
    assert!(
        wanted
            .iter()
            .all(|&(name, value)| values.get(name) == Some(&value)),
        "{values:?}"
    );
}

#[test]
fn las_and_laz_keep_every_value_and_their_millimetres_five_million_metres_out() {
    let on_a_thread = Loader::new().load_bytes("a.laz", &las(true)).unwrap();
    for scene in [
        load("a.las", las(false)),
        load("a.laz", las(true)),
        on_a_thread,
    ] {
        assert_eq!(
            (scene.point_count(), scene.unit(), scene.up()),
            (3, Some(0.3048006), Some(DVec3::Z))
        );
        for (number, at) in (0u32..).zip(SURVEY) {
            let (hit, values) = point_at(&scene, at);
            assert_eq!(hit.element, Some(number));
            let number = f64::from(number);
            assert_has(
                &values,
                &[
                    ("red", 200.0),
                    ("blue", number),
                    ("intensity", 60_000.0 + number),
                    ("classification", 6.0),
                ],
            );
            assert_has(
                &values,
                &[
                    ("return_number", 2.0),
                    ("gps_time", 400_000_000.125 + number),
                    ("height", -3.5),
                ],
            );
        }
    }
}

#[test]
fn a_las_that_declares_more_than_it_has_is_refused() {
    const COUNT_AT: usize = 247;
    for (name, is_compressed, count, words) in [
        ("a.las", false, 1000, "its 1000 points"),
        ("a.laz", true, 1 << 23, "limit"),
        ("a.laz", true, 1000, "cut short"),
    ] {
        let mut bytes = las(is_compressed);
        bytes[107..111].fill(0);
        bytes[COUNT_AT..][..8].copy_from_slice(&u64::to_le_bytes(count));
        // Without its extended record, which would lie among the points.
        bytes[235..247].fill(0);
        refused(name, bytes, words);
    }
}

#[test]
fn each_scan_of_an_e57_is_an_object_in_its_pose() {
    let scene = load("a.e57", e57());
    assert_eq!(
        (paths(&scene), scene.point_count()),
        (vec!["north".into(), "south".into()], 3)
    );
    assert_eq!(properties(&scene, ids(&scene)[0]), ["guid=guid-1"]);
    let (hit, values) = point_at(&scene, [500_000.0, 5_000_002.002, 10.0]);
    assert_eq!(hit.element, Some(2), "the missed point keeps its number");
    assert_has(
        &values,
        &[
            ("red", 10.0),
            ("blue", 30.0),
            ("intensity", 4000.0),
            ("time_stamp", 12.5),
        ],
    );
    assert_eq!(
        point_at(&scene, [0.0, 3f64.sqrt(), 1.0]).0.name.as_deref(),
        Some("south")
    );
}

#[test]
fn each_kind_of_pcd_data_gives_the_same_points() {
    for data in ["ascii", "binary", "binary_compressed"] {
        let scene = load("a.pcd", pcd(data));
        assert_eq!((scene.point_count(), scene.up()), (2, None));
        let (hit, values) = point_at(&scene, [4.0, 5.0, 6.0]);
        assert_eq!(hit.element, Some(2));
        assert_has(
            &values,
            &[
                ("red", 10.0),
                ("green", 20.0),
                ("blue", 30.0),
                ("curvature", 9.0),
            ],
        );
    }
}

#[test]
fn xyz_reads_alike_however_it_is_saved() {
    let quoted: String = XYZ
        .lines()
        .map(|line| format!("\"{}\"\n", line.replace(' ', "\",\"")))
        .collect();
    let texts = [
        XYZ.into(),
        format!("\u{feff}{}", XYZ.replace('\n', "\r\n")),
        XYZ.replace(' ', ",").replace('\n', ",,\r"),
        XYZ.replace(' ', ", "),
        XYZ.replace(' ', "\t")
            .replace("0\t", "0.0\t")
            .replace("\n", "\n\n"),
        format!("Site survey\n# made by a script\n//X Y Z R G B\n{XYZ}# the end"),
        format!("x;y;z;red;green;blue\n{}", XYZ.replace(' ', ";")),
        format!("2\n{XYZ}"),
        quoted,
    ];
    let with_commas = [
        XYZ.replace('.', ","),
        XYZ.replace('.', ",").replace(' ', ";"),
    ];
    let warned = with_commas
        .iter()
        .map(|text| loader().load_bytes("a.xyz", text.as_bytes()).unwrap());
    let warned = warned.inspect(|scene| assert!(scene.warnings()[0].contains("decimal points")));
    for scene in texts.iter().map(|text| load("a.xyz", text)).chain(warned) {
        assert_eq!((scene.object_count(), scene.point_count()), (1, 2));
        let (hit, values) = point_at(&scene, [500_000.001, 5_000_000.002, 100.5]);
        assert_eq!((hit.element, values.len()), (Some(0), 3));
        assert_has(&values, &[("red", 10.0), ("green", 20.0), ("blue", 30.0)]);
    }
}

#[test]
fn columns_are_known_by_their_names_or_else_by_their_values() {
    for (text, wanted) in [
        ("1 2 3 0.5", &[("intensity", 0.5)][..]),
        ("1 2 3 0 -1 0", &[("nx", 0.0), ("ny", -1.0), ("nz", 0.0)]),
        (
            "1 2 3 1.0 0.2 0.6",
            &[("red", 255.0), ("green", 51.0), ("blue", 153.0)],
        ),
        (
            "1 2 3 -900 4 5 6",
            &[
                ("intensity", -900.0),
                ("red", 4.0),
                ("green", 5.0),
                ("blue", 6.0),
            ],
        ),
        (
            "1 2 3 4 5 6 0.5",
            &[
                ("intensity", 0.5),
                ("red", 4.0),
                ("green", 5.0),
                ("blue", 6.0),
            ],
        ),
        ("1 2 3 0.5 900", &[("column 4", 0.5), ("column 5", 900.0)]),
        ("id,northing,easting,elevation\n17,2,1,3", &[("id", 17.0)]),
    ] {
        let (_, values) = point_at(&load("a.xyz", text), [1.0, 2.0, 3.0]);
        assert_eq!(values.len(), wanted.len(), "{text}");
        assert_has(&values, wanted);
    }
}

#[test]
fn columns_of_text_are_left_out_with_a_warning() {
    for text in [
        "name,x,y,z\nP1,0,0,0\n\"P2, west\",1,2,3",
        "0 0 0 kerb\n4 5 6\n1 2 3 old oak",
    ] {
        let scene = loader().load_bytes("a.xyz", text.as_bytes()).unwrap();
        assert!(scene.warnings()[0].contains("columns of text"));
        assert!(point_at(&scene, [1.0, 2.0, 3.0]).1.is_empty());
    }
}

#[test]
fn a_depth_cameras_pcd_has_its_y_pointing_down() {
    let text = String::from_utf8(pcd("ascii")).unwrap();
    let grid = text.replace("WIDTH 3\nHEIGHT 1", "WIDTH 1\nHEIGHT 3");
    assert_eq!(load("a.pcd", &grid).up(), Some(DVec3::NEG_Y));
    assert_eq!(load("a.pcd", grid.replace("6e0", "-6e0")).up(), None);
}

#[test]
fn each_count_of_a_pts_starts_a_scan_and_a_bad_line_is_named() {
    let scene = load("a.pts", "1\n1 2 3\n2\n4 5 6\n7 8 9\n");
    assert_eq!(point_at(&scene, [7.0, 8.0, 9.0]).0.id, ids(&scene)[1]);
    refused("a.pts", "3\n1 2 3\n4 5 6\n", "declares 3 points, and has 2");
    refused(
        "a.xyz",
        "# title\n1 2 3\n\n4 5\n",
        "line 4: it has 2 numbers",
    );
    refused(
        "a.xyz",
        format!("{}1 2 oops\n", "1 2 3\n".repeat(200_000)),
        "line 200001: \"oops\"",
    );
    refused("a.xyz", "hello\n", "no line of three or more numbers");
    for damaged in [
        "n/a,2,3",
        ",2,3",
        "１,２,３",
        "\"1,000.5\",2,3",
        "1 000.5,2,3",
    ] {
        refused("a.xyz", format!("x,y,z\n{damaged}\n4,5,6\n"), "line 2");
    }
}

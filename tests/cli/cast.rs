//! `vkpick cast`.

use npyz::{Order, WriterBuilder};

use crate::support::{Folder, assert_near, json_lines, names};

const RAYS: [[f32; 6]; 3] = [
    [0.5, 0.25, 5.0, 0.0, 0.0, -3.0],
    [2.0, 1.0, 4.0, 0.0, 0.0, -1.0],
    [0.0, 0.0, 5.0, 0.0, 1.0, 0.0],
];

fn write_array(
    folder: &Folder,
    shape: &[u64],
    order: Order,
    values: impl IntoIterator<Item = f32>,
) {
    let mut bytes = Vec::new();
    let options = npyz::WriteOptions::new()
        .default_dtype()
        .shape(shape)
        .order(order);
    let mut writer = options.writer(&mut bytes).begin_nd().unwrap();
    writer.extend(values).unwrap();
    writer.finish().unwrap();
    folder.write("rays.npy", bytes);
}

#[test]
fn rays_from_text_and_from_arrays_get_the_same_hits_without_a_driver() {
    let folder = Folder::new();
    folder.write(
        "rays.csv",
        "\u{feff}x,y,z,dx,dy,dz\r\n0.5,0.25,5,0,0,-3\r\n\r\n2 1 4 0 0 -1\r\n0;0;5;0;1e0;0",
    );
    let cast = |options: &str| {
        json_lines(&mut folder.without_driver(&format!("cast squares.obj {options}")))
    };
    let lines = cast("--rays rays.csv");
    let found: Vec<_> = lines.iter().map(|line| names(&line["hits"])).collect();
    assert_eq!(found, [vec!["near"], vec!["far"], vec![]]);
    assert_near(&lines[0]["hits"][0]["position"], &[0.5, 0.25, 1.0]);
    assert_near(&lines[0]["hits"][0]["distance"], &[4.0]);
    assert_eq!(
        names(&cast("--rays rays.csv --all")[0]["hits"]),
        ["near", "far"]
    );
    assert_eq!(
        names(&cast("--rays rays.csv --section 0,0,1,0.5")[0]["hits"]),
        ["far"]
    );

    let by_columns =
        |columns: [usize; 6]| columns.map(|column| RAYS.map(|ray| ray[column])).concat();
    for (shape, order, values) in [
        (&[3, 6][..], Order::C, RAYS.concat()),
        (&[3, 2, 3], Order::C, RAYS.concat()),
        (&[3, 6], Order::Fortran, by_columns([0, 1, 2, 3, 4, 5])),
        (&[3, 2, 3], Order::Fortran, by_columns([0, 3, 1, 4, 2, 5])),
    ] {
        write_array(&folder, shape, order, values);
        assert_eq!(cast("--rays rays.npy"), lines, "{shape:?} {order:?}");
    }
}

#[test]
fn a_bad_ray_is_named() {
    let folder = Folder::new();
    for line in ["0 0 5 0 0 0", "0 0 5 0 0", "0 0 nan 0 0 1"] {
        folder.write("rays.txt", line);
        assert!(
            folder
                .fail(1, "cast squares.obj --rays rays.txt")
                .contains("rays.txt, line 1: expected six")
        );
    }
    assert!(
        folder
            .fail(2, "cast squares.obj --rays rays.txt --method ssbo")
            .contains("world ray")
    );

    let failure = || folder.fail(1, "cast squares.obj --rays rays.npy");
    write_array(&folder, &[6, 3], Order::C, RAYS.concat());
    assert!(failure().contains("[6, 3]"));
    write_array(&folder, &[2, 6], Order::C, [RAYS[0], [0.0; 6]].concat());
    assert!(failure().contains("row 1"));
    folder.write("rays.npy", &folder.read("rays.npy")[..140]);
    assert!(failure().contains("ends early"));
}

//! Closed parts whose sizes are known, to cut and to measure.

use std::f64::consts::TAU;

use crate::viewer::Viewer;

pub const TUBE_SIDES: usize = 32;

/// Two parts that reach from -1 to 1 in Z. The first is a tube around that axis, with radii of 1.5 and 2. The second is
/// a block from 2.75 to 4 in X, and from -1 to 1 in Y.
pub fn open(options: &str) -> Viewer {
    let mut obj = String::from("o tube\n");
    let profile = [(2.0, -1.0), (2.0, 1.0), (1.5, 1.0), (1.5, -1.0)];
    for side in 0..TUBE_SIDES {
        let (sin, cos) = (TAU * side as f64 / TUBE_SIDES as f64).sin_cos();
        for (radius, z) in profile {
            obj += &format!("v {:.7} {:.7} {z}\n", radius * cos, radius * sin);
        }
    }
    let number = |side: usize, corner: usize| side % TUBE_SIDES * 4 + corner % 4 + 1;
    for side in 0..TUBE_SIDES {
        for corner in 0..4 {
            let quad = [(0, 0), (1, 0), (1, 1), (0, 1)];
            let [a, b, c, d] = quad.map(|(along, round)| number(side + along, corner + round));
            obj += &format!("f {a} {b} {c} {d}\n");
        }
    }
    obj += "o block\n";
    for z in [-1, 1] {
        obj += &format!("v 2.75 -1 {z}\nv 4 -1 {z}\nv 4 1 {z}\nv 2.75 1 {z}\n");
    }
    obj += "f -5 -6 -7 -8\nf -4 -3 -2 -1\nf -8 -7 -3 -4\nf -7 -6 -2 -3\nf -6 -5 -1 -2\nf -5 -8 -4 -1\n";
    Viewer::open_model("solids.obj", &obj, options)
}

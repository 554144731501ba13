//! Section planes, their handles and caps, and the section box.

use serde_json::Value;
use vkpick::Pixel;

use crate::solids;
use crate::viewer::{Viewer, move_to, vector};

/// The numbers of each use of an option in a frame's view.
fn uses(frame: &Value, option: &str) -> Vec<Vec<f64>> {
    let args = frame["view"].as_array().unwrap().iter();
    let values = args.filter_map(|arg| arg.as_str()?.strip_prefix(option));
    let numbers = |text: &str| {
        text.split(',')
            .map(|number| number.parse().unwrap())
            .collect()
    };
    values.map(numbers).collect()
}

fn planes(frame: &Value) -> Vec<Vec<f64>> {
    uses(frame, "--section=")
}

fn has_caps(frame: &Value) -> bool {
    frame["view"].as_array().unwrap().contains(&"--cap".into())
}

/// Clicks the block, and checks how deep the hit is and whether it is on a cut face.
fn expect_block_at(viewer: &mut Viewer, z: f64, is_cap: bool) {
    viewer.click([3.6, 0.3, z]);
    let hit = viewer.expect_selected(&[2]);
    assert!((vector(&hit["position"]).z - z).abs() < 1e-4, "{hit}");
    assert_eq!(hit["cap"], is_cap);
}

#[test]
fn a_plane_is_capped_dragged_remembered_and_laid_on_a_face() {
    let mut viewer = solids::open("");
    viewer.send("key x");
    expect_block_at(&mut viewer, 0.0, true);
    viewer.until(has_caps);

    // The handle is in the middle of the scene, and is seen end on, so the plane goes away as the pointer goes up.
    let (camera, handle) = (*viewer.view().camera(), viewer.pixel_of([1.0, 0.0, 0.0]));
    let above = viewer.pixel_of([1.0, 0.5, 0.0]);
    let path = [handle, Pixel::new(handle.x, above.y)].map(move_to);
    viewer.send(&format!("{} mousedown 1 {} mouseup 1", path[0], path[1]));
    viewer.until(|frame| planes(frame)[0][3] != 0.0);
    let dragged = planes(&viewer.frame);
    assert!((dragged[0][3] + 0.5).abs() < 0.03, "{dragged:?}");
    assert_eq!(viewer.view().camera(), &camera);
    expect_block_at(&mut viewer, dragged[0][3], true);

    viewer.send("key x");
    expect_block_at(&mut viewer, 1.0, false);
    viewer.until(|frame| planes(frame).is_empty() && !has_caps(frame));
    viewer.send("key x shift+c");
    viewer.until(|frame| planes(frame) == dragged && !has_caps(frame));
    expect_block_at(&mut viewer, -1.0, false);

    // A second plane goes on the block's left side, which faces the eye.
    viewer.send("key shift+c ctrl+x");
    viewer.until(|frame| planes(frame).len() == 2);
    viewer.send("key x alt+x");
    viewer.click([2.75, 0.0, 0.0]);
    viewer.until(|frame| planes(frame).len() == 1);
    let aligned = &planes(&viewer.frame)[0];
    assert_eq!(aligned[..3], [-1.0, 0.0, 0.0]);
    assert!((aligned[3] + 2.75).abs() < 1e-3, "{aligned:?}");
    viewer.click([-1.75, 0.0, 1.0]);
    viewer.expect_selected(&[]);
    viewer.close();
}

#[test]
fn a_side_of_the_box_follows_its_handle() {
    let mut viewer = solids::open("--section-box -3,-3,-3,5,3,0");
    expect_block_at(&mut viewer, 0.0, true);
    viewer.drag(1, &[[1.0, 3.0, -1.5], [1.0, 0.5, -1.5]]);
    viewer.until(|frame| uses(frame, "--section-box=")[0][4] != 3.0);
    let dragged = uses(&viewer.frame, "--section-box=");
    assert!((dragged[0][4] - 0.5).abs() < 0.04, "{dragged:?}");
    for (keys, selected) in [("", &[][..]), ("key shift+x", &[1]), ("key shift+x", &[])] {
        viewer.send(&format!(
            "{keys} {} click --delay 0 1",
            viewer.to([-1.2, 1.3, 1.0])
        ));
        viewer.expect_selected(selected);
    }
    viewer.until(|frame| uses(frame, "--section-box=") == dragged);
    viewer.close();
}

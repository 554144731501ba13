use vkpick::glam::{DVec2, DVec3};

use crate::samples::three_mf::{model, package};
use crate::support::*;

#[test]
fn components_share_their_mesh_and_keep_their_colours() {
    let scene = load("download.zip", package(&model()));
    assert_eq!(paths(&scene), ["pair/tile", "pair/tile", "label"]);
    assert_eq!((scene.unit(), scene.up()), (Some(0.0254), Some(DVec3::Z)));
    let [first, second, label] = ids(&scene)[..] else {
        unreachable!()
    };
    assert_bounds(&scene, second, [[4.0, 0.0, 2.0], [5.0, 1.0, 2.0]], 1e-6);
    assert_eq!(properties(&scene, first), ["part_number=T-7"]);
    let mesh = scene.object(first).unwrap().mesh;
    assert_eq!(mesh, scene.object(second).unwrap().mesh);
    assert_color(materials(&scene, first)[0], [0.0, 1.0, 0.0, 1.0]);
    assert_eq!(
        scene.mesh(mesh).unwrap().properties(1, 2),
        [("red", 0.0), ("green", 0.0), ("blue", 255.0)]
    );

    let green = cast(&scene, [0.25, 0.75, 9.0], DVec3::NEG_Z).unwrap();
    assert_eq!(
        (green.triangle, &*green.vertices),
        (Some(1), &[0, 2, 3][..])
    );
    assert!(materials(&scene, label)[0].color_map.is_some());
    let textured = cast(&scene, [0.75, 0.25, 1.0], DVec3::NEG_Z).unwrap();
    assert!(
        textured
            .uv
            .unwrap()
            .abs_diff_eq(DVec2::new(0.75, 0.25), 1e-6)
    );
}

#[test]
fn wrong_references_and_endless_components_are_refused() {
    let changed = |from: &str, to: &str| package(&model().replace(from, to));
    refused(
        "a.3mf",
        changed(r#"v3="3""#, r#"v3="9""#),
        "triangle 1 names vertex 9",
    );
    refused(
        "a.3mf",
        changed(r#"<item objectid="4""#, r#"<item objectid="8""#),
        "no object 8",
    );
    refused(
        "a.3mf",
        changed(
            r#"<component objectid="3"/>"#,
            r#"<component objectid="4"/>"#,
        ),
        "cycle",
    );

    let doubling = |id| {
        format!(
            r#"<object id="{}"><components>{}</components></object>"#,
            id + 1,
            format!(r#"<component objectid="{id}"/>"#).repeat(2)
        )
    };
    let levels: String = (4..50).map(doubling).collect();
    refused(
        "a.3mf",
        changed(
            "</resources><build>",
            &format!(r#"{levels}</resources><build><item objectid="50"/>"#),
        ),
        "limit",
    );
}

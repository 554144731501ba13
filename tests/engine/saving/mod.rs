//! A saved GLB loads to the same masks.

mod animated;
mod edited;
mod failures;
mod still;
#[allow(dead_code)]
#[path = "../../formats/writers.rs"]
mod writers;

use serde_json::Value;
use vkpick::Engine;
use vkpick::formats::{Loader, Saved, Saver};
use vkpick::glam::DVec3;
use vkpick::scene::{Camera, Scene};

use crate::support::{SIZE, assert_same, distinct, engine, front};

fn load(name: &str, bytes: &[u8]) -> Scene {
    Loader::new().strict(true).load_bytes(name, bytes).unwrap()
}

/// A scene after saving and loading.
struct Reloaded {
    scene: Scene,
    saved: Saved,
    json: Value,
}

impl Reloaded {
    fn of(scene: &Scene) -> Self {
        Self::by(&Saver::new(), scene)
    }

    fn by(saver: &Saver, scene: &Scene) -> Self {
        let mut glb = Vec::new();
        let saved = saver.write(scene, &mut glb).unwrap();
        assert_eq!(saved.bytes, glb.len() as u64);
        let json_length = u32::from_le_bytes(glb[12..16].try_into().unwrap());
        Self {
            scene: load("saved.glb", &glb),
            saved,
            json: serde_json::from_slice(&glb[20..][..json_length as usize]).unwrap(),
        }
    }

    fn count(&self, list: &str) -> usize {
        self.json[list].as_array().map_or(0, Vec::len)
    }

    fn keeps_ids(&self) -> bool {
        let ids = self.saved.objects.iter().map(|id| id.get());
        ids.eq(1..=self.scene.object_count() as u32)
    }

    /// Compares IDs and depth at each time, from a camera that sees at least `least_objects`.
    #[track_caller]
    fn assert_masks_match(&self, original: &Scene, times: &[Option<f64>], least_objects: usize) {
        let camera = Camera::overview(original.bounds(), DVec3::Y, SIZE);
        let mut engine = engine(Scene::new(), front());
        engine.set_camera(camera).unwrap();
        let masks = |engine: &mut Engine, scene: &Scene, time| {
            let mut scene = scene.clone();
            scene.set_time(time);
            engine.set_scene(scene);
            engine.masks().unwrap()
        };
        let old_id = |&id: &u32| {
            id.checked_sub(1)
                .map_or(0, |at| self.saved.objects[at as usize].get())
        };
        for &time in times {
            let wanted = masks(&mut engine, original, time);
            let found = masks(&mut engine, &self.scene, time);
            let seen = distinct(wanted.ids.iter().copied()).len();
            assert!(seen >= least_objects, "only {seen} objects are in view");
            let ids: Vec<_> = found.ids.iter().map(old_id).collect();
            assert_same(&format!("IDs at {time:?}"), &ids, &wanted.ids);
            for (found, wanted) in found.depth.into_iter().zip(wanted.depth) {
                let is_near = found == wanted || (found - wanted).abs() < wanted * 1e-5;
                assert!(is_near, "depth {found} for {wanted} at {time:?}");
            }
        }
        crate::support::hand_on(engine);
    }
}

/// Each object's name, followed by those of the nodes above it.
fn paths(scene: &Scene) -> Vec<String> {
    let path = |node| {
        let upward = std::iter::successors(node, |&node| scene.node(node)?.parent);
        let names = upward.map(|node| scene.node(node).unwrap().name.as_deref().unwrap_or("-"));
        names.collect::<Vec<_>>().join(" < ")
    };
    scene
        .objects()
        .map(|(_, object)| path(object.node))
        .collect()
}

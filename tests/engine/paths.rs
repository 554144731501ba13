//! An engine for each way to rasterise, which must all agree.

use vkpick::scene::{Camera, Scene};
use vkpick::{Answer, Engine, Masks, Method, Query};

use crate::support::*;

/// Wide enough for two of the CPU's tiles, and no multiple of any block's size.
pub const PATHS_SIZE: [u32; 2] = [203, 77];
const NAMES: [&str; 4] = [
    "unculled",
    "in compute without 64-bit atomics",
    "in hardware",
    "on the CPU",
];

pub struct Paths(pub [Engine; 4]);

impl Paths {
    pub fn new() -> Self {
        Self([0, 1, 2, 3].map(|path| {
            let mut options = options();
            options.frame_culling = path > 0;
            options.atomics64 = path != 1;
            options.hardware_raster = Some(path >= 2);
            options.cpu_culling = Some(path == 3);
            shared_engine(Scene::new(), front(), options)
        }))
    }

    /// Checks that every path shows the same object, triangle and depth at every pixel, and that the pick pass finds
    /// those at a sample of them. Returns the masks of each camera.
    pub fn agreed_masks(&mut self, scene: &Scene, cameras: &[Camera]) -> Vec<Masks> {
        for engine in &mut self.0 {
            engine.set_scene(scene.clone());
            engine.set_size(PATHS_SIZE).unwrap();
        }
        let mut all = Vec::new();
        for &camera in cameras {
            let [(masks, answers), others @ ..] = self.0.each_mut().map(|engine| {
                engine.set_camera(camera).unwrap();
                let queries: Vec<_> = pixels(engine)
                    .into_iter()
                    .map(|at| Query::pixel(at).method(Method::Mrt))
                    .collect();
                (engine.masks().unwrap(), engine.pick_many(&queries).unwrap())
            });
            for (name, (other_masks, other_answers)) in NAMES[1..].iter().zip(others) {
                assert_same(&format!("IDs {name}"), &other_masks.ids, &masks.ids);
                assert_same(
                    &format!("triangles {name}"),
                    &triangles(&other_answers),
                    &triangles(&answers),
                );
                assert_same(
                    &format!("depths {name}"),
                    bytemuck::cast_slice(&other_masks.depth),
                    bytemuck::cast_slice(&masks.depth),
                );
            }
            let sample: Vec<_> = answers.into_iter().step_by(61).collect();
            for batch in sample.chunks(64) {
                let queries: Vec<_> = batch
                    .iter()
                    .map(|answer| Query::pixel(answer.at.unwrap()))
                    .collect();
                let picked = self.0[2].pick_many(&queries).unwrap();
                assert_same(
                    "picked IDs",
                    &picked.iter().map(id_of).collect::<Vec<_>>(),
                    &batch.iter().map(id_of).collect::<Vec<_>>(),
                );
                assert_same("picked triangles", &triangles(&picked), &triangles(batch));
            }
            all.push(masks);
        }
        all
    }

    /// As [`Self::agreed_masks`], for a scene of many objects.
    pub fn assert_agree(&mut self, scene: &Scene, cameras: &[Camera]) {
        let seen = self
            .agreed_masks(scene, cameras)
            .into_iter()
            .flat_map(|masks| masks.ids);
        assert!(distinct(seen).len() > 10, "too little is in view");
    }

    pub fn finish(self) {
        for engine in self.0 {
            hand_on(engine);
        }
    }
}

fn triangles(answers: &[Answer]) -> Vec<u32> {
    let triangle = |answer: &Answer| {
        answer
            .hit()
            .and_then(|hit| hit.triangle)
            .unwrap_or(u32::MAX)
    };
    answers.iter().map(triangle).collect()
}

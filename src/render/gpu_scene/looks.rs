//! What looks need on the GPU beside the scene: environments, and the colours that stand in for materials.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;

use super::upload::{Pool, Uploader};
use crate::gpu::{Queue, Result};
use crate::render::abi::{self, Address};
use crate::render::coloring::Coloring;
use crate::render::look::EnvironmentId;
use crate::scene::Environment;

/// The engine's copy.
#[derive(Default)]
pub(crate) struct LookAssets {
    pub environments: BTreeMap<EnvironmentId, Environment>,
    pub coloring: Option<Arc<Coloring>>,
    /// It rises with every change of those.
    pub revision: u64,
}

impl LookAssets {
    pub fn set_coloring(&mut self, coloring: Option<Arc<Coloring>>) {
        self.revision += u64::from(self.coloring.is_some() || coloring.is_some());
        self.coloring = coloring;
    }
}

#[derive(Default)]
pub(in crate::render) struct GpuLooks {
    environments: BTreeMap<EnvironmentId, Pool>,
    coloring: Option<(Arc<Coloring>, Pool)>,
    revision: u64,
}

impl GpuLooks {
    /// Returns whether anything has changed.
    pub fn update(&mut self, queue: &mut Queue, assets: &LookAssets) -> Result<bool> {
        if std::mem::replace(&mut self.revision, assets.revision) == assets.revision {
            return Ok(false);
        }
        let mut uploader = Uploader::new(queue);
        let mut upload = |name, words: &[u32]| {
            let mut pool = Pool::new(name);
            uploader.write(&mut pool, 0, words).map(|()| pool)
        };
        self.environments
            .retain(|id, _| assets.environments.contains_key(id));
        for (id, environment) in &assets.environments {
            if !self.environments.contains_key(id) {
                self.environments
                    .insert(*id, upload("an environment", &words_of(environment))?);
            }
        }
        let is_current = |(old, _): &(Arc<Coloring>, Pool)| {
            assets
                .coloring
                .as_ref()
                .is_some_and(|new| Arc::ptr_eq(old, new))
        };
        self.coloring = self.coloring.take().filter(is_current);
        if let (None, Some(coloring)) = (&self.coloring, &assets.coloring) {
            self.coloring = Some((coloring.clone(), upload("the colours", &coloring.words)?));
        }
        uploader.finish()?;
        Ok(true)
    }

    pub fn environment(&self, id: EnvironmentId) -> Option<Address> {
        self.environments.get(&id).map(Pool::address)
    }

    pub fn coloring(&self) -> Option<(&Coloring, Address)> {
        self.coloring
            .as_ref()
            .map(|(coloring, pool)| (&**coloring, pool.address()))
    }
}

/// As `passes/environment.glsl` describes them.
fn words_of(environment: &Environment) -> Vec<u32> {
    assert_eq!(environment.levels.len(), abi::ENVIRONMENT_LEVELS as usize);
    let mut words = vec![0; 2 * environment.levels.len()];
    for (number, level) in environment.levels.iter().enumerate() {
        words[2 * number] = words.len() as u32;
        words[2 * number + 1] = level.height as u32;
        words.extend(level.texels.iter().copied().map(shared_exponent));
    }
    words
}

/// Each colour is its nine bits times 2 to the power of the top five bits less 24.
fn shared_exponent(light: Vec3) -> u32 {
    const LARGEST: f32 = 511.0;
    let exponent = (light.max_element() / LARGEST)
        .log2()
        .ceil()
        .clamp(-24.0, 7.0);
    let [red, green, blue] = (light / exponent.exp2())
        .round()
        .min(Vec3::splat(LARGEST))
        .as_uvec3()
        .to_array();
    red | green << 9 | blue << 18 | ((exponent + 24.0) as u32) << 27
}

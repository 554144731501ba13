//! An engine that borrows its scene for each call, so that a scene outlives its renderers and may have several.

use std::{mem, process};

use vkpick::Engine;
use vkpick::scene::Scene;

use crate::contents::Contents;
use crate::error::Result;
use crate::light::Environments;
use crate::threads::claim_vulkan;

pub struct Drawer {
    /// Between calls, it holds an empty scene.
    engine: Engine,
    environments: Environments,
    /// The version of the scene that it has seen, if any.
    version: Option<u64>,
    /// The process in which it may have opened a device.
    vulkan_process: Option<u32>,
}

impl Drawer {
    pub fn new(engine: Engine) -> Self {
        Self {
            engine,
            environments: Environments::default(),
            version: None,
            vulkan_process: None,
        }
    }

    /// Comes before any call that uses the GPU.
    pub fn claim_vulkan(&mut self) -> Result<()> {
        claim_vulkan()?;
        self.vulkan_process = Some(process::id());
        Ok(())
    }

    pub fn borrow<'a>(&'a mut self, contents: &'a mut Contents) -> Loan<'a> {
        contents.free_unused();
        self.environments.forget_dropped(&mut self.engine);
        // Another renderer has taken changes that this one never saw. An engine reads a clone afresh.
        if self
            .version
            .is_some_and(|seen| seen != contents.taken_version)
        {
            contents.scene = contents.scene.clone();
        }
        contents.taken_version = contents.version;
        self.version = Some(contents.version);
        mem::swap(self.engine.scene_mut(), &mut contents.scene);
        Loan {
            engine: &mut self.engine,
            environments: &mut self.environments,
            contents,
        }
    }
}

impl Drop for Drawer {
    fn drop(&mut self) {
        // Closing a parent's device would wait for threads that a forked child does not have.
        if self
            .vulkan_process
            .is_some_and(|owner| owner != process::id())
        {
            mem::forget(mem::replace(&mut self.engine, Engine::new(Scene::new())));
        }
    }
}

/// An engine while it has the scene. Even a panic gives the scene back.
pub struct Loan<'a> {
    pub engine: &'a mut Engine,
    pub environments: &'a mut Environments,
    pub contents: &'a mut Contents,
}

impl Loan<'_> {
    /// Ends a call. It may have left changes in the scene, as putting it back after a pose does.
    pub fn take_changes(&mut self) {
        // Lending its trees makes an engine take them. Failing that, they count as one more edit.
        if self.engine.ray_caster().is_err() {
            self.contents.version += 1;
        }
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        mem::swap(self.engine.scene_mut(), &mut self.contents.scene);
    }
}

//! STEP, through `vkpick-step`: a small program on OpenCASCADE, whose source is in `step/`.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use glam::DVec3;

use super::assembly;
use super::error::{Fault, Result};
use super::isolated::{Input, Output};
use super::job::Job;
use super::source::Span;
use crate::scene::Scene;

const PROGRAM: &str = "vkpick-step";

pub(super) fn load(scene: &mut Scene, job: &Job, file: Span) -> Result<()> {
    job.set_axes(Some(1.0), Some(DVec3::Z));
    job.decoder.without_code_page().with_text(file, |text| {
        assembly::check_ending(text)?;
        let mut command = Command::new(program()?);
        let input = Input::new(job, text)?;
        if input.is_copy() || !job.side_files.may_reach_anywhere() {
            command.arg("--alone");
        }
        assembly::load(scene, job, Output::of_program(job, command, input)?)
    })
}

/// The one that `VKPICK_STEP` names, else one beside this program, else one on the `PATH`.
fn program() -> Result<PathBuf> {
    if let Some(named) = env::var_os("VKPICK_STEP") {
        return Ok(named.into());
    }
    let own_folder = env::current_exe()
        .ok()
        .and_then(|own| Some(own.parent()?.to_owned()));
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = own_folder.into_iter().chain(env::split_paths(&path));
    let mut programs = folders.map(|folder| {
        folder
            .join(PROGRAM)
            .with_extension(env::consts::EXE_EXTENSION)
    });
    programs.find(|program| program.is_file()).ok_or_else(|| {
        Fault::Unsupported(format!("STEP is read by {PROGRAM}, which is not installed: run scripts/install-step in vkpick's source"))
    })
}

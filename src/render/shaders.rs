//! Every pipeline, compiled when it is first needed and for only the features in use.

use std::collections::HashMap;
use std::sync::Arc;

use ash::vk;

use super::features::{self, COVERAGE, POSE, SHADING};
use super::targets::{COLOR_FORMAT, KEY_FORMAT, SILHOUETTE_FORMAT, VISIBILITY_FORMAT};
use crate::gpu::{DepthUse, GraphicsDescription, Pipeline, PipelineLayout, Result};
use crate::pick::DEBUG_FORMAT;

macro_rules! spirv {
    ($name:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".spv")).as_slice()
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Shader {
    Pick,
    PickDebug,
    Visibility,
    ListedVisibility,
    Disputed,
    Glass,
    Silhouette,
    ColorKey,
    SieveTest,
    SieveScan,
    SieveList,
    ContestOpen,
    Contest,
    Shade,
    Backdrop,
    Composite,
    IdView,
    Highlight,
    ReadHits,
    RegionVisible,
    RegionThrough,
    RegionResult,
    Flock,
    FlockCull,
}

pub(super) struct Shaders {
    /// What the scene and the look use now.
    pub features: u32,
    pub layout: PipelineLayout,
    atomics64: bool,
    compiled: HashMap<(Shader, u32), Arc<Pipeline>>,
}

impl Shaders {
    pub fn new(layout: PipelineLayout, atomics64: bool) -> Self {
        Self {
            features: 0,
            layout,
            atomics64,
            compiled: HashMap::new(),
        }
    }

    pub fn get(&mut self, shader: Shader) -> Result<Arc<Pipeline>> {
        let relevant = match shader {
            Shader::Pick
            | Shader::PickDebug
            | Shader::Visibility
            | Shader::ListedVisibility
            | Shader::Disputed
            | Shader::Silhouette
            | Shader::ColorKey => COVERAGE,
            Shader::Glass => SHADING,
            Shader::Shade => (SHADING | features::SSAO | features::GRID) & !features::SECTIONS,
            Shader::SieveTest | Shader::FlockCull | Shader::ReadHits => POSE,
            Shader::Contest => POSE | features::ALPHA | features::SECTIONS,
            Shader::RegionThrough => POSE | features::SECTIONS,
            Shader::Backdrop => features::GRID,
            Shader::Composite => features::HIGHLIGHTS,
            _ => 0,
        };
        let own = match shader {
            Shader::ListedVisibility => features::ONLY_LISTS,
            Shader::Backdrop => features::ONLY_BACKDROP,
            _ => 0,
        };
        let key = (shader, self.features & relevant | own);
        if let Some(pipeline) = self.compiled.get(&key) {
            return Ok(pipeline.clone());
        }
        let pipeline = Arc::new(self.compile(shader, key.1)?);
        self.compiled.insert(key, pipeline.clone());
        Ok(pipeline)
    }

    fn compile(&self, shader: Shader, features: u32) -> Result<Pipeline> {
        let compute = |code| Pipeline::compute(&self.layout, code, features);
        let surfaces = |fragment, color: Option<vk::Format>, depth| {
            let (vertex, blend) = (spirv!("surface.vert"), shader == Shader::Glass);
            Pipeline::graphics(
                &self.layout,
                &GraphicsDescription {
                    vertex,
                    fragment,
                    color,
                    depth,
                    blend,
                },
                features,
            )
        };
        let (pick, pick_debug) = match self.atomics64 {
            true => (
                spirv!("pick.frag.atomic64"),
                spirv!("pick.frag.atomic64.debug"),
            ),
            false => (spirv!("pick.frag"), spirv!("pick.frag.debug")),
        };
        match shader {
            Shader::Pick => surfaces(pick, None, DepthUse::None),
            Shader::PickDebug => surfaces(pick_debug, Some(DEBUG_FORMAT), DepthUse::TestAndWrite),
            Shader::Visibility | Shader::ListedVisibility => surfaces(
                spirv!("visibility.frag"),
                Some(VISIBILITY_FORMAT),
                DepthUse::TestAndWrite,
            ),
            Shader::Disputed => surfaces(
                spirv!("disputed.frag"),
                Some(VISIBILITY_FORMAT),
                DepthUse::TestAndWrite,
            ),
            Shader::Glass => surfaces(spirv!("glass.frag"), Some(COLOR_FORMAT), DepthUse::Test),
            Shader::Silhouette => surfaces(
                spirv!("silhouette.frag"),
                Some(SILHOUETTE_FORMAT),
                DepthUse::None,
            ),
            Shader::ColorKey => surfaces(
                spirv!("color_key.frag"),
                Some(KEY_FORMAT),
                DepthUse::TestAndWrite,
            ),
            Shader::SieveTest => compute(spirv!("sieve_test.comp")),
            Shader::SieveScan => compute(spirv!("sieve_scan.comp")),
            Shader::SieveList => compute(spirv!("sieve_list.comp")),
            Shader::ContestOpen => compute(spirv!("contest_open.comp")),
            Shader::Contest => compute(spirv!("contest.comp")),
            Shader::Shade | Shader::Backdrop => compute(spirv!("shade.comp")),
            Shader::Composite => compute(spirv!("composite.comp")),
            Shader::IdView => compute(spirv!("id_view.comp")),
            Shader::Highlight => compute(spirv!("highlight.comp")),
            Shader::ReadHits => compute(spirv!("read_hits.comp")),
            Shader::RegionVisible => compute(spirv!("region_visible.comp")),
            Shader::RegionThrough => compute(spirv!("region_through.comp")),
            Shader::RegionResult => compute(spirv!("region_result.comp")),
            Shader::Flock => compute(spirv!("flock.comp")),
            Shader::FlockCull => compute(spirv!("flock_cull.comp")),
        }
    }
}

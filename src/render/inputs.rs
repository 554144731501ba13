//! What is drawn, and from where.

use super::Look;
use crate::scene::{Scene, View};
use crate::spatial::Spatial;

#[derive(Clone, Copy)]
pub(crate) struct FrameInputs<'a> {
    pub scene: &'a Scene,
    pub spatial: &'a Spatial,
    pub view: &'a View,
    pub look: &'a Look,
}

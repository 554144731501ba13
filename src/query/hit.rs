//! What a query finds.

use std::num::NonZeroU32;
use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::Pixel;

/// Names an object. In masks and in the command's output, 0 stands for "nothing", so it is never an ID.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(NonZeroU32);

impl ObjectId {
    /// The ID with this number, or `None` for 0.
    pub fn new(number: u32) -> Option<Self> {
        NonZeroU32::new(number).map(Self)
    }

    /// The ID's number.
    pub fn get(self) -> u32 {
        self.0.get()
    }
}

impl std::fmt::Display for ObjectId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// A point on an object. What does not apply, or what the method cannot know, is `None`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The object that was hit.
    pub id: ObjectId,
    /// Its name.
    pub name: Option<Arc<str>>,
    /// Its glTF node index.
    pub node: Option<u32>,
    /// Its index among that node's instances.
    pub instance: Option<u32>,
    /// The primitive's index within the glTF mesh, or within a mesh that was built in code from several.
    pub primitive: Option<u32>,
    /// The triangle's index within the primitive, in file order. The scene may store the triangles in another order:
    /// [`Scene::element`](crate::scene::Scene::element) finds this one there.
    pub triangle: Option<u32>,
    /// The source polygon, from 0 within the object, for OBJ and PLY.
    pub face: Option<u32>,
    /// The weights of the triangle's corners, in the file's vertex order.
    pub barycentric: Option<DVec3>,
    /// The point, in world space and in the pose drawn.
    pub position: DVec3,
    /// The triangle's unit normal in world space, turned toward the eye.
    pub normal: Option<DVec3>,
    /// The first set of texture coordinates, untransformed.
    pub uv: Option<DVec2>,
    /// How far `position` is from the eye, or from a ray's origin.
    pub distance: f64,
    /// For a query with a radius: how many pixels from the centre the object was found.
    pub pixel_distance: Option<f64>,
    /// For the proxy methods: the name of the caller's proxy that was hit.
    pub proxy: Option<Arc<str>>,
    pub(crate) source: HitSource,
}

/// The revision of the mesh that was hit, and the element index there. Equal hits in two scenes differ in this, so it
/// takes no part in comparing or printing them.
#[derive(Clone, Copy)]
pub(crate) struct HitSource(pub Option<(u32, u32)>);

impl PartialEq for HitSource {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::fmt::Debug for HitSource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("..")
    }
}

impl Hit {
    pub(crate) fn new(id: ObjectId, position: DVec3, distance: f64) -> Self {
        Self {
            id,
            name: None,
            node: None,
            instance: None,
            primitive: None,
            triangle: None,
            face: None,
            barycentric: None,
            position,
            normal: None,
            uv: None,
            distance,
            pixel_distance: None,
            proxy: None,
            source: HitSource(None),
        }
    }
}

/// The result of a [`Query`](super::Query).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Answer {
    /// The pixel that was asked about; `None` for a region.
    pub at: Option<Pixel>,
    /// A pixel query's hits, best first. Empty for a miss, and for a region.
    pub hits: Vec<Hit>,
    /// Every object found: a region's sorted by ID, a pixel's in the order of `hits`.
    pub objects: Vec<ObjectId>,
}

impl Answer {
    /// The best hit of a pixel query.
    pub fn hit(&self) -> Option<&Hit> {
        self.hits.first()
    }

    pub(crate) fn of_pixel(at: Pixel, hits: Vec<Hit>) -> Self {
        Self {
            at: Some(at),
            objects: hits.iter().map(|hit| hit.id).collect(),
            hits,
        }
    }

    pub(crate) fn of_region(mut objects: Vec<ObjectId>) -> Self {
        objects.sort_unstable();
        Self {
            at: None,
            hits: Vec::new(),
            objects,
        }
    }
}

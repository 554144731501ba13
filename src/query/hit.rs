//! What a query finds.

use std::num::NonZeroU32;
use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::{ElementSet, Level, Part, Pixel, Snap};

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
    /// The triangle's, line's or point's index within the primitive, in file order.
    pub element: Option<u32>,
    /// That element's vertices, by their numbers in the file and in its order. For a snapped hit: the vertex, or the
    /// edge's two in rising order.
    pub vertices: Vertices,
    /// Whether it is on a cut face, which has no element.
    pub cap: bool,
    /// What it was moved onto, if it was.
    pub snap: Option<Snap>,
    pub(crate) source: Option<HitSource>,
}

/// Up to three vertex indices. It reads as a slice.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Vertices {
    indices: [u32; 3],
    count: u8,
}

impl std::ops::Deref for Vertices {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.indices[..self.count.into()]
    }
}

impl Vertices {
    /// Of the first three indices.
    pub(crate) fn of(indices: impl IntoIterator<Item = u32>) -> Self {
        let mut vertices = Self::default();
        for (place, index) in vertices.indices.iter_mut().zip(indices) {
            *place = index;
            vertices.count += 1;
        }
        vertices
    }
}

impl std::fmt::Debug for Vertices {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (**self).fmt(f)
    }
}

/// Where a hit is in the stored mesh. Equal hits in two scenes differ in this, so it takes no part in comparing or
/// printing them.
#[derive(Clone, Copy)]
pub(crate) struct HitSource {
    /// The mesh's.
    pub revision: u32,
    pub element_index: u32,
    /// The vertex or the edge of the file's that the hit was moved onto.
    pub snapped: Option<Part>,
    /// The element's corners at the ends of the edge that it was moved onto, also on a cut face.
    pub edge: Option<[u8; 2]>,
}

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
            element: None,
            vertices: Vertices::default(),
            cap: false,
            snap: None,
            source: None,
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
    /// What was found at the query's [level](super::Query::level), if that is below the object.
    pub elements: ElementSet,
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
            elements: ElementSet::default(),
        }
    }

    /// Adds the part that the best hit stands for at a level.
    pub(crate) fn at_level(mut self, level: Level) -> Self {
        let Some((hit, source)) = self.hits.first().and_then(|hit| Some((hit, hit.source?))) else {
            return self;
        };
        let part = match level {
            Level::Object => None,
            Level::Element => (!hit.cap).then_some(Part::Element(source.element_index)),
            Level::Edge | Level::Vertex => source.snapped,
        };
        self.elements
            .insert(hit.id, source.revision, Vec::from_iter(part));
        self
    }

    pub(crate) fn of_elements(elements: ElementSet) -> Self {
        Self {
            objects: elements.objects().collect(),
            elements,
            ..Self::default()
        }
    }

    pub(crate) fn of_region(mut objects: Vec<ObjectId>) -> Self {
        objects.sort_unstable();
        Self {
            at: None,
            hits: Vec::new(),
            objects,
            elements: ElementSet::default(),
        }
    }
}

//! What to look for, and by which method.

use super::{Level, ObjectId, Pixel, Region, Snap};

/// How far a pick of an edge or a vertex reaches, unless it says.
const DEFAULT_REACH: f64 = 10.0;
const LONGEST_REACH: f64 = 1000.0;

/// How a query is answered. `docs/methods.md` compares them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// The pick pass, drawing only what may cover the pixel. Exact.
    #[default]
    Ssbo,
    /// The pick pass, drawing everything. The baseline.
    SsboFull,
    /// The IDs that the frame wrote; no further draw while the view stands still.
    Mrt,
    /// A window of an ID image that is drawn for the query, at a scale of its own, and copied back.
    Color,
    /// A ray against the triangles, on the CPU.
    Ray,
    /// A ray against bounding spheres, on the CPU.
    Sphere,
    /// A ray against oriented bounding boxes, on the CPU.
    Box,
    /// A ray against bounding capsules, on the CPU.
    Capsule,
}

impl Method {
    /// Every method.
    pub const ALL: &[Self] = &[
        Self::Ssbo,
        Self::SsboFull,
        Self::Mrt,
        Self::Color,
        Self::Ray,
        Self::Sphere,
        Self::Box,
        Self::Capsule,
    ];

    /// The name that the command line uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ssbo => "ssbo",
            Self::SsboFull => "ssbo-full",
            Self::Mrt => "mrt",
            Self::Color => "color",
            Self::Ray => "ray",
            Self::Sphere => "sphere",
            Self::Box => "box",
            Self::Capsule => "capsule",
        }
    }

    /// Whether the method runs on the CPU, and so needs no Vulkan driver.
    pub fn runs_on_cpu(self) -> bool {
        matches!(self, Self::Ray | Self::Sphere | Self::Box | Self::Capsule)
    }
}

impl std::fmt::Display for Method {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

/// Which objects a query considers. It passes through the others as if they were not there.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Filter {
    /// An object is considered if it is on one of these layers. All by default.
    pub layers: u32,
    /// Objects to pass through, such as the one being dragged.
    pub exclude: Vec<ObjectId>,
    /// Whether objects respond as they do to hovering, rather than to clicks.
    pub hover: bool,
}

impl Default for Filter {
    fn default() -> Self {
        Self {
            layers: u32::MAX,
            exclude: Vec::new(),
            hover: false,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Target {
    Pixel(Pixel),
    Region(Region),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Snapping {
    /// The first that is in reach wins.
    pub kinds: Vec<Snap>,
    pub within: f64,
}

/// A question about what is at a pixel or in a region.
///
/// ```
/// use vkpick::{Method, Query, Rect};
/// let nearest = Query::pixel((640, 360));
/// let stack = Query::pixel((640, 360)).all().method(Method::Ray);
/// let x_ray = Query::region(Rect::new((0, 0), (99, 99))).through();
/// assert!(nearest.conflict().or(stack.conflict()).or(x_ray.conflict()).is_none());
/// assert!(x_ray.method(Method::Mrt).conflict().is_some());
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub(crate) target: Target,
    pub(crate) method: Method,
    pub(crate) filter: Filter,
    pub(crate) all: bool,
    pub(crate) capacity: Option<u32>,
    pub(crate) radius: Option<f64>,
    pub(crate) through: bool,
    pub(crate) enclosed: bool,
    pub(crate) scale: f64,
    pub(crate) dominant: Option<u32>,
    pub(crate) level: Level,
    pub(crate) snap: Option<Snapping>,
}

impl Query {
    /// The nearest surface at a pixel. A pixel outside the image is a miss.
    pub fn pixel(at: impl Into<Pixel>) -> Self {
        Self::new(Target::Pixel(at.into()))
    }

    /// The objects visible in a region.
    pub fn region(region: impl Into<Region>) -> Self {
        Self::new(Target::Region(region.into()))
    }

    fn new(target: Target) -> Self {
        Self {
            target,
            method: Method::default(),
            filter: Filter::default(),
            all: false,
            capacity: None,
            radius: None,
            through: false,
            enclosed: false,
            scale: 1.0,
            dominant: None,
            level: Level::Object,
            snap: None,
        }
    }

    /// Answers by this method.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// For a pixel: every object under it, each once, near to far.
    pub fn all(self) -> Self {
        Self { all: true, ..self }
    }

    /// For [`all`](Self::all), asked without waiting: how many surfaces to make room for; 1024 by default, at most 2^20.
    /// If more cover the pixel, the ticket fails and says how many. A blocking query finds its own room.
    pub fn capacity(self, surfaces: u32) -> Self {
        Self {
            capacity: Some(surfaces),
            ..self
        }
    }

    /// For a pixel: every object visible within `pixels` of it, closest to it first and then nearest first.
    pub fn radius(self, pixels: f64) -> Self {
        Self {
            radius: Some(pixels),
            ..self
        }
    }

    /// For a region: also objects that are occluded, or too small to cover a pixel's centre.
    pub fn through(self) -> Self {
        Self {
            through: true,
            ..self
        }
    }

    /// For a region: only objects that lie wholly inside, occluded and off-screen parts counted.
    pub fn enclosed(self) -> Self {
        Self {
            enclosed: true,
            ..self
        }
    }

    /// Also finds elements, edges or vertices, for [`Answer::elements`](crate::Answer::elements). A highlight then
    /// changes the [selected elements](crate::Engine::selected_elements) instead of the objects.
    ///
    /// At a pixel, an edge or a vertex is found by [snapping](Self::snap), within 10 pixels unless that says otherwise.
    /// In a region, an edge needs both its ends inside; it is visible if they and its middle are.
    pub fn level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// For a pixel: moves the hit to the visible vertex, or the point on a visible edge, that is closest on screen,
    /// within so many pixels. The first of `kinds` that is in reach wins. With none, it is the plain hit or miss.
    pub fn snap(self, kinds: &[Snap], within: f64) -> Self {
        let kinds = kinds.to_vec();
        Self {
            snap: Some(Snapping { kinds, within }),
            ..self
        }
    }

    /// How a pixel query snaps, if it does.
    pub(crate) fn snapping(&self) -> Option<Snapping> {
        let kind = match self.level {
            Level::Edge => Snap::Edge,
            Level::Vertex => Snap::Vertex,
            Level::Object | Level::Element => return self.snap.clone(),
        };
        let within = self.snap.as_ref().map_or(DEFAULT_REACH, |snap| snap.within);
        self.at().map(|_| Snapping {
            kinds: vec![kind],
            within,
        })
    }

    /// Whether some of its work is done on the CPU, whatever its method.
    pub(crate) fn reads_geometry(&self) -> bool {
        let looks_behind = self.level == Level::Element && (self.through || self.enclosed);
        self.snap.is_some() || looks_behind || matches!(self.level, Level::Edge | Level::Vertex)
    }

    /// Considers only objects on one of these layers.
    pub fn layers(mut self, layers: u32) -> Self {
        self.filter.layers = layers;
        self
    }

    /// Passes through these objects.
    pub fn exclude(mut self, objects: impl IntoIterator<Item = ObjectId>) -> Self {
        self.filter.exclude.extend(objects);
        self
    }

    /// Makes objects respond as they do to hovering, rather than to clicks.
    pub fn hover(mut self) -> Self {
        self.filter.hover = true;
        self
    }

    /// For [`Method::Color`]: draws at this fraction of the resolution, above 0 and at most 1.
    pub fn scale(self, scale: f64) -> Self {
        Self { scale, ..self }
    }

    /// For [`Method::Color`]: answers with the commonest object within `reach` pixels to each side.
    pub fn dominant(self, reach: u32) -> Self {
        Self {
            dominant: Some(reach),
            ..self
        }
    }

    /// The pixel of a pixel query.
    pub(crate) fn at(&self) -> Option<Pixel> {
        if let Target::Pixel(at) = self.target {
            Some(at)
        } else {
            None
        }
    }

    /// Why this query cannot be answered in any scene, if its options do not go together.
    pub fn conflict(&self) -> Option<&'static str> {
        let region = matches!(self.target, Target::Region(_));
        let one_surface = matches!(self.method, Method::Mrt | Method::Color);
        let color_options = self.scale != 1.0 || self.dominant.is_some();
        let is_proxy = self.method.runs_on_cpu() && self.method != Method::Ray;
        let below_object = self.level != Level::Object || self.snap.is_some();
        let rules = [
            (
                region && self.snap.is_some(),
                "`snap` applies to a pixel, not to a region",
            ),
            (
                below_object && (self.all || self.radius.is_some()),
                "snapping and elements apply to the nearest hit, not to `all` or `radius`",
            ),
            (
                below_object && (is_proxy || color_options),
                "snapping and elements need exact geometry: use ssbo or ray",
            ),
            (
                self.level == Level::Element && !region && self.method == Method::Color,
                "color cannot tell the element at a pixel: use ssbo",
            ),
            (
                self.snap
                    .as_ref()
                    .is_some_and(|snap| !(0.0..=LONGEST_REACH).contains(&snap.within)),
                "a snap reaches from 0 to 1000 pixels",
            ),
            (
                region && (self.all || self.radius.is_some()),
                "`all` and `radius` apply to a pixel, not to a region",
            ),
            (
                !region && (self.through || self.enclosed),
                "`through` and `enclosed` apply to a region, not to a pixel",
            ),
            (
                self.all && self.radius.is_some(),
                "`all` looks behind one pixel and `radius` beside it: choose one",
            ),
            (
                self.radius.is_some_and(|r| !(r >= 0.0 && r.is_finite())),
                "the radius must be a number from 0 up",
            ),
            (
                self.capacity.is_some_and(|surfaces| surfaces > 1 << 20),
                "the capacity can be at most 1,048,576 surfaces",
            ),
            (
                !(self.scale > 0.0 && self.scale <= 1.0),
                "the pick scale must be above 0 and at most 1",
            ),
            (
                one_surface && (self.all || self.through || self.enclosed),
                "mrt and color keep only the nearest surface, so they cannot see hidden parts: use ssbo",
            ),
            (
                self.method.runs_on_cpu() && (self.through || self.enclosed) && !below_object,
                "`through` and `enclosed` are tested on the GPU: use ssbo",
            ),
            (
                color_options && (self.method != Method::Color || region || self.radius.is_some()),
                "a pick scale and a dominant window apply only to the color method at a single pixel",
            ),
            (
                matches!(&self.target, Target::Region(region) if !region.is_valid()),
                "a circle needs a radius from 0 up, a lasso at least three points, all finite, and a mask a value for each pixel",
            ),
        ];
        rules
            .into_iter()
            .find_map(|(broken, reason)| broken.then_some(reason))
    }
}

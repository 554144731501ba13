//! Requests and their answers.

use super::Error;
use crate::query::{Pixel, Rect};

/// The IDs that a rectangle has room for, unless it says otherwise. They hold an eighth of the default pick buffer.
const RECT_CAPACITY: u32 = 1 << 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Nearest,
    All { capacity: u32 },
    Rect { capacity: u32 },
    Mask { capacity: u32 },
    Closest { centre: Pixel, radius: u16 },
}

/// What to pick. Pixels are the framebuffer's, not the viewport's; one outside the viewport is a miss.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    pub(super) area: Rect,
    pub(super) kind: Kind,
}

/// One surface at one pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The shader's ID. All 32 bits count, and 0 is an ID like any other.
    pub id: u32,
    /// `gl_FragCoord.z`, or the depth that the shader gave.
    pub depth: f32,
    /// The pixel. In a region, it is the one at which this ID is nearest.
    pub pixel: Pixel,
    /// The shader's payload. Zeros if it gave none, and for a region.
    pub payload: [u32; 12],
}

/// Where a ticket stands. All but `Pending` end it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Status {
    /// It is not recorded yet, or its frame has not finished.
    Pending,
    /// Nothing is there.
    Miss,
    /// The answer to [`Request::nearest`] or [`Request::closest`].
    Hit(Hit),
    /// The answer to [`Request::all`], [`Request::rect`] or a mask: each ID once, at its nearest, near to far. Never empty.
    Hits(Vec<Hit>),
    /// There is no answer.
    Failed(Error),
}

impl Request {
    /// The nearest surface at a pixel. It draws twice (three times without 64-bit atomics), and never overflows.
    pub fn nearest(at: impl Into<Pixel>) -> Self {
        Self {
            area: at.into().into(),
            kind: Kind::Nearest,
        }
    }

    /// Every ID at a pixel, from one round of drawing. If more than `capacity` fragments reach the pixel, it fails
    /// with [`Error::Overflow`], which says how many did.
    pub fn all(at: impl Into<Pixel>, capacity: u32) -> Self {
        Self {
            area: at.into().into(),
            kind: Kind::All { capacity },
        }
    }

    /// Every ID that is the nearest at some pixel of a rectangle. It draws as often as [`nearest`](Self::nearest).
    ///
    /// After [`reserve_regions`](super::Picker::reserve_regions) it is drawn in device memory, and has room for
    /// 32,768 IDs; see [`capacity`](Self::capacity). Until then it never overflows, but each of its fragments makes
    /// an atomic operation on host memory, which a discrete GPU reaches over its bus.
    pub fn rect(area: Rect) -> Self {
        Self {
            area,
            kind: Kind::Rect {
                capacity: RECT_CAPACITY,
            },
        }
    }

    /// The visible surface at the covered pixel that is closest to `at`, and at most `radius` pixels from it. Of
    /// equally close pixels, the one with the nearest surface wins.
    /// It needs [`reserve_regions`](super::Picker::reserve_regions).
    pub fn closest(at: impl Into<Pixel>, radius: u16) -> Self {
        let centre = at.into();
        Self {
            area: Rect::around(centre, radius.into()),
            kind: Kind::Closest { centre, radius },
        }
    }

    /// The same request with other room, such as [`Error::Overflow`] asks for. One for a single hit stays as it is.
    #[must_use]
    pub fn capacity(mut self, room: u32) -> Self {
        if let Kind::All { capacity } | Kind::Rect { capacity } = &mut self.kind {
            *capacity = room;
        }
        self
    }

    /// The pixels that the request is for.
    pub fn area(&self) -> Rect {
        self.area
    }
}

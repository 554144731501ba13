//! The pixels of one tile, as triangles compete for them. Four neighbours in a row are handled at once.

use glam::{IVec2, Vec2, Vec2Swizzles, Vec4, Vec4Swizzles};

use crate::query::Rect;

/// A slot and an address, which sort in draw order.
pub(super) type Triangle = [u32; 2];

/// The doubts are thinned out when there are this many, so that coincident layers take bounded memory.
const MOST_DOUBTS: usize = 1 << 20;

/// Bounds the relative error of the products that a depth's slope comes from, here and in the rasteriser.
const SLOPE_ROUNDING: f32 = 4.0 * f32::EPSILON;

const COLUMNS: Vec4 = Vec4::new(0.0, 1.0, 2.0, 3.0);

/// How far the rasteriser's corners may be from those given.
#[derive(Clone, Copy)]
pub(super) struct Margins {
    /// In pixels, along x and along y.
    pub place: f32,
    pub depth: f32,
}

/// Four pixels. The final depth of each is between its floor and its ceiling.
#[derive(Clone, Copy, Default)]
struct Four {
    floors: Vec4,
    ceilings: Vec4,
    /// The bits of an index into `entrants`, where one triangle is surely in front of all others. Elsewhere 0.
    owners: Vec4,
}

/// A triangle that may win a pixel, if the floor there ends up no higher than `most`.
struct Doubt {
    entrant: u32,
    pixel: u32,
    most: f32,
}

pub(super) struct Tile {
    first: IVec2,
    last: IVec2,
    fours_across: usize,
    fours: Vec<Four>,
    /// The triangles that own a pixel or are in doubt, or once were. The first stands for none, and for glass.
    entrants: Vec<Triangle>,
    doubts: Vec<Doubt>,
    to_draw: Vec<Triangle>,
    all_disputed: bool,
}

impl Tile {
    pub fn new(area: Rect) -> Self {
        let [first, last] = [area.min(), area.max()].map(|pixel| IVec2::new(pixel.x, pixel.y));
        let fours_across = area.width().div_ceil(4) as usize;
        let fours = vec![Four::default(); fours_across * area.height() as usize];
        let (entrants, doubts, to_draw) = (vec![[u32::MAX, 0]], Vec::new(), Vec::new());
        Self {
            first,
            last,
            fours_across,
            fours,
            entrants,
            doubts,
            to_draw,
            all_disputed: false,
        }
    }

    /// The x and y of the first, and then of the last, of the tile's pixels whose centres are in a box.
    /// There are none if the first is beyond the last.
    #[inline]
    pub fn pixels_within(&self, low: Vec2, high: Vec2) -> Vec4 {
        // Adding and subtracting this rounds to a whole number, so these are a ceiling and a floor, but for ties.
        const ROUNDER: f32 = 12_582_912.0;
        let edges = Vec4::from((low, high - 1.0)) + ROUNDER - ROUNDER;
        let [first, last] = [self.first, self.last].map(|pixel| pixel.as_vec2());
        edges
            .max(Vec4::from((first, Vec2::MIN)))
            .min(Vec4::from((Vec2::MAX, last)))
    }

    /// Enters a triangle for the [`pixels`](Self::pixels_within) of its box. Its corners are in pixels, with the depth
    /// in z. Only a `solid` one hides what is behind it. Glass has no `triangle`: it only disputes pixels.
    #[inline]
    pub fn enter(
        &mut self,
        triangle: Option<Triangle>,
        [a, b, c]: [Vec4; 3],
        margins: Margins,
        solid: bool,
        pixels: Vec4,
    ) {
        let [left, top, right, bottom] = self.within(pixels);
        // The first three lanes are the edge functions, positive inside, from the first pixel of the first four.
        let start = (self.first + IVec2::new(left as i32 & !3, top as i32)).as_vec2() + 0.5;
        let (x, y) = (
            Vec4::new(a.x, b.x, c.x, a.x) - start.x,
            Vec4::new(a.y, b.y, c.y, a.y) - start.y,
        );
        let area = (b - a).xy().perp_dot((c - a).xy());
        let inward = 1.0_f32.copysign(area);
        let (across, down) = ((y - y.yzxw()) * inward, (x.yzxw() - x) * inward);
        let (edges, tolerance) = (
            -(across * x + down * y),
            (across.abs() + down.abs()) * margins.place,
        );

        // A sliver's depth depends too much on how its corners round, so it may be anywhere.
        let outline = (across.abs() + down.abs()).element_sum();
        let is_sliver = area.abs() <= 0.25 * margins.place * outline;
        let rises = Vec4::new(c.z - a.z, 0.0, b.z - a.z, 0.0);
        let slope = if is_sliver {
            Vec2::ZERO
        } else {
            Vec2::new(across.dot(rises), down.dot(rises)) / area.abs()
        };
        // Snapping moves the plane sideways, and the slope of a long, thin triangle rounds badly.
        let tilt = SLOPE_ROUNDING * rises.abs().element_sum() * outline * outline / area.abs();
        let slack = 2.0 * margins.place * slope.abs().element_sum() + tilt + margins.depth;
        let slack = if is_sliver { f32::INFINITY } else { slack };
        let depth = a.z - slope.x * x.x - slope.y * y.x;

        let entrant = triangle.map_or(0, |_| self.entrants.len() as u32);
        self.entrants.extend(triangle);
        let (owner, mut is_named) = (Vec4::splat(f32::from_bits(entrant)), 0);
        let sure_beyond = if solid { tolerance } else { Vec4::INFINITY };
        for four in left / 4..right / 4 + 1 {
            let columns = COLUMNS + (4 * (four - left / 4)) as f32;
            for row in top..bottom + 1 {
                let rows = (row - top) as f32;
                let at_start = edges + down * rows;
                let ab = at_start.xxxx() + across.xxxx() * columns;
                let bc = at_start.yyyy() + across.yyyy() * columns;
                let ca = at_start.zzzz() + across.zzzz() * columns;
                let beyond = |by: Vec4| (ab - by.xxxx()).min(bc - by.yyyy()).min(ca - by.zzzz());
                let (may, sure) = (
                    beyond(-tolerance).cmpge(Vec4::ZERO),
                    beyond(sure_beyond).cmpgt(Vec4::ZERO),
                );
                let middle = columns * slope.x + (depth + slope.y * rows);
                let (least, most) = (
                    Vec4::select(sure, middle - slack, Vec4::ZERO),
                    (middle + slack).max(Vec4::ZERO),
                );

                let index = row * self.fours_across + four;
                let pixels = &mut self.fours[index];
                let (wins, matters) = (
                    least.cmpgt(pixels.ceilings),
                    may & most.cmpge(pixels.floors),
                );
                pixels.owners = Vec4::select(wins, owner, pixels.owners);
                pixels.ceilings = Vec4::select(wins, most, pixels.ceilings);
                pixels.floors = pixels.floors.max(least);
                is_named |= matters.bitmask();
                let disputed = (matters & !wins).bitmask();
                if disputed != 0 {
                    self.dispute(entrant, index, disputed, most);
                }
            }
        }
        self.entrants
            .truncate(self.entrants.len() - usize::from((entrant != 0) & (is_named == 0)));
    }

    /// Has a triangle drawn that may be anywhere, so that none of the tile's pixels can be settled.
    pub fn enter_unknown(&mut self, triangle: Option<Triangle>) {
        self.to_draw.extend(triangle);
        if !std::mem::replace(&mut self.all_disputed, true) {
            (0..self.fours.len()).for_each(|index| self.dispute(0, index, 0b1111, Vec4::INFINITY));
        }
    }

    /// Writes the pixels row by row, as the visibility image and the depth image hold them.
    /// Returns the triangles that must be drawn over those, in no order and some more than once.
    pub fn finish(mut self, shown: &mut [[u32; 2]], depths: &mut [f32]) -> Vec<Triangle> {
        let width = (self.last.x - self.first.x) as usize + 1;
        let rows = shown
            .chunks_exact_mut(width)
            .zip(depths.chunks_exact_mut(width));
        for (fours, (shown, depths)) in self.fours.chunks_exact(self.fours_across).zip(rows) {
            for (column, (shown, depth)) in shown.iter_mut().zip(depths).enumerate() {
                let Four { floors, owners, .. } = &fours[column / 4];
                let [slot, address] = self.entrants[owners[column % 4].to_bits() as usize];
                (*shown, *depth) = ([slot.wrapping_add(1), address], floors[column % 4]);
            }
        }
        self.resolve_doubts();
        self.to_draw
    }

    /// The same pixels, counted from the tile's first.
    #[inline]
    fn within(&self, pixels: Vec4) -> [usize; 4] {
        // So large a number holds a whole one in its last bits.
        let biased = pixels - self.first.as_vec2().xyxy() + 8_388_608.0;
        biased
            .to_array()
            .map(|value| value.to_bits() as usize & 0xffff)
    }

    /// Puts an entrant in doubt at some lanes of four pixels, and their owners too.
    #[inline(never)]
    fn dispute(&mut self, entrant: u32, index: usize, lanes: u32, most: Vec4) {
        let Four {
            ceilings, owners, ..
        } = &mut self.fours[index];
        for lane in (0..4).filter(|lane| lanes >> lane & 1 == 1) {
            let rivals = [
                (std::mem::take(&mut owners[lane]).to_bits(), ceilings[lane]),
                (entrant, most[lane]),
            ];
            for (entrant, most) in rivals.into_iter().filter(|&(entrant, _)| entrant != 0) {
                self.doubts.push(Doubt {
                    entrant,
                    pixel: (4 * index + lane) as u32,
                    most,
                });
            }
            ceilings[lane] = ceilings[lane].max(most[lane]);
        }
        if self.doubts.len() >= MOST_DOUBTS {
            self.resolve_doubts();
        }
    }

    fn resolve_doubts(&mut self) {
        let floor = |pixel: u32| self.fours[pixel as usize / 4].floors[pixel as usize % 4];
        let standing = self
            .doubts
            .drain(..)
            .filter(|doubt| doubt.most >= floor(doubt.pixel));
        let mut entrants: Vec<_> = standing.map(|doubt| doubt.entrant).collect();
        entrants.sort_unstable();
        entrants.dedup();
        self.to_draw.extend(
            entrants
                .into_iter()
                .map(|entrant| self.entrants[entrant as usize]),
        );
    }
}

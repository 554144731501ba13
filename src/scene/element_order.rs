//! Reorders a primitive's elements so that each cluster is compact, remembering their numbers in the file.
//!
//! The elements are halved along their longest side, again and again, down to single clusters: a k-d tree's leaves.
//! A scanner writes row after row, so in a huge scan it is enough to do that within each *window* of some rows.
//! Windows are sorted in place and side by side, which takes next to no memory.

use glam::Vec3;
use rayon::prelude::*;

use super::{Aabb, CLUSTER_SIZE, Primitive, Topology};

/// A smaller primitive takes little time and memory to sort as a whole.
pub(super) const FEWEST_FOR_WINDOWS: usize = 1 << 21;

/// A square grid of n elements has about √n in a row. So many rows make room for square groups of clusters.
const ROWS_PER_WINDOW: usize = 32;

/// The fewest elements of a whole primitive that are worth handing to another thread.
const ELEMENTS_PER_TASK: usize = 1 << 13;

/// The longest side is judged from about so many elements.
const SAMPLE_SIZE: usize = 32;

/// An element's place in its window, with one coordinate of its centre in the high half.
type Keyed = u64;

pub(super) fn sort_whole(primitive: &mut Primitive) {
    sort(primitive, primitive.element_count(), ELEMENTS_PER_TASK);
}

/// The clusters become compact only if neighbours in the file are near in space.
pub(super) fn sort_within_windows(primitive: &mut Primitive) {
    let window = (ROWS_PER_WINDOW * primitive.element_count().isqrt()).next_power_of_two();
    sort(primitive, window, window);
}

fn sort(primitive: &mut Primitive, window: usize, task: usize) {
    remember_numbers(primitive);
    let corners = primitive.topology.corners();
    let mut numbers = primitive.numbers.chunks_mut(window);
    let mut faces = primitive.faces.chunks_mut(window);
    let windows: Vec<_> = primitive
        .indices
        .chunks_mut(window * corners)
        .map(|indices| (indices, [numbers.next(), faces.next()]))
        .collect();
    let positions = &primitive.positions;
    let new_sorter = || Sorter {
        task,
        ..Sorter::default()
    };
    windows
        .into_par_iter()
        .for_each_init(new_sorter, |sorter, (indices, other_lists)| {
            sorter.find_order(indices, corners, positions);
            sorter.reorder(indices);
            for list in other_lists.into_iter().flatten() {
                sorter.reorder(list);
            }
        });
}

/// Makes [`Primitive::number`] independent of the elements' order.
fn remember_numbers(primitive: &mut Primitive) {
    let is_points = primitive.topology == Topology::Points;
    if !primitive.numbers.is_empty() || (is_points && primitive.is_numbered_by_vertex) {
        return;
    }
    let numbers = (0..primitive.element_count() as u32).into_par_iter();
    let numbers = numbers.with_min_len(ELEMENTS_PER_TASK);
    let with_indices = numbers.clone().zip(&primitive.indices);
    primitive.is_numbered_by_vertex =
        is_points && with_indices.all(|(number, &index)| number == index);
    if !primitive.is_numbered_by_vertex {
        primitive.numbers = numbers.collect();
    }
}

/// Sorts one window after another in the same memory.
#[derive(Default)]
struct Sorter {
    /// The fewest elements that it hands to another thread.
    task: usize,
    /// Each element's centre, times its number of corners.
    centres: Vec<Vec3>,
    order: Vec<Keyed>,
    copy: Vec<u32>,
}

impl Sorter {
    fn find_order(&mut self, indices: &[u32], corners: usize, positions: &[Vec3]) {
        let centre = |element: &[u32]| element.iter().map(|&index| positions[index as usize]).sum();
        let elements = indices.par_chunks_exact(corners).with_min_len(self.task);
        elements.map(centre).collect_into_vec(&mut self.centres);
        let places = (0..self.centres.len() as u32)
            .into_par_iter()
            .with_min_len(self.task);
        places.map(Keyed::from).collect_into_vec(&mut self.order);
        split(&mut self.order, None, &self.centres, self.task);
    }

    /// Applies the order to a list that has equally many values for each element.
    fn reorder(&mut self, list: &mut [u32]) {
        let width = list.len() / self.order.len();
        let values = list.par_iter().with_min_len(self.task * width);
        values.copied().collect_into_vec(&mut self.copy);
        let elements = list.par_chunks_exact_mut(width).zip(&self.order);
        elements
            .with_min_len(self.task)
            .for_each(|(element, &keyed)| {
                let source = &self.copy[place(keyed) * width..];
                for (value, &moved) in element.iter_mut().zip(source) {
                    *value = moved;
                }
            });
    }
}

fn place(keyed: Keyed) -> usize {
    keyed as u32 as usize
}

/// Bits that compare as [`f32::total_cmp`] does. Whole numbers compare faster.
fn ordered_bits(value: f32) -> u32 {
    const SIGN: u32 = 1 << 31;
    if value.is_sign_negative() {
        !value.to_bits()
    } else {
        value.to_bits() | SIGN
    }
}

/// `keyed_axis` is the axis whose coordinates the elements hold now.
fn split(elements: &mut [Keyed], keyed_axis: Option<usize>, centres: &[Vec3], task: usize) {
    let clusters = elements.len().div_ceil(CLUSTER_SIZE as usize);
    if clusters <= 1 {
        return elements.sort_unstable_by_key(|&keyed| keyed as u32);
    }
    // An odd step does not fall in with a grid's rows.
    let sample = elements.iter().step_by((elements.len() / SAMPLE_SIZE) | 1);
    let extent = Aabb::of(sample.map(|&keyed| centres[place(keyed)]));
    let axis = extent.reach().max_position();
    if keyed_axis != Some(axis) {
        elements.par_chunks_mut(task).for_each(|chunk| {
            for keyed in chunk {
                let coordinate = ordered_bits(centres[place(*keyed)].as_ref()[axis]);
                *keyed = Keyed::from(coordinate) << 32 | Keyed::from(*keyed as u32);
            }
        });
    }
    let is_shared = elements.len() > task;
    let middle = clusters / 2 * CLUSTER_SIZE as usize;
    elements.select_nth_unstable(middle);
    let (first, second) = elements.split_at_mut(middle);
    let split_half = |half| split(half, Some(axis), centres, task);
    if is_shared {
        rayon::join(|| split_half(first), || split_half(second));
    } else {
        split_half(first);
        split_half(second);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_of_a_scan_become_compact_clusters_and_keep_their_numbers_and_faces() {
        const SIDE: u32 = 256;
        const COUNT: u32 = SIDE * SIDE;
        let corner = |cell: u32| Vec3::new((cell % SIDE) as f32 - 99.0, (cell / SIDE) as f32, 0.0);
        let triangles = (0..COUNT)
            .map(corner)
            .flat_map(|p| [p, p + Vec3::X, p + Vec3::Y]);
        let mut primitive = Primitive::triangles(triangles.collect(), (0..3 * COUNT).collect());
        primitive.faces = (0..COUNT).map(|triangle| triangle / 2).collect();
        sort_within_windows(&mut primitive);

        for (element, &number) in primitive.numbers.iter().enumerate() {
            assert_eq!(
                primitive.element(element),
                [0, 1, 2].map(|corner| 3 * number + corner)
            );
            assert_eq!(primitive.faces[element], number / 2);
        }
        for cluster in primitive.numbers.chunks(CLUSTER_SIZE as usize) {
            let cells = Aabb::of(cluster.iter().map(|&number| corner(number)));
            assert!((cells.max - cells.min).max_element() < 16.0, "{cells:?}");
        }
        primitive.numbers.sort_unstable();
        assert!(primitive.numbers.into_iter().eq(0..COUNT));
    }

    #[test]
    fn points_keep_their_numbers_and_a_cloud_needs_no_list_for_that() {
        let positions: Vec<_> = (0..1000)
            .map(|point| Vec3::X * (point * 7 % 1000) as f32)
            .collect();
        let in_order: Vec<u32> = (0..1000).collect();
        let reversed = in_order.iter().rev().copied().collect();
        for (indices, is_cloud) in [(in_order, true), (reversed, false)] {
            let mut primitive = Primitive::triangles(positions.clone(), indices.clone());
            primitive.topology = Topology::Points;
            sort_whole(&mut primitive);
            assert_ne!(primitive.indices, indices);
            assert_eq!(primitive.numbers.is_empty(), is_cloud);
            for (element, &index) in primitive.indices.iter().enumerate() {
                assert_eq!(indices[primitive.number(element) as usize], index);
            }
        }
    }
}

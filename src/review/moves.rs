//! What a list of moves does to many objects at once.
//!
//! A long review has hundreds of moves, and most of them take few objects. So each move visits only its own objects,
//! and no object is looked for in every move.

use std::cmp::Ordering;

use glam::DAffine3;
use vkpick::ObjectId;

use super::schema::Move;

/// The product of some moves. All objects that went through just those share it.
struct Product {
    transform: DAffine3,
    /// The last move that was applied on top of this product, and the product that came of it.
    continued: Option<(usize, usize)>,
}

/// For each of some sorted objects, the product of the moves that took it.
pub fn net_transforms(ids: &[ObjectId], moves: &[Move]) -> impl Iterator<Item = DAffine3> + use<> {
    let mut products = vec![Product {
        transform: DAffine3::IDENTITY,
        continued: None,
    }];
    let mut product_of = vec![0; ids.len()];
    for (number, one) in moves.iter().enumerate() {
        for place in places_of_shared(ids, &one.objects) {
            let before = product_of[place];
            product_of[place] = match products[before].continued {
                Some((by, after)) if by == number => after,
                _ => {
                    let after = products.len();
                    products[before].continued = Some((number, after));
                    products.push(Product {
                        transform: one.transform.0 * products[before].transform,
                        continued: None,
                    });
                    after
                }
            };
        }
    }
    product_of
        .into_iter()
        .map(move |product| products[product].transform)
}

/// Takes some sorted objects out of a move. It does not walk `ids`, which may be a million for each of many moves.
pub fn leave_out(one: &mut Move, ids: &[ObjectId]) {
    let mut leaving = places_of_shared(&one.objects, ids).peekable();
    if leaving.peek().is_none() {
        return;
    }
    let places = one.objects.iter().enumerate();
    let staying = places.filter(move |(place, _)| leaving.next_if_eq(place).is_none());
    one.objects = staying.map(|(_, &id)| id).collect();
}

/// The places in `list` of the objects that `other` has too. Both are sorted, so what only one has is skipped by a
/// binary search, and the cost goes with the shorter.
fn places_of_shared(list: &[ObjectId], mut other: &[ObjectId]) -> impl Iterator<Item = usize> {
    let mut place = 0;
    std::iter::from_fn(move || {
        loop {
            let own = list.get(place)?;
            let others = other.first()?;
            match own.cmp(others) {
                Ordering::Less => place += list[place..].partition_point(|id| id < others),
                Ordering::Greater => other = &other[other.partition_point(|id| id < own)..],
                Ordering::Equal => {
                    other = &other[1..];
                    place += 1;
                    return Some(place - 1);
                }
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::super::schema::Rows;
    use super::*;

    /// From none of the first 200 objects to all of them.
    fn some_objects(rng: &mut fastrand::Rng) -> Vec<ObjectId> {
        let share = [0.0, 0.02, 0.5, 1.0][rng.usize(..4)];
        let all = (1..=200).filter_map(ObjectId::new);
        all.filter(|_| rng.f64() < share).collect()
    }

    /// It turns and shifts, so the order of moves matters.
    fn some_move(rng: &mut fastrand::Rng) -> Move {
        let shift = DAffine3::from_translation(DVec3::new(rng.f64(), rng.f64(), rng.f64()));
        Move {
            objects: some_objects(rng).into(),
            transform: Rows(shift * DAffine3::from_rotation_y(rng.f64())),
            ..Move::default()
        }
    }

    #[test]
    fn each_object_gets_its_own_moves_in_order() {
        for seed in 0..50 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let moves: Vec<_> = (0..12).map(|_| some_move(&mut rng)).collect();
            let ids = some_objects(&mut rng);
            let one_by_one = |id| {
                let own = moves.iter().filter(|one| one.objects.contains(id));
                own.fold(DAffine3::IDENTITY, |moved, one| one.transform.0 * moved)
            };
            let expected: Vec<_> = ids.iter().map(one_by_one).collect();
            let found: Vec<_> = net_transforms(&ids, &moves).collect();
            assert_eq!(found, expected, "seed {seed}");
        }
    }

    #[test]
    fn only_the_objects_that_are_left_out_leave_a_move() {
        for seed in 0..50 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut one = some_move(&mut rng);
            let ids = some_objects(&mut rng);
            let mut expected = one.objects.to_vec();
            expected.retain(|id| !ids.contains(id));
            leave_out(&mut one, &ids);
            assert_eq!(*one.objects, expected, "seed {seed}");
        }
    }
}

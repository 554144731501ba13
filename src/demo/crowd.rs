//! Crowds: copies of a model on a jittered square grid, each with its own heading and playback.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{DAffine3, DVec3, Vec2};

use super::creatures::{self, clip_names, forward};
use super::ground;
use crate::scene::{
    Bounds, Camera, Flock, MAX_OBJECTS, Object, Playback, Scene, SceneError, Start, require,
};

const SEED: u64 = 1;
/// A glTF's skeleton is posed on the CPU, so its copies share this many playbacks.
const RIG_PLAYBACKS: u32 = 8;
/// In a model's heights a second.
const WALKING_SPEED: f32 = 0.7;

/// A crowd of `count` built-in creatures, of four kinds. With `flock`, the GPU walks them about as time passes,
/// over ground that is one more object.
///
/// ```
/// assert_eq!(vkpick::demo::crowd(500, true)?.object_count(), 501);
/// # Ok::<(), vkpick::scene::SceneError>(())
/// ```
pub fn crowd(count: u32, flock: bool) -> Result<Scene, SceneError> {
    let scene = creatures::keyframed()?;
    let kinds = scene
        .objects()
        .map(|(id, object)| Kind::new(&scene, vec![object.clone()], scene.bounds_of(&[id])));
    Plan {
        kinds: kinds.collect(),
        count,
        flock,
        tinted: true,
    }
    .carry_out(scene)
}

/// A crowd of `count` copies of everything in `model`, which should stand with +Y up. The copies replace its objects
/// and cameras. With `flock`, the GPU walks them about as time passes, over ground that is one more object.
///
/// ```
/// use vkpick::demo;
/// let rings = demo::crowd_of(demo::teapots(3)?, 100, false)?;
/// assert_eq!(rings.object_count(), 300);
/// # Ok::<(), vkpick::scene::SceneError>(())
/// ```
pub fn crowd_of(model: Scene, count: u32, flock: bool) -> Result<Scene, SceneError> {
    require!(
        model.flock.is_none(),
        "a flock cannot be the model of a crowd"
    );
    let bounds = model.bounds();
    require!(
        !bounds.is_empty(),
        "the model has nothing visible to make a crowd of"
    );
    let kind = Kind::new(
        &model,
        model.objects().map(|(_, object)| object.clone()).collect(),
        bounds,
    );
    Plan {
        kinds: vec![kind],
        count,
        flock,
        tinted: false,
    }
    .carry_out(model)
}

/// Makes room for objects, or refuses before any memory is spent.
pub(super) fn reserve(scene: &mut Scene, objects: u64) -> Result<(), SceneError> {
    require!(
        objects <= MAX_OBJECTS as u64,
        "that makes {objects} objects, but a scene holds at most {MAX_OBJECTS}"
    );
    let reserved = scene.objects.entries.try_reserve_exact(objects as usize);
    /// An object's places in the scene's lists of users, which may be half empty.
    const LINKS_SIZE: usize = 48;
    require!(
        reserved.is_ok() && crate::memory::has_room(objects as usize * LINKS_SIZE),
        "there is not enough memory for {objects} objects"
    );
    Ok(())
}

/// A model to copy.
struct Kind {
    /// They stand on the origin, facing +Z.
    objects: Vec<Object>,
    size: DVec3,
    clip_count: u16,
    walk: Option<u16>,
    /// The most instances that any of its nodes has.
    instances: u32,
}

impl Kind {
    fn new(scene: &Scene, mut objects: Vec<Object>, bounds: Bounds) -> Self {
        let animated = objects
            .iter()
            .find(|object| !clip_names(scene, object).is_empty())
            .unwrap_or(&objects[0]);
        let clips = clip_names(scene, animated);
        // The shortest name wins, so that "run" is preferred to a crouching "crwalk".
        let gaits = (0..=u16::MAX).zip(clips.iter().map(|name| name.to_lowercase()));
        let gaits = gaits.filter(|(_, name)| name.contains("walk") || name.contains("run"));
        let walk = gaits
            .min_by_key(|(_, name)| (name != "walk", name.len()))
            .map(|(clip, _)| clip);
        let clip_count = clips.len().try_into().unwrap_or(u16::MAX);
        let standing = forward(scene, animated)
            * DAffine3::from_translation(-bounds.centre().with_y(bounds.min.y));
        objects
            .iter_mut()
            .for_each(|object| object.transform = standing * object.transform);
        let instances = objects
            .iter()
            .filter_map(|object| object.instance)
            .max()
            .map_or(1, |last| last + 1);
        Self {
            objects,
            size: bounds.size(),
            clip_count,
            walk,
            instances,
        }
    }

    fn playback(&self, walking: bool, rng: &mut Rng) -> Playback {
        let any = (self.clip_count > 0).then(|| rng.u16(..self.clip_count));
        let clip = if walking { self.walk.or(any) } else { any };
        Playback {
            clip,
            phase: rng.f32() * 8.0,
            speed: 0.8 + 0.4 * rng.f32(),
        }
    }
}

struct Plan {
    /// All have the same number of objects.
    kinds: Vec<Kind>,
    count: u32,
    flock: bool,
    tinted: bool,
}

impl Plan {
    fn carry_out(self, mut scene: Scene) -> Result<Scene, SceneError> {
        require!(self.count > 0, "a crowd needs a count of at least 1");
        let parts = self.kinds[0].objects.len();
        scene.restart_objects();
        reserve(
            &mut scene,
            u64::from(self.count) * parts as u64 + u64::from(self.flock),
        )?;

        let mut rng = Rng::with_seed(SEED);
        let size = self
            .kinds
            .iter()
            .fold(DVec3::ZERO, |size, kind| size.max(kind.size))
            .as_vec3();
        let spacing = (size.x.max(size.z) * 1.25).max(size.y * 0.7);
        let spacing = if spacing > 0.0 { spacing } else { 1.0 };
        let side = f64::from(self.count).sqrt().ceil() as u32;
        let reach = side as f32 * spacing / 2.0;
        let (members, starts) = self.scatter(side, spacing, &mut rng);
        let mut ground = ground::hills(reach * 1.1 + 2.0 * spacing, spacing);
        if !self.flock {
            ground.heights.fill(0.0);
        }
        let speed = WALKING_SPEED * size.y.max(spacing / 2.0);
        let layout = Flock {
            first_slot: 0,
            objects_per_agent: parts as u32,
            starts,
            ground,
            spacing,
            speed,
        };

        self.populate(&mut scene, &members, &layout, &mut rng)?;
        super::set_camera(&mut scene, "Crowd", lookout(&layout, reach, size.y));
        if self.flock {
            ground::add(&mut scene, &layout.ground)?;
            scene.flock = Some(layout);
        }
        Ok(scene)
    }

    /// How many there are of each kind, and where each starts. The kinds are mixed on the ground, but listed one
    /// after another so that each is drawn in one go.
    fn scatter(&self, side: u32, spacing: f32, rng: &mut Rng) -> (Vec<u32>, Vec<Start>) {
        let mut kind_in_cell: Vec<u8> = (0..self.kinds.len() as u8)
            .cycle()
            .take(self.count as usize)
            .collect();
        rng.shuffle(&mut kind_in_cell);
        let (mut members, mut starts) = (
            vec![0; self.kinds.len()],
            Vec::with_capacity(kind_in_cell.len()),
        );
        for (kind, members) in (0..).zip(&mut members) {
            for (cell, _) in (0_u32..)
                .zip(&kind_in_cell)
                .filter(|&(_, &here)| here == kind)
            {
                let centre =
                    Vec2::new((cell % side) as f32, (cell / side) as f32) - (side - 1) as f32 / 2.0;
                let jitter = (Vec2::new(rng.f32(), rng.f32()) - 0.5) * 0.35;
                starts.push(Start {
                    position: (centre + jitter) * spacing,
                    heading: rng.f32() * TAU,
                });
                *members += 1;
            }
        }
        (members, starts)
    }

    fn populate(
        &self,
        scene: &mut Scene,
        members: &[u32],
        layout: &Flock,
        rng: &mut Rng,
    ) -> Result<(), SceneError> {
        let rig_playback = |_| self.kinds[0].playback(self.flock, rng);
        let rig_playbacks: Vec<_> = (0..RIG_PLAYBACKS.min(self.count))
            .map(rig_playback)
            .collect();
        let copies = self
            .kinds
            .iter()
            .zip(members)
            .flat_map(|(kind, &n)| (0..n).map(move |copy| (kind, copy)));
        for (agent, (kind, copy)) in copies.enumerate() {
            let (frame, playback) = (layout.start_frame(agent), kind.playback(self.flock, rng));
            let rig_playback = rig_playbacks[rng.usize(..rig_playbacks.len())];
            let tint = self.tinted.then(|| [(); 3].map(|()| rng.u8(205..)));
            for object in &kind.objects {
                scene.add(Object {
                    transform: frame * object.transform,
                    instance: Some(
                        copy.saturating_mul(kind.instances)
                            .saturating_add(object.instance.unwrap_or(0)),
                    ),
                    tint: tint.unwrap_or(object.tint),
                    playback: if object.pose.is_some() {
                        rig_playback
                    } else {
                        playback
                    },
                    ..object.clone()
                })?;
            }
        }
        scene.sample_clips();
        Ok(())
    }
}

/// A view across the crowd from above one corner, or of all of it if it is small.
fn lookout(layout: &Flock, reach: f32, height: f32) -> Camera {
    let across = 2.0 * reach / layout.spacing;
    if across <= 12.0 {
        let corner = DVec3::new(reach.into(), 0.0, reach.into());
        return Camera::overview(
            Bounds {
                min: -corner,
                max: corner.with_y(height.into()),
            },
            DVec3::Y,
            [16, 9],
        );
    }
    let rise = height + layout.spacing * 0.35 * across.sqrt();
    let ground = layout.ground.height(Vec2::splat(reach)).max(0.0);
    let (corner, rise) = (
        DVec3::new(reach.into(), ground.into(), reach.into()),
        f64::from(rise),
    );
    let eye = corner + DVec3::new(0.1, 1.0, 0.1) * rise;
    Camera::look_at(eye, eye - DVec3::new(2.2, 1.0, 2.2) * rise)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kinds_follow_each_other_and_no_two_creatures_are_in_step() {
        let scene = crowd(1001, false).unwrap();
        let objects: Vec<_> = scene.objects().map(|(_, object)| object).collect();
        let kinds: Vec<_> = objects.chunk_by(|a, b| a.mesh == b.mesh).collect();
        assert_eq!(
            kinds.iter().map(|kind| kind.len()).collect::<Vec<_>>(),
            [251, 250, 250, 250]
        );
        for kind in kinds {
            let mesh = &scene.meshes[kind[0].mesh];
            assert!((350..=480).contains(&mesh.mesh.triangle_count()) && mesh.frames == 200);
            assert!(
                (0..)
                    .zip(kind)
                    .all(|(number, object)| object.instance == Some(number))
            );
            assert!(
                kind.windows(2)
                    .all(|pair| pair[0].playback != pair[1].playback)
            );
        }
    }

    #[test]
    fn agents_start_on_the_ground_and_walk() {
        let scene = crowd(300, true).unwrap();
        let flock = scene.flock.as_ref().unwrap();
        for ((id, object), start) in scene.objects().zip(&flock.starts) {
            let feet = scene.bounds_of(&[id]).min.y as f32;
            assert!((feet - flock.ground.height(start.position)).abs() < 1e-3);
            assert_eq!(
                clip_names(&scene, object)[usize::from(object.playback.clip.unwrap())],
                "walk"
            );
        }
    }

    #[test]
    fn copies_of_a_skinned_model_take_different_poses() {
        let mut scene =
            crowd_of(creatures::with_astronaut(Scene::new()).unwrap(), 40, false).unwrap();
        scene.set_time(Some(0.3));
        let mut heights: Vec<_> = scene
            .objects()
            .map(|(id, _)| (scene.bounds_of(&[id]).max.y * 1e4) as i64)
            .collect();
        heights.sort_unstable();
        heights.dedup();
        assert!(heights.len() > 4, "{heights:?}");
    }

    #[test]
    fn the_bounds_of_a_crowd_are_those_of_its_members() {
        for mut scene in [
            crowd(400, false).unwrap(),
            crowd_of(creatures::with_astronaut(Scene::new()).unwrap(), 50, false).unwrap(),
        ] {
            scene.set_time(Some(1.23));
            let each = scene
                .objects()
                .map(|(_, object)| scene.posed(object).exact_bounds());
            let (all, found) = (each.fold(Bounds::EMPTY, Bounds::union), scene.bounds());
            assert!(all.min.abs_diff_eq(found.min, 1e-6) && all.max.abs_diff_eq(found.max, 1e-6));
        }
    }

    #[test]
    fn a_crowd_that_cannot_be_is_refused() {
        assert!(
            crowd(u32::MAX, false)
                .unwrap_err()
                .to_string()
                .contains("at most")
        );
        assert!(crowd(0, false).is_err() && crowd_of(Scene::new(), 5, false).is_err());
    }
}

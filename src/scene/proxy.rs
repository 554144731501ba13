//! Proxies: simple solids that the `sphere`, `box` and `capsule` methods hit in place of an object's triangles.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::{Bounds, Object, Scene, SceneError, Solid, require};
use crate::query::{Method, ObjectId};

/// A solid that stands in for an object, or for a part of one, such as a hitbox.
///
/// It is given in the coordinates of the object's mesh, or in a joint's own if it follows one.
/// Under an uneven scale a sphere or capsule stays round, and takes the largest factor.
///
/// ```
/// use vkpick::glam::Vec3;
/// use vkpick::scene::{Object, Primitive, Proxy, Scene};
/// use vkpick::Method;
///
/// let mut scene = Scene::new();
/// let mesh = scene.add_mesh(Primitive::triangles(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![0, 1, 2]))?;
/// let sail = scene.add(Object::new(mesh))?;
/// scene.set_proxies(sail, vec![Proxy::sphere([0.0, 1.0, 0.0], 0.1).named("masthead")])?;
/// assert_eq!(scene.proxy_outlines(sail, Method::Sphere).len(), 3);
/// # Ok::<(), vkpick::scene::SceneError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Proxy {
    solid: Solid,
    name: Option<Arc<str>>,
    joint: Option<Joint>,
}

#[derive(Clone, Debug, PartialEq)]
enum Joint {
    Index(usize),
    Name(String),
}

impl Proxy {
    /// All within `radius` of a point.
    pub fn sphere(centre: impl Into<DVec3>, radius: f64) -> Self {
        let centre = centre.into();
        Self::capsule(centre, centre, radius)
    }

    /// All within `radius` of the segment between two points.
    pub fn capsule(from: impl Into<DVec3>, to: impl Into<DVec3>, radius: f64) -> Self {
        Self {
            solid: Solid::Round {
                ends: [from.into(), to.into()],
                radius,
            },
            name: None,
            joint: None,
        }
    }

    /// The box between two opposite corners. It turns with its object or joint.
    pub fn cuboid(corner: impl Into<DVec3>, opposite: impl Into<DVec3>) -> Self {
        let corners = [corner.into(), opposite.into()];
        let bounds = if corners.iter().all(|corner| corner.is_finite()) {
            Bounds::of(corners)
        } else {
            Bounds::EMPTY
        };
        Self {
            solid: Solid::Box {
                bounds,
                transform: DAffine3::IDENTITY,
            },
            name: None,
            joint: None,
        }
    }

    /// This proxy with a name, which hits on it report as [`Hit::proxy`](crate::Hit::proxy).
    pub fn named(self, name: &str) -> Self {
        Self {
            name: Some(name.into()),
            ..self
        }
    }

    /// This proxy, fixed to the joint with this index in the object's skin.
    pub fn on_joint(self, index: usize) -> Self {
        Self {
            joint: Some(Joint::Index(index)),
            ..self
        }
    }

    /// This proxy, fixed to the joint of the object's skin that has this name.
    pub fn on_joint_named(self, name: &str) -> Self {
        Self {
            joint: Some(Joint::Name(name.into())),
            ..self
        }
    }

    fn check(&self) -> Result<(), SceneError> {
        let (points, radius) = match self.solid {
            Solid::Round { ends, radius } => (ends, radius),
            Solid::Box { bounds, .. } => ([bounds.min, bounds.max], 0.0),
        };
        require!(
            points.iter().all(|p| p.abs_diff_eq(DVec3::ZERO, 1e30)),
            "a proxy is not finite, or beyond 1e30"
        );
        require!(
            (0.0..=1e30).contains(&radius),
            "a proxy's radius must be from 0 to 1e30, not {radius}"
        );
        Ok(())
    }
}

/// A proxy that has been checked against its object.
#[derive(Clone, Debug)]
pub(super) struct Attached {
    solid: Solid,
    name: Option<Arc<str>>,
    joint: Option<usize>,
    /// From the proxy's coordinates to the mesh's.
    mesh_from_own: DAffine3,
}

/// Callers' own proxies, by slot. No list is empty.
pub(super) type ProxyTable = HashMap<u32, Vec<Attached>>;

impl Scene {
    /// Gives an object its own proxies. [`Method::Sphere`], [`Method::Box`] and [`Method::Capsule`] then all test
    /// these, whatever their shapes. An empty list brings back the solids that are fitted to its mesh.
    pub fn set_proxies(&mut self, id: ObjectId, proxies: Vec<Proxy>) -> Result<(), SceneError> {
        let slot = self.objects.slot(id).ok_or(SceneError::NoSuchObject(id))?;
        let object = &self.objects.entries[slot as usize].object;
        let attached = proxies
            .into_iter()
            .map(|proxy| self.attach(proxy, object))
            .collect::<Result<Vec<_>, _>>()?;
        if attached.is_empty() {
            self.proxies.remove(&slot);
        } else {
            self.proxies.insert(slot, attached);
        }
        self.changes.touch(slot, self.objects.entries.len());
        Ok(())
    }

    fn attach(&self, proxy: Proxy, object: &Object) -> Result<Attached, SceneError> {
        proxy.check()?;
        let followed = proxy
            .joint
            .map(|joint| self.find_joint(&joint, object))
            .transpose()?;

        Ok(Attached {
            solid: proxy.solid,
            name: proxy.name,
            joint: followed.map(|(index, _)| index),
            mesh_from_own: followed.map_or(DAffine3::IDENTITY, |(_, bind)| bind),
        })
    }

    /// A joint's index, and the way from its coordinates to the mesh's.
    fn find_joint(&self, joint: &Joint, object: &Object) -> Result<(usize, DAffine3), SceneError> {
        let skinned = object
            .pose
            .map(|pose| self.binding_of(pose))
            .and_then(|(rig, binding)| {
                let binding = &rig.bindings[binding];
                Some((rig, binding, &rig.skins[binding.skin? as usize]))
            });
        let no_skin =
            || SceneError::Invalid("the proxy follows a joint, but the object has no skin".into());
        let (rig, binding, skin) = skinned.ok_or_else(no_skin)?;
        let names = || {
            skin.joints
                .iter()
                .map(|&node| rig.nodes[node as usize].name.as_deref())
        };
        let index =
            match joint {
                Joint::Index(index) => *index,
                Joint::Name(wanted) => names().position(|name| name == Some(wanted)).ok_or_else(
                    || {
                        let known: Vec<_> = names().flatten().collect();
                        SceneError::Invalid(format!(
                            "there is no joint {wanted:?}: the skin's named joints are {known:?}"
                        ))
                    },
                )?,
            };
        let count = skin.joints.len();
        require!(
            index < count,
            "joint index {index} is out of range: the skin has {count} joints"
        );
        let joint_from_mesh = skin.inverse_binds[index] * binding.local;
        require!(
            joint_from_mesh.matrix3.determinant().is_normal(),
            "joint {index} has a flat bind matrix"
        );
        Ok((index, joint_from_mesh.inverse()))
    }

    /// Polylines in world space that draw what a proxy method tests for an object now; a sphere is three rings.
    /// A closed one ends with its first point. There are none for other methods, or for an unknown ID.
    pub fn proxy_outlines(&self, id: ObjectId, method: Method) -> Vec<Vec<DVec3>> {
        let mut outlines = Vec::new();
        if let (Some(slot), Method::Sphere | Method::Box | Method::Capsule) =
            (self.objects.slot(id), method)
        {
            self.visit_proxies(slot, method, |solid, _| outlines.extend(solid.outlines()));
        }
        outlines
    }

    /// Visits the solids in the world, and their names, that a proxy method tests for the object in a slot.
    pub(crate) fn visit_proxies<'a>(
        &'a self,
        slot: u32,
        method: Method,
        mut visit: impl FnMut(Solid, Option<&'a Arc<str>>),
    ) {
        let object = &self.objects.entries[slot as usize].object;
        match self.proxies.get(&slot) {
            Some(own) => own
                .iter()
                .for_each(|proxy| visit(self.place(proxy, object), proxy.name.as_ref())),
            None => self
                .fitted_solid(object, method)
                .into_iter()
                .for_each(|solid| visit(solid, None)),
        }
    }

    fn place(&self, proxy: &Attached, object: &Object) -> Solid {
        let posed = self.pose_of(object).map_or(DAffine3::IDENTITY, |pose| {
            proxy
                .joint
                .and_then(|joint| pose.joints.get(joint))
                .unwrap_or(&pose.matrix)
                .as_daffine3()
        });
        let stored_from_mesh = DAffine3::from_translation(-self.meshes[object.mesh].mesh.origin);
        let stored_from_own = stored_from_mesh * proxy.mesh_from_own;
        proxy
            .solid
            .transformed(&(self.placement(object) * posed * stored_from_own))
    }

    /// Holds all that any proxy method tests for an object. As time passes it lasts as [`Self::lasting_bounds`]
    /// does, except for the slots of [`Self::animated_proxies`].
    pub(crate) fn proxy_bounds(&self, slot: u32, object: &Object) -> Bounds {
        let Some(own) = self.proxies.get(&slot) else {
            return self.lasting_fit_bounds(object);
        };
        own.iter()
            .map(|proxy| self.place(proxy, object).bounds())
            .fold(Bounds::EMPTY, Bounds::union)
    }

    pub(crate) fn has_own_proxies(&self, slot: u32) -> bool {
        self.proxies.contains_key(&slot)
    }

    /// The slots of objects whose own proxies a rig moves.
    pub(crate) fn animated_proxies(&self) -> impl Iterator<Item = u32> {
        self.proxies
            .keys()
            .copied()
            .filter(|&slot| self.objects.entries[slot as usize].object.pose.is_some())
    }
}

//! Makes scenes with every kind of mesh, transform and response, and edits them.

use fastrand::Rng;
use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3, Vec3};

use crate::query::{Filter, Hit, Method, ObjectId};
use crate::scene::{
    Alpha, Binding, Camera, Channel, Influence, Interpolation, KeyframeClip, Material, Mesh,
    MeshId, Object, Picking, Primitive, Projection, Property, Ray, Rig, RigClip, RigNode, Scene,
    Section, Shape, Skin, Topology, View,
};
use crate::spatial::Spatial;

pub struct World {
    pub scene: Scene,
    pub spatial: Spatial,
    pub rng: Rng,
    pub centre: DVec3,
    /// What new objects are copied from.
    models: Vec<Object>,
}

/// The unit square of the XZ plane in `cells`² quads that face up.
pub fn grid(cells: u32, mut height: impl FnMut(f32, f32) -> f32) -> Primitive {
    let side = cells + 1;
    let places = (0..side * side).map(|i| {
        (
            (i % side) as f32 / cells as f32,
            (i / side) as f32 / cells as f32,
        )
    });
    let corners = (0..cells * cells).map(|cell| cell / cells * side + cell % cells);
    let indices = corners
        .flat_map(|a| [a, a + side, a + 1, a + 1, a + side, a + side + 1])
        .collect();
    Primitive::triangles(
        places.map(|(x, z)| Vec3::new(x, height(x, z), z)).collect(),
        indices,
    )
}

pub fn down_at(x: f64, z: f64) -> Ray {
    Ray {
        origin: DVec3::new(x, 10.0, z),
        direction: DVec3::NEG_Y,
    }
}

impl World {
    pub fn empty(seed: u64) -> Self {
        let (scene, spatial) = (Scene::new(), Spatial::default());
        Self {
            scene,
            spatial,
            rng: Rng::with_seed(seed),
            centre: DVec3::ZERO,
            models: Vec::new(),
        }
    }

    /// Every third seed is far from the origin, and every fourth has a section.
    pub fn random(seed: u64, objects: usize) -> Self {
        let mut world = Self::empty(seed);
        if seed.is_multiple_of(3) {
            world.centre = DVec3::new(4e6, -300.0, 6e6);
        }
        if seed % 4 == 1 {
            let normal = world.vector();
            world
                .scene
                .set_sections(&[Section {
                    normal,
                    distance: normal.dot(world.centre) + 0.5,
                }])
                .unwrap();
        }
        world.add_models();
        (0..objects).for_each(|_| world.add_object());
        world.scene.set_time(Some(0.0));
        world.sync();
        world
    }

    pub fn sync(&mut self) {
        let changes = std::mem::take(&mut self.scene.changes);
        self.spatial.update(&self.scene, &changes);
    }

    /// Adds, moves and removes an object or two, and sometimes moves them all or changes the time.
    pub fn stir(&mut self) {
        if self.rng.u8(..4) == 0 {
            let (everyone, step): (Vec<_>, _) = (
                self.scene.objects().map(|(id, _)| id).collect(),
                self.vector() * 0.3,
            );
            for id in everyone {
                self.scene
                    .update(id, |object| object.transform.translation += step)
                    .unwrap();
            }
        }
        self.add_object();
        let (moved, transform) = (self.any_id(), self.transform());
        self.scene
            .update(moved, |object| object.transform = transform)
            .unwrap();
        let (nudged, step) = (self.any_id(), self.vector() * 0.05);
        self.scene
            .update(nudged, |object| object.transform.translation += step)
            .unwrap();
        let removed = self.any_id();
        self.scene.remove(removed).unwrap();
        if self.rng.bool() {
            self.scene.set_time(Some(self.rng.f64() * 3.0));
        }
        self.sync();
    }

    pub fn nearest(&self, ray: Ray, method: Method) -> Option<Hit> {
        self.spatial
            .cast(&self.scene, ray, method, false, &Filter::default())
            .pop()
    }

    pub fn stack(&self, ray: Ray, method: Method) -> Vec<Hit> {
        self.spatial
            .cast(&self.scene, ray, method, true, &Filter::default())
    }

    pub fn any_id(&mut self) -> ObjectId {
        self.scene
            .objects()
            .nth(self.rng.usize(..self.scene.object_count()))
            .unwrap()
            .0
    }

    /// Each coordinate is from -1 to 1.
    pub fn vector(&mut self) -> DVec3 {
        DVec3::from_array([(); 3].map(|()| self.rng.f64() * 2.0 - 1.0))
    }

    /// A point among the objects.
    pub fn point(&mut self) -> DVec3 {
        self.centre + self.vector() * 3.0
    }

    /// Some start among the objects, and some run along an axis.
    pub fn ray(&mut self) -> Ray {
        let direction = if self.rng.u8(..5) == 0 {
            -DVec3::AXES[self.rng.usize(..3)]
        } else {
            self.vector()
        };
        Ray {
            origin: self.point() - direction * [0.0, 10.0, 1000.0][self.rng.usize(..3)],
            direction,
        }
    }

    pub fn view(&mut self, size: [u32; 2]) -> View {
        let Ray { origin, direction } = self.ray();
        let distance = origin.distance(self.centre) + 3.0;
        let projection = match self.rng.u8(..4) {
            0 => Projection::Orthographic { height: 8.0 },
            1 => Projection::Intrinsics {
                focal: DVec2::new(9.0, 5.0) * distance,
                centre: DVec2::new(20.0, 30.0),
            },
            _ => Projection::Perspective {
                fov_degrees: 2.0 * (6.0 / distance).atan().to_degrees(),
            },
        };
        View::new(
            Camera {
                projection,
                ..Camera::look_at(origin, origin + direction)
            },
            size,
        )
        .unwrap()
    }

    pub fn filter(&mut self) -> Filter {
        match self.rng.u8(..4) {
            0 => Filter {
                layers: 2,
                ..Filter::default()
            },
            1 => Filter {
                exclude: (0..9).map(|_| self.any_id()).collect(),
                hover: true,
                ..Filter::default()
            },
            _ => Filter::default(),
        }
    }

    fn transform(&mut self) -> DAffine3 {
        let turn = DMat3::from_quat(DQuat::from_scaled_axis(self.vector() * 3.0));
        let matrix3 = match self.rng.u8(..8) {
            0 => DMat3::IDENTITY,
            1 => turn * DMat3::from_diagonal(DVec3::new(-2.0, 1.0, 0.5)),
            2 => DMat3::from_cols(self.vector(), self.vector(), self.vector()) * 2.0,
            3 => turn * DMat3::from_diagonal(DVec3::new(2.0, 0.0, 2.0)),
            4 => turn * DMat3::from_diagonal(DVec3::new(2.0, 1e-7, 2.0)) * turn,
            _ => turn * (0.2 + 2.0 * self.rng.f64()),
        };
        DAffine3 {
            matrix3,
            translation: self.point(),
        }
    }

    fn add_object(&mut self) {
        let mut object = self.models[self.rng.usize(..self.models.len())]
            .clone()
            .with_transform(self.transform());
        match self.rng.u8(..24) {
            0 => object.visible = false,
            1 => object.picking = Picking::Blocks,
            2 => object.picking = Picking::PassThrough,
            3 => object.hovering = Picking::PassThrough,
            _ => {}
        }
        object.layers = self.rng.u32(1..4);
        object.playback.clip = self.rng.bool().then_some(0);
        object.playback.phase = self.rng.f32();
        self.scene.add(object).unwrap();
    }

    fn hills(&mut self, cells: u32) -> Primitive {
        let phase = self.rng.f32() * 6.0;
        grid(cells, |x, z| {
            0.3 * (7.0 * x + phase).sin() * (5.0 * z).cos()
        })
    }

    fn add_models(&mut self) {
        let [cutout, glass] = [Alpha::Mask(0.5), Alpha::Blend].map(|alpha| {
            let material = Material {
                alpha,
                double_sided: true,
                ..Material::default()
            };
            let mut sheet = self
                .hills(4)
                .with_material(self.scene.add_material(material).unwrap());
            sheet.colors = sheet
                .positions
                .iter()
                .map(|_| [u16::MAX * u16::from(self.rng.bool()); 4])
                .collect();
            sheet
        });
        let dust = Primitive {
            topology: Topology::Points,
            indices: (0..81).collect(),
            ..self.hills(8)
        };
        let wires = Primitive {
            topology: Topology::Lines,
            ..self.hills(3)
        };
        let keyframes: Vec<_> = (0..3)
            .map(|_| Shape {
                positions: self.hills(7).positions,
                normals: Vec::new(),
            })
            .collect();
        let flag = Primitive {
            positions: keyframes[0].positions.clone(),
            keyframes,
            ..self.hills(7)
        };
        let meshes = [
            self.hills(1).into(),
            self.hills(30).into(),
            Mesh {
                origin: DVec3::new(-0.5, 0.25, 1.0),
                ..Mesh::new(vec![glass, self.hills(9), cutout])
            },
            Mesh::new(vec![dust, self.hills(2), wires]),
            Mesh {
                clips: vec![KeyframeClip {
                    name: "wave".into(),
                    first: 1,
                    count: 2,
                }],
                ..flag.into()
            },
            Mesh::default(),
        ];
        self.models = meshes
            .map(|mesh| Object::new(self.scene.add_mesh(mesh).unwrap()))
            .into();
        let rigged = self.add_arm();
        self.models.extend(rigged);
    }

    /// A rig whose "elbow", at x = 0.5, turns a quarter about +Z in the first of two seconds and then stretches.
    /// Returns a sheet that is skinned to it and morphed, and a stiff one that hangs on it.
    pub fn add_arm(&mut self) -> Vec<Object> {
        let mut skinned = grid(8, |_, _| 0.0);
        let pulls = |p: &Vec3| {
            [
                Influence {
                    joint: 0,
                    weight: 1.0 - p.x,
                },
                Influence {
                    joint: 1,
                    weight: p.x,
                },
            ]
        };
        skinned.influences = skinned.positions.iter().flat_map(pulls).collect();
        let bulge = skinned
            .positions
            .iter()
            .map(|p| Vec3::Y * p.z * (1.0 - p.z))
            .collect();
        skinned.morphs = vec![Shape {
            positions: bulge,
            normals: Vec::new(),
        }];
        let [skinned, stiff] =
            [skinned, self.hills(7)].map(|primitive| self.scene.add_mesh(primitive).unwrap());

        let node = |name: &str, parent, translation| RigNode {
            name: Some(name.into()),
            parent,
            matrix: None,
            translation,
            rotation: DQuat::IDENTITY,
            scale: DVec3::ONE,
            weights: vec![0.0],
        };
        let channel = |node, property, values: Vec<f32>| {
            let (times, values) = ([0.0, 1.0, 2.0].into(), values.into());
            Channel {
                node,
                property,
                interpolation: Interpolation::Linear,
                times,
                values,
            }
        };
        let channels = vec![
            channel(
                1,
                Property::Rotation,
                [
                    [0.0, 0.0, 0.0, 1.0],
                    [0.0, 0.0, 1.0, 1.0],
                    [0.0, 0.0, 1.0, 1.0],
                ]
                .concat(),
            ),
            channel(
                1,
                Property::Scale,
                [[1.0; 3], [1.0; 3], [1.0, 5.0, 0.3]].concat(),
            ),
            channel(0, Property::Weights, vec![0.0, 1.0, -2.0]),
        ];
        let binding = |mesh: MeshId, node, skin| Binding {
            mesh,
            node,
            local: DAffine3::IDENTITY,
            skin,
        };
        let inverse_binds = vec![
            DAffine3::IDENTITY,
            DAffine3::from_translation(DVec3::X * -0.5),
        ];
        let rig = Rig {
            nodes: vec![
                node("shoulder", None, DVec3::ZERO),
                node("elbow", Some(0), DVec3::X * 0.5),
            ],
            skins: vec![Skin {
                joints: vec![0, 1],
                inverse_binds,
            }],
            clips: vec![RigClip {
                name: "bend".into(),
                duration: 2.0,
                channels,
            }],
            bindings: vec![binding(skinned, 0, Some(0)), binding(stiff, 1, None)],
        };
        self.scene.add_rig(rig, None).unwrap().1
    }
}

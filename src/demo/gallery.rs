//! The first thing that a user sees: a stage with something of every kind to click on.

use glam::{Affine2, DAffine3, DQuat, DVec3, Vec2, Vec3};

use super::creatures::{self, forward};
use super::{patterns, shapes};
use crate::scene::{
    Alpha, Camera, Material, Mesh, Node, NodeId, Object, Playback, Primitive, Scene, SceneError,
};
use crate::scene::{Projection, Texture, TextureMap};

const STAGE_RADIUS: f32 = 5.6;

/// In the order that they are loaded: each one's name, x and z, turn and clip.
const CREATURES: [(&str, [f64; 2], f64, &str); 5] = [
    ("Dino", [-2.9, 2.7], 0.8, "walk"),
    ("Fox", [2.7, 2.9], -0.9, "walk"),
    ("Penguin", [-1.2, 3.6], 0.3, "dance"),
    ("Toadstool", [1.2, 3.7], -0.2, "idle"),
    ("Astronaut", [-4.45, 1.0], 0.6, "idle"),
];

struct Exhibit {
    name: &'static str,
    shape: Primitive,
    material: Material,
    scale: f64,
    /// About +Y, in radians.
    turn: f64,
}

fn exhibit(name: &'static str, shape: Primitive, material: Material, scale: f64) -> Exhibit {
    Exhibit {
        name,
        shape,
        material,
        scale,
        turn: 0.0,
    }
}

fn plastic(name: &str, color: [f32; 3], roughness: f32) -> Material {
    Material {
        name: Some(name.into()),
        roughness,
        ..Material::colored(color)
    }
}

fn metal(name: &str, color: [f32; 3], roughness: f32) -> Material {
    Material {
        metallic: 1.0,
        ..plastic(name, color, roughness)
    }
}

fn textured(
    scene: &mut Scene,
    material: Material,
    texture: Texture,
    repeats: [f32; 2],
) -> Material {
    let transform = Affine2::from_scale(Vec2::from(repeats));
    Material {
        color_map: Some(TextureMap {
            transform,
            ..TextureMap::new(scene.add_texture(texture))
        }),
        ..material
    }
}

pub(super) fn gallery() -> Result<Scene, SceneError> {
    let mut scene = creatures::with_astronaut(creatures::keyframed()?)?;
    arrange_creatures(&mut scene)?;

    let exhibits = scene.add_node(Node::named("Exhibits"))?;
    let stone = plastic("Limestone", [0.55, 0.53, 0.5], 0.7);
    let spot = |x: f64, z: f64| Vec2::new(x as f32, z as f32);
    let mut shadows = CREATURES.map(|(_, [x, z], ..)| (spot(x, z), 0.25)).to_vec();
    for ([x, height, z], radius, things) in displays(&mut scene) {
        shadows.push((spot(x, z), radius));
        let display =
            scene.add_node(Node::named(&format!("{} display", things[0].name)).under(exhibits))?;
        let plinth = exhibit(
            "Plinth",
            shapes::drum(radius, height as f32),
            stone.clone(),
            1.0,
        );
        add(&mut scene, display, plinth, DVec3::new(x, 0.0, z))?;
        for thing in things {
            add(&mut scene, display, thing, DVec3::new(x, height, z))?;
        }
    }

    let mut stage = shapes::drum(STAGE_RADIUS, 0.2);
    stage.uvs = stage
        .positions
        .iter()
        .map(|point| Vec2::new(point.x, point.z) / (2.02 * STAGE_RADIUS) + 0.5)
        .collect();
    let slate = patterns::floor(1.01 * STAGE_RADIUS, &shadows);
    let slate = textured(&mut scene, plastic("Slate", [1.0; 3], 0.8), slate, [1.0; 2]);
    add(
        &mut scene,
        exhibits,
        exhibit("Floor", stage, slate, 1.0),
        DVec3::new(0.0, -0.2, 0.0),
    )?;

    let mut camera = Camera::look_at([0.0, 4.6, 11.3], [0.0, 0.9, 0.6]);
    camera.projection = Projection::Perspective { fov_degrees: 33.0 };
    super::set_camera(&mut scene, "Gallery", camera);
    Ok(scene)
}

/// The top of each plinth, its radius, and what stands on it.
fn displays(scene: &mut Scene) -> [([f64; 3], f32, Vec<Exhibit>); 9] {
    let brass = Material {
        alpha: Alpha::Mask(0.5),
        double_sided: true,
        ..metal("Brass", [0.8, 0.55, 0.25], 0.4)
    };
    let trellis = textured(scene, brass, patterns::trellis(), [14.0, 7.0]);
    let planet = textured(
        scene,
        plastic("Map", [1.0; 3], 0.35),
        patterns::planet(),
        [1.0; 2],
    );
    let candy = textured(
        scene,
        plastic("Candy", [1.0; 3], 0.25),
        patterns::candy(),
        [1.0, 7.0],
    );
    let glow = Material {
        emissive: Vec3::new(1.6, 0.75, 0.08),
        ..plastic("Glow", [0.1, 0.05, 0.0], 0.5)
    };
    let mut glass = Material {
        alpha: Alpha::Blend,
        ..plastic("Glass", [0.6, 0.85, 0.95], 0.05)
    };
    glass.color.w = 0.22;

    let teapot = exhibit(
        "Teapot",
        shapes::teapot(),
        plastic("Glaze", [0.02, 0.33, 0.42], 0.15),
        1.2,
    );
    let knot = exhibit(
        "Knot",
        shapes::trefoil(),
        metal("Gold", [1.0, 0.68, 0.18], 0.32),
        1.6,
    );
    let vase = exhibit(
        "Vase",
        shapes::vase(),
        metal("Copper", [0.95, 0.48, 0.28], 0.4),
        1.35,
    );
    let globe = exhibit("Globe", shapes::sphere(0.5, 0.5), planet, 1.25);
    let lantern = exhibit("Lantern", shapes::sphere(0.5, 0.5), trellis, 1.25);
    let bulb = exhibit("Bulb", shapes::sphere(0.24, 0.5), glow, 1.25);
    let jar = exhibit("Bell jar", shapes::bell_jar(), glass, 1.35);
    let ruby = exhibit(
        "Ruby",
        shapes::gem(),
        plastic("Ruby", [0.7, 0.005, 0.04], 0.1),
        0.72,
    );
    let gear = exhibit(
        "Gear",
        shapes::gear(),
        metal("Steel", [0.8, 0.85, 0.95], 0.55),
        1.1,
    );
    let ring = exhibit("Ring", shapes::ring(), candy, 1.0);
    let pawn = exhibit(
        "Pawn",
        shapes::pawn(),
        plastic("Lacquer", [0.22, 0.08, 0.5], 0.2),
        1.15,
    );
    [
        (
            [0.0, 0.55, 0.6],
            0.85,
            vec![Exhibit {
                turn: -0.3,
                ..teapot
            }],
        ),
        ([0.0, 1.35, -3.2], 0.7, vec![knot]),
        ([-2.25, 1.25, -2.8], 0.6, vec![vase]),
        ([2.25, 1.25, -2.8], 0.6, vec![globe]),
        ([-4.0, 0.95, -1.5], 0.6, vec![lantern, bulb]),
        ([4.0, 0.95, -1.5], 0.6, vec![jar, ruby]),
        (
            [-2.3, 0.45, 0.0],
            0.55,
            vec![Exhibit {
                turn: -0.25,
                ..gear
            }],
        ),
        ([2.3, 0.45, 0.0], 0.55, vec![Exhibit { turn: -0.5, ..ring }]),
        ([4.3, 0.25, 1.0], 0.5, vec![pawn]),
    ]
}

fn add(
    scene: &mut Scene,
    parent: NodeId,
    exhibit: Exhibit,
    position: DVec3,
) -> Result<(), SceneError> {
    let Exhibit {
        name,
        shape,
        material,
        scale,
        turn,
    } = exhibit;
    let material = scene.add_material(material)?;
    let mesh = scene.add_mesh(Mesh {
        name: Some(name.into()),
        ..shape.with_material(material).into()
    })?;
    let transform = DAffine3::from_scale_rotation_translation(
        DVec3::splat(scale),
        DQuat::from_rotation_y(turn),
        position,
    );
    scene
        .add_named(
            name,
            Object::new(mesh)
                .with_transform(transform)
                .with_node(parent),
        )
        .map(drop)
}

fn arrange_creatures(scene: &mut Scene) -> Result<(), SceneError> {
    let group = scene.add_node(Node::named("Creatures"))?;
    let loaded: Vec<_> = scene
        .objects()
        .map(|(id, object)| (id, object.clone()))
        .collect();
    for ((id, object), (name, [x, z], turn, clip)) in loaded.into_iter().zip(CREATURES) {
        let node = scene.add_node(Node::named(name).under(group))?;
        let clip = creatures::clip_names(scene, &object)
            .iter()
            .position(|&name| name == clip);
        let place = DAffine3::from_rotation_translation(
            DQuat::from_rotation_y(turn),
            DVec3::new(x, 0.0, z),
        );
        let transform = place * forward(scene, &object) * object.transform;
        let playback = Playback {
            clip: clip.map(|clip| clip as u16),
            ..Playback::default()
        };
        scene.update(id, |stored| {
            *stored = Object {
                node: Some(node),
                transform,
                playback,
                ..object
            }
        })?;
    }
    Ok(())
}

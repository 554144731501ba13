//! Random edits of a scene, and a plain record of their result, from which the same scene can be built afresh.

use fastrand::Rng;
use vkpick::glam::{DAffine3, DVec3};
use vkpick::scene::{
    Alpha, Material, MaterialId, Mesh, MeshId, NodeId, Object, Playback, Primitive, Scene, Texture,
    TextureId, TextureMap, Topology,
};
use vkpick::{ObjectId, formats};

use crate::scenes::{self, Contents, ball, quad, random_transform, vector};

const TEXTURES: usize = 2;
const MATERIALS: usize = 4;
const MESHES: usize = 6;
const OBJECTS: usize = 30;
const MODELS: usize = 3;

/// A material, with the number of its texture.
type MaterialPlan = (Material, Option<usize>);
/// Primitives, each with the number of its material.
type MeshPlan = Vec<(Primitive, usize)>;

struct ObjectPlan {
    id: ObjectId,
    mesh: usize,
    material: Option<usize>,
    transform: DAffine3,
}

/// An appended file.
struct ModelPlan {
    file: usize,
    root: NodeId,
    ids: Vec<ObjectId>,
    /// In the order in which they were applied.
    transforms: Vec<DAffine3>,
    playback: Playback,
}

#[derive(Default)]
struct Handles {
    textures: Vec<TextureId>,
    materials: Vec<MaterialId>,
    meshes: Vec<MeshId>,
}

impl Handles {
    fn material(&self, (material, texture): &MaterialPlan) -> Material {
        let mut material = material.clone();
        material.color_map = texture.map(|number| TextureMap::new(self.textures[number]));
        material
    }

    fn mesh(&self, plan: &MeshPlan) -> Mesh {
        let dressed = |(primitive, material): &(Primitive, usize)| {
            primitive.clone().with_material(self.materials[*material])
        };
        Mesh::new(plan.iter().map(dressed).collect())
    }

    fn object(&self, plan: &ObjectPlan) -> Object {
        let mut object = Object::new(self.meshes[plan.mesh]).with_transform(plan.transform);
        object.material = plan.material.map(|number| self.materials[number]);
        object
    }
}

#[derive(Default)]
pub struct Editor {
    files: Vec<Scene>,
    textures: Vec<Texture>,
    materials: Vec<MaterialPlan>,
    meshes: Vec<MeshPlan>,
    objects: Vec<ObjectPlan>,
    models: Vec<ModelPlan>,
    time: Option<f64>,
    /// The live scene's.
    handles: Handles,
}

impl Editor {
    pub fn new(scene: &mut Scene, rng: &mut Rng) -> Self {
        let load = |name| formats::load(format!("{}/assets/{name}", env!("CARGO_MANIFEST_DIR")));
        let mut editor = Self {
            files: ["astronaut.glb", "fox.md2"]
                .map(|name| load(name).unwrap())
                .into(),
            ..Self::default()
        };
        editor.add_backdrop(scene);
        editor.restart(scene, rng);
        editor
    }

    /// Hidden objects of every kind. The driver then compiles its shaders at once, and not as memory is measured.
    fn add_backdrop(&self, scene: &mut Scene) {
        let shapes = scenes::random(1, Contents::Everything, DVec3::ZERO);
        for model in self.files.iter().cloned().chain([shapes]) {
            for id in scene.append(model, DAffine3::IDENTITY).unwrap().objects {
                scene.update(id, |object| object.visible = false).unwrap();
            }
        }
    }

    /// Removes all but the backdrop from the live scene, and fills it again.
    pub fn restart(&mut self, scene: &mut Scene, rng: &mut Rng) {
        for model in self.models.drain(..) {
            scene.remove_node(model.root).unwrap();
        }
        for object in self.objects.drain(..) {
            scene.remove(object.id).unwrap();
        }
        scene.remove_unused();
        self.textures = (0..TEXTURES).map(|_| random_texture(rng)).collect();
        self.materials = (0..MATERIALS).map(|_| random_material(rng)).collect();
        self.meshes = (0..MESHES).map(|_| random_mesh(rng)).collect();
        self.handles = self.add_assets(scene);
        for _ in 0..OBJECTS {
            self.add_object(scene, rng);
        }
    }

    fn add_assets(&self, scene: &mut Scene) -> Handles {
        let mut handles = Handles::default();
        for texture in &self.textures {
            handles.textures.push(scene.add_texture(texture.clone()));
        }
        for material in &self.materials {
            handles
                .materials
                .push(scene.add_material(handles.material(material)).unwrap());
        }
        for mesh in &self.meshes {
            handles
                .meshes
                .push(scene.add_mesh(handles.mesh(mesh)).unwrap());
        }
        handles
    }

    /// It only ever adds, and gives every object the live one's ID.
    pub fn build_afresh(&self) -> Scene {
        let mut scene = Scene::new();
        self.add_backdrop(&mut scene);
        for model in &self.models {
            let added = scene
                .append(self.files[model.file].clone(), DAffine3::IDENTITY)
                .unwrap();
            for (&temporary, &id) in added.objects.iter().zip(&model.ids) {
                let mut object = scene.remove(temporary).unwrap();
                for &transform in &model.transforms {
                    object.transform = transform * object.transform;
                }
                object.playback = model.playback;
                scene.add_with_id(id, object).unwrap();
            }
        }
        let handles = self.add_assets(&mut scene);
        for object in &self.objects {
            scene
                .add_with_id(object.id, handles.object(object))
                .unwrap();
        }
        scene.set_time(self.time);
        scene
    }

    pub fn edit(&mut self, scene: &mut Scene, rng: &mut Rng) {
        match rng.u8(..10) {
            0 => {
                let number = rng.usize(..TEXTURES);
                self.textures[number] = random_texture(rng);
                let texture = self.textures[number].clone();
                scene
                    .replace_texture(self.handles.textures[number], texture)
                    .unwrap();
            }
            1 => {
                let number = rng.usize(..MATERIALS);
                self.materials[number] = random_material(rng);
                let material = self.handles.material(&self.materials[number]);
                scene
                    .replace_material(self.handles.materials[number], material)
                    .unwrap();
            }
            2 | 3 => self.change_mesh(scene, rng),
            4 => {
                let object = self.objects.swap_remove(rng.usize(..OBJECTS));
                scene.remove(object.id).unwrap();
                self.add_object(scene, rng);
            }
            5 => {
                let plan = &mut self.objects[rng.usize(..OBJECTS)];
                *plan = random_object(plan.id, rng);
                scene
                    .update(plan.id, |object| *object = self.handles.object(plan))
                    .unwrap();
            }
            6 => {
                self.time = (rng.u8(..4) > 0).then(|| rng.f64() * 5.0);
                scene.set_time(self.time);
            }
            7 => self.swap_model(scene, rng),
            _ => self.move_model(scene, rng),
        }
    }

    fn add_object(&mut self, scene: &mut Scene, rng: &mut Rng) {
        let mut plan = random_object(ObjectId::new(1).unwrap(), rng);
        plan.id = scene.add(self.handles.object(&plan)).unwrap();
        self.objects.push(plan);
    }

    /// Replaces a mesh in place, or by a new one that its objects then take.
    fn change_mesh(&mut self, scene: &mut Scene, rng: &mut Rng) {
        let number = rng.usize(..MESHES);
        self.meshes[number] = random_mesh(rng);
        let mesh = self.handles.mesh(&self.meshes[number]);
        let old = self.handles.meshes[number];
        if rng.bool() {
            return scene.replace_mesh(old, mesh).unwrap();
        }
        let new = scene.add_mesh(mesh).unwrap();
        self.handles.meshes[number] = new;
        for plan in self.objects.iter().filter(|plan| plan.mesh == number) {
            scene.update(plan.id, |object| object.mesh = new).unwrap();
        }
        scene.remove_mesh(old).unwrap();
    }

    fn swap_model(&mut self, scene: &mut Scene, rng: &mut Rng) {
        if self.models.len() == MODELS {
            let model = self.models.remove(rng.usize(..MODELS));
            let meshes: Vec<_> = model
                .ids
                .iter()
                .map(|&id| scene.object(id).unwrap().mesh)
                .collect();
            scene.remove_node(model.root).unwrap();
            for mesh in meshes {
                scene.remove_mesh(mesh).unwrap();
            }
        }
        let file = rng.usize(..self.files.len());
        let scale = 4.0 / self.files[file].bounds().size().max_element();
        let transform =
            random_transform(rng, DVec3::ZERO) * DAffine3::from_scale(DVec3::splat(scale));
        let added = scene.append(self.files[file].clone(), transform).unwrap();
        self.models.push(ModelPlan {
            file,
            root: added.root,
            ids: added.objects,
            transforms: vec![transform],
            playback: Playback::default(),
        });
    }

    fn move_model(&mut self, scene: &mut Scene, rng: &mut Rng) {
        let Some(model) = rng.choice(&mut self.models) else {
            return;
        };
        let step = DAffine3::from_translation(vector(rng) * 0.3);
        model.transforms.push(step);
        scene.transform_subtree(model.root, step).unwrap();
        model.playback.clip = Some(rng.u16(..2));
        model.playback.phase = rng.f32();
        for &id in &model.ids {
            scene
                .update(id, |object| object.playback = model.playback)
                .unwrap();
        }
    }
}

fn random_texture(rng: &mut Rng) -> Texture {
    let side = rng.u32(1..48);
    let rgba = (0..side * side * 4).map(|_| rng.u8(..)).collect();
    Texture::new([side; 2], rgba).unwrap()
}

fn random_material(rng: &mut Rng) -> MaterialPlan {
    let mut material = Material::default();
    material.alpha = rng
        .choice([Alpha::Opaque, Alpha::Opaque, Alpha::Mask(0.5), Alpha::Blend])
        .unwrap();
    material.double_sided = rng.bool();
    (material, rng.bool().then(|| rng.usize(..TEXTURES)))
}

fn random_mesh(rng: &mut Rng) -> MeshPlan {
    let part = |_| {
        let mut primitive = if rng.u8(..4) == 0 {
            quad()
        } else {
            ball(rng.u32(3..40))
        };
        if rng.u8(..8) == 0 {
            primitive.topology = rng.choice([Topology::Lines, Topology::Points]).unwrap();
            primitive.indices.truncate(6);
        }
        let offset = vector(rng).as_vec3();
        primitive
            .positions
            .iter_mut()
            .for_each(|position| *position += offset);
        (primitive, rng.usize(..MATERIALS))
    };
    (0..2).map(part).collect()
}

fn random_object(id: ObjectId, rng: &mut Rng) -> ObjectPlan {
    ObjectPlan {
        id,
        mesh: rng.usize(..MESHES),
        material: (rng.u8(..3) == 0).then(|| rng.usize(..MATERIALS)),
        transform: random_transform(rng, DVec3::ZERO),
    }
}

//! Makes a scene of the selected elements alone, to be saved as a model.

use std::collections::{BTreeMap, HashMap};

use glam::DVec3;

use vkpick::scene::{Element, Material, Mesh, Object, Primitive, Scene, SceneError, Topology};
use vkpick::{ElementSet, ObjectId};

/// The selected parts of one primitive that have one number of corners.
#[derive(Default)]
struct Extract {
    primitive: Primitive,
    /// The index here of each of the source's vertices.
    indices: HashMap<u32, u32>,
}

/// One object for each that has parts in the set, in world space and in the current pose. Edges become lines, and
/// vertices points. Colours are kept, but no textures.
pub fn extract(scene: &Scene, set: &ElementSet) -> Result<Scene, SceneError> {
    let mut extracted = Scene::new();
    let mut parts = scene.elements(set).peekable();
    while let Some((id, first)) = parts.peek().cloned() {
        // Positions are stored in single precision, so they count from a point nearby.
        let origin = first.corners[0];
        let mut extracts: BTreeMap<_, Extract> = BTreeMap::new();
        while let Some((_, element)) = parts.next_if(|&(next, _)| next == id) {
            let key = (element.primitive, element.corners.len());
            extracts
                .entry(key)
                .or_default()
                .add(scene, id, &element, origin);
        }
        let mut mesh = Mesh::new(Vec::new());
        mesh.origin = origin;
        for extract in extracts.into_values() {
            let source = scene
                .material(extract.primitive.material)
                .cloned()
                .unwrap_or_default();
            let mut plain = Material::colored([1.0; 3]);
            plain.name = source.name;
            plain.color = source.color;
            plain.metallic = source.metallic;
            plain.roughness = source.roughness;
            plain.double_sided = true;
            let material = extracted.add_material(plain)?;
            mesh.primitives
                .push(extract.primitive.with_material(material));
        }
        let mesh = extracted.add_mesh(mesh)?;
        extracted.add_named(scene.label(id).unwrap_or_default(), Object::new(mesh))?;
    }
    Ok(extracted)
}

impl Extract {
    fn add(&mut self, scene: &Scene, id: ObjectId, element: &Element, origin: DVec3) {
        let mesh = scene
            .mesh(element.mesh)
            .expect("an element's mesh is in the scene");
        let source = &mesh.primitives[element.primitive];
        let primitive = &mut self.primitive;
        primitive.material = source.material;
        for (&vertex, &corner) in element.vertices.iter().zip(&element.corners) {
            self.indices.entry(vertex).or_insert_with(|| {
                primitive.positions.push((corner - origin).as_vec3());
                primitive.colors.extend(source.colors.get(vertex as usize));
                primitive.positions.len() as u32 - 1
            });
        }
        let mut vertices = element.vertices.to_vec();
        primitive.topology = match (vertices.len(), element.index) {
            (3, Some(index)) => {
                // The stored order is the one that winds counter-clockwise, until a mirror is applied to it.
                vertices.copy_from_slice(&source.indices[3 * index..][..3]);
                let transform = scene.world_transform(id).unwrap_or_default();
                if transform.matrix3.determinant() < 0.0 {
                    vertices.reverse();
                }
                Topology::Triangles
            }
            (2, _) => Topology::Lines,
            _ => Topology::Points,
        };
        primitive
            .indices
            .extend(vertices.iter().map(|vertex| self.indices[vertex]));
    }
}

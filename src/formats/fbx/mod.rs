//! FBX, through `ufbx`. Each node with a mesh is an object, in the file's own axes and units.

mod materials;
mod meshes;
mod rig;

use std::collections::HashMap;
use std::ops::Deref;

use glam::{DAffine3, DVec3};
use serde_json::{Map, Value};
use ufbx::{CoordinateAxis, PropFlags, PropType};

use self::materials::Materials;
use self::rig::RigBuilder;
use super::error::{Fault, Result, Within, contained, invalid};
use super::job::Job;
use super::source::Span;
use crate::scene::{MeshId, Node, Object, Scene};

pub(super) fn load(scene: &mut Scene, job: &Job, file: Span) -> Result<()> {
    let parsed = job
        .decoder
        .without_code_page()
        .with_text(file, |text| parse(job, &text.read()?))?;
    let unit = Some(parsed.settings.unit_meters).filter(|unit| unit.is_normal() && *unit > 0.0);
    job.set_axes(unit, direction(parsed.settings.axes.up));
    // The crate's lists panic on an index that is out of range.
    contained(|| add(scene, job, &parsed))
}

fn parse(job: &Job, bytes: &[u8]) -> Result<ufbx::SceneRoot> {
    let mut stop = None;
    let mut report = |progress: &ufbx::Progress| {
        stop = job
            .progress(0.0..0.4, progress.bytes_read as usize, bytes.len())
            .err();
        if stop.is_some() {
            ufbx::ProgressResult::Cancel
        } else {
            ufbx::ProgressResult::Continue
        }
    };
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(job),
        result_allocator: allocator(job),
        file_format: ufbx::FileFormat::Fbx,
        progress_cb: ufbx::ProgressCb::Mut(&mut report),
        node_depth_limit: 10_000,
        // A rig's nodes inherit all of their parents' transforms, which FBX's need not.
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        clean_skin_weights: true,
        use_blender_pbr_material: true,
        ..Default::default()
    };
    let parsed = ufbx::load_memory(bytes, options);
    parsed.map_err(|error| stop.unwrap_or_else(|| fault_of(&error)))
}

fn allocator(job: &Job) -> ufbx::AllocatorOpts {
    // To the crate, 0 is no limit.
    ufbx::AllocatorOpts {
        memory_limit: job.geometry.remaining().max(1),
        ..Default::default()
    }
}

fn fault_of(error: &ufbx::Error) -> Fault {
    let reason = format!("{} {}", error.description, error.info());
    match error.type_ {
        ufbx::ErrorType::MemoryLimit => {
            Fault::TooLarge("it would unpack to more than the limit for a file of this size".into())
        }
        ufbx::ErrorType::OutOfMemory => Fault::TooLarge("there is no memory to read it".into()),
        _ => invalid!("the FBX data is damaged or cut short ({})", reason.trim()),
    }
}

fn direction(axis: CoordinateAxis) -> Option<DVec3> {
    Some(match axis {
        CoordinateAxis::PositiveX => DVec3::X,
        CoordinateAxis::NegativeX => DVec3::NEG_X,
        CoordinateAxis::PositiveY => DVec3::Y,
        CoordinateAxis::NegativeY => DVec3::NEG_Y,
        CoordinateAxis::PositiveZ => DVec3::Z,
        CoordinateAxis::NegativeZ => DVec3::NEG_Z,
        CoordinateAxis::Unknown => return None,
    })
}

fn vector(v: ufbx::Vec3) -> DVec3 {
    DVec3::new(v.x, v.y, v.z)
}

fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}

/// Depth first, as glTF's are numbered.
fn nodes_in_order(file: &ufbx::Scene) -> Vec<&ufbx::Node> {
    let mut ordered = Vec::new();
    let mut waiting = vec![file.root_node.deref()];
    while let Some(node) = waiting.pop() {
        ordered.push(node);
        waiting.extend(node.children.iter().rev().map(Deref::deref));
    }
    ordered
}

fn add(scene: &mut Scene, job: &Job, file: &ufbx::Scene) -> Result<()> {
    let nodes = nodes_in_order(file);
    let meshes = add_meshes(scene, job, &nodes)?;
    if meshes.is_empty() {
        job.warn("the scene has no meshes");
    }
    let mut rigged = RigBuilder::new(job, file, &nodes)?.add_to(scene, &meshes)?;
    // For each of the file's nodes, the scene's node that its children go under.
    let mut parents = HashMap::new();
    for node in nodes {
        let number = node.element.typed_id;
        let parent = node
            .parent
            .as_ref()
            .map_or(job.root, |parent| parents[&parent.element.typed_id]);
        let object = meshes.get(&number).map(|&mesh| {
            let still = || Object::new(mesh).with_transform(affine(&node.geometry_to_world));
            Object {
                visible: node.visible,
                ..rigged.remove(&number).unwrap_or_else(still)
            }
        });
        if object.is_none() && (node.is_root || node.is_scale_helper) {
            parents.insert(number, parent);
            continue;
        }
        // A helper holds its parent's mesh, and stands for it.
        let named = node
            .parent
            .as_deref()
            .filter(|_| node.is_scale_helper)
            .unwrap_or(node);
        let name = Some(&*named.element.name).filter(|name| !name.is_empty());
        let own = Node {
            name: name.map(Into::into),
            parent,
            extras: user_properties(named),
            ..Node::default()
        };
        let added = job
            .add_node(scene, own, object)
            .within(|| format!("node \"{}\"", named.element.name))?;
        parents.insert(number, Some(added));
    }
    Ok(())
}

/// By node. Nodes share a mesh unless they dress it differently.
fn add_meshes(scene: &mut Scene, job: &Job, nodes: &[&ufbx::Node]) -> Result<HashMap<u32, MeshId>> {
    let mut materials = Materials::default();
    let mut made = HashMap::new();
    let mut by_node = HashMap::new();
    for (done, node) in nodes.iter().enumerate() {
        let Some(mesh) = node.mesh.as_deref().filter(|mesh| mesh.num_triangles > 0) else {
            continue;
        };
        job.progress(0.4..0.9, done, nodes.len())?;
        let has_colors = mesh.vertex_color.exists;
        let mut dress = Vec::new();
        for material in node.materials.iter() {
            dress.push(materials.get(scene, job, material)?);
        }
        if dress.is_empty() {
            dress.push(job.plain_material(scene, has_colors)?);
        }
        let key = (mesh.element.typed_id, dress);
        let id = match made.get(&key) {
            Some(&known) => known,
            None => job.add_mesh(scene, meshes::convert(job, mesh, &key.1)?)?,
        };
        made.insert(key, id);
        by_node.insert(node.element.typed_id, id);
    }
    Ok(by_node)
}

/// Those that the file's author added, as JSON.
fn user_properties(node: &ufbx::Node) -> Option<Box<str>> {
    let mut properties = Map::new();
    for property in node
        .element
        .props
        .props
        .iter()
        .filter(|property| property.flags.has_any(PropFlags::USER_DEFINED))
    {
        let ufbx::Vec4 { x, y, z, .. } = property.value_vec4;
        let value = match property.type_ {
            PropType::Boolean => Value::from(property.value_int != 0),
            PropType::Integer => property.value_int.into(),
            PropType::Number | PropType::Distance => x.into(),
            PropType::Vector | PropType::Color => [x, y, z].into(),
            _ => property.value_str.to_string().into(),
        };
        properties.insert(property.name.to_string(), value);
    }
    (!properties.is_empty()).then(|| Value::from(properties).to_string().into())
}

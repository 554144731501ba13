//! Adding, replacing and removing what objects share: meshes, materials and textures.

use std::sync::{Arc, LazyLock};

use glam::Vec3;

use super::{
    ClusteredMesh, Material, MaterialId, Mesh, MeshId, Object, PreparedMesh, Primitive, Scene,
    SceneError, Texture, TextureId, require,
};

/// An object's record on the GPU has 23 bits for a material's index plus one.
const MAX_MATERIALS: usize = (1 << 23) - 1;

fn texture_indices(material: &Material) -> impl Iterator<Item = usize> + use<> {
    let maps = material.maps().into_iter().flatten();
    maps.map(|map| map.texture.index())
}

fn material_indices(mesh: &ClusteredMesh) -> impl Iterator<Item = usize> {
    mesh.materials.iter().map(|material| material.index())
}

/// Textures.
impl Scene {
    /// Adds an image for materials to use.
    pub fn add_texture(&mut self, texture: Texture) -> TextureId {
        self.add_shared_texture(Arc::new(texture))
    }

    pub(super) fn add_shared_texture(&mut self, texture: Arc<Texture>) -> TextureId {
        let id = self.textures.insert(texture);
        self.changes.textures.insert(id.index());
        id
    }

    /// Gives every material that uses a texture another image, of any size.
    pub fn replace_texture(&mut self, id: TextureId, texture: Texture) -> Result<(), SceneError> {
        self.textures.require(id)?;
        self.textures[id] = Arc::new(texture);
        self.changes.cuts = true;
        self.changes.textures.insert(id.index());
        self.changes.any = true;
        Ok(())
    }

    /// Frees a texture that no material uses.
    pub fn remove_texture(&mut self, id: TextureId) -> Result<(), SceneError> {
        self.textures.require(id)?;
        let is_unused = self.texture_users.of(id.index()).next().is_none();
        require!(is_unused, "a material still uses the texture");
        self.textures.remove(id);
        self.changes.textures.insert(id.index());
        self.changes.any = true;
        Ok(())
    }

    /// A texture; `None` if it was removed, or the handle is another scene's.
    pub fn texture(&self, id: TextureId) -> Option<&Texture> {
        self.textures.get(id).map(Arc::as_ref)
    }

    /// Every texture.
    pub fn textures(&self) -> impl Iterator<Item = (TextureId, &Texture)> {
        self.textures.iter().map(|(id, texture)| (id, &**texture))
    }
}

/// Materials.
impl Scene {
    /// Adds a material for primitives and objects to use.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId, SceneError> {
        self.check_material(&material)?;
        self.check_room_for_materials(1)?;
        let textures = texture_indices(&material);
        let id = self.materials.insert(material);
        self.texture_users.add(id.index(), textures);
        self.changes.materials.insert(id.index());
        Ok(id)
    }

    fn check_material(&self, material: &Material) -> Result<(), SceneError> {
        for map in material.maps().into_iter().flatten() {
            self.textures.require(map.texture)?;
        }
        Ok(())
    }

    pub(super) fn check_room_for_materials(&self, count: usize) -> Result<(), SceneError> {
        require!(
            self.materials.len() + count <= MAX_MATERIALS,
            "a scene holds at most {MAX_MATERIALS} materials"
        );
        Ok(())
    }

    /// Changes a material for all that use it. [`Object::material`] changes just one object.
    pub fn replace_material(
        &mut self,
        id: MaterialId,
        material: Material,
    ) -> Result<(), SceneError> {
        self.materials.require(id)?;
        self.check_material(&material)?;
        let old = std::mem::replace(&mut self.materials[id], material);
        self.texture_users.remove(id.index(), texture_indices(&old));
        let new = &self.materials[id];
        self.texture_users.add(id.index(), texture_indices(new));
        self.changes.materials.insert(id.index());
        self.changes.any = true;

        self.changes.cuts = true;

        // Transparent objects are drawn in a pass of their own.
        if old.is_transparent() != new.is_transparent() {
            let meshes = self.material_users.of(id.index());
            let slots = meshes.flat_map(|mesh| self.objects.by_mesh.of(mesh));
            for slot in slots.chain(self.objects.by_material.of(id.index())) {
                self.changes.touch(slot, self.objects.entries.len());
            }
        }
        Ok(())
    }

    /// Frees a material that no mesh or object uses. Its textures stay.
    pub fn remove_material(&mut self, id: MaterialId) -> Result<(), SceneError> {
        self.materials.require(id)?;
        require!(
            id != MaterialId::default(),
            "the default material cannot be removed"
        );
        let in_mesh = self.material_users.of(id.index()).next().is_some();
        require!(!in_mesh, "a mesh still uses the material");
        let in_object = self.objects.by_material.of(id.index()).next().is_some();
        require!(!in_object, "an object still uses the material");
        let material = self.materials.remove(id);
        self.texture_users
            .remove(id.index(), texture_indices(&material));
        Ok(())
    }

    /// A material; `None` if it was removed, or the handle is another scene's.
    pub fn material(&self, id: MaterialId) -> Option<&Material> {
        self.materials.get(id)
    }

    /// Every material.
    pub fn materials(&self) -> impl Iterator<Item = (MaterialId, &Material)> {
        self.materials.iter()
    }

    /// What a primitive of an object's mesh is drawn with.
    #[inline]
    pub(crate) fn material_of(&self, object: &Object, primitive: &Primitive) -> &Material {
        static CAP: LazyLock<Material> = LazyLock::new(|| Material {
            double_sided: true,
            ..Material::default()
        });
        if primitive.is_cap {
            return &CAP;
        }
        &self.materials[object.material.unwrap_or(primitive.material)]
    }

    /// The linear colour of a vertex, from its material, its texture and its own.
    pub(crate) fn base_color(&self, object: &Object, primitive: &Primitive, vertex: u32) -> Vec3 {
        let material = self.material_of(object, primitive);
        let mut color = material.color.truncate();
        if let Some(&[red, green, blue, _]) = primitive.colors.get(vertex as usize) {
            color *= Vec3::new(red.into(), green.into(), blue.into()) / 65535.0;
        }
        if let Some(map) = material.color_map {
            let uvs = if map.second_uvs {
                &primitive.second_uvs
            } else {
                &primitive.uvs
            };
            let uv = uvs.get(vertex as usize).copied().unwrap_or_default();
            color *= map.rough_color(&self.textures[map.texture], uv);
        }
        color.clamp(Vec3::ZERO, Vec3::ONE)
    }
}

/// Meshes.
impl Scene {
    /// Checks a mesh and adds it for objects to use. A large, scattered primitive is reordered for culling;
    /// hits still number its triangles as they were given.
    pub fn add_mesh(&mut self, mesh: impl Into<Mesh>) -> Result<MeshId, SceneError> {
        let mesh = self.prepare(mesh.into())?;
        self.add_prepared_mesh(mesh)
    }

    /// As [`add_mesh`](Self::add_mesh), with the slow part already done.
    pub fn add_prepared_mesh(&mut self, mesh: PreparedMesh) -> Result<MeshId, SceneError> {
        self.check_materials_of(&mesh.0)?;
        let id = self.meshes.insert(mesh.0);
        self.note_new_mesh(id);
        Ok(id)
    }

    /// Gives every object that uses a mesh other geometry. Picks that are under way still describe the old one.
    ///
    /// ```
    /// use vkpick::glam::Vec3;
    /// use vkpick::scene::{Object, Primitive, Scene};
    ///
    /// let mut scene = Scene::new();
    /// let sail = scene.add_mesh(Primitive::triangles(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![0, 1, 2]))?;
    /// scene.add(Object::new(sail))?;
    /// let mut taller = scene.mesh(sail).unwrap().clone();
    /// taller.primitives[0].positions[2].y = 3.0;
    /// scene.replace_mesh(sail, taller)?;
    /// assert_eq!(scene.bounds().max.y, 3.0);
    /// # Ok::<(), vkpick::scene::SceneError>(())
    /// ```
    pub fn replace_mesh(&mut self, id: MeshId, mesh: impl Into<Mesh>) -> Result<(), SceneError> {
        let mesh = self.prepare(mesh.into())?;
        self.replace_with_prepared_mesh(id, mesh)
    }

    /// As [`replace_mesh`](Self::replace_mesh), with the slow part already done.
    pub fn replace_with_prepared_mesh(
        &mut self,
        id: MeshId,
        PreparedMesh(mesh): PreparedMesh,
    ) -> Result<(), SceneError> {
        self.meshes.require(id)?;
        self.check_materials_of(&mesh)?;
        for slot in self.objects.by_mesh.of(id.index()) {
            let object = &self.objects.entries[slot as usize].object;
            object.check_placement(&mesh.mesh)?;
        }
        self.animation.rebind(id, &mesh, &mut self.changes)?;

        let old = std::mem::replace(&mut self.meshes[id], mesh);
        self.material_users
            .remove(id.index(), material_indices(&old));
        self.note_new_mesh(id);
        self.changes.any = true;
        for slot in self.objects.by_mesh.of(id.index()) {
            self.changes.touch(slot, self.objects.entries.len());
        }
        Ok(())
    }

    fn prepare(&self, mesh: Mesh) -> Result<PreparedMesh, SceneError> {
        // Transparent surfaces tie in file order, which their author may have chosen.
        let keeps_order = |primitive: &Primitive| {
            self.material(primitive.material)
                .is_none_or(Material::is_transparent)
        };
        PreparedMesh::keeping_order(mesh, keeps_order)
    }

    fn check_materials_of(&self, mesh: &ClusteredMesh) -> Result<(), SceneError> {
        for &material in &mesh.materials {
            self.materials.require(material)?;
        }
        Ok(())
    }

    fn note_new_mesh(&mut self, id: MeshId) {
        let mesh = &self.meshes[id];
        self.material_users.add(id.index(), material_indices(mesh));
        self.animation.clips.add_keyframe_clips(&mesh.mesh);
        self.changes.meshes.insert(id.index());
    }

    /// Frees a mesh that no object uses. Its materials stay.
    pub fn remove_mesh(&mut self, id: MeshId) -> Result<(), SceneError> {
        self.meshes.require(id)?;
        let is_unused = self.objects.by_mesh.of(id.index()).next().is_none();
        require!(is_unused, "an object still uses the mesh");
        let mesh = self.meshes.remove(id);
        self.material_users
            .remove(id.index(), material_indices(&mesh));
        self.animation.unbind(id);
        self.sources.set_file(id, None);
        self.changes.meshes.insert(id.index());
        self.changes.any = true;
        Ok(())
    }

    /// A mesh; `None` if it was removed, or the handle is another scene's.
    ///
    /// The elements of a large primitive may be in another order than they were given in, so [`Hit::triangle`] does
    /// not index them. [`element`](Self::element) leads from a hit to its place in this mesh.
    ///
    /// [`Hit::triangle`]: crate::Hit::triangle
    pub fn mesh(&self, id: MeshId) -> Option<&Mesh> {
        self.meshes.get(id).map(|mesh| &mesh.mesh)
    }

    /// Every mesh.
    pub fn meshes(&self) -> impl Iterator<Item = (MeshId, &Mesh)> {
        let all = self.meshes.iter().map(|(id, mesh)| (id, &mesh.mesh));
        all.filter(|(_, mesh)| !mesh.is_cap())
    }

    /// Frees every mesh that no object uses, then every material and texture that nothing left uses.
    pub fn remove_unused(&mut self) {
        // Each removal refuses what is in use.
        let meshes: Vec<_> = self.meshes().map(|(id, _)| id).collect();
        for id in meshes {
            _ = self.remove_mesh(id);
        }
        let materials: Vec<_> = self.materials.iter().map(|(id, _)| id).collect();
        for id in materials {
            _ = self.remove_material(id);
        }
        let textures: Vec<_> = self.textures.iter().map(|(id, _)| id).collect();
        for id in textures {
            _ = self.remove_texture(id);
        }
    }
}

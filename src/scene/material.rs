//! How surfaces look, and where they have holes.

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::TextureId;

/// What a material's alpha means. Alpha is factor × texture × vertex colour.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Alpha {
    /// Alpha is ignored.
    #[default]
    Opaque,
    /// A cutout: the surface is there only where alpha is at least this.
    Mask(f32),
    /// Glass: blended, and hit where alpha is at least the scene's minimum.
    Blend,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// Its edge texels.
    Clamp,
    /// Its mirror image.
    Mirror,
}

/// A material's use of a texture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TextureMap {
    /// The image.
    pub texture: TextureId,
    /// Wrapping along u and v.
    pub wrap: [Wrap; 2],
    /// Whether to magnify by the nearest texel rather than smoothly.
    pub nearest: bool,
    /// Whether to use the primitive's second set of texture coordinates.
    pub second_uvs: bool,
    /// Applied to the coordinates first.
    pub transform: Affine2,
}

impl TextureMap {
    /// A smooth, repeating, untransformed use of `texture`.
    pub fn new(texture: TextureId) -> Self {
        Self {
            texture,
            wrap: [Wrap::Repeat; 2],
            nearest: false,
            second_uvs: false,
            transform: Affine2::IDENTITY,
        }
    }

    /// About the linear colour of the texel at `uv`.
    pub(crate) fn rough_color(&self, image: &super::Texture, uv: Vec2) -> Vec3 {
        let [width, height] = image.size();
        let at = self.transform.transform_point2(uv) * Vec2::new(width as f32, height as f32);
        let row = wrapped(at.y.floor(), height, self.wrap[1]);
        let texel = &image.rgba()
            [(row * width as usize + wrapped(at.x.floor(), width, self.wrap[0])) * 4..];
        (Vec3::new(texel[0].into(), texel[1].into(), texel[2].into()) / 255.0).powf(2.2)
    }

    /// The alpha at `uv` in the full-size image. Mirrors `texture.glsl`.
    pub(crate) fn alpha(&self, image: &super::Texture, uv: Vec2) -> f32 {
        let [width, height] = image.size();
        let texel = |x: f32, y: f32| {
            let (x, y) = (
                wrapped(x, width, self.wrap[0]),
                wrapped(y, height, self.wrap[1]),
            );
            f32::from(image.rgba()[(y * width as usize + x) * 4 + 3]) / 255.0
        };
        let at = self.transform.transform_point2(uv) * Vec2::new(width as f32, height as f32);
        if self.nearest {
            return texel(at.x.floor(), at.y.floor());
        }
        let corner = (at - 0.5).floor();
        let weight = at - 0.5 - corner;
        let mix = |a: f32, b: f32, t: f32| a + (b - a) * t;
        let row = |y: f32| mix(texel(corner.x, y), texel(corner.x + 1.0, y), weight.x);
        mix(row(corner.y), row(corner.y + 1.0), weight.y)
    }
}

fn wrapped(texel: f32, size: u32, wrap: Wrap) -> usize {
    let (texel, size) = (texel as i64, i64::from(size));
    let index = match wrap {
        Wrap::Repeat => texel.rem_euclid(size),
        Wrap::Clamp => texel.clamp(0, size - 1),
        Wrap::Mirror => texel
            .rem_euclid(2 * size)
            .min(2 * size - 1 - texel.rem_euclid(2 * size)),
    };
    index as usize
}

/// A glTF metallic-roughness material. Colours are linear.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// Its name.
    pub name: Option<String>,
    /// Base colour and alpha.
    pub color: Vec4,
    /// From 0 for plastic to 1 for metal.
    pub metallic: f32,
    /// From 0 for polished to 1 for matt.
    pub roughness: f32,
    /// The light that it gives off.
    pub emissive: Vec3,
    /// What alpha means.
    pub alpha: Alpha,
    /// Whether back faces are drawn and hit.
    pub double_sided: bool,
    /// Whether the base colour is shown without lighting.
    pub unlit: bool,
    /// Multiplies `color`; sRGB.
    pub color_map: Option<TextureMap>,
    /// Green multiplies `roughness`, and blue `metallic`.
    pub metallic_roughness_map: Option<TextureMap>,
    /// Normals in tangent space.
    pub normal_map: Option<TextureMap>,
    /// Scales the normal map's X and Y.
    pub normal_scale: f32,
    /// Red darkens the environment light.
    pub occlusion_map: Option<TextureMap>,
    /// How far the occlusion map applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// Multiplies `emissive`; sRGB.
    pub emissive_map: Option<TextureMap>,
}

impl Default for Material {
    /// Light grey, one-sided plastic.
    fn default() -> Self {
        Self::colored([0.62, 0.62, 0.62])
    }
}

impl Material {
    /// Opaque, one-sided plastic of a linear RGB colour.
    pub fn colored(color: impl Into<Vec3>) -> Self {
        Self {
            name: None,
            color: color.into().extend(1.0),
            metallic: 0.0,
            roughness: 0.55,
            emissive: Vec3::ZERO,
            alpha: Alpha::Opaque,
            double_sided: false,
            unlit: false,
            color_map: None,
            metallic_roughness_map: None,
            normal_map: None,
            normal_scale: 1.0,
            occlusion_map: None,
            occlusion_strength: 1.0,
            emissive_map: None,
        }
    }

    pub(super) fn maps_mut(&mut self) -> [&mut Option<TextureMap>; 5] {
        [
            &mut self.color_map,
            &mut self.metallic_roughness_map,
            &mut self.normal_map,
            &mut self.occlusion_map,
            &mut self.emissive_map,
        ]
    }

    /// In the order that the shaders number them.
    pub(crate) fn maps(&self) -> [Option<TextureMap>; 5] {
        [
            self.color_map,
            self.metallic_roughness_map,
            self.normal_map,
            self.occlusion_map,
            self.emissive_map,
        ]
    }
}

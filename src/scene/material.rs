//! How surfaces look, and where they have holes.

use glam::{Affine2, UVec2, Vec2, Vec3, Vec4};

use super::{Texture, TextureId, linear_from_byte};

/// How much of its alpha a surface loses by transmitting all light. `abi/records.glsl` has it too.
const CLEAREST: f32 = 0.9;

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

    /// The linear colour of the texel at `uv`.
    pub(crate) fn rough_color(&self, image: &Texture, uv: Vec2) -> Vec3 {
        let at = self.in_texels(image, uv).floor();
        Vec3::from([0, 1, 2].map(|channel| linear_from_byte(self.texel(image, at)[channel])))
    }

    /// One channel at `uv` in the full-size image, from 0 to 1. Mirrors `texture.glsl`.
    pub(crate) fn channel(&self, image: &Texture, uv: Vec2, channel: usize) -> f32 {
        let texel = |x: f32, y: f32| f32::from(self.texel(image, Vec2::new(x, y))[channel]) / 255.0;
        let at = self.in_texels(image, uv);
        if self.nearest {
            return texel(at.x.floor(), at.y.floor());
        }
        let corner = (at - 0.5).floor();
        let weight = at - 0.5 - corner;
        let mix = |a: f32, b: f32, t: f32| a + (b - a) * t;
        let row = |y: f32| mix(texel(corner.x, y), texel(corner.x + 1.0, y), weight.x);
        mix(row(corner.y), row(corner.y + 1.0), weight.y)
    }

    fn in_texels(&self, image: &Texture, uv: Vec2) -> Vec2 {
        self.transform.transform_point2(uv) * UVec2::from(image.size()).as_vec2()
    }

    fn texel<'a>(&self, image: &'a Texture, at: Vec2) -> &'a [u8] {
        let [width, height] = image.size();
        let row = wrapped(at.y, height, self.wrap[1]);
        &image.rgba()[(row * width as usize + wrapped(at.x, width, self.wrap[0])) * 4..][..4]
    }

    /// Whether the two take a point of a surface to the same texture coordinates.
    pub(crate) fn lies_like(&self, other: &Self) -> bool {
        self.second_uvs == other.second_uvs && self.transform == other.transform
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
    /// How much light passes through, tinted by the colour, from 0 to 1. Above 0 the surface is glass, whatever
    /// `alpha` says. For picks, its alpha is multiplied by 1 - 0.9 × transmission × (1 - metallic).
    pub transmission: f32,
    /// Red multiplies `transmission`.
    pub transmission_map: Option<TextureMap>,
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
            transmission: 0.0,
            transmission_map: None,
        }
    }

    /// Whether it is drawn over what is behind it, in the pass for glass.
    #[inline]
    pub(crate) fn is_transparent(&self) -> bool {
        self.alpha == Alpha::Blend || self.transmission > 0.0
    }

    /// Whether it hides all that is behind it.
    #[inline]
    pub(crate) fn is_opaque(&self) -> bool {
        self.alpha == Alpha::Opaque && !self.is_transparent()
    }

    /// The maps that decide where it is hit: for colour, metalness and transmission. The rule follows one set of
    /// texture coordinates across a triangle, so a map that lies otherwise than the first is left out.
    pub(crate) fn maps_in_rule(&self) -> [Option<TextureMap>; 3] {
        let color = self.color_map.filter(|_| self.alpha != Alpha::Opaque);
        let [metallic, transmission] = [self.metallic_roughness_map, self.transmission_map]
            .map(|map| map.filter(|_| self.transmission > 0.0));
        let first = self.color_map.or(transmission).or(metallic);
        [color, metallic, transmission]
            .map(|map| map.filter(|map| first.is_some_and(|first| first.lies_like(map))))
    }

    /// What transmission leaves of its alpha, where its maps have these values.
    pub(crate) fn transmitted_alpha(&self, metallic_texel: f32, transmission_texel: f32) -> f32 {
        let metallic = (self.metallic * metallic_texel).clamp(0.0, 1.0);
        1.0 - CLEAREST * self.usable_transmission() * transmission_texel * (1.0 - metallic)
    }

    pub(crate) fn usable_transmission(&self) -> f32 {
        if self.transmission > 0.0 {
            self.transmission.min(1.0)
        } else {
            0.0
        }
    }

    pub(super) fn maps_mut(&mut self) -> [&mut Option<TextureMap>; 6] {
        [
            &mut self.color_map,
            &mut self.metallic_roughness_map,
            &mut self.normal_map,
            &mut self.occlusion_map,
            &mut self.emissive_map,
            &mut self.transmission_map,
        ]
    }

    /// In the order that the shaders number them.
    pub(crate) fn maps(&self) -> [Option<TextureMap>; 6] {
        [
            self.color_map,
            self.metallic_roughness_map,
            self.normal_map,
            self.occlusion_map,
            self.emissive_map,
            self.transmission_map,
        ]
    }
}

//! Arithmetic that gives the same bits as `shaders/abi/exact.glsl`: lone additions and multiplications, in its order.

use glam::{Affine3A, Mat3A, Vec3A};

#[inline]
pub fn dot(a: Vec3A, b: Vec3A) -> f32 {
    (a.x * b.x + a.y * b.y) + a.z * b.z
}

#[inline]
pub fn cross(a: Vec3A, b: Vec3A) -> Vec3A {
    Vec3A::new(
        a.y * b.z - a.z * b.y,
        a.z * b.x - a.x * b.z,
        a.x * b.y - a.y * b.x,
    )
}

#[inline]
fn transform_vector(matrix: &Mat3A, vector: Vec3A) -> Vec3A {
    (matrix.x_axis * vector.x + matrix.y_axis * vector.y) + matrix.z_axis * vector.z
}

#[inline]
pub fn transform_point(matrix: &Affine3A, point: impl Into<Vec3A>) -> Vec3A {
    transform_vector(&matrix.matrix3, point.into()) + matrix.translation
}

pub fn concatenate(outer: &Affine3A, inner: &Affine3A) -> Affine3A {
    let column = |index| transform_vector(&outer.matrix3, inner.matrix3.col(index));
    Affine3A::from_cols(
        column(0),
        column(1),
        column(2),
        transform_point(outer, inner.translation),
    )
}

#[inline]
pub fn reciprocal(x: f32) -> f32 {
    let guess = f32::from_bits(0x7ef3_11c7_u32.wrapping_sub(x.to_bits()));
    let refined = |result: f32| result * (2.0 - x * result);
    refined(refined(refined(guess)))
}

#[inline]
pub fn largest(vector: Vec3A) -> f32 {
    vector.abs().max_element()
}

/// The vector times the power of two that brings its largest component between 1 and 2.
pub fn rescaled(vector: Vec3A) -> Vec3A {
    let exponent = (largest(vector).to_bits() & 0x7f80_0000).clamp(0x0080_0000, 0x7e00_0000);
    vector * f32::from_bits(0x7f00_0000 - exponent)
}

/// For a value that is not negative. It rounds twice, as shaders do with their two words.
#[inline]
pub fn wide_to_float(value: i64) -> f32 {
    (value >> 32) as i32 as f32 * 4_294_967_296.0 + value as u32 as f32
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_reciprocal_is_within_two_units_in_the_last_place() {
        for bits in (1e-30_f32.to_bits()..1e36_f32.to_bits()).step_by(997) {
            for x in [f32::from_bits(bits), -f32::from_bits(bits)] {
                assert!(
                    super::reciprocal(x).to_bits().abs_diff(x.recip().to_bits()) <= 2,
                    "{x}"
                );
            }
        }
    }
}

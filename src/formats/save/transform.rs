//! Turns affine transforms into what a glTF node can hold: a translation, a rotation and a scale (TRS), but no shear.
//!
//! A sheared transform takes two nodes. Its singular value decomposition is `U S Vᵀ`: the outer node gets `U S`, and
//! the inner one the rotation `Vᵀ`.

use glam::{DAffine3, DMat3, DQuat, DVec3};

/// The relative error of a few operations in double precision.
const ROUNDING: f64 = 1e-13;
/// The shear of a TRS whose matrix was stored in single precision.
const SINGLE_ROUNDING: f64 = 3e-7;
/// The Khronos validator allows a matrix only a fixed error, which rounding exceeds at larger scales.
const LARGEST_MATRIX_SCALE: f64 = 16.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Trs {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

impl Trs {
    pub const IDENTITY: Self = Self {
        translation: DVec3::ZERO,
        rotation: DQuat::IDENTITY,
        scale: DVec3::ONE,
    };

    /// Exact if the transform has no shear, even if it mirrors or flattens.
    pub fn nearest(transform: DAffine3) -> Self {
        let columns = columns(transform.matrix3);
        let lengths = columns.map(DVec3::length);
        // The longest column is the surest of its direction. The shortest may have none.
        let mut order = [0, 1, 2];
        order.sort_by(|&a, &b| lengths[b].total_cmp(&lengths[a]));
        let [long, middle, short] = order;
        let mut axes = DVec3::AXES;
        axes[long] = columns[long].normalize_or(axes[long]);
        // A column that is missing, or lies along the longest, leaves the second axis free.
        let sideways = |vector: DVec3| {
            let rest = vector
                .normalize_or_zero()
                .reject_from_normalized(axes[long]);
            (rest.length() > 0.1).then(|| rest.normalize())
        };
        let second = sideways(columns[middle]).or(sideways(axes[middle]));
        axes[middle] = second.unwrap_or(axes[long].any_orthonormal_vector());
        axes[short] = axes[(short + 1) % 3].cross(axes[(short + 2) % 3]);
        let rotation = DMat3::from_cols(axes[0], axes[1], axes[2]);
        Self {
            translation: transform.translation,
            rotation: DQuat::from_mat3(&rotation).normalize(),
            scale: [0, 1, 2].map(|axis| columns[axis].dot(axes[axis])).into(),
        }
    }

    pub fn to_affine(self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

/// A node's transform.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Local {
    Trs(Trs),
    /// Is a TRS but for the rounding of the file that it came from, which is kept.
    Matrix(DAffine3),
}

impl Local {
    pub const IDENTITY: Self = Self::Trs(Trs::IDENTITY);

    pub fn to_affine(self) -> DAffine3 {
        match self {
            Self::Trs(trs) => trs.to_affine(),
            Self::Matrix(matrix) => matrix,
        }
    }
}

/// A transform as a node's, and if it shears, that of one more node above.
pub(super) struct Factors {
    pub outer: Option<Local>,
    pub inner: Local,
}

impl Factors {
    pub fn of(transform: DAffine3) -> Self {
        let single = |inner| Self { outer: None, inner };
        if is_close(transform, DAffine3::IDENTITY) {
            return single(Local::IDENTITY);
        }
        let trs = Trs::nearest(transform);
        let fits = |tolerance| axes_agree(trs.to_affine().matrix3, transform.matrix3, tolerance);
        if fits(ROUNDING) {
            return single(Local::Trs(trs));
        }
        if fits(SINGLE_ROUNDING) {
            let scale = trs.scale.abs();
            let is_moderate = scale.max_element() <= LARGEST_MATRIX_SCALE
                && scale.min_element() >= LARGEST_MATRIX_SCALE.powi(-3);
            return single(if is_moderate {
                Local::Matrix(transform)
            } else {
                Local::Trs(trs)
            });
        }
        let turn = unshearing_rotation(transform.matrix3);
        let outer = Trs::nearest(transform * DAffine3::from_quat(turn));
        let inner = Trs {
            rotation: turn.inverse(),
            ..Trs::IDENTITY
        };
        Self {
            outer: Some(Local::Trs(outer)),
            inner: Local::Trs(inner),
        }
    }
}

/// The `V` for which the columns of `matrix * V` are at right angles, by one-sided Jacobi rotations.
fn unshearing_rotation(matrix: DMat3) -> DQuat {
    /// Convergence is quadratic, and takes about four.
    const SWEEPS: usize = 10;
    let mut turn = DQuat::IDENTITY;
    for axis in (0..3).cycle().take(3 * SWEEPS) {
        let turned = columns(matrix * DMat3::from_quat(turn));
        let a = turned[(axis + 1) % 3];
        let b = turned[(axis + 2) % 3];
        let tangent = 2.0 * a.dot(b) / (a.length_squared() - b.length_squared());
        if !tangent.is_nan() {
            let step = DQuat::from_axis_angle(DVec3::AXES[axis], tangent.atan() / 2.0);
            turn = (turn * step).normalize();
        }
    }
    turn
}

fn columns(matrix: DMat3) -> [DVec3; 3] {
    [matrix.x_axis, matrix.y_axis, matrix.z_axis]
}

/// Each axis is measured against its own length, as one may be far shorter than another.
fn axes_agree(a: DMat3, b: DMat3, tolerance: f64) -> bool {
    let mut pairs = columns(a).into_iter().zip(columns(b));
    pairs.all(|(a, b)| a.abs_diff_eq(b, b.length() * tolerance))
}

/// Whether two transforms differ only by rounding.
pub(super) fn is_close(a: DAffine3, b: DAffine3) -> bool {
    let shortest_axis = columns(b.matrix3).map(DVec3::length);
    let slack = DVec3::from(shortest_axis).min_element() * ROUNDING
        + b.translation.length() * f64::EPSILON * 8.0;
    axes_agree(a.matrix3, b.matrix3, ROUNDING) && a.translation.abs_diff_eq(b.translation, slack)
}

/// Whether other transforms can be given relative to this one without losing precision.
pub(super) fn is_sound_parent(world: DAffine3) -> bool {
    /// Double precision resolves 15 nanometres at this many metres.
    const FARTHEST: f64 = 1e8;
    const WORST_CONDITION: f64 = 1e4;
    let size = |matrix| DVec3::from(columns(matrix).map(DVec3::length)).length();
    world.matrix3.determinant().is_normal()
        && size(world.matrix3) * size(world.matrix3.inverse()) < WORST_CONDITION
        && world.translation.length() < FARTHEST
}

/// `world` as seen from `parent`. Subtracting first keeps neighbours precise far from the origin.
pub(super) fn relative(parent: DAffine3, world: DAffine3) -> DAffine3 {
    if is_close(world, parent) {
        return DAffine3::IDENTITY;
    }
    let inverse = parent.matrix3.inverse();
    DAffine3 {
        matrix3: inverse * world.matrix3,
        translation: inverse * (world.translation - parent.translation),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_transform_is_the_product_of_its_factors() {
        let mut rng = fastrand::Rng::with_seed(1);
        for case in 0..20_000 {
            // Small whole numbers give many matrices that mirror, flatten or have equal singular values.
            let mut number = || match case % 2 {
                0 => f64::from(rng.i8(-1..=1)),
                _ => rng.f64() * 2.0 - 1.0,
            };
            let scale = [1e-9, 1.0, 1e9][case % 3];
            let transform = DAffine3::from_cols_array(&[(); 12].map(|()| number() * scale));
            let Factors { outer, inner } = Factors::of(transform);
            let product = outer.unwrap_or(Local::IDENTITY).to_affine() * inner.to_affine();
            assert!(
                product.abs_diff_eq(transform, scale * 1e-12),
                "{transform} became {product}"
            );
        }
    }
}

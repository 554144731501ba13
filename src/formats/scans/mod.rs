//! Point clouds from scanners and surveys: LAS and LAZ, E57, PCD, and XYZ and PTS.

mod cloud;
pub(super) mod e57;
pub(super) mod las;
mod las_records;
pub(super) mod pcd;
pub(super) mod xyz;
mod xyz_columns;

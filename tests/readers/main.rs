//! IFC, STEP, FBX, 3MF, scans and archives, on files that the tests write themselves.
//! STEP needs `scripts/install-step`, and fails without it.

mod archives;
mod damage;
mod fbx;
mod ifc;
mod isolation;
mod metadata;
mod samples;
mod scans;
mod step;
mod support;
mod three_mf;

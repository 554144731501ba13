//! `vkpick cast`: what rays through the world hit.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use glam::DVec3;
use npyz::{DType, NpyFile, Order, TypeChar};
use rayon::prelude::*;
use serde::Serialize;

use super::bad_lines::BadLines;
use super::exit::usage;
use super::output::{self, List};
use super::rows::{Pause, Row, Rows};
use super::setup::Setup;
use crate::options::values;
use crate::report::{HitJson, write_json_line};
use crate::scene::Ray;
use crate::{Filter, Method, Query, RayCaster};

const EXAMPLES: &str = "\
Examples:
  vkpick cast model.glb --rays rays.txt                  Lines such as 0 5 0 0 -1 0
  vkpick cast model.glb --rays lidar.npy --all           Every object along each ray";

/// Print what each ray through the world hits, as a line of JSON; needs no GPU
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Cast {
    /// An origin and a direction on each line, or an N x 6 array in a .npy file; - is standard input
    #[arg(long, value_name = "FILE")]
    rays: PathBuf,
    /// Answer a bad line of --rays with an error, and go on
    #[arg(long)]
    keep_going: bool,
    /// List every object along the ray, near to far
    #[arg(long)]
    all: bool,
    /// What the rays hit: ray (the geometry itself), sphere, box or capsule
    #[arg(long, value_name = "M", value_parser = values::method(), default_value_t = Method::Ray, hide_possible_values = true)]
    method: Method,
    #[command(flatten)]
    pub setup: Setup,
}

#[derive(Serialize)]
struct Line<T> {
    origin: [f64; 3],
    direction: [f64; 3],
    hits: T,
}

impl Cast {
    pub fn run(self) -> Result<()> {
        if !self.method.runs_on_cpu() {
            return Err(usage(format!(
                "{} picks pixels; a world ray needs ray, sphere, box or capsule",
                self.method
            )));
        }
        self.setup
            .check_query(&Query::pixel((0, 0)).method(self.method))?;
        self.setup.check()?;
        let is_array = self
            .rays
            .extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("npy"));
        if is_array {
            let rays = read_array(&self.rays)
                .with_context(|| format!("cannot read {}", self.rays.display()))?;
            return self.answer(self.setup.engine(self.method)?.ray_caster()?, &rays);
        }

        let mut rows = Rows::open(&self.rays)?;
        let mut engine = self.setup.engine(self.method)?;
        let caster = engine.ray_caster()?;
        let mut bad_lines = BadLines::new(self.keep_going);
        loop {
            let mut rays = Vec::new();
            let pause = rows.read(&mut rays);
            self.answer(caster, &rays)?;
            match pause? {
                Pause::Waiting => {}
                Pause::Bad(line) => output::print_json(&bad_lines.answer(line)?)?,
                Pause::End => return bad_lines.finish(),
            }
        }
    }

    fn answer(&self, caster: RayCaster, rays: &[Ray]) -> Result<()> {
        /// Lines are held in memory until they are printed, and with `--all` each may be long.
        const RAYS_AT_ONCE: usize = 4096;
        for batch in rays.chunks(RAYS_AT_ONCE) {
            let lines = batch.par_iter().map(|&ray| self.line(caster, ray));
            let lines: Vec<_> = lines.collect::<Result<_>>()?;
            output::print(|out| lines.iter().try_for_each(|line| out.write_all(line)))?;
        }
        Ok(())
    }

    fn line(&self, caster: RayCaster, ray: Ray) -> Result<Vec<u8>> {
        let hits = caster.cast_ray(ray, self.method, self.all, &Filter::default())?;
        let line = Line {
            origin: ray.origin.into(),
            direction: ray.direction.into(),
            hits: List(hits.iter().map(|hit| HitJson::new(caster.scene(), hit))),
        };
        let mut text = Vec::new();
        write_json_line(&mut text, &line)?;
        Ok(text)
    }
}

impl Row for Ray {
    const FIELD_COUNT: usize = 6;
    const EXPECTED: &str = "six finite numbers: an origin, and a direction that is not zero";

    fn parse(fields: &[&str]) -> Option<Self> {
        let numbers: Option<Vec<_>> = fields.iter().map(|field| field.parse().ok()).collect();
        ray_of(&numbers?)
    }

    fn check_header(names: &[&str]) -> Result<()> {
        let first = names[0];
        ensure!(
            !first.starts_with(['d', 'D']),
            "the header starts with {first}, but the origin must come before the direction"
        );
        Ok(())
    }
}

fn ray_of(numbers: &[f64]) -> Option<Ray> {
    let origin = DVec3::from_slice(numbers);
    let direction = DVec3::from_slice(&numbers[3..]);
    let is_valid = origin.is_finite() && direction.try_normalize().is_some();
    is_valid.then_some(Ray { origin, direction })
}

fn read_array(path: &Path) -> Result<Vec<Ray>> {
    let array = NpyFile::new(BufReader::new(File::open(path)?))?;
    let (&[count, 6] | &[count, 2, 3]) = array.shape() else {
        bail!(
            "its shape is {:?}, where rays are N x 6 or N x 2 x 3",
            array.shape()
        );
    };
    // For each of a ray's six numbers, which column holds it, if the array is stored column by column.
    let columns = match (array.order(), array.shape().len()) {
        (Order::C, _) => None,
        (Order::Fortran, 2) => Some([0, 1, 2, 3, 4, 5]),
        (Order::Fortran, _) => Some([0, 2, 4, 1, 3, 5]),
    };
    let numbers = numbers_of(array)?;
    let count = count as usize;
    ensure!(
        count.checked_mul(6) == Some(numbers.len()),
        "it does not hold the {count} rays that it declares"
    );
    let ray = |row: usize| {
        let own = match columns {
            Some(columns) => columns.map(|column: usize| numbers[column * count + row]),
            None => numbers.as_chunks().0[row],
        };
        ray_of(&own).with_context(|| format!("row {row}: expected {}", Ray::EXPECTED))
    };
    (0..count).map(ray).collect()
}

fn numbers_of(array: NpyFile<impl Read>) -> Result<Vec<f64>> {
    fn read<T: npyz::Deserialize>(
        array: NpyFile<impl Read>,
        widen: fn(T) -> f64,
    ) -> Result<Vec<f64>> {
        // Pushed one by one, since a damaged header may declare any length.
        let mut numbers = Vec::new();
        for number in array.data()? {
            numbers.push(widen(number.context("it ends early")?));
        }
        Ok(numbers)
    }
    let kind = match array.dtype() {
        DType::Plain(plain) => Some((plain.type_char(), plain.size_field())),
        _ => None,
    };
    match kind {
        Some((TypeChar::Float, 8)) => read(array, |number: f64| number),
        Some((TypeChar::Float, 4)) => read(array, |number: f32| number.into()),
        Some((TypeChar::Int, 8)) => read(array, |number: i64| number as f64),
        Some((TypeChar::Int, 4)) => read(array, |number: i32| number.into()),
        _ => bail!(
            "its type is {}, where rays are float64, float32, int64 or int32",
            array.dtype().descr()
        ),
    }
}

//! Reads the statements of an MTL file.

use std::collections::HashMap;

use glam::{Vec2, Vec3};

use crate::formats::error::{Result, Within, ensure};
use crate::formats::job::Job;
use crate::formats::text::{Keyword, Lines, Numbers, Words};

/// A material as the file describes it. Colours are sRGB.
#[derive(Default)]
pub(super) struct Definition {
    pub diffuse: Option<Vec3>,
    pub emissive: Option<Vec3>,
    pub opacity: Option<f32>,
    pub transparency: Option<f32>,
    pub shininess: Option<f32>,
    pub roughness: Option<f32>,
    pub metallic: Option<f32>,
    pub diffuse_map: Option<Map>,
    pub opacity_map: Option<Map>,
    pub emissive_map: Option<Map>,
    pub bump_map: Option<Map>,
}

/// A texture statement.
pub(super) struct Map {
    pub file: String,
    pub offset: Vec2,
    pub scale: Vec2,
    pub is_clamped: bool,
    pub bump_scale: f32,
    /// Where a map of one value has it, if the file says.
    pub channel: Option<Channel>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Channel {
    Red,
    Green,
    Blue,
    Alpha,
    Luminance,
}

/// Counts all of a model's materials, whether or not they are used.
#[derive(Default)]
pub(super) struct Census {
    materials: usize,
    /// Those with `d 0`.
    dissolved: usize,
}

impl Census {
    pub fn are_all_dissolved(&self) -> bool {
        self.dissolved >= self.materials
    }
}

/// Fills in the definitions whose names are keys of `wanted`. A line that is damaged gives a warning.
pub(super) fn parse(
    job: &Job,
    file: &str,
    text: &[u8],
    wanted: &mut HashMap<&str, Option<Definition>>,
    census: &mut Census,
) {
    let (mut lines, mut numbers, mut current) = (Lines::new(text), Numbers::default(), None);
    while let Some(mut words) = lines.next() {
        let Some(keyword) = words.next().map(Keyword::new) else {
            continue;
        };
        if names_an_image(&keyword)
            && let Some(map) = Map::parse(job, words, &mut Numbers::default())
        {
            job.side_files.mention(&map.file);
        }
        if &*keyword == b"d" {
            let opacity = triple(words, &mut Numbers::default());
            census.dissolved += usize::from(opacity.is_ok_and(|opacity| opacity.x == 0.0));
        }
        if &*keyword == b"newmtl" {
            census.materials += 1;
            current = wanted
                .get_mut(&*job.name(words.rest()))
                .map(|slot| slot.insert(Definition::default()));
        } else if let Some(definition) = &mut current {
            let read = definition.statement(job, &keyword, words, &mut numbers);
            job.optional(read.within(|| format!("\"{file}\", line {}", lines.number)));
        }
    }
    numbers
        .warning()
        .into_iter()
        .for_each(|warning| job.warn(format_args!("\"{file}\": {warning}")));
}

fn names_an_image(keyword: &[u8]) -> bool {
    keyword.starts_with(b"map_")
        || matches!(keyword, b"bump" | b"decal" | b"disp" | b"norm" | b"refl")
}

impl Definition {
    fn statement(
        &mut self,
        job: &Job,
        keyword: &[u8],
        words: Words,
        numbers: &mut Numbers,
    ) -> Result<()> {
        match keyword {
            b"kd" => self.diffuse = Some(triple(words, numbers)?),
            b"ke" => self.emissive = Some(triple(words, numbers)?),
            b"d" => self.opacity = Some(triple(words, numbers)?.x),
            b"tr" => self.transparency = Some(triple(words, numbers)?.x),
            b"ns" => self.shininess = Some(triple(words, numbers)?.x),
            b"pr" => self.roughness = Some(triple(words, numbers)?.x),
            b"pm" => self.metallic = Some(triple(words, numbers)?.x),
            b"map_kd" => self.diffuse_map = Map::parse(job, words, numbers),
            b"map_d" => self.opacity_map = Map::parse(job, words, numbers),
            b"map_ke" => self.emissive_map = Map::parse(job, words, numbers),
            b"norm" | b"bump" | b"map_bump" => self.bump_map = Map::parse(job, words, numbers),
            _ => {}
        }
        Ok(())
    }
}

/// One to three numbers. The first stands in for those that are left out.
fn triple(words: Words, numbers: &mut Numbers) -> Result<Vec3> {
    let words = words
        .before_comment()
        .filter(|word| !matches!(&*Keyword::new(word), b"-halo" | b"xyz"));
    let values = words
        .take(3)
        .map(|word| Ok(numbers.parse(word)? as f32))
        .collect::<Result<Vec<_>>>()?;
    ensure!(
        !values.is_empty() && values.iter().all(|value| value.is_finite()),
        "a finite number is needed"
    );
    Ok(Vec3::from(
        [0, 1, 2].map(|index| *values.get(index).unwrap_or(&values[0])),
    ))
}

impl Map {
    /// Options, and then a file name, which may hold spaces.
    fn parse(job: &Job, mut words: Words, numbers: &mut Numbers) -> Option<Self> {
        let mut map = Self {
            file: String::new(),
            offset: Vec2::ZERO,
            scale: Vec2::ONE,
            is_clamped: false,
            bump_scale: 1.0,
            channel: None,
        };
        loop {
            let from_here = words;
            match &*Keyword::new(words.next()?) {
                b"-o" => read_arguments(&mut words, numbers, map.offset.as_mut()),
                b"-s" => read_arguments(&mut words, numbers, map.scale.as_mut()),
                b"-bm" => read_arguments(
                    &mut words,
                    numbers,
                    std::slice::from_mut(&mut map.bump_scale),
                ),
                b"-t" | b"-mm" | b"-boost" | b"-texres" => {
                    read_arguments(&mut words, numbers, &mut [])
                }
                b"-clamp" => map.is_clamped = words.next()?.eq_ignore_ascii_case(b"on"),
                b"-imfchan" => {
                    map.channel = match &*Keyword::new(words.next()?) {
                        b"r" => Some(Channel::Red),
                        b"g" => Some(Channel::Green),
                        b"b" => Some(Channel::Blue),
                        b"m" => Some(Channel::Alpha),
                        b"l" => Some(Channel::Luminance),
                        _ => None,
                    }
                }
                b"-blendu" | b"-blendv" | b"-cc" | b"-type" | b"-colorspace" => _ = words.next(),
                _ => {
                    return Some(Self {
                        file: job.name(from_here.rest()).trim_matches('"').to_owned(),
                        ..map
                    });
                }
            }
        }
    }
}

/// Takes up to three numbers, and keeps as many as `values` has room for.
fn read_arguments(words: &mut Words, numbers: &mut Numbers, values: &mut [f32]) {
    for index in 0..3 {
        let mut after = *words;
        let value = after
            .next()
            .and_then(|word| numbers.parse(word).ok())
            .filter(|value| value.abs() < 1e18);
        let Some(value) = value else { return };
        if let Some(slot) = values.get_mut(index) {
            *slot = value as f32;
        }
        *words = after;
    }
}

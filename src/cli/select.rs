//! `vkpick select`: the objects in a region, and their elements.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::output::{self, List, Objects};
use super::progress;
use super::setup::Setup;
use crate::options::values;
use crate::report::{PartsJson, printable};
use crate::{Level, Method, Pixel, Query, Rect, Region};

const EXAMPLES: &str = "\
Examples:
  vkpick select model.glb --rect 0,0,639,359             What shows in the top left quarter
  vkpick select model.glb --circle 640,360,80 --through  Hidden objects too
  vkpick select --lasso 300,100,1000,100,640,700 --enclosed
  vkpick select scan.ply --mask tree.png --elements      The points that show in a mask";

/// Print the objects in a rectangle, a circle, a lasso or a mask, as JSON
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("region").required(true).args(["rect", "circle", "lasso", "mask"]))]
pub(super) struct Select {
    /// Two opposite corner pixels, which are included
    #[arg(long, value_name = "X0,Y0,X1,Y1", value_parser = values::rect, allow_hyphen_values = true)]
    rect: Option<Region>,
    /// A centre and a radius
    #[arg(long, value_name = "X,Y,R", value_parser = values::circle, allow_hyphen_values = true)]
    circle: Option<Region>,
    /// The corners of a polygon
    #[arg(long, value_name = "X,Y,X,Y,...", value_parser = values::lasso, allow_hyphen_values = true)]
    lasso: Option<Region>,
    /// An image of the same size, in which the region is all that is neither black nor transparent
    #[arg(long, value_name = "IMAGE")]
    mask: Option<PathBuf>,
    /// Also list each object's triangles, line segments or points that qualify
    #[arg(long)]
    elements: bool,
    /// Include objects that are hidden, or too small to cover a pixel's centre
    #[arg(long)]
    through: bool,
    /// Keep only objects that lie wholly inside
    #[arg(long)]
    enclosed: bool,
    /// How to find what is visible
    #[arg(long, value_name = "M", value_parser = values::method(), default_value_t)]
    method: Method,
    #[command(flatten)]
    pub setup: Setup,
}

impl Select {
    pub fn run(self) -> Result<()> {
        let Self {
            through,
            enclosed,
            method,
            ..
        } = self;
        let level = if self.elements {
            Level::Element
        } else {
            Level::Object
        };
        let query = |region| Query {
            through,
            enclosed,
            method,
            level,
            ..Query::region(region)
        };
        let drawn = self.rect.or(self.circle).or(self.lasso);
        // Wrong usage is reported before any file is read.
        self.setup.check_query(&query(
            drawn.clone().unwrap_or(Rect::from(Pixel::default()).into()),
        ))?;
        let region = match &self.mask {
            Some(path) => read_mask(path, self.setup.shot.size())?,
            None => drawn.expect("the parser requires a region"),
        };
        let mut engine = self.setup.engine(method)?;
        progress::simulate_flock(&mut engine)?;
        let answer = engine.pick(&query(region))?;
        let numbers = self
            .elements
            .then(|| engine.scene().numbers(&answer.elements));
        let json = |&id| PartsJson::new(engine.scene(), id, numbers.as_deref());
        output::print_json(&Objects {
            objects: List(answer.objects.iter().map(json)),
        })?;
        Ok(engine.finish()?)
    }
}

fn read_mask(path: &Path, size: [u32; 2]) -> Result<Region> {
    let name = printable(&path.to_string_lossy());
    let read = || {
        anyhow::Ok(
            image::ImageReader::open(path)?
                .with_guessed_format()?
                .decode()?,
        )
    };
    let image = read()
        .with_context(|| format!("cannot read the mask {name}"))?
        .into_rgba16();
    let (width, height) = image.dimensions();
    ensure!(
        [width, height] == size,
        "the mask {name} is {width}x{height}, but the image is {}x{}: give --size {width}x{height}",
        size[0],
        size[1]
    );
    let is_in = |&image::Rgba([red, green, blue, alpha]): &image::Rgba<u16>| {
        alpha > 0 && [red, green, blue] != [0; 3]
    };
    Ok(Region::Mask {
        size,
        inside: image.pixels().map(is_in).collect(),
    })
}

//! `vkpick select`: the objects in a region.

use anyhow::Result;

use super::output::{self, List, Objects};
use super::setup::Setup;
use super::{progress, values};
use crate::report::ObjectJson;
use crate::{Method, Query, Region};

const EXAMPLES: &str = "\
Examples:
  vkpick select model.glb --rect 0,0,639,359             What shows in the top left quarter
  vkpick select model.glb --circle 640,360,80 --through  Hidden objects too
  vkpick select --lasso 300,100,1000,100,640,700 --enclosed";

/// Print the objects in a rectangle, a circle or a lasso, as JSON
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("region").required(true).args(["rect", "circle", "lasso"]))]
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
    setup: Setup,
}

impl Select {
    pub fn run(self) -> Result<()> {
        let Self {
            through,
            enclosed,
            method,
            ..
        } = self;
        let region = self
            .rect
            .or(self.circle)
            .or(self.lasso)
            .expect("the parser requires a region");
        let query = Query {
            through,
            enclosed,
            method,
            ..Query::region(region)
        };
        self.setup.check_query(&query)?;
        let mut engine = self.setup.engine(method)?;
        progress::simulate_flock(&mut engine)?;
        let found = engine.pick(&query)?.objects;
        output::print_json(&Objects {
            objects: List(found.iter().map(|&id| ObjectJson::new(engine.scene(), id))),
        })?;
        Ok(engine.finish()?)
    }
}

//! The file of `render --views`: a shot on each line.

use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};

use super::lines::Lines;
use super::shot::Shot;

/// Calls `visit` with each line's number from 0 and its shot, whose gaps `base` fills. Holds one line at a time,
/// and names it in any error.
pub(super) fn for_each(
    path: &Path,
    base: &Shot,
    mut visit: impl FnMut(usize, &Shot) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let mut lines = Lines::open(path)?;
    while let Some(line) = lines.read()? {
        if line.is_empty() {
            continue;
        }
        let flow = parse(line, base)
            .and_then(|shot| visit(lines.index(), &shot))
            .with_context(|| lines.place())?;
        if flow.is_break() {
            break;
        }
    }
    Ok(())
}

fn parse(line: &str, base: &Shot) -> Result<Shot> {
    ensure!(
        line.starts_with('{'),
        "expected a JSON object such as {{\"eye\":[0,1,5],\"target\":[0,0,0]}}"
    );
    let shot: Shot = serde_json::from_str(line)
        .map_err(|error| anyhow!(error.to_string().replace("line 1 ", "")))?;
    let shot = shot.or(base);
    shot.check()?;
    Ok(shot)
}

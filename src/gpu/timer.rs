//! GPU timestamps between the passes of a frame.

use std::ffi::CStr;
use std::sync::Arc;

use ash::vk;

use super::{Commands, Context, Device, Result};

const CAPACITY: u32 = 1024;

pub(crate) struct Timer {
    pool: vk::QueryPool,
    /// The pass that each timestamp ends.
    names: Vec<&'static CStr>,
    device: Arc<Device>,
}

impl Timer {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let info = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::TIMESTAMP)
            .query_count(CAPACITY);
        // SAFETY: the description is complete.
        let pool =
            unsafe { device.raw.create_query_pool(&info, None) }.to("create a query pool")?;
        Ok(Self {
            pool,
            names: Vec::new(),
            device: device.clone(),
        })
    }

    /// Forgets the last frame and starts timing this one.
    pub fn start(&mut self, commands: &Commands) {
        // SAFETY: the commands are recording, outside a pass.
        unsafe {
            self.device
                .raw
                .cmd_reset_query_pool(commands.raw, self.pool, 0, CAPACITY)
        };

        self.names.clear();
        self.mark(commands, c"");
    }

    /// Charges the time since the last mark to `pass`.
    pub fn mark(&mut self, commands: &Commands, pass: &'static CStr) {
        let names = &mut self.names;
        if names.len() < CAPACITY as usize {
            let (stage, query) = (vk::PipelineStageFlags::BOTTOM_OF_PIPE, names.len() as u32);
            // SAFETY: `start` reset the query, and it has not been written since.
            unsafe {
                self.device
                    .raw
                    .cmd_write_timestamp(commands.raw, stage, self.pool, query)
            };
            names.push(pass);
        }
    }

    /// Milliseconds for each pass, in order of first use. Empty unless the timed frame has finished.
    pub fn results(&self) -> Vec<(&'static str, f64)> {
        let names = &self.names;
        let mut ticks = vec![0_u64; names.len()];
        let mut totals: Vec<(&str, f64)> = Vec::new();
        // SAFETY: the queries were reset and written, and the slice has room for each.
        let mut read = || unsafe {
            self.device.raw.get_query_pool_results(
                self.pool,
                0,
                &mut ticks,
                vk::QueryResultFlags::TYPE_64,
            )
        };
        if names.is_empty() || read().is_err() {
            return totals;
        }
        for (name, pair) in names.iter().skip(1).zip(ticks.windows(2)) {
            let name = name.to_str().expect("passes have plain names");
            let ms = pair[1].saturating_sub(pair[0]) as f64
                * f64::from(self.device.physical.limits.timestamp_period)
                / 1e6;
            match totals.iter_mut().find(|(known, _)| *known == name) {
                Some((_, total)) => *total += ms,
                None => totals.push((name, ms)),
            }
        }
        totals
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        // SAFETY: the timer lives as long as the renderer, which waits for the GPU before it goes.
        unsafe { self.device.raw.destroy_query_pool(self.pool, None) };
    }
}

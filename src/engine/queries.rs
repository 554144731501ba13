//! Blocking queries.

use super::decode::QuerySnapshot;
use super::error::check;
use super::jobs::{self, Overflow, PendingQuery};
use super::state::Gpu;
use super::{Engine, Error};
use crate::pick;
use crate::query::{Answer, Level, Method, Query};
use crate::render;

/// How many queries of a batch are on the GPU at once.
const WAVE: usize = 2048;

impl Engine {
    /// Answers a query, and waits for it. In a frame loop, use [`request`](Self::request).
    pub fn pick(&mut self, query: &Query) -> Result<Answer, Error> {
        check(query)?;
        if query.method.runs_on_cpu() {
            return Ok(self.ray_caster()?.answer(query));
        }
        self.check_geometry(query)?;
        let mut answers = Vec::with_capacity(1);
        self.on_gpu(|mut gpu| gpu.answer(std::slice::from_ref(query), &mut answers))?;
        Ok(answers.remove(0))
    }

    /// Answers many queries, in order. Neighbours with the same method and filter share submissions, which makes
    /// each many times cheaper than a [`pick`](Self::pick) of its own. Where one frame would cost less than all of
    /// their pick passes, they are answered from that frame. The answers are the same.
    pub fn pick_many(&mut self, queries: &[Query]) -> Result<Vec<Answer>, Error> {
        queries.iter().try_for_each(check)?;
        let mut answers = Vec::with_capacity(queries.len());
        for batch in queries.chunk_by(jobs::go_together) {
            if batch[0].method.runs_on_cpu() {
                self.ray_caster()?.answer_all(batch, &mut answers);
            } else {
                self.check_geometry(&batch[0])?;
                self.on_gpu(|mut gpu| gpu.answer_batch(batch, &mut answers))?;
            }
        }
        Ok(answers)
    }

    /// Refuses a query for the GPU whose share of work on the CPU cannot be done.
    pub(super) fn check_geometry(&mut self, query: &Query) -> Result<(), Error> {
        if query.reads_geometry() && self.scene.flock.is_some() {
            let reason = "a flock's positions live on the GPU, so only its visible elements can be picked, without snapping";
            return Err(Error::Unsupported(reason.into()));
        }
        // Rays tell which vertices are visible.
        if query.at().is_none() && matches!(query.level, Level::Edge | Level::Vertex) {
            self.ray_caster()?;
        }
        Ok(())
    }
}

impl Gpu<'_> {
    /// Answers queries that [go together](jobs::go_together), in whichever way is cheaper.
    fn answer_batch(&mut self, batch: &[Query], answers: &mut Vec<Answer>) -> render::Result<()> {
        let wants_nearest =
            |query: &Query| query.method == Method::Ssbo && !query.all && !query.reads_geometry();
        let by_frame = batch.iter().all(wants_nearest)
            && self.renderer.prefers_frame(self.inputs.view, batch.len());
        for wave in batch.chunks(WAVE) {
            if by_frame {
                let wave: Vec<_> = wave
                    .iter()
                    .map(|query| query.clone().method(Method::Mrt))
                    .collect();
                self.answer(&wave, answers)?;
            } else {
                self.answer(wave, answers)?;
            }
        }
        Ok(())
    }

    fn answer(&mut self, queries: &[Query], answers: &mut Vec<Answer>) -> render::Result<()> {
        let first = answers.len();
        let mut overflowed = Vec::new();
        self.run(queries, Overflow::Retried, |index, result| {
            if let Err(pick::Error::Overflow { needed }) = result {
                overflowed.push((index, needed));
                answers.push(Answer::default());
                return Ok(());
            }
            answers.push(result?);
            Ok(())
        })?;

        // A deep stack needs much room, so those go one at a time.
        for retries in overflowed.chunk_by(|a, b| !queries[a.0].all && !queries[b.0].all) {
            let roomier: Vec<_> = retries
                .iter()
                .map(|&(index, needed)| queries[index].clone().capacity(needed))
                .collect();
            self.run(&roomier, Overflow::Final, |retry, result| {
                answers[first + retries[retry].0] = result?;
                Ok(())
            })?;
        }
        Ok(())
    }

    fn run(
        &mut self,
        queries: &[Query],
        overflow: Overflow,
        mut take: impl FnMut(usize, Result<Answer, pick::Error>) -> render::Result<()>,
    ) -> render::Result<()> {
        let jobs = jobs::submit(self.renderer, self.inputs, queries, overflow)?;
        let snapshot = QuerySnapshot::now(self.renderer, self.inputs);
        let (last, mut finished) = (self.renderer.submitted(), None);
        queries
            .iter()
            .zip(&jobs)
            .enumerate()
            .try_for_each(|(index, (query, job))| {
                // Early picks are read while the GPU works on later ones.
                let submission = if let PendingQuery::Pick { submission, .. } = job {
                    *submission
                } else {
                    last
                };
                if finished.replace(submission) != Some(submission) {
                    self.renderer.wait(submission)?;
                }
                take(
                    index,
                    snapshot.answer(self.renderer, self.inputs.scene, query, job),
                )
            })
    }
}

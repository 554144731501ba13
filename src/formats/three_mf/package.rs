//! The *parts* of a 3MF package: the files in its archive.

use std::collections::HashMap;
use std::io::{self, BufReader, Read};
use std::rc::Rc;

use lib3mf_core::archive::opc::parse_relationships;
use lib3mf_core::model::Model;
use lib3mf_core::parser::bambu_config::parse_model_settings;
use lib3mf_core::parser::model_parser::parse_model;

use crate::formats::archive::Archive;
use crate::formats::error::{Fault, Result, Within, contained, invalid};
use crate::formats::job::Job;

/// A part that holds a model.
pub(super) struct Part {
    /// Tells it from the others.
    pub number: usize,
    pub model: Model,
}

pub(super) struct Package<'a> {
    job: &'a Job<'a>,
    archive: Archive,
    parts: HashMap<String, Rc<Part>>,
}

impl<'a> Package<'a> {
    pub fn new(job: &'a Job, archive: Archive) -> Self {
        Self {
            job,
            archive,
            parts: HashMap::new(),
        }
    }

    pub fn bytes(&mut self, name: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.archive
            .file(self.job, name)?
            .0
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The part that has the build.
    pub fn root(&mut self) -> Result<Rc<Part>> {
        const RELATIONSHIPS: &str = "_rels/.rels";
        let listed = self
            .bytes(RELATIONSHIPS)
            .and_then(|text| parse_relationships(&text).map_err(|error| invalid!("{error}")));
        let root = listed
            .within(|| RELATIONSHIPS)?
            .into_iter()
            .find(|one| one.rel_type.ends_with("/3dmodel"));
        self.part(
            &root
                .ok_or_else(|| invalid!("the package names no model"))?
                .target,
        )
    }

    pub fn part(&mut self, name: &str) -> Result<Rc<Part>> {
        let key = name.trim_start_matches('/').to_ascii_lowercase();
        if let Some(known) = self.parts.get(&key) {
            return Ok(known.clone());
        }
        let model = self.parse(name).within(|| name)?;
        let part = Rc::new(Part {
            number: self.parts.len(),
            model,
        });
        self.parts.insert(key, part.clone());
        Ok(part)
    }

    fn parse(&mut self, name: &str) -> Result<Model> {
        let job = self.job;
        let (file, size) = self.archive.file(job, name)?;
        let mut watched = Watched {
            job,
            file,
            size,
            done: 0,
            fault: None,
        };
        let parsed = parse_model(BufReader::with_capacity(1 << 16, &mut watched));
        match watched.fault {
            Some(fault) => Err(fault),
            None => parsed.map_err(|error| invalid!("{error}")),
        }
    }

    /// By ID. Bambu Studio and OrcaSlicer keep their objects' names in a part of their own.
    pub fn slicer_names(&mut self) -> HashMap<u32, String> {
        let settings = contained(|| {
            let text = self.bytes("Metadata/model_settings.config")?;
            parse_model_settings(&text).map_err(|error| invalid!("{error}"))
        });
        let objects = settings.into_iter().flat_map(|settings| settings.objects);
        objects
            .filter_map(|object| Some((object.id, object.name?)))
            .collect()
    }
}

/// Reports progress as the parser reads, and stops it for a cancelled load.
struct Watched<'a, R> {
    job: &'a Job<'a>,
    file: R,
    size: usize,
    done: usize,
    /// The parser would turn it into text.
    fault: Option<Fault>,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read(buffer)?;
        self.done += length;
        self.fault = self
            .job
            .progress(0.0..0.5, self.done, self.size)
            .and_then(|()| self.job.check_cancelled())
            .err();
        match self.fault {
            Some(_) => Err(io::Error::other("stopped")),
            None => Ok(length),
        }
    }
}

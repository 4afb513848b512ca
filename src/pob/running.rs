//! One PoB with its engines.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures::FutureExt;
use serde::de::DeserializeOwned;

use super::Fitness;
use crate::bridge::session::Snapshot;
use crate::bridge::{self, Call};
use crate::engine::{Engine, Plain, Pool, Request};
use crate::install::Installer;
use crate::model::document::check_limits;
use crate::model::{Edition, Error, ErrorKind, Job, ProbeKind, Result, Revision, RevisionId};

pub struct Running {
    pub pool: Arc<Pool>,
    pub edition: Edition,
    /// None until it has been checked.
    pub fitness: Option<Fitness>,
    pub(super) digest: u64,
    pub(super) installer: Installer,
    pub(super) is_replaced: AtomicBool,
}

impl Running {
    /// The kinds of probe whose numbers may steer a search, but not stand in a reply.
    pub fn distrusted(&self) -> Vec<ProbeKind> {
        match self.fitness.as_ref().filter(|fitness| fitness.failure.is_none()) {
            Some(fitness) => fitness.inexact.keys().copied().collect(),
            None => ProbeKind::ALL.into(),
        }
    }

    /// Whether long work should move to the engines that have taken over.
    pub fn is_replaced(&self) -> bool {
        self.is_replaced.load(Ordering::Relaxed)
    }

    pub fn require_own(&self, revision: &Revision) -> Result<()> {
        if revision.edition == self.edition {
            return Ok(());
        }
        Err(Error::new(ErrorKind::PobChanged, "Path of Building changed during this call. Run it again."))
    }

    /// Runs a request on the engine that the pool chooses.
    pub async fn call<T: DeserializeOwned>(&self, call: &Call<T>, job: &Job) -> Result<T> {
        self.call_on(None, call, job).await
    }

    /// The same on this engine, if one is given.
    pub async fn call_on<T: DeserializeOwned>(&self, engine: Option<&Engine>, call: &Call<T>, job: &Job) -> Result<T> {
        call.reply(self.run(engine, &call.request, job).boxed().await?)
    }

    /// Runs a request, downloading any data that PoB turns out to need.
    async fn run(&self, engine: Option<&Engine>, request: &Request, job: &Job) -> Result<Plain> {
        request.revision.iter().try_for_each(|revision| self.require_own(revision))?;
        loop {
            let call = async {
                match engine {
                    Some(engine) => engine.call(request.clone(), job).await,
                    None => self.pool.call(request.clone(), job).await,
                }
            };
            let error = match job.unless_cancelled(call).await {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            let ErrorKind::MissingData(paths) = &error.kind else { return Err(self.explained(error)) };
            match self.installer.fetch_missing(self.pool.install(), paths, job).await {
                Ok(true) => {}
                Ok(false) => return Err(error),
                Err(cause) => return Err(error.and(&format!("Downloading it failed: {cause}"))),
            }
        }
    }

    fn explained(&self, error: Error) -> Error {
        match self.fitness.as_ref().filter(|fitness| error.kind == ErrorKind::Engine && !fitness.lacks.is_empty()) {
            Some(fitness) => error.and(&format!("This one lacks {}. Update this server.", fitness.lacks.join(", "))),
            None => error,
        }
    }

    /// Runs a bridge function that makes the revision `id`. Returns it, and the notes on it.
    pub async fn revise(&self, id: RevisionId, call: &Call<Snapshot>, job: &Job) -> Result<(Revision, Vec<String>)> {
        let Snapshot { xml, mut readout, losses, dropped, notes } = self.call(call, job).await?;
        check_limits(&xml).map_err(|excess| Error::input(format!("The build would have {excess}.")))?;
        if self.pool.setup().is_isolated {
            // An edit or an import ends with a second load in one state.
            readout = self.call(&bridge::session::open(&xml, &[], id), job).await?.readout;
        }
        let (game, edition) = (self.pool.install().game, self.edition);
        Ok((
            Revision { id, game, edition, xml, readout: Arc::new(readout), losses, dropped, shifts: Vec::new() },
            notes,
        ))
    }
}

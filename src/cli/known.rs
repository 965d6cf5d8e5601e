//! `--known` and `--update-known`.

use std::io::ErrorKind;
use std::path::PathBuf;

use trajc::{CheckOptions, KnownFailures, KnownSummary, Spec, Summary, Tally, Traces};

use super::Error;

#[derive(clap::Args)]
pub struct KnownFlags {
    /// Fail only on the failures that this file does not list
    #[arg(long, value_name = "FILE")]
    pub known: Option<PathBuf>,
    /// Add these runs' failures to the file of --known, and remove what is fixed
    #[arg(long, requires = "known")]
    update_known: bool,
}

impl KnownFlags {
    pub fn tally(&self, spec: &Spec, options: CheckOptions) -> Result<Tally, Error> {
        let Some(path) = &self.known else { return Ok(spec.tally(options)) };
        let known = match KnownFailures::from_file(path) {
            Err(trajc::Error::Io { source, .. }) if source.kind() == ErrorKind::NotFound => {
                if !self.update_known {
                    let message =
                        format!("there is no list of known failures at {}", path.display());
                    return Err(Error::hinted(message, "`--update-known` writes it"));
                }
                KnownFailures::new(path.display().to_string())
            }
            known => known?,
        };
        Ok(match self.update_known {
            true => spec.tally_updating_known(options, known),
            false => spec.tally_with_known(options, known),
        })
    }

    /// The file may be kept in a folder of traces.
    pub fn apart_from(&self, traces: Traces) -> Traces {
        match self.known.as_ref().and_then(|path| path.canonicalize().ok()) {
            Some(known) => {
                traces.except(move |path| path.canonicalize().is_ok_and(|it| it == known))
            }
            None => traces,
        }
    }

    pub fn updates(&self) -> bool {
        self.update_known
    }

    pub fn save(&self, summary: &Summary) -> Result<(), Error> {
        let updated = summary.known.as_ref().and_then(KnownSummary::updated);
        Ok(updated.zip(self.known.as_ref()).map_or(Ok(()), |(known, path)| known.save(path))?)
    }
}

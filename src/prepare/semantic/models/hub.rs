//! Downloads models from the Hugging Face hub into the cache folder. Each model is downloaded once,
//! and all its files come from one commit.

use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use tempfile::NamedTempFile;
use ureq::http::Response;
use ureq::typestate::WithoutBody;
use ureq::{Body, RequestBuilder};
use url::Url;

use super::local::{FILES, SHAPE};
use crate::io::http;
use crate::io::table::write::Staging;
use crate::prepare::semantic::{Progress, cache};
use crate::{Error, Result};

const MEND: &str =
    "check its name and the network, or give [semantic] model a folder that holds it";
const USUAL_BRANCH: &str = "main";
/// An empty file of this name marks a model's folder once all its files have been downloaded.
const WHOLE: &str = ".whole";

/// A model on the hub, as it was at one commit.
pub(in crate::prepare::semantic) struct Snapshot {
    name: String,
    /// The commit's hash. It is `None` for a cached copy whose commit was not recorded, and for a
    /// mirror that names no commits.
    pub(super) commit: Option<String>,
}

impl Snapshot {
    /// Resolves a model's `revision`, which is a commit or a branch, to a commit. The hub is asked
    /// only once for a branch, and the cache folder remembers the answer.
    pub(super) fn of(name: &str, revision: Option<&str>) -> Result<Self> {
        let mut snapshot = Self {
            name: name.into(),
            commit: revision.filter(|revision| is_commit(revision)).map(Into::into),
        };
        if snapshot.commit.is_some() {
            return Ok(snapshot);
        }
        let home = snapshot.folder()?;
        let branch = revision.unwrap_or(USUAL_BRANCH).replace('/', "%2F");
        let remembered = home.join("refs").join(&branch);
        snapshot.commit = fs::read_to_string(&remembered).ok().filter(|text| is_commit(text));
        // A cached copy without a recorded commit stays in use, because a store's vectors may have
        // come from it.
        if snapshot.commit.is_some() || branch == USUAL_BRANCH && home.join(WHOLE).exists() {
            return Ok(snapshot);
        }
        snapshot.commit = snapshot.ask_for_commit(&branch)?;
        match &snapshot.commit {
            Some(commit) => {
                Staging::write_alone(&remembered, |file| file.write_all(commit.as_bytes()))?
            }
            None if branch == USUAL_BRANCH => {}
            None => {
                return Err(Error::service("the hub names no commit for it")
                    .at(name)
                    .mend("give [semantic] revision a commit"));
            }
        }
        Ok(snapshot)
    }

    fn ask_for_commit(&self, branch: &str) -> Result<Option<String>> {
        let url = self.url(branch, SHAPE);
        // The hub names the commit in a header of its redirect, and the final reply may lack that
        // header. Some mirrors send it only for a HEAD request, which is what the hub's own clients
        // use.
        let mut commit = None;
        let agent = http::settings().build().new_agent();
        let send = || {
            fetch(
                |url| agent.head(url),
                &url,
                |reply| {
                    let named =
                        reply.headers().get("x-repo-commit").and_then(|named| named.to_str().ok());
                    commit =
                        commit.take().or(named.filter(|named| is_commit(named)).map(String::from));
                },
            )
        };
        match http::persist(http::ATTEMPTS, send, |_| Ok(()))
            .map_err(|error| error.at(&url).mend(MEND))?
            .0
        {
            200 => Ok(commit),
            status => Err(refusal(status, &url)),
        }
    }

    pub(super) fn identity(&self) -> String {
        let name = &self.name;
        self.commit.as_ref().map_or(format!("hub {name}"), |commit| format!("hub {name} {commit}"))
    }

    fn folder(&self) -> Result<PathBuf> {
        let mut folder = cache::folder()?.join("models").join(&self.name);
        folder.extend(&self.commit);
        Ok(folder)
    }

    fn url(&self, revision: &str, file: &str) -> String {
        let hub = variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
        format!("{}/{}/resolve/{revision}/{file}", hub.trim_end_matches('/'), self.name)
    }

    /// Downloads whichever of the model's files are not in the cache yet, and returns their folder.
    pub(super) fn download(&self, progress: Progress) -> Result<PathBuf> {
        let folder = self.folder()?;
        let done = folder.join(WHOLE);
        if done.exists() {
            return Ok(folder);
        }
        progress("download", 0.0);
        let agent = http::settings().build().new_agent();
        for (file, is_needed) in FILES.into_iter().filter(|(file, _)| !folder.join(file).exists()) {
            let url = self.url(self.commit.as_deref().unwrap_or(USUAL_BRANCH), file);
            let path = folder.join(file);
            let mut aside = beside(&path).map_err(|error| cache::failure(error, &folder))?;
            let send = || fetch(|url| agent.get(url), &url, |_| ());
            let fetched = http::persist(http::ATTEMPTS, send, |reply| {
                Ok(save(reply.body_mut(), &mut aside, progress)?)
            });
            match fetched.map_err(|error| error.at(&url).mend(MEND))?.0 {
                200 => drop(aside.persist(&path).map_err(|error| cache::failure(error, &path))?),
                404 if !is_needed => {}
                status => return Err(refusal(status, &url)),
            }
        }
        fs::write(&done, "").map_err(|error| cache::failure(error, &done)).map(|()| folder)
    }
}

fn is_commit(revision: &str) -> bool {
    revision.len() == 40 && revision.bytes().all(|digit| digit.is_ascii_hexdigit())
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Sends a request, follows its redirects, and shows each reply to `look`. The user's token goes to
/// the hub alone, and not to the servers that hold large files for it.
///
/// `ureq` can follow redirects itself, but then hides their headers, which name the commit.
fn fetch(
    start: impl Fn(&str) -> RequestBuilder<WithoutBody>,
    url: &str,
    mut look: impl FnMut(&Response<Body>),
) -> Result<Response<Body>, ureq::Error> {
    const MOST_REDIRECTS: usize = 10;
    let bad_url = |error: url::ParseError| ureq::Error::BadUri(error.to_string());
    let mut url = Url::parse(url).map_err(bad_url)?;
    let hub = url.origin();
    for _ in 0..=MOST_REDIRECTS {
        let mut request = start(url.as_str()).config().max_redirects(0).build();
        if let Some(token) = variable("HF_TOKEN").filter(|_| url.origin() == hub) {
            request = request.header("Authorization", format!("Bearer {}", token.trim()));
        }
        let reply = request.call()?;
        look(&reply);
        match reply.headers().get("location").and_then(|next| next.to_str().ok()) {
            Some(next) if reply.status().is_redirection() => {
                url = url.join(next).map_err(bad_url)?
            }
            _ => return Ok(reply),
        }
    }
    Err(ureq::Error::TooManyRedirects)
}

fn refusal(status: u16, url: &str) -> Error {
    let error = Error::service(format!("the hub answered {status}")).at(url).mend(MEND);
    if matches!(status, 401 | 403) {
        error.or_mend("put a token that may read it in HF_TOKEN")
    } else {
        error
    }
}

fn beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).and_then(|()| NamedTempFile::new_in(folder))
}

fn save(body: &mut Body, file: &mut NamedTempFile, progress: Progress) -> io::Result<()> {
    const STEP: u64 = 1 << 20;
    file.rewind().and_then(|()| file.as_file().set_len(0))?;
    let length = body.content_length();
    let mut reader = body.as_reader();
    let mut done = 0;
    while let copied @ 1.. = io::copy(&mut reader.by_ref().take(STEP), file)? {
        done += copied;
        // Progress is reported only for large files, since the weights are nearly all of a
        // download.
        length
            .into_iter()
            .filter(|&length| length > 16 * STEP)
            .for_each(|length| progress("download", done as f64 / length as f64));
    }
    file.flush().and_then(|()| file.as_file().sync_all())
}

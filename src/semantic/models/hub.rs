//! Models from Hugging Face, downloaded once.

use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use tempfile::NamedTempFile;
use ureq::Body;

use super::http;
use super::local::FILES;
use crate::semantic::{Progress, cache};
use crate::{Error, Result};

const MEND: &str = "check its name and the network, or give [semantic] model a folder that holds it";

/// Gives the model's folder, which is there only once it is whole.
pub(super) fn download(name: &str, progress: Progress) -> Result<PathBuf> {
    let folder = cache::folder()?.join("models").join(name);
    let done = folder.join(".whole");
    if done.exists() {
        return Ok(folder);
    }
    progress("download", 0.0);
    let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
    let (hub, agent) = (variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into()), http::agent());
    for (file, is_needed) in FILES.into_iter().filter(|(file, _)| !folder.join(file).exists()) {
        let (url, path) =
            (format!("{}/{name}/resolve/main/{file}", hub.trim_end_matches('/')), folder.join(file));
        let mut aside = beside(&path).map_err(|error| cache::failure(error, &folder))?;
        let send = || {
            variable("HF_TOKEN")
                .into_iter()
                .fold(agent.get(&url), |request, token| {
                    request.header("Authorization", format!("Bearer {token}"))
                })
                .call()
        };
        let fetched = http::persist(send, |reply| Ok(save(reply.body_mut(), &mut aside, progress)?));
        match fetched.map_err(|error| error.at(&url).mend(MEND))?.0 {
            200 => drop(aside.persist(&path).map_err(|error| cache::failure(error, &path))?),
            404 if !is_needed => {}
            status => return Err(Error::service(format!("the hub answered {status}")).at(&url).mend(MEND)),
        }
    }
    fs::write(&done, "").map_err(|error| cache::failure(error, &done)).map(|()| folder)
}

fn beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).and_then(|()| NamedTempFile::new_in(folder))
}

fn save(body: &mut Body, file: &mut NamedTempFile, progress: Progress) -> io::Result<()> {
    const STEP: u64 = 1 << 20;
    file.rewind().and_then(|()| file.as_file().set_len(0))?;
    let (length, mut reader, mut done) = (body.content_length(), body.as_reader(), 0);
    while let copied @ 1.. = io::copy(&mut reader.by_ref().take(STEP), file)? {
        done += copied;
        // The weights are nearly all of a download.
        length
            .into_iter()
            .filter(|&length| length > 16 * STEP)
            .for_each(|length| progress("download", done as f64 / length as f64));
    }
    file.flush().and_then(|()| file.as_file().sync_all())
}

//! Finds the data file in a zip archive. Registries often publish one CSV file zipped together with
//! a licence or a README.

use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use super::format::by_extension;
use super::stream::unreadable;
use crate::{Error, Result};

pub(super) const SIGNATURE: &[u8] = b"PK\x03\x04";

pub(super) struct Member {
    pub name: PathBuf,
    pub bytes: Vec<u8>,
    pub warning: Option<String>,
}

/// Unpacks the one data file in a zip archive, and fails if there are several or none.
///
/// Returns `None` for a spreadsheet, which is a zip archive too, and for bytes that cannot be
/// opened as an archive.
pub(super) fn only_member(bytes: &[u8]) -> Result<Option<Member>> {
    const WORKBOOK_PARTS: [&str; 3] =
        ["[Content_Types].xml", "xl/workbook.xml", "META-INF/manifest.xml"];
    let Ok(mut archive) = ZipArchive::new(Cursor::new(bytes)) else { return Ok(None) };
    if WORKBOOK_PARTS.iter().any(|part| archive.index_for_name(part).is_some()) {
        return Ok(None);
    }
    let name_of = |position| Some((position, archive.name_for_index(position)?.ok()?.into_owned()));
    let is_shown = |name: &str| !name.ends_with('/') && !file_name(name).starts_with(['.', '~']);
    let files: Vec<(usize, String)> =
        (0..archive.len()).filter_map(name_of).filter(|(_, name)| is_shown(name)).collect();
    let (data, others): (Vec<_>, Vec<_>) =
        files.iter().partition(|(_, name)| files.len() == 1 || may_be_data(name));
    let [(position, name)] = data[..] else {
        let listed: Vec<&str> = files.iter().take(5).map(|(_, name)| name.as_str()).collect();
        let error = Error::input(format!(
            "the archive holds {} data files, not one: {listed:?}",
            data.len()
        ));
        return Err(error.mend("unpack it, and name the files to read"));
    };

    let mut bytes = Vec::new();
    let mut member = archive.by_index(*position).map_err(|error| {
        Error::input(format!("`{name}` cannot be unpacked: {error}"))
            .mend("unpack it, and name the file")
    })?;
    member.read_to_end(&mut bytes).map_err(unreadable)?;
    let warning = others.first().map(|(_, other)| {
        format!(
            "`{name}` was read, and {} files of no known format were left out, such as `{other}`",
            others.len()
        )
    });
    Ok(Some(Member { name: name.into(), bytes, warning }))
}

fn file_name(member: &str) -> &str {
    member.rsplit('/').next().unwrap_or(member)
}

/// Returns whether a file's name suggests data. Registries often publish delimited text as `.txt`
/// or `.dat`, so those count unless the file is a README or a licence.
fn may_be_data(member: &str) -> bool {
    let name = file_name(member).to_lowercase();
    let is_notice = name.starts_with("readme") || name.starts_with("licen");
    by_extension(Path::new(member)).is_some()
        || (name.ends_with(".txt") || name.ends_with(".dat")) && !is_notice
}

//! Decides who may read a file that onefold makes. Results and stores hold the same records as
//! their inputs, so a private input must not become readable by being processed.

use std::fs::{self, Metadata};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::Path;

/// The users who may read a file, or every file of a set.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(not(unix), allow(dead_code, reason = "only Unix has modes to go by"))]
pub(crate) enum Audience {
    Everyone,
    /// The owner, and the group with this id.
    Group(u32),
    Owner,
}

impl Audience {
    /// Returns the users who may read every one of these files. A pipe or an object in a bucket has
    /// no meaningful permissions, so it excludes nobody.
    pub fn of(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let files = paths.into_iter().filter_map(|path| fs::metadata(path).ok());
        files
            .filter(Metadata::is_file)
            .map(|file| Self::of_file(&file))
            .fold(Self::Everyone, Self::and)
    }

    /// Returns the users who are in both audiences. Two different groups have only the owner in
    /// common.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Everyone, narrower) | (narrower, Self::Everyone) => narrower,
            _ if self == other => self,
            _ => Self::Owner,
        }
    }
}

#[cfg(unix)]
impl Audience {
    fn of_file(file: &Metadata) -> Self {
        match file.mode() & 0o044 {
            0o044 => Self::Everyone,
            0o040 => Self::Group(file.gid()),
            _ => Self::Owner,
        }
    }

    /// Returns the permission bits that a file owned by `group` may have without being open to
    /// anyone outside this audience.
    fn allowed_bits(self, group: u32) -> u32 {
        match self {
            Self::Everyone => 0o7777,
            Self::Group(readers) if readers == group => 0o7770,
            Self::Group(_) | Self::Owner => 0o7700,
        }
    }

    /// Removes all permissions on a file or folder from users outside this audience.
    pub fn close_to_others(self, path: &Path) -> io::Result<()> {
        let file = path.metadata()?;
        set_mode(path, file.mode() & self.allowed_bits(file.gid()))
    }

    /// Creates an empty file, unless it exists, with at most the permissions in `mode`. Users
    /// outside this audience cannot open it even for a moment, because whoever has opened a file
    /// can go on reading it after its permissions change.
    pub fn create_file(self, path: &Path, mode: u32) -> io::Result<()> {
        use std::os::unix::fs::OpenOptionsExt;

        // The only sure way to learn which group a new file in this folder gets is to create one.
        let folder = path.parent().unwrap_or(Path::new("."));
        let permissions = fs::Permissions::from_mode(mode);
        let trial = tempfile::Builder::new().permissions(permissions).tempfile_in(folder)?;
        let mode = mode & self.allowed_bits(trial.as_file().metadata()?.gid());
        fs::File::options().write(true).create(true).truncate(false).mode(mode).open(path).map(drop)
    }
}

/// Gives the file or folder at `path` the permissions of the one that it will replace. The owner
/// and the group are copied too, as far as this user is allowed to.
#[cfg(unix)]
pub(super) fn copy_rights(replaced: &Metadata, path: &Path) -> io::Result<()> {
    let group = Some(replaced.gid());
    let handed_over =
        chown(path, Some(replaced.uid()), group).or_else(|_| chown(path, None, group));
    // If the old group could not be kept, the file's new group must not inherit the old group's
    // rights, so it gets no more than other users have.
    let mode = match handed_over {
        Ok(()) => replaced.mode(),
        Err(_) => replaced.mode() & (0o7707 | ((replaced.mode() & 0o007) << 3)),
    };
    set_mode(path, mode & 0o7777)
}

#[cfg(unix)]
fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    use io::ErrorKind::{PermissionDenied, Unsupported};

    match fs::set_permissions(path, fs::Permissions::from_mode(mode)) {
        // Some file systems, such as FAT and many network shares, keep no modes.
        Err(error) if matches!(error.kind(), PermissionDenied | Unsupported) => Ok(()),
        changed => changed,
    }
}

/// Outside Unix, a new file inherits its permissions from its folder, so nothing is restricted.
#[cfg(not(unix))]
impl Audience {
    fn of_file(_: &Metadata) -> Self {
        Self::Everyone
    }

    pub fn close_to_others(self, _: &Path) -> io::Result<()> {
        Ok(())
    }

    pub fn create_file(self, path: &Path, _: u32) -> io::Result<()> {
        fs::File::options().append(true).create(true).open(path).map(drop)
    }
}

#[cfg(not(unix))]
pub(super) fn copy_rights(_: &Metadata, _: &Path) -> io::Result<()> {
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_the_group_that_may_read_every_input_keeps_its_rights() {
        let finance = Audience::Group(7);
        assert_eq!(finance.and(Audience::Everyone).allowed_bits(7) & 0o664, 0o660);
        assert_eq!(finance.allowed_bits(8) & 0o664, 0o600);
        assert_eq!(finance.and(Audience::Group(8)).allowed_bits(7) & 0o664, 0o600);
    }
}

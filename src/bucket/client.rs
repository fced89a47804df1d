//! Takes a bucket's name, and gives its objects by blocking calls.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;

use futures_util::TryStreamExt;
use object_store::aws::{AmazonS3, AmazonS3Builder};
use object_store::path::Path as Key;
use object_store::{GetOptions, MultipartUpload, ObjectStore, ObjectStoreExt, RetryConfig};
use tokio::runtime::{Builder, Runtime};

use crate::{Error, Result};

/// Each request has a time limit, so a large object moves in parts.
const PART_BYTES: u64 = 16 << 20;

pub(super) struct Bucket {
    store: AmazonS3,
    runtime: Runtime,
}

impl Bucket {
    pub fn open(name: &str) -> Result<Self> {
        let retry = RetryConfig { max_retries: 4, ..RetryConfig::default() };
        let store = AmazonS3Builder::from_env().with_bucket_name(name).with_retry(retry).build();
        let store = store.map_err(|error| Error::call(error).mend("check the AWS_ variables"))?;
        let runtime =
            Builder::new_current_thread().enable_all().build().map_err(Error::internal)?;
        Ok(Self { store, runtime })
    }

    fn wait<T>(&self, request: impl Future<Output = object_store::Result<T>>) -> Result<T> {
        self.runtime.block_on(request).map_err(failure)
    }

    pub fn has(&self, key: &str) -> Result<bool> {
        match self.runtime.block_on(self.store.head(&parse(key)?)) {
            Err(object_store::Error::NotFound { .. }) => Ok(false),
            found => found.map(|_| true).map_err(failure),
        }
    }

    /// The keys below one, but for the empty objects by which consoles mark folders.
    pub fn list(&self, key: &str) -> Result<Vec<String>> {
        let found: Vec<_> = self.wait(self.store.list(Some(&parse(key)?)).try_collect())?;
        let is_file =
            |own: &&object_store::ObjectMeta| own.size > 0 || own.location.extension().is_some();
        Ok(found.iter().filter(is_file).map(|own| own.location.to_string()).collect())
    }

    pub fn download(&self, key: &str) -> Result<File> {
        let key = parse(key)?;
        let object = self.wait(self.store.head(&key))?;
        let mut file = tempfile::tempfile().map_err(no_room)?;
        for start in (0..object.size).step_by(PART_BYTES as usize) {
            let range = Some((start..object.size.min(start + PART_BYTES)).into());
            let options =
                GetOptions { range, if_match: object.e_tag.clone(), ..GetOptions::default() };
            let part =
                self.wait(async { self.store.get_opts(&key, options).await?.bytes().await })?;
            file.write_all(&part).map_err(no_room)?;
        }
        file.rewind().map_err(no_room).map(|()| file)
    }

    pub fn upload(&self, path: &Path, key: &str) -> Result<()> {
        let key = parse(key)?;
        let file = File::open(path).map_err(Error::output)?;
        let next_part = || {
            let mut part = Vec::new();
            (&file).take(PART_BYTES).read_to_end(&mut part).map_err(Error::output).map(|_| part)
        };
        let mut part = next_part()?;
        if (part.len() as u64) < PART_BYTES {
            return self.wait(self.store.put(&key, part.into())).map(drop);
        }
        let mut upload = self.wait(self.store.put_multipart(&key))?;
        let mut send = || {
            while !part.is_empty() {
                self.wait(upload.put_part(std::mem::replace(&mut part, next_part()?).into()))?;
            }
            self.wait(upload.complete()).map(drop)
        };
        // Parts that are left behind are paid for.
        send().inspect_err(|_| drop(self.wait(upload.abort())))
    }

    /// Writes an empty object, and deletes it.
    pub fn touch(&self, key: &str) -> Result<()> {
        self.wait(self.store.put(&parse(key)?, Default::default()))?;
        self.delete(key)
    }

    /// One that is not there is no failure.
    pub fn delete(&self, key: &str) -> Result<()> {
        match self.runtime.block_on(self.store.delete(&parse(key)?)) {
            Err(object_store::Error::NotFound { .. }) => Ok(()),
            deleted => deleted.map_err(failure),
        }
    }
}

fn parse(key: &str) -> Result<Key> {
    Key::parse(key).map_err(|error| Error::call(error).mend("write it as s3://BUCKET/KEY"))
}

fn no_room(error: std::io::Error) -> Error {
    Error::output(format!("cannot keep a local copy: {error}"))
        .mend("free some space, or set TMPDIR")
}

fn failure(error: object_store::Error) -> Error {
    use object_store::Error::{NotFound, PermissionDenied, Precondition, Unauthenticated};
    match error {
        NotFound { .. } => {
            Error::call("there is no such bucket or object").mend("check the address")
        }
        PermissionDenied { .. } | Unauthenticated { .. } => Error::call(
            "the server refused access",
        )
        .mend("check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and their rights to the bucket"),
        Precondition { .. } => Error::input("the object changed while it was being read")
            .mend("run the job again once it is written"),
        other => Error::service(other).mend(
            "check the bucket's name, the credentials, AWS_REGION and AWS_ENDPOINT_URL; \
             an http:// endpoint needs AWS_ALLOW_HTTP=true",
        ),
    }
}

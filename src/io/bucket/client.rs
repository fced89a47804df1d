//! An S3 client with blocking calls, around the asynchronous `object_store`.

use std::cell::Cell;
use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::time::Duration;

use axum::http::{Method, Request};
use futures_util::TryStreamExt;
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey};
use object_store::client::{HttpConnector, HttpRequestBody, ReqwestConnector};
use object_store::path::Path as Key;
use object_store::signer::Signer;
use object_store::{
    ClientOptions, GetOptions, MultipartUpload, ObjectMeta, ObjectStore, ObjectStoreExt,
    RetryConfig,
};
use tokio::runtime::{Builder, Runtime};

use crate::{Error, Result};

/// A large object moves in parts of this size, because each request has a time limit.
const PART_BYTES: u64 = 16 << 20;
/// How long a signed URL is valid. S3 lets a client's clock be off by as much.
const SIGNATURE_LIFE: Duration = Duration::from_secs(15 * 60);

pub(super) struct Bucket {
    store: AmazonS3,
    runtime: Runtime,
    /// Whether the server has shown that it lacks the DeleteObjects call.
    deletes_singly: Cell<bool>,
}

impl Bucket {
    pub fn open(name: &str) -> Result<Self> {
        let retry = RetryConfig { max_retries: 4, ..RetryConfig::default() };
        let store = AmazonS3Builder::from_env().with_bucket_name(name).with_retry(retry).build();
        let store = store.map_err(|error| Error::call(error).mend("check the AWS_ variables"))?;
        let runtime =
            Builder::new_current_thread().enable_all().build().map_err(Error::internal)?;
        Ok(Self { store, runtime, deletes_singly: Cell::new(false) })
    }

    fn wait<T>(&self, request: impl Future<Output = object_store::Result<T>>) -> Result<T> {
        self.runtime.block_on(request).map_err(failure)
    }

    /// Returns the size in bytes of the object at a key. It is `None` if there is no object, or
    /// only the marker of a folder.
    pub fn size(&self, key: &str) -> Result<Option<u64>> {
        let key = parse(key)?;
        let size = match self.runtime.block_on(self.store.head(&key)) {
            Err(object_store::Error::NotFound { .. }) => return Ok(None),
            found => found.map_err(failure)?.size,
        };
        let is_folder = size == 0 && self.has_objects_below(&key)?;
        Ok((!is_folder).then_some(size))
    }

    fn has_objects_below(&self, key: &Key) -> Result<bool> {
        Ok(self.wait(self.store.list(Some(key)).try_next())?.is_some())
    }

    /// Lists the keys under a prefix, without the empty objects by which consoles and Hadoop mark
    /// folders.
    pub fn list(&self, key: &str) -> Result<Vec<String>> {
        let objects: Vec<_> = self.wait(self.store.list(Some(&parse(key)?)).try_collect())?;
        let mut keys = Vec::new();
        for ObjectMeta { location, size, .. } in objects {
            // The library lists the marker `name.parquet/` without its slash, so it looks like an
            // empty file. Asking for the object by that name shows which it is.
            let is_named_as_file =
                location.extension().is_some_and(|extension| !extension.ends_with("_$folder$"));
            if size > 0 || is_named_as_file && self.size(location.as_ref())?.is_some() {
                keys.push(location.to_string());
            }
        }
        Ok(keys)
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
        // A failed upload is aborted, because S3 charges for parts that are left behind.
        send().inspect_err(|_| drop(self.wait(upload.abort())))
    }

    /// Writes an empty object and deletes it, to test the right to write.
    pub fn touch(&self, key: &str) -> Result<()> {
        self.wait(self.store.put(&parse(key)?, Default::default()))?;
        self.delete(key)
    }

    /// Deletes an object. It is no failure if there is none.
    pub fn delete(&self, key: &str) -> Result<()> {
        let key = parse(key)?;
        if self.deletes_singly.get() && self.delete_singly(&key).is_some() {
            return Ok(());
        }
        match self.runtime.block_on(self.store.delete(&key)) {
            Ok(()) | Err(object_store::Error::NotFound { .. }) => Ok(()),
            Err(error) => {
                self.delete_singly(&key).ok_or_else(|| failure(error))?;
                self.deletes_singly.set(true);
                Ok(())
            }
        }
    }

    /// Deletes an object by a plain DELETE, and returns `None` if that fails. The library deletes
    /// even one object through DeleteObjects, which some servers lack.
    fn delete_singly(&self, key: &Key) -> Option<()> {
        let client = ReqwestConnector::default().connect(&client_options()).ok()?;
        let status = self.runtime.block_on(async {
            let url = self.store.signed_url(Method::DELETE, key, SIGNATURE_LIFE).await.ok()?;
            let request = Request::delete(url.as_str()).body(HttpRequestBody::empty()).ok()?;
            Some(client.execute(request).await.ok()?.status())
        })?;
        status.is_success().then_some(())
    }
}

/// Reads the `AWS_` variables for proxies, time limits and plain HTTP.
fn client_options() -> ClientOptions {
    let setting = |(name, value): (OsString, OsString)| {
        let name = name.to_str().filter(|name| name.starts_with("AWS_"))?;
        match name.to_ascii_lowercase().parse().ok()? {
            AmazonS3ConfigKey::Client(key) => Some((key, value.into_string().ok()?)),
            _ => None,
        }
    };
    let settings = std::env::vars_os().filter_map(setting);
    settings.fold(ClientOptions::new(), |options, (key, value)| options.with_config(key, value))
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

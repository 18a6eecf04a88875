//! A set of files, such as a checkpoint's, that are read in ranges because they may be large.

use crate::error::{Error, Result};
use crate::executor::Task;
use std::ops::Range;

pub trait Files {
    /// Names and sizes.
    fn list(&self) -> Vec<(String, u64)>;

    /// Bytes that lie within the file's listed size.
    fn read<'a>(&'a self, name: &'a str, range: Range<u64>) -> Task<'a, Result<Vec<u8>>>;

    /// Changes when the files do.
    fn stamp(&self) -> String {
        format!("{:?}", self.list())
    }
}

impl<Bytes: AsRef<[u8]>> Files for Vec<(&str, Bytes)> {
    fn list(&self) -> Vec<(String, u64)> {
        self.iter().map(|(name, bytes)| (name.to_string(), bytes.as_ref().len() as u64)).collect()
    }

    fn read<'a>(&'a self, name: &'a str, range: Range<u64>) -> Task<'a, Result<Vec<u8>>> {
        let file = self.iter().find(|file| file.0 == name);
        let bytes = file.and_then(|file| file.1.as_ref().get(range.start as usize..range.end as usize));
        Box::pin(async move { bytes.map(<[u8]>::to_vec).ok_or_else(|| Error::input(format!("Cannot read {name}."))) })
    }
}

/// A folder.
#[cfg(not(target_arch = "wasm32"))]
impl Files for std::path::PathBuf {
    fn list(&self) -> Vec<(String, u64)> {
        // Hugging Face's cache holds symbolic links, which `metadata` of the path follows.
        let listed = |entry: std::fs::DirEntry| {
            let size = entry.path().metadata().ok().filter(std::fs::Metadata::is_file)?.len();
            Some((entry.file_name().into_string().ok()?, size))
        };
        let mut files: Vec<_> = self.read_dir().into_iter().flatten().flatten().filter_map(listed).collect();
        files.sort();
        files
    }

    fn read<'a>(&'a self, name: &'a str, range: Range<u64>) -> Task<'a, Result<Vec<u8>>> {
        use std::io::{Read, Seek, SeekFrom};
        Box::pin(async move {
            let unreadable = |error| Error::input(format!("Cannot read {name}: {error}."));
            let mut file = std::fs::File::open(self.join(name)).map_err(unreadable)?;
            file.seek(SeekFrom::Start(range.start)).map_err(unreadable)?;

            let mut bytes = vec![0; (range.end - range.start) as usize];
            file.read_exact(&mut bytes).map_err(unreadable)?;
            Ok(bytes)
        })
    }

    fn stamp(&self) -> String {
        let mut files = Vec::new();
        for (name, size) in self.list() {
            let modified = self.join(&name).metadata().and_then(|file| file.modified()).ok();
            files.push((modified, name, size));
        }
        format!("{files:?}")
    }
}

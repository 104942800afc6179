//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use skerry::model::{Container, ModelError};
use tempfile::TempPath;

use crate::failure::{Failure, Result};

/// Whether `path` is `-`, which stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// The extension of `path` in lower case; empty if it has none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Refuses, before any work is done, outputs that cannot be written or would replace the input or each other.
pub fn check_destinations<'a>(inputs: &[&Path], outputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let mut places: Vec<PathBuf> = Vec::new();
    for output in outputs.into_iter().filter(|output| !is_standard(output)) {
        let refuse = |cause: &str| Err(Failure::Usage(format!("cannot write {}: {cause}", output.display())));
        // Only plain files are opened: opening a named pipe would wait for its other end.
        let source = |input: &&Path| match input {
            path if is_standard(path) => Handle::stdin().ok(),
            path => path.is_file().then(|| Handle::from_path(path).ok())?,
        };
        if output.is_file()
            && Handle::from_path(output)
                .is_ok_and(|target| inputs.iter().filter_map(source).any(|source| source == target))
        {
            return refuse("it is the input");
        }
        if output.is_dir() {
            return refuse("it is a folder");
        }
        let Ok(parent) = folder(output).canonicalize() else { return refuse("its folder does not exist") };
        let place =
            output.canonicalize().unwrap_or_else(|_| parent.join(output.file_name().unwrap_or_default()));
        if places.contains(&place) {
            return refuse("two results would go to it");
        }
        places.push(place);
    }
    Ok(())
}

/// Whether `path` is named as a table is.
pub fn names_table(path: &Path) -> bool {
    ["csv", "tsv", "npy"].contains(&extension(path).as_str())
}

/// Refuses a place for a model that is more likely a slip, which would lose another file.
pub fn check_model_destination(path: &Path) -> Result<()> {
    let holds_other = || {
        let mut start = Vec::new();
        let read = File::open(path).and_then(|file| file.take(8).read_to_end(&mut start));
        read.is_ok_and(|bytes| bytes > 0)
            && matches!(Container::open(&start), Err(skerry::Error::Model(ModelError::NotAModel)))
    };
    let cause = match () {
        () if names_table(path) => "--save writes a model, not a table: give it a name such as model.skerry",
        () if !is_standard(path) && path.is_file() && holds_other() => "--save replaces only a saved model",
        () => return Ok(()),
    };
    Err(Failure::Usage(format!("cannot write {}: {cause}", path.display())))
}

/// Lets `fill` write `path`. A file is written beside its place and moved there once it is whole.
pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let attempt = || {
        if is_standard(path) {
            let mut out = io::stdout().lock();
            return fill(&mut out).and_then(|()| out.flush());
        }
        let existing = fs::metadata(path).ok();
        let target = match &existing {
            Some(existing) if !existing.is_file() => return fill(&mut File::create(path)?),
            Some(existing) if existing.permissions().readonly() => {
                return Err(io::ErrorKind::PermissionDenied.into());
            }
            // Write through a link, not over it.
            Some(_) => path.canonicalize()?,
            None => path.into(),
        };
        let draft = draft(folder(&target), |file| {
            existing.map_or(Ok(()), |existing| file.set_permissions(existing.permissions()))?;
            fill(file)
        })?;
        draft.persist(target).map_err(|failure| failure.error)
    };
    attempt().map_err(|error| Failure::io(format_args!("write {}", path.display()), &error))
}

/// A hidden file in `folder` that `fill` has written. Where the system allows, it has no name until it is whole, so
/// that nothing is left of it however the program is stopped.
fn draft(folder: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<TempPath> {
    let mut names = tempfile::Builder::new();
    names.prefix(".skerry");
    #[cfg(target_os = "linux")]
    {
        use std::os::fd::AsRawFd;

        use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

        let handles = Path::new("/proc/self/fd");
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        if handles.is_dir()
            && let Ok(mut file) = open(folder, flags, Mode::from_raw_mode(0o666)).map(File::from)
        {
            fill(&mut file)?;
            let handle = handles.join(file.as_raw_fd().to_string());
            let link = |at: &Path| Ok(linkat(CWD, &handle, CWD, at, AtFlags::SYMLINK_FOLLOW)?);
            return Ok(names.make_in(folder, link)?.into_temp_path());
        }
    }
    let mut draft = names.make_in(folder, |at| File::create_new(at))?;
    fill(draft.as_file_mut())?;
    Ok(draft.into_temp_path())
}

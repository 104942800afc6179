//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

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
        let mut draft =
            tempfile::Builder::new().prefix(".skerry").make_in(folder(&target), |at| File::create_new(at))?;
        if let Some(existing) = existing {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        fill(draft.as_file_mut())?;
        draft.persist(target).map(drop).map_err(|failure| failure.error)
    };
    attempt().map_err(|error| Failure::io(format_args!("write {}", path.display()), &error))
}

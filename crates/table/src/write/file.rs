//! Files that appear whole or not at all.

use std::fs::{self, File, Metadata};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::TempPath;

use super::eager::Eager;
use crate::failure::{Failure, Result};

/// The most links in a chain, as on Linux.
const MOST_LINKS: usize = 40;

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

/// What a name stands for, once its links are followed.
enum Destination {
    Output,
    Errors,
    /// A device, a pipe, or a file that the shell has opened. It is written as it is.
    Stream(PathBuf),
    /// A plain file, which need not exist yet.
    File(PathBuf),
}

impl Destination {
    fn of(path: &Path) -> io::Result<Self> {
        if is_standard(path) {
            return Ok(Self::Output);
        }
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            let (folder, name) = (folder(&path).canonicalize()?, path.file_name().unwrap_or_default());
            let place = folder.join(name);
            // Such a link leads to the file that the shell redirected to, which is not ours to replace.
            if folder == Path::new("/dev/fd") || folder.starts_with("/proc") && folder.ends_with("fd") {
                let is_own = Path::new("/dev/fd").canonicalize().is_ok_and(|own| own == folder);
                return Ok(match name.to_str() {
                    Some("1") if is_own => Self::Output,
                    Some("2") if is_own => Self::Errors,
                    _ => Self::Stream(place),
                });
            }
            match fs::read_link(&place) {
                Ok(target) => path = folder.join(target),
                Err(_) if place.exists() && !place.is_file() => return Ok(Self::Stream(place)),
                Err(_) => return Ok(Self::File(place)),
            }
        }
        Err(io::Error::other("its links lead in a circle"))
    }
}

/// Refuses, before any work is done, outputs that cannot be written or would replace the input or each other.
pub fn check_destinations<'a>(inputs: &[&Path], outputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    // Only plain files are opened: opening a named pipe would wait for its other end.
    let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok())?;
    let source = |input: &&Path| if is_standard(input) { Handle::stdin().ok() } else { handle(input) };
    let mut places: Vec<PathBuf> = Vec::new();
    for output in outputs.into_iter().filter(|output| !is_standard(output)) {
        let refuse = |cause: &str| Err(Failure::Usage(format!("cannot write {}: {cause}", output.display())));
        if handle(output).is_some_and(|target| inputs.iter().filter_map(source).any(|input| input == target))
        {
            return refuse("it is the input");
        }
        if output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator) {
            return refuse("it is a folder");
        }
        match Destination::of(output) {
            Ok(Destination::File(place)) if places.contains(&place) => {
                return refuse("two results would go to it");
            }
            Ok(Destination::File(place)) => {
                writable(&place).and_then(|_| Draft::new(&place)).map_err(|error| refusal(output, &error))?;
                places.push(place);
            }
            Ok(_) => {}
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return refuse("its folder does not exist");
            }
            Err(error) => return Err(refusal(output, &error)),
        }
    }
    Ok(())
}

fn refusal(path: &Path, error: &io::Error) -> Failure {
    Failure::io(format_args!("write {}", path.display()), error)
}

/// The file at `place`, if there is one, or an error if the user may not change it. A rename would not ask.
fn writable(place: &Path) -> io::Result<Option<File>> {
    match File::options().write(true).open(place) {
        Ok(file) if file.metadata()?.permissions().readonly() => Err(io::ErrorKind::PermissionDenied.into()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some),
    }
}

/// Lets `fill` write `path`. A file is written beside its place and moved there once it is whole.
pub fn write(path: &Path, fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>) -> Result<()> {
    let attempt = || match Destination::of(path)? {
        Destination::Output => fill(&mut io::stdout()).and_then(|()| io::stdout().flush()),
        Destination::Errors => fill(&mut io::stderr()),
        Destination::Stream(place) => fill(&mut File::options().append(true).open(place)?),
        Destination::File(place) => {
            let (old, mut draft) = (writable(&place)?, Draft::new(&place)?);
            let is_alike = old.as_ref().map_or(Ok(true), |old| draft.take_after(old))?;
            fill(&mut Eager::new(&draft.file))?;
            // Otherwise a crash could leave the new name with none of the new contents.
            draft.file.sync_all()?;
            match old {
                Some(old) if !is_alike => draft.copy_into(old, &place),
                _ => draft.named(&place)?.persist(&place).map_err(|failure| failure.error),
            }
        }
    };
    attempt().map_err(|error| refusal(path, &error))
}

/// A hidden file beside a destination. Where the system allows, it has no name until it is whole, so that nothing is
/// left of it however the program is stopped.
struct Draft {
    file: File,
    name: Option<TempPath>,
}

impl Draft {
    fn new(place: &Path) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        {
            use rustix::fs::{Mode, OFlags, open};

            let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
            if Path::new("/proc/self/fd").is_dir()
                && let Ok(file) = open(folder(place), flags, Mode::from_raw_mode(0o666))
            {
                return Ok(Self { file: file.into(), name: None });
            }
        }
        let (file, name) = hidden().make_in(folder(place), |at| File::create_new(at))?.into_parts();
        Ok(Self { file, name: Some(name) })
    }

    /// Takes the owner and the permissions of the `old` file. Returns false if the user may not give it that owner.
    fn take_after(&self, old: &File) -> io::Result<bool> {
        let metadata = old.metadata()?;
        let is_owned = self.take_owner(&metadata)?;
        self.file.set_permissions(metadata.permissions())?;
        #[cfg(target_os = "linux")]
        {
            use rustix::fs::{XattrFlags, fgetxattr, fsetxattr};

            const ACCESS_LIST: &str = "system.posix_acl_access";
            let mut list = vec![0; 1 << 16];
            if let Ok(len) = fgetxattr(old, ACCESS_LIST, &mut list[..]) {
                fsetxattr(&self.file, ACCESS_LIST, &list[..len], XattrFlags::empty())?;
            }
        }
        Ok(is_owned)
    }

    #[cfg(unix)]
    fn take_owner(&self, old: &Metadata) -> io::Result<bool> {
        use std::os::unix::fs::{MetadataExt, fchown};

        let own = self.file.metadata()?;
        Ok((own.uid(), own.gid()) == (old.uid(), old.gid())
            || fchown(&self.file, Some(old.uid()), Some(old.gid())).is_ok())
    }

    #[cfg(not(unix))]
    fn take_owner(&self, _: &Metadata) -> io::Result<bool> {
        Ok(true)
    }

    /// Gives it a name beside `place`, under which it is removed when that is dropped.
    fn named(&mut self, place: &Path) -> io::Result<TempPath> {
        #[cfg(target_os = "linux")]
        if self.name.is_none() {
            use std::os::fd::AsRawFd;

            use rustix::fs::{AtFlags, CWD, linkat};

            let handle = format!("/proc/self/fd/{}", self.file.as_raw_fd());
            let link = |at: &Path| Ok(linkat(CWD, &handle, CWD, at, AtFlags::SYMLINK_FOLLOW)?);
            return Ok(hidden().make_in(folder(place), link)?.into_temp_path());
        }
        self.name.take().ok_or_else(|| io::Error::other(format!("{} has no draft", place.display())))
    }

    /// Writes it over another user's file at `place`, which stays theirs. If that fails, the draft is kept.
    fn copy_into(mut self, mut old: File, place: &Path) -> io::Result<()> {
        let name = self.named(place)?;
        self.file.rewind()?;
        let copied = io::copy(&mut self.file, &mut old).and_then(|len| old.set_len(len));
        let Err(error) = copied.and_then(|()| old.sync_all()) else { return Ok(()) };
        Err(io::Error::other(format!("{error}; the whole result is in {}", name.keep()?.display())))
    }
}

fn hidden() -> tempfile::Builder<'static, 'static> {
    let mut names = tempfile::Builder::new();
    names.prefix(".skerry");
    names
}

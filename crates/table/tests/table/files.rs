//! Files appear whole or not at all.

use std::path::PathBuf;
use std::{fs, io};

use skerry_table::write::file;
use tempfile::TempDir;

fn old_file() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("out.csv");
    fs::write(&path, "old").unwrap();
    (folder, path)
}

#[test]
fn a_write_that_fails_leaves_the_old_file_and_nothing_else() {
    let (folder, path) = old_file();
    let outcome = file::write(&path, |out| {
        out.write_all(b"half")?;
        Err(io::ErrorKind::StorageFull.into())
    });
    assert!(outcome.is_err());
    assert_eq!(
        (fs::read_to_string(&path).unwrap(), fs::read_dir(folder.path()).unwrap().count()),
        ("old".into(), 1)
    );
}

#[test]
fn a_file_of_many_megabytes_is_whole_however_it_is_cut() {
    let (_folder, path) = old_file();
    let bytes: Vec<u8> = (0..(9 << 20) + 5).map(|at: u32| (at % 251) as u8).collect();
    for piece in [70_001, 2 << 20, (5 << 20) + 1] {
        file::write(&path, |out| bytes.chunks(piece).try_for_each(|piece| out.write_all(piece))).unwrap();
        assert!(fs::read(&path).unwrap() == bytes, "pieces of {piece}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_has_no_name_while_it_is_written() {
    let (folder, path) = old_file();
    let names = || fs::read_dir(folder.path()).unwrap().count();
    file::write(&path, |out| write!(out, "{} file", names())).unwrap();
    assert_eq!((fs::read_to_string(&path).unwrap(), names()), ("1 file".into(), 1));
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_owner() {
    use std::os::unix::fs::{MetadataExt, chown};

    let (_folder, path) = old_file();
    // Only the superuser may give a file away. For anyone else, it stays their own.
    let _ = chown(&path, Some(4321), Some(4321));
    let owner = || fs::metadata(&path).map(|file| (file.uid(), file.gid())).unwrap();
    let before = owner();
    file::write(&path, |out| out.write_all(b"new")).unwrap();
    assert_eq!((owner(), fs::read_to_string(&path).unwrap()), (before, "new".into()));
}

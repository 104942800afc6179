//! Files appear whole or not at all, and never replace the input.

use std::fs;

use crate::harness::{Folder, PAIRS};

#[test]
fn the_input_is_never_replaced() {
    let folder = Folder::with("t.csv", PAIRS);
    fs::hard_link(folder.path("t.csv"), folder.path("twin.svg")).unwrap();
    for output in ["-o t.csv", "-o ./t.csv", "--plot twin.svg"] {
        folder.fails(&format!("kmeans t.csv --clusters 2 {output}"), 2, "it is the input");
    }
    let redirected = fs::File::open(folder.path("t.csv")).unwrap();
    let output = folder.command("kmeans - --clusters 2 -o t.csv").stdin(redirected).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_eq!(folder.text("t.csv"), PAIRS);
}

#[test]
fn a_destination_that_cannot_work_is_refused() {
    let folder = Folder::with("t.csv", PAIRS);
    folder.fails("kmeans t.csv --clusters 2 -o nowhere/out.csv", 2, "its folder does not exist");
    folder.fails("kmeans t.csv --clusters 2 -o .", 2, "it is a folder");
    folder.fails("kmeans t.csv --clusters 2 -o a.svg --plot ./a.svg", 2, "two results");
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with("private.csv", "old");
    fs::set_permissions(folder.path("private.csv"), fs::Permissions::from_mode(0o600)).unwrap();
    symlink("private.csv", folder.path("link.csv")).unwrap();
    folder.feed("kmeans - --clusters 2 -o link.csv", PAIRS.as_bytes());
    assert!(folder.text("private.csv").starts_with("name,cluster\n"));
    assert_eq!(fs::metadata(folder.path("private.csv")).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_model_replaces_only_a_model() {
    let folder = Folder::with("t.csv", PAIRS);
    fs::write(folder.path("other.txt"), PAIRS).unwrap();
    folder.fails("pca t.csv --save other.csv", 2, "a model, not a table");
    folder.fails("explore t.csv --save other.txt", 2, "only a saved model");
    assert_eq!(folder.text("other.txt"), PAIRS);
}

#[cfg(unix)]
#[test]
fn standard_output_by_name_adds_to_the_shells_file() {
    let folder = Folder::with("t.csv", PAIRS);
    std::os::unix::fs::symlink("/dev/stdout", folder.path("link")).unwrap();
    for name in ["/dev/stdout", "/dev/fd/1", "link"] {
        fs::write(folder.path("log"), "before\n").unwrap();
        let log = fs::File::options().append(true).open(folder.path("log")).unwrap();
        folder.command(&format!("kmeans t.csv -k 2 -o {name}")).stdout(log).output().unwrap();
        assert!(folder.text("log").starts_with("before\nname,cluster\n"), "{name}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_to_a_new_file_is_written_through() {
    let folder = Folder::with("t.csv", PAIRS);
    for (target, link) in [("new.csv", "near.csv"), ("near.csv", "far.csv"), ("loop.csv", "loop.csv")] {
        std::os::unix::fs::symlink(target, folder.path(link)).unwrap();
    }
    folder.run("kmeans t.csv -k 2 -o far.csv");
    assert!(folder.path("far.csv").is_symlink() && folder.text("new.csv").starts_with("name,cluster\n"));
    folder.fails("kmeans t.csv -k 2 -o loop.csv", 1, "circle");
}

#[test]
fn what_cannot_be_written_is_refused_before_the_input_is_read() {
    let folder = Folder::with("locked.csv", "old");
    let mut permissions = fs::metadata(folder.path("locked.csv")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("locked.csv"), permissions).unwrap();
    folder.fails("pca absent.csv -o locked.csv", 1, "cannot write locked.csv");
    if cfg!(target_os = "linux") {
        folder.fails("pca absent.csv -o /proc/out.csv", 1, "cannot write /proc/out.csv");
    }
    for option in ["-o out.ods", "-o out.JSON", "-o out.csv.zip", "--save out.pkl"] {
        folder.fails(&format!("pca absent.csv {option}"), 2, "cannot write out.");
    }
    folder.fails("explore absent.csv -o out.pdf", 2, ".html");
}

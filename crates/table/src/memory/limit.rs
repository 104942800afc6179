//! Refusing a job that the machine has no memory for.
//!
//! Linux grants more memory than it has, and kills the process once that is used. With a limit on the process's
//! data it declines the request itself, whichever code makes it and however many came before.

use std::alloc::{GlobalAlloc, Layout, System};
use std::fmt;
use std::io::{self, Write};
use std::sync::OnceLock;

/// The bytes that this process may use, where that is known.
static LIMIT: OnceLock<u64> = OnceLock::new();

/// Holds this process to the memory that is free now, on the machine and in its control groups.
///
/// What the process has reserved so far is not counted, so call this once its threads have their stacks, which they
/// hardly use.
pub fn hold_to_machine() {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

        let given = getrlimit(Resource::Data);
        let read = |path: &std::path::Path| std::fs::read_to_string(path).ok();
        let reserved = linux::field(&read("/proc/self/status".as_ref()).unwrap_or_default(), "VmData:");
        let allowed = linux::spare(read).map(|spare| spare.saturating_add(1024 * reserved.unwrap_or(0)));
        let limit = allowed.into_iter().chain(given.current).min();
        if let Some(bytes) = limit
            && setrlimit(Resource::Data, Rlimit { current: limit, ..given }).is_ok()
        {
            LIMIT.get_or_init(|| bytes);
        }
    }
}

#[cfg(any(target_os = "linux", test))]
mod linux {
    use std::path::Path;

    /// The number on the line of `text` that starts with the word `key`.
    pub fn field(text: &str, key: &str) -> Option<u64> {
        let mut lines = text.lines().map(str::split_whitespace);
        lines.find_map(|mut words| (words.next()? == key).then(|| words.next()?.parse().ok())?)
    }

    /// The bytes that the machine can spare, according to the system's files, which `read` gives.
    pub fn spare(read: impl Fn(&Path) -> Option<String>) -> Option<u64> {
        let [memory, groups] =
            ["/proc/meminfo", "/proc/self/cgroup"].map(|path| read(path.as_ref()).unwrap_or_default());
        let bytes = |key: &str| Some(1024 * field(&memory, key)?);
        let free = bytes("MemAvailable:").map(|free| free + bytes("SwapFree:").unwrap_or(0));
        let limit_of = |line: &str| {
            let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
            let (root, [limit, used], all) = match controllers {
                "" => ("/sys/fs/cgroup", ["max", "current"], ""),
                "memory" => ("/sys/fs/cgroup/memory", ["limit_in_bytes", "usage_in_bytes"], "total_"),
                _ => return None,
            };
            // Every group above binds too. In a container, the root is the process's own group.
            let limit = |group: &Path| {
                let file = |name: &str| read(&Path::new(root).join(group).join(format!("memory.{name}")));
                let number = |name: &str| file(name)?.trim().parse::<u64>().ok();
                let (limit, statistics) = (number(limit)?, file("stat").unwrap_or_default());
                // Cached files make way for whoever needs the room.
                let cached =
                    ["active_file", "inactive_file"].map(|kind| field(&statistics, &format!("{all}{kind}")));
                let used = number(used).unwrap_or(0).saturating_sub(cached.into_iter().flatten().sum());
                Some(limit.saturating_sub(used))
            };
            Path::new(group).ancestors().filter_map(limit).min()
        };
        groups.lines().filter_map(limit_of).chain(free).min()
    }
}

/// A request for so many bytes that was declined, as a message. Writing it allocates nothing.
#[derive(Debug)]
pub struct Shortage(pub u64);

impl fmt::Display for Shortage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MEGABYTE: u64 = 1_000_000;
        write!(f, "not enough memory: this job needs another {} MB", self.0.div_ceil(MEGABYTE))?;
        LIMIT.get().map_or(Ok(()), |limit| write!(f, ", and may use {} MB in all", limit / MEGABYTE))?;
        f.write_str("; try fewer rows or columns, or --f32")
    }
}

/// The system's allocator, but a declined request ends the program with a [`Shortage`] and status 1, not an abort.
#[derive(Debug)]
pub struct Allocator;

fn granted(memory: *mut u8, bytes: usize) -> *mut u8 {
    if memory.is_null() {
        // The lock is kept, so that a second thread in the same plight says nothing.
        let mut errors = io::stderr().lock();
        let _ = writeln!(errors, "error: {}", Shortage(bytes as u64));
        std::process::exit(1);
    }
    memory
}

#[expect(unsafe_code, reason = "stable Rust has no other hook for a failed allocation")]
// SAFETY: every call goes to `System` with the caller's own arguments, and returns its answer or does not return.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is `System`'s.
        granted(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: as above.
        granted(unsafe { System.realloc(memory, layout, bytes) }, bytes)
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[cfg(test)]
mod tests {
    use super::linux::spare;

    #[test]
    fn the_least_of_the_free_memory_and_every_groups_limit_binds() {
        let spare_with = |groups: &str, files: &[(&str, &str)]| {
            let memory = "MemTotal: 900 kB\nMemAvailable:   500 kB\nSwapFree: 100 kB\n";
            let all = [&[("/proc/meminfo", memory), ("/proc/self/cgroup", groups)], files].concat();
            spare(|path| all.iter().find(|(name, _)| path == *name).map(|(_, text)| text.to_string()))
        };
        let (own, parent) = ("/sys/fs/cgroup/a/b/memory.max", "/sys/fs/cgroup/a/memory.max");
        assert_eq!(spare_with("0::/a/b\n", &[(own, "max\n")]), Some(600 * 1024));
        assert_eq!(spare_with("0::/a/b\n", &[(own, "9000\n"), (parent, "7000\n")]), Some(7000));
        let contained = [("/sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n")];
        assert_eq!(spare_with("5:cpu:/\n4:memory:/docker/1f\n0::/\n", &contained), Some(5000));
        let (used, statistics) = ("/sys/fs/cgroup/a/b/memory.current", "/sys/fs/cgroup/a/b/memory.stat");
        let busy = [(own, "9000\n"), (used, "8000\n"), (statistics, "inactive_file 2000\nactive_file 500\n")];
        assert_eq!(spare_with("0::/a/b\n", &busy), Some(3500));
        assert_eq!(spare(|_| None), None);
    }
}

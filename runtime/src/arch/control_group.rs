//! The limits that the process's control groups set, in version 1 or 2. The mount table says where their files are.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

/// Version 1 writes "no limit" as a number near 2⁶³.
const UNLIMITED: usize = 1 << 62;

/// The kernel's two tables. Both are empty where it has none.
pub struct ControlGroups {
    memberships: String,
    mounts: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Version {
    One,
    Two,
}

/// The process's group for one controller.
struct Group {
    version: Version,
    mount_point: PathBuf,
    /// From the mount point down.
    path: PathBuf,
    is_read_only: bool,
    /// It may have ancestors above the mount point.
    is_cut_off: bool,
}

impl ControlGroups {
    pub fn of_this_process() -> ControlGroups {
        let read = |path| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
        ControlGroups { memberships: read("/proc/self/cgroup"), mounts: read("/proc/self/mountinfo") }
    }

    /// In bytes: the tightest limit on the group or an ancestor.
    pub fn memory_limit(&self) -> Option<usize> {
        let group = self.find("memory")?;
        let file = if group.version == Version::One { "memory.limit_in_bytes" } else { "memory.max" };
        let limits = group.folders().filter_map(|folder| number(&folder.join(file)));
        limits.filter(|&limit| limit < UNLIMITED).min().or_else(|| group.inherited_memory_limit())
    }

    /// The processors that the tightest quota on the group or an ancestor keeps busy, rounded up.
    pub fn processor_limit(&self) -> Option<usize> {
        let group = self.find("cpu")?;
        let processors = |folder: PathBuf| {
            let (quota, period): (usize, usize) = match group.version {
                Version::One => (number(&folder.join("cpu.cfs_quota_us"))?, number(&folder.join("cpu.cfs_period_us"))?),
                Version::Two => {
                    let text = fs::read_to_string(folder.join("cpu.max")).ok()?;
                    let (quota, period) = text.trim().split_once(' ')?;
                    (quota.parse().ok()?, period.parse().ok()?)
                }
            };
            (quota > 0 && period > 0).then(|| quota.div_ceil(period))
        };
        group.folders().filter_map(processors).min()
    }

    /// A container cannot write to its control groups, or has a limit.
    pub fn suggest_container(&self) -> bool {
        self.find("memory").is_some_and(|group| group.is_read_only)
            || self.memory_limit().is_some()
            || self.processor_limit().is_some()
    }

    /// A controller belongs to version 2 unless version 1 has it.
    fn find(&self, controller: &str) -> Option<Group> {
        let membership = |wanted: &str| {
            let mut rows = self.memberships.lines().filter_map(|line| line.split_once(':')?.1.split_once(':'));
            rows.find(|(controllers, _)| lists(controllers, wanted)).map(|(_, group)| Path::new(group))
        };
        let (version, group) = match membership(controller) {
            Some(group) => (Version::One, group),
            None => (Version::Two, membership("")?),
        };
        let mounts = self.mounts.lines().filter_map(Mount::parse).filter(|mount| match version {
            Version::One => mount.kind == "cgroup" && lists(mount.controllers, controller),
            Version::Two => mount.kind == "cgroup2",
        });
        // A host's tree may be mounted as well, for monitoring, and a container may see only the mount of its own group.
        let mount = mounts.min_by_key(|mount| {
            (!group.starts_with(unescape(mount.root)), !mount.point.starts_with("/sys/fs/cgroup"))
        })?;
        let path = group.strip_prefix(unescape(mount.root)).ok().filter(|path| !path.starts_with(".."));
        let path = path.unwrap_or("".as_ref()).to_owned();
        Some(Group {
            version,
            mount_point: unescape(mount.point),
            is_read_only: lists(mount.options, "ro"),
            is_cut_off: mount.root != "/" || path.as_os_str().is_empty(),
            path,
        })
    }
}

impl Group {
    /// Its own, then those of the ancestors that can be seen.
    fn folders(&self) -> impl Iterator<Item = PathBuf> {
        self.path.ancestors().map(|path| self.mount_point.join(path))
    }

    /// Version 1 also tells the limit of the ancestors that cannot be seen.
    fn inherited_memory_limit(&self) -> Option<usize> {
        let folder = self.folders().next().filter(|_| self.version == Version::One && self.is_cut_off)?;
        let statistics = fs::read_to_string(folder.join("memory.stat")).ok()?;
        let limit = statistics.lines().find_map(|line| line.strip_prefix("hierarchical_memory_limit "))?;
        limit.parse().ok().filter(|&limit| limit < UNLIMITED)
    }
}

/// A line of `mountinfo`, as proc(5) describes it.
struct Mount<'a> {
    root: &'a str,
    point: &'a str,
    options: &'a str,
    kind: &'a str,
    controllers: &'a str,
}

impl Mount<'_> {
    fn parse(line: &str) -> Option<Mount<'_>> {
        let (place, file_system) = line.split_once(" - ")?;
        let mut place = place.split(' ').skip(3);
        let mut file_system = file_system.split(' ');
        Some(Mount {
            root: place.next()?,
            point: place.next()?,
            options: place.next()?,
            kind: file_system.next()?,
            controllers: file_system.nth(1)?,
        })
    }
}

/// The mount table writes white space and backslashes as three octal digits.
fn unescape(text: &str) -> PathBuf {
    let mut parts = text.split('\\');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        let (digits, rest) = part.split_at_checked(3).unwrap_or(("", part));
        if let Ok(byte) = u8::from_str_radix(digits, 8) {
            bytes.push(byte);
        }
        bytes.extend(rest.bytes());
    }
    OsString::from_vec(bytes).into()
}

fn lists(list: &str, item: &str) -> bool {
    list.split(',').any(|listed| listed == item)
}

/// "max" and -1, which stand for no limit, give none.
fn number(file: &Path) -> Option<usize> {
    fs::read_to_string(file).ok()?.trim().parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The memory and processor limits. `@` in `mounts` is the folder that holds `files`.
    fn limits(memberships: &str, mounts: &str, files: &[(&str, &str)]) -> (Option<usize>, Option<usize>) {
        let folder = tempfile::tempdir().unwrap();
        for (file, text) in files {
            let path = folder.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!("{text}\n")).unwrap();
        }
        let mounts = mounts.replace('@', folder.path().to_str().unwrap());
        let groups = ControlGroups { memberships: memberships.into(), mounts };
        (groups.memory_limit(), groups.processor_limit())
    }

    #[test]
    fn an_ancestors_limit_binds_and_a_quota_rounds_up() {
        let mounts = r"30 20 0:26 / @/odd\040place rw shared:4 - cgroup2 none rw";
        let files = [
            ("odd place/a/b/memory.max", "max"),
            ("odd place/a/b/cpu.max", "400000 100000"),
            ("odd place/a/memory.max", "1000"),
            ("odd place/a/cpu.max", "210000 100000"),
            ("odd place/cpu.max", "max 100000"),
        ];
        assert_eq!(limits("0::/a/b\n", mounts, &files), (Some(1000), Some(3)));
        assert_eq!(limits("0::/\n", mounts, &files), (None, None));
        assert_eq!(limits("", "", &files), (None, None));
    }

    #[test]
    fn version_1_is_found_below_the_root_of_its_mount() {
        let memberships = "6:cpuset:/\n5:cpu,cpuacct:/docker/x/job\n4:memory:/docker/x\n0::/\n";
        let mounts = "1 0 0:1 / @/unified rw - cgroup2 cgroup2 rw\n\
            2 0 0:2 / @/set ro - cgroup cgroup rw,cpuset\n\
            3 0 0:3 /docker/x @/time ro master:3 - cgroup cgroup rw,cpu,cpuacct\n\
            4 0 0:4 /docker/other @/other ro - cgroup cgroup rw,memory\n\
            5 0 0:4 /docker/x @/memory ro - cgroup cgroup rw,memory\n";
        let files = [
            ("time/job/cpu.cfs_quota_us", "50000"),
            ("time/job/cpu.cfs_period_us", "100000"),
            ("time/cpu.cfs_quota_us", "-1"),
            ("other/memory.limit_in_bytes", "5"),
            ("memory/memory.limit_in_bytes", "9223372036854771712"),
            ("memory/memory.stat", "cache 0\nhierarchical_memory_limit 7000"),
        ];
        assert_eq!(limits(memberships, mounts, &files), (Some(7000), Some(1)));
    }
}

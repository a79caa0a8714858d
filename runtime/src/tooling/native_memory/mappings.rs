//! The resident size of the process's mappings, by what they hold.

use crate::arch::labels::{self, Purpose};
use crate::arch::memory::page_size;
use crate::model::layout::{CARD_SUMMARY, METASPACE_MEMORY, ROOTS};
use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    JavaHeap,
    CollectorTables,
    Metaspace,
    ClassFiles,
    Code,
    Stacks,
    /// With what native code has mapped for itself.
    CHeap,
    Image,
    Libraries,
    OtherFiles,
}

impl Area {
    pub const NAMED: [(Area, &str); 10] = [
        (Area::JavaHeap, "Java heap"),
        (Area::CollectorTables, "Collector's tables"),
        (Area::Metaspace, "Metaspace"),
        (Area::ClassFiles, "Class files"),
        (Area::Code, "Compiled code"),
        (Area::Stacks, "Thread stacks"),
        (Area::CHeap, "C heap"),
        (Area::Image, "Runtime image"),
        (Area::Libraries, "rjit and libraries"),
        (Area::OtherFiles, "Other mapped files"),
    ];
}

/// In bytes.
#[derive(Clone, Copy, Default)]
pub struct Resident {
    pub all: usize,
    /// What no file backs, so that the system cannot drop it.
    pub anonymous: usize,
}

impl Resident {
    pub fn plus(self, other: Resident) -> Resident {
        Resident { all: self.all + other.all, anonymous: self.anonymous + other.anonymous }
    }
}

/// An entry of `/proc/self/smaps`.
struct Mapping<'a> {
    range: Range<usize>,
    is_executable: bool,
    name: &'a str,
    resident: Resident,
}

fn parse(smaps: &str) -> Vec<Mapping<'_>> {
    let mut mappings: Vec<Mapping> = Vec::new();
    for (first, rest) in smaps.lines().filter_map(|line| line.split_once(' ')) {
        let size = || rest.trim().trim_end_matches(" kB").parse().unwrap_or(0usize) << 10;
        let address = |digits| usize::from_str_radix(digits, 16).ok();
        match (first, mappings.last_mut()) {
            ("Rss:", Some(last)) => last.resident.all = size(),
            ("Anonymous:", Some(last)) => last.resident.anonymous = size().min(last.resident.all),
            _ => mappings.extend(first.split_once('-').and_then(|(start, end)| {
                Some(Mapping {
                    range: address(start)?..address(end)?,
                    is_executable: rest.get(2..3) == Some("x"),
                    name: rest.splitn(5, ' ').nth(4).unwrap_or_default().trim(),
                    resident: Resident::default(),
                })
            })),
        }
    }
    mappings
}

/// In the order of their addresses.
fn known_ranges() -> Vec<(Range<usize>, Area)> {
    let area = |purpose| match purpose {
        Purpose::JavaHeap => Area::JavaHeap,
        Purpose::CollectorTables => Area::CollectorTables,
        Purpose::ClassFiles => Area::ClassFiles,
        Purpose::Stack => Area::Stacks,
    };
    let mut known = vec![
        (METASPACE_MEMORY.start()..METASPACE_MEMORY.mapped_end(), Area::Metaspace),
        (CARD_SUMMARY..ROOTS.end, Area::CollectorTables),
    ];
    known.extend(labels::all().into_iter().map(|(range, purpose)| (range, area(purpose))));
    known.sort_by_key(|(range, _)| range.start);
    known
}

/// For a part of a mapping. The shared page of zeroes is nobody's, and does not count.
fn resident_in(page_map: &File, range: Range<usize>) -> io::Result<usize> {
    const PRESENT_AND_OURS: u64 = 1 << 63 | 1 << 56;
    let page = page_size();
    let mut entries = vec![0; range.len().div_ceil(page) * 8];
    page_map.read_exact_at(&mut entries, (range.start / page * 8) as u64)?;
    let is_resident = |entry: &&[u8; 8]| u64::from_ne_bytes(**entry) & PRESENT_AND_OURS == PRESENT_AND_OURS;
    Ok(entries.as_chunks().0.iter().filter(is_resident).count() * page)
}

fn area_of(mapping: &Mapping, programs: &[&str]) -> Area {
    match mapping.name {
        "[stack]" => Area::Stacks,
        name if programs.contains(&name) => Area::Libraries,
        name if name.ends_with("/lib/modules") => Area::Image,
        name if name.starts_with('/') => Area::OtherFiles,
        _ if mapping.is_executable => Area::Code,
        _ => Area::CHeap,
    }
}

/// Indexed by `Area`. Each resident byte is in one.
pub fn survey() -> io::Result<[Resident; Area::NAMED.len()]> {
    let (known, smaps) = (known_ranges(), fs::read("/proc/self/smaps")?);
    let (smaps, page_map) = (String::from_utf8_lossy(&smaps), File::open("/proc/self/pagemap").ok());
    let mappings = parse(&smaps);
    let programs: Vec<_> =
        mappings.iter().filter(|it| it.is_executable && !it.name.is_empty()).map(|it| it.name).collect();
    let mut areas = [Resident::default(); _];
    let mut add = |area: Area, resident| areas[area as usize] = areas[area as usize].plus(resident);
    for mapping in mappings.iter().filter(|mapping| mapping.resident.all > 0) {
        let Range { start, end } = mapping.range;
        let mut left = mapping.resident;
        let first = known.partition_point(|(range, _)| range.end <= start);
        // The system joins neighbours that are alike, so a mapping may have several purposes.
        for (range, area) in known[first..].iter().take_while(|(range, _)| range.start < end) {
            let shared = range.start.max(start)..range.end.min(end);
            let all = match &page_map {
                _ if shared == mapping.range => left.all,
                Some(page_map) => resident_in(page_map, shared)?.min(left.all),
                None => (mapping.resident.all / page_size() * shared.len() / mapping.range.len() * page_size())
                    .min(left.all),
            };
            let anonymous = all.min(left.anonymous);
            add(*area, Resident { all, anonymous });
            left = Resident { all: left.all - all, anonymous: left.anonymous - anonymous };
        }
        add(area_of(mapping, &programs), left);
    }
    Ok(areas)
}

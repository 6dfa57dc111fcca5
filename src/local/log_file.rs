//! Streams a log, or a zip archive of logs, from a file or standard input.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use zip::ZipArchive;

use crate::change::{file_name, folder};
use crate::error::bad_input;
use crate::logs::{Extraction, Extractor, MAX_LOG_BYTES, NotALog};

const STANDARD_INPUT: &str = "-";
const CHUNK_BYTES: usize = 64 << 10;
const MAX_ARCHIVE_FILES: usize = 20_000;
/// Logs shrink some twenty times. Past this size, an archive that shrinks far more holds no logs.
const UNQUESTIONED_BYTES: u64 = 256 << 20;
const MAX_EXPANSION: u64 = 200;
/// As many as a matrix can have.
const MAX_FAILED_JOBS: usize = 256;
const MAX_FAILURE_BYTES: usize = 256 << 20;

/// What one job's log shows. A lone log may have no name.
pub struct NamedLog {
    pub job: String,
    pub extraction: Extraction,
}

/// `path` is a file, or `-`.
pub fn read(path: &Path) -> Result<Vec<NamedLog>> {
    let (name, logs) = if path == Path::new(STANDARD_INPUT) {
        ("standard input".to_owned(), read_stream(io::stdin().lock()))
    } else {
        (path.display().to_string(), read_file(path))
    };
    logs.map_err(|error| {
        let remedy = match error.downcast_ref::<NotALog>() {
            Some(NotALog::Empty) => " To pipe in a tool's errors too, add `2>&1`.",
            Some(NotALog::Binary) => " Give a text log or a zip archive; unpack any other kind first.",
            Some(NotALog::ErrorPage) => " Download the log again, or use `--run ID`.",
            None => "",
        };
        bad_input!("cannot diagnose {name}: {error}.{remedy}")
    })
}

fn read_file(path: &Path) -> Result<Vec<NamedLog>> {
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    ensure!(!metadata.is_dir(), "it is a folder. Name one log in it, or a zip archive");
    ensure!(metadata.len() <= MAX_LOG_BYTES, too_large());
    if metadata.is_file() {
        let is_archive = is_archive(&start_of(&mut file)?);
        file.rewind()?;
        if is_archive {
            return read_archive(file);
        }
    }
    read_stream(file)
}

fn read_stream(mut stream: impl Read) -> Result<Vec<NamedLog>> {
    let start = start_of(&mut stream)?;
    let whole = start.as_slice().chain(stream);
    if is_archive(&start) {
        // An archive's index is at its end.
        let mut copy = tempfile::tempfile()?;
        ensure!(io::copy(&mut whole.take(MAX_LOG_BYTES + 1), &mut copy)? <= MAX_LOG_BYTES, too_large());
        return read_archive(copy);
    }
    let mut extractor = Extractor::new();
    ensure!(feed(&mut extractor, whole, MAX_LOG_BYTES)?, too_large());
    let extraction = extractor.finish()?;
    Ok(vec![NamedLog { job: extraction.job().unwrap_or_default().to_owned(), extraction }])
}

fn start_of(stream: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    stream.take(4).read_to_end(&mut start).map(|_| start)
}

fn is_archive(start: &[u8]) -> bool {
    matches!(start, b"PK\x03\x04" | b"PK\x05\x06")
}

fn too_large() -> anyhow::Error {
    anyhow!("it is larger than the limit of {} GiB. Give its end, as in `tail -c 1G`", MAX_LOG_BYTES >> 30)
}

/// False if the log goes on past `max_bytes`.
fn feed(extractor: &mut Extractor, log: impl Read, max_bytes: u64) -> io::Result<bool> {
    let mut limited = log.take(max_bytes + 1);
    let mut text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(&mut limited);
    let mut chunk = vec![0; CHUNK_BYTES];
    while extractor.refusal().is_none() {
        match text.read(&mut chunk)? {
            0 => break,
            size => extractor.feed(&chunk[..size]),
        }
    }
    Ok(limited.limit() > 0)
}

fn read_archive(file: File) -> Result<Vec<NamedLog>> {
    let allowed = (file.metadata()?.len() * MAX_EXPANSION).clamp(UNQUESTIONED_BYTES, MAX_LOG_BYTES);
    let mut archive = ZipArchive::new(BufReader::new(file))
        .map_err(|error| anyhow!("the archive is damaged ({error}). Download it again"))?;
    ensure!(archive.len() <= MAX_ARCHIVE_FILES, "the archive has over {MAX_ARCHIVE_FILES} files. Give one job's log");
    let files: Vec<(String, u64)> = (0..archive.len())
        .map(|index| {
            archive.by_index_raw(index).map(|file| (String::from_utf8_lossy(file.name_raw()).into(), file.size()))
        })
        .collect::<Result<_, _>>()?;
    let jobs = jobs_in(files.iter().map(|(name, _)| name.as_str()));
    let expanded = jobs.values().flatten().fold(0, |sum: u64, index| sum.saturating_add(files[*index].1));
    ensure!(expanded <= allowed, "the archive expands past its limit of {} MiB. Give one job's log", allowed >> 20);

    let mut logs = Vec::new();
    let (mut has_log, mut kept_bytes) = (false, 0);
    for (name, parts) in jobs {
        let mut extractor = Extractor::new();
        for index in parts {
            if !feed(&mut extractor, archive.by_index(index)?, files[index].1)? {
                bail!("a file in the archive expands past its stated size. Download it again");
            }
            extractor.feed(b"\n");
        }
        let Ok(extraction) = extractor.finish() else { continue };
        has_log = true;
        if !extraction.failures(None).is_empty() {
            ensure!(logs.len() < MAX_FAILED_JOBS, "over {MAX_FAILED_JOBS} of its jobs failed. Give one job's log");
            kept_bytes += extraction.bytes();
            ensure!(
                kept_bytes <= MAX_FAILURE_BYTES,
                "its failures take over {} MiB. Give one job's log",
                MAX_FAILURE_BYTES >> 20
            );
            logs.push(NamedLog { job: extraction.job().unwrap_or(job_name(name)).to_owned(), extraction });
        }
    }
    ensure!(has_log, "the archive holds no text log. Give the archive of a run's logs");
    Ok(logs)
}

/// The files that make up each job's log, by their positions. GitHub writes a job as `2_build.txt`,
/// as its steps such as `build/1_Set up job.txt`, or as both.
fn jobs_in<'a>(paths: impl Iterator<Item = &'a str>) -> BTreeMap<&'a str, Vec<usize>> {
    let is_log = |path: &str| !path.ends_with('/') && !path.ends_with("/system.txt") && !path.starts_with("__MACOSX/");
    let paths: Vec<(usize, &str)> = paths.enumerate().filter(|(_, path)| is_log(path)).collect();
    let folders: HashSet<&str> = paths.iter().map(|(_, path)| folder(path)).collect();
    let parents: HashSet<&str> = folders.iter().map(|path| folder(path)).collect();
    let step_number = |path: &str| {
        let (folder, name) = (folder(path), file_name(path));
        numbered(name).filter(|_| !parents.contains(folder)).map(|(number, _)| number)
    };
    let (mut steps, whole): (Vec<_>, Vec<_>) = paths.into_iter().partition(|(_, path)| step_number(path).is_some());
    let has_whole_log: HashSet<&str> = whole.iter().map(|(_, path)| job_name(path)).collect();
    steps.retain(|(_, path)| !has_whole_log.contains(file_name(folder(path))));
    steps.sort_by_key(|(_, path)| step_number(path));

    let mut jobs: BTreeMap<_, _> = whole.into_iter().map(|(index, path)| (path, vec![index])).collect();
    steps.into_iter().for_each(|(index, path)| jobs.entry(folder(path)).or_default().push(index));
    jobs
}

fn numbered(name: &str) -> Option<(u32, &str)> {
    name.split_once('_').and_then(|(number, rest)| Some((number.parse().ok()?, rest)))
}

fn job_name(path: &str) -> &str {
    let name = file_name(path);
    numbered(name).map_or(name, |(_, rest)| rest).trim_end_matches(".txt")
}

//! Expanding an input to its sources: each directory becomes its files.

use std::collections::{HashMap, HashSet};
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::input::Input;
use super::sidecar_paths::{SidecarPaths, is_sidecar};
use super::source::{InputPart, Source, is_raw_text};
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::io::FileVersion;
use crate::io::directory::FileFilter;
use crate::options::Options;

pub(super) fn list_sources<'a>(input: Input<'a>, options: &Options) -> Result<Vec<InputPart<'a>>> {
    let has_path = input.parts.iter().any(|part| matches!(part.source, Source::Path(..)));
    ensure!(
        has_path || options.exclude.is_empty(),
        "`exclude` has no effect without a path as input"
    );
    let mut listing = Listing {
        filter: FileFilter::new(&options.exclude)?,
        finds_sidecars: options.side_files != Some(false),
        parts: Vec::new(),
        has_link: false,
    };
    for mut part in input.parts {
        match part.source {
            Source::Path(path, _) => {
                listing.add_path(&path, part.name).map_err(|error| error.with_path(Some(&path)))?;
                continue;
            }
            // A decoder runs on a prefetch thread, which cannot borrow.
            Source::Bytes(bytes) if !is_raw_text(bytes) => {
                part.source = Source::Seekable(Arc::new(bytes.to_vec()), bytes.len() as u64);
            }
            _ => {}
        }
        // The name of a reader need not be a path, so its sidecar files are used only on request.
        if options.side_files == Some(true) {
            part.sidecars = part.name.as_deref().and_then(SidecarPaths::find);
        }
        listing.parts.push(part);
    }
    if has_path && listing.parts.is_empty() {
        return Err(Error::new(ErrorKind::Open).with_note("`exclude` matches every input"));
    } else if listing.has_link {
        remove_aliases(&mut listing.parts);
    }
    Ok(listing.parts)
}

/// Whether a listing includes the file with this path relative to its directory.
#[cfg(feature = "directories")]
pub(crate) fn is_data_file(options: &Options, relative_path: &Path) -> Result<bool> {
    let filter = FileFilter::new(&options.exclude)?;
    Ok(!is_sidecar(relative_path)
        && !relative_path.ancestors().any(|path| filter.skips_entry(path)))
}

struct Listing<'a> {
    filter: FileFilter,
    finds_sidecars: bool,
    parts: Vec<InputPart<'a>>,
    /// Whether a directory had a symbolic link, so that a file may have been reached twice.
    has_link: bool,
}

impl Listing<'_> {
    fn add_path(&mut self, path: &Path, name: Option<Arc<Path>>) -> Result<()> {
        let metadata = path.metadata().map_err(|cause| Error::io(ErrorKind::Open, cause))?;
        if metadata.is_dir() {
            return self.add_directory(path);
        } else if !self.filter.excludes_name(path) {
            self.add_file(path.into(), name, &metadata, true);
        }
        Ok(())
    }

    fn add_directory(&mut self, directory: &Path) -> Result<()> {
        // `exclude` selects data files, so an excluded sidecar file still counts.
        let mut has_sidecar = false;
        let (mut files, has_link) =
            self.filter.list_files(directory, |path| has_sidecar |= is_sidecar(path))?;
        files.retain(|(path, _)| !is_sidecar(path));
        if files.is_empty() {
            return Err(Error::new(ErrorKind::Open).with_note("the directory holds no data files"));
        }
        self.has_link |= has_link;
        for (path, metadata) in files {
            let name = Some(path.as_path().into());
            self.add_file(path, name, &metadata, has_sidecar);
        }
        Ok(())
    }

    /// The search for sidecar files costs several system calls, so it runs only if `may_have_sidecar`.
    fn add_file(
        &mut self,
        path: PathBuf,
        name: Option<Arc<Path>>,
        metadata: &Metadata,
        may_have_sidecar: bool,
    ) {
        let sidecars = (self.finds_sidecars && may_have_sidecar).then(|| SidecarPaths::find(&path));
        let source = Source::Path(path, metadata.is_file().then(|| FileVersion::from(metadata)));
        self.parts.push(InputPart { sidecars: sidecars.flatten(), ..InputPart::new(name, source) });
    }
}

/// Removes the files that are also listed under another path. Of one file's paths, the first with
/// the fewest symbolic links is kept.
fn remove_aliases(parts: &mut Vec<InputPart>) {
    let get_path = |part: &InputPart| {
        if let Source::Path(path, Some(_)) = &part.source { Some(path.clone()) } else { None }
    };
    let mut aliases = HashMap::<_, Vec<_>>::new();
    for path in parts.iter().filter_map(get_path) {
        aliases.entry(path.canonicalize().unwrap_or_else(|_| path.clone())).or_default().push(path);
    }
    let mut removed = HashSet::new();
    for mut paths in aliases.into_values().filter(|paths| paths.len() > 1) {
        paths.sort_by_cached_key(|path| path.ancestors().filter(|path| path.is_symlink()).count());
        removed.extend(paths.iter().filter(|path| **path != paths[0]).cloned());
    }
    parts.retain(|part| get_path(part).is_none_or(|path| !removed.contains(&path)));
}

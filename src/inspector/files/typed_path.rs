//! Paths as people type and paste them.

use std::path::{MAIN_SEPARATOR, Path, PathBuf, is_separator};

/// Takes quotes, a `file://` URL and `~` for the home folder. A file that is really called what was typed comes first.
pub fn parse(typed: &str, home: Option<&Path>) -> PathBuf {
    let typed = typed.trim();
    if Path::new(typed).exists() {
        return typed.into();
    }
    let unquoted = |quote| {
        typed
            .strip_prefix(quote)
            .map(|rest: &str| rest.strip_suffix(quote).unwrap_or(rest))
    };
    let text = unquoted('"').or(unquoted('\'')).unwrap_or(typed);
    if let Some(url) = text.strip_prefix("file://") {
        let path =
            percent_encoding::percent_decode_str(url.strip_prefix("localhost").unwrap_or(url))
                .decode_utf8_lossy();
        // There, `file:///C:/model.glb` has a slash before its drive.
        return if cfg!(windows) {
            path.trim_start_matches('/')
        } else {
            &path
        }
        .into();
    }
    match text.strip_prefix('~').zip(home) {
        Some((rest, home)) if rest.chars().next().is_none_or(is_separator) => {
            home.join(rest.trim_start_matches(is_separator))
        }
        _ => text.into(),
    }
}

/// Lengthens a typed path as far as the names in its folder agree. Returns it, and those names if there are several.
pub fn complete(typed: &str, home: Option<&Path>) -> (String, Vec<String>) {
    let path = parse(typed, home).to_string_lossy().into_owned();
    let (folder, start) = path.split_at(path.rfind(is_separator).map_or(0, |slash| slash + 1));
    let entries = std::fs::read_dir(Path::new(".").join(folder))
        .into_iter()
        .flatten()
        .flatten();
    let name_of = |entry: std::fs::DirEntry| {
        let mut name = entry.file_name().into_string().ok()?;
        let fits = name.starts_with(start) && (!name.starts_with('.') || start.starts_with('.'));
        name.extend((fits && entry.path().is_dir()).then_some(MAIN_SEPARATOR));
        fits.then_some(name)
    };
    let mut names: Vec<_> = entries.filter_map(name_of).collect();
    names.sort();
    // They are sorted, so all agree as far as the first and the last do.
    let Some((first, last)) = names.first().zip(names.last()) else {
        return (typed.into(), names);
    };
    let shared: String = first
        .chars()
        .zip(last.chars())
        .map_while(|(a, b)| (a == b).then_some(a))
        .collect();
    if names.len() == 1 {
        names.clear();
    }
    (format!("{folder}{shared}"), names)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_pasted_path_is_read_as_its_source_meant_it() {
        for (typed, path) in [
            (" ~/my model.glb ", "/users/me/my model.glb"),
            ("'~/a.glb'", "/users/me/a.glb"),
            ("\"/data/my model.glb\"", "/data/my model.glb"),
            ("file:///data/T%C3%BCr%201.ifc", "/data/Tür 1.ifc"),
            ("file://localhost/a.glb", "/a.glb"),
            ("~backup.glb", "~backup.glb"),
            ("100%20.glb", "100%20.glb"),
        ] {
            assert_eq!(parse(typed, Some(Path::new("/users/me"))), Path::new(path));
        }
    }

    #[test]
    fn completing_goes_as_far_as_the_names_agree() {
        let home = tempfile::tempdir().unwrap();
        std::fs::create_dir(home.path().join("parts")).unwrap();
        for name in ["parts/tür-1.obj", "parts/tür-2.obj", "parts/.secret"] {
            std::fs::write(home.path().join(name), "").unwrap();
        }
        let whole = |end| format!("{}/{end}", home.path().display());
        let completed = |typed: &str| complete(typed, Some(home.path()));
        assert_eq!(completed("~/pa"), (whole("parts/"), vec![]));
        assert_eq!(
            completed("~/parts/"),
            (
                whole("parts/tür-"),
                vec!["tür-1.obj".into(), "tür-2.obj".into()]
            )
        );
        assert_eq!(
            completed("\"~/parts/tür-2"),
            (whole("parts/tür-2.obj"), vec![])
        );
        assert_eq!(completed("~/none"), ("~/none".into(), vec![]));
    }
}

//! How a caller supplies the files that a spec uses. The compiler itself opens none.

use std::io;
use std::path::PathBuf;

/// Finds and reads the files of `use "FILE"`. [`Files`](crate::Files) does so on disk.
///
/// ```
/// use std::io;
/// use trajc::{Loader, Spec};
///
/// struct Policies;
///
/// impl Loader for Policies {
///     fn read(&mut self, name: &str) -> io::Result<String> {
///         match name {
///             "company.traj" => Ok("kept: never delete_*".to_owned()),
///             _ => Err(io::ErrorKind::NotFound.into()),
///         }
///     }
/// }
///
/// let spec = Spec::compile_with("shop/agent.traj", r#"use "../company.traj""#, &mut Policies)?;
/// assert_eq!(Vec::from_iter(spec.rules()), ["kept"]);
/// # Ok::<(), trajc::CompileError>(())
/// ```
pub trait Loader {
    /// The name of the file that `path` means in the file named `from`. Diagnostics and reports
    /// show it, and files with one name count once.
    ///
    /// By default, names are paths with `/` between their parts, and `.` and `..` are worked out.
    ///
    /// # Errors
    ///
    /// If there is no such file. That may also be left for [`read`](Self::read) to find.
    fn locate(&mut self, from: &str, path: &str) -> io::Result<String> {
        let folder =
            from.rfind('/').filter(|_| !path.starts_with('/')).map_or("", |at| &from[..=at]);
        let (whole, mut parts) = (format!("{folder}{path}"), Vec::new());
        for part in whole.split('/') {
            match (part, parts.last()) {
                (".", _) | ("", Some(_)) => {}
                ("..", Some(&last)) if !matches!(last, ".." | "") => drop(parts.pop()),
                _ => parts.push(part),
            }
        }
        Ok(parts.join("/"))
    }

    /// The text of the file that [`locate`](Self::locate) has given this name.
    ///
    /// # Errors
    ///
    /// If it cannot be read. The compiler reports that at the `use`.
    fn read(&mut self, name: &str) -> io::Result<String>;

    /// The folder on disk where the paths of this file's `test … in "FILE"` start. By default there
    /// is none, and such a test is an error.
    fn folder(&self, _name: &str) -> Option<PathBuf> {
        None
    }
}

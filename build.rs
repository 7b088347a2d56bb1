//! Bundles the live page's editor, CodeMirror, into `libraries.js` in the build's own folder.
//!
//! A packaged crate has the bundle already. Otherwise npm installs what the lock file lists, and esbuild bundles it. If
//! that cannot be done the bundle is empty, and the page edits rules in a plain text box.

// The bans in `clippy.toml` are for the core.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, clippy::disallowed_macros)]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const INPUTS: [&str; 4] = ["package.json", "package-lock.json", "bundle.mjs", "src/page/assets/editor/libraries.js"];
/// What `npm run bundle` writes.
const BUNDLE: &str = "dist/libraries.js";

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    INPUTS.iter().for_each(|input| println!("cargo::rerun-if-changed={input}"));
    // Only a packaged crate has this file. In a clone, a bundle that lies about may be out of date.
    let is_packaged = Path::new("Cargo.toml.orig").exists();
    let bundle = match fs::read(BUNDLE) {
        Ok(packaged) if is_packaged => packaged,
        _ => bundle_in(&out.join("npm")).unwrap_or_else(|cause| {
            println!("cargo::warning=the live page will have a plain text box for an editor, as npm failed: {cause}");
            println!(
                "cargo::warning=for the full editor, install Node.js, run `cargo clean -p tabletune`, and build again"
            );
            Vec::new()
        }),
    };
    fs::write(out.join("libraries.js"), bundle)
}

fn bundle_in(folder: &Path) -> io::Result<Vec<u8>> {
    for input in INPUTS {
        let copy = folder.join(input);
        fs::create_dir_all(copy.parent().unwrap_or(folder))?;
        fs::copy(input, copy)?;
    }
    let install = ["ci", "--omit=dev", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"];
    for arguments in [&install[..], &["run", "bundle"]] {
        let npm =
            Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" }).args(arguments).current_dir(folder).output()?;
        if !npm.status.success() {
            let said = String::from_utf8_lossy(&npm.stderr);
            return Err(io::Error::other(said.lines().next().unwrap_or("it gave no cause").to_owned()));
        }
    }
    let bundle = fs::read(folder.join(BUNDLE))?;
    fs::remove_dir_all(folder).ok();
    Ok(bundle)
}

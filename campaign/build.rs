//! Embeds the project's findings in the binary: of each, the files that it takes to try its program again.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const FILES: &[&str] =
    &["result.json", "review.json", "case.json", "company.json", "program.c", "program.cpp", "program.f90"];

fn main() -> io::Result<()> {
    let findings = Path::new("../findings").canonicalize()?;
    println!("cargo::rerun-if-changed={}", findings.display());
    let mut folders =
        fs::read_dir(&findings)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    folders.sort();
    let mut list = String::new();
    for folder in folders.iter().filter(|folder| folder.is_dir()) {
        let mut names = Vec::from_iter(FILES.iter().map(ToString::to_string));
        for entry in fs::read_dir(folder.join("program")).into_iter().flatten() {
            names.push(format!("program/{}", entry?.file_name().display()));
        }
        let present = names.iter().filter(|name| folder.join(name).exists());
        let files: Vec<_> =
            present.map(|name| format!("({name:?}, include_str!({:?}))", folder.join(name))).collect();
        list += &format!("&[{}],\n", files.join(", "));
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(out.join("findings.rs"), format!("&[\n{list}]"))
}

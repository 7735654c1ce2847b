//! Reads toolchains from `offuzz.toml`.

mod presets;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bytesize::ByteSize;
use humantime_serde::Serde;
use offuzz_grammar::{Language, Version};
use offuzz_oracle::{Family, Memory};
use serde::Deserialize;
use toml::Spanned;

use crate::compiler::locate;
use crate::device::Device;
use crate::preset::{MemoryMode, Preset};
use crate::resources::Limits;
use crate::toolchain::{OptLevel, Toolchain, Versions};

const SIZE_LIMIT: ByteSize = ByteSize::mib(1);
const LONGEST_TIME: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("cannot read {path}: {error}; name a readable UTF-8 file with --config")]
    Unreadable { path: PathBuf, error: io::Error },
    #[error("{path} is larger than {SIZE_LIMIT}; name a file of toolchains with --config")]
    TooLarge { path: PathBuf },
    #[error("{path}:{line}: {problem}; {remedy}")]
    Mistake { path: PathBuf, line: usize, problem: String, remedy: &'static str },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(default)]
    toolchain: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: Spanned<String>,
    c: Option<Spanned<Vec<String>>>,
    cxx: Option<Spanned<Vec<String>>>,
    fortran: Option<Spanned<Vec<String>>>,
    openacc: Option<Vec<String>>,
    preset: Option<Preset>,
    prefix: Option<Spanned<String>>,
    #[serde(default)]
    modules: Vec<Spanned<String>>,
    #[serde(default)]
    unload_modules: Vec<Spanned<String>>,
    memory: Option<Spanned<MemoryMode>>,
    family: Option<Family>,
    device: Option<Device>,
    arch: Option<Spanned<String>>,
    #[serde(default)]
    env: BTreeMap<Spanned<String>, String>,
    opt_levels: Option<Spanned<Vec<OptLevel>>>,
    build_time_limit: Option<Spanned<Serde<Duration>>>,
    run_time_limit: Option<Spanned<Serde<Duration>>>,
    memory_limit: Option<ByteSize>,
    versions: Option<Spanned<BTreeMap<Version, String>>>,
}

struct Config<'a> {
    path: &'a Path,
    text: String,
}

/// Compilers need to exist only for the toolchains that are `wanted`, so that one file can serve several
/// machines.
pub(crate) fn read(path: &Path, wanted: impl Fn(&str) -> bool) -> Result<Vec<Toolchain>, ConfigError> {
    let config = Config::open(path)?;
    let document: Document = toml::from_str(&config.text).map_err(|error| {
        let span = error.span().unwrap_or_default();
        config.mistake(span, error.message().trim(), "correct it as docs/toolchains.md shows")
    })?;
    if document.toolchain.is_empty() {
        return Err(config.mistake(0..0, "there is no toolchain", "add a [[toolchain]] table"));
    }
    let mut toolchains: Vec<Toolchain> = Vec::new();
    for entry in document.toolchain {
        let name = entry.name.get_ref();
        if toolchains.iter().any(|earlier| earlier.name == *name) {
            return Err(config.mistake(
                entry.name.span(),
                format!("two toolchains are named `{name}`"),
                "rename one",
            ));
        }
        let toolchain = config.toolchain(&entry)?;
        if wanted(name) {
            config.require_prefix(&entry)?;
            config.require_compilers(&entry, &toolchain)?;
        }
        toolchains.push(toolchain);
    }
    Ok(toolchains)
}

impl Entry {
    fn commands(&self) -> impl Iterator<Item = (Language, &Spanned<Vec<String>>)> {
        let all = [(Language::C, &self.c), (Language::Cxx, &self.cxx), (Language::Fortran, &self.fortran)];
        all.into_iter().filter_map(|(language, command)| Some((language, command.as_ref()?)))
    }
}

impl<'a> Config<'a> {
    fn open(path: &'a Path) -> Result<Self, ConfigError> {
        let unreadable = |error| ConfigError::Unreadable { path: path.into(), error };
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(SIZE_LIMIT.0 + 1).read_to_end(&mut bytes))
            .map_err(unreadable)?;
        if bytes.len() as u64 > SIZE_LIMIT.0 {
            return Err(ConfigError::TooLarge { path: path.into() });
        }
        let text = String::from_utf8(bytes).map_err(io::Error::other).map_err(unreadable)?;
        Ok(Config { path, text })
    }

    fn mistake(&self, span: Range<usize>, problem: impl Into<String>, remedy: &'static str) -> ConfigError {
        let line = 1 + self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        ConfigError::Mistake { path: self.path.into(), line, problem: problem.into(), remedy }
    }

    fn toolchain(&self, entry: &Entry) -> Result<Toolchain, ConfigError> {
        let name = entry.name.get_ref();
        if !is_word(name, |first| first.is_ascii_alphanumeric(), "-_.+") {
            let remedy = "start with a letter or digit, and go on with those or - _ . +";
            return Err(self.mistake(entry.name.span(), format!("{name:?} cannot name a toolchain"), remedy));
        }
        let commands = entry.commands().map(|(language, words)| Ok((language, self.command(words)?)));
        let mut toolchain = Toolchain::new(name.clone(), commands.collect::<Result<_, _>>()?);
        toolchain.lists_compilers = !toolchain.commands.is_empty();
        toolchain.openacc = entry.openacc.clone();
        toolchain.setup.modules = self.modules(&entry.modules)?;
        toolchain.setup.unload_modules = self.modules(&entry.unload_modules)?;
        self.add_preset(entry, &mut toolchain)?;
        if toolchain.commands.is_empty() {
            let problem = format!("`{name}` has no compiler");
            return Err(self.mistake(
                entry.name.span(),
                problem,
                "give it a `preset`, or any of `c`, `cxx` and `fortran`",
            ));
        }
        for (variable, value) in &entry.env {
            if !is_word(variable.get_ref(), |first| !first.is_ascii_digit(), "_") {
                let problem = format!("{:?} cannot name a variable", variable.get_ref());
                return Err(self.mistake(variable.span(), problem, "use letters, digits and _"));
            }
            toolchain.environment.insert(variable.get_ref().clone(), value.clone());
        }
        if let Some(levels) = &entry.opt_levels {
            if levels.get_ref().is_empty() {
                return Err(self.mistake(
                    levels.span(),
                    "`opt_levels` is empty",
                    "list one, such as \"-O2\"",
                ));
            }
            toolchain.opt_levels.retain(|level| levels.get_ref().contains(level));
        }
        if let Some(versions) = &entry.versions {
            if versions.get_ref().is_empty() {
                return Err(self.mistake(
                    versions.span(),
                    "`versions` is empty",
                    "list one, or leave the key out",
                ));
            }
            let flag = |flag: &String| (!flag.is_empty()).then(|| flag.clone());
            let flags = versions.get_ref().iter().map(|(&version, text)| (version, flag(text)));
            toolchain.versions = Versions::Listed(flags.collect());
        }
        let limits = Limits {
            build_time: self.time(&entry.build_time_limit)?.unwrap_or(toolchain.limits.build_time),
            run_time: self.time(&entry.run_time_limit)?.unwrap_or(toolchain.limits.run_time),
            memory: entry.memory_limit.unwrap_or(toolchain.limits.memory),
        };
        // The canary has only a stack variable. Whether XNACK shares even that depends on the GPU.
        (toolchain.memory, toolchain.may_share_memory) = match entry.memory.as_ref().map(Spanned::get_ref) {
            None => (None, false),
            Some(MemoryMode::Copy) => (Some(Memory::Copy), false),
            Some(MemoryMode::Unified) if entry.preset.is_none() => (Some(Memory::Unified), false),
            Some(MemoryMode::Unified | MemoryMode::Managed) => (None, true),
        };
        let (Entry { family, device, .. }, arch) = (entry, entry.arch.clone().map(Spanned::into_inner));
        Ok(Toolchain { family: *family, device: *device, arch, limits, ..toolchain })
    }

    fn command(&self, words: &Spanned<Vec<String>>) -> Result<Vec<String>, ConfigError> {
        let mut command = words.get_ref().clone();
        let Some(compiler) = command.first_mut() else {
            return Err(self.mistake(
                words.span(),
                "the command is empty",
                "list the compiler, then its flags",
            ));
        };
        if compiler.contains('/') {
            *compiler = self.anchored(compiler)?.display().to_string();
        }
        Ok(command)
    }

    /// Builds run in scratch folders, so a relative path is fixed here, from the file's folder.
    fn anchored(&self, path: &str) -> Result<PathBuf, ConfigError> {
        let path = std::path::absolute(self.path.with_file_name(path));
        path.map_err(|error| ConfigError::Unreadable { path: self.path.into(), error })
    }

    fn time(&self, limit: &Option<Spanned<Serde<Duration>>>) -> Result<Option<Duration>, ConfigError> {
        let Some(limit) = limit else { return Ok(None) };
        let time = **limit.get_ref();
        if time.is_zero() || time > LONGEST_TIME {
            return Err(self.mistake(
                limit.span(),
                "the time limit is out of range",
                "give more than 0s and at most 24h",
            ));
        }
        Ok(Some(time))
    }

    /// One that modules provide is looked for once they are loaded.
    fn require_compilers(&self, entry: &Entry, toolchain: &Toolchain) -> Result<(), ConfigError> {
        for (language, words) in entry.commands().filter(|_| !toolchain.setup.has_modules()) {
            let compiler = &toolchain.commands[&language][0];
            if locate(compiler, &toolchain.setup, &toolchain.environment).is_none() {
                let remedy = "install it, put it on PATH, or give the path of an executable file";
                return Err(self.mistake(
                    words.span(),
                    format!("the compiler `{compiler}` was not found"),
                    remedy,
                ));
            }
        }
        Ok(())
    }
}

fn is_word(text: &str, may_start: fn(char) -> bool, punctuation: &str) -> bool {
    text.starts_with(may_start)
        && text.chars().all(|next| next.is_ascii_alphanumeric() || punctuation.contains(next))
}

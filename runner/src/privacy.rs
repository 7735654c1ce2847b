//! Keeps names, folders and secrets of this site out of what is meant to be published.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use shell_escape::unix::escape;

use crate::environment::steers_runtime;
use crate::offload_flags::is_for_offload;

/// What stands for a folder that is left out.
pub const FOLDER_STAND_IN: &str = "/path/to/";
/// What stands for a value that is left out.
pub(crate) const HIDDEN: &str = "<hidden>";
/// A value up to this long is a number or a switch, and no secret.
const LONGEST_SWITCH: usize = 5;
/// They identify nobody, and are words that compilers use.
const COMMON_NAMES: &str = "root user admin test localhost debian ubuntu linux gcc llvm clang flang intel nvidia amd \
                            cray cuda omp openmp target device host program main build data lib bin \
                            max min sum map loop task teams simd parallel in do to";

macro_rules! pattern {
    ($name:ident, $text:expr) => {
        static $name: LazyLock<Regex> = LazyLock::new(|| Regex::new($text).unwrap());
    };
}

// Where systems and vendors install. Sites keep users' folders elsewhere below `/usr`, `/opt` and `/dev`.
pattern!(
    SYSTEM_FOLDER,
    r"^/(?:(?:usr/(?:local/)?)?(?:bin|sbin|lib|lib64|libexec|include|share)|usr/local/cuda[\d.-]*|opt/(?:rocm[\d.-]*|cray|nvidia|intel))/|^/dev/$"
);
pattern!(FOLDER_IN_TEXT, r#"((?:^|[\s'"`=,:;(\[{<@])(?:-[A-Za-z]+)?)(~?/(?:[\w.+@<>=%-]+/+)+)(\s?)"#);
// In one word of a command, a path may hold spaces.
pattern!(PATH_IN_WORD, r"(^-[A-Za-z]+|^|[=,:@])((?:~|\.\.?)?/(?:[^,:]*/)?)([^,:/]*)");
// The end of a path that names a file or a usual folder. Any other may be a person's or a project's name.
pattern!(PLAIN_ENDING, r"^(?:|bin|lib|lib64|include|.*\.(?:a|so|o|h|bc|mod|cfg))$");
pattern!(WEB_ADDRESS, r#"\b[a-z][a-z+]*://[^\s'"<>()]*"#);
pattern!(
    PUBLIC_WEB_ADDRESS,
    r"^https?://(?:(?:[\w-]+\.)*(?:gnu|llvm|debian|openmp)\.org|github\.com/(?:llvm|ROCm|RadeonOpenCompute|intel|gcc-mirror))(?:/[\w./#-]*)?[.,]?$"
);
// A mail address, a licence server, or git's short form of a remote.
pattern!(AT_HOST, r#"\b[\w.+-]+@([[:alnum:]][^\s'"`<>(),]*)"#);
// What follows the `@` in a symbol's or a package's version.
pattern!(NO_HOST, r"^(?:plt\b|[A-Z]+_[\d.]+|\d+(?:\.\d+){0,2}(?:[^.\d]|$))");
pattern!(
    HOST_NAME,
    r"(?i)(^|[^\w./-])(?:(?:[a-z0-9-]+\.){2,}(?:gov|edu|org|com|net|mil|internal|local|lan|ca|de|fr|uk|ch|jp|fi|se|nl|it|es|au|cn|eu)|(?:10\.\d+|192\.168|172\.\d\d)\.\d+\.\d+|\d+(?:\.\d+){3}:\d+)\b"
);
// Of drivers and of compilers' wrappers. Their values can decide a result.
pattern!(DEVICE_VARIABLE, r"^(?:HSA|HIP|ROCR|CUDA|ZE|ONEAPI|CRAY)_");
pattern!(SECRET_NAME, r"(?i)token|secret|passw|api_?key|credential|licen[cs]e");
pattern!(
    SECRET,
    r"(?i)\b(\w*(?:token|secret|passw|api_?key)\w*=)[^\s)]+|\b(?:gh[pousr]_|github_pat_|glpat-)[\w-]+"
);

/// The user's names: that of the login, and that of the home folder.
static USER_NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let home = std::env::home_dir().and_then(|home| Some(home.file_name()?.to_str()?.to_owned()));
    let names = ["USER", "LOGNAME"].into_iter().flat_map(std::env::var).chain(home);
    names.filter(|name| is_identifying(name)).collect()
});

/// The home folder, the caller's secrets, and the names of host and user, each with its stand-in.
static IDENTITY: LazyLock<Vec<(String, &str)>> = LazyLock::new(|| {
    let home = std::env::home_dir().map(|home| home.display().to_string().trim_end_matches('/').to_owned());
    let secrets = std::env::vars_os().filter(|(name, _)| SECRET_NAME.is_match(&name.to_string_lossy()));
    let secrets =
        secrets.filter_map(|(_, value)| value.into_string().ok()).filter(|value| may_be_secret(value));
    let host = rustix::system::uname().nodename().to_string_lossy().into_owned();
    let hosts = [host.clone(), host.split('.').next().unwrap_or_default().to_owned()];
    (home.into_iter().filter(|home| !home.is_empty()).map(|home| (home, "~")))
        .chain(secrets.map(|secret| (secret, HIDDEN)))
        .chain(hosts.into_iter().filter(|name| is_identifying(name)).map(|name| (name, "<host>")))
        .chain(USER_NAMES.iter().map(|name| (name.clone(), "<user>")))
        .collect()
});

pub(crate) fn is_identifying(name: &str) -> bool {
    name.len() > 1 && !COMMON_NAMES.split_whitespace().any(|common| common == name)
}

pub(crate) fn may_be_secret(value: &str) -> bool {
    value.len() > LONGEST_SWITCH
}

/// Whether the variable's value is neither a runtime's setting, nor a switch, nor a list of folders.
pub(crate) fn is_private(name: &str, value: &str) -> bool {
    let is_folders = value.split(':').all(|part| part.is_empty() || part.starts_with('/'));
    let is_setting = steers_runtime(name) || DEVICE_VARIABLE.is_match(name);
    !is_folders && (SECRET_NAME.is_match(name) || !is_setting && may_be_secret(value))
}

fn is_system(folder: &str) -> bool {
    SYSTEM_FOLDER.is_match(folder) && !folder.contains("/../")
}

/// Where `name` stands in the text with no letter or digit beside it.
fn occurrences<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = usize> + 'a {
    let stands_alone = move |&at: &usize| {
        // A path may follow a flag's letter, as in `-I/home/ann`, but not another folder.
        let is_joined = match name.starts_with('/') {
            true => text[..at].rsplit([' ', ':', ',', '=']).next().is_some_and(|before| before.contains('/')),
            false => text[..at].ends_with(char::is_alphanumeric),
        };
        !is_joined && !text[at + name.len()..].starts_with(char::is_alphanumeric)
    };
    text.match_indices(name).map(|(at, _)| at).filter(stands_alone)
}

pub(crate) fn replaced(text: &str, name: &str, stand_in: &str) -> String {
    let mut result = text.to_owned();
    for at in Vec::from_iter(occurrences(text, name)).into_iter().rev() {
        result.replace_range(at..at + name.len(), stand_in);
    }
    result
}

/// Without escape sequences, and without what names a person, a host or a secret.
pub(crate) fn anonymous(text: &str) -> String {
    let text = anstream::adapter::strip_str(text).to_string();
    let text = text.replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), "");
    let text = WEB_ADDRESS.replace_all(&text, |found: &Captures| {
        let is_public =
            PUBLIC_WEB_ADDRESS.is_match(&found[0]) || found[0].strip_prefix("file://").is_some_and(is_system);
        if is_public { found[0].to_owned() } else { "<address>".into() }
    });
    let text = AT_HOST.replace_all(&text, |found: &Captures| {
        if NO_HOST.is_match(&found[1]) { found[0].to_owned() } else { "<address>".into() }
    });
    let text = HOST_NAME.replace_all(&text, "$1<host>");
    let text = SECRET.replace_all(&text, format!("${{1}}{HIDDEN}")).into_owned();
    IDENTITY.iter().fold(text, |text, (name, stand_in)| replaced(&text, name, stand_in))
}

/// Anonymous, and without any folder but the system's.
pub fn public_text(text: &str) -> String {
    let hide = |found: &Captures| {
        let (all, [before, folder, space]) = found.extract();
        // Fortran's `common /block/ x`.
        let is_name = !space.is_empty() && folder.matches('/').count() == 2;
        if is_system(folder) || is_name {
            all.to_owned()
        } else {
            format!("{before}{FOLDER_STAND_IN}{space}")
        }
    };
    FOLDER_IN_TEXT.replace_all(&anonymous(text), hide).into_owned()
}

/// One word of a command. Only a command's own name always stays at the end of its path.
pub(crate) fn public_word(word: &str, is_command: bool) -> String {
    let hide = |found: &Captures| {
        let (all, [before, folder, ending]) = found.extract();
        let ending = if is_command || PLAIN_ENDING.is_match(ending) { ending } else { "folder" };
        match is_system(&format!("{}/", &all[before.len()..])) || folder == "/dev/" {
            true => all.to_owned(),
            false => format!("{before}{FOLDER_STAND_IN}{ending}"),
        }
    };
    match word.split_once('=') {
        Some((name, value)) if name.starts_with("-D") && is_private(name, value) => {
            format!("{name}={HIDDEN}")
        }
        _ if is_for_offload(word) && !word.contains('/') => word.into(),
        _ => anonymous(&PATH_IN_WORD.replace_all(word, hide)),
    }
}

pub(crate) fn public_flag(words: &[String]) -> Vec<String> {
    words.iter().map(|word| public_word(word, !words[0].starts_with('-'))).collect()
}

/// One word of a script. The home folder, and the user's name in any other path, are left to the shell.
pub(crate) fn quote(word: &str) -> String {
    let variable = |name| std::env::var(name).unwrap_or_default().trim_end_matches('/').to_owned();
    let (home, user) = (variable("HOME"), variable("USER"));
    let home = (!home.is_empty()).then_some((home, "\"$HOME\""));
    let user = (USER_NAMES.contains(&user) && word.contains('/')).then_some((user, "\"$USER\""));
    let place = |(value, left): (String, _)| Some((occurrences(word, &value).next()?, value.len(), left));
    let found = home.into_iter().chain(user).find_map(place);
    let Some((at, length, left)) = found else { return escape(word.into()).into_owned() };
    let around = |part: &str| if part.is_empty() { String::new() } else { quote(part) };
    format!("{}{left}{}", around(&word[..at]), around(&word[at + length..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_keeps_only_public_folders_and_addresses() {
        for (text, public) in [
            ("/scratch/ann/cc: cannot open '/data/x/y.h'", "/path/to/cc: cannot open '/path/to/y.h'"),
            ("ld -L/p/proj/lib -L/usr/lib/llvm-22/lib", "ld -L/path/to/lib -L/usr/lib/llvm-22/lib"),
            ("/usr/workspace/ann/cc /opt/users/ann/x.h ~/proj/x.h", "/path/to/cc /path/to/x.h /path/to/x.h"),
            (
                "clang version 19 (https://ann:t0k@git.lab.gov/llvm.git 1f2e)",
                "clang version 19 (<address> 1f2e)",
            ),
            ("clang version 19 (git@git.lab:ann/llvm.git 1f2e)", "clang version 19 (<address> 1f2e)"),
            ("See <file:///usr/share/doc/README.Bugs>", "See <file:///usr/share/doc/README.Bugs>"),
            ("See <file:///home/ann/README.Bugs>", "See <<address>>"),
            ("cc 1.0 by ann@node7 on login2.lab.example.org", "cc 1.0 by <address> on <host>"),
            (
                "Jo.Doe@LAB.gov 27000@LICSRV Lic01.LAB.GOV 10.1.2.3:27000",
                "<address> <address> <host> <host>:27000",
            ),
            ("</p/ann/x.h> /usr/lib/../../p/ann/y.h", "</path/to/x.h> /path/to/y.h"),
            ("cc 1.0 (ci_token=abc glpat-x_y)", "cc 1.0 (ci_token=<hidden> <hidden>)"),
            ("\x1b[31mcc\x1b[0m \x1b]0;title\x071.0\x07", "cc 1.0"),
        ] {
            assert_eq!(public_text(text), public);
        }
        for text in [
            "x = a / b/c/d; see <https://gcc.gnu.org/bugs/> or /dev/full",
            "AMD flang version 22.0.0git (https://github.com/ROCm/llvm-project.git 1f2e)",
            "undefined reference to symbol 'ceil@@GLIBC_2.2.5' or 'cos@GLIBC_2.2.5'; call @f before ';' token",
            "foo@plt gcc@12.2.0 common /blk/ x ../../src/gcc/expr.cc",
            "gcc-12 (Debian 12.2.0-14+deb12u1) 12.2.0",
        ] {
            assert_eq!(public_text(text), text);
        }
    }

    #[test]
    fn a_word_of_a_command_keeps_only_a_plain_ending() {
        for (word, public) in [
            ("-Wl,-rpath,/p/my proj/lib", "-Wl,-rpath,/path/to/lib"),
            ("--rocm-path=/p/lustre5/ann", "--rocm-path=/path/to/folder"),
            ("--rocm-path=/opt/rocm-6.4.3", "--rocm-path=/opt/rocm-6.4.3"),
            ("-I/opt/users/ann/include", "-I/path/to/include"),
            ("-I../../proj/inc", "-I/path/to/folder"),
            ("-DSITE=lab-seven", "-DSITE=<hidden>"),
        ] {
            assert_eq!(public_word(word, false), public);
        }
        assert_eq!(public_word("/usr/workspace/ann/bin/amdflang", true), "/path/to/amdflang");
    }
}

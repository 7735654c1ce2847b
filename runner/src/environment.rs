//! The variables that steer OpenMP, OpenACC and offload runtimes. Those of offuzz's caller reach no build and no run.

use std::collections::BTreeSet;
use std::sync::LazyLock;

/// How their names begin. The last two add flags to LLVM's command lines.
pub(crate) const RUNTIME_PREFIXES: &[&str] = &[
    "OMP_",
    "OMPX_",
    "KMP_",
    "LIBOMP_",
    "LIBOMPTARGET_",
    "OFFLOAD_",
    "GOMP_",
    "GCN_",
    "GFORTRAN_",
    "ACC_",
    "CRAY_ACC_",
    "CRAY_OMP_",
    "NVCOMPILER_ACC_",
    "NVCOMPILER_OMP_",
    "NV_ACC_",
    "PGI_ACC_",
    "HSA_XNACK",
    "CUDA_LAUNCH_BLOCKING",
    "CCC_OVERRIDE_OPTIONS",
    "FCC_OVERRIDE_OPTIONS",
];

static INHERITED: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    names.filter(|name| steers_runtime(name)).collect()
});

pub fn steers_runtime(name: &str) -> bool {
    RUNTIME_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// The names of those that the caller has set.
pub fn cleared_variables() -> &'static BTreeSet<String> {
    &INHERITED
}

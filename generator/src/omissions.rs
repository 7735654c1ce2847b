//! The standards' directives, clauses and routines, and the catalog's atoms, that are not generated, and why.

use wildmatch::WildMatchPattern;

const UNMODELLED: &str = "the interpreter has no rule for it yet";
const SHARED_MEMORY: &str = "6.0 only, and it needs memory that host and device share";
const THREADPRIVATE: &str =
    "it has no single result: what a target region makes of a threadprivate variable is unspecified";
const FOREIGN: &str =
    "it has no single result: which foreign runtimes there are is left to the implementation";
const TASKGRAPH: &str = "6.0 only, and it needs `taskgraph`";
const DEVICES: &str =
    "a case uses only the current device, and shares it with the other cases of its program";
const SETTINGS: &str = "the interpreter does not model the runtime's settings";
const GANG_DIMENSIONS: &str = "3.3 only, and the interpreter's gangs have one dimension";
const DEVICE_POINTERS: &str =
    "a case gets a device address only from `host_data`, and gives it only to a compute construct";
const DEVICE_MEMORY: &str = "OpenACC cases have no device memory that the program manages itself";
const MACHINE: &str = "it has no single result: the answer depends on the machine";
const TIMING: &str = "it has no single result: the answer depends on timing";

/// The first pattern that matches gives the reason. One without a star is an id of its own.
#[rustfmt::skip]
const REASONS: &[(&str, &str)] = &[
    ("base.device.host_data_generic", "the interpreter refuses a device address as the argument of a host procedure"),
    ("omp.directive.threadprivate", THREADPRIVATE),
    ("omp.clause.copyin", THREADPRIVATE),
    ("omp.directive.interop", FOREIGN),
    ("omp.clause.interop", FOREIGN),
    ("omp.clause.init", FOREIGN),
    ("omp.clause.use", FOREIGN),
    ("omp.clause.append_args", FOREIGN),
    ("omp.clause.weak", "it has no single result: the comparison may fail though the values are equal"),
    ("omp.clause.device.ancestor", "the interpreter does not model a region that runs back on the host"),
    ("omp.clause.device_type.host", "no kernel may use what it declares"),
    ("omp.clause.defaultmap.character", "no version has this category: a character variable is an aggregate"),
    ("omp.clause.defaultmap.private", "6.0 lists the word, but does not say what it does"),
    ("omp.clause.*.self", SHARED_MEMORY),
    ("omp.clause.self_maps*", SHARED_MEMORY),
    ("omp.clause.reduction.original", "6.0 only, and it reduces private originals, which the interpreter refuses"),
    ("omp.clause.map.ref_*", "6.0 only, and the interpreter maps a Fortran pointer only together with its target"),
    ("omp.clause.enter.automap", "6.0 only, and the interpreter maps nothing when it allocates"),
    ("omp.clause.firstprivate.saved", TASKGRAPH),
    ("omp.clause.graph_id", TASKGRAPH),
    ("omp.clause.graph_reset", TASKGRAPH),
    ("omp.clause.l*.directive_name", "6.0 only, and the directive of a variable is spelled without modifiers"),
    ("omp.clause.induction*", UNMODELLED),
    ("omp.directive.allocators", UNMODELLED),
    ("omp.directive.assumes", UNMODELLED),
    ("omp.directive.begin_assumes", UNMODELLED),
    ("omp.directive.begin_declare_variant", UNMODELLED),
    ("omp.directive.declare_induction", UNMODELLED),
    ("omp.directive.parallel_workshare", UNMODELLED),
    ("omp.directive.split", UNMODELLED),
    ("omp.directive.task_iteration", UNMODELLED),
    ("omp.directive.taskgraph", UNMODELLED),
    ("omp.directive.workshare", UNMODELLED),
    ("omp.clause.adjust_args", UNMODELLED),
    ("omp.clause.apply", UNMODELLED),
    ("omp.clause.collector", UNMODELLED),
    ("omp.clause.combiner", UNMODELLED),
    ("omp.clause.copyprivate", UNMODELLED),
    ("omp.clause.counts", UNMODELLED),
    ("omp.clause.detach", UNMODELLED),
    ("omp.clause.inductor", UNMODELLED),
    ("omp.clause.init_complete", UNMODELLED),
    ("omp.clause.looprange", UNMODELLED),
    ("omp.clause.memscope", UNMODELLED),
    ("omp.clause.simd", UNMODELLED),
    ("omp.clause.threads", UNMODELLED),
    ("acc.directive.init", DEVICES),
    ("acc.directive.shutdown", DEVICES),
    ("acc.directive.set", SETTINGS),
    ("acc.clause.device_num", DEVICES),
    ("acc.clause.default_async", SETTINGS),
    ("acc.clause.device_resident", UNMODELLED),
    ("acc.clause.bind", UNMODELLED),
    ("acc.clause.nohost", "every routine of a case must also be able to run on the host"),
    ("acc.clause.gang.dim", GANG_DIMENSIONS),
    ("acc.clause.num_gangs.dimensions", GANG_DIMENSIONS),
    ("acc.clause.collapse.force", "3.3 only, and the loops that a case collapses are always tightly nested"),
    ("acc.clause.wait.devnum", DEVICES),
    ("acc.clause.device_type.named", "the names of device types are left to the implementation"),
    ("acc.clause.async.on_data", UNMODELLED),
    ("acc.clause.wait.on_data", UNMODELLED),
    ("acc.clause.device_type.on_data", UNMODELLED),
    ("acc.clause.device_type.on_routine", UNMODELLED),
    ("acc.clause.deviceptr.on_data", DEVICE_POINTERS),
    ("acc.clause.deviceptr.on_declare", DEVICE_POINTERS),
    ("acc.runtime.init", DEVICES),
    ("acc.runtime.shutdown", DEVICES),
    ("acc.runtime.get_device", MACHINE),
    ("acc.runtime.get_num_devices", MACHINE),
    ("acc.runtime.get_property", MACHINE),
    ("acc.runtime.set_device", DEVICES),
    ("acc.runtime.get_default_async", SETTINGS),
    ("acc.runtime.set_default_async", SETTINGS),
    ("acc.runtime.async_test", TIMING),
    ("acc.runtime.wait_any", TIMING),
    ("acc.runtime.wait_device", DEVICES),
    ("acc.runtime.wait_all_device", DEVICES),
    ("acc.runtime.malloc", DEVICE_MEMORY),
    ("acc.runtime.free", DEVICE_MEMORY),
    ("acc.runtime.memcpy", DEVICE_MEMORY),
    ("acc.runtime.map_data", DEVICE_MEMORY),
    ("acc.runtime.unmap_data", DEVICE_MEMORY),
    ("acc.runtime.deviceptr", DEVICE_POINTERS),
    ("acc.runtime.hostptr", DEVICE_POINTERS),
    ("acc.runtime.is_present", "its result depends on whether host and device share memory"),
];

pub(crate) fn ids() -> impl Iterator<Item = &'static str> {
    REASONS.iter().map(|&(pattern, _)| pattern).filter(|pattern| !pattern.contains('*'))
}

pub(crate) fn reason(id: &str) -> Option<&'static str> {
    let matches = |(pattern, _): &&(&str, _)| WildMatchPattern::<'*', '\0'>::new(pattern).matches(id);
    REASONS.iter().find(matches).map(|&(_, reason)| reason)
}

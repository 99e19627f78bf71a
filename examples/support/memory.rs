//! The process's memory, according to the kernel.

/// `None` except on Linux.
pub fn resident_bytes() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let field = status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:"))?;
    let kibibytes: usize = field.strip_suffix("kB")?.trim().parse().ok()?;
    Some(kibibytes * 1024)
}

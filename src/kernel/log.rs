//! Rewrites a compiler's log to use the names and line numbers of the user's own source.

use super::abi::with_users_names;

/// Rewrites `log` with the user's names and line numbers, and adds hints for known failures.
/// `source` is what the driver was given, header included.
pub(super) fn for_user(log: &str, source: &str) -> String {
    with_cause(with_users_names(&renumbered(log, source)), source)
}

/// Appends an explanation to `log` for the known failures whose compiler messages hide the cause.
fn with_cause(log: String, source: &str) -> String {
    // With `-cl-kernel-arg-info`, NVIDIA's compiler emits bad assembly for a kernel with no
    // parameters.
    if log.contains("ptxas") && log.contains("Parsing error near '}'") {
        log + "\nThis driver cannot describe a kernel that has no parameters: give each kernel one."
    } else if source.lines().any(|line| line.trim_start().starts_with("R\"")) {
        log + "\nOpenCL C has no raw strings: if the source is wrapped in `R\"( … )\"`, remove both ends."
    } else {
        log
    }
}

/// Applies the source's `#line` directives to a log whose driver has ignored them, as NVIDIA's and
/// Oclgrind do.
fn renumbered(log: &str, source: &str) -> String {
    // For each directive: the line that it is on, and the file name and line number that it gives
    // the next line.
    let directives = (1usize..).zip(source.lines()).filter_map(|(at, text)| {
        let (first, file) = text.strip_prefix("#line ")?.split_once(' ')?;
        Some((at, file.trim_matches('"'), first.parse::<usize>().ok()?))
    });
    let directives: Vec<_> = directives.collect();
    let renumber = |line: &str| {
        let place = line.strip_prefix("<kernel>:").or_else(|| line.strip_prefix("input.cl:"))?;
        let (number, rest) = place.split_once(':')?;
        let number = number.parse::<usize>().ok()?;
        let earlier = &directives[..directives.partition_point(|&(at, ..)| at < number)];
        let &(at, file, first) = earlier.last()?;
        Some(format!("{file}:{}:{rest}", first.checked_add(number - at - 1)?))
    };
    let lines: Vec<_> =
        log.lines().map(|line| renumber(line).unwrap_or_else(|| line.into())).collect();
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::for_user;

    #[test]
    fn nvidias_log_for_a_kernel_without_parameters_gains_the_cause() {
        let log =
            "ptxas application ptx input, line 27; fatal   : Parsing error near '}': syntax error";
        assert!(for_user(log, "").ends_with("give each kernel one."));
        assert_eq!(for_user("source:1:1: error", ""), "source:1:1: error");
    }

    #[test]
    fn physical_lines_become_the_users() {
        let source = "header\n#line 1 \"source\"\none\ntwo\n#line 7 \"b.cl\"\nseven\n";
        let log = "<kernel>:1:1: a\n<kernel>:4:2: b\ninput.cl:6:3: c\nsource:9:9: d";
        assert_eq!(
            for_user(log, source),
            "<kernel>:1:1: a\nsource:2:2: b\nb.cl:7:3: c\nsource:9:9: d"
        );
    }
}

# shellcheck shell=bash
# Shared by the scripts, which source it.

set -euo pipefail
ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# Where drivers and tools are installed. Several checkouts can share the folder.
TOOLS=${CLTENSOR_TOOLS:-$ROOT/target/tools}

say() { printf '%s\n' "$*" >&2; }

fail() {
    say "$@"
    exit 1
}

# Installs those of the given Debian packages that are missing, after saying so.
install_packages() {
    local missing=() package as_root=()
    for package; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ! command -v apt-get >/dev/null; then
        say "Install your system's equivalent of these Debian packages, then try again: ${missing[*]}"
        return 1
    fi
    ((EUID == 0)) || as_root=(sudo)
    say "Installing with apt-get: ${missing[*]}"
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs a CPU driver if the library finds no OpenCL device.
need_device() {
    cargo build --quiet --manifest-path "$ROOT/Cargo.toml" --example devices
    CLTENSOR_DEVICE='' CLTENSOR_TRANSFER='' cargo run --quiet --manifest-path "$ROOT/Cargo.toml" --example devices >/dev/null 2>&1 && return
    say "This machine has no OpenCL device, so PoCL, a driver for the CPU, is needed."
    install_packages ocl-icd-libopencl1 pocl-opencl-icd
}

# Prints the path of a Python that has the given PyPI packages, in an environment under target/.
python_with() {
    local environment=$ROOT/target/python
    if [[ ! -x $environment/bin/pip ]]; then
        python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv || return
        python3 -m venv --clear "$environment" || return
    fi
    "$environment/bin/pip" install --quiet --disable-pip-version-check "$@" >&2 || return
    echo "$environment/bin/python"
}

# Sets `python` to one that has OpenCV 4.10, and `video` to OpenCV's clip of pedestrians.
need_opencv() {
    video=${VTEST_AVI:-/usr/share/doc/opencv-doc/examples/data/vtest.avi}
    [[ -f $video ]] || install_packages opencv-doc
    python=$(python_with opencv-python-headless==4.10.0.84 scikit-image)
}

# Runs a cargo command that builds one executable, with every feature, and prints its path.
build_executable() {
    cargo "$@" --manifest-path "$ROOT/Cargo.toml" --all-features --quiet --message-format json-render-diagnostics |
        sed -n 's/.*"executable":"\([^"]*\)".*/\1/p'
}

# Builds the tests that use a device. Sets `suite` and `unit` to the executables of the
# integration tests and of the library's unit tests.
build_tests() {
    suite=$(build_executable test --no-run --test suite)
    unit=$(build_executable test --no-run --lib)
}

# Prints the names of the tests that the executable $1 would run with the other arguments.
list_tests() {
    "$@" --list --format terse | sed -n 's/: test$//p'
}

# Runs the test executable $1 with the other arguments. It alone would pass if they matched no test.
run_tests() {
    [[ $(list_tests "$@") ]] || fail "No test matches: $*"
    "$@" --quiet
}

# Runs those of the tests in `suite` and `unit` that the arguments match, and there must be one.
run_device_tests() {
    local executable matched=false status=0
    for executable in "$suite" "$unit"; do
        [[ $(list_tests "$executable" "$@") ]] || continue
        matched=true
        "$executable" "$@" --quiet || status=$?
    done
    $matched || fail "No test matches: $*"
    return "$status"
}

# Kept until its callers have moved to `build_tests`.
build_suite() {
    build_executable test --test "${1:-suite}" --no-run
}

# Runs the command after $1 with the folder $TOOLS/$1 as its first argument, unless that has been
# done with the same arguments. An installation that was cut short starts again.
install_once() {
    local folder=$TOOLS/$1 installer=$2
    shift 2
    mkdir -p "$TOOLS"
    (
        flock 9
        [[ $(cat "$folder/.installed" 2>/dev/null) != "$installer $*" ]] || exit 0
        say "Installing into $folder: $*"
        rm -rf "$folder"
        "$installer" "$folder" "$@" >&2
        echo "$installer $*" >"$folder/.installed"
    ) 9>"$folder.lock"
}

# Installs packages of conda-forge into the folder $1.
from_conda_forge() {
    command -v micromamba >/dev/null || fail "Install micromamba, then try again."
    micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$@"
}

# Unpacks Debian packages, with all that they depend on, into the folder $1. $2 is their
# architecture and $3 their release. The system's own packages are not touched.
from_debian() {
    local root=$1 architecture=$2 release=$3 apt=$1/apt name package
    shift 3
    mkdir -p "$apt"/{lists,archives}/partial
    touch "$apt/status"
    for name in "${release%-backports}" "$release"; do
        echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian $name main"
    done | uniq >"$apt/sources.list"
    local options=(-qq -o "Dir::Etc::sourcelist=$apt/sources.list" -o Dir::Etc::sourceparts=-
        -o "Dir::State=$apt" -o "Dir::State::status=$apt/status" -o "Dir::Cache=$apt"
        -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture"
        -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=true)
    apt-get "${options[@]}" update
    apt-get "${options[@]}" install --download-only --no-install-recommends --target-release "$release" "$@"
    for package in "$apt"/archives/*.deb; do dpkg --extract "$package" "$root"; done
    rm -r "$apt"
}

# Installs a current PoCL, with its remote driver and server, into $TOOLS/pocl.
need_current_pocl() {
    install_once pocl from_conda_forge pocl-cpu=7.1 pocl-remote=7.1
}

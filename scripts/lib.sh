# shellcheck shell=bash
# Shared by the scripts, which source it.

set -euo pipefail
ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# Where drivers and tools are installed. Several checkouts can share the folder.
TOOLS=${CLTENSOR_TOOLS:-$ROOT/target/tools}
# The scripts' own crates share the library's builds.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$ROOT/target}

say() { printf '%s\n' "$*" >&2; }

fail() {
    say "$@"
    exit 1
}

# Waits until no other script holds the lock named $1, and holds it until this shell ends.
take_lock() {
    mkdir -p "$TOOLS"
    exec 9>"$TOOLS/$1.lock"
    ! command -v flock >/dev/null || flock 9
}

# Installs those of the given Debian packages that are missing, after saying so.
install_packages() (
    take_lock apt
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
)

# Installs a CPU driver if the library finds no OpenCL device. $1 is the `devices` example, if the
# caller has built it.
need_device() {
    local devices=${1:-}
    [[ $devices ]] || devices=$(build_executable build --example devices)
    CLTENSOR_DEVICE='' CLTENSOR_TRANSFER='' "$devices" >/dev/null 2>&1 && return
    say "This machine has no OpenCL device, so PoCL, a driver for the CPU, is needed."
    install_packages ocl-icd-libopencl1 pocl-opencl-icd
}

# Prints the path of a Python that has the given PyPI packages, in an environment under target/.
python_with() (
    take_lock python
    local environment=$ROOT/target/python
    if [[ ! -x $environment/bin/pip ]]; then
        python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv || return
        python3 -m venv --clear "$environment" || return
    fi
    "$environment/bin/pip" install --quiet --disable-pip-version-check "$@" >&2 || return
    echo "$environment/bin/python"
)

# Sets `python` to one that has OpenCV 4.10, and `video` to OpenCV's clip of pedestrians.
# shellcheck disable=SC2034 # The caller uses them.
need_opencv() {
    video=${VTEST_AVI:-/usr/share/doc/opencv-doc/examples/data/vtest.avi}
    [[ -f $video ]] || install_packages opencv-doc
    python=$(python_with opencv-python-headless==4.10.0.84 scikit-image)
}

# Sets `model` to ResNet-18's weights, `photos` to scikit-image's folder of photographs, and `python`
# to one that can read both and has the given packages too.
# shellcheck disable=SC2034,SC2120 # The caller uses them, and may need no more packages.
need_resnet() {
    python=$(python_with huggingface_hub numpy pillow safetensors scikit-image "$@")
    model=$("$python" -c 'from huggingface_hub import hf_hub_download
print(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))')
    photos=$("$python" -c 'import skimage.data; print(skimage.data.__path__[0])')
}

# Runs a cargo command that builds one executable, and prints its path.
executable_of() {
    cargo "$@" --quiet --message-format json-render-diagnostics | sed -n 's/.*"executable":"\([^"]*\)".*/\1/p'
}

# The same for the library's package, with every feature.
build_executable() {
    executable_of "$@" --manifest-path "$ROOT/Cargo.toml" --all-features
}

# Compiles the program $1 as $2, against the build of the library that the examples have.
compile_with_library() {
    local library
    library=$(cargo build --quiet --all-features --example devices --message-format json |
        grep -o '[^"]*/libcltensor-[0-9a-f]*\.rlib')
    rustc --edition 2024 --deny warnings "$1" -o "$2" \
        --extern "cltensor=$library" -L "dependency=$(dirname "$library")"
}

# Makes the folder $1 a user's crate of edition $2, whose manifest goes on with the standard input.
# It has our versions of the dependencies, so that a new release of one breaks no test, and our
# profile, so that they need not be built again.
make_crate() {
    mkdir -p "$1"
    cp "$ROOT/Cargo.lock" "$1"
    local rest
    rest=$(cat)
    cat >"$1/Cargo.toml" <<MANIFEST
[workspace]

[profile.dev]
debug = "line-tables-only"

[package]
name = "$(basename "$1")"
edition = "$2"
$rest
MANIFEST
}

# Prints the lines for the given crates among the dev-dependencies of the manifest on the standard input.
dev_dependencies() {
    local IFS='|'
    sed -n '/^\[dev-dependencies\]/,/^\[/p' | grep -E "^($*) ="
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

# Fails unless the test executable $1 has a test that the other arguments match. It would itself
# pass with none.
expect_tests() {
    [[ $(list_tests "$@") ]] || fail "No test matches: $*"
}

# Runs the test executable $1 with the other arguments, which must match a test.
run_tests() {
    expect_tests "$@"
    "$@" --quiet
}

# Prints the name of the device that the tests in `suite` run on.
show_device() {
    run_tests "$suite" --nocapture --exact drivers::the_device_has_a_name_and_a_driver | grep '^Device: '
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

# Runs the command $2 with the folder $TOOLS/$1 and the other arguments, unless that has been done.
# An installation that was cut short starts again.
install_once() (
    take_lock "$1"
    local folder=$TOOLS/$1 installer=$2
    shift 2
    [[ $(cat "$folder/.installed" 2>/dev/null) != "$installer $*" ]] || return 0
    say "Installing into $folder: $*"
    rm -rf "$folder"
    "$installer" "$folder" "$@" >&2
    echo "$installer $*" >"$folder/.installed"
)

# Installs packages of conda-forge into the folder $1.
from_conda_forge() {
    command -v micromamba >/dev/null || fail "Install micromamba, then try again."
    micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$@" ||
        fail "micromamba could not install: ${*:2}"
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

# A current PoCL, with its remote driver and server.
CURRENT_POCL=(pocl-cpu=7.1 pocl-remote=7.1)

need_current_pocl() {
    install_once pocl from_conda_forge "${CURRENT_POCL[@]}"
}

# Installs Rust $2 into the folder $1, with the standard libraries of the targets that follow.
rust_from_conda_forge() {
    local version target platform
    from_conda_forge "$1" "rust=$2"
    version=$("$1/bin/rustc" --version | cut -d' ' -f2)
    for target in "${@:3}"; do
        # A target's library is the same on every host, but this one may be on offer only for Windows.
        [[ $target == armv7-linux-androideabi ]] && platform=(--platform win-64) || platform=()
        from_conda_forge "$1/targets/$target" --no-deps "${platform[@]}" "rust-std-$target=$version"
    done
    find "$1/targets" -type d -path '*/rustlib/*' -prune -exec mv -t "$1/lib/rustlib" {} +
}

CROSS_TARGETS=(aarch64-linux-android armv7-linux-androideabi aarch64-apple-darwin x86_64-pc-windows-msvc
    aarch64-unknown-linux-gnu)

# Makes this script use the oldest Rust that the library supports, which can compile for CROSS_TARGETS.
use_oldest_rust() {
    local version
    version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$ROOT/Cargo.toml")
    install_once rust rust_from_conda_forge "$version" "${CROSS_TARGETS[@]}"
    export PATH=$TOOLS/rust/bin:$PATH CARGO_TARGET_DIR=$ROOT/target/oldest-rust
    [[ $(rustc --version) == "rustc $version."* ]] || fail "This is not Rust $version: $(rustc --version)"
}

# Prints the library's features, one on each line.
features() {
    sed -n '/^\[features\]/,/^\[/s/^\([a-z0-9-]*\) = .*/\1/p' "$ROOT/Cargo.toml"
}

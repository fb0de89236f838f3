# Shared by the scripts, which source it.

set -euo pipefail
ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() { printf '%s\n' "$*" >&2; }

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

# Builds the integration tests, or the test target $1, and prints the path of the executable.
build_suite() {
    build_executable test --workspace --exclude cltensor-layer --test "${1:-suite}" --no-run
}

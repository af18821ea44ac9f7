# shellcheck shell=sh
# Sourced by the other scripts, which set $root to the top of the checkout first.
: "${root:?}"

say() {
    printf '%s\n' "$*" >&2
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        say "This needs root, and there is no sudo. Install the packages as root, then run it again."
        exit 1
    fi
}

# Names the Debian packages that are missing, and installs them.
need_packages() {
    if ! command -v apt-get >/dev/null; then
        say "This is not Debian, so going on as if the equivalents of these were installed: $*"
        return
    fi
    native=$(dpkg --print-architecture)
    for package; do
        shift
        # A bare name would also match the package of a foreign architecture.
        dpkg-query --show --showformat='${db:Status-Status} ${Package}:${Architecture}\n' \
            "$package" 2>/dev/null | grep -qxF -e "installed $package" \
            -e "installed $package:$native" -e "installed $package:all" || set -- "$@" "$package"
    done
    [ $# -gt 0 ] || return 0
    say "Installing missing packages: $*"
    # apt fails at once if another script is using it, so they take turns.
    as_root flock "$root/scripts" apt-get update -qq
    as_root flock "$root/scripts" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "$@"
}

# What the library needs, and any further packages.
need_build_packages() {
    need_packages gcc libc6-dev cmake ninja-build libsleef-dev libxxhash-dev "$@"
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
    cmake -S "$root" -G Ninja --log-level=WARNING -B "$@" >&2
}

# build FOLDER [CMAKE_OPTION...]
build() {
    configure "$@"
    cmake --build "$1" >&2
}

# What is slow to fetch stays here between runs.
cache=${SAMPLING_CACHE:-${XDG_CACHE_HOME:-${HOME:-$root/build-home}/.cache}/libsampling}

# need_environment NAME PACKAGE...: installs conda-forge's packages into $cache/NAME.
need_environment() (
    prefix=$cache/$1
    shift
    mkdir -p "$cache"
    exec 9>"$prefix.lock"
    flock 9
    [ "$(cat "$prefix/.complete" 2>/dev/null)" != "$*" ] || exit 0
    say "Installing from conda-forge into $prefix: $*"
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@" >&2
    printf '%s\n' "$*" >"$prefix/.complete"
)

# The release of llama.cpp that the tests and the benchmarks compare with, in $cache/llama.
need_llama() {
    need_environment llama 'llama.cpp=9222=cpu*'
}

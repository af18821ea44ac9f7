# shellcheck shell=sh
# Builds for another Debian architecture. Sourced after tier.sh.
: "${builds:?}"

# unpack_libraries ARCHITECTURE FOLDER. They are not installed, because that needs the same release
# of the C library for both architectures, which Debian does not always have.
unpack_libraries() (
    mkdir -p "$2/apt/partial"
    cd "$2/apt" || exit
    set -- -qq -o "APT::Architecture=$1" -o "APT::Architectures=$1" -o "Dir::State::Lists=$PWD" \
        -o "Dir::Cache=$PWD" -o Dir::State::status=/dev/null -o "APT::Sandbox::User=$(id -un)" \
        -o Acquire::Languages=none -o Acquire::IndexTargets::deb::DEP-11::DefaultEnabled=false
    apt-get "$@" update
    sleef=$(apt-cache "$@" -q=0 depends libsleef-dev | sed -n 's/.*Depends: \(libsleef\)/\1/p')
    apt-get "$@" download libsleef-dev "$sleef" libxxhash-dev libcmocka-dev libcmocka0
    for package in ./*.deb; do
        dpkg-deb --extract "$package" ..
    done
    rm -r "$PWD"
)

# cross_build ARCHITECTURE TRIPLET QEMU: builds into build-ci/ARCHITECTURE, where CTest runs the
# tests under that emulator. So does `emulate PROGRAM`.
cross_build() {
    command -v apt-get >/dev/null || skip "The build for $1 needs Debian's cross compiler."
    if [ "$1" = "$(dpkg --print-architecture)" ]; then
        need_build_packages libcmocka-dev
        emulator="env"
        strict_build "$1"
        return
    fi
    need_packages cmake ninja-build qemu-user "gcc-$2" "libc6-dev-$1-cross"
    sysroot=$builds/$1-libraries
    [ -d "$sysroot/usr" ] || unpack_libraries "$1" "$sysroot"
    emulator="$3 -L /usr/$2 -E LD_LIBRARY_PATH=/usr/$2/lib"
    strict_build "$1" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER="$2-gcc" \
        -DCMAKE_FIND_ROOT_PATH="$sysroot" -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY \
        -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY \
        -DCMAKE_CROSSCOMPILING_EMULATOR="$(echo "$emulator" | tr ' ' ';')"
}

emulate() {
    $emulator "$@"
}

# run_brief_tests FOLDER: emulated scalar arithmetic is slow, so each property gets one seed, and
# the programs that count draws or go up to the limits are left out.
run_brief_tests() (
    export TEST_SEED=1
    run_tests "$1" --exclude-regex '^api/(draws|largest|limits|verify)$'
)

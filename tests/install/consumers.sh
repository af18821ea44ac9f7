# shellcheck shell=sh
# Uses an installed libsampling in each way that a C project can. Sourced after tier.sh.
: "${root:?}"
consumer=$root/tests/install

# expect_mat N_SHARED PROGRAM [ARGUMENT]: it works, and is linked with the shared library (1) or not.
expect_mat() {
    n_shared=$(readelf --dynamic "$2" | grep -c 'NEEDED.*libsampling\.so\.[0-9]*]' || true)
    [ "$n_shared" = "$1" ] || fail "$2 needs the shared library $n_shared times, not $1."
    shift
    output=$("$@")
    [ "$output" = mat ] || fail "$1 printed '$output'."
}

# consume_with_cmake FOLDER CMAKE_OPTION
consume_with_cmake() {
    cmake -S "$consumer" -B "$1" -G Ninja --log-level=WARNING "$2"
    cmake --build "$1"
    expect_mat 1 "$1/shared"
    expect_mat 0 "$1/static"
}

# consume PREFIX LIBRARY_FOLDER NEW_FOLDER
consume() (
    mkdir "$3"
    cd "$3" || exit
    say "== find_package"
    consume_with_cmake cmake -DCMAKE_PREFIX_PATH="$1"
    grep -qxF "sampling_DIR:PATH=$2/cmake/sampling" cmake/CMakeCache.txt ||
        fail "CMake found another libsampling."

    say "== dlopen"
    gcc "$consumer/loaded.c" -ldl -o loaded
    expect_mat 0 ./loaded "$2/libsampling.so.1"

    say "== pkg-config"
    export PKG_CONFIG_LIBDIR="$2/pkgconfig"
    # shellcheck disable=SC2046
    gcc "$consumer/linked.c" -o static \
        $(pkg-config --cflags --libs --static libsampling | sed 's/-lsampling/-l:libsampling.a/')
    expect_mat 0 ./static
    # shellcheck disable=SC2046
    gcc "$consumer/linked.c" -o shared $(pkg-config --cflags --libs libsampling)
    export LD_LIBRARY_PATH="$2"
    expect_mat 1 ./shared
)

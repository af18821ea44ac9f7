# shellcheck shell=sh
# The sweep through every interface. Sourced by scripts/bench once the library is built.
: "${root:?}" "${build:?}" "${rows:?}" "${python:?}"
drivers=$root/bench/sweep/drivers

# wants REGEX TOOL: whether --who selects one of these, and the tool for them is there.
wants() {
    [ -z "$who" ] || printf '%s\n' "$who" | grep -qE "(^|,)($1)(,|\$)" || return 1
    command -v "$2" >/dev/null && return
    say "Leaving out $1: there is no $2."
    return 1
}

with_libraries() {
    PKG_CONFIG_PATH=$build/prefix/lib/pkgconfig LIBRARY_PATH=$build/bench \
        LD_LIBRARY_PATH=$build/bench:$build/prefix/lib "$@"
}

# Adds the name of each one that it builds to $interfaces.
build_drivers() {
    cmake --install "$build" --prefix "$build/prefix" >/dev/null
    if wants 'c|llama-link|llama-next|llama.cpp' cmake; then
        interfaces=c
    fi
    if wants 'python|transformers|pytorch|numpy|onnxruntime' micromamba; then
        need_peers
        "$python" -m pip install --quiet --no-deps --upgrade --root-user-action=ignore \
            --config-settings=build-dir="$build/wheel" --target "$build/python" "$root" >&2
        interfaces="$interfaces python"
    fi
    if wants rust cargo; then
        need_packages pkgconf
        with_libraries cargo build --quiet --release --manifest-path "$drivers/Cargo.toml" \
            --target-dir "$build/rust"
        interfaces="$interfaces rust"
    fi
    if wants go go; then
        need_packages pkgconf
        with_libraries go build -C "$drivers" -o "$build/sweep-go" main.go
        interfaces="$interfaces go"
    fi
}

through() {
    interface=$1
    shift
    case $interface in
    c) "$build/bench/sampling_sweep" "$@" ;;
    # OPENBLAS_CORETYPE would hold NumPy's BLAS to an older CPU.
    python) with_libraries env -u OPENBLAS_CORETYPE OMP_NUM_THREADS=1 PYTHONPATH="$build/python" \
        "$python" "$drivers/main.py" "$@" ;;
    rust) with_libraries "$build/rust/release/sweep" "$@" ;;
    go) with_libraries "$build/sweep-go" "$@" ;;
    esac
}

sweep() {
    who='' interfaces=''
    for argument; do
        case $argument in
        --help) exec "$build/bench/sampling_sweep" --help ;;
        --who=*) who=${argument#*=} ;;
        esac
    done
    need_packages python3
    build_drivers
    for interface in $interfaces; do
        say "Timing through $interface"
        through "$interface" --data="$rows" "$@"
    done >"$build/sweep.csv"
    python3 "$root/bench/sweep/report.py" "$build/sweep.csv"
}

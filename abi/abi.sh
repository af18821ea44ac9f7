# shellcheck shell=sh
# Reads a build's ABI and compares it with the committed one. Sourced after common.sh.
: "${root:?}"

need_build_packages abigail-tools

# abi_build SOURCE FOLDER: the shared library, with the debug information that libabigail reads.
abi_build() {
    cmake -S "$1" -B "$2" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Debug \
        -DCMAKE_C_COMPILER=gcc -DSAMPLING_BUILD_TOOLS=OFF >/dev/null
    cmake --build "$2" --target sampling >&2
}

# abi_describe SOURCE LIBRARY: the exported functions and the public types that they reach.
abi_describe() {
    if ! readelf --sections "$2" | grep -q debug_info; then
        say "$2 has no debug information, so libabigail would see no change."
        return 1
    fi
    abidw --headers-dir "$1/include" --drop-private-types \
        --exported-interfaces-only --drop-undefined-syms --no-architecture --no-elf-needed \
        --no-corpus-path --no-comp-dir-path --no-show-locs --short-locs --no-parameter-names \
        --type-id-style hash "$2"
}

# abi_constants SOURCE: each constant as the compiler sees it. The version and the limits may rise.
abi_constants() (
    header=$1/include/sampling/sampling.h
    program=$(mktemp)
    trap 'rm -f "$program"' EXIT
    {
        echo 'int main(void) {'
        {
            gcc -E -P "$header"
            gcc -E -dM "$header" | grep -vE ' SAMPLING_(API|LIMIT_|SAMPLING_H|VERSION_)'
        } | grep -owE 'SAMPLING_[A-Z0-9_]+' | LC_ALL=C sort -u |
            sed 's/.*/printf("& %lld\\n", (long long)&);/'
        echo '}'
    } | gcc -include stdio.h -include "$header" -x c - -o "$program"
    "$program"
)

# abi_compare DESCRIPTION: succeeds if programs built against the baseline still work. abidiff gives
# one status for a break and for growth, so growth is left out first.
abi_compare() {
    awk -f "$root/abi/drop-appended.awk" "$root/abi/libsampling.abi" "$1" >"$1.trimmed" &&
        abidiff --no-default-suppression --no-added-syms "$root/abi/libsampling.abi" "$1.trimmed"
}

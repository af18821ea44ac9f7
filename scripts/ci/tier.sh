# shellcheck shell=sh
# What a tier sources first. Its builds lie in build-ci/.
set -eu
root=$(readlink -f "$(dirname "$(readlink -f "$0")")/../..")
# shellcheck source=scripts/common.sh
. "$root/scripts/common.sh"
builds=$root/build-ci
mkdir -p "$builds"
cd "$root"

fail() {
    say "$@"
    exit 1
}

skip() {
    say "SKIPPED: $*"
    exit 0
}

# alone NAME COMMAND...: tiers that share a folder take turns in it.
alone() (
    exec 9>"$builds/$1.lock"
    flock 9
    shift
    "$@"
)

# strict_build NAME [CMAKE_OPTION...]: the library, the tool and the tests, with no warning.
strict_build() {
    folder=$builds/$1
    shift
    build "$folder" -DSAMPLING_WERROR=ON -DSAMPLING_BUILD_TESTS=ON "$@"
}

# gcc_build [CMAKE_OPTION...]: all that there is to build, for the tiers gcc and llama.
gcc_build() {
    strict_build gcc -DCMAKE_C_COMPILER=gcc -DCMAKE_CXX_COMPILER=g++ \
        -DSAMPLING_BUILD_BENCH=ON -DSAMPLING_BUILD_EXAMPLES=ON "$@"
}

try_benchmark() {
    "$builds/gcc/bench/sampling_bench" --data=tests/data --case=0 --seconds=0.001
    "$builds/gcc/bench/sampling_sweep" --data=tests/data --part=chores --passes=1 --effort=0.05 --who=c
}

# The build that scripts/test makes.
test_build() {
    need_build_packages libcmocka-dev
    alone test build "$root/build-test" -DSAMPLING_BUILD_TESTS=ON
}

# run_tests FOLDER [CTEST_OPTION...]
run_tests() {
    ctest --output-on-failure --no-tests=error --parallel "$(nproc)" --test-dir "$@"
}

# kernel_sets COMMAND...: those that the sampling tool can run, as `COMMAND info` lists them.
kernel_sets() {
    "$@" info | sed -n 's/^kernel sets: *//p'
}

# run_tests_on KERNEL_SET FOLDER [CTEST_OPTION...]
run_tests_on() (
    export SAMPLING_ISA="$1"
    shift
    run_tests "$@"
)

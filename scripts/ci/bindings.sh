# shellcheck shell=sh
# What the checks of installed packages share. Sourced after common.sh.
: "${root:?}"

# Outside the checkout, as a user's project would be.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Installs the library under its own prefix. Only commands run by with_library find it.
install_library() (
    # The two checks share this build, and may run at once.
    mkdir -p "$root/build-bindings"
    exec 9>"$root/build-bindings/lock"
    flock 9
    build "$root/build-bindings" -DSAMPLING_BUILD_TOOLS=OFF -DCMAKE_INSTALL_LIBDIR=lib
    cmake --install "$root/build-bindings" --prefix "$root/build-bindings/prefix" >/dev/null
)

with_library() {
    PKG_CONFIG_PATH="$root/build-bindings/prefix/lib/pkgconfig" \
        LD_LIBRARY_PATH="$root/build-bindings/prefix/lib" "$@"
}

# Commits the working tree to a new repository, whose URL is then $git_url.
make_git_url() {
    git init --quiet --initial-branch=main "$scratch/libsampling"
    git -C "$scratch/libsampling" --work-tree="$root" add --all
    git -C "$scratch/libsampling" -c user.name=ci -c user.email=ci@git.example \
        -c commit.gpgsign=false commit --quiet --message=snapshot
    # shellcheck disable=SC2034
    git_url="file://$scratch/libsampling"
}

# extract_programs LANGUAGE MAIN [FOLDER]: puts each fenced block of README.md and docs/ that has a
# line beginning with MAIN into the folder or $scratch/programs, named after its page and line.
extract_programs() {
    extracted=${3:-$scratch/programs}
    rm -rf "$extracted"
    mkdir "$extracted"
    find "$root/docs" "$root" -maxdepth 1 \( -name README.md -o -path "$root/docs/*.md" \) \
        -exec awk -v fence="\`\`\`$1" -v main="$2" -v folder="$extracted" '
            $0 == fence { start = FNR; text = ""; complete = 0; next }
            start && /^```/ {
                page = FILENAME; gsub(/.*\/|\.md$/, "", page)
                if (complete) printf "%s", text > (folder "/" tolower(page) "-" start)
                start = 0
            }
            start { text = text $0 "\n"; if (index($0, main) == 1) complete = 1 }' {} +
    if [ -z "$(ls "$extracted")" ]; then
        say "The docs have no $1 block with a line that begins: $2"
        exit 1
    fi
}

# doc_commands PREFIX: prints the docs' blocks of commands that have a line beginning with it.
doc_commands() {
    extract_programs sh "$1" "$scratch/commands"
    cat "$scratch"/commands/*
}

# follow_docs PREFIX: runs those commands in this shell, with $git_url for URL. Packages go through
# need_packages, since another tier may be using apt.
follow_docs() {
    commands=$(doc_commands "$1")
    eval "$(printf '%s\n' "$commands" | sed -E -e "s|\bURL\b|${git_url:-}|" \
        -e 's/^sudo apt(-get)? install/need_packages/')"
}

# run_program NAME COMMAND...: the program must succeed and print something.
run_program() {
    name=$1
    shift
    output=$("$@")
    say "$name: ${output:?$name printed nothing}"
}

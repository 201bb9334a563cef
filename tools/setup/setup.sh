# shellcheck shell=bash
# The set-up that the scripts in tools/ and .ci/run share. All of it prints to standard
# error, which leaves standard output to the benchmark.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# A need is "how to look for it:its name:the packages that bring it".
build_needs=(
  command:make:make
  cmake:MPI:libopenmpi-dev:openmpi-bin
  library:openblas:libopenblas-dev
  library:hwloc:libhwloc-dev
)
# The source package carries these.
[[ -d $root/third_party ]] ||
  build_needs+=(cmake:fmt:libfmt-dev cmake:CLI11:libcli11-dev cmake:nlohmann_json:nlohmann-json3-dev)
# shellcheck disable=SC2034 # for the scripts that source this one
test_needs=("${build_needs[@]}" cmake:Catch2:catch2 command:python3:python3 command:taskset:util-linux)

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

die() {
  say "$@"
  exit 1
}

# Ends the script with the comment at its top.
usage() {
  sed -n '2,3s/^# //p' "$0" >&2
  exit 1
}

have() { command -v "$1" >/dev/null; }

# nproc would obey OMP_NUM_THREADS, which is meant for the benchmark.
count_cores() { env -u OMP_NUM_THREADS nproc; }

# Runs a command and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) && return
  printf '%s\n' "$output" >&2
  return 1
}

# install_packages PACKAGE...
install_packages() {
  local install=(apt-get install -y --no-install-recommends "$@") as_root=()
  have apt-get || die "install what Debian calls: $*"
  if ((EUID != 0)); then
    # sudo may ask for a password only if there is someone to answer.
    if have sudo && { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }; then
      as_root=(sudo)
    else
      die "packages are missing. As root, run:"$'\n'"  apt-get update && ${install[*]}"
    fi
  fi
  say "installing $*"
  "${as_root[@]}" apt-get update -qq >&2 || say "going on with the package lists that are there"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive "${install[@]}" -qq >&2 ||
    die "this failed: ${install[*]}"
}

# provide NEED...: installs what is missing. If nothing is, it needs neither rights nor a network.
provide() {
  local need kind name packages missing=() libraries=() can_look=true probe=$root/build/setup
  # It is not installed from here, nor is the compiler: a distribution's may be too old.
  have cmake || die "put CMake 4.4 or later on PATH"
  for need in "$@"; do
    IFS=: read -r kind name packages <<<"$need"
    if [[ $kind != command ]]; then
      libraries+=("$need")
    elif ! have "$name"; then
      missing+=("$packages")
      [[ " ${build_needs[*]} " != *" $need "* ]] || can_look=false
    fi
  done

  if ! $can_look; then
    for need in "${libraries[@]}"; do missing+=("${need#*:*:}"); done
  elif ((${#libraries[@]} > 0)); then
    quietly cmake -S "$root/tools/setup" -B "$probe" -DWANTED="${libraries[*]}" ||
      die "this needs CMake 4.4 and g++ 16, or later ones: see docs/building.md"
    mapfile -t -O "${#missing[@]}" missing <"$probe/missing.txt"
  fi

  ((${#missing[@]} > 0)) || return 0
  rm -rf "$probe" # its cache remembers what was not there
  IFS=': ' read -ra missing <<<"${missing[*]}"
  install_packages "${missing[@]}"
}

# Makes Clang's tools use g++'s C++ library, where they would take the distribution's older one.
clang_library_option() { echo "--gcc-install-dir=$(dirname "$(${CXX:-g++} -print-libgcc-file-name)")"; }

provide_venv() { python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv; }

# configure FOLDER [CMAKE_OPTION...]
configure() {
  quietly cmake -S "$root" -B "$@" || die "configuring failed: see docs/building.md"
}

# compile FOLDER [BUILD_OPTION...]
compile() {
  cmake --build "$@" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(count_cores)}" >&2
}

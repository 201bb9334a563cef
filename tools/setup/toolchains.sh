# shellcheck shell=bash
# Fetches the compilers and libraries for tools/portability, each into a folder of its own under
# $toolchains. None is installed system-wide, where it could change what the default build finds.

toolchains=${TANDEM_TOOLCHAINS:-${root:?}/build-toolchains}

# toolchain NAME COMMAND...: unless NAME is complete, fills it by running COMMAND... FOLDER.
toolchain() {
  local folder=$toolchains/$1 attempt
  [[ ! -e $folder.complete ]] || return 0
  say "fetching $1"
  mkdir -p "$toolchains"
  for attempt in 1 2 3; do
    rm -rf --one-file-system "$folder"
    if quietly "${@:2}" "$folder"; then
      touch "$folder.complete"
      return
    fi
    sleep "$attempt"
  done
  die "cannot fetch $1"
}

# from_conda PACKAGE... FOLDER
from_conda() {
  micromamba create --yes --quiet --channel conda-forge --prefix "${!#}" "${@:1:$#-1}"
}

# from_debian SUITE ARCHITECTURE PACKAGE,... FOLDER: unpacks them with all that they depend on.
from_debian() {
  mmdebstrap --variant=extract --architectures="$2" --include="$3" "$1" "$4"
}

# Debian 12's QEMU lacks an instruction that glibc uses on POWER8. Debian 13's is linked statically.
qemu() {
  mkdir "$1" && from_debian trixie "$(dpkg --print-architecture)" qemu-user "$1/all" &&
    install -D -t "$1/bin" "$1/all/usr/bin/qemu-ppc64le" && rm -rf --one-file-system "$1/all"
}

# power8_sysroot COMPILER FOLDER: Debian 12's libraries, since Open MPI must match the launcher here, with
# the compiler's newer C and C++ libraries on top.
power8_sysroot() {
  local link folder triplet=powerpc64le-linux-gnu
  local packages=base-files,libc6-dev,libstdc++6,libopenmpi-dev,libopenblas-openmp-dev,libhwloc-dev
  local runtime=$1/usr/$triplet
  shift
  from_debian bookworm ppc64el $packages,libfmt-dev,libcli11-dev,nlohmann-json3-dev,catch2 "$1" &&
    cp -a "$runtime" "$1/usr" || return
  for folder in lib usr/lib; do cp -a --remove-destination "$runtime"/lib/. "$1/$folder/$triplet" || return; done
  # Absolute links would lead out of the folder, to this machine's files.
  while read -r link; do
    ln -sfrn "$1$(readlink "$link")" "$link"
  done < <(find "$1/lib64" "$1/usr/lib" -lname '/*')
  # The links that the package's install script would have made.
  ln -sr -t "$1/usr/lib/$triplet" "$1/usr/lib/$triplet"/openblas-openmp/libopenblas.so* &&
    ln -sr -t "$1/usr/include/$triplet" "$1/usr/include/$triplet"/openblas-openmp/*.h
}

# Debian's OpenMP build, laid out as a module without a pkg-config file.
openblas_openmp() {
  mkdir -p "$1"/{debs,include,lib} && (
    cd "$1/debs" && apt-get update -qq && apt-get download libopenblas0-openmp libopenblas-openmp-dev &&
      for deb in *.deb; do dpkg-deb --extract "$deb" .; done &&
      mv usr/include/*/openblas-openmp/*.h ../include && mv usr/lib/*/openblas-openmp/libopenblas*.so* ../lib
  ) && rm -r "$1/debs"
}

# Debian 12's lacks C++23's library, so this is Debian 13's. It needs that release's glibc,
# so its programs are turned to the copy beside them.
power8_compiler() {
  local program libraries=$1/usr/lib/x86_64-linux-gnu triplet=powerpc64le-linux-gnu
  from_debian trixie amd64 g++-14-$triplet "$1" || return
  for program in "$1"/usr/bin/$triplet-{g++-14,as,ld} "$1"/usr/libexec/gcc-cross/$triplet/14/{cc1plus,collect2}; do
    patchelf --force-rpath --set-rpath "$libraries" "$program" &&
      patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" "$program" || return
  done
  mkdir "$1/on-path" && ln -sr "$1/usr/bin/$triplet-g++-14" "$1/on-path/$triplet-g++"
}

# from_pypi REQUIREMENT FOLDER
from_pypi() {
  python3 -m venv "$2" && "$2/bin/pip" install --quiet --disable-pip-version-check "$1"
}

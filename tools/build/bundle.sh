#!/usr/bin/env bash
# Functions that copy programs and their libraries into the folder $bundle, where they find each
# other wherever it moves. They need patchelf and strip.

# The shared libraries that these files load, but for the C library's, which each machine has.
libraries_of() {
  ldd "$@" | awk '$2 == "=>" && $3 ~ /^\// && $1 !~ /^(lib(c|m|dl|rt|pthread|resolv|util|mvec|cuda)\.so|\/)/ { print $3 }' | sort -u
}

# Usage: carry FILE DESTINATION
carry() {
  local root
  root=$(realpath -m --relative-to="$(dirname "$2")" "${bundle:?}")
  install -D "$1" "$2"
  strip --strip-unneeded "$2"
  patchelf --force-rpath --set-rpath "\$ORIGIN/$root/libraries:\$ORIGIN/$root/installed_torch/lib" "$2"
}

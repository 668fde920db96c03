#!/usr/bin/env bash
# Usage: tools/bazel run [--config=cuda] //tools:package [-- --out=FILE]
# Packs the programs, their libraries and the manual for a machine without Bazel or conda, and
# prints the archive's path.
set -euo pipefail
shopt -s extglob nullglob

checkout=${BUILD_WORKSPACE_DIRECTORY:?run this with: tools/bazel run //tools:package}
programs=(experiments/*/{train,eval,predict} tools/{checkpoint/checkpoint,runs/runs})
# shellcheck source=tools/build/bundle.sh
source "$checkout/tools/build/bundle.sh"
mapfile -t libraries < <(libraries_of "${programs[@]}")
kind=cpu
[[ "${libraries[*]}" != *libtorch_cuda* ]] || kind=cuda

out=quintet-$kind.tar.gz
if [[ $# -eq 1 && "$1" == --out=?* ]]; then
  out=${1#*=}
elif [[ $# -gt 0 ]]; then
  echo "Usage: tools/bazel run [--config=cuda] //tools:package [-- --out=FILE]" >&2
  exit 2
fi
out=$(cd "$BUILD_WORKING_DIRECTORY" && realpath "$out")

environment=$(dirname "$(dirname "$(printf '%s\n' "${libraries[@]}" | grep -m 1 /libgflags)")")
PATH="$("$checkout/tools/environment" pack)/bin:$environment/bin:$PATH"
bundle=$(mktemp -d)
trap 'rm -rf "$bundle" "$out.partial"' EXIT

for program in "${programs[@]}"; do
  case "$program" in
    experiments/*) carry "$program" "$bundle/${program#*/}" ;;
    *) carry "$program" "$bundle/tools/${program##*/}" ;;
  esac
done

# MKL, cuDNN, NVRTC and LibTorch open these by name, unseen by ldd.
opened=()
while read -r folder; do
  opened+=("$folder"/lib{mkl_{def,mc3,avx2,avx512},mkl_vml_*,cudnn_*}.so.+([0-9]))
  opened+=("$folder"/lib{nvrtc-builtins.so.+([0-9]).+([0-9]),caffe2_nvrtc.s[o],torch_cuda_linalg.s[o]})
done < <(dirname "${libraries[@]}" | sort -u)
mapfile -t libraries < <(libraries_of "${programs[@]}" "${opened[@]}")
mkdir "$bundle/libraries"
for library in "${opened[@]}" "${libraries[@]}" "$environment/ssl/cacert.pem"; do
  ln -sf "$library" "$bundle/libraries"
done

ln -s "$checkout"/{README.md,docs,tools/examples} "$bundle"
ln -s "$checkout/experiments/mime/examples" "$bundle/mime"
(cd "$bundle" && tar --create --dereference --hard-dereference --owner=0 --group=0 -- *) | pigz --fast >"$out.partial"
mv "$out.partial" "$out"
echo "$out"

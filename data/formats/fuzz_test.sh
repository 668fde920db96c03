#!/usr/bin/env bash
# Fuzzes the parsers from the test files, with a fixed seed. Arguments go to libFuzzer.
set -euo pipefail
corpus=$(mktemp -d)
cp data/formats/testdata/*.{pt,npy,safetensors} "$corpus"
printf 'v 0 0 0\nv 1 0 1\nf 1/1 2 -1\n' >"$corpus/obj"
printf 'x,y\n1, 2\n3,4\n' >"$corpus/xyz"
printf '\0\0\10\1\0\0\0\2ab' | gzip >"$corpus/idx"
printf '%s\n' ply 'format ascii 1.0' 'element vertex 1' 'property float '{x,y,z} 'element face 1' \
  'property list uchar int vertex_indices' end_header '1 2 3' '3 0 0 0' >"$corpus/ply"
printf 'P6 # a\n1 1\n65535\nabcdef' >"$corpus/ppm"
printf 'PIEH\1\0\0\0\1\0\0\0abcdefgh' >"$corpus/flo"
exec data/formats/fuzz -seed=1 -runs=60000 -timeout=20 -malloc_limit_mb=1024 -verbosity=0 \
  -artifact_prefix="${TEST_UNDECLARED_OUTPUTS_DIR:-.}/" "$@" "$corpus"

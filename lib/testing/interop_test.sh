#!/usr/bin/env bash
exec "${QUINTET_INTEROP_ENV:?pass --test_env=QUINTET_INTEROP_ENV=\$(tools/environment interop)}/bin/python" \
  lib/testing/interop_test.py "$@"

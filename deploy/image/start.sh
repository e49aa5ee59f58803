#!/bin/sh
# Numba will not even read a cache that it cannot write to, so the image's kernels are copied to one.
set -eu
mkdir -p "$NUMBA_CACHE_DIR"
cp -R /opt/kernels/. "$NUMBA_CACHE_DIR"
exec tagstream "$@"

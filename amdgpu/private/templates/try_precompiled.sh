#!/bin/sh
# Runs clang with a precompiled header, and if that fails, without it.
# Usage: try_precompiled.sh HEADER COMMAND...

header=$1
shift
printed=$("$@" -Xclang -fmodules-validate-system-headers -Xclang -include-pch -Xclang "$header" 2>&1) || exec "$@"
[ -z "$printed" ] || printf '%s\n' "$printed" >&2

#!/bin/sh
# Runs a command. If it fails, adds the advice that fits what it printed.
# Each line of $AMDGPU_HINTS is WORDS|ADVICE.

{ errors=$("$@" 2>&1 >&3); } 3>&1
status=$?
[ -z "$errors" ] || printf '%s\n' "$errors" >&2
[ "$status" = 0 ] || printf '%s\n' "$AMDGPU_HINTS" | while IFS='|' read -r words advice; do
  case $errors in *"$words"*) printf 'note: %s\n' "$advice" >&2 ;; esac
done
exit "$status"

#!/usr/bin/env bash
# Runs tools/environment against a stand-in conda client.
set -uo pipefail

work=$(mktemp -d)
mkdir "$work/bin"
for tool in bash cat cut dirname flock grep head mkdir rm sha256sum sleep touch tr uname; do
  ln -s "$(command -v "$tool")" "$work/bin/"
done
environment() { env -i PATH="$work/bin" HOME="$work" tools/environment lint; }
expect() {
  # shellcheck disable=SC2053 # The pattern is meant to match.
  [[ "$2" == $3 ]] && return
  echo "$1: expected '$3', found '$2'"
  exit 1
}

expect "without a client" "$(environment 2>&1)" "quintet: no conda client found: install micromamba*again."

# It fails half way until the file `works` exists.
cat >"$work/bin/conda" <<'CLIENT'
#!/bin/sh
echo "$5" >>"$HOME/calls"
mkdir "$5" || exit 1
[ -e "$HOME/works" ] || { touch "$5/half"; exit 1; }
sleep 0.5
CLIENT
chmod +x "$work/bin/conda"
expect "an interrupted set-up" "$(environment 2>&1)" "*could not make the 'lint' environment*"

touch "$work/works"
environment >"$work/first" 2>/dev/null &
second=$(environment 2>/dev/null)
wait
expect "two set-ups at once" "$(<"$work/first")" "$second"
expect "what is left in it" "$(ls -A "$second")" ".complete"
expect "calls of the client" "$(wc -l <"$work/calls")" 2

rm "$work/bin/uname"
printf '#!/bin/sh\necho Darwin arm64\n' >"$work/bin/uname"
chmod +x "$work/bin/uname"
expect "another system" "$(environment 2>&1)" "quintet: this is Darwin arm64, but *x86-64 Linux*"

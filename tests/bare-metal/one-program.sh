# Functions that build the checks for a Cortex-M4. Each takes a cargo profile first.
m4() { ./cargo-for thumbv7em-none-eabihf "$2" --quiet --profile "$1" "${@:3}"; }

# Links the named part alone, and prints the program's path.
program() {
  SKERRY_ONLY=$2 m4 "$1" build --message-format json-render-diagnostics | grep -o '"executable":"[^"]*' | cut -d'"' -f4
}

# The bytes of code and constants in that program.
flash() { size "$(program "$@")" | awk 'NR == 2 { print $1 + $2 }'; }

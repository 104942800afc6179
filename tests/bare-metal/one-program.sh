# . one-program.sh PROFILE: functions that link one part of the checks alone, for a Cortex-M4.
profile=$1
m4() { ./cargo-for thumbv7em-none-eabihf "$1" --quiet --profile "$profile" "${@:2}"; }
program() {
  SKERRY_ONLY=$1 m4 build --message-format json-render-diagnostics | grep -o '"executable":"[^"]*' | cut -d'"' -f4
}
# Code and constants.
flash() { size "$(program "$1")" | awk 'NR == 2 { print $1 + $2 }'; }

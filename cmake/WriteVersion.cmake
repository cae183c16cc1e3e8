# Run at every build; touches OUTPUT only when the commit changes.
# A source tree without git history names its commit in the variable WARPGAUGE_COMMIT.
set(commit "$ENV{WARPGAUGE_COMMIT}")
if(NOT commit AND EXISTS "${SOURCE}/.git")
  execute_process(COMMAND git -C "${SOURCE}" describe --always --dirty --abbrev=12 --exclude=*
                  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT commit)
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT [[
namespace warpgauge {
const char* version() { return "@VERSION@"; }
const char* commit() { return "@commit@"; }
}
]])

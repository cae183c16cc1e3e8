# Sets chart_library to a Chart.js bundle, version 3.9 or 4: the system's, else a pinned download.
# It is empty where there is neither, and reports then have tables only.
set(WARPGAUGE_CHART_JS_URL "https://cdn.jsdelivr.net/npm/chart.js@4.5.1/dist/chart.umd.min.js"
  CACHE STRING "Where to download Chart.js if it is not installed; empty for nowhere")
set(WARPGAUGE_CHART_JS_SHA256 48444a82d4edcb5bec0f1965faacdde18d9c17db3063d042abada2f705c9f54a
  CACHE STRING "The hash of that download")
mark_as_advanced(WARPGAUGE_CHART_JS_URL WARPGAUGE_CHART_JS_SHA256)

# Older distributions have version 2, with another interface, under the same names.
function(warpgauge_is_usable_chart_library result path)
  file(READ "${path}" banner LIMIT 200)
  if(NOT banner MATCHES "Chart\\.js v(3\\.9|4)\\.")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

function(warpgauge_download_chart_library result)
  set(copy "${CMAKE_CURRENT_BINARY_DIR}/chart-${WARPGAUGE_CHART_JS_SHA256}.js")
  if(NOT EXISTS "${copy}" AND WARPGAUGE_CHART_JS_URL)
    # Not EXPECTED_HASH, with which a machine without a network could not configure.
    file(DOWNLOAD "${WARPGAUGE_CHART_JS_URL}" "${copy}.part" TIMEOUT 10 TLS_VERIFY ON STATUS status)
    list(GET status 0 error)
    list(GET status 1 cause)
    if(NOT error)
      file(SHA256 "${copy}.part" hash)
      set(cause "its hash is ${hash}")
      if(hash STREQUAL WARPGAUGE_CHART_JS_SHA256)
        file(RENAME "${copy}.part" "${copy}")
      endif()
    endif()
    file(REMOVE "${copy}.part")
    if(NOT EXISTS "${copy}")
      message(WARNING "Reports will have no charts. Install libjs-chart.js, or name a Chart.js "
        "bundle with -DWARPGAUGE_CHART_JS=FILE. ${WARPGAUGE_CHART_JS_URL} was no use: ${cause}")
    endif()
  endif()
  if(NOT EXISTS "${copy}")
    set(copy "")
  endif()
  set(${result} "${copy}" PARENT_SCOPE)
endfunction()

find_file(WARPGAUGE_CHART_JS NAMES chart.umd.min.js chart.umd.js chart.min.js
  PATHS /usr/share/javascript/chart.js /usr/share/nodejs/chart.js/dist NO_DEFAULT_PATH
  VALIDATOR warpgauge_is_usable_chart_library DOC "Chart.js 3.9 or 4 as one script; OFF for none")
if(WARPGAUGE_CHART_JS)
  set(chart_library "${WARPGAUGE_CHART_JS}")
elseif(WARPGAUGE_CHART_JS MATCHES "NOTFOUND$")
  warpgauge_download_chart_library(chart_library)
else()
  set(chart_library "")
endif()
message(STATUS "Chart.js: '${chart_library}'")

// Defined in a file that the build writes.
#pragma once

namespace warpgauge {

const char* version();
const char* commit();

}  // namespace warpgauge

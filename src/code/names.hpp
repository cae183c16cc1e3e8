// Kernel names, from the two places that spell them: symbols and KernelTag types.
#pragma once

#include <string>

namespace warpgauge::code {

// The qualified name with its template arguments, but no return type or parameters.
std::string kernel_name(const std::string& symbol);

// The same name, from typeid(KernelTag<kernel>).name().
std::string kernel_name_of_tag(const std::string& tag);

}  // namespace warpgauge::code

// `file:` URIs.
#pragma once

#include "analysis/Llvm.h"

#include <optional>
#include <string>

namespace tlsp {

/// None for any other scheme.
std::optional<std::string> pathOfUri(StringRef uri);
std::string uriOfPath(StringRef absolutePath);
/// Leaves only letters, digits, `-._~` and `/`.
std::string percentEncode(StringRef text);

} // namespace tlsp

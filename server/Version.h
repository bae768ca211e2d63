#pragma once

namespace tlsp {
inline constexpr const char *kVersion =
#include "server/Version.inc"
    ;
} // namespace tlsp

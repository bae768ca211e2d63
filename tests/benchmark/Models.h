// Generated inputs for the benchmark.
#pragma once

#include <string>

namespace tlsp::test {

enum class Shape { OneFunction, ManyFunctions, Foreign };

/// About `lines` lines of layers whose sizes vary, with something for each rule to do.
std::string generateModel(size_t lines, Shape shape);

} // namespace tlsp::test

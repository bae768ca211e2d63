// A small program with one suggestion, for tests that are not about a rule.
#pragma once

#include <string>

namespace tlsp::test {

inline std::string sampleWith(const std::string &op) {
  return "func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {\n  %r = " + op +
         " ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>\n  return %r : "
         "tensor<4xf32>\n}\n";
}

/// `lift-to-named` turns the first into the second.
inline const std::string kLiftable =
                             sampleWith("linalg.elementwise kind=#linalg.elementwise_kind<exp>"),
                         kLifted = sampleWith("linalg.exp");
inline const std::string kMarkedLiftable =
    sampleWith("‸linalg.elementwise kind=#linalg.elementwise_kind<exp>");

} // namespace tlsp::test

// A step that failed on one excerpt is not tried on its like, so what a step can see must tell
// excerpts apart.

#include "rewrites/Excerpt.h"

#include "tests/support/Oracle.h"

#include <gmock/gmock.h>

namespace tlsp::test {
namespace {

constexpr llvm::StringLiteral kProgram = R"mlir(
func.func @f(%a: index, %b: index, %m: memref<?xindex>) {
  %two = arith.constant 2 : index
  affine.for %i = 0 to 8 {
    %scaled = arith.muli %i, %two : index
    %sum = arith.addi %scaled, %a : index
    %target = arith.subi %sum, %a : index
    memref.store %target, %m[%b] : memref<?xindex>
  }
  return
})mlir";

uint64_t fingerprintWith(StringRef old, StringRef replacement) {
  std::string text = kProgram.str();
  for (size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += replacement.size())
    text.replace(at, old.size(), replacement);
  OwningOpRef<ModuleOp> module = parseWhole(text);
  uint64_t fingerprint = 0;
  module->walk([&](Operation *op) {
    if (op->getName().getStringRef() == "arith.subi")
      fingerprint = Excerpt(op, Reach::WithProducers).fingerprint();
  });
  return fingerprint;
}

TEST(Excerpt, NamesAndFarOpsDoNotCount) {
  uint64_t original = fingerprintWith("%a", "%a");
  EXPECT_EQ(fingerprintWith("%sum", "%total"), original);
  EXPECT_EQ(fingerprintWith("%m[%b]", "%m[%target]"), original);
}

TEST(Excerpt, WhatAStepCanSeeCounts) {
  uint64_t original = fingerprintWith("%a", "%a");
  EXPECT_NE(fingerprintWith("constant 2", "constant 1"), original) << "an attribute";
  EXPECT_NE(fingerprintWith("arith.addi", "arith.ori"), original) << "a producer";
  EXPECT_NE(fingerprintWith("%sum, %a", "%sum, %b"), original) << "which operands are equal";
  EXPECT_NE(fingerprintWith("%m[%b]", "%m[%sum]"), original) << "another user of a producer";
  EXPECT_NE(fingerprintWith("%m[%b]", "%m[%a]"), original) << "another user of an input";
  EXPECT_NE(fingerprintWith("0 to 8", "0 to 9"), original) << "the bounds of an index";
}

} // namespace
} // namespace tlsp::test

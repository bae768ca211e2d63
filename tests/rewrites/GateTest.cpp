// The gate stops an unsound pattern that no table knows of.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "rewrites/Fixer.h"

#include <gmock/gmock.h>

namespace tlsp {
namespace {

/// Claims that `x / 2` is `x >> 1`, which is wrong for odd negative numbers.
struct CarelessDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CarelessDialect)
  static StringRef getDialectNamespace() { return "careless"; }
  explicit CarelessDialect(MLIRContext *context)
      : Dialect("careless", context, TypeID::get<CarelessDialect>()) {}

  void getCanonicalizationPatterns(RewritePatternSet &patterns) const override {
    patterns.add(+[](arith::DivSIOp op, PatternRewriter &rewriter) {
      Value one = arith::ConstantIntOp::create(rewriter, op.getLoc(), op.getType(), 1);
      rewriter.replaceOpWithNewOp<arith::ShRSIOp>(op, op.getLhs(), one);
      return success();
    });
  }
};

struct GateTest : testing::Test {
  static DialectRegistry careless() {
    DialectRegistry registry;
    registry.insert<CarelessDialect>();
    return registry;
  }
  Statement &division() { return document.tree().statementAt(text.find("divsi")); }

  Reader reader{careless()};
  Engine engine;
  // The sound steps around the division are being run while it is.
  StringRef text = R"(func.func @f(%x: i32, %y: i8, %z: i16) -> (i32, i8, i16) {
  %two = arith.constant 2 : i32
  %same = arith.andi %y, %y : i8
  %half = arith.divsi %x, %two : i32
  %also = arith.ori %z, %z : i16
  return %half, %same, %also : i32, i8, i16
})";
  Document document{reader, text};
};

TEST_F(GateTest, StopsAnUnsoundPatternInAFixAndWithdrawsItsSuggestion) {
  ASSERT_TRUE(engine.find(document, canonicalize, division()).applies());
  Document scratch(reader, text);
  Fixed fixed = fix(engine, scratch, {&canonicalize}, scratch.range(), Gating::Canonicalize);
  EXPECT_EQ(applyEdits(text, fixed.edits),
            R"(func.func @f(%x: i32, %y: i8, %z: i16) -> (i32, i8, i16) {
  %two = arith.constant 2 : i32
  %half = arith.divsi %x, %two : i32
  return %half, %y, %z : i32, i8, i16
})");
  ASSERT_EQ(fixed.refused.size(), 1u);
  EXPECT_THAT(fixed.refused[0].message, testing::ContainsRegex("different results.*%x = -"));
  EXPECT_EQ(engine.find(document, canonicalize, division()).kind, Verdict::Kind::Refused);
}

TEST_F(GateTest, StopsItInASingleActionEveryTime) {
  for (int attempt = 0; attempt < 2; ++attempt)
    EXPECT_THAT(
        llvm::toString(
            engine.edits(document, canonicalize, division(), Gating::Canonicalize).takeError()),
        testing::ContainsRegex("different results.*%x = -"));
}

} // namespace
} // namespace tlsp

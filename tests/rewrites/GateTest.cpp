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

TEST(Gate, StopsAnUnsoundPatternAndWithdrawsItsSuggestion) {
  DialectRegistry registry;
  registry.insert<CarelessDialect>();
  Reader reader(registry);
  Engine engine;
  StringRef text = "func.func @f(%x: i32) -> i32 {\n  %two = arith.constant 2 : i32\n"
                   "  %half = arith.divsi %x, %two : i32\n  return %half : i32\n}\n";
  Document document(reader, text);
  auto division = [&]() -> Statement & { return document.tree().statementAt(text.find("divsi")); };
  ASSERT_TRUE(engine.find(document, canonicalize, division()).applies());

  Fixed fixed = fix(engine, document, {&canonicalize}, document.range(), Gating::Canonicalize);
  EXPECT_THAT(fixed.edits, testing::IsEmpty());
  ASSERT_EQ(fixed.refused.size(), 1u);
  EXPECT_THAT(fixed.refused[0].message, testing::ContainsRegex("different results.*%x = -"));
  EXPECT_EQ(engine.find(document, canonicalize, division()).kind, Verdict::Kind::Refused);
}

} // namespace
} // namespace tlsp

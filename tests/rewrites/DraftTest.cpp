#include "rewrites/Draft.h"

#include "analysis/ir/Placeholders.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Parser/Parser.h"

#include <gmock/gmock.h>

namespace tlsp {
namespace {

struct DraftTest : testing::Test {
  DraftTest() {
    context.loadDialect<arith::ArithDialect, func::FuncDialect>();
    loadPlaceholders(context);
    module = parseSourceString<ModuleOp>(R"mlir(
func.func @f(%a: i32) -> (i32, i32) {
  %sum = arith.addi %a, %a : i32
  %product = arith.muli %sum, %a : i32
  return %sum, %product : i32, i32
})mlir",
                                         &context);
    module->walk([&](arith::MulIOp op) { product = op; });
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  OwningOpRef<ModuleOp> module;
  Operation *product = nullptr;
};

TEST_F(DraftTest, KeepsAProducerAliveThatIsUsedOutside) {
  Draft draft(product, Reach::WithProducers);
  ASSERT_EQ(draft.slots().size(), 2u);
  EXPECT_EQ(draft.slots()[0].kept.size(), 1u);
  EXPECT_FALSE(draft.isChanged());
}

TEST_F(DraftTest, ChangesLeaveTheLiveOpAlone) {
  Draft draft(product, Reach::OpOnly);
  draft.rewriter().replaceOp(draft.op(), draft.op()->getOperand(0));
  EXPECT_TRUE(draft.isChanged());
  EXPECT_TRUE(draft.isIntact());
  EXPECT_FALSE(product->use_empty());
}

TEST_F(DraftTest, NoticesAnErasedFence) {
  Draft draft(product, Reach::WithProducers);
  draft.rewriter().eraseOp(draft.slots()[0].fence);
  EXPECT_FALSE(draft.isIntact());
}

} // namespace
} // namespace tlsp

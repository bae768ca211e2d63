#include "analysis/ir/Placeholders.h"

#include "analysis/ir/Marks.h"
#include "mlir/IR/DialectImplementation.h"

namespace tlsp {
namespace {

struct PlaceholderDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PlaceholderDialect)
  static StringRef getDialectNamespace() { return "tlsp"; }
  explicit PlaceholderDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<PlaceholderDialect>()) {
    addOperations<OpaqueOp, ViewOp>();
    addAttributes<UnitMark>();
  }
  void printAttribute(Attribute, DialectAsmPrinter &printer) const override { printer << "unit"; }
};

template <typename OpT>
Operation *create(Location location, ValueRange operands, TypeRange results, unsigned regions,
                  BlockRange successors) {
  MLIRContext *context = location.getContext();
  return Operation::create(location, *RegisteredOperationName::lookup(TypeID::get<OpT>(), context),
                           results, operands, DictionaryAttr::get(context), nullptr, successors,
                           regions);
}

} // namespace

Operation *OpaqueOp::make(Location location, ValueRange operands, TypeRange results,
                          unsigned regions, BlockRange successors) {
  return create<OpaqueOp>(location, operands, results, regions, successors);
}

Operation *ViewOp::make(Location location, Value source, Type type) {
  return create<ViewOp>(location, source ? ValueRange(source) : ValueRange(), type, 0, {});
}

bool holdsOpaque(Operation *op) {
  return op
      ->walk([](Operation *inner) {
        return isOpaque(inner) ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

Value throughViews(Value value) {
  while (auto view = value.getDefiningOp<ViewOp>()) {
    if (view->getNumOperands() == 0)
      break;
    value = view->getOperand(0);
  }
  return value;
}

bool isEffectFree(Operation *op) {
  StringRef name = op->getName().getStringRef();
  return name == "stablehlo.broadcast_in_dim" || name == "stablehlo.transpose" ||
         isMemoryEffectFree(op);
}

void loadPlaceholders(MLIRContext &context) { context.getOrLoadDialect<PlaceholderDialect>(); }

} // namespace tlsp

#include "rewrites/canonical/ParsedForm.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "llvm/Support/FormatVariadic.h"

namespace tlsp::canonical {
namespace {

/// Parsing simplifies a map, which may change the order of its operands, and so on.
constexpr unsigned kMaxRounds = 4;

/// An access has no list of operands in its text: they are numbered as they appear in the indices.
AffineMap numberByAppearance(AffineMap map, SmallVectorImpl<Value> &operands) {
  MLIRContext *context = map.getContext();
  SmallVector<Value> dims, symbols;
  DenseMap<AffineExpr, AffineExpr> renamed;
  for (AffineExpr result : map.getResults())
    result.walk([&](AffineExpr expr) {
      if (auto dim = dyn_cast<AffineDimExpr>(expr);
          dim && renamed.try_emplace(expr, getAffineDimExpr(dims.size(), context)).second)
        dims.push_back(operands[dim.getPosition()]);
      if (auto symbol = dyn_cast<AffineSymbolExpr>(expr);
          symbol && renamed.try_emplace(expr, getAffineSymbolExpr(symbols.size(), context)).second)
        symbols.push_back(operands[map.getNumDims() + symbol.getPosition()]);
    });
  operands = dims;
  operands.append(symbols);
  return map.replace(renamed, dims.size(), symbols.size());
}

void respellMap(Operation *op, AffineMap map, bool isAccess) {
  unsigned inputs = map.getNumInputs(), first = op->getNumOperands() - inputs;
  SmallVector<Value> operands = op->getOperands().drop_front(first);
  AffineMap previous;
  for (unsigned round = 0; round < kMaxRounds && map != previous; ++round) {
    previous = map;
    if (isAccess)
      map = numberByAppearance(map, operands);
    // The smallest integer prints but does not parse; the splicer will refuse such a map.
    Attribute parsed =
        parseAttribute(llvm::formatv("affine_map<{0}>", map).str(), op->getContext());
    map = parsed ? cast<AffineMapAttr>(parsed).getValue() : map;
  }
  op->setOperands(first, inputs, operands);
  op->setAttr("map", AffineMapAttr::get(map));
}

} // namespace

void putInParsedForm(Operation *op) {
  // Builders set these flags to their default, which is not printed.
  for (StringAttr name : op->getName().getAttributeNames())
    if (name == "nontemporal" || name == "local_bound")
      if (op->getAttr(name) == BoolAttr::get(op->getContext(), false))
        op->removeAttr(name);
  bool isAccess =
      isa<affine::AffineReadOpInterface, affine::AffineWriteOpInterface, affine::AffinePrefetchOp>(
          op);
  if (isAccess || isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(op))
    respellMap(op, cast<AffineMapAttr>(op->getAttr("map")).getValue(), isAccess);
}

} // namespace tlsp::canonical

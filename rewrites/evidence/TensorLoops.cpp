// Loops over elements for the tensor ops that bufferization does not take.
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "rewrites/evidence/Emitter.h"
#include "rewrites/evidence/Lowering.h"

namespace tlsp::evidence {
namespace {

bool isAggregate(Type type) { return isa<VectorType, RankedTensorType>(type); }

/// A select with a scalar condition picks one whole operand, so their sizes may differ.
bool worksOnElements(Operation *op) {
  return (op->hasTrait<OpTrait::Elementwise>() || isa<tensor::BitcastOp>(op)) &&
         op->getNumOperands() > 0 && isAggregate(op->getOperand(0).getType());
}

Value applyToElements(Emitter &emit, Operation *op, OpResult result, ValueRange position) {
  Values elements;
  for (Value operand : op->getOperands())
    elements.push_back(emit.at(operand, position));
  if (isa<vector::FMAOp>(op))
    return math::FmaOp::create(emit, elements[0], elements[1], elements[2]);
  if (isa<tensor::BitcastOp>(op))
    return emit.reinterpret(elements[0], getElementTypeOrSelf(result));
  Operation *scalar = emit.clone(*op);
  scalar->setOperands(elements);
  for (Value each : scalar->getResults())
    each.setType(getElementTypeOrSelf(each));
  return scalar->getResult(result.getResultNumber());
}

void expandElementwise(Emitter &emit, Operation *op) {
  Values sizes;
  for (Value operand : op->getOperands()) {
    if (!isAggregate(operand.getType()))
      continue;
    Values own = emit.sizes(operand);
    emit.requireEqual(sizes, own);
    sizes = own;
  }
  Values results;
  for (OpResult result : op->getResults())
    results.push_back(emit.generate(result.getType(), sizes, [&](ValueRange position) {
      return applyToElements(emit, op, result, position);
    }));
  emit.replaceSubject(results);
}

/// What `linalg.pack` and `linalg.unpack` say about the packed layout.
struct Tiling {
  ArrayRef<int64_t> tiledDimensions;
  SmallVector<int64_t> outerOrder;
  Values tiles;

  template <typename Op>
  Tiling(Emitter &emit, Op op, Value plain)
      : tiledDimensions(op.getInnerDimsPos()), outerOrder(op.getOuterDimsPerm()),
        tiles(emit.valuesOf(op.getMixedTiles())) {
    if (outerOrder.empty())
      llvm::append_range(outerOrder, llvm::seq(cast<ShapedType>(plain.getType()).getRank()));
    for (Value tile : tiles)
      emit.require(emit.compare(Predicate::sgt, tile, 0), Hazard::Undefined,
                   "has a tile size that is not positive");
  }

  Values packedSizes(Emitter &emit, Values sizes) const {
    for (auto [dimension, tile] : llvm::zip(tiledDimensions, tiles))
      sizes[dimension] = emit.createOrFold<arith::CeilDivUIOp>(sizes[dimension], tile);
    Values packed = applyPermutation(sizes, outerOrder);
    llvm::append_range(packed, tiles);
    return packed;
  }

  Values packedPosition(Emitter &emit, Values outer) const {
    Values inner;
    for (auto [dimension, tile] : llvm::zip(tiledDimensions, tiles)) {
      inner.push_back(arith::RemUIOp::create(emit, outer[dimension], tile));
      outer[dimension] = arith::DivUIOp::create(emit, outer[dimension], tile);
    }
    Values packed = applyPermutation(outer, outerOrder);
    llvm::append_range(packed, inner);
    return packed;
  }

  Values plainPosition(Emitter &emit, ValueRange packed) const {
    Values plain = applyPermutation(Values(packed.drop_back(tiles.size())),
                                    invertPermutationVector(outerOrder));
    for (auto [dimension, tile, inner] :
         llvm::zip(tiledDimensions, tiles, packed.take_back(tiles.size())))
      plain[dimension] = emit.add(emit.multiply(plain[dimension], tile), inner);
    return plain;
  }
};

/// Gives every element of a destination, be it a tensor or a buffer, a new value.
void overwrite(Emitter &emit, Value destination, Emitter::Element element) {
  Values sizes = emit.sizes(destination);
  if (isAggregate(destination.getType()))
    return emit.replaceSubject(emit.generate(destination.getType(), sizes, element));
  emit.loop(sizes, {}, [&](ValueRange position, ValueRange) {
    emit.put(element(position), destination, position);
    return Values();
  });
  emit.replaceSubject({});
}

void expandPack(Emitter &emit, linalg::PackOp op) {
  Value source = op.getSource();
  Tiling tiling(emit, op, source);
  Values sourceSizes = emit.sizes(source);
  emit.requireEqual(tiling.packedSizes(emit, sourceSizes), emit.sizes(op.getDest()));
  overwrite(emit, op.getDest(), [&](ValueRange packed) {
    Values plain = tiling.plainPosition(emit, packed);
    if (!op.getPaddingValue()) {
      emit.requireInside(source, plain);
      return emit.at(source, plain);
    }
    return emit.choose(
        emit.isInside(plain, sourceSizes), [&] { return emit.at(source, plain); },
        [&] { return op.getPaddingValue(); });
  });
}

void expandUnpack(Emitter &emit, linalg::UnPackOp op) {
  Value source = op.getSource();
  Tiling tiling(emit, op, op.getDest());
  emit.requireEqual(tiling.packedSizes(emit, emit.sizes(op.getDest())), emit.sizes(source),
                    Hazard::Unspecified);
  overwrite(emit, op.getDest(), [&](ValueRange plain) {
    Values packed = tiling.packedPosition(emit, plain);
    emit.requireInside(source, packed);
    return emit.at(source, packed);
  });
}

void expandPoison(Emitter &emit, Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  if (shaped && !(isAggregate(type) && shaped.hasStaticShape()))
    return;
  emit.replaceSubject(
      emit.generate(type, [&](ValueRange) { return emit.garbage(getElementTypeOrSelf(type)); }));
}

} // namespace

void expandTensorOps(ModuleOp module, Probes &probes) {
  for (Operation *op : opsIn(module)) {
    Emitter emit(op, probes);
    if (auto pack = dyn_cast<linalg::PackOp>(op))
      expandPack(emit, pack);
    else if (auto unpack = dyn_cast<linalg::UnPackOp>(op))
      expandUnpack(emit, unpack);
    else if (auto poison = dyn_cast<ub::PoisonOp>(op))
      expandPoison(emit, poison.getType());
    else if (worksOnElements(op))
      expandElementwise(emit, op);
  }
}

} // namespace tlsp::evidence

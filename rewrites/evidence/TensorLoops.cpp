// Loops over elements for the tensor ops that bufferization does not take, and for slices and
// reshapes, on some of which the lowering of views crashes.
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "rewrites/evidence/Emitter.h"
#include "rewrites/evidence/Lowering.h"
#include "llvm/ADT/TypeSwitch.h"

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

/// Where an element of a slice lies in the whole.
template <typename Slice>
Values placeInWhole(Emitter &emit, Slice op, ValueRange position) {
  llvm::SmallBitVector dropped = op.getDroppedDims();
  Values place = emit.valuesOf(op.getMixedOffsets());
  for (auto [dimension, stride] : llvm::enumerate(emit.valuesOf(op.getMixedStrides())))
    if (!dropped[dimension]) {
      place[dimension] = emit.add(place[dimension], emit.multiply(position.front(), stride));
      position = position.drop_front();
    }
  return place;
}

Value extractSlice(Emitter &emit, tensor::ExtractSliceOp op) {
  return emit.generate(op.getType(), emit.sliceSizes(op), [&](ValueRange position) {
    return emit.at(op.getSource(), placeInWhole(emit, op, position));
  });
}

Value insertSlice(Emitter &emit, tensor::InsertSliceOp op) {
  return emit.loop(emit.sliceSizes(op), op.getDest(), [&](ValueRange position, ValueRange whole) {
    return Values{
        emit.put(emit.at(op.getSource(), position), whole[0], placeInWhole(emit, op, position))};
  })[0];
}

Value collapse(Emitter &emit, tensor::CollapseShapeOp op) {
  Values from = emit.sizes(op.getSrc()), sizes;
  for (const ReassociationIndices &group : op.getReassociationIndices())
    sizes.push_back(emit.product(ValueRange(from).slice(group.front(), group.size())));
  return emit.reshape(op.getSrc(), op.getType(), sizes);
}

/// MLIR's lowering handles only one dynamic size in a group.
Value expandView(Emitter &emit, memref::ExpandShapeOp op) {
  auto source = memref::ExtractStridedMetadataOp::create(emit, op.getSrc());
  Values sizes = emit.valuesOf(op.getMixedOutputShape()), strides(sizes.size(), emit.index(1));
  for (auto [group, outerStride] : llvm::zip(op.getReassociationIndices(), source.getStrides())) {
    Value stride = outerStride;
    for (int64_t dimension : llvm::reverse(group))
      strides[dimension] = std::exchange(stride, emit.multiply(stride, sizes[dimension]));
  }
  return memref::ReinterpretCastOp::create(emit, op.getType(), source.getBaseBuffer(),
                                           source.getOffset(), sizes, strides);
}

/// Bufferization lets the users of a `tensor.empty` share a buffer, which is then not garbage.
Value garbageTensor(Emitter &emit, RankedTensorType type, ValueRange dynamicSizes) {
  auto bufferType = MemRefType::get(type.getShape(), type.getElementType());
  return emit.contents(memref::AllocOp::create(emit, bufferType, dynamicSizes), type);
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
  for (Operation *subject : opsIn(module)) {
    Emitter emit(subject, probes);
    llvm::TypeSwitch<Operation *>(subject)
        .Case([&](linalg::PackOp op) { expandPack(emit, op); })
        .Case([&](linalg::UnPackOp op) { expandUnpack(emit, op); })
        .Case([&](ub::PoisonOp op) { expandPoison(emit, op.getType()); })
        .Case([&](tensor::EmptyOp op) {
          emit.replaceSubject(garbageTensor(emit, op.getType(), op.getDynamicSizes()));
        })
        .Case([&](tensor::ExtractSliceOp op) { emit.replaceSubject(extractSlice(emit, op)); })
        .Case([&](tensor::InsertSliceOp op) { emit.replaceSubject(insertSlice(emit, op)); })
        .Case([&](tensor::CollapseShapeOp op) { emit.replaceSubject(collapse(emit, op)); })
        .Case([&](tensor::ExpandShapeOp op) {
          emit.replaceSubject(
              emit.reshape(op.getSrc(), op.getType(), emit.valuesOf(op.getMixedOutputShape())));
        })
        .Case([&](tensor::ReshapeOp op) {
          if (isAggregate(op.getSource().getType()) && isAggregate(op.getType()))
            emit.replaceSubject(
                emit.reshape(op.getSource(), op.getType(), emit.listedSizes(op.getShape())));
        })
        .Case([&](memref::ExpandShapeOp op) { emit.replaceSubject(expandView(emit, op)); })
        .Default([&](Operation *op) {
          if (worksOnElements(op))
            expandElementwise(emit, op);
        });
  }
}

} // namespace tlsp::evidence

// Run-time checks on sizes, indices and loop steps.
//
// MLIR's runtime verification leaves out most of these ops, and accepts any shapes for a linalg op
// that has an empty loop.
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "rewrites/evidence/Emitter.h"
#include "rewrites/evidence/Lowering.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tlsp::evidence {
namespace {

/// Below this, products of two sizes or strides cannot overflow.
constexpr int64_t kLargestSize = int64_t{1} << 30;

void requireModest(Emitter &emit, Value number) {
  emit.require(
      emit.compare(Predicate::ult, emit.add(number, emit.index(kLargestSize)), 2 * kLargestSize),
      Hazard::Unknown, "gets a huge size or stride");
}

void requireSizes(Emitter &emit, ValueRange sizes) {
  for (Value size : sizes) {
    emit.require(emit.compare(Predicate::sge, size, 0), Hazard::Undefined, "gets a negative size");
    requireModest(emit, size);
  }
}

void requirePositive(Emitter &emit, ValueRange numbers, StringRef failure) {
  for (Value number : numbers)
    emit.require(emit.compare(Predicate::sgt, number, 0), Hazard::Undefined, failure);
}

/// The sizes that `type` states must be the real ones.
void requireStated(Emitter &emit, Type type, function_ref<Value(int64_t)> realSize) {
  if (!cast<ShapedType>(type).hasRank())
    return;
  for (auto [dimension, size] : llvm::enumerate(runTimeShape(type)))
    if (ShapedType::isStatic(size))
      emit.requireEqual(realSize(dimension), emit.index(size));
}

/// MLIR moves these ops out of the loops and conditions that guard them, so a stray one can only be
/// poison.
void checkPureAccess(Emitter &emit, Operation *op, Value tensor, ValueRange position,
                     function_ref<Value()> poison) {
  Value isInside = emit.isInside(position, emit.sizes(tensor));
  emit.require(isInside, Hazard::Poison, "is out of bounds");
  emit.replaceSubject(emit.choose(isInside, [&] { return emit.clone(*op)->getResult(0); }, poison));
}

Value rankOf(Emitter &emit, Value shaped) {
  if (isa<TensorType>(shaped.getType()))
    return emit.createOrFold<tensor::RankOp>(shaped);
  return emit.createOrFold<memref::RankOp>(shaped);
}

void checkCast(Emitter &emit, Value source, ShapedType type) {
  if (!type.hasRank())
    return;
  emit.requireEqual(rankOf(emit, source), emit.index(type.getRank()));
  requireStated(emit, type, [&](int64_t dimension) { return emit.size(source, dimension); });
  auto buffer = dyn_cast<MemRefType>(type);
  if (!buffer || !isa<MemRefType>(source.getType()))
    return;
  auto layout = memref::ExtractStridedMetadataOp::create(emit, source);
  auto [stated, offset] = buffer.getStridesAndOffset();
  Values real(layout.getStrides());
  stated.push_back(offset);
  real.push_back(layout.getOffset());
  for (auto [known, value] : llvm::zip(stated, real))
    if (ShapedType::isStatic(known))
      emit.require(emit.compare(Predicate::eq, value, known), Hazard::Unknown,
                   "meets a layout that does not match");
}

void checkSlice(Emitter &emit, OffsetSizeAndStrideOpInterface slice, Value whole) {
  Values sizes = emit.valuesOf(slice.getMixedSizes());
  requireSizes(emit, sizes);
  for (auto [offset, size, stride, bound] :
       llvm::zip(emit.valuesOf(slice.getMixedOffsets()), sizes,
                 emit.valuesOf(slice.getMixedStrides()), emit.sizes(whole))) {
    requireModest(emit, stride);
    emit.require(emit.compare(Predicate::ne, stride, 0), Hazard::Unspecified, "has stride 0");
    Value last = emit.add(offset, emit.multiply(emit.subtract(size, emit.index(1)), stride));
    emit.require(emit.either(emit.compare(Predicate::eq, size, 0),
                             emit.isInside({offset, last}, {bound, bound})),
                 Hazard::Undefined, "is out of bounds");
    emit.require(emit.compare(Predicate::ule, offset, bound), Hazard::Unspecified,
                 "starts out of bounds");
  }
}

template <typename Insert>
void checkInsertedSlice(Emitter &emit, Insert op) {
  checkSlice(emit, op, op.getDest());
  emit.requireEqual(emit.sliceSizes(op), emit.sizes(op.getSource()));
}

template <typename Expand>
void checkExpand(Emitter &emit, Expand op) {
  Values sizes = emit.valuesOf(op.getMixedOutputShape());
  requireSizes(emit, sizes);
  requireStated(emit, op.getType(), [&](int64_t dimension) { return sizes[dimension]; });
  for (auto [dimension, group] : llvm::enumerate(op.getReassociationIndices()))
    emit.requireEqual(emit.product(ValueRange(sizes).slice(group.front(), group.size())),
                      emit.size(op.getSrc(), dimension));
}

void checkCollapse(Emitter &emit, memref::CollapseShapeOp op) {
  if (op.getSrcType().getLayout().isIdentity())
    return;
  auto layout = memref::ExtractStridedMetadataOp::create(emit, op.getSrc());
  for (ReassociationIndices group : op.getReassociationIndices()) {
    llvm::erase_if(group, [&](int64_t one) { return op.getSrcType().getDimSize(one) == 1; });
    for (size_t next = 1; next < group.size(); ++next)
      emit.require(emit.compare(Predicate::eq, layout.getStrides()[group[next - 1]],
                                emit.multiply(layout.getStrides()[group[next]],
                                              layout.getSizes()[group[next]])),
                   Hazard::Unknown, "joins dimensions that are not contiguous");
  }
}

void checkReshape(Emitter &emit, Value source, Value shape, ShapedType type) {
  if (!type.hasRank() || !cast<ShapedType>(source.getType()).hasRank())
    return emit.require(emit.negate(emit.always()), Hazard::Unknown, "has no static rank");
  Values sizes = emit.listedSizes(shape);
  requireSizes(emit, sizes);
  requireStated(emit, type, [&](int64_t dimension) { return sizes[dimension]; });
  emit.requireEqual(emit.product(sizes), emit.product(emit.sizes(source)));
}

void checkPad(Emitter &emit, tensor::PadOp op) {
  Values sizes = emit.sizes(op.getSource());
  for (const auto &amounts : {op.getMixedLowPad(), op.getMixedHighPad()})
    for (auto [size, amount] : llvm::zip(sizes, emit.valuesOf(amounts))) {
      emit.require(emit.compare(Predicate::ult, amount, kLargestSize), Hazard::Unknown,
                   "pads by a negative or huge amount");
      size = emit.add(size, amount);
    }
  requireStated(emit, op.getType(), [&](int64_t dimension) { return sizes[dimension]; });
}

void checkConcat(Emitter &emit, tensor::ConcatOp op) {
  Values total = emit.sizes(op.getInputs().front());
  for (Value input : op.getInputs().drop_front()) {
    Values sizes = emit.sizes(input);
    sizes[op.getDim()] = total[op.getDim()] = emit.add(total[op.getDim()], sizes[op.getDim()]);
    emit.requireEqual(sizes, total);
  }
  requireStated(emit, op.getType(), [&](int64_t dimension) { return total[dimension]; });
}

/// Accesses through other expressions than plain loop indices are checked once they are loads.
void checkLinalg(Emitter &emit, linalg::LinalgOp op) {
  Values loopSizes(op.getNumLoops());
  for (OpOperand &operand : op->getOpOperands())
    for (auto [expression, size] :
         llvm::zip(op.getMatchingIndexingMap(&operand).getResults(), emit.sizes(operand.get()))) {
      auto loop = dyn_cast<AffineDimExpr>(expression);
      if (loop && loopSizes[loop.getPosition()])
        emit.requireEqual(size, loopSizes[loop.getPosition()]);
      else if (loop)
        loopSizes[loop.getPosition()] = size;
    }
}

/// MLIR lowers a loop to an addition that may wrap around before the bound is reached.
void checkFor(Emitter &emit, scf::ForOp op) {
  bool isUnsigned = op.getUnsignedCmp();
  Value advances = emit.compare(isUnsigned ? Predicate::ne : Predicate::sgt, op.getStep(), 0);
  Value isEmpty = emit.compare(isUnsigned ? Predicate::uge : Predicate::sge, op.getLowerBound(),
                               op.getUpperBound());
  emit.require(emit.compare(Predicate::sgt, op.getStep(), 0), Hazard::Unspecified,
               "has a step that is not positive");
  emit.require(emit.either(advances, isEmpty), Hazard::Undefined,
               "has a step that is not positive");

  Value counter = op.getInductionVar();
  Type type = counter.getType();
  if (type.isIndex() || type.isInteger(64)) {
    Value beyond = emit.add(emit.subtract(op.getUpperBound(), emit.integer(type, 1)), op.getStep());
    emit.require(emit.either(isEmpty, emit.compare(isUnsigned ? Predicate::uge : Predicate::sge,
                                                   beyond, op.getUpperBound())),
                 Hazard::Unknown, "counts up to the end of its type");
    return;
  }
  Type wide = emit.getI64Type();
  for (OpOperand &bound : op->getOpOperands().take_front(op.getNumControlOperands()))
    bound.set(isUnsigned ? Value(arith::ExtUIOp::create(emit, wide, bound.get()))
                         : Value(arith::ExtSIOp::create(emit, wide, bound.get())));
  counter.setType(wide);
  emit.setInsertionPointToStart(op.getBody());
  auto narrow = arith::TruncIOp::create(emit, type, counter);
  counter.replaceAllUsesExcept(narrow, narrow);
}

void checkOp(Emitter &emit, Operation *subject) {
  llvm::TypeSwitch<Operation *>(subject)
      .Case([&](tensor::ExtractOp op) {
        checkPureAccess(emit, op, op.getTensor(), op.getIndices(),
                        [&] { return emit.garbage(op.getType()); });
      })
      .Case([&](tensor::InsertOp op) {
        checkPureAccess(emit, op, op.getDest(), op.getIndices(), [&] { return op.getDest(); });
      })
      .Case<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp>(
          [&](auto op) { emit.requireInside(op.getMemref(), op.getIndices()); })
      .Case<tensor::DimOp, memref::DimOp>([&](auto op) {
        emit.require(emit.isInside(op.getIndex(), rankOf(emit, op.getSource())), Hazard::Undefined,
                     "asks for a dimension that does not exist");
      })
      .Case<tensor::CastOp, memref::CastOp>(
          [&](auto op) { checkCast(emit, op.getSource(), cast<ShapedType>(op.getType())); })
      .Case<tensor::EmptyOp, tensor::SplatOp, memref::AllocOp, memref::AllocaOp,
            bufferization::AllocTensorOp>(
          [&](auto op) { requireSizes(emit, op.getDynamicSizes()); })
      .Case([&](tensor::GenerateOp op) { requireSizes(emit, op.getDynamicExtents()); })
      .Case<memref::ViewOp, memref::ReinterpretCastOp>(
          [&](auto op) { requireSizes(emit, op.getSizes()); })
      .Case<tensor::ExtractSliceOp, memref::SubViewOp>(
          [&](auto op) { checkSlice(emit, op, op.getSource()); })
      .Case([&](tensor::InsertSliceOp op) { checkInsertedSlice(emit, op); })
      .Case([&](tensor::ParallelInsertSliceOp op) {
        emit.setInsertionPoint(op->getParentOp());
        checkInsertedSlice(emit, op);
      })
      .Case<tensor::ExpandShapeOp, memref::ExpandShapeOp>([&](auto op) { checkExpand(emit, op); })
      .Case([&](memref::CollapseShapeOp op) { checkCollapse(emit, op); })
      .Case<tensor::ReshapeOp, memref::ReshapeOp>([&](auto op) {
        checkReshape(emit, op.getSource(), op.getShape(), cast<ShapedType>(op.getType()));
      })
      .Case([&](tensor::PadOp op) { checkPad(emit, op); })
      .Case([&](tensor::ConcatOp op) { checkConcat(emit, op); })
      .Case([&](memref::CopyOp op) {
        if (llvm::all_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>))
          emit.requireEqual(emit.sizes(op.getSource()), emit.sizes(op.getTarget()));
      })
      .Case([&](linalg::LinalgOp op) { checkLinalg(emit, op); })
      .Case([&](scf::ForOp op) { checkFor(emit, op); })
      .Case([&](scf::ParallelOp op) {
        requirePositive(emit, op.getStep(), "has a step that is not positive");
      })
      .Case([&](scf::ForallOp op) {
        requirePositive(emit, op.getDynamicStep(), "has a step that is not positive");
      })
      .Case([&](cf::AssertOp op) {
        emit.require(op.getArg(), Hazard::Undefined, "fails");
        emit.replaceSubject({});
      })
      .Case([&](ub::UnreachableOp) {
        emit.require(emit.negate(emit.always()), Hazard::Undefined, "is reached");
      });
}

void checkDivisors(Emitter &emit, AffineMap map, ValueRange operands) {
  for (AffineExpr result : map.getResults())
    result.walk([&](AffineExpr part) {
      if (!llvm::is_contained(
              {AffineExprKind::Mod, AffineExprKind::FloorDiv, AffineExprKind::CeilDiv},
              part.getKind()))
        return;
      if (Value divisor = affine::expandAffineExpr(
              emit, emit.getLoc(), cast<AffineBinaryOpExpr>(part).getRHS(),
              operands.take_front(map.getNumDims()), operands.drop_front(map.getNumDims())))
        requirePositive(emit, divisor, "divides by a number that is not positive");
    });
}

void checkDelinearize(Emitter &emit, affine::AffineDelinearizeIndexOp op) {
  Values basis = emit.valuesOf(op.getMixedBasis());
  requirePositive(emit, basis, "has a basis that is not positive");
  if (op.hasOuterBound())
    emit.require(emit.isInside(op.getLinearIndex(), emit.product(basis)), Hazard::Unspecified,
                 "exceeds its outer bound");
}

void checkLinearize(Emitter &emit, affine::AffineLinearizeIndexOp op) {
  Values basis = emit.valuesOf(op.getMixedBasis());
  Value isPositive = emit.always();
  for (Value size : basis)
    isPositive = emit.both(isPositive, emit.compare(Predicate::sgt, size, 0));
  emit.require(isPositive, Hazard::Unspecified, "has a basis that is not positive");
  if (!op.getDisjoint())
    return;
  Value holds = emit.both(emit.isInside(op.getMultiIndex().take_back(basis.size()), basis),
                          emit.compare(Predicate::sge, op.getMultiIndex().front(), 0));
  emit.promise(holds, "is not disjoint");
}

} // namespace

void checkAffineOps(ModuleOp module, Probes &probes) {
  for (Operation *subject : opsIn(module)) {
    Emitter emit(subject, probes);
    llvm::TypeSwitch<Operation *>(subject)
        .Case<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp, affine::AffineLoadOp,
              affine::AffineStoreOp>(
            [&](auto op) { checkDivisors(emit, op.getAffineMap(), op.getMapOperands()); })
        .Case([&](affine::AffineDelinearizeIndexOp op) { checkDelinearize(emit, op); })
        .Case([&](affine::AffineLinearizeIndexOp op) { checkLinearize(emit, op); });
  }
}

void checkShapes(ModuleOp module, Probes &probes) {
  for (Operation *op : opsIn(module)) {
    Emitter emit(op, probes);
    checkOp(emit, op);
  }
}

} // namespace tlsp::evidence

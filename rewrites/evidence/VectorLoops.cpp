// What the ops of the vector dialect compute, lane by lane.
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "rewrites/evidence/Arrays.h"
#include "rewrites/evidence/Lanes.h"
#include "rewrites/evidence/Lowering.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tlsp::evidence {
namespace {

using namespace vector;

SmallVector<int64_t> integers(ArrayAttr array) {
  return extractFromIntegerArrayAttr<int64_t>(array);
}

/// Each `expand` returns the results of one op.
class ComputedLanes : public Lanes {
public:
  using Lanes::Lanes;

  // Rearranging lanes.

  Values expand(BroadcastOp op) {
    SmallVector<int64_t> shape = runTimeShape(op.getSourceType());
    return result(op, [&](ValueRange lane) {
      Values from(lane.take_back(shape.size()));
      for (auto [place, size] : llvm::zip(from, shape))
        if (size == 1)
          place = index(0);
      return at(op.getSource(), from);
    });
  }

  Values expand(ShapeCastOp op) { return {reshape(op.getSource(), op.getType(), sizes(op))}; }

  Values expand(TransposeOp op) {
    return result(op, [&](ValueRange lane) {
      return at(op.getVector(),
                applyPermutation(Values(lane), invertPermutationVector(op.getPermutation())));
    });
  }

  Values expand(ExtractOp op) {
    Values position = valuesOf(op.getMixedPosition());
    Value isValid = checkedPosition(position, op.getSource());
    return result(op, [&](ValueRange lane) {
      return orPoison(isValid, op, [&] { return at(op.getSource(), joined(position, lane)); });
    });
  }

  Values expand(InsertOp op) {
    Values position = valuesOf(op.getMixedPosition());
    Value isValid = checkedPosition(position, op.getDest());
    Values offsets = position;
    offsets.resize(op.getDestVectorType().getRank(), index(0));
    return result(op, [&](ValueRange lane) {
      return orPoison(isValid, op,
                      [&] { return overlaid(op.getValueToStore(), offsets, op.getDest(), lane); });
    });
  }

  Values expand(ExtractStridedSliceOp op) {
    SmallVector<int64_t> offsets = integers(op.getOffsets());
    offsets.resize(op.getType().getRank());
    return slice(op, op.getSource(), offsets);
  }

  Values expand(InsertStridedSliceOp op) {
    return overlay(op, op.getValueToStore(), integers(op.getOffsets()), op.getDest());
  }

  Values expand(ScalableExtractOp op) {
    return slice(op, op.getSource(), scaled(op.getPos(), op.getResultVectorType()));
  }

  Values expand(ScalableInsertOp op) {
    return overlay(op, op.getValueToStore(), scaled(op.getPos(), op.getSourceVectorType()),
                   op.getDest());
  }

  Values expand(ShuffleOp op) {
    VectorType first = op.getV1VectorType();
    Value firstSize = index(first.getRank() == 0 ? 1 : first.getDimSize(0));
    Value table = tableOf(indices(op.getMask()));
    return result(op, [&](ValueRange lane) {
      auto row = [&](Value vector, Value number) {
        return at(vector, first.getRank() == 0 ? Values() : joined(number, lane.drop_front()));
      };
      Value pick = at(table, lane.front());
      return orPoison(compare(Predicate::sge, pick, 0), op, [&] {
        return choose(
            compare(Predicate::slt, pick, firstSize), [&] { return row(op.getV1(), pick); },
            [&] { return row(op.getV2(), subtract(pick, firstSize)); });
      });
    });
  }

  Values expand(InterleaveOp op) {
    return result(op, [&](ValueRange lane) -> Value {
      Values from;
      if (op.getSourceVectorType().getRank() > 0)
        from = withLast(lane, quotient(lane.back(), 2));
      return arith::SelectOp::create(*this, compare(Predicate::eq, remainder(lane.back(), 2), 0),
                                     at(op.getLhs(), from), at(op.getRhs(), from));
    });
  }

  Values expand(DeinterleaveOp op) {
    auto half = [&](int64_t parity) {
      return generate(op.getResultVectorType(), [&](ValueRange lane) {
        return at(op.getSource(),
                  withLast(lane, add(multiply(lane.back(), index(2)), index(parity))));
      });
    };
    return {half(0), half(1)};
  }

  Values expand(FromElementsOp op) {
    Value table = tableOf(op.getElements());
    return result(op, [&](ValueRange lane) { return at(table, flatten(lane, sizes(op))); });
  }

  Values expand(ToElementsOp op) {
    SmallVector<int64_t> strides = computeStrides(op.getSource().getType().getShape());
    Values elements;
    for (unsigned number : llvm::seq(op.getNumResults()))
      elements.push_back(at(op.getSource(), indices(delinearize(number, strides))));
    return elements;
  }

  Values expand(BitCastOp op) {
    Type element = op.getType().getElementType();
    int64_t from = widthOf(op.getSourceVectorType().getElementType()), to = widthOf(element);
    // No piece of this many bits straddles two lanes of either vector.
    int64_t piece = std::gcd(from, to);
    Type word = getI64Type();
    auto resize = [&](Value bits, int64_t width) {
      return convertScalarToDtype(*this, getLoc(), bits, getIntegerType(width),
                                  /*isUnsignedCast=*/true);
    };
    return result(op, [&](ValueRange lane) {
      if (from == to)
        return reinterpret(at(op.getSource(), lane), element);
      Value bits = integer(word, 0);
      for (int64_t done = 0; done < to; done += piece) {
        Value start = add(multiply(lane.back(), index(to)), index(done));
        Value source = at(op.getSource(), withLast(lane, quotient(start, from)));
        Value shifted =
            arith::ShRUIOp::create(*this, resize(reinterpret(source, getIntegerType(from)), 64),
                                   reinterpret(remainder(start, from), word));
        Value placed =
            arith::ShLIOp::create(*this, resize(resize(shifted, piece), 64), integer(word, done));
        bits = either(bits, placed);
      }
      return reinterpret(resize(bits, to), element);
    });
  }

  // Making lanes.

  Values expand(StepOp op) {
    return result(op, [](ValueRange lane) { return lane.front(); });
  }

  Values expand(VectorScaleOp) { return {index(kVectorScale)}; }

  Values expand(CreateMaskOp op) { return leadingLanes(op, op.getOperands()); }

  Values expand(ConstantMaskOp op) {
    SmallVector<int64_t> bounds(op.getMaskDimSizes());
    for (auto [bound, scalable] : llvm::zip(bounds, op.getVectorType().getScalableDims()))
      bound *= scalable ? kVectorScale : 1;
    return leadingLanes(op, indices(bounds));
  }

  /// Only for a mask with no op inside.
  Values expand(MaskOp op) {
    Values yielded(op.getMaskBlock()->getTerminator()->getOperands());
    if (op.getPassthru())
      return {arith::SelectOp::create(*this, op.getMask(), yielded[0], op.getPassthru())};
    return yielded;
  }

  Values expand(PrintOp op) {
    if (op.getSource())
      observe(op.getSource(), kPrinted.str());
    return {};
  }

  // Combining lanes.

  Values expand(ReductionOp op) {
    Value start = op.getAcc() ? op.getAcc() : neutral(op.getKind(), op.getType());
    return reduce(sizes(op.getVector()), start, [&](ValueRange lane, Value total) {
      return makeArithReduction(*this, getLoc(), op.getKind(), at(op.getVector(), lane), total,
                                op.getFastmathAttr());
    });
  }

  Values expand(MultiDimReductionOp op) {
    return reduce(sizes(op.getSource()), op.getAcc(), [&](ValueRange lane, Value totals) {
      Values place;
      for (auto [coordinate, isReduced] : llvm::zip(lane, op.getReductionMask()))
        if (!isReduced)
          place.push_back(coordinate);
      return put(combine(op.getKind(), at(op.getSource(), lane), at(totals, place)), totals, place);
    });
  }

  Values expand(ContractionOp op) {
    SmallVector<AffineMap> maps = op.getIndexingMapsArray();
    Values bounds(maps[0].getNumDims());
    for (auto [map, operand] : llvm::zip(maps, op->getOperands()))
      for (auto [dimension, size] : llvm::enumerate(sizes(operand)))
        bounds[map.getDimPosition(dimension)] = size;
    return reduce(bounds, op.getAcc(), [&](ValueRange point, Value totals) {
      auto factor = [&](unsigned number) {
        return convertScalarToDtype(*this, getLoc(),
                                    at(op->getOperand(number), project(maps[number], point)),
                                    getElementTypeOrSelf(totals), /*isUnsignedCast=*/false);
      };
      Values place = project(maps[2], point);
      Value term = combine(CombiningKind::MUL, factor(0), factor(1));
      return put(combine(op.getKind(), term, at(totals, place)), totals, place);
    });
  }

  Values expand(OuterProductOp op) {
    return result(op, [&](ValueRange lane) {
      Value left = at(op.getLhs(), lane.front()), right = at(op.getRhs(), lane.back());
      if (!op.getAcc())
        return combine(CombiningKind::MUL, left, right);
      Value total = at(op.getAcc(), lane);
      return choose(
          isOn(outerMask, lane),
          [&]() -> Value {
            if (op.getKind() == CombiningKind::ADD && isa<FloatType>(total.getType()))
              return math::FmaOp::create(*this, left, right, total);
            return combine(op.getKind(), combine(CombiningKind::MUL, left, right), total);
          },
          [&] { return total; });
    });
  }

  Values expand(ScanOp op) {
    int64_t axis = op.getReductionDim();
    // An inclusive scan starts from its first lane, and ignores the initial value.
    auto upTo = [&](ValueRange others, Value last) {
      auto laneAt = [&](Value step) {
        Values lane(others);
        lane.insert(lane.begin() + axis, step);
        return at(op.getSource(), lane);
      };
      Value start = op.getInclusive() ? laneAt(index(0)) : at(op.getInitialValue(), others);
      return loop(last, start, [&](ValueRange step, ValueRange total) {
        return Values{
            combine(op.getKind(), laneAt(add(step[0], index(op.getInclusive()))), total[0])};
      })[0];
    };
    Value scanned = generate(op.getSourceType(), [&](ValueRange lane) {
      return upTo(joined(lane.take_front(axis), lane.drop_front(axis + 1)), lane[axis]);
    });
    Value last = subtract(size(op.getSource(), axis), index(1));
    return {scanned, generate(op.getInitialValueType(),
                              [&](ValueRange others) { return upTo(others, last); })};
  }

private:
  Value quotient(Value number, int64_t by) {
    return createOrFold<arith::DivUIOp>(number, index(by));
  }

  Value remainder(Value number, int64_t by) {
    return createOrFold<arith::RemUIOp>(number, index(by));
  }

  Value tableOf(ValueRange elements) { return tensor::FromElementsOp::create(*this, elements); }

  Values project(AffineMap map, ValueRange point) {
    Values projected;
    for (AffineExpr expression : map.getResults()) {
      auto dimension = dyn_cast<AffineDimExpr>(expression);
      projected.push_back(dimension ? point[dimension.getPosition()] : index(0));
    }
    return projected;
  }

  Value checkedPosition(ValueRange position, Value vector) {
    Value isValid = isInside(position, sizes(vector));
    require(isValid, Hazard::Poison, "is out of bounds");
    return isValid;
  }

  Value orPoison(Value isValid, Operation *op, function_ref<Value()> element) {
    return choose(isValid, element,
                  [&] { return garbage(getElementTypeOrSelf(op->getResult(0))); });
  }

  static int64_t scaled(int64_t offset, VectorType part) {
    return part.isScalable() ? offset * kVectorScale : offset;
  }

  Values slice(Operation *op, Value whole, ArrayRef<int64_t> offsets) {
    return result(op, [&](ValueRange lane) { return at(whole, shifted(indices(offsets), lane)); });
  }

  /// A lane of `whole` with `part` laid over it at `offsets`.
  Value overlaid(Value part, ValueRange offsets, Value whole, ValueRange lane) {
    Values relative, partSizes = sizes(part);
    for (auto [place, offset] : llvm::zip(lane, offsets))
      relative.push_back(subtract(place, offset));
    Values box = joined(Values(lane.size() - partSizes.size(), index(1)), partSizes);
    return choose(
        isInside(relative, box),
        [&] { return at(part, ValueRange(relative).take_back(partSizes.size())); },
        [&] { return at(whole, lane); });
  }

  Values overlay(Operation *op, Value part, ArrayRef<int64_t> offsets, Value whole) {
    return result(op,
                  [&](ValueRange lane) { return overlaid(part, indices(offsets), whole, lane); });
  }

  Values leadingLanes(Operation *op, ValueRange bounds) {
    return result(op, [&](ValueRange lane) {
      Value isSet = always();
      for (auto [dimension, bound] : llvm::enumerate(bounds))
        isSet =
            both(isSet, compare(Predicate::slt, lane.empty() ? index(0) : lane[dimension], bound));
      return isSet;
    });
  }

  Value combine(CombiningKind kind, Value value, Value total) {
    return makeArithReduction(*this, getLoc(), kind, value, total);
  }

  Value neutral(CombiningKind kind, Type type) {
    if (auto real = dyn_cast<FloatType>(type)) {
      double value = kind == CombiningKind::ADD        ? -0.0
                     : kind == CombiningKind::MUL      ? 1.0
                     : kind == CombiningKind::MINIMUMF ? INFINITY
                     : kind == CombiningKind::MAXIMUMF ? -INFINITY
                                                       : NAN;
      return arith::ConstantOp::create(*this, getFloatAttr(real, value));
    }
    unsigned width = widthOf(type);
    switch (kind) {
    case CombiningKind::MUL:
      return integer(type, 1);
    case CombiningKind::AND:
    case CombiningKind::MINUI:
      return integer(type, -1);
    case CombiningKind::MINSI:
      return integer(type, llvm::maxIntN(width));
    case CombiningKind::MAXSI:
      return integer(type, llvm::minIntN(width));
    default:
      return integer(type, 0);
    }
  }

  /// Folds `step` over the points of a box that the outer mask leaves on.
  Values reduce(ValueRange bounds, Value start, function_ref<Value(ValueRange, Value)> step) {
    return loop(bounds, start, [&](ValueRange point, ValueRange total) {
      return Values{choose(
          isOn(outerMask, point), [&] { return step(point, total[0]); }, [&] { return total[0]; })};
    });
  }
};

std::optional<Values> expandVectorOp(Operation *op, MaskOp wrapper, Probes &probes) {
  return llvm::TypeSwitch<Operation *, std::optional<Values>>(op)
      .Case<BitCastOp, BroadcastOp, ConstantMaskOp, ContractionOp, CreateMaskOp, DeinterleaveOp,
            ExtractOp, ExtractStridedSliceOp, FromElementsOp, InsertOp, InsertStridedSliceOp,
            InterleaveOp, MaskOp, MultiDimReductionOp, OuterProductOp, PrintOp, ReductionOp,
            ScalableExtractOp, ScalableInsertOp, ScanOp, ShapeCastOp, ShuffleOp, StepOp,
            ToElementsOp, TransposeOp, VectorScaleOp>(
          [&](auto typed) { return ComputedLanes(op, wrapper, probes).expand(typed); })
      .Default([&](Operation *) { return expandVectorAccess(op, wrapper, probes); });
}

} // namespace

void expandVectorOps(ModuleOp module, Probes &probes) {
  SmallVector<Operation *> outermost = opsIn(module);
  llvm::erase_if(outermost, [](Operation *op) {
    return !isa<VectorDialect>(op->getDialect()) || isa<MaskOp>(op->getParentOp());
  });
  for (Operation *whole : outermost) {
    auto wrapper = dyn_cast<MaskOp>(whole);
    Operation *masked = wrapper ? wrapper.getMaskableOp() : nullptr;
    Operation *subject = masked ? masked : whole;
    if (std::optional<Values> results =
            expandVectorOp(subject, masked ? wrapper : nullptr, probes)) {
      whole->replaceAllUsesWith(*results);
      whole->erase();
    }
  }
}

} // namespace tlsp::evidence

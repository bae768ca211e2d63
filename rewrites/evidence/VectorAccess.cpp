// Which elements the vector dialect's loads and stores touch, and the checks on their bounds.
#include "rewrites/evidence/Lanes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tlsp::evidence {
namespace {

using namespace vector;

/// Each `expand` returns the results of one op.
class AccessedLanes : public Lanes {
public:
  using Lanes::Lanes;

  Values expand(TransferReadOp op) {
    checkUntransferred(op);
    return read(op, op.getBase(), transfer(op), [&](ValueRange lane) -> Value {
      if (!outerPassThrough)
        return op.getPadding();
      return arith::SelectOp::create(*this, isOn(outerMask, maskLane(op, lane)), op.getPadding(),
                                     at(outerPassThrough, lane));
    });
  }

  Values expand(TransferWriteOp op) {
    checkUntransferred(op);
    return write(op.getValueToStore(), op.getBase(), transfer(op));
  }

  Values expand(LoadOp op) { return read(op, op.getBase(), block(op.getIndices(), {}), {}); }

  Values expand(StoreOp op) {
    return write(op.getValueToStore(), op.getBase(), block(op.getIndices(), {}));
  }

  Values expand(MaskedLoadOp op) { return maskedRead(op, block(op.getIndices(), op.getMask())); }

  Values expand(MaskedStoreOp op) { return maskedWrite(op, block(op.getIndices(), op.getMask())); }

  Values expand(GatherOp op) { return maskedRead(op, scattered(op)); }

  Values expand(ScatterOp op) { return maskedWrite(op, scattered(op)); }

  Values expand(ExpandLoadOp op) { return maskedRead(op, compressed(op)); }

  Values expand(CompressStoreOp op) { return maskedWrite(op, compressed(op)); }

private:
  /// Where a lane lies in memory, and whether it is accessed at all.
  struct Access {
    Value isActive;
    Values position;
    Hazard outOfBounds = Hazard::Undefined;
  };
  using Addressing = std::function<Access(ValueRange lane)>;

  Values read(Operation *op, Value base, const Addressing &addressing, Element inactive) {
    return result(op, [&](ValueRange lane) {
      Access access = addressing(lane);
      return choose(
          access.isActive,
          [&] {
            requireInside(base, access.position, access.outOfBounds);
            return at(base, access.position);
          },
          [&] { return inactive(lane); });
    });
  }

  Values write(Value vector, Value base, const Addressing &addressing) {
    bool isTensor = isa<TensorType>(base.getType());
    auto store = [&](ValueRange lane, ValueRange carried) {
      Access access = addressing(lane);
      return branch(
          access.isActive,
          [&] {
            requireInside(base, access.position, access.outOfBounds);
            Value changed = put(at(vector, lane), isTensor ? carried[0] : base, access.position);
            return Values(isTensor, changed);
          },
          [&] { return Values(carried); });
    };
    return loop(sizes(vector), Values(isTensor, base), store);
  }

  template <typename Op>
  Values maskedRead(Op op, const Addressing &addressing) {
    return read(op, op.getBase(), addressing,
                [&](ValueRange lane) { return at(op.getPassThru(), lane); });
  }

  template <typename Op>
  Values maskedWrite(Op op, const Addressing &addressing) {
    return write(op.getValueToStore(), op.getBase(), addressing);
  }

  /// What happens beyond the end of a row is left to the target.
  Addressing block(ValueRange start, Value mask) {
    return [this, start, mask](ValueRange lane) {
      return Access{isOn(mask, lane), shifted(start, lane), Hazard::Unknown};
    };
  }

  template <typename Op>
  Addressing scattered(Op op) {
    return [this, op](ValueRange lane) mutable {
      Value step = reinterpret(at(op.getIndices(), lane), getIndexType());
      return Access{both(isOn(op.getMask(), lane), isOn(outerMask, lane)),
                    shifted(op.getOffsets(), step), Hazard::Unknown};
    };
  }

  template <typename Op>
  Addressing compressed(Op op) {
    return [this, op](ValueRange lane) mutable {
      Values earlier = loop(lane.back(), index(0), [&](ValueRange other, ValueRange count) {
        Value isSet = isOn(op.getMask(), withLast(lane, other[0]));
        return Values{add(count[0], arith::IndexCastUIOp::create(*this, getIndexType(), isSet))};
      });
      return Access{isOn(op.getMask(), lane), shifted(op.getIndices(), withLast(lane, earlier[0])),
                    Hazard::Unknown};
    };
  }

  /// A transfer's mask is laid out like memory, and has no dimensions for broadcasts.
  Values maskLane(VectorTransferOpInterface op, ValueRange lane) {
    AffineMap map = op.getPermutationMap();
    Values place;
    for (unsigned dimension : llvm::seq(map.getNumDims()))
      if (auto number = map.getResultPosition(getAffineDimExpr(dimension)))
        place.push_back(lane[*number]);
    return place;
  }

  Addressing transfer(VectorTransferOpInterface op) {
    return [this, op](ValueRange lane) mutable {
      Values masked = maskLane(op, lane);
      Access access{both(isOn(op.getMask(), masked), isOn(outerMask, masked)), op.getIndices()};
      for (auto [number, expression] : llvm::enumerate(op.getPermutationMap().getResults())) {
        auto dimension = dyn_cast<AffineDimExpr>(expression);
        if (!dimension)
          continue;
        Value &place = access.position[dimension.getPosition()];
        place = add(place, lane[number]);
        if (!op.isDimInBounds(number))
          access.isActive =
              both(access.isActive,
                   compare(Predicate::slt, place, size(op.getBase(), dimension.getPosition())));
      }
      return access;
    };
  }

  /// Only the dimensions of the vector may be out of bounds, even if no lane is accessed.
  void checkUntransferred(VectorTransferOpInterface op) {
    for (auto [dimension, start] : llvm::enumerate(op.getIndices()))
      require(op.getPermutationMap().isFunctionOfDim(dimension)
                  ? compare(Predicate::ult, start, int64_t{1} << 32)
                  : isInside(start, size(op.getBase(), dimension)),
              Hazard::Unspecified, "starts out of bounds");
  }
};

} // namespace

std::optional<Values> expandVectorAccess(Operation *op, MaskOp wrapper, Probes &probes) {
  return llvm::TypeSwitch<Operation *, std::optional<Values>>(op)
      .Case<CompressStoreOp, ExpandLoadOp, GatherOp, LoadOp, MaskedLoadOp, MaskedStoreOp, ScatterOp,
            StoreOp, TransferReadOp, TransferWriteOp>(
          [&](auto typed) { return AccessedLanes(op, wrapper, probes).expand(typed); })
      .Default(std::nullopt);
}

} // namespace tlsp::evidence

// What the expansions of all vector ops share.
#pragma once

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "rewrites/evidence/Emitter.h"

namespace tlsp::evidence {

inline Values joined(ValueRange front, ValueRange back) {
  Values all(front);
  llvm::append_range(all, back);
  return all;
}

inline Values withLast(ValueRange position, Value last) {
  return joined(position.drop_back(), last);
}

/// Emits one vector op, lane by lane.
class Lanes : public Emitter {
public:
  /// `wrapper` is the `vector.mask` around `op`, if there is one.
  Lanes(Operation *op, vector::MaskOp wrapper, Probes &probes) : Emitter(op, probes) {
    if (!wrapper)
      return;
    setInsertionPoint(wrapper);
    outerMask = wrapper.getMask();
    outerPassThrough = wrapper.getPassthru();
  }

protected:
  Values result(Operation *op, Element element) {
    return {generate(op->getResult(0).getType(), element)};
  }

  Value isOn(Value mask, ValueRange lane) {
    if (!mask)
      return always();
    // A mask for no dimensions may still have one lane.
    return at(mask,
              lane.empty() ? Values(runTimeShape(mask.getType()).size(), index(0)) : Values(lane));
  }

  /// Adds `steps` to the last coordinates of `start`.
  Values shifted(ValueRange start, ValueRange steps) {
    Values sum(start);
    for (auto [place, step] : llvm::zip(MutableArrayRef(sum).take_back(steps.size()), steps))
      place = add(place, step);
    return sum;
  }

  Value outerMask;
  Value outerPassThrough;
};

/// The results of `op`, if it is one that reads or writes a tensor or a buffer.
std::optional<Values> expandVectorAccess(Operation *op, vector::MaskOp wrapper, Probes &probes);

} // namespace tlsp::evidence

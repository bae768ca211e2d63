// A builder for the loops, element accesses and checks that stand in for an op.
#pragma once

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"
#include "rewrites/evidence/Probes.h"

namespace tlsp::evidence {

using Values = SmallVector<Value>;
using Predicate = arith::CmpIPredicate;

/// Inserts before one op, its subject. Scalars, vectors, tensors and buffers are handled alike: a
/// vector is cast to a tensor, and the casts vanish when all vector types become tensor types.
class Emitter : public ImplicitLocOpBuilder {
public:
  Emitter(Operation *subject, Probes &probes) : Emitter(subject, probes, subject->getName()) {}
  /// Failed checks name `blamed` in place of the subject.
  Emitter(Operation *subject, Probes &probes, OperationName blamed);

  /// Adds the machine's hooks to the module.
  static void declareHooks(ModuleOp module);
  /// Returns the hook's result, if it has one.
  Value call(StringRef hook, ValueRange arguments);

  /// Has the machine check `condition`. `failure` continues a sentence about the subject.
  void require(Value condition, Hazard hazard, StringRef failure);
  void requireEqual(ValueRange sizes, ValueRange others, Hazard hazard = Hazard::Undefined);
  void requireInside(Value shaped, ValueRange position, Hazard hazard = Hazard::Undefined);
  /// Unless `condition` holds, the subject's scalar result is poison, and all its bits are flipped.
  void promise(Value condition, StringRef failure);
  /// Shows the contents of `value` to the machine.
  void observe(Value value, const std::string &label);
  /// An arbitrary scalar, which changes from run to run.
  Value garbage(Type type);

  Value index(int64_t value) { return integer(getIndexType(), value); }
  Values indices(ArrayRef<int64_t> values);
  Value integer(Type type, int64_t value);
  Value valueOf(OpFoldResult mixed);
  Values valuesOf(ArrayRef<OpFoldResult> mixed);
  Value compare(Predicate predicate, Value left, Value right);
  Value compare(Predicate predicate, Value left, int64_t right);
  Value both(Value left, Value right) { return createOrFold<arith::AndIOp>(left, right); }
  Value either(Value left, Value right) { return createOrFold<arith::OrIOp>(left, right); }
  Value negate(Value truth) { return compare(Predicate::eq, truth, 0); }
  Value always() { return integer(getI1Type(), 1); }
  Value add(Value left, Value right) { return createOrFold<arith::AddIOp>(left, right); }
  Value subtract(Value left, Value right) { return createOrFold<arith::SubIOp>(left, right); }
  Value multiply(Value left, Value right) { return createOrFold<arith::MulIOp>(left, right); }
  Value product(ValueRange factors);
  /// The bits of a float or an index as an integer, or the reverse.
  Value reinterpret(Value scalar, Type type);
  /// Unknown to the folders, and gone once `from` and `type` are the same.
  Value disguise(Value from, Type type);

  Value size(Value shaped, int64_t dimension);
  Values sizes(Value shaped);
  /// The elements of the shape operand of a reshape, whose length is static.
  Values listedSizes(Value shape);
  /// The sizes of a slice, without the unit dimensions that it drops.
  template <typename Slice>
  Values sliceSizes(Slice op) {
    auto dropped = op.getDroppedDims();
    Values kept;
    for (auto [dimension, size] : llvm::enumerate(op.getMixedSizes()))
      if (!dropped[dimension])
        kept.push_back(valueOf(size));
    return kept;
  }
  /// Whether `position` lies in the box that has these sizes.
  Value isInside(ValueRange position, ValueRange sizes);
  /// The place of `position` in the row-major order of a box, and the reverse.
  Value flatten(ValueRange position, ValueRange sizes);
  Values unflatten(Value place, ValueRange sizes);
  /// An element, unchecked. A scalar is its own element.
  Value at(Value shaped, ValueRange position);
  /// Stores into a buffer, or returns the changed tensor or vector. Unchecked.
  Value put(Value element, Value shaped, ValueRange position);
  /// The contents of a buffer that nothing else refers to, as a tensor, vector or scalar.
  Value contents(Value buffer, Type type);

  /// Visits every position of a box in row-major order, carrying values along.
  Values loop(ValueRange sizes, ValueRange carried,
              function_ref<Values(ValueRange position, ValueRange carried)> body);
  Values branch(Value condition, function_ref<Values()> then, function_ref<Values()> otherwise);
  Value choose(Value condition, function_ref<Value()> then, function_ref<Value()> otherwise);
  using Element = function_ref<Value(ValueRange position)>;
  /// A value of `type` whose elements are computed one by one.
  Value generate(Type type, ValueRange sizes, Element element);
  /// The same, for a type without dynamic sizes.
  Value generate(Type type, Element element);

  /// The elements of `source`, in the same order, in another shape.
  Value reshape(Value source, Type type, ValueRange newSizes);

  /// Replaces the subject and erases it.
  void replaceSubject(ValueRange results);

private:
  Value asTensor(Value shaped);

  Operation *subject;
  Probes &probes;
  OperationName blamed;
  /// What users see of the subject's result after the promises so far.
  Value promised;
};

/// The ops of a kind below `root`, listed so that they can be changed one by one.
template <typename Op = Operation *, WalkOrder Order = WalkOrder::PreOrder>
SmallVector<Op> opsIn(Operation *root) {
  SmallVector<Op> ops;
  root->walk<Order>([&](Op op) { ops.push_back(op); });
  return ops;
}

} // namespace tlsp::evidence

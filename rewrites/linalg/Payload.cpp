#include "rewrites/linalg/Payload.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tlsp {
namespace {

using Kind = linalg::ElementwiseKind;

std::optional<Kind> kindOf(Operation *op) {
  if (!op)
    return std::nullopt;
  auto is = [](Kind kind) { return [kind](auto) { return kind; }; };
  // On i1, linalg adds with `or` and multiplies with `and`.
  auto onBooleans = [](Kind kind) {
    return [kind](auto logic) {
      return logic.getType().isInteger(1) ? std::optional(kind) : std::nullopt;
    };
  };
  return llvm::TypeSwitch<Operation *, std::optional<Kind>>(op)
      .Case<arith::AddFOp, arith::AddIOp, complex::AddOp>(is(Kind::add))
      .Case<arith::SubFOp, arith::SubIOp, complex::SubOp>(is(Kind::sub))
      .Case<arith::MulFOp, arith::MulIOp, complex::MulOp>(is(Kind::mul))
      .Case<arith::DivFOp, arith::DivSIOp, complex::DivOp>(is(Kind::div))
      .Case<arith::OrIOp>(onBooleans(Kind::add))
      .Case<arith::AndIOp>(onBooleans(Kind::mul))
      .Case<arith::DivUIOp>(is(Kind::div_unsigned))
      .Case<arith::MaximumFOp, arith::MaxSIOp>(is(Kind::max_signed))
      .Case<arith::MinimumFOp, arith::MinSIOp>(is(Kind::min_signed))
      // Near misses, which the proof turns into refusals: they treat NaN differently.
      .Case<arith::MaxNumFOp>(is(Kind::max_signed))
      .Case<arith::MinNumFOp>(is(Kind::min_signed))
      .Case<arith::MaxUIOp>(is(Kind::max_unsigned))
      .Case<arith::MinUIOp>(is(Kind::min_unsigned))
      .Case<arith::NegFOp>(is(Kind::negf))
      .Case<arith::SelectOp>(is(Kind::select))
      .Case<math::PowFOp>(is(Kind::powf))
      .Case<math::ExpOp>(is(Kind::exp))
      .Case<math::LogOp>(is(Kind::log))
      .Case<math::AbsFOp>(is(Kind::abs))
      .Case<math::CeilOp>(is(Kind::ceil))
      .Case<math::FloorOp>(is(Kind::floor))
      .Case<math::RoundOp>(is(Kind::round))
      .Case<math::SqrtOp>(is(Kind::sqrt))
      .Case<math::RsqrtOp>(is(Kind::rsqrt))
      .Case<math::TanhOp>(is(Kind::tanh))
      .Case<math::ErfOp>(is(Kind::erf))
      .Default([](Operation *) { return std::nullopt; });
}

std::optional<Converted> convertedOperand(const Structured &form, Value value) {
  Operation *producer = form.producerOf(value);
  if (!producer)
    return Converted{form.operandFor(value)};
  if (!isa<arith::ExtFOp, arith::TruncFOp, arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp,
           arith::SIToFPOp, arith::UIToFPOp, arith::FPToSIOp, arith::FPToUIOp, arith::IndexCastOp>(
          producer) ||
      !value.getType().isIntOrFloat() || form.producerOf(producer->getOperand(0)))
    return std::nullopt;
  return Converted{form.operandFor(producer->getOperand(0)), producer};
}

/// Adds `value`, which is an operand or an operand less its zero point, to the factors.
bool addFactor(const Structured &form, Value value, Accumulation &found) {
  if (Operation *difference = form.producerOf(value); kindOf(difference) == Kind::sub) {
    auto zeroPoint = convertedOperand(form, difference->getOperand(1));
    if (!zeroPoint || zeroPoint->operand.rank() != 0)
      return false;
    found.zeroPoints.push_back(zeroPoint->operand);
    value = difference->getOperand(0);
  }
  auto factor = convertedOperand(form, value);
  if (!factor || factor->operand.element == form.output.element)
    return false;
  found.factors.push_back(*factor);
  return true;
}

} // namespace

bool Converted::isUnsigned() const {
  return isa_and_nonnull<arith::ExtUIOp, arith::UIToFPOp, arith::FPToUIOp>(conversion);
}

SmallVector<NamedAttribute> castAttribute(ArrayRef<Converted> operands) {
  if (llvm::none_of(operands, std::mem_fn(&Converted::isUnsigned)))
    return {};
  MLIRContext *context = operands.front().operand.value.getContext();
  return {{"cast", linalg::TypeFnAttr::get(context, linalg::TypeFn::cast_unsigned)}};
}

std::optional<Converted> copyIn(const Structured &form) {
  auto copied = convertedOperand(form, form.yielded());
  return copied && copied->operand.element != form.output.element ? copied : std::nullopt;
}

std::optional<Elementwise> elementwiseIn(const Structured &form) {
  Operation *root = form.producerOf(form.yielded());
  if (!root || llvm::any_of(root->getOperands(), [&](Value v) { return form.producerOf(v); }))
    return std::nullopt;
  auto unary = [&](Kind kind, Value leaf) { return Elementwise{kind, {form.operandFor(leaf)}}; };
  if (Value base = squaredBase(root))
    return unary(Kind::square, base);
  if (isa<arith::MulFOp>(root) && root->getOperand(0) == root->getOperand(1))
    return unary(Kind::square, root->getOperand(0));
  if (isa<arith::DivFOp>(root) && matchPattern(root->getOperand(0), m_OneFloat()))
    return unary(Kind::reciprocal, root->getOperand(1));

  auto kind = kindOf(root);
  if (!kind)
    return std::nullopt;
  Elementwise found{*kind, {}};
  for (Value leaf : root->getOperands())
    found.inputs.push_back(form.operandFor(leaf));
  return found;
}

std::optional<Accumulation> accumulationIn(const Structured &form) {
  Operation *root = form.producerOf(form.yielded());
  auto combiner = kindOf(root);
  if (!combiner || root->getNumOperands() != 2 ||
      !llvm::is_contained(root->getOperands(), form.output.element))
    return std::nullopt;
  Value term = root->getOperand(root->getOperand(0) == form.output.element ? 1 : 0);
  Operation *product = form.producerOf(term);
  bool isProduct = combiner == Kind::add && kindOf(product) == Kind::mul;
  Accumulation found{*combiner, {}, {}};
  for (Value factor : isProduct ? ValueRange(product->getOperands()) : ValueRange(term))
    if (!addFactor(form, factor, found))
      return std::nullopt;
  if (!found.zeroPoints.empty() && found.zeroPoints.size() != 2)
    return std::nullopt;
  return found;
}

Value squaredBase(Operation *op) {
  auto power = dyn_cast<math::FPowIOp>(op);
  APInt exponent;
  // In two bits, the pattern of 2 is -2.
  return power && matchPattern(power.getRhs(), m_ConstantInt(&exponent)) && exponent == 2 &&
                 !exponent.isNegative()
             ? power.getLhs()
             : Value();
}

bool hasBody(Kind kind, Type type) {
  if (type.isInteger(1))
    return kind != Kind::sub && kind != Kind::div && kind != Kind::div_unsigned;
  return isa<FloatType, IntegerType, ComplexType>(type) ||
         (kind == Kind::select && !isa<ShapedType>(type));
}

} // namespace tlsp

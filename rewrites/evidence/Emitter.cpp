#include "rewrites/evidence/Emitter.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "rewrites/evidence/Arrays.h"

namespace tlsp::evidence {
namespace {

struct Hook {
  llvm::StringLiteral name;
  unsigned arguments;
  unsigned results;
};
constexpr Hook kHooks[] = {{hook::kCheck, 2, 0}, {hook::kGarbage, 0, 1},   {hook::kLayout, 2, 1},
                           {hook::kFill, 2, 0},  {hook::kDimension, 2, 0}, {hook::kObserve, 3, 0}};

FunctionType typeOf(const Hook &hook, Builder &builder) {
  return builder.getFunctionType(SmallVector<Type>(hook.arguments, builder.getIndexType()),
                                 SmallVector<Type>(hook.results, builder.getIndexType()));
}

} // namespace

Emitter::Emitter(Operation *subject, Probes &probes, OperationName blamed)
    : ImplicitLocOpBuilder(subject->getLoc(), subject), subject(subject), probes(probes),
      blamed(blamed) {}

void Emitter::declareHooks(ModuleOp module) {
  auto builder = OpBuilder::atBlockBegin(module.getBody());
  for (const Hook &hook : kHooks)
    func::FuncOp::create(builder, module.getLoc(), hook.name, typeOf(hook, builder)).setPrivate();
}

Value Emitter::call(StringRef hook, ValueRange arguments) {
  const Hook *found = llvm::find_if(kHooks, [&](const Hook &known) { return known.name == hook; });
  auto call = func::CallOp::create(*this, hook, typeOf(*found, *this).getResults(), arguments);
  return found->results ? call.getResult(0) : Value();
}

void Emitter::require(Value condition, Hazard hazard, StringRef failure) {
  if (matchPattern(condition, m_One()))
    return;
  std::string what = blamed.getStringRef().str();
  if (auto place = subject->getLoc()->findInstanceOf<FileLineColLoc>();
      place && !place.getFilename().empty())
    what += " on line " + std::to_string(place.getLine());
  call(hook::kCheck, {arith::IndexCastUIOp::create(*this, getIndexType(), condition),
                      index(probes.sites.size())});
  probes.sites.push_back({hazard, what + " " + failure.str()});
}

void Emitter::requireEqual(ValueRange sizes, ValueRange others, Hazard hazard) {
  // One check for each size tells the search for a usable input when it comes closer.
  for (auto [one, other] : llvm::zip(sizes, others))
    require(compare(Predicate::eq, one, other), hazard, "meets sizes that do not match");
}

void Emitter::requireInside(Value shaped, ValueRange position, Hazard hazard) {
  require(isInside(position, sizes(shaped)), hazard, "is out of bounds");
}

void Emitter::promise(Value condition, StringRef failure) {
  if (matchPattern(condition, m_One()))
    return;
  require(condition, Hazard::Poison, failure);
  InsertionGuard guard(*this);
  if (getInsertionPoint() == Block::iterator(subject))
    setInsertionPointAfter(subject);
  Value result = subject->getResult(0);
  Type type = result.getType();
  Type bitsType = isa<FloatType>(type) ? getIntegerType(type.getIntOrFloatBitWidth()) : type;
  Value seen = promised ? promised : result;
  Value flipped =
      arith::XOrIOp::create(*this, reinterpret(result, bitsType), integer(bitsType, -1));
  auto spoiled = arith::SelectOp::create(*this, condition, seen, reinterpret(flipped, type));
  seen.replaceUsesWithIf(spoiled, [&](OpOperand &use) {
    Operation *user = use.getOwner();
    return user->getBlock() != spoiled->getBlock() || spoiled->isBeforeInBlock(user);
  });
  promised = spoiled;
}

void Emitter::observe(Value value, const std::string &label) {
  Type element = getElementTypeOrSelf(value);
  if (!isa<ShapedType>(value.getType())) {
    Value cell = memref::AllocOp::create(*this, MemRefType::get({}, element));
    value = put(value, cell, {});
  } else if (!isa<MemRefType>(value.getType())) {
    value = asTensor(value);
    auto type =
        bufferization::getMemRefTypeWithFullyDynamicLayout(cast<TensorType>(value.getType()));
    value = bufferization::ToBufferOp::create(*this, type, value, /*read_only=*/true);
  }
  auto layout = memref::ExtractStridedMetadataOp::create(*this, value);
  for (auto [size, stride] : llvm::zip(layout.getSizes(), layout.getStrides()))
    call(hook::kDimension, {size, stride});
  call(hook::kObserve,
       {index(probes.observables.size()),
        memref::ExtractAlignedPointerAsIndexOp::create(*this, value), layout.getOffset()});
  probes.observables.push_back({label, element});
}

Value Emitter::garbage(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return complex::CreateOp::create(*this, type, garbage(complex.getElementType()),
                                     garbage(complex.getElementType()));
  Value bits = call(hook::kGarbage, {});
  if (type.isIndex())
    return bits;
  return reinterpret(reinterpret(bits, getIntegerType(type.getIntOrFloatBitWidth())), type);
}

Values Emitter::indices(ArrayRef<int64_t> values) {
  return llvm::map_to_vector<6>(values, [&](int64_t value) { return index(value); });
}

Value Emitter::integer(Type type, int64_t value) {
  APInt bits = APInt(64, value, /*isSigned=*/true).sextOrTrunc(widthOf(type));
  return arith::ConstantOp::create(*this, getIntegerAttr(type, bits));
}

Value Emitter::valueOf(OpFoldResult mixed) {
  if (auto value = dyn_cast<Value>(mixed))
    return value;
  return index(*getConstantIntValue(mixed));
}

Values Emitter::valuesOf(ArrayRef<OpFoldResult> mixed) {
  return llvm::map_to_vector<6>(mixed, [&](OpFoldResult one) { return valueOf(one); });
}

Value Emitter::compare(Predicate predicate, Value left, Value right) {
  return createOrFold<arith::CmpIOp>(predicate, left, right);
}

Value Emitter::compare(Predicate predicate, Value left, int64_t right) {
  return compare(predicate, left, integer(left.getType(), right));
}

Value Emitter::product(ValueRange factors) {
  Value result = index(1);
  for (Value factor : factors)
    result = multiply(result, factor);
  return result;
}

Value Emitter::reinterpret(Value scalar, Type type) {
  if (scalar.getType() == type)
    return scalar;
  if (scalar.getType().isIndex() || type.isIndex())
    return createOrFold<arith::IndexCastOp>(type, scalar);
  return arith::BitcastOp::create(*this, type, scalar);
}

Value Emitter::disguise(Value from, Type type) {
  if (from.getType() == type)
    return from;
  return UnrealizedConversionCastOp::create(*this, type, from).getResult(0);
}

Value Emitter::asTensor(Value shaped) {
  auto vector = dyn_cast<VectorType>(shaped.getType());
  if (!vector)
    return shaped;
  return disguise(shaped, RankedTensorType::get(runTimeShape(vector), vector.getElementType()));
}

Value Emitter::size(Value shaped, int64_t dimension) {
  if (cast<ShapedType>(shaped.getType()).hasRank())
    if (int64_t known = runTimeShape(shaped.getType())[dimension]; ShapedType::isStatic(known))
      return index(known);
  if (isa<BaseMemRefType>(shaped.getType()))
    return memref::DimOp::create(*this, shaped, dimension);
  return tensor::DimOp::create(*this, shaped, dimension);
}

Values Emitter::sizes(Value shaped) {
  Values result;
  for (size_t dimension : llvm::seq(runTimeShape(shaped.getType()).size()))
    result.push_back(size(shaped, dimension));
  return result;
}

Values Emitter::listedSizes(Value shape) {
  Values result;
  for (int64_t dimension : llvm::seq(runTimeShape(shape.getType()).front()))
    result.push_back(reinterpret(at(shape, index(dimension)), getIndexType()));
  return result;
}

Value Emitter::isInside(ValueRange position, ValueRange sizes) {
  Value inside = always();
  for (auto [place, size] : llvm::zip(position, sizes))
    inside = both(inside, compare(Predicate::ult, place, size));
  return inside;
}

Value Emitter::flatten(ValueRange position, ValueRange sizes) {
  Value place = index(0);
  for (auto [coordinate, size] : llvm::zip(position, sizes))
    place = add(multiply(place, size), coordinate);
  return place;
}

Values Emitter::unflatten(Value place, ValueRange sizes) {
  Values position(sizes.size());
  for (size_t dimension : llvm::reverse(llvm::seq(sizes.size()))) {
    position[dimension] = createOrFold<arith::RemUIOp>(place, sizes[dimension]);
    place = createOrFold<arith::DivUIOp>(place, sizes[dimension]);
  }
  return position;
}

Value Emitter::reshape(Value source, Type type, ValueRange newSizes) {
  Values oldSizes = sizes(source);
  return generate(type, newSizes, [&](ValueRange position) {
    return at(source, unflatten(flatten(position, newSizes), oldSizes));
  });
}

Value Emitter::at(Value shaped, ValueRange position) {
  if (!isa<ShapedType>(shaped.getType()))
    return shaped;
  if (isa<MemRefType>(shaped.getType()))
    return memref::LoadOp::create(*this, shaped, position);
  return tensor::ExtractOp::create(*this, asTensor(shaped), position);
}

Value Emitter::put(Value element, Value shaped, ValueRange position) {
  if (!isa<ShapedType>(shaped.getType()))
    return element;
  if (!isa<MemRefType>(shaped.getType()))
    return disguise(tensor::InsertOp::create(*this, element, asTensor(shaped), position),
                    shaped.getType());
  memref::StoreOp::create(*this, element, shaped, position);
  return shaped;
}

Value Emitter::contents(Value buffer, Type type) {
  if (!isa<ShapedType>(type))
    return at(buffer, {});
  Type tensor = memref::getTensorTypeFromMemRefType(buffer.getType());
  return disguise(bufferization::ToTensorOp::create(*this, tensor, buffer, /*restrict=*/true,
                                                    /*writeable=*/true),
                  type);
}

Values Emitter::loop(ValueRange sizes, ValueRange carried,
                     function_ref<Values(ValueRange, ValueRange)> body) {
  if (sizes.empty())
    return body({}, carried);
  return scf::buildLoopNest(*this, getLoc(), Values(sizes.size(), index(0)), sizes,
                            Values(sizes.size(), index(1)), carried,
                            [&](OpBuilder &, Location, ValueRange position, ValueRange current) {
                              return body(position, current);
                            })
      .results;
}

Values Emitter::branch(Value condition, function_ref<Values()> then,
                       function_ref<Values()> otherwise) {
  if (matchPattern(condition, m_One()))
    return then();
  return scf::IfOp::create(
             *this, condition, [&](OpBuilder &, Location) { scf::YieldOp::create(*this, then()); },
             [&](OpBuilder &, Location) { scf::YieldOp::create(*this, otherwise()); })
      .getResults();
}

Value Emitter::choose(Value condition, function_ref<Value()> then,
                      function_ref<Value()> otherwise) {
  return branch(condition, [&] { return Values{then()}; }, [&] { return Values{otherwise()}; })[0];
}

Value Emitter::generate(Type type, ValueRange sizes, Element element) {
  if (!isa<ShapedType>(type))
    return element({});
  auto bufferType = MemRefType::get(runTimeShape(type), getElementTypeOrSelf(type));
  Values dynamicSizes;
  for (auto [known, size] : llvm::zip(bufferType.getShape(), sizes))
    if (ShapedType::isDynamic(known))
      dynamicSizes.push_back(size);
  Value buffer = memref::AllocOp::create(*this, bufferType, dynamicSizes);
  loop(sizes, {}, [&](ValueRange position, ValueRange) {
    put(element(position), buffer, position);
    return Values();
  });
  return contents(buffer, type);
}

Value Emitter::generate(Type type, Element element) {
  return generate(type, indices(runTimeShape(type)), element);
}

void Emitter::replaceSubject(ValueRange results) {
  subject->replaceAllUsesWith(results);
  subject->erase();
}

} // namespace tlsp::evidence

#include "analysis/describe/IndexNotation.h"

#include "analysis/describe/Facts.h"
#include "analysis/ir/Mapping.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

namespace tlsp {
namespace {

constexpr size_t kLongestTerm = 300;
enum Binding { Sum = 1, Product, Atom };

struct Term {
  std::string text;
  Binding binding = Atom;
  std::string within(Binding outer) const { return binding < outer ? "(" + text + ")" : text; }
};

Term infix(const Term &left, StringRef sign, const Term &right) {
  Binding binding = sign == "+" || sign == "-" ? Sum : Product;
  return {left.within(binding) + " " + sign.str() + " " + right.within(Binding(binding + 1)),
          binding};
}

StringRef signOf(Operation *op) {
  return llvm::StringSwitch<StringRef>(op->getName().stripDialect())
      .Cases({"addf", "addi", "add"}, "+")
      .Cases({"subf", "subi", "sub"}, "-")
      .Cases({"mulf", "muli", "mul"}, "*")
      .Cases({"divf", "divsi", "div"}, "/")
      .Default("");
}

SmallVector<std::string> loopLetters(linalg::LinalgOp op) {
  unsigned parallel = op.getNumParallelLoops(), reduced = op.getNumReductionLoops();
  bool isMatmul = reduced == 1 && op.getNumDpsInputs() == 2 && (parallel == 2 || parallel == 3);
  StringRef kept = isMatmul  ? StringRef("bmn").take_back(parallel)
                   : reduced ? "ijlmnpq"
                             : "ijklmnpq";
  StringRef summed = "krstuv";
  SmallVector<std::string> letters;
  for (auto [index, kind] : llvm::enumerate(op.getIteratorTypesArray())) {
    StringRef &left = kind == utils::IteratorType::parallel ? kept : summed;
    letters.push_back(left.empty() ? "d" + std::to_string(index) : left.take_front().str());
    left = left.drop_front(!left.empty());
  }
  return letters;
}

Term indexTerm(AffineExpr expression, ArrayRef<std::string> loops) {
  if (auto dimension = dyn_cast<AffineDimExpr>(expression))
    return {loops[dimension.getPosition()]};
  auto binary = dyn_cast<AffineBinaryOpExpr>(expression);
  if (!binary)
    return {llvm::formatv("{0}", expression)};
  StringRef signs[] = {"+", "*", "mod", "floordiv", "ceildiv"};
  return infix(indexTerm(binary.getLHS(), loops), signs[unsigned(binary.getKind())],
               indexTerm(binary.getRHS(), loops));
}

class Terms {
public:
  Terms(ArrayRef<std::string> loops, StringRef source) : loops(loops), source(source) {}

  void set(Value value, Term term) {
    if (term.text.size() > kLongestTerm)
      term = {"..."};
    known[value] = std::move(term);
  }

  Term of(Value value) const {
    if (auto found = known.find(value); found != known.end())
      return found->second;
    Attribute constant;
    matchPattern(value, m_Constant(&constant));
    if (auto real = dyn_cast_or_null<FloatAttr>(constant)) {
      std::string text;
      llvm::raw_string_ostream(text) << llvm::format("%g", real.getValueAsDouble());
      return {text};
    }
    if (auto integer = dyn_cast_or_null<IntegerAttr>(constant))
      return {llvm::toString(integer.getValue(), 10, !integer.getType().isInteger(1))};
    return {spellingOf(source, value)};
  }

  Term compute(Operation *op) const {
    if (auto index = dyn_cast<linalg::IndexOp>(op))
      return {loops[index.getDim()]};
    if (StringRef sign = signOf(op); !sign.empty() && op->getNumOperands() == 2)
      return infix(of(op->getOperand(0)), sign, of(op->getOperand(1)));
    if (isa<arith::NegFOp>(op))
      return {"-" + of(op->getOperand(0)).within(Atom), Product};
    auto arguments =
        llvm::map_to_vector(op->getOperands(), [&](Value value) { return of(value).text; });
    std::string name = op->getName().stripDialect().str();
    if (auto compare = dyn_cast<arith::CmpFOp>(op))
      name = stringifyEnum(compare.getPredicate());
    else if (auto compare = dyn_cast<arith::CmpIOp>(op))
      name = stringifyEnum(compare.getPredicate());
    else if (isa<CastOpInterface>(op))
      name = abridged(op->getResult(0).getType());
    return {name + "(" + llvm::join(arguments, ", ") + ")"};
  }

private:
  ArrayRef<std::string> loops;
  StringRef source;
  DenseMap<Value, Term> known;
};

std::string assignment(const Terms &terms, Value output, Value yielded) {
  Operation *last = yielded.getDefiningOp();
  StringRef sign = last && last->getNumOperands() == 2 ? signOf(last) : "";
  std::string target = terms.of(output).text;
  for (unsigned side = 0; side < (sign == "+" || sign == "*" ? 2 : sign.size()); ++side)
    if (last->getOperand(side) == output)
      return target + " " + sign.str() + "= " + terms.of(last->getOperand(1 - side)).text;
  return target + " = " + terms.of(yielded).text;
}

} // namespace

std::optional<Computation> computationOf(StringRef source, Operation *operation) {
  auto op = dyn_cast<linalg::LinalgOp>(operation);
  if (!op)
    return std::nullopt;
  Computation result;
  SmallVector<std::string> letters = loopLetters(op);
  Terms terms(letters, source);
  result.bytes = 0;
  for (OpOperand &operand : op->getOpOperands()) {
    unsigned number = operand.getOperandNumber();
    std::string name =
        number < 26 ? std::string(1, char('A' + number)) : "T" + std::to_string(number);
    result.operands.emplace_back(name, operand.get());
    auto indices =
        llvm::map_to_vector(op.getMatchingIndexingMap(&operand).getResults(),
                            [&](AffineExpr each) { return indexTerm(each, letters).text; });
    if (number < op.getBlock()->getNumArguments())
      terms.set(op.getBlock()->getArgument(number),
                {indices.empty() ? name : name + "[" + llvm::join(indices, ", ") + "]"});
    std::optional<uint64_t> size = sizeInBytes(operand.get().getType());
    result.bytes =
        size && result.bytes ? llvm::checkedAddUnsigned(*size, *result.bytes) : std::nullopt;
  }

  result.operations = 0;
  for (Operation &inner : op.getBlock()->without_terminator()) {
    if (inner.hasTrait<OpTrait::ConstantLike>())
      continue;
    for (Value value : inner.getResults()) {
      terms.set(value, terms.compute(&inner));
      result.onFloats |= isa<FloatType, ComplexType>(value.getType());
    }
    *result.operations += !isa<CastOpInterface, linalg::IndexOp>(inner);
  }
  for (auto [letter, extent] : llvm::zip(letters, op.getStaticLoopRanges())) {
    result.loops.emplace_back(letter, extent);
    result.operations = extent >= 0 && result.operations
                            ? llvm::checkedMulUnsigned<uint64_t>(*result.operations, extent)
                            : std::nullopt;
  }

  SmallVector<std::string> lines;
  for (auto [output, yielded] :
       llvm::zip(op.getRegionOutputArgs(), op.getBlock()->getTerminator()->getOperands()))
    lines.push_back(assignment(terms, output, yielded));
  result.formula = llvm::join(lines, "\n");
  return result;
}

} // namespace tlsp

#include "analysis/ir/Foreign.h"

#include "analysis/syntax/Lexing.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/ExtensibleDialect.h"
#include "mlir/IR/OpImplementation.h"

namespace tlsp {
namespace {

/// The attribute that the custom syntax spells `dims`, or "" for an op that we do not read.
StringRef dimsAttribute(StringRef opName) {
  if (opName == "stablehlo.broadcast_in_dim")
    return "broadcast_dimensions";
  return opName == "stablehlo.transpose" ? "permutation" : "";
}

/// `%x, dims = [0, 1] {attributes} : (T) -> U`
ParseResult parseWithDims(OpAsmParser &parser, OperationState &state) {
  OpAsmParser::UnresolvedOperand source;
  FunctionType type;
  if (parser.parseOperand(source) || parser.parseComma() || parser.parseKeyword("dims") ||
      parser.parseEqual())
    return failure();
  Attribute dims = DenseI64ArrayAttr::parse(parser, {});
  if (!dims || parser.parseOptionalAttrDict(state.attributes) || parser.parseColonType(type) ||
      type.getNumInputs() != 1 || type.getNumResults() != 1)
    return failure();
  state.addAttribute(dimsAttribute(state.name.getStringRef()), dims);
  state.addTypes(type.getResults());
  return parser.resolveOperand(source, type.getInput(0), state.operands);
}

void printWithDims(Operation *op, OpAsmPrinter &printer) {
  StringRef name = dimsAttribute(op->getName().getStringRef());
  printer << ' ' << op->getOperand(0) << ", dims = ";
  op->getAttrOfType<DenseI64ArrayAttr>(name).print(printer);
  printer.printOptionalAttrDict(op->getAttrs(), name);
  printer << " : ";
  printer.printFunctionalType(op);
}

/// The text on one line, so that it means the same however it is indented.
std::string specOf(DialectAsmParser &parser) {
  StringRef text = parser.getFullSymbolSpec();
  if (!text.contains('\n'))
    return text.str();
  std::vector<Edit> comments;
  forEachComment(text, {0, Offset(text.size())},
                 [&](Range range) { comments.push_back({range, ""}); });
  std::string code = applyEdits(text, comments);
  return llvm::join(
      llvm::map_range(llvm::split(code, '\n'), [](StringRef line) { return line.trim(); }), " ");
}

class ForeignDialect : public ExtensibleDialect {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ForeignDialect)

  ForeignDialect(StringAttr name, MLIRContext *context)
      : ExtensibleDialect(name.getValue(), context, TypeID::get<ForeignDialect>()), space(name) {
    allowUnknownOperations();
    auto made = DynamicAttrDefinition::get("any", this, [](auto, auto) { return success(); });
    definition = made.get();
    registerDynamicAttr(std::move(made));
  }

  Type parseType(DialectAsmParser &parser) const override {
    return OpaqueType::get(space, specOf(parser));
  }

  // An OpaqueAttr belongs to the builtin dialect, which rules it out as a memory space.
  Attribute parseAttribute(DialectAsmParser &parser, Type type) const override {
    std::string text = specOf(parser);
    if (type)
      return OpaqueAttr::get(space, text, type);
    return DynamicAttr::get(definition, {StringAttr::get(getContext(), text)});
  }

  void printAttribute(Attribute attribute, DialectAsmPrinter &printer) const override {
    printer << cast<StringAttr>(cast<DynamicAttr>(attribute).getParams()[0]).getValue();
  }

  std::optional<ParseOpHook> getParseOperationHook(StringRef opName) const override {
    return hasForeignParser(opName) ? std::optional<ParseOpHook>(parseWithDims) : std::nullopt;
  }

  llvm::unique_function<void(Operation *, OpAsmPrinter &)>
  getOperationPrinter(Operation *op) const override {
    StringRef name = dimsAttribute(op->getName().getStringRef());
    if (name.empty() || op->getNumOperands() != 1 || op->getPropertiesAsAttribute() ||
        !op->getAttrOfType<DenseI64ArrayAttr>(name))
      return nullptr;
    return printWithDims;
  }

private:
  StringAttr space;
  DynamicAttrDefinition *definition;
};

struct AsMemRefElement : MemRefElementTypeInterface::ExternalModel<AsMemRefElement, OpaqueType> {};
struct AsVectorElement : VectorElementTypeInterface::ExternalModel<AsVectorElement, OpaqueType> {};

template <typename T>
bool findForeign(T root) {
  auto stopIf = [](bool found) { return found ? WalkResult::interrupt() : WalkResult::advance(); };
  return root
      .walk([&](Type type) { return stopIf(isa<OpaqueType>(type)); },
            [&](Attribute attribute) { return stopIf(isa<OpaqueAttr, DynamicAttr>(attribute)); })
      .wasInterrupted();
}

} // namespace

void allowForeignTypes(MLIRContext &context) {
  OpaqueType::attachInterface<AsMemRefElement, AsVectorElement>(context);
}

void loadForeignDialect(MLIRContext &context, StringRef name) {
  if (context.getLoadedDialect(name) || !Dialect::isValidNamespace(name))
    return;
  StringAttr owned = StringAttr::get(&context, name);
  context.getOrLoadDialect(owned.getValue(), TypeID::get<ForeignDialect>(),
                           [&] { return std::make_unique<ForeignDialect>(owned, &context); });
}

bool hasForeignParser(StringRef opName) { return !dimsAttribute(opName).empty(); }

bool holdsForeign(Type type) { return findForeign(type); }

bool holdsForeign(Attribute attribute) { return findForeign(attribute); }

bool holdsForeign(Operation *op) {
  auto foreign = [](Type type) { return holdsForeign(type); };
  return holdsForeign(op->getAttrDictionary()) || llvm::any_of(op->getOperandTypes(), foreign) ||
         llvm::any_of(op->getResultTypes(), foreign);
}

} // namespace tlsp

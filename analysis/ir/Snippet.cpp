#include "analysis/ir/Snippet.h"

#include "analysis/syntax/Lexing.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/OpImplementation.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/SourceMgr.h"

namespace tlsp {

/// MLIR's parser calls these on the ops that a snippet is wrapped in. Each takes what it wants and
/// then fails, which ends the parse before MLIR objects to the values that are still undefined.
struct SnippetHooks {
  static inline thread_local Snippet *current = nullptr;

  static StringRef defaultDialect() { return current ? current->defaultDialect : ""; }

  static Attribute injected(StringRef number) {
    size_t index = 0;
    return !current || number.getAsInteger(10, index) || index >= current->injected.size()
               ? Attribute()
               : current->injected[index];
  }

  static ParseResult parse(OpAsmParser &parser, OperationState &state) {
    if (!current)
      return failure();
    if (current->regionHook) {
      Region &region = *state.addRegion();
      if (succeeded(parser.parseRegion(region)))
        current->regionHook(region, parser.getCurrentLocation());
      region.dropAllReferences();
      return failure();
    }
    Type type;
    if (failed(parser.parseOptionalColon()))
      current->finished = succeeded(parser.parseAttribute(current->taken));
    else if ((current->finished = succeeded(parser.parseType(type))))
      current->taken = TypeAttr::get(type);
    return failure();
  }
};

namespace {

constexpr size_t kLongestMessage = 2000;

struct TakeOp : Op<TakeOp, OpTrait::VariadicRegions, OpAsmOpInterface::Trait> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(TakeOp)
  using Op::Op;
  static StringRef getOperationName() { return "tlsp_read.take"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
  static StringRef getDefaultDialect() { return SnippetHooks::defaultDialect(); }
  static ParseResult parse(OpAsmParser &parser, OperationState &state) {
    return SnippetHooks::parse(parser, state);
  }
};

struct SnippetDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SnippetDialect)
  static StringRef getDialectNamespace() { return "tlsp_read"; }
  explicit SnippetDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<SnippetDialect>()) {
    addOperations<TakeOp>();
  }

  Type parseType(DialectAsmParser &parser) const override {
    auto type = dyn_cast_or_null<TypeAttr>(SnippetHooks::injected(parser.getFullSymbolSpec()));
    return type ? type.getValue() : Type();
  }

  Attribute parseAttribute(DialectAsmParser &parser, Type type) const override {
    StringRef spec = parser.getFullSymbolSpec();
    bool isResource = spec.consume_front("resource ");
    Attribute value = SnippetHooks::injected(spec);
    if (!isResource || !value)
      return value;
    auto shaped = dyn_cast_or_null<ShapedType>(type);
    if (!shaped) {
      parser.emitError(parser.getNameLoc(), "`dense_resource` expected a shaped type");
      return {};
    }
    auto entry = resources.find(value);
    if (entry == resources.end()) {
      auto &blobs = DenseResourceElementsHandle::getManagerInterface(getContext());
      entry = resources.try_emplace(value, blobs.insert(cast<StringAttr>(value).getValue())).first;
    }
    return DenseResourceElementsAttr::get(shaped, entry->second);
  }

  mutable DenseMap<Attribute, DenseResourceElementsHandle> resources;
};

} // namespace

void loadSnippetDialect(MLIRContext &context) { context.getOrLoadDialect<SnippetDialect>(); }

Range tokenAt(StringRef text, Offset offset) {
  char c = charAt(text, offset);
  if (c == '"')
    return {offset, stringEnd(text, offset)};
  if (StringRef("%^#!@").contains(c))
    return {offset, nameEnd(text, offset)};
  Offset end = wordEnd(text, offset);
  if (end == offset && offset < text.size() && !isLineBreak(c))
    while ((charAt(text, ++end) & 0xC0) == 0x80) {
    }
  return {offset, end};
}

std::string messageOf(const Diagnostic &diagnostic) {
  std::string message = diagnostic.str();
  if (message.size() > kLongestMessage)
    message = message.substr(0, kLongestMessage) + "...";
  return message;
}

void Snippet::defineAlias(StringRef name, Attribute value) {
  (prelude += name) +=
      (" = " + Twine(name[0]) + "tlsp_read<" + Twine(injected.size()) + "> ").str();
  injected.push_back(value);
}

void Snippet::copy(Range range) {
  pieces.push_back({text.size(), range});
  text += slice(document, range);
}

void Snippet::write(StringRef literal) { text += literal; }

void Snippet::writeResource(StringRef name) {
  text += ("#tlsp_read<resource " + Twine(injected.size()) + ">").str();
  injected.push_back(StringAttr::get(&context, name.trim('"')));
}

void Snippet::run(StringRef before, StringRef after, Problems &problems) {
  size_t shift = prelude.size() + before.size();
  text.insert(0, prelude + before.str()) += after;
  // MLIR's lines and columns cannot be traced back across a carriage return.
  llvm::replace(text, '\r', '\n');
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, "snippet"), SMLoc());

  auto offsetOf = [&](SMLoc place) -> Offset {
    size_t at = place.getPointer() - text.data();
    auto *piece = llvm::partition_point(pieces, [&](Piece p) { return p.start + shift <= at; });
    if (piece-- == pieces.begin())
      return home.begin;
    return piece->source.begin + std::min<size_t>(at - shift - piece->start, piece->source.size());
  };
  auto offsetOfLocation = [&](Location location) {
    auto place = dyn_cast<FileLineColLoc>(location);
    SMLoc found = place && place.getFilename() == "snippet"
                      ? sources.FindLocForLineAndColumn(1, place.getLine(), place.getColumn())
                      : SMLoc();
    return found.isValid() ? offsetOf(found) : home.begin;
  };
  auto rangeOf = [&](Location location) {
    return tokenAt(document.take_front(home.end), offsetOfLocation(location));
  };
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    if (finished || diagnostic.getSeverity() != DiagnosticSeverity::Error || !problems.empty())
      return;
    problems.push_back({rangeOf(diagnostic.getLocation()), messageOf(diagnostic)});
    for (Diagnostic &note : diagnostic.getNotes())
      problems.back().related.push_back({rangeOf(note.getLocation()), messageOf(note)});
  });

  std::optional<AsmParserState> tracked;
  AsmParserState *state =
      takeOps && StringRef(text).drop_front(shift).contains('{') ? &tracked.emplace() : nullptr;
  auto onRegion = [&](Region &region, SMLoc next) {
    // Otherwise a stray `}` closed the wrapper early.
    if (next.getPointer() != text.data() + text.size()) {
      problems.push_back({tokenAt(document, offsetOf(next)), "unexpected text after a `}`"});
      return;
    }
    finished = true;
    takeOps({region, state, offsetOf, offsetOfLocation});
  };
  if (takeOps)
    regionHook = onRegion;
  llvm::SaveAndRestore active(SnippetHooks::current, this);
  Block block;
  ParserConfig config(&context, /*verifyAfterParse=*/false);
  finished |= succeeded(parseAsmSourceFile(sources, &block, config, state));
  if (!finished && problems.empty())
    problems.push_back(
        {tokenAt(document, home.begin), "MLIR cannot parse this, and gives no reason"});
}

bool Snippet::parseOps(StringRef dialect, Problems &problems, function_ref<void(Parsed)> take) {
  defaultDialect = dialect;
  takeOps = take;
  run("tlsp_read.take {\n", "\n}", problems);
  return finished;
}

Attribute Snippet::parseAlias(StringRef name, Problems &problems) {
  run("\n", ("\ntlsp_read.take " + Twine(name[0] == '!' ? ": " : "") + name).str(), problems);
  return finished ? taken : Attribute();
}

Type Snippet::parseLeadingType() {
  Problems ignored;
  run("tlsp_read.take : ", "", ignored);
  return finished ? cast<TypeAttr>(taken).getValue() : Type();
}

void Snippet::parseFile(Problems &problems) { run("", "", problems); }

} // namespace tlsp

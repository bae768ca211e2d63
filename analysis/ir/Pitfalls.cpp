#include "analysis/ir/Pitfalls.h"

#include "analysis/ir/Snippet.h"
#include "analysis/syntax/Lexing.h"
#include "llvm/ADT/StringSwitch.h"

namespace tlsp {
namespace {

/// A statement's text before its first region.
struct Header {
  StringRef text;
  Offset begin;

  /// Past the word `word`, outside comments and strings.
  std::optional<Offset> after(StringRef word, Offset from = 0) const {
    std::optional<Offset> found;
    forEachCode(text, {begin, Offset(text.size())}, [&](Range code) {
      StringRef head = text.take_front(code.end);
      for (size_t at = std::max(code.begin, from);
           !found && (at = head.find(word, at)) != StringRef::npos; ++at)
        if (!isWordChar(charAt(text, at - 1)) && !isWordChar(charAt(text, at + word.size())))
          found = at + word.size();
    });
    return found;
  }

  /// The start of the value in `key = value`.
  std::optional<Offset> valueOf(StringRef key) const {
    std::optional<Offset> end = after(key);
    if (!end || charAt(text, *end = skipTrivia(text, *end)) != '=')
      return std::nullopt;
    return skipTrivia(text, *end + 1);
  }

  Problem error(Offset at, const Twine &message) const {
    return {tokenAt(text, at), message.str()};
  }
};

using Found = std::optional<Problem>;

Found checkList(const Header &header, StringRef key) {
  std::optional<Offset> end = header.after(key);
  if (!end)
    return std::nullopt;
  std::optional<Offset> value = header.valueOf(key);
  if (!value)
    return header.error(*end - key.size(), "expected `= [` after `" + key + "`");
  if (charAt(header.text, *value) != '[')
    return header.error(*end - key.size(), "expected `[` after `" + key + " =`");
  StringRef items = header.text.slice(*value, groupEnd(header.text, *value));
  auto isInteger = [](StringRef item) {
    int64_t number = 0;
    return !item.trim().getAsInteger(item.contains('x') ? 0 : 10, number);
  };
  if (items.contains("//") ||
      (items.consume_front("[") && items.consume_back("]") &&
       (items.trim().empty() || llvm::all_of(llvm::split(items, ','), isInteger))))
    return std::nullopt;
  return header.error(*value, "expected integers between commas, and then `]`");
}

/// The element types in `ins(... : types)`, as far as they are spelled out.
SmallVector<StringRef> inputElementTypes(const Header &header, bool &unranked) {
  SmallVector<StringRef> elements;
  std::optional<Offset> open = header.after("ins");
  if (!open || charAt(header.text, *open) != '(')
    return elements;
  StringRef list = header.text.slice(*open, groupEnd(header.text, *open)).split(':').second;
  while ((list = list.ltrim(", \t\r\n")).consume_front("tensor<") ||
         list.consume_front("memref<")) {
    unranked |= list.starts_with("*");
    StringRef element = list.ltrim("0123456789x?*").take_while(llvm::isAlnum);
    elements.push_back(element);
    for (int depth = 1; depth && !list.empty(); list = list.drop_front())
      depth += (list[0] == '<') - (list[0] == '>');
  }
  return elements;
}

Found checkElementwise(const Header &header, Range name) {
  Offset next = skipTrivia(header.text, name.end);
  auto kindAt = [&](Offset open) {
    return header.text.slice(open + 1, wordEnd(header.text, open + 1));
  };
  bool isShort = charAt(header.text, next) == '<';
  std::optional<Offset> open = isShort ? next : header.after("linalg.elementwise_kind");
  if (!open)
    return std::nullopt;
  StringRef kind = kindAt(*open);
  if (llvm::is_contained<StringRef>({"sin", "cos", "tan"}, kind))
    return Problem{tokenAt(header.text, *open + 1),
                   ("the kind `" + kind +
                    "` is newer than MLIR 22, so this op is not checked or "
                    "rewritten; here it would be a `linalg.generic` with `math." +
                    kind + "`")
                       .str(),
                   Problem::Level::Warning};
  if (isShort)
    return header.error(next, "`<" + kind +
                                  ">` is the spelling of a newer MLIR; in MLIR 22 write "
                                  "`kind=#linalg.elementwise_kind<" +
                                  kind + ">`");

  bool unranked = false;
  SmallVector<StringRef> elements = inputElementTypes(header, unranked);
  if (unranked)
    return header.error(name.begin, "`linalg.elementwise` needs operands of known rank");
  if (elements.empty() || kind == "select")
    return std::nullopt;
  StringRef element = elements[0];
  bool isFloat = element.starts_with("f") || element == "bf16";
  bool isInteger = element.size() > 1 && element[0] == 'i' && llvm::isDigit(element[1]);
  bool onIntegers =
      llvm::is_contained<StringRef>({"add", "sub", "mul", "div", "div_unsigned", "max_signed",
                                     "min_signed", "max_unsigned", "min_unsigned"},
                                    kind);
  bool onFloats =
      llvm::is_contained<StringRef>({"exp", "log", "abs", "ceil", "floor", "negf", "reciprocal",
                                     "round", "sqrt", "rsqrt", "square", "tanh", "erf", "powf"},
                                    kind);
  if (element == "index" || (isInteger && onFloats) || (isFloat && kind == "div_unsigned") ||
      (element == "i1" && onIntegers && (kind == "sub" || kind.starts_with("div"))))
    return header.error(*open + 1, "the kind `" + kind + "` is not defined on `" + element + "`");
  return std::nullopt;
}

Found checkLinalg(const Header &header, StringRef op, Range name) {
  if (op == "elementwise")
    return checkElementwise(header, name);
  if (op == "transpose")
    return checkList(header, "permutation");
  if (op == "reduce" || op == "map") {
    if (charAt(header.text, skipTrivia(header.text, name.end)) == '{' && !header.after("outs"))
      return header.error(name.begin, "expected `ins(...)` and `outs(...)`");
  }
  if (op == "broadcast" || op == "reduce")
    return checkList(header, "dimensions");
  if (std::optional<Offset> list =
          op == "generic" ? header.valueOf("iterator_types") : std::nullopt)
    if (Offset first = skipTrivia(header.text, *list + 1);
        llvm::isDigit(charAt(header.text, first)))
      return header.error(first, "expected `\"parallel\"` or `\"reduction\"`");
  if (std::optional<Offset> list =
          op.ends_with("matmul") ? header.valueOf("indexing_maps") : std::nullopt)
    if (charAt(header.text, skipTrivia(header.text, *list + 1)) == ']')
      return header.error(*list, "expected three indexing maps");
  return std::nullopt;
}

/// The first four bytes of a blob are its alignment.
Found checkBlobs(const Header &header) {
  StringRef text = header.text;
  std::optional<Offset> from = header.after("dialect_resources");
  Offset until = header.after("external_resources", from.value_or(0)).value_or(text.size());
  for (size_t at = from.value_or(until); (at = text.find('"', at)) < until;
       at = stringEnd(text, at)) {
    uint32_t swapped = 0;
    if (text.substr(at + 1, 2) == "0x" && !text.substr(at + 3, 8).getAsInteger(16, swapped) &&
        !llvm::isPowerOf2_32(llvm::byteswap(swapped)))
      return Problem{
          {Offset(at), Offset(at + 11)},
          "a blob starts with its alignment in four bytes, which must be a power of two"};
  }
  return std::nullopt;
}

} // namespace

Found findPitfall(StringRef text, const Statement &statement) {
  Header header{text.take_front(statement.header().end), statement.begin()};
  if (statement.kind == Statement::Kind::Metadata)
    return checkBlobs(header);
  if (header.text.drop_front(header.begin).contains("array<index"))
    if (std::optional<Offset> after = header.after("array<index"))
      return header.error(*after - 5, "an `array` holds integers or floats, not `index`");
  StringRef op = statement.name(text);
  if (std::optional<Offset> end = op == "gpu.barrier" ? header.after("memfence") : std::nullopt)
    return header.error(*end - 8,
                        "`memfence` is from a newer MLIR; in MLIR 22 write `gpu.barrier` alone");
  if (std::optional<Offset> end =
          op.starts_with("memref.alloc") ? header.after("alignment") : std::nullopt;
      end && header.text.take_front(*end - 9).rtrim().ends_with(")"))
    return header.error(
        *end - 9, "this is the spelling of a newer MLIR; in MLIR 22 write `{alignment = ...}`");
  if (op.consume_front("linalg.") && !statement.isGeneric(text))
    return checkLinalg(header, op, statement.nameRange());
  return std::nullopt;
}

std::optional<std::string> describeRemoved(StringRef opName) {
  StringRef successor =
      llvm::StringSwitch<StringRef>(opName)
          .Case("tensor.pack", "`linalg.pack`")
          .Case("tensor.unpack", "`linalg.unpack`")
          .Case("linalg.init_tensor", "`tensor.empty`")
          .Case("linalg.pad_tensor", "`tensor.pad`")
          .Case("vector.splat", "`vector.broadcast %x : T to vector<...>`")
          .Case("vector.extractelement", "`vector.extract`")
          .Case("vector.insertelement", "`vector.insert`")
          .Case("vector.matrix_multiply", "`llvm.intr.matrix.multiply`")
          .Case("vector.flat_transpose", "`llvm.intr.matrix.transpose`")
          .Case("vector.warp_execute_on_lane_0", "`gpu.warp_execute_on_lane_0`")
          .Cases({"linalg.elemwise_unary", "linalg.elemwise_binary"},
                 "`linalg.elementwise kind=#linalg.elementwise_kind<...>`")
          .Cases({"linalg.matmul_transpose_a", "linalg.matmul_transpose_b"},
                 "`linalg.matmul` with `indexing_maps`")
          .Cases({"linalg.batch_matmul_transpose_a", "linalg.batch_matmul_transpose_b"},
                 "`linalg.batch_matmul` with `indexing_maps`")
          .Case("linalg.matmul_unsigned", "`linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}`")
          .Case("arith.maxf", "`arith.maximumf`")
          .Case("arith.minf", "`arith.minimumf`")
          .Case("scf.foreach_thread", "`scf.forall`")
          .Case("scf.reduce_return", "`scf.reduce.return`")
          .Case("bufferization.to_memref", "`bufferization.to_buffer`")
          .Case("memref.tensor_store", "`bufferization.materialize_in_destination`")
          .Cases({"tosa.div", "tosa.int_div"}, "`tosa.intdiv`")
          .Case("llvm.mlir.null", "`llvm.mlir.zero`")
          .Default("");
  if (successor.empty())
    return std::nullopt;
  return ("`" + opName + "` is from an older MLIR; in MLIR 22 write " + successor).str();
}

} // namespace tlsp

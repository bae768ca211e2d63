// Hovers: on an op its rewrites, what it computes and its documentation; on a name or a type what
// it stands for.

#include "analysis/describe/Facts.h"
#include "analysis/describe/IndexNotation.h"
#include "analysis/describe/OpDocs.h"
#include "analysis/ir/Builder.h"
#include "analysis/ir/Placeholders.h"
#include "analysis/syntax/Lexing.h"
#include "analysis/syntax/Scopes.h"
#include "mlir/IR/Matchers.h"
#include "server/Diff.h"
#include "server/lsp/Markup.h"
#include "server/lsp/Target.h"
#include "server/wire/Uri.h"

namespace tlsp {
namespace {

constexpr size_t kLongestLine = 300, kMostLines = 60;

std::string clipped(StringRef text) {
  std::string result;
  size_t count = 0;
  for (StringRef line : llvm::split(text.rtrim(), '\n')) {
    if (++count > kMostLines)
      return result + "...";
    line = line.rtrim('\r');
    result += line.size() > kLongestLine ? (line.take_front(kLongestLine) + "...\n").str()
                                         : line.str() + "\n";
  }
  return result;
}

void describeRewrite(const Request &request, const Finding &finding, Statement &statement,
                     Markup &out) {
  const Rule &rule = *finding.rule;
  std::string reason = finding.text;
  if (finding.applies()) {
    auto edits = request.engine.edits(request.document, rule, statement, Gating::None);
    if (edits) {
      out.text(finding.text + " (`" + rule.id + "`)", /*bold=*/true);
      std::string argument =
          percentEncode(dump(Json::array({Target{{&rule}, finding.range.begin}.json(request)})));
      if (request.client.commands && request.client.markdown)
        out.trusted("[Preview](command:tensorLsp.preview?" + argument +
                    ") · [Apply](command:tensorLsp.apply?" + argument + ")");
      // Last, since an editor cuts a tall hover off.
      std::string diff = unifiedHunks(request.text(), *edits, 0);
      return out.code("diff", clipped(StringRef(diff).split('\n').second));
    }
    reason = llvm::toString(edits.takeError());
  }
  out.text("`" + rule.id + "` does not apply: " + reason);
}

void describeComputation(StringRef text, Operation *op, Markup &out) {
  std::optional<Computation> computation = computationOf(text, op);
  if (!computation)
    return;
  out.code("text", computation->formula);
  SmallVector<std::string> operands, loops, cost;
  for (auto &[letter, value] : computation->operands)
    operands.push_back(letter + " is `" + spellingOf(text, value) + "`");
  for (auto &[letter, extent] : computation->loops)
    loops.push_back(letter + " = " + (extent < 0 ? "?" : std::to_string(extent)));
  out.text(llvm::join(operands, ", ") +
           (loops.empty() ? "" : "; loops: " + llvm::join(loops, ", ")));
  if (computation->operations.value_or(0))
    cost.push_back(withCommas(*computation->operations) +
                   (computation->onFloats ? " FLOPs" : " operations"));
  if (computation->bytes)
    cost.push_back(describeBytes(*computation->bytes) + " of operands");
  out.text(llvm::join(cost, ", "));
}

void describeOp(const Request &request, Statement &statement, Markup &out) {
  for (const Rule *rule : allRules()) {
    Severity severity = request.file.config.severityOf(*rule);
    Finding finding = severity == Severity::Off
                          ? Finding{rule, {}}
                          : request.engine.find(request.document, *rule, statement);
    if (finding.kind == Verdict::Kind::Refused || (finding.applies() && severity >= Severity::Hint))
      describeRewrite(request, finding, statement, out);
  }
  out.separator();

  Operation *op = opOf(statement);
  StringRef name =
      op && !isOpaque(op) ? op->getName().getStringRef() : statement.name(request.text());
  OpDoc doc = docOf(name);
  bool isForeign = name.contains('.') && request.document.reader().isForeign(name);
  out.text("`" + name + "`" +
           (!doc.summary.empty() ? ": " + doc.summary.str()
            : isForeign          ? " is not built in, so it is not checked."
                                 : ""));
  if (op && !isOpaque(op) && !statement.symbol() && isSound(statement)) {
    describeComputation(request.text(), op, out);
    if (std::optional<uint64_t> count = tripCount(op))
      out.text("Trip count: " + withCommas(*count));
  }
  out.separator();
  out.trusted(doc.details);
}

/// The type of a value that an opaque op defines, from how it is declared or used.
Type inferredType(const Request &request, Mention definition, Value value) {
  StringRef text = request.text();
  Statement &statement = *definition.statement;
  if (definition.index >= statement.resultNames)
    return declaredType(request.document.reader(), text, definition);
  for (Operation *user : value.getUsers())
    if (isa<ViewOp>(user))
      return user->getResult(0).getType();
  return value.getType();
}

void describeValue(const Request &request, Mention mention, Mention definition, Markup &out) {
  StringRef text = request.text();
  auto [number, end] = resultNumber(text, mention.range().end);
  Value value = valueNamed(text, definition, number);
  Type type = value ? value.getType() : Type();
  if (!type || isa<NoneType>(type))
    type = value || definition.index >= definition.statement->resultNames
               ? inferredType(request, definition, value)
               : type;
  std::string name = text.slice(mention.range().begin, end).str();
  if (!type || isa<NoneType>(type)) {
    out.code("mlir", clipped(slice(text, definition.statement->header())));
    return;
  }
  out.code("mlir", name + " : " + abridged(type));
  out.text(describeShape(type));
  if (Attribute constant; value && value.getDefiningOp() && isSound(*definition.statement) &&
                          matchPattern(value, m_Constant(&constant)))
    out.code("mlir", abridged(constant));
  Statement &source = *definition.statement;
  StringRef op = (source.kind == Statement::Kind::Label ? *source.owner() : source).name(text);
  out.text((definition.index < source.resultNames ? "Result of `" : "Argument of `") + op +
           "`, line " + Twine(request.document.text().lineOf(definition.range().begin) + 1));
}

void describeName(const Request &request, Mention mention, Markup &out) {
  Mention definition = definitionOf(request.tree(), mention);
  if (!definition)
    return;
  if (mention.ref().sigil == '%')
    return describeValue(request, mention, definition, out);
  Statement &source = *definition.statement;
  Attribute value = source.kind == Statement::Kind::Alias && source.reading
                        ? source.reading->extras().aliasValue
                        : Attribute();
  if (!value)
    return out.code("mlir", clipped(slice(request.text(), source.header()).rtrim("{ ")));
  out.code("mlir", slice(request.text(), mention.range()).str() + " = " + abridged(value));
  if (auto type = dyn_cast<TypeAttr>(value))
    out.text(describeShape(type.getValue()));
}

/// The innermost `tensor<...>`, `memref<...>` or `vector<...>` around the cursor.
std::optional<Range> describeType(const Request &request, Statement &statement, Offset cursor,
                                  Markup &out) {
  constexpr Offset kLongestType = 512;
  StringRef text = request.text().take_front(std::min(statement.end(), cursor + kLongestType));
  for (Offset at = cursor + 1;
       at-- > std::max(statement.begin(), cursor - std::min(cursor, kLongestType));) {
    if (!llvm::is_contained<StringRef>({"tensor<", "memref<", "vector<"}, text.substr(at, 7)) ||
        charAt(text, at - 1) == 'v')
      continue;
    auto alias = [&](const Ref &ref) { return aliasValue(statement, ref); };
    Range range{at, groupEnd(text, at + 6)};
    if (Type type = range.end >= cursor
                        ? request.document.reader().readType({text, statement, alias}, at)
                        : Type()) {
      out.code("mlir", abridged(type));
      out.text(describeShape(type));
      return range;
    }
  }
  return std::nullopt;
}

} // namespace

Reply hover(const Request &request) {
  Offset cursor = request.cursor();
  request.document.program();
  request.file.visit(cursor);
  Markup out(request.client.markdown);
  Statement &statement = request.tree().statementAt(cursor);
  std::optional<Range> range;
  if (Mention mention = request.tree().mentionAt(cursor)) {
    describeName(request, mention, out);
    range = mention.range();
  } else if (statement.nameLength && statement.nameRange().touches({cursor, cursor})) {
    describeOp(request, statement, out);
    range = statement.nameRange();
  } else if (statement.parent) {
    range = describeType(request, statement, cursor, out);
  }
  return out.empty() ? Json()
                     : Json{{"contents", out.json()}, {"range", request.positions.json(*range)}};
}

} // namespace tlsp

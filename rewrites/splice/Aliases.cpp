#include "rewrites/splice/Aliases.h"

#include "analysis/syntax/Lexing.h"

namespace tlsp {
namespace {

/// Files with debug locations have thousands of aliases, and none of those is a map.
constexpr size_t kMostAliasesSearched = 512;

bool standsAlone(StringRef text, size_t at, size_t size) {
  char before = charAt(text, at - 1);
  // The element type of `tensor<4xf32>` follows an `x`.
  bool afterShape = before == 'x' && StringRef("0123456789?]*").contains(charAt(text, at - 2));
  return (afterShape || !(isWordChar(before) || StringRef("%#!@^").contains(before))) &&
         !isWordChar(charAt(text, at + size)) && charAt(text, at + size) != '<';
}

} // namespace

void Aliases::add(StringRef name, Attribute value) {
  std::string printed;
  llvm::raw_string_ostream out(printed);
  if (name.starts_with("!"))
    out << cast<TypeAttr>(value).getValue();
  else if (!isa<LocationAttr, IntegerAttr, FloatAttr, StringAttr, UnitAttr, TypeAttr,
                SymbolRefAttr>(value))
    out << value;
  if (!printed.empty() && llvm::none_of(known, [&](auto &entry) { return entry.first == printed; }))
    known.emplace_back(std::move(printed), name);
}

Aliases::Aliases(Document &document, Statement &place, ArrayRef<Statement *> sources)
    : text(document.str()), place(place) {
  llvm::SmallDenseSet<NameId> seen;
  for (Statement *source : sources)
    source->forEachMention([&](Mention mention) {
      const Ref &ref = mention.ref();
      if ((ref.sigil == '#' || ref.sigil == '!') && ref.role == Ref::Role::Use &&
          seen.insert(ref.name).second)
        if (Attribute value = aliasValue(place, ref).value_or(Attribute()))
          add(slice(text, mention.range()), value);
    });
}

void Aliases::addMapsOf(Operation *op) {
  llvm::SmallDenseSet<Attribute> wanted;
  AttrTypeWalker walker;
  walker.addWalk([&](Attribute each) {
    if (isa<AffineMapAttr, IntegerSetAttr>(each))
      wanted.insert(each);
  });
  walker.walk(op->getAttrDictionary());
  for (Value value :
       llvm::concat<Value>(ValueRange(op->getOperands()), ValueRange(op->getResults())))
    walker.walk(value.getType());
  for (Statement *top :
       ArrayRef(place.section().bodies[0]->statements).take_front(kMostAliasesSearched)) {
    if (wanted.empty() || top->begin() > place.begin())
      break;
    if (top->kind == Statement::Kind::Alias && !top->refs.empty())
      if (Attribute value = top->reading->extras().aliasValue; value && wanted.erase(value))
        add(slice(text, Mention{top, 0}.range()), value);
  }
}

std::string Aliases::abbreviate(Operation *op, StringRef printed) {
  if (printed.contains("affine_"))
    addMapsOf(op);
  llvm::sort(known, [](auto &a, auto &b) {
    return std::pair(b.first.size(), a.second) < std::pair(a.first.size(), b.second);
  });
  std::string result = printed.str();
  for (const auto &[value, name] : known) {
    std::vector<Edit> edits;
    Offset free = 0;
    forEachCode(result, {0, Offset(result.size())}, [&](Range code) {
      for (size_t at = std::max(code.begin, free); (at = result.find(value, at)) < code.end; ++at)
        if (at >= free && standsAlone(result, at, value.size()))
          edits.push_back({{Offset(at), free = at + value.size()}, name.str()});
    });
    if (!edits.empty())
      result = applyEdits(result, edits);
  }
  return result;
}

} // namespace tlsp

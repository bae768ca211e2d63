#include "analysis/describe/OpDocs.h"

#include "llvm/ADT/StringMap.h"

asm(".pushsection .rodata\n"
    "tlspOpDocs: .incbin \"" OP_DOCS "\"\n"
    "tlspOpDocsEnd:\n"
    ".popsection");
extern "C" const char tlspOpDocs[], tlspOpDocsEnd[];

namespace tlsp {
namespace {

constexpr llvm::StringLiteral kHeading = "\n### `";

llvm::StringMap<StringRef> indexPages() {
  llvm::StringMap<StringRef> pages;
  StringRef rest = StringRef(tlspOpDocs, tlspOpDocsEnd - tlspOpDocs).split(kHeading).second;
  while (!rest.empty()) {
    auto [page, next] = rest.split(kHeading);
    pages.try_emplace(page.split('`').first, page.split('\n').second);
    rest = next;
  }
  return pages;
}

} // namespace

OpDoc docOf(StringRef opName) {
  static const llvm::StringMap<StringRef> pages = indexPages();
  StringRef page = pages.lookup(opName).ltrim();
  OpDoc doc;
  if (page.starts_with("_")) {
    auto [summary, rest] = page.drop_front().split("_\n");
    doc.summary = summary;
    page = rest;
  }
  // The generated lists and tables that follow repeat the syntax.
  for (StringRef end : {"\nTraits: `", "\nInterfaces: `",
                        "\n#### Attributes:", "\n#### Operands:", "\n#### Results:"})
    page = page.split(end).first;
  doc.details = page.trim();
  return doc;
}

} // namespace tlsp

// A syntax tree as text, so that two can be compared.
#pragma once

#include "analysis/syntax/Tree.h"
#include "llvm/Support/raw_ostream.h"

namespace tlsp::test {

inline std::string outlineOf(const Tree &tree) {
  std::string text;
  llvm::raw_string_ostream out(text);
  for (const Section &section : tree.sections())
    section.root->walk([&](Statement &statement) {
      out << statement.begin() << "-" << statement.end() << " kind " << int(statement.kind) << " '"
          << statement.name(tree.str()) << "'";
      for (const Ref &ref : statement.refs)
        out << " " << ref.sigil << ref.offset << "+" << ref.length << "/" << int(ref.role);
      for (auto &body : statement.bodies)
        out << " {" << body->range().begin << "-" << body->range().end << " " << body->missingOpen
            << body->missingClose << "}";
      out << "\n";
    });
  return text;
}

} // namespace tlsp::test

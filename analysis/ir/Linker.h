// Connects a statement's ops to the values that its names refer to.
#pragma once

#include "analysis/ir/Reading.h"
#include "analysis/syntax/Scopes.h"

namespace tlsp {

class Linker {
public:
  Linker(Reader &reader, StringRef text) : reader(reader), text(text) {}

  /// Sets the operands afresh. Reports names that are undefined, defined twice or of the wrong
  /// type; the operand is then a view, so that the op is well formed all the same.
  void link(Statement &statement, Problems &problems);

  /// Erases the views that `link` made for the statement.
  static void dropViews(Reading &reading);

private:
  void linkOpaque(Statement &statement, Problems &problems);
  Value operandFor(Statement &statement, Mention use, unsigned number, Type type,
                   Problems &problems);
  Candidate resolve(Statement &statement, NameId name);
  Value valueOf(Candidate definition, unsigned number);
  void checkUnique(Statement &statement, Mention definition, Problems &problems);
  void checkLocation(Statement &statement, Mention alias, Problems &problems);

  Reader &reader;
  StringRef text;
  SmallVector<Mention, 32> mentions;
  SmallVector<Value, 8> values;
};

} // namespace tlsp

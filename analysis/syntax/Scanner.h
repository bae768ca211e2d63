// Cuts any text into nested statements. It knows no dialect and never fails.
#pragma once

#include "analysis/syntax/Statement.h"

namespace tlsp {

inline constexpr unsigned kMaxNesting = 1000;

class Scanner {
public:
  /// `text` ends where the section does. Where the section's braces do not add up (`balance` is not
  /// 0), indentation decides which ones are missing.
  Scanner(StringRef text, StatementPool &pool, int balance = 0)
      : text(text), pool(pool), balance(balance) {}

  /// Appends the statements of `body` from `from` on to `found`, until the body ends or `stop`
  /// accepts the start of one. Returns where it stopped.
  Offset scan(Body &body, Offset from, std::vector<Statement *> &found,
              function_ref<bool(Offset)> stop = nullptr);

  /// Scans `old` again, but steps over its one body if that is found where it was.
  Statement *scanShell(const Statement &old);

private:
  struct Progress;

  Statement *scanStatement(Body &parent, Offset begin);
  void scanHead(Progress &progress);
  void scanTail(Progress &progress);
  bool crossLineBreak(Progress &progress);
  bool scanName(Progress &progress);
  void scanString(Progress &progress);
  void scanBody(Progress &progress, bool missingOpen);
  void addRef(Progress &progress, Offset end, Ref::Role role);
  void assignRoles(Progress &progress);
  bool lacksOpeningBrace(const Progress &progress, Offset next) const;
  bool endsByIndentation(const Body &body, Offset at);
  bool isClosedFurtherOut(Offset open, size_t indent);
  bool isStrayBrace(const Body &body, ArrayRef<Statement *> found, Offset at) const;
  size_t indentOf(Offset at) const;

  StringRef text;
  StatementPool &pool;
  int balance;
  unsigned nesting = 0;
  /// From the first brace that was asked about on.
  std::optional<DenseMap<Offset, Offset>> bracePairs;
  /// The body that `scanShell` steps over.
  std::optional<Range> skipped;
  /// The refs of the statements that are being scanned, the innermost last.
  std::vector<Ref> pending;
};

} // namespace tlsp

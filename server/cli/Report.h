// Findings as a compiler would print them, as JSON and as SARIF.
#pragma once

#include "analysis/Problem.h"
#include "server/cli/Options.h"

namespace tlsp {

struct Entry {
  Problem problem;
  /// Null for what MLIR reports.
  const Rule *rule = nullptr;
  Severity severity = Severity::Error;

  static Entry of(Problem problem);
};

/// One file's part of the report. For JSON and SARIF, array elements that each end in a comma.
std::string formatEntries(Options::Format format, StringRef path, const Text &text,
                          ArrayRef<Entry> entries, bool colour);

/// The whole JSON or SARIF report, from the parts of all files.
std::string wrapReport(Options::Format format, StringRef parts);

/// A patch with its added and removed lines in colour.
std::string colourPatch(StringRef patch);

/// Whether the descriptor is a terminal, and the user has not asked for plain text.
bool wantsColour(int descriptor);

} // namespace tlsp

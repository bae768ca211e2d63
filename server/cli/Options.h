// The command line's arguments.
#pragma once

#include "rewrites/Rule.h"
#include "llvm/Support/Error.h"

namespace tlsp {

enum ExitStatus {
  Fine = 0,
  InputHasErrors = 1,
  ResultsDiffer = 1,
  BadUsageOrIo = 2,
  CannotRun = 3
};

struct Options {
  enum class Command { Serve, Check, Fix, Rules, Explain, Verify, Help, Version };
  enum class Format { Text, Json, Sarif };

  Command command = Command::Serve;
  std::vector<std::string> operands;
  /// Empty for the configured ones.
  SmallVector<const Rule *> rules;
  Format format = Format::Text;
  std::string function;
  bool strict = false, diff = false, verify = false, pretty = false;
  /// "error", "info" or "verbose".
  std::string log = "error";
};

llvm::Expected<Options> parseOptions(ArrayRef<const char *> arguments);

StringRef usage();

} // namespace tlsp

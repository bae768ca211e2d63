#include "server/cli/Options.h"

#include "server/Config.h"
#include "llvm/ADT/StringSwitch.h"

namespace tlsp {
namespace {

using Command = Options::Command;

llvm::Error misuse(const Twine &message) { return llvm::createStringError(message); }

llvm::Error addRules(Options &options, StringRef list) {
  for (StringRef id : llvm::split(list, ',')) {
    const Rule *rule = findRule(id.trim());
    if (!rule)
      return misuse(describeUnknownRule(id));
    for (const Rule *other : options.rules)
      if (options.command == Command::Fix && undoEachOther(*rule, *other))
        return misuse("`" + other->id + "` and `" + rule->id +
                      "` undo each other; run one after the other");
    options.rules.push_back(rule);
  }
  options.rules = llvm::filter_to_vector(
      allRules(), [&](const Rule *rule) { return llvm::is_contained(options.rules, rule); });
  return llvm::Error::success();
}

llvm::Error setValue(Options &options, StringRef name, StringRef value) {
  if (name == "rule")
    return addRules(options, value);
  if (name == "function")
    options.function = value.ltrim('@');
  if (name == "log") {
    if (!llvm::is_contained<StringRef>({"error", "info", "verbose"}, options.log = value))
      return misuse("--log takes error, info or verbose, not `" + value + "`");
  }
  if (name == "format") {
    if (!llvm::is_contained<StringRef>({"text", "json", "sarif"}, value))
      return misuse("--format takes text, json or sarif, not `" + value + "`");
    options.format = value == "text"   ? Options::Format::Text
                     : value == "json" ? Options::Format::Json
                                       : Options::Format::Sarif;
  }
  return llvm::Error::success();
}

llvm::Error checkOperands(const Options &options) {
  size_t count = options.operands.size();
  switch (options.command) {
  case Command::Check:
  case Command::Fix:
    if (options.command == Command::Fix && count > 1 && llvm::is_contained(options.operands, "-"))
      return misuse("`-` cannot be fixed together with other paths");
    return count ? llvm::Error::success()
                 : misuse("name at least one file or folder, or `-` for standard input");
  case Command::Explain:
    return count != 1                      ? misuse("`explain` takes one rule id")
           : findRule(options.operands[0]) ? llvm::Error::success()
                                           : misuse(describeUnknownRule(options.operands[0]));
  case Command::Verify:
    return count == 2 ? llvm::Error::success()
                      : misuse("`verify` takes two files, BEFORE and AFTER");
  case Command::Serve:
    return count ? misuse("unknown command `" + options.operands[0] + "`") : llvm::Error::success();
  default:
    return count ? misuse("unexpected argument `" + options.operands[0] + "`")
                 : llvm::Error::success();
  }
}

} // namespace

llvm::Expected<Options> parseOptions(ArrayRef<const char *> arguments) {
  Options options;
  options.command = llvm::StringSwitch<Command>(arguments.empty() ? "" : arguments[0])
                        .Case("check", Command::Check)
                        .Case("fix", Command::Fix)
                        .Case("rules", Command::Rules)
                        .Case("explain", Command::Explain)
                        .Case("verify", Command::Verify)
                        .Case("help", Command::Help)
                        .Default(Command::Serve);
  arguments = arguments.drop_front(options.command != Command::Serve);

  bool ignored = false;
  const struct {
    StringRef name;
    Command command;
    /// Null for an option that takes a value.
    bool *flag;
  } known[] = {
      {"rule", Command::Check, nullptr},
      {"format", Command::Check, nullptr},
      {"strict", Command::Check, &options.strict},
      {"rule", Command::Fix, nullptr},
      {"diff", Command::Fix, &options.diff},
      {"verify", Command::Fix, &options.verify},
      {"function", Command::Verify, nullptr},
      {"stdio", Command::Serve, &ignored},
      {"log", Command::Serve, nullptr},
      {"pretty", Command::Serve, &options.pretty},
      {"clientProcessId", Command::Serve, nullptr},
  };
  while (!arguments.empty()) {
    StringRef argument = arguments.consume_front();
    if (argument == "--") {
      llvm::append_range(options.operands, std::exchange(arguments, {}));
      continue;
    }
    if (argument == "-" || !argument.starts_with("-")) {
      options.operands.push_back(argument.str());
      continue;
    }
    auto [name, value] = argument.ltrim('-').split('=');
    if (name == "help" || name == "h" || name == "version") {
      options.command = name == "version" ? Command::Version : Command::Help;
      return options;
    }
    const auto *option = llvm::find_if(
        known, [&](auto &each) { return each.name == name && each.command == options.command; });
    if (option == std::end(known) || (option->flag && !value.empty()))
      return misuse("unknown option `" + argument + "`");
    if (option->flag) {
      *option->flag = true;
      continue;
    }
    if (!argument.contains('=') && arguments.empty())
      return misuse("`" + argument + "` needs a value");
    if (llvm::Error error =
            setValue(options, name, argument.contains('=') ? value : arguments.consume_front()))
      return error;
  }
  if (llvm::Error error = checkOperands(options))
    return error;
  return options;
}

StringRef usage() {
  return R"(tensor-lsp: a language server and command line for MLIR tensor IR.

Usage:
  tensor-lsp [--stdio] [--log error|info|verbose] [--pretty]
      Serve LSP on standard input and output.
  tensor-lsp check [--rule ID,...] [--format text|json|sarif] [--strict] PATH...
      Print errors and suggestions. With --strict, a suggestion fails the check too.
  tensor-lsp fix [--rule ID,...] [--diff] [--verify] PATH...
      Apply rules until nothing changes. --diff prints a patch and writes nothing.
      --verify runs every step before and after, not only those of `canonicalize`.
  tensor-lsp rules
  tensor-lsp explain ID
      List the rules; show one with its example and its conditions.
  tensor-lsp verify [--function NAME] BEFORE AFTER
      Run both versions on the same inputs and compare.
  tensor-lsp --help | --version

A folder is searched for .mlir files, and `-` is standard input.

Exit status: 0 fine; 1 the input has errors, or the results of `verify` differ;
2 bad usage or I/O; 3 `verify` cannot run this code.
)";
}

} // namespace tlsp

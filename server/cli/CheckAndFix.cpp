#include "server/cli/CheckAndFix.h"

#include "rewrites/Fixer.h"
#include "server/Config.h"
#include "server/Diff.h"
#include "server/cli/Files.h"
#include "server/cli/Jobs.h"
#include "server/cli/Report.h"
#include "server/supervision/Heap.h"
#include "server/wire/Frames.h"
#include "llvm/Support/FormatVariadic.h"

#include <csignal>
#include <unistd.h>

namespace tlsp {
namespace {

constexpr size_t kPatchContext = 3;

struct Job {
  const Options &options;
  StringRef path, source;
  const Config &config;
  Engine &engine;
  Document &document;
  StringRef name() const { return path == "-" ? "<stdin>" : path; }
};

JobResult failure(StringRef path, llvm::Error error) {
  return {BadUsageOrIo,
          {},
          ("tensor-lsp: " + path + ": " + llvm::toString(std::move(error)) + "\n").str()};
}

JobResult checkFile(const Job &job) {
  std::vector<Entry> entries;
  for (Problem &problem : job.document.problems())
    entries.push_back(Entry::of(std::move(problem)));
  SmallVector<const Rule *> rules =
      job.options.rules.empty() ? job.config.suggesting() : job.options.rules;
  job.document.tree().forEachStatement(job.document.range(), [&](Statement &statement) {
    for (const Rule *rule : rules) {
      Finding finding = job.engine.find(job.document, *rule, statement);
      Severity severity = job.config.severityOf(*rule);
      if (finding.applies())
        entries.push_back({{finding.range, std::move(finding.text)},
                           rule,
                           severity < Severity::Hint ? Severity::Information : severity});
      else if (finding.fatal)
        entries.push_back(
            Entry::of({finding.range, std::move(finding.text), Problem::Level::Warning}));
    }
  });
  llvm::sort(entries, [](const Entry &a, const Entry &b) { return a.problem < b.problem; });
  bool fails = llvm::any_of(entries, [&](const Entry &entry) {
    return entry.severity == Severity::Error || (job.options.strict && entry.rule);
  });
  return {fails ? InputHasErrors : Fine,
          formatEntries(job.options.format, job.name(), job.document.text(), entries,
                        wantsColour(STDOUT_FILENO)),
          {}};
}

JobResult fixFile(const Job &job) {
  std::vector<Entry> entries;
  for (Problem &problem : job.document.problems())
    if (problem.isError())
      entries.push_back(Entry::of(std::move(problem)));
  JobResult result;
  result.status = entries.empty() ? Fine : InputHasErrors;

  Fixed fixed = fix(job.engine, job.document,
                    job.options.rules.empty() ? job.config.fixing() : job.options.rules,
                    job.document.range(), job.options.verify ? Gating::All : Gating::Canonicalize);
  for (Problem &problem : fixed.refused)
    entries.push_back(Entry::of(std::move(problem)));
  if (!entries.empty())
    result.err = formatEntries(Options::Format::Text, job.name(), Text(job.source), entries,
                               wantsColour(STDERR_FILENO));

  if (job.options.diff) {
    if (std::string hunks = unifiedHunks(job.source, fixed.edits, kPatchContext); !hunks.empty())
      result.out = wantsColour(STDOUT_FILENO) ? colourPatch(patchHeader(job.path) + hunks)
                                              : patchHeader(job.path) + hunks;
    return result;
  }
  std::string contents = applyEdits(job.source, fixed.edits);
  if (job.path == "-") {
    result.out = std::move(contents);
  } else if (contents != job.source) {
    if (llvm::Error error = replaceFile(job.path, job.source, contents))
      return failure((job.path + ": not written").str(), std::move(error));
    result.err += llvm::formatv("{0}: {1} {2} applied\n", job.path, fixed.steps,
                                fixed.steps == 1 ? "rewrite" : "rewrites");
  }
  return result;
}

} // namespace

int runCheckOrFix(const Options &options, const DialectRegistry &extra) {
  // A write past a size limit must fail like any other, not kill the worker.
  std::signal(SIGXFSZ, SIG_IGN);
  int status = Fine;
  bool collects = options.format != Options::Format::Text;
  std::string collected, lastError;
  auto report = [&](JobResult result) {
    status = std::max(status, result.status);
    // A faulty configuration would otherwise be reported for each file below it.
    if (result.err != lastError)
      llvm::errs() << (lastError = result.err);
    if (collects) {
      collected += result.out;
    } else if (!writeAll(STDOUT_FILENO, {result.out})) {
      llvm::errs() << "tensor-lsp: standard output: " << llvm::errnoAsErrorCode().message() << "\n";
      status = BadUsageOrIo;
    }
  };

  std::vector<std::string> failures, files = findFiles(options.operands, failures);
  for (const std::string &message : failures)
    report({BadUsageOrIo, {}, "tensor-lsp: " + message + "\n"});
  if (files.empty() && failures.empty())
    llvm::errs() << "tensor-lsp: no .mlir files found\n";
  // Read here, since a second worker could not read it again.
  std::unique_ptr<llvm::MemoryBuffer> input;
  if (llvm::is_contained(files, "-"))
    if (llvm::Error error = readSource("-").moveInto(input)) {
      report(failure("<stdin>", std::move(error)));
      return status;
    }

  auto work = [&](Tools &tools, size_t index) -> JobResult {
    StringRef path = files[index];
    Config config = Config::forFile(path);
    if (!config.mistakes.empty())
      return {
          BadUsageOrIo, {}, "tensor-lsp: " + llvm::join(config.mistakes, "\ntensor-lsp: ") + "\n"};
    std::unique_ptr<llvm::MemoryBuffer> file;
    if (path != "-")
      if (llvm::Error error = readSource(path).moveInto(file))
        return failure(path, std::move(error));
    StringRef source = (file ? file : input)->getBuffer();
    prepareHeapFor(source);
    Job job{options, path,         source,
            config,  tools.engine, tools.document.emplace(tools.reader, source)};
    return options.command == Options::Command::Check ? checkFile(job) : fixFile(job);
  };
  runJobs(files, extra, work, report);
  if (std::exchange(collects, false))
    report({Fine, wrapReport(options.format, collected), {}});
  return status;
}

} // namespace tlsp

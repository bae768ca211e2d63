#include "server/cli/Report.h"

#include "analysis/syntax/Lexing.h"
#include "server/Config.h"
#include "server/Version.h"
#include "server/wire/Positions.h"
#include "server/wire/Uri.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Locale.h"
#include "llvm/Support/Process.h"

namespace tlsp {
namespace {

/// How much of a long line is shown on each side of a finding.
constexpr Offset kExcerptReach = 160;
constexpr const char *kBold = "\033[1m", *kRed = "\033[1;31m", *kGreen = "\033[1;32m",
                     *kMagenta = "\033[1;35m", *kCyan = "\033[1;36m", *kPlain = "\033[0m";

/// A file's bytes must not drive the terminal.
std::string printable(StringRef text) {
  std::string safe = text.str();
  for (char &c : safe)
    if ((uint8_t(c) < ' ' && c != '\t' && c != '\n') || c == '\x7f')
      c = '?';
  return safe;
}

Offset characterStart(StringRef text, Offset at) {
  while (at > 0 && at < text.size() && (text[at] & 0xC0) == 0x80)
    --at;
  return at;
}

/// From 1, in characters; a byte order mark is none.
Positions::Position place(const Text &text, Offset offset) {
  auto [line, column] = Positions{text, Encoding::CodePoints}.at(offset);
  return {line + 1,
          column + 1 - (line == 0 && column > 0 && text.str().starts_with(kByteOrderMark))};
}

void appendText(std::string &out, StringRef path, const Text &text, Range range, StringRef level,
                StringRef message, const char *tint, bool colour) {
  auto paint = [&](const char *code, StringRef part) {
    return colour ? code + part.str() + kPlain : part.str();
  };
  auto [line, column] = place(text, range.begin);
  out += paint(kBold, llvm::formatv("{0}:{1}:{2}: ", printable(path), line, column).str()) +
         paint(tint, level.str() + ": ") + paint(kBold, printable(message)) + "\n";

  StringRef all = text.str();
  Range whole = text.line(line - 1);
  range = {std::min(range.begin, whole.end),
           std::min({range.end, whole.end, range.begin + kExcerptReach})};
  Range shown{characterStart(all, range.begin - std::min(range.begin - whole.begin, kExcerptReach)),
              characterStart(all, std::min(whole.end, range.end + kExcerptReach))};
  std::string before = shown.begin > whole.begin ? "..." : "";
  StringRef head = all.slice(shown.begin, range.begin);
  head.consume_front(kByteOrderMark);
  before += printable(head);
  out += before + printable(all.slice(range.begin, shown.end)) +
         (shown.end < whole.end ? "...\n" : "\n");
  for (auto [index, part] : llvm::enumerate(llvm::to_vector(llvm::split(before, '\t')))) {
    int width = llvm::sys::locale::columnWidth(part);
    out += (index ? "\t" : "") + std::string(width < 0 ? part.size() : width, ' ');
  }
  out +=
      paint(kGreen,
            "^" + std::string(
                      std::max<size_t>(Positions{text, Encoding::CodePoints}.width(range), 1) - 1,
                      '~')) +
      "\n";
}

StringRef levelOf(const Entry &entry) {
  if (entry.severity >= Severity::Warning)
    return nameOf(entry.severity);
  return !entry.rule ? "note" : entry.severity == Severity::Hint ? "hint" : "suggestion";
}

Json asJson(StringRef path, const Text &text, Range range, StringRef message) {
  auto start = place(text, range.begin), end = place(text, range.end);
  return {{"file", path},        {"line", start.line},         {"column", start.character},
          {"endLine", end.line}, {"endColumn", end.character}, {"message", message}};
}

Json sarifLocation(StringRef path, const Text &text, Range range) {
  auto start = place(text, range.begin), end = place(text, range.end);
  return {{"physicalLocation",
           {{"artifactLocation",
             {{"uri", path.starts_with("/") ? uriOfPath(path) : percentEncode(path)}}},
            {"region",
             {{"startLine", start.line},
              {"startColumn", start.character},
              {"endLine", end.line},
              {"endColumn", end.character}}}}}};
}

Json asSarif(StringRef path, const Text &text, const Entry &entry) {
  Json result{{"ruleId", entry.rule ? entry.rule->id : "mlir"},
              {"level", entry.severity >= Severity::Warning ? nameOf(entry.severity) : "note"},
              {"message", {{"text", entry.problem.message}}},
              {"locations", Json::array({sarifLocation(path, text, entry.problem.range)})}};
  for (auto [index, related] : llvm::enumerate(entry.problem.related)) {
    Json &location =
        result["relatedLocations"].emplace_back(sarifLocation(path, text, related.range));
    location["id"] = index;
    location["message"] = {{"text", related.message}};
  }
  return result;
}

} // namespace

Entry Entry::of(Problem problem) {
  Severity severity = problem.isError()                          ? Severity::Error
                      : problem.level == Problem::Level::Warning ? Severity::Warning
                                                                 : Severity::Hint;
  return {std::move(problem), nullptr, severity};
}

std::string formatEntries(Options::Format format, StringRef path, const Text &text,
                          ArrayRef<Entry> entries, bool colour) {
  std::string out;
  for (const Entry &entry : entries) {
    const Problem &problem = entry.problem;
    if (format == Options::Format::Sarif) {
      out += dump(asSarif(path, text, entry)) + ",";
    } else if (format == Options::Format::Json) {
      Json item = asJson(path, text, problem.range, problem.message);
      item["severity"] = nameOf(entry.severity);
      item["rule"] = entry.rule ? Json(entry.rule->id) : Json();
      item["notes"] = Json::array();
      for (const Problem::Related &related : problem.related)
        item["notes"].push_back(asJson(path, text, related.range, related.message));
      out += "\n" + dump(item) + ",";
    } else {
      const char *tint = entry.severity == Severity::Error     ? kRed
                         : entry.severity == Severity::Warning ? kMagenta
                                                               : kCyan;
      appendText(out, path, text, problem.range, levelOf(entry),
                 problem.message + (entry.rule ? " [" + entry.rule->id.str() + "]" : ""), tint,
                 colour);
      for (const Problem::Related &related : problem.related)
        appendText(out, path, text, related.range, "note", related.message, kCyan, colour);
    }
  }
  return out;
}

std::string wrapReport(Options::Format format, StringRef parts) {
  std::string list = "[" + parts.drop_back(!parts.empty()).str() + "\n]";
  if (format == Options::Format::Json)
    return list + "\n";
  Json rules =
      Json::array({{{"id", "mlir"},
                    {"shortDescription", {{"text", "What MLIR's parser and verifier report"}}}}});
  for (const Rule *rule : allRules())
    rules.push_back({{"id", rule->id}, {"shortDescription", {{"text", rule->summary}}}});
  Json tool{{"driver", {{"name", "tensor-lsp"}, {"version", kVersion}, {"rules", rules}}}};
  return R"({"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[{"tool":)" +
         dump(tool) + R"(,"columnKind":"unicodeCodePoints","results":)" + list + "}]}\n";
}

std::string colourPatch(StringRef patch) {
  std::string out;
  for (StringRef line : llvm::split(patch.drop_back(!patch.empty()), '\n')) {
    const char *tint = line.starts_with("+")   ? kGreen
                       : line.starts_with("-") ? kRed
                       : line.starts_with("@") ? kCyan
                                               : kPlain;
    out += tint + printable(line.rtrim('\r')) + kPlain + "\n";
  }
  return out;
}

bool wantsColour(int descriptor) {
  return llvm::sys::Process::FileDescriptorHasColors(descriptor) &&
         llvm::sys::Process::GetEnv("NO_COLOR").value_or("").empty();
}

} // namespace tlsp

// Times every request, costly edit and subcommand, beside MLIR's own tools where they do the same.

#include "analysis/syntax/Lexing.h"
#include "rewrites/Rule.h"
#include "tests/benchmark/Models.h"
#include "tests/support/LspClient.h"
#include "tests/support/Process.h"
#include "llvm/Support/FormatVariadic.h"

#include <thread>

namespace tlsp::test {
namespace {

using Clock = std::chrono::steady_clock;
/// A row's name and its milliseconds or MiB, in the order measured.
using Figures = std::vector<std::pair<std::string, double>>;

double median(const std::function<double()> &measure, size_t rounds) {
  std::vector<double> samples;
  while (samples.size() < rounds)
    samples.push_back(measure());
  llvm::sort(samples);
  return samples[rounds / 2];
}

double peakMebibytes(pid_t pid) {
  double total = std::stod(StringRef(readFile("/proc/" + std::to_string(pid) + "/status"))
                               .split("VmHWM:")
                               .second.str()) /
                 1024;
  for (pid_t child : childrenOf(pid))
    total += peakMebibytes(child);
  return total;
}

/// One editing session with one server.
class Session {
public:
  Session(const std::string &binary, const std::string &text)
      : binary(binary), ours(binary == TENSOR_LSP_BINARY),
        client(Json::object(), {binary, "--log=error"}), text(text),
        rounds(text.size() > (2 << 20) ? 3 : 7) {}

  Figures run() {
    figures.emplace_back("open", median([&] { return Session(binary, text).open(); }, rounds));
    open();
    // An op in the middle that has a float operand, which an edit can break.
    size_t middle = text.find("xf32>", text.find(" = linalg.", text.size() / 2));
    middle = middle != std::string::npos ? middle : text.find("xf32>", text.size() / 2);
    if (middle == std::string::npos)
      return figures;
    Offset line = lineStart(text, middle), name = text.find("= ", line) + 2;
    edit("edit", {Offset(middle + 2), Offset(middle + 4)}, "64");
    figures.emplace_back("memory (MiB)", peakMebibytes(client.pid));
    costlyEdits(line);
    requests(name, text.find('%', name) + 1);
    return figures;
  }

private:
  double open() {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    client.open(text, "file:///benchmark/model.mlir");
    client.diagnostics();
    return client.latency();
  }

  void pause() {
    if (ours)
      client.settledDiagnostics();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }

  /// The mean of the edit and its undoing, each until its diagnostics arrive.
  void edit(const std::string &row, Range range, const std::string &with, bool wholeText = false) {
    auto change = [&](Range where, const std::string &inserted) {
      pause();
      client.edit(where, inserted, wholeText);
      client.diagnostics();
      return client.latency();
    };
    auto thereAndBack = [&] {
      double first = change(range, with);
      if (row == "edit" && StringRef(text).contains(" = linalg.") && client.errors().empty())
        throw std::runtime_error("the server did not notice the edit");
      Range inserted{range.begin, Offset(range.begin + with.size())};
      return (first + change(inserted, slice(text, range).str())) / 2;
    };
    figures.emplace_back(row, median(thereAndBack, rounds));
  }

  void costlyEdits(Offset line) {
    if (Offset map = text.find("-> (d0, d1") + 4; map > 4 && map < line)
      edit("edit a much-used alias", {map, map + 7}, "d1, d0");
    if (Offset open = text.rfind('(', text.find('(', text.rfind(".func ", line))) + 1; open)
      edit("edit the signature", {open, open}, "%extra: i1, ");
    edit("leave a brace open", {line, line}, "  scf.execute_region {\n");
    std::string pasted;
    for (int index = 0; index < 1000; ++index)
      pasted += llvm::formatv("  %pasted{0} = arith.constant {0} : i32\n", index);
    edit("paste 1,000 lines", {line, line}, pasted);
    edit("send the whole text", {line, line}, "\n", /*wholeText=*/true);
  }

  Json request(const std::string &method, const Json &params, const std::string &row = "") {
    Json response;
    double milliseconds = median(
        [&] {
          pause();
          response = client.exchange(method, params);
          return client.latency();
        },
        method == "tensorLsp/evidence" || method == "textDocument/codeLens" ? 1 : rounds);
    if (response.contains("result"))
      figures.emplace_back(row.empty() ? StringRef(method).split('/').second.str() : row,
                           milliseconds);
    return response["result"];
  }

  void requests(Offset op, Offset value) {
    auto at = [&](Offset offset) {
      Json position = client.positions().json(offset);
      return Json{
          {"textDocument", client.named()},
          {"position", position},
          {"positions", {position}},
          {"newName", "renamed"},
          {"range", client.positions().json(Range{offset, offset})},
          {"context",
           {{"diagnostics", Json::array()}, {"triggerKind", 1}, {"includeDeclaration", true}}}};
    };
    request("textDocument/hover", at(op + 1), "hover on an op");
    request("textDocument/hover", at(value), "hover on a value");
    request("textDocument/completion", at(text.find('.', op) + 1), "complete an op");
    request("textDocument/completion", at(value), "complete a value");
    for (const char *method : {"definition", "references", "documentSymbol"})
      request(std::string("textDocument/") + method, at(value));
    if (!ours)
      return;
    for (const char *method : {"documentHighlight", "prepareRename", "rename", "selectionRange"})
      request(std::string("textDocument/") + method, at(value));
    Json screen = at(op);
    screen["range"]["end"]["line"] = screen["position"]["line"].get<int>() + 60;
    request("textDocument/inlayHint", screen, "inlayHint, 60 lines");
    request("textDocument/semanticTokens/range", screen, "semanticTokens, 60 lines");
    for (const char *method : {"semanticTokens/full", "foldingRange", "codeLens"})
      request(std::string("textDocument/") + method, {{"textDocument", client.named()}});
    request("workspace/symbol", {{"query", "model1"}}, "workspace symbols");
    request("mlir/convertToBytecode", client.named());

    Json found =
        request("tensorLsp/suggestions", {{"textDocument", client.named()}})["suggestions"];
    if (found.empty())
      return;
    Json &middle = found[found.size() / 2];
    request("textDocument/codeAction", at(client.positions().range(middle["range"]).begin));
    request("tensorLsp/preview", middle["target"]);
    request("tensorLsp/evidence", middle["target"]);
    request("codeAction/resolve", {{"title", ""}, {"data", middle["target"]}});
  }

  std::string binary;
  bool ours;
  LspClient client;
  const std::string &text;
  size_t rounds;
  Figures figures;
};

/// Milliseconds and peak MiB, or none if the command fails.
std::optional<std::pair<double, double>> timeCommand(const Folder &folder,
                                                     const std::string &command, size_t rounds) {
  Finished done;
  double milliseconds = median(
      [&] {
        auto start = Clock::now();
        done = folder.shell("env time -f %M -o peak " + command + " <model.mlir >/dev/null");
        return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
      },
      rounds);
  return done.status
             ? std::nullopt
             : std::optional(std::pair(milliseconds, std::stod(folder.read("peak")) / 1024));
}

void compare(const std::string &name, const std::string &text) {
  Folder folder;
  folder.write("model.mlir", text);
  const std::string opt = "'" LLVM_TOOLS "/mlir-opt' ";
  bool peersRead = timeCommand(folder, opt, 1).has_value();
  Figures theirs = peersRead ? Session(LLVM_TOOLS "/mlir-lsp-server", text).run() : Figures();
  Figures ours = Session(TENSOR_LSP_BINARY, text).run();
  for (auto [mine, peer] : {std::pair{"check -", ""},
                            {"fix -", "--canonicalize"},
                            {"fix --rule lift-to-named -", "--linalg-morph-ops=generic-to-named"},
                            {"rules", nullptr},
                            {"explain canonicalize", nullptr}}) {
    if (auto figures = timeCommand(folder, "\"$TLSP\" " + std::string(mine), 3))
      ours.emplace_back(mine, figures->first);
    if (auto figures = peer && peersRead ? timeCommand(folder, opt + peer, 3) : std::nullopt)
      theirs.emplace_back(mine, figures->first);
  }
  std::string first = StringRef(text).split("func @").second.take_while(isWordChar).str();
  if (auto figures = timeCommand(
          folder, "\"$TLSP\" verify --function '" + first + "' model.mlir model.mlir", 1))
    ours.emplace_back("verify, one function", figures->first);

  llvm::outs() << llvm::formatv(
      "\n## {0} ({1:N} lines)\n\n| ms | tensor-lsp | peer | ratio |\n|---|--:|--:|--:|\n", name,
      StringRef(text).count('\n'));
  for (const auto &[row, figure] : ours) {
    auto peer = llvm::find_if(theirs, [&](auto &other) { return other.first == row; });
    llvm::outs()
        << llvm::formatv("| {0} | {1:F2} | ", row, figure)
        << (peer == theirs.end()
                ? "| |\n"
                : llvm::formatv("{0:F2} | {1:F1}x |\n", peer->second, peer->second / figure).str());
  }
  llvm::outs().flush();
}

void growth() {
  Folder small, large;
  small.write("model.mlir", generateModel(100'000, Shape::OneFunction));
  large.write("model.mlir", generateModel(1'000'000, Shape::OneFunction));
  llvm::outs() << "| | 100,000 lines | 1,000,000 lines | time | memory |\n|---|--:|--:|--:|--:|\n";
  auto print = [](const std::string &row, std::pair<double, double> first,
                  std::pair<double, double> second) {
    (llvm::outs() << llvm::formatv(
         "| {0} | {1:F2} s, {2:F0} MiB | {3:F2} s, {4:F0} MiB | {5:F1}x | {6:F1}x |\n", row,
         first.first / 1000, first.second, second.first / 1000, second.second,
         second.first / first.first, second.second / first.second))
        .flush();
  };
  auto open = [](const Folder &folder) {
    LspClient client;
    client.open(folder.read("model.mlir"));
    client.diagnostics();
    return std::pair(client.latency(), peakMebibytes(client.pid));
  };
  print("open", open(small), open(large));
  std::vector<std::string> commands{"check"};
  for (const Rule *rule : allRules())
    commands.push_back("fix --rule " + rule->id.str());
  for (const std::string &command : commands)
    print(command, timeCommand(small, "\"$TLSP\" " + command + " -", 1).value(),
          timeCommand(large, "\"$TLSP\" " + command + " -", 1).value());
}

} // namespace
} // namespace tlsp::test

int main(int argc, char **argv) {
  using namespace tlsp::test;
  std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() == 3 && arguments[0] == "--generate") {
    llvm::outs() << generateModel(std::stoul(arguments[1]), Shape(std::stoi(arguments[2])));
    return 0;
  }
  for (const std::string &argument : arguments)
    argument == "--growth" ? growth() : compare(argument, readFile(argument));
  if (arguments.empty())
    for (size_t lines : {100, 10'000, 100'000})
      for (auto [name, shape] : {std::pair{"One function", Shape::OneFunction},
                                 {"Many functions", Shape::ManyFunctions},
                                 {"Foreign dialects", Shape::Foreign}})
        compare(name, generateModel(lines, shape));
}

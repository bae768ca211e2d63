#include "server/lsp/Server.h"

#include "server/lsp/Capabilities.h"
#include "server/lsp/Connection.h"
#include "server/lsp/Target.h"
#include "server/lsp/WarmUp.h"
#include "server/supervision/Child.h"
#include "server/supervision/Heap.h"
#include "server/supervision/Supervisor.h"
#include "llvm/Support/xxhash.h"

namespace tlsp {
namespace {

/// Suggestions are looked for once the typing pauses this long.
constexpr int kPauseMilliseconds = 10, kIdleMilliseconds = 3000;
/// A context never frees attributes, so an idle worker that has grown by this much, and to twice
/// its size after the last file was opened, makes way for a fresh one.
constexpr size_t kTolerableGrowth = size_t(256) << 20;

struct Feature {
  StringRef method;
  Reply (*answer)(const Request &);
  /// Where the parameters name the document.
  StringRef uri = "/textDocument/uri";
  bool needsAllSuggestions = false;
};

constexpr Feature kFeatures[] = {
    {"textDocument/codeAction", codeActions},
    {"codeAction/resolve", resolveAction, "/data/uri"},
    {"tensorLsp/preview", preview, "/uri"},
    {"textDocument/hover", hover},
    {"textDocument/completion", completion},
    {"textDocument/definition", definition},
    {"textDocument/references", references},
    {"textDocument/documentHighlight", highlights},
    {"textDocument/prepareRename", prepareRename},
    {"textDocument/rename", rename},
    {"textDocument/documentSymbol", outline},
    {"textDocument/foldingRange", foldingRanges},
    {"textDocument/selectionRange", selectionRanges},
    {"textDocument/semanticTokens/full", semanticTokens},
    {"textDocument/semanticTokens/range", semanticTokens},
    {"textDocument/inlayHint", inlayHints},
    {"textDocument/codeLens", codeLenses, "/textDocument/uri", true},
    {"tensorLsp/suggestions", listSuggestions, "/textDocument/uri", true},
    {"mlir/convertToBytecode", toBytecode, "/uri"},
};

Task taskOf(const OpenFile &file) { return Task(file.uri, llvm::xxh3_64bits(dump(file.version))); }

Json describe(const Evidence &evidence) {
  constexpr const char *kOutcomes[] = {"agrees", "differs", "notRun"};
  return {{"outcome", kOutcomes[size_t(evidence.outcome)]}, {"detail", evidence.detail}};
}

/// One thread. Messages come first, then errors are published, then suggestions are looked for.
class Server {
public:
  Server(int input, int output, const Options &options, const DialectRegistry &extra)
      : connection(input, output, options), reader(extra) {}

  int run() {
    while (!status) {
      if (connection.queue.empty() ||
          connection.queue.front()["method"] != "textDocument/didChange")
        publish();
      if (!connection.queue.empty())
        dispatchNext();
      else if (connection.isClosed())
        break;
      else
        passTime();
      connection.receive(0);
    }
    return status.value_or(state == State::ShutDown ? EXIT_SUCCESS : EXIT_FAILURE);
  }

private:
  enum class State { New, Running, ShutDown };
  /// A request that is answered later.
  struct Waiting {
    Json message;
    OpenFile *file;
    /// Without a trial, it waits for all suggestions.
    std::optional<Gate::Trial> trial;
  };

  void dispatchNext() {
    Json message = std::move(connection.queue.front());
    connection.queue.pop_front();
    dispatch(message);
  }

  void dispatch(Json &message) {
    const std::string &method = stringOf(message["method"]);
    const Json &id = message["id"], &params = message["params"];
    std::optional<RpcError> error;
    try {
      if (id.is_null())
        onNotification(method, message["params"]);
      else if (Task task(method, llvm::xxh3_64bits(dump(id))); !task.fate().empty())
        error = {ErrorCode::InternalError,
                 ("tensor-lsp " + task.fate() + " on this request; please report this").str()};
      else if (std::optional<Reply> reply = onRequest(method, params, message))
        connection.reply(id, reply->json);
    } catch (const RpcError &thrown) {
      error = thrown;
    } catch (const Json::exception &thrown) {
      error = {ErrorCode::InvalidParams, thrown.what()};
    }
    if (error && id.is_null())
      llvm::errs() << "tensor-lsp: " << method << ": " << error->message << "\n";
    else if (error)
      connection.fail(id, *error);
  }

  std::optional<Reply> onRequest(StringRef method, const Json &params, const Json &message) {
    if (state == State::New && method != "initialize")
      throw RpcError{ErrorCode::ServerNotInitialized, "the first request must be `initialize`"};
    if (state == State::ShutDown || (state == State::Running && method == "initialize"))
      throw RpcError{ErrorCode::InvalidRequest, state == State::ShutDown
                                                    ? "the server is shutting down"
                                                    : "the server is initialized already"};
    if (method == "initialize") {
      if (!params.is_object())
        throw RpcError{ErrorCode::InvalidParams, "`initialize` needs parameters"};
      client = Client(params);
      settings = lookup(params, "/initializationOptions/rules");
      state = State::Running;
      return describeServer(client);
    }
    if (method == "shutdown") {
      abandon([](const Waiting &) { return true; },
              {ErrorCode::RequestCancelled, "the server is shutting down"});
      state = State::ShutDown;
      return Json();
    }
    if (method == "workspace/symbol") {
      Json found = Json::array();
      for (auto &[uri, file] : files)
        if (file.document())
          findSymbols(requestOn(file, params), stringOf(params.at("query")), found);
      return found;
    }
    if (method == "completionItem/resolve")
      return resolveCompletion(params);
    if (method == "codeAction/resolve" && !params.contains("data"))
      return params;
    if (method == "tensorLsp/rules")
      return describeRules();
    if (method == "mlir/convertFromBytecode")
      return fromBytecode(reader, stringOf(params.at("uri")));
    if (method == "tensorLsp/evidence")
      return startTrial(fileAt(params, "/uri"), params, message);

    const Feature *feature =
        llvm::find_if(kFeatures, [&](const Feature &each) { return each.method == method; });
    if (feature == std::end(kFeatures))
      throw RpcError{ErrorCode::MethodNotFound, "unknown method `" + method.str() + "`"};
    OpenFile &file = fileAt(params, feature->uri);
    if (!file.document())
      return Json();
    if (!feature->needsAllSuggestions || file.allSuggestions())
      return feature->answer(requestOn(file, params));
    waiting.push_back({message, &file, std::nullopt});
    return std::nullopt;
  }

  std::optional<Reply> startTrial(OpenFile &file, const Json &params, const Json &message) {
    if (!file.document())
      return Json();
    Request request = requestOn(file, params);
    Target target = Target::parse(request, params);
    if (!target.position)
      return describe({Evidence::Outcome::NotRun, "several rewrites are not run as one; each "
                                                  "`canonicalize` step is run when it is applied"});
    llvm::Expected<Gate::Trial> trial =
        engine.startTrial(request.document, *target.rules[0], target.statement(request));
    if (!trial)
      throw RpcError{ErrorCode::RequestFailed, llvm::toString(trial.takeError())};
    waiting.push_back({message, &file, std::move(*trial)});
    return std::nullopt;
  }

  void onNotification(StringRef method, Json &params) {
    if (method == "exit")
      status = state == State::ShutDown ? EXIT_SUCCESS : EXIT_FAILURE;
    if (state != State::Running)
      return;
    if (method == "$/cancelRequest") {
      abandon([&](const Waiting &each) { return each.message["id"] == params.at("id"); },
              {ErrorCode::RequestCancelled, "cancelled"});
    } else if (method == "textDocument/didOpen") {
      open(params.at("textDocument"));
    } else if (method == "textDocument/didChange") {
      OpenFile &file = fileAt(params, "/textDocument/uri");
      outdate(file);
      file.version = lookup(params, "/textDocument/version");
      file.needsPublishing = justEdited = true;
      Task task = taskOf(file);
      for (const Json &change : params.at("contentChanges"))
        file.edit(file.positions().edit(change));
    } else if (method == "textDocument/didClose") {
      OpenFile &file = fileAt(params, "/textDocument/uri");
      outdate(file);
      connection.notify(
          "textDocument/publishDiagnostics",
          dump({{"uri", file.uri}, {"version", file.version}, {"diagnostics", Json::array()}}));
      files.erase(std::string(file.uri));
    } else if (method.starts_with("workspace/didChange") || method == "textDocument/didSave") {
      if (method == "workspace/didChangeConfiguration")
        settings = lookup(params, "/settings/tensorLsp/rules");
      configureAll();
    }
  }

  void open(Json &given) {
    const std::string &uri = stringOf(given.at("uri"));
    std::string text = std::move(given.at("text").get_ref<std::string &>());
    OpenFile &file = files.try_emplace(uri, reader, uri, client.encoding).first->second;
    outdate(file);
    file.version = lookup(given, "/version");
    Task task = taskOf(file);
    file.open(text, task.fate());
    file.configure(settings);
    warm = justEdited = true;
    baseline = 0;
  }

  void configureAll() {
    for (auto &[uri, file] : files)
      file.configure(settings);
  }

  OpenFile &fileAt(const Json &params, StringRef path) {
    const std::string &uri = stringOf(lookup(params, path));
    auto found = files.find(uri);
    if (found == files.end())
      throw RpcError{ErrorCode::InvalidParams, "`" + uri + "` is not open"};
    return found->second;
  }

  Request requestOn(OpenFile &file, const Json &params) {
    return {params, file, *file.document(), file.positions(), engine, client};
  }

  void abandon(function_ref<bool(const Waiting &)> which, const RpcError &error) {
    std::erase_if(waiting, [&](const Waiting &each) {
      return which(each) && (connection.fail(each.message["id"], error), true);
    });
  }

  void outdate(OpenFile &file) {
    abandon([&](const Waiting &each) { return each.file == &file; },
            {ErrorCode::ContentModified, "the document has changed"});
  }

  void publish() {
    for (auto &[uri, file] : files) {
      if (std::exchange(file.needsPublishing, false)) {
        Task task = taskOf(file);
        connection.notify("textDocument/publishDiagnostics", file.diagnostics());
      }
      if (std::exchange(file.needsStatus, false) && client.commands)
        connection.notify("tensorLsp/status", dump(file.status()));
    }
  }

  /// Answers the waiting requests that can be answered, and returns what the others wait on.
  SmallVector<int> answerWaiting() {
    SmallVector<int> descriptors;
    for (Waiting &each : std::exchange(waiting, {})) {
      int descriptor = each.trial && each.trial->run ? each.trial->run->descriptor() : -1;
      if (!each.trial && each.file->allSuggestions()) {
        dispatch(each.message);
      } else if (each.trial && (descriptor < 0 || isReadable(descriptor))) {
        Evidence evidence = engine.finishTrial(*each.trial);
        connection.reply(each.message["id"], dump(describe(evidence)));
        if (evidence.outcome == Evidence::Outcome::Differs)
          each.file->forgetStatements();
      } else {
        descriptors.push_back(descriptor);
        waiting.push_back(std::move(each));
      }
    }
    return descriptors;
  }

  void passTime() {
    SmallVector<int> descriptors = answerWaiting();
    if (std::exchange(justEdited, false)) {
      connection.receive(kPauseMilliseconds);
      if (!(justEdited = !connection.queue.empty()))
        configureAll();
      return;
    }
    if (auto busy = llvm::find_if(files, [](auto &entry) { return entry.second.hasWork(); });
        busy != files.end()) {
      Task task = taskOf(busy->second);
      return busy->second.work(engine);
    }
    if (state == State::Running && !std::exchange(warm, true))
      return warmUp(reader, engine);

    if (!baseline)
      baseline = residentBytes();
    auto start = std::chrono::steady_clock::now();
    connection.receive(kIdleMilliseconds, descriptors);
    if (std::chrono::steady_clock::now() - start < std::chrono::milliseconds(kIdleMilliseconds))
      return;
    configureAll();
    if (waiting.empty() && connection.queue.empty() &&
        residentBytes() > baseline + std::max(baseline, kTolerableGrowth))
      status = kReplaceWorker;
  }

  Connection connection;
  Reader reader;
  Engine engine;
  Client client;
  Json settings;
  State state = State::New;
  std::optional<int> status;
  std::map<std::string, OpenFile> files;
  std::vector<Waiting> waiting;
  bool warm = false, justEdited = false;
  size_t baseline = 0;
};

} // namespace

int serve(int input, int output, const Options &options, const DialectRegistry &extra) {
  // Never taken apart: the process ends instead.
  return (new Server(input, output, options, extra))->run();
}

} // namespace tlsp

// The life cycle, framing, positions and errors of LSP.

#include "tests/support/LspClient.h"
#include "tests/support/RandomEdits.h"
#include "tests/support/Samples.h"

#include <gmock/gmock.h>

namespace tlsp::test {
namespace {

Json codeOf(const Json &response) { return lookup(response, "/error/code"); }

TEST(Protocol, FollowsTheLifeCycle) {
  LspClient client(
      std::vector<std::string>{TENSOR_LSP_BINARY, "--stdio", "--log=error", "--pretty"});
  EXPECT_EQ(codeOf(client.exchange("workspace/symbol", {})), ErrorCode::ServerNotInitialized);
  EXPECT_EQ(client.request("initialize", {{"capabilities", Json::object()}})["serverInfo"]["name"],
            "tensor-lsp");
  EXPECT_EQ(codeOf(client.exchange("initialize", Json::object())), ErrorCode::InvalidRequest);
  EXPECT_EQ(client.request("shutdown", nullptr), nullptr);
  EXPECT_EQ(codeOf(client.exchange("workspace/symbol", {})), ErrorCode::InvalidRequest);
  client.notify("exit", nullptr);
  EXPECT_EQ(client.finish(), 0);
}

TEST(Protocol, EndsWithAnErrorIfTheClientGoesWithoutAShutdown) {
  EXPECT_EQ(LspClient().finish(), 1);
}

TEST(Protocol, AnswersWhatIsMalformedAndGoesOn) {
  LspClient client;
  auto framed = [](const std::string &body) { return frameHeader(body.size()) + body; };
  for (const std::string &bytes :
       {framed("{nonsense"), framed(std::string(5000, '[') + std::string(5000, ']')),
        std::string("Content-Length: many\r\n\r\n{}"),
        std::string("Content-Length: 99999999999\r\n\r\n")}) {
    client.sendBytes(bytes);
    EXPECT_EQ(codeOf(client.await(nullptr)), ErrorCode::ParseError) << bytes.substr(0, 40);
  }
  client.sendBytes(framed("[]") + framed(R"({"id": "a", "method": 7})"));
  EXPECT_EQ(codeOf(client.await(nullptr)), ErrorCode::InvalidRequest);
  EXPECT_EQ(codeOf(client.await("a")), ErrorCode::InvalidRequest);
  EXPECT_EQ(codeOf(client.exchange("no/such", {})), ErrorCode::MethodNotFound);
  EXPECT_EQ(codeOf(client.exchange("textDocument/hover", {{"textDocument", 3}})),
            ErrorCode::InvalidParams);
  client.notify("textDocument/didChange", {{"contentChanges", 1}});
  client.open(kMarkedLiftable);
  EXPECT_EQ(codeOf(client.exchange("textDocument/hover",
                                   {{"textDocument", client.named()},
                                    {"position", {{"line", -1}, {"character", 0}}}})),
            ErrorCode::InvalidParams);
  EXPECT_FALSE(client.action("quickfix.lift-to-named").is_null());
}

TEST(Protocol, CancelsARequestThatIsStillWaiting) {
  LspClient client;
  std::string request = R"({"id": 99, "method": "workspace/symbol", "params": {"query": ""}})",
              cancel = R"({"method": "$/cancelRequest", "params": {"id": 99}})";
  client.sendBytes(frameHeader(request.size()) + request + frameHeader(cancel.size()) + cancel);
  EXPECT_EQ(codeOf(client.await(99)), ErrorCode::RequestCancelled);
}

TEST(Protocol, CountsColumnsAsNegotiated) {
  std::string text = "module attributes {a = \"é🚀\", b = #x} {}";
  for (auto [offer, column] : {std::pair{"utf-16", 34}, {"utf-8", 37}}) {
    LspClient client(Json{{"capabilities", {{"general", {{"positionEncodings", {offer}}}}}}});
    client.open("#x = 1\n" + text);
    EXPECT_EQ(client.at("references")[1]["range"]["start"]["character"], column) << offer;
  }
}

TEST(Protocol, TakesAWholeNewText) {
  LspClient client;
  client.open(kLifted);
  client.notify("textDocument/didChange",
                {{"textDocument", {{"uri", "untitled:test"}, {"version", 1}}},
                 {"contentChanges", {{{"text", kLiftable}}}}});
  client.diagnostics(
      [](const Json &found) { return found.size() == 1 && found[0]["code"] == "lift-to-named"; });
  EXPECT_EQ(
      client.request("tensorLsp/suggestions", {{"textDocument", client.named()}})["suggestions"]
          .size(),
      1u);
}

TEST(Json, DecodesTextAsTheLibraryDoes) {
  RandomEdits random(1);
  for (int round = 0; round < 300; ++round) {
    constexpr const char *kParts[] = {"a",  "\\",   "\"",          "\n", "é",
                                      "🚀", "\x01", "\"text\":\"", "0",  "/"};
    auto some = [&] {
      std::string text;
      for (size_t count = random.below(12); count--;)
        text += kParts[random.below(std::size(kParts))];
      return text;
    };
    Json message{{"a", some()},
                 {some(), "text"},
                 {"list", {{{"text", some()}}, "text", {{"text", 1}}, {{"text", some()}}}}};
    ASSERT_EQ(parseMessage(message.dump(round % 2 ? 1 : -1, ' ', round % 3)), message);
  }
  EXPECT_EQ(parseMessage(R"({"text": "\ud83d!"})")["text"], "\uFFFD!");
}

TEST(Frames, ANewReaderCanTakeOverAtAnyByte) {
  std::string stream = "Content-Type: x\r\n" + frameHeader(5) + "first" + frameHeader(6) + "second";
  for (size_t cut = 0; cut <= stream.size(); ++cut) {
    FrameReader old, fresh;
    old.feed(stream.substr(0, cut));
    fresh.feed(old.unfinished() + stream.substr(cut));
    std::vector<std::string> bodies;
    for (FrameReader *reader : {&old, &fresh})
      while (std::optional<Frame> frame = reader->take())
        bodies.push_back(frame->body);
    EXPECT_THAT(bodies, testing::ElementsAre("first", "second")) << cut;
  }
}

} // namespace
} // namespace tlsp::test
